//! The operator's settings. A map does not say how it is used: only HAProxy's config does.

use serde::Deserialize;
use vetbox_sdk::glob;

/// How keys are matched: the `beg` of the converter `map_beg_int`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MatchType {
    /// These all load any text, so they also stand for "not known".
    #[default]
    #[serde(alias = "beg", alias = "sub", alias = "dir", alias = "dom", alias = "end")]
    Str,
    Reg,
    Regm,
    Int,
    Ip,
}

/// What values are: the `int` of the converter `map_beg_int`.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    #[default]
    Str,
    Int,
    Ip,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(default)]
    match_type: MatchType,
    #[serde(default)]
    value_type: ValueType,
    #[serde(default = "default_buffer_size")]
    pub buffer_size: usize,
    #[serde(default)]
    maps: Vec<Override>,
}

/// Types for some of the files.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Override {
    files: Vec<String>,
    match_type: Option<MatchType>,
    value_type: Option<ValueType>,
}

impl Settings {
    /// The types from the first override that names `path`, or else those for all files.
    pub fn types_of(&self, path: &str) -> (MatchType, ValueType) {
        let own = self.maps.iter().find(|map| map.files.iter().any(|g| glob::matches(g, path)));
        (
            own.and_then(|map| map.match_type).unwrap_or(self.match_type),
            own.and_then(|map| map.value_type).unwrap_or(self.value_type),
        )
    }
}

/// HAProxy's default `tune.bufsize`.
fn default_buffer_size() -> usize {
    16384
}
