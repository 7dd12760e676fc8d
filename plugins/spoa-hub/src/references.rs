//! Names that one part of the file declares and another uses.

use std::collections::BTreeSet;

use vetbox_sdk::{Diagnostic, suggest};

use crate::findings::{Findings, quoted};
use crate::node::Node;

/// The declared names of one kind of thing.
pub struct References<'a> {
    noun: &'static str,
    names: BTreeSet<&'a str>,
}

impl<'a> References<'a> {
    pub fn new(noun: &'static str, names: impl Iterator<Item = &'a str>) -> Self {
        Self { noun, names: names.collect() }
    }

    /// The `name` of each table in the array `key` of `table`.
    pub fn named_in(table: &Node<'a>, key: &str, noun: &'static str) -> Self {
        Self::new(noun, table.items_at(key).filter_map(|item| item.text_at("name")))
    }

    /// Reports an error if `name` is not declared.
    pub fn require(&self, name: &Node, findings: &mut Findings) {
        self.check(name, |text| findings.error(name, "spoa-hub/unknown-reference", text));
    }

    /// Warns if `name` is not declared, for uses that the hub skips without a word.
    pub fn expect(&self, name: &Node, findings: &mut Findings) {
        self.check(name, |text| findings.warning(name, "spoa-hub/no-effect", text));
    }

    fn check<'f>(&self, name: &Node, report: impl FnOnce(&str) -> &'f mut Diagnostic) {
        let Some(name) = name.text().filter(|name| !self.names.contains(name)) else { return };
        // Both bounds keep a file with many wrong names cheap.
        let candidates = self.names.iter().copied().take(32);
        let help = (name.len() <= 64).then(|| suggest::did_you_mean(name, candidates)).flatten();
        report(&format!("names {}, but there is no such {}", quoted(name), self.noun))
            .maybe_help(help);
    }
}
