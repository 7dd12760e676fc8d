//! How wasmtime is set up.

use anyhow::Result;
use rustix::process::{Resource, getrlimit};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// Each slot keeps a little memory when idle, and more calls at once would only share the same cores.
const SLOTS: usize = 16;
pub const MAX_MEMORIES: usize = 2;
pub const MAX_TABLES: usize = 8;
pub const MAX_CORE_INSTANCES: usize = 128;
pub const MAX_TABLE_ELEMENTS: usize = 200_000;
pub const STACK_SIZE: usize = 1 << 20;
/// The address space of one guest under `ulimit -v`, instead of the usual 4 GiB.
const NARROW_RESERVATION: u64 = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Many calls, which repay setting up a pool of instances.
    Server,
    /// A few calls, after as short a start as possible.
    Command,
}

/// The processors that compiled code has to run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// This one, with all its extensions.
    Native,
    /// Any of this architecture.
    Baseline,
}

/// The engine, and how many calls it can hold at once.
pub fn for_running(workload: Workload) -> Result<(Engine, usize)> {
    if let Some(limit) = address_space_limit() {
        let slots = (limit / 2 / NARROW_RESERVATION) as usize;
        return Ok((Engine::new(&config())?, slots.clamp(2, SLOTS)));
    }
    if workload == Workload::Server {
        match Engine::new(config().allocation_strategy(pool())) {
            Ok(engine) => return Ok((engine, SLOTS)),
            Err(error) => {
                tracing::warn!(%error, "cannot reserve the instance pool; calls will start more slowly")
            }
        }
    }
    Ok((Engine::new(&config())?, SLOTS))
}

pub fn for_compiling(cpu: Cpu) -> Result<Engine> {
    let mut config = config();
    if cpu == Cpu::Baseline {
        // Naming a target stops wasmtime from using this machine's extensions.
        config.target(env!("VETBOX_TARGET"))?;
    }
    Ok(Engine::new(&config)?)
}

fn address_space_limit() -> Option<u64> {
    getrlimit(Resource::As).current
}

fn config() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .wasm_memory64(false)
        .relaxed_simd_deterministic(true)
        .max_wasm_stack(STACK_SIZE)
        .async_stack_size(2 * STACK_SIZE)
        // Both only enlarge the code: traps are reported by function, and nothing unwinds through guests.
        .generate_address_map(false)
        .native_unwind_info(false);
    if address_space_limit().is_some() {
        config
            .memory_reservation(NARROW_RESERVATION)
            .memory_guard_size(64 << 10)
            .memory_reservation_for_growth(16 << 20);
    }
    config
}

fn pool() -> PoolingAllocationConfig {
    let total = |each: usize| (SLOTS * each) as u32;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(total(1))
        .total_stacks(total(1))
        .total_memories(total(MAX_MEMORIES))
        .total_tables(total(MAX_TABLES))
        .total_core_instances(total(MAX_CORE_INSTANCES))
        .max_memories_per_component(MAX_MEMORIES as u32)
        .max_memories_per_module(MAX_MEMORIES as u32)
        .max_tables_per_component(MAX_TABLES as u32)
        .max_tables_per_module(MAX_TABLES as u32)
        .max_core_instances_per_component(MAX_CORE_INSTANCES as u32)
        .max_component_instance_size(4 << 20)
        .max_core_instance_size(4 << 20)
        .table_elements(MAX_TABLE_ELEMENTS)
        .max_unused_warm_slots(8)
        // Wiping a few dirty pages is much cheaper than giving them back and faulting them in again.
        .linear_memory_keep_resident(512 << 10)
        .table_keep_resident(16 << 10)
        .pagemap_scan(Enabled::Auto);
    pool
}
