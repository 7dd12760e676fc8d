//! Selectors, operations and references: the parts that both kinds of rule have.

use vetbox_manifest::Field;

use super::Gravity::{Doubtful, Invalid, NeverApplies, UpstreamDiffers};
use super::Problems;
use super::shape::check_word;
use crate::path::Path;
use crate::selector::has_fitting_values;

const OPERATORS: &str = "In NotIn Exists DoesNotExist";

pub fn check(selector: &Field, out: &mut Problems) {
    for name in ["apiVersion", "kind", "namespace", "name"] {
        if selector[name].text().contains('*') {
            out.add(
                NeverApplies,
                &selector.field(name),
                "takes no wildcard",
                "write the exact value",
            );
        }
    }
    let (labels, fields) = (selector.field("labelSelector"), selector.field("fieldSelector"));
    if !selector["name"].text().is_empty() {
        for ignored in [labels, fields].iter().filter(|field| field.is_set()) {
            out.add(Doubtful, ignored, "is ignored beside 'name'", "keep one of the two");
        }
        return;
    }
    for term in labels.field("matchExpressions").each() {
        if check_operator(&term, out) && !has_fitting_values(&term) {
            let help = "give values to 'In' and 'NotIn', and none to the others";
            out.add(NeverApplies, &term.field("values"), "does not fit the operator", help);
        }
    }
    for term in fields.field("matchExpressions").each() {
        if check_operator(&term, out)
            && term["operator"].text() == "In"
            && term["value"].items().is_empty()
        {
            out.add(NeverApplies, &term.field("value"), "lists nothing", "add a value");
        }
    }
}

/// A missing operator has been reported with the shape.
fn check_operator(term: &Field, out: &mut Problems) -> bool {
    let operator = term.field("operator");
    !operator.text().is_empty() && check_word(&operator, OPERATORS, NeverApplies, out)
}

pub fn check_operations(operations: &Field, out: &mut Problems) {
    for operation in operations.each() {
        match operation.text() {
            "*" => {
                let help = "leave 'targetOperations' out to mean all";
                out.add(
                    UpstreamDiffers,
                    &operation,
                    "is '*', which the webhook never matches",
                    help,
                );
            }
            "CONNECT" => out.add(
                Doubtful,
                &operation,
                "is 'CONNECT', which the webhook refuses",
                "remove it",
            ),
            _ => _ = check_word(&operation, "CREATE UPDATE DELETE", NeverApplies, out),
        }
    }
}

pub fn check_reference(reference: &Field, out: &mut Problems) {
    let (from, path) = (reference["from"].text(), reference.field("path"));
    if matches!(from, "k8s" | "http") {
        out.require(&reference.field(from), "say what to read");
    }
    let wanted = reference.field("k8s");
    if from == "k8s" && wanted.is_set() {
        check(&wanted, out);
        if wanted["name"].text().is_empty() && wanted["labelSelector"].is_null() {
            let help = "add 'name' or 'labelSelector'; 'fieldSelector' is ignored here";
            out.add(Doubtful, &wanted, "finds no object", help);
        }
    }
    if path.text().trim_matches('/').is_empty() {
        if from != "owner" {
            out.add(Invalid, &path, "names no field", "write a path such as '/spec/replicas'");
        }
    } else if let Some(doubt) = Path::parse(path.text()).doubt.filter(|_| from != "http") {
        let help = "write '/a/b/0/c', with \"quotes\" around a key that has a dot";
        out.add(Doubtful, &path, &format!("may never be found: {doubt}"), help);
    }
}
