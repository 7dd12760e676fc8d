//! A text of directives, reduced to what decides whether a WAF can load it.
//!
//! A program does not depend on the WAF that runs it, so each file is read once for a request.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use crate::event::{Event, Fault};
use crate::group::Group;
use crate::text::Fingerprint;

/// The most directives in one text, and the most that one WAF runs one by one.
pub const MAX_DIRECTIVES: usize = 250_000;

/// A text that directives come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Block,
    Staged(usize),
    Embedded(usize),
}

pub enum Step {
    /// Events that need no context.
    Events(Vec<Event>),
    /// Text that may have defined rules could not be read, so missing ones prove nothing.
    Unreadable,
    /// The rest of a rule that broke off. It is one more fault only if that rule's was ignored.
    Continuation(Box<Fault>),
    Include {
        name: Box<str>,
        range: Range<usize>,
    },
    Rules(Group),
    DefaultAction(Box<DefaultAction>),
    Set(Setting, Range<usize>),
    Dataset {
        name: Box<str>,
        has_entries: bool,
        range: Range<usize>,
    },
    Remove(Selection),
    Update(Box<Update>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Rule,
    Action,
    Marker,
}

/// One `SecRule`, `SecAction` or `SecMarker`.
pub struct Statement {
    pub directive: Directive,
    pub rule: Rule,
    /// The phase whose default actions it takes. A rule without actions takes none.
    pub phase: Option<u8>,
    pub disruptive: Option<Disruptive>,
    pub events: Vec<Event>,
}

impl Statement {
    /// A statement without actions.
    pub fn bare(directive: Directive, rule: Rule) -> Self {
        Self { directive, rule, phase: None, disruptive: None, events: Vec::new() }
    }
}

/// What later directives can ask about a rule.
#[derive(Clone, Default)]
pub struct Rule {
    /// 0 for a marker, or a rule without one.
    pub id: i64,
    pub tags: Option<Rc<[Fingerprint]>>,
    pub message: Option<Fingerprint>,
    pub marker: Option<Fingerprint>,
    /// The `chain` action, if it has one.
    pub chain: Option<Range<usize>>,
    /// Its id, or else its directive's name.
    pub range: Range<usize>,
}

impl Rule {
    pub fn tags(&self) -> &[Fingerprint] {
        self.tags.as_deref().unwrap_or_default()
    }

    /// For the changes of an update: whether they are all of a kind that nothing depends on.
    pub fn changes_nothing(&self) -> bool {
        self.id == 0 && self.tags.is_none() && self.message.is_none() && self.chain.is_none()
    }
}

/// The last disruptive action of a list, which is the only one that Coraza keeps.
pub struct Disruptive {
    pub range: Range<usize>,
    /// `block` gives way to the default action, if the phase has one.
    pub is_block: bool,
    /// A fault of `block`, which counts only if it does not give way.
    pub fault: Option<Box<Fault>>,
}

/// One `SecDefaultAction`. Coraza reads it anew for every later rule, and never without one.
#[derive(Default)]
pub struct DefaultAction {
    pub phase: Option<u8>,
    pub range: Range<usize>,
    pub chains: bool,
    /// What any later rule brings up.
    pub for_any_rule: Vec<Event>,
    /// What a rule of this phase brings up.
    pub for_its_phase: Vec<Event>,
    /// What a rule of this phase brings up unless it has a disruptive action of its own.
    pub for_its_disruption: Vec<Event>,
}

/// The settings that matter beyond their own line.
#[derive(Clone, Copy, Debug)]
pub enum Setting {
    RequestLimit(i64),
    MemoryLimit(i64),
    ResponseLimit(i64),
    KeepUploads(bool),
    UploadFolder,
    IgnoreErrors(bool),
    EngineBlocks(bool),
    AuditByHttps(bool),
    AuditTargetIsUrl(bool),
}

#[derive(Clone)]
pub struct Selection {
    pub by: Selector,
    pub range: Range<usize>,
}

#[derive(Clone)]
pub enum Selector {
    /// The first rule with this id.
    Id(i64),
    Ids(RangeInclusive<i64>),
    Tag(Fingerprint),
    Message(Fingerprint),
}

/// A `SecRuleUpdate…` directive.
pub struct Update {
    pub selections: Vec<Selection>,
    /// What is brought up if a rule is selected.
    pub events: Vec<Event>,
    /// What the new actions say about the selected rules.
    pub changes: Rule,
}
