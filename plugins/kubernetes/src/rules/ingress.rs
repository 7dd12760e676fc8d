//! Ingresses and IngressClasses.

use vetbox_manifest::{Field, Node};

use super::address;
use super::assert::is_empty;
use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

pub fn ingress(root: &Field, old: &Node, findings: &mut Findings) {
    let spec = root.field("spec");
    let (rules, fallback) = (spec.field("rules"), spec.field("defaultBackend"));
    if fallback.is_set() {
        backend(&fallback, findings);
    } else if is_empty(&rules) {
        findings.error(&spec, codes::MISSING_FIELD, "needs 'rules' or a 'defaultBackend'");
    }
    rules.each().for_each(|item| rule(&item, findings));
    // An update may keep a bad name that an older release let in.
    let is_bad = |tls: &Node| {
        !is_empty(&tls["secretName"]) && !Name::Subdomain.allows(tls["secretName"].text())
    };
    let had_bad_secret = old["spec"]["tls"].items().iter().any(is_bad);
    for tls in spec.field("tls").each() {
        tls.field("hosts").each().for_each(|name| host(&name, findings));
        if !had_bad_secret {
            findings.optional_name(&tls.field("secretName"), Name::Subdomain);
        }
    }
    findings.name_if_set(&spec.field("ingressClassName"), Name::Subdomain);
    if old.is_null() {
        class_annotation(
            &root.field("metadata").field("annotations"),
            &spec["ingressClassName"],
            findings,
        );
    }
}

fn class_annotation(annotations: &Field, class: &Node, findings: &mut Findings) {
    let Some(annotation) =
        annotations.each_keyed().find(|entry| entry.key() == "kubernetes.io/ingress.class")
    else {
        return;
    };
    if class.is_null() {
        findings.deprecated(&annotation, "use spec.ingressClassName");
    } else if class.text() != annotation.text() {
        findings
            .conflict(&annotation, "must equal spec.ingressClassName")
            .help("remove the annotation");
    }
}

fn host(host: &Field, findings: &mut Findings) {
    let name = host.text().strip_prefix("*.").unwrap_or(host.text());
    if name.contains('*') {
        findings
            .invalid(host, "may have a wildcard only as its whole first part")
            .help("write it like '*.example.com'");
    } else if !Name::Subdomain.allows(name) || host.text().len() > 253 {
        findings.bad_name(host, host.span(), host.text(), Name::Subdomain);
    }
}

fn rule(rule: &Field, findings: &mut Findings) {
    let (name, http) = (rule.field("host"), rule.field("http"));
    if address::parse_ip(name.text()).is_some() {
        findings
            .invalid(&name, "must be a DNS name and not an IP address")
            .help("leave the host out to match any");
    } else if !is_empty(&name) {
        host(&name, findings);
    }
    let paths = http.field("paths");
    if http.is_set() && findings.require(&paths) {
        paths.each().for_each(|item| route(&item, findings));
    }
}

fn route(route: &Field, findings: &mut Findings) {
    let (kind, path) = (route.field("pathType"), route.field("path"));
    findings.choice(&kind, &["Exact", "Prefix", "ImplementationSpecific"]);
    let (text, is_literal) = (path.text(), matches!(kind.text(), "Exact" | "Prefix"));
    if !text.starts_with('/') && (is_literal || !text.is_empty()) {
        findings.invalid(&path, "must start with '/'");
    } else if is_literal {
        let has_dots = text.split('/').any(|part| matches!(part, "." | ".."));
        if has_dots || ["//", "%2f", "%2F"].iter().any(|part| text.contains(part)) {
            findings.invalid(&path, "must not contain '//', '%2F', or the parts '.' and '..'");
        }
    }
    backend(&route.field("backend"), findings);
}

fn backend(backend: &Field, findings: &mut Findings) {
    match findings.exactly_one(backend, &["service", "resource"]) {
        Some("service") => {
            let service = backend.field("service");
            findings.name(&service.field("name"), Name::ServiceLabel);
            let port = service.field("port");
            let (name, number) = (port.field("name"), port.field("number"));
            match (is_empty(&name), is_empty(&number)) {
                (true, true) => {
                    findings.error(&port, codes::MISSING_FIELD, "needs a 'number' or a 'name'");
                }
                (false, false) => findings.forbid(&name, "together with 'number'"),
                (false, true) => address::port(&name, findings),
                (true, false) => address::port(&number, findings),
            }
        }
        Some(kind) => typed_reference(&backend.field(kind), findings),
        None => {}
    }
}

fn typed_reference(reference: &Field, findings: &mut Findings) {
    findings.name_if_set(&reference.field("apiGroup"), Name::Subdomain);
    findings.name(&reference.field("kind"), Name::PathSegment);
    findings.name(&reference.field("name"), Name::PathSegment);
}

pub fn class(spec: &Field, findings: &mut Findings) {
    findings.name(&spec.field("controller"), Name::DomainPath);
    findings.at_most_bytes(&spec.field("controller"), 250);
    let parameters = spec.field("parameters");
    if !parameters.is_set() {
        return;
    }
    typed_reference(&parameters, findings);
    findings.choice_if_set(&parameters.field("scope"), &["Cluster", "Namespace"]);
    match parameters["scope"].text() {
        "Namespace" => findings.name(&parameters.field("namespace"), Name::DnsLabel),
        _ => findings.forbid_set(&parameters.field("namespace"), "unless scope is 'Namespace'"),
    }
}
