//! Flags that several commands share.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::FalseyValueParser;
use clap::{Args, value_parser};

use crate::registry::Sources;
use crate::sandbox::{
    CodeStore, DEFAULT_FUEL_PER_MS, DEFAULT_MEMORY_LIMIT, DEFAULT_TIMEOUT_MS, Limits,
};

pub const SOCKET_VARIABLE: &str = "VETBOX_VALIDATE_SOCKET";

/// Any span of time on the command line: from a millisecond to a day.
pub fn milliseconds() -> clap::builder::RangedU64ValueParser {
    value_parser!(u64).range(1..=86_400_000)
}

#[derive(Args)]
#[command(next_help_heading = "Plugins")]
pub struct PluginOptions {
    /// A folder of NAME.wasm plugins and NAME.toml operator files; may be repeated
    #[arg(long = "plugins", value_name = "DIR", env = "VETBOX_PLUGINS", value_delimiter = ':')]
    folders: Vec<PathBuf>,
    /// Leave out the bundled plugins
    #[arg(long, env = "VETBOX_NO_BUNDLED", value_parser = FalseyValueParser::new())]
    no_bundled: bool,
}

impl PluginOptions {
    pub fn sources(&self) -> Sources {
        Sources { folders: self.folders.clone(), bundled: !self.no_bundled }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxOptions {
    /// The time that a request may take; match HAPTIC's timeoutMs
    #[arg(long, value_name = "MS", env = "VETBOX_TIMEOUT_MS", default_value_t = DEFAULT_TIMEOUT_MS, value_parser = milliseconds())]
    timeout_ms: u64,
    /// The fuel that a call gets for each millisecond of its timeout
    #[arg(long, value_name = "FUEL", env = "VETBOX_FUEL_PER_MS", default_value_t = DEFAULT_FUEL_PER_MS, value_parser = value_parser!(u64).range(1..))]
    fuel_per_ms: u64,
    /// A folder written by `vetbox plugin precompile`; it holds native code, so only you may write to it
    #[arg(long, value_name = "DIR", env = "VETBOX_PRECOMPILED")]
    precompiled: Option<PathBuf>,
    /// Where compiled code is kept [default: ~/.cache/vetbox]
    #[arg(long, value_name = "DIR", env = "VETBOX_CACHE_DIR")]
    cache_dir: Option<PathBuf>,
}

impl SandboxOptions {
    pub fn limits(&self) -> Limits {
        Limits::new(self.timeout_ms, self.fuel_per_ms, DEFAULT_MEMORY_LIMIT)
    }

    pub fn code_store(&self, sources: &Sources) -> Result<CodeStore> {
        if let Some(folder) = &self.precompiled {
            ensure!(
                folder.is_dir(),
                "--precompiled {} is not a folder; `vetbox plugin precompile` writes one",
                folder.display()
            );
        }
        let plugin_folders: Vec<_> =
            sources.folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        let cache = self.cache_dir.clone().or_else(CodeStore::default_cache);
        for folder in [&self.precompiled, &cache].into_iter().flatten() {
            ensure!(
                !folder.canonicalize().is_ok_and(|folder| plugin_folders.contains(&folder)),
                "{} is a plugin folder, and native code from there would run outside the sandbox; keep compiled code apart",
                folder.display()
            );
        }
        Ok(CodeStore { precompiled: self.precompiled.clone(), cache })
    }
}
