//! Duplicates in lists of type `set` and `map`.

use std::collections::BTreeSet;

use vetbox_cel::ListKind;
use vetbox_manifest::{Field, Node, Value, quote};

use super::schema::Schema;
use crate::codes;
use crate::findings::Findings;

pub fn check(root: &Field, schema: &Schema, findings: &mut Findings) {
    each_duplicate(root, schema, &mut |item, kind| match kind {
        ListKind::Map(keys) => {
            let show = |key: &String| format!("{} of {}", quote(key), findings.show(&item[key]));
            let shared: Vec<String> = keys.iter().map(show).collect();
            let message = format!("an earlier item has the same {}", shared.join(" and "));
            findings.error(item, codes::DUPLICATE_VALUE, message);
        }
        _ => drop(findings.duplicate(item)),
    });
}

pub fn has_duplicates(root: &Node, schema: &Schema) -> bool {
    let mut found = false;
    each_duplicate(&Field::root(root), schema, &mut |_, _| found = true);
    found
}

fn each_duplicate(field: &Field, schema: &Schema, found: &mut dyn FnMut(&Field, &ListKind)) {
    for entry in field.entries().iter().filter(|e| e.value.is_map() || e.value.is_list()) {
        if let Some(own) = schema.member(&entry.key) {
            each_duplicate(&schema.field(field, entry), own, found);
        }
    }
    let Some(items) = &schema.items else { return };
    let is_keyed = schema.list_kind != ListKind::Atomic && field.items().len() > 1;
    let mut seen = BTreeSet::new();
    for item in field.each() {
        if is_keyed && !seen.insert(identity(&item, &schema.list_kind)) {
            found(&item, &schema.list_kind);
        }
        each_duplicate(&item, items, found);
    }
}

/// Text that is the same for exactly those items that the list cannot tell apart.
pub fn identity(item: &Node, kind: &ListKind) -> String {
    let mut text = String::new();
    match kind {
        ListKind::Map(keys) => keys.iter().for_each(|key| spell(&item[key], &mut text)),
        _ => spell(item, &mut text),
    }
    text
}

fn spell(node: &Node, text: &mut String) {
    match &node.value {
        Value::List(items) => {
            text.push('[');
            items.iter().for_each(|item| spell(item, text));
        }
        Value::Map(entries) => {
            text.push('{');
            let mut sorted: Vec<_> = entries.iter().collect();
            sorted.sort_unstable_by_key(|entry| &entry.key);
            for entry in sorted {
                spell(&entry.key.clone().into(), text);
                spell(&entry.value, text);
            }
        }
        _ => text.push_str(&node.to_string()),
    }
    text.push(';');
}
