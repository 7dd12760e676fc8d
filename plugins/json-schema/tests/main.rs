//! Each case is a schema, a file and its findings.

use serde_json::{Value, json};
use vetbox_json_schema::validate;
use vetbox_sdk::Request;

const MANIFEST: &str = include_str!("../plugin.toml");

fn request(settings: Value, path: &str, text: &str) -> Request {
    Request::new().with_settings(settings.to_string()).with_file(path, text)
}

#[track_caller]
fn check_request(request: Request, expected: &[&str]) {
    let report = request.run(validate).unwrap();
    let found = report.diagnostics().iter().map(|found| {
        assert!(MANIFEST.contains(&format!("[rules.\"{}\"]", found.code)), "{found}");
        assert!(!found.to_string().contains("s3cret"), "{found}");
        let code = found.code.trim_start_matches("json-schema/");
        let help = found.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
        format!("{}:{} {code}: {}{help}", found.start.line, found.start.column, found.message)
    });
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[track_caller]
fn check(schema: &Value, yaml: &str, expected: &[&str]) {
    check_request(request(json!({"schema": schema}), "a.yaml", yaml), expected);
}

#[track_caller]
fn check_fails(request: Request, expected: &str) {
    let error = request.run(validate).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

fn server() -> Value {
    json!({"type": "object", "required": ["server"], "properties": {"server": {
        "required": ["host"],
        "additionalProperties": false,
        "properties": {"host": {"type": "string"}, "port": {"type": "integer", "maximum": 65535}},
    }}})
}

#[test]
fn findings_land_on_their_line_in_each_format() {
    for (path, text, [parent, key, value]) in [
        (
            "a.json",
            "{\n\"server\": {\n \"hots\": \"a\",\n \"port\": \"s3cret\"}}",
            ["2:1", "3:2", "4:10"],
        ),
        ("a.YML", "\u{feff}# é\r\nserver:\r\n  hots: a\r\n  port: s3cret", ["2:1", "3:3", "4:9"]),
        ("a.toml", "\n[server]\nhots = 'a'\nport = 's3cret'", ["2:2", "3:1", "4:8"]),
    ] {
        check_request(
            request(json!({"schema": server()}), path, text),
            &[
                &format!("{parent} missing-property: 'server' lacks the required property 'host'"),
                &format!(
                    "{key} unknown-property: 'server' has an unknown property 'hots'; did you mean 'host'?"
                ),
                &format!("{value} wrong-type: 'server.port' must be an integer, not a string"),
            ],
        );
    }
}

#[test]
fn every_document_is_checked_and_an_empty_file_is_null() {
    let text = "server: {host: a}\n---\nserver: {host: a, port: 65536}\n---\n";
    check(&server(), text, &["3:25 invalid-value: 'server.port' must be at most 65535"]);
    check(&server(), "# none", &["1:1 wrong-type: the document must be an object, not null"]);
}

#[test]
fn unreadable_files_are_findings() {
    check(&server(), "a: 1\na: 2", &["2:1 syntax: invalid YAML: duplicate key 'a'"]);
    let deep = request(json!({"schema": {}}), "a.json", &"[".repeat(999));
    check_request(deep, &["1:130 too-large: values are nested more than 128 levels deep"]);
}

#[test]
fn constraints_are_named() {
    let schema = json!({"properties": {
        "level": {"enum": ["debug", "info", 3]},
        "name": {"pattern": "^(?!s3)"},
        "price": {"multipleOf": 0.01},
        "pair": {"prefixItems": [{}], "items": {"type": "null"}, "uniqueItems": true},
        "env": {"propertyNames": {"maxLength": 2}},
        "old": false,
    }});
    check(
        &schema,
        "level: inof\nname: s3cret\nprice: 0.07\npair:\n- 1\n- 1\nenv: {a: 1, a/b: 2}\nold: 1",
        &[
            "1:8 invalid-value: 'level' must be 'debug', 'info' or 3; did you mean 'info'?",
            "2:7 invalid-value: 'name' must match the pattern '^(?!s3)'",
            "4:1 invalid-value: 'pair' must not repeat an item",
            "6:3 wrong-type: 'pair[1]' must be null, not a number",
            "7:13 unknown-property: the property name 'a/b' in 'env' must have a length of at most 2",
            "8:1 invalid-value: 'old' is not allowed",
        ],
    );
}

#[test]
fn suggestions_follow_references() {
    let typo =
        "1:1 unknown-property: the document has an unknown property 'prot'; did you mean 'port'?";
    let open = json!({"properties": {"port": {}}});
    let closed = json!({"properties": {"port": {}}, "additionalProperties": false});
    check(&closed, "prot: 1", &[typo]);
    check(
        &json!({"$id": "https://example.com/a", "$ref": "#/$defs/a%20b", "$defs": {"a b": closed}}),
        "prot: 1",
        &[typo],
    );
    let composed = json!({"allOf": [{"$ref": "#/$defs/a"}], "unevaluatedProperties": false, "$defs": {"a": open}});
    check(&composed, "prot: 1", &[typo]);
    let empty = json!({"additionalProperties": false});
    check(
        &empty,
        "a: 1\nb: 1",
        &[
            "1:1 unknown-property: the document has an unknown property 'a'",
            "2:1 unknown-property: the document has an unknown property 'b'",
        ],
    );
}

#[test]
fn the_alternative_that_was_meant_is_reported() {
    let probe = |kind: &str, field: &str| json!({"type": "object", "required": [field], "properties": {"kind": {"const": kind}, field: {"type": "integer"}}});
    let schema =
        json!({"oneOf": [probe("tcp", "port"), probe("exec", "user"), {"type": "boolean"}]});
    check(
        &schema,
        "kind: exec\nuser: x",
        &["2:7 wrong-type: 'user' must be an integer, not a string"],
    );
    check(&schema, "s3cret", &["1:1 alternatives: the document must be an object or a boolean"]);
    check(
        &schema,
        "port: 1\nkind: tpc",
        &["2:7 alternatives: 'kind' must be 'tcp' or 'exec'; did you mean 'tcp'?"],
    );
}

#[test]
fn open_alternatives_are_listed() {
    let schema = json!({"oneOf": [{"required": ["file"]}, {"required": ["url"]}]});
    check(
        &schema,
        "{}",
        &[
            "1:1 alternatives: the document fits none of its 2 alternatives: the document lacks the \
           required property 'file', or the document lacks the required property 'url'",
        ],
    );
    check(
        &schema,
        "{file: a, url: b}",
        &[
            "1:1 alternatives: the document must fit exactly one alternative, but fits numbers 1 and 2",
        ],
    );
}

#[test]
fn formats_follow_the_draft_unless_set() {
    let wrong = "1:1 invalid-value: the document must have the format 'ipv4'";
    let draft_7 = json!({"$schema": "http://json-schema.org/draft-07/schema#", "format": "ipv4"});
    check(&draft_7, "s3cret", &[wrong]);
    check(&json!({"format": "ipv4"}), "s3cret", &[]);
    let settings = json!({"schema": {"format": "ipv4"}, "check_formats": true});
    check_request(request(settings, "a.yaml", "s3cret"), &[wrong]);
}

#[test]
fn schemas_come_from_data_files_or_checked_files() {
    let files = [
        ("my schemas/app.yaml", "properties: {a: {$ref: '../lib/é.json#/$defs/a'}}"),
        ("lib/é.json", r#"{"$defs": {"a": {"$ref": "https://example.com/port"}}}"#),
        (
            "lib/port.toml",
            "'$id' = 'https://example.com/port'\nadditionalProperties = false\nproperties.port = {}",
        ),
    ];
    let start = || request(json!({"schema": "./my schemas/app.yaml"}), "a.yaml", "a: {prot: 1}");
    let expected =
        ["1:5 unknown-property: 'a' has an unknown property 'prot'; did you mean 'port'?"];
    let files = files.map(|(path, text)| (path, text.replace('é', "%C3%A9")));
    let with_data =
        || files.iter().fold(start(), |all, (path, text)| all.with_data_file(*path, text));
    check_request(with_data(), &expected);
    check_request(with_data().with_staged_root("/etc/haproxy"), &expected);
    check_request(
        files.iter().fold(start(), |all, (path, text)| all.with_file(*path, text)),
        &expected,
    );
}

#[test]
fn the_end_of_a_path_names_a_schema_unless_one_has_the_whole_path() {
    let start = || {
        request(json!({"schema": "lib/s.yaml"}), "a.json", "1")
            .with_data_file("/src/lib/s.yaml", "$ref: t.yaml")
            .with_data_file("/src/lib/t.yaml", "false")
    };
    check_request(start(), &["1:1 invalid-value: the document is not allowed"]);
    check_request(start().with_data_file("lib/s.yaml", "true"), &[]);
}

#[test]
fn the_first_matching_override_wins() {
    let settings = json!({"schema": {"type": "array"}, "schemas": [
        {"files": ["*.conf"], "schema": {"$ref": "s.json"}, "syntax": "toml"},
        {"files": ["*.conf", "*.json"], "schema": {"type": "null"}},
    ]});
    let request = request(settings, "etc/a.conf", "a = 1")
        .with_file("b.json", "null")
        .with_file("c.yaml", "1")
        .with_data_file("s.json", r#"{"required": ["b"]}"#);
    check_request(
        request,
        &[
            "1:1 missing-property: the document lacks the required property 'b'",
            "1:1 wrong-type: the document must be an array, not a number",
        ],
    );
}

#[test]
fn a_missing_schema_fails_the_call() {
    let with = |schema: Value| request(json!({"schema": schema}), "a.json", "{}");
    check_fails(request(json!({}), "a.json", "{}"), "no schema is set for 'a.json'");
    check_fails(request(json!({"schema": {}}), "a.conf", "{}"), "set 'syntax'");
    check_fails(
        with(json!("s.json")).with_data_file("x/s.json", "{}").with_data_file("y/s.json", "{}"),
        "did you mean 'x/s.json'?",
    );
    check_fails(with(json!("../s.json")).with_data_file("s.json", "{}"), "'../s.json' is missing");
    check_fails(with(json!({"$ref": "lib/s.json"})), "the schema 'lib/s.json' is missing");
    check_fails(with(json!({"$ref": "https://example.invalid/s"})), "nothing is ever fetched");
    check_fails(with(json!({"$schema": "https://example.invalid/s"})), "example.invalid/s");
}

#[test]
fn a_wrong_schema_fails_the_call() {
    let with = |text: &str| {
        request(json!({"schema": "s.yaml"}), "a.json", "{}").with_data_file("s.yaml", text)
    };
    check_fails(with(""), "the schema at s.yaml:1:1 is wrong");
    check_fails(with("a: ["), "cannot be read");
    check_fails(with("{}\n---\n{}"), "several documents");
    check_fails(with("properties:\n  a: {type: strng}"), "the schema at s.yaml:2:13 is wrong");
    check_fails(with("pattern: '('"), "the schema at s.yaml:1:10 is wrong");
    check_fails(with("$ref: '#/$defs/gone'"), "/$defs/gone");
    for broken in ["type: strng", "required: a", "minimum: x", "properties: {a: 1}"] {
        check_fails(with("$ref: t.yaml").with_data_file("t.yaml", broken), "is wrong");
    }
}

#[test]
fn cyclic_references_end() {
    let request = request(json!({"schema": "s.yaml"}), "a.json", "[[1]]")
        .with_data_file("s.yaml", "{type: array, items: {$ref: t.yaml}}")
        .with_data_file("t.yaml", "allOf: [{$ref: s.yaml}, {$ref: '#'}]");
    check_request(request, &["1:3 wrong-type: '[0][0]' must be an array, not a number"]);
}
