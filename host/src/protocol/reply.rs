//! Replies as JSON.

use serde::{Deserialize, Deserializer, Serialize};

use super::{ProtocolError, VERSION};
use crate::finding::{Finding, Severity, code};

/// A validator's answer.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Reply {
    pub protocol_version: i64,
    /// `valid`, `warning` or `error`.
    pub result: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub warnings: Vec<Diagnostic>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub errors: Vec<Diagnostic>,
}

/// One finding. Both numbers start at 1. Line 0 is the whole file, and column 0 the whole line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Diagnostic {
    pub path: String,
    pub line: u32,
    pub column: u32,
    pub message: String,
}

impl Reply {
    fn new(warnings: Vec<Diagnostic>, errors: Vec<Diagnostic>) -> Self {
        let mut reply = Self { protocol_version: VERSION, result: String::new(), warnings, errors };
        reply.result = reply.implied_result().to_owned();
        reply
    }

    pub(crate) fn from_findings(findings: Vec<Finding>) -> Self {
        let (mut warnings, mut errors) = (Vec::new(), Vec::new());
        for finding in findings {
            let list =
                if finding.severity == Severity::Error { &mut errors } else { &mut warnings };
            list.push(Diagnostic::from_finding(finding));
        }
        Self::new(warnings, errors)
    }

    pub(crate) fn from_error(error: &ProtocolError) -> Self {
        Self::new(
            Vec::new(),
            vec![Diagnostic { message: error.to_string(), ..Diagnostic::default() }],
        )
    }

    /// What `result` has to be, given the two lists.
    pub(crate) fn implied_result(&self) -> &'static str {
        match (self.errors.is_empty(), self.warnings.is_empty()) {
            (false, _) => "error",
            (true, false) => "warning",
            (true, true) => "valid",
        }
    }

    pub(crate) fn to_frame(&self) -> Vec<u8> {
        super::to_frame(self)
    }
}

impl Diagnostic {
    /// The wire has only a message, so it reads `message; help [code]`. The protocol fixes the
    /// wording of the host's own findings, so they carry no code.
    fn from_finding(finding: Finding) -> Self {
        let mut message = finding.message_with_help();
        if !code::ALL.contains(&finding.code.as_str()) {
            message += &format!(" [{}]", finding.code);
        }
        Self { path: finding.path, line: finding.start.line, column: finding.start.column, message }
    }
}

/// Validators written in Go send an empty list as `null`, and the controller takes that.
fn null_as_empty<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Diagnostic>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
