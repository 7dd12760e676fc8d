//! Small kinds that configure the cluster.

use vetbox_manifest::Field;

use super::{resources, scheduling};
use crate::findings::Findings;
use crate::metadata;
use crate::names::Name;

pub fn namespace(spec: &Field, findings: &mut Findings) {
    let finalizers = spec.field("finalizers");
    finalizers.each().for_each(|finalizer| findings.name(&finalizer, Name::Qualified));
    super::standard_finalizers(&finalizers, findings);
}

pub fn priority_class(root: &Field, findings: &mut Findings) {
    let metadata = root.field("metadata");
    let name = metadata.field("name");
    match name.text() {
        "system-cluster-critical" | "system-node-critical" => {}
        text if text.starts_with("system-") => {
            findings.invalid(&name, "must not start with 'system-'");
        }
        _ => findings.at_most(&root.field("value"), 1_000_000_000),
    }
    findings.choice_if_set(&root.field("preemptionPolicy"), &["PreemptLowerPriority", "Never"]);
}

pub fn runtime_class(root: &Field, findings: &mut Findings) {
    findings.name(&root.field("handler"), Name::DnsLabel);
    resources::list(&root.field("overhead").field("podFixed"), findings);
    let scheduling = root.field("scheduling");
    metadata::labels(&scheduling.field("nodeSelector"), findings);
    scheduling::tolerations(&scheduling.field("tolerations"), findings);
}

pub fn lease(spec: &Field, findings: &mut Findings) {
    findings.at_least(&spec.field("leaseDurationSeconds"), 1);
    findings.at_least(&spec.field("leaseTransitions"), 0);
}

pub fn api_service(root: &Field, findings: &mut Findings) {
    let (metadata, spec) = (root.field("metadata"), root.field("spec"));
    let (group, version) = (spec.field("group"), spec.field("version"));
    let expected = format!("{}.{}", version.text(), group.text());
    if metadata["name"].text() != expected {
        findings.invalid(&metadata.field("name"), "must be spec.version, a dot and spec.group");
    }
    findings.optional_name(&group, Name::Subdomain);
    findings.name(&version, Name::ServiceLabel);
    findings.required_between(&spec.field("groupPriorityMinimum"), 1, 20000);
    findings.required_between(&spec.field("versionPriority"), 1, 1000);
    let (service, skip) = (spec.field("service"), spec.field("insecureSkipTLSVerify"));
    if !service.is_set() {
        findings.forbid(&spec.field("caBundle"), "without a service");
        return findings.forbid(&skip, "without a service");
    }
    findings.require_all(&service, &["name", "namespace"]);
    findings.between(&service.field("port"), 1, 65535);
    if !spec["caBundle"].text().is_empty() {
        findings.forbid(&skip, "together with 'caBundle'");
    }
}
