//! For people: each finding with its source line and a caret. The output stream strips the colour if need be.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::check::Run;
use crate::finding::{Finding, Severity};
use crate::text;

const BOLD: Style = Style::new().bold();
const GUTTER: Style = AnsiColor::Blue.on_default().bold();
/// A longer line is cut down to this many characters around the finding.
const MAX_LINE: usize = 160;

pub fn render(run: &Run) -> String {
    let findings: String = run
        .findings
        .iter()
        .map(|(finding, line)| render_finding(finding, line.as_deref()))
        .collect();
    format!("{findings}{}\n", run.summary)
}

fn render_finding(finding: &Finding, source: Option<&str>) -> String {
    let colour =
        if finding.severity == Severity::Error { AnsiColor::Red } else { AnsiColor::Yellow }
            .on_default()
            .bold();
    let number = finding.start.line.to_string();
    let margin = " ".repeat(number.len());
    let Finding { severity, code, message, .. } = finding;

    let mut out =
        format!("{colour}{}[{code}]{colour:#}: {BOLD}{message}{BOLD:#}\n", severity.as_str());
    out += &format!("{margin}{GUTTER}-->{GUTTER:#} {}\n", super::place(finding));
    if let Some(source) = source {
        let [before, marked, after] = split(finding, source);
        let carets = format!(
            "{}{colour}{}{colour:#}",
            " ".repeat(before.width()),
            "^".repeat(marked.width().max(1))
        );
        out += &format!(
            "{margin} {GUTTER}|{GUTTER:#}\n{GUTTER}{number} |{GUTTER:#} {before}{marked}{after}\n"
        );
        out += &format!("{margin} {GUTTER}|{GUTTER:#} {carets}\n");
    }
    if let Some(help) = &finding.help {
        out += &format!("{margin} {GUTTER}={GUTTER:#} {BOLD}help{BOLD:#}: {help}\n");
    }
    out + "\n"
}

/// The printable text before, under and after the carets.
fn split(finding: &Finding, line: &str) -> [String; 3] {
    // The byte offset that lies `characters` past `from`.
    let advance = |from: usize, characters: usize| {
        line[from..].char_indices().nth(characters).map_or(line.len(), |(at, _)| from + at)
    };
    let start = match finding.start.column {
        0 => line.len() - line.trim_start().len(),
        column => advance(0, column as usize - 1),
    };
    let end = match finding.end {
        Some(end) if end.line == finding.start.line => {
            advance(start, (end.column - finding.start.column) as usize)
        }
        None if finding.start.column > 0 => advance(start, 1),
        _ => line.len(),
    };
    let lead = if advance(0, MAX_LINE) == line.len() { MAX_LINE } else { MAX_LINE / 3 };
    let first = line[..start].char_indices().rev().take(lead).last().map_or(start, |(at, _)| at);
    let last = advance(first, MAX_LINE);
    let end = end.min(last);

    let show = |part: &str| text::printable(&part.replace('\t', "    ")).into_owned();
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    [
        format!("{}{}", ellipsis(first > 0), show(&line[first..start])),
        show(&line[start..end]),
        format!("{}{}", show(&line[end..last]), ellipsis(last < line.len())),
    ]
}
