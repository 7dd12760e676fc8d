//! Globs as Go's `path.Match` reads them: `*`, `?`, `[a-z]`, `[^a]` and `\`.

use std::ops::RangeInclusive;
use std::str::Chars;

enum Piece {
    Star,
    /// One character that is in one of the ranges or, if negated, in none.
    One {
        negated: bool,
        ranges: Vec<RangeInclusive<char>>,
    },
}

pub struct Glob(Vec<Piece>);

impl Glob {
    /// `None` if the pattern is malformed.
    pub fn new(pattern: &str) -> Option<Self> {
        let (mut pieces, mut rest) = (Vec::new(), pattern.chars());
        let exactly = |character: char, negated: bool| Piece::One {
            negated,
            ranges: vec![character..=character],
        };
        while let Some(character) = rest.next() {
            pieces.push(match character {
                '*' => Piece::Star,
                '?' => exactly('/', true),
                '[' => class(&mut rest)?,
                '\\' => exactly(rest.next()?, false),
                _ => exactly(character, false),
            });
        }
        Some(Self(pieces))
    }

    pub fn matches(&self, name: &str) -> bool {
        let (mut next, mut rest) = (0, name.chars());
        // Where to resume if the last star has to take one more character.
        let mut retry: Option<(usize, Chars<'_>)> = None;
        loop {
            let advanced = match self.0.get(next) {
                None if rest.as_str().is_empty() => return true,
                None => false,
                Some(Piece::Star) => {
                    retry = Some((next + 1, rest.clone()));
                    true
                }
                Some(Piece::One { negated, ranges }) => rest
                    .next()
                    .is_some_and(|c| ranges.iter().any(|range| range.contains(&c)) != *negated),
            };
            next += 1;
            if !advanced {
                let Some((after_star, untaken)) = &mut retry else { return false };
                if untaken.next().is_none_or(|character| character == '/') {
                    return false;
                }
                (next, rest) = (*after_star, untaken.clone());
            }
        }
    }
}

fn class(rest: &mut Chars<'_>) -> Option<Piece> {
    let skip =
        |rest: &mut Chars<'_>, mark: char| rest.as_str().starts_with(mark) && rest.next().is_some();
    let member = |rest: &mut Chars<'_>| match rest.next()? {
        '-' | ']' => None,
        '\\' => rest.next(),
        character => Some(character),
    };
    let (negated, mut ranges) = (skip(rest, '^'), Vec::new());
    while ranges.is_empty() || !skip(rest, ']') {
        let low = member(rest)?;
        ranges.push(low..=if skip(rest, '-') { member(rest)? } else { low });
    }
    Some(Piece::One { negated, ranges })
}
