use serde_json::json;

use super::*;
use crate::File;

type Parse = fn(&str) -> Parsed<Node>;

fn yaml(text: &str) -> Parsed<Node> {
    Ok(parse_yaml(text)?.pop().unwrap_or_default())
}

fn place(text: &str, span: Range<usize>) -> String {
    let start = File::new("f", text).position(span.start);
    format!("{}:{} {}", start.line, start.column, &text[span]).trim_end().replace('\r', "")
}

/// The text as written, and as saved with a byte order mark and CRLF.
fn variants(text: &str) -> [String; 2] {
    [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))]
}

/// Each case is a path, then the place and text of its key and of its value.
#[track_caller]
fn check_places(parse: Parse, text: &str, cases: &[(&str, &str, &str)]) {
    for text in variants(text) {
        let root = parse(&text).unwrap();
        for &(path, key, value) in cases {
            let found = (place(&text, root.key_span(path)), place(&text, root.value_span(path)));
            assert_eq!(found, (key.to_owned(), value.to_owned()), "{path}");
        }
    }
}

#[track_caller]
fn check_errors(parse: Parse, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        for text in variants(text) {
            let error = parse(&text).unwrap_err();
            let found = format!("{} {error}", place(&text, error.span.start..error.span.start));
            assert!(found.starts_with(expected) && !error.over_limit, "{text:?} gave {found}");
        }
    }
}

#[test]
fn json_places() {
    let text = "{\"é\": [1,\n  {\"a/b~\": true}],\n \"n\": null}";
    check_places(
        parse_json,
        text,
        &[
            ("é[0]", "1:8", "1:8 1"),
            ("/é/1/a~1b~0", "2:4 \"a/b~\"", "2:12 true"),
            ("é[1].gone.too", "2:3", "2:3"),
            ("é[7]", "1:2 \"é\"", "1:2 \"é\""),
            ("n", "3:2 \"n\"", "3:7 null"),
            ("gone", "1:1", "1:1"),
        ],
    );
}

#[test]
fn toml_places() {
    let text = "a.b = 'é'\n[t]\nk = { x = [1, 2] }\n[[s]]\np = 1\n[[s]]\np = 2\n";
    check_places(
        parse_toml,
        text,
        &[
            ("a.b", "1:3 b", "1:7 'é'"),
            ("t", "2:2 t", "2:1 [t]"),
            ("t.k.x[1]", "3:15", "3:15 2"),
            ("t.gone", "2:2 t", "2:2 t"),
            ("s[1].p", "7:1 p", "7:5 2"),
            ("s[1].gone", "6:1", "6:1"),
            ("gone", "1:1", "1:1"),
        ],
    );
}

#[test]
fn yaml_places() {
    let text = "\
%NOTE €€
--- # €€
é: \"€\" # €€
empty:

text: |
  €€
list:
- a: &x {k: [€]} # €
-
- b: *x
  c: 1

last: 1
";
    check_places(
        yaml,
        text,
        &[
            ("é", "3:1 é", "3:4 \"€\""),
            ("empty", "4:1 empty", "4:1 empty"),
            ("list[0].a", "9:3 a", "9:6 &x {k: [€]}"),
            ("list[1]", "10:2", "10:2"),
            ("list[2]", "11:3", "11:3 b: *x\n  c: 1"),
            ("list[2].b", "11:3 b", "11:6 *x"),
            ("list[2].b.k[0]", "9:14", "9:14 €"),
            ("list[2].gone", "11:3", "11:3"),
            ("last", "14:1 last", "14:7 1"),
            ("gone", "3:1", "3:1"),
        ],
    );
}

#[test]
fn the_formats_agree() {
    let expected = json!({"z": [1, -2.5, true, "é\n"], "m": {"big": u64::MAX}});
    for root in [
        parse_json(r#"{"z": [1, -25e-1, true, "\u00e9\n"], "m": {"big": 18446744073709551615}}"#),
        parse_toml("z = [0x1, -2.5, true, \"é\\n\"]\nm.big = 18_446_744_073_709_551_615"),
        yaml("z: [1, -2.5, True, \"é\\n\"]\nm:\n  big: 18446744073709551615"),
    ] {
        let root = root.unwrap();
        assert_eq!(root.to_json(), expected);
        assert_eq!(&*root.as_map().unwrap().entries()[0].key, "z");
    }
}

#[test]
fn values_that_json_lacks() {
    let root = parse_toml("d = 2020-01-02 03:04:05Z\ni = -inf\nn = nan").unwrap();
    assert_eq!(root.to_json(), json!({"d": "2020-01-02T03:04:05Z", "i": f64::MIN, "n": null}));
}

#[test]
fn yaml_scalars_follow_the_core_schema() {
    let root = yaml("[no, ~, 010, 0o10, 0x10, 0x-1, 1_0, 1e3, .5, inf, .inf, 1:30, '1']").unwrap();
    assert_eq!(
        root.to_json(),
        json!(["no", null, 10, 8, 16, "0x-1", "1_0", 1e3, 0.5, "inf", f64::MAX, "1:30", "1"])
    );
    let root = yaml("[!!str 1, !!int '1', ! 1, !Ref 1, {1.0: a, &k true: b}, {*k : c}]").unwrap();
    assert_eq!(root.to_json(), json!(["1", 1, "1", 1, {"1.0": "a", "true": "b"}, {"true": "c"}]));
}

#[test]
fn yaml_merges_prefer_own_keys_then_earlier_maps() {
    let root = yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3, '<<': 4}");
    assert_eq!(root.unwrap().to_json()["c"], json!({"x": 3, "y": 1, "z": 2, "<<": 4}));
}

#[test]
fn yaml_streams_leave_out_empty_documents() {
    let documents = parse_yaml("---\n# none\n---\na: 1\n--- null\n---\n").unwrap();
    assert_eq!(
        documents.iter().map(Node::to_json).collect::<Vec<_>>(),
        [json!({"a": 1}), json!(null)]
    );
    assert_eq!(parse_yaml("").unwrap(), []);
}

#[test]
fn syntax_errors_have_their_place() {
    check_errors(
        parse_json,
        &[
            ("", "1:1 expected a value, but the file ends"),
            ("[1,\n]", "1:3 trailing commas"),
            ("{\n// c\n}", "2:1 comments"),
            ("{\"a\": 1\n \"b\": 2}", "2:2 expected ',' or '}'"),
            ("[\"é\\q\"]", "1:5 this string has an invalid escape"),
            ("[\"a\n]", "1:2 this string is not closed"),
            ("[01]", "1:2 invalid number"),
            ("{} x", "1:4 expected the end"),
            ("{\"a\": 1,\n\"\\u0061\": 2}", "2:1 duplicate key 'a'"),
        ],
    );
    check_errors(
        parse_toml,
        &[("a = 1\na = 2", "2:1 duplicate key"), ("a = 99999999999999999999", "1:5 this number")],
    );
    check_errors(
        yaml,
        &[
            ("é: 1\nb: c: d", "2:5 mapping values"),
            ("a: 1\na: 2", "2:1 duplicate key 'a'"),
            ("a: &a [*a]", "1:8 this alias"),
            ("&a a\n---\n*a", "3:1"),
            ("a: {{ x }}", "1:5 a key must be a scalar"),
            ("a: !!int x", "1:4 this value"),
            ("<<: 1", "1:5 '<<' takes"),
            ("a: 1\n\0b: [", "2:1 control characters"),
        ],
    );
}

#[test]
fn depth_is_capped() {
    let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
    for parse in [parse_json, yaml] {
        assert!(parse(&nested(MAX_DEPTH)).is_ok());
        assert!(parse(&nested(MAX_DEPTH + 1)).unwrap_err().over_limit);
        assert!(parse(&nested(50_000)).unwrap_err().over_limit);
    }
    assert!(parse_toml(&format!("a = {}", nested(50_000))).unwrap_err().over_limit);
    assert!(parse_toml(&format!("{}a = 1", "a.".repeat(500))).unwrap_err().over_limit);
    let through_alias = format!("a: &a {}\nb: {}", nested(100), nested(100).replace('1', "*a"));
    assert!(yaml(&through_alias).unwrap_err().over_limit);
}

#[test]
fn alias_bombs_are_refused() {
    let bomb = |seed: &str, levels: usize| {
        let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(10));
        format!("a0: &a0 {seed}\n{}", (1..=levels).map(level).collect::<String>())
    };
    assert!(yaml(&bomb("x", 5)).is_ok());
    assert!(yaml(&bomb("x", 30)).unwrap_err().message.contains("1000000 values"));
    assert!(yaml(&bomb(&"x".repeat(5000), 4)).unwrap_err().message.contains("32 MiB"));
}

/// Damaged texts never panic, spans can slice the text, and JSON agrees with `serde_json`.
#[test]
fn damaged_texts_are_handled() {
    let mut state = 7_usize;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12_345) & 0x7fff_ffff;
        (state >> 8) % bound
    };
    let noise: Vec<char> = "{}[]\",:\\ \n\r-.0eu€&*!|#'=".chars().collect();
    let samples: [(Parse, &str); 3] = [
        (parse_json, r#"{"key": [10, -2.5e3, "é\u00e9\n", null], "other": {"x": true}}"#),
        (parse_toml, "a.b = 'é'\n[t]\nk = { x = [1, 2.5] }\n[[s]]\np = 1979-05-27\n"),
        (yaml, "é: &a [1, {k: 'v'}]\nb:\n- *a # €\n- c: |\n    €\n  <<: {d: 1}\n"),
    ];
    for round in 0..9000 {
        let (parse, sample) = samples[round % 3];
        let mut characters: Vec<char> = sample.chars().collect();
        for _ in 0..=below(3) {
            let at = below(characters.len());
            characters.splice(at..at + below(2), noise.get(below(noise.len() + 5)).copied());
        }
        let text: String = characters.into_iter().collect();
        let parsed = parse(&text);
        if round % 3 == 0 {
            let ours = parsed.as_ref().ok().map(Node::to_json);
            assert_eq!(ours, serde_json::from_str(&text).ok(), "{text}");
        }
        match parsed {
            Ok(root) => assert_sliceable(&root, &text),
            Err(error) => assert!(error.span.end <= text.len(), "{text:?}"),
        }
    }
}

fn assert_sliceable(node: &Node, text: &str) {
    assert!(text.get(node.span.clone()).is_some(), "{text:?}");
    node.as_list().into_iter().flatten().for_each(|item| assert_sliceable(item, text));
    for entry in node.as_map().into_iter().flat_map(Map::entries) {
        assert!(text.get(entry.key_span.clone()).is_some(), "{text:?}");
        assert_sliceable(&entry.node, text);
    }
}
