//! Where log lines go.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use tracing::level_filters::LevelFilter;

/// Lines beyond this many unwritten ones are dropped.
const BACKLOG: usize = 256;
const FLUSH_TIME: Duration = Duration::from_secs(1);

/// Warnings as plain lines, for the commands other than `serve`.
pub fn for_people() {
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(LevelFilter::WARN)
        .without_time()
        .with_target(false);
    // A program that embeds vetbox may have a subscriber already.
    subscriber.with_writer(io::stderr).try_init().ok();
}

/// JSON lines on standard error, written by a thread of their own: a log that nobody reads must
/// not stall the socket. Dropping the result waits a moment for the last lines.
pub fn for_servers(level: LevelFilter) -> Flush {
    let (sender, lines) = mpsc::sync_channel(BACKLOG);
    let (done, flushed) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        while let Ok(Some(line)) = lines.recv() {
            io::stderr().write_all(&Vec::from(line)).ok();
        }
        drop(done);
    });
    let queue = Queue(sender);
    let writer = queue.clone();
    let subscriber = tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_max_level(level)
        .with_target(false);
    subscriber.with_writer(move || writer.clone()).try_init().ok();
    Flush { queue, flushed }
}

/// `None` ends the log.
#[derive(Clone)]
struct Queue(SyncSender<Option<Box<[u8]>>>);

impl Write for Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.0.try_send(Some(line.into())).ok();
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Flush {
    queue: Queue,
    flushed: mpsc::Receiver<()>,
}

impl Drop for Flush {
    fn drop(&mut self) {
        self.queue.0.try_send(None).ok();
        self.flushed.recv_timeout(FLUSH_TIME).ok();
    }
}
