//! Go's regular expressions, respelt for `regex-lite`.
//!
//! That engine is small and compiles fast, and has Go's ASCII-only `\w`, `\d` and `\b`. The two
//! syntaxes differ in many corners, so every literal and class is written out anew.
//! Even so, `(?i)` folds only ASCII letters here, and all of Unicode in Go.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

pub use regex_lite::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::split_digits;
use crate::error::shorten;
use crate::{Error, Result};

const MAX_REPEAT: u32 = 1000;
const MAX_COMPILED_BYTES: usize = 16 << 20;
const MAX_CACHED: usize = 256;

thread_local! {
    static CACHE: RefCell<BTreeMap<String, Rc<Regex>>> = const { RefCell::new(BTreeMap::new()) };
}

/// Compiles a pattern, or takes it from the cache, which is emptied whenever it is full.
pub fn compile(pattern: &str) -> Result<Rc<Regex>> {
    if let Some(known) = CACHE.with_borrow(|cache| cache.get(pattern).cloned()) {
        return Ok(known);
    }
    let mut builder = regex_lite::RegexBuilder::new(&translate(pattern)?);
    let regex =
        builder.size_limit(MAX_COMPILED_BYTES).nest_limit(200).build().map_err(|error| {
            Error::unsupported(format!(
                "cannot compile the pattern '{}': {error}",
                shorten(pattern)
            ))
        })?;
    let regex = Rc::new(regex);
    CACHE.with_borrow_mut(|cache| {
        if cache.len() == MAX_CACHED {
            cache.clear();
        }
        cache.insert(pattern.to_owned(), regex.clone());
    });
    Ok(regex)
}

/// Checks a pattern's syntax without compiling it.
pub fn check(pattern: &str) -> Result<()> {
    translate(pattern).map(drop)
}

fn translate(pattern: &str) -> Result<String> {
    let mut reader = Reader { rest: pattern, ..Reader::default() };
    reader.read().map(|()| reader.out).map_err(|cause| {
        Error::failed(format!("'{}' is not a valid regular expression: {cause}", shorten(pattern)))
    })
}

type Read<T> = std::result::Result<T, &'static str>;

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    out: String,
    /// How often the most repeated part of the last operand is repeated; `None` without an operand.
    operand: Option<u32>,
    /// The same for the current group so far, and for those around it.
    heaviest: u32,
    groups: Vec<u32>,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn skip(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn read(&mut self) -> Read<()> {
        loop {
            if self.repetition()? {
                continue;
            }
            let Some(c) = self.next() else {
                return if self.groups.is_empty() { Ok(()) } else { Err("a group is not closed") };
            };
            self.operand = Some(1);
            match c {
                '(' => self.group()?,
                ')' => {
                    self.operand = Some(self.heaviest.max(1));
                    self.heaviest =
                        self.heaviest.max(self.groups.pop().ok_or("')' closes nothing")?);
                    self.out.push(c);
                }
                '|' => {
                    self.operand = None;
                    self.out.push(c);
                }
                '^' | '$' | '.' => self.out.push(c),
                '[' => self.class()?,
                '\\' => self.escape()?,
                _ => self.literal(c),
            }
            if self.out.len() > MAX_COMPILED_BYTES {
                return Err("it is too large");
            }
        }
    }

    fn literal(&mut self, c: char) {
        if c.is_ascii_alphanumeric() {
            self.out.push(c);
        } else {
            let _ = write!(self.out, "\\x{{{:x}}}", u32::from(c));
        }
    }

    fn repetition(&mut self) -> Read<bool> {
        let Some((length, count)) = repeat_operator(self.rest) else { return Ok(false) };
        let total = self.operand.take().ok_or("there is nothing to repeat")?.saturating_mul(count?);
        if total > MAX_REPEAT {
            return Err("a part is repeated over 1000 times");
        }
        self.heaviest = self.heaviest.max(total);
        let length = length + usize::from(self.rest[length..].starts_with('?'));
        self.out.push_str(&self.rest[..length]);
        self.rest = &self.rest[length..];
        Ok(true)
    }

    fn group(&mut self) -> Read<()> {
        const UNKNOWN: &str = "Go has no look-around, and no such group or flag";
        self.operand = None;
        let mut flags = "";
        if self.skip("?P<") || self.skip("?<") {
            let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let (name, rest) = self.rest.split_once('>').ok_or(UNKNOWN)?;
            self.rest = Some(rest)
                .filter(|_| !name.is_empty() && name.chars().all(is_name))
                .ok_or(UNKNOWN)?;
        } else if self.skip("?") {
            (flags, self.rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or(UNKNOWN)?);
            if !flags.replacen('-', "", 1).chars().all(|c| "imsU".contains(c))
                || flags.ends_with('-')
            {
                return Err(UNKNOWN);
            }
            if self.next() == Some(')') {
                if !flags.is_empty() {
                    let _ = write!(self.out, "(?{flags})");
                }
                return Ok(());
            }
        }
        self.groups.push(std::mem::take(&mut self.heaviest));
        let _ = write!(self.out, "(?{flags}:");
        Ok(())
    }

    fn escape(&mut self) -> Read<()> {
        if self.skip("Q") {
            let quoted;
            (quoted, self.rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
            quoted.chars().for_each(|c| self.literal(c));
        } else if let Some(anchor) = ["A", "z", "b", "B"].into_iter().find(|name| self.skip(name)) {
            let _ = write!(self.out, "(?:\\{anchor})");
        } else if let Some(class) = self.escaped_class()? {
            self.write_class(&class, false);
        } else {
            let c = self.escaped_character()?;
            self.literal(c);
        }
        Ok(())
    }

    /// Reads what follows a backslash, if it is a class such as `\d` or `\p{L}`.
    fn escaped_class(&mut self) -> Read<Option<ClassUnicode>> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dDwWsSpP".contains(*c)) else {
            return Ok(None);
        };
        self.next();
        let mut negated = letter.is_ascii_uppercase();
        let mut class = match letter.to_ascii_lowercase() {
            'd' => ranges(&[('0', '9')]),
            'w' => ranges(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')]),
            's' => ranges(&[('\t', '\n'), ('\x0c', '\r'), (' ', ' ')]),
            _ => {
                const UNKNOWN: &str = "there is no such Unicode class";
                let name;
                (name, self.rest) = if self.skip("{") {
                    negated ^= self.skip("^");
                    self.rest.split_once('}').ok_or(UNKNOWN)?
                } else {
                    self.rest.split_at_checked(1).ok_or(UNKNOWN)?
                };
                named_class(&format!("\\p{{{name}}}")).ok_or(UNKNOWN)?
            }
        };
        if negated {
            class.negate();
        }
        Ok(Some(class))
    }

    fn escaped_character(&mut self) -> Read<char> {
        const UNKNOWN: &str = "Go has no such escape, and no back-references";
        let octal = self.rest.bytes().take(3).take_while(|b| (b'0'..b'8').contains(b)).count();
        let (digits, radix);
        if octal > 1 || self.rest.starts_with('0') {
            ((digits, self.rest), radix) = (self.rest.split_at(octal), 8);
        } else if self.skip("x{") {
            ((digits, self.rest), radix) = (self.rest.split_once('}').ok_or(UNKNOWN)?, 16);
        } else if self.skip("x") {
            ((digits, self.rest), radix) = (self.rest.split_at_checked(2).ok_or(UNKNOWN)?, 16);
        } else {
            let c = self.next().ok_or("it ends in a backslash")?;
            let control = "afnrtv".find(c).map(|at| char::from(b"\x07\x0c\n\r\t\x0b"[at]));
            return control
                .or((c.is_ascii() && !c.is_ascii_alphanumeric()).then_some(c))
                .ok_or(UNKNOWN);
        }
        let code = u32::from_str_radix(digits, radix).ok().filter(|code| *code <= char::MAX.into());
        // No text holds a surrogate, so a neighbour serves as the end of a range.
        Ok(char::from_u32(code.ok_or(UNKNOWN)?).unwrap_or('\u{d7ff}'))
    }

    fn class(&mut self) -> Read<()> {
        let (negated, mut class, mut is_first) = (self.skip("^"), ClassUnicode::empty(), true);
        while std::mem::take(&mut is_first) || !self.skip("]") {
            if let Some(end) = self.rest.strip_prefix("[:").and_then(|rest| rest.find(":]")) {
                let name;
                (name, self.rest) = self.rest.split_at(end + 4);
                // An unknown name would be read as a set of its characters, colon included.
                let known = named_class(&format!("[{name}]")).filter(|_| is_posix_name(name));
                class.union(&known.ok_or("there is no such POSIX class")?);
                continue;
            }
            let before = self.rest;
            if self.skip("\\")
                && let Some(escaped) = self.escaped_class()?
            {
                class.union(&escaped);
                continue;
            }
            self.rest = before;
            let low = self.class_character()?;
            let is_range = !self.rest.starts_with("-]") && self.skip("-");
            let high = if is_range { self.class_character()? } else { low };
            if high < low {
                return Err("a range runs backwards");
            }
            class.push(ClassUnicodeRange::new(low, high));
        }
        self.write_class(&class, negated);
        Ok(())
    }

    fn class_character(&mut self) -> Read<char> {
        match self.next().ok_or("a class is not closed")? {
            '\\' => self.escaped_character(),
            c => Ok(c),
        }
    }

    fn write_class(&mut self, class: &ClassUnicode, negated: bool) {
        let everything = [ClassUnicodeRange::new('\0', char::MAX)];
        let is_empty = class.ranges().is_empty();
        self.out.push_str(if negated != is_empty { "[^" } else { "[" });
        for range in if is_empty { &everything } else { class.ranges() } {
            self.literal(range.start());
            self.out.push('-');
            self.literal(range.end());
        }
        self.out.push(']');
    }
}

/// The length and the count of a repetition at the start of `text`. A stray `{` is a literal.
fn repeat_operator(text: &str) -> Option<(usize, Read<u32>)> {
    if text.starts_with(['*', '+', '?']) {
        return Some((1, Ok(1)));
    }
    let number = |digits: &str| {
        let is_plain = digits == "0" || !digits.is_empty() && !digits.starts_with('0');
        is_plain.then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let (low, rest) = split_digits(text.strip_prefix('{')?);
    let (high, rest) = rest.strip_prefix(',').map_or(("", rest), split_digits);
    let (low, high): (u32, u32) = (number(low)?, number(if high.is_empty() { low } else { high })?);
    let count = if low <= high { Ok(high) } else { Err("a repeat count runs backwards") };
    Some((text.len() - rest.strip_prefix('}')?.len(), count))
}

fn is_posix_name(written: &str) -> bool {
    let name = written[2..written.len() - 2].trim_start_matches('^');
    regex_syntax::ast::ClassAsciiKind::from_name(name).is_some()
}

fn ranges(pairs: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(pairs.iter().map(|(low, high)| ClassUnicodeRange::new(*low, *high)))
}

fn named_class(spelling: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(spelling).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => {
            let c = str::from_utf8(&only.0).ok()?.chars().next()?;
            Some(ranges(&[(c, c)]))
        }
        _ => None,
    }
}
