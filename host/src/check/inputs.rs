//! Finds the files of a run, gives each the name that plugins will see, and reads them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, bail, ensure};
use ignore::WalkBuilder;

use super::decode::{Encoding, decode};
use crate::finding::{Finding, Severity, code};
use crate::globs::Globs;
use crate::request::SourceFile;
use crate::size::Size;
use crate::{files, system, text};

const MAX_FILE_SIZE: usize = 32 << 20;
const MAX_RUN_SIZE: usize = 1 << 30;
const FILES_PER_THREAD: usize = 64;
const STORED: &str = "stored/";

/// The command line's part.
pub struct Selection {
    pub paths: Vec<PathBuf>,
    pub data: Vec<PathBuf>,
    pub stored: Vec<PathBuf>,
    /// The label of the only path.
    pub label: Option<String>,
    pub exclude: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Named on the command line, so it must get a verdict.
    Named,
    /// Found in a folder, so it may be nobody's business.
    Found,
    Data,
}

pub struct Input {
    /// The path that plugins see.
    pub label: String,
    /// The path that reports show.
    pub shown: String,
    pub role: Role,
    /// `None` is standard input.
    path: Option<PathBuf>,
    content: OnceLock<Result<(Arc<SourceFile>, Encoding), String>>,
}

/// Sorted by label, one for each.
pub struct Inputs(Vec<Input>);

impl Input {
    /// Reads the file, once. An error is a finding for whoever needed it.
    pub fn read(&self) -> Result<(&Arc<SourceFile>, Encoding), Finding> {
        let content = self.content.get_or_init(|| {
            let bytes = match &self.path {
                Some(path) => files::read(path, MAX_FILE_SIZE),
                None => files::read_all(std::io::stdin(), 0, MAX_FILE_SIZE)
                    .context("cannot read standard input"),
            };
            let (text, encoding) = decode(bytes.map_err(|error| format!("{error:#}"))?);
            Ok((SourceFile::new(&self.label, text), encoding))
        });
        content.as_ref().map(|(file, encoding)| (file, *encoding)).map_err(|cause| {
            Finding::on_file(
                Severity::Error,
                &self.label,
                code::UNREADABLE,
                text::excerpt(cause, 2000),
            )
            .with_help("split the file or make it readable, or leave it out with --exclude")
        })
    }
}

impl Inputs {
    pub fn find(selection: &Selection) -> Result<Self> {
        let current_folder = std::env::current_dir().context("cannot find the current folder")?;
        let mut found = Found { inputs: BTreeMap::new(), seen: HashSet::new(), current_folder };
        let mut stored = HashSet::new();
        for root in &selection.stored {
            for path in walk(root, None)? {
                stored.insert(identity(&path, &found.current_folder));
                found.insert(
                    format!("{STORED}{}", label_of(&path).trim_start_matches('/')),
                    Some(path),
                    Role::Data,
                );
            }
        }
        // Named files go first, so that a folder around them does not make them optional.
        let (folders, named): (Vec<_>, Vec<_>) =
            selection.paths.iter().partition(|path| path.is_dir());
        if selection.label.is_some() {
            ensure!(
                named.len() == 1 && folders.is_empty(),
                "--as renames one file; give exactly one file, or - for standard input"
            );
        }
        for path in named {
            if path == Path::new("-") {
                found.insert(
                    not_stored(selection.label.as_deref().unwrap_or("stdin.yaml")),
                    None,
                    Role::Named,
                );
            } else {
                require(path)?;
                found.add(path.clone(), selection.label.as_deref(), Role::Named)?;
            }
        }
        // An earlier version of an object is not there to be checked, least of all against itself.
        found.seen.extend(stored);
        for (roots, exclude, role) in [
            (folders, Some(&selection.exclude), Role::Found),
            (selection.data.iter().collect(), None, Role::Data),
        ] {
            for root in roots {
                walk(root, exclude)?
                    .into_iter()
                    .try_for_each(|path| found.add(path, None, role))?;
            }
        }
        Ok(Self(found.inputs.into_values().collect()))
    }

    pub fn all(&self) -> impl Iterator<Item = &Input> {
        self.0.iter()
    }

    pub fn to_check(&self) -> impl Iterator<Item = &Input> {
        self.all().filter(|input| input.role != Role::Data)
    }

    /// Reads the `wanted` files ahead, on all cores.
    pub fn read_ahead(&self, wanted: impl Fn(&Input) -> bool + Sync) -> Result<()> {
        let (next, total) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = || {
            while let Some(input) = self
                .0
                .get(next.fetch_add(1, Relaxed))
                .filter(|_| total.load(Relaxed) <= MAX_RUN_SIZE)
            {
                if wanted(input)
                    && let Ok((file, _)) = input.read()
                {
                    total.fetch_add(file.content().len(), Relaxed);
                }
            }
        };
        std::thread::scope(|scope| {
            if self.0.len() > FILES_PER_THREAD {
                (1..system::cores()).for_each(|_| drop(scope.spawn(work)));
            }
            work();
        });
        ensure!(
            total.into_inner() <= MAX_RUN_SIZE,
            "the files of this run are larger than {}; name fewer, or use --exclude",
            Size(MAX_RUN_SIZE)
        );
        Ok(())
    }

    /// Gives sorted findings the paths that the user knows, and their source lines.
    pub fn locate(&self, findings: Vec<Finding>) -> Vec<(Finding, Option<Arc<str>>)> {
        let mut located = Vec::with_capacity(findings.len());
        for group in findings.chunk_by(|a, b| a.path == b.path) {
            let input = self
                .0
                .binary_search_by(|input| input.label.cmp(&group[0].path))
                .ok()
                .map(|index| &self.0[index]);
            let text =
                input.and_then(|input| input.read().ok()).map_or("", |(file, _)| file.content());
            let lines: Vec<_> =
                text.trim_start_matches('\u{feff}').lines().map(Arc::<str>::from).collect();
            // One plugin's secret stays hidden when another reports the same line.
            let hidden: HashSet<_> = group
                .iter()
                .filter(|found| found.hide_source)
                .map(|found| found.start.line)
                .collect();
            for finding in group {
                let index = (finding.start.line as usize)
                    .checked_sub(1)
                    .filter(|_| !hidden.contains(&finding.start.line));
                let path = input.map_or(&finding.path, |input| &input.shown).clone();
                located.push((
                    Finding { path, ..finding.clone() },
                    index.and_then(|index| lines.get(index)).cloned(),
                ));
            }
        }
        located
    }
}

struct Found {
    inputs: BTreeMap<String, Input>,
    seen: HashSet<PathBuf>,
    current_folder: PathBuf,
}

impl Found {
    /// Adds a file, unless it is already there under any spelling of its path.
    fn add(&mut self, path: PathBuf, label: Option<&str>, role: Role) -> Result<()> {
        if self.seen.insert(identity(&path, &self.current_folder)) {
            let label = not_stored(&label.map_or_else(|| label_of(&path), str::to_owned));
            if role != Role::Data && self.inputs.contains_key(&label) {
                bail!("two inputs would both be called {label}; rename one, or check them apart");
            }
            self.insert(label, Some(path), role);
        }
        Ok(())
    }

    fn insert(&mut self, label: String, path: Option<PathBuf>, role: Role) {
        let shown = path.as_deref().map_or_else(|| label.clone(), label_of);
        self.inputs.entry(label.clone()).or_insert(Input {
            label,
            shown,
            role,
            path,
            content: OnceLock::new(),
        });
    }
}

fn require(path: &Path) -> Result<()> {
    path.metadata().map(drop).with_context(|| format!("cannot read {}", path.display()))
}

/// The files at or below `root`. With `exclude`, also without those that Git ignores.
fn walk(root: &Path, exclude: Option<&Globs>) -> Result<Vec<PathBuf>> {
    require(root)?;
    let mut walk = WalkBuilder::new(root);
    let filtered = exclude.is_some();
    // The user's global ignore file is left out, so that a laptop and CI see the same files.
    walk.standard_filters(false).git_ignore(filtered).git_exclude(filtered).parents(filtered);
    walk.require_git(
        filtered
            && std::path::absolute(root)?.ancestors().any(|folder| folder.join(".git").exists()),
    );
    let exclude = exclude.cloned().unwrap_or_default();
    walk.filter_entry(move |entry| {
        entry.file_name() != ".git" && !exclude.matches(&entry.path().to_string_lossy())
    });

    let mut paths = Vec::new();
    for entry in walk.build() {
        let entry = entry.with_context(|| format!("cannot read {}", root.display()))?;
        // A dangling link is kept, so that it is reported if a plugin claims it.
        if entry
            .file_type()
            .is_some_and(|kind| kind.is_file() || (kind.is_symlink() && !entry.path().is_dir()))
        {
            paths.push(entry.into_path());
        }
    }
    Ok(paths)
}

fn label_of(path: &Path) -> String {
    let clean: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    clean.to_string_lossy().into_owned()
}

/// Only `--stored` may put a file under `stored/`.
fn not_stored(label: &str) -> String {
    if label.starts_with(STORED) { format!("./{label}") } else { label.to_owned() }
}

/// The same for `a`, `./a`, `../here/a` and `/here/a`.
fn identity(path: &Path, current_folder: &Path) -> PathBuf {
    let mut absolute = current_folder.to_owned();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(absolute.pop()),
            _ => absolute.push(part),
        }
    }
    absolute
}
