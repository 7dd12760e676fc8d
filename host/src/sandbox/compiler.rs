//! Turns components into native code.
//!
//! A server compiles in a child process with a hard memory limit. A plugin that is too large, or
//! that crashes the compiler, then costs only that child, and all its memory comes back.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use wasmtime::Engine;

use super::engine::{self, Cpu};
use crate::budget::{Budget, Lease};
use crate::package::Package;
use crate::size::Size;
use crate::text;

/// The hidden subcommand that runs [`compile_worker`].
pub const WORKER_COMMAND: &str = "compile-worker";

const MAX_COMPILE_TIME: Duration = Duration::from_secs(300);
/// The compiler takes at least this many bytes for each byte of a component, and seldom more than the second.
const MIN_BYTES_PER_BYTE: usize = 8;
const USUAL_BYTES_PER_BYTE: usize = 48;
const BASE_MEMORY: usize = 32 << 20;

pub enum Compiler {
    /// In this process, on all cores, without a limit.
    InProcess,
    /// In a child that runs `executable`, within a server's budget.
    Budgeted {
        executable: PathBuf,
        budget: Arc<Budget>,
        /// Before the server serves, the compiler can also use what frames and guests would.
        serving: bool,
    },
}

impl Compiler {
    /// The native code, and the lease that pays for it until it is stored.
    pub(super) async fn compile(
        &self,
        engine: &Engine,
        package: &Package,
    ) -> Result<(Vec<u8>, Option<Lease>)> {
        let Self::Budgeted { executable, budget, serving } = self else {
            let (engine, bytes) = (engine.clone(), package.bytes()?);
            return Ok((
                tokio::task::spawn_blocking(move || to_native(&engine, &bytes)).await??,
                None,
            ));
        };
        let most = match serving {
            true => budget.guests.largest_claim(),
            false => budget.total - budget.process / 2 - budget.resident.held(),
        };
        // While serving, first try with less, to leave the guests more.
        let usual = BASE_MEMORY + USUAL_BYTES_PER_BYTE * package.size;
        let limits = [Some(usual).filter(|&usual| *serving && usual < most), Some(most)];
        for limit in
            limits.into_iter().flatten().filter(|&limit| limit >= MIN_BYTES_PER_BYTE * package.size)
        {
            let mut lease = budget.guests.lease(None, limit);
            lease.grow_to(limit).await;
            if let Some(native) = run_worker(executable, package, limit, *serving).await? {
                return Ok((native, Some(lease)));
            }
        }
        Err(too_large("compile", package, budget))
    }

    pub(super) fn keep_in_memory(&self, package: &Package, size: usize) -> Result<Option<Lease>> {
        let Self::Budgeted { budget, .. } = self else { return Ok(None) };
        let lease = budget
            .resident
            .try_take(size)
            .ok_or_else(|| too_large("keep in memory", package, budget))?;
        Ok(Some(lease))
    }
}

fn too_large(action: &str, package: &Package, budget: &Budget) -> anyhow::Error {
    let source = match &package.origin {
        crate::package::Origin::Bundled(_) => "--bundled".to_owned(),
        crate::package::Origin::File(_) => format!("{}.wasm", package.name),
    };
    anyhow!(
        "it is too large to {action} within the memory budget of {}; run `vetbox plugin precompile {source} --out DIR` \
         and serve with --precompiled DIR",
        Size(budget.total)
    )
}

/// `None` if the worker ran out of memory.
async fn run_worker(
    executable: &Path,
    package: &Package,
    limit: usize,
    serving: bool,
) -> Result<Option<Vec<u8>>> {
    let threads = if serving { 1 } else { crate::system::cores().min(2) };
    let mut child = Command::new(executable)
        .args([WORKER_COMMAND, &limit.to_string()])
        .env_clear()
        .env("RAYON_NUM_THREADS", threads.to_string())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .context("cannot start the compiler")?;
    if let Some(id) = child.id().filter(|_| serving) {
        crate::system::lower_priority(id);
    }
    let mut stdin = child.stdin.take().context("the compiler has no input")?;
    // A worker that stops reading has failed, which its exit status explains better.
    stdin.write_all(&package.bytes()?).await.ok();
    drop(stdin);
    let output = tokio::time::timeout(MAX_COMPILE_TIME, child.wait_with_output()).await.map_err(
        |_| {
            anyhow!(
                "it did not compile within {MAX_COMPILE_TIME:?}; use `vetbox plugin precompile`"
            )
        },
    )??;
    let complaint = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        // A failed allocation aborts the process, unless wasmtime catches it.
        None => Ok(None),
        Some(_)
            if ["out of memory", "allocate memory"]
                .iter()
                .any(|words| complaint.contains(words)) =>
        {
            Ok(None)
        }
        Some(_) => bail!("{}", text::excerpt(complaint.trim().trim_start_matches("error: "), 600)),
    }
}

/// The child's side: a component on standard input, native code on standard output.
pub fn compile_worker(memory_limit: u64) -> Result<()> {
    for (resource, limit) in [(Resource::Data, memory_limit), (Resource::Core, 0)] {
        // Failing to lower a limit means that it is lower already.
        setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) }).ok();
    }
    let mut component = Vec::new();
    io::stdin().read_to_end(&mut component)?;
    let mut stdout = io::stdout();
    stdout.write_all(&precompile(&component, Cpu::Native)?)?;
    Ok(stdout.flush()?)
}

/// Native code that a server can load from its `--precompiled` folder.
pub fn precompile(component: &[u8], cpu: Cpu) -> Result<Vec<u8>> {
    to_native(&engine::for_compiling(cpu)?, component)
}

fn to_native(engine: &Engine, component: &[u8]) -> Result<Vec<u8>> {
    engine
        .precompile_component(component)
        .map_err(|error| anyhow!("it does not compile: {error:#}"))
}
