//! Awkward variants of a case. Whatever the plugin finds in them, it must not fail.

/// A file's text, and a name for how it was made.
pub struct Probe {
    pub name: String,
    pub text: String,
}

/// Variants of `text`, including at most `cuts` truncations.
pub fn variants(text: &str, cuts: usize) -> impl Iterator<Item = Probe> {
    let spread = |extra: fn(char) -> &'static str| {
        text.chars().flat_map(|c| std::iter::once(c).chain(extra(c).chars())).collect::<String>()
    };
    let unix = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let rewritten = (0..6).map(move |kind| {
        let (name, text) = match kind {
            0 => ("empty input", String::new()),
            1 => ("only non-ASCII text", "é€😀".to_owned()),
            2 => ("a byte order mark and CRLF", format!("\u{feff}{}", unix.replace('\n', "\r\n"))),
            3 => ("non-ASCII letters", text.chars().map(foreign_letter).collect()),
            4 => ("a wide character starting each line", format!("😀{}", spread(after_newline))),
            _ => ("a wide character after each separator", spread(after_separator)),
        };
        Probe { name: name.to_owned(), text }
    });
    let truncated = cut_points(text, cuts).into_iter().map(|end| Probe {
        name: format!("input truncated to {end} bytes"),
        text: text[..end].to_owned(),
    });
    rewritten.chain(truncated)
}

/// Letters of two, three and four bytes. `İ` and `ß` also change their length with their case.
fn foreign_letter(letter: char) -> char {
    match letter {
        'e' => 'é',
        's' => 'ß',
        'a' => 'あ',
        'o' => '𝑜',
        'E' | 'I' => 'İ',
        'O' => 'Ø',
        other => other,
    }
}

fn after_newline(character: char) -> &'static str {
    if character == '\n' { "😀" } else { "" }
}

fn after_separator(character: char) -> &'static str {
    if character == ' ' || character.is_ascii_punctuation() { "€" } else { "" }
}

/// Evenly spread ends between characters, the last of which drops just the final character.
fn cut_points(text: &str, cuts: usize) -> Vec<usize> {
    let last = text.len().saturating_sub(1);
    let mut ends: Vec<_> =
        (1..=cuts).map(|cut| text.floor_char_boundary(last * cut / cuts)).collect();
    ends.dedup();
    ends.retain(|&end| end > 0);
    ends
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_file_is_cut_between_all_its_characters() {
        assert_eq!(cut_points("aé=b", 64), [1, 3, 4]);
        assert_eq!(cut_points(&"x".repeat(101), 4), [25, 50, 75, 100]);
        assert!(cut_points("", 64).is_empty());
    }

    #[test]
    fn variants_cover_empty_truncated_and_non_ascii_input() {
        let texts: Vec<_> = variants("e=\n", 2).map(|probe| probe.text).collect();
        assert_eq!(texts, ["", "é€😀", "\u{feff}e=\r\n", "é=\n", "😀e=\n😀", "e=€\n", "e", "e="]);
    }
}
