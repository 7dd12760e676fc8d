//! Checks and cleans what a guest returned, none of which can be trusted.

use std::collections::BTreeSet;

use super::bindings::vetbox::validator::types;
use super::outcome::{Failure, Report};
use crate::finding::{self, Finding, Position, Severity};
use crate::request::Request;
use crate::text::excerpt;

pub const MAX_MESSAGE_BYTES: usize = 2000;

pub fn accept(report: types::Report, request: &Request) -> Result<Report, Failure> {
    if report.diagnostics.is_empty() && report.declined.is_empty() {
        return Ok(Report::default());
    }
    let checked: BTreeSet<_> = request.files.iter().map(|file| file.path()).collect();
    let outside = |path: &str| {
        Failure::BadOutput(format!("it named a path outside the request: '{}'", excerpt(path, 200)))
    };

    let mut declined = report.declined;
    if let Some(path) = declined.iter().find(|path| !checked.contains(path.as_str())) {
        return Err(outside(path));
    }
    declined.sort_unstable();
    declined.dedup();
    declined.shrink_to_fit();

    let mut findings = Vec::new();
    for diagnostic in report.diagnostics {
        if !checked.contains(diagnostic.path.as_str())
            && request.data_file(&diagnostic.path).is_none()
        {
            return Err(outside(&diagnostic.path));
        }
        findings.push(clean(diagnostic)?);
    }
    findings.sort_unstable();
    findings.dedup();
    findings.shrink_to_fit();
    Ok(Report { findings, declined })
}

fn clean(diagnostic: types::Diagnostic) -> Result<Finding, Failure> {
    let types::Diagnostic { severity, path, start, end, code, message, help, hide_source } =
        diagnostic;
    if !finding::code::is_for_plugins(&code) {
        return Err(Failure::BadOutput(format!(
            "it used the rule code '{}'; a code is 1 to {} letters, digits, '-', '_', '.' or '/', \
             and none of vetbox's own",
            excerpt(&code, finding::code::MAX_LENGTH),
            finding::code::MAX_LENGTH
        )));
    }
    if message.trim().is_empty() {
        return Err(Failure::BadOutput(format!("it reported '{code}' without a message")));
    }
    let position = |types::Position { line, column }| Position {
        line,
        column: if line == 0 { 0 } else { column },
    };
    let start = position(start);
    Ok(Finding {
        path,
        start,
        severity: match severity {
            types::Severity::Error => Severity::Error,
            types::Severity::Warning => Severity::Warning,
        },
        code,
        message: excerpt(&message, MAX_MESSAGE_BYTES),
        help: help.filter(|help| !help.is_empty()).map(|help| excerpt(&help, MAX_MESSAGE_BYTES)),
        end: end.map(position).filter(|&end| start.column > 0 && end > start),
        hide_source,
    })
}
