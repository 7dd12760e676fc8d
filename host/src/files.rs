//! Bounded reading and atomic writing of files on disk.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::size::Size;

/// Reads a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let read = || {
        // Without O_NONBLOCK, opening a named pipe would wait for a writer.
        let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
        let metadata = file.metadata()?;
        ensure!(metadata.is_file(), "it is not a regular file");
        read_all(file, metadata.len(), limit)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Reads to the end, unless `expected` or the input itself is over `limit`.
pub fn read_all(input: impl Read, expected: u64, limit: usize) -> Result<Vec<u8>> {
    let within_limit = |size: u64| {
        ensure!(size <= limit as u64, "it is larger than the limit of {}", Size(limit));
        Ok(())
    };
    within_limit(expected)?;
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64)?;
    Ok(bytes)
}

/// Replaces `path` in one step, so that no reader sees half of it and no mapping of it changes.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> Result<File> {
        let folder =
            path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o644))
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(file.persist(path)?)
    };
    write().map(drop).with_context(|| format!("cannot write {}", path.display()))
}
