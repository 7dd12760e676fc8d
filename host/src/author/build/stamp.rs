//! Ties a plugin to the sources that it was built from, so that a stale one is never tested.
//!
//! The stamp is a comment that ends the embedded manifest, and with it the file. Builds by Cargo
//! or Go carry none, as `plugin test` runs those tools every time.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use ignore::WalkBuilder;
use sha2::{Digest as _, Sha256};

use crate::author::project::{CASES, Project};

const DIGEST_LENGTH: usize = 64;

/// Who compiled the plugin.
#[derive(Clone, Copy)]
pub enum Maker {
    /// A toolchain that vetbox can run again.
    Toolchain,
    Other,
}

impl Maker {
    fn prefix(self) -> &'static str {
        match self {
            Self::Toolchain => "\n# built from the sources ",
            Self::Other => "\n# built by other means from the sources ",
        }
    }
}

pub fn line(maker: Maker, project: &Project) -> Result<String> {
    Ok(maker.prefix().to_owned() + &digest(project)?)
}

pub fn read(plugin: &[u8]) -> Option<(Maker, &str)> {
    let (rest, digest) = plugin.split_last_chunk::<DIGEST_LENGTH>()?;
    let mut makers = [Maker::Toolchain, Maker::Other].into_iter();
    makers.find(|maker| rest.ends_with(maker.prefix().as_bytes())).zip(str::from_utf8(digest).ok())
}

/// Of every file that could be a source: all but cases, prose, outputs, hidden files, and what the
/// project's own ignore files list.
pub fn digest(project: &Project) -> Result<String> {
    let root = &project.absolute;
    let cases = root.join(CASES);
    let walk = WalkBuilder::new(root)
        .follow_links(true)
        .require_git(false)
        .parents(false)
        .git_global(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| entry.path() != cases && !is_never_source(entry.path()))
        .build();
    let mut hash = Sha256::new();
    for entry in walk {
        let path = entry.context("cannot list the project's files")?.into_path();
        if path.is_file() {
            let contents =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            hash.update(Sha256::digest(path.strip_prefix(root)?.as_os_str().as_encoded_bytes()));
            hash.update(Sha256::digest(contents));
        }
    }
    Ok(hex::encode(hash.finalize()))
}

fn is_never_source(path: &Path) -> bool {
    ["__pycache__", "node_modules", "target"].iter().any(|name| path.ends_with(name))
        || ["wasm", "cwasm", "md"].iter().any(|ending| path.extension() == Some(ending.as_ref()))
}
