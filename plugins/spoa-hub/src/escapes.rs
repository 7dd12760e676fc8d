//! TOML's string escapes, which stand between the file and the text that Coraza reads.

use std::ops::Range;

/// A backslash and what belongs to it.
pub struct Escape {
    pub span: Range<usize>,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Character(char),
    /// A backslash at the end of a line, which takes all following white space with it.
    Join,
    Invalid,
}

/// The escapes in the string at `string`, quotes included, of `text`.
pub fn escapes(text: &str, string: Range<usize>) -> impl Iterator<Item = Escape> {
    let raw = &text[string.clone()];
    let multi_line = raw.starts_with("\"\"\"");
    let mut next = if raw.starts_with('"') { 0 } else { raw.len() };
    std::iter::from_fn(move || {
        let start = next + raw[next..].find('\\')?;
        let (length, meaning) = read_escape(&raw[start + 1..], multi_line);
        next = start + 1 + length;
        Some(Escape { span: string.start + start..string.start + next, meaning })
    })
}

/// How many bytes of `rest` belong to the backslash before it, and what they mean.
fn read_escape(rest: &str, multi_line: bool) -> (usize, Meaning) {
    let hexadecimal = |count: usize| {
        let digits = rest.get(1..=count).filter(|text| text.bytes().all(|b| b.is_ascii_hexdigit()));
        match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(character) => (1 + count, Meaning::Character(character)),
            None => (1, Meaning::Invalid),
        }
    };
    let ends_line = || {
        let rest = rest.trim_start_matches([' ', '\t']);
        rest.starts_with('\n') || rest.starts_with("\r\n")
    };
    let character = match rest.chars().next() {
        Some('b') => '\u{8}',
        Some('e') => '\u{1b}',
        Some('f') => '\u{c}',
        Some('n') => '\n',
        Some('r') => '\r',
        Some('t') => '\t',
        Some(itself @ ('"' | '\\')) => itself,
        Some('x') => return hexadecimal(2),
        Some('u') => return hexadecimal(4),
        Some('U') => return hexadecimal(8),
        _ if multi_line && ends_line() => {
            let kept = rest.trim_start_matches([' ', '\t', '\r', '\n']);
            return (rest.len() - kept.len(), Meaning::Join);
        }
        other => return (other.map_or(0, char::len_utf8), Meaning::Invalid),
    };
    (1, Meaning::Character(character))
}

/// Finds where the bytes of a decoded string stand in the file.
pub struct SourceMap {
    /// Pairs of a decoded offset and a file offset. From each, both run in step until the next.
    anchors: Vec<(u32, u32)>,
}

impl SourceMap {
    /// The map of the valid string at `string`, quotes included, of `text`.
    pub fn new(text: &str, string: Range<usize>) -> Self {
        let raw = &text[string.clone()];
        let body = match raw.strip_prefix("\"\"\"").or_else(|| raw.strip_prefix("'''")) {
            Some(body) => body.strip_prefix('\n').or(body.strip_prefix("\r\n")).unwrap_or(body),
            None => &raw[1..],
        };
        let (mut decoded, mut source) = (0, string.end - body.len());
        let mut anchors = vec![(0, source as u32)];
        for escape in escapes(text, string) {
            decoded += escape.span.start - source;
            if let Meaning::Character(character) = escape.meaning {
                decoded += character.len_utf8();
            }
            source = escape.span.end;
            anchors.push((decoded as u32, source as u32));
        }
        Self { anchors }
    }

    pub fn span(&self, decoded: Range<usize>) -> Range<usize> {
        let start = self.offset(decoded.start);
        start..self.offset(decoded.end).max(start)
    }

    fn offset(&self, decoded: usize) -> usize {
        let after = self.anchors.partition_point(|anchor| anchor.0 as usize <= decoded);
        let (from, source) = self.anchors[after - 1];
        source as usize + decoded - from as usize
    }
}
