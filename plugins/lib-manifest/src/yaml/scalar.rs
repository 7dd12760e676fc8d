//! Plain, quoted and block scalars.

use std::iter::repeat_n;

use super::{END, Indent, Parser, is_break, is_separator};
use crate::build::{Parsed, fail};
use crate::{Span, Text};

/// A scalar's text, before its type is decided.
pub(super) struct Scalar {
    pub text: Text,
    pub span: Span,
    pub plain: bool,
}

/// Joins two lines of a scalar that `breaks` line breaks part: one becomes a space, more lose one.
fn fold(text: &mut String, breaks: usize) {
    if breaks == 1 { text.push(' ') } else { text.extend(repeat_n('\n', breaks - 1)) }
}

impl Parser<'_> {
    pub(super) fn empty_scalar(&self) -> Scalar {
        let at = self.token_end;
        Scalar { text: Text::slice(self.source, at, at), span: Span::new(at, at), plain: true }
    }

    #[inline]
    pub(super) fn plain(&mut self, parent: Indent, in_flow: bool) -> Parsed<Scalar> {
        let start = self.at;
        self.plain_line(in_flow);
        let mut text = Text::slice(self.source, start, self.token_end);
        if is_break(self.byte()) {
            let mut joined = String::new();
            while let Some(breaks) = self.plain_continuation(parent, in_flow)? {
                let (from, end) = (self.at, self.token_end);
                self.plain_line(in_flow);
                if self.token_end == from {
                    self.token_end = end;
                    break;
                }
                if joined.is_empty() {
                    joined.push_str(&text);
                }
                fold(&mut joined, breaks);
                joined.push_str(&self.source[from..self.token_end]);
            }
            if !joined.is_empty() {
                text = joined.into();
            }
        }
        Ok(Scalar { text, span: Span::new(start, self.token_end), plain: true })
    }

    /// Reads a plain scalar's part of this line, and the blanks after it.
    #[inline]
    fn plain_line(&mut self, in_flow: bool) {
        let (mut at, mut end) = (self.at, self.at);
        loop {
            let run = at;
            while self.byte_at(at).is_ascii_lowercase() {
                at += 1;
            }
            if at > run {
                end = at;
            }
            match self.byte_at(at) {
                b':' if is_separator(self.byte_at(at + 1)) => break,
                b'\n' | b'\r' | END => break,
                b' ' | b'\t' => at += 1,
                b'#' if at > end || at == self.at => break,
                b',' | b'?' | b'[' | b']' | b'{' | b'}' if in_flow => break,
                _ => {
                    at += 1;
                    end = at;
                }
            }
        }
        (self.at, self.token_end) = (at, end);
    }

    /// Skips line breaks and indentation. Counts the breaks if the scalar may go on after them.
    #[inline]
    fn plain_continuation(&mut self, parent: Indent, in_flow: bool) -> Parsed<Option<usize>> {
        let mut breaks = 0;
        loop {
            match self.byte() {
                b'\n' | b'\r' => {
                    self.take_break();
                    breaks += 1;
                }
                b'\t' if self.column() <= parent => return self.tab_error(),
                b'\t' => self.at += 1,
                _ => break,
            }
            self.skip_spaces();
        }
        let goes_on = breaks > 0 && (in_flow || self.column() > parent) && !self.at_end();
        Ok(goes_on.then_some(breaks))
    }

    pub(super) fn quoted(&mut self) -> Parsed<Scalar> {
        let (source, start, quote) = (self.source, self.at, self.byte());
        self.at += 1;
        let (mut decoded, mut copied) = (String::new(), self.at);
        loop {
            match self.byte() {
                END => return unclosed(start),
                b'\'' if quote == b'\'' && self.byte_at(self.at + 1) == b'\'' => {
                    decoded.push_str(&source[copied..=self.at]);
                    self.at += 2;
                }
                byte if byte == quote => break,
                b'\\' if quote == b'"' => {
                    decoded.push_str(&source[copied..self.at]);
                    self.backslash(start, &mut decoded)?;
                }
                b'\n' | b'\r' => {
                    decoded.push_str(source[copied..self.at].trim_end_matches([' ', '\t']));
                    fold(&mut decoded, self.quoted_breaks(start)?);
                }
                _ => {
                    self.at += 1;
                    continue;
                }
            }
            copied = self.at;
        }
        let text = match copied == start + 1 {
            true => Text::slice(source, copied, self.at),
            false => (decoded + &source[copied..self.at]).into(),
        };
        self.take_indicator();
        Ok(Scalar { text, span: Span::new(start, self.at), plain: false })
    }

    fn backslash(&mut self, start: usize, decoded: &mut String) -> Parsed<()> {
        if is_break(self.byte_at(self.at + 1)) {
            self.at += 1;
            decoded.extend(repeat_n('\n', self.quoted_breaks(start)? - 1));
            return Ok(());
        }
        let Some((character, length)) = escape(&self.source[self.at..self.bytes.len()]) else {
            let help = "write the backslash twice, or use single quotes";
            return fail(self.at, "YAML has no such escape", help);
        };
        decoded.push(character);
        self.at += length;
        Ok(())
    }

    /// Skips to the next text of the quoted scalar at `start`, and counts the line breaks.
    fn quoted_breaks(&mut self, start: usize) -> Parsed<usize> {
        let mut breaks = 0;
        loop {
            match self.byte() {
                b'\n' | b'\r' => {
                    self.take_break();
                    breaks += 1;
                }
                b' ' | b'\t' => self.at += 1,
                _ if self.at_end() => return unclosed(start),
                _ => return Ok(breaks),
            }
        }
    }

    pub(super) fn block_scalar(&mut self, parent: Indent) -> Parsed<Scalar> {
        let (start, folded) = (self.at, self.byte() == b'>');
        let (chomping, step) = self.block_header()?;
        let mut end = self.token_end;
        let mut indent = step.map(|step| parent.max(0) + step);
        let mut breaks = self.block_breaks(&mut indent, parent)?;
        let (mut text, mut previous_is_indented) = (String::new(), None);
        while Some(self.column()) == indent && self.byte() != END {
            let is_indented = matches!(self.byte(), b' ' | b'\t');
            match previous_is_indented {
                Some(false) if folded && !is_indented => fold(&mut text, breaks + 1),
                previous => text.extend(repeat_n('\n', breaks + usize::from(previous.is_some()))),
            }
            previous_is_indented = Some(is_indented);
            let from = self.at;
            self.skip_to_line_end();
            text.push_str(&self.source[from..self.at]);
            end = self.at;
            if self.byte() != END {
                self.take_break();
            }
            breaks = self.block_breaks(&mut indent, parent)?;
        }
        // kubectl ends every line, so the last one has its break even if the file does not.
        let last_break = usize::from(previous_is_indented.is_some());
        let kept = match chomping {
            Some(b'-') => 0,
            Some(_) => last_break + breaks,
            None => last_break,
        };
        text.extend(repeat_n('\n', kept));
        self.token_end = end;
        Ok(Scalar { text: text.into(), span: Span::new(start, end), plain: false })
    }

    /// Reads the line of `|` or `>`, and gives its chomping sign and its indentation digit.
    fn block_header(&mut self) -> Parsed<(Option<u8>, Option<Indent>)> {
        let (mut chomping, mut step) = (None, None);
        loop {
            self.take_indicator();
            match self.byte() {
                sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
                digit @ b'1'..=b'9' if step.is_none() => step = Some(Indent::from(digit - b'0')),
                _ => break,
            }
        }
        while matches!(self.byte(), b' ' | b'\t') {
            self.at += 1;
        }
        if self.byte() == b'#' {
            self.skip_to_line_end();
        }
        match self.byte() {
            END => {}
            b'\n' | b'\r' => self.take_break(),
            _ => {
                let help = "start the text on the next line, or quote the value";
                return fail(self.at, "text follows '|' or '>' on the same line", help);
            }
        }
        Ok((chomping, step))
    }

    /// Skips empty lines and the next line's indentation, which it settles if it is still unknown.
    fn block_breaks(&mut self, indent: &mut Option<Indent>, parent: Indent) -> Parsed<usize> {
        let (limit, mut widest, mut breaks) = (indent.unwrap_or(Indent::MAX), 0, 0);
        loop {
            while self.byte() == b' ' && self.column() < limit {
                self.at += 1;
            }
            widest = widest.max(self.column());
            if self.byte() == b'\t' && self.column() < limit {
                return self.tab_error();
            }
            if !is_break(self.byte()) {
                indent.get_or_insert(widest.max(parent + 1).max(1));
                return Ok(breaks);
            }
            self.take_break();
            breaks += 1;
        }
    }
}

fn unclosed<T>(start: usize) -> Parsed<T> {
    fail(start, "this quote is never closed", "add the closing quote")
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub(crate) fn escape(text: &str) -> Option<(char, usize)> {
    let hex = |length: usize| {
        let digits = text.get(2..2 + length).filter(|digits| !digits.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, 2 + length))
    };
    let character = match text.as_bytes().get(1)? {
        b'x' => return hex(2),
        b'u' => return hex(4),
        b'U' => return hex(8),
        byte @ (b' ' | b'\t' | b'"' | b'\'' | b'\\') => *byte as char,
        b'0' => '\0',
        b'a' => '\u{7}',
        b'b' => '\u{8}',
        b't' => '\t',
        b'n' => '\n',
        b'v' => '\u{b}',
        b'f' => '\u{c}',
        b'r' => '\r',
        b'e' => '\u{1b}',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        _ => return None,
    };
    Some((character, 2))
}
