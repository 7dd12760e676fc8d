//! `vetbox plugin build`: from a project's sources to `NAME.wasm`.

mod stamp;
mod toolchain;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use wasi_preview1_component_adapter_provider::WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER;
use wasmparser::{Parser, Payload};
use wit_component::StringEncoding;

use super::project::{Language, Project};
use crate::package::{self, MAX_PLUGIN_SIZE, Outline};
use crate::size::Size;
use crate::{cli, files};
use stamp::Maker;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder with the plugin.toml
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Take this component or core module, built by other means, instead of running a toolchain
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let project = Project::open(&args.dir)?;
    let size = match &args.from {
        Some(path) => adopt(&project, path)?,
        None => compile(&project)?,
    };
    cli::print(&format!("built {} ({size})\n", project.output().display()))
}

/// Sees to it that `NAME.wasm` is what the sources say now.
pub(super) fn refresh(project: &Project) -> Result<()> {
    let output = project.output();
    let built = files::read(&output, MAX_PLUGIN_SIZE).unwrap_or_default();
    match stamp::read(&built) {
        Some((_, stamped)) if stamped == stamp::digest(project)? => Ok(()),
        Some((Maker::Other, _)) => bail!(
            "the project has changed since {} was made; build it again, with `vetbox plugin build --from FILE`",
            output.display()
        ),
        _ => compile(project).map(drop),
    }
}

fn compile(project: &Project) -> Result<Size> {
    let Some(language) = project.language() else {
        bail!(
            "{} has no Cargo.toml, go.mod or plugin.py; for another language, make a component \
             and run `vetbox plugin build --from FILE`",
            project.absolute.display()
        );
    };
    // Cargo and Go know best what is out of date, and are quick to say. componentize-py is neither.
    let stamp = match language {
        Language::Rust | Language::Go => String::new(),
        Language::Python => stamp::line(Maker::Toolchain, project)?,
    };
    let wasm = toolchain::compile(language, &project.absolute)?;
    write(project, wasm, &stamp)
        .with_context(|| format!("cannot make a plugin of the {language} build"))
}

fn adopt(project: &Project, path: &Path) -> Result<Size> {
    let wasm = files::read(path, MAX_PLUGIN_SIZE)?;
    write(project, wasm, &stamp::line(Maker::Other, project)?)
        .with_context(|| format!("cannot make a plugin of {}", path.display()))
}

fn write(project: &Project, wasm: Vec<u8>, stamp: &str) -> Result<Size> {
    let component = if Parser::is_core_wasm(&wasm) { wrap(project, wasm)? } else { wasm };
    Outline::parse(&component)?.interface_version()?;
    let plugin = package::with_manifest(component, &(project.manifest_text.clone() + stamp));
    let size = Size(plugin.len());
    ensure!(
        size.0 <= MAX_PLUGIN_SIZE,
        "it takes {size}, and the limit is {}",
        Size(MAX_PLUGIN_SIZE)
    );
    files::write_atomically(&project.output(), &plugin)?;
    Ok(size)
}

/// Makes a component of a core module.
fn wrap(project: &Project, mut module: Vec<u8>) -> Result<Vec<u8>> {
    let (mut names_its_world, mut has_entry_point) = (false, false);
    for payload in Parser::new(0).parse_all(&module) {
        match payload? {
            Payload::CustomSection(section) => {
                names_its_world |= section.name().starts_with("component-type");
            }
            Payload::ExportSection(exports) => {
                let mut exports = exports.into_iter().flatten();
                has_entry_point =
                    exports.any(|export| export.name.contains("vetbox:validator/plugin"));
            }
            _ => {}
        }
    }
    ensure!(
        has_entry_point,
        "it has no entry point; {}",
        match project.language() {
            Some(Language::Rust) => "add `vetbox_sdk::export!(validate);` to src/lib.rs",
            Some(Language::Go) => "add `func init() { vetbox.Export(validate) }` to package main",
            _ => "export `validate` from the interface vetbox:validator/plugin",
        }
    );
    if !names_its_world {
        let wit = toolchain::wit(project.language(), &project.absolute);
        let mut resolve = wit_parser::Resolve::default();
        let package = resolve.push_str("validator.wit", &wit)?;
        let world = resolve.select_world(&[package], Some("validator"))?;
        wit_component::embed_component_metadata(
            &mut module,
            &resolve,
            world,
            StringEncoding::UTF8,
        )?;
    }
    // The adapter is left out if the module imports nothing from WASI.
    package::componentize(&module, Some(WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;

    const MODULE: &str = r#"(module
        (memory (export "memory") 1)
        (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) i32.const 64)
        (func (export "vetbox:validator/plugin@1.0.0#validate")
            (param i32 i32 i32 i32 i32 i32 i32) (result i32) i32.const 0))"#;

    fn build_from(wat: &str) -> Result<(TempDir, Project)> {
        let folder = tempfile::tempdir()?;
        let (manifest, input) = (folder.path().join("plugin.toml"), folder.path().join("in.wasm"));
        fs::write(manifest, "name = 'p'\nversion = '2'\nfiles = ['*']")?;
        fs::write(&input, wat::parse_str(wat)?)?;
        let project = Project::open(folder.path())?;
        adopt(&project, &input)?;
        Ok((folder, project))
    }

    #[test]
    fn a_bare_module_becomes_a_plugin_with_its_manifest() {
        let (_folder, project) = build_from(MODULE).unwrap();
        let plugin = fs::read(project.output()).unwrap();
        let outline = Outline::parse(&plugin).unwrap();
        assert_eq!(outline.manifest().unwrap().unwrap().version, "2");
        assert!(!outline.imports.iter().any(|name| name.starts_with("wasi:")));
    }

    #[test]
    fn other_worlds_are_refused() {
        for (wat, cause) in [("(module)", "no entry point"), ("(component)", "another world")] {
            assert!(format!("{:#}", build_from(wat).unwrap_err()).contains(cause));
        }
    }

    #[test]
    fn a_build_goes_stale_with_its_sources_but_not_its_cases() {
        let (_folder, project) = build_from(MODULE).unwrap();
        fs::create_dir(project.path("cases")).unwrap();
        for harmless in ["cases/a", "README.md"] {
            fs::write(project.path(harmless), "x").unwrap();
        }
        refresh(&project).unwrap();
        fs::write(project.path("plugin.js"), "x").unwrap();
        assert!(refresh(&project).unwrap_err().to_string().contains("has changed since"));
    }
}
