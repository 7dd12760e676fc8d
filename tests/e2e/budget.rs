//! The memory budget, and clients that try to exhaust it.

use std::thread;

use crate::support::{Server, Site, eventually, frame, guests, request};
use crate::{METRICS, NO_LIMIT, VALID};

#[test]
fn work_waits_for_memory_instead_of_overrunning_it() {
    let site = Site::scripted();
    let server = site.write("plugins/b.wasm", guests::scripted("*.b")).serve(NO_LIMIT);
    let padding = "x".repeat(8_000_000);
    thread::scope(|scope| {
        for n in 0..16 {
            let (server, padding) = (&server, &padding);
            scope.spawn(move || {
                let path = format!("{n}.{}", ["a", "b"][n % 2]);
                assert_eq!(
                    server.ask(&request(&[(&path, "take 90\ncount 9000000")], &[("pad", padding)])),
                    VALID
                );
            });
        }
    });
    assert!(server.mebibytes("VmHWM") < 256.0, "{} MiB", server.mebibytes("VmHWM"));
}

#[test]
fn stalled_clients_hold_only_what_they_sent() {
    let site = Site::scripted();
    let server = site.serve(&format!("{NO_LIMIT} {METRICS} --frame-timeout-ms 3600000"));
    let mut stalled: Vec<_> = (0..200).map(|_| server.connect()).collect();
    for connection in &mut stalled {
        connection.write(&(8_u32 << 20).to_be_bytes()).write(b"{");
    }
    assert_eq!(server.ask(&request(&[("x.a", "")], &[("pad", &"x".repeat(8_000_000))])), VALID);
    drop(stalled);
    eventually(|| server.metric(r#"memory_in_use_bytes{share="frames"}"#) == 0.0);
}

#[test]
fn idle_connections_make_room_for_new_ones() {
    let site = Site::scripted();
    let mut command = site.command("/bin/sh");
    command.args([
        "-c",
        r#"ulimit -n 100 && exec "$0" "$@""#,
        crate::support::VETBOX,
        "--idle-timeout-ms",
        "3600000",
    ]);
    let server = Server::start(&site, &mut command);
    let mut idle: Vec<_> = (0..150).map(|_| server.connect()).collect();
    assert_eq!(
        server.connect().write(&frame(request(&[("x.a", "")], &[]).to_string())).findings(),
        VALID
    );
    assert!(idle[0].closes());
}

#[test]
fn a_plugin_too_large_to_compile_is_taken_precompiled() {
    let site = Site::scripted();
    // Compiling one huge function takes far more memory than its size suggests.
    let body = "(if (i32.load (i32.const 64)) (then (call $recurse)))".repeat(40_000);
    site.write("plugins/big.wasm", guests::from_text("*.big", "", &body));
    let flags = "--memory-budget 64MiB --cache-dir own-cache";
    let server = site.serve(flags);
    assert_eq!(
        server.check("x.big", ""),
        [
            "error x.big:0:0 validator big failed: it did not load: it is too large to compile within the memory budget of 64 MiB; \
          run `vetbox plugin precompile big.wasm --out DIR` and serve with --precompiled DIR"
        ]
    );
    assert_eq!(server.check("x.a", ""), VALID);
    drop(server);

    assert_eq!(site.run("plugin precompile plugins/big.wasm --out native").status, 0);
    assert_eq!(site.serve(&format!("{flags} --precompiled native")).check("x.big", ""), VALID);
}

#[test]
fn limits_that_the_budget_cannot_meet_are_refused() {
    let site = Site::scripted();
    assert!(
        site.run("serve --validate-socket v.sock --memory-budget 10MiB")
            .stderr
            .contains("64 MiB or more")
    );
    let found = site.write("plugins/a.toml", "limits.memory = '1GiB'").serve("").check("x.a", "");
    assert!(
        found[0].contains("its memory limit of 1 GiB is above the 98 MiB that the budget allows"),
        "{found:?}"
    );
}
