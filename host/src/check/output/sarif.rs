//! SARIF 2.1.0.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::check::Run;
use crate::finding::Finding;
use crate::package::Rule;

pub fn render(run: &Run, rules: &BTreeMap<&str, &Rule>) -> Value {
    let codes: BTreeSet<_> =
        run.findings.iter().map(|(finding, _)| finding.code.as_str()).collect();
    let describe = |code: &str| match rules.get(code) {
        Some(rule) => json!({
            "id": code,
            "shortDescription": message(&rule.summary),
            "help": message(format!("{}\n\n{}", rule.summary, rule.explanation).trim()),
        }),
        None => json!({ "id": code }),
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "vetbox",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.into_iter().map(describe).collect::<Vec<_>>(),
            } },
            "invocations": [{ "executionSuccessful": run.summary.complete }],
            "columnKind": "unicodeCodePoints",
            "results": run.findings.iter().map(|(finding, _)| result(finding)).collect::<Vec<_>>(),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let mut location = json!({ "artifactLocation": { "uri": uri(&finding.path) } });
    let end = finding.end.unwrap_or_default();
    let numbers = [
        ("startLine", finding.start.line),
        ("startColumn", finding.start.column),
        ("endLine", end.line),
        ("endColumn", end.column),
    ];
    for (name, number) in numbers.into_iter().take_while(|(_, number)| *number > 0) {
        location["region"][name] = number.into();
    }
    json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": message(&finding.message_with_help()),
        "locations": [{ "physicalLocation": location }],
    })
}

/// Even a plain SARIF message can hold a link, as `[text](target)`.
fn message(text: &str) -> Value {
    let has_link = text.contains("](");
    json!({ "text": if has_link { text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]") } else { text.to_owned() } })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", path.bytes().map(encode).collect::<String>())
}
