//! What a plugin answers: findings, and the files it declined.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Range, RangeFull};

use crate::{File, Position};

/// A file keeps this many errors and this many warnings. One further finding counts the rest.
pub const MAX_FINDINGS_PER_FILE: usize = 5000;

/// Whether a finding blocks the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The file must not be deployed.
    Error,
    /// The file works, but almost surely not as its author meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// Where a finding belongs: a byte range, a byte offset, or `..` for the whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place(Option<Range<usize>>);

impl From<Range<usize>> for Place {
    fn from(range: Range<usize>) -> Self {
        Self(Some(range))
    }
}

impl From<Option<Range<usize>>> for Place {
    fn from(range: Option<Range<usize>>) -> Self {
        Self(range)
    }
}

impl From<usize> for Place {
    fn from(offset: usize) -> Self {
        Self(Some(offset..offset))
    }
}

impl From<RangeFull> for Place {
    fn from(_: RangeFull) -> Self {
        Self(None)
    }
}

/// One finding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it blocks the file.
    pub severity: Severity,
    /// The file it is in.
    pub path: String,
    /// Where it starts.
    pub start: Position,
    /// Just past its last character.
    pub end: Option<Position>,
    /// The rule's stable name, such as `no-tabs/tab`.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// Whether reports should keep the source line out of sight.
    pub hide_source: bool,
}

impl Diagnostic {
    /// Says how to mend the fault.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Like [`help`](Self::help), for advice that may not exist, such as a spelling suggestion.
    pub fn maybe_help(&mut self, help: Option<String>) -> &mut Self {
        self.help = help.or(self.help.take());
        self
    }

    /// Keeps the source line out of reports, because it may hold a secret.
    pub fn hide_source(&mut self) -> &mut Self {
        self.hide_source = true;
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, path, start, code, message, .. } = self;
        write!(f, "{path}:{}:{}: {severity}[{code}]: {message}", start.line, start.column)?;
        self.help.iter().try_for_each(|help| write!(f, " (help: {help})"))
    }
}

/// The findings of one call.
#[derive(Debug, Default)]
pub struct Report {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) declined: Vec<String>,
    /// How many errors and warnings each file has had, kept or not.
    counts: BTreeMap<String, [usize; 2]>,
    /// Gives callers something to add help to when their finding is over the limit.
    discarded: Option<Diagnostic>,
}

impl Report {
    /// Reports a fault that must block the file.
    pub fn error(
        &mut self,
        file: &File,
        place: impl Into<Place>,
        code: impl Into<String>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.add(Severity::Error, file, place, code, message)
    }

    /// Reports something that works, but almost surely not as its author meant.
    pub fn warning(
        &mut self,
        file: &File,
        place: impl Into<Place>,
        code: impl Into<String>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.add(Severity::Warning, file, place, code, message)
    }

    /// Reports a finding whose severity is decided at run time.
    pub fn add(
        &mut self,
        severity: Severity,
        file: &File,
        place: impl Into<Place>,
        code: impl Into<String>,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        let count = &mut self.counts.entry(file.path().to_owned()).or_default()[severity as usize];
        *count += 1;
        let kept = *count <= MAX_FINDINGS_PER_FILE;
        let range = place.into().0.filter(|_| kept);
        let diagnostic = Diagnostic {
            severity,
            path: file.path().to_owned(),
            start: range.as_ref().map(|range| file.position(range.start)).unwrap_or_default(),
            end: range.filter(|range| !range.is_empty()).map(|range| file.position(range.end)),
            code: code.into(),
            message: message.into(),
            help: None,
            hide_source: false,
        };
        if !kept {
            return self.discarded.insert(diagnostic);
        }
        let index = self.diagnostics.len();
        self.diagnostics.push(diagnostic);
        &mut self.diagnostics[index]
    }

    /// Says that a file is not this plugin's business, so that it does not count as checked.
    pub fn decline(&mut self, file: &File) {
        self.declined.push(file.path().to_owned());
    }

    /// The findings, in the order they were reported.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The findings that block a file.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.severity == Severity::Error)
    }

    /// The findings that do not.
    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|found| found.severity == Severity::Warning)
    }

    /// The paths of the declined files.
    pub fn declined(&self) -> &[String] {
        &self.declined
    }

    /// Each finding as one line of text, for assertions.
    pub fn lines(&self) -> Vec<String> {
        self.diagnostics.iter().map(Diagnostic::to_string).collect()
    }

    /// Accounts for the findings that were over the limit.
    pub(crate) fn finish(&mut self) {
        for (path, counts) in std::mem::take(&mut self.counts) {
            for (severity, count) in [Severity::Error, Severity::Warning].into_iter().zip(counts) {
                if count > MAX_FINDINGS_PER_FILE {
                    let message =
                        format!("{} more {severity}s were left out", count - MAX_FINDINGS_PER_FILE);
                    self.add(
                        severity,
                        &File::new(&path, ""),
                        ..,
                        "vetbox/too-many-findings",
                        message,
                    );
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Request;

    #[test]
    fn places_become_positions() {
        let (file, mut report) = (File::new("f", "ab\ncd"), Report::default());
        report.error(&file, 3..5, "c", "range").help("h");
        report.warning(&file, 1, "c", "offset");
        report.error(&file, .., "c", "whole");
        assert_eq!(
            report.lines(),
            [
                "f:2:1: error[c]: range (help: h)",
                "f:1:2: warning[c]: offset",
                "f:0:0: error[c]: whole"
            ]
        );
        let ends: Vec<_> = report.diagnostics().iter().map(|found| found.end).collect();
        assert_eq!(ends, [Some(Position { line: 2, column: 3 }), None, None]);
    }

    #[test]
    fn a_flood_of_warnings_is_counted_and_hides_no_error() {
        let flood = |request: &Request, report: &mut Report| {
            for _ in 0..MAX_FINDINGS_PER_FILE + 7 {
                report.warning(&request.files()[0], 0, "c", "w");
            }
            report.error(&request.files()[0], 0, "c", "e");
            Ok(())
        };
        let lines = Request::new().with_file("f", "x").run(flood).unwrap().lines();
        assert_eq!(
            lines[MAX_FINDINGS_PER_FILE..],
            [
                "f:1:1: error[c]: e",
                "f:0:0: warning[vetbox/too-many-findings]: 7 more warnings were left out"
            ]
        );
    }
}
