//! TOML whose errors name the file and the line.

use std::fmt::Display;

use anyhow::{Error, Result, anyhow};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

pub struct TomlFile<'a> {
    label: &'a str,
    text: &'a str,
}

impl<'a> TomlFile<'a> {
    pub fn new(label: &'a str, text: &'a str) -> Self {
        Self { label, text }
    }

    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(self.text).map_err(|error| {
            self.error_at_offset(error.span().map_or(0, |span| span.start), error.message())
        })
    }

    /// An error on the line of the key at `path`, or of its nearest parent that exists.
    pub fn error_at<'p>(
        &self,
        path: impl IntoIterator<Item = &'p str>,
        message: impl Display,
    ) -> Error {
        let root = DeValue::Table(DeTable::parse_recoverable(self.text).0.into_inner());
        let (mut value, mut offset) = (&root, 0);
        for step in path {
            let child = match value {
                DeValue::Table(table) => {
                    table.get_key_value(step).map(|(key, child)| (key.span(), child))
                }
                DeValue::Array(items) => step
                    .parse()
                    .ok()
                    .and_then(|index: usize| items.get(index))
                    .map(|item| (item.span(), item)),
                _ => None,
            };
            let Some((span, child)) = child else { break };
            (value, offset) = (child.get_ref(), span.start);
        }
        self.error_at_offset(offset, message)
    }

    fn error_at_offset(&self, offset: usize, message: impl Display) -> Error {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        anyhow!("{}:{line}: {message}", self.label)
    }
}
