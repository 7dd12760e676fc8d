//! Requests and limits.

use std::collections::{BTreeMap, BTreeSet};

use vetbox_manifest::{Field, Node, Quantity, quote};
use vetbox_sdk::suggest::did_you_mean;

use super::pod::Pod;
use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

pub const STANDARD: &[&str] = &["cpu", "memory", "ephemeral-storage"];

/// An amount in a resource list as the server holds it. Null is zero.
pub fn amount(node: &Node) -> Quantity {
    Quantity::from_node(node).unwrap_or_default().rounded_to_milli()
}

pub fn amounts(list: &Node) -> BTreeMap<&str, Quantity> {
    list.entries().iter().map(|entry| (entry.key.as_str(), amount(&entry.value))).collect()
}

/// Whether a resource comes from a device plugin or the like, and not from Kubernetes.
pub fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/")
}

pub fn may_overcommit(name: &str) -> bool {
    !is_extended(name) && !name.starts_with("hugepages-")
}

/// Checks the key of an entry. Without a domain it must be in `standard`, or name huge pages.
pub fn name(entry: &Field, standard: &[&str], findings: &mut Findings) {
    let name = entry.key();
    if standard.contains(&name) {
        return;
    }
    findings.key_name(entry, Name::Qualified);
    if Name::LabelValue.allows(name)
        && !name.is_empty()
        && !name.trim_start_matches("requests.").starts_with("hugepages-")
    {
        let help = did_you_mean(name, standard.iter().copied()).unwrap_or_else(|| {
            "an extended resource needs its domain, as in 'nvidia.com/gpu'".to_owned()
        });
        findings
            .key_error(
                entry,
                codes::UNSUPPORTED_VALUE,
                format!("{} is not a standard resource", quote(name)),
            )
            .help(help);
    }
}

pub fn not_negative(entry: &Field, whole: bool, findings: &mut Findings) -> Quantity {
    let amount = amount(entry);
    if amount.nanos() < 0 {
        findings.invalid(entry, "must not be negative");
    } else if whole && !amount.is_whole() {
        findings.invalid(entry, "must be a whole number");
    }
    amount
}

/// Checks the names and amounts of one list of a container's resources.
pub fn list(list: &Field, findings: &mut Findings) {
    for entry in list.each_keyed() {
        name(&entry, STANDARD, findings);
        let amount = not_negative(&entry, is_extended(entry.key()), findings);
        if let Some(size) = entry.key().strip_prefix("hugepages-") {
            let size = Quantity::parse(size).map_or(0, Quantity::nanos);
            if size <= 0 || amount.nanos() % size != 0 {
                findings.invalid(&entry, "must be a multiple of the page size");
            }
        } else if matches!(entry.key(), "memory" | "ephemeral-storage") {
            whole_bytes(&entry, amount, findings);
        }
    }
}

pub fn whole_bytes(entry: &Field, amount: Quantity, findings: &mut Findings) {
    if !amount.is_whole() {
        let message = format!("{} is not a whole number of bytes", findings.show(entry));
        findings
            .warning(entry, codes::INEFFECTIVE_VALUE, message)
            .help("'m' means a thousandth; use a whole number of 'Mi' or 'M'");
    }
}

pub fn of_container(resources: &Field, pod: &Pod, findings: &mut Findings) {
    requirements(resources, findings);
    let mut seen = BTreeSet::new();
    for claim in resources.field("claims").each() {
        let name = claim.field("name");
        findings.optional_name(&claim.field("request"), Name::DnsLabel);
        if findings.require(&name) && !pod.claims.contains(name.text()) {
            super::container::unknown(
                &name,
                "resourceClaims",
                pod.claims.iter().copied(),
                findings,
            );
        } else if !seen.insert((claim.node()["name"].text(), claim.node()["request"].text())) {
            findings.duplicate(&name);
        }
    }
}

fn requirements(resources: &Field, findings: &mut Findings) {
    let (limits, requests) = (resources.field("limits"), resources.field("requests"));
    list(&limits, findings);
    list(&requests, findings);
    let limit_of = if requests.is_set() { amounts(&limits) } else { BTreeMap::new() };
    for request in requests.each_keyed() {
        let (wanted, flexible) = (amount(&request), may_overcommit(request.key()));
        match limit_of.get(request.key()) {
            Some(limit) if wanted > *limit || (!flexible && wanted != *limit) => {
                let relation = if flexible { "must not exceed" } else { "must equal" };
                let message =
                    format!("{relation} the limit '{limit}', but is {}", findings.show(&request));
                findings.conflict(&request, &message);
            }
            None if !flexible => {
                findings.conflict(&request, "needs an equal limit, as it cannot be overcommitted");
            }
            _ => {}
        }
    }
    let mut names =
        limits.entries().iter().chain(requests.entries()).map(|entry| entry.key.as_str());
    if !names.clone().any(|name| matches!(name, "cpu" | "memory"))
        && names.any(|name| name.starts_with("hugepages-"))
    {
        findings.conflict(resources, "huge pages need a request or limit for cpu or memory too");
    }
}

/// The resources of a pod as a whole.
pub fn of_pod(resources: &Field, pod: &Pod, findings: &mut Findings) {
    requirements(resources, findings);
    findings.forbid_set(&resources.field("claims"), "for a whole pod");
    for side in ["requests", "limits"] {
        for entry in resources.field(side).each_keyed() {
            let name = entry.key();
            if !matches!(name, "cpu" | "memory") {
                if !name.starts_with("hugepages-") {
                    findings.key_error(
                        &entry,
                        codes::UNSUPPORTED_VALUE,
                        "a whole pod takes only cpu, memory and huge pages",
                    );
                }
                continue;
            }
            let each =
                pod.spec["containers"].items().iter().map(|c| amount(&c["resources"][side][name]));
            let needed = if side == "limits" { each.max() } else { each.reduce(Quantity::plus) };
            if let Some(needed) = needed.filter(|needed| *needed > amount(&entry)) {
                findings.conflict(
                    &entry,
                    &format!("must be at least '{needed}', to cover the pod's containers"),
                );
            }
        }
    }
}
