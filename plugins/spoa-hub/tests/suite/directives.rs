use crate::{check, check_with, params, run};

fn top(directives: &str) -> String {
    params("coraza", &format!("directives = {directives}"))
}

#[test]
fn positions_follow_every_kind_of_string() {
    for directives in [
        "'§SecNope On'",
        "'''\n# \\d\n  §SecNope On'''",
        r##""# \u00e9\U0001F600\x41\\\"\n\t§SecNope On""##,
        "\"\"\"\nSecRuleEngine \\  \n\n   On\n§SecNope On\n\"\"\"",
        "\"\"\"\\\n   §\\u0053ecNope On\"\"\"",
    ] {
        check(&top(directives), &["plugin 'coraza': unknown directive 'SecNope'"]);
    }
}

#[test]
fn inherited_directives_are_reported_once() {
    let heirs = "directives = '§SecNope On'\napplications = { a = {}, b = {} }";
    check(&params("coraza", heirs), &["plugin 'coraza': "]);
    check(&params("coraza", &format!("default_waf = false\n{heirs}")), &["application 'a': "]);
    let unused = "default_waf = false\ndirectives = 'SecNope On'\napplications.a.directives = ''";
    check(&params("coraza", unused), &[]);
}

#[test]
fn a_fault_in_a_shared_file_is_reported_there_once() {
    let include = "directives = 'Include /etc/haproxy/general/a.conf'";
    let text = params("coraza", &format!("applications.a.{include}\napplications.b.{include}"));
    let expected = "general/a.conf:2:1: error[seclang/unknown-directive]: application 'a': ";
    check_with(&text, &[("general/a.conf", "\nSecNope On\n")], &[expected]);
}

#[test]
fn a_directives_file_is_checked_if_it_was_sent() {
    let text = |mark: &str| {
        let file = format!("directives_file = {mark}'/etc/haproxy/general/a.conf'");
        params("coraza", &format!("{file}\napplications.a.directives = ''"))
    };
    check(&text("§"), &["warning[spoa-hub/unchecked-file]"]);
    check_with(&text(""), &[("general/a.conf", "SecRuleEngine On")], &[]);
    check_with(&text(""), &[("general/a.conf", "SecNope On")], &["general/a.conf:1:1: error"]);
}

#[test]
fn escapes_that_toml_accepts_can_spoil_a_pattern() {
    let rule = |pattern: &str| {
        top(&format!("\"\"\"\nSecRule ARGS \"@rx {pattern}\" \"id:1,deny\"\n\"\"\""))
    };
    check(&rule(r"\\x2e\x41\u002e"), &[]);
    check(
        &rule(r"a§\x2e"),
        &[
            r"TOML turns '\x2e' into a bare '.', which is special in a pattern (help: write '\\x2e')",
        ],
    );
    check(&rule(r"a§\x00"), &["error[spoa-hub/nul-character]"]);
    check(&rule(r"a§\b"), &[r"TOML turns '\b' into that character, so write '\\b'"]);
}

#[test]
fn a_quote_escaped_for_seclang_is_explained() {
    let text = top("\"\"\"\nSecRule ARGS \"@contains a\\\"b\" \"id:1,deny\"\n\"\"\"");
    let found = run(&text, &[]);
    assert!(found[0].to_string().contains(r#"TOML turns '\"' into a bare quote"#), "{found:?}");
}

#[test]
fn rule_ids_clash_within_an_application_only() {
    let application = |name: &str, id: &str| {
        format!(
            "applications.{name}.directives = '''\nInclude @owasp_crs/*.conf\nSecAction \"id:{id}\"'''\n"
        )
    };
    check(&params("coraza", &(application("a", "5001") + &application("b", "5001"))), &[]);
    let found = run(&params("coraza", &application("a", "942100")), &[]);
    assert_eq!(Vec::from_iter(found.iter().map(|one| &one.code)), ["seclang/duplicate-id"]);
}

#[test]
fn an_id_in_both_the_directives_and_their_file_is_an_error() {
    let rule = "SecAction \"id:7,pass\"";
    let text = format!("directives = '{rule}'\ndirectives_file = §'/etc/haproxy/general/a.conf'");
    check_with(
        &params("coraza", &text),
        &[("general/a.conf", rule)],
        &["error[seclang/duplicate-id]"],
    );
}
