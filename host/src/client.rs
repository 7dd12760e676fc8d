//! A client for any validator that speaks HAPTIC's protocol, behaving as the controller does.

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::sync::Semaphore;

use crate::protocol::{self, HEADER_SIZE, VERSION};
pub use crate::protocol::{Diagnostic, Reply};
pub use crate::request::{Request, SourceFile};

/// A bounded pool of connections to one socket.
#[derive(Debug)]
pub struct Client {
    socket: PathBuf,
    timeout: Duration,
    turns: Semaphore,
    idle: Mutex<Vec<UnixStream>>,
}

impl Client {
    /// `timeout` bounds each call, with its wait for a connection.
    pub fn new(socket: impl Into<PathBuf>, max_connections: usize, timeout: Duration) -> Self {
        Self {
            socket: socket.into(),
            timeout,
            turns: Semaphore::new(max_connections),
            idle: Mutex::default(),
        }
    }

    /// Asks for a verdict. If a reused connection turns out to be closed, it tries once more.
    pub async fn validate(&self, request: &Request) -> Result<Reply> {
        let frame = protocol::encode_request(request)?;
        let body = tokio::time::timeout(self.timeout, self.exchange(&frame))
            .await
            .unwrap_or_else(|_| {
                Err(io::Error::other(format!("no reply within {}ms", self.timeout.as_millis())))
            })
            .with_context(|| {
                format!("the validator at {} is unavailable", self.socket.display())
            })?;
        let reply: Reply = serde_json::from_slice(&body)
            .map_err(|error| anyhow!("the reply is malformed: {error}"))?;
        ensure!(
            reply.protocol_version == VERSION,
            "the reply is of protocol version {}",
            reply.protocol_version
        );
        ensure!(
            reply.result == reply.implied_result(),
            "the reply's result {:?} contradicts its findings",
            reply.result
        );
        Ok(reply)
    }

    async fn exchange(&self, frame: &[u8]) -> io::Result<Vec<u8>> {
        let _turn = self.turns.acquire().await.map_err(io::Error::other)?;
        let reused = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        if let Some(stream) = reused {
            match self.round_trip(stream, frame).await {
                Err(error) if is_closed(&error) => {}
                result => return result,
            }
        }
        self.round_trip(UnixStream::connect(&self.socket).await?, frame).await
    }

    async fn round_trip(&self, mut stream: UnixStream, frame: &[u8]) -> io::Result<Vec<u8>> {
        stream.write_all(frame).await?;
        let mut header = [0; HEADER_SIZE];
        stream.read_exact(&mut header).await?;
        let length = protocol::body_length(header)
            .map_err(|_| io::Error::other("its reply is larger than a frame"))?;
        let mut body = vec![0; length];
        stream.read_exact(&mut body).await?;
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(stream);
        Ok(body)
    }
}

fn is_closed(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset
    )
}
