//! Services.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, Node};

use super::address::{self, PROTOCOLS};
use super::assert::is_empty;
use crate::findings::Findings;
use crate::names::Name;
use crate::{codes, metadata};

const SOURCE_RANGES: &str = "service.beta.kubernetes.io/load-balancer-source-ranges";

fn type_of(spec: &Node) -> &str {
    Some(spec["type"].text()).filter(|text| !text.is_empty()).unwrap_or("ClusterIP")
}

pub fn check(root: &Field, old: &Node, findings: &mut Findings) {
    let spec = root.field("spec");
    let (kind, headless) = (
        type_of(&spec),
        spec["clusterIP"].text() == "None" || old["spec"]["clusterIP"].text() == "None",
    );
    findings.optional_choice(
        &spec.field("type"),
        &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
    );
    metadata::labels(&spec.field("selector"), findings);
    if kind != "ExternalName" && !headless {
        findings.require(&spec.field("ports"));
    }
    ports(&spec.field("ports"), findings);
    match kind {
        "ExternalName" => external_name(&spec.field("externalName"), findings),
        _ => cluster_addresses(&spec, !old.is_null(), findings),
    }
    // A change of type drops the fields that only the earlier type used.
    if old.is_null() || type_of(&old["spec"]) == kind {
        fields_of_other_types(&spec, old, findings);
    }
    findings.optional_choice(&spec.field("sessionAffinity"), &["None", "ClientIP"]);
    if spec["sessionAffinity"].text() == "ClientIP" {
        findings.between(
            &spec.field("sessionAffinityConfig").field("clientIP").field("timeoutSeconds"),
            1,
            86400,
        );
    }
    findings.optional_choice(&spec.field("externalTrafficPolicy"), &["Cluster", "Local"]);
    findings.choice_if_set(&spec.field("internalTrafficPolicy"), &["Cluster", "Local"]);
    findings.choice_if_set(
        &spec.field("trafficDistribution"),
        &["PreferClose", "PreferSameZone", "PreferSameNode"],
    );
    findings.name_if_set(&spec.field("loadBalancerClass"), Name::Qualified);
    address::optional_port(&spec.field("healthCheckNodePort"), findings);
    for ip in spec.field("externalIPs").each() {
        address::routable_ip(&ip, findings);
    }
    source_ranges(root, &spec, findings);
    ignored_fields(&spec, findings);
}

fn ignored_fields(spec: &Field, findings: &mut Findings) {
    let (names, when): (&[&str], _) = match type_of(spec) {
        "ExternalName" => (&["externalIPs"], "in a Service of type 'ExternalName'"),
        _ if spec["clusterIP"].text() == "None" => {
            (&["externalName", "externalIPs", "loadBalancerIP"], "in a headless Service")
        }
        _ => (&["externalName"], "unless type is 'ExternalName'"),
    };
    for field in names.iter().map(|name| spec.field(name)).filter(|field| !is_empty(field)) {
        findings
            .warning(&field, codes::INEFFECTIVE_VALUE, format!("is ignored {when}"))
            .help("remove it");
    }
}

fn ports(ports: &Field, findings: &mut Findings) {
    findings.unique_by(ports, "name");
    let mut seen = BTreeSet::new();
    for port in ports.each() {
        let name = port.field("name");
        if ports.items().len() > 1 && is_empty(&name) {
            findings.missing(&name).help("each port needs a name when a Service has several");
        }
        findings.optional_name(&name, Name::DnsLabel);
        address::port(&port.field("port"), findings);
        address::optional_port(&port.field("targetPort"), findings);
        findings.optional_choice(&port.field("protocol"), PROTOCOLS);
        findings.name_if_set(&port.field("appProtocol"), Name::Qualified);
        let node_port = port.field("nodePort");
        // The range is a setting of the cluster, and a dry run does not check it at all.
        if !is_empty(&node_port) && !matches!(node_port.as_i64(), Some(30000..=32767)) {
            let help =
                "use 30000 to 32767, unless the cluster has another --service-node-port-range";
            findings
                .warning(
                    &node_port,
                    codes::INEFFECTIVE_VALUE,
                    "is outside the default range of node ports",
                )
                .help(help);
        }
        for key in ["port", "nodePort"] {
            let number = port.field(key);
            if !is_empty(&number) && !seen.insert((key, address::protocol(&port), number.as_i64()))
            {
                findings.duplicate(&number);
            }
        }
    }
}

fn external_name(name: &Field, findings: &mut Findings) {
    if !name.text().strip_suffix('.').is_some_and(|name| Name::Subdomain.allows(name)) {
        findings.name(name, Name::Subdomain);
    }
}

fn cluster_addresses(spec: &Field, is_update: bool, findings: &mut Findings) {
    let [first, all, families] =
        ["clusterIP", "clusterIPs", "ipFamilies"].map(|name| spec.field(name));
    match first.text() {
        "None" if matches!(type_of(spec), "NodePort" | "LoadBalancer") => {
            findings.conflict(&first, "only a Service of type 'ClusterIP' can be headless");
        }
        "" | "None" => {}
        _ => {
            address::ip(&first, findings);
        }
    }
    findings.at_most_items(&all, if first.text() == "None" { 1 } else { 2 });
    if all.items().first().is_some_and(|address| address.text() != first.text())
        && !(first.text().is_empty() && is_update)
    {
        findings.conflict(&all, "must start with the value of clusterIP");
    }
    for address in all.each().skip(1) {
        address::ip(&address, findings);
    }
    families.each().for_each(|family| findings.choice(&family, &["IPv4", "IPv6"]));
    findings.unique_by(&families, "");
    let policy = spec.field("ipFamilyPolicy");
    findings.choice_if_set(&policy, &["SingleStack", "PreferDualStack", "RequireDualStack"]);
    // Only a headless Service without a selector is dual-stack by default. The selector is not
    // looked at here, so every headless Service without a policy passes.
    let is_single = policy.text() == "SingleStack" || (!policy.is_set() && first.text() != "None");
    if is_single && families.items().len().max(all.items().len()) == 2 && !is_update {
        findings.conflict(
            &policy,
            "must be 'PreferDualStack' or 'RequireDualStack' for two address families",
        );
    }
}

fn fields_of_other_types(spec: &Field, old: &Node, findings: &mut Findings) {
    let kind = type_of(spec);
    let when = format!("in a Service of type '{kind}'");
    if !matches!(kind, "ClusterIP" | "NodePort" | "LoadBalancer" | "ExternalName") {
        return;
    }
    if kind == "ExternalName" {
        ["clusterIP", "clusterIPs", "ipFamilies"]
            .iter()
            .for_each(|name| findings.forbid(&spec.field(name), &when));
        findings.forbid_set(&spec.field("ipFamilyPolicy"), &when);
    }
    if kind == "ClusterIP" {
        spec.field("ports").each().for_each(|port| findings.forbid(&port.field("nodePort"), &when));
    }
    if kind != "LoadBalancer" {
        findings.forbid_set(&spec.field("allocateLoadBalancerNodePorts"), &when);
        findings.forbid_set(&spec.field("loadBalancerClass"), &when);
    }
    // An update drops these two if they are unchanged and no longer apply.
    let changed = |name: &str| old.is_null() || old["spec"][name] != spec[name];
    let is_internal =
        kind == "ExternalName" || (kind == "ClusterIP" && is_empty(&spec["externalIPs"]));
    if is_internal && changed("externalTrafficPolicy") {
        findings.forbid(&spec.field("externalTrafficPolicy"), &when);
    }
    if (kind != "LoadBalancer" || spec["externalTrafficPolicy"].text() != "Local")
        && changed("healthCheckNodePort")
    {
        findings.forbid(
            &spec.field("healthCheckNodePort"),
            "unless type is 'LoadBalancer' and externalTrafficPolicy is 'Local'",
        );
    }
}

fn source_ranges(root: &Field, spec: &Field, findings: &mut Findings) {
    let (metadata, ranges) = (root.field("metadata"), spec.field("loadBalancerSourceRanges"));
    let annotations = metadata.field("annotations");
    let annotation = annotations.each_keyed().find(|entry| entry.key() == SOURCE_RANGES);
    let Some(field) = Some(ranges).filter(|ranges| !is_empty(ranges)).or(annotation) else {
        return;
    };
    if type_of(spec) != "LoadBalancer" {
        return findings.forbid_set(&field, "unless type is 'LoadBalancer'");
    }
    for range in field.each() {
        address::range(&range, range.text().trim(), findings);
    }
    for range in field.text().split(',').filter(|_| !field.text().trim().is_empty()) {
        address::range(&field, range.trim(), findings);
    }
}
