//! Words, and text that must be safe to paste into `haproxy.cfg`.

use super::{Faults, choices, listed, quote};
use crate::rules::Rule;

pub fn flag(value: &str, out: &mut Faults) {
    if value != "true" && value != "false" {
        let help = "write \"true\" or \"false\"";
        out.add(Rule::IgnoredValue, value, "means off, because only 'true' turns it on", help);
    }
}

pub fn one_of(value: &str, words: &str, rule: Rule, out: &mut Faults) {
    if !listed(words, value) {
        let problem = match rule {
            Rule::IgnoredValue => "is not a known value, so the default applies",
            _ => "is not a known value",
        };
        out.add(rule, value, problem, &choices(value, words));
    }
}

/// Whether `value` has neither a control character nor one of `forbidden`. If it has, it is refused.
pub fn without(value: &str, forbidden: &str, out: &mut Faults) -> bool {
    let Some(bad) = value.chars().find(|&c| c.is_ascii_control() || forbidden.contains(c)) else {
        return true;
    };
    let (name, help) = match bad {
        '\n' => ("a line break".to_owned(), "keep it on one line; a YAML block needs '|-' or '>-'"),
        ' ' => ("a space".to_owned(), "write one word"),
        '\'' => ("a single quote".to_owned(), "remove it"),
        _ => (quote(bad.encode_utf8(&mut [0; 4])), "remove it"),
    };
    out.add(Rule::InvalidValue, value, &format!("must not contain {name}"), help);
    false
}

pub fn token(value: &str, out: &mut Faults) -> bool {
    without(value, " '\"#\\", out)
}

pub fn line(value: &str, out: &mut Faults) -> bool {
    without(value, "", out)
}

pub fn quoted_line(value: &str, out: &mut Faults) -> bool {
    without(value, "'", out)
}

/// Whether `text` is not empty and has only ASCII letters, digits and characters of `others`.
pub fn made_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || others.contains(c))
}

pub fn plain_name(value: &str, out: &mut Faults) {
    if !made_of(value, "_.-") {
        let help = "use letters, digits, '_', '.' and '-'";
        out.add(Rule::InvalidValue, value, "is not a plain name", help);
    }
}

pub fn auth_method(value: &str, out: &mut Faults) {
    const METHODS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS";
    if line(value, out) && !listed(METHODS, value) {
        let problem = "is not a method that the hub sends, so every request will fail";
        out.add(Rule::DoubtfulValue, value, problem, &choices(value, METHODS));
    }
}

pub fn tls_versions(value: &str, out: &mut Faults) {
    for version in value.split_whitespace() {
        one_of(version, "TLSv1.2 TLSv1.3 TLSv1 TLSv1.1 SSLv3", Rule::DoubtfulValue, out);
    }
}

pub fn unconfirmed(value: &str, out: &mut Faults) {
    if value.contains(|c: char| c.is_ascii_control() || c == ' ') {
        out.add(Rule::DoubtfulValue, value, "is not one word", "remove the white space");
    }
}
