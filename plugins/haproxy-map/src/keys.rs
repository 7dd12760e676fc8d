//! The keys that each match type loads.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::findings::Findings;
use crate::lines::Entry;
use crate::pcre;
use crate::settings::MatchType;

/// What a key means. Two keys are equal if they match the same input.
#[derive(PartialEq, Eq, Hash)]
pub enum Key<'a> {
    Text(&'a str),
    Range { min: i64, max: i64 },
    Ipv4 { network: u32, mask: u32 },
    Ipv6 { network: Ipv6Addr, prefix: u8 },
}

/// The entry's key, or `None` after reporting why HAProxy refuses it.
pub fn parse<'a>(
    entry: &Entry<'a>,
    match_type: MatchType,
    findings: &mut Findings,
) -> Option<Key<'a>> {
    let (text, span) = (entry.key.text, entry.key.span());
    let finding = match match_type {
        MatchType::Str => return Some(Key::Text(text)),
        MatchType::Ip => match network(text) {
            Ok(key) => return Some(key),
            Err(message) => findings
                .error(span, "haproxy-map/invalid-address", message)
                .help("write an address or a network, such as 192.0.2.0/24 or 2001:db8::/32"),
        },
        MatchType::Int => match range(text) {
            Ok(key) => return Some(key),
            Err(message) => findings
                .error(span, "haproxy-map/invalid-integer", message)
                .help("write an integer or a range, such as 404, 400:499 or 500:"),
        },
        MatchType::Reg | MatchType::Regm => {
            let captures = matches!(match_type, MatchType::Regm);
            let Some(fault) = pcre::certain_fault(text, captures) else {
                return Some(Key::Text(text));
            };
            let place = span.start + fault.offset..span.end;
            findings
                .error(
                    place,
                    "haproxy-map/invalid-pattern",
                    format!("the pattern has {}", fault.what),
                )
                .help(fault.help)
        }
    };
    finding.maybe_help(entry.hidden_cause());
    None
}

fn network(text: &str) -> Result<Key<'static>, &'static str> {
    let (address, mask) = text.rsplit_once('/').map_or((text, None), |(a, mask)| (a, Some(mask)));
    if let Ok(address) = address.parse::<Ipv4Addr>() {
        let mask = mask.map_or(Some(u32::MAX), ipv4_mask);
        let mask = mask.ok_or("the key's mask is neither 0 to 32 nor a dotted IPv4 mask")?;
        return Ok(Key::Ipv4 { network: address.to_bits() & mask, mask });
    }
    let address: Ipv6Addr =
        address.parse().map_err(|_| "the key is not an IPv4 or IPv6 address")?;
    let prefix = mask.map_or(Some(128), |mask| prefix_length(mask, 128));
    let prefix = prefix.ok_or("the key's prefix length is not 0 to 128")?;
    let network = Ipv6Addr::from_bits(address.to_bits() & u128::MAX.unbounded_shl(128 - prefix));
    Ok(Key::Ipv6 { network, prefix: prefix as u8 })
}

fn ipv4_mask(text: &str) -> Option<u32> {
    match text.parse::<Ipv4Addr>() {
        Ok(dotted) => Some(dotted.to_bits()),
        Err(_) => Some(u32::MAX.unbounded_shl(32 - prefix_length(text, 32)?)),
    }
}

/// HAProxy reads it with C's `strtol` and keeps 32 bits, so `+8` and `008` load too.
fn prefix_length(text: &str, max: u32) -> Option<u32> {
    let length = text.trim_start_matches(['\x0b', '\x0c']).parse::<i64>().ok()? as u32;
    (length <= max).then_some(length)
}

/// The first `:` or `-` separates the bounds, so `-5` is "5 or less" and no number.
fn range(text: &str) -> Result<Key<'static>, &'static str> {
    let (min, max) = match text.split_once([':', '-']) {
        None => (bound(text)?, bound(text)?),
        Some(("", max)) => (i64::MIN, bound(max)?),
        Some((min, "")) => (bound(min)?, i64::MAX),
        Some((min, max)) => (bound(min)?, bound(max)?),
    };
    if min > max {
        Err("the key's range ends before it starts")
    } else {
        Ok(Key::Range { min, max })
    }
}

/// HAProxy reads a lone `-` as 0, and refuses a `+`.
fn bound(text: &str) -> Result<i64, &'static str> {
    match text.parse() {
        Ok(number) if !text.starts_with('+') => Ok(number),
        _ if text == "-" => Ok(0),
        _ => Err("the key is not a 64-bit integer or a range of them"),
    }
}
