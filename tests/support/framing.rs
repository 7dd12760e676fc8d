//! What must hold for any bytes that a client sends. The property test and the fuzzer share it.

use std::time::Duration;

use serde_json::Value;
use tokio::io::BufReader;
use tokio::runtime::{Builder, Runtime};
use vetbox::budget::Pool;
use vetbox::protocol::{MAX_FRAME_SIZE, ProtocolError, decode_request, encode_request};
use vetbox::request::Request;
use vetbox::server::frame::{FrameError, read_frame};

thread_local! {
    static RUNTIME: Runtime = Builder::new_current_thread().enable_time().build().unwrap();
}

/// Reads `stream` as a connection would, through a buffer of `piece` bytes. Returns how many requests decoded.
pub fn check_stream(stream: &[u8], piece: usize) -> usize {
    let pool = Pool::new(1 << 30);
    let (mut reader, mut rest, mut decoded) = (BufReader::with_capacity(piece, stream), stream, 0);
    loop {
        let patience = Duration::from_secs(60);
        let read = RUNTIME.with(|runtime| {
            runtime.block_on(read_frame(&mut reader, &pool, patience, tokio::time::Instant::now()))
        });
        let expected =
            rest.split_first_chunk().ok_or(FrameError::Unfinished).and_then(|(header, rest)| {
                match u32::from_be_bytes(*header) as usize {
                    length if length > MAX_FRAME_SIZE => Err(FrameError::TooLarge),
                    length => rest.split_at_checked(length).ok_or(FrameError::Unfinished),
                }
            });
        match (read, expected) {
            (Ok(frame), Ok((body, after))) => {
                assert_eq!(frame.body, body);
                decoded += usize::from(check_body(body));
                rest = after;
            }
            (read, expected) => {
                assert_eq!(read.err(), expected.err());
                assert_eq!(pool.held(), 0, "a frame kept its memory");
                return decoded;
            }
        }
    }
}

fn check_body(body: &[u8]) -> bool {
    let request = match decode_request(body) {
        Ok(request) => request,
        Err(error) => {
            let message = error.to_string();
            assert!(message.len() < 400 && !message.contains(char::is_control), "{message:?}");
            assert!(!matches!(
                error,
                ProtocolError::TimedOut { .. } | ProtocolError::FrameTooLarge
            ));
            return false;
        }
    };
    // A parser that keeps everything is stricter about fields that ours skips, so it may refuse.
    if let Ok(value) = serde_json::from_slice::<Value>(body) {
        assert_eq!(value["protocol_version"], 1);
        let files = value["files"].as_array().unwrap();
        let of_kind = |data: bool| {
            let files = files.iter().filter(move |file| (file["kind"] == "data") == data);
            files
                .map(|file| (file["path"].as_str().unwrap(), file["content"].as_str().unwrap()))
                .collect()
        };
        assert_eq!(contents(&request), [of_kind(false), of_kind(true)] as [Vec<_>; 2]);
    }
    let again = decode_request(&encode_request(&request).unwrap()[4..]).unwrap();
    assert_eq!((contents(&again), &again.staged_root), (contents(&request), &request.staged_root));
    true
}

fn contents(request: &Request) -> [Vec<(&str, &str)>; 2] {
    [&request.files, &request.data]
        .map(|files| files.iter().map(|file| (file.path(), file.content())).collect())
}
