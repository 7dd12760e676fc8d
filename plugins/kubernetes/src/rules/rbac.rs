//! Roles and their bindings.

use vetbox_manifest::Field;

use super::assert::is_empty;
use super::selector;
use crate::findings::Findings;
use crate::names::Name;

const GROUP: &[&str] = &["rbac.authorization.k8s.io"];

pub fn role(root: &Field, namespaced: bool, findings: &mut Findings) {
    for rule in root.field("rules").each() {
        findings.require(&rule.field("verbs"));
        let (urls, groups) = (rule.field("nonResourceURLs"), rule.field("apiGroups"));
        if is_empty(&urls) {
            if is_empty(&groups) {
                findings.missing(&groups).help("write [\"\"] for the core group");
            }
            findings.require(&rule.field("resources"));
        } else if namespaced {
            findings.forbid(&urls, "outside a ClusterRole");
        } else if ["apiGroups", "resources", "resourceNames"]
            .iter()
            .any(|name| !is_empty(&rule[name]))
        {
            findings.forbid(&urls, "in a rule about resources");
        }
    }
    let aggregation = root.field("aggregationRule");
    let selectors = aggregation.field("clusterRoleSelectors");
    if aggregation.is_set() && findings.require(&selectors) {
        selectors.each().for_each(|item| selector::check(&item, findings));
    }
}

pub fn binding(root: &Field, namespaced: bool, findings: &mut Findings) {
    let role = root.field("roleRef");
    if findings.require_set(&role) {
        findings.optional_choice(&role.field("apiGroup"), GROUP);
        findings.choice(
            &role.field("kind"),
            if namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] },
        );
        findings.name(&role.field("name"), Name::PathSegment);
    }
    for subject in root.field("subjects").each() {
        findings.choice(&subject.field("kind"), &["ServiceAccount", "User", "Group"]);
        if subject["kind"].text() != "ServiceAccount" {
            findings.require(&subject.field("name"));
            findings.optional_choice(&subject.field("apiGroup"), GROUP);
            continue;
        }
        findings.name(&subject.field("name"), Name::Subdomain);
        findings.forbid(&subject.field("apiGroup"), "for a ServiceAccount");
        if !namespaced {
            findings.require(&subject.field("namespace"));
        }
    }
}
