//! A file's text, and the conversion of byte offsets to lines and columns.

use std::cell::{Cell, OnceCell};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A place in a file. Both numbers start at 1; line 0 is the whole file and column 0 the whole line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line. Only `\n` ends one.
    pub line: u32,
    /// The column, in characters.
    pub column: u32,
}

/// A file to check, or a data file that has been read.
#[derive(Clone, Debug)]
pub struct File {
    path: String,
    text: String,
    line_starts: OnceCell<Vec<usize>>,
    /// The last offset looked up, so that many findings on one long line cost linear time.
    last_lookup: Cell<(usize, Position)>,
}

impl File {
    /// A file with this label and text.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: text.into(),
            line_starts: OnceCell::new(),
            last_lookup: Cell::default(),
        }
    }

    /// The label that the caller gave the file.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The text, with any byte order mark and carriage returns.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each line's byte offset and its text, without the line ending or a byte order mark.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        let mut next = self.first_character();
        self.text[next..].split_inclusive('\n').map(move |line| {
            let start = next;
            next += line.len();
            let line = line.strip_suffix('\n').unwrap_or(line);
            (start, line.strip_suffix('\r').unwrap_or(line))
        })
    }

    /// The position of the character that holds byte `offset`, or of the end of the text.
    pub fn position(&self, offset: usize) -> Position {
        let mut offset = offset.clamp(self.first_character(), self.text.len());
        while !self.text.is_char_boundary(offset) {
            offset -= 1;
        }
        let starts = self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(self.first_character()).chain(after_newlines).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let count = |from: usize, to: usize| self.text[from..to].chars().count() as u32;
        let column = match self.last_lookup.get() {
            (_, last) if last.line as usize != line => 1 + count(starts[line - 1], offset),
            (known, last) if known <= offset => last.column + count(known, offset),
            (known, last) => last.column - count(offset, known),
        };
        let position = Position { line: line as u32, column };
        self.last_lookup.set((offset, position));
        position
    }

    fn first_character(&self) -> usize {
        if self.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(text: &str, offsets: &[usize]) -> Vec<(u32, u32)> {
        let file = File::new("f", text);
        offsets.iter().map(|&at| file.position(at)).map(|p| (p.line, p.column)).collect()
    }

    #[test]
    fn columns_count_characters_in_any_order_of_lookup() {
        assert_eq!(
            positions("aé€b\nc", &[6, 1, 3, 8, 0]),
            [(1, 4), (1, 2), (1, 3), (2, 1), (1, 1)]
        );
    }

    #[test]
    fn a_byte_order_mark_takes_no_column() {
        assert_eq!(positions("\u{feff}ab", &[0, 3, 4]), [(1, 1), (1, 1), (1, 2)]);
    }

    #[test]
    fn stray_offsets_are_pulled_back() {
        assert_eq!(positions("é\n", &[1, 99]), [(1, 1), (2, 1)]);
        assert_eq!(positions("", &[5]), [(1, 1)]);
    }

    #[test]
    fn lines_come_with_offsets_and_without_endings() {
        let file = File::new("f", "\u{feff}a\r\n\nb");
        assert_eq!(file.lines().collect::<Vec<_>>(), [(3, "a"), (6, ""), (7, "b")]);
    }
}
