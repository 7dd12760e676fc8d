use vetbox_sdk::Request;

use vet_plugin_name::validate;

fn check(text: &str) -> Vec<String> {
    let report = Request::new().with_file("app.env", text).run(validate).unwrap();
    report.errors().map(|found| format!("{}: {}", found.start.line, found.message)).collect()
}

#[test]
fn a_repeated_key_is_an_error() {
    assert_eq!(check("A=1\nB=2\nA=3\n"), ["3: 'A' is set twice"]);
}

#[test]
fn comments_set_nothing() {
    assert!(check("# A=1\n# A=2\n").is_empty());
}
