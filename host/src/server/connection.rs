//! One client: its requests in order, and its replies.

use std::sync::Arc;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::{Instant, sleep, timeout};

use super::frame::{Frame, FrameError, read_frame};
use super::{Phase, Server};
use crate::dispatch::{self, Verdict};
use crate::protocol::{self, ProtocolError, Reply};

/// Larger frames are decoded, routed and hashed off the socket's thread.
const MAX_INLINE_FRAME: usize = 64 << 10;
const HANG_UP_POLL: Duration = Duration::from_millis(10);

pub async fn serve(stream: UnixStream, server: Arc<Server>) {
    let mut stream = BufReader::new(stream);
    let mut phase = server.phase.subscribe();
    loop {
        let has_request = tokio::select! {
            biased;
            bytes = stream.fill_buf() => bytes.is_ok_and(|bytes| !bytes.is_empty()),
            _ = phase.wait_for(|phase| *phase == Phase::Stopping) => has_unread_bytes(stream.get_ref()),
            () = server.crowded.notified() => has_unread_bytes(stream.get_ref()),
            () = sleep(server.options.idle_timeout) => has_unread_bytes(stream.get_ref()),
        };
        if !has_request
            || !serve_request(&mut stream, &server).await
            || *phase.borrow() == Phase::Stopping
        {
            return;
        }
    }
}

/// Returns whether the connection stays open.
async fn serve_request(stream: &mut BufReader<UnixStream>, server: &Arc<Server>) -> bool {
    let (started, options) = (Instant::now(), &server.options);
    let count = |outcome: &str| {
        tracing::debug!(outcome, micros = started.elapsed().as_micros() as u64, "request ended");
        server.metrics.iter().for_each(|metrics| metrics.request(outcome, started.elapsed()));
    };
    let deadline = dispatch::deadline(started, options.limits.time);
    let answer =
        match read_frame(stream, &server.budget.frames, options.frame_timeout, deadline).await {
            Ok(frame) => tokio::select! {
                biased;
                answer = answer(server, frame, started) => Some(answer),
                () = hang_up(stream.get_ref()) => None,
            },
            Err(FrameError::TooLarge) => Some(Err(ProtocolError::FrameTooLarge)),
            Err(FrameError::NoRoom) => {
                tracing::warn!("a request timed out waiting for memory");
                Some(Err(timed_out(server)))
            }
            Err(FrameError::Unfinished) => None,
        };
    let Some(answer) = answer else {
        count("abandoned");
        return false;
    };
    let (outcome, stays_open) = match &answer {
        Ok(reply) => (reply.implied_result(), true),
        Err(ProtocolError::TimedOut { .. }) => ("timeout", false),
        Err(error) => ("bad_request", *error != ProtocolError::FrameTooLarge),
    };
    count(outcome);
    let frame = answer.unwrap_or_else(|error| Reply::from_error(&error)).to_frame();
    matches!(timeout(options.frame_timeout, stream.get_mut().write_all(&frame)).await, Ok(Ok(())))
        && stays_open
}

async fn answer(
    server: &Arc<Server>,
    frame: Frame,
    started: Instant,
) -> Result<Reply, ProtocolError> {
    if frame.body.len() <= MAX_INLINE_FRAME {
        return decide(server, frame, started).await;
    }
    let shared = server.clone();
    let work = async move { decide(&shared, frame, started).await };
    server.scheduler.start_elsewhere(work).await.unwrap_or_else(|| Err(timed_out(server)))
}

async fn decide(server: &Server, frame: Frame, started: Instant) -> Result<Reply, ProtocolError> {
    let Frame { body, mut memory } = frame;
    let request = protocol::decode_request(&body)?;
    drop(body);
    memory.settle(request.weight());
    match server.dispatcher.dispatch(request, memory, started).await {
        Verdict::Findings(findings) => Ok(Reply::from_findings(findings)),
        Verdict::TimedOut => Err(timed_out(server)),
    }
}

fn timed_out(server: &Server) -> ProtocolError {
    ProtocolError::TimedOut { timeout_ms: server.options.limits.time.as_millis() as u64 }
}

/// Ends when the client has closed both directions. One that only stopped sending still wants its reply.
async fn hang_up(stream: &UnixStream) {
    loop {
        sleep(HANG_UP_POLL).await;
        if events(stream).intersects(PollFlags::HUP | PollFlags::ERR) {
            return;
        }
    }
}

fn has_unread_bytes(stream: &UnixStream) -> bool {
    events(stream) == PollFlags::IN
}

/// Asks the kernel, as tokio's view of a socket can be a moment behind.
fn events(stream: &UnixStream) -> PollFlags {
    let mut watched = [PollFd::new(stream, PollFlags::IN)];
    poll(&mut watched, Some(&Timespec::default()))
        .map_or(PollFlags::empty(), |_| watched[0].revents())
}
