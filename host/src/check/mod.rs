//! `vetbox check`: files from disk in, one report out.

mod batches;
mod decode;
mod inputs;
mod local;
pub mod output;
mod remote;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use inputs::{Inputs, Selection};
pub use local::Local;
pub use remote::Remote;

use crate::finding::{Finding, Severity, code};
use crate::text;
use inputs::Role;

/// What became of the files, before they are counted. Paths are the ones that plugins saw.
#[derive(Default)]
pub struct Results {
    findings: Vec<Finding>,
    /// The files on which a plugin that can block them gave a verdict.
    checked: BTreeSet<String>,
}

/// A finished run. Paths are the ones that the user knows.
pub struct Run {
    /// Sorted. Each has its source line, unless that is to stay hidden.
    pub findings: Vec<(Finding, Option<Arc<str>>)>,
    /// The files that were checked or failed, sorted.
    pub files: Vec<String>,
    pub summary: Summary,
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Summary {
    /// Files that got a verdict.
    pub checked: usize,
    /// Files with an error, whether a plugin found it or they could not be checked.
    pub failed: usize,
    /// Files in a folder that are nobody's business.
    pub skipped: usize,
    pub errors: usize,
    pub warnings: usize,
    /// False if a file could not be checked, or none was.
    pub complete: bool,
}

impl Results {
    /// Counts the files and drops the `ignored` codes. `why_unchecked` explains a named file that no plugin took.
    pub fn into_run(
        mut self,
        inputs: &Inputs,
        ignored: &[String],
        why_unchecked: impl Fn(&str) -> String,
    ) -> Run {
        let blocked: BTreeSet<_> = self
            .findings
            .iter()
            .filter(|found| prevents_check(found))
            .map(|found| found.path.clone())
            .collect();
        let mut summary = Summary::default();
        let mut files = BTreeSet::new();
        for input in inputs.to_check() {
            if blocked.contains(&input.label) {
                continue;
            } else if self.checked.contains(&input.label) {
                summary.checked += 1;
                files.insert(input.shown.clone());
            } else if input.role == Role::Named {
                let message = format!("no validator matches {}", text::printable(&input.label));
                self.findings.push(Finding::on_file(Severity::Error, &input.label, code::UNMATCHED, message).with_help(format!(
                    "{}; `vetbox plugin list` shows what each plugin claims, and --as routes a file under another name",
                    why_unchecked(&input.label)
                )));
            } else {
                summary.skipped += 1;
            }
        }

        // Ignoring the host's own codes would let a file pass unchecked.
        self.findings.retain(|found| {
            !ignored.contains(&found.code) || code::ALL.contains(&found.code.as_str())
        });
        self.findings.sort_unstable();
        self.findings.dedup();
        summary.complete = summary.checked > 0 && !self.findings.iter().any(prevents_check);
        let mut findings = inputs.locate(self.findings);
        findings.sort();

        let errors = || {
            findings
                .iter()
                .map(|(found, _)| found)
                .filter(|found| found.severity == Severity::Error)
        };
        summary.errors = errors().count();
        summary.warnings = findings.len() - summary.errors;
        summary.failed = errors().map(|found| &found.path).collect::<BTreeSet<_>>().len();
        files.extend(findings.iter().map(|(found, _)| found.path.clone()));
        Run { findings, files: files.into_iter().collect(), summary }
    }
}

/// Whether a finding says that its file could not be checked, rather than that it is wrong.
fn prevents_check(finding: &Finding) -> bool {
    let codes = [code::VALIDATOR_FAILED, code::UNMATCHED, code::UNREADABLE, code::WITHHELD];
    finding.severity == Severity::Error && codes.contains(&finding.code.as_str())
}

impl Summary {
    pub fn exit_code(&self, deny_warnings: bool) -> u8 {
        match self.complete {
            true => u8::from(self.errors > 0 || (deny_warnings && self.warnings > 0)),
            false => 2,
        }
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { checked, failed, skipped, errors, warnings, .. } = *self;
        write!(
            f,
            "{} checked, {failed} failed, {skipped} skipped: ",
            text::count(checked, "file")
        )?;
        write!(f, "{}, {}", text::count(errors, "error"), text::count(warnings, "warning"))
    }
}
