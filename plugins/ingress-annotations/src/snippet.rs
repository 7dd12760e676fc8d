//! `modsecurity-snippet`, checked as its controller will load it.

use vetbox_sdk::{Report, Request, Severity};
use vetbox_seclang_checker::{Checker, Finding};

use crate::grammar::listed;
use crate::ingress::{Annotation, Ingress};
use crate::rules::Rule;
use crate::settings::Settings;
use crate::toml_string::Unescaped;

/// What ingress-nginx has on its disk, and has loaded before a snippet, is not known.
const DEPENDS_ON_LOADED_RULES: &str =
    "seclang/missing-file seclang/unknown-rule seclang/unknown-marker seclang/early-removal";
/// Directives that ModSecurity has and Coraza lacks, which must not be taken for typos.
const MODSECURITY_ONLY: &str = "SecAuditLog2 SecAuditLogPrefix SecGeoLookupDb SecStatusEngine \
    SecTmpSaveUploadedFiles SecUnicodeMapFile SecXmlExternalEntity SecParseXmlIntoArgs";

/// The snippets of one call. They share a checker, which is made when the first needs it.
pub struct Snippets<'r> {
    request: &'r Request,
    settings: &'r Settings,
    checker: Option<Checker<'r>>,
    /// How many Ingresses of the current file have had one.
    in_file: usize,
}

impl<'r> Snippets<'r> {
    pub fn new(request: &'r Request, settings: &'r Settings) -> Self {
        Self { request, settings, checker: None, in_file: 0 }
    }

    /// Snippets are counted by file, since other files may be meant for other clusters.
    pub fn start_file(&mut self) {
        self.in_file = 0;
    }

    /// Checks a snippet as HAPTIC loads it: through TOML's unescaping, and after CRS.
    pub fn check_for_haptic(
        &mut self,
        ingress: &Ingress,
        snippet: &Annotation,
        report: &mut Report,
    ) {
        self.check_limits(ingress, snippet, report);
        let mut unescaped = Unescaped::new(snippet.value());
        let faults = std::mem::take(&mut unescaped.faults);
        let explained: Vec<usize> = faults.iter().map(|fault| fault.range.start).collect();
        ingress.report_faults(report, snippet, faults);
        let mut findings = self.checker().check_after_crs(&unescaped.text);
        for finding in &mut findings {
            finding.range = finding.range.take().map(|range| unescaped.origin(range));
        }
        // A warning that starts at an escape already reported would only repeat it.
        findings.retain(|finding| {
            let start = finding.range.as_ref().map(|range| range.start);
            finding.severity == Severity::Error || !start.is_some_and(|it| explained.contains(&it))
        });
        add_findings(findings, ingress, snippet, report);
    }

    /// Checks a snippet for ModSecurity, which has its own files and takes more than Coraza does.
    pub fn check_for_nginx(
        &mut self,
        ingress: &Ingress,
        snippet: &Annotation,
        report: &mut Report,
    ) {
        let text = snippet.value();
        let mut findings = self.checker().check(text);
        findings.retain(|finding| {
            let word = finding.range.clone().and_then(|range| text.get(range)).unwrap_or("");
            !listed(DEPENDS_ON_LOADED_RULES, finding.code)
                && !MODSECURITY_ONLY.split(' ').any(|known| known.eq_ignore_ascii_case(word))
        });
        // Only a misspelt directive can stay an error. It is known by the wording of its help.
        for finding in &mut findings {
            let is_typo =
                finding.help.as_ref().is_some_and(|help| help.starts_with("did you mean"));
            if !(is_typo && finding.code == "seclang/unknown-directive") {
                finding.severity = Severity::Warning;
            }
        }
        add_findings(findings, ingress, snippet, report);
    }

    fn checker(&mut self) -> &mut Checker<'r> {
        self.checker.get_or_insert_with(|| Checker::new(self.request))
    }

    fn check_limits(&mut self, ingress: &Ingress, snippet: &Annotation, report: &mut Report) {
        let Settings { max_snippet_bytes, max_snippets, .. } = *self.settings;
        let mut over = |problem: String, setting: &str| {
            ingress.report(report, Rule::SnippetLimit, snippet, &problem).help(format!(
                "move rules into a shared WAF policy, or match the setting '{setting}' to the cluster"
            ));
        };
        let size = snippet.value().len();
        if size > max_snippet_bytes {
            over(
                format!("has {size} bytes, and HAPTIC takes {max_snippet_bytes}"),
                "max_snippet_bytes",
            );
        }
        self.in_file += 1;
        if self.in_file > max_snippets {
            let problem = format!("is beyond the {max_snippets} snippets that HAPTIC takes");
            over(problem, "max_snippets");
        }
    }
}

fn add_findings(
    findings: Vec<Finding>,
    ingress: &Ingress,
    snippet: &Annotation,
    report: &mut Report,
) {
    if findings.is_empty() {
        return;
    }
    let place = ingress.locator(snippet);
    for finding in findings {
        let within = finding.in_file.map(|inner| {
            let line = inner.file.position(inner.range.start).line;
            format!(" (in {}:{line})", inner.file.path())
        });
        let message = format!(
            "{}: {}{}",
            ingress.subject(snippet),
            finding.message,
            within.unwrap_or_default()
        );
        let span = place(finding.range.unwrap_or_default());
        report
            .add(finding.severity, ingress.file, span, finding.code, message)
            .maybe_help(finding.help);
    }
}
