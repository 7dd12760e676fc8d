//! What the server does to an object between defaulting and validating admission.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use vetbox_manifest::{Entry, Node, Object};

use super::defaults::{default, each_mut, fill};
use super::{Kind, normalize};

/// Stand-ins for what the server makes up. A policy can rely only on their being there.
const UID: &str = "00000000-0000-4000-8000-000000000000";
const CREATED: &str = "2000-01-01T00:00:00Z";
const CLUSTER_IP: &str = "10.96.0.2";
const NODE_PORT: i64 = 30000;

/// A built-in object as admission policies see it. `stored` is its earlier version, in an update.
pub fn as_admitted(kind: &Kind, object: &Object, stored: Option<&Object>) -> Node {
    let mut root = object.root.clone();
    if let Some(stored) = stored {
        root.set("status", stored.root["status"].clone());
    }
    let mut root = normalize(kind, &root);
    fill_metadata(root.slot("metadata"), kind.namespaced, kind.counts_generations());
    match kind.name {
        "Secret" => merge_string_data(&mut root),
        "Pod" => pod(&mut root),
        "Job" => job(&mut root, object.labels().entries().is_empty()),
        "Service" => service(root.slot("spec")),
        "PersistentVolumeClaim" => {
            fill(&mut root, "metadata: {finalizers: [kubernetes.io/pvc-protection]}")
        }
        "PersistentVolume" => {
            fill(&mut root, "metadata: {finalizers: [kubernetes.io/pv-protection]}")
        }
        "StatefulSet" => each_mut(root.slot("spec"), "volumeClaimTemplates")
            .for_each(|claim| fill(claim, "{apiVersion: v1, kind: PersistentVolumeClaim}")),
        "Namespace" => fill(&mut root, "spec: {finalizers: [kubernetes]}"),
        _ => {}
    }
    root
}

/// Adds what the server puts in the metadata of every object.
pub fn fill_metadata(metadata: &mut Node, namespaced: bool, has_generation: bool) {
    if namespaced {
        default(metadata, "namespace", "default");
    } else {
        metadata.remove("namespace");
    }
    let generated = format!("{}xxxxx", metadata["generateName"].text());
    default(metadata, "name", generated);
    default(metadata, "uid", UID);
    default(metadata, "creationTimestamp", CREATED);
    if has_generation {
        default(metadata, "generation", 1);
    }
}

fn merge_string_data(secret: &mut Node) {
    let Some(plain) = secret.remove("stringData") else { return };
    let encode = |entry: &Entry| Entry {
        value: STANDARD.encode(entry.value.text()).into(),
        ..entry.clone()
    };
    let all = secret["data"].entries().iter().cloned().chain(plain.entries().iter().map(encode));
    let merged: std::collections::BTreeMap<_, _> =
        all.map(|entry| (entry.key, entry.value)).collect();
    secret.set("data", Node::map(merged));
}

/// The work of the default admission plugins, except for the volume with the account's token.
fn pod(root: &mut Node) {
    fill(
        root,
        "{status: {phase: Pending}, spec: {serviceAccountName: default, serviceAccount: default}}",
    );
    let spec = root.slot("spec");
    fill(spec, "{priority: 0, preemptionPolicy: PreemptLowerPriority, tolerations: []}");
    for key in ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"] {
        let covers = |toleration: &Node| {
            [key, ""].contains(&toleration["key"].text())
                && ["NoExecute", ""].contains(&toleration["effect"].text())
        };
        if let Some(tolerations) =
            spec.slot("tolerations").items_mut().filter(|all| !all.iter().any(covers))
        {
            let mut toleration = Node::map([("key", key.into())]);
            fill(&mut toleration, "{operator: Exists, effect: NoExecute, tolerationSeconds: 300}");
            tolerations.push(toleration);
        }
    }
}

/// A Job that `shares_labels` with its pods gets the generated ones too.
fn job(root: &mut Node, shares_labels: bool) {
    if root["spec"]["manualSelector"].as_bool() == Some(true) {
        return;
    }
    let (name, uid) = (root["metadata"]["name"].clone(), root["metadata"]["uid"].clone());
    let spec = root.slot("spec");
    default(
        spec.slot("selector").slot("matchLabels"),
        "batch.kubernetes.io/controller-uid",
        uid.clone(),
    );
    let labels = spec.slot("template").slot("metadata").slot("labels");
    for prefix in ["", "batch.kubernetes.io/"] {
        default(labels, &format!("{prefix}job-name"), name.clone());
        default(labels, &format!("{prefix}controller-uid"), uid.clone());
    }
    if shares_labels {
        let labels = labels.clone();
        root.slot("metadata").set("labels", labels);
    }
}

fn service(spec: &mut Node) {
    let needs_node_ports = match spec["type"].text() {
        "ExternalName" => return,
        "LoadBalancer" => spec["allocateLoadBalancerNodePorts"].as_bool() == Some(true),
        other => other == "NodePort",
    };
    default(spec, "clusterIP", CLUSTER_IP);
    let addresses = Node::list([spec["clusterIP"].clone()]);
    default(spec, "clusterIPs", addresses);
    fill(spec, "{ipFamilies: [IPv4], ipFamilyPolicy: SingleStack}");
    for port in each_mut(spec, "ports").filter(|_| needs_node_ports) {
        default(port, "nodePort", NODE_PORT);
    }
}
