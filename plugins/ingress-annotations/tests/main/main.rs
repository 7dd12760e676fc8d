//! Each test is some annotations and the codes that they must give.

mod dialects;
mod snippets;

use vetbox_ingress_annotations::validate;
use vetbox_sdk::{Report, Request};

const HAPROXY: &str = "haproxy.org";
const INGRESS: &str = "haproxy-ingress.github.io";
const NGINX: &str = "nginx.ingress.kubernetes.io";
const WITH_HOST: &str =
    "{rules: [{host: a.example, http: {paths: [{path: /, pathType: Prefix}]}}]}";
const WITHOUT_HOST: &str = "{rules: [{http: {paths: [{path: /, pathType: Prefix}]}}]}";

/// An Ingress with annotations written `name=value ;; name=value`. The first is on line 6.
fn ingress(prefix: &str, annotations: &str, spec: &str) -> String {
    let mut text = "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata:\n  name: shop\n  annotations:\n".to_owned();
    for (name, value) in annotations.split(" ;; ").map(|pair| pair.split_once('=').unwrap()) {
        let key = if name.contains('/') { name.to_owned() } else { format!("{prefix}/{name}") };
        text += &format!("    {key}: {}\n", serde_json::Value::from(value));
    }
    text + "spec: " + spec + "\n"
}

fn run(text: &str, settings: &str) -> Report {
    Request::new().with_file("a.yaml", text).with_settings(settings).run(validate).unwrap()
}

/// The codes of the findings without `ingress/`, separated by spaces.
fn codes(report: &Report) -> String {
    let manifest = include_str!("../../plugin.toml");
    let codes =
        report.diagnostics().iter().map(|found| match found.code.strip_prefix("ingress/") {
            Some(name) => {
                assert!(
                    manifest.contains(&format!("[rules.\"{}\"]", found.code)),
                    "{}",
                    found.code
                );
                name
            }
            None => &found.code,
        });
    codes.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check_with(prefix: &str, spec: &str, settings: &str, cases: &[(&str, &str)]) {
    let failures: Vec<String> = (cases.iter())
        .map(|(annotations, expected)| {
            (annotations, expected, run(&ingress(prefix, annotations, spec), settings))
        })
        .filter(|(_, expected, report)| codes(report) != **expected)
        .map(|(annotations, expected, report)| {
            format!("{annotations}: expected [{expected}], got {:?}", report.lines())
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[track_caller]
fn check(prefix: &str, cases: &[(&str, &str)]) {
    check_with(prefix, WITH_HOST, "{}", cases);
}

#[test]
fn model_labelled_cases_get_their_verdicts() {
    for line in include_str!("cases.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let report = run(case["manifest"].as_str().unwrap(), "{}");
        let verdict = match (report.errors().count(), report.warnings().count()) {
            (0, 0) => "accept",
            (0, _) => "warn",
            _ => "reject",
        };
        assert_eq!(case["verdict"], verdict, "{}: {:?}", case["name"], report.lines());
        let mut lines = report.diagnostics().iter().map(|found| found.start.line);
        assert!(case["line"] == 0 || lines.any(|line| case["line"] == line), "{}", case["name"]);
    }
}

#[test]
fn findings_point_at_the_faulty_part() {
    let text = ingress(HAPROXY, "allow-list=10.0.0.0/8, 10.0.300.0/24 ;; alow-list=x", WITH_HOST);
    assert_eq!(
        run(&text, "{}").lines(),
        [
            "a.yaml:7:5: warning[ingress/unknown-annotation]: 'haproxy.org/alow-list' on Ingress 'shop' is unknown, and is ignored (help: did you mean 'allow-list'?)",
            "a.yaml:6:42: error[ingress/invalid-value]: 'haproxy.org/allow-list' on Ingress 'shop': '10.0.300.0/24' has a number above 255 (help: correct the address)",
        ]
    );
}

#[test]
fn files_with_nothing_to_check_are_declined() {
    let foreign = ingress("example.com", "name=haproxy", WITH_HOST);
    for text in ["", "a: b", "haproxy.org/check: [", &foreign] {
        let report = run(text, "{}");
        assert_eq!((codes(&report).as_str(), report.declined().len()), ("", 1), "{text}");
    }
}

#[test]
fn other_kinds_are_not_read() {
    let text = ingress(HAPROXY, "check=maybe", "{}").replace("Ingress", "Service");
    assert_eq!(codes(&run(&text, "{}")), "no-effect");
}

#[test]
fn values_that_are_not_strings_are_left_to_the_kubernetes_plugin() {
    let text = ingress(NGINX, "hsts=true ;; hsts-max-age=5", WITH_HOST).replace('"', "");
    assert_eq!(codes(&run(&text, "{}")), "");
}

#[test]
fn one_feature_takes_one_dialect() {
    check(
        HAPROXY,
        &[
            ("timeout-server=5s ;; haproxy-ingress.github.io/timeout-server=5s", "mixed-dialects"),
            (
                "timeout-server=5s ;; nginx.ingress.kubernetes.io/proxy-read-timeout=5",
                "mixed-dialects",
            ),
            ("timeout-server=5s ;; nginx.ingress.kubernetes.io/proxy-send-timeout=5", ""),
            ("timeout-connect=5s ;; haproxy-ingress.github.io/timeout-server=5s", ""),
            ("allow-list=::1 ;; nginx.ingress.kubernetes.io/denylist-source-range=::2", ""),
            (
                "cookie-persistence=a ;; nginx.ingress.kubernetes.io/affinity=cookie",
                "mixed-dialects",
            ),
            ("forwarded-for=true ;; haproxy-ingress.github.io/forwardfor=add", "mixed-dialects"),
            ("set-host=a ;; nginx.ingress.kubernetes.io/upstream-vhost=a", "mixed-dialects"),
            (
                "cors-enable=true ;; nginx.ingress.kubernetes.io/cors-enable=true",
                "unknown-annotation",
            ),
        ],
    );
}

#[test]
fn some_annotations_need_a_host() {
    check_with(
        NGINX,
        WITHOUT_HOST,
        "{}",
        &[
            ("ssl-redirect=true", "inactive"),
            ("ssl-redirect=false", ""),
            ("whitelist-source-range=10.0.0.0/8", ""),
            ("server-alias=b.example", "inactive"),
            ("mirror-target=b.example", "missing-requirement"),
            ("auth-tls-secret=ca", "missing-requirement inactive"),
            ("auth-tls-secret=ca ;; auth-tls-verify-client=off", "inactive"),
        ],
    );
}

#[test]
fn paths_are_read_with_their_annotations() {
    let spec = |path: &str| {
        WITH_HOST
            .replace("/, pathType: Prefix", &format!("'{path}', pathType: ImplementationSpecific"))
    };
    let on = r#"{"hub_plugins": ["external_auth"], "allow_plaintext_auth": true}"#;
    check_with(
        INGRESS,
        &spec("/a(b"),
        on,
        &[("path-type=regex", "invalid-value"), ("path-type=begin", "")],
    );
    check_with(
        INGRESS,
        &spec("/oauth2"),
        on,
        &[
            ("oauth=oauth2_proxy ;; oauth-headers=X-A, X-B:var", ""),
            ("oauth=oauth2_proxy ;; oauth-uri-prefix=/oauth2/", ""),
            ("oauth=oauth2_proxy ;; oauth-uri-prefix=/login", "missing-requirement"),
            ("oauth=google", "invalid-value"),
            ("oauth=google ;; auth-url=https://a/b", "inactive"),
        ],
    );
    check_with(
        NGINX,
        &spec("/a/(.*)"),
        on,
        &[("rewrite-target=/$1", ""), ("rewrite-target=/$1 b", "haproxy-rejects")],
    );
}

#[test]
fn settings_describe_the_cluster() {
    let raw = "configuration-snippet=http-request set-header A b";
    check(NGINX, &[(raw, "depends-on-cluster"), ("auth-url=http://a/b", "depends-on-cluster")]);
    let open = r#"{"allow_raw_config": true, "allow_plaintext_auth": true}"#;
    check_with(
        NGINX,
        WITH_HOST,
        open,
        &[
            (raw, ""),
            ("auth-url=http://a/b", ""),
            ("configuration-snippet=if ($a) {\n return 403;\n}", "haproxy-rejects"),
            ("configuration-snippet=http-requets deny", "haproxy-rejects"),
            ("configuration-snippet=quantum-routing on", "doubtful-value"),
            ("haproxy-ingress.github.io/config-global=tune.bufsize 32768", ""),
            ("haproxy-ingress.github.io/config-global=worker_processes 2;", "haproxy-rejects"),
        ],
    );
    let closed = r#"{"allow_raw_config": false, "allow_waf_disable": false, "allow_custom_rules": false, "hub_plugins": ["coraza"]}"#;
    check_with(
        NGINX,
        WITH_HOST,
        closed,
        &[
            (raw, "not-permitted"),
            ("enable-modsecurity=false", "not-permitted"),
            ("enable-modsecurity=true", ""),
            ("modsecurity-snippet=SecRuleEngine On", "not-permitted"),
            ("mirror-target=b.example", "not-permitted"),
        ],
    );
}

#[test]
fn secrets_in_the_run_are_checked() {
    let basic = "auth-type=basic ;; auth-secret=s";
    for (prefix, annotations, secret, expected) in [
        (NGINX, basic, "stringData: {auth: \"ann:$2y$05$abc\\n\"}", ""),
        (NGINX, basic, "stringData: {auth: 'ann:$apr1$abc'}", "invalid-secret"),
        (NGINX, basic, "stringData: {auth: 'ann:ENC[]'}\nsops: {}", ""),
        (NGINX, basic, "stringData: {ann: $6$abc}", "invalid-secret"),
        (
            NGINX,
            "auth-type=basic ;; auth-secret=s ;; auth-secret-type=auth-map",
            "stringData: {ann: $6$abc}",
            "",
        ),
        (INGRESS, "auth-secret=default/s", "data: {ann: cGxhaW4=}", "invalid-secret"),
        (INGRESS, "auth-secret=other/s", "data: {ann: cGxhaW4=}", ""),
        (HAPROXY, "server-ca=s", "stringData: {tls.crt: x}", "incomplete-secret"),
        (HAPROXY, "server-crt=s", "stringData: {tls.crt: x, tls.key: k}", ""),
    ] {
        let report = Request::new()
            .with_file("a.yaml", ingress(prefix, annotations, WITH_HOST))
            .with_data_file(
                "s.yaml",
                format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: s}}\n{secret}\n"),
            )
            .run(validate)
            .unwrap();
        assert_eq!(codes(&report), expected, "{annotations}, {secret}");
        assert!(!report.lines().concat().contains("abc"), "a hash was quoted");
    }
}

#[test]
fn no_value_makes_a_grammar_panic() {
    const PIECES: [&str; 24] = [
        "\\", "[", "]", "(", ")", "é", ":", "/", "$", "1", "0", " ", "\n", ",", "|", "\"", "{",
        "}", "x", "http_", "*", "-", ".", "\\u",
    ];
    let gates = "affinity=cookie ;; enable-cors=true ;; cors-enable=true ;; canary=true ;; canary-by-header=a";
    // The names to try are the code spans of the docs page, so editing it changes the cases.
    let docs = include_str!("../../../../docs/plugins/ingress-annotations.md");
    let mut names: Vec<&str> = docs.split('`').skip(1).step_by(2).collect();
    names.retain(|name| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'));
    assert!(names.len() > 100);
    let mut seed = 7_u64;
    let mut next = |bound: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % bound
    };
    for _ in 0..400 {
        let mut annotations = gates.to_owned();
        for _ in 0..4 {
            let value: String = (0..next(8)).map(|_| PIECES[next(PIECES.len())]).collect();
            annotations += &format!(" ;; {}={value}", names[next(names.len())]);
        }
        let report =
            run(&ingress([HAPROXY, INGRESS, NGINX][next(3)], &annotations, WITH_HOST), "{}");
        assert!(
            report
                .diagnostics()
                .iter()
                .all(|found| found.start.line >= 6 && !found.message.contains('\n'))
        );
    }
}
