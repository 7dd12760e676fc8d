//! Strict JSON, which kubectl tries first on a file that starts with `{`.

use std::rc::Rc;

use crate::build::{Builder, Parsed, fail};
use crate::{Entry, Node, Span, Text, Value};

const HELP: &str = "check the commas, quotes and brackets before this place";

pub(crate) struct Parser<'a> {
    pub source: &'a Rc<str>,
    pub at: usize,
    pub builder: &'a mut Builder,
}

impl Parser<'_> {
    /// Skips white space, and gives the next byte.
    pub fn peek(&mut self) -> Option<u8> {
        let bytes = self.source.as_bytes();
        while matches!(bytes.get(self.at), Some(b' ' | b'\n' | b'\t' | b'\r')) {
            self.at += 1;
        }
        bytes.get(self.at).copied()
    }

    pub fn value(&mut self) -> Parsed<Node> {
        let first = self.peek();
        let start = self.at;
        let value = match first {
            Some(b'{') => return self.object(),
            Some(b'[') => return self.array(),
            Some(b'"') => Value::String(self.string()?),
            Some(b'-' | b'0'..=b'9') => self.number()?,
            _ if self.word("true") => Value::Bool(true),
            _ if self.word("false") => Value::Bool(false),
            _ if self.word("null") => Value::Null,
            _ => return fail(start, "expected a JSON value", HELP),
        };
        Ok(Node { value, span: Span::new(start, self.at) })
    }

    fn word(&mut self, word: &str) -> bool {
        let found = self.source.as_bytes()[self.at..].starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Reads from an opening bracket to `close`, calling `member` for each member.
    fn members(&mut self, close: u8, member: fn(&mut Self) -> Parsed<()>) -> Parsed<Span> {
        let start = self.at;
        self.builder.open(start)?;
        self.at += 1;
        let mut first = true;
        while !self.eat(close) {
            if !std::mem::take(&mut first) && !self.eat(b',') {
                return fail(self.at, format!("expected ',' or '{}'", close as char), HELP);
            }
            member(self)?;
        }
        Ok(Span::new(start, self.at))
    }

    fn array(&mut self) -> Parsed<Node> {
        let base = self.builder.items.len();
        let span = self.members(b']', |parser| {
            let item = parser.value()?;
            parser.builder.push_item(item, parser.at)
        })?;
        Ok(self.builder.close_list(base, span))
    }

    fn object(&mut self) -> Parsed<Node> {
        let base = self.builder.entries.len();
        let span = self.members(b'}', Self::entry)?;
        Ok(self.builder.close_map(base, span))
    }

    fn entry(&mut self) -> Parsed<()> {
        if self.peek() != Some(b'"') {
            return fail(self.at, "expected a key in double quotes", HELP);
        }
        let start = self.at;
        let key = self.string()?;
        let key_span = Span::new(start, self.at);
        if !self.eat(b':') {
            return fail(self.at, "expected ':' after the key", HELP);
        }
        let value = self.value()?;
        self.builder.push_entry(Entry { key, key_span, value }, start)
    }

    fn string(&mut self) -> Parsed<Text> {
        let (source, start) = (self.source, self.at + 1);
        let (mut decoded, mut copied) = (String::new(), start);
        self.at = start;
        loop {
            match source.as_bytes().get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => {
                    let Some((character, length)) = escape(&source[self.at..]) else {
                        return fail(self.at, "JSON has no such escape", "write a backslash twice");
                    };
                    decoded.push_str(&source[copied..self.at]);
                    decoded.push(character);
                    self.at += length;
                    copied = self.at;
                }
                Some(b' '..) => self.at += 1,
                _ => return fail(start - 1, "this string is not closed on its line", HELP),
            }
        }
        let end = self.at;
        self.at += 1;
        if copied == start {
            return Ok(Text::slice(source, start, end));
        }
        Ok((decoded + &source[copied..end]).into())
    }

    fn number(&mut self) -> Parsed<Value> {
        let (start, rest) = (self.at, &self.source[self.at..]);
        let part = |byte: &u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        let text = &rest[..rest.bytes().take_while(part).count()];
        self.at += text.len();
        let digit_first = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let well_formed = digit_first(unsigned)
            && !unsigned.strip_prefix('0').is_some_and(digit_first)
            && text.split_once('.').is_none_or(|(_, fraction)| digit_first(fraction));
        let float = || text.parse().ok().filter(|value: &f64| value.is_finite()).map(Value::number);
        match text.parse().ok().map(Value::Int).or_else(float) {
            Some(value) if well_formed => Ok(value),
            _ => fail(start, "this is not a JSON number", "put it in double quotes"),
        }
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(crate) fn escape(text: &str) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
    };
    let character = match text.as_bytes().get(1)? {
        byte @ (b'"' | b'\\' | b'/') => *byte as char,
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let decoded = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?;
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}
