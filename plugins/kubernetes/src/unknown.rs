//! Objects whose kind is neither built in nor defined by a CRD at hand.

use vetbox_manifest::{Object, quote};
use vetbox_sdk::Severity;
use vetbox_sdk::suggest::closest;

use crate::builtin::{self, DISABLED, KINDS};
use crate::codes;
use crate::context::Context;
use crate::findings::Findings;

/// The `policy` plugin checks this group, misspelt kinds and versions included.
const POLICY_GROUP: &str = "policy.kcloudlabs.io";

/// An API version, the kinds that left it (empty for all), and the 1.x release that no longer has them.
/// The first row that fits wins, so a row with kinds must come before its version's row for all.
const REMOVED: &[(&str, &[&str], u8)] = &[
    (
        "admissionregistration.k8s.io/v1alpha1",
        &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"],
        32,
    ),
    (
        "admissionregistration.k8s.io/v1beta1",
        &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"],
        34,
    ),
    (
        "admissionregistration.k8s.io/v1beta1",
        &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        22,
    ),
    ("apiextensions.k8s.io/v1beta1", &[], 22),
    ("apiregistration.k8s.io/v1beta1", &[], 22),
    ("apps/v1beta1", &[], 16),
    ("apps/v1beta2", &[], 16),
    ("authentication.k8s.io/v1beta1", &["TokenReview"], 22),
    ("authorization.k8s.io/v1beta1", &[], 22),
    ("autoscaling/v2beta1", &[], 25),
    ("autoscaling/v2beta2", &[], 26),
    ("batch/v1beta1", &[], 25),
    ("batch/v2alpha1", &[], 21),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22),
    ("coordination.k8s.io/v1beta1", &["Lease"], 22),
    ("discovery.k8s.io/v1beta1", &[], 25),
    ("events.k8s.io/v1beta1", &[], 25),
    ("extensions/v1beta1", &["Ingress"], 22),
    ("extensions/v1beta1", &[], 16),
    ("flowcontrol.apiserver.k8s.io/v1beta1", &[], 26),
    ("flowcontrol.apiserver.k8s.io/v1beta2", &[], 29),
    ("flowcontrol.apiserver.k8s.io/v1beta3", &[], 32),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22),
    ("node.k8s.io/v1beta1", &[], 25),
    ("policy/v1beta1", &[], 25),
    ("rbac.authorization.k8s.io/v1beta1", &[], 22),
    ("scheduling.k8s.io/v1beta1", &[], 22),
    ("storage.k8s.io/v1beta1", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"], 22),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27),
];

pub fn report(context: &Context, object: &Object, findings: &mut Findings) {
    let (version, kind) = (object.api_version(), object.kind());
    if object.group() == POLICY_GROUP {
        return;
    }
    let root = object.field();
    let (version_field, kind_field) = (root.field("apiVersion"), root.field("kind"));
    let home = builtin::version_of(kind);
    if let Some(release) =
        removed_in(version, kind).filter(|_| home.is_some() || kind == "PodSecurityPolicy")
    {
        let message = format!("{} was removed in Kubernetes 1.{release}", quote(version));
        findings.error(&version_field, codes::REMOVED_API, message).help(match home {
            Some(home) => format!("use '{home}'"),
            None => "use Pod Security Admission, or a ValidatingAdmissionPolicy".to_owned(),
        });
        return;
    }
    let group = object.group();
    let is_disabled = DISABLED.contains(&(version, kind));
    // A CRD's group needs a dot and cannot be a built-in one, so no setting excuses such a typo.
    let may_exist =
        is_disabled || (group.contains('.') && KINDS.iter().all(|known| known.group() != group));
    let Some(severity) = (if may_exist { context.unknown_kinds } else { Some(Severity::Error) })
    else {
        return;
    };
    let siblings =
        KINDS.iter().filter(|known| known.api_version == version).map(|known| known.name);
    let (field, help) = match (home, closest(kind, siblings)) {
        _ if is_disabled => (
            version_field,
            format!(
                "this version is off by default; {}set unknown_kinds = \"allow\" if your cluster enables it",
                home.map(|home| format!("use '{home}', or ")).unwrap_or_default()
            ),
        ),
        (Some(home), _) if !may_exist || closest(version, [home]).is_some() => {
            (version_field, format!("use '{home}'"))
        }
        (_, Some(sibling)) => (kind_field, format!("did you mean '{sibling}'?")),
        _ if may_exist => (kind_field, SUPPLY_CRD.to_owned()),
        _ => (
            kind_field,
            "check the apiVersion and the kind; a custom resource's group has a dot".to_owned(),
        ),
    };
    let message = format!("no kind {} is known in {}", quote(kind), quote(version));
    findings.add(severity, field.span(), "", codes::UNKNOWN_KIND, &message).help(help);
}

const SUPPLY_CRD: &str = "put its CustomResourceDefinition among the checked files or pass it with --data, \
    or set unknown_kinds = \"warn\" or \"allow\"";

fn removed_in(version: &str, kind: &str) -> Option<u8> {
    let applies = |kinds: &[&str]| kinds.is_empty() || kinds.contains(&kind);
    REMOVED
        .iter()
        .find(|(removed, kinds, _)| *removed == version && applies(kinds))
        .map(|entry| entry.2)
}
