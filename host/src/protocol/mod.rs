//! HAPTIC's wire protocol, version 1: frames and JSON. It knows neither sockets nor Wasm.

mod reply;
mod request;

use std::fmt;

use serde::Serialize;

pub use reply::{Diagnostic, Reply};
pub use request::{MAX_FILES, MAX_PATH_BYTES, decode_request, encode_request};

pub const VERSION: i64 = 1;
pub const HEADER_SIZE: usize = 4;
pub const MAX_FRAME_SIZE: usize = 8 << 20;
/// Decoding needs the frame, the parser's scratch copy of a string, and the result.
pub const DECODING_FACTOR: usize = 3;

/// A fault in a request, or a lack of time, rather than a verdict on its files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProtocolError {
    FrameTooLarge,
    NotJson(String),
    UnsupportedVersion(i64),
    MissingField(&'static str),
    NoFiles,
    TooManyFiles,
    PathTooLong,
    TimedOut { timeout_ms: u64 },
}

impl fmt::Display for ProtocolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FrameTooLarge => {
                write!(f, "request frame exceeds maximum size of {MAX_FRAME_SIZE} bytes")
            }
            Self::NotJson(reason) => write!(f, "request body is not valid JSON: {reason}"),
            Self::UnsupportedVersion(version) => {
                write!(f, "protocol version {version} not supported (max: {VERSION})")
            }
            Self::MissingField(name) => write!(f, "missing required field '{name}'"),
            Self::NoFiles => f.write_str("'files' array must be non-empty"),
            Self::TooManyFiles => write!(
                f,
                "'files' array exceeds maximum length of {MAX_FILES}; send several requests"
            ),
            Self::PathTooLong => write!(
                f,
                "a 'path' or 'staged_root' exceeds maximum size of {MAX_PATH_BYTES} bytes"
            ),
            // The controller tells "unavailable" from a verdict by exactly these words.
            Self::TimedOut { timeout_ms } => write!(f, "validation timed out after {timeout_ms}ms"),
        }
    }
}

impl std::error::Error for ProtocolError {}

/// The length of the body that follows a header.
pub fn body_length(header: [u8; HEADER_SIZE]) -> Result<usize, ProtocolError> {
    Some(u32::from_be_bytes(header) as usize)
        .filter(|&length| length <= MAX_FRAME_SIZE)
        .ok_or(ProtocolError::FrameTooLarge)
}

fn to_frame(body: &impl Serialize) -> Vec<u8> {
    let mut frame = Vec::with_capacity(256);
    frame.extend([0; HEADER_SIZE]);
    serde_json::to_writer(&mut frame, body)
        .expect("structs of strings and numbers serialise into memory");
    let length = u32::try_from(frame.len() - HEADER_SIZE).unwrap_or(u32::MAX);
    frame[..HEADER_SIZE].copy_from_slice(&length.to_be_bytes());
    frame
}
