//! The checks of a CustomResourceDefinition itself.

mod expressions;
mod structure;

use vetbox_cel::go::url::Url;
use vetbox_manifest::{Field, Node, Object, quote};

pub use expressions::{check_message, compile};

use super::rules::field_path;
use super::schema::{Kind, Schema};
use crate::codes;
use crate::context::Context;
use crate::findings::Findings;
use crate::names::Name;
use crate::rules::assert::choices;

const APPROVAL: &str = "api-approved.kubernetes.io";
const MAX_SELECTABLE_FIELDS: usize = 8;

/// Checks a CustomResourceDefinition whose fields, types and metadata have been checked.
pub fn check_definition(context: &Context, object: &Object, findings: &mut Findings) {
    let root = object.field();
    let spec = root.field("spec");
    if !findings.require_set(&spec) {
        return;
    }
    let stored = context.stored.find(object).map_or(Node::NULL, |old| &old.root["spec"]);
    identity(&root.field("metadata"), &spec, findings);
    names(&spec.field("names"), findings);
    findings.choice(&spec.field("scope"), &["Namespaced", "Cluster"]);
    if stored["preserveUnknownFields"].as_bool() != Some(true) {
        let remedy = "in v1; set 'x-kubernetes-preserve-unknown-fields' in the schema instead";
        findings.forbid(&spec.field("preserveUnknownFields"), remedy);
    }
    conversion(&spec.field("conversion"), findings);
    let (scope, names) = (spec.field("scope"), spec.field("names"));
    for (new, old) in [(scope, &stored["scope"]), (names.field("kind"), &stored["names"]["kind"])] {
        if !old.is_null() && new.node() != old {
            findings.error(
                &new,
                codes::IMMUTABLE_FIELD,
                "cannot change once the CRD is established",
            );
        }
    }

    let versions = spec.field("versions");
    findings.unique_by(&versions, "name");
    if versions.items().iter().filter(|each| each["storage"].as_bool() == Some(true)).count() != 1 {
        findings.invalid(&versions, "must have exactly one version with 'storage: true'");
    }
    for each in versions.each() {
        let old = stored["versions"].items().iter().find(|old| old["name"] == each["name"]);
        version(&each, old.unwrap_or(Node::NULL), findings);
    }
}

fn identity(metadata: &Field, spec: &Field, findings: &mut Findings) {
    let (group, name) = (spec.field("group"), metadata.field("name"));
    findings.name(&group, Name::Subdomain);
    if group.is_set() && !group.text().contains('.') {
        findings.invalid(&group, "must be a domain with at least one dot");
    }
    let expected = format!("{}.{}", spec["names"]["plural"].text(), group.text());
    if name.text() != expected {
        findings.invalid(&name, &format!("must be the plural and the group, {}", quote(&expected)));
    }
    let dotted = format!(".{}", group.text());
    if dotted.ends_with(".k8s.io") || dotted.ends_with(".kubernetes.io") {
        let annotations = metadata.field("annotations");
        let approval = annotations.field(APPROVAL);
        let is_link = Url::parse_request(approval.text()).is_some_and(|url| url.has_host());
        if !is_link && !approval.text().starts_with("unapproved") {
            let rule =
                "must link to the API review or start with 'unapproved' in a Kubernetes group";
            findings.invalid(&approval, rule);
        }
    }
}

fn names(names: &Field, findings: &mut Findings) {
    findings.name(&names.field("plural"), Name::ServiceLabel);
    findings.optional_name(&names.field("singular"), Name::ServiceLabel);
    let (kind, list_kind) = (names.field("kind"), names.field("listKind"));
    findings.require(&kind);
    for field in [&kind, &list_kind].into_iter().filter(|field| !field.text().is_empty()) {
        if !Name::ServiceLabel.allows(&field.text().to_ascii_lowercase()) {
            findings.invalid(
                field,
                "must be up to 63 letters, digits and inner dashes, a letter first",
            );
        }
    }
    if kind.is_set() && kind.text() == list_kind.text() {
        findings.invalid(&list_kind, "must differ from 'kind'");
    }
    for list in ["shortNames", "categories"] {
        names.field(list).each().for_each(|name| findings.name(&name, Name::ServiceLabel));
    }
}

fn conversion(conversion: &Field, findings: &mut Findings) {
    if !conversion.is_set() {
        return;
    }
    let (strategy, webhook) = (conversion.field("strategy"), conversion.field("webhook"));
    findings.choice(&strategy, &["None", "Webhook"]);
    let (client, reviews) =
        (webhook.field("clientConfig"), webhook.field("conversionReviewVersions"));
    if strategy.text() != "Webhook" {
        findings.forbid_set(&client, "unless 'strategy' is 'Webhook'");
        return findings.forbid(&reviews, "unless 'strategy' is 'Webhook'");
    }
    findings.unique_by(&reviews, "");
    if !reviews.items().iter().any(|version| matches!(version.text(), "v1" | "v1beta1")) {
        findings.invalid(&reviews, "must include 'v1' or 'v1beta1'");
    }
    let (url, service) = (client.field("url"), client.field("service"));
    match findings.exactly_one(&client, &["url", "service"]) {
        Some("url") if !url.text().to_ascii_lowercase().starts_with("https://") => {
            findings.invalid(&url, "must start with 'https://'");
        }
        Some("service") => {
            findings.require_all(&service, &["name", "namespace"]);
            findings.between(&service.field("port"), 1, 65535);
        }
        _ => {}
    }
}

fn version(version: &Field, stored: &Node, findings: &mut Findings) {
    findings.name(&version.field("name"), Name::ServiceLabel);
    let warning = version.field("deprecationWarning");
    findings.at_most_bytes(&warning, 256);
    if version["deprecated"].as_bool() != Some(true) {
        findings.forbid_set(&warning, "unless 'deprecated' is true");
    }
    version.field("additionalPrinterColumns").each().for_each(|each| column(&each, findings));
    let subresources = version.field("subresources");
    scale(&subresources.field("scale"), findings);

    let wrapper = version.field("schema");
    let source = wrapper.field("openAPIV3Schema");
    if !findings.require_set(&source) {
        return;
    }
    let schema = Schema::root(&source);
    selectable_fields(&version.field("selectableFields"), &schema, findings);
    // What the server has already stored, it takes again.
    if stored["schema"]["openAPIV3Schema"] == *source.node() {
        return;
    }
    let before = findings.errors();
    structure::check(&source, &schema, !subresources["status"].is_null(), findings);
    if findings.errors() == before {
        expressions::check(&source, &schema, findings);
    }
}

fn column(column: &Field, findings: &mut Findings) {
    findings.require(&column.field("name"));
    findings.choice(&column.field("type"), &["boolean", "date", "integer", "number", "string"]);
    let formats = ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];
    findings.optional_choice(&column.field("format"), &formats);
    path_under(&column.field("jsonPath"), &["."], findings);
}

fn scale(scale: &Field, findings: &mut Findings) {
    if scale.is_set() {
        path_under(&scale.field("specReplicasPath"), &[".spec."], findings);
        path_under(&scale.field("statusReplicasPath"), &[".status."], findings);
    }
    if !scale["labelSelectorPath"].text().is_empty() {
        path_under(&scale.field("labelSelectorPath"), &[".spec.", ".status."], findings);
    }
}

fn path_under(path: &Field, starts: &[&str], findings: &mut Findings) {
    if findings.require(path) && !starts.iter().any(|start| path.text().starts_with(start)) {
        findings.invalid(path, &format!("must start with {}", choices(starts)));
    }
}

fn selectable_fields(list: &Field, schema: &Schema, findings: &mut Findings) {
    findings.at_most_items(list, MAX_SELECTABLE_FIELDS);
    findings.unique_by(list, "jsonPath");
    for item in list.each() {
        let path = item.field("jsonPath");
        let steps = field_path(path.text(), schema).filter(|_| !path.text().contains('['));
        let target = steps
            .filter(|steps| steps.first().is_some_and(|first| first != "metadata"))
            .and_then(|steps| steps.iter().try_fold(schema, |schema, step| schema.member(step)));
        if !target
            .is_some_and(|own| matches!(own.kind, Kind::String | Kind::Integer | Kind::Boolean))
        {
            findings.invalid(&path, "must lead to a string, integer or boolean outside 'metadata'");
        }
    }
}

/// How a schema is reached from the one around it.
#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Property(&'a str),
    Values,
    Items,
}

/// Visits the schemas of an object's fields, of a map's values and of a list's items.
fn each_child(source: &Field, schema: &Schema, visit: &mut dyn FnMut(&Field, &Schema, Step)) {
    for property in source.field("properties").each_keyed() {
        if let Some(own) = schema.property(property.key()) {
            visit(&property, own, Step::Property(property.key()));
        }
    }
    if let Some(values) = schema.values() {
        visit(&source.field("additionalProperties"), values, Step::Values);
    }
    if let Some(items) = &schema.items {
        visit(&source.field("items"), items, Step::Items);
    }
}
