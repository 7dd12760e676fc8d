//! What the server does before it validates: it prunes unknown fields and nulls, and applies defaults.

use std::collections::BTreeMap;

use vetbox_manifest::{Entry, Field, Node, Span, Text, Value, quote};
use vetbox_sdk::suggest::did_you_mean;

use super::schema::{Additional, Kind, META_FIELDS, Schema};
use crate::findings::Findings;
use crate::{builtin, codes};

/// Where each dropped null stood, by the place of its mapping and its key.
pub type Nulls = BTreeMap<(Span, Text), Span>;

pub struct Prepared {
    pub root: Node,
    pub nulls: Nulls,
}

/// Prepares a value that was written, and reports its unknown fields.
pub fn strictly(root: &Field, schema: &Schema, findings: &mut Findings) -> Prepared {
    let mut preparer = Preparer { findings: Some(findings), nulls: Nulls::new() };
    let changed = preparer.value(root, schema, false);
    Prepared { root: changed.unwrap_or_else(|| root.node().clone()), nulls: preparer.nulls }
}

/// Prepares an object as the server does when it reads one from storage.
pub fn quietly(root: &Node, schema: &Schema) -> Node {
    let mut preparer = Preparer { findings: None, nulls: Nulls::new() };
    preparer.value(&Field::root(root), schema, false).unwrap_or_else(|| root.clone())
}

struct Preparer<'a, 'f> {
    findings: Option<&'a mut Findings<'f>>,
    nulls: Nulls,
}

enum Change {
    Keep,
    Drop,
    Replace(Node),
}

impl Preparer<'_, '_> {
    /// The prepared value, if that differs. A list that preserves unknown fields passes that on.
    fn value(&mut self, field: &Field, schema: &Schema, preserves: bool) -> Option<Node> {
        let preserves = preserves || schema.preserves_unknown;
        match (&field.value, &schema.items) {
            (Value::Null, _) if !schema.nullable => {
                let default = Node { span: field.span, ..schema.default_value()? };
                Some(self.value(&field.with_node(&default), schema, preserves).unwrap_or(default))
            }
            (Value::Map(_), _) => self.mapping(field, schema, preserves),
            (Value::List(_), Some(items)) => self.list(field, items, preserves),
            (Value::List(_), None) if !preserves && schema.kind == Kind::Any => {
                self.list(field, &Schema::default(), false)
            }
            _ => None,
        }
    }

    fn list(&mut self, field: &Field, items: &Schema, preserves: bool) -> Option<Node> {
        let mut changed: Option<Node> = None;
        for (at, item) in field.each().enumerate() {
            if let Some(prepared) = self.value(&item, items, preserves) {
                changed.get_or_insert_with(|| field.node().clone()).items_mut()?[at] = prepared;
            }
        }
        changed
    }

    fn mapping(&mut self, field: &Field, schema: &Schema, preserves: bool) -> Option<Node> {
        let written = field.entries();
        let mut changed: Option<Vec<Entry>> = None;
        for (at, entry) in written.iter().enumerate() {
            let value = match self.entry(field, entry, schema, preserves) {
                Change::Keep if changed.is_none() => continue,
                Change::Keep => Some(entry.value.clone()),
                Change::Replace(value) => Some(value),
                Change::Drop => None,
            };
            let entries = changed.get_or_insert_with(|| written[..at].to_vec());
            entries.extend(value.map(|value| Entry { value, ..entry.clone() }));
        }
        for (key, default) in schema.defaults.iter().filter(|(key, _)| field.entry(key).is_none()) {
            let value = schema.property(key).map_or(Node::default(), |own| quietly(default, own));
            let entries = changed.get_or_insert_with(|| written.to_vec());
            entries.push(Entry { key: key.clone(), key_span: Span::NONE, value });
        }
        changed.map(|entries| Node { value: Value::Map(entries.into()), span: field.span })
    }

    fn entry(&mut self, parent: &Field, entry: &Entry, schema: &Schema, preserves: bool) -> Change {
        let field = schema.field(parent, entry);
        if schema.is_resource && META_FIELDS.contains(&&*entry.key) {
            let is_embedded_metadata = entry.key == "metadata" && parent.parent().is_some();
            if let Some(findings) = self.findings.as_mut().filter(|_| is_embedded_metadata) {
                builtin::decode_metadata(&field, findings);
            }
            return Change::Keep;
        }
        let prepared = match (schema.member(&entry.key), &schema.additional) {
            (Some(own), _)
                if field.is_null() && !own.nullable && own.source["default"].is_null() =>
            {
                self.nulls.insert((parent.span, entry.key.clone()), entry.key_span);
                return Change::Drop;
            }
            (Some(own), _) => self.value(&field, own, false),
            (None, Additional::Allowed(_)) => self.value(&field, &Schema::default(), false),
            (None, _) if preserves => None,
            (None, _) => {
                self.unknown(&field, schema);
                return Change::Drop;
            }
        };
        prepared.map_or(Change::Keep, Change::Replace)
    }

    fn unknown(&mut self, field: &Field, schema: &Schema) {
        let Some(findings) = &mut self.findings else { return };
        let known = schema.properties.iter().map(|(name, _)| name.as_str());
        let holder = || {
            let mut children = schema.properties.iter();
            let (name, _) = children.find(|(_, child)| child.property(field.key()).is_some())?;
            Some(format!("indent it under {}", quote(name)))
        };
        findings
            .key_error(field, codes::UNKNOWN_FIELD, "its CRD has no such field")
            .maybe_help(did_you_mean(field.key(), known).or_else(holder));
    }
}
