//! Why a rule gave no verdict.

/// A rule could not be carried out. It is always reported, and as an error unless it is
/// `Unsupported` and the setting `warn_on_unsupported` is on.
#[derive(Debug)]
pub enum Failure {
    /// The rule needs something that a pure validator lacks, named here.
    Unsupported(&'static str),
    /// It reads an object, described here, that is not among the files.
    MissingObject(String),
    /// It does not fit the object, for this reason.
    Mismatch(String),
}

pub type Outcome<T> = Result<T, Failure>;

pub fn mismatch<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Failure::Mismatch(reason.into()))
}
