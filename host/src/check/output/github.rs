//! GitHub Actions workflow commands, which annotate a pull request.

use crate::check::Run;
use crate::text;

pub fn render(run: &Run) -> String {
    let mut out = String::new();
    for (finding, _) in &run.findings {
        out += &format!("::{} file={}", finding.severity.as_str(), property(&finding.path));
        let end = finding.end.unwrap_or_default();
        // GitHub takes columns only for an annotation on one line.
        let column = |column: u32| if end.line > finding.start.line { 0 } else { column };
        let numbers = [
            ("line", finding.start.line),
            ("col", column(finding.start.column)),
            ("endLine", end.line),
            ("endColumn", column(end.column)),
        ];
        out.extend(
            numbers
                .iter()
                .filter(|(_, number)| *number > 0)
                .map(|(name, number)| format!(",{name}={number}")),
        );
        // The log shows only the message, so it names the place too.
        let message = format!("{}: {}", super::place(finding), finding.message_with_help());
        out += &format!(",title={}::{}\n", property(&finding.code), data(&message));
    }
    format!("{out}{}\n", run.summary)
}

fn data(text: &str) -> String {
    text::printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
