//! Makes a plugin out of a compiler's output. The build script uses this file too.

use anyhow::Result;
use wasm_encoder::{ComponentSection, CustomSection};
use wit_component::ComponentEncoder;

/// The custom section that holds a plugin's manifest, as TOML.
pub const MANIFEST_SECTION: &str = "vetbox-manifest";

/// Wraps a core module that carries its WIT world. A WASI preview 1 module needs an adapter.
pub fn componentize(module: &[u8], wasi_adapter: Option<&[u8]>) -> Result<Vec<u8>> {
    let mut encoder = ComponentEncoder::default().validate(true).module(module)?;
    if let Some(adapter) = wasi_adapter {
        encoder = encoder.adapter("wasi_snapshot_preview1", adapter)?;
    }
    encoder.encode()
}

/// Appends the manifest. It goes last, so a half-copied plugin never has one, and the last one wins.
pub fn with_manifest(mut component: Vec<u8>, manifest: &str) -> Vec<u8> {
    let section = CustomSection { name: MANIFEST_SECTION.into(), data: manifest.as_bytes().into() };
    section.append_to_component(&mut component);
    component
}
