//! The controllers of long-running pods, and their disruption budgets.

use vetbox_manifest::{Field, Node, Value};

use super::{pod, selector, storage};
use crate::findings::Findings;
use crate::metadata;
use crate::names::Name;

pub fn replica_set(spec: &Field, findings: &mut Findings) {
    selector::of_workload(spec, findings);
    common(spec, findings);
}

pub fn replication_controller(spec: &Field, findings: &mut Findings) {
    let labels = spec.field("selector");
    metadata::labels(&labels, findings);
    selector::mismatch(spec, &Node::map([("matchLabels", labels.node().clone())]), findings);
    // The selector defaults to the template's labels.
    if spec["template"]["metadata"]["labels"].entries().is_empty() {
        findings.require(&labels);
    }
    common(spec, findings);
}

fn common(spec: &Field, findings: &mut Findings) {
    findings.at_least(&spec.field("replicas"), 0);
    findings.at_least(&spec.field("minReadySeconds"), 0);
    let template = spec.field("template");
    pod::template(&template, &spec["volumeClaimTemplates"], findings);
    let pod = template.field("spec");
    let restart = pod.field("restartPolicy");
    if matches!(restart.text(), "OnFailure" | "Never") {
        findings
            .invalid(&restart, "must be 'Always'")
            .help("use a Job for a pod that runs to its end");
    }
    findings
        .forbid_set(&pod.field("activeDeadlineSeconds"), "in a pod that is meant to keep running");
}

pub fn deployment(spec: &Field, findings: &mut Findings) {
    replica_set(spec, findings);
    findings.at_least(&spec.field("revisionHistoryLimit"), 0);
    let (deadline, ready) = (spec.field("progressDeadlineSeconds"), spec.field("minReadySeconds"));
    if deadline.as_i64().unwrap_or(600) <= ready.as_i64().unwrap_or(0) {
        let field = if deadline.is_set() { deadline } else { ready };
        findings.conflict(
            &field,
            "progressDeadlineSeconds (600 by default) must be greater than minReadySeconds",
        );
    }
    let strategy = spec.field("strategy");
    findings.optional_choice(&strategy.field("type"), &["RollingUpdate", "Recreate"]);
    let rolling = strategy.field("rollingUpdate");
    if strategy["type"].text() == "Recreate" {
        return findings.forbid_set(&rolling, "when type is 'Recreate'");
    }
    let unavailable = rolling.field("maxUnavailable");
    let amounts =
        (share(&unavailable, true, findings), share(&rolling.field("maxSurge"), false, findings));
    if amounts == (Some(0), Some(0)) {
        findings.conflict(&unavailable, "cannot be 0 when maxSurge is 0");
    }
}

pub fn daemon_set(spec: &Field, findings: &mut Findings) {
    replica_set(spec, findings);
    findings.at_least(&spec.field("revisionHistoryLimit"), 0);
    let strategy = spec.field("updateStrategy");
    findings.optional_choice(&strategy.field("type"), &["RollingUpdate", "OnDelete"]);
    if strategy["type"].text() == "OnDelete" {
        return;
    }
    let rolling = strategy.field("rollingUpdate");
    let (unavailable, surge) = (rolling.field("maxUnavailable"), rolling.field("maxSurge"));
    match (
        share(&unavailable, true, findings).unwrap_or(1),
        share(&surge, true, findings).unwrap_or(0),
    ) {
        (0, 0) => {
            findings.conflict(&unavailable, "cannot be 0 when maxSurge is 0");
        }
        (1.., 1..) => {
            findings.conflict(&surge, "must be 0 unless maxUnavailable (1 by default) is 0");
        }
        _ => {}
    }
}

pub fn stateful_set(spec: &Field, old: &Node, findings: &mut Findings) {
    replica_set(spec, findings);
    findings.optional_choice(&spec.field("podManagementPolicy"), &["OrderedReady", "Parallel"]);
    findings.at_least(&spec.field("ordinals").field("start"), 0);
    let strategy = spec.field("updateStrategy");
    findings.optional_choice(&strategy.field("type"), &["RollingUpdate", "OnDelete"]);
    findings.at_least(&strategy.field("rollingUpdate").field("partition"), 0);
    if strategy["type"].text() == "OnDelete" {
        findings.forbid_set(&strategy.field("rollingUpdate"), "when type is 'OnDelete'");
    }
    for event in ["whenDeleted", "whenScaled"] {
        findings.optional_choice(
            &spec.field("persistentVolumeClaimRetentionPolicy").field(event),
            &["Retain", "Delete"],
        );
    }
    // These cannot change, so an update may keep what older releases let in.
    if old.is_null() {
        findings.optional_name(&spec.field("serviceName"), Name::DnsLabel);
        for claim in spec.field("volumeClaimTemplates").each() {
            findings.name(&claim.field("metadata").field("name"), Name::DnsLabel);
            storage::claim(&claim.field("spec"), findings);
        }
    }
}

pub fn disruption_budget(spec: &Field, findings: &mut Findings) {
    if let Some(name) = findings.at_most_one(spec, &["minAvailable", "maxUnavailable"]) {
        share(&spec.field(name), true, findings);
    }
    selector::check(&spec.field("selector"), findings);
    findings.choice_if_set(
        &spec.field("unhealthyPodEvictionPolicy"),
        &["IfHealthyBudget", "AlwaysAllow"],
    );
}

/// Checks a number of pods or a percentage, which may be `capped` at 100, and gives its number.
fn share(field: &Field, capped: bool, findings: &mut Findings) -> Option<i64> {
    let Value::String(text) = &field.value else {
        findings.at_least(field, 0);
        return field.as_i64();
    };
    let Some(digits) =
        text.strip_suffix('%').filter(|n| !n.is_empty() && n.bytes().all(|b| b.is_ascii_digit()))
    else {
        findings
            .invalid(field, "must be a number or a percentage")
            .help("write 1 without quotes, or '25%'");
        return None;
    };
    let percent = digits.parse().unwrap_or(i64::MAX);
    if capped && percent > 100 {
        findings.invalid(field, "must be at most 100%");
    }
    Some(percent)
}
