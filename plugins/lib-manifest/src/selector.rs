//! Label selectors.

use std::collections::BTreeMap;

use crate::Node;

/// Whether `labels` meet every term of a selector's `matchLabels` and `matchExpressions`.
///
/// A selector without terms matches everything, and so does null: where an absent selector means
/// "nothing", test for that first. A term with an unknown operator matches nothing.
pub fn selector_matches(selector: &Node, labels: &Node) -> bool {
    let labels: BTreeMap<&str, &str> =
        labels.entries().iter().map(|label| (label.key.as_str(), label.value.text())).collect();
    let label = |key: &str| labels.get(key).copied();
    let meets = |term: &Node| {
        let value = label(term["key"].text());
        let listed = || term["values"].items().iter().any(|item| Some(item.text()) == value);
        match term["operator"].text() {
            "In" => listed(),
            "NotIn" => !listed(),
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    };
    selector["matchLabels"].entries().iter().all(|term| label(&term.key) == Some(term.value.text()))
        && selector["matchExpressions"].items().iter().all(meets)
}
