//! `vetbox plugin`: the commands that look at plugins. Those that make them are in `author`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use clap::Subcommand;

use super::options::{PluginOptions, SandboxOptions};
use crate::globs::Globs;
use crate::package::{Outline, Package};
use crate::registry::{self, Plugin, Sources};
use crate::sandbox::{self, CodeStore, Cpu};
use crate::size::Size;
use crate::{author, files, text};

#[derive(Subcommand)]
pub enum Command {
    /// Start a plugin project, with one rule and its cases
    New(author::new::Args),
    /// Compile a project to NAME.wasm
    Build(author::build::Args),
    /// Build a project, and run its cases in the sandbox
    Test {
        #[command(flatten)]
        args: author::test::Args,
        #[command(flatten)]
        sandbox: SandboxOptions,
    },
    /// Show what a plugin is and asks for, without running it
    Inspect {
        #[arg(value_name = "FILE")]
        file: PathBuf,
    },
    /// Show which plugins are loaded, and from where
    List(PluginOptions),
    /// Compile plugins ahead of time, for `serve --precompiled DIR`
    Precompile(Precompile),
}

#[derive(clap::Args)]
pub struct Precompile {
    /// Plugins, as NAME.wasm
    #[arg(value_name = "FILE", required_unless_present = "bundled")]
    files: Vec<PathBuf>,
    /// Compile the bundled plugins too
    #[arg(long)]
    bundled: bool,
    /// The folder to write to, which must not be a plugin folder
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    /// Use this processor's extensions; the result may not load on another
    #[arg(long)]
    native: bool,
}

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::New(args) => author::new::run(args)?,
        Command::Build(args) => author::build::run(args)?,
        Command::Test { args, sandbox } => {
            let store = sandbox.code_store(&Sources { folders: Vec::new(), bundled: false })?;
            return author::test::run(args, sandbox.limits(), store);
        }
        Command::Inspect { file } => super::print(
            &inspect(&file).with_context(|| format!("cannot use {}", file.display()))?,
        )?,
        Command::List(options) => super::print(&list(&registry::discover(&options.sources())?))?,
        Command::Precompile(args) => precompile(&args)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn inspect(path: &Path) -> Result<String> {
    let (package, bytes) = Package::read(path)?;
    let outline = Outline::parse(&bytes)?;
    let version = outline.interface_version()?;
    let mut rows = match outline.manifest()? {
        Some(manifest) => {
            let settings = manifest
                .settings_schema
                .as_ref()
                .and_then(|schema| schema["properties"].as_object());
            vec![
                ("name", manifest.name.clone()),
                ("version", manifest.version.clone()),
                ("description", manifest.description.clone()),
                ("files", globs(&manifest.files)),
                ("data files", globs(&manifest.data_files)),
                ("settings", joined(settings.into_iter().flat_map(|settings| settings.keys()))),
                ("rules", joined(manifest.rules.keys())),
            ]
        }
        None => vec![("manifest", format!("none; {}.toml has to set `files`", package.name))],
    };
    rows.extend([
        ("sha256", hex::encode(package.digest)),
        ("size", Size(package.size).to_string()),
        ("interface", format!("vetbox:validator@{version}")),
        ("imports", joined(&outline.imports)),
    ]);
    Ok(table(&rows, ""))
}

fn list(plugins: &[Plugin]) -> String {
    let describe = |plugin: &Plugin| {
        let mut rows = vec![("from", plugin.origin.clone())];
        rows.extend(
            plugin.operator_file.iter().map(|path| ("set up by", path.display().to_string())),
        );
        rows.extend([
            ("mode", plugin.mode.as_str().to_owned()),
            ("files", globs(&plugin.files)),
            ("data files", globs(&plugin.data_files)),
        ]);
        rows.push(match &plugin.package {
            Ok(package) => ("sha256", hex::encode(package.digest)),
            Err(cause) => ("will not load", cause.clone()),
        });
        format!(
            "{}\n{}",
            text::printable(format!("{} {}", plugin.name, plugin.manifest.version).trim()),
            table(&rows, "  ")
        )
    };
    plugins.iter().map(describe).collect::<Vec<_>>().join("\n")
}

fn precompile(args: &Precompile) -> Result<()> {
    let bundled = registry::discover(&Sources { folders: Vec::new(), bundled: args.bundled })?;
    let mut packages = bundled
        .into_iter()
        .map(|plugin| plugin.package.map_err(|cause| anyhow!(cause)))
        .collect::<Result<Vec<_>>>()?;
    for path in &args.files {
        let (package, bytes) = Package::read(path)?;
        Outline::parse(&bytes)
            .and_then(|outline| outline.interface_version())
            .with_context(|| format!("cannot use {}", path.display()))?;
        packages.push(package);
    }
    fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot create {}", args.out.display()))?;
    let cpu = if args.native { Cpu::Native } else { Cpu::Baseline };
    for package in packages {
        let native = sandbox::precompile(&package.bytes()?, cpu)
            .with_context(|| format!("cannot use {}", package.name))?;
        let path = CodeStore::precompiled_path(&args.out, &package);
        files::write_atomically(&path, &native)?;
        super::print(&format!(
            "{}: {} ({})\n",
            text::printable(&package.name),
            path.display(),
            Size(native.len())
        ))?;
    }
    Ok(())
}

fn globs(globs: &Globs) -> String {
    joined(globs.patterns())
}

fn joined(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}

fn table(rows: &[(&str, String)], indent: &str) -> String {
    rows.iter()
        .map(|(name, value)| {
            format!("{indent}{:<15}{}\n", format!("{name}:"), text::printable(value))
        })
        .collect()
}
