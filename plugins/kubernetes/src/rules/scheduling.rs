//! Where a pod may run: node selectors, affinity, tolerations and spread.

use std::collections::BTreeSet;

use vetbox_manifest::Field;

use super::selector;
use crate::findings::Findings;
use crate::names::Name;
use crate::{codes, metadata};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

pub fn node_selector(labels: &Field, findings: &mut Findings) {
    metadata::labels(labels, findings);
    for label in labels.each_keyed() {
        let successor = match label.key() {
            "beta.kubernetes.io/arch" => "kubernetes.io/arch",
            "beta.kubernetes.io/os" => "kubernetes.io/os",
            "beta.kubernetes.io/instance-type" => "node.kubernetes.io/instance-type",
            "failure-domain.beta.kubernetes.io/region" => "topology.kubernetes.io/region",
            "failure-domain.beta.kubernetes.io/zone" => "topology.kubernetes.io/zone",
            "node-role.kubernetes.io/master" => "node-role.kubernetes.io/control-plane",
            _ => continue,
        };
        findings.deprecated(&label, &format!("use '{successor}'"));
    }
}

pub fn affinity(affinity: &Field, findings: &mut Findings) {
    let nodes = affinity.field("nodeAffinity");
    selector::of_nodes(&nodes.field(REQUIRED), findings);
    for term in nodes.field(PREFERRED).each() {
        weight(&term, findings);
        selector::node_term(&term.field("preference"), false, findings);
    }
    for name in ["podAffinity", "podAntiAffinity"] {
        let pods = affinity.field(name);
        pods.field(REQUIRED).each().for_each(|term| pod_term(&term, findings));
        for term in pods.field(PREFERRED).each() {
            weight(&term, findings);
            pod_term(&term.field("podAffinityTerm"), findings);
        }
    }
}

fn weight(term: &Field, findings: &mut Findings) {
    findings.required_between(&term.field("weight"), 1, 100);
}

fn pod_term(term: &Field, findings: &mut Findings) {
    pod_selector(term, findings);
    selector::check(&term.field("namespaceSelector"), findings);
    term.field("namespaces").each().for_each(|namespace| findings.name(&namespace, Name::DnsLabel));
    findings.name(&term.field("topologyKey"), Name::Qualified);
}

/// The `labelSelector` of an affinity term or spread constraint, and the keys that add to it.
fn pod_selector(term: &Field, findings: &mut Findings) {
    let labels = term.field("labelSelector");
    selector::check(&labels, findings);
    if !labels.is_set() && term.is_set() {
        findings
            .warning(term, codes::INEFFECTIVE_VALUE, "matches no pod without a labelSelector")
            .help("add one");
    }
    for list in ["matchLabelKeys", "mismatchLabelKeys"] {
        let keys = term.field(list);
        keys.each().for_each(|key| findings.name(&key, Name::Qualified));
        if !labels.is_set() {
            findings.forbid(&keys, "without a labelSelector");
        }
    }
    let unwanted: BTreeSet<&str> =
        term["mismatchLabelKeys"].items().iter().map(|key| key.text()).collect();
    for key in term.field("matchLabelKeys").each().filter(|key| unwanted.contains(key.text())) {
        findings.conflict(&key, "is in mismatchLabelKeys too");
    }
}

pub fn tolerations(tolerations: &Field, findings: &mut Findings) {
    for toleration in tolerations.each() {
        let [key, operator, value, effect] =
            ["key", "operator", "value", "effect"].map(|name| toleration.field(name));
        findings.optional_name(&key, Name::Qualified);
        findings.optional_choice(&operator, &["Equal", "Exists"]);
        findings.optional_choice(&effect, &["NoSchedule", "PreferNoSchedule", "NoExecute"]);
        if operator.text() == "Exists" {
            findings.forbid(&value, "with the operator 'Exists'");
        } else if key.text().is_empty() {
            findings.conflict(&operator, "must be 'Exists' in a toleration without a key");
        } else {
            findings.optional_name(&value, Name::LabelValue);
        }
        if effect.text() != "NoExecute" && !toleration["tolerationSeconds"].is_null() {
            findings.conflict(&effect, "must be 'NoExecute' when tolerationSeconds is set");
        }
    }
}

pub fn spread(constraints: &Field, findings: &mut Findings) {
    let mut seen = BTreeSet::new();
    for constraint in constraints.each() {
        let [key, action, domains] =
            ["topologyKey", "whenUnsatisfiable", "minDomains"].map(|name| constraint.field(name));
        findings.required_between(&constraint.field("maxSkew"), 1, i32::MAX.into());
        findings.choice(&action, &["DoNotSchedule", "ScheduleAnyway"]);
        if findings.require(&key)
            && !seen.insert([key.key(), action.key()].map(|name| constraint.node()[name].text()))
        {
            findings.duplicate(&key);
        }
        findings.at_least(&domains, 1);
        if action.text() == "ScheduleAnyway" {
            findings.forbid_set(&domains, "unless whenUnsatisfiable is 'DoNotSchedule'");
        }
        for name in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
            findings.choice_if_set(&constraint.field(name), &["Honor", "Ignore"]);
        }
        pod_selector(&constraint, findings);
    }
}
