//! Regexes for HAProxy, which compiles them with PCRE2.
//!
//! [`scan`] looks only for faults that every PCRE2 refuses, so passing it proves nothing. Rust's
//! regex parsers cannot serve, since they refuse look-around and back-references.

use super::number::digits;
use super::{Faults, text};
use crate::rules::Rule;

/// A regex that reaches `haproxy -c`.
pub fn compiled(pattern: &str, out: &mut Faults) {
    if let Err(problem) = scan(pattern) {
        out.add(Rule::HaproxyRejects, pattern, problem, "correct the regex");
    }
}

pub fn origin(value: &str, out: &mut Faults) {
    if value == "*" || !text::without(value, " '", out) {
        return;
    }
    let help = "write one regex, such as '^https://(a|b)\\.example\\.com$'";
    if let Err(problem) = scan(value) {
        out.add(Rule::DoubtfulValue, value, problem, help);
    } else if value.contains(",http") {
        out.add(Rule::IgnoredValue, value, "is read as one regex, not as a list", help);
    }
}

pub fn host(pattern: &str, out: &mut Faults) {
    match group_problem(pattern) {
        Some(problem) => out.add(Rule::InvalidValue, pattern, problem, "correct the regex"),
        None => compiled(pattern, out),
    }
}

/// Why HAPTIC will not put `pattern` into a group in a map file, if it will not.
pub fn group_problem(pattern: &str) -> Option<&'static str> {
    if pattern.contains(|c: char| c == ' ' || c.is_ascii_control()) {
        return Some("has white space");
    }
    let unescaped = pattern.replace("\\\\", "__").replace("\\(", "__");
    if ["\\Q", "\\E", "\\c", "(*"].iter().any(|escape| unescaped.contains(escape)) {
        return Some("uses \\Q, \\E, \\c or (*, which could reach beyond the regex");
    }
    scan(pattern).err().filter(|problem| [OPEN_GROUP, STRAY_CLOSE, OPEN_CLASS].contains(problem))
}

const OPEN_GROUP: &str = "has a '(' that is never closed";
const STRAY_CLOSE: &str = "has a ')' that closes nothing";
const OPEN_CLASS: &str = "has a '[' that is never closed";

fn scan(pattern: &str) -> Result<(), &'static str> {
    // Quoting, comments and extended mode change what the other characters mean.
    if ["\\Q", "\\c", "(?#", "(?x", "(?ix"].iter().any(|syntax| pattern.contains(syntax)) {
        return Ok(());
    }
    let (mut rest, mut depth, mut repeatable) = (pattern, 0_usize, false);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        repeatable = match character {
            '\\' => {
                let escaped = rest.chars().next().ok_or("ends in a lone backslash")?;
                rest = &rest[escaped.len_utf8()..];
                true
            }
            '[' => {
                rest = after_class(rest)?;
                true
            }
            '(' => {
                depth += 1;
                let is_verb = rest.strip_prefix('*').is_some_and(|verb| {
                    verb.starts_with(|c: char| c.is_ascii_alphabetic() || c == ':')
                });
                rest = if is_verb { &rest[1..] } else { rest.strip_prefix('?').unwrap_or(rest) };
                false
            }
            ')' => {
                depth = depth.checked_sub(1).ok_or(STRAY_CLOSE)?;
                true
            }
            '*' | '+' | '?' if !repeatable => return Err("has a repeat with nothing before it"),
            '*' | '+' | '?' => {
                rest = rest.strip_prefix(['?', '+']).unwrap_or(rest);
                false
            }
            '{' if counts_backwards(rest) => return Err("has a repeat count that runs backwards"),
            '|' => false,
            _ => true,
        };
    }
    if depth > 0 { Err(OPEN_GROUP) } else { Ok(()) }
}

fn counts_backwards(after_brace: &str) -> bool {
    let end = after_brace.bytes().take(12).position(|byte| byte == b'}');
    let bounds = end.and_then(|end| after_brace[..end].split_once(','));
    bounds.and_then(|(least, most)| Some(digits(least)? > digits(most)?)).unwrap_or(false)
}

/// What follows the character class whose `[` came just before `text`.
fn after_class(text: &str) -> Result<&str, &'static str> {
    let body = text.strip_prefix('^').unwrap_or(text);
    let bytes = body.as_bytes();
    // A bracket in first place is a member.
    let mut at = usize::from(body.starts_with(']'));
    loop {
        at += match bytes.get(at..).unwrap_or_default() {
            [] => return Err(OPEN_CLASS),
            [b']', ..] => return Ok(&body[at + 1..]),
            [b'\\', b'x', ..] => {
                2 + bytes[at + 2..].iter().take(2).take_while(|b| b.is_ascii_hexdigit()).count()
            }
            [b'\\', ..] => 2,
            [b'[', b':', name @ ..] => {
                name.windows(2).take(9).position(|end| end == b":]").map_or(1, |end| end + 4)
            }
            [low, b'-', high, ..]
                if low.is_ascii_alphanumeric() && high.is_ascii_alphanumeric() =>
            {
                if low > high {
                    return Err("has a character range that runs backwards");
                }
                3
            }
            _ => 1,
        };
    }
}
