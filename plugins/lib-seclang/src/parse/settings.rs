//! Directives that set one value.

use super::address;
use super::notes::Notes;
use crate::code;
use crate::program::{Setting, Step};
use crate::text::{Quoted, choose, cut, either, integer, trim};

#[derive(Clone, Copy)]
pub enum Value {
    /// Coraza does not look at it.
    Anything,
    /// The same, where the author surely expects an effect. Holds the remedy.
    Ignored(&'static str),
    Refused,
    Nothing,
    Text,
    Choice(&'static [&'static str]),
    /// A choice that later directives depend on.
    Mode(&'static [&'static str], fn(&str) -> Setting),
    /// A number between these two.
    Integer(i64, i64),
    /// A body limit, whose range is checked after the last directive.
    Bytes(fn(i64) -> Setting),
    FileMode,
    Regex,
    AuditParts,
    AuditTarget,
    UploadFolder,
}

pub fn check(notes: &mut Notes<'_>, value: Value, name: &str, argument: &str) -> Option<Setting> {
    match value {
        Value::Ignored(help) => {
            let message = format!("Coraza accepts {}, but does nothing with it", Quoted(name));
            notes.report(code::IGNORED_DIRECTIVE, name, message).help(help);
        }
        Value::Refused => {
            let message = format!("Coraza does not implement {}", Quoted(name));
            notes
                .report(code::INVALID_SETTING, name, message)
                .help("save the rules in a file, and 'Include' it");
        }
        Value::Regex => {
            notes.cached_regex(argument, argument);
        }
        _ => match read(value, argument) {
            Ok(setting) => return setting,
            Err(expected) => {
                let message =
                    format!("{} takes {expected}, not {}", Quoted(name), Quoted(argument));
                notes
                    .report(code::INVALID_SETTING, argument, message)
                    .maybe_help(advice(value, argument));
                // Carrying on with the intended value avoids findings that follow from this one.
                return read(value, trim(argument)).ok().flatten();
            }
        },
    }
    None
}

/// The setting that `argument` makes, or else what was expected.
fn read(value: Value, argument: &str) -> Result<Option<Setting>, String> {
    let require =
        |holds: bool, expected: &str| if holds { Ok(None) } else { Err(expected.to_owned()) };
    let is_within =
        |min: i64, max: i64| integer(argument).is_some_and(|n| (min..=max).contains(&n));
    match value {
        Value::Nothing => require(argument.is_empty(), "no argument"),
        Value::Choice(choices) => {
            choose(choices, argument).map(|_| None).ok_or_else(|| either(choices))
        }
        Value::Mode(choices, setting) => {
            choose(choices, argument).map(|mode| Some(setting(mode))).ok_or_else(|| either(choices))
        }
        Value::Integer(min, max) if is_within(min, max) => Ok(None),
        Value::Integer(i64::MIN, _) => Err("a whole number".to_owned()),
        Value::Integer(min, i64::MAX) => Err(format!("a whole number from {min} up")),
        Value::Integer(min, max) => Err(format!("a whole number from {min} to {max}")),
        Value::Bytes(setting) => integer(argument)
            .map(|bytes| Some(setting(bytes)))
            .ok_or_else(|| "a number of bytes".to_owned()),
        Value::FileMode => {
            require(i32::from_str_radix(argument, 8).is_ok(), "an octal mode such as 0640")
        }
        Value::AuditParts => {
            require(is_audit_parts(argument), "'A', any of the letters 'B' to 'K', and 'Z'")
        }
        Value::AuditTarget => Ok(Some(Setting::AuditTargetIsUrl(address::is_url(argument)))),
        Value::UploadFolder => Ok(Some(Setting::UploadFolder)),
        Value::Anything | Value::Ignored(_) | Value::Refused | Value::Text | Value::Regex => {
            Ok(None)
        }
    }
}

fn advice(value: Value, argument: &str) -> Option<String> {
    let help = if argument.contains('#') {
        "a comment must be on a line of its own"
    } else if argument.contains('\r') {
        "a carriage return alone does not end a line; save the text with LF or CRLF"
    } else if trim(argument) != argument {
        "exactly one space may follow the directive's name"
    } else if argument.starts_with('\'') {
        "use double quotes, or none"
    } else if matches!(value, Value::Bytes(_) | Value::Integer(..)) && integer(argument).is_none() {
        "write plain digits, with no unit or separator"
    } else {
        return None;
    };
    Some(help.to_owned())
}

pub fn is_audit_parts(parts: &str) -> bool {
    parts.strip_prefix('A').and_then(|rest| rest.strip_suffix('Z')).is_some_and(are_optional_parts)
}

pub fn are_optional_parts(letters: &str) -> bool {
    // Coraza looks only at the low byte of each character.
    letters.chars().all(|letter| matches!(letter as u8, b'B'..=b'K'))
}

pub fn dataset(notes: &mut Notes<'_>, argument: &str) -> Step {
    let Some((name, entries)) = cut(argument, b' ') else {
        let name = argument.lines().next().unwrap_or(argument);
        notes.report(code::SYNTAX, name, format!("the dataset {} has no entries", Quoted(name)));
        notes.help(
            "write its name, a space and '`', then one entry a line, and a last line with '`'",
        );
        return Step::Unreadable;
    };
    let is_entry = |line: &str| !line.is_empty() && !line.starts_with('#');
    let has_entries = entries.trim_matches('`').split('\n').map(trim).any(is_entry);
    Step::Dataset { name: name.into(), has_entries, range: notes.range_of(name) }
}
