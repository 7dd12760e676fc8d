//! Pairs the values of an update with the stored ones, and tells which are unchanged.

use std::collections::BTreeMap;

use vetbox_cel::ListKind;
use vetbox_manifest::{Node, Value};

use super::lists::identity;
use super::schema::Schema;

/// Above this many entries, a stored mapping is indexed instead of searched.
const SMALL: usize = 16;

/// Finds the stored counterparts of one list's items or one mapping's values.
pub struct Counterparts<'a> {
    old: Option<&'a Node>,
    list_kind: &'a ListKind,
    index: BTreeMap<String, &'a Node>,
}

impl<'a> Counterparts<'a> {
    pub fn new(old: Option<&'a Node>, schema: &'a Schema) -> Self {
        let mut index = BTreeMap::new();
        match (old.map(|old| &old.value), &schema.list_kind) {
            (Some(Value::List(items)), kind @ ListKind::Map(_)) => {
                index.extend(items.iter().rev().map(|item| (identity(item, kind), item)));
            }
            (Some(Value::Map(entries)), _) if entries.len() > SMALL => {
                index.extend(entries.iter().map(|entry| (entry.key.to_string(), &entry.value)));
            }
            _ => {}
        }
        Self { old, list_kind: &schema.list_kind, index }
    }

    pub fn of_key(&self, key: &str) -> Option<&'a Node> {
        if self.index.is_empty() { self.old?.get(key) } else { self.index.get(key).copied() }
    }

    /// Only the items of a list of type `map` have counterparts.
    pub fn of_item(&self, item: &Node) -> Option<&'a Node> {
        let index = Some(&self.index).filter(|index| !index.is_empty())?;
        index.get(&identity(item, self.list_kind)).copied()
    }
}

/// Whether the server takes a value for unchanged: never one with a field that the schema lacks.
pub fn is_unchanged(new: &Node, old: &Node, schema: &Schema) -> bool {
    let counterparts = || Counterparts::new(Some(old), schema);
    let same = |new: &Node, old: Option<&Node>, schema: Option<&Schema>| {
        old.zip(schema).is_some_and(|(old, schema)| is_unchanged(new, old, schema))
    };
    match (&new.value, &old.value, &schema.list_kind) {
        (Value::Map(entries), Value::Map(before), _) => {
            let old = counterparts();
            entries.len() == before.len()
                && entries.iter().all(|e| same(&e.value, old.of_key(&e.key), schema.member(&e.key)))
        }
        (Value::List(items), Value::List(before), ListKind::Map(_)) => {
            let old = counterparts();
            items.len() == before.len()
                && items.iter().all(|item| same(item, old.of_item(item), schema.items.as_deref()))
        }
        _ => new == old,
    }
}
