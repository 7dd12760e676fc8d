//! A plugin as a server holds it: loaded, limited, and shown only what it may see.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use sha2::{Digest as _, Sha256};
use tokio::sync::Semaphore;

use crate::digest::Digest;
use crate::finding::{Finding, code};
use crate::registry::Plugin;
use crate::request::{Request, SourceFile};
use crate::sandbox::{Code, Limits};

const MAX_CALLS_PER_PLUGIN: usize = 4;

pub struct Validator {
    pub plugin: Plugin,
    /// An error says why the plugin did not load.
    pub code: Result<Arc<Code>, String>,
    pub limits: Limits,
    /// The cache key so far: the component, its settings, fuel and memory. Not its time, as a call
    /// that the clock stopped is never cached.
    key: Sha256,
    /// Shared with the versions before and after it, so that reloading gains a plugin no slots.
    pub turns: Arc<Semaphore>,
    /// Names the plugin in the memory pool.
    pub group: u64,
    /// Whether the last call ended within its first slice of fuel.
    pub quick: AtomicBool,
}

/// The part of a request that concerns one plugin. The numbers are indices into its `files`.
pub struct Route {
    pub visible: Request,
    pub shown: Vec<usize>,
    pub withheld: Vec<usize>,
}

impl Validator {
    /// `slots` is how many calls the whole sandbox can hold.
    pub fn new(
        plugin: Plugin,
        code: Result<Arc<Code>, String>,
        limits: Limits,
        slots: usize,
        previous: Option<&Self>,
    ) -> Self {
        let mut key = Sha256::new();
        add_field(&mut key, plugin.package.as_ref().map_or(&[], |package| &package.digest));
        add_field(&mut key, plugin.settings.as_bytes());
        key.update(limits.fuel.to_le_bytes());
        key.update(limits.memory.to_le_bytes());

        let turns = previous.map_or_else(
            || Arc::new(Semaphore::new(MAX_CALLS_PER_PLUGIN.min(slots / 2))),
            |previous| previous.turns.clone(),
        );
        let mut group = DefaultHasher::new();
        plugin.name.hash(&mut group);
        Self {
            plugin,
            code,
            limits,
            key,
            turns,
            group: group.finish(),
            quick: AtomicBool::new(false),
        }
    }

    /// Why the plugin fails its files, if it does.
    pub fn defect(&self) -> Option<&str> {
        self.code.as_ref().err().filter(|_| self.plugin.is_in_use()).map(String::as_str)
    }

    /// `None` if the plugin claims none of the files.
    pub fn route(&self, request: &Request) -> Option<Route> {
        let plugin = &self.plugin;
        let may_see =
            |file: &SourceFile| !file.is_sensitive() || plugin.allow_secrets.matches(file.path());
        let claimed =
            (0..request.files.len()).filter(|&index| plugin.claims(request.files[index].path()));
        let (shown, withheld): (Vec<_>, Vec<_>) =
            claimed.partition(|&index| may_see(&request.files[index]));
        if shown.is_empty() && withheld.is_empty() {
            return None;
        }
        let data = request
            .data
            .iter()
            .filter(|file| plugin.data_files.matches(file.path()) && may_see(file));
        let visible = Request {
            files: shown.iter().map(|&index| request.files[index].clone()).collect(),
            data: data.cloned().collect(),
            staged_root: request.staged_root.clone(),
        };
        Some(Route { visible, shown, withheld })
    }

    pub fn withheld(&self, path: &str) -> Finding {
        let name = &self.plugin.name;
        let message = format!(
            "this file was withheld from validator {name} and went unchecked, because it may hold a private key"
        );
        Finding::on_file(self.plugin.worst_severity(), path, code::WITHHELD, message).with_help(
            format!("if the plugin may see it, add its path to `allow_secrets` in {name}.toml"),
        )
    }

    /// Covers all that can change the plugin's answer.
    pub fn cache_key(&self, visible: &Request) -> Digest {
        let mut key = self.key.clone();
        add_field(&mut key, visible.staged_root.as_deref().unwrap_or_default().as_bytes());
        for files in [&visible.files, &visible.data] {
            key.update(files.len().to_le_bytes());
            for file in files {
                add_field(&mut key, file.path().as_bytes());
                key.update(file.digest());
            }
        }
        key.finalize().into()
    }
}

/// With its length, so that no two lists of fields hash the same bytes.
fn add_field(key: &mut Sha256, field: &[u8]) {
    key.update(field.len().to_le_bytes());
    key.update(field);
}
