//! Which plugins exist, and how the operator has set them up. Nothing here compiles or runs one.

mod bundled;
mod operator;
mod plugin;
mod scan;

use anyhow::Result;

pub use operator::Mode;
pub(crate) use operator::check_settings;
pub use plugin::Plugin;
pub use scan::{Entry, Sources, Stamp};

/// Every plugin, by name. It fails if a plugin's globs are unknown or an operator file is wrong.
pub fn discover(sources: &Sources) -> Result<Vec<Plugin>> {
    sources.scan()?.iter().map(Plugin::describe).collect()
}

/// Says why none of these plugins checked the file at `path`.
pub fn why_unchecked<'a>(plugins: impl Iterator<Item = &'a Plugin>, path: &str) -> String {
    let excuse = |plugin: &Plugin| match plugin.mode {
        Mode::Enforce => format!("{} declined it", plugin.name),
        Mode::Warn => format!("{} only warns", plugin.name),
        Mode::Off => format!("{} is off", plugin.name),
    };
    let excuses: Vec<_> = plugins.filter(|plugin| plugin.files.matches(path)).map(excuse).collect();
    if excuses.is_empty() { "no plugin claims this name".to_owned() } else { excuses.join(", ") }
}
