//! A rule's list of variables, such as `ARGS|!ARGS:/^id/|XML:/*`.
//!
//! Coraza always ends a target at the list's last byte, whatever that is, and steps blindly over
//! what it expects after a pattern or a quote. Its verdicts depend on both, so this works on bytes.

use std::borrow::Cow;

use super::notes::Notes;
use super::variables::{self, Variable};
use crate::code;
use crate::text::{Quoted, ends_in_escape, lower};

pub fn check(notes: &mut Notes<'_>, list: &str) {
    let mut targets = Targets { list, offset: 0 };
    while targets.offset < list.len() && !notes.is_full() && targets.check_next(notes) {}
}

struct Targets<'t> {
    list: &'t str,
    offset: usize,
}

/// What follows a variable's colon.
#[derive(Default)]
struct Selector {
    is_path: bool,
    is_quoted: bool,
    /// Where its opening slash is.
    slash: Option<usize>,
    /// Where the byte that ends it is.
    end: usize,
}

impl<'t> Targets<'t> {
    /// Checks one target, and says whether it is clear where the next begins.
    fn check_next(&mut self, notes: &mut Notes<'_>) -> bool {
        let (bytes, start) = (self.list.as_bytes(), self.offset);
        let last = bytes.len() - 1;
        let end = self.find(start, |byte| matches!(byte, b':' | b'|'));
        let has_selector = bytes[end] == b':' && end < last;
        let word =
            self.slice(start, if bytes[end] == b'|' || has_selector { end } else { end + 1 });
        let name = if self.list.is_char_boundary(start) {
            without_marks(word, end == last && bytes[end] != b'|')
        } else {
            "\u{fffd}".into()
        };
        let variable = variables::find(&name);
        if variable.is_none() {
            report_unknown(notes, word, &name);
        }
        self.offset = end + 1;
        if !has_selector {
            return true;
        }
        let selector = self.selector(matches!(&*name, "XML" | "JSON"));
        let whole = self.slice(start, selector.end + usize::from(bytes[selector.end] != b'|'));
        if variable == Some(Variable::Single) && selector.slash.is_none() {
            let message = format!("{} is a single value, so it takes no selector", Quoted(&name));
            notes
                .report(code::INVALID_SELECTOR, whole, message)
                .help("remove the colon and what follows it");
        }
        if selector.is_quoted && !bytes[selector.end..].iter().take(2).any(|&byte| byte == b'\'') {
            let message =
                format!("the quote in {} is not closed where Coraza expects", Quoted(whole));
            notes
                .report(code::INVALID_SELECTOR, whole, message)
                .help("remove the quotes, which a selector does not need");
            return false;
        }
        if let Some((pattern, word)) = self.pattern(&selector) {
            check_pattern(notes, &pattern, word, variable == Some(Variable::Arguments));
        }
        let is_closed = selector.slash.is_none() || bytes[selector.end] == b'/';
        if !is_closed && !selector.is_quoted && !notes.has_error() {
            let message =
                format!("the '/' in {} starts a pattern that is never closed", Quoted(whole));
            notes
                .report(code::UNCLOSED_QUOTE, whole, message)
                .help(r"write the selector as '/pattern/', with '\/' for a slash in it");
        }
        self.offset =
            selector.end + 1 + if selector.is_quoted { 2 } else { selector.slash.is_some().into() };
        true
    }

    fn selector(&self, may_be_path: bool) -> Selector {
        let bytes = self.list.as_bytes();
        if may_be_path {
            return Selector {
                is_path: true,
                end: self.find(self.offset, |byte| byte == b'|'),
                ..Selector::default()
            };
        }
        let stop = self.find(self.offset, |byte| matches!(byte, b'|' | b'/'));
        let is_quoted = bytes[self.offset..stop].contains(&b'\'');
        if bytes[stop] != b'/' || stop == bytes.len() - 1 {
            return Selector { is_quoted, end: stop, ..Selector::default() };
        }
        let mut escaped = false;
        let end = self.find(stop + 1, |byte| {
            let closes = byte == b'/' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        Selector { is_quoted, slash: Some(stop), end, is_path: false }
    }

    /// The bytes that Coraza compiles for the selector, if any, and the text that they come from.
    fn pattern(&self, selector: &Selector) -> Option<(Cow<'t, [u8]>, &'t str)> {
        let bytes = self.list.as_bytes();
        let (pattern, start, end): (Cow<'t, [u8]>, usize, usize) = match selector.slash {
            Some(slash) if slash == self.offset => {
                (bytes[slash + 1..selector.end].into(), slash + 1, selector.end)
            }
            Some(slash) => {
                // Whatever came before the slash stays in the pattern.
                let before = bytes[self.offset..slash].iter().filter(|&&byte| byte != b'\'');
                (
                    before.chain(&bytes[slash + 1..selector.end]).copied().collect(),
                    slash + 1,
                    selector.end,
                )
            }
            None if selector.is_path && matches!(bytes[selector.end], b'|' | b'/') => {
                let inner =
                    bytes[self.offset..selector.end].strip_prefix(b"/")?.strip_suffix(b"/")?;
                (inner.into(), self.offset + 1, selector.end - 1)
            }
            None => return None,
        };
        (!ends_in_escape(&pattern)).then(|| (pattern, self.slice(start, end)))
    }

    /// The first offset from `start` whose byte passes the test, or else the last one.
    fn find(&self, start: usize, mut test: impl FnMut(u8) -> bool) -> usize {
        let found = self.list.as_bytes()[start..].iter().position(|&byte| test(byte));
        found.map_or(self.list.len() - 1, |distance| start + distance)
    }

    fn slice(&self, start: usize, end: usize) -> &'t str {
        &self.list[self.list.floor_char_boundary(start)..self.list.ceil_char_boundary(end)]
    }
}

/// Drops `!` and `&`, which Coraza allows anywhere in a name but at the very end of the list.
fn without_marks(word: &str, ends_list: bool) -> Cow<'_, str> {
    let name = word.trim_start_matches(['!', '&']);
    let has_marks = name.bytes().any(|byte| matches!(byte, b'!' | b'&'));
    if !has_marks || ends_list && name.ends_with(['!', '&']) {
        name.into()
    } else {
        name.replace(['!', '&'], "").into()
    }
}

fn report_unknown(notes: &mut Notes<'_>, word: &str, name: &str) {
    let help = if name.is_empty() {
        Some("remove the extra '|', or name a variable".to_owned())
    } else if name.contains(['"', '\'']) {
        Some("write a rule's variables without quotes".to_owned())
    } else if name.contains(',') {
        Some("separate variables with '|'".to_owned())
    } else if name.ends_with(':') {
        Some("add a key directly after the colon, or remove the colon".to_owned())
    } else if name.split_once('.').is_some_and(|(head, _)| variables::find(head).is_some()) {
        Some("a key follows a colon here, not a dot".to_owned())
    } else {
        variables::advice(name)
    };
    notes
        .report(code::UNKNOWN_VARIABLE, word, format!("unknown variable {}", Quoted(name)))
        .maybe_help(help);
}

fn check_pattern(notes: &mut Notes<'_>, pattern: &[u8], word: &str, keeps_case: bool) {
    let text = String::from_utf8_lossy(pattern);
    if keeps_case && matches!(text, Cow::Owned(_)) {
        let message = format!("the pattern {} is never closed", Quoted(word));
        return notes.report(code::INVALID_SELECTOR, word, message).help("add '/'");
    }
    let compiled = if keeps_case { Cow::from(&*text) } else { lower(&text) };
    if !notes.cached_regex(&compiled, word)
        && crate::regex::check(&text, crate::regex::Dialect::Text).is_ok()
    {
        notes.help("Coraza puts this selector's pattern in lower case before compiling it; write it so that it is valid that way");
    }
}
