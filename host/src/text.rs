//! Makes text from files and plugins safe to show.

use std::borrow::Cow;

/// Writes out as escapes the characters that could steer a terminal, start a line or reorder text.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unprintable(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// Like [`printable`], but for prose of several lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

/// Printable, and at most `limit` bytes plus an ellipsis.
pub fn excerpt(text: &str, limit: usize) -> String {
    let escaped = printable(&text[..text.floor_char_boundary(limit)]);
    if text.len() <= limit && escaped.len() <= limit {
        return escaped.into_owned();
    }
    format!("{}…", &escaped[..escaped.floor_char_boundary(limit)])
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A hint for a misspelt name, starting with a semicolon, or nothing.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let scored =
        candidates.into_iter().map(|candidate| (strsim::osa_distance(word, candidate), candidate));
    let nearest = scored.min().filter(|(distance, _)| *distance <= (word.len() / 4).max(2));
    nearest.map(|(_, name)| format!("; did you mean '{name}'?")).unwrap_or_default()
}

pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_controls_and_keeps_other_text() {
        assert_eq!(printable("é\n\x1b[1m\u{202e}\u{9b}"), r"é\n\u{1b}[1m\u{202e}\u{9b}");
    }

    #[test]
    fn excerpts_end_on_a_character() {
        assert_eq!(
            [excerpt("ééé", 5), excerpt("éé", 4), excerpt("\n\n\n", 4)],
            ["éé…", "éé", r"\n\n…"]
        );
    }
}
