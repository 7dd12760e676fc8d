//! Starting, stopping, probing and logging.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;

use rustix::process::Signal;

use crate::support::{Server, Site, VETBOX, eventually, frame, request};
use crate::{METRICS, VALID};

#[test]
fn a_stale_socket_is_replaced_and_a_live_one_refused() {
    let site = Site::scripted();
    drop(UnixListener::bind(site.path("v.sock")).unwrap());
    let server = site.serve("");
    let second = site.run("serve --validate-socket v.sock");
    assert!(
        second.status == 2 && second.stderr.contains("another server is already listening"),
        "{second:?}"
    );
    assert_eq!(server.check("x.a", ""), VALID);
}

#[test]
fn a_path_that_is_not_a_socket_is_left_alone() {
    let site = Site::new();
    let ran = site.write("precious", "keep").run("--validate-socket precious");
    assert!(
        ran.status == 2 && ran.stderr.contains("precious exists and is not a socket"),
        "{ran:?}"
    );
    assert_eq!(fs::read_to_string(site.path("precious")).unwrap(), "keep");
    assert!(
        site.run("--validate-socket absent/v.sock").stderr.contains("its folder does not exist")
    );
}

#[test]
fn sigterm_finishes_what_is_in_flight_and_cleans_up() {
    let site = Site::scripted();
    let mut server = site.serve(&format!("{METRICS} --timeout-ms 60000 --frame-timeout-ms 60000"));
    let (mut idle, mut running, mut arriving) =
        (server.connect(), server.connect(), server.connect());
    let late = frame(request(&[("x.a", "error late")], &[]).to_string());
    arriving.write(&late[..10]);
    running.send(&request(&[("x.a", "count 1000000000\nerror slow")], &[]));

    server.signal(Signal::TERM);
    eventually(|| !server.socket.exists());
    assert!(idle.closes());
    assert!(server.get("/healthz").starts_with("HTTP/1.1 503"));
    assert_eq!(arriving.write(&late[10..]).findings(), ["error x.a:1:7 late [test/error]"]);
    assert_eq!(running.findings(), ["error x.a:2:7 slow [test/error]"]);
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

#[test]
fn probe_makes_a_round_trip() {
    let site = Site::new();
    assert_eq!(site.run("probe --validate-socket v.sock").status, 1);
    let _server = site.serve("--config /etc/haproxy-spoa-hub/config.toml");
    assert_eq!(site.run("probe --validate-socket v.sock").status, 0);

    let _mute = UnixListener::bind(site.path("mute.sock")).unwrap();
    let ran = site.run("probe --validate-socket mute.sock --timeout-ms 50");
    assert!(ran.status == 1 && ran.stderr.contains("no reply within 50ms"), "{ran:?}");
}

#[test]
fn logs_name_a_failing_plugin_but_hold_no_file_contents() {
    let site = Site::scripted();
    let server = site.serve("--log-level debug");
    for content in ["error hunter2", "log hunter2", "refuse hunter2", "panic hunter2"] {
        server.check("x.a", content);
    }
    server.connect().write(&frame(r#"{"protocol_version":"hunter2"}"#)).receive();
    eventually(|| server.logged("request ended").len() == 5);
    assert_eq!(server.logged("validator failed")[0]["plugin"], "a");
    assert!(!server.log().contains("hunter2"));
}

#[test]
fn metrics_count_what_happened() {
    let site = Site::scripted();
    let server = site.serve(METRICS);
    for content in ["", "", "error e", "panic p"] {
        server.check("x.a", content);
    }
    assert!(server.reload(|| server.signal(Signal::HUP)));
    assert!(server.get("/healthz").starts_with("HTTP/1.1 200"));
    assert!(server.get("/other").starts_with("HTTP/1.1 404"));
    for (series, expected) in [
        (r#"requests_total{outcome="valid"}"#, 2.0),
        (r#"requests_total{outcome="error"}"#, 2.0),
        ("request_duration_seconds_count", 4.0),
        (r#"plugin_calls_total{plugin="a",outcome="crashed"}"#, 1.0),
        (r#"plugin_duration_seconds_count{plugin="a"}"#, 3.0),
        (r#"plugin_fuel_count{plugin="a"}"#, 3.0),
        (r#"plugin_memory_bytes_count{plugin="a"}"#, 3.0),
        (r#"cache_lookups_total{plugin="a",result="hit"}"#, 1.0),
        (r#"reloads_total{result="success"}"#, 1.0),
        (r#"plugin_loaded{plugin="a"}"#, 1.0),
    ] {
        assert_eq!(server.metric(series), expected, "{series}");
    }
}

#[test]
fn serves_without_privileges_or_a_home_and_in_a_small_address_space() {
    let site = Site::scripted();
    fs::copy(VETBOX, site.path("vetbox")).unwrap();
    fs::set_permissions(site.path(""), fs::Permissions::from_mode(0o777)).unwrap();
    let mut command = site.command("/bin/sh");
    command.args(["-c", r#"ulimit -v 2097152 && exec ./vetbox "$@""#, "sh"]);
    command.env_remove("VETBOX_CACHE_DIR").env("HOME", "/dev/null");
    if rustix::process::geteuid().is_root() {
        command.uid(65532).gid(65532);
    }
    let server = Server::start(&site, &mut command);
    assert_eq!(server.check("x.a", "take 80\nerror e"), ["error x.a:2:7 e [test/error]"]);
    assert_eq!(
        server.check("x.a", "allocate"),
        ["error x.a:0:0 validator a failed: it ran out of memory (limit: 96 MiB)"]
    );
}
