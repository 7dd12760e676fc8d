//! Names that one part of the file declares and another uses.

use std::collections::BTreeSet;

use vetbox_sdk::suggest;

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
        if let Some((predicate, help)) = self.fault(name, findings) {
            findings.error(name, "spoa-hub/unknown-reference", &predicate).maybe_help(help);
        }
    }

    /// Warns if `name` is not declared, for uses that the hub skips without a word.
    pub fn expect(&self, name: &Node, findings: &mut Findings) {
        if let Some((predicate, help)) = self.fault(name, findings) {
            findings.warning(name, "spoa-hub/no-effect", &predicate).maybe_help(help);
        }
    }

    fn fault(&self, name: &Node, findings: &mut Findings) -> Option<(String, Option<String>)> {
        let name = name.text().filter(|name| !self.names.contains(name))?;
        // The candidates come from the file too, so their number and length need bounds.
        let candidates = self.names.iter().copied().take(32);
        let suggests = name.len() <= 64 && findings.may_suggest();
        let help = suggests.then(|| suggest::did_you_mean(name, candidates)).flatten();
        Some((format!("names {}, but there is no such {}", quoted(name), self.noun), help))
    }
}
