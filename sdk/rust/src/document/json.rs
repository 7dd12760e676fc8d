//! JSON. `serde_json` keeps no places, so it decodes only the single tokens.

use super::{Entry, Node, ParseError, Parsed, Value, check_limits, content_start};

/// Parses JSON as RFC 8259 defines it: no comments and no trailing commas.
pub fn parse_json(text: &str) -> Result<Node, ParseError> {
    let mut parser = Parser { text, at: content_start(text), values: 0 };
    let root = parser.node(0)?;
    match parser.peek() {
        None => Ok(root),
        Some(_) => Err(parser.expected("the end of the file")),
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    values: usize,
}

impl Parser<'_> {
    fn node(&mut self, depth: usize) -> Parsed<Node> {
        let first = self.peek();
        let start = self.at;
        self.values += 1;
        check_limits(&(start..start), depth, self.values)?;
        let value = match first {
            Some(b'{') => Value::map(self.members(b'}', |parser| parser.entry(depth + 1))?)?,
            Some(b'[') => Value::List(self.members(b']', |parser| parser.node(depth + 1))?.into()),
            Some(b'"') => Value::String(self.string()?.into()),
            _ => self.word()?,
        };
        Ok(Node { span: start..self.at, value })
    }

    /// Reads from an opening bracket to its closing one.
    fn members<T>(&mut self, close: u8, member: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut members = Vec::new();
        self.at += 1;
        while !self.eat(close) {
            if !members.is_empty() {
                if !self.eat(b',') {
                    return Err(self.expected(&format!("',' or '{}'", close as char)));
                }
                let comma = self.at - 1..self.at;
                if self.peek() == Some(close) {
                    return Err(ParseError::syntax(comma, "trailing commas are not JSON"));
                }
            }
            members.push(member(self)?);
        }
        Ok(members)
    }

    fn entry(&mut self, depth: usize) -> Parsed<Entry> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let start = self.at;
        let key = self.string()?.into();
        let key_span = start..self.at;
        if !self.eat(b':') {
            return Err(self.expected("':'"));
        }
        Ok(Entry { key, key_span, node: self.node(depth)? })
    }

    fn string(&mut self) -> Parsed<String> {
        let (start, bytes) = (self.at, self.text.as_bytes());
        let mut end = start + 1;
        loop {
            match bytes.get(end) {
                Some(b'"') => break,
                None | Some(b'\n') => {
                    return Err(ParseError::syntax(start..start + 1, "this string is not closed"));
                }
                Some(b'\\') if bytes.get(end + 1) != Some(&b'\n') => end += 2,
                Some(_) => end += 1,
            }
        }
        self.at = end + 1;
        serde_json::from_str(&self.text[start..self.at]).map_err(|error| {
            let at = start + error.column().saturating_sub(1);
            ParseError::syntax(at..at, "this string has an invalid escape or a control character")
        })
    }

    /// Reads a number, `true`, `false` or `null`.
    fn word(&mut self) -> Parsed<Value> {
        let rest = &self.text[self.at..];
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let word = &rest[..rest.bytes().take_while(is_part).count()];
        let span = self.at..self.at + word.len();
        let value = match word {
            "null" => Value::Null,
            "true" | "false" => Value::Bool(word == "true"),
            _ if word.starts_with(|first: char| !first.is_ascii_alphabetic()) => Value::Number(
                word.parse().map_err(|_| ParseError::syntax(span.clone(), "invalid number"))?,
            ),
            _ => return Err(self.expected("a value")),
        };
        self.at = span.end;
        Ok(value)
    }

    /// Skips white space and returns the next byte.
    fn peek(&mut self) -> Option<u8> {
        let rest = &self.text.as_bytes()[self.at..];
        let blanks = rest.iter().take_while(|b| matches!(b, b' ' | b'\t' | b'\r' | b'\n')).count();
        self.at += blanks;
        rest.get(blanks).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn expected(&self, what: &str) -> ParseError {
        let (at, message) = match self.text.as_bytes()[self.at..] {
            [] => (self.text.trim_end().len(), format!("expected {what}, but the file ends")),
            [b'/', b'/' | b'*', ..] => (self.at, "comments are not JSON".to_owned()),
            [b'\'', ..] => (self.at, "strings in single quotes are not JSON".to_owned()),
            _ => (self.at, format!("expected {what}")),
        };
        ParseError::syntax(at..at, message)
    }
}
