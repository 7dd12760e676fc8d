//! NetworkPolicies.

use vetbox_manifest::Field;

use super::{address, selector};
use crate::findings::Findings;

pub fn check(spec: &Field, findings: &mut Findings) {
    selector::check(&spec.field("podSelector"), findings);
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        for rule in spec.field(direction).each() {
            rule.field("ports").each().for_each(|item| port(&item, findings));
            rule.field(peers).each().for_each(|item| peer(&item, findings));
        }
    }
    let types = spec.field("policyTypes");
    findings.at_most_items(&types, 2);
    types.each().for_each(|item| findings.choice(&item, &["Ingress", "Egress"]));
}

fn port(port: &Field, findings: &mut Findings) {
    findings.choice_if_set(&port.field("protocol"), address::PROTOCOLS);
    let (first, last) = (port.field("port"), port.field("endPort"));
    if first.is_set() {
        address::port(&first, findings);
    }
    match first.as_i64() {
        Some(number) => findings.between(&last, number, 65535),
        None => findings.forbid_set(&last, "without a numeric 'port'"),
    }
}

fn peer(peer: &Field, findings: &mut Findings) {
    selector::check(&peer.field("podSelector"), findings);
    selector::check(&peer.field("namespaceSelector"), findings);
    let block = peer.field("ipBlock");
    // The two selectors may go together.
    if block.is_set() || peer["podSelector"].is_null() {
        findings.exactly_one(peer, &["podSelector", "namespaceSelector", "ipBlock"]);
    }
    let cidr = block.field("cidr");
    if !block.is_set() || !findings.require(&cidr) {
        return;
    }
    let outer = address::range(&cidr, cidr.text(), findings);
    for exception in block.field("except").each() {
        let inner = address::range(&exception, exception.text(), findings);
        if outer.zip(inner).is_some_and(|(outer, inner)| !outer.strictly_contains(inner)) {
            findings.invalid(&exception, "must be a smaller range inside 'cidr'");
        }
    }
}
