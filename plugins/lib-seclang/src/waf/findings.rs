//! Turns faults into findings, each once.

use std::collections::BTreeSet;
use std::ops::Range;

use vetbox_sdk::MAX_FINDINGS_PER_FILE;

use crate::event::Fault;
use crate::files::Files;
use crate::finding::{Finding, InFile};
use crate::program::Source;
use crate::text::Quoted;

/// How a WAF came to load a text.
#[derive(Clone, Copy)]
pub struct Origin<'p> {
    pub source: Source,
    /// The block's `Include` that led there.
    pub via: Option<&'p Range<usize>>,
}

impl Origin<'_> {
    pub const BLOCK: Self = Self { source: Source::Block, via: None };

    pub fn is_embedded(self) -> bool {
        matches!(self.source, Source::Embedded(_))
    }
}

/// Where something that a WAF has loaded is written.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub origin: Origin<'p>,
    pub range: &'p Range<usize>,
}

impl Place<'_> {
    /// Of two places that clash, the one to report and the other. The block's author can best mend
    /// the block, and cannot mend the embedded rules at all.
    pub fn blame(earlier: Self, later: Self) -> (Self, Self) {
        let distance = |place: Self| match place.origin.source {
            Source::Block => 0,
            Source::Staged(_) => 1,
            Source::Embedded(_) => 2,
        };
        if distance(earlier) < distance(later) { (earlier, later) } else { (later, earlier) }
    }

    /// Names the text that this is in.
    pub fn describe(self, files: &Files<'_>) -> String {
        match self.origin.source {
            Source::Block => "these directives".to_owned(),
            source => Quoted(files.name(source)).to_string(),
        }
    }
}

/// Identifies a fault: its text, its offset and its code.
pub type Key = (Source, usize, &'static str);

pub struct Findings<'p, 'r> {
    files: &'p Files<'r>,
    /// The faults of staged files that earlier blocks were given.
    given_before: &'p mut BTreeSet<Key>,
    seen: BTreeSet<Key>,
    /// How many errors and warnings there are.
    counts: [usize; 2],
    has_repeated: bool,
    /// Files that are loaded only as context, so that their faults are not this WAF's to report.
    pub muted: BTreeSet<Source>,
    pub list: Vec<Finding<'r>>,
}

impl<'p, 'r> Findings<'p, 'r> {
    pub fn new(files: &'p Files<'r>, given_before: &'p mut BTreeSet<Key>) -> Self {
        Self {
            files,
            given_before,
            seen: BTreeSet::new(),
            counts: [0; 2],
            has_repeated: false,
            muted: BTreeSet::new(),
            list: Vec::new(),
        }
    }

    pub fn has_seen(&self, fault: &Fault, origin: Origin<'_>) -> bool {
        self.seen.contains(&(origin.source, fault.range.start, fault.code.name))
    }

    pub fn add(&mut self, fault: &Fault, origin: Origin<'_>) {
        let key = match (origin.source, origin.via) {
            (Source::Embedded(_), _) if !fault.is_error() => return,
            (Source::Embedded(_), Some(via)) => (Source::Block, via.start, fault.code.name),
            (source, _) => (source, fault.range.start, fault.code.name),
        };
        let count = &mut self.counts[fault.code.severity as usize];
        if *count == MAX_FINDINGS_PER_FILE
            || self.muted.contains(&origin.source)
            || !self.seen.insert(key)
        {
            return;
        }
        *count += 1;
        let in_file = match origin.source {
            Source::Staged(index) => {
                let repeated = !self.given_before.insert(key);
                if repeated
                    && (!fault.is_error() || std::mem::replace(&mut self.has_repeated, true))
                {
                    return;
                }
                Some(InFile { file: self.files.file(index), range: fault.range.clone(), repeated })
            }
            _ => None,
        };
        let message = match origin.is_embedded() {
            true => format!("in {}: {}", Quoted(self.files.name(origin.source)), fault.message),
            false => fault.message.clone(),
        };
        self.list.push(Finding {
            severity: fault.code.severity,
            code: fault.code.name,
            message,
            help: fault.help.clone(),
            range: if origin.source == Source::Block {
                Some(fault.range.clone())
            } else {
                origin.via.cloned()
            },
            in_file,
        });
    }
}
