//! Label selectors and node selectors.

use vetbox_manifest::{Field, Node, quote, selector_matches};

use super::assert::is_empty;
use crate::findings::Findings;
use crate::names::Name;
use crate::{codes, metadata};

/// Checks a selector with `matchLabels` and `matchExpressions`, if it is there.
pub fn check(selector: &Field, findings: &mut Findings) {
    metadata::labels(&selector.field("matchLabels"), findings);
    for term in selector.field("matchExpressions").each() {
        findings.choice(&term.field("operator"), &["In", "NotIn", "Exists", "DoesNotExist"]);
        requirement(&term, true, findings);
    }
}

fn requirement(term: &Field, check_values: bool, findings: &mut Findings) {
    findings.name(&term.field("key"), Name::Qualified);
    operands(term, findings);
    for value in term.field("values").each().filter(|_| check_values) {
        findings.optional_name(&value, Name::LabelValue);
    }
}

/// Checks that a term has as many `values` as its `operator` takes.
pub(super) fn operands(term: &Field, findings: &mut Findings) {
    let values = term.field("values");
    match term["operator"].text() {
        "In" | "NotIn" => {
            findings.require(&values);
        }
        "Exists" | "DoesNotExist" => {
            findings.forbid(&values, "with the operators 'Exists' and 'DoesNotExist'")
        }
        "Gt" | "Lt" if values.items().len() != 1 => {
            findings.invalid(&values, "must have exactly one item");
        }
        _ => {}
    }
}

/// Checks the selector of a workload, which must not be empty and must match its own pods.
pub(super) fn of_workload(spec: &Field, findings: &mut Findings) {
    let selector = spec.field("selector");
    if is_empty(&selector["matchLabels"]) && is_empty(&selector["matchExpressions"]) {
        findings
            .missing(&selector)
            .help("give it 'matchLabels' with the labels of the pod template");
        return;
    }
    matches_template(spec, &selector, findings);
}

pub(super) fn matches_template(spec: &Field, selector: &Field, findings: &mut Findings) {
    let before = findings.errors();
    check(selector, findings);
    if findings.errors() == before {
        mismatch(spec, selector, findings);
    }
}

/// Reports a pod template whose labels do not meet `selector`.
pub(super) fn mismatch(spec: &Field, selector: &Node, findings: &mut Findings) {
    let template = spec.field("template");
    let metadata = template.field("metadata");
    let labels = metadata.field("labels");
    if selector_matches(selector, &labels) {
        return;
    }
    let mut terms = selector["matchLabels"].entries().iter().take(64);
    let unmet = terms
        .find(|term| labels.get(&term.key).is_none_or(|value| value.text() != term.value.text()));
    let help = unmet.map(|term| {
        format!("the selector asks for {} to be {}", quote(&term.key), quote(term.value.text()))
    });
    findings
        .error(&labels, codes::SELECTOR_MISMATCH, "do not match spec.selector")
        .maybe_help(help);
}

/// Checks a selector with `nodeSelectorTerms`, if it is there.
pub(super) fn of_nodes(selector: &Field, findings: &mut Findings) {
    let terms = selector.field("nodeSelectorTerms");
    if selector.is_set() && findings.require(&terms) {
        terms.each().for_each(|term| node_term(&term, true, findings));
    }
}

/// The server leaves the values of a mere preference alone.
pub(super) fn node_term(term: &Field, check_values: bool, findings: &mut Findings) {
    for expression in term.field("matchExpressions").each() {
        findings.choice(
            &expression.field("operator"),
            &["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"],
        );
        requirement(&expression, check_values, findings);
    }
    for field in term.field("matchFields").each() {
        findings.choice(&field.field("key"), &["metadata.name"]);
        findings.choice(&field.field("operator"), &["In", "NotIn"]);
        let values = field.field("values");
        match values.items() {
            [_] => findings.name(&values.item(0), Name::Subdomain),
            _ => {
                findings.invalid(&values, "must have exactly one item");
            }
        }
    }
}
