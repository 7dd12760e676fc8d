//! For scripts. Fields may be added, but none is removed or changed.

use serde_json::{Value, json};

use crate::check::Run;
use crate::text;

pub fn render(run: &Run) -> Value {
    let findings = run.findings.iter().map(|(finding, _)| {
        json!({
            "path": finding.path,
            "line": finding.start.line,
            "column": finding.start.column,
            "end": finding.end,
            "severity": finding.severity,
            "code": finding.code,
            "message": finding.message,
            "help": finding.help,
        })
    });
    json!({ "version": 1, "findings": findings.collect::<Vec<_>>(), "summary": run.summary })
}

/// JSON that is also safe on a terminal and in a CI log. What is escaped here can only be inside strings.
pub fn to_text(value: &Value) -> String {
    let mut out = String::new();
    for c in format!("{value:#}\n").replace(super::LEGACY_COMMAND, r"##\u005b").chars() {
        if text::is_unprintable(c) && c != '\n' {
            out += &format!("\\u{:04x}", c as u32)
        } else {
            out.push(c)
        }
    }
    out
}
