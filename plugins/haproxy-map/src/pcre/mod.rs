//! Finds the faults for which every version of PCRE2 refuses a pattern.
//!
//! No Rust library reads PCRE2's dialect, and a false alarm would block a deployment. So this scans
//! the common syntax only, and passes a pattern from the first rare construct on. Like HAProxy, it
//! works on bytes.

mod class;
mod escape;
mod group;

use group::Group;

const ESCAPE_IT: &str = "put a backslash before a character that is meant literally";
const MAX_REPEAT: u32 = 65535;

/// Why PCRE2 refuses a pattern.
pub struct Fault {
    pub offset: usize,
    /// Completes "the pattern has".
    pub what: &'static str,
    pub help: &'static str,
}

/// Why a scan ends early.
enum Stop {
    Fault(Fault),
    /// What follows could change how the rest is read, or differs between versions.
    Unsure,
}

type Scan<T = ()> = Result<T, Stop>;

fn fault<T>(offset: usize, what: &'static str, help: &'static str) -> Scan<T> {
    Err(Stop::Fault(Fault { offset, what, help }))
}

/// The pattern's first certain fault. Plain groups capture only with `captures`, as in `map_regm`.
pub fn certain_fault(pattern: &str, captures: bool) -> Option<Fault> {
    let mut scanner = Scanner { pattern: pattern.as_bytes(), captures, ..Scanner::default() };
    match scanner.scan() {
        Err(Stop::Fault(fault)) => Some(fault),
        Ok(()) | Err(Stop::Unsure) => None,
    }
}

#[derive(Default)]
struct Scanner<'a> {
    pattern: &'a [u8],
    at: usize,
    captures: bool,
    open_groups: Vec<Group>,
    capture_count: usize,
    /// The highest group that a back reference names, and where it does.
    highest_reference: (usize, usize),
}

impl<'a> Scanner<'a> {
    fn scan(&mut self) -> Scan {
        // Whether a quantifier may come next.
        let mut repeatable = false;
        while let Some(byte) = self.skip_ignored()?.next() {
            let start = self.at - 1;
            repeatable = match byte {
                b'\\' if self.eat(b"Q") => {
                    self.skip_past(b"\\E");
                    true
                }
                b'\\' => self.escape(start, false)?.is_repeatable(),
                b'[' => self.class(start).map(|()| true)?,
                b'(' => self.open_group(start).map(|()| false)?,
                b')' if self.open_groups.pop().is_none() => {
                    return fault(start, "a ')' that closes nothing", ESCAPE_IT);
                }
                b'^' | b'$' | b'|' => false,
                b'*' | b'+' | b'?' => self.quantifier(start, repeatable).map(|()| false)?,
                b'{' if self.counts(start)? => {
                    self.quantifier(start, repeatable).map(|()| false)?
                }
                _ => true,
            };
        }
        self.check_groups()
    }

    fn quantifier(&mut self, start: usize, repeatable: bool) -> Scan {
        if !repeatable {
            let help = "write '.*' for any text, or put a backslash before a literal character";
            return fault(start, "a quantifier with nothing to repeat", help);
        }
        let unbounded = matches!(self.pattern[start..self.at], [b'*' | b'+'] | [.., b',', b'}']);
        if unbounded && self.looks_behind() {
            return fault(start, "a lookbehind of unlimited length", "give it a fixed length");
        }
        // One more character makes it lazy or possessive.
        self.skip_ignored()?;
        let _ = self.eat(b"?") || self.eat(b"+");
        Ok(())
    }

    /// Reads the rest of `{n}`, `{n,}` or `{n,m}`. Any other brace is a literal.
    fn counts(&mut self, start: usize) -> Scan<bool> {
        let min = self.number(10);
        let has_comma = self.eat(b",");
        let max = self.number(10);
        if !self.eat(b"}") || min.or(max).is_none() {
            self.at = start + 1;
            return Ok(false);
        }
        match (min, max) {
            // `{,m}` is a quantifier only since PCRE2 10.43. As text, it allows more around it.
            (None, _) if self.looks_behind() => Err(Stop::Unsure),
            (None, _) => Ok(false),
            _ if min.max(max) > Some(MAX_REPEAT) => {
                fault(start, "a repeat count above 65535", "use a smaller count")
            }
            (Some(min), Some(max)) if has_comma && min > max => {
                fault(start, "repeat counts in the wrong order", "put the smaller count first")
            }
            _ => Ok(true),
        }
    }

    /// Skips comments and empty quotes, which may even stand inside a quantifier.
    fn skip_ignored(&mut self) -> Scan<&mut Self> {
        loop {
            let start = self.at;
            if self.eat(b"(?#") && !self.skip_past(b")") {
                return fault(start, "a comment that is not closed", "add the ')'");
            }
            if self.at == start && !self.eat(b"\\E") && !self.eat(b"\\Q\\E") {
                return Ok(self);
            }
        }
    }

    /// Skips to the end of the pattern if there is no `end`.
    fn skip_past(&mut self, end: &[u8]) -> bool {
        let found = self.rest().windows(end.len()).position(|window| window == end);
        self.at = found.map_or(self.pattern.len(), |offset| self.at + offset + end.len());
        found.is_some()
    }

    fn rest(&self) -> &'a [u8] {
        &self.pattern[self.at..]
    }

    fn next(&mut self) -> Option<u8> {
        let byte = *self.rest().first()?;
        self.at += 1;
        Some(byte)
    }

    fn eat(&mut self, expected: &[u8]) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().take_while(|&&byte| wanted(byte)).count();
        self.at += length;
        &rest[..length]
    }

    fn number(&mut self, radix: u32) -> Option<u32> {
        let digits = self.take_while(|byte| char::from(byte).is_digit(radix));
        (digits.iter().filter_map(|&byte| char::from(byte).to_digit(radix)))
            .reduce(|number, digit| number.saturating_mul(radix).saturating_add(digit))
    }
}
