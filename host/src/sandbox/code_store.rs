//! Compiled code on disk: the operator's precompiled folder, and the host's own cache.
//!
//! Loading such a file runs whatever is in it, so it is never taken from a plugin folder.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::files;
use crate::package::Package;

/// Beyond this, the files that were written first go.
const MAX_CACHE_BYTES: u64 = 1 << 30;

#[derive(Clone, Debug, Default)]
pub struct CodeStore {
    pub precompiled: Option<PathBuf>,
    pub cache: Option<PathBuf>,
}

impl CodeStore {
    /// The user's cache folder for vetbox. There is no fallback to `/tmp`, which others can write.
    pub fn default_cache() -> Option<PathBuf> {
        let absolute = |name: &str| {
            std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute())
        };
        Some(
            absolute("XDG_CACHE_HOME")
                .or_else(|| Some(absolute("HOME")?.join(".cache")))?
                .join("vetbox"),
        )
    }

    /// Where `plugin precompile` puts a plugin, and where the server looks for it.
    pub fn precompiled_path(folder: &Path, package: &Package) -> PathBuf {
        folder.join(format!("{}.cwasm", hex::encode(package.digest)))
    }

    pub(super) fn find(&self, engine: &Engine, package: &Package) -> Option<Component> {
        let precompiled =
            self.precompiled.as_ref().map(|folder| Self::precompiled_path(folder, package));
        precompiled.and_then(|path| open(engine, &path)).or_else(|| {
            let folder = self.cache.as_ref().filter(|folder| check_private(folder).is_ok())?;
            open(engine, &cached_path(folder, engine, package))
        })
    }

    /// Caches code and maps it from there. A cache that cannot be written only costs time.
    pub(super) fn keep(
        &self,
        engine: &Engine,
        package: &Package,
        native: &[u8],
    ) -> Option<Component> {
        let folder = self.cache.as_ref()?;
        let path = cached_path(folder, engine, package);
        let write = || {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            check_private(folder)?;
            prune(folder)?;
            files::write_atomically(&path, native)
        };
        if let Err(error) = write() {
            tracing::warn!(folder = %folder.display(), error = format!("{error:#}"), "compiled code is not cached");
            return None;
        }
        open(engine, &path)
    }
}

fn cached_path(folder: &Path, engine: &Engine, package: &Package) -> PathBuf {
    let mut compatibility = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut compatibility);
    folder.join(format!("{}-{:016x}.cwasm", hex::encode(package.digest), compatibility.finish()))
}

fn open(engine: &Engine, path: &Path) -> Option<Component> {
    if !path.is_file() {
        return None;
    }
    // SAFETY: the folder is this user's private cache, or one that the operator vouches for. Files
    // there are replaced by renaming, never in place. Wasmtime refuses code for another engine or CPU.
    unsafe { Component::deserialize_file(engine, path) }
        .inspect_err(|error| {
            tracing::warn!(path = %path.display(), error = format!("{error:#}"), "ignoring compiled code that does not fit");
        })
        .ok()
}

fn check_private(folder: &Path) -> Result<()> {
    let metadata = fs::metadata(folder)?;
    let ours = metadata.uid() == rustix::process::geteuid().as_raw();
    ensure!(
        ours && metadata.mode() & 0o022 == 0,
        "other users can write to the folder; give --cache-dir a private one"
    );
    Ok(())
}

fn prune(folder: &Path) -> Result<()> {
    let mut entries: Vec<_> = fs::read_dir(folder)?
        .filter_map(|entry| {
            let path = entry.ok()?.path();
            let metadata = path
                .metadata()
                .ok()
                .filter(|_| path.extension().is_some_and(|ext| ext == "cwasm"))?;
            Some((metadata.mtime(), metadata.len(), path))
        })
        .collect();
    entries.sort();
    let mut kept = 0;
    for (_, size, path) in entries.into_iter().rev() {
        kept += size;
        if kept > MAX_CACHE_BYTES {
            // Another process may have pruned it first.
            fs::remove_file(path).ok();
        }
    }
    Ok(())
}
