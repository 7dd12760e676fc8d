//! Takes one object through the stages of the API server.

use vetbox_manifest::{Node, Object};

use crate::builtin::{self, Kind};
use crate::context::Context;
use crate::findings::Findings;
use crate::{admission, codes, custom, rules, unknown};

/// An object that has passed validation, on its way to admission policies.
pub struct Admitted<'a> {
    /// The object as it was written.
    pub object: &'a Object,
    /// The plural name of its resource, such as `deployments`.
    pub resource: &'a str,
    pub namespaced: bool,
    /// Makes the object and its stored version as policies see them. Call it only when one applies.
    pub versions: &'a dyn Fn() -> Versions,
}

/// An object after defaulting. Values that were written keep their spans.
pub struct Versions {
    pub new: Node,
    /// The stored object, if this is an update. Its spans are in another file. It is also `None`
    /// if it is stored in another version that only the server or a webhook could convert.
    pub old: Option<Node>,
}

pub fn object(context: &Context, object: &Object, findings: &mut Findings) {
    match builtin::find(object.api_version(), object.kind()) {
        Some(kind) => built_in(context, kind, object, findings),
        None if custom::check_resource(context, object, findings) => {}
        None => unknown::report(context, object, findings),
    }
}

fn built_in(context: &Context, kind: &'static Kind, object: &Object, findings: &mut Findings) {
    // With a value of the wrong type, further findings would mostly be echoes of that one.
    if !builtin::decode(kind, object, findings) {
        return;
    }
    let stored =
        context.stored.find(object).filter(|old| old.api_version() == object.api_version());
    rules::check(kind, object, stored, findings);
    match kind.name {
        "CustomResourceDefinition" => custom::check_definition(context, object, findings),
        "ValidatingAdmissionPolicy" | "ValidatingAdmissionPolicyBinding" => {
            admission::check_definition(context, object, findings)
        }
        _ => {}
    }
    if findings.errors() == 0 {
        let versions = &|| Versions {
            new: builtin::as_admitted(kind, object, stored),
            old: stored.map(|old| builtin::as_admitted(kind, old, None)),
        };
        let admitted =
            Admitted { object, resource: kind.resource, namespaced: kind.namespaced, versions };
        admission::admit(context, &admitted, findings);
    }
}

/// Checks a list itself. Its items are objects of their own.
pub fn list(list: &Object, findings: &mut Findings) {
    let root = list.field();
    let items = root.field("items");
    if list.kind() == "List" && !items.is_list() {
        findings
            .error(&items, codes::MISSING_FIELD, "is required")
            .help("write 'items: []' for an empty list");
    } else if !list.kind().ends_with("List") {
        let message = "kubectl takes an object with 'items' for a list, and applies only the items";
        findings
            .warning(&items, codes::INEFFECTIVE_VALUE, message)
            .help("indent 'items' under its parent");
    }
}
