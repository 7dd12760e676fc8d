//! Reads a component's outermost sections, without compiling or running anything.

use anyhow::{Context, Result, anyhow, bail, ensure};
use wasmparser::{Chunk, Parser, Payload};

use super::{MANIFEST_SECTION, Manifest};

/// The newest version of `vetbox:validator` that this host speaks.
pub const INTERFACE_VERSION: &str = "1.0.0";

const ENTRY_POINT: &str = "vetbox:validator/plugin@";

#[derive(Debug, Default)]
pub struct Outline<'a> {
    pub imports: Vec<&'a str>,
    pub exports: Vec<&'a str>,
    manifest: Option<&'a [u8]>,
}

impl<'a> Outline<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        ensure!(
            !Parser::is_core_wasm(bytes),
            "it is a core WebAssembly module, not a component; build it with `vetbox plugin build`"
        );
        ensure!(
            Parser::is_component(bytes),
            "it is not a WebAssembly component; a plugin is the NAME.wasm that `vetbox plugin build` writes"
        );
        Self::walk(bytes)
            .map_err(|error| anyhow!("it is damaged or half copied ({error}); copy it again"))
    }

    fn walk(mut rest: &'a [u8]) -> Result<Self> {
        let (mut outline, mut parser) = (Self::default(), Parser::new(0));
        loop {
            let Chunk::Parsed { consumed, payload } = parser.parse(rest, true)? else {
                bail!("unexpected end");
            };
            rest = &rest[consumed..];
            match payload {
                Payload::ModuleSection { unchecked_range, .. }
                | Payload::ComponentSection { unchecked_range, .. } => {
                    rest = rest.get(unchecked_range.len()..).context("unexpected end")?;
                }
                Payload::ComponentImportSection(imports) => {
                    for import in imports {
                        outline.imports.push(import?.name.name);
                    }
                }
                Payload::ComponentExportSection(exports) => {
                    for export in exports {
                        outline.exports.push(export?.name.name);
                    }
                }
                Payload::CustomSection(section) if section.name() == MANIFEST_SECTION => {
                    outline.manifest = Some(section.data());
                }
                Payload::End(_) => return Ok(outline),
                _ => {}
            }
        }
    }

    pub fn manifest(&self) -> Result<Option<Manifest>> {
        let Some(bytes) = self.manifest else { return Ok(None) };
        let text = str::from_utf8(bytes).context("its manifest is not UTF-8")?;
        Manifest::parse("its manifest", text).map(Some)
    }

    /// The version of `vetbox:validator` that the component was built for, if this host can run it.
    pub fn interface_version(&self) -> Result<&'a str> {
        let Some(version) = self.exports.iter().find_map(|name| name.strip_prefix(ENTRY_POINT))
        else {
            let exports = if self.exports.is_empty() {
                "nothing".to_owned()
            } else {
                self.exports.join(", ")
            };
            bail!(
                "it is a component for another world: it exports {exports}, not {ENTRY_POINT}{INTERFACE_VERSION}; \
                 start from `vetbox plugin new`"
            );
        };
        let major_minor = |version: &str| {
            let mut parts = version.split('.').map(str::parse::<u32>);
            Some((parts.next()?.ok()?, parts.next()?.ok()?))
        };
        let spoken = major_minor(version).zip(major_minor(INTERFACE_VERSION));
        ensure!(
            spoken.is_some_and(|(theirs, ours)| theirs.0 == ours.0 && theirs.1 <= ours.1),
            "it was built for vetbox:validator@{version}, and this vetbox speaks {INTERFACE_VERSION}; \
             upgrade vetbox, or rebuild the plugin with this one's SDK"
        );
        Ok(version)
    }
}
