use crate::{entry, params, run};

#[test]
fn a_secret_is_neither_quoted_nor_shown() {
    let provider = |keys: &str| {
        let head = "cookie_secret_1_file = '/a'\n[plugins.params.providers.a]";
        params(
            "sso_auth",
            &format!("{head}\nprotocol = 'saml'\nclient_id = 'a'\nredirect_uri = '/'\n{keys}"),
        )
    };
    for text in [
        params("sso_auth", "cookie_secret_1 = 'hunter2'"),
        params("sso_auth", "cookie_samesite = 'hunter2'"),
        params("sso_auth", "cookie_secret_1 = hunter2"),
        params("sso_auth", "cookie_secret_1 = \"a\\hunter2\""),
        params("sso_auth", "cookie_secret_1 = '''\nhunter2\u{1}\n'''"),
        params("sso_auth", "hunter2"),
        provider("client_sekret = 'hunter2'"),
        provider("logout_url = 'http://user:hunter2@id.example.com'"),
        params("rate_limit", "store_url = 'user:hunter2@store'"),
        params("rate_limit", "store_url = \"redis://:hunter2@store"),
        params(
            "otel",
            "instrumentation.name = 'a'\n[plugins.params.exporter.headers]\nx = hunter2",
        ),
        params("mirror", "target = 'https://user:hunter2@example.com'"),
        params("mirror", "client_secret = 'hunter2'"),
        params("external_auth", "method = 'https://user:hunter2@example.com'"),
        params("own", "pin = hunter2"),
        entry("sso_auth", "cookie_secret_1 = 'hunter2'"),
        entry("sso_auth", "params = { x = 'hunter2' }"),
        format!("providers = {{ a.x = 'hunter2' }}\n{}", entry("sso_auth", "")),
    ] {
        let found = run(&text, &[]);
        assert!(!found.is_empty(), "{text}");
        for finding in found {
            assert!(finding.hide_source, "{finding}");
            assert!(
                !finding.to_string().contains("hunter") && !finding.message.contains("\\h"),
                "{finding}"
            );
        }
    }
}

#[test]
fn other_lines_are_shown() {
    for text in [
        entry("sso_auth", "timeout_ms = 0"),
        params("mirror", "verify_tls = yes"),
        params("coraza", "directives = 'SecNope ARGS:password'"),
        params("coraza", "directives = \"\\d\""),
    ] {
        assert!(!run(&text, &[])[0].hide_source, "{text}");
    }
}
