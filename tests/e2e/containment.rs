//! Each way in which a plugin can misbehave, with its exact reply.

use std::net::TcpListener;

use crate::support::{Server, Site, eventually, guests, request};
use crate::{LITTLE_FUEL, METRICS, NO_LIMIT, VALID};

const OUT_OF_FUEL: [&str; 1] = ["error :0:0 validation timed out after 60000ms"];
const TOO_MUCH: &str =
    "it handed over too much data (limits: 8 MiB for a report, 1 MiB for a call to the host)";

/// Serves `plugin` as `bad`, beside the scripted guest.
fn serve(plugin: Vec<u8>, flags: &str) -> (Site, Server) {
    let site = Site::scripted();
    let server = site.write("plugins/bad.wasm", plugin).serve(flags);
    (site, server)
}

fn rogue(flags: &str) -> (Site, Server) {
    serve(guests::rogue("*.bad"), flags)
}

/// The reply to `content`, after checking that the next request works.
fn reply(server: &Server, content: &str) -> Vec<String> {
    let found = server.ask(&request(&[("x.bad", content)], &[("big", &"x".repeat(1 << 20))]));
    assert_eq!(server.check("x.a", content.lines().count().to_string().as_str()), VALID);
    found
}

fn failed(cause: &str) -> [String; 1] {
    [format!("error x.bad:0:0 validator bad failed: {cause}")]
}

#[test]
fn a_panic_gives_its_message_and_place() {
    let (_site, server) = serve(guests::scripted("*.bad"), "");
    let source = include_str!("../guests/scripted/src/lib.rs");
    let line = 1 + source.lines().position(|line| line.contains("panic!")).unwrap();
    assert_eq!(
        reply(&server, "panic oh no"),
        failed(&format!("panicked at tests/guests/scripted/src/lib.rs:{line}:20: oh no"))
    );
    assert_eq!(reply(&server, "refuse no schema"), failed("no schema"));
}

#[test]
fn fuel_alone_stops_a_loop_at_the_same_count_twice() {
    let (_site, server) =
        serve(guests::scripted("*.bad"), &format!("{LITTLE_FUEL} --log-level debug"));
    // The paths differ, so the cache cannot answer.
    for path in ["1.bad", "2.bad"] {
        let mut connection = server.connect();
        assert_eq!(connection.send(&request(&[(path, "spin")], &[])).findings(), OUT_OF_FUEL);
        assert!(connection.closes());
        assert_eq!(server.check(path, "count 1000000"), VALID);
    }
    eventually(|| server.logged("call ended").len() == 4);
    let fuel: Vec<_> =
        server.logged("call ended").iter().map(|line| line["fuel"].as_u64().unwrap()).collect();
    assert_eq!((fuel[0], fuel[2], fuel[1]), (120_000_000, 120_000_000, fuel[3]));
    assert!(
        server
            .logged("validator failed")
            .iter()
            .all(|line| line["cause"] == "out_of_fuel" && line["plugin"] == "bad")
    );
}

#[test]
fn the_clock_stops_what_fuel_does_not() {
    let site = Site::new();
    site.write("plugins/a.wasm", guests::scripted("*.a"))
        .write("plugins/bad.wasm", guests::rogue("*.bad"));
    let server = site.serve(&format!("--timeout-ms 200 --fuel-per-ms 9000000000000 {METRICS}"));
    for (path, content) in [
        ("x.a", "spin"),
        ("x.bad", "sleep"),
        ("x.bad", "fill"),
        ("x.bad", "random"),
        ("x.bad", "log x"),
    ] {
        assert_eq!(
            server.check(path, content),
            ["error :0:0 validation timed out after 200ms"],
            "{content}"
        );
        eventually(|| server.guest_memory() == 0.0);
    }
}

#[test]
fn bulk_work_and_host_calls_cost_fuel() {
    let (_site, server) = rogue(LITTLE_FUEL);
    for content in ["fill", "read big", "log flood", "stderr flood"] {
        assert_eq!(reply(&server, content), OUT_OF_FUEL, "{content}");
    }
    eventually(|| server.logged("validator failed").len() == 4);
    assert!(server.logged("validator failed").iter().all(|line| line["cause"] == "out_of_fuel"));
    assert!(!server.log().contains("flood"));
}

#[test]
fn start_up_code_is_metered_too() {
    let (_site, server) = serve(guests::from_text("*.bad", "(loop (br 0))", ""), LITTLE_FUEL);
    assert_eq!(reply(&server, ""), OUT_OF_FUEL);
}

#[test]
fn memory_tables_and_the_stack_are_capped() {
    for (body, cause) in [
        (
            "(loop (drop (memory.grow (i32.const 1))) (br 0))",
            "it ran out of memory (limit: 96 MiB)",
        ),
        ("(drop (memory.grow (i32.const 65000)))", "it ran out of memory (limit: 96 MiB)"),
        (
            "(loop (drop (table.grow (ref.null func) (i32.const 999))) (br 0))",
            "it grew a table beyond 200000 elements",
        ),
        ("(call $recurse)", "it overflowed its stack"),
        ("(unreachable)", "wasm trap: wasm `unreachable` instruction executed"),
    ] {
        let (_site, server) = serve(guests::from_text("*.bad", "", body), "--timeout-ms 60000");
        assert_eq!(reply(&server, ""), failed(cause));
    }
}

#[test]
fn other_ways_to_die_are_named() {
    let (_site, server) = rogue("--timeout-ms 60000");
    for (content, cause) in [
        ("recurse", "it accessed memory out of bounds, perhaps by recursing too deeply"),
        ("resources", "it held more than 1024 resources"),
        ("exit", "it called exit with status 0"),
        ("explain my \x1b[1mfault", r"my \u{1b}[1mfault"),
        (
            "print-and-trap oops",
            "wasm trap: wasm `unreachable` instruction executed, after printing: oops",
        ),
        ("log-huge", TOO_MUCH),
    ] {
        assert_eq!(reply(&server, content), failed(cause));
    }
}

#[test]
fn bad_output_is_refused() {
    let (_site, server) = rogue("--timeout-ms 60000");
    let bad_code = |code| {
        format!(
            "it used the rule code '{code}'; a code is 1 to 100 letters, digits, '-', '_', '.' or '/', and none of vetbox's own"
        )
    };
    for (content, cause) in [
        ("many 200000", TOO_MUCH),
        ("many 5000000", "it ran out of memory (limit: 96 MiB)"),
        ("huge 50000000", "it ran out of memory (limit: 96 MiB)"),
        ("huge 9000000", TOO_MUCH),
        ("path /etc/other", "it named a path outside the request: '/etc/other'"),
        ("path ", "it named a path outside the request: ''"),
        ("decline big", "it named a path outside the request: 'big'"),
        ("say ", "it reported 'rogue/x' without a message"),
        ("code a b", &bad_code("a b")),
        ("code vetbox/unmatched", &bad_code("vetbox/unmatched")),
    ] {
        assert_eq!(reply(&server, content), failed(cause), "{content}");
    }
}

#[test]
fn messages_are_cut_short_and_made_printable() {
    let (_site, server) = rogue("");
    assert_eq!(
        reply(&server, "huge 1000000"),
        [format!("error x.bad:1:1 {}… [rogue/x]", "x".repeat(2000))]
    );
    assert_eq!(
        reply(&server, "say a\x1b[2J\nb\0\u{202e}"),
        [r"error x.bad:1:1 a\u{1b}[2J\nb\u{0}\u{202e} [rogue/x]"]
    );
}

#[test]
fn a_capped_reply_counts_the_rest_and_keeps_its_error() {
    let (_site, server) = rogue("--timeout-ms 60000");
    let found = reply(&server, "many 20000");
    assert_eq!(
        found[499..],
        [
            "error x.bad:500:1 e [rogue/x]",
            "error x.bad:0:0 19500 more errors left out of this reply [vetbox/too-many-findings]"
        ]
    );

    let found = reply(&server, "error-after-warnings 20000");
    assert_eq!(found[0], "error x.bad:20001:1 w [rogue/x]");
    assert_eq!(
        found[500..],
        ["warning x.bad:0:0 19501 more warnings left out of this reply [vetbox/too-many-findings]"]
    );
}

#[test]
fn files_sockets_and_environment_are_out_of_reach() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    // The server has variables, arguments, and a current folder with the test's files in it.
    let (_site, server) = rogue("");
    assert_eq!(
        reply(&server, &format!("escape {}", listener.local_addr().unwrap().port())),
        [
            "error x.bad:1:1 tcp false, udp false, names false, folders 0, variables 0, arguments 0, stdin false [rogue/x]"
        ]
    );
    assert!(listener.accept().is_err());
}

#[test]
fn calls_see_the_same_world_and_nothing_of_each_other() {
    let ((_site, server), (_other_site, other_server)) = (rogue(""), rogue(""));
    let first = reply(&server, "world\n1");
    assert!(
        first[0].starts_with("error x.bad:1:1 call 0, wall clock 946684800, monotonic 0, random"),
        "{first:?}"
    );
    assert_eq!(
        [reply(&server, "world\n2"), reply(&other_server, "world\n3")],
        [first.clone(), first]
    );
}

#[test]
fn others_are_served_while_one_plugin_spins_hogs_and_panics() {
    let (_site, server) = serve(guests::scripted("*.bad"), &format!("{NO_LIMIT} {METRICS}"));
    let mut stuck: Vec<_> = (0..40).map(|_| server.connect()).collect();
    for (n, connection) in stuck.iter_mut().enumerate() {
        connection.send(&request(&[(&format!("{n}.bad"), "take-and-spin 90")], &[]));
    }
    eventually(|| server.guest_memory() > f64::from(90 << 20));
    assert_eq!(server.check("x.a", "take 20\nerror e"), ["error x.a:2:7 e [test/error]"]);
    assert_eq!(server.check("x.a", "refuse r"), ["error x.a:0:0 validator a failed: r"]);

    // Work stops when its clients hang up.
    drop(stuck);
    eventually(|| server.guest_memory() == 0.0);
    assert_eq!(server.check("x.bad", "allocate"), failed("it ran out of memory (limit: 96 MiB)"));
}

#[test]
fn a_timeout_beside_another_plugins_errors_is_reported_with_them() {
    let (_site, server) = serve(guests::scripted("*.bad"), LITTLE_FUEL);
    assert_eq!(server.ask(&request(&[("x.a", "warning w"), ("x.bad", "spin")], &[])), OUT_OF_FUEL);
    assert_eq!(
        server.ask(&request(&[("x.a", "error e"), ("x.bad", "spin")], &[])),
        ["error x.a:1:7 e [test/error]", &failed("it ran out of fuel")[0]]
    );
}
