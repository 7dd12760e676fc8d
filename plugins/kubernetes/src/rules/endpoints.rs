//! Endpoints and EndpointSlices.

use vetbox_manifest::Field;

use super::address::{self, PROTOCOLS};
use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

pub fn endpoints(root: &Field, findings: &mut Findings) {
    findings.deprecated(&root.field("kind"), "use an EndpointSlice of 'discovery.k8s.io/v1'");
    for subset in root.field("subsets").each() {
        let lists = [subset.field("addresses"), subset.field("notReadyAddresses")];
        if lists.iter().all(|list| list.items().is_empty()) {
            findings.error(
                &subset,
                codes::MISSING_FIELD,
                "needs 'addresses' or 'notReadyAddresses'",
            );
        }
        for address in lists.iter().flat_map(Field::each) {
            address::routable_ip(&address.field("ip"), findings);
            findings.optional_name(&address.field("hostname"), Name::DnsLabel);
            findings.name_if_set(&address.field("nodeName"), Name::Subdomain);
        }
        let ports = subset.field("ports");
        for port in ports.each() {
            if ports.items().len() > 1 {
                findings.require(&port.field("name"));
            }
            address::port(&port.field("port"), findings);
            findings.optional_choice(&port.field("protocol"), PROTOCOLS);
            port_names(&port, findings);
        }
    }
}

fn port_names(port: &Field, findings: &mut Findings) {
    findings.optional_name(&port.field("name"), Name::DnsLabel);
    findings.name_if_set(&port.field("appProtocol"), Name::Qualified);
}

pub fn slice(root: &Field, findings: &mut Findings) {
    let (family, endpoints, ports) =
        (root.field("addressType"), root.field("endpoints"), root.field("ports"));
    findings.choice(&family, &["IPv4", "IPv6", "FQDN"]);
    findings.at_most_items(&endpoints, 1000);
    for endpoint in endpoints.each() {
        let addresses = endpoint.field("addresses");
        findings.require(&addresses);
        findings.at_most_items(&addresses, 100);
        for item in addresses.each().filter(|_| matches!(family.text(), "IPv4" | "IPv6")) {
            if address::routable_ip(&item, findings)
                .is_some_and(|ip| ip.is_ipv4() != (family.text() == "IPv4"))
            {
                findings.invalid(&item, &format!("must be an {} address", family.text()));
            }
        }
        findings.name_if_set(&endpoint.field("hostname"), Name::DnsLabel);
        findings.name_if_set(&endpoint.field("nodeName"), Name::Subdomain);
    }
    findings.unique_by(&ports, "name");
    for port in ports.each().filter(|port| port["name"].text().is_empty()).skip(1) {
        findings.missing(&port.field("name")).help("only one port can go without a name");
    }
    for port in ports.each() {
        findings.choice_if_set(&port.field("protocol"), PROTOCOLS);
        port_names(&port, findings);
    }
}
