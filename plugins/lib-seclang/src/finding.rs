//! What the checker returns.

use std::ops::Range;

use vetbox_sdk::{File, Severity};

/// One fault. Its code is documented in the manifest of the `seclang` plugin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding<'r> {
    /// An error means that Coraza refuses the block.
    pub severity: Severity,
    /// The stable name, such as `seclang/unknown-directive`.
    pub code: &'static str,
    /// What is wrong, quoting the faulty word.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
    /// Bytes of the block: the faulty word or, with `in_file`, the name in the `Include` that led
    /// there. `None` means that the `directives_file` led there.
    pub range: Option<Range<usize>>,
    /// Where the fault is, if not in the block itself.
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
