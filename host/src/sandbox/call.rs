//! One call, in a fresh instance.

use std::sync::Arc;
use std::time::Duration;

use wasmtime::component::ResourceTableError;
use wasmtime::{Store, Trap, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use super::Code;
use super::bindings::vetbox::validator::types;
use super::engine::STACK_SIZE;
use super::guest::{Guest, HostCallMeter, MAX_ARGUMENT_BYTES, MAX_REPORT_BYTES};
use super::outcome::{Failure, Outcome, Usage};
use super::report::{self, MAX_MESSAGE_BYTES};
use super::wasi::MAX_RESOURCES;
use crate::budget::Pool;
use crate::request::Request;
use crate::size::Size;
use crate::text;

pub const DEFAULT_TIMEOUT_MS: u64 = 5000;
/// Parsers burn fuel a few times faster than this, so on most machines fuel ends a call before the clock does.
pub const DEFAULT_FUEL_PER_MS: u64 = 2_000_000;
pub const DEFAULT_MEMORY_LIMIT: usize = 96 << 20;
/// A guest gives up its thread after this much fuel, which is when it can be moved or stopped.
pub const FUEL_SLICE: u64 = 2_000_000;

/// How much of a crashed guest's last output goes into the cause.
const LAST_WORDS_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub fuel: u64,
    pub memory: usize,
    pub time: Duration,
}

impl Limits {
    pub fn new(timeout_ms: u64, fuel_per_ms: u64, memory: usize) -> Self {
        Self {
            fuel: timeout_ms.saturating_mul(fuel_per_ms),
            memory,
            time: Duration::from_millis(timeout_ms),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new(DEFAULT_TIMEOUT_MS, DEFAULT_FUEL_PER_MS, DEFAULT_MEMORY_LIMIT)
    }
}

/// All that a guest is given.
#[derive(Clone)]
pub struct Call {
    /// Only what this plugin may see, with the data files sorted.
    pub request: Arc<Request>,
    /// A JSON object.
    pub settings: Arc<str>,
    pub limits: Limits,
}

/// An instance that has answered. Dropping it wipes its memory and frees its slot, which need not delay a reply.
pub struct Spent {
    _store: Store<Guest>,
}

impl Code {
    /// Runs a call within all its limits.
    pub async fn call(&self, call: &Call) -> Outcome {
        let outcome =
            tokio::time::timeout(call.limits.time, self.call_until_dropped(call, None)).await;
        outcome.map_or_else(|_| Failure::OutOfTime.into(), |(outcome, _)| outcome)
    }

    /// Runs a call, leaving its deadline to the caller, who stops it by dropping the future.
    /// With a pool and a group in it, the guest waits for memory that the pool cannot spare yet.
    pub async fn call_until_dropped(
        &self,
        call: &Call,
        memory: Option<(&Arc<Pool>, u64)>,
    ) -> (Outcome, Spent) {
        let lease = memory.map(|(pool, group)| {
            // The host holds the guest's stack, and a copy of a data file while the guest reads it.
            let overhead = STACK_SIZE
                + call.request.data.iter().map(|file| file.content().len()).max().unwrap_or(0);
            (pool.lease(Some(group), overhead + call.limits.memory), overhead)
        });
        let mut store = Store::new(
            self.instance.engine(),
            Guest::new(call.request.clone(), call.limits.memory, lease),
        );
        let returned = self.run(&mut store, call).await;

        let usage = Usage {
            fuel: call.limits.fuel - store.get_fuel().unwrap_or(0),
            memory: store.data().memory,
        };
        let guest = store.data_mut();
        let mut log = guest.take_log() + &text::printable_lines(&guest.printed());
        let result = match returned {
            Ok(Ok(report)) => report::accept(report, &call.request),
            Ok(Err(cause)) => Err(Failure::Crashed(one_line(&cause))),
            Err(error) => {
                log.extend(error.downcast_ref::<WasmBacktrace>().map(describe_stack));
                Err(diagnose(&error, guest))
            }
        };
        (Outcome { result, usage, log }, Spent { _store: store })
    }

    async fn run(
        &self,
        store: &mut Store<Guest>,
        call: &Call,
    ) -> wasmtime::Result<Result<types::Report, String>> {
        store.set_fuel(call.limits.fuel)?;
        store.fuel_async_yield_interval(Some(FUEL_SLICE))?;
        store.set_hostcall_fuel(MAX_REPORT_BYTES);
        store.set_max_component_handles(MAX_RESOURCES);
        store.limiter_async(|guest| guest);
        store.call_hook_async(HostCallMeter);

        let validator = self.instance.instantiate_async(&mut *store).await?;
        let files: Vec<_> = call
            .request
            .files
            .iter()
            .map(|file| types::File { path: file.path(), content: file.content() })
            .collect();
        let request = types::Request {
            files: &files,
            settings: &call.settings,
            staged_root: call.request.staged_root.as_deref(),
        };
        validator.vetbox_validator_plugin().call_validate(store, request).await
    }
}

fn diagnose(error: &wasmtime::Error, guest: &Guest) -> Failure {
    if let Some(failure) = error.downcast_ref::<Failure>() {
        return failure.clone();
    }
    // Wasmtime keeps the types of some errors private.
    let root_cause = error.root_cause().to_string();
    let cause = match (error.downcast_ref::<Trap>(), error.downcast_ref::<I32Exit>()) {
        (Some(Trap::OutOfFuel), _) => return Failure::OutOfFuel,
        (Some(Trap::StackOverflow), _) => "it overflowed its stack".to_owned(),
        (Some(Trap::MemoryOutOfBounds), _) => {
            "it accessed memory out of bounds, perhaps by recursing too deeply".to_owned()
        }
        (Some(trap), _) => trap.to_string(),
        (_, Some(I32Exit(status))) => format!("it called exit with status {status}"),
        _ if root_cause.contains("fuel allocated for hostcalls") => {
            return Failure::BadOutput(format!(
                "it handed over too much data (limits: {} for a report, {} for a call to the host)",
                Size(MAX_REPORT_BYTES),
                Size(MAX_ARGUMENT_BYTES)
            ));
        }
        _ if matches!(error.downcast_ref(), Some(ResourceTableError::Full))
            || root_cause.contains("handle limit") =>
        {
            return Failure::Crashed(format!("it held more than {MAX_RESOURCES} resources"));
        }
        _ => return Failure::Unexpected(one_line(&root_cause)),
    };
    if let Some(message) = &guest.crash_message {
        return Failure::Crashed(one_line(message));
    }
    // Runtimes without our SDK print their panic before they trap.
    let printed = guest.printed();
    let last_words = printed
        [printed.ceil_char_boundary(printed.len().saturating_sub(LAST_WORDS_BYTES))..]
        .trim();
    Failure::Crashed(if last_words.is_empty() {
        cause
    } else {
        one_line(&format!("{cause}, after printing: {last_words}"))
    })
}

fn one_line(text: &str) -> String {
    let head = &text[..text.floor_char_boundary(2 * MAX_MESSAGE_BYTES)];
    let lines: Vec<_> = head.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if lines.is_empty() {
        "it gave no reason".to_owned()
    } else {
        text::excerpt(&lines.join(" | "), MAX_MESSAGE_BYTES)
    }
}

fn describe_stack(stack: &WasmBacktrace) -> String {
    let names = stack.frames().iter().filter_map(|frame| frame.func_name());
    names.map(|name| format!("\n  in {}", text::excerpt(name, 200))).collect()
}
