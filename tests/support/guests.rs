//! Builds the test plugins from source.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use vetbox::package::{componentize, with_manifest};
use wit_component::{StringEncoding, embed_component_metadata};

use super::ROOT;

static BUILT: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    // The bundled plugins' target folder has the SDK's dependencies already.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("plugins");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(ROOT).args([
        "build",
        "-q",
        "--profile=plugin",
        "--target=wasm32-unknown-unknown",
    ]);
    assert!(
        cargo
            .args(["-pguest-scripted", "-pguest-rogue", "--target-dir"])
            .arg(&target)
            .status()
            .unwrap()
            .success()
    );
    ["scripted", "rogue"].map(|name| {
        let module =
            std::fs::read(target.join(format!("wasm32-unknown-unknown/plugin/guest_{name}.wasm")))
                .unwrap();
        componentize(&module, None).unwrap()
    })
});

/// `tests/guests/scripted`, claiming `files` and seeing every data file.
pub fn scripted(files: &str) -> Vec<u8> {
    scripted_with(files, "")
}

/// With `more` at the end of its manifest.
pub fn scripted_with(files: &str, more: &str) -> Vec<u8> {
    with_manifest(BUILT[0].clone(), &(manifest(files) + more))
}

pub fn scripted_without_manifest() -> Vec<u8> {
    BUILT[0].clone()
}

/// `tests/guests/rogue`.
pub fn rogue(files: &str) -> Vec<u8> {
    with_manifest(BUILT[1].clone(), &manifest(files))
}

/// A plugin in WebAssembly text, which runs `start` when instantiated and `body` when called, and finds nothing.
pub fn from_text(files: &str, start: &str, body: &str) -> Vec<u8> {
    let text = format!(
        r#"(module
          (memory (export "memory") 2)
          (table 1 funcref)
          (global $next (mut i32) (i32.const 1024))
          (func $start {start})
          (start $start)
          (func $recurse (call $recurse))
          (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32)
            (global.get $next)
            (global.set $next (i32.and (i32.add (i32.add (global.get $next) (local.get 3)) (i32.const 7)) (i32.const -8))))
          (func (export "vetbox:validator/plugin@1.0.0#validate") (param i32 i32 i32 i32 i32 i32 i32) (result i32)
            {body}
            (i32.const 0)))"#
    );
    let mut module = wat::parse_str(text).unwrap();
    let mut wit = wit_parser::Resolve::new();
    let (package, _) = wit.push_dir(format!("{ROOT}/tests/released-wit/1.0.0")).unwrap();
    let world = wit.select_world(&[package], None).unwrap();
    embed_component_metadata(&mut module, &wit, world, StringEncoding::UTF8).unwrap();
    with_manifest(componentize(&module, None).unwrap(), &manifest(files))
}

pub fn manifest(files: &str) -> String {
    format!("name = 'guest'\nversion = '1.0.0'\nfiles = ['{files}']\ndata_files = ['**']\n")
}
