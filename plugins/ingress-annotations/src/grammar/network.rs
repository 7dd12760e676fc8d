//! Addresses, host names, URLs and references to other objects.

use std::net::Ipv6Addr;

use super::number::digits;
use super::text::{self, made_of};
use super::{Faults, entries};
use crate::rules::Rule;

pub fn cidrs(value: &str, out: &mut Faults) {
    if entries(value, ',').next().is_none() {
        let help = "add an address, or remove the annotation";
        out.add(Rule::IgnoredValue, value, "lists no address", help);
    }
    for entry in entries(value, ',') {
        if let Err((rule, problem, help)) = cidr(entry) {
            out.add(rule, entry, problem, help);
        }
    }
}

/// The template checks an entry's shape. Its ranges fail later, when the maps are built or loaded.
fn cidr(entry: &str) -> Result<(), (Rule, &'static str, &'static str)> {
    let number = |text: &str, longest: usize| digits(text).filter(|_| text.len() <= longest);
    let (address, prefix) = entry.split_once('/').unwrap_or((entry, "0"));
    let malformed = |help| (Rule::InvalidValue, "is not an IP address or CIDR range", help);
    let example = "write entries such as '10.0.0.0/8' or '2001:db8::/32'";
    if entry.contains([' ', '\n', '\t', ';']) {
        return Err(malformed("separate entries with commas"));
    }
    let longest_prefix = if address.contains(':') {
        if address.contains('.') {
            return Err(malformed("write the IPv4 address on its own, or all groups in hex"));
        }
        address.parse::<Ipv6Addr>().map_err(|_| malformed(example))?;
        128
    } else {
        let octets: Option<Vec<u64>> = address.splitn(5, '.').map(|part| number(part, 3)).collect();
        let octets = octets.filter(|octets| octets.len() == 4).ok_or(malformed(example))?;
        if octets.iter().any(|&octet| octet > 255) {
            return Err((Rule::InvalidValue, "has a number above 255", "correct the address"));
        }
        32
    };
    let prefix = number(prefix, if longest_prefix == 32 { 2 } else { 3 });
    if prefix.ok_or(malformed(example))? > longest_prefix {
        let help = "use at most /32 for IPv4 and /128 for IPv6";
        return Err((Rule::InvalidValue, "has a prefix longer than its address", help));
    }
    if longest_prefix == 32 && address.split('.').any(|part| part.len() > 1 && &part[..1] == "0") {
        let problem = "has a leading zero, which is refused or read as octal";
        return Err((Rule::DoubtfulValue, problem, "remove the zero"));
    }
    Ok(())
}

pub fn origins(value: &str, out: &mut Faults) {
    // The template stops reading at a lone star.
    for origin in entries(value, ',').take_while(|origin| *origin != "*") {
        let valid = origin.split_once("://").is_some_and(|(scheme, authority)| {
            let (host, port) = authority.split_once(':').unwrap_or((authority, "0"));
            let host = host.strip_prefix("*.").unwrap_or(host);
            !scheme.is_empty()
                && scheme.bytes().all(|byte| byte.is_ascii_lowercase())
                && (host.is_empty() || made_of(host, "-."))
                && digits(port).is_some()
        });
        if !valid && origin != "null" {
            let help = "write 'scheme://host[:port]' with a lower-case scheme and no path or final \
                        slash, and separate origins with commas";
            out.add(Rule::InvalidValue, origin, "is not an origin", help);
        }
    }
}

fn is_dns_name(name: &str) -> bool {
    let is_label = |label: &str| {
        made_of(label, "-") && label.len() <= 63 && label.trim_matches('-').len() == label.len()
    };
    name.len() <= 253 && name.split('.').all(is_label)
}

pub fn hostnames(value: &str, out: &mut Faults) {
    for host in entries(value, ',') {
        let name = host.strip_prefix("*.").unwrap_or(host);
        if !is_dns_name(name) {
            let rooted = name.strip_suffix('.').is_some_and(is_dns_name);
            let rule = if rooted { Rule::DoubtfulValue } else { Rule::InvalidValue };
            let help = "write names such as 'www.example.com' or '*.example.com', without a port, \
                        and separate them with commas";
            out.add(rule, host, "is not a host name", help);
        }
    }
}

pub fn reference(value: &str, out: &mut Faults) {
    let is_name =
        |name: &str| made_of(name, "-.") && !name.bytes().any(|byte| byte.is_ascii_uppercase());
    if !value.splitn(2, '/').all(is_name) {
        let help = "write 'name' or 'namespace/name'";
        out.add(Rule::DoubtfulValue, value, "cannot be the name of an object", help);
    }
}

pub fn auth_url(value: &str, out: &mut Faults) {
    if !text::line(value, out) {
        return;
    }
    let rest = value.strip_prefix("https://").or(value.strip_prefix("http://"));
    if rest.is_none_or(|rest| rest.is_empty() || rest.starts_with('/') || rest.contains(' ')) {
        let problem = "is not an HTTP URL, so every request will fail";
        out.add(Rule::DoubtfulValue, value, problem, "write 'https://host/path'");
    } else if value.contains('$') {
        let problem = "has an nginx variable, which HAPTIC does not expand";
        out.add(Rule::DoubtfulValue, value, problem, "write the URL out");
    }
}

pub fn mirror_target(value: &str, out: &mut Faults) {
    let rest = value.strip_prefix("https://").or(value.strip_prefix("http://")).unwrap_or(value);
    let authority = rest.split(['/', '$']).next().unwrap_or(rest);
    let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
    let port = digits(port).filter(|_| port.len() <= 5);
    if !made_of(host, "._-") || !port.is_some_and(|port| (1..=65535).contains(&port)) {
        let help = "write '[http[s]://]host[:port]', with a name or an IPv4 address, and a port \
                    from 1 to 65535";
        out.add(Rule::InvalidValue, value, "gives no host and port to mirror to", help);
    }
}
