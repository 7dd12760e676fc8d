//! What loads, what fails its own files, and what stops the server from starting.

use std::fs;

use vetbox::package::{INTERFACE_VERSION, with_manifest};

use crate::VALID;
use crate::support::{ROOT, Site, guests, request};

const SCHEMA: &str =
    "[settings_schema]\nadditionalProperties = false\nproperties.level.type = 'integer'";

fn component_exporting(name: &str) -> Vec<u8> {
    wat::parse_str(format!(r#"(component (instance $i) (export "{name}" (instance $i)))"#)).unwrap()
}

fn refusal(site: &Site) -> String {
    let ran = site.run("serve --validate-socket v.sock");
    assert!(ran.status == 2 && !site.path("v.sock").exists(), "{ran:?}");
    serde_json::from_str::<serde_json::Value>(ran.stderr.lines().last().unwrap()).unwrap()["error"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn a_guest_built_from_each_released_world_still_answers() {
    let released: Vec<_> = fs::read_dir(format!("{ROOT}/tests/released-wit"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(released, ["1.0.0"], "a new world needs a guest of its own here");
    let site = Site::new();
    site.write("plugins/old.wasm", guests::rogue("*.old"))
        .write("plugins/old.toml", "settings.n = 1");
    let mut request = request(&[("x.old", "everything")], &[("d", "é")]);
    request["staged_root"] = "/etc".into();
    assert_eq!(
        site.serve("").ask(&request),
        [r#"error x.old:1:1 {"n":1} Some("/etc") d 2 Some("é") None; help [rogue/x]"#]
    );
}

#[test]
fn the_current_world_differs_from_its_frozen_copy_only_in_comments() {
    let definitions = |path: &str| {
        let text = fs::read_to_string(format!("{ROOT}/{path}/validator.wit")).unwrap();
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with("//"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(definitions("wit"), definitions(&format!("tests/released-wit/{INTERFACE_VERSION}")));
}

#[test]
fn a_plugin_that_will_not_load_fails_its_own_files_while_the_rest_serve() {
    let site = Site::scripted();
    let claiming = |component, files| with_manifest(component, &guests::manifest(files));
    site.write(
        "plugins/future.wasm",
        claiming(component_exporting("vetbox:validator/plugin@2.0.0"), "*.future"),
    )
    .write(
        "plugins/hollow.wasm",
        claiming(component_exporting("vetbox:validator/plugin@1.0.0"), "*.hollow"),
    )
    .write("plugins/junk.wasm", "junk")
    .write("plugins/junk.toml", "files = ['*.junk']")
    .write("plugins/pinned.wasm", guests::scripted("*.pinned"))
    .write("plugins/pinned.toml", format!("sha256 = '{}'", "0".repeat(64)))
    .write("plugins/off.wasm", "junk")
    .write("plugins/off.toml", "mode = 'off'");
    let server = site.serve("");
    for (name, cause) in [
        ("future", "it was built for vetbox:validator@2.0.0, and this vetbox speaks 1.0.0"),
        ("hollow", "it does not fit the world vetbox:validator"),
        ("junk", "it is not a WebAssembly component"),
        ("pinned", "its sha256 is "),
    ] {
        let found = server.check(&format!("x.{name}"), "");
        assert!(
            found[0].starts_with(&format!(
                "error x.{name}:0:0 validator {name} failed: it did not load: {cause}"
            )),
            "{found:?}"
        );
    }
    assert_eq!(server.check("x.a", ""), VALID);
}

#[test]
fn a_plugin_whose_globs_are_unknown_stops_the_start() {
    for (bytes, cause) in [
        (wat::parse_str("(module)").unwrap(), "it is a core WebAssembly module, not a component"),
        (
            component_exporting("wasi:cli/run@0.2.0"),
            "it is a component for another world: it exports wasi:cli/run@0.2.0",
        ),
        (guests::scripted("*.a")[..9000].to_vec(), "it is damaged or half copied"),
        (guests::scripted_without_manifest(), "it has no manifest"),
        (guests::scripted_with("*.a", "flies = 1"), "its manifest:5: unknown field `flies`"),
    ] {
        let site = Site::new();
        let error = refusal(site.write("plugins/p.wasm", bytes));
        assert!(
            error.starts_with(&format!(
                "plugins/p.wasm: cannot tell which files this plugin checks: {cause}"
            )),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_operator_file_stops_the_start_and_is_named_with_its_line() {
    for (text, start) in [
        ("\nmode = 'loud'", "2: unknown variant `loud`"),
        ("\n\nfile = []", "3: unknown field `file`"),
        ("files = ['[']", "1: error parsing glob '['"),
        ("sha256 = 'abc'", "1: sha256 must be 64 hexadecimal digits"),
        ("[limits]\nmemory = 'lots'", "2: \"lots\" is not a size"),
        (
            "[settings]\n\nlevel = 'hunter2'",
            "3: settings.level: the value is not of type \"integer\"",
        ),
        (
            "[settings]\nlevle = 1",
            "2: settings: Additional properties are not allowed ('levle' was unexpected); did you mean 'level'?",
        ),
    ] {
        let site = Site::new();
        let error = refusal(
            site.write("plugins/a.wasm", guests::scripted_with("*.a", SCHEMA))
                .write("plugins/a.toml", text),
        );
        assert!(error.starts_with(&format!("plugins/a.toml:{start}")), "{error}");
    }
    let error = refusal(Site::new().write("plugins/spoa_hub.toml", ""));
    assert!(
        error.starts_with("plugins/spoa_hub.toml:1: there is no plugin")
            && error.ends_with("did you mean 'spoa-hub'?"),
        "{error}"
    );
}

#[test]
fn inspect_and_list_describe_a_plugin_and_its_digest_works_as_a_pin() {
    let site = Site::new();
    site.write("plugins/a.wasm", guests::scripted_with("*.a", SCHEMA));
    let shown = site.run("plugin inspect plugins/a.wasm").stdout;
    for line in [
        "files:         *.a",
        "data files:    **",
        "settings:      level",
        "interface:     vetbox:validator@1.0.0",
    ] {
        assert!(shown.lines().any(|shown| shown == line), "{shown}");
    }
    let digest = shown.lines().find_map(|line| line.strip_prefix("sha256:")).unwrap().trim();
    site.write("plugins/a.toml", format!("sha256 = '{digest}'"));
    assert_eq!(site.serve("").check("x.a", ""), VALID);
    assert!(site.run("plugin list").stdout.starts_with(
        "a 1.0.0\n  from:          plugins/a.wasm\n  set up by:     plugins/a.toml\n"
    ));

    let ran = site
        .write("core.wasm", wat::parse_str("(module)").unwrap())
        .run("plugin inspect core.wasm");
    assert!(
        ran.status == 2 && ran.stderr.contains("build it with `vetbox plugin build`"),
        "{ran:?}"
    );
}

#[test]
fn empty_settings_are_held_to_the_schema_too() {
    let site = Site::new();
    site.write("plugins/a.wasm", guests::scripted_with("*.a", "settings_schema.minProperties = 1"));
    assert!(refusal(site.write("plugins/a.toml", "")).starts_with("plugins/a.toml:1: settings: "));
}
