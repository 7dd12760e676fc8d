//! From the library's errors to findings, each on the key or the value at fault.

use std::ops::Range;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::Value;
use vetbox_sdk::document::Node;
use vetbox_sdk::suggest;

use crate::schema::Schema;
use crate::{alternatives, wording};

#[derive(PartialEq)]
pub struct Finding {
    pub span: Range<usize>,
    pub code: &'static str,
    pub message: String,
    pub help: Option<String>,
}

/// The findings that `error` comes to, in the document at `root`.
pub fn findings(error: &ValidationError, root: &Node, schema: &Schema) -> Vec<Finding> {
    let pointer = error.instance_path().as_str();
    let at = |span, code| Finding { span, code, message: wording::sentence(error), help: None };
    let finding = match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            if let [meant] = alternatives::plausible(error, context)[..] {
                return meant.iter().flat_map(|error| findings(error, root, schema)).collect();
            }
            let reasons = alternatives::reasons(error, context);
            let field = alternatives::common(&reasons).unwrap_or(error);
            Finding {
                help: suggest_choice(field, &reasons),
                ..at(value_span(root, field.instance_path().as_str()), "json-schema/alternatives")
            }
        }
        Kind::OneOfMultipleValid { .. } => {
            at(value_span(root, pointer), "json-schema/alternatives")
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            return unknown_properties(error, unexpected, root, schema);
        }
        Kind::PropertyNames { error: cause } => {
            let name = cause.instance().as_str().unwrap_or_default();
            at(key_span(error, name, root), "json-schema/unknown-property")
        }
        Kind::Required { .. } => at(root.key_span(pointer), "json-schema/missing-property"),
        Kind::FalseSchema => at(root.key_span(pointer), "json-schema/invalid-value"),
        Kind::Type { .. } => at(value_span(root, pointer), "json-schema/wrong-type"),
        _ => Finding {
            help: suggest_choice(error, &[error]),
            ..at(value_span(root, pointer), "json-schema/invalid-value")
        },
    };
    vec![finding]
}

fn unknown_properties(
    error: &ValidationError,
    names: &[String],
    root: &Node,
    schema: &Schema,
) -> Vec<Finding> {
    let known = schema.properties_beside(error).unwrap_or_default();
    let unused: Vec<_> = known.iter().filter(|name| error.instance().get(name).is_none()).collect();
    let finding = |name: &String| Finding {
        span: key_span(error, name, root),
        code: "json-schema/unknown-property",
        message: wording::unknown_property(error, name),
        help: suggest::did_you_mean(name, unused.iter().map(|name| **name)),
    };
    // `unevaluatedProperties` also lists known properties whose subschema failed, which has an
    // error of its own. If that leaves nothing, the error must still show.
    let unknown: Vec<_> =
        names.iter().filter(|name| !known.contains(name.as_str())).map(finding).collect();
    if unknown.is_empty() { names.iter().map(finding).collect() } else { unknown }
}

/// "Did you mean", for a string that is near one of the choices which `causes` offer for it.
fn suggest_choice(error: &ValidationError, causes: &[&ValidationError]) -> Option<String> {
    let written = error.instance().as_str()?;
    let choices =
        causes.iter().flat_map(|cause| alternatives::choices(cause)).filter_map(Value::as_str);
    suggest::did_you_mean(written, choices)
}

/// A list or a map may fill many lines, so a finding about all of it goes on its key.
fn value_span(root: &Node, pointer: &str) -> Range<usize> {
    match root.find(pointer) {
        Some(node) if node.as_list().is_none() && node.as_map().is_none() => node.span.clone(),
        _ => root.key_span(pointer),
    }
}

fn key_span(error: &ValidationError, name: &str, root: &Node) -> Range<usize> {
    root.key_span(error.instance_path().join(name).as_str())
}
