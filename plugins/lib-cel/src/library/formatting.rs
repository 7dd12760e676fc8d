//! `'%s'.format([…])` and `strings.quote`.

use super::{MAX_TEXT, to_text};
use crate::{Error, Result, Type, Value};

const DEFAULT_PRECISION: usize = 6;
const MAX_PRECISION: usize = 1000;

enum Piece<'a> {
    Text(&'a str),
    Clause { verb: char, precision: usize },
}

fn pieces(template: &str) -> Result<Vec<Piece<'_>>> {
    let malformed = || Error::malformed("format string", template);
    let (mut pieces, mut rest) = (Vec::new(), template);
    while let Some((text, clause)) = rest.split_once('%') {
        pieces.push(Piece::Text(text));
        let (precision, clause) = match clause.strip_prefix('.') {
            Some(clause) => {
                let verb = clause.trim_start_matches(|c: char| c.is_ascii_digit());
                (clause[..clause.len() - verb.len()].parse().map_err(|_| malformed())?, verb)
            }
            None => (DEFAULT_PRECISION, clause),
        };
        let verb =
            clause.chars().next().filter(|c| "%sdfebxXo".contains(*c)).ok_or_else(malformed)?;
        pieces.push(match verb {
            '%' => Piece::Text("%"),
            _ => Piece::Clause { verb, precision: precision.min(MAX_PRECISION) },
        });
        rest = &clause[1..];
    }
    pieces.push(Piece::Text(rest));
    Ok(pieces)
}

fn cannot_format(verb: char, what: &str) -> Error {
    Error::failed(format!("'%{verb}' cannot format {what}"))
}

/// Checks a literal template against the types of its literal arguments.
pub fn check_template(template: &str, given: &[Type]) -> Result<()> {
    let mut given = given.iter();
    for piece in pieces(template)? {
        let Piece::Clause { verb, .. } = piece else { continue };
        let ty = given.next().ok_or_else(|| Error::failed("'format' has too few arguments"))?;
        let fits = match ty {
            Type::Dyn | Type::Open => true,
            Type::Int | Type::Uint => "sdbxXo".contains(verb),
            Type::Double => "sfe".contains(verb),
            Type::String => "sfexX".contains(verb),
            Type::Bytes => "sxX".contains(verb),
            Type::Bool => "sb".contains(verb),
            Type::Object(_) | Type::Opaque(_) | Type::Optional(_) => false,
            _ => verb == 's',
        };
        if !fits {
            return Err(cannot_format(verb, &ty.to_string()));
        }
    }
    given.next().map_or(Ok(()), |_| Err(Error::failed("'format' has too many arguments")))
}

pub fn format(template: &str, arguments: &[Value]) -> Result<String> {
    let (mut text, mut arguments) = (String::new(), arguments.iter());
    for piece in pieces(template)? {
        match piece {
            Piece::Text(part) => text.push_str(part),
            Piece::Clause { verb, precision } => {
                let value = arguments
                    .next()
                    .ok_or_else(|| Error::failed("'format' has too few arguments"))?;
                let part = clause(verb, precision, value);
                text += &part.ok_or_else(|| cannot_format(verb, value.type_name()))?;
            }
        }
        if text.len() > MAX_TEXT {
            return Err(Error::too_costly());
        }
    }
    Ok(text)
}

fn clause(verb: char, precision: usize, value: &Value) -> Option<String> {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let (sign, magnitude) = match *value {
        Value::Int(number) => (if number < 0 { "-" } else { "" }, Some(number.unsigned_abs())),
        Value::Uint(number) => ("", Some(number)),
        _ => ("", None),
    };
    Some(match (verb, value) {
        ('s', Value::Null | Value::List(_) | Value::Map(_)) => nested(value)?,
        ('s', Value::Ip(_) | Value::Cidr(..)) => return None,
        ('s', _) => to_text(value)?,
        ('f', Value::Double(number)) => grouped(&format!("{number:.precision$}")),
        ('e', Value::Double(number)) => scientific(*number)?,
        ('X', _) => clause('x', precision, value)?.to_ascii_uppercase(),
        ('x', Value::String(text)) => hex(text.as_bytes()),
        ('x', Value::Bytes(bytes)) => hex(bytes),
        ('b', Value::Bool(flag)) => u8::from(*flag).to_string(),
        ('d', _) => format!("{sign}{}", magnitude?),
        ('b', _) => format!("{sign}{:b}", magnitude?),
        ('o', _) => format!("{sign}{:o}", magnitude?),
        ('x', _) => format!("{sign}{:x}", magnitude?),
        _ => return None,
    })
}

/// Numbers follow the en-US locale, with commas between thousands.
fn grouped(number: &str) -> String {
    let (mut text, start) = (number.to_owned(), usize::from(number.starts_with('-')));
    let mut at = number.find('.').unwrap_or(number.len());
    while at > start + 3 {
        at -= 3;
        text.insert(at, ',');
    }
    text
}

fn scientific(number: f64) -> Option<String> {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let plain = format!("{number:.DEFAULT_PRECISION$e}");
    let (digits, power) = plain.split_once('e')?;
    let sign = if power.starts_with('-') { "⁻" } else { "" };
    let power = format!("{:0>2}", power.trim_start_matches('-'));
    let raised: String = power.bytes().map(|digit| RAISED[usize::from(digit - b'0')]).collect();
    Some(format!("{digits}×10{sign}{raised}"))
}

/// A value as it is shown inside a list or map.
fn nested(value: &Value) -> Option<String> {
    let joined = |parts: &mut dyn Iterator<Item = Option<String>>| {
        Some(parts.collect::<Option<Vec<String>>>()?.join(", "))
    };
    Some(match value {
        Value::Null => "null".to_owned(),
        Value::String(text) => quote(text),
        Value::Bytes(_) => format!("b{}", quote(&to_text(value)?)),
        Value::Double(number) => format!("{number:.DEFAULT_PRECISION$}"),
        Value::Timestamp(_) => format!("timestamp({})", quote(&to_text(value)?)),
        Value::Duration(_) => format!("duration({})", quote(&to_text(value)?)),
        Value::List(list) => format!("[{}]", joined(&mut list.items.iter().map(nested))?),
        Value::Map(map) => {
            let entry = |(k, v): &(Value, Value)| Some(format!("{}:{}", nested(k)?, nested(v)?));
            format!("{{{}}}", joined(&mut map.entries.iter().map(entry))?)
        }
        _ => to_text(value)?,
    })
}

pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".find(c) {
            Some(at) => quoted.extend(['\\', char::from(b"abfnrtv\\\""[at])]),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}
