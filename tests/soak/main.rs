//! A bounded soak: mixed requests on many connections, with misbehaving plugins, the largest frames,
//! clients that hang up, and reloads. Every reply is checked. Run it with `make soak`.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use support::{Connection, ROOT, Server, Site, eventually, frame, guests, request};

const REQUESTS: usize = 200_000;
const CONNECTIONS: usize = 32;
const RELOADS: usize = 100;
const ROUNDS: usize = 10;
const BUDGET_MIB: f64 = 256.0;
/// The verdict cache is full after the first half, so only noise is left.
const FLAT_MIB: f64 = 8.0;
const TIMED_OUT: &str = "error :0:0 validation timed out after 5000ms";

fn main() {
    let site = Site::scripted();
    site.write("plugins/bad.wasm", guests::scripted("*.bad"))
        .write("plugins/bad.toml", "limits.timeout_ms = 100");
    site.write("plugins/hog.wasm", guests::scripted("*.hog"))
        .write("plugins/rogue.wasm", guests::rogue("*.rogue"));
    site.write("plugins/sleeper.wasm", guests::rogue("*.sleeper"))
        .write("plugins/sleeper.toml", "limits.timeout_ms = 20");
    // Without a cache of compiled code, as in HAPTIC's pod, each new version is compiled while serving.
    let mut command = site.bundled();
    let server = Server::start(
        &site,
        command.env_remove("VETBOX_CACHE_DIR").args(["--metrics-addr", "127.0.0.1:0"]),
    );
    let hub = fs::read_to_string(format!("{ROOT}/examples/broken/spoa-hub-config.toml")).unwrap();
    let soak = Soak { site: &site, server: &server, hub, sent: AtomicUsize::new(0) };

    let started = Instant::now();
    let (mut peak, mut resting) = (0.0_f64, Vec::new());
    println!("| Requests | Reloads | Resident (MiB) | Descriptors |\n|--:|--:|--:|--:|");
    for round in 1..=ROUNDS {
        peak = peak.max(soak.round(round));
        eventually(|| server.metric("connections") == 0.0 && server.guest_memory() == 0.0);
        let (memory, descriptors) = (server.mebibytes("VmRSS"), server.descriptors());
        println!(
            "| {} | {} | {memory:.1} | {descriptors} |",
            round * REQUESTS / ROUNDS,
            server.logged("reloaded").len()
        );
        resting.push((memory, descriptors));
    }
    peak = peak.max(server.mebibytes("VmHWM"));
    println!(
        "\nNo wrong or missing reply in {:.0?}. Peak resident memory, with the compiler: {peak:.0} MiB.",
        started.elapsed()
    );

    let (middle, end) = (resting[ROUNDS / 2 - 1], resting[ROUNDS - 1]);
    assert!(peak < BUDGET_MIB, "over the budget");
    assert!(end.0 < middle.0 + FLAT_MIB && end.1 <= middle.1, "memory or descriptors grew");
}

struct Soak<'a> {
    site: &'a Site,
    server: &'a Server,
    hub: String,
    sent: AtomicUsize,
}

impl Soak<'_> {
    /// Returns the most memory that it saw.
    fn round(&self, round: usize) -> f64 {
        let (first, last) = ((round - 1) * REQUESTS / ROUNDS, round * REQUESTS / ROUNDS);
        self.sent.store(first, Relaxed);
        thread::scope(|scope| {
            let mut threads: Vec<_> =
                (0..CONNECTIONS).map(|_| scope.spawn(|| self.client(last))).collect();
            threads.push(scope.spawn(|| {
                for due in (first..last).step_by(REQUESTS / RELOADS) {
                    eventually(|| self.sent.load(Relaxed) >= due);
                    let version = guests::scripted_with("*.a", &format!("description = '{due}'"));
                    assert!(self.server.reload(|| {
                        self.site.write("plugins/.draft", version);
                        fs::rename(
                            self.site.path("plugins/.draft"),
                            self.site.path("plugins/a.wasm"),
                        )
                        .unwrap();
                    }));
                }
            }));
            let mut peak = 0.0_f64;
            while !threads.iter().all(thread::ScopedJoinHandle::is_finished) {
                peak = peak.max(self.server.family_mebibytes());
                thread::sleep(Duration::from_millis(5));
            }
            peak
        })
    }

    fn client(&self, last: usize) {
        let mut connection = self.server.connect();
        loop {
            let number = self.sent.fetch_add(1, Relaxed);
            if number >= last {
                return;
            }
            if !self.exchange(&mut connection, number) {
                connection = self.server.connect();
            }
        }
    }

    /// Sends the request with this number and checks its reply. Returns whether the connection is still open.
    fn exchange(&self, connection: &mut Connection, number: usize) -> bool {
        let unique = |path: &str, command: &str| {
            frame(request(&[(path, &format!("{command}\n# {number}"))], &[]).to_string())
        };
        let failed = |name: &str, cause: &str| {
            format!("error x.{name}:0:0 validator {name} failed: {cause}")
        };
        let found = |id: usize| format!("error x.a:1:7 {id} [test/error]");
        let (bytes, start) = match fastrand::Rng::with_seed(number as u64).usize(..2000) {
            0 => (largest_frame(number), found(number)),
            1 => (unique("x.hog", "allocate"), failed("hog", "it ran out of memory")),
            2 => (unique("x.bad", "spin"), TIMED_OUT.to_owned()),
            3..=6 => (unique("x.sleeper", "sleep"), TIMED_OUT.to_owned()),
            7..=8 => (unique("x.rogue", "many 20000"), "error x.rogue:1:1 e".to_owned()),
            9..=19 => {
                (unique("x.rogue", "recurse"), failed("rogue", "it accessed memory out of bounds"))
            }
            20..=39 => (unique("x.hog", "panic p"), failed("hog", "panicked at")),
            40..=59 => (frame("{"), "error :0:0 request body is not valid JSON".to_owned()),
            kind @ 60..=79 => {
                // Hang up on a spinning call, or inside its frame.
                let bytes = unique("x.hog", "spin");
                connection.write(&bytes[..bytes.len() - kind % 2]);
                return false;
            }
            80..=399 => {
                let line = number % 500
                    + 1
                    + self.hub.lines().position(|line| line.starts_with("SecResquest")).unwrap();
                (
                    unique("spoa-hub.toml", &("\n".repeat(number % 500) + &self.hub)),
                    format!("error spoa-hub.toml:{line}:1 "),
                )
            }
            400..=999 => (
                frame(request(&[("x.a", &format!("error {}", number % 50))], &[]).to_string()),
                found(number % 50),
            ),
            _ => (unique("x.a", &format!("error {number}")), found(number)),
        };
        let reply = connection.write(&bytes).findings();
        assert!(
            reply.first().is_some_and(|first| first.starts_with(&start)),
            "request {number}: expected {start}, got {:?}",
            reply.first()
        );
        start != TIMED_OUT
    }
}

fn largest_frame(number: usize) -> Vec<u8> {
    let body = |padding: usize| {
        request(&[("x.a", &format!("error {number}\n{}", "#".repeat(padding)))], &[]).to_string()
    };
    frame(body((8 << 20) - body(0).len()))
}
