//! The rules for `metadata`, which all kinds share. Run [`crate::builtin::decode_metadata`] first.

use vetbox_manifest::Field;

use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
/// The server cuts `generateName` to this length, and adds five characters.
const MAX_GENERATED_PREFIX: usize = 58;

/// Checks the metadata of a whole object, whose name follows `rule`.
pub fn check(metadata: &Field, rule: Name, namespaced: bool, findings: &mut Findings) {
    let (name, prefix) = (metadata.field("name"), metadata.field("generateName"));
    if name.text().is_empty() && prefix.text().is_empty() {
        findings
            .error(&name, codes::MISSING_FIELD, "is required")
            .help("set 'name' or 'generateName'");
    }
    check_unnamed(metadata, rule, namespaced, findings);
}

/// Like [`check`], for an object that may go without a name.
pub fn check_unnamed(metadata: &Field, rule: Name, namespaced: bool, findings: &mut Findings) {
    check_names(metadata, rule, findings);
    // The server clears the namespace of a cluster-scoped object.
    if namespaced {
        findings.optional_name(&metadata.field("namespace"), Name::DnsLabel);
    }
    check_common(metadata, findings);
}

/// Checks the metadata of an object inside another, which needs no name.
pub fn check_embedded(metadata: &Field, findings: &mut Findings) {
    check_unnamed(metadata, Name::PathSegment, true, findings);
    findings.at_least(&metadata.field("generation"), 0);
}

fn check_names(metadata: &Field, rule: Name, findings: &mut Findings) {
    let (name, field) = (metadata.field("name"), metadata.field("generateName"));
    findings.optional_name(&name, rule);
    let prefix = field.text();
    if prefix.is_empty() {
        return;
    }
    let generated = format!("{}x", &prefix[..prefix.floor_char_boundary(MAX_GENERATED_PREFIX)]);
    if !rule.allows_prefix(prefix) || (name.text().is_empty() && !rule.allows(&generated)) {
        findings.bad_name(&field, field.span(), prefix, rule);
    }
}

fn check_common(metadata: &Field, findings: &mut Findings) {
    labels(&metadata.field("labels"), findings);
    annotations(&metadata.field("annotations"), findings);
    owners(&metadata.field("ownerReferences"), findings);
    let finalizers = metadata.field("finalizers");
    finalizers.each().for_each(|finalizer| findings.name(&finalizer, Name::Qualified));
    let has = |name: &str| finalizers.items().iter().any(|item| item.text() == name);
    if has("orphan") && has("foregroundDeletion") {
        findings.conflict(&finalizers, "cannot hold both 'orphan' and 'foregroundDeletion'");
    }
}

/// Checks a mapping of labels, or a selector of that form.
pub fn labels(labels: &Field, findings: &mut Findings) {
    for label in labels.each_keyed() {
        findings.key_name(&label, Name::Qualified);
        findings.optional_name(&label, Name::LabelValue);
    }
}

pub fn annotations(annotations: &Field, findings: &mut Findings) {
    let mut size = 0;
    for annotation in annotations.each_keyed() {
        findings.key_name(&annotation, Name::AnnotationKey);
        size += annotation.key().len() + annotation.text().len();
    }
    if size > MAX_ANNOTATION_BYTES {
        let message = format!("take {size} bytes, and the limit is {MAX_ANNOTATION_BYTES}");
        findings
            .error(annotations, codes::INVALID_VALUE, message)
            .help("move large values to a ConfigMap");
    }
}

fn owners(owners: &Field, findings: &mut Findings) {
    let mut controller = None;
    for owner in owners.each() {
        findings.require_all(&owner, &["apiVersion", "kind", "name", "uid"]);
        let version = owner.field("apiVersion");
        if version.text().ends_with('/') || version.text().matches('/').count() > 1 {
            findings.invalid(&version, "must be 'version' or 'group/version'");
        }
        if (version.text(), owner["kind"].text()) == ("v1", "Event") {
            findings.invalid(&owner.field("kind"), "must be a kind that can own objects");
        }
        // The server drops exact repeats before it counts the controllers.
        if owner["controller"].as_bool() == Some(true)
            && *controller.get_or_insert(owner.node()) != owner.node()
        {
            findings.conflict(&owner.field("controller"), "only one owner can be the controller");
        }
    }
}
