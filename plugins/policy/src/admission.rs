//! One object's way through the webhook: cluster overrides, namespaced overrides, then validation.

use vetbox_manifest::{Node, Object, Span, Stored};
use vetbox_sdk::{Diagnostic, File, Report, Request, Severity};

use crate::condition::Evaluator;
use crate::failure::Failure;
use crate::overrides::{self, Stopped};
use crate::path::Path;
use crate::policy::{CLUSTER_OVERRIDE, OVERRIDE, Policies, Policy, VALIDATE, rules_key};
use crate::reference::{Cluster, Surroundings};
use crate::{Settings, lint};

/// The shipped webhook is called only for objects on which this label is `enabled`.
const WEBHOOK_LABEL: &str = "kinitiras.kcloudlabs.io/webhook";
pub const RAW_CUE: Failure = Failure::Unsupported("raw CUE, for which there is no engine");

/// What the objects of one call share.
pub struct Webhook<'r> {
    policies: &'r Policies<'r>,
    settings: &'r Settings,
    cluster: Cluster<'r>,
    stored: Stored<'r>,
    evaluator: Evaluator,
}

impl<'r> Webhook<'r> {
    pub fn new(request: &'r Request, policies: &'r Policies<'r>, settings: &'r Settings) -> Self {
        let (cluster, stored) = (Cluster::new(request), Stored::new(request));
        Self { policies, settings, cluster, stored, evaluator: Evaluator::default() }
    }

    /// Why a stored file that a rule needed could not be read.
    pub fn stored_fault(&self) -> Option<&str> {
        self.stored.fault()
    }

    /// Reports every rule that the object violates, and returns whether any policy selects it.
    pub fn admit(&self, file: &File, object: &Object, report: &mut Report) -> bool {
        if self.settings.labelled_only && object.labels()[WEBHOOK_LABEL].text() != "enabled" {
            return false;
        }
        let mut admission =
            Admission { webhook: self, file, written: object, current: object.clone(), report };
        let mut selected = false;
        for kind in [CLUSTER_OVERRIDE, OVERRIDE, VALIDATE] {
            // Each group is selected as a whole, by what the groups before it have left.
            for policy in self.policies.selecting(kind, &admission.current) {
                admission.run(policy);
                selected = true;
            }
        }
        selected
    }
}

struct Admission<'a> {
    webhook: &'a Webhook<'a>,
    file: &'a File,
    written: &'a Object,
    /// The object with the overrides so far.
    current: Object,
    report: &'a mut Report,
}

/// A rule of a policy.
#[derive(Clone, Copy)]
struct RuleAt<'a>(&'a Policy<'a>, usize);

impl RuleAt<'_> {
    fn whereabouts(self) -> String {
        format!("spec.{}[{}] in {}", rules_key(self.0.object.kind()), self.1, self.0.path)
    }
}

impl Admission<'_> {
    fn run(&mut self, policy: &Policy) {
        if let Some(defect) = policy.defect(None) {
            return self.invalid(policy, defect);
        }
        let old = self.webhook.stored.find(self.written);
        let around = Surroundings { cluster: &self.webhook.cluster, old };
        for (index, rule) in policy.rules(if old.is_some() { "UPDATE" } else { "CREATE" }) {
            let at = RuleAt(policy, index);
            if let Some(defect) = policy.defect(Some(index)) {
                self.invalid(policy, defect);
            } else if policy.object.kind() == VALIDATE {
                self.validate(at, rule, around);
            } else {
                for Stopped { failure, place } in
                    overrides::apply(&rule["overriders"], &mut self.current, around)
                {
                    self.failed(at, failure, place);
                }
            }
        }
    }

    fn validate(&mut self, at: RuleAt, rule: &Node, around: Surroundings) {
        let condition = &rule["template"]["condition"];
        if !condition.is_null() {
            match self.webhook.evaluator.rejection(condition, &self.current, around) {
                Ok(None) => {}
                Ok(Some(detail)) => self.violated(at, condition, &detail),
                Err(failure) => {
                    let place = own_path(condition).map(|path| path.place(&self.current.root));
                    self.failed(at, failure, place.unwrap_or_default());
                }
            }
        }
        if !rule["cue"].text().is_empty() {
            self.failed(at, RAW_CUE, Span::NONE);
        }
    }

    fn violated(&mut self, at: RuleAt, condition: &Node, detail: &str) {
        let path = own_path(condition);
        let changed = |path: &Path| path.find(&self.written.root) != path.find(&self.current.root);
        let after = if path.as_ref().is_some_and(changed) { " after overrides" } else { "" };
        let words: Vec<&str> = condition["message"].text().split_whitespace().collect();
        let reason = match words.join(" ") {
            message if message.is_empty() => format!("{detail}{after}"),
            message => format!("{message} ({detail}{after})"),
        };
        let problem = format!("violates {}: {reason}", at.0.object.title());
        let place = path.map(|path| path.place(&self.current.root)).unwrap_or_default();
        self.add(Severity::Error, place, "policy/violation", &problem)
            .help(format!("the rule is {}", at.whereabouts()));
    }

    fn failed(&mut self, at: RuleAt, failure: Failure, place: Span) {
        let policy = at.0.object.title();
        let mut severity = Severity::Error;
        let (code, problem, remedy) = match failure {
            Failure::Unsupported(need) => {
                if self.webhook.settings.warn_on_unsupported {
                    severity = Severity::Warning;
                }
                let remedy = "use a template rule, or the setting 'warn_on_unsupported'";
                (
                    "policy/unsupported-rule",
                    format!("cannot be checked against {policy}, which uses {need}"),
                    remedy,
                )
            }
            Failure::MissingObject(wanted) => (
                "policy/missing-object",
                format!("cannot be checked against {policy}, which reads {wanted}"),
                "supply that object as a data file",
            ),
            Failure::Mismatch(reason) if at.0.object.kind() == VALIDATE => (
                "policy/evaluation-error",
                format!("makes {policy} fail: {reason}"),
                "the webhook would refuse the request, so change the object or the rule",
            ),
            Failure::Mismatch(reason) => (
                "policy/override-failed",
                format!("cannot take {policy}: {reason}"),
                "the webhook would refuse the request, so change the object or the rule",
            ),
        };
        self.add(severity, place, code, &problem)
            .help(format!("{remedy}; the rule is {}", at.whereabouts()));
    }

    /// A broken policy must not let objects through, and its own file may not be under check.
    fn invalid(&mut self, policy: &Policy, defect: &lint::Problem) {
        let problem = format!(
            "cannot be checked against {}, which is invalid: {}",
            policy.object.title(),
            defect.message
        );
        self.add(Severity::Error, Span::NONE, lint::INVALID, &problem)
            .help(format!("correct the policy in {}", policy.path));
    }

    /// Reports at `place`, or else on the object's kind. `problem` is worded to follow its title.
    fn add(
        &mut self,
        severity: Severity,
        place: Span,
        code: &str,
        problem: &str,
    ) -> &mut Diagnostic {
        let place = place.or(self.written.field().field("kind").span());
        let message = format!("{} {problem}", self.written.title());
        let found = self.report.add(severity, self.file, place, code, message);
        found.hide_source = self.written.kind() == "Secret";
        found
    }
}

/// The path of the field in the object itself that a condition is about, if there is one.
fn own_path(condition: &Node) -> Option<Path> {
    let references = [&condition["dataRef"], &condition["valueRef"]];
    let from = |source: &str| references.into_iter().find(|it| it["from"].text() == source);
    Some(Path::parse(from("current").or_else(|| from("old"))?["path"].text()))
}
