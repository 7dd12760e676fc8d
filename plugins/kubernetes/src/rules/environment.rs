//! Environment variables, and the downward API that volumes share with them.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Quantity, quote};

use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

const ENV_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
pub const VOLUME_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "metadata.labels",
    "metadata.annotations",
];
const RESOURCES: &[&str] = &[
    "limits.cpu",
    "limits.memory",
    "limits.ephemeral-storage",
    "requests.cpu",
    "requests.memory",
    "requests.ephemeral-storage",
];

pub fn variables(variables: &Field, findings: &mut Findings) {
    let mut seen = BTreeSet::new();
    for variable in variables.each() {
        let (field, name) = (variable.field("name"), variable.node()["name"].text());
        findings.name(&field, Name::EnvVar);
        // A value that builds on the earlier one hides nothing.
        if !seen.insert(name)
            && !name.is_empty()
            && !variable["value"].text().contains(&format!("$({name})"))
        {
            let message = format!("hides an earlier definition of {}", quote(name));
            findings.warning(&field, codes::INEFFECTIVE_VALUE, message).help("remove one of them");
        }
        let source = variable.field("valueFrom");
        if source.is_set() {
            value_source(&source, findings);
            if !variable["value"].text().is_empty() {
                findings.forbid_set(&source, "together with 'value'");
            }
        }
    }
}

fn value_source(source: &Field, findings: &mut Findings) {
    match findings
        .exactly_one(source, &["fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef"])
    {
        Some("fieldRef") => pod_field(&source.field("fieldRef"), ENV_FIELDS, findings),
        Some("resourceFieldRef") => resource_field(&source.field("resourceFieldRef"), findings),
        Some(kind) => {
            let reference = source.field(kind);
            findings.name(&reference.field("name"), Name::Subdomain);
            findings.name(&reference.field("key"), Name::DataKey);
        }
        None => {}
    }
}

pub fn sources(sources: &Field, findings: &mut Findings) {
    for source in sources.each() {
        findings.optional_name(&source.field("prefix"), Name::EnvVar);
        if let Some(kind) = findings.exactly_one(&source, &["configMapRef", "secretRef"]) {
            let reference = source.field(kind);
            let name = reference.field("name");
            if !Name::Subdomain.allows_prefix(name.text()) {
                findings.name(&name, Name::Subdomain);
            }
        }
    }
}

/// A `fieldRef`, which may name one of the `allowed` fields, or one label or annotation.
pub fn pod_field(reference: &Field, allowed: &[&str], findings: &mut Findings) {
    findings.optional_choice(&reference.field("apiVersion"), &["v1"]);
    let path = reference.field("fieldPath");
    let (key, rule) = match path.text().strip_suffix("']").and_then(|text| text.split_once("['")) {
        Some(("metadata.labels", key)) => (key, Name::Qualified),
        Some(("metadata.annotations", key)) => (key, Name::AnnotationKey),
        // An old name of `spec.nodeName`.
        _ if path.text() == "spec.host" && allowed.contains(&"spec.nodeName") => return,
        _ => return findings.choice(&path, allowed),
    };
    if !rule.allows(key) {
        findings.bad_name(&path, path.span(), key, rule);
    }
}

pub fn resource_field(reference: &Field, findings: &mut Findings) {
    let (resource, divisor) = (reference.field("resource"), reference.field("divisor"));
    if !["limits.hugepages-", "requests.hugepages-"]
        .iter()
        .any(|prefix| resource.text().starts_with(prefix))
    {
        findings.choice(&resource, RESOURCES);
    }
    let Some(unit) = Quantity::from_node(&divisor).filter(|unit| unit.nanos() != 0) else { return };
    let allowed: &[&str] = match resource.text().ends_with(".cpu") {
        true => &["1m", "1"],
        false => {
            &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"]
        }
    };
    if !allowed.contains(&unit.to_string().as_str()) {
        findings.invalid(&divisor, &format!("must be {}", super::assert::choices(allowed)));
    }
}
