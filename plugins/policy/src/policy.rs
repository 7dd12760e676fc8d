//! The policies of a run, and which of their rules an operation reaches.

use std::collections::BTreeSet;

use memchr::memmem::Finder;
use vetbox_manifest::{Node, Object, gather};
use vetbox_sdk::Request;

use crate::lint::{self, Gravity, Problem};
use crate::selector;

pub const GROUP: &str = "policy.kcloudlabs.io";
pub const VALIDATE: &str = "ClusterValidatePolicy";
pub const CLUSTER_OVERRIDE: &str = "ClusterOverridePolicy";
pub const OVERRIDE: &str = "OverridePolicy";
pub const KINDS: [&str; 3] = [VALIDATE, CLUSTER_OVERRIDE, OVERRIDE];

/// The key under `spec` that holds the rules of a policy of this kind.
pub fn rules_key(kind: &str) -> &'static str {
    if kind == VALIDATE { "validateRules" } else { "overrideRules" }
}

/// One policy object.
pub struct Policy<'r> {
    pub path: &'r str,
    pub object: Object,
    /// What keeps it, or one of its rules, from being evaluated. They are sorted by rule.
    defects: Vec<Problem>,
}

impl Policy<'_> {
    fn selectors(&self) -> &[Node] {
        self.object.root["spec"]["resourceSelectors"].items()
    }

    /// The first defect of the rule at `index` or, for `None`, outside the rules.
    pub fn defect(&self, index: Option<usize>) -> Option<&Problem> {
        let first = self.defects.partition_point(|problem| problem.rule < index);
        self.defects.get(first).filter(|problem| problem.rule == index)
    }

    /// Whether the policy applies to `object`. A broken one claims all that it may be meant for.
    pub fn selects(&self, object: &Object) -> bool {
        if self.object.kind() == OVERRIDE
            && selector::namespace_of(object) != self.object.namespace_or_default()
        {
            return false;
        }
        let matches = |entry: &Node| match self.defect(None) {
            Some(_) => ["", object.kind()].contains(&entry["kind"].text()),
            None => selector::matches(entry, object),
        };
        // A policy is not yet in force when it is itself admitted.
        (self.selectors().is_empty() || self.selectors().iter().any(matches))
            && (object.kind(), object.name()) != (self.object.kind(), self.object.name())
    }

    /// The rules that `operation` reaches, with their indexes.
    pub fn rules(&self, operation: &str) -> impl Iterator<Item = (usize, &Node)> {
        let rules = self.object.root["spec"][rules_key(self.object.kind())].items();
        rules.iter().enumerate().filter(move |(_, rule)| {
            let targets = rule["targetOperations"].items();
            targets.is_empty() || targets.iter().any(|it| [operation, "*"].contains(&it.text()))
        })
    }
}

/// All policies among the files and data files, sorted by name.
pub struct Policies<'r>(Vec<Policy<'r>>);

impl<'r> Policies<'r> {
    /// Gives `None`, having parsed nothing, if no file even mentions the API group.
    pub fn find(request: &'r Request) -> Option<Self> {
        let finder = Finder::new(GROUP);
        let mentions = |text: &str| finder.find(text.as_bytes()).is_some();
        if !request.files().iter().any(|file| mentions(file.text()))
            && !request.data_files().iter().any(|data| mentions(data.read().text()))
        {
            return None;
        }
        let mut found = gather(request, &KINDS);
        // An override that two files hold would otherwise be applied twice.
        let mut seen = BTreeSet::new();
        found.retain(|it| it.object.group() == GROUP && seen.insert(it.object.root.to_string()));
        found.sort_by(|one, other| one.object.name().cmp(other.object.name()));
        let policies = found.into_iter().map(|found| {
            let mut defects = lint::problems(&found.object);
            defects.retain(|problem| problem.gravity == Gravity::Invalid);
            defects.sort_by_key(|problem| problem.rule);
            Policy { path: found.path, object: found.object, defects }
        });
        Some(Self(policies.collect()))
    }

    /// The policies of one kind that apply to `object`.
    pub fn selecting(&self, kind: &str, object: &Object) -> Vec<&Policy<'r>> {
        self.0.iter().filter(|it| it.object.kind() == kind && it.selects(object)).collect()
    }

    /// A document matters only if it has one of these words. `None` means that any may matter.
    pub fn words_of_interest(&self) -> Option<Vec<&str>> {
        // Beyond this, searching for each costs more than parsing.
        const MOST_WORDS: usize = 16;
        let mut words = BTreeSet::from([GROUP]);
        for policy in &self.0 {
            if policy.selectors().is_empty() {
                return None;
            }
            words.extend(policy.selectors().iter().map(|entry| entry["kind"].text()));
        }
        (words.len() <= MOST_WORDS).then(|| words.into_iter().collect())
    }
}
