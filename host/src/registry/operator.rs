//! The operator's `<name>.toml`, which wins over a plugin's manifest.

use std::num::NonZeroU64;

use anyhow::{Context, Result};
use jsonschema::error::ValidationErrorKind;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::digest::Digest;
use crate::globs::Globs;
use crate::size::Size;
use crate::text;
use crate::toml_file::TomlFile;

pub const MAX_OPERATOR_FILE_SIZE: usize = 1 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OperatorFile {
    pub mode: Mode,
    pub files: Option<Globs>,
    pub data_files: Option<Globs>,
    /// The files with private keys that the plugin may see.
    pub allow_secrets: Globs,
    /// Rule codes whose findings are dropped.
    pub ignore: Vec<String>,
    pub sha256: Option<Pin>,
    pub limits: OperatorLimits,
    pub settings: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Enforce,
    /// Never blocks a file, and does not count as having checked it.
    Warn,
    Off,
}

impl Mode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Off => "off",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OperatorLimits {
    pub memory: Option<Size>,
    pub timeout_ms: Option<NonZeroU64>,
    pub fuel: Option<NonZeroU64>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pin(pub Digest);

impl TryFrom<String> for Pin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let mut digest = Digest::default();
        hex::decode_to_slice(text.strip_prefix("sha256:").unwrap_or(&text), &mut digest).map_err(
            |_| "sha256 must be 64 hexadecimal digits, as `vetbox plugin inspect` shows them",
        )?;
        Ok(Self(digest))
    }
}

/// Holds settings to a plugin's schema. The outer error is the schema's fault, the inner one the operator's.
pub fn check_settings(file: &TomlFile, settings: &Value, schema: &Value) -> Result<Result<()>> {
    // Compiling a schema is slow beside the rest of a short `check`, and most plugins need no settings.
    let allows_empty = |keyword: &String| {
        ["type", "description", "properties", "additionalProperties"].contains(&keyword.as_str())
    };
    if settings.as_object().is_some_and(Map::is_empty)
        && schema.as_object().is_some_and(|schema| schema.keys().all(allows_empty))
    {
        return Ok(Ok(()));
    }
    let validator = jsonschema::options()
        .with_pattern_options(jsonschema::PatternOptions::regex())
        .build(schema)
        .context("its settings schema is not valid")?;
    let Err(error) = validator.validate(settings) else { return Ok(Ok(())) };

    let pointer = error.instance_path().as_str();
    let mut path: Vec<_> =
        pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
    path.insert(0, "settings".to_owned());
    // Masked, because a setting may be a secret and this goes to the log.
    let mut message = format!("{}: {}", path.join("."), error.masked_with("the value"));
    match error.kind() {
        ValidationErrorKind::Enum { options } => {
            message = format!("{}: the value must be one of {options}", path.join("."))
        }
        ValidationErrorKind::AdditionalProperties { unexpected } => {
            let table = error
                .schema_path()
                .as_str()
                .rsplit_once('/')
                .and_then(|(table, _)| schema.pointer(table));
            let known = table
                .and_then(|table| table["properties"].as_object())
                .into_iter()
                .flat_map(Map::keys);
            message += &text::did_you_mean(&unexpected[0], known.map(String::as_str));
            path.push(unexpected[0].clone());
        }
        _ => {}
    }
    Ok(Err(file.error_at(path.iter().map(String::as_str), message)))
}
