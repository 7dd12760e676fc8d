//! The checks of a policy or a binding itself.

use vetbox_cel::Type;
use vetbox_cel::escape::escape;
use vetbox_manifest::{Field, Object};

use crate::context::Context;
use crate::custom::{check_message, compile};
use crate::findings::Findings;
use crate::names::Name;
use crate::rules::selector;

const MAX_CONDITIONS: usize = 64;
const MAX_ANNOTATIONS: usize = 20;

/// Checks a policy or binding whose fields, types and metadata have been checked.
pub fn check_definition(_context: &Context, object: &Object, findings: &mut Findings) {
    let root = object.field();
    match object.kind() {
        "ValidatingAdmissionPolicy" => policy(&root.field("spec"), findings),
        _ => binding(&root.field("spec"), findings),
    }
}

fn policy(spec: &Field, findings: &mut Findings) {
    findings.choice_if_set(&spec.field("failurePolicy"), &["Fail", "Ignore"]);
    let (constraints, kind) = (spec.field("matchConstraints"), spec.field("paramKind"));
    findings.require(&constraints.field("resourceRules"));
    criteria(&constraints, findings);
    let mut globals = globals();
    if kind.is_set() {
        findings.require_all(&kind, &["apiVersion", "kind"]);
        globals.push(("params", Type::Dyn));
    }

    let conditions = spec.field("matchConditions");
    findings.at_most_items(&conditions, MAX_CONDITIONS);
    findings.unique_by(&conditions, "name");
    for condition in conditions.each() {
        findings.name(&condition.field("name"), Name::Qualified);
        expression(&condition.field("expression"), &globals, &[Type::Bool], findings);
    }
    variables(&spec.field("variables"), &mut globals, findings);

    let (validations, annotations) = (spec.field("validations"), spec.field("auditAnnotations"));
    if validations.items().is_empty() && annotations.items().is_empty() {
        findings.missing(&validations).help("a policy needs a validation or an audit annotation");
    }
    validations.each().for_each(|each| validation(&each, &globals, findings));
    findings.at_most_items(&annotations, MAX_ANNOTATIONS);
    findings.unique_by(&annotations, "key");
    for annotation in annotations.each() {
        findings.name(&annotation.field("key"), Name::LabelValue);
        expression(
            &annotation.field("valueExpression"),
            &globals,
            &[Type::String, Type::Null],
            findings,
        );
    }
}

fn expression(
    source: &Field,
    globals: &[(&str, Type)],
    results: &[Type],
    findings: &mut Findings,
) -> Type {
    let compiled = findings.require(source).then(|| compile(source, globals, results, findings));
    compiled.flatten().map_or(Type::Open, |(_, ty)| ty)
}

/// Checks each variable with those before it, and adds them all to `globals`.
fn variables(list: &Field, globals: &mut Vec<(&str, Type)>, findings: &mut Findings) {
    let mut declared: Vec<(&str, Type)> = Vec::new();
    for variable in list.each() {
        let name = variable.field("name");
        // With its own underscores masked, a name has one only where `escape` had to change it.
        let is_plain =
            escape(&name.text().replace('_', "x")).is_some_and(|same| !same.contains('_'));
        if findings.require(&name) && !is_plain {
            findings.invalid(&name, "must be a CEL identifier");
        }
        globals.push(("variables", Type::object(declared.iter().cloned())));
        let ty = expression(&variable.field("expression"), globals, &[], findings);
        globals.pop();
        declared.push((variable.node()["name"].text(), of_variable(&ty)));
    }
    globals.push(("variables", Type::object(declared)));
}

/// A variable keeps only plain types; any other becomes `dyn`.
fn of_variable(ty: &Type) -> Type {
    match ty {
        Type::List(item) => Type::list(of_variable(item)),
        Type::Map(key, value) => Type::map(of_variable(key), of_variable(value)),
        Type::Object(_) | Type::Opaque(_) | Type::Optional(_) | Type::Type => Type::Dyn,
        plain => plain.clone(),
    }
}

fn validation(validation: &Field, globals: &[(&str, Type)], findings: &mut Findings) {
    expression(&validation.field("expression"), globals, &[Type::Bool], findings);
    check_message(&validation.field("message"), findings);
    let reasons = ["Forbidden", "Invalid", "RequestEntityTooLarge", "Unauthorized"];
    findings.choice_if_set(&validation.field("reason"), &reasons);
    let message = validation.field("messageExpression");
    if !message.text().is_empty() {
        // The authorizer comes first, and messages cannot use it.
        expression(&message, &globals[1..], &[Type::String], findings);
    }
}

/// The variables of every policy. `authorizer` must stay first: `validation` slices it off.
fn globals() -> Vec<(&'static str, Type)> {
    let object = |strings: &str, others: &[(&str, Type)]| {
        let strings = strings.split_whitespace().map(|name| (name, Type::String));
        Type::object(strings.chain(others.iter().cloned()))
    };
    let (strings, labels) = (Type::list(Type::String), Type::map(Type::String, Type::String));
    let (kind, resource) =
        (object("group version kind", &[]), object("group version resource", &[]));
    let user = [("groups", strings.clone()), ("extra", Type::map(Type::String, strings.clone()))];
    let request = [
        ("kind", kind.clone()),
        ("requestKind", kind),
        ("resource", resource.clone()),
        ("requestResource", resource),
        ("userInfo", object("username uid", &user)),
        ("dryRun", Type::Bool),
        ("options", Type::Dyn),
    ];
    let metadata = [
        ("labels", labels.clone()),
        ("annotations", labels),
        ("finalizers", strings.clone()),
        ("creationTimestamp", Type::Timestamp),
        ("deletionTimestamp", Type::Timestamp),
        ("deletionGracePeriodSeconds", Type::Int),
        ("generation", Type::Int),
    ];
    let condition =
        object("status type message reason", &[("lastTransitionTime", Type::Timestamp)]);
    let namespace = [
        ("metadata", object("name generateName namespace UID resourceVersion", &metadata)),
        ("spec", object("", &[("finalizers", strings)])),
        ("status", object("phase", &[("conditions", Type::list(condition))])),
    ];
    vec![
        ("authorizer", Type::Opaque("authorizer")),
        ("object", Type::Dyn),
        ("oldObject", Type::Dyn),
        ("request", object("name namespace operation subResource requestSubResource", &request)),
        ("namespaceObject", object("", &namespace)),
    ]
}

fn binding(spec: &Field, findings: &mut Findings) {
    findings.name(&spec.field("policyName"), Name::Subdomain);
    criteria(&spec.field("matchResources"), findings);
    let actions = spec.field("validationActions");
    findings.require(&actions);
    findings.unique_by(&actions, "");
    actions.each().for_each(|action| findings.choice(&action, &["Deny", "Warn", "Audit"]));
    if ["Deny", "Warn"].iter().all(|name| actions.items().iter().any(|a| a.text() == *name)) {
        findings.conflict(&actions, "cannot hold both 'Deny' and 'Warn'");
    }
    let reference = spec.field("paramRef");
    if reference.is_set() {
        let (name, selector) = (reference.field("name"), reference.field("selector"));
        if selector.is_set() {
            findings.forbid(&name, "together with 'selector'");
            selector::check(&selector, findings);
        } else {
            findings.name(&name, Name::PathSegment);
        }
        findings.choice(&reference.field("parameterNotFoundAction"), &["Allow", "Deny"]);
    }
}

fn criteria(criteria: &Field, findings: &mut Findings) {
    findings.choice_if_set(&criteria.field("matchPolicy"), &["Equivalent", "Exact"]);
    selector::check(&criteria.field("namespaceSelector"), findings);
    selector::check(&criteria.field("objectSelector"), findings);
    for list in ["resourceRules", "excludeResourceRules"] {
        criteria.field(list).each().for_each(|each| rule(&each, findings));
    }
}

fn rule(rule: &Field, findings: &mut Findings) {
    let wildcards =
        [("apiGroups", "*"), ("apiVersions", "*"), ("operations", "*"), ("resources", "*/*")];
    for (key, wildcard) in wildcards {
        let list = rule.field(key);
        findings.require(&list);
        if list.items().len() > 1 && list.items().iter().any(|item| item.text() == wildcard) {
            findings.conflict(&list, &format!("cannot hold anything beside '{wildcard}'"));
        }
    }
    for key in ["apiVersions", "resources"] {
        rule.field(key).each().for_each(|item| _ = findings.require(&item));
    }
    let operations = ["CREATE", "UPDATE", "DELETE", "CONNECT", "*"];
    rule.field("operations").each().for_each(|item| findings.choice(&item, &operations));
    findings.choice_if_set(&rule.field("scope"), &["Cluster", "Namespaced", "*"]);
    findings.unique_by(&rule.field("resourceNames"), "");
}
