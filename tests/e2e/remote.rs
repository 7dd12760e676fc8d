//! `vetbox check --socket`.

use std::os::unix::net::UnixListener;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::check::{check, strings};
use crate::support::{Connection, Site, frame};

/// Another implementation, which gives `reply` once on each connection and then closes it.
fn mock(site: &Site, reply: &'static str) -> &'static AtomicUsize {
    let (listener, answered) = (
        UnixListener::bind(site.path("mock.sock")).unwrap(),
        &*Box::leak(Box::<AtomicUsize>::default()),
    );
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut connection = Connection(stream.unwrap());
            assert_eq!(connection.receive()["protocol_version"], 1);
            answered.fetch_add(1, Relaxed);
            connection.write(&frame(reply));
        }
    });
    answered
}

#[test]
fn our_own_server_gives_the_local_result() {
    let site = Site::scripted();
    site.write("in/1.a", "needs 2.a\nwarning w")
        .write("in/2.a", "error e")
        .write("in/3.a", "refuse r")
        .write("in/notes", "");
    let _server = site.serve("");
    let expected = (2, [2, 1, 1], strings(["in/1.a:2:9 w", "in/3.a:0:0 validator a failed: r"]));
    assert_eq!(check(&site, "in --ignore test/error"), expected);
    assert_eq!(check(&site, "in --ignore test/error --socket v.sock"), expected);
    assert_eq!(check(site.write("ssl/x.a", ""), "ssl/x.a --socket v.sock").0, 2);
}

#[test]
fn a_closed_connection_is_retried() {
    let site = Site::new();
    (0..20).for_each(|n| _ = site.write(&format!("in/{n}"), ""));
    let answered = mock(&site, r#"{"protocol_version":1,"result":"valid","errors":null}"#);
    assert_eq!(check(&site, "in --socket mock.sock"), (0, [20, 0, 0], vec![]));
    assert_eq!(answered.load(Relaxed), 20);
}

#[test]
fn a_validator_that_gives_no_verdict_is_not_a_pass() {
    let timeout = r#"{"protocol_version":1,"result":"error","errors":[{"message":"validation timed out after 5s"}]}"#;
    let contradiction = r#"{"protocol_version":1,"result":"error","errors":[]}"#;
    for (reply, complaint) in
        [(timeout, "validation timed out"), (contradiction, "contradicts"), ("{", "malformed")]
    {
        let site = Site::new();
        mock(&site, reply);
        let ran = site.write("x", "").run("check x --socket mock.sock");
        assert!(
            ran.status == 2 && (ran.stdout.clone() + &ran.stderr).contains(complaint),
            "{ran:?}"
        );
    }
    let site = Site::new();
    let _mute = UnixListener::bind(site.path("mute.sock")).unwrap();
    let ran = site.write("x", "").run("check x --socket mute.sock --timeout-ms 50");
    assert!(ran.status == 2 && ran.stderr.contains("no reply within 50ms"), "{ran:?}");
}
