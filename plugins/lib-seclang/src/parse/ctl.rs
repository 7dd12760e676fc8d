//! The `ctl` action. Coraza checks the option when loading, but its value only when a request comes.

use super::directives::{AUDIT_MODES, ENGINE_MODES, ON_OFF};
use super::notes::Notes;
use super::{edits, settings, variables};
use crate::code;
use crate::text::{Quoted, choose, cut, did_you_mean, either, ends_in_escape, integer, trim};

#[derive(Clone, Copy)]
enum Takes {
    Anything,
    Choice(&'static [&'static str]),
    Number,
    Ids,
    AuditParts,
}

const PROCESSORS: &[&str] = &["URLENCODED", "MULTIPART", "JSON", "XML", "RAW"];

const OPTIONS: &[(&str, Takes)] = &[
    ("auditEngine", Takes::Choice(AUDIT_MODES)),
    ("auditLogParts", Takes::AuditParts),
    ("debugLogLevel", Takes::Number),
    ("forceRequestBodyVariable", Takes::Choice(ON_OFF)),
    ("forceResponseBodyVariable", Takes::Choice(ON_OFF)),
    ("hashEnforcement", Takes::Anything),
    ("hashEngine", Takes::Anything),
    ("requestBodyAccess", Takes::Choice(ON_OFF)),
    ("requestBodyLimit", Takes::Number),
    ("requestBodyProcessor", Takes::Choice(PROCESSORS)),
    ("responseBodyAccess", Takes::Choice(ON_OFF)),
    ("responseBodyLimit", Takes::Number),
    ("responseBodyProcessor", Takes::Choice(PROCESSORS)),
    ("ruleEngine", Takes::Choice(ENGINE_MODES)),
    ("ruleRemoveById", Takes::Ids),
    ("ruleRemoveByMsg", Takes::Anything),
    ("ruleRemoveByTag", Takes::Anything),
    ("ruleRemoveTargetById", Takes::Ids),
    ("ruleRemoveTargetByMsg", Takes::Anything),
    ("ruleRemoveTargetByTag", Takes::Anything),
];

pub fn check(notes: &mut Notes<'_>, argument: &str) {
    let Some((option, rest)) = cut(argument, b'=') else {
        let message = format!("'ctl' takes 'option=value', not {}", Quoted(argument));
        return notes
            .report(code::INVALID_ACTION, argument, message)
            .help("write it as in 'ctl:ruleEngine=Off'");
    };
    let (value, target) = cut(rest, b';').unwrap_or((rest, &rest[rest.len()..]));
    let (variable, key) = cut(target, b':').unwrap_or((target, ""));
    check_key(notes, trim(key));
    let Some(&(_, takes)) = OPTIONS.iter().find(|(name, _)| *name == option) else {
        let help = did_you_mean(option, OPTIONS.iter().map(|&(name, _)| name));
        let message = format!("unknown ctl option {}", Quoted(option));
        return notes.report(code::INVALID_ACTION, option, message).maybe_help(help);
    };
    if let Some(expected) = expectation(takes, value) {
        let message = format!("'ctl:{option}' cannot work with the value {}", Quoted(value));
        notes.report(code::INEFFECTIVE_CTL, value, message).help(format!("it takes {expected}"));
    }
    if option.starts_with("ruleRemoveTarget") && variables::find(trim(variable)).is_none() {
        let message = format!(
            "'ctl:{option}' removes nothing, because {} is not a variable",
            Quoted(variable)
        );
        let help = variables::advice(variable).unwrap_or_else(|| {
            "end it with ';' and one target without '!', as in ';ARGS:name'".to_owned()
        });
        notes.report(code::INEFFECTIVE_CTL, variable, message).help(help);
    }
}

fn check_key(notes: &mut Notes<'_>, key: &str) {
    match key.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some("") => notes
            .report(code::INVALID_REGEX, key, "the pattern '//' is empty")
            .help("to remove every key, name the collection alone"),
        Some(pattern) if !ends_in_escape(pattern.as_bytes()) => {
            notes.cached_regex(pattern, pattern);
        }
        _ => {}
    }
}

/// What the option takes, if `value` is not that.
fn expectation(takes: Takes, value: &str) -> Option<String> {
    let (holds, expected) = match takes {
        Takes::Anything => return None,
        Takes::Choice(choices) => return choose(choices, value).is_none().then(|| either(choices)),
        Takes::Number => (integer(value).is_some(), "a whole number"),
        Takes::Ids => {
            (edits::selector(value).is_some(), "one id, or one range such as '942100-942199'")
        }
        Takes::AuditParts => (
            value
                .strip_prefix(['+', '-'])
                .map_or_else(|| settings::is_audit_parts(value), settings::are_optional_parts),
            "'+' or '-' and letters from 'B' to 'K', or a whole list from 'A' to 'Z'",
        ),
    };
    (!holds).then(|| expected.to_owned())
}
