//! What the meta-schemas of JSON Schema demand of each keyword.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

use Draft::*;

impl Draft {
    /// The draft that a `$schema` names.
    pub fn named(uri: &str) -> Option<Self> {
        let address = uri.strip_prefix("https://").or(uri.strip_prefix("http://"))?;
        match address.trim_end_matches('#').strip_prefix("json-schema.org/")? {
            "draft-04/schema" => Some(V4),
            "draft-06/schema" => Some(V6),
            "draft-07/schema" => Some(V7),
            "draft/2019-09/schema" => Some(V2019),
            "draft/2020-12/schema" | "schema" => Some(V2020),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Flag,
    Text,
    Number,
    Positive,
    Count,
    Array,
    /// Draft 4's `enum`.
    Choices,
    Names,
    NamesByKey,
    FlagsByKey,
    Types,
    Anchor,
    Id,
    Schema,
    SchemaOrFlag,
    Schemas,
    SchemaOrSchemas,
    SchemasByKey,
    SchemasOrNamesByKey,
}

use Kind::*;

const ALL: RangeInclusive<Draft> = V4..=V2020;
pub const TYPE_NAMES: [&str; 7] =
    ["array", "boolean", "integer", "null", "number", "object", "string"];

/// What `keyword` takes in `draft`. Any other keyword may hold anything.
pub fn kind_of(keyword: &str, draft: Draft) -> Option<Kind> {
    let (drafts, kind) = match keyword {
        "$schema" | "title" | "description" | "format" | "pattern" | "$ref" => (ALL, Text),
        "id" => (V4..=V4, Text),
        "$id" if draft < V2019 => (V6..=V7, Text),
        "$id" => (ALL, Id),
        "$comment" | "contentMediaType" | "contentEncoding" => (V7..=V2020, Text),
        "$recursiveRef" => (V2019..=V2020, Text),
        "$dynamicRef" => (V2020..=V2020, Text),
        "$anchor" => (V2019..=V2020, Anchor),
        "$recursiveAnchor" if draft == V2019 => (ALL, Flag),
        "$recursiveAnchor" | "$dynamicAnchor" => (V2020..=V2020, Anchor),
        "$vocabulary" => (V2019..=V2020, FlagsByKey),
        "uniqueItems" => (ALL, Flag),
        "readOnly" | "writeOnly" => (V7..=V2020, Flag),
        "deprecated" => (V2019..=V2020, Flag),
        "exclusiveMinimum" | "exclusiveMaximum" if draft == V4 => (ALL, Flag),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => (ALL, Number),
        "multipleOf" => (ALL, Positive),
        "minLength" | "maxLength" | "minItems" | "maxItems" => (ALL, Count),
        "minProperties" | "maxProperties" => (ALL, Count),
        "minContains" | "maxContains" => (V2019..=V2020, Count),
        "enum" if draft == V4 => (ALL, Choices),
        "enum" | "examples" => (V6..=V2020, Array),
        "required" => (ALL, Names),
        "dependentRequired" => (V2019..=V2020, NamesByKey),
        "type" => (ALL, Types),
        "not" => (ALL, Schema),
        "additionalProperties" => (ALL, SchemaOrFlag),
        "additionalItems" => (V4..=V2019, SchemaOrFlag),
        "contains" | "propertyNames" => (V6..=V2020, Schema),
        "if" | "then" | "else" => (V7..=V2020, Schema),
        "unevaluatedItems" | "unevaluatedProperties" | "contentSchema" => (V2019..=V2020, Schema),
        "items" if draft == V2020 => (ALL, Schema),
        "items" => (ALL, SchemaOrSchemas),
        "allOf" | "anyOf" | "oneOf" => (ALL, Schemas),
        "prefixItems" => (V2020..=V2020, Schemas),
        "properties" | "patternProperties" | "definitions" => (ALL, SchemasByKey),
        "$defs" | "dependentSchemas" => (V2019..=V2020, SchemasByKey),
        "dependencies" => (ALL, SchemasOrNamesByKey),
        _ => return None,
    };
    drafts.contains(&draft).then_some(kind)
}

impl Kind {
    /// Whether `value` has the right form. Schemas inside it are not entered.
    pub fn allows(self, value: &Value, draft: Draft) -> bool {
        let each = |kinds: &[Kind]| {
            let allowed = |value: &Value| kinds.iter().any(|kind| kind.allows(value, draft));
            value.as_object().is_some_and(|object| object.values().all(allowed))
        };
        let is_type = |value: &Value| value.as_str().is_some_and(|name| TYPE_NAMES.contains(&name));
        let is_schema = |value: &Value| value.is_object() || value.is_boolean() && draft > V4;
        match self {
            Flag => value.is_boolean(),
            Text => value.is_string(),
            Number => value.is_number(),
            Positive => value.as_f64().is_some_and(|number| number > 0.0),
            Count if draft == V4 => value.is_u64(),
            Count => value.as_f64().is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
            Array => value.is_array(),
            Choices => is_set(value, 1, |_| true),
            Names => is_set(value, usize::from(draft == V4), Value::is_string),
            NamesByKey => each(&[Names]),
            FlagsByKey => each(&[Flag]),
            Types => is_type(value) || is_set(value, 1, is_type),
            Anchor => value.as_str().is_some_and(|name| is_anchor(name, draft)),
            Id => {
                value.as_str().is_some_and(|id| !id.strip_suffix('#').unwrap_or(id).contains('#'))
            }
            Schema => is_schema(value),
            SchemaOrFlag => value.is_object() || value.is_boolean(),
            Schemas => {
                value.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_schema))
            }
            SchemaOrSchemas => is_schema(value) || Schemas.allows(value, draft),
            SchemasByKey => each(&[Schema]),
            SchemasOrNamesByKey => each(&[Schema, Names]),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Flag => "true or false",
            Text => "a string",
            Number => "a number",
            Positive => "a number above 0",
            Count => "an integer from 0",
            Array => "an array",
            Choices => "an array of different values",
            Names => "an array of different strings",
            NamesByKey => "an object of arrays of different strings",
            FlagsByKey => "an object of booleans",
            Types => "a type's name, or an array of different ones",
            Anchor => "a name that starts with a letter",
            Id => "a URI without a fragment",
            Schema | SchemaOrFlag => "a schema",
            Schemas => "an array of one or more schemas",
            SchemaOrSchemas => "a schema, or an array of one or more",
            SchemasByKey => "an object of schemas",
            SchemasOrNamesByKey => "an object of schemas or arrays of different strings",
        }
    }

    /// The schemas directly inside `value`, each with its key or index if it has one.
    pub fn schemas(self, value: &Value) -> Vec<(Option<String>, &Value)> {
        match (self, value) {
            (Schema | SchemaOrFlag | SchemaOrSchemas, Value::Object(_)) => vec![(None, value)],
            (Schemas | SchemaOrSchemas, Value::Array(all)) => {
                all.iter().enumerate().map(|(index, one)| (Some(index.to_string()), one)).collect()
            }
            (SchemasByKey | SchemasOrNamesByKey, Value::Object(all)) => {
                all.iter().map(|(key, one)| (Some(key.clone()), one)).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn is_set(value: &Value, minimum: usize, allowed: impl Fn(&Value) -> bool) -> bool {
    let mut seen = BTreeSet::new();
    let is_new = |item: &Value| allowed(item) && seen.insert(item.to_string());
    value.as_array().is_some_and(|items| items.len() >= minimum && items.iter().all(is_new))
}

fn is_anchor(name: &str, draft: Draft) -> bool {
    let (first, later) = if draft == V2019 { ("", "-._:") } else { ("_", "-._") };
    name.starts_with(|c: char| c.is_ascii_alphabetic() || first.contains(c))
        && name.chars().all(|c| c.is_ascii_alphanumeric() || later.contains(c))
}
