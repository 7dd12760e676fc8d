//! Splits a pattern into tokens, and refuses those that Go does not know.

use super::{Dialect, Error, MAX_REPEAT, fail};

#[derive(Clone, Copy)]
pub enum Token {
    /// Plain text of this many characters. Only `\Q\E` has none.
    Literal(u32),
    /// Matches one character. Go stores it as about this many range bounds.
    Class {
        bounds: u32,
    },
    Anchor,
    Open {
        captures: bool,
        ignore_case: Option<bool>,
    },
    Close,
    Bar,
    Flags {
        ignore_case: Option<bool>,
    },
    Repeat(Count),
}

#[derive(Clone, Copy)]
pub struct Count {
    pub min: u32,
    pub max: Option<u32>,
}

impl Count {
    /// How many copies of the operand Go compiles.
    pub fn factor(self) -> u32 {
        self.max.unwrap_or(self.min).max(1)
    }
}

const SPECIAL: [bool; 256] = {
    let (mut table, specials, mut index) = ([false; 256], br"\[(){|^$.*+?", 0);
    while index < specials.len() {
        table[specials[index] as usize] = true;
        index += 1;
    }
    table
};

pub struct Tokens<'p> {
    pub pattern: &'p str,
    pub offset: usize,
    pub dialect: Dialect,
    /// Set once no `:]` is left, so that many `[:` stay linear.
    pub no_more_named_classes: bool,
}

impl<'p> Tokens<'p> {
    pub fn new(pattern: &'p str, dialect: Dialect) -> Self {
        Self { pattern, offset: 0, dialect, no_more_named_classes: false }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<Token>, Error> {
        let start = self.offset;
        let Some(byte) = self.peek() else { return Ok(None) };
        self.offset += 1;
        Ok(Some(match byte {
            b'\\' => self.escape(start)?,
            b'[' => self.bracket_class(start)?,
            b'(' => self.group(start)?,
            b')' => Token::Close,
            b'|' => Token::Bar,
            b'^' | b'$' => Token::Anchor,
            b'.' => Token::Class { bounds: 0 },
            b'*' => self.repeat(0, None),
            b'+' => self.repeat(1, None),
            b'?' => self.repeat(0, Some(1)),
            b'{' => self.counted_repeat(start)?,
            _ => {
                let mut characters = 1;
                while let Some(byte) = self.peek().filter(|&byte| !SPECIAL[usize::from(byte)]) {
                    characters += u32::from(byte & 0xc0 != 0x80);
                    self.offset += 1;
                }
                Token::Literal(characters)
            }
        }))
    }

    pub fn peek(&self) -> Option<u8> {
        self.pattern.as_bytes().get(self.offset).copied()
    }

    pub fn rest(&self) -> &'p str {
        &self.pattern[self.offset..]
    }

    pub fn skip(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.offset += usize::from(found);
        found
    }

    pub fn take_character(&mut self) -> Option<char> {
        let character = self.rest().chars().next()?;
        self.offset += character.len_utf8();
        Some(character)
    }

    /// Moves past the next `end`, and returns what came before it.
    pub fn take_until(&mut self, end: &str) -> Option<&'p str> {
        let (before, _) = self.rest().split_once(end)?;
        self.offset += before.len() + end.len();
        Some(before)
    }

    fn repeat(&mut self, min: u32, max: Option<u32>) -> Token {
        self.skip(b'?');
        Token::Repeat(Count { min, max })
    }

    fn counted_repeat(&mut self, start: usize) -> Result<Token, Error> {
        let Some(Count { min, max }) = self.count() else {
            self.offset = start + 1;
            return Ok(Token::Literal(1));
        };
        if min.max(max.unwrap_or(0)) > MAX_REPEAT {
            return fail(
                start..self.offset,
                "counts to more than 1000",
                "Go allows no higher count; to test a length, use 't:length' with '@gt'",
            );
        }
        if max.is_some_and(|max| max < min) {
            return fail(
                start..self.offset,
                "has its minimum above its maximum",
                "swap the two counts",
            );
        }
        Ok(self.repeat(min, max))
    }

    fn count(&mut self) -> Option<Count> {
        let min = self.number()?;
        let max = match self.skip(b',') {
            false => Some(min),
            true if self.peek() == Some(b'}') => None,
            true => Some(self.number()?),
        };
        self.skip(b'}').then_some(Count { min, max })
    }

    fn number(&mut self) -> Option<u32> {
        let digits = &self.rest()[..self.rest().bytes().take_while(u8::is_ascii_digit).count()];
        self.offset += digits.len();
        match digits.as_bytes() {
            [] | [b'0', _, ..] => None,
            _ => Some(digits.parse().unwrap_or(u32::MAX)),
        }
    }

    fn group(&mut self, start: usize) -> Result<Token, Error> {
        if !self.skip(b'?') {
            return Ok(Token::Open { captures: true, ignore_case: None });
        }
        let opening = |length: usize| start..start + 2 + length;
        match self.rest().as_bytes() {
            [b':', ..] => self.flags(start),
            [b'=' | b'!', ..] => fail(
                opening(1),
                "is a look-ahead",
                "Go patterns have no look-ahead; chain a second rule instead",
            ),
            [b'<', b'=' | b'!', ..] => fail(
                opening(2),
                "is a look-behind",
                "Go patterns have no look-behind; chain a second rule instead",
            ),
            [b'>', ..] => fail(
                opening(1),
                "is an atomic group",
                "Go patterns never backtrack, so '(?:' does the same",
            ),
            [b'#', ..] => {
                fail(opening(1), "is a comment", "Go patterns have no comments; remove it")
            }
            [b'<', ..] if self.dialect == Dialect::Binary => fail(
                opening(1),
                "is not allowed in a pattern that matches raw bytes",
                "write '(?P<name>'",
            ),
            [b'<', ..] => self.named_group(start, 1),
            [b'P', b'<', ..] => self.named_group(start, 2),
            _ => self.flags(start),
        }
    }

    fn named_group(&mut self, start: usize, prefix: usize) -> Result<Token, Error> {
        self.offset += prefix;
        let is_word = |name: &str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        match self.take_until(">") {
            Some(name) if !name.is_empty() && is_word(name) => {
                Ok(Token::Open { captures: true, ignore_case: None })
            }
            _ => fail(
                start..self.offset,
                "has no valid group name",
                "a name has letters, digits and '_', and ends with '>'",
            ),
        }
    }

    fn flags(&mut self, start: usize) -> Result<Token, Error> {
        let mut ignore_case = None;
        let (mut negated, mut complete) = (false, true);
        loop {
            match self.take_character() {
                Some(flag @ ('i' | 'm' | 's' | 'U')) => {
                    ignore_case = if flag == 'i' { Some(!negated) } else { ignore_case };
                    complete = true;
                }
                Some('-') if !negated => (negated, complete) = (true, false),
                Some(':') if complete => return Ok(Token::Open { captures: false, ignore_case }),
                Some(')') if complete => return Ok(Token::Flags { ignore_case }),
                _ => {
                    return fail(
                        start..self.offset,
                        "starts no group that Go knows",
                        "Go has '(?:', '(?P<name>' and the flags 'i', 'm', 's' and 'U'",
                    );
                }
            }
        }
    }

    fn escape(&mut self, start: usize) -> Result<Token, Error> {
        if let Some(bounds) = self.escaped_class(start)? {
            return Ok(Token::Class { bounds });
        }
        let token = match self.peek() {
            Some(b'A' | b'z' | b'b' | b'B') => Token::Anchor,
            Some(b'C') if self.dialect == Dialect::Binary => Token::Class { bounds: 0 },
            Some(b'Q') => {
                self.offset += 1;
                let rest = self.rest();
                let quoted = self.take_until(r"\E").unwrap_or_else(|| {
                    self.offset += rest.len();
                    rest
                });
                return Ok(Token::Literal(quoted.chars().count() as u32));
            }
            _ => return self.escaped_character(start).map(|_| Token::Literal(1)),
        };
        self.offset += 1;
        Ok(token)
    }

    /// Reads what follows the backslash at `start` as one character's code.
    pub fn escaped_character(&mut self, start: usize) -> Result<u32, Error> {
        let Some(first) = self.take_character() else {
            return fail(start..self.offset, "ends the pattern", r"write '\\' for a backslash");
        };
        let is_octal = |byte: &u8| (b'0'..=b'7').contains(byte);
        let help = match first {
            'a' => return Ok(0x07),
            't' => return Ok(0x09),
            'n' => return Ok(0x0a),
            'v' => return Ok(0x0b),
            'f' => return Ok(0x0c),
            'r' => return Ok(0x0d),
            'x' => match self.hexadecimal() {
                Some(code) => return Ok(code),
                None => r"write two hex digits, or '\x{…}' with at most 10FFFF",
            },
            '0'..='7' if first == '0' || self.peek().as_ref().is_some_and(is_octal) => {
                self.offset += self.rest().bytes().take(2).take_while(is_octal).count();
                return Ok(
                    u32::from_str_radix(&self.pattern[start + 1..self.offset], 8).unwrap_or(0)
                );
            }
            _ if first.is_ascii() && !first.is_ascii_alphanumeric() => return Ok(first.into()),
            '1'..='9' | 'k' | 'g' => {
                "Go patterns have no back-references; capture the text and compare it in a chained rule"
            }
            'Z' => r"write '\z' for the end of the text",
            'h' => r"write '[ \t]' for horizontal space",
            'R' => r"write '(?:\r\n|[\r\n])' for a line break",
            'e' => r"write '\x1b' for the escape character",
            'u' => r"write '\x{…}' for a code point",
            'A' | 'z' | 'b' | 'B' | 'Q' => "it cannot be used inside '[…]'",
            'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'p' | 'P' => {
                "a class cannot end a range; put the '-' last in the brackets"
            }
            _ => r"remove the backslash, or write '\\' to match one",
        };
        fail(start..self.offset, "is not an escape that Go knows", help)
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.skip(b'{') {
            return Some(self.hex_digit()? * 16 + self.hex_digit()?);
        }
        let mut code = self.hex_digit()?;
        while !self.skip(b'}') {
            code = Some(code * 16 + self.hex_digit()?).filter(|&code| code <= char::MAX.into())?;
        }
        Some(code)
    }

    fn hex_digit(&mut self) -> Option<u32> {
        let digit = char::from(self.peek()?).to_digit(16)?;
        self.offset += 1;
        Some(digit)
    }
}
