//! WASI with nothing behind it, so that other languages' runtimes start but learn nothing.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use rand::SeedableRng;
use rand::rngs::StdRng;
use tokio::io::AsyncWrite;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtx};

pub const MAX_RESOURCES: usize = 1024;
const MAX_RANDOM_BYTES: u64 = 64 << 10;
/// Standard output and error share a buffer that keeps this much of their end.
const MAX_OUTPUT: usize = 16 << 10;
/// 2000-01-01T00:00:00Z. Not zero, which some runtimes take for a broken clock.
const FROZEN_TIME: Duration = Duration::from_secs(946_684_800);

pub struct Wasi {
    pub context: WasiCtx,
    pub table: ResourceTable,
    output: Output,
}

impl Wasi {
    pub fn new() -> Self {
        let output = Output::default();
        let context = WasiCtx::builder()
            .stdout(output.clone())
            .stderr(output.clone())
            .wall_clock(FrozenClock)
            .monotonic_clock(FrozenClock)
            .secure_random(StdRng::seed_from_u64(1))
            .insecure_random(StdRng::seed_from_u64(2))
            .insecure_random_seed(3)
            .max_random_size(MAX_RANDOM_BYTES)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_RESOURCES);
        Self { context, table, output }
    }

    /// The end of what the guest printed.
    pub fn printed(&self) -> String {
        let mut buffer = self.output.0.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(buffer.make_contiguous()).into_owned()
    }
}

struct FrozenClock;

impl HostWallClock for FrozenClock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        FROZEN_TIME
    }
}

impl HostMonotonicClock for FrozenClock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        FROZEN_TIME.as_nanos() as u64
    }
}

#[derive(Clone, Default)]
struct Output(Arc<Mutex<VecDeque<u8>>>);

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 uses this, and it is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Output {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut buffer = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        buffer.extend(&bytes[bytes.len().saturating_sub(MAX_OUTPUT)..]);
        let excess = buffer.len().saturating_sub(MAX_OUTPUT);
        buffer.drain(..excess);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_OUTPUT)
    }
}

#[async_trait::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {}
}
