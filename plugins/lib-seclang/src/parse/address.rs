//! IP ranges and URLs, as Go reads them.

use std::net::{IpAddr, Ipv6Addr};

use crate::text::trim;

/// The first entry of a comma-separated list that `@ipMatch` would skip.
pub fn first_invalid(list: &str) -> Option<&str> {
    list.split(',').map(trim).find(|entry| !entry.is_empty() && !is_ip_range(entry))
}

/// The number of the first line of a file that `@ipMatchFromFile` would skip.
pub fn first_invalid_line(text: &str) -> Option<usize> {
    let is_invalid = |line: &str| !line.starts_with('#') && first_invalid(line).is_some();
    text.lines().map(trim).position(is_invalid).map(|index| index + 1)
}

fn is_ip_range(entry: &str) -> bool {
    let (address, bits) = entry.split_once('/').unwrap_or((entry, "0"));
    let Ok(address) = address.parse::<IpAddr>() else { return false };
    let widest = if address.is_ipv4() { 32 } else { 128 };
    !bits.starts_with('+') && bits.parse::<u8>().is_ok_and(|bits| bits <= widest)
}

/// Whether Go's `url.Parse` takes the text. It takes nearly anything.
pub fn is_url(text: &str) -> bool {
    let (url, fragment) = text.split_once('#').unwrap_or((text, ""));
    if url.contains(|c: char| c.is_ascii_control())
        || url.starts_with(':')
        || !has_sound_escapes(fragment)
    {
        return false;
    }
    let url = url.split('?').next().unwrap_or(url);
    let (scheme, rest) =
        url.split_once(':').filter(|(head, _)| is_scheme(head)).unwrap_or(("", url));
    if !rest.starts_with('/') && !scheme.is_empty() {
        return true;
    }
    let sound_start = match rest.strip_prefix("//") {
        Some(rest) => is_authority(rest.split('/').next().unwrap_or(rest)),
        None => rest.split('/').next().is_none_or(|segment| !segment.contains(':')),
    };
    sound_start && has_sound_escapes(rest)
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && consists_of(text, "+-.")
}

fn is_authority(authority: &str) -> bool {
    let (user, place) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (host, port) =
        place.rsplit_once(':').filter(|(_, port)| !port.contains(']')).unwrap_or((place, ""));
    let is_host = match host.strip_prefix('[').map(|inner| inner.strip_suffix(']')) {
        Some(inner) => inner
            .and_then(|inner| inner.split("%25").next())
            .is_some_and(|ip| ip.parse::<Ipv6Addr>().is_ok()),
        None => {
            let escapes_ascii = |escape: &str| !escape.starts_with("25") && escape < "8";
            consists_of(&host.replace(|c: char| !c.is_ascii(), ""), "-._~!$&'()*+,;=:]<>\"%")
                && !host.split('%').skip(1).any(escapes_ascii)
        }
    };
    is_host
        && consists_of(user, "-._~!$&'()*+,;=:%@")
        && port.bytes().all(|byte| byte.is_ascii_digit())
}

fn consists_of(text: &str, punctuation: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

fn has_sound_escapes(text: &str) -> bool {
    let starts_with_hex =
        |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    text.split('%').skip(1).all(starts_with_hex)
}
