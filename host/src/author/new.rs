//! `vetbox plugin new`: writes a project that carries its own copy of the SDK.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, DirEntry, File, include_dir};

use super::project::Language;
use crate::cli;

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/templates");
static RUST_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/rust/src");
static GO_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/go");
static PYTHON_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../sdk/python/vetbox");
const RUST_MANIFEST: &str = include_str!("../../../sdk/rust/Cargo.toml");
const LICENSE: &str = include_str!("../../../LICENSE");
pub(super) const WIT: &str = include_str!("../../../wit/validator.wit");

/// Stands for the plugin's name in the templates, which keeps them valid source code.
const PLACEHOLDER: &str = "plugin-name";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The plugin's name, and the folder to create: lower-case words joined by '-'
    name: String,
    /// The language to write it in
    #[arg(long, value_enum, default_value_t = Language::Rust)]
    lang: Language,
}

pub fn run(Args { name, lang }: Args) -> Result<()> {
    create(Path::new(&name), &name, lang)?;
    cli::print(&format!(
        "created the {lang} plugin {name}, with its rule in {name}/{}\n\n  \
         cd {name}\n  vetbox plugin build\n  vetbox plugin test\n",
        lang.main_source()
    ))
}

fn create(folder: &Path, name: &str, language: Language) -> Result<()> {
    check_name(name)?;
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(None) => {}
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) if error.kind() != ErrorKind::NotADirectory => {
            return Err(error).with_context(|| format!("cannot read {}", folder.display()));
        }
        _ => bail!("{} is already in use; choose another name, or remove it", folder.display()),
    }
    for (path, contents) in project_files(name, language).into_iter().chain(sdk_files(language)) {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// The name must also serve as a crate, a Go module, a file and the namespace of rule codes.
fn check_name(name: &str) -> Result<()> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
    };
    let starts_well = name.starts_with(|first: char| first.is_ascii_lowercase());
    if !starts_well || !name.split('-').all(is_word) || name.len() > 64 {
        bail!(
            "'{}' cannot name a plugin; use up to 64 lower-case letters, digits and single \
             hyphens, starting with a letter, as in 'env-keys'",
            name.escape_debug()
        );
    }
    if name == "vetbox" {
        bail!("'vetbox' cannot name a plugin, because vetbox's own rule codes start with it");
    }
    Ok(())
}

fn project_files(name: &str, language: Language) -> Vec<(PathBuf, String)> {
    let own = language.to_string().to_lowercase();
    let fill = |file: &File| {
        let mut parts = file.path().iter();
        parts.next().filter(|template| *template == "common" || **template == *own)?;
        let path = match parts.as_path() {
            // Under its real name it would apply to the templates.
            path if path == Path::new("gitignore") => PathBuf::from(".gitignore"),
            path => path.to_owned(),
        };
        let text = (file.contents_utf8()?.replace(PLACEHOLDER, name))
            .replace(&PLACEHOLDER.replace('-', "_"), &name.replace('-', "_"));
        Some((path, text))
    };
    sources(&TEMPLATES).into_iter().filter_map(fill).collect()
}

fn sdk_files(language: Language) -> Vec<(PathBuf, String)> {
    let (sdk, under) = match language {
        Language::Rust => (&RUST_SOURCES, "src"),
        Language::Go => (&GO_SDK, ""),
        Language::Python => (&PYTHON_SDK, ""),
    };
    let mut files = vec![("wit/validator.wit".into(), WIT), ("LICENSE".into(), LICENSE)];
    if language == Language::Rust {
        files.push(("Cargo.toml".into(), RUST_MANIFEST));
    }
    files.extend(
        (sources(sdk).into_iter())
            .filter(|file| !file.path().to_string_lossy().ends_with("_test.go"))
            .filter_map(|file| Some((Path::new(under).join(file.path()), file.contents_utf8()?))),
    );
    let folder = Path::new(language.sdk_folder());
    files.into_iter().map(|(path, text)| (folder.join(path), text.to_owned())).collect()
}

/// The embedded files, without any caches that tools left in the checkout.
fn sources(folder: &'static Dir) -> Vec<&'static File<'static>> {
    let is_cache = |entry: &DirEntry| {
        let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') || name == "__pycache__"
    };
    (folder.entries().iter().filter(|entry| !is_cache(entry)))
        .flat_map(|entry| match entry {
            DirEntry::Dir(inner) => sources(inner),
            DirEntry::File(file) => vec![file],
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::super::project::Project;
    use super::*;

    #[test]
    fn each_scaffold_is_a_whole_project_under_its_own_name() {
        for &language in Language::value_variants() {
            let folder = tempfile::tempdir().unwrap();
            create(folder.path(), "my-keys", language).unwrap();
            let project = Project::open(folder.path()).unwrap();
            assert_eq!((project.name(), project.language()), ("my-keys", Some(language)));
            let wit = format!("{}/wit/validator.wit", language.sdk_folder());
            for path in [".gitignore", "README.md", language.main_source(), &wit] {
                assert!(folder.path().join(path).is_file(), "{language} lacks {path}");
            }
            for (path, text) in project_files("my-keys", language) {
                assert!(!text.replace('_', "-").contains(PLACEHOLDER), "{}", path.display());
            }
        }
    }

    #[test]
    fn bad_names_are_refused() {
        let long = "a".repeat(65);
        for name in ["", "Keys", "a_b", "../a", "a/b", "1a", "a-", "a--b", "é", "vetbox", &long] {
            assert!(check_name(name).unwrap_err().to_string().contains("cannot name a plugin"));
        }
    }

    #[test]
    fn a_folder_in_use_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("notes");
        fs::write(&file, "mine").unwrap();
        for taken in [folder.path(), &file] {
            let error = create(taken, "keys", Language::Go).unwrap_err();
            assert!(error.to_string().contains("already in use"));
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
