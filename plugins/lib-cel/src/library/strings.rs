//! Strings and regular expressions. Positions count characters.

use super::{Cost, Function, MAX_ITEMS, MAX_TEXT, Outcome, fail, formatting, function, ok, text};
use crate::go::regex;
use crate::{Error, Value};

pub const FUNCTIONS: &[Function] = &[
    function("contains", "string.string>bool", Cost::Contains, |a| test(a, |s, x| s.contains(x))),
    function("startsWith", "string.string>bool", Cost::ScanArgument, |arguments| {
        test(arguments, |text, prefix| text.starts_with(prefix))
    }),
    function("endsWith", "string.string>bool", Cost::ScanArgument, |arguments| {
        test(arguments, |text, suffix| text.ends_with(suffix))
    }),
    function("matches", "string.string>bool string,string>bool", Cost::Regex, |arguments| {
        let (text, pattern, None) = split_arguments(arguments)? else { return None };
        Some(regex::compile(pattern).map(|regex| regex.is_match(text).into()))
    }),
    function("find", "string.string>string", Cost::Regex, |arguments| {
        let (text, pattern, None) = split_arguments(arguments)? else { return None };
        Some(
            regex::compile(pattern).map(|regex| regex.find(text).map_or("", |m| m.as_str()).into()),
        )
    }),
    function("findAll", "string.string>[string] string.string,int>[string]", Cost::Regex, find_all),
    function("lowerAscii", "string.>string", Cost::Rewrite, |a| ok(text(a)?.to_ascii_lowercase())),
    function("upperAscii", "string.>string", Cost::Rewrite, |a| ok(text(a)?.to_ascii_uppercase())),
    function("trim", "string.>string", Cost::Rewrite, |a| ok(text(a)?.trim())),
    function("charAt", "string.int>string", Cost::Unit, |arguments| {
        let [Value::String(text), Value::Int(at)] = arguments else { return None };
        let Some(start) = offset(text, *at) else { return out_of_range(*at) };
        ok(text[start..].chars().take(1).collect::<String>())
    }),
    function("substring", "string.int>string string.int,int>string", Cost::Rewrite, substring),
    function(
        "replace",
        "string.string,string>string string.string,string,int>string",
        Cost::Replace,
        replace,
    ),
    function("split", "string.string>[string] string.string,int>[string]", Cost::Split, split),
    function("join", "[string].>string [string].string>string", Cost::Join, join),
    function("format", "string.[dyn]>string", Cost::Scan, |arguments| {
        let [Value::String(template), Value::List(list)] = arguments else { return None };
        Some(formatting::format(template, &list.items).map(Value::from))
    }),
    function("strings.quote", "string>string", Cost::Rewrite, |a| ok(formatting::quote(text(a)?))),
];

/// Two strings and perhaps a number.
fn split_arguments(arguments: &[Value]) -> Option<(&str, &str, Option<i64>)> {
    match arguments {
        [Value::String(a), Value::String(b)] => Some((a, b, None)),
        [Value::String(a), Value::String(b), Value::Int(number)] => Some((a, b, Some(*number))),
        _ => None,
    }
}

fn test(arguments: &[Value], holds: fn(&str, &str) -> bool) -> Outcome {
    let (text, other, None) = split_arguments(arguments)? else { return None };
    ok(holds(text, other))
}

/// A negative count means no limit.
fn limit(count: Option<i64>) -> usize {
    count.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX)
}

/// The byte offset of a character, or of the end.
fn offset(text: &str, position: i64) -> Option<usize> {
    let starts = text.char_indices().map(|(at, _)| at);
    starts.chain([text.len()]).nth(usize::try_from(position).ok()?)
}

fn out_of_range(position: i64) -> Outcome {
    fail(format!("index out of range: {position}"))
}

fn list_of_text(parts: &mut dyn Iterator<Item = &str>) -> Outcome {
    let list = Value::list(parts.take(MAX_ITEMS).map(Value::from));
    if list.extent() < MAX_ITEMS as u64 { ok(list) } else { Some(Err(Error::too_costly())) }
}

fn find_all(arguments: &[Value]) -> Outcome {
    let (text, pattern, count) = split_arguments(arguments)?;
    match regex::compile(pattern) {
        Ok(regex) => {
            list_of_text(&mut regex.find_iter(text).take(limit(count)).map(|m| m.as_str()))
        }
        Err(error) => Some(Err(error)),
    }
}

pub(super) fn index_of(arguments: &[Value], last: bool) -> Outcome {
    let (text, wanted, from) = split_arguments(arguments)?;
    let length = text.chars().count() as i64;
    if wanted.is_empty() {
        return ok(from.unwrap_or(if last { length } else { 0 }));
    }
    let from = from.unwrap_or(if last { (length - 1).max(0) } else { 0 });
    if from < 0 {
        return out_of_range(from);
    }
    let found = offset(text, from).filter(|start| *start < text.len()).and_then(|start| {
        if last {
            text[..text.floor_char_boundary(start + wanted.len())].rfind(wanted)
        } else {
            text[start..].find(wanted).map(|at| start + at)
        }
    });
    ok(found.map_or(-1, |at| text[..at].chars().count() as i64))
}

fn substring(arguments: &[Value]) -> Outcome {
    let (text, from, to) = match arguments {
        [Value::String(text), Value::Int(from)] => (text, *from, text.chars().count() as i64),
        [Value::String(text), Value::Int(from), Value::Int(to)] => (text, *from, *to),
        _ => return None,
    };
    match (offset(text, from), offset(text, to)) {
        (Some(start), Some(end)) if start <= end => ok(&text[start..end]),
        (Some(_), None) => out_of_range(to),
        _ => out_of_range(from),
    }
}

fn replace(arguments: &[Value]) -> Outcome {
    let (text, (old, new, count)) =
        (arguments.first()?.as_str()?, split_arguments(&arguments[1..])?);
    let count = text.matches(old).take(limit(count)).count();
    if count.saturating_mul(new.len()) > MAX_TEXT {
        return Some(Err(Error::too_costly()));
    }
    ok(text.replacen(old, new, count))
}

fn split(arguments: &[Value]) -> Outcome {
    let (text, separator, count) = split_arguments(arguments)?;
    let count = limit(count);
    if !separator.is_empty() {
        return list_of_text(&mut text.splitn(count, separator));
    }
    let mut characters = text.char_indices().take(count).enumerate().map(|(nth, (at, c))| {
        if nth + 1 == count { &text[at..] } else { &text[at..at + c.len_utf8()] }
    });
    list_of_text(&mut characters)
}

fn join(arguments: &[Value]) -> Outcome {
    let (list, separator) = match arguments {
        [Value::List(list)] => (list, ""),
        [Value::List(list), Value::String(separator)] => (list, &**separator),
        _ => return None,
    };
    let parts: Vec<&str> = list.items.iter().map(Value::as_str).collect::<Option<_>>()?;
    let length: u64 = parts.iter().map(|part| (part.len() + separator.len()) as u64).sum();
    if length > MAX_TEXT as u64 {
        Some(Err(Error::too_costly()))
    } else {
        ok(parts.join(separator))
    }
}
