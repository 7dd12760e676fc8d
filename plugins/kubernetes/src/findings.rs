//! Where findings about one object go.

use std::cell::OnceCell;
use std::fmt::Display;
use std::ops::Range;

use vetbox_manifest::{Field, Node, Object, Span, Value, quote};
use vetbox_sdk::{Diagnostic, File, MAX_FINDINGS_PER_FILE, Report, Severity};

/// The lines of a file that hold Secrets, which reports must not show.
#[derive(Default)]
pub struct SecretLines(Vec<Range<usize>>);

impl SecretLines {
    /// `spans` are the places of Secrets.
    pub fn new(text: &str, mut spans: Vec<Span>) -> Self {
        spans.sort_unstable();
        let mut lines: Vec<Range<usize>> = Vec::new();
        for span in spans.into_iter().map(Span::range) {
            let covered = lines.last().map_or(0, |last| last.end);
            if span.end > covered {
                let before = &text.as_bytes()[covered..span.start.max(covered)];
                let start =
                    covered + before.iter().rposition(|b| *b == b'\n').map_or(0, |at| at + 1);
                let after = text.as_bytes()[span.end..].iter().position(|b| *b == b'\n');
                lines.push(start..after.map_or(text.len(), |length| span.end + length));
            }
        }
        Self(lines)
    }

    pub fn touch(&self, span: Span) -> bool {
        let next = self.0.partition_point(|lines| lines.end < span.start as usize);
        self.0.get(next).is_some_and(|lines| lines.start <= span.end as usize)
    }
}

/// Writes each finding as `Kind 'name': field.path: message`, on the line of its field.
pub struct Findings<'a> {
    report: &'a mut Report,
    file: &'a File,
    object: &'a Object,
    secret_lines: &'a SecretLines,
    errors: usize,
    /// Kept because looking it up is linear in the object's keys, of which each may be a finding.
    title: OnceCell<String>,
    kind: &'a str,
}

impl<'a> Findings<'a> {
    pub fn new(
        report: &'a mut Report,
        file: &'a File,
        object: &'a Object,
        secret_lines: &'a SecretLines,
    ) -> Self {
        Self {
            report,
            file,
            object,
            secret_lines,
            errors: 0,
            title: OnceCell::new(),
            kind: object.kind(),
        }
    }

    /// An error in the value of `field`, or in its absence.
    pub fn error(&mut self, field: &Field, code: &str, message: impl Display) -> &mut Diagnostic {
        self.add(Severity::Error, field.span(), &self.path(field), code, &message)
    }

    /// An error in the key of `field`, or in its being there at all.
    pub fn key_error(
        &mut self,
        field: &Field,
        code: &str,
        message: impl Display,
    ) -> &mut Diagnostic {
        self.add(Severity::Error, field.key_span(), &self.path(field), code, &message)
    }

    pub fn warning(&mut self, field: &Field, code: &str, message: impl Display) -> &mut Diagnostic {
        self.add(Severity::Warning, field.span(), &field.path(), code, &message)
    }

    /// Errors beyond the report's limit are counted but not shown, so they need no path.
    fn path(&self, field: &Field) -> String {
        if self.errors > MAX_FINDINGS_PER_FILE { String::new() } else { field.path() }
    }

    /// The general form. `path` may be empty, and without a `span` the finding is on the object's first key.
    pub fn add(
        &mut self,
        severity: Severity,
        span: Span,
        path: &str,
        code: &str,
        message: &dyn Display,
    ) -> &mut Diagnostic {
        self.errors += usize::from(severity == Severity::Error);
        let span = span.or(self.object.field().key_span());
        let colon = if path.is_empty() { "" } else { ": " };
        let message =
            format!("{}: {path}{colon}{message}", self.title.get_or_init(|| self.object.title()));
        let hide = self.is_secret() || self.secret_lines.touch(span);
        let diagnostic = self.report.add(severity, self.file, span, code, message);
        if hide { diagnostic.hide_source() } else { diagnostic }
    }

    /// How many errors the object has had so far.
    pub fn errors(&self) -> usize {
        self.errors
    }

    pub fn kind(&self) -> &'a str {
        self.kind
    }

    /// Whether the object is a Secret, whose values no message may hold.
    pub fn is_secret(&self) -> bool {
        self.kind.eq_ignore_ascii_case("Secret")
    }

    /// A value as messages show it: a scalar itself, and otherwise, or in a Secret, only its type.
    pub fn show(&self, node: &Node) -> String {
        match &node.value {
            _ if self.is_secret() => node.type_name().to_owned(),
            Value::String(text) => quote(text),
            Value::List(_) | Value::Map(_) => node.type_name().to_owned(),
            _ => node.to_string(),
        }
    }

    /// The text of a value as it stands in the file.
    pub fn source(&self, node: &Node) -> &'a str {
        self.file.text().get(node.span.range()).unwrap_or("")
    }
}
