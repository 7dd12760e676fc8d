//! From the YAML parser's lines and columns to byte ranges.

use std::ops::Range;

use saphyr_parser::{Event, Marker, ScalarStyle, Span};

use super::Node;

/// The parser's own offsets count characters in most places and bytes in a few, so they drift.
pub(super) struct Spans<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// The last line, column and offset asked for, so that a long line costs linear time.
    last: (usize, usize, usize),
}

impl<'a> Spans<'a> {
    /// The parser was given `text[start..]`.
    pub(super) fn new(text: &'a str, start: usize) -> Self {
        let bytes = text.as_bytes();
        let after_breaks = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
            .map(|at| at + 1);
        Self {
            text,
            line_starts: [start].into_iter().chain(after_breaks).collect(),
            last: (0, 0, 0),
        }
    }

    pub(super) fn offset(&mut self, marker: &Marker) -> usize {
        let Some(&line_start) = self.line_starts.get(marker.line().saturating_sub(1)) else {
            return self.text.len();
        };
        let (column, mut offset) = match self.last {
            (line, column, offset) if line == marker.line() => (column, offset),
            _ => (0, line_start),
        };
        let (before, after) = self.text.split_at(offset);
        let ahead = after.chars().take(marker.col().saturating_sub(column));
        let behind = before.chars().rev().take(column.saturating_sub(marker.col()));
        offset += ahead.map(char::len_utf8).sum::<usize>();
        offset -= behind.map(char::len_utf8).sum::<usize>();
        self.last = (marker.line(), marker.col(), offset);
        offset
    }

    /// The bytes of an event. The parser's span of a quoted scalar takes in a comment after it.
    pub(super) fn of(&mut self, event: &Event, span: &Span) -> Range<usize> {
        let start = self.offset(&span.start);
        let end = self.offset(&span.end).max(start);
        let bytes = &self.text.as_bytes()[start..end];
        let length = match event {
            Event::Scalar(_, ScalarStyle::DoubleQuoted, ..) => through_closing(b'"', bytes),
            Event::Scalar(_, ScalarStyle::SingleQuoted, ..) => through_closing(b'\'', bytes),
            _ => None,
        };
        start..length.map_or(end, |length| start + length)
    }

    /// A collection ends with its closing bracket or, in block style, with its last value.
    pub(super) fn enclose(
        &self,
        open: Range<usize>,
        last: Option<&Node>,
        close: Range<usize>,
    ) -> Range<usize> {
        let bracketed = self.text[close.clone()].starts_with([']', '}']);
        let end = if bracketed { close.start + 1 } else { last.map_or(0, |node| node.span.end) };
        open.start..end.max(open.start)
    }
}

/// How many bytes there are up to and including the closing quote.
fn through_closing(quote: u8, bytes: &[u8]) -> Option<usize> {
    let mut at = memchr::memchr(quote, bytes)? + 1;
    loop {
        at += match (quote, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
            (_, [byte, ..]) if *byte == quote => return Some(at + 1),
            _ => 1,
        };
    }
}
