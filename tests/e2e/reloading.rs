//! Changes to the plugin folder while the server runs.

use std::fs;
use std::os::unix::fs::symlink;

use rustix::process::Signal;

use crate::support::{Site, eventually, guests, request};
use crate::{METRICS, NO_LIMIT, VALID};

const FOUND: [&str; 1] = ["error x.a:1:7 e [test/error]"];

fn finds_nothing() -> Vec<u8> {
    guests::from_text("*.a", "", "")
}

#[test]
fn a_plugin_dropped_into_the_folder_is_used_until_it_is_removed() {
    let site = Site::new();
    let server = site.serve("--unmatched allow");
    assert_eq!(server.check("x.a", "error e"), VALID);
    assert!(server.reload(|| _ = site.write("plugins/a.wasm", guests::scripted("*.a"))));
    assert_eq!(server.check("x.a", "error e"), FOUND);
    assert!(server.reload(|| fs::remove_file(site.path("plugins/a.wasm")).unwrap()));
    assert_eq!(server.check("x.a", "error e"), VALID);
}

#[test]
fn a_broken_replacement_leaves_the_last_good_one_serving() {
    let site = Site::scripted();
    let server = site.serve("");
    let new = finds_nothing();
    assert!(!server.reload(|| _ = site.write("plugins/a.wasm", &new[..new.len() / 2])));
    assert_eq!(server.check("x.a", "error e"), FOUND);
    assert!(!server.reload(|| server.signal(Signal::HUP)));
    assert!(
        !server
            .reload(|| _ = site.write("plugins/a.toml", "mode = 1").write("plugins/a.wasm", &new))
    );
    assert!(
        !server
            .reload(|| _ = site.write("plugins/a.toml", format!("sha256 = '{}'", "0".repeat(64))))
    );
    assert_eq!(server.check("x.a", "error e"), FOUND);

    assert!(server.reload(|| _ = site.write("plugins/a.toml", "")));
    assert_eq!(server.check("x.a", "error e"), VALID);
}

#[test]
fn a_vanished_folder_changes_nothing() {
    let site = Site::scripted();
    let server = site.serve("");
    assert!(!server.reload(|| fs::rename(site.path("plugins"), site.path("gone")).unwrap()));
    assert_eq!(server.check("x.a", "error e"), FOUND);
}

#[test]
fn a_config_maps_swapped_link_is_noticed() {
    let site = Site::new();
    site.write("plugins/..v1/a.wasm", guests::scripted("*.a"))
        .write("plugins/..v2/a.wasm", finds_nothing());
    symlink("..v1", site.path("plugins/..data")).unwrap();
    symlink("..data/a.wasm", site.path("plugins/a.wasm")).unwrap();
    let server = site.serve("");
    assert_eq!(server.check("x.a", "error e"), FOUND);
    symlink("..v2", site.path("plugins/..data_tmp")).unwrap();
    assert!(server.reload(|| {
        fs::rename(site.path("plugins/..data_tmp"), site.path("plugins/..data")).unwrap()
    }));
    assert_eq!(server.check("x.a", "error e"), VALID);
}

#[test]
fn a_request_in_flight_finishes_on_the_old_plugin() {
    let site = Site::scripted();
    // Compiling would wait for the memory that the blocker holds, so the new version is compiled first.
    assert_eq!(
        site.write("next/a.wasm", finds_nothing())
            .write("x.a", "")
            .run("check x.a --plugins next")
            .status,
        0
    );
    let server = site.serve(&format!("{METRICS} {NO_LIMIT}"));
    let (mut blocker, mut in_flight) = (server.connect(), server.connect());
    blocker.send(&request(&[("x.a", "take-and-spin 90")], &[]));
    eventually(|| server.guest_memory() > f64::from(90 << 20));
    in_flight.send(&request(&[("x.a", "error e\ntake 50")], &[]));
    eventually(|| server.metric(r#"cache_lookups_total{plugin="a",result="miss"}"#) == 2.0);

    assert!(server.reload(|| _ = site.write("plugins/a.wasm", finds_nothing())));
    drop(blocker);
    assert_eq!(in_flight.findings(), FOUND);
    assert_eq!(server.check("x.a", "error e\ntake 50"), VALID);
}
