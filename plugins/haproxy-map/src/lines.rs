//! How HAProxy cuts a file into keys and values, and the ways in which that surprises.

use std::ops::Range;

use crate::findings::Findings;

const BLANKS: [char; 2] = [' ', '\t'];
const BYTE_ORDER_MARK: char = '\u{feff}';

/// A piece of the file, and the offset it starts at.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Piece<'_> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    fn split_at(self, at: usize) -> (Self, Self) {
        let (head, tail) = self.text.split_at(at);
        (Self { text: head, start: self.start }, Self { text: tail, start: self.start + at })
    }

    /// Splits before the first character that `stops`, or else at the end.
    fn split_before(self, stops: impl Fn(char) -> bool) -> (Self, Self) {
        self.split_at(self.text.find(stops).unwrap_or(self.text.len()))
    }

    fn trim(self) -> Self {
        let (_, rest) = self.split_before(|character| !BLANKS.contains(&character));
        Self { text: rest.text.trim_end_matches(BLANKS), ..rest }
    }
}

/// A line, without its ending.
pub struct Line<'a> {
    piece: Piece<'a>,
    number: usize,
}

/// A key and its value, which may be empty.
pub struct Entry<'a> {
    pub key: Piece<'a>,
    pub value: Piece<'a>,
    pub line: usize,
}

/// The lines of a file. `File::lines` would drop a byte order mark, which HAProxy keeps.
pub fn split(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut next = 0;
    text.split('\n').zip(1..).map(move |(line, number)| {
        let piece = Piece { text: line.trim_end_matches('\r'), start: next };
        next += line.len() + 1;
        Line { piece, number }
    })
}

impl<'a> Line<'a> {
    /// What HAProxy loads from the line: at most one entry for each buffer that the line fills.
    pub fn entries(&self, buffer_size: usize) -> impl Iterator<Item = Entry<'a>> {
        let mut rest = self.piece;
        let buffers = std::iter::from_fn(move || {
            let buffer;
            (buffer, rest) =
                rest.split_at(rest.text.floor_char_boundary(buffer_size.saturating_sub(1)));
            Some(buffer).filter(|buffer| !buffer.text.is_empty())
        });
        buffers.filter(|buffer| !buffer.text.starts_with('#')).filter_map(|buffer| {
            let (read, _) = buffer.split_before(|character| matches!(character, '\0' | '\r'));
            let (key, value) = read.trim().split_before(|character| BLANKS.contains(&character));
            (!key.text.is_empty()).then(|| Entry { key, value: value.trim(), line: self.number })
        })
    }

    /// Warns where HAProxy reads the line differently from a person.
    pub fn check(&self, buffer_size: usize, findings: &mut Findings) {
        let Piece { text, start } = self.piece;
        if start == 0 && text.starts_with(BYTE_ORDER_MARK) {
            let message = "HAProxy takes the byte order mark as the start of the first key";
            findings
                .warning(0..0, "haproxy-map/byte-order-mark", message)
                .help("save the file as UTF-8 without one");
        }
        let trimmed = self.piece.trim();
        if trimmed.text.starts_with('#') && trimmed.start > start {
            let message = "HAProxy loads an indented comment as an entry";
            findings
                .warning(trimmed.span(), "haproxy-map/indented-comment", message)
                .help("move the '#' to the first column");
        }
        if text.len() >= buffer_size {
            let message = format!(
                "HAProxy cuts this line after {} bytes and reads the rest as another entry",
                buffer_size.saturating_sub(1)
            );
            findings
                .warning(self.piece.span(), "haproxy-map/long-line", message)
                .help("shorten it, or set 'buffer_size' to your 'tune.bufsize'");
        }
        self.check_control_characters(findings);
    }

    fn check_control_characters(&self, findings: &mut Findings) {
        // In a comment only a carriage return matters: an editor may show entries after it.
        let is_comment = self.piece.text.starts_with('#');
        let matters = |c: char| c == '\r' || (c.is_control() && c != '\t' && !is_comment);
        let (_, rest) = self.piece.split_before(matters);
        let Some(found) = rest.text.chars().next() else { return };
        let effect = match found {
            '\0' | '\r' => "makes HAProxy drop the rest of the line",
            _ => "becomes part of the entry",
        };
        let message = format!("control character U+{:04X} {effect}", u32::from(found));
        findings
            .warning(
                rest.start..rest.start + found.len_utf8(),
                "haproxy-map/control-character",
                message,
            )
            .help("remove it");
    }
}

impl Entry<'_> {
    /// Whether its author meant no entry at all, and has been warned of that already.
    pub fn looks_like_comment(&self) -> bool {
        let key = self.key.text.trim_start_matches(BYTE_ORDER_MARK);
        key.is_empty() || key.starts_with('#')
    }

    /// The remedy for a refused entry that is not what it seems, if this is one.
    pub fn hidden_cause(&self) -> Option<String> {
        let help = match self.key.text.chars().next()? {
            BYTE_ORDER_MARK => "the key starts with a byte order mark: save the file without it",
            '#' => "a comment must start in the first column",
            _ => return None,
        };
        Some(help.to_owned())
    }
}
