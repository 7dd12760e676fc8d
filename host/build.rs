//! Builds the bundled plugins from source and lists them for `registry::bundled`.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

#[path = "src/package/assemble.rs"]
mod assemble;

const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// `cargo::error` fails the build by itself, whatever the exit status.
fn main() -> ExitCode {
    if let Err(error) = build() {
        println!("cargo::error={error:#}");
    }
    ExitCode::SUCCESS
}

fn build() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rustc-env=VETBOX_TARGET={}", env::var("TARGET")?);

    // `plugin new` embeds the SDKs' folders, and the compiler would miss a file that is new there.
    println!("cargo::rerun-if-changed={}", root.join("sdk").display());

    let names = plugin_names(&root)?;
    let mut list = String::from("&[\n");
    if !names.is_empty() {
        for input in ["plugins", "wit", "Cargo.toml", "Cargo.lock", ".cargo"] {
            println!("cargo::rerun-if-changed={}", root.join(input).display());
        }
        let modules = compile(&root, &out, &names)?;
        for name in names {
            let module = fs::read(modules.join(format!("vetbox_{}.wasm", name.replace('-', "_"))))?;
            let manifest =
                fs::read_to_string(root.join("plugins").join(&name).join("plugin.toml"))?;
            let component =
                assemble::with_manifest(assemble::componentize(&module, None)?, &manifest);
            let (path, digest) = (out.join(format!("{name}.wasm")), Sha256::digest(&component).0);
            fs::write(&path, component)?;
            list += &format!(
                "Bundled {{ name: {name:?}, digest: {digest:?}, bytes: include_bytes!({path:?}) }},\n"
            );
        }
    }
    Ok(fs::write(out.join("bundled.rs"), list + "]")?)
}

/// Every folder with a manifest, or those that `VETBOX_BUNDLE` lists, separated by commas.
fn plugin_names(root: &Path) -> Result<Vec<String>> {
    println!("cargo::rerun-if-env-changed=VETBOX_BUNDLE");
    if let Ok(chosen) = env::var("VETBOX_BUNDLE") {
        return Ok(chosen.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect());
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(root.join("plugins"))? {
        let entry = entry?;
        if entry.path().join("plugin.toml").is_file() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

/// Runs a second Cargo, with a target folder of its own because this build holds the usual one's lock.
fn compile(root: &Path, out: &Path, names: &[String]) -> Result<PathBuf> {
    require_wasm_target()?;
    // OUT_DIR is <target>/<profile>/build/<package>/out. All profiles share one plugin build.
    let target = out.ancestors().nth(4).unwrap_or(out).join("plugins");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args([
        "build",
        "--locked",
        "--profile",
        "plugin",
        "--target",
        WASM_TARGET,
    ]);
    cargo.arg("--target-dir").arg(&target);
    cargo.args(names.iter().map(|name| format!("--package=vetbox-{name}")));
    for meant_for_the_host in
        ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_INCREMENTAL"]
    {
        cargo.env_remove(meant_for_the_host);
    }
    ensure!(
        cargo.status().context("cannot run cargo")?.success(),
        "the bundled plugins did not compile"
    );
    Ok(target.join(WASM_TARGET).join("plugin"))
}

fn require_wasm_target() -> Result<()> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    let output = rustc.args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir(),
        "the bundled plugins need Rust's Wasm target: run `rustup target add {WASM_TARGET}`, or `make build` in a checkout"
    );
    Ok(())
}
