//! Checks the policy objects themselves: first their shape, then whether their rules can work.

mod overrides;
mod selectors;
mod shape;
mod validation;

use vetbox_manifest::{Field, Object, Span};
use vetbox_sdk::{File, Report, Severity};

use crate::policy::{KINDS, VALIDATE, rules_key};

pub const INVALID: &str = "policy/invalid-policy";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gravity {
    /// The cluster refuses the policy, or fails on it. It cannot be evaluated.
    Invalid,
    /// The cluster takes it, and a selector or a rule then never applies.
    NeverApplies,
    /// It works, but hardly as its author meant.
    Doubtful,
    /// It follows the API reference, which upstream's code does not.
    UpstreamDiffers,
}

#[derive(Debug)]
pub struct Problem {
    pub gravity: Gravity,
    /// The index of the rule that it is in.
    pub rule: Option<usize>,
    pub message: String,
    span: Span,
    help: String,
}

/// Collects the problems of one policy.
#[derive(Default)]
struct Problems {
    found: Vec<Problem>,
    rule: Option<usize>,
}

impl Problems {
    /// `problem` is worded to follow the field's path.
    fn add(&mut self, gravity: Gravity, field: &Field, problem: &str, help: &str) {
        self.add_at(field.span(), gravity, field, problem, help);
    }

    fn add_at(&mut self, span: Span, gravity: Gravity, field: &Field, problem: &str, help: &str) {
        let (message, help) = (format!("{} {problem}", field.path()), help.to_owned());
        self.found.push(Problem { gravity, rule: self.rule, message, span, help });
    }

    /// Whether the field is set. If not, that is a problem.
    fn require(&mut self, field: &Field, help: &str) -> bool {
        let is_set = field.is_set() && field.as_str() != Some("");
        if !is_set {
            self.add(Gravity::Invalid, field, "is missing", help);
        }
        is_set
    }
}

/// What is wrong with an object of the policies' API group. A rule of the wrong shape gets no
/// further checks.
pub fn problems(policy: &Object) -> Vec<Problem> {
    let mut out = Problems::default();
    let root = policy.field();
    shape::check_policy(&root, &mut out);
    if !KINDS.contains(&policy.kind()) {
        return out.found;
    }
    if policy.metadata()["generateName"].is_null() {
        out.require(&root.field("metadata").field("name"), "give the policy a name");
    }
    let spec = root.field("spec");
    for selector in spec.field("resourceSelectors").each() {
        selectors::check(&selector, &mut out);
    }
    let validates = policy.kind() == VALIDATE;
    for (index, rule) in spec.field(rules_key(policy.kind())).each().enumerate() {
        out.rule = Some(index);
        let before = out.found.len();
        shape::check_rule(&rule, validates, &mut out);
        if out.found.len() == before {
            selectors::check_operations(&rule.field("targetOperations"), &mut out);
            let check = if validates { validation::check } else { overrides::check };
            check(&rule, &mut out);
        }
    }
    out.found
}

/// Reports the problems of a policy in one of the files being checked.
pub fn report(file: &File, policy: &Object, report: &mut Report) {
    for problem in problems(policy) {
        let (severity, code) = match problem.gravity {
            Gravity::Invalid => (Severity::Error, INVALID),
            Gravity::NeverApplies => (Severity::Error, "policy/never-applies"),
            Gravity::Doubtful => (Severity::Warning, "policy/doubtful-rule"),
            Gravity::UpstreamDiffers => (Severity::Warning, "policy/upstream-differs"),
        };
        let message = format!("{}: {}", policy.title(), problem.message);
        let found = report.add(severity, file, problem.span, code, message).help(problem.help);
        // An `http` reference may hold credentials.
        found.hide_source = problem.message.contains(".http");
    }
}
