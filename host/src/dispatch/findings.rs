//! Collects findings, keeping only as many as one reply should hold.

use std::collections::BTreeSet;

use crate::finding::{Finding, Severity, code};
use crate::text;

const MAX_FINDINGS: usize = 500;
/// About what a socket takes without waiting, so a client that stops reading pins little memory.
const MAX_BYTES: usize = 256 << 10;

/// Errors go before warnings and then by place, so what is kept does not depend on arrival order,
/// and a reply with errors always keeps one.
#[derive(Default)]
pub struct Findings {
    kept: BTreeSet<(Severity, Finding)>,
    bytes: usize,
    /// Errors and warnings.
    left_out: [usize; 2],
}

impl Findings {
    pub fn has_errors(&self) -> bool {
        self.kept.first().is_some_and(|(severity, _)| *severity == Severity::Error)
    }

    pub fn merge(&mut self, other: Self) {
        self.extend(other.kept.into_iter().map(|(_, finding)| finding));
        self.left_out = [0, 1].map(|index| self.left_out[index] + other.left_out[index]);
    }

    /// The findings, and last a note on `path` if any were left out.
    pub fn finish(self, path: &str) -> Vec<Finding> {
        let mut findings: Vec<_> = self.kept.into_iter().map(|(_, finding)| finding).collect();
        let (severity, counts) = match self.left_out {
            [0, 0] => return findings,
            [0, warnings] => (Severity::Warning, text::count(warnings, "more warning")),
            [errors, 0] => (Severity::Error, text::count(errors, "more error")),
            [errors, warnings] => (
                Severity::Error,
                format!(
                    "{} and {}",
                    text::count(errors, "more error"),
                    text::count(warnings, "more warning")
                ),
            ),
        };
        findings.push(Finding::on_file(
            severity,
            path,
            code::TOO_MANY_FINDINGS,
            format!("{counts} left out of this reply"),
        ));
        findings
    }
}

impl Extend<Finding> for Findings {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        for finding in findings {
            let weight = finding.weight();
            if self.kept.insert((finding.severity, finding)) {
                self.bytes += weight;
            }
            while self.kept.len() > MAX_FINDINGS || (self.bytes > MAX_BYTES && self.kept.len() > 1)
            {
                let Some((severity, dropped)) = self.kept.pop_last() else { break };
                self.bytes -= dropped.weight();
                self.left_out[severity as usize] += 1;
            }
        }
    }
}
