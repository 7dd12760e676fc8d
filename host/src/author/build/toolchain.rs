//! Runs each language's own tools, and says how to install the ones that are missing.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use crate::author::new::WIT;
use crate::author::project::Language;

const RUST_TARGET: &str = "wasm32-unknown-unknown";
/// The first Go with `//go:wasmexport`.
const OLDEST_GO: (u32, u32) = (1, 24);

const INSTALL_RUST: &str = "install Rust with:\n  \
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --target wasm32-unknown-unknown";
const INSTALL_COMPONENTIZE_PY: &str = "install it in the project's folder with:\n  \
    python3 -m venv .venv && .venv/bin/pip install componentize-py==0.25.1";

/// Joins the author's `plugin.py` to the SDK.
const PYTHON_ENTRY: &str = "from plugin import validate\n\
    from vetbox._guest import export\n\
    Plugin = export(validate)\n";

/// Compiles the project in `folder`, an absolute path, to a core module or a component.
pub fn compile(language: Language, folder: &Path) -> Result<Vec<u8>> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let output = match language {
        Language::Rust => rust(folder),
        Language::Go => go(folder, scratch.path()),
        Language::Python => python(folder, scratch.path()),
    }?;
    fs::read(&output).with_context(|| format!("cannot read {}", output.display()))
}

/// The world that the project's copy of the SDK was written for.
pub fn wit(language: Option<Language>, folder: &Path) -> String {
    let copy = folder.join(language.map_or("", Language::sdk_folder)).join("wit/validator.wit");
    fs::read_to_string(copy).unwrap_or_else(|_| WIT.to_owned())
}

fn rust(folder: &Path) -> Result<PathBuf> {
    let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let mut rustc = Command::new(rustc);
    rustc.args(["--print", "target-libdir", "--target", RUST_TARGET]);
    ensure!(
        Path::new(run(&mut rustc, folder, INSTALL_RUST)?.trim()).is_dir(),
        "Rust's Wasm target is missing; install it with:\n  rustup target add {RUST_TARGET}"
    );

    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--lib", "--target", RUST_TARGET, "--profile", "plugin"]);
    // Defines the profile for projects that do not.
    cargo.args(["--config", "profile.plugin.inherits='release'"]);
    cargo.arg("--message-format=json-render-diagnostics");
    let messages = run(&mut cargo, folder, INSTALL_RUST)?;
    rust_artifact(&messages, &folder.join("Cargo.toml")).context(
        "cargo made no Wasm file; put crate-type = [\"cdylib\", \"rlib\"] under [lib] in Cargo.toml",
    )
}

/// Asking cargo where the file went covers workspaces and `CARGO_TARGET_DIR`.
fn rust_artifact(messages: &str, manifest: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        manifest_path: PathBuf,
        filenames: Vec<PathBuf>,
    }
    (messages.lines().filter_map(|line| serde_json::from_str::<Artifact>(line).ok()))
        .filter(|artifact| artifact.manifest_path == manifest)
        .flat_map(|artifact| artifact.filenames)
        .find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
}

fn go(folder: &Path, scratch: &Path) -> Result<PathBuf> {
    let command = || {
        let mut go = Command::new("go");
        // A workspace further up would not list this module.
        if env::var_os("GOWORK").is_none() && !folder.join("go.work").exists() {
            go.env("GOWORK", "off");
        }
        go
    };
    let install = install_go();
    let version = run(command().args(["env", "GOVERSION"]), folder, &install)?;
    if go_version(&version).is_some_and(|version| version < OLDEST_GO) {
        bail!("{} is too old; {install}", version.trim());
    }

    let output = scratch.join("module.wasm");
    let mut go = command();
    go.envs([("GOOS", "wasip1"), ("GOARCH", "wasm"), ("CGO_ENABLED", "0")]);
    go.args(["build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags=-s", "-o"]);
    run(go.arg(&output).arg("."), folder, &install)?;
    Ok(output)
}

fn install_go() -> String {
    let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    format!(
        "install Go {}.{} or later with:\n  mkdir -p ~/sdk && \
         curl -sSfL https://go.dev/dl/go1.26.8.{system}-{processor}.tar.gz | tar -xz -C ~/sdk && \
         export PATH=~/sdk/go/bin:$PATH",
        OLDEST_GO.0, OLDEST_GO.1
    )
}

fn go_version(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.strip_prefix("go")?.split(|c: char| !c.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

fn python(folder: &Path, scratch: &Path) -> Result<PathBuf> {
    let (world, output) = (scratch.join("validator.wit"), scratch.join("component.wasm"));
    fs::write(&world, wit(Some(Language::Python), folder))
        .and_then(|()| fs::write(scratch.join("vetbox_entry.py"), PYTHON_ENTRY))
        .context("cannot write to the temporary folder")?;

    let environment = folder.join(".venv");
    let local = environment.join("bin/componentize-py");
    let mut tool =
        Command::new(if local.is_file() { &local } else { Path::new("componentize-py") });
    if environment.is_dir() {
        // Its packages become importable.
        tool.env("VIRTUAL_ENV", &environment);
    }
    tool.args(["--quiet", "--world", "validator", "--wit-path"]).arg(&world);
    tool.args(["componentize", "vetbox_entry", "--output"]).arg(&output);
    tool.arg("--python-path").arg(folder).arg("--python-path").arg(scratch);
    run(&mut tool, folder, INSTALL_COMPONENTIZE_PY)?;
    Ok(output)
}

/// Returns the tool's standard output. Its own messages go straight to the author.
fn run(tool: &mut Command, folder: &Path, install: &str) -> Result<String> {
    let name = Path::new(tool.get_program()).file_name().unwrap_or_default().display().to_string();
    let output = tool.current_dir(folder).stderr(Stdio::inherit()).output();
    let output = output.map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!("{name} is not on the PATH; {install}"),
        _ => anyhow!("cannot run {name}: {error}"),
    })?;
    ensure!(output.status.success(), "{name} failed ({}); see its messages above", output.status);
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_artifact_is_the_projects_own() {
        let messages = r#"{"manifest_path":"/dep/Cargo.toml","filenames":["/t/dep.wasm"]}
            {"manifest_path":"/p/Cargo.toml","filenames":["/t/libp.rlib","/t/p.wasm"]}
            {"reason":"build-finished"}"#;
        assert_eq!(rust_artifact(messages, Path::new("/p/Cargo.toml")), Some("/t/p.wasm".into()));
        assert_eq!(rust_artifact(messages, Path::new("/q/Cargo.toml")), None);
    }

    #[test]
    fn go_versions_are_read_with_their_suffixes() {
        let versions = ["go1.19.8\n", "go1.27rc1", "devel go1.28"].map(go_version);
        assert_eq!(versions, [Some((1, 19)), Some((1, 27)), None]);
    }
}
