//! The messages. They quote keys and the schema, but never a file's values, which may be secret.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::paths::LocationSegment;
use jsonschema::{JsonType, ValidationError};
use serde_json::Value;

use crate::alternatives::{self, Branch};

const MAX_LISTED: usize = 8;

/// What is wrong, starting with the field's path: `'server.port' must be at most 65535`.
pub fn sentence(error: &ValidationError) -> String {
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => no_alternative(error, context),
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
            unknown_property(error, unexpected.first().map_or("", String::as_str))
        }
        Kind::PropertyNames { error: cause } => {
            let name = literal(cause.instance());
            format!("the property name {name} in {} {}", subject(error), complaint(cause))
        }
        _ => format!("{} {}", subject(error), complaint(error)),
    }
}

pub fn unknown_property(error: &ValidationError, name: &str) -> String {
    format!("{} has an unknown property {}", subject(error), quote(name))
}

fn complaint(error: &ValidationError) -> String {
    match error.kind() {
        Kind::Type { .. } => {
            format!("must be {}, not {}", either(expected(error)), type_of(error.instance()))
        }
        Kind::Enum { .. } | Kind::Constant { .. } => format!("must be {}", either(expected(error))),
        Kind::Required { property } => format!("lacks the required property {}", literal(property)),
        Kind::Minimum { limit } => format!("must be at least {limit}"),
        Kind::Maximum { limit } => format!("must be at most {limit}"),
        Kind::ExclusiveMinimum { limit } => format!("must be more than {limit}"),
        Kind::ExclusiveMaximum { limit } => format!("must be less than {limit}"),
        Kind::MultipleOf { multiple_of } => format!("must be a multiple of {multiple_of}"),
        Kind::MinLength { limit } => format!("must have a length of at least {limit}"),
        Kind::MaxLength { limit } => format!("must have a length of at most {limit}"),
        Kind::MinItems { limit } => format!("must have {limit} or more items"),
        Kind::MaxItems { limit } => format!("must have {limit} or fewer items"),
        Kind::AdditionalItems { limit } => format!("must have {limit} or fewer items"),
        Kind::MinProperties { limit } => format!("must have {limit} or more properties"),
        Kind::MaxProperties { limit } => format!("must have {limit} or fewer properties"),
        Kind::Pattern { pattern } => format!("must match the pattern {}", quote(pattern)),
        Kind::Format { format } => format!("must have the format {}", quote(format)),
        Kind::UniqueItems => "must not repeat an item".to_owned(),
        Kind::Contains => "lacks an item that fits the schema's 'contains'".to_owned(),
        Kind::Not { schema } => format!("must not fit {}", cut(&schema.to_string(), 100)),
        Kind::FalseSchema => "is not allowed".to_owned(),
        Kind::BacktrackLimitExceeded { .. } => {
            "takes too long to match against its pattern".to_owned()
        }
        Kind::OneOfMultipleValid { context } => {
            let fitting = context.iter().zip(1..).filter(|(errors, _)| errors.is_empty());
            let numbers =
                list(fitting.map(|(_, number): (_, usize)| number.to_string()).collect(), "and");
            format!("must fit exactly one alternative, but fits numbers {numbers}")
        }
        other => format!("breaks the schema's {}", quote(other.keyword())),
    }
}

fn no_alternative(error: &ValidationError, branches: &[Branch]) -> String {
    let reasons = alternatives::reasons(error, branches);
    // Where all object to one field's type or tag, a single list says it best.
    if let Some(first) = alternatives::common(&reasons)
        && reasons.iter().all(|other| !expected(other).is_empty())
    {
        let all = reasons.iter().flat_map(|reason| expected(reason)).collect();
        return format!("{} must be {}", subject(first), either(all));
    }
    let shown = reasons.iter().take(MAX_LISTED).map(|reason| cut(&sentence(reason), 200));
    let shown = shown.collect::<Vec<_>>().join(", or ");
    let more = if reasons.len() > MAX_LISTED { ", or ..." } else { "" };
    format!("{} fits none of its {} alternatives: {shown}{more}", subject(error), branches.len())
}

/// The types or values that would have passed, if the error is about those.
fn expected(error: &ValidationError) -> Vec<String> {
    match error.kind() {
        Kind::Type { kind: TypeKind::Single(one) } => vec![type_name(*one).to_owned()],
        Kind::Type { kind: TypeKind::Multiple(set) } => {
            set.iter().map(|one| type_name(one).to_owned()).collect()
        }
        _ => alternatives::choices(error).iter().map(literal).collect(),
    }
}

fn subject(error: &ValidationError) -> String {
    let mut path = String::new();
    for segment in error.instance_path().segments() {
        path += &match segment {
            LocationSegment::Index(index) => format!("[{index}]"),
            LocationSegment::Property(name) if path.is_empty() => name.into_owned(),
            LocationSegment::Property(name) => format!(".{name}"),
        };
    }
    if error.instance_path().is_empty() { "the document".to_owned() } else { quote(&path) }
}

fn type_of(value: &Value) -> &'static str {
    type_name(JsonType::from(value))
}

fn type_name(json_type: JsonType) -> &'static str {
    match json_type {
        JsonType::Array => "an array",
        JsonType::Boolean => "a boolean",
        JsonType::Integer => "an integer",
        JsonType::Null => "null",
        JsonType::Number => "a number",
        JsonType::Object => "an object",
        JsonType::String => "a string",
    }
}

fn either(mut options: Vec<String>) -> String {
    options.dedup();
    list(options, "or")
}

/// `a, b or c`.
fn list(mut items: Vec<String>, conjunction: &str) -> String {
    if items.len() > MAX_LISTED + 1 {
        let left_out = items.drain(MAX_LISTED..).count();
        items.push(format!("{left_out} others"));
    }
    let last = items.pop().unwrap_or_else(|| "nothing".to_owned());
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| cut(&value.to_string(), 100), quote)
}

fn quote(text: &str) -> String {
    format!("'{}'", cut(text, 100))
}

/// The start of `text`, on one line.
pub fn cut(text: &str, characters: usize) -> String {
    let mut shown = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = shown.by_ref().take(characters).collect();
    if shown.next().is_some() { start + "..." } else { start }
}
