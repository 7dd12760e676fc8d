//! Runs programs as one Coraza instance would load them, but carries on after a fault.

mod edits;
mod findings;
mod include;
mod rule_set;
mod rules;
mod settings;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use findings::{Findings, Place};
pub use findings::{Key, Origin};
pub use include::resolve;
use rule_set::RuleSet;
use rules::Defaults;
use settings::Settings;

use crate::code::{self, Code};
use crate::event::{Compiled, Event, Fault};
use crate::files::Files;
use crate::finding::Finding;
use crate::program::{MAX_DIRECTIVES, Selection, Source, Step};
use crate::siblings::{Definition, Siblings};
use crate::text::{Fingerprint, Quoted};

/// Leaves room for a rule set beside a text of the largest size.
const MAX_WORK: usize = MAX_DIRECTIVES + 50_000;

pub struct Waf<'p, 'r> {
    files: &'p Files<'r>,
    /// For a stand-alone file: what other files define, which may be loaded with it.
    siblings: Option<&'p Siblings>,
    stand_alone: Option<Source>,
    findings: Findings<'p, 'r>,
    rules: RuleSet<'p>,
    defaults: Defaults<'p>,
    settings: Settings<'p>,
    /// Whether each dataset has entries.
    datasets: BTreeMap<&'p str, bool>,
    cache: BTreeMap<Fingerprint, (Compiled, Place<'p>)>,
    /// Each `skipAfter` whose marker has not come yet.
    open_skips: BTreeMap<Fingerprint, Vec<Place<'p>>>,
    /// Removals that found no rule.
    idle_removals: Vec<(&'p Selection, Origin<'p>)>,
    /// Events that Coraza has had no cause to meet so far.
    dormant: Vec<(&'p [Event], Origin<'p>)>,
    includes: usize,
    /// The files being read, outermost first.
    open_files: Vec<Source>,
    /// Whether the outermost `Include` has clashed with another file's id already.
    include_has_clashed: bool,
    work: usize,
    /// After an error that may have hidden a definition, missing ones are not reported.
    is_incomplete: bool,
}

impl<'p, 'r> Waf<'p, 'r> {
    pub fn new(
        files: &'p Files<'r>,
        siblings: Option<&'p Siblings>,
        given_before: &'p mut BTreeSet<Key>,
    ) -> Self {
        Self {
            files,
            siblings,
            stand_alone: None,
            findings: Findings::new(files, given_before),
            rules: RuleSet::default(),
            defaults: Defaults::default(),
            settings: Settings::default(),
            datasets: BTreeMap::new(),
            cache: BTreeMap::new(),
            open_skips: BTreeMap::new(),
            idle_removals: Vec::new(),
            dormant: Vec::new(),
            includes: 0,
            open_files: Vec::new(),
            include_has_clashed: false,
            work: 0,
            is_incomplete: false,
        }
    }

    pub fn run(&mut self, steps: &'p [Step], origin: Origin<'p>) {
        for step in steps {
            if !self.spend(1, origin) {
                return;
            }
            match step {
                Step::Events(events) => self.meet_all(events, origin),
                Step::Continuation(fault) if self.settings.ignores_errors => {
                    self.findings.add(fault, origin)
                }
                Step::Unreadable | Step::Continuation(_) => self.is_incomplete = true,
                Step::Include { name, range } => self.include(name, Some(Place { origin, range })),
                Step::Rules(group) => self.load_group(group, origin),
                Step::DefaultAction(defaults) => self.add_defaults(defaults, origin),
                Step::Set(setting, range) => self.set(*setting, Place { origin, range }),
                Step::Dataset { name, has_entries, range } => {
                    self.define_dataset(name, *has_entries, Place { origin, range })
                }
                Step::Remove(selection) => self.remove(selection, origin),
                Step::Update(update) => self.update(update, origin),
            }
        }
    }

    pub fn finish(mut self) -> Vec<Finding<'r>> {
        self.check_settings();
        self.warn_of_dormant_errors();
        if !self.is_incomplete {
            self.warn_of_open_chains();
            self.warn_of_open_skips();
            self.warn_of_early_removals();
        }
        self.findings.list
    }

    /// Bounds what files that are included again and again can cost. Says whether to go on.
    fn spend(&mut self, directives: usize, origin: Origin<'p>) -> bool {
        let had_room = self.work <= MAX_WORK;
        self.work = self.work.saturating_add(directives);
        if had_room && self.work > MAX_WORK {
            let message =
                format!("there are more than {MAX_WORK} directives, counting included files");
            self.is_incomplete = true;
            self.findings.muted.clear();
            self.report(
                code::TOO_LARGE,
                Place { origin, range: &(0..0) },
                message,
                "include each file only once",
            );
        }
        self.work <= MAX_WORK
    }

    fn report(
        &mut self,
        code: Code,
        place: Place<'_>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.findings.add(&Fault::new(code, place.range, message).with_help(help), place.origin);
    }

    fn meet_all(&mut self, events: &'p [Event], origin: Origin<'p>) {
        for event in events {
            if let Some(fault) = self.meet(event, origin) {
                self.findings.add(&fault, origin);
            }
        }
    }

    /// Takes note of an event. Returns the error that it is in this WAF, if Coraza could ignore it.
    fn meet(&mut self, event: &'p Event, origin: Origin<'p>) -> Option<Cow<'p, Fault>> {
        match event {
            Event::Fault(fault) if fault.is_error() => return Some(Cow::Borrowed(fault)),
            Event::Fault(fault) => self.findings.add(fault, origin),
            Event::Caches { kind, text, range } => {
                self.cache(*kind, *text, Place { origin, range })
            }
            Event::SkipsTo { marker, range } => {
                self.open_skips.entry(*marker).or_default().push(Place { origin, range })
            }
            Event::UsesDataset { name, needs_entries, range } => {
                return self.dataset_fault(name, *needs_entries, range).map(Cow::Owned);
            }
        }
        None
    }

    fn cache(&mut self, kind: Compiled, text: Fingerprint, place: Place<'p>) {
        let &mut (known, earlier) = self.cache.entry(text).or_insert((kind, place));
        if known != kind {
            let (here, other) = Place::blame(earlier, place);
            let message = format!(
                "Coraza crashes, because the same text is used as two kinds of pattern, here and in {}",
                other.describe(self.files)
            );
            let help = "its cache mixes up phrase lists and patterns; change one of them without changing its meaning, as in '(?:word)'";
            self.report(code::CACHE_CLASH, here, message, help);
        }
    }

    fn define_dataset(&mut self, name: &'p str, has_entries: bool, place: Place<'p>) {
        if self.datasets.insert(name, has_entries).is_some() {
            let message = format!("this replaces the earlier dataset {}", Quoted(name));
            self.report(code::REDEFINED_DATASET, place, message, "give each dataset its own name");
        }
    }

    fn dataset_fault(
        &self,
        name: &str,
        needs_entries: bool,
        range: &Range<usize>,
    ) -> Option<Fault> {
        let (state, help) = match self.datasets.get(name) {
            Some(false) if needs_entries => ("is empty", "add an address to it"),
            None if !self.may_be_elsewhere(Definition::Dataset(Fingerprint::of(name))) => {
                ("is not defined", "define it with 'SecDataset' before this rule")
            }
            _ => return None,
        };
        Some(
            Fault::new(
                code::UNKNOWN_DATASET,
                range,
                format!("the dataset {} {state}", Quoted(name)),
            )
            .with_help(help),
        )
    }

    fn may_be_elsewhere(&self, definition: Definition) -> bool {
        self.is_incomplete
            || self
                .siblings
                .is_some_and(|siblings| siblings.define(definition, self.files, self.stand_alone))
    }

    fn warn_of_open_skips(&mut self) {
        for (marker, places) in std::mem::take(&mut self.open_skips) {
            if self.may_be_elsewhere(Definition::Marker(marker)) {
                continue;
            }
            for place in places {
                let message =
                    "no marker of this name follows, so a match skips all the remaining rules";
                self.report(
                    code::UNKNOWN_MARKER,
                    place,
                    message,
                    "add a 'SecMarker' with exactly this name after the rules to skip",
                );
            }
        }
    }

    fn warn_of_dormant_errors(&mut self) {
        for (events, origin) in std::mem::take(&mut self.dormant) {
            for event in events {
                if let Event::Fault(fault) = event
                    && fault.is_error()
                    && !self.findings.has_seen(fault, origin)
                {
                    let message = format!(
                        "{}; Coraza loads this only because it applies to no rule",
                        fault.message
                    );
                    self.findings.add(
                        &Fault { code: code::LATENT_FAULT, message, ..(**fault).clone() },
                        origin,
                    );
                }
            }
        }
    }
}
