//! Checks config files with validators that run as sandboxed WebAssembly components.
//!
//! `server` reaches `sandbox` through `dispatch`, and `check` calls it directly. Both take their
//! plugins from `registry`. `docs/architecture.md` has the map.
//!
//! The stable interface of this library is [`cli::main`] and the wire [`client`]. The hidden modules
//! are public for the project's own tests and benchmarks, and may change in any release.

mod author;
#[doc(hidden)]
pub mod budget;
mod check;
pub mod cli;
pub mod client;
mod digest;
mod dispatch;
mod files;
mod finding;
mod globs;
mod metrics;
#[doc(hidden)]
pub mod package;
#[doc(hidden)]
pub mod protocol;
#[doc(hidden)]
pub mod registry;
#[doc(hidden)]
pub mod request;
#[doc(hidden)]
pub mod sandbox;
mod secrets;
#[doc(hidden)]
pub mod server;
mod size;
mod system;
mod text;
mod toml_file;
