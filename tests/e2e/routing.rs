//! Which plugin sees which file, and how their answers become one.

use crate::support::{Site, guests, request};
use crate::{LITTLE_FUEL, VALID};

const HINT: &str = "add a plugin for it, narrow the sender's `files`, or set --unmatched";
const KEY: &str = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n";

#[test]
fn every_matching_plugin_runs_and_findings_are_sorted() {
    let site = Site::scripted();
    let server = site.write("plugins/b.wasm", guests::rogue("1.*")).serve("");
    assert_eq!(
        server.ask(&request(
            &[("2.a", "error two"), ("1.A", "many 3\nerror one")],
            &[("3.a", "error data")]
        )),
        [
            "error 1.A:1:1 e [rogue/x]",
            "error 1.A:2:1 e [rogue/x]",
            "error 1.A:2:7 one [test/error]",
            "error 1.A:3:1 e [rogue/x]",
            "error 2.a:1:7 two [test/error]"
        ]
    );
}

#[test]
fn nothing_passes_unchecked_unless_the_operator_says_so() {
    let site = Site::scripted();
    let both = request(&[("x.a", "decline"), ("x.other", "")], &[]);
    let expected = |severity| {
        [
            format!("{severity} x.a:0:0 no validator matches x.a; a declined it: {HINT}"),
            format!(
                "{severity} x.other:0:0 no validator matches x.other; no plugin claims this name: {HINT}"
            ),
        ]
    };
    assert_eq!(site.serve("").ask(&both), expected("error"));
    assert_eq!(site.serve("--unmatched warn").ask(&both), expected("warning"));
    assert_eq!(site.serve("--unmatched allow").ask(&both), VALID);
}

#[test]
fn a_plugin_in_warn_mode_never_blocks_and_does_not_count_as_a_check() {
    let site = Site::scripted();
    site.write("plugins/a.toml", "mode = 'warn'")
        .write("plugins/ok.wasm", guests::from_text("ok.a", "", ""));
    let server = site.serve(LITTLE_FUEL);
    assert_eq!(server.check("ok.a", "error e"), ["warning ok.a:1:7 e [test/error]"]);
    assert_eq!(server.check("ok.a", "refuse r"), ["warning ok.a:0:0 validator a failed: r"]);
    assert_eq!(
        server.check("ok.a", "spin"),
        ["warning ok.a:0:0 validator a failed: it ran out of fuel"]
    );
    assert_eq!(
        server.check("x.a", ""),
        [format!("error x.a:0:0 no validator matches x.a; a only warns: {HINT}")]
    );
}

#[test]
fn the_operator_file_wins_over_the_manifest() {
    let site = Site::scripted();
    site.write(
        "plugins/a.toml",
        "files = ['*.b']\ndata_files = ['shown/*']\nlimits.fuel = 1_000_000",
    );
    let server = site.serve("--unmatched allow");
    assert_eq!(server.check("x.a", "error e"), VALID);
    let data = [("shown/1", "1"), ("shown/deep/2", "2"), ("3", "3")];
    assert_eq!(
        server.ask(&request(&[("x.b", "data")], &data)),
        ["warning x.b:0:0 [shown/1=1] [test/show]"]
    );
    assert_eq!(
        server.check("x.b", "count 1000000"),
        ["error :0:0 validation timed out after 5000ms"]
    );
}

#[test]
fn private_keys_reach_only_the_plugins_that_were_granted_them() {
    let site = Site::scripted();
    let data = [
        ("ssl/site.pem", "1"),
        ("secrets/token", "2"),
        ("general/key", KEY),
        ("general/plain", "3"),
    ];
    let server = site.serve("");
    assert_eq!(
        server.ask(&request(&[("x.a", "data")], &data)),
        ["warning x.a:0:0 [general/plain=3] [test/show]"]
    );
    for (path, content) in [("ssl/x.a", "error leak"), ("x.a", &format!("error leak\n{KEY}"))] {
        assert_eq!(
            server.check(path, content),
            [format!(
                "error {path}:0:0 this file was withheld from validator a and went unchecked, because it may hold a private key; \
                 if the plugin may see it, add its path to `allow_secrets` in a.toml"
            )]
        );
    }

    assert!(server.reload(|| _ = site.write("plugins/a.toml", "allow_secrets = ['ssl/*']")));
    assert_eq!(
        server.ask(&request(&[("ssl/x.a", "data")], &data)),
        ["warning ssl/x.a:0:0 [general/plain=3 ssl/site.pem=1] [test/show]"]
    );
}

#[test]
fn mounted_files_join_every_request_and_follow_changes() {
    let site = Site::scripted();
    let server =
        site.write("rules/deep/own", "1").write("rules/..hidden/own", "old").serve("--data rules");
    let path = site.path("rules/deep/own").display().to_string();
    assert_eq!(server.check("x.a", "data"), [format!("warning x.a:0:0 [{path}=1] [test/show]")]);
    assert!(server.reload(|| _ = site.write("rules/deep/own", "2")));
    assert_eq!(server.check("x.a", "data"), [format!("warning x.a:0:0 [{path}=2] [test/show]")]);
    assert_eq!(
        server.ask(&request(&[("x.a", "data")], &[(&path, "3")])),
        [format!("warning x.a:0:0 [{path}=3] [test/show]")]
    );
}
