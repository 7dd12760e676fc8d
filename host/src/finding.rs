//! What is wrong with a file, as every part of the host passes it around.

use serde::Serialize;

/// The codes of the findings that the host makes itself. Plugins cannot use those in `ALL`.
pub mod code {
    pub const VALIDATOR_FAILED: &str = "vetbox/validator-failed";
    pub const UNMATCHED: &str = "vetbox/unmatched";
    pub const WITHHELD: &str = "vetbox/withheld";
    pub const ENCODING: &str = "vetbox/encoding";
    pub const UNREADABLE: &str = "vetbox/unreadable";
    pub const REMOTE: &str = "vetbox/remote";

    /// The reserved codes, which `--ignore` cannot drop and replies do not show.
    pub const ALL: [&str; 6] =
        [VALIDATOR_FAILED, UNMATCHED, WITHHELD, ENCODING, UNREADABLE, REMOTE];

    /// Not in `ALL`, because the SDKs use this one too.
    pub const TOO_MANY_FINDINGS: &str = "vetbox/too-many-findings";

    pub const MAX_LENGTH: usize = 100;

    pub fn is_for_plugins(code: &str) -> bool {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        (1..=MAX_LENGTH).contains(&code.len()) && code.chars().all(allowed) && !ALL.contains(&code)
    }
}

/// `Error` sorts first, so `min` gives the worse of two and `max` the milder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// Both numbers start at 1. Line 0 is the whole file, and column 0 the whole line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// Findings sort by these fields in turn, so moving one reorders the reports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub path: String,
    pub start: Position,
    pub severity: Severity,
    pub code: String,
    pub message: String,
    pub help: Option<String>,
    pub end: Option<Position>,
    pub hide_source: bool,
}

impl Finding {
    /// A finding about a whole file.
    pub fn on_file(severity: Severity, path: &str, code: &str, message: String) -> Self {
        Self {
            path: path.to_owned(),
            start: Position::default(),
            severity,
            code: code.to_owned(),
            message,
            help: None,
            end: None,
            hide_source: false,
        }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// For formats that have no separate place for help.
    pub fn message_with_help(&self) -> String {
        self.help
            .as_ref()
            .map_or_else(|| self.message.clone(), |help| format!("{}; {help}", self.message))
    }

    /// Roughly the memory that it takes.
    pub fn weight(&self) -> usize {
        const ALLOCATION_OVERHEAD: usize = 4 * 24;
        let text = self.path.len()
            + self.code.len()
            + self.message.len()
            + self.help.as_ref().map_or(0, String::len);
        size_of::<Self>() + ALLOCATION_OVERHEAD + text
    }
}
