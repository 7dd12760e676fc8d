//! The fields that an update cannot change.

use std::collections::BTreeMap;

use vetbox_manifest::{Field, Node, Object, Value};

use super::assert::is_empty;
use super::{config, resources, volume};
use crate::builtin::{self, Kind};
use crate::codes;
use crate::findings::Findings;

const HELP: &str = "keep the stored value, or delete the object and create it anew";

/// How a field is compared with its stored value.
#[derive(Clone, Copy, PartialEq)]
enum Compare {
    Exactly,
    /// Only as far as the manifest sets it, because the cluster adds to it.
    WhereSet,
}

pub fn check(kind: &Kind, object: &Object, stored: &Object, findings: &mut Findings) {
    use Compare::{Exactly, WhereSet};
    let (new, old) =
        (builtin::normalize(kind, &object.root), builtin::normalize(kind, &stored.root));
    let root = Field::root(&new);
    let (spec, old_spec) = (root.field("spec"), &old["spec"]);
    let fixed =
        |parent: &Field, old: &Node, names: &[&str], compare: Compare, findings: &mut Findings| {
            names
                .iter()
                .for_each(|name| unchanged(&parent.field(name), &old[name], compare, findings));
        };
    match kind.name {
        "Deployment" | "DaemonSet" | "ReplicaSet" => {
            fixed(&spec, old_spec, &["selector"], Exactly, findings)
        }
        "StatefulSet" => {
            fixed(
                &spec,
                old_spec,
                &["selector", "serviceName", "podManagementPolicy"],
                Exactly,
                findings,
            );
            let claims = spec.field("volumeClaimTemplates");
            unchanged(
                &claims.with_node(&claim_templates(&claims)),
                &claim_templates(&old_spec[claims.key()]),
                Exactly,
                findings,
            );
        }
        "Job" => job(&spec, &old, findings),
        "Pod" => pod(&spec, old_spec, object, findings),
        "Service" => service(&spec, old_spec, findings),
        "PersistentVolumeClaim" => claim(&spec, &old, stored, findings),
        "PersistentVolume" => {
            fixed(&spec, old_spec, &["volumeMode"], Exactly, findings);
            // Its labels may move from their beta names to the final ones.
            let affinity = &old_spec["nodeAffinity"];
            if !affinity.is_null() && !affinity.to_string().contains("beta.kubernetes.io/") {
                unchanged(&spec.field("nodeAffinity"), affinity, Exactly, findings);
            }
            for (source, _) in volume::SOURCES.iter().filter(|(source, _)| *source != "csi") {
                fixed(&spec, old_spec, &[source], Exactly, findings);
            }
            fixed(
                &spec.field("csi"),
                &old_spec["csi"],
                &["driver", "volumeHandle", "volumeAttributes", "fsType"],
                Exactly,
                findings,
            );
        }
        "ConfigMap" | "Secret" => sealed(&root, &old, findings),
        "RoleBinding" | "ClusterRoleBinding" => fixed(&root, &old, &["roleRef"], Exactly, findings),
        "StorageClass" => fixed(
            &root,
            &old,
            &["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"],
            Exactly,
            findings,
        ),
        "PriorityClass" => fixed(&root, &old, &["value", "preemptionPolicy"], Exactly, findings),
        "RuntimeClass" => fixed(&root, &old, &["handler"], Exactly, findings),
        "IngressClass" => fixed(&spec, old_spec, &["controller"], Exactly, findings),
        "EndpointSlice" => fixed(&root, &old, &["addressType"], Exactly, findings),
        "ResourceQuota" => {
            let scopes = |spec: &Node| {
                spec["scopes"]
                    .items()
                    .iter()
                    .map(|s| s.text().to_owned())
                    .collect::<std::collections::BTreeSet<_>>()
            };
            if scopes(&spec) != scopes(old_spec) {
                changed(&spec.field("scopes"), &old_spec["scopes"], findings);
            }
        }
        "ResourceClaim" | "ResourceClaimTemplate" => unchanged(&spec, old_spec, WhereSet, findings),
        _ => {}
    }
}

/// Reports the places in `field` that differ from `old`.
fn unchanged(field: &Field, old: &Node, compare: Compare, findings: &mut Findings) {
    let lenient = compare == Compare::WhereSet;
    if field.node() == old || (lenient && field.is_null()) {
        return;
    }
    let before = findings.errors();
    match (&field.value, &old.value) {
        (Value::Map(entries), Value::Map(old_entries)) => {
            let old: BTreeMap<&str, &Node> =
                old_entries.iter().map(|entry| (entry.key.as_str(), &entry.value)).collect();
            for entry in entries.iter() {
                unchanged(
                    &field.property(entry),
                    old.get(entry.key.as_str()).unwrap_or(&Node::NULL),
                    compare,
                    findings,
                );
            }
            if lenient || (findings.errors() == before && entries.len() == old_entries.len()) {
                return;
            }
        }
        // The cluster may add items anywhere, so these are paired by their name and mount path.
        (Value::List(_), Value::List(old_items))
            if lenient && old_items.iter().all(|item| item.get("name").is_some()) =>
        {
            fn identity(item: &Node) -> [&str; 2] {
                [item["name"].text(), item["mountPath"].text()]
            }
            let old: BTreeMap<_, _> = old_items.iter().map(|item| (identity(item), item)).collect();
            let new: BTreeMap<_, _> =
                field.each().map(|item| (identity(item.node()), item)).collect();
            return new.iter().for_each(|(key, item)| {
                unchanged(item, old.get(key).unwrap_or(&Node::NULL), compare, findings)
            });
        }
        (Value::List(items), Value::List(old_items)) if items.len() == old_items.len() => {
            return field
                .each()
                .zip(old_items.iter())
                .for_each(|(item, old)| unchanged(&item, old, compare, findings));
        }
        (Value::String(_), Value::String(_)) if is_same_amount(field, old) => return,
        _ => {}
    }
    if findings.errors() == before {
        changed(field, old, findings);
    }
}

/// Whether two quantities differ only in their notation, as `1Gi` and `1073741824` do.
fn is_same_amount(field: &Field, old: &Node) -> bool {
    let in_list =
        field.parent().is_some_and(|parent| matches!(parent.key(), "requests" | "limits"));
    (in_list || field.key() == "sizeLimit") && resources::amount(field) == resources::amount(old)
}

fn changed(field: &Field, old: &Node, findings: &mut Findings) {
    let message = match old.value {
        Value::Null => "cannot be added to an existing object".to_owned(),
        Value::List(_) | Value::Map(_) => "cannot be changed".to_owned(),
        _ if findings.is_secret() || field.key() == "value" && old.as_str().is_some() => {
            "cannot be changed".to_owned()
        }
        _ => format!("cannot be changed from {}", findings.show(old)),
    };
    findings.error(field, codes::IMMUTABLE_FIELD, message).help(HELP);
}

/// Claim templates without the parts that the server fills in or ignores.
fn claim_templates(claims: &Node) -> Node {
    let mut claims = claims.clone();
    for claim in claims.items_mut().into_iter().flatten() {
        ["apiVersion", "kind", "status"].iter().for_each(|name| drop(claim.remove(name)));
    }
    claims
}

fn sealed(root: &Field, old: &Node, findings: &mut Findings) {
    unchanged(&root.field("type"), &old["type"], Compare::Exactly, findings);
    if old["immutable"].as_bool() != Some(true) {
        return;
    }
    unchanged(&root.field("immutable"), &old["immutable"], Compare::Exactly, findings);
    let changed = match findings.is_secret() {
        true if config::secret_values(root) == config::secret_values(old) => None,
        true => Some(if root["stringData"].is_null() { "data" } else { "stringData" }),
        false => ["data", "binaryData"].into_iter().find(|name| root[name] != old[name]),
    };
    if let Some(name) = changed {
        findings
            .error(
                &root.field(name),
                codes::IMMUTABLE_FIELD,
                "cannot be changed while 'immutable' is true",
            )
            .help(HELP);
    }
}

fn service(spec: &Field, old: &Node, findings: &mut Findings) {
    let both = |test: fn(&str) -> bool| test(spec["type"].text()) && test(old["type"].text());
    let address = spec.field("clusterIP");
    // A stored Service without an address was given one that we do not know, but not `None`.
    let is_known = !old["clusterIP"].is_null() || address.text() == "None";
    if both(|kind| kind != "ExternalName") && is_known {
        unchanged(&address, &old["clusterIP"], Compare::WhereSet, findings);
    }
    if both(|kind| kind == "LoadBalancer") {
        unchanged(
            &spec.field("loadBalancerClass"),
            &old["loadBalancerClass"],
            Compare::WhereSet,
            findings,
        );
    }
}

fn job(spec: &Field, old: &Node, findings: &mut Findings) {
    let old_spec = &old["spec"];
    for name in
        ["completionMode", "podFailurePolicy", "backoffLimitPerIndex", "managedBy", "successPolicy"]
    {
        unchanged(&spec.field(name), &old_spec[name], Compare::Exactly, findings);
    }
    unchanged(&spec.field("selector"), &old_spec["selector"], Compare::WhereSet, findings);
    // An indexed Job may grow or shrink together with its parallelism.
    if spec["completionMode"].text() != "Indexed" || spec["completions"] != spec["parallelism"] {
        unchanged(&spec.field("completions"), &old_spec["completions"], Compare::Exactly, findings);
    }
    let template = spec.field("template");
    let mut fixed = template.node().clone();
    // A Job that has never run may still be told where to run.
    if old_spec["suspend"].as_bool() == Some(true) && old["status"]["startTime"].is_null() {
        fixed.remove("metadata");
        for name in ["affinity", "nodeSelector", "tolerations", "schedulingGates"] {
            fixed.slot("spec").remove(name);
        }
    }
    unchanged(&template.with_node(&fixed), &old_spec["template"], Compare::WhereSet, findings);
}

fn pod(spec: &Field, old: &Node, object: &Object, findings: &mut Findings) {
    let mut fixed = spec.node().clone();
    // Admission plugins fill these in, and a stored manifest does not show with what.
    for name in ["priority", "preemptionPolicy"].into_iter().filter(|name| old[name].is_null()) {
        fixed.remove(name);
    }
    let is_gated = !is_empty(&old["schedulingGates"]);
    // The last two may change only while the stored pod has scheduling gates.
    let mutable =
        ["activeDeadlineSeconds", "tolerations", "schedulingGates", "nodeSelector", "affinity"];
    mutable[..if is_gated { 5 } else { 3 }].iter().for_each(|name| drop(fixed.remove(name)));
    for list in ["containers", "initContainers"] {
        let containers = fixed.get_mut(list).and_then(Node::items_mut).into_iter().flatten();
        for (container, written) in containers.zip(object.root["spec"][list].items()) {
            container.remove("image");
            // Its default follows the image, and an admission plugin may have set it.
            if is_empty(&written["imagePullPolicy"]) {
                container.remove("imagePullPolicy");
            }
        }
    }
    unchanged(&spec.with_node(&fixed), old, Compare::WhereSet, findings);
}

fn claim(spec: &Field, old: &Node, stored: &Object, findings: &mut Findings) {
    let old_spec = &old["spec"];
    for name in ["accessModes", "volumeMode", "selector"] {
        unchanged(&spec.field(name), &old_spec[name], Compare::Exactly, findings);
    }
    // These may be set once.
    for name in
        ["storageClassName", "volumeName"].into_iter().filter(|name| !old_spec[name].is_null())
    {
        unchanged(&spec.field(name), &old_spec[name], Compare::WhereSet, findings);
    }
    let resources = spec.field("resources");
    unchanged(
        &resources.field("limits"),
        &old_spec["resources"]["limits"],
        Compare::Exactly,
        findings,
    );
    let requests = resources.field("requests");
    let size = requests.field("storage");
    let old_size = &old_spec["resources"]["requests"]["storage"];
    let (wanted, before) = (resources::amount(&size), resources::amount(old_size));
    let status = &stored.root["status"];
    // A failed expansion may be taken back, as far as the size that the volume has.
    let floor = status["capacity"].get("storage").map_or(before, resources::amount);
    if wanted < before && wanted <= floor {
        findings
            .error(&size, codes::IMMUTABLE_FIELD, format!("cannot shrink from '{before}'"))
            .help(HELP);
    } else if wanted != before && matches!(status["phase"].text(), "Pending" | "Lost") {
        findings
            .error(&size, codes::IMMUTABLE_FIELD, "cannot be changed unless the claim is bound")
            .help(HELP);
    }
}
