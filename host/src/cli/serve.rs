//! `vetbox serve`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tracing::level_filters::LevelFilter;

use super::logging;
use super::options::{PluginOptions, SOCKET_VARIABLE, SandboxOptions, milliseconds};
use crate::budget::{self, DEFAULT_BUDGET};
use crate::dispatch::Unmatched;
use crate::server::{self, Options};
use crate::size::Size;

const EXAMPLES: &str = "\
Examples:
  vetbox serve --validate-socket /var/run/haptic-validators/spoa-hub.sock
  vetbox serve --validate-socket v.sock --plugins ./plugins --metrics-addr 127.0.0.1:9102";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The Unix socket to listen on
    #[arg(long, value_name = "PATH", env = SOCKET_VARIABLE)]
    validate_socket: PathBuf,
    /// What happens to a file that no plugin checks
    #[arg(long, value_enum, env = "VETBOX_UNMATCHED", default_value = "error")]
    unmatched: Unmatched,
    /// A folder whose files join every request's data files, under their absolute paths; may be repeated
    #[arg(long, value_name = "DIR", env = "VETBOX_DATA", value_delimiter = ':')]
    data: Vec<PathBuf>,
    /// The memory for the whole process [default: the cgroup's limit, or 256MiB]
    #[arg(long, value_name = "SIZE", env = "VETBOX_MEMORY_BUDGET")]
    memory_budget: Option<Size>,
    /// Serve /metrics and /healthz on this IP:PORT, or :PORT for every address
    #[arg(long, value_name = "ADDR", env = "VETBOX_METRICS_ADDR", value_parser = address)]
    metrics_addr: Option<SocketAddr>,
    /// Close a connection after this long without a request
    #[arg(long, value_name = "MS", env = "VETBOX_IDLE_TIMEOUT_MS", default_value_t = 60_000, value_parser = milliseconds())]
    idle_timeout_ms: u64,
    /// Close a connection that takes longer than this to send or receive one frame
    #[arg(long, value_name = "MS", env = "VETBOX_FRAME_TIMEOUT_MS", default_value_t = 5000, value_parser = milliseconds())]
    frame_timeout_ms: u64,
    /// error, warn, info, debug or trace; only trace shows plugins' own output, which may quote files
    #[arg(long, value_name = "LEVEL", env = "VETBOX_LOG_LEVEL", default_value = "info")]
    log_level: LevelFilter,
    /// Ignored; HAPTIC's chart passes it
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    plugins: PluginOptions,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

pub fn run(args: Args) -> ExitCode {
    let _log = logging::for_servers(args.log_level);
    if let Some(config) = &args.config {
        tracing::info!(config = %config.display(), "ignoring --config: vetbox needs nothing from the hub's own file");
    }
    match options(args).and_then(server::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(error = format!("{error:#}"), "cannot serve");
            ExitCode::from(2)
        }
    }
}

fn options(args: Args) -> Result<Options> {
    let sources = args.plugins.sources();
    Ok(Options {
        socket: args.validate_socket,
        code_store: args.sandbox.code_store(&sources)?,
        sources,
        data: args.data,
        limits: args.sandbox.limits(),
        unmatched: args.unmatched,
        memory_budget: args
            .memory_budget
            .map(|size| size.0)
            .or_else(budget::cgroup_limit)
            .unwrap_or(DEFAULT_BUDGET),
        idle_timeout: Duration::from_millis(args.idle_timeout_ms),
        frame_timeout: Duration::from_millis(args.frame_timeout_ms),
        metrics_address: args.metrics_addr,
    })
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let full = match text.split_once(':') {
        Some(("", port)) => format!("0.0.0.0:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        _ => text.to_owned(),
    };
    full.parse().map_err(|_| "write an IP address and a port, such as 127.0.0.1:9102")
}
