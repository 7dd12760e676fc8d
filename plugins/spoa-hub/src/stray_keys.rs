//! Keys that the hub ignores. A newer hub may know them, so only near-certain mistakes are reported.

use vetbox_sdk::Severity;

use crate::findings::{Findings, quoted};
use crate::hub;
use crate::node::{Node, Scope};
use crate::params::{self, Plugin};
use crate::shape::Key;

/// Where a key of the hub's own belongs, as advice.
pub fn home_of_hub_key(name: &str) -> Option<String> {
    let is_in = |keys: &[Key]| keys.iter().any(|key| key.name == name);
    if is_in(hub::ENTRY_KEYS) {
        Some("move it to just below the plugin's [[plugins]] header".into())
    } else {
        is_in(hub::TOP_KEYS).then(|| "move it above the file's first header".into())
    }
}

/// Warns if `entry` is a declared key of `table` with a slip in it, or one of the hub's keys.
pub fn check_spelling(table: &Node, entry: &Node, keys: &[Key], findings: &mut Findings) {
    if keys.is_empty() || !findings.may_suggest() {
        return;
    }
    let written = entry.key().to_ascii_lowercase().replace('-', "_");
    let is_meant = |name: &&str| {
        name.len().abs_diff(written.len()) <= 1 && strsim::osa_distance(name, &written) <= 1
            || name.strip_suffix("_ms") == Some(&written)
    };
    if let Some(name) = keys.iter().map(|key| key.name).filter(is_meant).find(|n| !table.has(n)) {
        let message = format!("{} is unknown and ignored", entry.subject());
        let found = findings.at_key(Severity::Warning, entry, "spoa-hub/misspelt-key", message);
        // The value of an unknown key could be anything.
        found.help(format!("did you mean '{name}'?")).hide_source |= entry.text().is_some();
    } else if let Some(help) = home_of_hub_key(entry.key())
        // A plain word such as `name` could be a label of the operator's own.
        && entry.key().contains('_')
    {
        report_misplaced(entry, help, findings);
    }
}

/// Checks an undeclared key at the top level of the file.
pub fn check_in_file(root: &Node, entry: &Node, keys: &[Key], findings: &mut Findings) {
    let is_header = entry.value().is_table() || entry.items().any(|item| item.value().is_table());
    let follows_plugin =
        || root.get("plugins").is_some_and(|p| p.span().start < entry.span().start);
    let is_param = || params::PLUGINS.iter().any(|plugin| plugin.params.declares(entry.key()));
    if is_header && (follows_plugin() || is_param()) {
        let tail =
            if entry.key() == "params" { String::new() } else { format!(".{}", entry.key()) };
        let help = format!("start its header with {}", quoted(&format!("plugins.params{tail}")));
        let is_inline = !findings.file.text()[entry.span()].starts_with('[');
        let scope = if is_inline { Scope::SecretParams } else { Scope::Hub };
        report_misplaced(&entry.clone().in_scope(scope), help, findings);
    } else {
        check_spelling(root, entry, keys, findings);
    }
}

/// Checks an undeclared key of a `[[plugins]]` entry.
pub fn check_in_plugin(
    plugin: Option<&Plugin>,
    table: &Node,
    entry: &Node,
    findings: &mut Findings,
) {
    match plugin.filter(|plugin| plugin.params.declares(entry.key())) {
        Some(plugin) => {
            let help = "move it into [plugins.params]".into();
            report_misplaced(&entry.clone().in_scope(plugin.scope), help, findings);
        }
        None => check_spelling(table, entry, hub::ENTRY_KEYS, findings),
    }
}

fn report_misplaced(entry: &Node, help: String, findings: &mut Findings) {
    let message = format!("{} is ignored where it stands", entry.subject());
    findings.at_key(Severity::Warning, entry, "spoa-hub/misplaced-key", message).help(help);
}
