//! The files of `@validateSchema`. Coraza checks only that each keyword has the right JSON type.

use serde_json::Value;

use crate::text::Quoted;

#[derive(Clone, Copy)]
enum Shape {
    Schema,
    Text,
    Number,
    /// A number, which may also be written as a string.
    Bound,
    Switch,
    Types,
    Any,
    List(&'static Shape),
    Map(&'static Shape),
}

const KEYWORDS: &[(Shape, &[&str])] = &[
    (
        Shape::Schema,
        &[
            "additionalProperties",
            "contains",
            "contentSchema",
            "else",
            "if",
            "items",
            "not",
            "propertyNames",
            "then",
            "unevaluatedItems",
            "unevaluatedProperties",
        ],
    ),
    (Shape::List(&Shape::Schema), &["allOf", "anyOf", "oneOf", "prefixItems"]),
    (Shape::Map(&Shape::Schema), &["$defs", "dependentSchemas", "patternProperties", "properties"]),
    (
        Shape::Text,
        &[
            "$anchor",
            "$dynamicAnchor",
            "$dynamicRef",
            "$id",
            "$ref",
            "$schema",
            "contentEncoding",
            "contentMediaType",
            "description",
            "format",
            "pattern",
            "title",
        ],
    ),
    (
        Shape::Number,
        &[
            "maxContains",
            "maxItems",
            "maxLength",
            "maxProperties",
            "minContains",
            "minItems",
            "minLength",
            "minProperties",
        ],
    ),
    (Shape::Bound, &["exclusiveMaximum", "exclusiveMinimum", "maximum", "minimum", "multipleOf"]),
    (Shape::Switch, &["deprecated", "readOnly", "uniqueItems", "writeOnly"]),
    (Shape::Types, &["type"]),
    (Shape::List(&Shape::Any), &["enum", "examples"]),
    (Shape::List(&Shape::Text), &["required"]),
    (Shape::Map(&Shape::List(&Shape::Text)), &["dependentRequired"]),
];

/// Why Coraza would refuse the schema. `serde_json` limits the nesting, and so this recursion.
pub fn fault(text: &str) -> Option<String> {
    match serde_json::from_str::<Value>(text) {
        Err(error) => Some(format!("it is not JSON: {error}")),
        Ok(schema) => check(&schema, Shape::Schema).err().map(|keyword| match keyword {
            Some(keyword) => format!("a value of {} has the wrong type", Quoted(keyword)),
            None => "it is not an object".to_owned(),
        }),
    }
}

/// Fails with the innermost keyword around the faulty value.
fn check(value: &Value, shape: Shape) -> Result<(), Option<&str>> {
    match (shape, value) {
        (Shape::Schema, Value::Object(members)) => {
            members.iter().try_for_each(|(keyword, value)| {
                // Coraza's JSON library also knows each keyword in all lower case.
                let is_lower = !keyword.contains(char::is_uppercase);
                let is_it =
                    |name: &&str| name == keyword || is_lower && name.eq_ignore_ascii_case(keyword);
                let known = KEYWORDS.iter().find(|(_, names)| names.iter().any(is_it));
                // Of the lists of schemas, only this one makes Coraza panic on a null.
                let has_null = value.as_array().is_some_and(|items| items.contains(&Value::Null));
                if has_null && is_it(&"prefixItems") {
                    return Err(Some(keyword.as_str()));
                }
                check(value, known.map_or(Shape::Any, |&(shape, _)| shape))
                    .map_err(|inner| inner.or(Some(keyword)))
            })
        }
        (Shape::List(&item), Value::Array(items)) => {
            items.iter().try_for_each(|value| check(value, item))
        }
        (Shape::Types, Value::Array(_)) => check(value, Shape::List(&Shape::Text)),
        // Coraza panics on a member that is null where a schema belongs.
        (Shape::Map(Shape::Schema), Value::Object(members))
            if members.values().any(Value::is_null) =>
        {
            Err(None)
        }
        (Shape::Map(&member), Value::Object(members)) => {
            members.values().try_for_each(|value| check(value, member))
        }
        (Shape::Bound, Value::String(text)) if is_fraction(text) => Ok(()),
        (Shape::Any, _)
        | (_, Value::Null)
        | (Shape::Schema | Shape::Switch, Value::Bool(_))
        | (Shape::Text | Shape::Types, Value::String(_))
        | (Shape::Number | Shape::Bound, Value::Number(_)) => Ok(()),
        _ => Err(None),
    }
}

fn is_fraction(text: &str) -> bool {
    match text.split_once('/') {
        Some((top, bottom)) => {
            top.parse::<i128>().is_ok() && bottom.parse::<u128>().is_ok_and(|n| n > 0)
        }
        None => text.parse::<f64>().is_ok_and(f64::is_finite),
    }
}
