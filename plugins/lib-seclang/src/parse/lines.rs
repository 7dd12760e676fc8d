//! Joins physical lines into directives, and finds a word's place in the original text again.

use std::ops::Range;

use crate::code;
use crate::event::Fault;
use crate::text::trim;

/// Coraza's line reader gives up, without an error, at a line of this many bytes.
const LINE_LIMIT: usize = 65_536;

/// Reads one directive after another.
pub struct Lines<'t> {
    source: &'t str,
    next: usize,
    joined: String,
    /// For each physical line of the directive: its offsets in `joined` and in `source`.
    pieces: Vec<(usize, usize)>,
    /// Why the text ended badly, once it has ended.
    pub ending: Vec<Fault>,
}

/// A directive, with its continuation lines joined.
#[derive(Clone, Copy)]
pub struct Line<'l> {
    pub text: &'l str,
    pieces: &'l [(usize, usize)],
}

impl<'t> Lines<'t> {
    pub fn new(source: &'t str) -> Self {
        Self { source, next: 0, joined: String::new(), pieces: Vec::new(), ending: Vec::new() }
    }

    pub fn next_directive(&mut self) -> Option<Line<'_>> {
        self.joined.clear();
        self.pieces.clear();
        let mut open_backtick = None;
        let mut last = 0..0;
        while let Some(piece) = self.next_piece() {
            let start = offset_in(self.source, piece);
            last = start + piece.len() - 1..start + piece.len();
            self.pieces.push((self.joined.len(), start));
            open_backtick = match open_backtick {
                None => piece.ends_with('`').then(|| last.clone()),
                open => open.filter(|_| !piece.starts_with('`')),
            };
            if open_backtick.is_some() {
                self.joined.extend([piece, "\n"]);
            } else if let Some(continued) = piece.strip_suffix('\\') {
                self.joined.push_str(continued);
            } else if self.pieces.len() == 1 {
                return Some(Line { text: piece, pieces: &self.pieces });
            } else {
                self.joined.push_str(piece);
                return Some(Line { text: &self.joined, pieces: &self.pieces });
            }
        }
        if let Some(range) = open_backtick {
            let fault = Fault::new(code::SYNTAX, &range, "this '`' opens a block that never ends");
            self.ending.push(fault.with_help("end the block with a line that starts with '`'"));
        } else if !self.joined.is_empty() && self.ending.is_empty() {
            let message = "Coraza drops the last directive, because it ends with '\\'";
            let fault = Fault::new(code::DROPPED_TEXT, &last, message);
            self.ending.push(fault.with_help("remove the backslash, or add the missing line"));
        }
        None
    }

    /// The next line that is neither blank nor a comment, trimmed.
    fn next_piece(&mut self) -> Option<&'t str> {
        while let Some(rest) = self.source.get(self.next..).filter(|rest| !rest.is_empty()) {
            let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
            if length >= LINE_LIMIT {
                let message = format!(
                    "Coraza stops reading at this line of {length} bytes, and drops all that follows"
                );
                let fault = Fault::new(code::DROPPED_TEXT, &(self.next..self.next), message);
                let help =
                    format!("keep lines under {LINE_LIMIT} bytes by continuing them with '\\'");
                self.ending.push(fault.with_help(help));
                self.next = self.source.len();
                break;
            }
            self.next += length + 1;
            let piece = trim(&rest[..length]);
            if !piece.is_empty() && !piece.starts_with('#') {
                return Some(piece);
            }
        }
        None
    }
}

impl Line<'_> {
    /// Where `word`, a slice of this directive's text, is in the source.
    pub fn range_of(&self, word: &str) -> Range<usize> {
        let start = offset_in(self.text, word);
        debug_assert!(start + word.len() <= self.text.len(), "{word:?} is not from this directive");
        let first = self.source_offset(start);
        match word.len() {
            0 => first..first,
            length => first..self.source_offset(start + length - 1) + 1,
        }
    }

    fn source_offset(&self, offset: usize) -> usize {
        let piece = self.pieces.partition_point(|&(joined, _)| joined <= offset).saturating_sub(1);
        let (joined, source) = self.pieces[piece];
        source + offset - joined
    }
}

/// Where the slice `part` starts within `whole`.
pub fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr().saturating_sub(whole.as_ptr().addr()).min(whole.len())
}
