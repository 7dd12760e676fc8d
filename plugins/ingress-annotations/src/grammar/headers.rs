//! Lists of HTTP headers, and rewrites of response headers.

use std::collections::BTreeSet;

use super::text::{self, made_of};
use super::{Faults, entries};
use crate::rules::Rule;

const NAME_SIGNS: &str = "!#$&'*+.^_`|~-";
/// Headers that are set end up in `haproxy.cfg`, where fewer signs are safe.
const SET_NAME_SIGNS: &str = "!$&*+.^_~-";

fn name(name: &str, out: &mut Faults) -> bool {
    let valid = made_of(name, NAME_SIGNS);
    if !valid {
        out.add(Rule::InvalidValue, name, "is not a header name", "separate names with commas");
    }
    valid
}

pub fn names(value: &str, out: &mut Faults) {
    for entry in entries(value, ',') {
        name(entry, out);
    }
}

pub fn forwarded_names(value: &str, out: &mut Faults) {
    for entry in entries(value, ',') {
        if name(entry, out) && entry.contains('_') {
            let problem = "has an underscore, so it cannot be forwarded";
            out.add(Rule::InvalidValue, entry, problem, "use '-' instead");
        }
    }
}

pub fn sourced_names(value: &str, out: &mut Faults) {
    if text::line(value, out) {
        for entry in entries(value, ',') {
            let header = entry.split(':').next().filter(|header| !header.is_empty());
            name(header.unwrap_or(entry).trim(), out);
        }
    }
}

pub fn captured(value: &str, out: &mut Faults) {
    for entry in entries(value, '\n') {
        if text::token(entry, out) && !made_of(entry, NAME_SIGNS) {
            let problem = "is taken for one header name, so nothing is captured";
            out.add(Rule::IgnoredValue, entry, problem, "write one plain header name a line");
        }
    }
}

pub fn pairs(value: &str, between: char, within: char, out: &mut Faults) {
    let form = match between {
        '\n' => "write 'Name value', one header a line",
        _ => "write 'Name:value', with '|' between headers",
    };
    let mut seen = BTreeSet::new();
    for entry in entries(value, between) {
        let pair = entry.split_once(within).map(|(name, value)| (name.trim(), value.trim()));
        let Some((name, content)) = pair.filter(|(name, _)| !name.is_empty()) else {
            out.add(Rule::IgnoredValue, entry, "is not a name and a value, so it is dropped", form);
            continue;
        };
        if !made_of(name, SET_NAME_SIGNS) {
            out.add(Rule::InvalidValue, name, "is not a header name", form);
        } else if content.contains(|c: char| c.is_ascii_control()) {
            out.add(Rule::InvalidValue, content, "has a line break or control character", form);
        } else if !seen.insert(name.to_ascii_lowercase()) {
            let problem = "is set twice, and the first value wins";
            out.add(Rule::IgnoredValue, name, problem, "keep one entry");
        }
    }
}

pub fn cookie_rewrite(value: &str, out: &mut Faults) {
    if text::without(value, "|", out) && value.split(' ').count() != 2 {
        let help = "write '<from> <to>' with one space, or remove the annotation to turn it off";
        out.add(Rule::InvalidValue, value, "is not two words", help);
    }
}

pub fn location_rewrite(value: &str, out: &mut Faults) {
    text::without(value, " |", out);
}
