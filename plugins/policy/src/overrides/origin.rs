//! `origin` overriders, which give whole fields of a Pod or a Deployment.

use vetbox_manifest::{Node, Object};

use super::{container, imported, pod_spec, put, scaled};
use crate::failure::{Outcome, mismatch};

pub fn apply(rule: &Node, object: &mut Object) -> Outcome<()> {
    let kind = rule["type"].text();
    if matches!(kind, "annotations" | "labels") {
        merge_map(rule, object.root.slot("metadata"));
        return Ok(());
    }
    if !matches!(object.kind(), "Pod" | "Deployment") {
        return mismatch(format!("'{kind}' can be set only on a Pod or a Deployment"));
    }
    let spec = pod_spec(object)?;
    let index = rule["containerCount"].as_i64().unwrap_or(0);
    match kind {
        "nodeSelector" => merge_map(rule, spec),
        "tolerations" => tolerations(rule, spec),
        _ if rule["operation"].text() != "replace" => {
            return mismatch(format!("'{kind}' takes only the operation 'replace'"));
        }
        "resourceRequirements" => set_or_clear(container(spec, index)?, "resources", &rule[kind]),
        "resourceOversell" => oversell(&rule["resourcesOversell"], container(spec, index)?)?,
        _ => set_or_clear(spec, kind, &rule[kind]),
    }
    Ok(())
}

/// The API server drops empty values before validation sees them.
fn set_or_clear(parent: &mut Node, key: &str, value: &Node) {
    let is_empty =
        value.items().is_empty() && value.entries().is_empty() && value.text().is_empty();
    if is_empty && value.as_bool() != Some(true) {
        parent.remove(key);
    } else {
        put(parent, key, value);
    }
}

fn merge_map(rule: &Node, parent: &mut Node) {
    let key = rule["type"].text();
    if rule["replace"].as_bool() == Some(true) {
        return set_or_clear(parent, key, &rule[key]);
    }
    for entry in rule[key].entries() {
        match rule["operation"].text() {
            "remove" => _ = parent.get_mut(key).and_then(|map| map.remove(&entry.key)),
            _ => put(parent.slot(key), &entry.key, &entry.value),
        }
    }
}

fn tolerations(rule: &Node, spec: &mut Node) {
    let wanted = &rule["tolerations"];
    if rule["replace"].as_bool() == Some(true) {
        return set_or_clear(spec, "tolerations", wanted);
    }
    let is_named = |present: &Node| {
        let same = |new: &Node, field: &str| new[field].text() == present[field].text();
        let mut named = wanted.items().iter();
        named.any(|new| ["key", "operator", "value", "effect"].iter().all(|it| same(new, it)))
    };
    let added = wanted.items().iter().filter(|_| rule["operation"].text() != "remove");
    let kept = spec["tolerations"].items().iter().filter(|present| !is_named(present));
    let list = Node::list(added.map(imported).chain(kept.cloned()));
    set_or_clear(spec, "tolerations", &list);
}

/// Unlike the template's oversell, this scales each side by its own factors.
fn oversell(factors: &Node, container: &mut Node) -> Outcome<()> {
    for side in ["requests", "limits"] {
        for resource in ["cpu", "memory", "storage", "ephemeral-storage"] {
            let amount = container["resources"][side][resource].clone();
            if let Ok(factor) = factors[side][resource].text().parse()
                && !amount.is_null()
            {
                let amount = scaled(resource, &amount, factor, f64::trunc)?;
                put(container.slot("resources").slot(side), resource, &amount);
            }
        }
    }
    Ok(())
}
