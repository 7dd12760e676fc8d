//! Each case is a snippet in which `§` marks where a finding starts, and the findings expected.

mod directives;
mod hub;
mod json_schema;
mod params;
mod robustness;
mod secrets;
mod syntax;

use vetbox_sdk::{Diagnostic, File, Position, Request};

const PATH: &str = "general/spoa-hub-config.toml";
const MANIFEST: &str = include_str!("../../plugin.toml");
const LISTENER: &str = "[[listeners]]\ntype = 'unix'\naddress = '/run/hub.sock'\n";

/// A file whose one plugin is known by `name`, with `rest` below the entry's own keys.
fn entry(name: &str, rest: &str) -> String {
    format!("plugin_dir = '/opt'\n{LISTENER}{}{rest}\n", another(name))
}

fn another(name: &str) -> String {
    format!("[[plugins]]\nname = '{name}'\nlibrary = 'lib.so'\nmessages = []\n")
}

fn params(name: &str, params: &str) -> String {
    entry(name, &format!("[plugins.params]\n{params}"))
}

fn run(text: &str, data: &[(&str, &str)]) -> Vec<Diagnostic> {
    let request = Request::new().with_file(PATH, text).with_staged_root("/etc/haproxy");
    let request =
        data.iter().fold(request, |request, (path, text)| request.with_data_file(*path, *text));
    let mut found = request.run(vetbox_spoa_hub::validate).unwrap().diagnostics().to_vec();
    for finding in found.iter().filter(|finding| finding.code.starts_with("spoa-hub/")) {
        let entry = format!("[rules.\"{}\"]", finding.code);
        assert!(MANIFEST.contains(&entry), "{} is not documented", finding.code);
    }
    found.sort_by_key(|finding| finding.start);
    found
}

#[track_caller]
fn check(marked: &str, expected: &[&str]) -> Vec<Diagnostic> {
    check_with(marked, &[], expected)
}

/// Each expectation is a piece of a finding's `path:line:column: severity[code]: message (help: …)`.
#[track_caller]
fn check_with(marked: &str, data: &[(&str, &str)], expected: &[&str]) -> Vec<Diagnostic> {
    let file = File::new(PATH, marked.replace('§', ""));
    let found = run(file.text(), data);
    let lines: Vec<String> = found.iter().map(Diagnostic::to_string).collect();
    let matches = lines.iter().zip(expected).all(|(line, expected)| line.contains(expected));
    assert!(
        matches && lines.len() == expected.len(),
        "{marked}\n{lines:#?}\nexpected {expected:#?}"
    );

    let marks = marked.match_indices('§').enumerate();
    let marks: Vec<Position> =
        marks.map(|(n, (at, _))| file.position(at - n * '§'.len_utf8())).collect();
    let placed = found.iter().filter(|finding| finding.path == PATH && finding.start.line > 0);
    let starts: Vec<Position> = placed.map(|finding| finding.start).collect();
    assert_eq!(starts, marks, "{marked}\n{lines:#?}");
    found
}

/// A seeded generator (xorshift), so that property tests repeat exactly.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

#[test]
fn the_examples_are_what_their_folders_say() {
    check(include_str!("../../../../examples/valid/spoa-hub-config.toml"), &[]);
    let broken = include_str!("../../../../examples/broken/spoa-hub-config.toml");
    check(
        &broken.replace("SecResquest", "§SecResquest"),
        &["application 'shop/checkout': unknown directive 'SecResquestBodyAccess' \
           (help: did you mean 'SecRequestBodyAccess'?)"],
    );
}
