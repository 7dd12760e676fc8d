//! The files of `serve --data`, which join every request under their own absolute paths.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use ignore::WalkBuilder;

use crate::budget::Pool;
use crate::dispatch::Mounted;
use crate::files;
use crate::protocol::MAX_FRAME_SIZE;
use crate::registry::Stamp;
use crate::request::SourceFile;
use crate::size::Size;

pub fn scan(folders: &[PathBuf]) -> Result<Vec<Stamp>> {
    let mut stamps = Vec::new();
    for folder in folders {
        let mut walk = WalkBuilder::new(std::path::absolute(folder)?);
        // A ConfigMap's files are links into a hidden folder.
        for entry in walk
            .standard_filters(false)
            .hidden(true)
            .follow_links(true)
            .sort_by_file_name(Ord::cmp)
            .build()
        {
            let entry =
                entry.with_context(|| format!("cannot read --data {}", folder.display()))?;
            if entry.file_type().is_some_and(|kind| kind.is_file()) {
                stamps.push(Stamp::of(entry.path()));
            }
        }
    }
    Ok(stamps)
}

pub fn read(stamps: &[Stamp], pool: &Arc<Pool>) -> Result<Mounted> {
    let mut mounted = Mounted::default();
    for Stamp { path, .. } in stamps {
        let bytes = files::read(path, MAX_FRAME_SIZE)?;
        let file = SourceFile::new(path.to_string_lossy(), String::from_utf8_lossy(&bytes));
        file.prepare();
        mounted.memory.push(pool.try_take(file.weight()).with_context(|| {
            format!(
                "no room for {} in the {} that the budget has for mounted data and compiled code; \
                 mount less, or raise --memory-budget",
                path.display(),
                Size(pool.capacity())
            )
        })?);
        mounted.files.push(file);
    }
    Ok(mounted)
}
