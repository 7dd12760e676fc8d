//! Lists the plugin folders, cheaply enough to do it several times a second.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bundled;

/// An author's own project folder can serve as a plugin folder.
const PROJECT_FILES: [&str; 3] = ["plugin.toml", "Cargo.toml", "pyproject.toml"];

#[derive(Clone, Debug)]
pub struct Sources {
    /// A file in a later folder replaces one of the same name in an earlier one.
    pub folders: Vec<PathBuf>,
    pub bundled: bool,
}

/// The files that make up one plugin. Two equal entries have the same contents.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    /// Without one, the plugin is the bundled one of this name, if there is such.
    pub component: Option<Stamp>,
    pub operator_file: Option<Stamp>,
}

/// A path, and enough about the file behind it to notice a change, also through a symbolic link.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub path: PathBuf,
    identity: Option<(u64, u64, u64, i64, i64)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let identity =
            fs::metadata(path).ok().map(|m| (m.dev(), m.ino(), m.len(), m.ctime(), m.ctime_nsec()));
        Self { path: path.to_owned(), identity }
    }
}

impl Entry {
    /// An operator file whose plugin does not exist.
    pub fn is_orphan(&self) -> bool {
        self.component.is_none() && bundled::find(&self.name).is_none()
    }
}

impl Sources {
    /// The entries, sorted by name.
    pub fn scan(&self) -> Result<Vec<Entry>> {
        let named = |name: &str| Entry { name: name.to_owned(), ..Entry::default() };
        let mut entries: BTreeMap<_, _> = bundled::ALL
            .iter()
            .map(|plugin| (plugin.name.to_owned(), named(plugin.name)))
            .collect();
        for folder in &self.folders {
            let unreadable = || format!("cannot read the plugin folder {}", folder.display());
            for file in fs::read_dir(folder).with_context(unreadable)? {
                let file = file.with_context(unreadable)?;
                let file_name = file.file_name().to_string_lossy().into_owned();
                // Hidden files are editors' and copiers' drafts, or a ConfigMap's inner folders.
                if file_name.starts_with('.') || PROJECT_FILES.contains(&file_name.as_str()) {
                    continue;
                }
                let Some((name, extension)) = file_name.rsplit_once('.') else { continue };
                let is_component = extension.eq_ignore_ascii_case("wasm");
                if is_component || extension.eq_ignore_ascii_case("toml") {
                    let entry = entries.entry(name.to_owned()).or_insert_with(|| named(name));
                    let slot =
                        if is_component { &mut entry.component } else { &mut entry.operator_file };
                    *slot = Some(Stamp::of(&file.path()));
                }
            }
        }
        let wanted = |entry: &Entry| self.bundled || entry.component.is_some() || entry.is_orphan();
        Ok(entries.into_values().filter(wanted).collect())
    }
}
