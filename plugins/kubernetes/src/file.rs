//! One file: whether it is a manifest at all, and the faults that belong to no object.

use std::collections::BTreeSet;

use vetbox_manifest::{
    Field, Manifest, Node, Object, STORED_PREFIX, Span, SyntaxError, quote, read, read_mentioning,
};
use vetbox_sdk::suggest::{closest, no_break_space};
use vetbox_sdk::{Diagnostic, File, Report, Request, Severity};

use crate::context::Context;
use crate::findings::{Findings, SecretLines};
use crate::{builtin, check, codes};

/// Tools that give their own config files an `apiVersion` and a `kind`. No API server has these groups.
const TOOL_GROUPS: &[&str] = &[
    "apiserver.config.k8s.io",
    "apiserver.k8s.io",
    "audit.k8s.io",
    "backstage.io",
    "eksctl.io",
    "k3d.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kubectl.config.k8s.io",
    "kubelet.config.k8s.io",
    "kubeproxy.config.k8s.io",
    "kubescheduler.config.k8s.io",
    "kustomize.config.k8s.io",
    "skaffold",
];

/// A document with one of these is a policy, ours or the `policy` plugin's.
const POLICY_WORDS: [&str; 2] = ["ValidatingAdmissionPolicy", "policy.kcloudlabs.io"];

pub fn check(context: &Context, file: &File, report: &mut Report) {
    let text = file.text();
    if !text.contains("kind") && !text.contains("apiVersion") {
        return report.decline(file);
    }
    let manifest = read(text);
    if !is_manifest(&manifest, text) {
        return report.decline(file);
    }
    let Some(secret_lines) = check_syntax(&manifest, file, report) else { return };
    let mut sink = Sink { report, file, secret_lines: &secret_lines };
    manifest.strays.iter().for_each(|stray| sink.stray(stray));
    sink.lost_text(&manifest);
    for list in &manifest.lists {
        check::list(list, &mut Findings::new(report, file, list, &secret_lines));
    }
    for object in &manifest.objects {
        check::object(context, object, &mut Findings::new(report, file, object, &secret_lines));
    }
}

/// Reports the data files whose policies cannot be read, as those would let everything pass in silence.
/// They get the findings that checking them would give, so that batching changes nothing.
pub fn check_policy_files(request: &Request, report: &mut Report) {
    let is_checked: BTreeSet<_> = request.files().iter().map(File::path).collect();
    for data in request.data_files() {
        if data.path().starts_with(STORED_PREFIX) || is_checked.contains(data.path()) {
            continue;
        }
        let file = data.read();
        if !read_mentioning(file.text(), &POLICY_WORDS).errors.is_empty() {
            let manifest = read(file.text());
            if is_manifest(&manifest, file.text()) {
                check_syntax(&manifest, &file, report);
            }
        }
    }
}

/// Returns the lines to hide, or `None` for a template, of which nothing more can be said.
fn check_syntax(manifest: &Manifest, file: &File, report: &mut Report) -> Option<SecretLines> {
    let text = file.text();
    if let Some(action) = template_action(manifest, text) {
        let message = "this is an unrendered Helm or Go template, not a manifest";
        let found = report.error(file, action, codes::UNRENDERED_TEMPLATE, message);
        found.help(
            "check the output of 'helm template' instead, or quote a value that starts with '{{'",
        );
        found.hide_source = text.contains("Secret");
        return None;
    }
    let secret_lines = secret_lines(manifest, text);
    let mut sink = Sink { report, file, secret_lines: &secret_lines };
    manifest.errors.iter().for_each(|error| sink.syntax_error(error));
    Some(secret_lines)
}

fn is_manifest(manifest: &Manifest, text: &str) -> bool {
    !manifest.lists.is_empty()
        || manifest.objects.iter().any(|object| !is_tool_config(object))
        || manifest.strays.iter().any(is_incomplete_object)
        || (!(manifest.errors.is_empty() && manifest.dropped.is_empty())
            && looks_like_manifest(text))
}

fn is_tool_config(object: &Object) -> bool {
    TOOL_GROUPS.contains(&object.group())
        || (object.api_version(), object.kind()) == ("v1", "Config")
}

/// Whether a document with only one of `apiVersion` and `kind` is meant as an object. A chart's
/// `Chart.yaml`, a Kustomization and a Drone pipeline have just one of them too.
fn is_incomplete_object(root: &Node) -> bool {
    let kind = root["kind"].text();
    if kind == "Kustomization" || (root.get("kind").is_none() && root.get("apiVersion").is_none()) {
        return false;
    }
    let mut keys = root.entries().iter().map(|entry| entry.key.as_str());
    let misspelt = keys.clone().any(|key| closest(key, ["apiVersion"]).is_some());
    misspelt
        || builtin::is_kind(kind)
        || keys.any(|key| matches!(key, "metadata" | "spec" | "data" | "items"))
}

/// Whether a file that does not parse has lines that only a manifest would have.
fn looks_like_manifest(text: &str) -> bool {
    let mut text = text.trim_start_matches('\u{feff}');
    // What people paste above JSON must not make a broken manifest nobody's business.
    while text.starts_with("//") || text.starts_with("```") {
        text = text.split_once('\n').map_or("", |(_, rest)| rest);
    }
    if text.trim_start().starts_with('{') && !text.trim_start().starts_with("{{") {
        return text.contains("apiVersion") && text.contains("kind");
    }
    let value_of = |key: &str| {
        let mut lines = text.lines().map(|line| line.strip_prefix("--- ").unwrap_or(line));
        lines
            .find_map(|line| line.trim_start_matches(['{', '"']).strip_prefix(key))
            .map(|rest| rest.trim_matches([':', ' ', '"']))
    };
    match (value_of("apiVersion"), value_of("kind")) {
        (Some(version), _) if TOOL_GROUPS.iter().any(|group| version.starts_with(group)) => false,
        (Some(_), Some(_)) => true,
        (Some(_), None) => text.contains("kind:") || text.contains("metadata:"),
        (None, Some(kind)) => builtin::is_kind(kind) || text.contains("apiVersion:"),
        // The whole manifest may be indented.
        (None, None) => {
            text.trim_start_matches(['-', ' ', '\t', '\r', '\n']).starts_with("apiVersion:")
        }
    }
}

/// The first `{{` that keeps the file from parsing. One inside a string or comment is just text.
fn template_action(manifest: &Manifest, text: &str) -> Option<Span> {
    let error = manifest.errors.first()?.span.start as usize;
    let mut start = 0;
    let mut first = None;
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        let bare =
            content.starts_with("{{") || [": {{", "- {{"].iter().any(|sign| line.contains(sign));
        if start <= error && line.starts_with("---") {
            first = None;
        }
        let at_error = (start..start + line.len()).contains(&error);
        // Inside a block scalar `{{` is text, so an earlier line counts only if it is one of Helm's.
        let helm = line.starts_with("{{")
            || ["{{-", ".Values", ".Release", "include "].iter().any(|sign| line.contains(sign));
        if let Some(open) =
            line.find("{{").filter(|_| !content.starts_with('#') && (at_error || (bare && helm)))
        {
            let length = line[open..].find("}}").map_or(2, |close| close + 2);
            first.get_or_insert(Span::new(start + open, start + open + length));
        }
        start += line.len();
        if start > error {
            break;
        }
    }
    first
}

fn secret_lines(manifest: &Manifest, text: &str) -> SecretLines {
    let is_secret = |root: &&Node| {
        root["kind"].text().eq_ignore_ascii_case("Secret") || root.get("stringData").is_some()
    };
    let roots = manifest.objects.iter().map(|object| &object.root);
    let mut spans: Vec<Span> = roots.filter(is_secret).map(|root| root.span).collect();
    // Where a Secret starts and ends is unknown in a file that has fallen apart.
    let broken =
        !(manifest.errors.is_empty() && manifest.strays.is_empty() && manifest.dropped.is_empty());
    let merged = !manifest.duplicates.is_empty();
    if (broken || merged) && ["Secret", "stringData"].iter().any(|word| has_word(text, word)) {
        spans.push(Span::new(0, text.len()));
    }
    SecretLines::new(text, spans)
}

fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

/// Takes the findings that belong to the file.
struct Sink<'a> {
    report: &'a mut Report,
    file: &'a File,
    secret_lines: &'a SecretLines,
}

impl Sink<'_> {
    fn add(
        &mut self,
        severity: Severity,
        span: Span,
        code: &str,
        message: &str,
    ) -> &mut Diagnostic {
        let found = self.report.add(severity, self.file, span, code, message);
        found.hide_source = self.secret_lines.touch(span);
        found
    }

    fn syntax_error(&mut self, error: &SyntaxError) {
        let code = if error.over_limit { codes::TOO_COMPLEX } else { codes::SYNTAX };
        let pasted = no_break_space(self.file, error.span.start as usize);
        self.add(Severity::Error, error.span, code, &error.message)
            .help(error.help)
            .maybe_help(pasted);
    }

    fn stray(&mut self, root: &Node) {
        let root = Field::root(root);
        if !root.is_map() {
            let message = format!("expected a Kubernetes object, but found {}", root.type_name());
            let found = self.add(Severity::Error, root.span(), codes::NOT_AN_OBJECT, &message);
            found.help(
                "every document of a manifest must be a mapping with 'apiVersion' and 'kind'",
            );
            return;
        }
        let name = if root["apiVersion"].text().is_empty() { "apiVersion" } else { "kind" };
        let field = root.field(name);
        let misspelt = root.entries().iter().find(|entry| closest(&entry.key, [name]).is_some());
        let span = misspelt.map_or(field.span(), |entry| entry.key_span);
        let message = match field.is_set() && field.as_str().is_none() {
            true => format!("'{name}' must be a string, but is {}", field.type_name()),
            false => format!("this object has no '{name}'"),
        };
        self.add(Severity::Error, span, codes::NOT_AN_OBJECT, &message).help(match misspelt {
            Some(_) => format!("did you mean '{name}'?"),
            None => "add it, or remove a '---' that cuts an object in two".to_owned(),
        });
    }

    fn lost_text(&mut self, manifest: &Manifest) {
        for duplicate in &manifest.duplicates {
            let line = self.file.position(duplicate.first.start as usize).line;
            let message =
                format!("the key {} overrides the one on line {line}", quote(&duplicate.key));
            let found =
                self.add(Severity::Warning, duplicate.second, codes::DUPLICATE_KEY, &message);
            found.help(match duplicate.key.as_str() {
                "apiVersion" | "kind" => "put a '---' line between two objects",
                _ => "remove one of them",
            });
        }
        for span in &manifest.dropped {
            let message = "kubectl drops the rest of this document";
            let found = self.add(Severity::Warning, *span, codes::DROPPED_TEXT, message);
            found.help("line it up with the document's first line, or put a '---' line before it");
        }
    }
}
