//! Loads the plugins and mounted data at start, and again whenever they change.
//!
//! It polls, because that sees a ConfigMap's swapped link, and every kind of volume, the same way.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use tokio::signal::unix::Signal;

use super::{Server, mounted};
use crate::dispatch::{Lineup, Validator};
use crate::registry::{Entry, Plugin, Stamp};
use crate::sandbox::{Code, Compiler, Limits, Sandbox};
use crate::size::Size;
use crate::text;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub struct Loader {
    server: Arc<Server>,
    sandbox: Sandbox,
    /// What was on disk at the last attempt, whether or not it loaded.
    tried: Snapshot,
}

#[derive(Clone, Default, PartialEq)]
struct Snapshot {
    plugins: Vec<Entry>,
    data: Vec<Stamp>,
}

impl Loader {
    /// Loads everything. A plugin that will not load fails its own files; a wrong set-up is an error.
    pub async fn start(server: Arc<Server>, sandbox: Sandbox) -> Result<Self> {
        let loader = Self { tried: scan(&server)?, server, sandbox };
        // All are described before any is compiled, so that a mistake is reported at once.
        let plugins: Vec<_> =
            loader.tried.plugins.iter().map(Plugin::describe).collect::<Result<_>>()?;
        let mounted = Arc::new(mounted::read(&loader.tried.data, &loader.server.budget.resident)?);
        let mut validators = Vec::new();
        for plugin in plugins {
            validators.push(Arc::new(loader.load(plugin, None, false).await));
        }
        loader.install(Lineup { validators, mounted });
        Ok(loader)
    }

    pub async fn watch(mut self, mut hangup: Signal) {
        let options = &self.server.options;
        let has_folders = !options.sources.folders.is_empty() || !options.data.is_empty();
        let mut last_seen = Ok(self.tried.clone());
        loop {
            let forced = tokio::select! {
                _ = hangup.recv() => true,
                () = tokio::time::sleep(POLL_INTERVAL), if has_folders => false,
            };
            let seen = scan(&self.server).map_err(|error| format!("{error:#}"));
            match &seen {
                // Files that are still changing are still being copied.
                Ok(snapshot) if forced || (seen == last_seen && *snapshot != self.tried) => {
                    let succeeded = self.reload(snapshot.clone(), forced).await;
                    self.count_reload(succeeded);
                }
                Err(error) if forced || seen != last_seen => {
                    tracing::error!(error, "cannot reload; keeping what is loaded");
                    self.count_reload(false);
                }
                _ => {}
            }
            last_seen = seen;
        }
    }

    /// Returns whether every change took effect.
    async fn reload(&mut self, snapshot: Snapshot, forced: bool) -> bool {
        let before = self.server.dispatcher.lineup();
        let mut succeeded = true;
        let mut refuse = |what: &str, error: anyhow::Error| {
            tracing::error!(
                what,
                error = format!("{error:#}"),
                "cannot reload; the last good version, if any, stays"
            );
            succeeded = false;
        };

        let mut validators = Vec::new();
        for entry in &snapshot.plugins {
            let old = before.validators.iter().find(|old| old.plugin.name == entry.name);
            if !forced && self.tried.plugins.contains(entry) {
                validators.extend(old.cloned());
                continue;
            }
            match Plugin::describe(entry) {
                Ok(plugin) => {
                    let new = Arc::new(self.load(plugin, old.map(Arc::as_ref), true).await);
                    if let Some(cause) = new.defect() {
                        refuse(&entry.name, anyhow!("{cause}"));
                    }
                    let last_good =
                        old.filter(|old| new.defect().is_some() && old.defect().is_none());
                    validators.push(last_good.cloned().unwrap_or(new));
                }
                Err(error) => {
                    refuse(&entry.name, error);
                    // A plugin that was removed is gone, even if its operator file stayed behind.
                    validators.extend(old.filter(|_| !entry.is_orphan()).cloned());
                }
            }
        }

        let mut mounted = before.mounted.clone();
        if forced || snapshot.data != self.tried.data {
            match mounted::read(&snapshot.data, &self.server.budget.resident) {
                Ok(new) => mounted = Arc::new(new),
                Err(error) => refuse("--data", error),
            }
        }
        self.tried = snapshot;
        self.install(Lineup { validators, mounted });
        succeeded
    }

    async fn load(&self, plugin: Plugin, old: Option<&Validator>, serving: bool) -> Validator {
        let default = self.server.options.limits;
        let limits = plugin.limits(Limits {
            memory: default.memory.min(self.server.budget.largest_guest()),
            ..default
        });
        let code = match plugin.is_in_use() {
            true => self.code(&plugin, limits, old, serving).await,
            false => Err(anyhow!("it is not in use")),
        };
        let code = code.map_err(|error| text::excerpt(&format!("{error:#}"), 1000));
        let validator = Validator::new(plugin, code, limits, self.sandbox.slots(), old);

        let Plugin { name, origin, package, mode, .. } = &validator.plugin;
        match (validator.defect(), package) {
            (Some(error), _) => {
                tracing::error!(plugin = name, origin, error, "plugin did not load")
            }
            (None, Ok(package)) if validator.plugin.is_in_use() => {
                tracing::info!(
                    plugin = name,
                    origin,
                    mode = mode.as_str(),
                    sha256 = hex::encode(package.digest),
                    "plugin loaded"
                );
            }
            _ => {}
        }
        validator
    }

    async fn code(
        &self,
        plugin: &Plugin,
        limits: Limits,
        old: Option<&Validator>,
        serving: bool,
    ) -> Result<Arc<Code>> {
        let package = plugin.package.as_ref().map_err(|cause| anyhow!("{cause}"))?;
        let budget = self.server.budget.clone();
        ensure!(
            limits.memory <= budget.largest_guest(),
            "its memory limit of {} is above the {} that the budget allows a call; lower it, or raise --memory-budget",
            Size(limits.memory),
            Size(budget.largest_guest())
        );
        let same = old.filter(|old| {
            old.plugin.package.as_ref().is_ok_and(|old| old.digest == package.digest)
        });
        if let Some(Ok(code)) = same.map(|old| &old.code) {
            return Ok(code.clone());
        }
        self.sandbox
            .load(package, &Compiler::Budgeted { executable: own_executable()?, budget, serving })
            .await
    }

    fn install(&self, lineup: Lineup) {
        if let Some(metrics) = &self.server.metrics {
            let in_use = lineup.validators.iter().filter(|validator| validator.plugin.is_in_use());
            metrics.plugins(
                in_use.map(|validator| (validator.plugin.name.as_str(), validator.code.is_ok())),
            );
        }
        self.server.dispatcher.set_lineup(lineup);
    }

    fn count_reload(&self, succeeded: bool) {
        tracing::info!(succeeded, "reloaded");
        self.server.metrics.iter().for_each(|metrics| metrics.reload(succeeded));
    }
}

fn scan(server: &Server) -> Result<Snapshot> {
    Ok(Snapshot {
        plugins: server.options.sources.scan()?,
        data: mounted::scan(&server.options.data)?,
    })
}

/// The link in `/proc` still leads to this very binary after an upgrade has replaced it on disk.
fn own_executable() -> Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    Ok(if link.exists() { link } else { std::env::current_exe()? })
}
