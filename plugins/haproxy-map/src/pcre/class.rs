//! Character classes: `[a-z]`.

use super::escape::Atom;
use super::{Scan, Scanner, Stop, fault};

const POSIX_NAMES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];
const HYPHEN_LAST: &str = "put a literal '-' last in the class";

impl Scanner<'_> {
    pub(super) fn class(&mut self, start: usize) -> Scan {
        if self.posix_class(start)? {
            return fault(start, "a named class outside a class", "write it like '[[:alpha:]]'");
        }
        self.eat(b"^");
        // A `]` that comes first is a member.
        let first = self.at;
        while self.at == first || !self.eat(b"]") {
            let member_start = self.at;
            let low = self.member(start)?;
            if self.rest().starts_with(b"-]") || !self.eat(b"-") {
                continue;
            }
            match (low, self.member(start)?) {
                (Atom::Byte(low), Atom::Byte(high)) if low <= high => {}
                (Atom::Byte(_), Atom::Byte(_)) => {
                    return fault(member_start, "a range that runs backwards", HYPHEN_LAST);
                }
                _ => return fault(member_start, "a range to or from a whole set", HYPHEN_LAST),
            }
        }
        Ok(())
    }

    fn member(&mut self, class_start: usize) -> Scan<Atom> {
        let start = self.at;
        match self.next() {
            None => fault(
                class_start,
                "a '[' that is not closed",
                "add the ']'; a key ends at a blank, so write a space as '\\x20'",
            ),
            Some(b'\\') => self.escape(start, true),
            Some(b'[') if self.posix_class(start)? => Ok(Atom::Set),
            Some(byte) => Ok(Atom::Byte(byte)),
        }
    }

    /// Reads the rest of `[:alpha:]`, if that is what this bracket opens.
    fn posix_class(&mut self, start: usize) -> Scan<bool> {
        let Some(&mark @ (b':' | b'.' | b'=')) = self.rest().first() else { return Ok(false) };
        self.at += 1;
        let inside = self.take_while(|byte| !b"[]".contains(&byte));
        match (inside.strip_suffix(&[mark]), self.next()) {
            (_, Some(b'[')) => Err(Stop::Unsure),
            _ if inside.ends_with(b"\\") => Err(Stop::Unsure),
            (Some(b"<" | b">"), _) => Err(Stop::Unsure),
            (Some(name), Some(_)) => {
                let name = name.strip_prefix(b"^").unwrap_or(name);
                if mark == b':' && POSIX_NAMES.iter().any(|known| known.as_bytes() == name) {
                    return Ok(true);
                }
                fault(start, "an unknown named class", "check the name, or reorder the members")
            }
            _ => {
                self.at = start + 1;
                Ok(false)
            }
        }
    }
}
