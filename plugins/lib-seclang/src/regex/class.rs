//! Character classes: `[…]`, `\d` and `\p{…}`.

use super::tokens::{Token, Tokens};
use super::{Dialect, Error, fail};

const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

/// The table that `tests/oracles/coraza/unicode` prints.
const UNICODE_CLASSES: &str = include_str!("unicode_classes.txt");

impl Tokens<'_> {
    /// Reads the class whose `[` is at `start`.
    pub fn bracket_class(&mut self, start: usize) -> Result<Token, Error> {
        let negated = self.skip(b'^');
        let first = self.offset;
        let mut bounds: u32 = 0;
        while self.offset == first || !self.skip(b']') {
            bounds = bounds.saturating_add(self.class_member(start)?);
        }
        Ok(if bounds == 1 && !negated { Token::Literal(1) } else { Token::Class { bounds } })
    }

    /// Reads one member, and returns how many range bounds it has.
    fn class_member(&mut self, class_start: usize) -> Result<u32, Error> {
        let start = self.offset;
        if self.skip(b'\\') {
            if let Some(bounds) = self.escaped_class(start)? {
                return Ok(bounds);
            }
        } else if self.skip(b'[') && self.skip(b':') && self.posix_class(start)? {
            return Ok(4);
        }
        self.offset = start;
        let low = self.class_character(class_start)?;
        if !matches!(self.pattern.as_bytes()[self.offset..], [b'-', next, ..] if next != b']') {
            return Ok(1);
        }
        self.offset += 1;
        if self.class_character(class_start)? < low {
            return fail(
                start..self.offset,
                "is a range that runs backwards",
                r"swap its ends, or write '\-' for a hyphen",
            );
        }
        Ok(2)
    }

    #[inline]
    fn class_character(&mut self, class_start: usize) -> Result<u32, Error> {
        let start = self.offset;
        match self.peek() {
            None => fail(
                class_start..class_start + 1,
                "is never closed",
                r"add ']', or write '\[' for a bracket",
            ),
            Some(0x80..) => Ok(self.take_character().map_or(0, u32::from)),
            Some(byte) => {
                self.offset += 1;
                if byte == b'\\' { self.escaped_character(start) } else { Ok(byte.into()) }
            }
        }
    }

    /// Reads what follows `[:`. Without a later `:]`, these are just two characters.
    fn posix_class(&mut self, start: usize) -> Result<bool, Error> {
        let name = if self.no_more_named_classes { None } else { self.take_until(":]") };
        self.no_more_named_classes = name.is_none();
        match name.map(|name| name.strip_prefix('^').unwrap_or(name)) {
            Some(name) if !POSIX_CLASSES.contains(&name) => fail(
                start..self.offset,
                "is not a POSIX class",
                "use one such as '[:alpha:]', '[:digit:]' or '[:space:]'",
            ),
            name => Ok(name.is_some()),
        }
    }

    /// Reads what follows the backslash at `start`, if it is a class.
    #[inline]
    pub fn escaped_class(&mut self, start: usize) -> Result<Option<u32>, Error> {
        match self.peek() {
            Some(b'd' | b'D' | b's' | b'S' | b'w' | b'W') => {
                self.offset += 1;
                Ok(Some(8))
            }
            Some(b'p' | b'P') => self.unicode_class(start).map(Some),
            _ => Ok(None),
        }
    }

    fn unicode_class(&mut self, start: usize) -> Result<u32, Error> {
        self.offset += 1;
        let name = if self.skip(b'{') {
            self.take_until("}")
        } else {
            self.take_character().map(|_| &self.pattern[start + 2..self.offset])
        };
        let name = name.map(|name| name.strip_prefix('^').unwrap_or(name));
        match name.and_then(|name| unicode_bounds(name, self.dialect)) {
            Some(bounds) => Ok(bounds),
            None => fail(
                start..self.offset,
                "is not a Unicode class that Go knows",
                r"use a category such as '\p{Lu}' or a script such as '\p{Greek}'",
            ),
        }
    }
}

fn unicode_bounds(name: &str, dialect: Dialect) -> Option<u32> {
    let key = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    let row = format!("\n{key} ");
    let at = memchr::memmem::find(UNICODE_CLASSES.as_bytes(), row.as_bytes())?;
    let mut fields = UNICODE_CLASSES[at + row.len()..].lines().next()?.split(' ');
    let (bounds, binary_name) = (fields.next()?, fields.next()?);
    match dialect {
        Dialect::Text => bounds.parse().ok(),
        Dialect::Binary => (binary_name == name).then_some(0),
    }
}
