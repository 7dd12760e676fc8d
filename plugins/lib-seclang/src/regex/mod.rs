//! Accepts the patterns that Go's `regexp` package compiles, in one pass and without a tree.

mod binary;
mod class;
mod limits;
mod tokens;

use std::ops::Range;

pub use binary::is_binary;
use tokens::{Count, Token, Tokens};

/// The largest count of a repeat, and of nested repeats multiplied.
const MAX_REPEAT: u32 = 1000;

/// Which of Coraza's two regex libraries reads the pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Go's own.
    Text,
    /// `rsc.io/binaryregexp`, an older fork that matches bytes.
    Binary,
}

/// Why a pattern does not compile.
#[derive(Debug)]
pub struct Error {
    pub range: Range<usize>,
    /// Continues a sentence that starts with the faulty part.
    pub problem: &'static str,
    pub help: &'static str,
}

fn fail<T>(range: Range<usize>, problem: &'static str, help: &'static str) -> Result<T, Error> {
    Err(Error { range, problem, help })
}

/// What a repeat would apply to.
#[derive(Clone, Copy)]
enum Operand {
    Nothing,
    /// Something that holds repeats whose counts multiply to this.
    Item(u32),
    /// The same, directly after a repeat that starts at this offset.
    Repeated(u32, usize),
}

pub fn check(pattern: &str, dialect: Dialect) -> Result<(), Error> {
    let mut tokens = Tokens::new(pattern, dialect);
    // For each open group: where it starts, and the largest product outside it.
    let mut groups: Vec<(usize, u32)> = Vec::new();
    let (mut operand, mut product_in_group) = (Operand::Nothing, 1);
    let mut estimate = limits::Estimate::default();
    loop {
        let start = tokens.offset;
        let Some(token) = tokens.next()? else { break };
        if let (Token::Repeat(count), range) = (token, start..tokens.offset) {
            let product = repeat(operand, count, range)?;
            estimate.product = estimate.product.max(product);
            operand = Operand::Repeated(product, start);
            continue;
        }
        // An item counts only now, because a repeat of `{0}` would have cancelled it.
        if let Operand::Item(product) | Operand::Repeated(product, _) = operand {
            if matches!(token, Token::Flags { .. } | Token::Literal(0)) {
                estimate.stacked_repeats += 1;
                operand = Operand::Item(product);
                continue;
            }
            product_in_group = product_in_group.max(product);
        }
        operand = match token {
            Token::Open { .. } => {
                groups.push((start, std::mem::replace(&mut product_in_group, 1)));
                estimate.depth = estimate.depth.max(groups.len());
                Operand::Nothing
            }
            Token::Close => match groups.pop() {
                Some((_, outside)) => {
                    Operand::Item(std::mem::replace(&mut product_in_group, outside))
                }
                None => {
                    return fail(
                        start..tokens.offset,
                        "closes no group",
                        r"write '\)' for a parenthesis",
                    );
                }
            },
            Token::Bar | Token::Flags { .. } | Token::Literal(0) => Operand::Nothing,
            Token::Class { bounds } => {
                estimate.bounds += u64::from(bounds);
                Operand::Item(1)
            }
            _ => Operand::Item(1),
        };
    }
    if let Some(&(start, _)) = groups.last() {
        return fail(
            start..start + 1,
            "is never closed",
            r"add ')', or write '\(' for a parenthesis",
        );
    }
    if dialect == Dialect::Text && estimate.may_reach_a_limit(pattern) {
        return limits::check(pattern);
    }
    Ok(())
}

/// The product of counts once `operand` is repeated.
fn repeat(operand: Operand, count: Count, range: Range<usize>) -> Result<u32, Error> {
    match operand {
        Operand::Nothing => fail(
            range,
            "has nothing to repeat",
            "put a backslash before it to match the character, or write '.*' for any text",
        ),
        Operand::Repeated(_, first) => fail(
            first..range.end,
            "repeats a repeat",
            "Go patterns have no possessive quantifiers; drop the second one, or group the first",
        ),
        Operand::Item(_) if count.max == Some(0) => Ok(1),
        Operand::Item(inner) => match inner * count.factor() {
            product @ ..=MAX_REPEAT => Ok(product),
            _ => fail(
                range,
                "multiplies the counts inside it to more than 1000",
                "lower the counts, or use '*' or '+'",
            ),
        },
    }
}
