//! The small checks that all rules are made of. Unless it says otherwise, each passes an absent field.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Node, Span, Value, quote};
use vetbox_sdk::suggest::did_you_mean;
use vetbox_sdk::{Diagnostic, Severity};

use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

/// Whether a value is absent, or the empty value that the server cannot tell from that.
pub fn is_empty(node: &Node) -> bool {
    match &node.value {
        Value::Null | Value::Int(0) | Value::Bool(false) => true,
        Value::String(text) => text.as_bytes().is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        _ => false,
    }
}

/// `'a', 'b' or 'c'`.
pub fn choices(names: &[&str]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| quote(name)).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}

impl Findings<'_> {
    pub fn missing(&mut self, field: &Field) -> &mut Diagnostic {
        let message = if field.is_set() { "must not be empty or zero" } else { "is required" };
        self.error(field, codes::MISSING_FIELD, message)
    }

    /// Reports a field that is absent or empty, and says whether it has a value.
    pub fn require(&mut self, field: &Field) -> bool {
        let present = !is_empty(field);
        if !present {
            self.missing(field);
        }
        present
    }

    /// Like [`require`](Self::require), for a field where an empty value counts as one.
    pub fn require_set(&mut self, field: &Field) -> bool {
        if !field.is_set() {
            self.missing(field);
        }
        field.is_set()
    }

    pub fn require_all(&mut self, parent: &Field, names: &[&str]) {
        for name in names {
            self.require(&parent.field(name));
        }
    }

    /// Reports a value that breaks `rule`, which reads like `must be positive`.
    pub fn invalid(&mut self, field: &Field, rule: &str) -> &mut Diagnostic {
        let message = match field.value {
            Value::Null | Value::List(_) | Value::Map(_) => rule.to_owned(),
            _ => format!("{rule}, but is {}", self.show(field)),
        };
        self.error(field, codes::INVALID_VALUE, message)
    }

    pub fn conflict(&mut self, field: &Field, message: &str) -> &mut Diagnostic {
        self.error(field, codes::CONFLICTING_FIELDS, message)
    }

    /// Reports a field that has a value. `when` reads like `when type is 'Recreate'`.
    pub fn forbid(&mut self, field: &Field, when: &str) {
        if !is_empty(field) {
            self.forbid_set(field, when);
        }
    }

    /// Like [`forbid`](Self::forbid), for a field where an empty value counts as one.
    pub fn forbid_set(&mut self, field: &Field, when: &str) {
        if field.is_set() {
            self.key_error(field, codes::CONFLICTING_FIELDS, format!("is not allowed {when}"));
        }
    }

    pub fn between(&mut self, field: &Field, least: i64, most: i64) {
        if field.as_i64().is_some_and(|value| !(least..=most).contains(&value)) {
            self.invalid(field, &format!("must be from {least} to {most}"));
        }
    }

    pub fn at_least(&mut self, field: &Field, least: i64) {
        if field.as_i64().is_some_and(|value| value < least) {
            self.invalid(field, &format!("must be at least {least}"));
        }
    }

    pub fn at_most(&mut self, field: &Field, most: i64) {
        if field.as_i64().is_some_and(|value| value > most) {
            self.invalid(field, &format!("must be at most {most}"));
        }
    }

    /// A number that must be there.
    pub fn required_between(&mut self, field: &Field, least: i64, most: i64) {
        if self.require_set(field) {
            self.at_least(field, least);
            self.at_most(field, most);
        }
    }

    pub fn at_most_items(&mut self, list: &Field, most: usize) {
        if list.items().len() > most {
            self.invalid(list, &format!("must have at most {most} items"));
        }
    }

    pub fn at_most_bytes(&mut self, field: &Field, most: usize) {
        if field.text().len() > most {
            self.invalid(field, &format!("must have at most {most} characters"));
        }
    }

    /// A choice that must be made.
    pub fn choice(&mut self, field: &Field, allowed: &[&str]) {
        if allowed.contains(&field.text()) {
            return;
        }
        let listed = format!("use {}", choices(allowed));
        if !field.is_set() {
            self.missing(field).help(listed);
            return;
        }
        let help = did_you_mean(field.text(), allowed.iter().copied()).unwrap_or(listed);
        let message = format!("{} is not supported", self.show(field));
        self.error(field, codes::UNSUPPORTED_VALUE, message).help(help);
    }

    /// A choice where the empty string stands for the default.
    pub fn optional_choice(&mut self, field: &Field, allowed: &[&str]) {
        if !field.text().is_empty() {
            self.choice(field, allowed);
        }
    }

    /// A choice that may be absent, but not empty.
    pub fn choice_if_set(&mut self, field: &Field, allowed: &[&str]) {
        if field.is_set() {
            self.choice(field, allowed);
        }
    }

    /// A name that must be there.
    pub fn name(&mut self, field: &Field, rule: Name) {
        if self.require(field) {
            self.optional_name(field, rule);
        }
    }

    /// A name that may be absent or empty.
    pub fn optional_name(&mut self, field: &Field, rule: Name) {
        if !field.text().is_empty() && !rule.allows(field.text()) {
            self.bad_name(field, field.span(), field.text(), rule);
        }
    }

    /// A name that may be absent, but not empty.
    pub fn name_if_set(&mut self, field: &Field, rule: Name) {
        if field.is_set() {
            self.name(field, rule);
        }
    }

    /// The key of a mapping's entry.
    pub fn key_name(&mut self, field: &Field, rule: Name) {
        if !rule.allows(field.key()) {
            self.bad_name(field, field.key_span(), field.key(), rule);
        }
    }

    pub fn bad_name(&mut self, field: &Field, span: Span, text: &str, rule: Name) {
        let (what, remedy) = rule.describe();
        let message = format!("{} is not a valid {what}", quote(text));
        self.add(Severity::Error, span, &field.path(), codes::INVALID_NAME, &message).help(remedy);
    }

    pub fn duplicate(&mut self, field: &Field) -> &mut Diagnostic {
        let message = format!("{} is used twice", self.show(field));
        self.error(field, codes::DUPLICATE_VALUE, message)
    }

    /// Reports a string that `seen` already holds, and adds it. The empty string may repeat.
    pub fn unique<'a>(&mut self, field: &Field, text: &'a str, seen: &mut BTreeSet<&'a str>) {
        if !text.is_empty() && !seen.insert(text) {
            self.duplicate(field);
        }
    }

    /// The items of `list` must differ in the field `key`, or in themselves if `key` is empty.
    pub fn unique_by(&mut self, list: &Field, key: &str) {
        if list.items().len() < 2 {
            return;
        }
        let mut seen = BTreeSet::new();
        for item in list.each() {
            match key {
                "" => self.unique(&item, item.text(), &mut seen),
                _ => self.unique(&item.field(key), item.node()[key].text(), &mut seen),
            }
        }
    }

    /// Each item of `list` needs a `name` of its own.
    pub fn unique_names(&mut self, list: &Field, rule: Name) {
        list.each().for_each(|item| self.name(&item.field("name"), rule));
        self.unique_by(list, "name");
    }

    /// Warns of items that repeat an earlier one's field `key`.
    pub fn warn_of_repeats(&mut self, list: &Field, key: &str) {
        let mut seen = BTreeSet::new();
        for item in list.each().filter(|item| !seen.insert(item.node()[key].text())) {
            let help = "merge the two items, as 'kubectl apply' may lose one";
            self.warning(&item.field(key), codes::INEFFECTIVE_VALUE, "repeats an earlier item")
                .help(help);
        }
    }

    pub fn deprecated(&mut self, field: &Field, remedy: &str) {
        self.add(
            Severity::Warning,
            field.key_span(),
            &field.path(),
            codes::DEPRECATED,
            &"is deprecated",
        )
        .help(remedy);
    }

    /// At most one of the fields `names` may be set. Gives the first that is.
    pub fn at_most_one<'n>(&mut self, parent: &Field, names: &[&'n str]) -> Option<&'n str> {
        let set = parent.entries().iter().filter(|entry| !entry.value.is_null());
        let mut chosen = set.filter_map(|entry| names.iter().find(|name| entry.key == **name));
        let first = *chosen.next()?;
        for other in chosen {
            self.forbid_set(&parent.field(other), &format!("together with '{first}'"));
        }
        Some(first)
    }

    /// Exactly one of the fields `names` must be set. Gives the first that is.
    pub fn exactly_one<'n>(&mut self, parent: &Field, names: &[&'n str]) -> Option<&'n str> {
        let chosen = self.at_most_one(parent, names);
        if chosen.is_none() {
            self.error(parent, codes::MISSING_FIELD, format!("needs one of {}", choices(names)));
        }
        chosen
    }
}
