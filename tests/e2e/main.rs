//! End-to-end tests: the real binary, real sockets and real components.

mod budget;
mod bundled;
mod cache;
mod check;
mod containment;
mod formats;
#[path = "../support/framing.rs"]
mod framing;
mod lifecycle;
mod loading;
mod protocol;
mod reloading;
mod remote;
mod routing;
#[path = "../support/mod.rs"]
mod support;

const VALID: [&str; 0] = [];
/// The clock is far off, and fuel ends a loop in a moment.
const LITTLE_FUEL: &str = "--timeout-ms 60000 --fuel-per-ms 2000";
/// Nothing ends a loop but its client.
const NO_LIMIT: &str = "--timeout-ms 3600000";
const METRICS: &str = "--metrics-addr 127.0.0.1:0";
