//! What a YAML scalar means, by the core schema of YAML 1.2.

use saphyr_parser::{ScalarStyle, Tag};
use serde_json::Number;

use super::Value;

/// The scalar's value, or `None` if it cannot be what its tag says.
pub(super) fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Option<Value> {
    let string = || Value::String(text.into());
    let core_tag = tag.filter(|tag| tag.is_yaml_core_schema()).map(|tag| tag.suffix.as_str());
    // A lone `!` turns resolution off. An application's own tags are ignored.
    let lone_bang = tag.is_some_and(|tag| tag.handle.len() + tag.suffix.len() == 1);
    match core_tag {
        Some("null") => null(text),
        Some("bool") => boolean(text),
        Some("int") => integer(text),
        Some("float") => float(text),
        None if style == ScalarStyle::Plain && !lone_bang => {
            let typed = null(text).or_else(|| boolean(text)).or_else(|| integer(text));
            Some(typed.or_else(|| float(text)).unwrap_or_else(string))
        }
        _ => Some(string()),
    }
}

fn null(text: &str) -> Option<Value> {
    matches!(text, "" | "~" | "null" | "Null" | "NULL").then_some(Value::Null)
}

fn boolean(text: &str) -> Option<Value> {
    match text {
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x" | "0o", digits)) if digits.starts_with(['+', '-']) => return None,
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (text, 10),
    };
    let integer = i128::from_str_radix(digits, radix).ok()?;
    Some(Number::from_i128(integer).map_or_else(|| Value::float(integer as f64), Value::Number))
}

fn float(text: &str) -> Option<Value> {
    let float = match text.strip_prefix(['+', '-']).unwrap_or(text) {
        ".inf" | ".Inf" | ".INF" if text.starts_with('-') => f64::NEG_INFINITY,
        ".inf" | ".Inf" | ".INF" => f64::INFINITY,
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => f64::NAN,
        // Rust would also read `inf` and `nan`, which are strings in YAML.
        unsigned if unsigned.starts_with(|first: char| first.is_ascii_alphabetic()) => return None,
        _ => text.parse().ok()?,
    };
    Some(Value::float(float))
}
