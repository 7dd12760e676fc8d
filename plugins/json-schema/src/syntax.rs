//! The three formats.

use serde::Deserialize;
use vetbox_sdk::document::{self, Node, ParseError};

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    Json,
    Yaml,
    Toml,
}

impl Syntax {
    /// The format that a path's extension stands for.
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Yaml => "YAML",
            Self::Toml => "TOML",
        }
    }

    /// The file's documents. An empty YAML file counts as null, so that it cannot pass unchecked.
    pub fn parse(self, text: &str) -> Result<Vec<Node>, ParseError> {
        let documents = match self {
            Self::Json => vec![document::parse_json(text)?],
            Self::Yaml => document::parse_yaml(text)?,
            Self::Toml => vec![document::parse_toml(text)?],
        };
        Ok(if documents.is_empty() { vec![Node::default()] } else { documents })
    }
}
