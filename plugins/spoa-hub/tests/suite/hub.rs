use crate::{LISTENER, another, check, entry, params};

fn top(keys: &str) -> String {
    format!("{keys}\n{}", entry("mirror", ""))
}

#[test]
fn an_empty_file_lacks_three_keys() {
    check("", &["the file lacks the required key 'plugin_dir'", "'listeners'", "'plugins'"]);
    check("plugin_dir = '/opt'\nlisteners = §[]\nplugins = §[]", &["at least one entry"; 2]);
}

#[test]
fn top_level_values() {
    for (keys, expected) in [
        (
            "default_timeout_ms = §0",
            "error[spoa-hub/invalid-value]: 'default_timeout_ms' must be at least 1",
        ),
        ("default_timeout_ms = §'5'", "must be an integer, not a string (help: remove the quotes)"),
        ("reload_drain_timeout_ms = §-1", "must be at least 0"),
        ("worker_threads = §99999999999999999999", "must be at most"),
        ("log_level = §2026-01-01", "must be a string, not a datetime"),
        ("metrics_addr = §'localhost:9095'", "error[spoa-hub/invalid-address]"),
        ("max_connections = §0", "warning[spoa-hub/no-connections]"),
        ("§default_timeout = 5", "warning[spoa-hub/misspelt-key]"),
    ] {
        check(&top(keys), &[expected]);
    }
    check(
        &top("metrics_addr = '[::]:9095'\nlog_level = 'a=b'\nnewer = 1\nworker_threads = 0x2"),
        &[],
    );
}

#[test]
fn listeners() {
    let listener = |keys: &str| entry("mirror", &format!("[[listeners]]\n{keys}"));
    check(
        &listener("type = §'TCP'\naddress = 'a:1'"),
        &["'listeners[1].type' must be 'unix' or 'tcp', not 'TCP'"],
    );
    check(&listener("type = 'tcp'\naddress = §'0.0.0.0'"), &["a host and a port"]);
    check(&listener(&format!("type = 'unix'\naddress = §'{}'", "a".repeat(108))), &["107 bytes"]);
    check(&listener("type = 'tcp'\naddress = 'localhost:1'"), &[]);
    check(&entry("mirror", "§[[listeners]]\ntype = 'tcp'"), &["lacks the required key 'address'"]);
}

#[test]
fn entries() {
    check(
        &entry("mirror", "timeout_ms = §0"),
        &["plugin 'mirror': 'timeout_ms' must be at least 1"],
    );
    check(&entry("mirror", "params = §1"), &["'params' must be a table, not an integer"]);
    check(&entry("mirror", "queue_timeout_ms = §5"), &["warning[spoa-hub/no-effect]"]);
    check(&entry("mirror", "max_queue = 1\nqueue_timeout_ms = 5\nmin_concurrency = 1"), &[]);
    check(
        &entry("mirror", "§[[plugins]]\nlibrary = 'a'\nmessages = []"),
        &["'plugins[1]' lacks the required key 'name'"],
    );
    let twice = another("mirror").replace("'mirror'", "§'mirror'");
    check(&entry("mirror", &twice), &["error[spoa-hub/duplicate-name]"]);
}

#[test]
fn a_plugin_is_known_by_its_library_and_then_by_its_name() {
    let by_library =
        params("coraza", "§directives = ''").replace("lib.so", "/x/libmirror_plugin.so");
    check(&by_library, &["unknown key 'params.directives'"]);
    check(&params("external-auth", "timeout_ms = §0"), &["at least 1"]);
    check(&params("own", "a = 1").replace("name", "§name"), &["warning[spoa-hub/unknown-plugin]"]);
}

#[test]
fn dependencies() {
    let pair = |first: &str, second: &str| {
        entry(
            "mirror",
            &format!("depends_on = [{first}]\n{}depends_on = [{second}]", another("coraza")),
        )
    };
    check(&pair("'coraza'", ""), &[]);
    check(&pair("§'corza'", ""), &["no such plugin (help: did you mean 'coraza'?)"]);
    check(&pair("§'mirror'", "'mirror'"), &["names the plugin itself"]);
    check(&pair("'coraza'", "§'mirror'"), &["error[spoa-hub/dependency-cycle]"]);
}

#[test]
fn the_thread_budget_is_held_to_a_lower_bound() {
    let rest = format!(
        "adaptive_concurrency = true\n{}max_concurrency = 8\n{}",
        another("coraza"),
        another("rate_limit")
    );
    check(&format!("max_blocking_threads = 73\n{}", entry("mirror", &rest)), &[]);
    check(
        &format!("max_blocking_threads = §72\n{}", entry("mirror", &rest)),
        &["adds up to 73 or more"],
    );
}

#[test]
fn keys_in_the_wrong_place() {
    check(
        &params("mirror", "[§databases.city]\npath = 'a'"),
        &[
            "warning[spoa-hub/misplaced-key]: 'databases' is ignored where it stands (help: start its header with 'plugins.params.databases')",
        ],
    );
    check(&entry("mirror", "[[§lookups]]"), &["'plugins.params.lookups'"]);
    check(&entry("coraza", "§directives = ''"), &["move it into [plugins.params]"]);
    check(&entry("mirror", "§log_level = 'info'"), &["move it above the file's first header"]);
    check(&params("mirror", "§depends_on = []"), &["just below the plugin's [[plugins]] header"]);
}

#[test]
fn the_flat_form_is_refused_and_its_directives_are_checked() {
    let flat = "params.§coraza]\ndirectives = '§SecNope On'";
    check(
        &entry("coraza", &format!("[plugins.{flat}")),
        &["unknown key 'params.coraza'", "'SecNope'"],
    );
    let alone = format!("plugin_dir = '/opt'\n{LISTENER}[§plugins.{}", flat.replacen('§', "", 1));
    check(&alone, &["'plugins' must be an array, not a table", "'SecNope'"]);
}
