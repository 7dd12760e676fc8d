//! Override rules whose shape is right, but which cannot work.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Quantity};

use super::Gravity::{Doubtful, Invalid, UpstreamDiffers};
use super::Problems;
use super::selectors::check_reference;
use super::shape::check_word;
use crate::number::Number;
use crate::overrides::MOST_SEGMENTS;

pub fn check(rule: &Field, out: &mut Problems) {
    let overriders = rule.field("overriders");
    let [template, plaintext, origins] =
        ["template", "plaintext", "origin"].map(|it| overriders.field(it));
    if template.is_set() {
        check_template(&template, out);
    }
    plaintext.each().for_each(|step| check_patch(&step, out));
    check_origins(&origins, out);
    if plaintext.is_set() && origins.is_set() {
        let problem = "is skipped by the webhook beside 'origin'";
        out.add(UpstreamDiffers, &plaintext, problem, "move it to a rule of its own");
    }
}

fn check_patch(step: &Field, out: &mut Problems) {
    let (path, value) = (step.field("path"), step.field("value"));
    if !path.text().starts_with('/') {
        out.add(Invalid, &path, "is not a JSON Pointer", "write a path such as '/spec/replicas'");
    } else if path.text().matches('/').count() > MOST_SEGMENTS {
        out.add(Invalid, &path, &format!("has more than {MOST_SEGMENTS} segments"), "shorten it");
    }
    if step["op"].text() != "remove" && step.get("value").is_none() {
        out.add(Doubtful, &value, "is missing, so null is written", "add it");
    }
}

fn check_template(template: &Field, out: &mut Problems) {
    let kind = template["type"].text();
    if matches!(kind, "annotations" | "labels") {
        return check_metadata(template, out);
    }
    let payload = template.field(kind);
    if !payload.is_set() {
        out.add(Doubtful, &payload, "is missing, so the rule does nothing", "add it");
    } else if kind == "resources" {
        check_amounts(&payload, out);
        for side in ["requests", "limits"].map(|side| payload.field(side)) {
            let is_fraction =
                |it: &Field| Quantity::from_node(it).is_some_and(|it| it.as_i64().is_none());
            for amount in side.each_keyed().filter(is_fraction) {
                out.add(
                    UpstreamDiffers,
                    &amount,
                    "is rounded up to whole units by the webhook",
                    "use 'plaintext'",
                );
            }
        }
    } else if kind == "resourcesOversell" {
        check_factors(&payload, out);
        let mut factors = payload.each_keyed().filter_map(|it| Number::parse(it.text()));
        if !factors.any(|factor| 0.0 < factor.rough && factor.rough < 1.0) {
            out.add(
                Doubtful,
                &payload,
                "has no factor between 0 and 1, so the rule does nothing",
                "give one",
            );
        }
    }
}

fn check_metadata(template: &Field, out: &mut Problems) {
    let [key, value, reference] = ["path", "value", "valueRef"].map(|name| template.field(name));
    let (removes, map) = (template["operation"].text() == "remove", value.field("stringMap"));
    if reference.is_set() {
        check_reference(&reference, out);
    }
    if key.text().is_empty() && removes {
        out.add(Doubtful, &key, "is missing, so nothing is removed", "give the key");
    } else if !map.is_set() {
        out.require(&key, "give the key, or a 'value.stringMap'");
    }
    if !removes && !value.is_set() && !reference.is_set() {
        out.add(Doubtful, &value, "is missing, so nothing is set", "add 'value' or 'valueRef'");
    }
    let problem = "has a slash in the key, which the webhook does not escape";
    if key.text().contains('/') {
        out.add(UpstreamDiffers, &key, problem, "write the slash as '~1'");
    }
    for entry in map.each_keyed().filter(|entry| entry.key().contains('/')) {
        out.add_at(entry.key_span(), UpstreamDiffers, &entry, problem, "write the slash as '~1'");
    }
}

fn check_amounts(resources: &Field, out: &mut Problems) {
    for side in ["requests", "limits"].map(|side| resources.field(side)) {
        for amount in side.each_keyed().filter(|amount| Quantity::from_node(amount).is_none()) {
            out.add(Invalid, &amount, "is not a quantity", "write one such as '500m' or '128Mi'");
        }
    }
}

fn check_factors(factors: &Field, out: &mut Problems) {
    for factor in
        factors.each_keyed().filter(|it| it.is_set() && Number::parse(it.text()).is_none())
    {
        out.add(Invalid, &factor, "is not a number", "write one such as \"0.5\"");
    }
}

fn check_origins(origins: &Field, out: &mut Problems) {
    let mut sized = BTreeSet::new();
    for origin in origins.each() {
        let (kind, container) =
            (origin.field("type"), origin["containerCount"].as_i64().unwrap_or(0));
        check_amounts(&origin.field("resourceRequirements"), out);
        origin.field("resourcesOversell").each_keyed().for_each(|side| check_factors(&side, out));
        origin.field("tolerations").each().for_each(|it| check_toleration(&it, out));
        if kind.text().starts_with("resource") {
            let oversells = kind.text() == "resourceOversell";
            sized.insert((container, oversells));
            if sized.contains(&(container, !oversells)) {
                let problem =
                    format!("both sets and oversells the resources of container {container}");
                out.add(Invalid, &kind, &problem, "keep one of the two");
            }
        }
    }
}

/// The webhook holds the tolerations of `origin` to Kubernetes' own rules.
fn check_toleration(toleration: &Field, out: &mut Problems) {
    let [operator, effect] = ["operator", "effect"].map(|name| toleration.field(name));
    for (field, words) in
        [(operator, "Equal Exists"), (effect, "NoSchedule PreferNoSchedule NoExecute")]
    {
        if !field.text().is_empty() {
            check_word(&field, words, Invalid, out);
        }
    }
    let exists = operator.text() == "Exists";
    if exists && !toleration["value"].text().is_empty() {
        out.add(Invalid, &toleration.field("value"), "must be empty with 'Exists'", "remove it");
    } else if !exists {
        out.require(&toleration.field("key"), "add it, or use the operator 'Exists'");
    }
    if !toleration["tolerationSeconds"].is_null() && effect.text() != "NoExecute" {
        out.add(Invalid, &effect, "must be 'NoExecute' with 'tolerationSeconds'", "change it");
    }
}
