//! The text of a `.expected` file. Authors keep these, so the format never changes.

use std::fmt::Write;

use crate::finding::Finding;
use crate::sandbox::Report;

/// `path` is the case's own, which its findings do not repeat.
pub fn render(report: &Report, path: &str) -> String {
    // The order is part of the format, so it is not left to the host's reports.
    let mut findings: Vec<_> = (report.findings.iter())
        .map(|found| {
            (Some(&found.path).filter(|other| *other != path), found.start, describe(found))
        })
        .collect();
    findings.sort();
    let mut text = String::from(if report.declines(path) { "declined\n" } else { "" });
    for (other_path, _, description) in findings {
        text.extend(other_path.map(|other| format!("{other}:")));
        text += &description;
    }
    normalize(&text)
}

fn describe(found: &Finding) -> String {
    let Finding { start, code, message, .. } = found;
    let end = found.end.map(|end| format!("-{}:{}", end.line, end.column)).unwrap_or_default();
    let severity = found.severity.as_str();
    let mut text = format!("{}:{}{end} {severity}[{code}]: {message}\n", start.line, start.column);
    if let Some(help) = &found.help {
        writeln!(text, "  help: {help}").ok();
    }
    if found.hide_source {
        text += "  source hidden\n";
    }
    text
}

/// Forgives what editors and Git do: a byte order mark, CRLF, trailing spaces and blank lines.
pub fn normalize(text: &str) -> String {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_end);
    lines.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{Position, Severity};

    #[test]
    fn the_stored_format_stays_as_it_is() {
        let at = |line, column| Position { line, column };
        let whole = Finding::on_file(Severity::Warning, "f", "n/whole", "all of it".into());
        let span = Finding {
            start: at(2, 1),
            end: Some(at(3, 5)),
            hide_source: true,
            ..Finding::on_file(Severity::Error, "f", "n/span", "some".into()).with_help("mend it")
        };
        let later = Finding { start: at(10, 0), ..whole.clone() };
        let in_data = Finding { path: "d/x".into(), start: at(1, 2), ..whole.clone() };
        let report =
            Report { findings: vec![in_data, later, span, whole], declined: vec!["f".into()] };
        let stored = "declined\n\
            0:0 warning[n/whole]: all of it\n\
            2:1-3:5 error[n/span]: some\n  help: mend it\n  source hidden\n\
            10:0 warning[n/whole]: all of it\n\
            d/x:1:2 warning[n/whole]: all of it\n";
        assert_eq!(render(&report, "f"), stored);
        assert_eq!(normalize(&format!("\u{feff}{}\n", stored.replace('\n', " \r\n"))), stored);
    }
}
