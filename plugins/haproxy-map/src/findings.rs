//! The only way this plugin reports, so that no finding can show a line that holds a secret.

use std::ops::Range;

use vetbox_sdk::{Diagnostic, File, Report};

/// The report, for one file.
pub struct Findings<'a> {
    pub file: &'a File,
    pub report: &'a mut Report,
}

impl Findings<'_> {
    /// HAProxy refuses the file.
    pub fn error(
        &mut self,
        span: Range<usize>,
        code: &str,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.report.error(self.file, span, code, message).hide_source()
    }

    /// HAProxy loads the file, but not as it was meant.
    pub fn warning(
        &mut self,
        span: Range<usize>,
        code: &str,
        message: impl Into<String>,
    ) -> &mut Diagnostic {
        self.report.warning(self.file, span, code, message).hide_source()
    }
}
