//! Override rules, applied to a copy of the object.

mod origin;
mod patch;
mod template;

pub use patch::MOST_SEGMENTS;
use vetbox_manifest::{Node, Object, Quantity, Span};

use crate::admission::RAW_CUE;
use crate::failure::{Failure, Outcome, mismatch};
use crate::reference::Surroundings;

/// Why a part of a rule was not applied, and the nearest place in the object.
pub struct Stopped {
    pub failure: Failure,
    pub place: Span,
}

/// Applies one rule's overriders in the API reference's order: `template`, `cue`, `plaintext` and
/// `origin`. A failure ends only its own part; the later parts still run, and nothing is undone.
pub fn apply(overriders: &Node, object: &mut Object, around: Surroundings) -> Vec<Stopped> {
    let mut stops = Vec::new();
    let mut stop = |failure: Failure, place: Span| stops.push(Stopped { failure, place });
    if let Err(failure) = template::apply(&overriders["template"], object, around) {
        stop(failure, Span::NONE);
    }
    if !overriders["cue"].text().is_empty() {
        stop(RAW_CUE, Span::NONE);
    }
    for step in overriders["plaintext"].items() {
        let (operation, pointer) = (step["op"].text(), step["path"].text());
        if let Err(failure) = patch::apply(&mut object.root, operation, pointer, &step["value"]) {
            stop(failure, patch::place(&object.root, pointer));
            break;
        }
    }
    let mut origins = overriders["origin"].items().iter();
    if let Err(failure) = origins.try_for_each(|rule| origin::apply(rule, object)) {
        stop(failure, Span::NONE);
    }
    stops
}

/// A policy's value, without the places that it had in the policy's file.
fn imported(value: &Node) -> Node {
    value.clone().placed_at(Span::NONE)
}

/// Sets a key. Findings on it stay on the line of the value that it replaces.
fn put(map: &mut Node, key: &str, value: &Node) {
    let slot = map.slot(key);
    *slot = Node { span: slot.span, ..imported(value) };
}

/// The mapping at the end of `keys`.
fn mapping_at<'n>(root: &'n mut Node, keys: &[&str]) -> Outcome<&'n mut Node> {
    match keys.iter().try_fold(root, |node, key| node.get_mut(key)) {
        Some(node) if node.is_map() => Ok(node),
        _ => mismatch(format!("it has no {}", keys.join("."))),
    }
}

/// The pod's spec, in a Pod or in a workload's template.
fn pod_spec(object: &mut Object) -> Outcome<&mut Node> {
    let keys: &[&str] =
        if object.kind() == "Pod" { &["spec"] } else { &["spec", "template", "spec"] };
    mapping_at(&mut object.root, keys)
}

fn container(pod_spec: &mut Node, index: i64) -> Outcome<&mut Node> {
    let containers = pod_spec.get_mut("containers").and_then(Node::items_mut);
    match containers.and_then(|all| all.get_mut(usize::try_from(index).ok()?)) {
        Some(container) => Ok(container),
        None => mismatch(format!("it has no container {index}")),
    }
}

/// An amount of a resource times `factor`, as the API server would spell it.
fn scaled(resource: &str, amount: &Node, factor: f64, round: fn(f64) -> f64) -> Outcome<Node> {
    let Some(amount) = Quantity::from_node(amount) else {
        return mismatch(format!("its amount of {} is not a quantity", resource.escape_debug()));
    };
    let (per_unit, suffix) = if resource == "cpu" { (1000.0, "m") } else { (1.0, "") };
    let text = format!("{}{suffix}", round((amount.as_f64() * per_unit).round() * factor));
    Ok(Quantity::parse(&text).map_or(text, |quantity| quantity.to_string()).into())
}
