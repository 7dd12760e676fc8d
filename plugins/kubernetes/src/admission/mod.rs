//! ValidatingAdmissionPolicies and their bindings.

mod catalog;
mod definition;
mod evaluate;
mod matching;
mod subject;

use vetbox_manifest::{Node, quote};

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
        // Without the webhook or the server's own conversion, the object in another version is unknown.
        if version != admitted.object.version() && !subject.converts_by_renaming() {
            continue;
        }
        for binding in &policy.bindings {
            if matching::version(&binding.root["spec"]["matchResources"], &subject).is_some() {
                let name = format!(
                    "policy {} with binding {}",
                    quote(&policy.name),
                    quote(binding.name())
                );
                apply(
                    catalog,
                    policy,
                    &binding.root["spec"],
                    &subject,
                    version,
                    &mut |failure, code| {
                        report(
                            &admitted.object.field(),
                            &failure.path,
                            &name,
                            &failure,
                            code,
                            findings,
                        )
                    },
                );
            }
        }
    }
}

/// Passes each failure that a user would see, with its code, to `report`.
fn apply(
    catalog: &Catalog,
    policy: &Policy,
    binding: &Node,
    subject: &Subject,
    version: &str,
    report: &mut dyn FnMut(Failure, &'static str),
) {
    let has_action =
        |name: &str| binding["validationActions"].items().iter().any(|a| a.text() == name);
    let all_params = match catalog.params(subject, &policy.spec["paramKind"], &binding["paramRef"])
    {
        Ok(all_params) => all_params,
        Err(_) if policy.ignores_errors() => return,
        // The server denies this whatever the binding's actions are.
        Err(message) => return report(Failure::of_setup(message), codes::POLICY_DENIED),
    };
    for params in all_params {
        for failure in evaluate::run(policy, subject, version, params) {
            if failure.always_denies || has_action("Deny") {
                let code = if failure.is_unknown { codes::UNCHECKED } else { codes::POLICY_DENIED };
                report(failure, code);
            } else if has_action("Warn") {
                report(failure, codes::POLICY_WARNING);
            }
        }
    }
}

/// Reports a failure as far along `path` as the object's text goes.
fn report(
    field: &vetbox_manifest::Field,
    path: &[&str],
    name: &str,
    failure: &Failure,
    code: &str,
    findings: &mut Findings,
) {
    if let Some((step, rest)) = path.split_first().filter(|(step, _)| field.entry(step).is_some()) {
        return report(&field.field(step), rest, name, failure, code, findings);
    }
    let message = format!("{name}: {}", failure.message);
    match code {
        codes::POLICY_WARNING => findings.warning(field, code, message),
        _ => findings.error(field, code, message),
    }
    .maybe_help(failure.help.map(str::to_owned));
}
