//! Which type a scalar has: YAML 1.1, without base-60 numbers and with dates left as strings.

use super::scalar::Scalar;
use crate::build::{Parsed, fail};
use crate::{Value, decode_base64};

#[inline]
pub(super) fn untagged(scalar: Scalar) -> Parsed<Value> {
    let bytes = scalar.text.as_bytes();
    // The words for booleans and null are short, and no number starts with a letter.
    if !scalar.plain || (bytes.len() > "false".len() && bytes[0] > b'9') {
        return Ok(Value::String(scalar.text));
    }
    by_spelling(scalar)
}

fn by_spelling(scalar: Scalar) -> Parsed<Value> {
    let text = scalar.text.as_str();
    Ok(match text.as_bytes() {
        b"" | b"~" | b"null" | b"Null" | b"NULL" => Value::Null,
        b"y" | b"Y" | b"yes" | b"Yes" | b"YES" | b"true" | b"True" | b"TRUE" | b"on" | b"On"
        | b"ON" => Value::Bool(true),
        b"n" | b"N" | b"no" | b"No" | b"NO" | b"false" | b"False" | b"FALSE" | b"off" | b"Off"
        | b"OFF" => Value::Bool(false),
        [b'+' | b'-' | b'.' | b'0'..=b'9', ..] => {
            let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
            if matches!(unsigned, ".inf" | ".Inf" | ".INF")
                || matches!(text, ".nan" | ".NaN" | ".NAN")
            {
                let message = "infinity and NaN cannot be sent as JSON";
                return fail(scalar.span.start as usize, message, "quote the value");
            }
            number(text).unwrap_or(Value::String(scalar.text))
        }
        _ => Value::String(scalar.text),
    })
}

fn number(text: &str) -> Option<Value> {
    if text.contains('_') {
        let between_digits = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
        let allowed = !text.starts_with('.')
            || (!text.starts_with("._") && text.split('_').skip(1).all(between_digits));
        return number(&text.replace('_', "")).filter(|_| allowed);
    }
    integer(text).or_else(|| {
        let decimal =
            text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
        let value: f64 = decimal.then(|| text.parse().ok())??;
        value.is_finite().then(|| Value::number(value))
    })
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    let signed = if text.starts_with('-') { -i128::from(size) } else { i128::from(size) };
    match i64::try_from(signed) {
        Ok(value) => Some(Value::Int(value)),
        Err(_) => (unsigned == text).then_some(Value::Float(size as f64)),
    }
}

/// `tag` comes without its first `!`. Under a tag that is not YAML's own, a scalar is a string.
pub(super) fn tagged(scalar: Scalar, tag: &str) -> Parsed<Value> {
    let at = scalar.span.start as usize;
    let verbatim = || tag.strip_prefix("<tag:yaml.org,2002:")?.strip_suffix('>');
    let name = tag.strip_prefix('!').or_else(verbatim).unwrap_or("");
    let value = match name {
        "null" | "bool" | "int" | "float" => Some(by_spelling(scalar)?),
        "binary" => decode_base64(&scalar.text)
            .map(|bytes| Value::String(String::from_utf8_lossy(&bytes).as_ref().into())),
        _ => return Ok(Value::String(scalar.text)),
    };
    match (name, value) {
        ("null", Some(value @ Value::Null))
        | ("bool", Some(value @ Value::Bool(_)))
        | ("int" | "float", Some(value @ Value::Int(_)))
        | ("float", Some(value @ Value::Float(_)))
        | ("binary", Some(value)) => Ok(value),
        _ => fail(at, format!("this value does not fit its tag '!!{name}'"), "remove the tag"),
    }
}

/// kubectl writes a float key with single precision.
pub(super) fn float_key(value: f64) -> String {
    (value as f32).to_string()
}
