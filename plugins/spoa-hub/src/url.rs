//! Reads URLs as far as the hub's plugins are strict about them.
//!
//! They follow the WHATWG standard, whose parser forgives nearly everything after the host. A full
//! one would add its Unicode tables to the component.

use std::net::{IpAddr, Ipv6Addr};

/// Schemes that must have a host, however many slashes stand before it.
const SPECIAL_SCHEMES: [&str; 5] = ["http", "https", "ws", "wss", "ftp"];

pub struct Url<'t> {
    /// In lower case.
    pub scheme: String,
    /// Empty for a URL such as `collector:4317`, whose scheme is `collector`.
    pub host: &'t str,
}

impl<'t> Url<'t> {
    /// The URL, or why `text` is not an absolute one. The reason quotes nothing.
    pub fn parse(text: &'t str) -> Result<Self, &'static str> {
        let text = text.trim_matches(|c| c <= ' ');
        let (scheme, rest) = text
            .split_once(':')
            .filter(|(scheme, _)| is_scheme(scheme))
            .ok_or("it has no scheme")?;
        let scheme = scheme.to_ascii_lowercase();
        let special = SPECIAL_SCHEMES.contains(&scheme.as_str());
        let rest = match rest.strip_prefix("//") {
            _ if special => rest.trim_start_matches(['/', '\\']),
            Some(rest) => rest,
            None => return Ok(Self { scheme, host: "" }),
        };
        let ends_authority = |c: char| matches!(c, '/' | '?' | '#') || special && c == '\\';
        let authority = rest.split(ends_authority).next().unwrap_or_default();
        let address = authority.rsplit('@').next().unwrap_or_default();
        let (host, port) = match address.rsplit_once(':') {
            Some(parts) if !address.ends_with(']') => parts,
            _ => (address, ""),
        };
        if host.is_empty() && (special || !authority.is_empty()) {
            Err("it has no host")
        } else if !is_host(host, special) {
            Err("its host is not a name or an IP address")
        } else if port.starts_with('+') || !port.is_empty() && port.parse::<u16>().is_err() {
            Err("its port is not a number up to 65535")
        } else {
            Ok(Self { scheme, host })
        }
    }

    pub fn is_http(&self) -> bool {
        matches!(self.scheme.as_str(), "http" | "https")
    }

    pub fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        self.host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
    }
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'))
}

fn is_host(host: &str, special: bool) -> bool {
    if let Some(address) = host.strip_prefix('[') {
        return address
            .strip_suffix(']')
            .is_some_and(|address| address.parse::<Ipv6Addr>().is_ok());
    }
    // Four numbers are an IPv4 address, not a name.
    let numbers: Option<Vec<u64>> = host.split('.').map(|label| label.parse().ok()).collect();
    let is_bad_address = |numbers: Vec<u64>| {
        numbers.len() > 4 || numbers.len() == 4 && numbers.iter().any(|number| *number > 255)
    };
    let has_forbidden = host.contains(['\0', ' ', ':', '<', '>', '[', ']', '\\', '^', '|']);
    !(has_forbidden || special && numbers.is_some_and(is_bad_address))
}
