//! A pod's volumes, and their mounts.

use std::collections::{BTreeMap, BTreeSet};

use vetbox_manifest::{Field, Node};

use super::pod::Pod;
use super::{container, environment, storage};
use crate::findings::Findings;
use crate::metadata;
use crate::names::Name;

/// Each volume's name, and whether a PersistentVolumeClaim backs it.
pub type Volumes<'a> = BTreeMap<&'a str, bool>;

/// A PersistentVolume's sources, and the fields that each must have. Pods share all but `local`.
pub const SOURCES: &[(&str, &[&str])] = &[
    ("hostPath", &["path"]),
    ("nfs", &["server", "path"]),
    ("csi", &["driver"]),
    ("local", &["path"]),
    ("awsElasticBlockStore", &["volumeID"]),
    ("azureDisk", &["diskName", "diskURI"]),
    ("azureFile", &["secretName", "shareName"]),
    ("cephfs", &["monitors"]),
    ("cinder", &["volumeID"]),
    ("fc", &[]),
    ("flexVolume", &["driver"]),
    ("flocker", &[]),
    ("gcePersistentDisk", &["pdName"]),
    ("glusterfs", &["endpoints", "path"]),
    ("iscsi", &["targetPortal", "iqn"]),
    ("photonPersistentDisk", &["pdID"]),
    ("portworxVolume", &["volumeID"]),
    ("quobyte", &["registry", "volume"]),
    ("rbd", &["monitors", "image"]),
    ("scaleIO", &["gateway", "system", "volumeName"]),
    ("storageos", &["volumeName"]),
    ("vsphereVolume", &["volumePath"]),
];

pub fn check_all<'a>(
    volumes: &Field<'a>,
    claim_templates: &'a Node,
    findings: &mut Findings,
) -> Volumes<'a> {
    let claims = claim_templates.items().iter().map(|claim| claim["metadata"]["name"].text());
    let from_claims: BTreeSet<&str> = claims.collect();
    let mut known: Volumes = from_claims.iter().map(|name| (*name, true)).collect();
    for (volume, node) in volumes.each().zip(volumes.node().items()) {
        // A claim template replaces the volume of the same name.
        if from_claims.contains(node["name"].text()) {
            continue;
        }
        let name = volume.field("name");
        findings.name(&name, Name::DnsLabel);
        let is_claim = node["persistentVolumeClaim"].is_map() || node["ephemeral"].is_map();
        if known.insert(node["name"].text(), is_claim).is_some() && name.is_set() {
            findings.duplicate(&name);
        }
        // Image volumes are off by default, and the server drops them whole.
        if node["image"].is_map() {
            continue;
        }
        // A volume without a source is an emptyDir.
        let kinds: Vec<&str> = node
            .entries()
            .iter()
            .map(|entry| entry.key.as_str())
            .filter(|key| *key != "name")
            .collect();
        if let Some(kind) = findings.at_most_one(&volume, &kinds) {
            pod_source(&volume.field(kind), findings);
        }
    }
    known
}

fn pod_source(source: &Field, findings: &mut Findings) {
    mode(&source.field("defaultMode"), findings);
    match source.key() {
        "secret" | "configMap" | "downwardAPI" => {
            let name = if source.key() == "secret" { "secretName" } else { "name" };
            files(source, name, None, findings);
        }
        "projected" => {
            let mut paths = BTreeSet::new();
            for (part, node) in source.field("sources").each().zip(source.node()["sources"].items())
            {
                match findings.at_most_one(
                    &part,
                    &["secret", "configMap", "downwardAPI", "serviceAccountToken"],
                ) {
                    Some("serviceAccountToken") => {
                        token(&part.field("serviceAccountToken"), findings)
                    }
                    Some(kind) => {
                        files(&part.field(kind), "name", Some((&node[kind], &mut paths)), findings)
                    }
                    None => {}
                }
            }
        }
        "emptyDir" => {
            super::resources::not_negative(&source.field("sizeLimit"), false, findings);
        }
        "persistentVolumeClaim" => findings.require_all(source, &["claimName"]),
        "ephemeral" => claim_template(&source.field("volumeClaimTemplate"), findings),
        "gitRepo" => {
            findings.require_all(source, &["repository"]);
            relative_path(&source.field("directory"), findings);
            findings.deprecated(source, "clone the repository in an init container");
        }
        _ => shared_source(source, findings),
    }
}

pub fn shared_source(source: &Field, findings: &mut Findings) {
    let required = SOURCES.iter().find(|(kind, _)| *kind == source.key());
    findings.require_all(source, required.map_or(&[], |(_, names)| names));
    let path = source.field("path");
    match source.key() {
        "hostPath" | "local" => {
            no_backsteps(&path, findings);
            let types = [
                "DirectoryOrCreate",
                "Directory",
                "FileOrCreate",
                "File",
                "Socket",
                "CharDevice",
                "BlockDevice",
            ];
            findings.optional_choice(&source.field("type"), &types);
        }
        "nfs" if !path.text().is_empty() && !path.text().starts_with('/') => {
            findings.invalid(&path, "must be an absolute path");
        }
        "csi" => {
            let driver = source.field("driver");
            findings.at_most_bytes(&driver, 63);
            if !Name::Subdomain.allows(&driver.text().to_ascii_lowercase()) {
                findings.optional_name(&driver, Name::Subdomain);
            }
            let secret = source.field("nodePublishSecretRef");
            if secret.is_set() && findings.kind() != "PersistentVolume" {
                findings.name(&secret.field("name"), Name::Subdomain);
            }
        }
        "awsElasticBlockStore" | "gcePersistentDisk" => {
            findings.between(&source.field("partition"), 0, 255)
        }
        "fc" | "iscsi" => findings.between(&source.field("lun"), 0, 255),
        "cephfs"
        | "flocker"
        | "glusterfs"
        | "photonPersistentDisk"
        | "quobyte"
        | "rbd"
        | "scaleIO"
        | "storageos" => {
            findings.deprecated(source, "this volume type no longer works; use its CSI driver");
        }
        _ => {}
    }
}

/// A source with `items`, whose object is named in the field `name`. In a projected volume, `taken`
/// gives the source's node and the paths that are in use.
fn files<'a>(
    source: &Field,
    name: &str,
    mut taken: Option<(&'a Node, &mut BTreeSet<&'a str>)>,
    findings: &mut Findings,
) {
    let is_downward = source.key() == "downwardAPI";
    if !is_downward {
        findings.require(&source.field(name));
    }
    for (index, item) in source.field("items").each().enumerate() {
        let path = item.field("path");
        file_path(&path, findings);
        mode(&item.field("mode"), findings);
        if let Some((node, paths)) = &mut taken {
            findings.unique(&path, node["items"].items()[index]["path"].text(), paths);
        }
        if !is_downward {
            findings.require(&item.field("key"));
            continue;
        }
        match findings.exactly_one(&item, &["fieldRef", "resourceFieldRef"]) {
            Some("fieldRef") => environment::pod_field(
                &item.field("fieldRef"),
                environment::VOLUME_FIELDS,
                findings,
            ),
            Some(kind) => {
                findings.require_all(&item.field(kind), &["containerName"]);
                environment::resource_field(&item.field(kind), findings);
            }
            None => {}
        }
    }
}

fn token(token: &Field, findings: &mut Findings) {
    findings.between(&token.field("expirationSeconds"), 600, 1 << 32);
    file_path(&token.field("path"), findings);
}

fn claim_template(template: &Field, findings: &mut Findings) {
    if !findings.require_set(template) {
        return;
    }
    let metadata = template.field("metadata");
    for entry in metadata.entries() {
        let field = metadata.property(entry);
        match field.key() {
            "labels" => metadata::labels(&field, findings),
            "annotations" => metadata::annotations(&field, findings),
            _ => findings.forbid(&field, "in the claim template of an ephemeral volume"),
        }
    }
    storage::claim(&template.field("spec"), findings);
}

fn mode(mode: &Field, findings: &mut Findings) {
    if mode.as_i64().is_some_and(|bits| !(0..=0o777).contains(&bits)) {
        findings
            .invalid(mode, "must be from 0 to 0777 (511)")
            .help("write an octal mode with a leading zero, as in 0644");
    }
}

fn file_path(path: &Field, findings: &mut Findings) {
    findings.require(path);
    relative_path(path, findings);
    if path.text().starts_with("..") && path.text().split('/').all(|part| part != "..") {
        findings.invalid(path, "must not start with '..'");
    }
}

pub fn relative_path(path: &Field, findings: &mut Findings) {
    if path.text().starts_with('/') {
        findings.invalid(path, "must be a relative path");
    }
    no_backsteps(path, findings);
}

fn no_backsteps(path: &Field, findings: &mut Findings) {
    if path.text().split('/').any(|part| part == "..") {
        findings.invalid(path, "must not contain '..'");
    }
}

/// A container's `volumeMounts` and `volumeDevices`.
pub fn attachments(container: &Field, pod: &Pod, findings: &mut Findings) {
    let (mounts, devices) = (container.field("volumeMounts"), container.field("volumeDevices"));
    let mut paths = BTreeSet::new();
    for (list, key) in [(&mounts, "mountPath"), (&devices, "devicePath")] {
        for item in list.each() {
            let (name, path) = (item.field("name"), item.field(key));
            if findings.require(&name) && !pod.volumes.contains_key(name.text()) {
                container::unknown(&name, "volumes", pod.volumes.keys().copied(), findings);
            }
            findings.require(&path);
            findings.unique(&path, item.node()[key].text(), &mut paths);
        }
    }
    let privileged = container["securityContext"]["privileged"].as_bool() == Some(true);
    mounts.each().for_each(|item| mount(&item, privileged, findings));
    if devices.items().is_empty() {
        return;
    }
    let mut names: BTreeSet<&str> =
        mounts.items().iter().map(|mount| mount["name"].text()).collect();
    for device in devices.each() {
        let name = device.field("name");
        findings.unique(&name, device.node()["name"].text(), &mut names);
        no_backsteps(&device.field("devicePath"), findings);
        if pod.volumes.get(name.text()) == Some(&false) {
            findings.conflict(&name, "a device needs a persistentVolumeClaim or ephemeral volume");
        }
    }
}

fn mount(mount: &Field, privileged: bool, findings: &mut Findings) {
    for entry in mount.entries().iter().filter(|entry| !entry.value.is_null()) {
        let field = &mount.property(entry);
        match field.key() {
            "subPathExpr" if !mount["subPath"].text().is_empty() => {
                findings.forbid(field, "together with 'subPath'")
            }
            "subPath" | "subPathExpr" => relative_path(field, findings),
            "mountPropagation" if field.text() == "Bidirectional" && !privileged => {
                findings.conflict(field, "'Bidirectional' needs a privileged container");
            }
            "mountPropagation" => {
                findings.choice(field, &["None", "HostToContainer", "Bidirectional"])
            }
            "recursiveReadOnly" if matches!(field.text(), "IfPossible" | "Enabled") => {
                if mount["readOnly"].as_bool() != Some(true)
                    || !matches!(mount["mountPropagation"].text(), "" | "None")
                {
                    findings.conflict(
                        field,
                        "needs a mount that is readOnly and has no mountPropagation",
                    );
                }
            }
            "recursiveReadOnly" => findings.choice(field, &["Disabled", "IfPossible", "Enabled"]),
            _ => {}
        }
    }
}
