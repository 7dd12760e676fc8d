//! What the checker returns.

use std::ops::Range;

use vetbox_sdk::{File, Severity};

/// One fault. Its code is documented in the manifest of the `seclang` plugin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<'r> {
    /// An error means that Coraza refuses the block, or that it is too large to check.
    pub severity: Severity,
    /// The stable name, such as `seclang/unknown-directive`.
    pub code: &'static str,
    /// What is wrong, quoting the faulty word.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// Bytes of the block: the faulty word or, with `in_file`, the name in the `Include` that led
    /// there. `None` if the block did not lead there: the `directives_file` did, or the CRS ahead
    /// of a snippet. It is always `None` from a `FileChecker`, which has no block.
    pub range: Option<Range<usize>>,
    /// Where the fault is, if in a staged file. An embedded file is only named in the message.
    pub in_file: Option<InFile<'r>>,
}

/// The place of a fault in an included data file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InFile<'r> {
    /// The data file, ready for the SDK's `Report`.
    pub file: &'r File,
    /// The bytes of the faulty word.
    pub range: Range<usize>,
    /// Whether an earlier block was given this fault already. A block gets at most one such finding,
    /// an error, so that a broken file shared by thousands of blocks is listed once.
    pub repeated: bool,
}
