//! What a plugin says about itself: `plugin.toml`, embedded in its component.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::globs::Globs;
use crate::toml_file::TomlFile;

const MAX_MANIFEST_SIZE: usize = 512 << 10;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Manifest {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub description: String,
    pub files: Globs,
    #[serde(default)]
    pub data_files: Globs,
    /// Whether the files' real consumer reads UTF-16, so that `check` may transcode them.
    #[serde(default)]
    pub accepts_utf16: bool,
    /// Whether it takes bytes that are not UTF-8, so that `check` may read those as Latin-1.
    #[serde(default)]
    pub accepts_latin1: bool,
    /// A JSON Schema for the operator's `[settings]`.
    pub settings_schema: Option<Value>,
    #[serde(default)]
    pub rules: BTreeMap<String, Rule>,
}

/// The documentation of one rule code.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    pub summary: String,
    #[serde(default)]
    pub explanation: String,
}

impl Manifest {
    /// Errors start with `label` and the line.
    pub fn parse(label: &str, text: &str) -> Result<Self> {
        ensure!(
            text.len() <= MAX_MANIFEST_SIZE,
            "{label} is larger than {} KiB",
            MAX_MANIFEST_SIZE >> 10
        );
        let file = TomlFile::new(label, text);
        let manifest: Self = file.deserialize()?;
        if let Err(error) = Self::check_name(&manifest.name) {
            return Err(file.error_at(["name"], error));
        }
        if manifest.settings_schema.as_ref().is_some_and(has_reference) {
            // References can loop or multiply, and the schema is evaluated outside the sandbox.
            return Err(file.error_at(
                ["settings_schema"],
                "a settings schema cannot use $ref; write it out in place",
            ));
        }
        Ok(manifest)
    }

    /// A name is also a file name and a metric label.
    pub fn check_name(name: &str) -> Result<()> {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        ensure!(
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.len() <= 64
                && name.chars().all(allowed),
            "{name:?} cannot name a plugin; use up to 64 letters, digits, '-', '_' and '.', starting with a letter or digit"
        );
        Ok(())
    }
}

fn has_reference(schema: &Value) -> bool {
    let is_reference = |key: &str, value: &Value| {
        matches!(key, "$ref" | "$dynamicRef" | "$recursiveRef") && value.is_string()
    };
    match schema {
        Value::Object(map) => {
            map.iter().any(|(key, value)| is_reference(key, value) || has_reference(value))
        }
        Value::Array(items) => items.iter().any(has_reference),
        _ => false,
    }
}
