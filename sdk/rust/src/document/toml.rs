//! TOML, through the `toml` crate's spanned tree.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::{Entry, Node, ParseError, Parsed, Value, check_limits};

/// Parses TOML 1.1. The span of a table that has a header is that header.
pub fn parse_toml(text: &str) -> Result<Node, ParseError> {
    let table = DeTable::parse(text).map_err(|error| ParseError {
        span: error.span().unwrap_or_default(),
        message: error.message().replace('`', "'").replace('\n', "; "),
        // The crate has a nesting limit of its own, and tells it apart only in words.
        over_limit: error.message().contains("recurs"),
    })?;
    convert(DeValue::Table(table.into_inner()), 0..0, 0, &mut 0)
}

fn convert(value: DeValue, span: Range<usize>, depth: usize, values: &mut usize) -> Parsed<Node> {
    *values += 1;
    check_limits(&span, depth, *values)?;
    let mut child = |child: toml::Spanned<DeValue>| {
        let span = child.span();
        convert(child.into_inner(), span, depth + 1, values)
    };
    let out_of_range = || ParseError::syntax(span.clone(), "this number does not fit in 64 bits");
    let value = match value {
        DeValue::Boolean(value) => Value::Bool(value),
        DeValue::String(text) => Value::String(text.into()),
        DeValue::Datetime(moment) => Value::String(moment.to_string().into()),
        DeValue::Float(float) => Value::float(float.as_str().parse().map_err(|_| out_of_range())?),
        DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
            .ok()
            .and_then(serde_json::Number::from_i128)
            .map(Value::Number)
            .ok_or_else(out_of_range)?,
        DeValue::Array(items) => Value::List(items.into_iter().map(child).collect::<Parsed<_>>()?),
        DeValue::Table(table) => {
            let mut entries = Vec::with_capacity(table.len());
            for (key, value) in table {
                let key_span = key.span();
                entries.push(Entry { key: key.into_inner().into(), key_span, node: child(value)? });
            }
            entries.sort_unstable_by_key(|entry| entry.key_span.start);
            Value::map(entries)?
        }
    };
    Ok(Node { span, value })
}
