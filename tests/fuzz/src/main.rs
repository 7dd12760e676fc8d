//! Fuzzes the framing and the request decoder. Run it with `make fuzz`.
//!
//! It compiles the host's own source files for those two, so that wasmtime need not be instrumented.

#![no_main]
#![allow(
    dead_code,
    unused_imports,
    reason = "the rest of the host is not here to use these modules"
)]

extern crate self as vetbox;

#[path = "../../../host/src"]
mod host {
    pub mod digest;
    pub mod finding;
    pub mod protocol;
    pub mod request;
    pub mod secrets;
    pub mod text;

    pub mod budget {
        mod pool;
        pub use pool::{Lease, Pool};
    }

    pub mod server {
        pub mod frame;
    }
}
use host::{budget, digest, finding, protocol, request, secrets, server, text};

#[path = "../../support/framing.rs"]
mod framing;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // A fuzzer seldom guesses a length, so the input is also tried as the body of a sound frame.
    let framed = [&(input.len() as u32).to_be_bytes(), input].concat();
    let piece = 1 + usize::from(input.last().copied().unwrap_or_default());
    framing::check_stream(input, piece);
    framing::check_stream(&framed, piece);
    secrets::is_sensitive("", &String::from_utf8_lossy(input));
});
