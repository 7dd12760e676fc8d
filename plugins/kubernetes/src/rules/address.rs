//! Ports, IP addresses and CIDR ranges.

use std::net::{IpAddr, Ipv4Addr};

use vetbox_manifest::Field;

use crate::findings::Findings;
use crate::names::Name;

pub const PROTOCOLS: &[&str] = &["TCP", "UDP", "SCTP"];

/// A port's protocol, with its default.
pub fn protocol<'a>(port: &Field<'a>) -> &'a str {
    Some(port.node()["protocol"].text()).filter(|text| !text.is_empty()).unwrap_or("TCP")
}

/// A port number or name that must be there.
pub fn port(field: &Field, findings: &mut Findings) {
    if findings.require_set(field) {
        findings.between(field, 1, 65535);
        if field.as_str().is_some() {
            findings.name(field, Name::Port);
        }
    }
}

/// A port where zero and the empty string mean none.
pub fn optional_port(field: &Field, findings: &mut Findings) {
    if !super::assert::is_empty(field) {
        port(field, findings);
    }
}

/// Reads an address as the older fields of the API do, where a number may have leading zeros.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        return text.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    }
    let mut parts = text.split('.');
    let mut octets = [0; 4];
    for octet in &mut octets {
        *octet = digits(parts.next()?)?;
    }
    parts.next().is_none().then_some(Ipv4Addr::from(octets).into())
}

fn digits(text: &str) -> Option<u8> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

pub fn ip(field: &Field, findings: &mut Findings) -> Option<IpAddr> {
    let address = parse_ip(field.text());
    if address.is_none() {
        findings.invalid(field, "must be an IP address");
    }
    address
}

/// An address that traffic can be sent to from anywhere in the cluster.
pub fn routable_ip(field: &Field, findings: &mut Findings) -> Option<IpAddr> {
    let address = ip(field, findings)?;
    let link_local = match address {
        IpAddr::V4(v4) => v4.is_link_local() || matches!(v4.octets(), [224, 0, 0, _]),
        IpAddr::V6(v6) => v6.is_unicast_link_local() || v6.segments()[0] & 0xff0f == 0xff02,
    };
    if link_local || address.is_loopback() || address.is_unspecified() {
        findings.invalid(field, "must not be a loopback, link-local or unspecified address");
    }
    Some(address)
}

#[derive(Clone, Copy)]
pub struct Range {
    /// The address, in the top bits.
    bits: u128,
    prefix: u32,
    is_v6: bool,
}

impl Range {
    pub fn parse(text: &str) -> Option<Self> {
        let (address, prefix) = text.split_once('/')?;
        let (prefix, is_v6) = (u32::from(digits(prefix)?), address.contains(':'));
        let bits = match parse_ip(address)? {
            IpAddr::V4(v4) if is_v6 => v4.to_ipv6_mapped().to_bits(),
            IpAddr::V4(v4) => u128::from(v4.to_bits()) << 96,
            IpAddr::V6(v6) => v6.to_bits(),
        };
        (prefix <= if is_v6 { 128 } else { 32 }).then_some(Self { bits, prefix, is_v6 })
    }

    pub fn strictly_contains(self, inner: Self) -> bool {
        self.is_v6 == inner.is_v6
            && self.prefix < inner.prefix
            && (self.bits ^ inner.bits).leading_zeros() >= self.prefix
    }
}

/// Checks `text`, which is the value of `field` or a part of it.
pub fn range(field: &Field, text: &str, findings: &mut Findings) -> Option<Range> {
    let range = Range::parse(text);
    if range.is_none() {
        findings
            .invalid(field, "must be a CIDR range")
            .help("write it like '10.0.0.0/8'; one address takes '/32'");
    }
    range
}
