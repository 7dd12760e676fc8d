//! JUnit XML, with one test case for each file.

use std::collections::BTreeMap;

use crate::check::{Run, prevents_check};
use crate::finding::{Finding, Severity};
use crate::text;

pub fn render(run: &Run, deny_warnings: bool) -> String {
    let mut files: BTreeMap<_, Vec<&Finding>> =
        run.files.iter().map(|path| (path, Vec::new())).collect();
    for (finding, _) in &run.findings {
        files.entry(&finding.path).or_default().push(finding);
    }
    let (mut cases, mut failures, mut errors) = (String::new(), 0, 0);
    for (path, findings) in &files {
        let lines: String = findings.iter().map(|finding| describe(finding)).collect();
        let element = |name: &str, cause: &Finding| {
            format!(
                "<{name} type=\"{}\" message=\"{}\">{lines}</{name}>",
                escape(&cause.code),
                escape(&cause.message)
            )
        };
        let body = if let Some(cause) = findings.iter().find(|finding| prevents_check(finding)) {
            errors += 1;
            element("error", cause)
        } else if let Some(cause) =
            findings.iter().find(|finding| deny_warnings || finding.severity == Severity::Error)
        {
            failures += 1;
            element("failure", cause)
        } else if findings.is_empty() {
            String::new()
        } else {
            format!("<system-out>{lines}</system-out>")
        };
        cases += &format!(
            "    <testcase classname=\"vetbox\" name=\"{0}\" file=\"{0}\">{body}</testcase>\n",
            escape(path)
        );
    }
    let counts = format!(
        "name=\"vetbox\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\"",
        files.len()
    );
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

fn describe(finding: &Finding) -> String {
    let Finding { severity, code, .. } = finding;
    let line = format!(
        "{}[{code}]: {}: {}",
        severity.as_str(),
        super::place(finding),
        finding.message_with_help()
    );
    escape(&line) + "\n"
}

fn escape(text: &str) -> String {
    text::printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
