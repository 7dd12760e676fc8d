//! Counts, durations and sizes.

use super::{DurationReader, Faults, entries, text};
use crate::rules::Rule;

/// HAProxy keeps timers as 32-bit signed milliseconds.
const LONGEST_TIMER_MS: u64 = i32::MAX as u64;
const LARGEST_SIZE: u64 = 4 << 40;
/// The default `tune.bufsize`, less the room that HAProxy keeps for rewrites.
const HEADER_ROOM: u64 = 15 << 10;
/// Each unit in microseconds. Two-letter units come first, so that `ms` is not read as `m`.
const TIME_UNITS: [(&str, u64); 6] = [
    ("us", 1),
    ("ms", 1_000),
    ("s", 1_000_000),
    ("m", 60_000_000),
    ("h", 3_600_000_000),
    ("d", 86_400_000_000),
];
const DURATION_HELP: &str = "write digits and one of us, ms, s, m, h or d, such as '90s'";

/// The number that `text` spells in digits alone, or the largest one if it is beyond that.
pub fn digits(text: &str) -> Option<u64> {
    let valid = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    valid.then(|| text.parse().unwrap_or(u64::MAX))
}

/// The leading number and what follows it.
fn split_number(text: &str) -> Option<(u64, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((digits(&text[..text.len() - rest.len()])?, rest))
}

pub fn integer(value: &str, least: u64, most: u64, out: &mut Faults) {
    let number = value.parse::<i64>().ok().and_then(|number| u64::try_from(number).ok());
    if !number.is_some_and(|number| (least..=most).contains(&number)) {
        let problem = match most {
            u64::MAX => format!("is not a whole number of {least} or more"),
            _ => format!("is not a whole number from {least} to {most}"),
        };
        out.add(Rule::InvalidValue, value, &problem, "write such a number, in digits only");
    }
}

pub fn weight(value: &str, out: &mut Faults) {
    if value.parse::<i64>().is_ok() {
        integer(value, 0, 256, out);
    } else {
        let problem = "is not a whole number, so it counts as 0 and the servers get no traffic";
        out.add(Rule::IgnoredValue, value, problem, "use 0 to 256");
    }
}

pub fn digits_only(value: &str, out: &mut Faults) {
    if digits(value).is_none() {
        out.add(Rule::InvalidValue, value, "is not a whole number", "write digits only");
    }
}

pub fn percentage(value: &str, out: &mut Faults) {
    digits_only(value, out);
    if digits(value).is_some_and(|number| number > 100) {
        let problem = "is above 100, so the canary gets every request";
        out.add(Rule::IgnoredValue, value, problem, "use 0 to 100; the total is always 100");
    }
}

pub fn seconds(value: &str, most: u64, out: &mut Faults) {
    match digits(value) {
        None => not_seconds(Rule::InvalidValue, value, out),
        Some(number) if number > most => too_long(value, out),
        Some(_) => {}
    }
}

pub fn header_seconds(value: &str, out: &mut Faults) {
    if text::line(value, out) && digits(value).is_none() {
        not_seconds(Rule::IgnoredValue, value, out);
    }
}

fn not_seconds(rule: Rule, value: &str, out: &mut Faults) {
    out.add(rule, value, "is not a number of seconds", "write digits without a unit, such as '60'");
}

fn too_long(value: &str, out: &mut Faults) {
    out.add(Rule::HaproxyRejects, value, "overflows HAProxy's timers", "stay within 24 days");
}

pub fn duration(value: &str, reader: DurationReader, out: &mut Faults) {
    let by_haproxy = matches!(reader, DurationReader::Timeout | DurationReader::Interval);
    if by_haproxy && !text::token(value, out) {
        return;
    }
    // Microseconds, and the text after the first unit. A bare number is milliseconds.
    let parsed = split_number(value).and_then(|(number, rest)| {
        let unit = TIME_UNITS.iter().find(|(name, _)| rest.starts_with(name));
        let (name, micros) = unit.or(rest.is_empty().then_some(&("", 1_000)))?;
        Some((number.saturating_mul(*micros), &rest[name.len()..]))
    });
    let looks_like_go = || {
        let mut units = value.split(|c: char| c.is_ascii_digit() || c == '.');
        split_number(value).is_some()
            && units.all(|unit| unit.is_empty() || TIME_UNITS.iter().any(|(name, _)| *name == unit))
    };
    match parsed {
        Some((micros, rest)) if rest.is_empty() || by_haproxy => {
            if micros > LONGEST_TIMER_MS * 1_000 && reader != DurationReader::TimeoutMap {
                too_long(value, out);
            } else if micros == 0 && reader == DurationReader::Interval {
                out.add(Rule::HaproxyRejects, value, "is no interval", "use a time above zero");
            } else if !rest.is_empty() {
                let problem = format!("is read as '{}'", &value[..value.len() - rest.len()]);
                out.add(Rule::IgnoredValue, value, &problem, DURATION_HELP);
            }
        }
        _ => {
            let rule = match reader {
                _ if by_haproxy => Rule::HaproxyRejects,
                DurationReader::TimeoutMap if looks_like_go() => Rule::DoubtfulValue,
                _ => Rule::InvalidValue,
            };
            out.add(rule, value, "is not an HAProxy duration", DURATION_HELP);
        }
    }
}

fn bytes(value: &str) -> Option<u64> {
    let (number, unit) = split_number(value)?;
    let shift = match unit {
        "" => 0,
        "k" | "K" => 10,
        "m" | "M" => 20,
        "g" | "G" => 30,
        _ => return None,
    };
    Some(number.saturating_mul(1 << shift))
}

pub fn size(value: &str, least: u64, out: &mut Faults) {
    let (problem, help) = match bytes(value) {
        None => ("is not a size", "write digits and an optional k, m or g, such as '10m'"),
        Some(bytes) if bytes < least => ("is not above zero", "remove the annotation for no limit"),
        Some(bytes) if bytes > LARGEST_SIZE => ("is above 4 TiB", "use '4096g' or less"),
        Some(_) => return,
    };
    out.add(Rule::InvalidValue, value, problem, help);
}

pub fn buffer_size(value: &str, out: &mut Faults) {
    let number = value.strip_suffix(['k', 'K', 'm', 'M']).unwrap_or(value);
    if number.len() > 9 || digits(number).is_none() {
        let help = "write up to 9 digits and an optional k or m, such as '8k'";
        out.add(Rule::InvalidValue, value, "is not a buffer size", help);
    } else if bytes(value).is_some_and(|bytes| bytes > HEADER_ROOM) {
        let problem = "is more than the 15k of response headers that fit by default";
        out.add(Rule::IgnoredValue, value, problem, "raise HAPTIC's 'extraContext.tune.bufsize'");
    }
}

pub fn agent_port(value: &str, out: &mut Faults) {
    if !text::token(value, out) || digits(value).is_some_and(|port| (1..=65535).contains(&port)) {
        return;
    }
    // HAProxy reads the leading digits, and complains only if they give no port at all.
    let rule = match split_number(value.trim_start_matches(['+', '-'])) {
        Some((1.., _)) => Rule::DoubtfulValue,
        _ => Rule::HaproxyRejects,
    };
    out.add(rule, value, "is not a port", "use 1 to 65535");
}

pub fn error_codes(value: &str, out: &mut Faults) {
    for code in entries(value, ',') {
        if code.len() != 3 || !digits(code).is_some_and(|code| (400..600).contains(&code)) {
            let help = "separate statuses with commas, such as '404,503'";
            out.add(Rule::InvalidValue, code, "is not a status from 400 to 599", help);
        }
    }
}
