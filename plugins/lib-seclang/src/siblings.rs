//! What the other rule files of a run define. A stand-alone file may rely on any of them.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use crate::files::Files;
use crate::program::{Source, Step};
use crate::text::Fingerprint;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Definition {
    Rule(i64),
    Marker(Fingerprint),
    Dataset(Fingerprint),
}

/// The files that have each definition, gathered when the first is missed.
#[derive(Default)]
pub struct Siblings(OnceCell<BTreeMap<Definition, Vec<Source>>>);

impl Siblings {
    /// Whether a file other than `own` has the definition. In `own`, the order is known and matters.
    pub fn define(&self, definition: Definition, files: &Files<'_>, own: Option<Source>) -> bool {
        let sources = self.0.get_or_init(|| gather(files)).get(&definition);
        sources.is_some_and(|sources| sources.iter().any(|&source| Some(source) != own))
    }
}

fn gather(files: &Files<'_>) -> BTreeMap<Definition, Vec<Source>> {
    let may_hold_rules = |&source: &Source| match source {
        Source::Staged(index) => {
            let name = files.name(source).to_ascii_lowercase();
            name.ends_with(".seclang")
                || name.contains(".conf") && files.file(index).text().contains("Sec")
        }
        _ => true,
    };
    let mut found: BTreeMap<Definition, Vec<Source>> = BTreeMap::new();
    for source in files.all_staged().chain(files.all_embedded()).filter(may_hold_rules) {
        let mut add = |definition: Definition| {
            let sources = found.entry(definition).or_default();
            sources.extend((sources.last() != Some(&source)).then_some(source));
        };
        for step in files.program(source).unwrap_or_default() {
            match step {
                Step::Dataset { name, .. } => add(Definition::Dataset(Fingerprint::of(name))),
                Step::Rules(group) => {
                    for rule in group.statements.iter().map(|statement| &statement.rule) {
                        add(rule.marker.map_or(Definition::Rule(rule.id), Definition::Marker));
                    }
                }
                _ => {}
            }
        }
    }
    found
}
