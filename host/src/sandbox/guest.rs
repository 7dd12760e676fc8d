//! The host's side of one running guest: its imports, and the meters on its fuel and memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use wasmtime::{
    CallHook, CallHookHandler, Error, ResourceLimiterAsync, Result, StoreContextMut, Trap,
};
use wasmtime_wasi::{WasiCtxView, WasiView};

use super::bindings::vetbox::validator::{host, types};
use super::engine::{MAX_CORE_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES};
use super::outcome::Failure;
use super::wasi::Wasi;
use crate::budget::Lease;
use crate::request::Request;
use crate::text;

/// What a guest may hand to the host in one import, and as its report.
pub const MAX_ARGUMENT_BYTES: usize = 1 << 20;
pub const MAX_REPORT_BYTES: usize = 8 << 20;

const FUEL_PER_HOST_CALL: u64 = 2_000;
const FUEL_PER_LISTED_FILE: usize = 200;
const MAX_LOG_BYTES: usize = 16 << 10;
/// A guest that mostly calls the host burns little fuel of its own, so it also yields by the clock.
const MAX_TIME_BETWEEN_YIELDS: Duration = Duration::from_micros(500);
/// Touching fresh pages is slow and costs no fuel, so a guest yields before it gets more than this.
const MAX_MEMORY_WITHOUT_YIELD: usize = 4 << 20;

pub struct Guest {
    request: Arc<Request>,
    /// Made on first use, which for most Rust plugins is never.
    wasi: Option<Box<Wasi>>,
    pub crash_message: Option<String>,
    log: String,
    fuel_owed: u64,
    last_yield: Instant,
    /// Linear memories and tables together.
    pub memory: usize,
    memory_limit: usize,
    /// With the bytes that it holds for the host's side of the call.
    lease: Option<(Lease, usize)>,
}

impl Guest {
    pub fn new(request: Arc<Request>, memory_limit: usize, lease: Option<(Lease, usize)>) -> Self {
        Self {
            request,
            wasi: None,
            crash_message: None,
            log: String::new(),
            fuel_owed: 0,
            last_yield: Instant::now(),
            memory: 0,
            memory_limit,
            lease,
        }
    }

    pub fn printed(&self) -> String {
        self.wasi.as_ref().map(|wasi| wasi.printed()).unwrap_or_default()
    }

    pub fn take_log(&mut self) -> String {
        std::mem::take(&mut self.log)
    }

    fn charge(&mut self, bytes: usize) {
        self.fuel_owed += bytes as u64;
    }

    /// Failing with an error, not a refusal, keeps this apart from the guest's other traps.
    async fn grow(&mut self, bytes: usize) -> Result<bool> {
        let total = self.memory.saturating_add(bytes);
        if total > self.memory_limit {
            return Err(Error::new(Failure::OutOfMemory { limit: self.memory_limit }));
        }
        if let Some((lease, overhead)) = &mut self.lease {
            lease.grow_to(*overhead + total).await;
        }
        if total > MAX_MEMORY_WITHOUT_YIELD {
            tokio::task::yield_now().await;
        }
        self.memory = total;
        Ok(true)
    }
}

impl types::Host for Guest {}

impl host::Host for Guest {
    fn list_data_files(&mut self) -> Vec<host::DataFile> {
        let data = self.request.data.iter();
        let listed: Vec<_> = data
            .map(|file| host::DataFile {
                path: file.path().to_owned(),
                size: file.content().len() as u64,
            })
            .collect();
        self.charge(listed.iter().map(|file| FUEL_PER_LISTED_FILE + file.path.len()).sum());
        listed
    }

    fn read_data_file(&mut self, path: String) -> Option<String> {
        let content = self.request.data_file(&path).map(|file| file.content().to_owned());
        self.charge(path.len() + content.as_ref().map_or(0, String::len));
        content
    }

    fn log(&mut self, level: host::Level, message: String) {
        self.charge(message.len());
        let Some(room) = MAX_LOG_BYTES.checked_sub(self.log.len()) else { return };
        let level = match level {
            host::Level::Debug => "debug",
            host::Level::Info => "info",
            host::Level::Warn => "warn",
            host::Level::Error => "error",
        };
        self.log += &format!("{level}: {}\n", text::excerpt(&message, room));
    }

    fn explain_crash(&mut self, mut message: String) {
        self.charge(message.len());
        message.truncate(message.floor_char_boundary(MAX_LOG_BYTES));
        self.crash_message = Some(message);
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(|| Box::new(Wasi::new()));
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.table }
    }
}

#[async_trait]
impl ResourceLimiterAsync for Guest {
    async fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool> {
        let over_its_own_maximum =
            maximum.is_some_and(|maximum| desired > maximum && maximum < self.memory_limit);
        if over_its_own_maximum { Ok(false) } else { self.grow(desired - current).await }
    }

    async fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _maximum: Option<usize>,
    ) -> Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            return Err(Error::new(Failure::Crashed(format!(
                "it grew a table beyond {MAX_TABLE_ELEMENTS} elements"
            ))));
        }
        self.grow((desired - current) * size_of::<usize>()).await
    }

    fn instances(&self) -> usize {
        MAX_CORE_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}

/// Meters every import, WASI's too: wasmtime itself lets a guest call the host for free.
pub struct HostCallMeter;

#[async_trait]
impl CallHookHandler<Guest> for HostCallMeter {
    async fn handle_call_event(
        &self,
        mut store: StoreContextMut<'_, Guest>,
        event: CallHook,
    ) -> Result<()> {
        match event {
            CallHook::CallingHost => store.set_hostcall_fuel(MAX_ARGUMENT_BYTES),
            CallHook::ReturningFromHost => {
                store.set_hostcall_fuel(MAX_REPORT_BYTES);
                let owed = FUEL_PER_HOST_CALL + std::mem::take(&mut store.data_mut().fuel_owed);
                let left = store.get_fuel()?.saturating_sub(owed);
                store.set_fuel(left)?;
                if left == 0 {
                    return Err(Trap::OutOfFuel.into());
                }
                if store.data().last_yield.elapsed() > MAX_TIME_BETWEEN_YIELDS {
                    tokio::task::yield_now().await;
                    store.data_mut().last_yield = Instant::now();
                }
            }
            CallHook::CallingWasm | CallHook::ReturningFromWasm => {}
        }
        Ok(())
    }
}
