//! Frames, protocol errors and connections.

use std::net::Shutdown;

use serde_json::json;

use crate::support::{Site, frame, request};
use crate::{VALID, framing};

const MAX_FRAME: usize = 8 << 20;

#[test]
fn a_reply_has_exactly_the_protocols_shape() {
    let site = Site::scripted();
    let reply = site.serve("").connect().ask(&request(&[("x.a", "warning w\nhelp try this")], &[]));
    assert_eq!(
        reply,
        json!({
            "protocol_version": 1,
            "result": "error",
            "warnings": [{ "path": "x.a", "line": 1, "column": 9, "message": "w [test/warning]" }],
            "errors": [{ "path": "x.a", "line": 2, "column": 6, "message": "wrong; try this [test/error]" }],
        })
    );
}

#[test]
fn bad_requests_are_named_and_leave_the_connection_open() {
    let site = Site::scripted();
    let server = site.serve("");
    let mut connection = server.connect();
    let with_files = |files: &str| format!(r#"{{"protocol_version":1,"files":[{files}]}}"#);
    let not_json = "request body is not valid JSON: ";
    for (body, start) in [
        (String::new(), not_json),
        ("[1,[]]".to_owned(), not_json),
        (with_files(r#"["a","b"]"#), not_json),
        (with_files(r#"{"path":"a","content":"","kind":null}"#), not_json),
        (with_files(r#"{"path":"a","content":"","kind":"Data"}"#), not_json),
        (
            r#"{"protocol_version":2,"files":7}"#.to_owned(),
            "protocol version 2 not supported (max: 1)",
        ),
        (r#"{"files":[]}"#.to_owned(), "missing required field 'protocol_version'"),
        (r#"{"protocol_version":1}"#.to_owned(), "missing required field 'files'"),
        (with_files(r#"{"content":""}"#), "missing required field 'path'"),
        (with_files(r#"{"path":""}"#), "missing required field 'content'"),
        (with_files(""), "'files' array must be non-empty"),
        (
            with_files(&vec![r#"{"path":"","content":""}"#; 65_537].join(",")),
            "'files' array exceeds maximum length of 65536",
        ),
        (
            request(&[(&"a".repeat(4097), "")], &[]).to_string(),
            "a 'path' or 'staged_root' exceeds maximum size of 4096",
        ),
    ] {
        let found = connection.write(&frame(body)).findings();
        assert!(
            found.len() == 1 && found[0].starts_with(&format!("error :0:0 {start}")),
            "{start}: {found:?}"
        );
    }
    assert_eq!(connection.send(&request(&[("x.a", "")], &[])).findings(), VALID);
}

#[test]
fn the_frame_limit_is_exact() {
    let site = Site::scripted();
    let server = site.serve("");
    let mut connection = server.connect();
    let mut body = request(&[("x.a", "")], &[]).to_string().into_bytes();
    body.resize(MAX_FRAME, b' ');
    assert_eq!(connection.write(&frame(body)).findings(), VALID);
    connection.write(&(MAX_FRAME as u32 + 1).to_be_bytes());
    assert_eq!(
        connection.findings(),
        ["error :0:0 request frame exceeds maximum size of 8388608 bytes"]
    );
    assert!(connection.closes());
}

#[test]
fn requests_sent_together_are_answered_in_order_even_after_a_half_close() {
    let site = Site::scripted();
    let server = site.serve("");
    let mut connection = server.connect();
    connection
        .send(&request(&[("x.a", "count 100000000\nerror 1")], &[]))
        .send(&request(&[("x.a", "error 2")], &[]));
    connection.0.shutdown(Shutdown::Write).unwrap();
    assert_eq!(connection.findings(), ["error x.a:2:7 1 [test/error]"]);
    assert_eq!(connection.findings(), ["error x.a:1:7 2 [test/error]"]);
}

#[test]
fn an_idle_connection_is_closed() {
    let site = Site::new();
    assert!(site.serve("--idle-timeout-ms 50").connect().closes());
}

#[test]
fn a_half_sent_frame_is_closed_without_a_reply() {
    let site = Site::new();
    let server = site.serve("--frame-timeout-ms 50 --idle-timeout-ms 3600000");
    assert!(server.connect().write(&[0, 0]).closes());
    assert!(server.connect().write(&[0, 0, 0, 9, b'{']).closes());
}

#[test]
fn seeded_mutations_of_requests_never_break_the_decoder() {
    let mut random = fastrand::Rng::with_seed(20);
    let sound = json!({ "staged_root": "/é", "protocol_version": 1, "x": [1.5, null], "files": [
        { "path": "a", "content": "\u{1f600}\n\"" }, { "path": "b", "content": "", "kind": "data" },
    ]});
    let mut decoded = 0;
    for _ in 0..20_000 {
        let mut body = sound.to_string().into_bytes();
        for _ in 0..random.usize(..3) {
            let at = random.usize(..body.len());
            match random.u8(..4) {
                0 => body[at] = random.u8(..),
                1 => body.insert(at, *random.choice(b"{}[]\",:\\0 ").unwrap()),
                2 => drop(body.drain(at..(at + random.usize(..20)).min(body.len() - 1))),
                _ => body.extend_from_within(at..),
            }
        }
        let mut stream = [frame(&body), frame(&body)].concat();
        if random.bool() {
            let at = random.usize(..stream.len());
            stream[at] = random.u8(..);
        }
        decoded += framing::check_stream(&stream, random.usize(1..64));
    }
    assert!(
        (5000..35_000).contains(&decoded),
        "{decoded} of 40,000 decoded, which tests too little"
    );
}
