//! `template` overriders.

use vetbox_manifest::{Node, Object, quote};

use super::patch::decode;
use super::{container, imported, mapping_at, pod_spec, put, scaled};
use crate::condition::constant;
use crate::failure::{Outcome, mismatch};
use crate::reference::Surroundings;

pub fn apply(template: &Node, object: &mut Object, around: Surroundings) -> Outcome<()> {
    let (kind, operation) = (template["type"].text(), template["operation"].text());
    let payload = &template[kind];
    match kind {
        "annotations" | "labels" => metadata(template, object, around),
        _ if payload.is_null() => Ok(()),
        "resources" => resources(payload, operation, first_resources(object)?),
        "resourcesOversell" => oversell(payload, operation, first_resources(object)?),
        // Upstream writes these two straight under `spec`, whatever the kind.
        "tolerations" => tolerations(payload, operation, mapping_at(&mut object.root, &["spec"])?),
        _ => affinity(payload, operation, mapping_at(&mut object.root, &["spec"])?),
    }
}

/// The mapping under `key`, which is added if it is not there.
fn ensured<'n>(parent: &'n mut Node, key: &str) -> &'n mut Node {
    let slot = parent.slot(key);
    if !slot.is_map() {
        slot.value = Node::empty_map().value;
    }
    slot
}

fn metadata(template: &Node, object: &mut Object, around: Surroundings) -> Outcome<()> {
    let reference = &template["valueRef"];
    let referred = if reference.is_null() { None } else { around.read(reference, object)?.value };
    let map = ensured(object.root.slot("metadata"), template["type"].text());
    let (key, constant) = (decode(template["path"].text()), constant(&template["value"]));
    if template["operation"].text() == "remove" {
        map.remove(&key);
    } else if constant.is_map() {
        constant.entries().iter().for_each(|entry| put(map, &decode(&entry.key), &entry.value));
    } else if !constant.is_null() {
        put(map, &key, &as_text(&constant));
    } else if let Some(value) = referred {
        if value.as_str().is_none() {
            return mismatch(format!(
                "{} would be {}, not a string",
                quote(&key),
                value.type_name()
            ));
        }
        put(map, &key, &value);
    }
    Ok(())
}

fn as_text(scalar: &Node) -> Node {
    if scalar.as_str().is_some() { scalar.clone() } else { scalar.to_string().into() }
}

/// The resources of the first container, with `requests` and `limits` in place.
fn first_resources(object: &mut Object) -> Outcome<&mut Node> {
    let resources = ensured(container(pod_spec(object)?, 0)?, "resources");
    ensured(resources, "requests");
    ensured(resources, "limits");
    Ok(resources)
}

fn resources(wanted: &Node, operation: &str, resources: &mut Node) -> Outcome<()> {
    for side in ["requests", "limits"] {
        for amount in wanted[side].entries() {
            match operation {
                "remove" => _ = resources.slot(side).remove(&amount.key),
                _ => put(resources.slot(side), &amount.key, &as_text(&amount.value)),
            }
        }
    }
    Ok(())
}

/// Sets requests to the limits times the factors. Nothing happens, even for `remove`, unless some
/// factor is strictly between 0 and 1.
fn oversell(factors: &Node, operation: &str, resources: &mut Node) -> Outcome<()> {
    const FACTORS: [(&str, &str); 3] =
        [("cpuFactor", "cpu"), ("memoryFactor", "memory"), ("diskFactor", "ephemeral-storage")];
    let factor = |name: &str| factors[name].text().parse::<f64>().ok();
    if !FACTORS.iter().filter_map(|(name, _)| factor(name)).any(|it| 0.0 < it && it < 1.0) {
        return Ok(());
    }
    for (name, resource) in FACTORS {
        let Some(factor) = factor(name) else { continue };
        let limit = resources["limits"][resource].clone();
        let requests = resources.slot("requests");
        if operation == "remove" {
            requests.remove(resource);
        } else if resource == "cpu" && (limit.is_null() || as_text(&requests["cpu"]).text() == "0")
        {
            put(requests, resource, &"0".into());
        } else if !limit.is_null() {
            put(requests, resource, &scaled(resource, &limit, factor, f64::round)?);
        }
    }
    Ok(())
}

/// Puts the items of `new` at the head of `list`, one after the other.
fn prepend(list: &mut Node, new: &Node) {
    let items = new.items().iter().rev().map(imported).chain(list.items().iter().cloned());
    list.value = Node::list(items).value;
}

fn tolerations(wanted: &Node, operation: &str, spec: &mut Node) -> Outcome<()> {
    if spec["tolerations"].items().is_empty() {
        if operation != "remove" {
            put(spec, "tolerations", wanted);
        }
        return Ok(());
    }
    let list = spec.slot("tolerations");
    if operation == "add" {
        prepend(list, wanted);
        return Ok(());
    }
    let counterpart = |present: &Node| {
        wanted.items().iter().rev().find(|new| {
            let same = |field: &str| new[field].text() == present[field].text();
            let operator = new["operator"].text();
            same("key") && (operator == "Exists" || (operator == "Equal" && same("value")))
        })
    };
    let kept = list.items().iter().filter_map(|present| match counterpart(present) {
        Some(new) => (operation == "replace").then(|| imported(new)),
        None => Some(present.clone()),
    });
    list.value = Node::list(kept).value;
    Ok(())
}

fn affinity(wanted: &Node, operation: &str, spec: &mut Node) -> Outcome<()> {
    for group in wanted.entries() {
        for terms in group.value.entries().iter().filter(|terms| !terms.value.is_null()) {
            if operation == "remove" && spec["affinity"][&group.key].is_null() {
                continue;
            }
            let present = spec.slot("affinity").slot(&group.key);
            if operation == "remove" {
                if present.remove(&terms.key).is_none() {
                    return mismatch(format!(
                        "it has no spec.affinity.{}.{}",
                        &*group.key, &*terms.key
                    ));
                }
            } else if operation == "replace" || present[&terms.key].is_null() {
                put(present, &terms.key, &terms.value);
            } else if terms.value.is_list() {
                prepend(present.slot(&terms.key), &terms.value);
            } else {
                const INNER: &str = "nodeSelectorTerms";
                prepend(present.slot(&terms.key).slot(INNER), &terms.value[INNER]);
            }
        }
    }
    Ok(())
}
