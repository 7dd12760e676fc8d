//! PersistentVolumeClaims, PersistentVolumes and StorageClasses.

use vetbox_manifest::Field;

use super::{resources, selector, volume};
use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

/// The `spec` of a claim or of a claim template.
pub fn claim(spec: &Field, findings: &mut Findings) {
    common(spec, findings);
    selector::check(&spec.field("selector"), findings);
    size(&spec.field("resources").field("requests"), findings);
    let (source, reference) = (spec.field("dataSource"), spec.field("dataSourceRef"));
    // The server drops a reference to another namespace, and from a claim a source that it does not know.
    let is_known = matches!(
        (source["apiGroup"].text(), source["kind"].text()),
        ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot")
    );
    if reference.is_set() && reference["namespace"].text().is_empty() {
        data_source(&reference, findings);
        if source.is_set()
            && ["apiGroup", "kind", "name"]
                .iter()
                .any(|key| source[key].text() != reference[key].text())
        {
            findings.conflict(&source, "must equal dataSourceRef");
        }
    } else if source.is_set() && (is_known || findings.kind() != "PersistentVolumeClaim") {
        data_source(&source, findings);
    }
}

fn data_source(source: &Field, findings: &mut Findings) {
    findings.require_all(source, &["kind", "name"]);
    findings.optional_name(&source.field("apiGroup"), Name::Subdomain);
    if source["apiGroup"].text().is_empty() {
        findings.optional_choice(&source.field("kind"), &["PersistentVolumeClaim"]);
    }
}

pub fn persistent_volume(spec: &Field, findings: &mut Findings) {
    common(spec, findings);
    let capacity = spec.field("capacity");
    size(&capacity, findings);
    for entry in capacity.each_keyed().filter(|entry| entry.key() != "storage") {
        findings.key_error(
            &entry,
            codes::UNSUPPORTED_VALUE,
            "a volume's capacity has only 'storage'",
        );
    }
    findings.optional_choice(
        &spec.field("persistentVolumeReclaimPolicy"),
        &["Retain", "Delete", "Recycle"],
    );
    if spec["persistentVolumeReclaimPolicy"].text() == "Recycle" {
        findings.deprecated(
            &spec.field("persistentVolumeReclaimPolicy"),
            "replace 'Recycle' with dynamic provisioning",
        );
    }
    let affinity = spec.field("nodeAffinity");
    if affinity.is_set() && findings.require_set(&affinity.field("required")) {
        selector::of_nodes(&affinity.field("required"), findings);
    }
    let kinds: Vec<&str> = volume::SOURCES.iter().map(|(kind, _)| *kind).collect();
    let Some(kind) = findings.at_most_one(spec, &kinds) else {
        findings.error(
            spec,
            codes::MISSING_FIELD,
            "needs a volume source, such as 'csi', 'nfs' or 'local'",
        );
        return;
    };
    volume::shared_source(&spec.field(kind), findings);
    match kind {
        "csi" => csi_volume(&spec.field(kind), findings),
        "local" => {
            findings.require_set(&affinity);
        }
        _ => {}
    }
}

fn csi_volume(source: &Field, findings: &mut Findings) {
    findings.require(&source.field("volumeHandle"));
    for name in [
        "controllerPublishSecretRef",
        "controllerExpandSecretRef",
        "nodeExpandSecretRef",
        "nodePublishSecretRef",
    ] {
        let secret = source.field(name);
        if secret.is_set() {
            findings.name(&secret.field("name"), Name::Subdomain);
            findings.name(&secret.field("namespace"), Name::DnsLabel);
        }
    }
}

pub fn csi_driver(spec: &Field, findings: &mut Findings) {
    findings
        .choice_if_set(&spec.field("fsGroupPolicy"), &["File", "None", "ReadWriteOnceWithFSType"]);
    spec.field("volumeLifecycleModes")
        .each()
        .for_each(|mode| findings.choice(&mode, &["Persistent", "Ephemeral"]));
    let tokens = spec.field("tokenRequests");
    findings.unique_by(&tokens, "audience");
    tokens
        .each()
        .for_each(|token| findings.between(&token.field("expirationSeconds"), 600, 1 << 32));
}

fn common(spec: &Field, findings: &mut Findings) {
    let modes = spec.field("accessModes");
    findings.require(&modes);
    for mode in modes.each() {
        findings
            .choice(&mode, &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"]);
    }
    let exclusive = modes.each().filter(|mode| mode.text() == "ReadWriteOncePod").count();
    if exclusive != 0 && exclusive != modes.items().len() {
        findings.conflict(&modes, "'ReadWriteOncePod' cannot be combined with another mode");
    }
    findings.choice_if_set(&spec.field("volumeMode"), &["Filesystem", "Block"]);
    findings.optional_name(&spec.field("storageClassName"), Name::Subdomain);
    findings.optional_name(&spec.field("volumeAttributesClassName"), Name::Subdomain);
}

fn size(list: &Field, findings: &mut Findings) {
    let size = list.field("storage");
    let amount = resources::amount(&size);
    if findings.require_set(&size) && amount.nanos() <= 0 {
        findings.invalid(&size, "must be positive");
    }
    resources::whole_bytes(&size, amount, findings);
}

pub fn class(root: &Field, findings: &mut Findings) {
    findings.name(&root.field("provisioner"), Name::AnnotationKey);
    findings.optional_choice(&root.field("reclaimPolicy"), &["Delete", "Retain"]);
    findings
        .choice_if_set(&root.field("volumeBindingMode"), &["Immediate", "WaitForFirstConsumer"]);
    for parameter in root.field("parameters").each_keyed().filter(|entry| entry.key().is_empty()) {
        findings.key_error(&parameter, codes::INVALID_NAME, "a parameter needs a name");
    }
    for topology in root.field("allowedTopologies").each() {
        let terms = topology.field("matchLabelExpressions");
        findings.unique_by(&terms, "key");
        for term in terms.each() {
            findings.name(&term.field("key"), Name::Qualified);
            findings.require(&term.field("values"));
            findings.unique_by(&term.field("values"), "");
        }
    }
}
