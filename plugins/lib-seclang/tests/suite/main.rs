//! Each case is directive text in which `«code|word»` marks an expected finding.

mod includes;
mod patterns;
mod rules;
mod settings;
mod state;

use vetbox_sdk::Request;
use vetbox_seclang_checker::{Checker, Finding};

/// Splits marked text into the plain text and its findings, as `name code start..end`.
fn unmark(name: &str, marked: &str) -> (String, Vec<String>) {
    let mut parts = marked.split('«');
    let (mut text, mut expected) = (parts.next().unwrap().to_owned(), Vec::new());
    for part in parts {
        let (mark, rest) = part.split_once('»').unwrap();
        let (code, word) = mark.split_once('|').unwrap();
        expected.push(format!("{name} seclang/{code} {:?}", text.len()..text.len() + word.len()));
        text.extend([word, rest]);
    }
    (text, expected)
}

fn place(finding: &Finding) -> String {
    match &finding.in_file {
        Some(place) => format!("{} {} {:?}", place.file.path(), finding.code, place.range),
        None => format!("block {} {:?}", finding.code, finding.range.clone().unwrap()),
    }
}

/// Asserts that there are exactly the marked findings, and returns their messages and help.
#[track_caller]
fn check_with(block: &str, files: &[(&str, &str)]) -> String {
    let (text, mut expected) = unmark("block", block);
    let mut request = Request::new().with_staged_root("/etc/haproxy");
    for (name, marked) in files {
        let (text, marks) = unmark(name, marked);
        request = request.with_data_file(*name, text);
        expected.extend(marks);
    }
    let findings = Checker::new(&request).check(&text);
    let mut found: Vec<String> = findings.iter().map(place).collect();
    let say =
        |found: &Finding| format!("{}; {}\n", found.message, found.help.as_deref().unwrap_or(""));
    let said: String = findings.iter().map(say).collect();
    found.sort();
    expected.sort();
    assert_eq!(found, expected, "{block:.300}\n{said}");
    said
}

#[track_caller]
fn check(block: &str) -> String {
    check_with(block, &[])
}

/// Checks each case in the place of the `…` in `frame`.
#[track_caller]
fn check_each(frame: &str, cases: &[&str]) {
    for case in cases {
        check(&frame.replace('…', case));
    }
}
