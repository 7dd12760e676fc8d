//! What makes a schema structural, and which keywords a CRD may use where.

use vetbox_cel::ListKind;
use vetbox_cel::go::regex;
use vetbox_manifest::{Field, Node, quote};

use super::each_child;
use crate::codes;
use crate::custom::schema::{
    Additional, EMBEDDED, INT_OR_STRING, Kind, LIST_KEYS, LIST_TYPE, MAP_TYPE, META_FIELDS,
    PRESERVE_UNKNOWN, Schema, VALIDATIONS,
};
use crate::findings::Findings;
use crate::rules::assert::is_empty;

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED: [&str; 8] = [
    "$ref",
    "$schema",
    "additionalItems",
    "definitions",
    "dependencies",
    "id",
    "patternProperties",
    "uniqueItems",
];
/// What `allOf`, `anyOf`, `oneOf` and `not` cannot hold: they only constrain values.
const OUTER_ONLY: [&str; 12] = [
    "type",
    "title",
    "description",
    "nullable",
    "additionalProperties",
    PRESERVE_UNKNOWN,
    EMBEDDED,
    INT_OR_STRING,
    LIST_TYPE,
    LIST_KEYS,
    MAP_TYPE,
    VALIDATIONS,
];
/// What the root cannot hold with the status subresource, which is validated on its own.
const NOT_WITH_STATUS: [&str; 10] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "enum",
    "default",
    "minProperties",
    "maxProperties",
    EMBEDDED,
    MAP_TYPE,
];

pub fn check(root: &Field, schema: &Schema, has_status: bool, findings: &mut Findings) {
    if !root["type"].text().is_empty() && root["type"].text() != "object" {
        findings.invalid(&root.field("type"), "must be 'object' at the root");
    }
    findings.forbid(&root.field("nullable"), "at the root");
    findings.forbid_set(&root.field("additionalProperties"), "at the root");
    for keyword in NOT_WITH_STATUS.into_iter().filter(|_| has_status) {
        findings
            .forbid(&root.field(keyword), "at the root of a version with the status subresource");
    }
    root_metadata(&root.field("properties"), findings);
    each_combined(root, &mut |part| declared_outside(part, root, findings));
    level(root, schema, findings);
}

fn not_structural(field: &Field, message: &str, findings: &mut Findings) {
    findings.key_error(field, codes::NOT_STRUCTURAL, message);
}

fn level(source: &Field, schema: &Schema, findings: &mut Findings) {
    let kind = source.field("type");
    findings.optional_choice(&kind, &TYPES);
    if kind.text().is_empty() && schema.kind == Kind::Any && !schema.preserves_unknown {
        findings
            .error(&kind, codes::NOT_STRUCTURAL, "is required")
            .help(format!("set a type, '{INT_OR_STRING}' or '{PRESERVE_UNKNOWN}'"));
    }
    if schema.kind == Kind::Array && source["items"].is_null() {
        not_structural(&source.field("items"), "is required for an array", findings);
    }
    if !schema.properties.is_empty() && !matches!(schema.additional, Additional::Allowed(true)) {
        findings.forbid_set(&source.field("additionalProperties"), "together with 'properties'");
    }
    if source[PRESERVE_UNKNOWN].as_bool() == Some(false) {
        findings.invalid(&source.field(PRESERVE_UNKNOWN), "must be true or absent");
    }
    if schema.kind == Kind::IntOrString {
        for keyword in [PRESERVE_UNKNOWN, EMBEDDED] {
            findings.forbid(&source.field(keyword), &format!("together with '{INT_OR_STRING}'"));
        }
    }
    let format = source.field("format");
    if schema.kind == Kind::String
        && schema.format.is_none()
        && !matches!(format.text(), "" | "password")
    {
        let message = format!("the server does not enforce the format {}", quote(format.text()));
        findings
            .warning(&format, codes::INEFFECTIVE_VALUE, message)
            .help("use a 'pattern' or a rule");
    }
    if schema.is_resource {
        resource(source, schema, findings);
    }
    topology(source, schema, findings);
    constraints(source, findings);
    each_child(source, schema, &mut |source, child, _| level(source, child, findings));
}

fn resource(source: &Field, schema: &Schema, findings: &mut Findings) {
    let properties = source.field("properties");
    for (name, kind) in META_FIELDS.into_iter().zip(["string", "string", "object"]) {
        let property = properties.field(name);
        if property.is_set() && property["type"].text() != kind {
            findings.invalid(&property.field("type"), &format!("must be '{kind}' in a resource"));
        }
    }
    if source[EMBEDDED].as_bool() != Some(true) {
        return;
    }
    if schema.kind != Kind::Object {
        findings.invalid(&source.field("type"), "must be 'object' for an embedded resource");
    }
    findings.forbid_set(&source.field("additionalProperties"), "in an embedded resource");
    if schema.properties.is_empty() && !schema.preserves_unknown {
        let message = format!("is required in an embedded resource without '{PRESERVE_UNKNOWN}'");
        not_structural(&properties, &message, findings);
    }
}

/// A schema may restrict an object's name, but nothing else in its metadata.
fn root_metadata(properties: &Field, findings: &mut Findings) {
    const WHERE: &str = "in 'metadata', where only 'name' and 'generateName' can be restricted";
    let metadata = properties.field("metadata");
    let names = metadata.field("properties");
    let ignored = ["type", "properties", "example", "externalDocs"];
    for keyword in metadata.entries().iter().filter(|entry| !ignored.contains(&&*entry.key)) {
        findings.forbid(&metadata.property(keyword), WHERE);
    }
    for name in names.each_keyed() {
        match name.key() {
            "name" | "generateName" => findings.forbid_set(&name.field("default"), "for a name"),
            _ => findings.forbid_set(&name, WHERE),
        }
    }
    for name in ["apiVersion", "kind"] {
        findings.forbid_set(&properties.field(name).field("default"), "for the object's own type");
    }
}

/// The keywords for how lists and maps merge.
fn topology(source: &Field, schema: &Schema, findings: &mut Findings) {
    for (keyword, kind, allowed) in [
        (MAP_TYPE, "object", &["atomic", "granular"][..]),
        (LIST_TYPE, "array", &["atomic", "map", "set"]),
    ] {
        findings.choice_if_set(&source.field(keyword), allowed);
        if source["type"].text() != kind {
            findings.forbid_set(&source.field(keyword), &format!("unless 'type' is '{kind}'"));
        }
    }
    let items = source.field("items");
    match &schema.list_kind {
        ListKind::Map(_) => keys(&source.field(LIST_KEYS), &items, findings),
        _ => findings.forbid(&source.field(LIST_KEYS), &format!("unless '{LIST_TYPE}' is 'map'")),
    }
    if schema.list_kind != ListKind::Atomic {
        findings.forbid(&items.field("nullable"), "for the items of a set or a map list");
    }
    let keyword = match items["type"].text() {
        "object" => MAP_TYPE,
        "array" if !items[LIST_TYPE].is_null() => LIST_TYPE,
        _ => return,
    };
    if schema.list_kind == ListKind::Set && items[keyword].text() != "atomic" {
        findings.invalid(&items.field(keyword), "must be 'atomic' for the items of a set");
    }
}

fn keys(keys: &Field, items: &Field, findings: &mut Findings) {
    findings.require(keys);
    findings.unique_by(keys, "");
    if items["type"].text() != "object" {
        findings.invalid(&items.field("type"), "must be 'object' for the items of a map list");
        return;
    }
    for key in keys.each() {
        let property = &items["properties"][key.text()];
        let rule = if property.is_null() || matches!(property["type"].text(), "array" | "object") {
            "must name a scalar property of the items"
        } else if property["default"].is_null() && !items["required"].items().contains(&key) {
            "must name a property that is required or has a default"
        } else if property["nullable"].as_bool() == Some(true) {
            "must name a property that is not nullable"
        } else {
            continue;
        };
        findings.invalid(&key, rule);
    }
}

fn each_combined(source: &Field, visit: &mut dyn FnMut(&Field)) {
    for entry in source.entries() {
        let field = source.property(entry);
        match entry.key.as_str() {
            "allOf" | "anyOf" | "oneOf" => field.each().for_each(|part| visit(&part)),
            "not" if field.is_set() => visit(&field),
            _ => {}
        }
    }
}

/// The keywords that mean the same inside and outside of `allOf` and its kin.
fn constraints(source: &Field, findings: &mut Findings) {
    for entry in source.entries() {
        let field = source.property(entry);
        match entry.key.as_str() {
            "pattern" => {
                if let Err(error) = regex::check(field.text()) {
                    findings.error(&field, codes::INVALID_VALUE, error);
                }
            }
            "items" if !field.items().is_empty() => {
                not_structural(&field, "must be one schema, not a list", findings);
            }
            keyword if UNSUPPORTED.contains(&keyword) && !is_empty(&field) => {
                not_structural(&field, "is not supported in a CRD", findings);
            }
            _ => {}
        }
    }
    each_combined(source, &mut |part| {
        if !spells_int_or_string(part) {
            nested(part, findings);
        }
    });
}

/// `anyOf: [{type: integer}, {type: string}]` is the one place where a part may have a type.
fn spells_int_or_string(part: &Field) -> bool {
    let is_only =
        |part: &Node, kind: &str| part.entries().len() == 1 && part["type"].text() == kind;
    part.parent().is_some_and(|list| match list.items() {
        [first, second] => {
            list.key() == "anyOf" && is_only(first, "integer") && is_only(second, "string")
        }
        _ => false,
    })
}

fn nested(part: &Field, findings: &mut Findings) {
    for entry in part.entries() {
        let is_outer_only = match entry.key.as_str() {
            "default" => !entry.value.is_null(),
            keyword => OUTER_ONLY.contains(&keyword) && !is_empty(&entry.value),
        };
        if is_outer_only {
            let message = "is not allowed inside 'allOf', 'anyOf', 'oneOf' or 'not'";
            not_structural(&part.property(entry), message, findings);
        }
    }
    constraints(part, findings);
    let properties = part.field("properties");
    findings.forbid_set(&properties.field("metadata"), "inside 'allOf', 'anyOf', 'oneOf' or 'not'");
    properties.each_keyed().for_each(|property| nested(&property, findings));
    if part["items"].is_map() {
        nested(&part.field("items"), findings);
    }
}

/// The fields that a combination at the root constrains must be declared outside it too.
fn declared_outside(part: &Field, outer: &Node, findings: &mut Findings) {
    if outer.is_null() {
        let message =
            format!("{} must also be declared outside the combination", quote(part.key()));
        return not_structural(part, &message, findings);
    }
    each_combined(part, &mut |inner| declared_outside(inner, outer, findings));
    for property in part.field("properties").each_keyed() {
        declared_outside(&property, &outer["properties"][property.key()], findings);
    }
    if part["items"].is_map() {
        declared_outside(&part.field("items"), &outer["items"], findings);
    }
}
