//! Reads one frame, drawing on the memory budget only for bytes that have arrived.

use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::{Duration, Instant, timeout_at};

use crate::budget::{Lease, Pool};
use crate::protocol::{self, DECODING_FACTOR, HEADER_SIZE};

/// The first allocation for a body. Later ones double, so a stalled client holds at most twice what it sent.
const FIRST_CHUNK: usize = 8 << 10;

#[derive(Debug)]
pub struct Frame {
    pub body: Vec<u8>,
    /// Enough to decode the body.
    pub memory: Lease,
}

#[derive(Debug, PartialEq, Eq)]
pub enum FrameError {
    /// The client hung up or stalled inside the frame.
    Unfinished,
    TooLarge,
    /// The budget had no room for the frame before `deadline`.
    NoRoom,
}

/// The client has `patience` to send the frame, not counting the time that we wait for memory.
pub async fn read_frame(
    stream: &mut (impl AsyncRead + Unpin),
    pool: &Arc<Pool>,
    patience: Duration,
    deadline: Instant,
) -> Result<Frame, FrameError> {
    let mut give_up = Instant::now() + patience;
    let mut header = [0; HEADER_SIZE];
    fill(stream, &mut header, give_up).await?;
    let length = protocol::body_length(header).map_err(|_| FrameError::TooLarge)?;

    let (mut body, mut memory) = (Vec::new(), pool.lease(None, DECODING_FACTOR * length));
    loop {
        let filled = body.len();
        let next = (2 * filled).max(FIRST_CHUNK).min(length);
        let needed = if filled == length { DECODING_FACTOR * length } else { next };
        if !memory.try_grow_to(needed) {
            let waiting_since = Instant::now();
            timeout_at(deadline, memory.grow_to(needed)).await.map_err(|_| FrameError::NoRoom)?;
            give_up += waiting_since.elapsed();
        }
        if filled == length {
            return Ok(Frame { body, memory });
        }
        body.reserve_exact(next - filled);
        body.resize(next, 0);
        fill(stream, &mut body[filled..], give_up).await?;
    }
}

async fn fill(
    stream: &mut (impl AsyncRead + Unpin),
    buffer: &mut [u8],
    give_up: Instant,
) -> Result<(), FrameError> {
    match timeout_at(give_up, stream.read_exact(buffer)).await {
        Ok(Ok(_)) => Ok(()),
        _ => Err(FrameError::Unfinished),
    }
}
