//! Every action that Coraza knows, and the value that it takes.

use super::actions::Action;
use super::notes::Notes;
use super::{ctl, macros};
use crate::code;
use crate::event::Event;
use crate::text::{Fingerprint, Quoted, choose, cut, did_you_mean, integer, trim, unquote};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Describes the rule, and cannot be a default.
    Metadata,
    /// Decides the request's fate.
    Disruptive,
    Chain,
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Anything,
    Text,
    Tag,
    Macros,
    Message,
    Id,
    Phase,
    Severity,
    Grade,
    Status,
    Count,
    Marker,
    Scope,
    Transformation,
    Control,
    Variable,
    Environment,
    Collection,
}

/// The commonest come first.
pub const ACTIONS: &[(&str, Role, Takes)] = &[
    ("tag", Role::Metadata, Takes::Tag),
    ("t", Role::Other, Takes::Transformation),
    ("setvar", Role::Other, Takes::Variable),
    ("id", Role::Metadata, Takes::Id),
    ("phase", Role::Metadata, Takes::Phase),
    ("ver", Role::Metadata, Takes::Text),
    ("msg", Role::Metadata, Takes::Message),
    ("pass", Role::Disruptive, Takes::Nothing),
    ("block", Role::Disruptive, Takes::Nothing),
    ("nolog", Role::Other, Takes::Nothing),
    ("logdata", Role::Other, Takes::Macros),
    ("severity", Role::Metadata, Takes::Severity),
    ("capture", Role::Other, Takes::Nothing),
    ("accuracy", Role::Metadata, Takes::Grade),
    ("allow", Role::Disruptive, Takes::Scope),
    ("auditlog", Role::Other, Takes::Nothing),
    ("chain", Role::Chain, Takes::Nothing),
    ("ctl", Role::Other, Takes::Control),
    ("deny", Role::Disruptive, Takes::Nothing),
    ("drop", Role::Disruptive, Takes::Nothing),
    ("exec", Role::Other, Takes::Nothing),
    ("expirevar", Role::Other, Takes::Anything),
    ("initcol", Role::Other, Takes::Collection),
    ("log", Role::Other, Takes::Nothing),
    ("maturity", Role::Metadata, Takes::Grade),
    ("multiMatch", Role::Other, Takes::Nothing),
    ("noauditlog", Role::Other, Takes::Nothing),
    ("redirect", Role::Disruptive, Takes::Text),
    ("rev", Role::Metadata, Takes::Text),
    ("setenv", Role::Other, Takes::Environment),
    ("skip", Role::Other, Takes::Count),
    ("skipAfter", Role::Other, Takes::Marker),
    ("status", Role::Other, Takes::Status),
];

const TRANSFORMATIONS: &[&str] = &[
    "none",
    "base64Decode",
    "base64DecodeExt",
    "base64Encode",
    "cmdLine",
    "compressWhitespace",
    "cssDecode",
    "escapeSeqDecode",
    "hexDecode",
    "hexEncode",
    "htmlEntityDecode",
    "jsDecode",
    "length",
    "lowercase",
    "md5",
    "normalisePath",
    "normalisePathWin",
    "normalizePath",
    "normalizePathWin",
    "removeComments",
    "removeCommentsChar",
    "removeNulls",
    "removeWhitespace",
    "replaceComments",
    "replaceNulls",
    "sha1",
    "trim",
    "trimLeft",
    "trimRight",
    "uppercase",
    "urlDecode",
    "urlDecodeUni",
    "urlEncode",
    "utf8toUnicode",
];

const SEVERITIES: &[&str] =
    &["EMERGENCY", "ALERT", "CRITICAL", "ERROR", "WARNING", "NOTICE", "INFO", "DEBUG"];

pub fn phase(value: &str) -> Option<u8> {
    match value {
        "request" => Some(2),
        "response" => Some(4),
        "logging" => Some(5),
        _ => value.parse().ok().filter(|phase| (1..=5).contains(phase)),
    }
}

pub fn check(notes: &mut Notes<'_>, action: &Action<'_>) {
    if notes.is_full() {
        return;
    }
    let &Action { name, takes, word, value, .. } = action;
    // These two lose a second pair of quotes.
    let value =
        if matches!(takes, Takes::Message | Takes::Marker) { unquote(value) } else { value };
    if let Some(expected) = expectation(takes, value) {
        let (place, message) = match value {
            "" => (word, format!("'{name}' needs {expected}")),
            _ => (value, format!("'{name}' takes {expected}, not {}", Quoted(value))),
        };
        let runs_on = value.contains(' ') && value.contains(':') || value.contains(',');
        let help = runs_on.then(|| "look for a missing comma or an unclosed quote".to_owned());
        return notes.report(code::INVALID_ACTION, place, message).maybe_help(help);
    }
    match takes {
        Takes::Macros | Takes::Message => macros::check(notes, value),
        Takes::Environment => macros::check(notes, cut(value, b'=').map_or("", |(_, text)| text)),
        Takes::Control => ctl::check(notes, value),
        Takes::Variable => set_variable(notes, value),
        Takes::Marker => {
            let range = notes.range_of(value);
            notes.events.push(Event::SkipsTo { marker: Fingerprint::of(value), range });
        }
        Takes::Transformation if choose(TRANSFORMATIONS, value).is_none() => {
            let help = did_you_mean(value, TRANSFORMATIONS.iter().copied());
            let message = format!("unknown transformation {}", Quoted(value));
            notes.report(code::UNKNOWN_TRANSFORMATION, value, message).maybe_help(help);
        }
        _ => {}
    }
}

/// What the action takes, if `value` is not that.
fn expectation(takes: Takes, value: &str) -> Option<&'static str> {
    let is_given = !value.is_empty();
    let (holds, expected) = match takes {
        Takes::Anything => return None,
        Takes::Nothing => (!is_given, "no value"),
        Takes::Text | Takes::Tag | Takes::Macros | Takes::Message => (is_given, "some text"),
        Takes::Id | Takes::Count => {
            (matches!(integer(value), Some(1..)), "a whole number from 1 up")
        }
        Takes::Phase => (phase(value).is_some(), "1 to 5, 'request', 'response' or 'logging'"),
        Takes::Severity => (
            matches!(value.as_bytes(), [b'0'..=b'7']) || choose(SEVERITIES, value).is_some(),
            "0 to 7, or a level such as 'CRITICAL', 'ERROR', 'WARNING' or 'NOTICE'",
        ),
        Takes::Grade => (matches!(integer(value), Some(1..=9)), "a number from 1 to 9"),
        Takes::Status => (integer(value).is_some(), "an HTTP status code"),
        Takes::Marker => (is_given, "a marker's name"),
        Takes::Scope => {
            (matches!(value, "" | "phase" | "request"), "'phase', 'request' or no value")
        }
        Takes::Transformation => (is_given, "a transformation's name"),
        Takes::Control => (is_given, "'option=value'"),
        Takes::Variable => (is_given, "'tx.name=value'"),
        Takes::Environment => (
            cut(value, b'=').is_some_and(|(name, text)| !name.is_empty() && !text.is_empty()),
            "'name=value'",
        ),
        Takes::Collection => (value.contains('='), "'collection=key'"),
    };
    (!holds).then_some(expected)
}

fn set_variable(notes: &mut Notes<'_>, argument: &str) {
    let assignment = argument.strip_prefix('!').unwrap_or(argument);
    let (target, value) =
        cut(assignment, b'=').map_or((assignment, None), |(target, value)| (target, Some(value)));
    let (collection, key) = cut(target, b'.').unwrap_or((target, ""));
    if !collection.eq_ignore_ascii_case("tx") {
        let message = format!("'setvar' cannot set {}", Quoted(target));
        notes
            .report(code::INVALID_ACTION, target, message)
            .help("Coraza sets only 'tx.name', and keeps nothing between requests");
    } else if trim(key).is_empty() || value == Some("") {
        let lacking = if trim(key).is_empty() { "name" } else { "value" };
        let message = format!("{} lacks a {lacking}", Quoted(argument));
        notes
            .report(code::INVALID_ACTION, argument, message)
            .help("write 'tx.name=value' to set a variable, or '!tx.name' to delete it");
    }
    macros::check(notes, key);
    macros::check(notes, value.unwrap_or(""));
}
