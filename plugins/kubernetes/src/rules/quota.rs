//! ResourceQuotas and LimitRanges.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Quantity};

use super::{resources, selector};
use crate::findings::Findings;
use crate::names::Name;

/// What a quota can limit without a domain: compute resources, then storage, then counts of objects.
const QUOTAS: &[&str] = &[
    "cpu",
    "memory",
    "requests.cpu",
    "requests.memory",
    "limits.cpu",
    "limits.memory",
    "ephemeral-storage",
    "requests.ephemeral-storage",
    "limits.ephemeral-storage",
    "requests.storage",
    "pods",
    "configmaps",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
];
// These two cut `QUOTAS` by position, so a name added there may move the cuts.
const COMPUTE: &[&str] = QUOTAS.split_at(6).0;
const COUNTS: &[&str] = QUOTAS.split_at(10).1;
const SCOPES: &[&str] = &[
    "BestEffort",
    "NotBestEffort",
    "Terminating",
    "NotTerminating",
    "CrossNamespacePodAffinity",
    "PriorityClass",
    "VolumeAttributesClass",
];

pub fn resource_quota(spec: &Field, findings: &mut Findings) {
    let hard = spec.field("hard");
    for entry in hard.each_keyed() {
        resources::name(&entry, QUOTAS, findings);
        let name = entry.key();
        let whole = COUNTS.contains(&name)
            || (resources::is_extended(name) && !name.starts_with("requests."));
        resources::not_negative(&entry, whole, findings);
    }
    let standard: Vec<&str> =
        hard.each_keyed().map(|entry| entry.key()).filter(|name| QUOTAS.contains(name)).collect();
    let mut seen = BTreeSet::new();
    spec.field("scopes").each().for_each(|item| scope(&item, &standard, &mut seen, findings));
    seen.clear();
    for term in spec.field("scopeSelector").field("matchExpressions").each() {
        let name = term.field("scopeName");
        scope(&name, &standard, &mut seen, findings);
        let operators: &[&str] = if name.text().ends_with("Class") {
            &["In", "NotIn", "Exists", "DoesNotExist"]
        } else {
            &["Exists"]
        };
        findings.choice(&term.field("operator"), operators);
        selector::operands(&term, findings);
    }
}

fn scope(
    scope: &Field,
    limited: &[&str],
    seen: &mut BTreeSet<&'static str>,
    findings: &mut Findings,
) {
    let Some(&name) = SCOPES.iter().find(|name| **name == scope.text()) else {
        return findings.choice(scope, SCOPES);
    };
    let applies = |resource: &str| match name {
        "BestEffort" => resource == "pods",
        "VolumeAttributesClass" => {
            matches!(resource, "persistentvolumeclaims" | "requests.storage")
        }
        _ => resource == "pods" || COMPUTE.contains(&resource),
    };
    if let Some(resource) = limited.iter().find(|resource| !applies(resource)) {
        findings.conflict(scope, &format!("'{name}' does not apply to '{resource}'"));
    }
    let opposite = name.strip_prefix("Not").map_or_else(|| format!("Not{name}"), String::from);
    if seen.contains(opposite.as_str()) {
        findings.conflict(scope, &format!("'{name}' contradicts '{opposite}'"));
    }
    seen.insert(name);
}

pub fn limit_range(spec: &Field, findings: &mut Findings) {
    let limits = spec.field("limits");
    findings.unique_by(&limits, "type");
    for limit in limits.each() {
        let kind = limit.field("type");
        match kind.text().contains('/') {
            true => findings.name(&kind, Name::Qualified),
            false => findings.choice(&kind, &["Container", "Pod", "PersistentVolumeClaim"]),
        }
        if kind.text() == "Pod" {
            ["default", "defaultRequest"]
                .iter()
                .for_each(|name| findings.forbid(&limit.field(name), "when type is 'Pod'"));
        }
        if kind.text() == "PersistentVolumeClaim"
            && limit["min"].get("storage").is_none()
            && limit["max"].get("storage").is_none()
        {
            findings
                .missing(&limit.field("max").field("storage"))
                .help("a limit on claims needs a min or max for 'storage'");
        }
        for list in ["min", "defaultRequest", "default", "max", "maxLimitRequestRatio"] {
            for entry in limit.field(list).each_keyed() {
                match kind.text() {
                    "Container" | "Pod" => resources::name(&entry, resources::STANDARD, findings),
                    _ if entry.key() == "storage" => {}
                    _ => resources::name(&entry, QUOTAS, findings),
                }
            }
        }
        bounds(&limit, findings);
    }
}

/// The amounts of each resource must rise from `min` to `max`.
fn bounds(limit: &Field, findings: &mut Findings) {
    const RISING: [&str; 4] = ["min", "defaultRequest", "default", "max"];
    let amounts = RISING.map(|name| resources::amounts(&limit[name]));
    for (index, list) in RISING.iter().enumerate() {
        for entry in limit.field(list).each_keyed() {
            let exceeds = |upper: &usize| {
                amounts[*upper]
                    .get(entry.key())
                    .is_some_and(|bound| resources::amount(&entry) > *bound)
            };
            if let Some(upper) = (index + 1..RISING.len()).find(exceeds) {
                findings.conflict(&entry, &format!("must not exceed its '{}'", RISING[upper]));
            }
        }
    }
    for entry in limit.field("maxLimitRequestRatio").each_keyed() {
        let ratio = resources::amount(&entry);
        let range = amounts[0].get(entry.key()).zip(amounts[3].get(entry.key()));
        let too_wide = range
            .is_some_and(|(min, max)| ratio.as_f64() > max.as_f64() / min.as_f64() * (1.0 + 1e-9));
        if ratio < Quantity::from(1) || too_wide {
            findings.invalid(&entry, "must be from 1 to max divided by min");
        }
    }
}
