//! Pods and pod templates.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Node, quote};

use super::{address, container, resources, scheduling, security, volume};
use crate::findings::Findings;
use crate::names::Name;
use crate::{codes, metadata};

/// What the checks of a container need to know about its pod.
pub struct Pod<'a> {
    pub spec: &'a Node,
    pub volumes: volume::Volumes<'a>,
    /// The names of the pod's `resourceClaims`.
    pub claims: BTreeSet<&'a str>,
    pub grace_seconds: i64,
    pub host_network: bool,
    /// Whether `hostUsers` is false, which gives the pod a user namespace of its own.
    pub own_users: bool,
    pub never_restarts: bool,
    pub os: &'a str,
}

pub fn check(root: &Field, old: &Node, findings: &mut Findings) {
    let spec = root.field("spec");
    annotations(&root.field("metadata").field("annotations"), &spec, findings);
    pod_spec(&spec, Node::NULL, findings);
    for list in ["containers", "initContainers"] {
        for container in
            spec.field(list).each().filter(|c| c["image"].text().trim() != c["image"].text())
        {
            findings.invalid(&container.field("image"), "must not start or end with white space");
        }
    }
    if old.is_null() {
        findings.forbid(&spec.field("ephemeralContainers"), "when a pod is created");
        if !spec["schedulingGates"].items().is_empty() {
            findings.forbid(&spec.field("nodeName"), "while the pod has scheduling gates");
        }
    }
}

/// The name of a pod, or of an object whose pods are named after it.
pub fn host_name(name: &Field, findings: &mut Findings) {
    if !Name::DnsLabel.allows(name.text()) && Name::Subdomain.allows(name.text()) {
        let help = "use no dots and at most 63 characters";
        findings
            .warning(name, codes::INEFFECTIVE_VALUE, "does not make a proper host name for pods")
            .help(help);
    }
}

/// `claim_templates` are those of a StatefulSet, each of which adds a volume.
pub fn template(template: &Field, claim_templates: &Node, findings: &mut Findings) {
    let (metadata, spec) = (template.field("metadata"), template.field("spec"));
    metadata::labels(&metadata.field("labels"), findings);
    metadata::annotations(&metadata.field("annotations"), findings);
    annotations(&metadata.field("annotations"), &spec, findings);
    pod_spec(&spec, claim_templates, findings);
    findings.forbid(&spec.field("ephemeralContainers"), "in a pod template");
}

fn pod_spec(spec: &Field, claim_templates: &Node, findings: &mut Findings) {
    let node = spec.node();
    let pod = Pod {
        spec: node,
        volumes: volume::check_all(&spec.field("volumes"), claim_templates, findings),
        claims: node["resourceClaims"].items().iter().map(|claim| claim["name"].text()).collect(),
        // The server takes a negative period for one second.
        grace_seconds: node["terminationGracePeriodSeconds"]
            .as_i64()
            .map_or(30, |n| if n < 0 { 1 } else { n }),
        host_network: node["hostNetwork"].as_bool() == Some(true),
        own_users: node["hostUsers"].as_bool() == Some(false),
        never_restarts: node["restartPolicy"].text() == "Never",
        os: node["os"]["name"].text(),
    };
    container::check_all(spec, &pod, findings);
    security::of_pod(spec, &pod, findings);
    dns(spec, findings);
    // Most pods set few of these, so go by what is there.
    for entry in node.entries().iter().filter(|entry| !entry.value.is_null()) {
        let field = &spec.property(entry);
        match field.key() {
            "restartPolicy" => findings.optional_choice(field, &["Always", "OnFailure", "Never"]),
            "preemptionPolicy" => findings.choice(field, &["PreemptLowerPriority", "Never"]),
            "os" => findings.choice(&field.field("name"), &["linux", "windows"]),
            "serviceAccountName" | "nodeName" | "priorityClassName" => {
                findings.optional_name(field, Name::Subdomain)
            }
            "serviceAccount" if node["serviceAccountName"].text().is_empty() => {
                findings.optional_name(field, Name::Subdomain)
            }
            "runtimeClassName" => findings.name(field, Name::Subdomain),
            // A StatefulSet sets these itself.
            "hostname" | "subdomain" if findings.kind() != "StatefulSet" => {
                findings.optional_name(field, Name::DnsLabel)
            }
            "activeDeadlineSeconds" => findings.between(field, 1, i32::MAX.into()),
            "nodeSelector" => scheduling::node_selector(field, findings),
            "affinity" => scheduling::affinity(field, findings),
            "tolerations" => scheduling::tolerations(field, findings),
            "topologySpreadConstraints" => scheduling::spread(field, findings),
            "resources" => resources::of_pod(field, &pod, findings),
            "overhead" => resources::list(field, findings),
            "resourceClaims" => resource_claims(field, findings),
            "hostAliases" => host_aliases(field, findings),
            "imagePullSecrets" => pull_secrets(field, findings),
            "readinessGates" => field
                .each()
                .for_each(|gate| findings.name(&gate.field("conditionType"), Name::Qualified)),
            "schedulingGates" => findings.unique_names(field, Name::Qualified),
            _ => {}
        }
    }
}

fn resource_claims(claims: &Field, findings: &mut Findings) {
    findings.unique_names(claims, Name::DnsLabel);
    for claim in claims.each() {
        if let Some(source) =
            findings.exactly_one(&claim, &["resourceClaimName", "resourceClaimTemplateName"])
        {
            findings.name(&claim.field(source), Name::Subdomain);
        }
    }
}

fn host_aliases(aliases: &Field, findings: &mut Findings) {
    for alias in aliases.each() {
        address::ip(&alias.field("ip"), findings);
        alias.field("hostnames").each().for_each(|name| findings.name(&name, Name::Subdomain));
    }
    findings.warn_of_repeats(aliases, "ip");
}

fn pull_secrets(secrets: &Field, findings: &mut Findings) {
    for secret in secrets.each().filter(|secret| secret["name"].text().is_empty()) {
        findings
            .warning(&secret, codes::INEFFECTIVE_VALUE, "names no Secret")
            .help("remove the item");
    }
    findings.warn_of_repeats(secrets, "name");
}

fn dns(spec: &Field, findings: &mut Findings) {
    let (policy, config) = (spec.field("dnsPolicy"), spec.field("dnsConfig"));
    let (servers, searches) = (config.field("nameservers"), config.field("searches"));
    findings
        .optional_choice(&policy, &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"]);
    if policy.text() == "None" && servers.items().is_empty() {
        findings.missing(&servers).help("a pod with dnsPolicy 'None' needs a name server");
    }
    findings.at_most_items(&servers, 3);
    for server in servers.each() {
        address::ip(&server, findings);
    }
    findings.at_most_items(&searches, 32);
    if searches.each().map(|search| search.text().len() + 1).sum::<usize>() > 2049 {
        findings.invalid(&searches, "must have at most 2048 characters in all");
    }
    for search in searches.each().filter(|search| search.text() != ".") {
        let domain = search.text().strip_suffix('.').unwrap_or(search.text());
        if !Name::Subdomain.allows(&domain.replace('_', "a")) {
            findings.bad_name(&search, search.span(), search.text(), Name::Subdomain);
        }
    }
    config.field("options").each().for_each(|option| findings.require_all(&option, &["name"]));
}

/// The annotations that the server reads.
fn annotations(annotations: &Field, spec: &Node, findings: &mut Findings) {
    let mut names: Option<BTreeSet<&str>> = None;
    for annotation in annotations.each_keyed() {
        let (key, value) = (annotation.key(), annotation.text());
        let is_local = value.starts_with("localhost/");
        if let Some(name) = key.strip_prefix("container.apparmor.security.beta.kubernetes.io/") {
            let containers = ["containers", "initContainers", "ephemeralContainers"]
                .map(|list| spec[list].items());
            let all = || {
                containers.into_iter().flatten().map(|container| container["name"].text()).collect()
            };
            if !names.get_or_insert_with(all).contains(name) {
                findings.key_error(
                    &annotation,
                    codes::UNKNOWN_REFERENCE,
                    format!("the pod has no container {}", quote(name)),
                );
            } else if !is_local && !matches!(value, "" | "runtime/default" | "unconfined") {
                findings.invalid(
                    &annotation,
                    "must be 'runtime/default', 'unconfined' or 'localhost/NAME'",
                );
            } else {
                findings.deprecated(&annotation, "use securityContext.appArmorProfile");
            }
        } else if key == "seccomp.security.alpha.kubernetes.io/pod"
            || key.starts_with("container.seccomp.security.alpha.kubernetes.io/")
        {
            if !is_local && !matches!(value, "runtime/default" | "docker/default" | "unconfined") {
                findings.invalid(
                    &annotation,
                    "must be 'runtime/default', 'unconfined' or 'localhost/PATH'",
                );
            } else {
                findings.deprecated(
                    &annotation,
                    "it has no effect; use securityContext.seccompProfile",
                );
            }
        } else if key == "scheduler.alpha.kubernetes.io/critical-pod" {
            findings.deprecated(&annotation, "it has no effect; use priorityClassName");
        } else if key == "controller.kubernetes.io/pod-deletion-cost" {
            let padded = value.starts_with('+') || (value.starts_with('0') && value != "0");
            if padded || value.parse::<i32>().is_err() {
                findings.invalid(&annotation, "must be a 32-bit integer");
            }
        }
    }
}
