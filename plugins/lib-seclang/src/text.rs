//! Text as Go treats it, and as messages show it.

use std::borrow::Cow;
use std::fmt;

use vetbox_sdk::suggest;

const LONGEST_QUOTE: usize = 100;

/// Stands for a tag, message, marker or pattern, which are only ever compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// The text's FNV-1a hash.
    pub fn of(text: &str) -> Self {
        let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        Self(text.bytes().fold(0xcbf2_9ce4_8422_2325, mix))
    }
}

/// Shows a word in quotes, cut short, with its invisible characters spelt out.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("'")?;
        for (count, character) in self.0.chars().enumerate() {
            match character {
                _ if count == LONGEST_QUOTE => return f.write_str("…'"),
                ' ' => f.write_str(" ")?,
                '\u{feff}' | '\u{200b}' => write!(f, "{}", character.escape_default())?,
                _ if character.is_control() || character.is_whitespace() => {
                    write!(f, "{}", character.escape_default())?;
                }
                _ => write!(f, "{character}")?,
            }
        }
        f.write_str("'")
    }
}

/// Lower case by single characters, as in Go, where the Kelvin sign becomes a `k`.
pub fn lower(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return text.into();
    }
    text.chars().map(|character| character.to_lowercase().next().unwrap_or(character)).collect()
}

/// Finds the entry whose name equals `word` once Go has put both in lower case.
pub fn find_named<'t, T>(table: &'t [T], word: &str, name: impl Fn(&T) -> &str) -> Option<&'t T> {
    let find = |word: &str| table.iter().find(|entry| name(entry).eq_ignore_ascii_case(word));
    find(word).or_else(|| if word.is_ascii() { None } else { find(&lower(word)) })
}

/// The choice that `word` names, in any letter case.
pub fn choose(choices: &[&'static str], word: &str) -> Option<&'static str> {
    find_named(choices, word, |choice| choice).copied()
}

/// Lists choices as `'a', 'b' or 'c'`.
pub fn either(choices: &[&str]) -> String {
    match choices {
        [first @ .., last] if !first.is_empty() => format!("'{}' or '{last}'", first.join("', '")),
        _ => format!("'{}'", choices.concat()),
    }
}

/// A spelling suggestion.
pub fn did_you_mean(word: &str, names: impl IntoIterator<Item = &'static str>) -> Option<String> {
    // The comparison is quadratic, and no name is this long.
    (word.len() < LONGEST_QUOTE)
        .then(|| suggest::did_you_mean(word, names.into_iter().map(|name| name as &str)))?
}

/// Takes off one pair of single or double quotes.
pub fn unquote(text: &str) -> &str {
    match text.as_bytes() {
        [b'"', .., b'"'] | [b'\'', .., b'\''] => &text[1..text.len() - 1],
        _ => text,
    }
}

/// Like `str::trim`, but quick when there is nothing to take off.
pub fn trim(text: &str) -> &str {
    let text = text.trim_ascii();
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [] => text,
        _ => text.trim(),
    }
}

/// Like `str::split_once` for an ASCII separator, without the set-up that costs most on short words.
pub fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

/// Whether the text ends with a backslash that would escape the next character.
pub fn ends_in_escape(text: &[u8]) -> bool {
    text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

/// A whole number as Go reads one: decimal, 64 bits, with an optional sign.
pub fn integer(text: &str) -> Option<i64> {
    text.parse().ok()
}
