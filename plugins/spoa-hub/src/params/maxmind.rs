//! The params of the maxmind plugin.

use std::collections::BTreeSet;

use crate::findings::{Findings, quoted};
use crate::node::Node;
use crate::references::References;
use crate::shape::Shape::*;
use crate::shape::{NAME, Shape, may, need};

const RETIRED: Shape = Retired("remove it, and name each field in the 'path' of a lookup");

const DATABASE: Shape = Lenient(&[need("path", NAME), may("type", RETIRED)]);

const LOOKUP: Shape = Lenient(&[
    need("name", NAME),
    need("message", NAME),
    need("database", NAME),
    need("output_var", NAME),
    need("path", Filled(&List(&NAME))),
    may("input", NAME),
]);

const KEYS: Shape = Lenient(&[
    need("databases", Filled(&Named("database", &DATABASE))),
    need("lookups", Filled(&List(&LOOKUP))),
    may("locale", RETIRED),
    may("fields", RETIRED),
]);

pub const PARAMS: Shape = And(&KEYS, check_lookups);

fn check_lookups(params: &Node, findings: &mut Findings) {
    // Without a table of databases, every lookup would only repeat that error.
    if let Some(databases) = params.get("databases").filter(|node| node.value().is_table()) {
        let declared = References::new("database", databases.entries().map(|entry| entry.key()));
        let used = params.items_at("lookups").filter_map(|lookup| lookup.get("database"));
        for name in used.filter(|name| name.text() != Some("")) {
            declared.require(&name, findings);
        }
    }
    for key in ["name", "output_var"] {
        let mut taken = BTreeSet::new();
        for value in params.items_at("lookups").filter_map(|lookup| lookup.get(key)) {
            if let Some(text) = value.text().filter(|text| !taken.insert(*text)) {
                let predicate = format!("repeats {} from an earlier lookup", quoted(text));
                findings.error(&value, "spoa-hub/duplicate-name", &predicate);
            }
        }
    }
}
