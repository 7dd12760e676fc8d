//! The plugin's tests, in one binary. Verdicts are those of kube-apiserver 1.34.

mod admission;
mod builtin;
mod custom;
mod files;
mod pods;
mod updates;

use vetbox_sdk::{Report, Request};

pub fn run(request: Request) -> Report {
    request.run(vetbox_kubernetes::validate).unwrap()
}

/// Checks `manifest`, with these data files. Each line that ends in `#! CODE` must have a finding with
/// the code `kubernetes/CODE` (several are parted by spaces), and no other line may have any.
#[track_caller]
pub fn check_with(manifest: &str, data: &[(&str, &str)]) -> Report {
    let request = Request::new().with_file("case.yaml", manifest);
    let report = run(data
        .iter()
        .fold(request, |request, (path, text)| request.with_data_file(*path, *text)));
    let mut expected = Vec::new();
    for (line, text) in (1..).zip(manifest.lines()) {
        let codes = text.split_once("#! ").map_or("", |(_, codes)| codes).split_whitespace();
        expected.extend(codes.map(|code| (line, format!("kubernetes/{code}"))));
    }
    let mut found: Vec<_> =
        report.diagnostics().iter().map(|d| (d.start.line, d.code.clone())).collect();
    expected.sort();
    found.sort();
    assert_eq!(found, expected, "{:#?}", report.lines());
    assert!(report.declined().is_empty(), "the file was declined");
    for (_, code) in found {
        assert!(
            include_str!("../../plugin.toml").contains(&format!("[rules.\"{code}\"]")),
            "{code} is undocumented"
        );
    }
    report
}

#[track_caller]
pub fn check(manifest: &str) -> Report {
    check_with(manifest, &[])
}
