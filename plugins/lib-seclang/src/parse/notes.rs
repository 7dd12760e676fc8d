//! Collects the events of one directive.

use std::ops::Range;

use vetbox_sdk::Severity;

use super::lines::Line;
use crate::code::{self, Code};
use crate::event::{Compiled, Event, Fault};
use crate::regex::{self, Dialect};
use crate::text::{Fingerprint, Quoted};

/// The rest of a list is not looked at after this many errors in one directive.
const MAX_ERRORS: usize = 20;

/// Every `word` given to a method must be a slice of the directive, which is how it gets its place.
pub struct Notes<'l> {
    pub line: Line<'l>,
    pub events: Vec<Event>,
    errors: usize,
}

impl<'l> Notes<'l> {
    pub fn new(line: Line<'l>) -> Self {
        Self { line, events: Vec::new(), errors: 0 }
    }

    pub fn range_of(&self, word: &str) -> Range<usize> {
        self.line.range_of(word)
    }

    pub fn report(&mut self, code: Code, word: &str, message: impl Into<String>) -> &mut Self {
        self.errors += usize::from(code.severity == Severity::Error);
        self.events.push(Fault::new(code, &self.range_of(word), message).into());
        self
    }

    /// Adds a remedy to the fault that was just reported.
    pub fn help(&mut self, help: impl Into<String>) {
        self.maybe_help(Some(help.into()));
    }

    pub fn maybe_help(&mut self, help: Option<String>) {
        if let Some(Event::Fault(fault)) = self.events.last_mut() {
            fault.help = help;
        }
    }

    pub fn has_error(&self) -> bool {
        self.errors > 0
    }

    pub fn is_full(&self) -> bool {
        self.errors >= MAX_ERRORS
    }

    pub fn take(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Notes that Coraza keeps what it builds from `word` in its cache, under `key`.
    pub fn caches(&mut self, kind: Compiled, key: &str, word: &str) {
        let (text, range) = (Fingerprint::of(key), self.range_of(word));
        self.events.push(Event::Caches { kind, text, range });
    }

    /// Checks `pattern`, which Coraza makes from `word`, and says whether it compiles.
    pub fn regex(&mut self, pattern: &str, word: &str, dialect: Dialect) -> bool {
        let Err(error) = regex::check(pattern, dialect) else { return true };
        let in_place = word.get(error.range.clone()).filter(|_| word.eq_ignore_ascii_case(pattern));
        let part = Quoted(pattern.get(error.range).unwrap_or(pattern));
        let message = format!("invalid pattern: {part} {}", error.problem);
        self.report(code::INVALID_REGEX, in_place.unwrap_or(word), message).help(error.help);
        false
    }

    /// Like [`regex`](Self::regex), for a pattern that is cached under its own text.
    pub fn cached_regex(&mut self, pattern: &str, word: &str) -> bool {
        let compiles = self.regex(pattern, word, Dialect::Text);
        if compiles {
            self.caches(Compiled::Regex, pattern, word);
        }
        compiles
    }

    /// Warns of a character that nobody types on purpose.
    pub fn control_characters(&mut self, text: &str) {
        // Tab to carriage return are left out: an escape such as `\f` matches the same either way.
        let is_stray =
            |byte: u8| (byte < b'\t') | (byte.wrapping_sub(0x0e) < 0x12) | (byte == 0x7f);
        // Without an early exit, the compiler turns this scan into vector instructions.
        if !text.bytes().fold(false, |found, byte| found | is_stray(byte)) {
            return;
        }
        let Some(at) = text.bytes().position(is_stray) else { return };
        let (name, help) = match text.as_bytes()[at] {
            0x08 => ("a backspace".to_owned(), r"TOML turns '\b' into a backspace in a double-quoted string; write '\\b' there to get a word boundary".to_owned()),
            byte => (format!("the control character U+{byte:04X}"), format!(r"remove it or, if a pattern must match it, write '\x{byte:02x}'")),
        };
        let message = format!("the rule contains {name}, so it will not match as meant");
        self.report(code::CONTROL_CHARACTER, &text[at..=at], message).help(help);
    }
}
