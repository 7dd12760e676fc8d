//! Groups: `(a)`, `(?:a)`, `(?<name>a)`, lookaround and options.

use super::{Scan, Scanner, Stop, fault};

/// A group that has not been closed yet.
pub(super) struct Group {
    start: usize,
    /// It is a lookbehind, or a plain group in one.
    looks_behind: bool,
}

impl Scanner<'_> {
    pub(super) fn open_group(&mut self, start: usize) -> Scan {
        let mut looks_behind = self.looks_behind();
        if self.rest().starts_with(b"*") {
            // Verbs, such as `(*UTF)`.
            return Err(Stop::Unsure);
        } else if !self.eat(b"?") {
            self.capture_count += usize::from(self.captures);
        } else if self.eat(b"<=") || self.eat(b"<!") {
            looks_behind = true;
        } else if self.eat(b"=") || self.eat(b"!") {
            looks_behind = false;
        } else if self.rest().starts_with(b"<*") {
            return Err(Stop::Unsure);
        } else if self.eat(b"<") || self.eat(b"P<") {
            self.group_name(start)?;
        } else if !self.eat(b">") && !self.eat(b"|") && !self.options(start)? {
            return Ok(());
        }
        self.open_groups.push(Group { start, looks_behind });
        Ok(())
    }

    pub(super) fn looks_behind(&self) -> bool {
        self.open_groups.last().is_some_and(|group| group.looks_behind)
    }

    fn group_name(&mut self, start: usize) -> Scan {
        let name = self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if name.first().is_none_or(u8::is_ascii_digit) || !self.eat(b">") {
            let help = "use letters, digits and '_', and start with no digit";
            return fault(start, "a malformed group name", help);
        }
        self.capture_count += 1;
        Ok(())
    }

    /// Reads the rest of `(?i)` or `(?i:`, and tells whether it opened a group.
    fn options(&mut self, start: usize) -> Scan<bool> {
        self.take_while(|byte| b"imnsJU-^".contains(&byte));
        match self.next() {
            Some(b':') => Ok(true),
            Some(b')') => Ok(false),
            Some(b'0'..=b'9') => Err(Stop::Unsure),
            // Conditions, recursion, and options that are new or change the syntax.
            Some(byte) if b"&'(*+[CPRarx".contains(&byte) => Err(Stop::Unsure),
            _ => fault(start, "an unknown kind of group", "write it like '(?:a)' or '(?i)'"),
        }
    }

    /// The checks that need the whole pattern.
    pub(super) fn check_groups(&self) -> Scan {
        if let Some(group) = self.open_groups.last() {
            let help = "add the ')'; a key ends at a blank, so write a space as '\\x20'";
            return fault(group.start, "a '(' that is not closed", help);
        }
        let (number, start) = self.highest_reference;
        if number > self.capture_count {
            let help = "check its number; plain groups capture only with match type 'regm'";
            return fault(start, "a back reference to a group that does not exist", help);
        }
        Ok(())
    }
}
