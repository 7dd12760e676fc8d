//! Real servers, sockets and components for the end-to-end tests, the soak and the latency benchmark.

#![allow(dead_code, reason = "each of the three uses a different part")]

pub mod guests;
mod server;
mod site;
mod wire;

pub use server::{Server, eventually};
pub use site::Site;
pub use wire::{Connection, frame, lines, request};

/// The checkout.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const VETBOX: &str = env!("CARGO_BIN_EXE_vetbox");
