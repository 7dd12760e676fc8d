//! HorizontalPodAutoscalers, in both versions.

use vetbox_manifest::{Field, Node, Quantity};

use crate::findings::Findings;
use crate::names::Name;

const METRIC_TYPES: &[&str] = &["Resource", "ContainerResource", "Pods", "Object", "External"];
const METRIC_FIELDS: &[&str] = &["resource", "containerResource", "pods", "object", "external"];

pub fn check(spec: &Field, old: &Node, findings: &mut Findings) {
    let (least, most) = (spec.field("minReplicas"), spec.field("maxReplicas"));
    findings
        .at_least(&least, old["spec"]["minReplicas"].as_i64().map_or(1, |before| before.min(1)));
    if findings.require(&most) && most.as_i64() < least.as_i64().max(Some(1)) {
        findings.invalid(
            &most,
            &format!("must be at least minReplicas ({})", least.as_i64().unwrap_or(1)),
        );
    }
    findings.at_least(&spec.field("targetCPUUtilizationPercentage"), 1);
    let target = spec.field("scaleTargetRef");
    reference(&target, findings);
    let version = target.field("apiVersion");
    let is_kept =
        !old.is_null() && old["spec"]["scaleTargetRef"]["apiVersion"].text() == version.text();
    let has_group = version
        .text()
        .split_once('/')
        .is_some_and(|(group, rest)| !group.is_empty() && !rest.contains('/'));
    if !has_group && target["kind"].text() != "ReplicationController" && !is_kept {
        findings.invalid(&version, "must name a group and version").help("write it like 'apps/v1'");
    }
    spec.field("metrics").each().for_each(|item| metric(&item, findings));
    for direction in ["scaleUp", "scaleDown"] {
        scaling(&spec.field("behavior").field(direction), findings);
    }
}

fn reference(reference: &Field, findings: &mut Findings) {
    findings.name(&reference.field("kind"), Name::PathSegment);
    findings.name(&reference.field("name"), Name::PathSegment);
}

fn metric(metric: &Field, findings: &mut Findings) {
    findings.choice(&metric.field("type"), METRIC_TYPES);
    findings.at_most_one(metric, METRIC_FIELDS);
    let Some(index) = METRIC_TYPES.iter().position(|name| *name == metric["type"].text()) else {
        return;
    };
    let source = metric.field(METRIC_FIELDS[index]);
    if !findings.require_set(&source) {
        return;
    }
    let target = source.field("target");
    findings.choice(&target.field("type"), &["Utilization", "Value", "AverageValue"]);
    findings.at_least(&target.field("averageUtilization"), 1);
    for amount in [target.field("value"), target.field("averageValue")] {
        if Quantity::from_node(&amount).is_some_and(|amount| amount.nanos() <= 0) {
            findings.invalid(&amount, "must be positive");
        }
    }
    if matches!(source.key(), "resource" | "containerResource") {
        findings.require(&source.field("name"));
        findings.exactly_one(&target, &["averageUtilization", "averageValue"]);
    } else {
        findings.name(&source.field("metric").field("name"), Name::PathSegment);
    }
    match source.key() {
        "containerResource" => findings.name(&source.field("container"), Name::DnsLabel),
        "pods" => {
            findings.require_set(&target.field("averageValue"));
        }
        "external" => {
            findings.exactly_one(&target, &["value", "averageValue"]);
        }
        "object" => {
            reference(&source.field("describedObject"), findings);
            if target["value"].is_null() {
                findings.exactly_one(&target, &["value", "averageValue"]);
            }
        }
        _ => {}
    }
}

fn scaling(rules: &Field, findings: &mut Findings) {
    findings.between(&rules.field("stabilizationWindowSeconds"), 0, 3600);
    findings.choice_if_set(&rules.field("selectPolicy"), &["Max", "Min", "Disabled"]);
    let policies = rules.field("policies");
    if policies.is_set() {
        findings.require(&policies);
    }
    for policy in policies.each() {
        findings.choice(&policy.field("type"), &["Pods", "Percent"]);
        findings.required_between(&policy.field("value"), 1, i32::MAX.into());
        findings.required_between(&policy.field("periodSeconds"), 1, 1800);
    }
}
