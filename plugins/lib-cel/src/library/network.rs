//! URLs, IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::rc::Rc;

use super::conversions::parsed;
use super::{Cost, Function, Outcome, function, ok, text};
use crate::Value;
use crate::go::url::Url;

pub const FUNCTIONS: &[Function] = &[
    function("url", "string>url", Cost::Rewrite, |arguments| {
        let text = text(arguments)?;
        parsed("URL", text, Url::parse(text).map(|url| Value::Url(Rc::new(url))))
    }),
    function("isURL", "string>bool", Cost::Unit, |a| ok(Url::parse_request(text(a)?).is_some())),
    function("getScheme", "url.>string", Cost::Unit, |a| ok(url(a)?.scheme.as_str())),
    function("getHost", "url.>string", Cost::Unit, |a| ok(url(a)?.host.as_str())),
    function("getHostname", "url.>string", Cost::Unit, |a| ok(url(a)?.name_and_port().0)),
    function("getPort", "url.>string", Cost::Unit, |a| ok(url(a)?.name_and_port().1)),
    function("getEscapedPath", "url.>string", Cost::Unit, |a| ok(url(a)?.escaped_path())),
    function("getQuery", "url.>{string:[string]}", Cost::Unit, |arguments| {
        let entries = url(arguments)?.query().into_iter();
        let list = |values: Vec<String>| Value::list(values.into_iter().map(Value::from));
        ok(Value::map(entries.map(|(key, values)| (key.into(), list(values))).collect()))
    }),
    function("ip", "string>ip cidr.>ip", Cost::Scan, |arguments| match arguments {
        [Value::String(text)] => parsed("IP address", text, address(text).map(Value::Ip)),
        [Value::Cidr(address, _)] => ok(Value::Ip(*address)),
        _ => None,
    }),
    function("isIP", "string>bool", Cost::Scan, |a| ok(address(text(a)?).is_some())),
    function("ip.isCanonical", "string>bool", Cost::Scan, |arguments| {
        let text = text(arguments)?;
        parsed("IP address", text, address(text).map(|ip| (ip.to_string() == text).into()))
    }),
    function("family", "ip.>int", Cost::Unit, |a| ok(if ip(a)?.is_ipv4() { 4 } else { 6 })),
    function("isUnspecified", "ip.>bool", Cost::Unit, |a| ok(ip(a)?.is_unspecified())),
    function("isLoopback", "ip.>bool", Cost::Unit, |a| ok(ip(a)?.is_loopback())),
    function("isLinkLocalUnicast", "ip.>bool", Cost::Unit, |a| ok(is_link_local(ip(a)?))),
    function("isLinkLocalMulticast", "ip.>bool", Cost::Unit, |arguments| match ip(arguments)? {
        IpAddr::V4(ip) => ok(ip.octets()[..3] == [224, 0, 0]),
        IpAddr::V6(ip) => ok(ip.segments()[0] & 0xff0f == 0xff02),
    }),
    function("isGlobalUnicast", "ip.>bool", Cost::Unit, |arguments| {
        let ip = ip(arguments)?;
        let is_special = ip.is_unspecified() || ip.is_loopback() || ip.is_multicast();
        ok(!(is_special || is_link_local(ip) || ip == Ipv4Addr::BROADCAST))
    }),
    function("cidr", "string>cidr", Cost::Scan, |arguments| {
        let text = text(arguments)?;
        parsed("CIDR range", text, range(text).map(|(ip, bits)| Value::Cidr(ip, bits)))
    }),
    function("isCIDR", "string>bool", Cost::Scan, |a| ok(range(text(a)?).is_some())),
    function("containsIP", "cidr.ip>bool cidr.string>bool", Cost::ScanArgument, contains_ip),
    function("containsCIDR", "cidr.cidr>bool cidr.string>bool", Cost::ScanArgument, contains_range),
    function("prefixLength", "cidr.>int", Cost::Unit, |arguments| match *arguments {
        [Value::Cidr(_, bits)] => ok(i64::from(bits)),
        _ => None,
    }),
    function("masked", "cidr.>cidr", Cost::Unit, |arguments| match *arguments {
        [Value::Cidr(ip, bits)] => ok(Value::Cidr(masked(ip, bits), bits)),
        _ => None,
    }),
];

fn url(arguments: &[Value]) -> Option<&Url> {
    if let [Value::Url(url)] = arguments { Some(url) } else { None }
}

fn ip(arguments: &[Value]) -> Option<IpAddr> {
    if let [Value::Ip(ip)] = arguments { Some(*ip) } else { None }
}

/// No leading zeros, no zone, and no IPv4 address mapped into IPv6.
fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|ip: &IpAddr| ip.to_canonical() == *ip)
}

fn range(text: &str) -> Option<(IpAddr, u8)> {
    let (ip, written) = text.rsplit_once('/')?;
    let (ip, bits) = (address(ip)?, written.parse::<u8>().ok()?);
    (bits.to_string() == written && bits <= if ip.is_ipv4() { 32 } else { 128 })
        .then_some((ip, bits))
}

fn is_link_local(ip: IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

fn masked(ip: IpAddr, bits: u8) -> IpAddr {
    let mask = !u128::MAX.checked_shr(bits.into()).unwrap_or(0);
    match ip {
        IpAddr::V4(ip) => Ipv4Addr::from(ip.to_bits() & (mask >> 96) as u32).into(),
        IpAddr::V6(ip) => Ipv6Addr::from(ip.to_bits() & mask).into(),
    }
}

fn contains_ip(arguments: &[Value]) -> Outcome {
    let [Value::Cidr(network, bits), other] = arguments else { return None };
    let inside = |ip: IpAddr| Value::Bool(masked(ip, *bits) == masked(*network, *bits));
    match other {
        Value::Ip(ip) => ok(inside(*ip)),
        Value::String(text) => parsed("IP address", text, address(text).map(inside)),
        _ => None,
    }
}

fn contains_range(arguments: &[Value]) -> Outcome {
    let [Value::Cidr(network, bits), other] = arguments else { return None };
    let inside = |(ip, longer): (IpAddr, u8)| {
        Value::Bool(*bits <= longer && masked(ip, *bits) == masked(*network, *bits))
    };
    match other {
        Value::Cidr(ip, longer) => ok(inside((*ip, *longer))),
        Value::String(text) => parsed("CIDR range", text, range(text).map(inside)),
        _ => None,
    }
}
