//! Finds a project's cases, and turns each into the call that a server would make.
//!
//! A case is any file under `cases/`. Beside `FILE` lie `FILE.expected` and, if it needs them,
//! `FILE.case.toml` and the folder `FILE.data`. Authors keep these, so the layout never changes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::author::project::{CASES, Project, read_text};
use crate::globs::Globs;
use crate::package::Manifest;
use crate::registry::check_settings;
use crate::request::{Request, SourceFile};
use crate::sandbox::{Call, Limits};
use crate::toml_file::TomlFile;

const EXPECTED: &str = ".expected";
const OPTIONS: &str = ".case.toml";
const DATA: &str = ".data";

/// What a case may set in place of an operator and a caller.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    path: Option<String>,
    staged_root: Option<String>,
    files: Option<Globs>,
    data_files: Option<Globs>,
    settings: Map<String, Value>,
}

pub struct Case {
    /// Its path under `cases/`.
    name: String,
    pub file: PathBuf,
}

/// Every case, sorted. There is at least one.
pub fn find(project: &Project) -> Result<Vec<Case>> {
    let root = project.path(CASES);
    let is_data = |folder: &Path| owner(folder, DATA).is_some_and(|case| case.is_file());
    let mut cases = Vec::new();
    for name in if root.exists() { list(&root, is_data)? } else { Vec::new() } {
        let case = Case { file: root.join(&name), name };
        if let Some(owner) = owner(&case.file, EXPECTED).or_else(|| owner(&case.file, OPTIONS)) {
            ensure!(
                owner.is_file(),
                "{} belongs to no case; add {}, or remove it",
                case.file.display(),
                owner.display()
            );
        } else if !case.is_litter(&project.manifest) {
            cases.push(case);
        }
    }
    ensure!(
        !cases.is_empty(),
        "there are no cases; put a sample file in {}/ and run `vetbox plugin test --bless`",
        root.display()
    );
    Ok(cases)
}

impl Case {
    pub fn expected_file(&self) -> PathBuf {
        self.companion(EXPECTED)
    }

    /// Its only file to check comes first in the request.
    pub fn call(&self, manifest: &Manifest, limits: Limits) -> Result<Call> {
        let options_file = self.companion(OPTIONS);
        let label = options_file.display().to_string();
        let text = if options_file.exists() { read_text(&options_file)? } else { String::new() };
        let toml = TomlFile::new(&label, &text);
        let options: Options = toml.deserialize()?;

        let path = options.path.as_deref().unwrap_or(&self.name);
        let claimed = options.files.as_ref().unwrap_or(&manifest.files);
        ensure!(
            claimed.matches(path),
            "the plugin would never be given '{path}', as it claims only {:?}; rename the case, \
             change `files` in plugin.toml, or set `path` or `files` in {label}",
            claimed.patterns()
        );
        let settings = Value::Object(options.settings);
        if let Some(schema) = &manifest.settings_schema {
            check_settings(&toml, &settings, schema)??;
        }

        let mut request = Request {
            files: vec![SourceFile::new(path, read_text(&self.file)?)],
            data: self.data(options.data_files.as_ref().unwrap_or(&manifest.data_files))?,
            staged_root: options.staged_root,
        };
        request.sort_data();
        Ok(Call { request: request.into(), settings: settings.to_string().into(), limits })
    }

    fn data(&self, visible: &Globs) -> Result<Vec<Arc<SourceFile>>> {
        let folder = self.companion(DATA);
        let mut data = Vec::new();
        for path in if folder.is_dir() { list(&folder, |_| false)? } else { Vec::new() } {
            let file = folder.join(&path);
            if visible.matches(&path) {
                data.push(SourceFile::new(path, read_text(&file)?));
            } else if !is_hidden(&file) {
                bail!(
                    "the plugin would never see the data file '{path}', as it asks only for {:?}; \
                     change `data_files` in plugin.toml",
                    visible.patterns()
                );
            }
        }
        Ok(data)
    }

    /// Whether it is something like `.gitkeep`, rather than a case like `.env`.
    fn is_litter(&self, manifest: &Manifest) -> bool {
        is_hidden(&self.file)
            && !manifest.files.matches(&self.name)
            && [EXPECTED, OPTIONS].iter().all(|ending| !self.companion(ending).exists())
    }

    fn companion(&self, ending: &str) -> PathBuf {
        let mut path = self.file.clone().into_os_string();
        path.push(ending);
        path.into()
    }
}

/// The case that a path with this ending would belong to.
fn owner(path: &Path, ending: &str) -> Option<PathBuf> {
    path.to_str()?.strip_suffix(ending).map(PathBuf::from)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// The paths of the files under `root`, relative to it and sorted.
fn list(root: &Path, skip_folder: fn(&Path) -> bool) -> Result<Vec<String>> {
    let context = || format!("cannot list {}", root.display());
    let walk = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .follow_links(true)
        .filter_entry(move |entry| !(entry.path().is_dir() && skip_folder(entry.path())))
        .build();
    let mut names = Vec::new();
    for entry in walk {
        let path = entry.with_context(context)?.into_path();
        if !path.is_dir() {
            let name = path.strip_prefix(root)?.to_str();
            names.push(
                name.with_context(|| format!("{path:?} has a name that is not UTF-8"))?.to_owned(),
            );
        }
    }
    names.sort();
    Ok(names)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const MANIFEST: &str = "name = 'p'\nversion = '1'\nfiles = ['*.env']\ndata_files = ['*.list']\n\
        [settings_schema]\nproperties.width.type = 'integer'";

    /// The calls for a `cases/` folder with these files.
    fn calls(files: &[(&str, &str)]) -> Result<Vec<Call>> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("plugin.toml"), MANIFEST)?;
        for (name, text) in files {
            let path = folder.path().join(CASES).join(name);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, text)?;
        }
        let project = Project::open(folder.path())?;
        find(&project)?.iter().map(|case| case.call(&project.manifest, Limits::default())).collect()
    }

    #[test]
    fn companions_and_litter_are_not_cases() {
        let names =
            [".env", ".gitkeep", "a.env", "a.env.expected", "a.env.data/b.list", "sub/c.env"];
        let calls = calls(&names.map(|name| (name, ""))).unwrap();
        let paths: Vec<_> = calls.iter().map(|call| call.request.files[0].path()).collect();
        assert_eq!(paths, [".env", "a.env", "sub/c.env"]);
    }

    #[test]
    fn options_and_data_files_reach_the_call() {
        let options =
            "path = '/etc/x.ini'\nfiles = ['*.ini']\nstaged_root = '/r'\nsettings.width = 3";
        let files = [("a", "text"), ("a.case.toml", options), ("a.data/d/e.list", "data")];
        let Call { request, settings, .. } = calls(&files).unwrap().remove(0);
        assert_eq!((request.files[0].path(), request.files[0].content()), ("/etc/x.ini", "text"));
        assert_eq!(request.data_file("d/e.list").unwrap().content(), "data");
        assert_eq!((request.staged_root.as_deref(), &*settings), (Some("/r"), r#"{"width":3}"#));
    }

    #[test]
    fn nothing_is_skipped_in_silence() {
        for (files, cause) in [
            (&[][..], "there are no cases"),
            (&[(".gitkeep", "")], "there are no cases"),
            (&[("a.txt", "")], "would never be given 'a.txt'"),
            (&[("a.env", ""), ("b.env.expected", "")], "belongs to no case"),
            (&[("a.env", ""), ("a.env.data/b.txt", "")], "would never see the data file 'b.txt'"),
            (&[("a.env", ""), ("a.env.case.toml", "\nsetings = 1")], "case.toml:2: unknown field"),
            (&[("a.env", ""), ("a.env.case.toml", "settings.width = 'x'")], "integer"),
        ] {
            let error = format!("{:#}", calls(files).err().unwrap());
            assert!(error.contains(cause), "{error}");
        }
    }
}
