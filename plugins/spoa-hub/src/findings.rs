//! Adds findings to the report, keeping lines that may hold a secret out of sight.

use std::ops::Range;

use vetbox_sdk::{Diagnostic, File, Report, Request, Severity};

use crate::node::{Node, Scope};
use crate::secrets::SecretLines;

/// Suggestions are costly, and a file with more wrong names than this needs no further ones.
const MAX_SUGGESTIONS: usize = 1000;

/// The findings of one hub file.
pub struct Findings<'r> {
    pub request: &'r Request,
    pub file: &'r File,
    pub report: &'r mut Report,
    secret_lines: SecretLines,
    suggestions: usize,
}

impl<'r> Findings<'r> {
    pub fn new(request: &'r Request, file: &'r File, report: &'r mut Report) -> Self {
        Self { request, file, report, secret_lines: SecretLines::default(), suggestions: 0 }
    }

    /// Whether it is still worth searching for what a wrong name was meant to be.
    pub fn may_suggest(&mut self) -> bool {
        self.suggestions += 1;
        self.suggestions <= MAX_SUGGESTIONS
    }

    /// An error at a value. The message continues a sentence that starts with the value's name.
    pub fn error(&mut self, node: &Node, code: &str, predicate: &str) -> &mut Diagnostic {
        self.about(Severity::Error, node, code, predicate)
    }

    /// Like [`error`](Self::error), for a warning.
    pub fn warning(&mut self, node: &Node, code: &str, predicate: &str) -> &mut Diagnostic {
        self.about(Severity::Warning, node, code, predicate)
    }

    /// A finding at a value's key, with a whole message.
    pub fn at_key(
        &mut self,
        severity: Severity,
        node: &Node,
        code: &str,
        message: String,
    ) -> &mut Diagnostic {
        self.add(severity, node.key_span(), node.scope, code, message)
    }

    /// A finding at some bytes of the file. Only their first line is marked.
    pub fn add(
        &mut self,
        severity: Severity,
        span: Range<usize>,
        scope: Scope,
        code: &str,
        message: String,
    ) -> &mut Diagnostic {
        let text = self.file.text();
        let marked = text.get(span.clone()).and_then(|marked| marked.lines().next());
        let span = span.start..span.start + marked.map_or(0, str::len);
        let hide = scope == Scope::SecretParams || self.secret_lines.hold(text, span.start);
        let diagnostic = self.report.add(severity, self.file, span, code, message);
        diagnostic.hide_source = hide;
        diagnostic
    }

    fn about(
        &mut self,
        severity: Severity,
        node: &Node,
        code: &str,
        predicate: &str,
    ) -> &mut Diagnostic {
        let message = format!("{} {predicate}", node.subject());
        if node.is_root() {
            return self.report.add(severity, self.file, .., code, message);
        }
        self.add(severity, node.span(), node.scope, code, message)
    }
}

/// `text` in single quotes, on one line and cut short.
pub fn quoted(text: &str) -> String {
    quoted_up_to(text, 80)
}

pub fn quoted_up_to(text: &str, limit: usize) -> String {
    let mut quoted = String::from("'");
    let mut characters = text.chars();
    for character in characters.by_ref().take(limit) {
        if character.is_control() {
            quoted.extend(character.escape_default());
        } else {
            quoted.push(character);
        }
    }
    quoted + if characters.next().is_some() { "…'" } else { "'" }
}

/// Such as `a, b or c`.
pub fn alternatives(words: impl IntoIterator<Item = String>) -> String {
    let words: Vec<String> = words.into_iter().collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => words.concat(),
    }
}
