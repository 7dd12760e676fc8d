//! The configurations of admission webhooks.

use vetbox_manifest::{Field, Node};

use super::selector;
use crate::findings::Findings;
use crate::names::Name;

pub fn check(root: &Field, old: &Node, findings: &mut Findings) {
    let webhooks = root.field("webhooks");
    // An update may keep what the older version of this API let in.
    let is_new = old.is_null();
    if is_new {
        findings.unique_by(&webhooks, "name");
    }
    for webhook in webhooks.each() {
        let name = webhook.field("name");
        findings.name(&name, Name::Subdomain);
        if Name::Subdomain.allows(name.text()) && name.text().split('.').count() < 3 {
            findings
                .invalid(&name, "must be a domain with at least three parts")
                .help("write it like 'check.example.com'");
        }
        let effects = ["None", "NoneOnDryRun", "Some", "Unknown"];
        findings
            .choice(&webhook.field("sideEffects"), if is_new { &effects[..2] } else { &effects });
        findings.choice_if_set(&webhook.field("failurePolicy"), &["Fail", "Ignore"]);
        findings.choice_if_set(&webhook.field("matchPolicy"), &["Exact", "Equivalent"]);
        findings.choice_if_set(&webhook.field("reinvocationPolicy"), &["Never", "IfNeeded"]);
        findings.between(&webhook.field("timeoutSeconds"), 1, 30);
        selector::check(&webhook.field("namespaceSelector"), findings);
        selector::check(&webhook.field("objectSelector"), findings);
        review_versions(&webhook.field("admissionReviewVersions"), findings);
        client(&webhook.field("clientConfig"), findings);
        webhook.field("rules").each().for_each(|item| rule(&item, findings));
        let conditions = webhook.field("matchConditions");
        findings.unique_names(&conditions, Name::Qualified);
        conditions.each().for_each(|condition| findings.require_all(&condition, &["expression"]));
    }
}

fn review_versions(versions: &Field, findings: &mut Findings) {
    findings.unique_by(versions, "");
    versions.each().for_each(|version| findings.name(&version, Name::ServiceLabel));
    if findings.require(versions)
        && !versions.each().any(|version| matches!(version.text(), "v1" | "v1beta1"))
    {
        findings.invalid(versions, "must hold 'v1' or 'v1beta1'");
    }
}

fn client(config: &Field, findings: &mut Findings) {
    match findings.exactly_one(config, &["service", "url"]) {
        Some("url") => {
            let url = config.field("url");
            let rest = url
                .text()
                .split_once("://")
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("https"));
            let host = rest.and_then(|(_, rest)| rest.split('/').next()).unwrap_or("");
            if host.is_empty()
                || host.contains(['@', ' '])
                || url.text().trim_end_matches(['?', '#']).contains(['?', '#'])
            {
                // It may hold a password, so it is not quoted.
                findings.error(
                    &url,
                    crate::codes::INVALID_VALUE,
                    "must be an https URL without a user, query or fragment",
                );
            }
        }
        Some(kind) => {
            let service = config.field(kind);
            findings.require_all(&service, &["name", "namespace"]);
            findings.between(&service.field("port"), 1, 65535);
            let path = service.field("path");
            let steps =
                path.text().strip_prefix('/').map(|rest| rest.strip_suffix('/').unwrap_or(rest));
            let valid = steps
                .is_some_and(|steps| steps.split('/').all(|step| Name::Subdomain.allows(step)));
            if !valid && !matches!(path.text(), "" | "/") {
                findings.invalid(&path, "must be '/' and lower-case DNS names parted by '/'");
            }
        }
        None => {}
    }
}

fn rule(rule: &Field, findings: &mut Findings) {
    findings.require_all(rule, &["operations", "apiGroups", "apiVersions", "resources"]);
    for operation in rule.field("operations").each() {
        findings.choice(&operation, &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"]);
    }
    for name in ["operations", "apiGroups", "apiVersions", "resources"] {
        let list = rule.field(name);
        let wildcard = if name == "resources" { "*/*" } else { "*" };
        if list.items().len() > 1 && list.each().any(|item| item.text() == wildcard) {
            findings.conflict(&list, &format!("'{wildcard}' must be the only item"));
        }
        for item in list.each().filter(|_| matches!(name, "apiVersions" | "resources")) {
            findings.require(&item);
        }
    }
    findings.choice_if_set(&rule.field("scope"), &["Cluster", "Namespaced", "*"]);
}
