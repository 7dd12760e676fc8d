//! A running `vetbox serve`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::{Connection, Site, lines, request};

/// Long enough to compile every bundled plugin on a busy machine.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Server {
    pub process: Child,
    pub socket: PathBuf,
    log: PathBuf,
}

/// Waits for something that must happen.
#[track_caller]
pub fn eventually(mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(
            (started.elapsed() / 50).clamp(Duration::from_micros(200), Duration::from_millis(20)),
        );
    }
}

impl Server {
    pub fn start(site: &Site, command: &mut Command) -> Self {
        let (socket, log) = (site.path("v.sock"), site.path("log"));
        let process = command
            .arg("--validate-socket")
            .arg(&socket)
            .stderr(File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let mut server = Self { process, socket, log };
        eventually(|| {
            assert!(
                server.process.try_wait().unwrap().is_none(),
                "the server did not start: {}",
                server.log()
            );
            UnixStream::connect(&server.socket).is_ok()
        });
        server
    }

    pub fn connect(&self) -> Connection {
        let stream = UnixStream::connect(&self.socket).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Connection(stream)
    }

    /// The reply's findings, as `severity path:line:column message`.
    pub fn ask(&self, request: &Value) -> Vec<String> {
        lines(&self.connect().ask(request))
    }

    pub fn check(&self, path: &str, content: &str) -> Vec<String> {
        self.ask(&request(&[(path, content)], &[]))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// The whole log lines with this message.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let log = self.log();
        let lines =
            log.split_inclusive('\n').filter(|line| line.ends_with('\n') && line.contains(message));
        lines
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|line| line["message"] == message)
            .collect()
    }

    /// Makes a change, waits for the reload that follows, and returns whether it succeeded.
    pub fn reload(&self, change: impl FnOnce()) -> bool {
        let before = self.logged("reloaded").len();
        change();
        eventually(|| self.logged("reloaded").len() > before);
        self.logged("reloaded")[before]["succeeded"] == true
    }

    /// A whole HTTP response. The server needs `--metrics-addr 127.0.0.1:0`.
    pub fn get(&self, path: &str) -> String {
        eventually(|| !self.logged("serving metrics").is_empty());
        let mut stream =
            TcpStream::connect(self.logged("serving metrics")[0]["address"].as_str().unwrap())
                .unwrap();
        stream
            .write_all(format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n").as_bytes())
            .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// 0 for a series that does not exist yet.
    pub fn metric(&self, series: &str) -> f64 {
        let page = self.get("/metrics");
        let value = page
            .lines()
            .find_map(|line| line.strip_prefix("vetbox_")?.strip_prefix(series)?.strip_prefix(' '));
        value.map_or(0.0, |value| value.parse().unwrap())
    }

    pub fn guest_memory(&self) -> f64 {
        self.metric(r#"memory_in_use_bytes{share="guests"}"#)
    }

    /// A line of `/proc/PID/status`, such as `VmRSS`, in MiB.
    pub fn mebibytes(&self, name: &str) -> f64 {
        mebibytes(&self.process.id().to_string(), name).unwrap()
    }

    /// The resident memory of the server and its compiler together, in MiB.
    pub fn family_mebibytes(&self) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process.id())).unwrap();
        let children: String = threads
            .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("children")).ok())
            .collect();
        // Between its fork and its exec, a child shows its parent's memory as its own.
        let compilers = children.split_whitespace().filter(|child| {
            fs::read_to_string(format!("/proc/{child}/cmdline"))
                .is_ok_and(|line| line.contains(vetbox::sandbox::WORKER_COMMAND))
        });
        self.mebibytes("VmRSS")
            + compilers.filter_map(|child| mebibytes(child, "RssAnon")).sum::<f64>()
    }

    pub fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.process.id())).unwrap().count()
    }
}

fn mebibytes(process: &str, name: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().nth(1)?;
    Some(kibibytes.parse::<f64>().ok()? / 1024.0)
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}
