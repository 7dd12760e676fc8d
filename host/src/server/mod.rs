//! The sidecar: its start, its connections and its end.

mod connection;
pub mod frame;
mod http;
mod loader;
mod mounted;
mod socket;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::{TcpListener, UnixListener, UnixStream};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;

use crate::budget::Budget;
use crate::dispatch::{Dispatcher, Runner, Scheduler, Unmatched};
use crate::metrics::Metrics;
use crate::registry::Sources;
use crate::sandbox::{CodeStore, Limits, Sandbox, Workload};
use crate::size::Size;
use crate::system;
use loader::Loader;

const MAX_CONNECTIONS: u64 = 1024;
/// Left for plugins, compiled code, the compiler and the metrics endpoint.
const SPARE_DESCRIPTORS: u64 = 256;
/// The pause after a failed accept, which mostly means that descriptors ran out.
const ACCEPT_RETRY: Duration = Duration::from_millis(20);

pub struct Options {
    pub socket: PathBuf,
    pub sources: Sources,
    pub data: Vec<PathBuf>,
    pub code_store: CodeStore,
    /// For plugins whose operator file sets none. Their time is the request's timeout.
    pub limits: Limits,
    pub unmatched: Unmatched,
    pub memory_budget: usize,
    pub idle_timeout: Duration,
    pub frame_timeout: Duration,
    pub metrics_address: Option<SocketAddr>,
}

/// What all connections share.
struct Server {
    options: Options,
    dispatcher: Dispatcher,
    scheduler: Scheduler,
    budget: Arc<Budget>,
    metrics: Option<Arc<Metrics>>,
    phase: watch::Sender<Phase>,
    /// Asks the connection that has been idle longest to make room.
    crowded: Notify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    Stopping,
}

/// Serves until SIGTERM or SIGINT.
pub fn run(options: Options) -> Result<()> {
    system::keep_heap_small();
    let budget = Arc::new(Budget::new(options.memory_budget)?);
    let sandbox = Sandbox::new(Workload::Server, options.code_store.clone())?;
    let (scheduler, _threads) = Scheduler::start().context("cannot start threads")?;
    let metrics = options.metrics_address.map(|_| Arc::new(Metrics::new(budget.clone())));
    let runner = Runner::new(sandbox.slots(), &budget, scheduler.clone(), metrics.clone());
    let server = Arc::new(Server {
        dispatcher: Dispatcher::new(runner, options.unmatched),
        options,
        scheduler,
        budget,
        metrics,
        phase: watch::Sender::new(Phase::Starting),
        crowded: Notify::new(),
    });
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(serve(server, sandbox))
}

async fn serve(server: Arc<Server>, sandbox: Sandbox) -> Result<()> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let hangup = signal(SignalKind::hangup())?;
    let mut stop = std::pin::pin!(async {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    });

    // A stale socket goes first: a probe that only looks for the file must not see it while plugins compile.
    socket::clear(&server.options.socket)?;
    if let Some(address) = server.options.metrics_address {
        let listener = TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot serve metrics on {address}"))?;
        tracing::info!(address = %listener.local_addr()?, "serving metrics");
        tokio::spawn(http::serve(listener, server.clone()));
    }
    let loader = tokio::select! {
        loader = Loader::start(server.clone(), sandbox) => loader?,
        () = &mut stop => return Ok(()),
    };
    server.scheduler.spawn(loader.watch(hangup));

    let (listener, socket_file) = socket::bind(&server.options.socket)?;
    server.phase.send_replace(Phase::Serving);
    tracing::info!(socket = %server.options.socket.display(), memory_budget = %Size(server.budget.total), "listening");
    let mut connections = JoinSet::new();
    tokio::select! {
        () = accept(&listener, &server, &mut connections) => {}
        () = &mut stop => {}
    }

    tracing::info!("stopping");
    server.phase.send_replace(Phase::Stopping);
    drop(socket_file);
    // Clients that connected just now may have sent their request already.
    for stream in listener.into_std()?.incoming().map_while(Result::ok) {
        stream.set_nonblocking(true)?;
        connections.spawn(connection::serve(UnixStream::from_std(stream)?, server.clone()));
    }
    while connections.join_next().await.is_some() {}
    Ok(())
}

async fn accept(listener: &UnixListener, server: &Arc<Server>, connections: &mut JoinSet<()>) {
    let descriptors = system::allow_open_files(MAX_CONNECTIONS + SPARE_DESCRIPTORS);
    let limit = descriptors.saturating_sub(SPARE_DESCRIPTORS).max(descriptors / 2) as usize;
    loop {
        tokio::select! {
            Some(_) = connections.join_next() => {}
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => {
                    if connections.len() >= limit {
                        server.crowded.notify_one();
                        connections.join_next().await;
                    }
                    connections.spawn(connection::serve(stream, server.clone()));
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    tokio::time::sleep(ACCEPT_RETRY).await;
                }
            },
        }
        if let Some(metrics) = &server.metrics {
            metrics.connections.set(connections.len() as i64);
        }
    }
}
