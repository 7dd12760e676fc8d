//! The API server's own checks of built-in kinds, beyond their schema.
//!
//! They read the object as it was written, so each allows for the defaults itself. They leave out
//! what depends on the cluster, and the fields of features that are off by default. Only `update`
//! compares objects after defaulting. A check's `old` is the stored object, or null in a creation.

mod address;
pub mod assert;
mod autoscaler;
mod cluster;
mod config;
mod container;
mod cron;
mod endpoints;
mod environment;
mod ingress;
mod job;
mod network_policy;
mod pod;
mod quota;
mod rbac;
mod resources;
mod scheduling;
mod security;
pub mod selector;
mod service;
mod storage;
mod update;
mod volume;
mod webhook;
mod workload;

use vetbox_manifest::{Field, Node, Object};

use crate::builtin::Kind;
use crate::findings::Findings;
use crate::metadata;
use crate::names::Name;

/// Checks an object whose values all have the right type.
pub fn check(kind: &Kind, object: &Object, stored: Option<&Object>, findings: &mut Findings) {
    // A review is a question to the server, and has no name.
    if kind.name.ends_with("Review") {
        return;
    }
    let root = &object.field();
    let (metadata, spec) = (&root.field("metadata"), &root.field("spec"));
    let old = stored.map_or(Node::NULL, |stored| &stored.root);
    // The server makes up a name for a LimitRange that has none.
    if kind.name == "LimitRange" && metadata["name"].text().is_empty() {
        metadata::check_unnamed(metadata, Name::Subdomain, true, findings);
    } else {
        metadata::check(metadata, name_rule(kind.name), kind.namespaced, findings);
    }
    if has_standard_finalizers(kind) {
        standard_finalizers(&metadata.field("finalizers"), findings);
    }
    match kind.name {
        "Pod" => pod::check(root, old, findings),
        "PodTemplate" => pod::template(&root.field("template"), Node::NULL, findings),
        "Deployment" => workload::deployment(spec, findings),
        "StatefulSet" => workload::stateful_set(spec, old, findings),
        "DaemonSet" => workload::daemon_set(spec, findings),
        "ReplicaSet" => workload::replica_set(spec, findings),
        "ReplicationController" => workload::replication_controller(spec, findings),
        "PodDisruptionBudget" => workload::disruption_budget(spec, findings),
        "Job" => job::job(root, old, findings),
        "CronJob" => job::cron_job(root, old, findings),
        "HorizontalPodAutoscaler" => autoscaler::check(spec, old, findings),
        "Service" => service::check(root, old, findings),
        "Endpoints" => endpoints::endpoints(root, findings),
        "EndpointSlice" => endpoints::slice(root, findings),
        "Ingress" => ingress::ingress(root, old, findings),
        "IngressClass" => ingress::class(spec, findings),
        "NetworkPolicy" => network_policy::check(spec, findings),
        "ConfigMap" => config::config_map(root, findings),
        "Secret" => config::secret(root, findings),
        "Role" | "ClusterRole" => rbac::role(root, kind.namespaced, findings),
        "RoleBinding" | "ClusterRoleBinding" => rbac::binding(root, kind.namespaced, findings),
        "PersistentVolumeClaim" => storage::claim(spec, findings),
        "PersistentVolume" => storage::persistent_volume(spec, findings),
        "StorageClass" => storage::class(root, findings),
        "CSIDriver" => storage::csi_driver(spec, findings),
        "ResourceQuota" => quota::resource_quota(spec, findings),
        "LimitRange" => quota::limit_range(spec, findings),
        "Namespace" => cluster::namespace(spec, findings),
        "PriorityClass" => cluster::priority_class(root, findings),
        "RuntimeClass" => cluster::runtime_class(root, findings),
        "Lease" => cluster::lease(spec, findings),
        "APIService" => cluster::api_service(root, findings),
        "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
            webhook::check(root, old, findings)
        }
        _ => {}
    }
    if matches!(
        kind.name,
        "Deployment" | "ReplicaSet" | "ReplicationController" | "Job" | "CronJob" | "Pod"
    ) && old.is_null()
    {
        pod::host_name(&metadata.field("name"), findings);
    }
    if !kind.counts_generations() && old.is_null() {
        findings.at_least(&metadata.field("generation"), 0);
    }
    if let Some(stored) = stored {
        update::check(kind, object, stored, findings);
    }
}

fn name_rule(kind: &str) -> Name {
    match kind {
        "Namespace" | "StatefulSet" => Name::DnsLabel,
        "Service" => Name::ServiceLabel,
        "Role"
        | "ClusterRole"
        | "RoleBinding"
        | "ClusterRoleBinding"
        | "PodDisruptionBudget"
        | "APIService"
        | "CertificateSigningRequest"
        | "Event"
        | "IPAddress"
        | "Binding" => Name::PathSegment,
        _ => Name::Subdomain,
    }
}

/// Whether a finalizer without a domain must be one of Kubernetes' own.
fn has_standard_finalizers(kind: &Kind) -> bool {
    let group = kind.group().trim_end_matches(".k8s.io");
    let strict = [
        "",
        "apps",
        "autoscaling",
        "batch",
        "discovery",
        "networking",
        "rbac.authorization",
        "scheduling",
        "storage",
    ];
    strict.contains(&group) && !matches!(kind.name, "Event" | "Binding")
}

fn standard_finalizers(finalizers: &Field, findings: &mut Findings) {
    for finalizer in finalizers.each().filter(|item| Name::LabelValue.allows(item.text())) {
        if !matches!(finalizer.text(), "" | "kubernetes" | "orphan" | "foregroundDeletion") {
            findings
                .invalid(&finalizer, "must have a domain prefix")
                .help("write it like 'example.com/cleanup'");
        }
    }
}
