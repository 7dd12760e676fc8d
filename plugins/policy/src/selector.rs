//! Resource selectors, with their label and field selectors.

use vetbox_manifest::{Node, Object, selector_matches};

/// The well-known kinds that live outside namespaces, besides those whose names start with `Cluster`.
const CLUSTER_SCOPED: &[&str] = &[
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "GatewayClass",
    "IPAddress",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceSlice",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

/// The namespace that the object ends up in, or `""` if its kind has none.
pub fn namespace_of(object: &Object) -> &str {
    let (kind, written) = (object.kind(), object.namespace());
    if CLUSTER_SCOPED.contains(&kind) {
        ""
    } else if kind.starts_with("Cluster") && kind != "Cluster" {
        written
    } else {
        object.namespace_or_default()
    }
}

/// Whether one entry of `resourceSelectors` selects the object.
pub fn matches(selector: &Node, object: &Object) -> bool {
    let (namespace, name) = (selector["namespace"].text(), selector["name"].text());
    if selector["kind"].text() != object.kind()
        || selector["apiVersion"].text() != object.api_version()
        || !(namespace.is_empty() || namespace == namespace_of(object))
    {
        return false;
    }
    if !name.is_empty() {
        return name == object.name();
    }
    labels_match(&selector["labelSelector"], object)
        && fields_match(&selector["fieldSelector"], &object.root)
}

/// Whether a term of a label selector has values if, and only if, its operator takes them.
pub fn has_fitting_values(term: &Node) -> bool {
    matches!(term["operator"].text(), "In" | "NotIn") != term["values"].items().is_empty()
}

pub fn labels_match(selector: &Node, object: &Object) -> bool {
    selector["matchExpressions"].items().iter().all(has_fitting_values)
        && selector_matches(selector, object.labels())
}

fn fields_match(selector: &Node, root: &Node) -> bool {
    let meets = |term: &Node| {
        let Ok(found) = string_at(root, term["field"].text()) else { return false };
        let listed = || term["value"].items().iter().any(|item| Some(item.text()) == found);
        match term["operator"].text() {
            "In" => listed(),
            "NotIn" => !listed(),
            "Exists" => found.is_some(),
            "DoesNotExist" => found.is_none(),
            _ => false,
        }
    };
    let mut fields = selector["matchFields"].entries().iter();
    fields.all(|term| string_at(root, &term.key) == Ok(Some(term.value.text())))
        && selector["matchExpressions"].items().iter().all(meets)
}

/// The field, or something on the way to it, has a type that a dotted path cannot read.
#[derive(Debug, PartialEq, Eq)]
pub struct NotAString;

/// The string at a dotted path, in which all that follows `.annotations.` is one key.
pub fn string_at<'n>(root: &'n Node, path: &str) -> Result<Option<&'n str>, NotAString> {
    let (dotted, annotation) = match path.split_once(".annotations.") {
        Some((head, key)) => (head, Some(["annotations", key])),
        None => (path, None),
    };
    let mut node = root;
    for key in dotted.split('.').chain(annotation.into_iter().flatten()) {
        if !node.is_map() && !node.is_null() {
            return Err(NotAString);
        }
        let Some(next) = node.get(key) else { return Ok(None) };
        node = next;
    }
    node.as_str().map(Some).ok_or(NotAString)
}
