//! Runs the plugin natively, as a baseline for the cost of the sandbox.
//!
//! `native CONFIG COUNT` prints the median time of COUNT calls, in microseconds.

use std::hint::black_box;
use std::num::NonZeroUsize;
use std::time::Instant;

use vetbox_sdk::{Request, Result};

fn main() -> Result {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, count] = &arguments[..] else { return Err("usage: native CONFIG COUNT".into()) };
    let count: NonZeroUsize = count.parse().map_err(|_| "COUNT must be a number from 1")?;
    let text = std::fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let mut times = Vec::new();
    for _ in 0..count.get() {
        let start = Instant::now();
        let request = Request::new().with_file(path, &text).with_staged_root("/etc/haproxy");
        black_box(request.run(vetbox_spoa_hub::validate)?);
        times.push(start.elapsed());
    }
    times.sort();
    println!("{:.1}", times[times.len() / 2].as_secs_f64() * 1e6);
    Ok(())
}
