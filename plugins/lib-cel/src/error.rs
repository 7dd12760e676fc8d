//! Why an expression could not be compiled or evaluated.

use std::fmt;
use std::rc::Rc;

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The server fails in the same way.
    Failed,
    /// The expression used up its cost budget, which ends evaluation at once.
    TooCostly,
    /// The expression needs something that is not available here, so the verdict is unknown.
    Unsupported,
}

/// A failure and its one-line explanation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Rc<str>,
}

/// The result of compiling or evaluating.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// A failure that the server shares.
    pub fn failed(message: impl AsRef<str>) -> Self {
        Self { kind: ErrorKind::Failed, message: message.as_ref().into() }
    }

    /// A failure that leaves the server's verdict unknown.
    pub fn unsupported(message: impl AsRef<str>) -> Self {
        Self { kind: ErrorKind::Unsupported, message: message.as_ref().into() }
    }

    pub(crate) fn too_costly() -> Self {
        Self { kind: ErrorKind::TooCostly, message: "the cost budget ran out".into() }
    }

    /// Says that `text` is not a valid `what`.
    pub fn malformed(what: &str, text: &str) -> Self {
        Self::failed(format!("'{}' is not a valid {what}", shorten(text)))
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The start of `text`, on one line.
pub(crate) fn shorten(text: &str) -> String {
    let mut short: String =
        text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(60).is_some() {
        short.push('…');
    }
    short
}
