//! From an offset in a decoded string back to the file.

use std::ops::Range;

use crate::{Node, Span, json, yaml};

/// Maps the offsets of one string, however it was quoted, folded or indented.
///
/// Decoding changes only white space and escapes, so the other characters of the string and of its
/// source pair up in order. A string that came from an alias or from code maps to its own span.
#[derive(Clone, Debug)]
pub struct SourceMap {
    /// The offsets, in the string and in the file, from which the two run in step.
    runs: Vec<(usize, usize)>,
    span: Span,
}

impl SourceMap {
    /// The map for the string `node`, which was read from `file_text`.
    pub fn new(file_text: &str, node: &Node) -> Self {
        let source = file_text.get(node.span.range()).unwrap_or("");
        let runs = pair_up(source, node.span.start as usize, node.text()).unwrap_or_default();
        Self { runs, span: node.span }
    }

    /// The file offset of the string's byte `offset`.
    pub fn offset(&self, offset: usize) -> usize {
        let next = self.runs.partition_point(|(decoded, _)| *decoded <= offset);
        let limit = self.runs.get(next).map_or(self.span.end as usize, |(_, file)| *file);
        match next.checked_sub(1).map(|index| self.runs[index]) {
            Some((decoded, file)) => file.saturating_add(offset - decoded).min(limit),
            None => self.span.start as usize,
        }
    }

    /// The place in the file of this part of the string.
    pub fn span(&self, range: Range<usize>) -> Span {
        if self.runs.is_empty() {
            return self.span;
        }
        let start = self.offset(range.start);
        let end = if range.is_empty() { start } else { self.offset(range.end - 1) + 1 };
        Span::new(start, end.min(self.span.end as usize))
    }
}

fn pair_up(source: &str, base: usize, decoded: &str) -> Option<Vec<(usize, usize)>> {
    let style = source.chars().next()?;
    let mut at = match style {
        '"' | '\'' => 1,
        '|' | '>' => source.find('\n')?,
        _ => 0,
    };
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for (offset, wanted) in decoded.char_indices().filter(|(_, c)| !c.is_ascii_whitespace()) {
        let length = loop {
            let (found, length) = next_character(&source[at..], style)?;
            if found == wanted {
                break length;
            } else if !found.is_ascii_whitespace() {
                return None;
            }
            at += length;
        };
        if runs.last().is_none_or(|(decoded, file)| file + (offset - decoded) != base + at) {
            runs.push((offset, base + at));
        }
        at += length;
    }
    Some(runs)
}

/// The first character that `source` stands for in a scalar of this style, and its length there.
fn next_character(source: &str, style: char) -> Option<(char, usize)> {
    Some(match (style, source.chars().next()?) {
        ('"', '\\') => yaml::escape(source).or_else(|| json::escape(source)).unwrap_or((' ', 1)),
        ('\'', '\'') if source.starts_with("''") => ('\'', 2),
        (_, character) => (character, character.len_utf8()),
    })
}
