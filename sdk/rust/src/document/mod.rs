//! JSON, TOML and YAML as one tree of values that know their place in the file.
//!
//! Each format is behind the feature of its name.
//!
//! ```
//! # #[cfg(feature = "yaml")] {
//! use vetbox_sdk::{Report, Request, Result, document};
//!
//! fn validate(request: &Request, report: &mut Report) -> Result {
//!     for file in request.files() {
//!         match document::parse_yaml(file.text()) {
//!             Err(error) => _ = report.error(file, error.span, "ports/syntax", error.message),
//!             Ok(documents) => {
//!                 for root in documents {
//!                     if root.find("server.port").and_then(|port| port.as_i64()).is_none() {
//!                         let place = root.value_span("server.port");
//!                         report.error(file, place, "ports/port", "the port must be an integer");
//!                     }
//!                 }
//!             }
//!         }
//!     }
//!     Ok(())
//! }
//!
//! let found = Request::new().with_file("a.yaml", "server:\n  port: http\n").run(validate).unwrap();
//! assert_eq!(found.lines(), ["a.yaml:2:9: error[ports/port]: the port must be an integer"]);
//! # }
//! ```

#[cfg(feature = "json")]
mod json;
mod locate;
mod node;
#[cfg(all(test, feature = "json", feature = "toml", feature = "yaml"))]
mod tests;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "yaml")]
mod yaml;
#[cfg(feature = "yaml")]
mod yaml_scalar;
#[cfg(feature = "yaml")]
mod yaml_spans;

use std::fmt;
use std::ops::Range;

#[cfg(feature = "json")]
pub use self::json::parse_json;
pub use self::node::{Entry, Map, Node, Value};
#[cfg(feature = "toml")]
pub use self::toml::parse_toml;
#[cfg(feature = "yaml")]
pub use self::yaml::parse_yaml;

/// How many lists and maps may enclose a value. Code may recurse over a tree without further care.
pub const MAX_DEPTH: usize = 128;

/// How many values a file may hold, counting what its aliases stand for.
pub const MAX_VALUES: usize = 1_000_000;

/// Why a text could not be parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// The bytes at fault, ready to be a finding's place.
    pub span: Range<usize>,
    /// What is wrong, on one line. It may name a key, but never quotes a value.
    pub message: String,
    /// The text may be well formed, but it is over one of this module's limits.
    pub over_limit: bool,
}

impl ParseError {
    fn syntax(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), over_limit: false }
    }

    fn limit(span: Range<usize>, message: String) -> Self {
        Self { span, message, over_limit: true }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

type Parsed<T> = Result<T, ParseError>;

/// Refuses the value at `span` if it is too deep, or brings the file's count too high.
fn check_limits(span: &Range<usize>, depth: usize, values: usize) -> Parsed<()> {
    let message = if depth > MAX_DEPTH {
        format!("values are nested more than {MAX_DEPTH} levels deep")
    } else if values > MAX_VALUES {
        format!("the file holds or expands to more than {MAX_VALUES} values")
    } else {
        return Ok(());
    };
    Err(ParseError::limit(span.clone(), message))
}

/// The offset of the first character after any byte order mark.
#[cfg(any(feature = "json", feature = "yaml"))]
fn content_start(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len()
}
