//! The bare binary, with the plugins that it embeds.

use std::fs;

use crate::VALID;
use crate::support::{ROOT, Server, Site, guests};

const HUB: &str = "general/spoa-hub-config.toml";

fn example(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/examples/{path}")).unwrap()
}

#[test]
fn the_server_compiles_every_plugin_within_its_budget_and_catches_the_typo() {
    let site = Site::new();
    // As in HAPTIC's pod, there is nowhere to cache code.
    let server = Server::start(&site, site.bundled().env_remove("VETBOX_CACHE_DIR"));
    assert_eq!(server.check(HUB, &example("valid/spoa-hub-config.toml")), VALID);
    assert!(server.logged("plugin did not load").is_empty(), "{}", server.log());

    let broken = example("broken/spoa-hub-config.toml");
    let line =
        1 + broken.lines().position(|line| line.starts_with("SecResquestBodyAccess")).unwrap();
    let found = server.check(HUB, &broken);
    assert!(
        found.len() == 1 && found[0].starts_with(&format!("error {HUB}:{line}:1 application '")),
        "{found:?}"
    );
    assert!(found[0].contains("did you mean 'SecRequestBodyAccess'?"), "{found:?}");
}

#[test]
fn check_finds_the_fault_in_each_example() {
    for (path, status, words) in [
        ("valid", 0, "0 errors, 0 warnings"),
        ("broken", 1, "SecRequestBodyAccess"),
        ("ingress", 1, "SecRequestBodyAccess"),
        ("crontab", 1, "replicas"),
    ] {
        let site = Site::new();
        let ran =
            Site::finish(site.bundled().arg("check").arg(format!("{ROOT}/examples/{path}")), "");
        assert!(ran.status == status && ran.stdout.contains(words), "{ran:?}");
    }
}

#[test]
fn a_plugin_in_a_folder_replaces_the_bundled_one_and_an_operator_file_configures_it() {
    let site = Site::new();
    site.write("spoa-hub.toml", example("broken/spoa-hub-config.toml"));
    let check = || Site::finish(site.bundled().args(["check", "spoa-hub.toml"]), "").status;
    site.write("plugins/spoa-hub.toml", "ignore = ['seclang/unknown-directive']");
    assert_eq!(check(), 0);
    site.write("plugins/spoa-hub.wasm", guests::from_text("*.other", "", ""));
    assert_eq!(check(), 2);
}

#[test]
fn the_rule_reference_is_what_explain_prints() {
    let site = Site::new();
    let explain = |argument| Site::finish(site.bundled().args(["explain", argument]), "");
    assert!(
        explain("--all").stdout == fs::read_to_string(format!("{ROOT}/docs/rules.md")).unwrap(),
        "run `make docs`"
    );
    assert!(
        explain("vetbox/unmatched")
            .stdout
            .starts_with("vetbox/unmatched\n\nNo plugin checked the file.\n")
    );
    let misspelt = explain("seclang/unknown-directiv");
    assert!(
        misspelt.status == 2
            && misspelt.stderr.contains("did you mean 'seclang/unknown-directive'?"),
        "{misspelt:?}"
    );
}

#[test]
fn completions_name_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Site::new().run(&format!("completions {shell}")).stdout.contains("deny-warnings"));
    }
}
