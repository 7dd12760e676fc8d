//! The values that each value type loads.

use std::net::Ipv6Addr;

use crate::findings::Findings;
use crate::lines::Entry;
use crate::settings::ValueType;

/// Checks that the entry has a value, and that HAProxy loads it.
pub fn check(entry: &Entry, value_type: ValueType, findings: &mut Findings) {
    let value = entry.value.text;
    let wanted = match value_type {
        ValueType::Int if !is_integer(value) => Some("an integer"),
        ValueType::Ip if !is_address(value) => Some("an IPv4 or IPv6 address"),
        _ => None,
    };
    if let Some(wanted) = wanted {
        let state = if value.is_empty() { "missing, but must be" } else { "not" };
        findings
            .error(
                entry.value.span(),
                "haproxy-map/invalid-value",
                format!("the value is {state} {wanted}"),
            )
            .maybe_help(value.contains('#').then(|| "a comment needs a line of its own".into()))
            .maybe_help(entry.hidden_cause());
    } else if value.is_empty() && !entry.looks_like_comment() {
        findings
            .warning(entry.key.span(), "haproxy-map/missing-value", "this key has no value")
            .help("add one after a space or a tab");
    }
}

/// HAProxy reads no digits as 0, and too many as the largest integer.
fn is_integer(value: &str) -> bool {
    value.strip_prefix(['+', '-']).unwrap_or(value).bytes().all(|byte| byte.is_ascii_digit())
}

/// Unlike in a key, HAProxy allows leading zeros here, and ignores what follows an IPv4 address.
fn is_address(value: &str) -> bool {
    let dotted = value.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or(value);
    let parts = dotted.split('.');
    let is_ipv4 =
        parts.clone().count() == 4 && parts.clone().all(|part| part.parse::<u8>().is_ok());
    is_ipv4 || value.parse::<Ipv6Addr>().is_ok()
}
