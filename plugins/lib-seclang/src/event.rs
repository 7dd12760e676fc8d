//! What reading a directive brings up, before it is known which WAF loads it.

use std::ops::Range;

use vetbox_sdk::Severity;

use crate::code::Code;
use crate::text::Fingerprint;

/// A finding, placed within its own text.
#[derive(Clone, Debug)]
pub struct Fault {
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    pub range: Range<usize>,
}

impl Fault {
    pub fn new(code: Code, range: &Range<usize>, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: None, range: range.clone() }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.code.severity == Severity::Error
    }
}

/// What Coraza builds from a pattern. Its cache is keyed by the text alone, and it panics when it
/// finds one kind where it expects another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiled {
    Regex,
    BinaryRegex,
    Phrases,
}

/// Events come in the order in which Coraza meets them.
#[derive(Clone, Debug)]
pub enum Event {
    Fault(Box<Fault>),
    Caches { kind: Compiled, text: Fingerprint, range: Range<usize> },
    UsesDataset { name: Box<str>, needs_entries: bool, range: Range<usize> },
    SkipsTo { marker: Fingerprint, range: Range<usize> },
}

impl Event {
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Fault(fault) if fault.is_error())
    }
}

impl From<Fault> for Event {
    fn from(fault: Fault) -> Self {
        Self::Fault(Box::new(fault))
    }
}
