//! Which requests a policy's `matchConstraints`, or a binding's `matchResources`, select.

use vetbox_manifest::{Node, selector_matches};

use super::subject::Subject;
use crate::check::Admitted;

/// Policies cannot block other policies, nor reviews, which are not stored.
pub fn is_exempt(admitted: &Admitted) -> bool {
    match admitted.object.group() {
        "admissionregistration.k8s.io" => admitted.resource.contains("admissionpolic"),
        "authentication.k8s.io" | "authorization.k8s.io" => true,
        _ => false,
    }
}

/// The version in which `criteria` select the object, if they do.
pub fn version<'a>(criteria: &Node, subject: &Subject<'a>) -> Option<&'a str> {
    let own = subject.admitted.object.version();
    let is_exact = criteria["matchPolicy"].text() == "Exact";
    let others = subject.equivalents.iter().copied().filter(|other| !is_exact && *other != own);
    let first_match = |rules: &[Node]| {
        let mut versions = [own].into_iter().chain(others.clone());
        versions.find(|version| rules.iter().any(|rule| rule_matches(rule, version, subject)))
    };
    let version = match criteria["resourceRules"].items() {
        [] => own,
        rules => first_match(rules)?,
    };
    let is_selected = first_match(criteria["excludeResourceRules"].items()).is_none()
        && selects_object(&criteria["objectSelector"], subject)
        && selects_namespace(&criteria["namespaceSelector"], subject);
    is_selected.then_some(version)
}

fn rule_matches(rule: &Node, version: &str, subject: &Subject) -> bool {
    let Admitted { object, resource, namespaced, .. } = subject.admitted;
    let lists = |key: &str, value: &str| {
        // `pods/*` covers the resource itself as well as its subresources.
        let mut names = rule[key].items().iter().map(|item| item.text().trim_end_matches("/*"));
        names.any(|name| name == "*" || name == value)
    };
    let names = rule["resourceNames"].items();
    lists("resources", resource)
        && lists("apiGroups", object.group())
        && lists("apiVersions", version)
        && lists("operations", subject.operation())
        && rule["scope"].text() != if *namespaced { "Cluster" } else { "Namespaced" }
        && (names.is_empty() || names.iter().any(|name| name.text() == object.name()))
}

/// An update is selected if either version is, so that removing a label is no way out.
fn selects_object(selector: &Node, subject: &Subject) -> bool {
    selector.entries().is_empty() || {
        let versions = subject.versions();
        [&versions.new].into_iter().chain(&versions.old).any(|root| selects(selector, root))
    }
}

fn selects_namespace(selector: &Node, subject: &Subject) -> bool {
    if selector.entries().is_empty() {
        true
    } else if subject.is_namespace() {
        selects(selector, &subject.versions().new)
    } else {
        subject.namespace_object().is_none_or(|namespace| selects(selector, &namespace.root))
    }
}

fn selects(selector: &Node, root: &Node) -> bool {
    selector_matches(selector, &root["metadata"]["labels"])
}
