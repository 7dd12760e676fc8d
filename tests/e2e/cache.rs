//! The verdict cache, and the cache of compiled code.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Server, Site, eventually, guests, request};
use crate::{METRICS, NO_LIMIT, VALID};

fn lookups(server: &Server, result: &str) -> f64 {
    server.metric(&format!(r#"cache_lookups_total{{plugin="a",result="{result}"}}"#))
}

#[test]
fn only_the_very_same_input_is_answered_from_the_cache() {
    let site = Site::scripted();
    let server = site.serve(METRICS);
    let with_root = |root: &str| {
        let mut request = request(&[("x.a", "root")], &[]);
        request["staged_root"] = root.into();
        request
    };
    let data = |data: &[(&str, &str)]| request(&[("x.a", "data")], data);
    let cases = [
        (data(&[]), "[]"),
        (data(&[("d", "1")]), "[d=1]"),
        (data(&[("d", "2")]), "[d=2]"),
        (data(&[("e", "2")]), "[e=2]"),
        (data(&[("e2", "")]), "[e2=]"),
        (with_root("/one"), r#"Some("/one")"#),
        (with_root("/two"), r#"Some("/two")"#),
    ];
    for (request, shown) in cases.iter().chain(&cases) {
        assert_eq!(server.ask(request), [format!("warning x.a:0:0 {shown} [test/show]")]);
    }
    assert_eq!((lookups(&server, "miss"), lookups(&server, "hit")), (7.0, 7.0));
}

#[test]
fn a_changed_setting_limit_or_plugin_is_never_answered_from_the_cache() {
    let site = Site::scripted();
    let server = site.serve("");
    let check = || server.check("x.a", "settings\ntake 8");
    assert_eq!(check(), ["warning x.a:0:0 {} [test/show]"]);
    assert!(server.reload(|| _ = site.write("plugins/a.toml", "settings.n = 1")));
    assert_eq!(check(), [r#"warning x.a:0:0 {"n":1} [test/show]"#]);
    assert!(
        server
            .reload(|| _ = site.write("plugins/a.toml", "settings.n = 1\nlimits.memory = '4MiB'"))
    );
    assert_eq!(check(), ["error x.a:0:0 validator a failed: it ran out of memory (limit: 4 MiB)"]);
    assert!(server.reload(|| _ = site.write("plugins/a.wasm", guests::from_text("*.a", "", ""))));
    assert_eq!(check(), VALID);
}

#[test]
fn mode_and_ignored_codes_apply_to_cached_answers() {
    let site = Site::scripted();
    let server = site.serve(&format!("{METRICS} --unmatched allow"));
    assert_eq!(server.check("x.a", "error e\nwarning w").len(), 2);
    assert!(server.reload(|| _ = site.write("plugins/a.toml", "mode = 'warn'\nignore = ['test/warning']")));
    assert_eq!(server.check("x.a", "error e\nwarning w"), ["warning x.a:1:7 e [test/error]"]);
    assert_eq!(lookups(&server, "hit"), 1.0);
}

#[test]
fn running_out_of_time_is_not_cached() {
    let site = Site::scripted();
    let server = site.serve(&format!("{METRICS} --timeout-ms 50 --fuel-per-ms 9000000000000"));
    for _ in 0..2 {
        assert_eq!(server.check("x.a", "spin"), ["error :0:0 validation timed out after 50ms"]);
    }
    assert_eq!(lookups(&server, "miss"), 2.0);
}

#[test]
fn identical_requests_in_flight_run_once_and_outlive_the_first_client() {
    let site = Site::scripted();
    let server = site.serve(&format!("{METRICS} {NO_LIMIT}"));
    // This call keeps the plugin's memory, so the others cannot finish before all have arrived.
    let mut blocker = server.connect();
    blocker.send(&request(&[("x.a", "take-and-spin 90")], &[]));
    eventually(|| server.guest_memory() > f64::from(90 << 20));
    let mut clients = Vec::new();
    for n in 1..=8 {
        clients.push(server.connect());
        clients[n - 1].send(&request(&[("x.a", "take 50\nerror e")], &[]));
        eventually(|| lookups(&server, "miss") + lookups(&server, "joined") > n as f64);
    }
    drop(clients.remove(0));
    eventually(|| server.metric(r#"requests_total{outcome="abandoned"}"#) == 1.0);
    drop(blocker);
    for client in &mut clients {
        assert_eq!(client.findings(), ["error x.a:2:7 e [test/error]"]);
    }
    assert_eq!(
        (lookups(&server, "joined"), server.metric(r#"plugin_fuel_count{plugin="a"}"#)),
        (7.0, 1.0)
    );
}

#[test]
fn compiled_code_is_cached_and_a_bad_cache_only_costs_time() {
    let site = Site::new();
    site.write("plugins/a.wasm", guests::from_text("*.a", "", ""))
        .write("x.a", "")
        .write("blocked", "");
    let check = |cache: &str| {
        let ran = site.run(&format!("check x.a --cache-dir {cache}"));
        assert_eq!(ran.status, 0, "{ran:?}");
        ran.stderr
    };
    assert_eq!(check("cache"), "");
    let cached = fs::read_dir(site.path("cache")).unwrap().next().unwrap().unwrap().path();
    let written = cached.metadata().unwrap().modified().unwrap();
    assert_eq!(
        (check("cache").as_str(), cached.metadata().unwrap().modified().unwrap()),
        ("", written)
    );

    fs::write(&cached, "junk").unwrap();
    assert!(check("cache").contains("ignoring compiled code"));
    assert_eq!(check("cache"), "");
    assert!(check("blocked/cache").contains("compiled code is not cached"));
    fs::set_permissions(site.path("cache"), fs::Permissions::from_mode(0o777)).unwrap();
    assert!(check("cache").contains("other users can write to the folder"));
}

#[test]
fn native_code_is_never_taken_from_a_plugin_folder() {
    let site = Site::scripted();
    let ran = site.run("serve --validate-socket v.sock --precompiled ./plugins/");
    assert!(ran.status == 2 && ran.stderr.contains("would run outside the sandbox"), "{ran:?}");
}
