//! The report formats. In each, text from files and plugins stays text.

mod github;
mod human;
mod json;
mod junit;
mod sarif;

use std::collections::BTreeMap;

use super::Run;
use crate::finding::Finding;
use crate::package::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Source lines with carets, in colour on a terminal
    Human,
    /// One object, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// JUnit XML, with a test case for each file
    Junit,
}

/// GitHub's runner takes this as a command anywhere in a line of output, so every format breaks it up.
const LEGACY_COMMAND: &str = "##[";

impl Format {
    pub fn render(self, run: &Run, rules: &BTreeMap<&str, &Rule>, deny_warnings: bool) -> String {
        match self {
            Self::Human => human::render(run).replace(LEGACY_COMMAND, r"##\["),
            Self::Github => github::render(run).replace(LEGACY_COMMAND, r"##\["),
            Self::Json => json::to_text(&json::render(run)),
            Self::Sarif => json::to_text(&sarif::render(run, rules)),
            Self::Junit => junit::render(run, deny_warnings).replace(LEGACY_COMMAND, "##&#91;"),
        }
    }
}

/// `path:line:column`, as far as they are known.
fn place(finding: &Finding) -> String {
    let numbers =
        [finding.start.line, finding.start.column].into_iter().take_while(|&number| number > 0);
    numbers.fold(crate::text::printable(&finding.path).into_owned(), |place, number| {
        format!("{place}:{number}")
    })
}
