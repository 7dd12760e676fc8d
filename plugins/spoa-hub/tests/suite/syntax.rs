use crate::{check, entry, params};

fn application(name: &str, snippet: &str) -> String {
    format!("[plugins.params.applications.\"{name}\"]\ndirectives = \"\"\"\n{snippet}\n\"\"\"\n")
}

#[test]
fn each_unescaped_snippet_is_named_with_its_remedy() {
    let first = application("a/one", r#"SecRule ARGS "@rx §\d+\." "id:1,deny""#);
    let second = application("b/two", r#"SecRule ARGS "@rx \\d§\x{41}" "id:1,deny""#);
    check(
        &params("coraza", &(first + &second)),
        &[
            r"error[spoa-hub/toml-escape]: application 'a/one': '\d' is not a TOML escape, so the hub cannot read its config (help: write every backslash twice, as in '\\d')",
            r"application 'b/two': '\x' is not a TOML escape",
        ],
    );
}

#[test]
fn one_snippet_does_not_crowd_out_the_next() {
    let flood = application("a/one", &("§\\d\n".repeat(10) + &"\\d\n".repeat(6000)));
    let expected = [&["'a/one'"; 10][..], &["'b/two'"]].concat();
    check(&params("coraza", &(flood + &application("b/two", "§\\s"))), &expected);
}

#[test]
fn other_errors_name_their_owner() {
    check(&params("mirror", "verify_tls =§\u{a0}true"), &["column 13 is a no-break space"]);
    check(&params("mirror", "verify_tls = §yes"), &["toml-syntax]: plugin 'mirror': invalid TOML"]);
    check(&params("mirror", "ja4 = 1\n§ja4 = 2"), &["duplicate key"]);
    check(&params("coraza", "directives = §\"\"\"\nSecRuleEngine On"), &["is never closed"]);
    check(&params("coraza", "directives = \"SecAction \"§id:1\"\""), &["a quote ended the string"]);
    check(&params("coraza", &application("a/b", "# §\u{1}")), &["remove the control character"]);
    check("plugin_dir = §", &["error[spoa-hub/toml-syntax]"]);
}

#[test]
fn the_hub_reads_toml_1_1() {
    check(
        &format!(
            "log_level = \"\\e\\x41\"\n{}",
            entry("mirror", "params = {\nverify_tls = true,\n}")
        ),
        &[],
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let text = params("coraza", &application("a/b", "SecRuleEngine \\\n  On\n§SecNope On"));
    check(&format!("\u{feff}{}", text.replace('\n', "\r\n").trim_end()), &["'SecNope'"]);
}

#[test]
fn a_lone_carriage_return_is_explained() {
    check("a = 1\r§b = 2", &["end lines with LF or CRLF"]);
}

#[test]
fn files_that_would_exhaust_memory_are_refused() {
    check(&"\n".repeat(1_100_000), &["too-large]: the file has more than 1000000 TOML tokens"]);
    check(&format!("a = [{}]", "{},".repeat(90_000)), &["more than 80000 tables"]);
    check(&format!("# {}\n{}", ".".repeat(90_000), entry("mirror", "")), &[]);
}
