//! An object's annotations, sorted into dialects, and the reporting of findings on them.

use std::ops::Range;

use vetbox_manifest::{Entry, Node, Object, SourceMap, Span, quote};
use vetbox_sdk::{Diagnostic, File, Report};

use crate::grammar::Fault;
use crate::rules::Rule;
use crate::table::{DIALECTS, Row};

/// An annotation under one of the three prefixes.
#[derive(Clone, Copy)]
pub struct Annotation<'a> {
    /// An index into [`DIALECTS`].
    pub dialect: usize,
    /// The key without its prefix.
    pub name: &'a str,
    /// Its row, if the name is one that HAPTIC reads.
    pub row: Option<&'static Row>,
    pub entry: &'a Entry,
}

impl<'a> Annotation<'a> {
    /// The value. An unquoted `true` is the `kubernetes` plugin's to report, and counts as meant.
    ///
    /// An unquoted number gives `""`, although [`is_set`](Self::is_set) holds for it.
    pub fn value(&self) -> &'a str {
        match self.entry.value.as_bool() {
            Some(true) => "true",
            Some(false) => "false",
            None => self.entry.value.text(),
        }
    }

    /// An empty value counts as unset.
    pub fn is_set(&self) -> bool {
        !self.entry.value.is_null() && self.entry.value.as_str() != Some("")
    }

    /// Whether the value is one that the API server would store.
    pub fn is_text(&self) -> bool {
        self.entry.value.is_null() || self.entry.value.as_str().is_some()
    }
}

/// An object with annotations of the three dialects, which only an Ingress has any use for.
pub struct Ingress<'a> {
    pub file: &'a File,
    pub object: &'a Object,
    pub annotations: Vec<Annotation<'a>>,
    /// Those with a row and a value. There are few, however many the object has.
    active: Vec<Annotation<'a>>,
}

impl<'a> Ingress<'a> {
    pub fn new(file: &'a File, object: &'a Object) -> Self {
        let classify = |entry: &'a Entry| {
            let (prefix, name) = entry.key.as_str().split_once('/')?;
            let dialect = DIALECTS.iter().position(|dialect| dialect.prefix == prefix)?;
            Some(Annotation { dialect, name, row: DIALECTS[dialect].row(name), entry })
        };
        let annotations: Vec<_> =
            object.annotations().entries().iter().filter_map(classify).collect();
        let active = annotations.iter().filter(|it| it.row.is_some() && it.is_set());
        Self { file, object, active: active.copied().collect(), annotations }
    }

    /// The annotation, if it is set and has a row. A name without a row is never found.
    pub fn get(&self, dialect: usize, name: &str) -> Option<Annotation<'a>> {
        self.active.iter().find(|it| it.dialect == dialect && it.name == name).copied()
    }

    /// The annotation's value, or `""`.
    pub fn value(&self, dialect: usize, name: &str) -> &'a str {
        self.get(dialect, name).map_or("", |annotation| annotation.value())
    }

    /// Each rule's host, or `""` for a rule without one.
    pub fn hosts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.object.root["spec"]["rules"].items().iter().map(|rule| rule["host"].text())
    }

    /// The path entries of all rules.
    pub fn paths(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let rules = self.object.root["spec"]["rules"].items();
        rules.iter().flat_map(|rule| rule["http"]["paths"].items())
    }

    /// Reports on the annotation as a whole. `problem` is worded to follow its name.
    pub fn report<'r>(
        &self,
        report: &'r mut Report,
        rule: Rule,
        annotation: &Annotation,
        problem: &str,
    ) -> &'r mut Diagnostic {
        let message = format!("{} {problem}", self.subject(annotation));
        self.add(report, rule, annotation.entry.key_span, message)
    }

    /// Reports faults at their places within the annotation's value.
    pub fn report_faults(&self, report: &mut Report, annotation: &Annotation, faults: Vec<Fault>) {
        if faults.is_empty() {
            return;
        }
        let place = self.locator(annotation);
        for Fault { rule, range, problem, help } in faults {
            let message = format!("{}: {problem}", self.subject(annotation));
            self.add(report, rule, place(range), message).help(help);
        }
    }

    /// Turns bytes of the annotation's value into a place in the file.
    pub fn locator(&self, annotation: &Annotation) -> impl Fn(Range<usize>) -> Span + use<> {
        let map = SourceMap::new(self.file.text(), &annotation.entry.value);
        let key_span = annotation.entry.key_span;
        move |range| map.span(range).or(key_span)
    }

    /// How messages name the annotation. Users may never see the file, so it names the object too.
    pub fn subject(&self, annotation: &Annotation) -> String {
        // Quoting cuts long text, and the name is at the end of the key.
        let (prefix, name) = (DIALECTS[annotation.dialect].prefix, quote(annotation.name));
        format!("'{prefix}/{} on {}", &name[1..], self.object.title())
    }

    pub fn add<'r>(
        &self,
        report: &'r mut Report,
        rule: Rule,
        span: Span,
        message: String,
    ) -> &'r mut Diagnostic {
        let (code, severity) = rule.describe();
        report.add(severity, self.file, span, code, message)
    }
}
