use crate::{check, entry, params};

#[track_caller]
fn check_each(plugin: &str, head: &str, cases: &[(&str, &str)]) {
    check(&params(plugin, head), &[]);
    for (keys, expected) in cases {
        let expected = Some(*expected).filter(|expected| !expected.is_empty());
        check(&params(plugin, &format!("{head}\n{keys}")), expected.as_slice());
    }
}

#[test]
fn coraza() {
    check_each(
        "coraza",
        "request_body_limit = 0\nrequest_body_in_memory_limit = 1073741824",
        &[
            (
                "§directive = ''",
                "unknown key 'params.directive' (help: did you mean 'directives'?)",
            ),
            ("response_body_limit = §1073741825", "must be at most 1073741824"),
            ("matched_data_log = §'all'", "must be 'none', 'hash' or 'truncate', not 'all'"),
            ("applications.a.§detect_only = true", "application 'a': unknown key 'detect_only'"),
            ("applications.a = §1", "application 'a' must be a table, not an integer"),
            ("applications.'' = §{}", "must have a name of 1 to 512 characters"),
        ],
    );
    let many = |count: usize| (0..count).map(|n| format!("a{n} = {{}}\n")).collect::<String>();
    check(&entry("coraza", &format!("[plugins.params.applications]\n{}", many(4096))), &[]);
    check(
        &entry("coraza", &format!("§[plugins.params.applications]\n{}", many(4097))),
        &["has 4097 entries"],
    );
}

#[test]
fn small_plugins() {
    check_each(
        "external_auth",
        "mtls_cache_capacity = 0",
        &[
            ("method = §'get'", "did you mean 'GET'?"),
            ("forward_headers = §'cookie'", "put it in [brackets]"),
            (
                "extract_headers = ['a', §1, 2026-01-01]",
                "'params.extract_headers[1]' must be a string",
            ),
        ],
    );
    check_each(
        "mirror",
        "verify_tls = true",
        &[("worker_threads = §0", "at least 1"), ("timeout_ms = §1.5", "not a float")],
    );
    check_each(
        "fingerprinting",
        "ja4 = false",
        &[("exclude_extensions = [0, §65536]", "at most 65535")],
    );
    check_each(
        "rate_limit",
        "newer = 1\nttl_ms = 999999999",
        &[
            ("idle_ttl_ms = §999", "at least 1000"),
            (
                "store_urls = ['redis-sentinel://a:1,b:2/main', §'store:6379']",
                "warning[spoa-hub/unusable-url]",
            ),
            ("§store_uri = 'redis://a'", "did you mean 'store_url'?"),
        ],
    );
}

#[test]
fn maxmind() {
    let lookup = |name: &str, database: &str, variable: &str| {
        format!(
            "[[plugins.params.lookups]]\nname = {name}\ndatabase = {database}\noutput_var = {variable}\nmessage = 'm'\npath = ['a']\n"
        )
    };
    let head = format!("databases.city.path = '/a'\n{}", lookup("'a'", "'city'", "'a'"));
    check_each(
        "maxmind",
        &head,
        &[
            (&lookup("'b'", "§'citi'", "'b'"), "no such database (help: did you mean 'city'?)"),
            (&lookup("§'a'", "'city'", "'b'"), "'params.lookups[1].name' repeats 'a'"),
            (&lookup("'b'", "'city'", "§'a'"), "error[spoa-hub/duplicate-name]"),
            ("input = §''", "must not be empty"),
            (
                "[plugins.params.databases.asn]\npath = '/b'\n§type = 'asn'",
                "database 'asn': 'type' is no longer supported",
            ),
        ],
    );
    check(&params("maxmind", &format!("§locale = 'en'\n{head}")), &["error[spoa-hub/retired-key]"]);
    let bare = entry("maxmind", "").replace("[[plugins]]", "§§[[plugins]]");
    check(&bare, &["key 'params.databases'", "key 'params.lookups'"]);
}

#[test]
fn sso_auth_secrets() {
    check_each(
        "sso_auth",
        "",
        &[
            ("cookie_secret_1 = §'ééééééééééééééé'", "at least 16 characters"),
            (
                "cookie_secret_1_file = '/a'\ncookie_secret_1 = §'0123456789abcdef'",
                "together with 'cookie_secret_1_file'",
            ),
            ("cookie_secret_2_file = §'/a'", "needs a first cookie secret"),
            ("cookie_secret_1_file = '/a'\ncurrent_cookie_secret = §2", "no second secret"),
            (
                "providers.a = §{ protocol = 'saml', client_id = 'a', redirect_uri = '/' }",
                "provider 'a' has no cookie secret",
            ),
        ],
    );
}

#[test]
fn sso_auth_providers() {
    let provider = |name: &str, protocol: &str, keys: &str| {
        format!(
            "[plugins.params.providers.{name}]\nprotocol = '{protocol}'\nclient_id = 'a'\nredirect_uri = '/cb'\n{keys}\n"
        )
    };
    let oidc = |keys: &str| provider("a", "oidc", keys);
    let by_hand = "auth_url = 'https://a/1'\ntoken_url = 'https://a/2'";
    check_each(
        "sso_auth",
        "cookie_secret_1_file = '/a'",
        &[
            (&oidc("discovery_url = 'http://[::1]:8080'\nscopes = ['a']\ntimeout_ms = '5'"), ""),
            (&oidc(&format!("{by_hand}\njwks_url = 'https://a/3'")), ""),
            (&format!("§{}", oidc(by_hand)), "warning[spoa-hub/missing-endpoints]"),
            (&oidc("discovery_url = §'id.example.com'"), "it has no scheme"),
            (&oidc("discovery_url = §'http://id.example.com'"), "warning[spoa-hub/plain-http]"),
            (&provider("a", "saml", "pass_token = §'id_token'"), "cannot be used with SAML"),
            (&provider("a", "saml", "scopes = §1"), "must be a string or an array"),
            (
                &format!(
                    "max_providers = §1\n{}{}",
                    provider("a", "saml", ""),
                    provider("b", "saml", "")
                ),
                "2 providers are set and 1 allowed",
            ),
        ],
    );
}

#[test]
fn otel_endpoints() {
    let check_endpoint = |endpoint: &str, expected: &[&str]| {
        let mark = if expected.is_empty() { "" } else { "§" };
        let pipeline = format!(
            "logger_pipelines = [{{ name = 'a', exporter.endpoint = {mark}'{endpoint}' }}]"
        );
        check(&params("otel", &format!("instrumentation.name = 'a'\n{pipeline}")), expected);
    };
    for good in
        ["HTTPS://a.example/v1?x", "http://u:p@[::1]:4317", "http:collector", "unix:///run/a"]
    {
        check_endpoint(good, &[]);
    }
    for bad in [
        "",
        "/v1",
        "10.0.0.1:4317",
        "http://",
        "http://a b",
        "http://a:99999",
        "http://[::g]",
        "http://1.2.3.256",
    ] {
        check_endpoint(bad, &["error[spoa-hub/invalid-url]"]);
    }
    check_endpoint("collector:4317", &["warning[spoa-hub/unusable-url]"]);
}

#[test]
fn otel() {
    let scope = |keys: &str| format!("[[plugins.params.scopes]]\nname = 's'\nevent = 'e'\n{keys}");
    let head = "[plugins.params.instrumentation]\nname = 'a'\n[[plugins.params.tracer_pipelines]]\nname = 'main'\nexporter.endpoint = 'http://a'";
    check_each(
        "otel",
        head,
        &[
            (
                "sampler = { kind = 'parent_based', root = { kind = 'trace_id_ratio', ratio = 1 } }",
                "",
            ),
            (
                "sampler = { kind = 'parent_based', root = { kind = 'trace_id_ratio', ratio = §1.5 } }",
                "from 0 to 1",
            ),
            ("sampler = §{ kind = 'trace_id_ratio' }", "lacks the required key 'ratio'"),
            ("sampler = { kind = 'always_on', §ratio = 1 }", "unknown-key"),
            ("sampler = { kind = §'ratio', ratio = 1 }", "must be 'always_on'"),
            ("exporter.timeout = §'1.5s'", "must be a duration"),
            ("resource.a = §[]", "must be a string, a number or true or false"),
            (
                &scope(
                    "spans = [{ name = 'a', tracer_pipeline = 'main' }]\nlog_records = [{ severity = 'WARN2' }]",
                ),
                "",
            ),
            (
                &scope("spans = [{ name = 'a', tracer_pipeline = §'b' }]"),
                "error[spoa-hub/unknown-reference]",
            ),
            (
                &scope("log_records = [{ severity = 'INFO', logger_pipeline = §'b' }]"),
                "warning[spoa-hub/no-effect]",
            ),
            (
                &scope("[[plugins.params.groups]]\nname = 'g'\nscopes = ['s', §'other']"),
                "no such scope",
            ),
        ],
    );
}

#[test]
fn api_gateway() {
    check_each(
        "api_gateway",
        "max_body_bytes = 1048576",
        &[
            ("schemas.a.schema_base64 = ' e30= '", ""),
            (
                "schemas.a.schema_base64 = §'e30'",
                "schema 'a': 'schema_base64' is not standard base64",
            ),
            ("schemas.a.schema_base64 = §'ew==fQ=='", "is not standard base64"),
            ("schemas.a.schema_base64 = §'ew=='", "does not decode to JSON"),
            ("schemas.a = §{ content_types = ['a/b'] }", "lacks the required key 'schema_base64'"),
        ],
    );
}
