//! Custom resources and their definitions.
//!
//! A resource goes through the server's stages in order: `prepare` prunes and defaults it, `validate`
//! applies the schema, `lists` looks for duplicates and `rules` runs CEL.

mod catalog;
mod definition;
mod lists;
mod prepare;
mod ratchet;
mod rules;
mod schema;
mod typing;
mod validate;

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Node, Object, quote};

pub use catalog::Cache;
use catalog::{Definition, Version};
pub use definition::{check_definition, check_message, compile};
pub use rules::{failure_message, quote_expression};
pub use typing::untyped;

use crate::check::{Admitted, Versions};
use crate::context::Context;
use crate::findings::Findings;
use crate::names::Name;
use crate::rules::assert::choices;
use crate::{admission, builtin, codes, metadata};

/// Checks an object that is not built in, and passes a valid one on to admission.
///
/// Gives `false`, and reports nothing, if no CRD defines its group and kind.
pub fn check_resource(context: &Context, object: &Object, findings: &mut Findings) -> bool {
    let Some(definition) = context.custom.find(context.request, object) else { return false };
    let root = object.field();
    match definition.version(object.version()) {
        Some(version) => {
            warn_if_deprecated(&root, version, findings);
            check_version(context, &definition, version, object, findings);
        }
        None => {
            let served: Vec<&str> = definition.served().map(Version::name).collect();
            let message = format!("its CRD does not serve version {}", quote(object.version()));
            let help = (!served.is_empty()).then(|| format!("use {}", choices(&served)));
            findings
                .error(&root.field("apiVersion"), codes::UNSERVED_VERSION, message)
                .maybe_help(help);
        }
    }
    true
}

/// A custom resource as the server would hold it, and whether it is namespaced.
pub fn as_stored(context: &Context, object: &Object) -> Option<(Node, bool)> {
    let definition = context.custom.find(context.request, object)?;
    let root = prepare::quietly(&object.root, definition.version(object.version())?.schema());
    Some((with_server_metadata(root, definition.is_namespaced()), definition.is_namespaced()))
}

/// Whether this is a custom resource whose versions differ only in their `apiVersion`.
pub fn converts_by_renaming(context: &Context, object: &Object) -> bool {
    context.custom.find(context.request, object).is_some_and(|definition| !definition.has_webhook())
}

fn warn_if_deprecated(root: &Field, version: &Version, findings: &mut Findings) {
    if version.source["deprecated"].as_bool() == Some(true) {
        let message = format!("version {} is deprecated", quote(version.name()));
        let advice = version.source["deprecationWarning"].as_str().map(str::to_owned);
        findings.warning(&root.field("apiVersion"), codes::DEPRECATED, message).maybe_help(advice);
    }
}

fn check_version(
    context: &Context,
    definition: &Definition,
    version: &Version,
    object: &Object,
    findings: &mut Findings,
) {
    let (schema, namespaced, written) =
        (version.schema(), definition.is_namespaced(), object.field());
    if !builtin::decode_metadata(&written.field("metadata"), findings) {
        return;
    }
    metadata::check(&written.field("metadata"), Name::Subdomain, namespaced, findings);
    // Only a webhook knows what the stored object looks like in another version.
    let is_readable =
        |old: &&Object| old.version() == object.version() || !definition.has_webhook();
    let old = context.stored.find(object).filter(is_readable).map(|old| {
        let mut old = prepare::quietly(&old.root, schema);
        old.set("apiVersion", object.api_version());
        old
    });

    warn_of_finalizers(&written.field("metadata"), old.as_ref().unwrap_or(Node::NULL), findings);

    let prepared = prepare::strictly(&written, schema, findings);
    let mut new = prepared.root;
    let subresources = &version.source["subresources"];
    if !subresources["status"].is_null() {
        new.remove("status");
        if let Some(status) = old.as_ref().and_then(|old| old.get("status")) {
            new.set("status", status.clone().placed_at(Default::default()));
        }
    }
    if object.name().is_empty() {
        let prefix = object.metadata()["generateName"].text();
        let generated = format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(58)]);
        new.slot("metadata").set("name", generated);
    }

    let root = Field::root(&new);
    let may_run_rules = validate::check(&root, old.as_ref(), schema, &prepared.nulls, findings);
    check_replicas(&root, subresources["scale"]["specReplicasPath"].text(), findings);
    // One duplicate anywhere in the stored object excuses all.
    if old.as_ref().is_none_or(|old| !lists::has_duplicates(old, schema)) {
        lists::check(&root, schema, findings);
    }
    if may_run_rules {
        rules::check(&root, old.as_ref(), schema, findings);
    }
    if findings.errors() == 0 {
        let versions = &|| Versions {
            new: with_server_metadata(new.clone(), namespaced),
            old: old.clone().map(|old| with_server_metadata(old, namespaced)),
        };
        let served: Vec<&str> = definition.served().map(Version::name).collect();
        let admitted = Admitted { object, resource: definition.plural(), namespaced, versions };
        admission::admit_in_versions(context, &admitted, &served, findings);
    }
}

/// A built-in kind cannot have a finalizer without a domain, but here the server only warns.
fn warn_of_finalizers(metadata: &Field, old: &Node, findings: &mut Findings) {
    let stored: BTreeSet<&str> =
        old["metadata"]["finalizers"].items().iter().map(Node::text).collect();
    for finalizer in metadata.field("finalizers").each() {
        let name = finalizer.text();
        let is_standard = matches!(name, "orphan" | "foregroundDeletion" | "kubernetes");
        if !name.contains('/') && !is_standard && !stored.contains(name) {
            findings
                .warning(
                    &finalizer,
                    codes::UNQUALIFIED_FINALIZER,
                    format!("{} has no domain", quote(name)),
                )
                .help("write it as 'example.com/name'");
        }
    }
}

/// The scale subresource needs a count at `path`, whatever the schema allows.
fn check_replicas(field: &Field, path: &str, findings: &mut Findings) {
    let Some(path) = path.strip_prefix('.') else { return };
    match path.find('.') {
        Some(at) if field[&path[..at]].is_map() => {
            check_replicas(&field.field(&path[..at]), &path[at..], findings);
        }
        Some(_) => {}
        None => {
            let count = field.field(path);
            if count.is_set() && count.as_i64().is_none_or(|n| n < 0 || n > i32::MAX.into()) {
                findings.invalid(&count, "must be a count of replicas for the scale subresource");
            }
        }
    }
}

fn with_server_metadata(mut root: Node, namespaced: bool) -> Node {
    let mut metadata = builtin::normalize_metadata(&root["metadata"]);
    builtin::fill_metadata(&mut metadata, namespaced, true);
    root.set("metadata", metadata);
    root
}
