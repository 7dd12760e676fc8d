//! The API server's own checks of built-in kinds, beyond their schema.

mod assert;

use vetbox_manifest::Object;

use crate::builtin::Kind;
use crate::findings::Findings;
use crate::metadata;
use crate::names::Name;

/// Checks an object whose values all have the right type.
pub fn check(kind: &Kind, object: &Object, _stored: Option<&Object>, findings: &mut Findings) {
    let root = object.field();
    metadata::check(&root.field("metadata"), name_rule(kind.name), kind.namespaced, findings);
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
