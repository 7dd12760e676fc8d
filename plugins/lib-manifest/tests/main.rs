//! The reader's behaviour. Expected values are what kubectl 1.34 makes of the same text.

use vetbox_manifest::{
    Field, Node, Quantity, SourceMap, Stored, gather, parse_value, read, selector_matches,
};
use vetbox_sdk::Request;

#[track_caller]
fn check(yaml: &str, json: &str) {
    for text in [yaml.to_owned(), yaml.replace('\n', "\r\n")] {
        assert_eq!(parse_value(&text).unwrap().to_string(), json, "{text:?}");
    }
}

#[track_caller]
fn refuses(yaml: &str, line: usize, part: &str) {
    let error = read(yaml).errors.into_iter().next().expect("an error");
    assert!(error.message.contains(part), "{error:?}");
    assert_eq!(yaml[..error.span.start as usize].split('\n').count(), line, "{error:?}");
}

fn object(kind: &str, name: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n")
}

#[test]
fn scalars_follow_yaml_1_1() {
    check("[y, NO, off, On, ~, nULL, 'no']", r#"[true,false,false,true,null,"nULL","no"]"#);
    check("[0644, 0o17, 0x1F, 1_200, 08540, 12e3, 3.0, -.5]", "[420,15,31,1200,8540,12000,3,-0.5]");
    check("[22:22, 2030-01-02, 1.2.3, 1e999, =]", r#"["22:22","2030-01-02","1.2.3","1e999","="]"#);
    check("[!!str 1, !!int '2', !x 3, !!binary aGk= ]", r#"["1",2,"3","hi"]"#);
    check("{on: 1, 0x10: 2, 1.5: 3}", r#"{"true":1,"16":2,"1.5":3}"#);
}

#[test]
fn strings_fold_and_unescape() {
    check("a: b\n  c\n\n  d # e\nf: g#h", r#"{"a":"b c\nd","f":"g#h"}"#);
    check("- 'it''s\n\n so'\n- \"\\u00e9\\\n  x\\n\"", r#"["it's\nso","éx\n"]"#);
    check("a: |\n  x\n   y\n\nb: >-\n  x\n  y\n\n  z\n", r#"{"a":"x\n y\n","b":"x y\nz"}"#);
    check("- |+\n x\n\n- |1\n  x", r#"["x\n\n"," x\n"]"#);
}

#[test]
fn collections_nest() {
    check("a:\n- b: 1\n  c:\n- - 2\n-\nd: {}", r#"{"a":[{"b":1,"c":null},[2],null],"d":{}}"#);
    check("? a\n: - 1\n? b", r#"{"a":[1],"b":null}"#);
    check("[a: 1, {b, \"c\":2}, d:e,]", r#"[{"a":1},{"b":null,"c":2},"d:e"]"#);
}

#[test]
fn brackets_and_quotes_need_no_indentation() {
    check("a:\n  b: [\n1,\n]\n  c: \"x\ny\"#z", r#"{"a":{"b":[1],"c":"x y"}}"#);
}

#[test]
fn a_merge_overrides_only_what_came_before() {
    let yaml = "- &a {k: 1}\n- &b\n  k: 2\n- {k: 3, <<: *a}\n- {<<: *a, k: 4}\n- <<: [*b, *a]";
    check(yaml, r#"[{"k":1},{"k":2},{"k":1},{"k":4},{"k":2}]"#);
    assert_eq!(read(yaml).duplicates.len(), 1);
}

#[test]
fn the_last_duplicate_wins_in_maps_of_any_size() {
    for size in [1, 100] {
        let keys: String = (0..size).map(|n| format!("k{n}: 1\n")).collect();
        let manifest = read(&format!("{keys}k0: 2\n"));
        assert_eq!(manifest.duplicates.len(), 1);
        assert_eq!(manifest.strays[0].entries().len(), size);
        assert_eq!(manifest.strays[0]["k0"].as_i64(), Some(2));
    }
}

#[test]
fn faults_are_named_on_their_line() {
    refuses("a:\n\tb: 1", 2, "tab");
    refuses("a: b: c", 1, "second ': '");
    refuses("a: 1\n b: 2", 2, "inside the value");
    refuses("a:\n    b: 1\n  c: 2", 3, "line up");
    refuses("a: 1\nb:2\n", 2, "no key");
    refuses("a: 1\nb: 'x\n", 2, "never closed");
    refuses("a: &v 1\n---\nb: *v", 3, "no anchor");
    refuses("a: 1\n--- {b: 2}", 2, "separator");
    refuses("a: .inf", 1, "infinity");
    refuses("a: \"\\d\"", 1, "escape");
    refuses("a: 1\nb: \u{1}", 2, "U+0001");
    refuses("a: {{ b }}", 1, "cannot be a key");
}

#[test]
fn bombs_are_refused() {
    refuses(&"[".repeat(100_000), 1, "nested");
    refuses(&"- ".repeat(100_000), 1, "nested");
    refuses(&"{\"a\":".repeat(100_000), 1, "nested");
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let laughs = format!("a0: &a0 [x]\n{}", (1..12).map(level).collect::<String>());
    assert!(read(&laughs).errors[0].over_limit);
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(20));
    refuses(&long, 2, "expands");
}

#[test]
fn documents_lists_and_json_streams_give_objects() {
    let names = |text: &str| read(text).objects.iter().map(|o| o.title()).collect::<Vec<_>>();
    let two = format!("\u{feff}---\n{}--- # x\n---\n{}...\n", object("A", "a"), object("B", "b"));
    assert_eq!(names(&two), ["A 'a'", "B 'b'"]);
    assert_eq!(
        names("{apiVersion: v1, kind: PodList, items: [{metadata: {name: p}}]}"),
        ["Pod 'p'"]
    );
    let json =
        r#"{"apiVersion": "v1", "kind": "A\/\ud83d\ude00"} {"apiVersion": "v1", "kind": "B",}"#;
    assert_eq!(names(json), ["A/😀", "B"]);
    assert_eq!(read("  a: 1\nb: 2\n").dropped.len(), 1);
}

#[test]
fn fields_know_their_path_and_place() {
    let text = "spec:\n  ports:\n  - port: é80\n";
    let root = parse_value(text).unwrap();
    let root = Field::root(&root);
    let place = |field: Field| (field.path(), &text[field.span().range()]);
    let at = |name| place(root.field("spec").field("ports").item(0).field(name));
    assert_eq!(at("port"), ("spec.ports[0].port".to_owned(), "é80"));
    assert_eq!(at("name"), ("spec.ports[0].name".to_owned(), "port"));
    assert_eq!(place(root.field("spec").field("ports")).1, "ports");
}

#[test]
fn changing_a_copy_leaves_the_original() {
    let original = parse_value("{a: {b: 1}, c: 2}").unwrap();
    let mut copy = original.clone();
    copy.slot("a").set("d", "x");
    copy.remove("c");
    assert_eq!(copy, parse_value("a: {d: x, b: 1}").unwrap());
    assert_eq!(original.to_string(), r#"{"a":{"b":1},"c":2}"#);
}

#[test]
fn offsets_in_strings_map_back_to_the_file() {
    for text in [
        "k: |  # X\n  a\n\n   é X\n",
        "k: >-\r\n  a\r\n  X",
        "k: \"\\t\\\"\\\n  X\"",
        "k: 'a''\n X'",
        "k: a\n X",
    ] {
        let node = &parse_value(text).unwrap()["k"];
        let mapped = SourceMap::new(text, node).offset(node.text().find('X').unwrap());
        assert_eq!(Some(mapped), text.rfind('X'), "{text:?}");
    }
}

#[test]
fn definitions_come_in_path_order_and_stored_objects_stay_apart() {
    let request = Request::new()
        .with_file("b.yaml", object("A", "second") + "---\n" + &object("B", "A"))
        .with_data_file("b.yaml", object("A", "again"))
        .with_data_file("a.yaml", object("A", "first"))
        .with_data_file("stored/a.yaml", object("A", "second"));
    let found = gather(&request, &["A"]);
    assert_eq!(found.iter().map(|f| f.object.name()).collect::<Vec<_>>(), ["first", "second"]);
    let stored = Stored::new(&request);
    assert!(stored.find(&found[0].object).is_none() && stored.find(&found[1].object).is_some());
}

#[test]
fn selectors_need_every_term() {
    let labels = parse_value("{app: web}").unwrap();
    let matches = |text: &str| selector_matches(&parse_value(text).unwrap(), &labels);
    assert!(matches(
        "{matchLabels: {app: web}, matchExpressions: [{key: x, operator: NotIn, values: [a]}]}"
    ));
    assert!(!matches("{matchLabels: {app: web}, matchExpressions: [{key: x, operator: Exists}]}"));
    assert!(!matches("matchLabels: {app: db}") && selector_matches(Node::NULL, &labels));
}

#[test]
fn quantities_have_a_canonical_form() {
    let canonical = |text: &str| Quantity::parse(text).map_or("none".into(), |q| q.to_string());
    let written =
        ["0.5", "1.5Gi", "1024Mi", "1000", "12e3", "0.1Ki", "1e-12", "Mi", "1GB", "1gi", ""];
    let stored =
        ["500m", "1536Mi", "1Gi", "1k", "12e3", "102400m", "1e-9", "0", "none", "none", "none"];
    assert_eq!(written.map(canonical), stored);
    assert!(Quantity::parse("1Gi") > Quantity::parse("1G"));
    assert!(Quantity::parse("9e99999999") > Quantity::parse("8Ei"));
}
