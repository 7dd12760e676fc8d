//! How a call ended. "The file is wrong" is a [`Report`]; "the validator failed" is a [`Failure`].

use std::fmt;

use crate::finding::Finding;
use crate::size::Size;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub result: Result<Report, Failure>,
    pub usage: Usage,
    /// What the guest logged and printed, and its stack if it trapped. It may quote files.
    pub log: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// Sorted, without duplicates, printable, and only on paths that the plugin could see.
    pub findings: Vec<Finding>,
    /// Sorted.
    pub declined: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub fuel: u64,
    pub memory: usize,
}

/// Each text is one printable line of bounded length.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Failure {
    OutOfFuel,
    /// The wall clock ran out, perhaps while the call was still waiting for its turn.
    OutOfTime,
    OutOfMemory {
        limit: usize,
    },
    /// A trap, a panic, an exit, or the plugin's own error.
    Crashed(String),
    BadOutput(String),
    NotLoaded(String),
    /// Something went wrong that the same call might not meet again.
    Unexpected(String),
}

impl Report {
    pub fn declines(&self, path: &str) -> bool {
        self.declined.binary_search_by(|declined| declined.as_str().cmp(path)).is_ok()
    }
}

impl Failure {
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::OutOfFuel | Self::OutOfTime)
    }

    /// Whether the same input always ends this way.
    pub fn is_repeatable(&self) -> bool {
        !matches!(self, Self::OutOfTime | Self::NotLoaded(_) | Self::Unexpected(_))
    }

    /// A name for logs and metrics, which must not hold the guest's own words.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::OutOfFuel => "out_of_fuel",
            Self::OutOfTime => "out_of_time",
            Self::OutOfMemory { .. } => "out_of_memory",
            Self::Crashed(_) | Self::Unexpected(_) => "crashed",
            Self::BadOutput(_) => "bad_output",
            Self::NotLoaded(_) => "not_loaded",
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfFuel => f.write_str("it ran out of fuel"),
            Self::OutOfTime => f.write_str("it ran out of time"),
            Self::OutOfMemory { limit } => {
                write!(f, "it ran out of memory (limit: {})", Size(*limit))
            }
            Self::Crashed(cause) | Self::BadOutput(cause) | Self::Unexpected(cause) => {
                f.write_str(cause)
            }
            Self::NotLoaded(cause) => write!(f, "it did not load: {cause}"),
        }
    }
}

impl std::error::Error for Failure {}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        Self { result: Err(failure), usage: Usage::default(), log: String::new() }
    }
}
