//! What follows a backslash.

use super::{Scan, Scanner, Stop, fault};

/// What a piece of a pattern matches.
#[derive(Clone, Copy)]
pub(super) enum Atom {
    Byte(u8),
    /// One of several characters, such as `\d`.
    Set,
    /// A position, such as `\b`.
    Anchor,
}

impl Atom {
    pub(super) fn is_repeatable(self) -> bool {
        !matches!(self, Self::Anchor)
    }
}

impl Scanner<'_> {
    pub(super) fn escape(&mut self, start: usize, in_class: bool) -> Scan<Atom> {
        let Some(letter) = self.next() else {
            return fault(start, "a backslash at its end", "a key ends at a blank: write '\\x20'");
        };
        Ok(match letter {
            b'a' => Atom::Byte(0x07),
            b'b' if in_class => Atom::Byte(0x08),
            b't' => Atom::Byte(b'\t'),
            b'n' => Atom::Byte(b'\n'),
            b'f' => Atom::Byte(0x0c),
            b'r' => Atom::Byte(b'\r'),
            b'e' => Atom::Byte(0x1b),
            b'0' => Atom::Byte(self.up_to_two_digits(8).unwrap_or(0)),
            b'x' => Atom::Byte(self.hexadecimal(start)?),
            b'd' | b'D' | b'h' | b'H' | b's' | b'S' | b'v' | b'V' | b'w' | b'W' => Atom::Set,
            b'p' | b'P' => self.property(start)?,
            b'A' | b'b' | b'B' | b'G' | b'K' | b'z' | b'Z' if !in_class => Atom::Anchor,
            b'C' | b'R' | b'X' if !in_class => Atom::Set,
            b'1'..=b'9' if !in_class && !self.rest().first().is_some_and(u8::is_ascii_digit) => {
                let reference = (usize::from(letter - b'0'), start);
                self.highest_reference = self.highest_reference.max(reference);
                Atom::Set
            }
            b'1'..=b'9' | b'c' | b'E' | b'g' | b'k' | b'N' | b'o' | b'Q' => {
                return Err(Stop::Unsure);
            }
            _ if letter.is_ascii_alphabetic() => {
                return fault(
                    start,
                    "an escape that PCRE2 does not allow here",
                    "remove the backslash, or double it",
                );
            }
            _ => Atom::Byte(letter),
        })
    }

    /// Reads the rest of `\x41` or `\x{41}`.
    fn hexadecimal(&mut self, start: usize) -> Scan<u8> {
        if self.eat(b"{") {
            let byte = self.number(16).and_then(|number| u8::try_from(number).ok());
            return match byte {
                Some(byte) if self.eat(b"}") => Ok(byte),
                _ => fault(
                    start,
                    "a '\\x{}' that is not one byte",
                    "write the UTF-8 bytes one by one",
                ),
            };
        }
        self.up_to_two_digits(16).ok_or(Stop::Unsure)
    }

    fn up_to_two_digits(&mut self, radix: u32) -> Option<u8> {
        let digits = self.rest().iter().take(2).map_while(|&byte| char::from(byte).to_digit(radix));
        self.at += digits.clone().count();
        digits.reduce(|high, low| high * radix + low).map(|byte| byte as u8)
    }

    /// Reads the rest of `\pL` or `\p{Greek}`. The names depend on the version, so any will do.
    fn property(&mut self, start: usize) -> Scan<Atom> {
        let complete = match self.next() {
            Some(b'{') => !self.take_while(|byte| byte != b'}').is_empty() && self.eat(b"}"),
            letter => {
                letter.is_some_and(|letter| b"CLMNPSZ".contains(&letter.to_ascii_uppercase()))
            }
        };
        if complete {
            Ok(Atom::Set)
        } else {
            fault(start, "a malformed '\\p'", "write it like '\\p{L}'")
        }
    }
}
