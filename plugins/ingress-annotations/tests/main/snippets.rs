//! `modsecurity-snippet`.

use crate::{NGINX, WITH_HOST, check, check_with, codes, ingress, run};

const EXAMPLE: &str = include_str!("../../../../examples/ingress/shop.yaml");

fn places(text: &str) -> Vec<(u32, u32, u32)> {
    let report = run(text, "{}");
    let errors = report.errors();
    errors.map(|found| (found.start.line, found.start.column, found.end.unwrap().column)).collect()
}

#[test]
fn the_typo_is_found_on_its_word_however_the_file_was_saved() {
    for text in [EXAMPLE.to_owned(), format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"))] {
        assert_eq!(places(&text), [(14, 7, 28)]);
        assert!(run(&text, "{}").lines()[0].contains("did you mean 'SecRequestBodyAccess'?"));
    }
}

#[test]
fn places_survive_unescaping_and_joined_lines() {
    let rule = "SecRule ARGS \"@rx \\\\d\\u0041\" \\\n          \"id:1,phase:2,deny\"";
    assert_eq!(places(&EXAMPLE.replace("SecRuleEngine On", rule)), [(15, 7, 28)]);
}

#[test]
fn toml_reads_the_snippet_first() {
    let rule = |pattern: &str| {
        format!("modsecurity-snippet=SecRule ARGS \"@rx {pattern}\" \"id:1,phase:2,deny\"\n")
    };
    check(
        NGINX,
        &[
            (&rule(r"\\d\\.\t"), ""),
            (&rule(r"\d"), "snippet-breaks-toml"),
            (&rule(r"\\\."), "snippet-breaks-toml"),
            (&rule(r"\bcat"), "snippet-altered"),
            ("modsecurity-snippet=# \\uD800 \\u12", "snippet-breaks-toml snippet-breaks-toml"),
            ("modsecurity-snippet=# \"\"\"\"", "snippet-breaks-toml"),
            ("modsecurity-snippet=# \u{1}", "snippet-breaks-toml"),
        ],
    );
}

#[test]
fn the_core_rule_set_is_loaded_first() {
    check(
        NGINX,
        &[
            ("modsecurity-snippet=SecRuleUpdateTargetById 942100 \"!ARGS:a\"", ""),
            ("modsecurity-snippet=SecAction \"id:942100,phase:1,pass\"", "seclang/duplicate-id"),
        ],
    );
}

#[test]
fn size_and_number_are_limited() {
    let sized = |bytes: usize| format!("modsecurity-snippet={}", "#".repeat(bytes));
    check(NGINX, &[(&sized(16384), ""), (&sized(16385), "snippet-limit")]);
    let three = [ingress(NGINX, &sized(1), WITH_HOST).as_str(); 3].join("---\n");
    assert_eq!(codes(&run(&three, r#"{"max_snippets": 2}"#)), "snippet-limit");
}

#[test]
fn ingress_nginx_itself_gets_none_of_haptics_rules() {
    check_with(
        NGINX,
        WITH_HOST,
        r#"{"haptic": false}"#,
        &[
            ("modsecurity-snippet=SecRule ARGS \"@rx \\d\" \"id:1,phase:2,deny\"", ""),
            ("modsecurity-snippet=Include /etc/nginx/modsecurity/modsecurity.conf", ""),
            ("modsecurity-snippet=SecGeoLookupDb /a\nSecRuleUpdateTargetById 7 \"!ARGS:a\"", ""),
            ("modsecurity-snippet=SecAction \"id:942100,phase:1,pass\"", ""),
            ("modsecurity-snippet=SecResquestBodyAccess On", "seclang/unknown-directive"),
            (
                "backend-protocol=FCGI ;; server-snippet=a; ;; allowlist-source-range=::1 ;; haproxy.org/check=x",
                "",
            ),
            ("proxy-read-timeout=60s ;; rewrite-taget=/", "unknown-annotation doubtful-value"),
        ],
    );
}
