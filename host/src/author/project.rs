//! A folder with a `plugin.toml`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::files;
use crate::package::Manifest;

/// The folder of a project's cases.
pub const CASES: &str = "cases";

/// More than a frame or `vetbox check` takes, and so more than any text in an author's folder needs.
const MAX_TEXT_SIZE: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Language {
    Rust,
    Go,
    Python,
}

impl Language {
    /// The file that marks a project as written in this language.
    fn marker(self) -> &'static str {
        match self {
            Self::Rust => "Cargo.toml",
            Self::Go => "go.mod",
            Self::Python => "plugin.py",
        }
    }

    pub fn main_source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::Go => "main.go",
            Self::Python => "plugin.py",
        }
    }

    /// Where a project keeps its copy of the SDK. Python's is importable as it lies.
    pub fn sdk_folder(self) -> &'static str {
        match self {
            Self::Rust | Self::Go => "vetbox-sdk",
            Self::Python => "vetbox",
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Debug)]
pub struct Project {
    /// As the author named it, and empty for the current folder, so that messages stay short.
    folder: PathBuf,
    /// The same folder, for tools that run inside it.
    pub absolute: PathBuf,
    pub manifest: Manifest,
    pub manifest_text: String,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        let absolute =
            folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        let folder = folder.strip_prefix(".").unwrap_or(folder).to_owned();
        let path = folder.join("plugin.toml");
        ensure!(
            path.exists(),
            "{} has no plugin.toml; name a plugin's folder, or make one with `vetbox plugin new NAME`",
            absolute.display()
        );
        let manifest_text = read_text(&path)?;
        let manifest = Manifest::parse(&path.display().to_string(), &manifest_text)?;
        Ok(Self { folder, absolute, manifest, manifest_text })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.folder.join(inside)
    }

    /// Where the built plugin goes.
    pub fn output(&self) -> PathBuf {
        self.path(&format!("{}.wasm", self.name()))
    }

    pub fn language(&self) -> Option<Language> {
        let mut languages = Language::value_variants().iter().copied();
        languages.find(|language| self.path(language.marker()).is_file())
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    String::from_utf8(files::read(path, MAX_TEXT_SIZE)?)
        .with_context(|| format!("{} is not UTF-8", path.display()))
}
