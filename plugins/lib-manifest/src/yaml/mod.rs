//! The YAML dialect of kubectl, parsed straight into a value tree.
//!
//! YAML 1.2 libraries refuse much that kubectl takes, such as brackets and quoted strings that go on
//! with too little indentation, and a false refusal blocks a deployment. So the grammar is our own.

mod block;
mod flow;
mod properties;
mod resolve;
mod scalar;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::properties::Anchored;
pub(crate) use self::scalar::escape;
use crate::build::{Builder, Parsed, fail};
use crate::{Node, Span};

/// What [`Parser::byte`] gives past the end. A document with a real NUL is refused beforehand.
const END: u8 = 0;

/// The column of the enclosing block collection; -1 outside any.
type Indent = isize;

pub(crate) struct Parser<'a> {
    source: &'a Rc<str>,
    /// The file up to the end of this document, so that offsets are the file's own.
    bytes: &'a [u8],
    at: usize,
    line_start: usize,
    /// Where the last token ended.
    token_end: usize,
    builder: &'a mut Builder,
    anchors: BTreeMap<&'a [u8], Anchored>,
    /// How many of this document's values came from aliases.
    aliased: usize,
    values_before: usize,
}

/// Parses the document in `range`. Also gives the place of any text after it, which kubectl drops.
pub(crate) fn parse(
    source: &Rc<str>,
    range: std::ops::Range<usize>,
    builder: &mut Builder,
) -> Parsed<(Node, Option<Span>)> {
    refuse_control_characters(&source[range.clone()], range.start)?;
    let mut parser = Parser {
        source,
        bytes: &source.as_bytes()[..range.end],
        at: range.start,
        line_start: range.start,
        token_end: range.start,
        values_before: builder.values,
        builder,
        anchors: BTreeMap::new(),
        aliased: 0,
    };
    let root = parser.block_node(-1, block::Position::Item)?;
    match parser.leftover() {
        Some(rest) if !root.is_map() => {
            let message = format!("more text follows a document that is {}", root.type_name());
            fail(
                rest.start as usize,
                message,
                "check the lines above for a missing ':' or a stray '-'",
            )
        }
        rest => Ok((root, rest)),
    }
}

fn refuse_control_characters(text: &str, offset: usize) -> Parsed<()> {
    // This first pass has no branch, so it is vectorized.
    let unusual = |byte: u8| (byte < b' ') & (byte != b'\n') | (byte >= 0x7f);
    if !text.bytes().fold(false, |found, byte| found | unusual(byte)) {
        return Ok(());
    }
    let refused = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        _ => character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
    };
    let Some((at, character)) = text.char_indices().find(|(_, c)| refused(*c)) else {
        return Ok(());
    };
    let message = format!("the control character U+{:04X} is not allowed", character as u32);
    fail(offset + at, message, "save the file as UTF-8, or use an escape in double quotes")
}

#[inline]
fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// Whether this is a space, a tab, a line break or the end: other control bytes never get here.
#[inline]
fn is_separator(byte: u8) -> bool {
    byte <= b' '
}

impl Parser<'_> {
    #[inline]
    fn byte_at(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(END)
    }

    #[inline]
    fn byte(&self) -> u8 {
        self.byte_at(self.at)
    }

    #[inline]
    fn column(&self) -> Indent {
        (self.at - self.line_start) as Indent
    }

    /// Whether the next token is the first on its line.
    #[inline]
    fn starts_line(&self) -> bool {
        self.line_start >= self.token_end
    }

    /// Whether the next token is `indicator`, standing alone.
    #[inline]
    fn at_indicator(&self, indicator: u8) -> bool {
        self.byte() == indicator && is_separator(self.byte_at(self.at + 1))
    }

    #[inline]
    fn take_indicator(&mut self) {
        self.at += 1;
        self.token_end = self.at;
    }

    /// Whether the text has run out, or a `...` line ends the document.
    #[inline]
    fn at_end(&self) -> bool {
        match self.byte() {
            END => true,
            b'.' if self.at == self.line_start => {
                self.bytes[self.at..].starts_with(b"...") && is_separator(self.byte_at(self.at + 3))
            }
            _ => false,
        }
    }

    #[inline]
    fn take_break(&mut self) {
        self.at += if self.byte() == b'\r' && self.byte_at(self.at + 1) == b'\n' { 2 } else { 1 };
        self.line_start = self.at;
    }

    #[inline]
    fn skip_spaces(&mut self) {
        let mut at = self.at;
        while self.byte_at(at) == b' ' {
            at += 1;
        }
        self.at = at;
    }

    fn skip_to_line_end(&mut self) {
        let rest = &self.bytes[self.at..];
        self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
    }

    /// Moves to the next token. It stops at a tab that would be indentation, unless `in_flow`.
    fn skip_blank(&mut self, in_flow: bool) {
        loop {
            self.skip_spaces();
            match self.byte() {
                b'\n' | b'\r' => self.take_break(),
                b'#' => self.skip_to_line_end(),
                b'\t' if in_flow || !self.starts_line() => self.at += 1,
                _ => return,
            }
        }
    }

    /// The rest of the first line that follows the root value, if there is one.
    fn leftover(&mut self) -> Option<Span> {
        loop {
            self.skip_blank(true);
            match self.byte() {
                END => return None,
                _ if self.at_end() => self.at += "...".len(),
                _ => break,
            }
        }
        let start = self.at;
        self.skip_to_line_end();
        Some(Span::new(start, self.at))
    }

    #[cold]
    fn tab_error<T>(&self) -> Parsed<T> {
        fail(self.at, "a tab is used for indentation", "indent with spaces")
    }
}
