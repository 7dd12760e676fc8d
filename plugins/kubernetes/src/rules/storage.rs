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
    // The server drops a `dataSource` that it does not know from a claim, though not from a template.
    let reference = spec.field("dataSourceRef");
    if reference.is_set() && reference["namespace"].text().is_empty() {
        findings.require_all(&reference, &["kind", "name"]);
        findings.optional_name(&reference.field("apiGroup"), Name::Subdomain);
        if reference["apiGroup"].text().is_empty() {
            findings.optional_choice(&reference.field("kind"), &["PersistentVolumeClaim"]);
        }
        let source = spec.field("dataSource");
        if source.is_set()
            && ["apiGroup", "kind", "name"]
                .iter()
                .any(|key| source[key].text() != reference[key].text())
        {
            findings.conflict(&source, "must equal dataSourceRef");
        }
    }
    if matches!(spec["dataSource"]["kind"].text(), "PersistentVolumeClaim")
        && spec["dataSource"]["apiGroup"].text().is_empty()
    {
        findings.require_all(&spec.field("dataSource"), &["name"]);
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
        "csi" => findings.require_all(&spec.field(kind), &["volumeHandle"]),
        "local" => {
            findings.require_set(&affinity);
        }
        _ => {}
    }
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
