//! The operator's settings: which schema goes with which file.

use serde::Deserialize;
use serde_json::{Map, Value};
use vetbox_sdk::{Result, glob};

use crate::syntax::Syntax;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    schema: Option<Source>,
    syntax: Option<Syntax>,
    pub check_formats: Option<bool>,
    #[serde(default)]
    schemas: Vec<Override>,
}

/// A schema for some of the files.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    files: Vec<String>,
    schema: Source,
    syntax: Option<Syntax>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "'schema' must be a path or a table")]
pub enum Source {
    DataFile(String),
    Inline(Map<String, Value>),
}

/// What the settings say about one file.
pub struct Choice<'a> {
    /// Which entry of `schemas` applies, if any does.
    pub index: Option<usize>,
    pub source: &'a Source,
    pub syntax: Option<Syntax>,
}

impl Settings {
    /// The first override that names `path`, or else the schema for all files.
    pub fn choose(&self, path: &str) -> Result<Choice<'_>> {
        let names_path = |entry: &Override| entry.files.iter().any(|g| glob::matches(g, path));
        let index = self.schemas.iter().position(names_path);
        let own = index.map(|index| &self.schemas[index]);
        let source = own.map(|entry| &entry.schema).or(self.schema.as_ref()).ok_or_else(|| {
            format!(
                "no schema is set for '{path}'; set 'schema' under [settings] in json-schema.toml"
            )
        })?;
        Ok(Choice { index, source, syntax: own.and_then(|entry| entry.syntax).or(self.syntax) })
    }
}
