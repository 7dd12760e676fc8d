//! A plugin as a file: its bytes, and what can be learned from them without compiling.

mod assemble;
mod manifest;
mod outline;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use assemble::{MANIFEST_SECTION, componentize, with_manifest};
pub use manifest::{Manifest, Rule};
pub use outline::{INTERFACE_VERSION, Outline};

use crate::digest::{Digest, digest};
use crate::files;

pub const MAX_PLUGIN_SIZE: usize = 64 << 20;

/// One exact component. Its bytes are not kept in memory, as only the compiler needs them.
#[derive(Clone, Debug)]
pub struct Package {
    pub name: String,
    pub digest: Digest,
    pub size: usize,
    pub origin: Origin,
}

#[derive(Clone)]
pub enum Origin {
    Bundled(&'static [u8]),
    File(PathBuf),
}

impl Package {
    /// Reads `<name>.wasm`, and returns its bytes for inspection.
    pub fn read(path: &Path) -> Result<(Self, Vec<u8>)> {
        let bytes = files::read(path, MAX_PLUGIN_SIZE)?;
        let package = Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            digest: digest(&bytes),
            size: bytes.len(),
            origin: Origin::File(path.to_owned()),
        };
        Ok((package, bytes))
    }

    /// The bytes that `digest` stands for, or an error if the file has changed since.
    pub fn bytes(&self) -> Result<Cow<'static, [u8]>> {
        match &self.origin {
            Origin::Bundled(bytes) => Ok(Cow::Borrowed(bytes)),
            Origin::File(path) => {
                let (now, bytes) = Self::read(path)?;
                ensure!(
                    now.digest == self.digest,
                    "{} changed while it was being loaded",
                    path.display()
                );
                Ok(Cow::Owned(bytes))
            }
        }
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bundled(_) => f.write_str("bundled"),
            Self::File(path) => path.display().fmt(f),
        }
    }
}

impl std::fmt::Debug for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}
