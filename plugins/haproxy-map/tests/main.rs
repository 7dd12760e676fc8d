//! Each case is a map and its findings. `tests/oracles/haproxy` compares verdicts with HAProxy's.

use vetbox_haproxy_map::validate;
use vetbox_sdk::{Report, Request};

const MANIFEST: &str = include_str!("../plugin.toml");

fn run(settings: &str, path: &str, text: &str) -> Report {
    let report =
        Request::new().with_settings(settings).with_file(path, text).run(validate).unwrap();
    for found in report.diagnostics() {
        assert!(MANIFEST.contains(&format!("[rules.\"{}\"]", found.code)), "{found}");
        assert!(found.hide_source && !found.to_string().contains("s3cret"), "{found}");
    }
    report
}

#[track_caller]
fn check(settings: &str, text: &str, expected: &[&str]) {
    let report = run(settings, "a.map", text);
    let found = report.diagnostics().iter().map(|found| {
        let code = found.code.trim_start_matches("haproxy-map/");
        format!("{}:{} {} {code}", found.start.line, found.start.column, found.severity)
    });
    assert_eq!(found.collect::<Vec<_>>(), expected, "{text:?}");
}

/// `loaded` and `refused` are keys, separated by blanks.
#[track_caller]
fn check_keys(match_type: &str, code: &str, loaded: &str, refused: &str) {
    let settings = format!(r#"{{"match_type": "{match_type}"}}"#);
    for key in loaded.split_whitespace() {
        check(&settings, &format!("{key} v"), &[]);
    }
    for key in refused.split_whitespace() {
        let lines = run(&settings, "a.map", &format!("{key} v")).lines();
        assert!(
            lines.len() == 1 && lines[0].contains(&format!("error[haproxy-map/{code}]")),
            "{key}"
        );
    }
}

#[test]
fn a_clean_map_has_no_findings() {
    check("{}", "# hosts\x07\n\n \t\na.example be_a\r\n\tA.example\tbe b # c \nlast v", &[]);
    check("{}", "", &[]);
}

#[test]
fn what_haproxy_loads_is_a_warning() {
    check("{}", "a 1\ns3cret \n", &["2:1 warning missing-value"]);
    check("{}", "s3cret 1\nb 2\n s3cret 3", &["3:2 warning duplicate-key"]);
    check("{}", "é s3cret\x1b\n", &["1:9 warning control-character"]);
    check("{}", "# old Mac\ra 1\r", &["1:10 warning control-character"]);
    check("{}", "a\0 1", &["1:2 warning control-character", "1:1 warning missing-value"]);
    check("{}", " # a\n #\n", &["1:2 warning indented-comment", "2:2 warning indented-comment"]);
    check("{}", "\u{feff}a 1\na 2", &["1:1 warning byte-order-mark"]);
}

#[test]
fn a_duplicate_names_the_first_line() {
    let lines = run("{}", "a.map", "# c\na 1\na 2\na 3").lines();
    assert!(lines.len() == 2 && lines.iter().all(|line| line.contains("of line 2,")));
}

#[test]
fn duplicates_go_by_meaning() {
    let map = "10.0.0.0/8 a\n10.0.0.0/9 b\n10.1.0.0/255.0.0.0 c\n::1 d\n0::1/128 e";
    check(
        r#"{"match_type": "ip"}"#,
        map,
        &["3:1 warning duplicate-key", "5:1 warning duplicate-key"],
    );
    check(r#"{"match_type": "int"}"#, "7 a\n7:8 b\n07-7 c", &["3:1 warning duplicate-key"]);
}

#[test]
fn long_lines_are_cut_as_in_haproxy() {
    let line = |length: usize| format!("1 {}\n", "x".repeat(length - 2));
    let settings = r#"{"match_type": "int"}"#;
    check(settings, &line(16383), &[]);
    check(
        settings,
        &line(16384),
        &[
            "1:1 warning long-line",
            "1:16384 error invalid-integer",
            "1:16384 warning missing-value",
        ],
    );
    check(r#"{"buffer_size": 32768}"#, &line(16384), &[]);
}

#[test]
fn addresses() {
    check_keys(
        "ip",
        "invalid-address",
        "192.0.2.1 0.0.0.0/0 192.0.2.1/+08 192.0.2.0/255.0.255.0 :: ::/0 ::ffff:192.0.2.1/128",
        "s3cret 192.0.2 192.0.2.01 192.0.2.256 192.0.2.0/33 192.0.2.0/ 192.0.2.1:80 ::/129 [::1]",
    );
}

#[test]
fn integers() {
    check_keys(
        "int",
        "invalid-integer",
        "0 007 1:5 1-5 5: :5 -5 :-5 -- 9223372036854775807",
        "s3cret +1 1.5 0x10 5:1 : - -5:5 1:2:3 9223372036854775808",
    );
}

#[test]
fn patterns() {
    check_keys(
        "reg",
        "invalid-pattern",
        r"^/a/(b|c)+?$ (?i)a (?<!a|bc)d (?<n>a)\1 a++ {a} a{,3} []a] [^]a] [\w.-] [a-z-\d] [[:alpha:]]
          [.] [.a] [:/] \Q(\E (*UTF)\x{100} (?x)#( (?#[) \p{L} \x{41} \/ \é (?<=(?=a+)) \012 a*(?#c)?",
        r"*.s3cret (a a) [a [] a\ a** ^* \b+ (?i)* a{2}{3} a{2,1} a{65536} [z-a] [\w-.] [a-\d] [\B]
          [:alpha:] [[:s3cret:]] \y \u0041 \x{100} \p (?z) (?<1>a) (?<=a+) (a)\1 \Qa\E( (?#c)* (?#",
    );
    check_keys("regm", "invalid-pattern", r"(a)\1 \1(a)", r"(a)\2 (?:a)\1");
    check(r#"{"match_type": "reg"}"#, "é(a b) v", &["1:2 error invalid-pattern"]);
}

#[test]
fn typed_values() {
    check(
        r#"{"value_type": "int"}"#,
        "a -1\nb +99999999999999999999\nc\nd 1 # s3cret",
        &["3:1 warning missing-value", "4:3 error invalid-value"],
    );
    check(
        r#"{"value_type": "ip"}"#,
        "a 192.0.2.01:80\nb ::1\nc\nd s3cret\ne ::1/64",
        &["3:2 error invalid-value", "4:3 error invalid-value", "5:3 error invalid-value"],
    );
}

#[test]
fn an_invisible_cause_is_named() {
    let lines = run(r#"{"match_type": "ip"}"#, "a.map", "\u{feff}::1 a\n # b").lines();
    assert!(lines[1].contains("error") && lines[1].contains("starts with a byte order mark"));
    assert!(lines[3].contains("error") && lines[3].contains("must start in the first column"));
}

#[test]
fn the_first_matching_override_wins() {
    let settings = r#"{"match_type": "int", "maps": [
        {"files": ["geo-names.map"], "match_type": "beg"},
        {"files": ["geo-*.map"], "match_type": "ip"},
        {"files": ["limits/*"], "value_type": "int"}]}"#;
    let codes = |path| -> Vec<String> {
        run(settings, path, "k v").errors().map(|found| found.code[12..].to_owned()).collect()
    };
    assert!(codes("maps/geo-names.map").is_empty());
    assert_eq!(codes("maps/geo-eu.map"), ["invalid-address"]);
    assert_eq!(codes("limits/a.map"), ["invalid-integer", "invalid-value"]);
    assert_eq!(codes("other.map"), ["invalid-integer"]);
}

#[test]
fn wrong_settings_fail_the_call() {
    let request = Request::new().with_settings(r#"{"match_type": "cidr"}"#).with_file("a.map", "");
    assert!(request.run(validate).unwrap_err().to_string().contains("cidr"));
}

#[test]
fn a_source_map_is_declined() {
    assert_eq!(
        run("{}", "app.js.map", r#"{"version":3,"mappings":"AAAA"}"#).declined(),
        ["app.js.map"]
    );
    assert!(run("{}", "a.map", "{tenant} backend").declined().is_empty());
}
