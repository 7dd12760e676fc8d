//! ValidatingAdmissionPolicies and their bindings.

mod catalog;
mod definition;
mod evaluate;
mod matching;
mod subject;

use vetbox_manifest::{Field, Object, quote};

pub use catalog::Cache;
use catalog::{Catalog, Policy};
pub use definition::check_definition;
use evaluate::Failure;
use subject::Subject;
pub use subject::User;

use crate::check::Admitted;
use crate::context::Context;
use crate::findings::Findings;
use crate::{builtin, codes};

/// Applies the policies at hand to a built-in object without errors.
pub fn admit(context: &Context, admitted: &Admitted, findings: &mut Findings) {
    if context.admission.catalog(context).policies.is_empty() {
        return;
    }
    let (group, name) = (admitted.object.group(), admitted.object.kind());
    let kinds = builtin::KINDS.iter().filter(|kind| kind.name == name && kind.group() == group);
    let versions: Vec<&str> =
        kinds.filter_map(|kind| kind.api_version.rsplit('/').next()).collect();
    admit_in_versions(context, admitted, &versions, findings);
}

/// Applies the policies at hand to an object without errors, whose resource has these versions.
pub fn admit_in_versions(
    context: &Context,
    admitted: &Admitted,
    versions: &[&str],
    findings: &mut Findings,
) {
    let catalog = context.admission.catalog(context);
    if catalog.policies.is_empty() || matching::is_exempt(admitted) {
        return;
    }
    let subject = Subject::new(context, catalog, admitted, versions);
    for policy in &catalog.policies {
        let Some(version) = matching::version(&policy.spec["matchConstraints"], &subject) else {
            continue;
        };
        for binding in &policy.bindings {
            if matching::version(&binding.root["spec"]["matchResources"], &subject).is_some() {
                Bound { policy, binding }.apply(catalog, &subject, version, findings);
            }
        }
    }
}

/// A policy and one of its bindings.
struct Bound<'a> {
    policy: &'a Policy,
    binding: &'a Object,
}

impl Bound<'_> {
    /// Runs the policy, which matched the object in this version.
    fn apply(&self, catalog: &Catalog, subject: &Subject, version: &str, findings: &mut Findings) {
        let (policy, binding) = (self.policy, &self.binding.root["spec"]);
        let root = subject.admitted.object.field();
        if version != subject.admitted.object.version() && !subject.converts_by_renaming() {
            let failure = Failure::of_conversion(version);
            return self.report(&root, &failure.path, &failure, codes::UNCONVERTED, findings);
        }
        let all_params =
            match catalog.params(subject, &policy.spec["paramKind"], &binding["paramRef"]) {
                Ok(all_params) => all_params,
                Err(_) if policy.ignores_errors() => return,
                // The server denies this whatever the binding's actions are.
                Err(message) => {
                    let failure = Failure::of_setup(message);
                    return self.report(&root, &[], &failure, codes::POLICY_DENIED, findings);
                }
            };
        let has_action =
            |name: &str| binding["validationActions"].items().iter().any(|a| a.text() == name);
        let run = |params| evaluate::run(policy, subject, version, params);
        for failure in all_params.into_iter().flat_map(run) {
            let code = match failure.always_denies || has_action("Deny") {
                true if failure.is_unknown => codes::UNCHECKED,
                true => codes::POLICY_DENIED,
                false if has_action("Warn") => codes::POLICY_WARNING,
                false => continue,
            };
            self.report(&root, &failure.path, &failure, code, findings);
        }
    }

    /// Reports a failure as far along `path` as the object's text goes.
    fn report(
        &self,
        field: &Field,
        path: &[&str],
        failure: &Failure,
        code: &str,
        findings: &mut Findings,
    ) {
        if let Some((step, rest)) =
            path.split_first().filter(|(step, _)| field.entry(step).is_some())
        {
            return self.report(&field.field(step), rest, failure, code, findings);
        }
        let (policy, binding) = (quote(&self.policy.name), quote(self.binding.name()));
        let message = format!("policy {policy} with binding {binding}: {}", failure.message);
        let diagnostic = match code {
            codes::POLICY_WARNING | codes::UNCONVERTED => findings.warning(field, code, message),
            _ => findings.error(field, code, message),
        };
        diagnostic.maybe_help(failure.help.map(str::to_owned));
    }
}
