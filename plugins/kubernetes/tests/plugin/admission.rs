//! ValidatingAdmissionPolicies and their bindings.

use vetbox_sdk::{Report, Request};

use crate::custom::{crd, widget};
use crate::{check, check_with, run};

const RULES: &str = "matchConstraints: {resourceRules: \
    [{apiGroups: ['*'], apiVersions: [v1], operations: ['*'], resources: [configmaps, widgets]}]}";

/// A policy and its binding, from lines of their specs.
fn bound(policy: &str, binding: &str) -> String {
    let head = "apiVersion: admissionregistration.k8s.io/v1\nmetadata: {name: p}\nkind: ValidatingAdmissionPolicy";
    let [policy, binding] = [policy, binding].map(|spec| spec.replace('\n', "\n  "));
    format!(
        "{head}\nspec:\n  {RULES}\n  {policy}\n---\n{head}Binding\nspec:\n  policyName: p\n  {binding}\n"
    )
}

fn config_map(namespace: &str, data: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: c, namespace: {namespace}}}\ndata:\n  {data}\n"
    )
}

#[track_caller]
fn admit(context: &str, data: &str) -> Report {
    check(context);
    check_with(&config_map("shop", data), &[("policy.yaml", context)])
}

const DENY: &str = "validationActions: [Deny]";
const SMALL: &str = "validations: [{expression: int(object.data.size) < 5}]";

#[test]
fn the_bindings_action_sets_the_severity() {
    admit(&bound(SMALL, DENY), "size: '4'");
    admit(&bound(SMALL, DENY), "size: '5' #! policy-denied");
    admit(&bound(SMALL, "validationActions: [Warn, Audit]"), "size: x #! policy-warning");
    admit(&bound(SMALL, "validationActions: [Audit]"), "size: '5'");
}

#[test]
fn the_failure_policy_covers_errors_but_not_what_is_unknown() {
    let ignoring =
        |validations: &str| bound(&format!("failurePolicy: Ignore\n{validations}"), DENY);
    admit(&ignoring(SMALL), "size: x");
    let asks =
        "validations: [{expression: \"authorizer.path(object.data.path).check('get').allowed()\"}]";
    admit(&ignoring(asks), "path: /x #! unchecked");
}

#[test]
fn variables_are_lazy_and_reach_messages() {
    let policy = "variables:
- {name: unused, expression: 1 / 0}
- {name: size, expression: int(object.data.size)}
- {name: twice, expression: variables.size * 2}
validations:
- expression: variables.twice < 10
  messageExpression: \"request.operation + ' in ' + namespaceObject.metadata.name + ': ' + string(variables.twice)\"";
    let report = admit(&bound(policy, DENY), "size: '5' #! policy-denied");
    let expected = "ConfigMap 'c': data.size: policy 'p' with binding 'p': CREATE in shop: 10";
    assert_eq!(report.diagnostics()[0].message, expected);
}

#[test]
fn a_false_condition_outweighs_an_error() {
    let conditions = "matchConditions: [{name: a, expression: object.data.a == 'x'}, {name: b, expression: has(object.data.b)}]";
    let context = bound(&format!("{conditions}\n{SMALL}"), DENY);
    admit(&context, "size: '5'");
    admit(&context, "a: x\n  b: x\n  size: '5' #! policy-denied");
}

#[test]
fn namespaces_are_selected_by_their_labels() {
    let selecting = |labels: &str| {
        bound(
            SMALL,
            &format!("{DENY}\nmatchResources: {{namespaceSelector: {{matchLabels: {labels}}}}}"),
        )
    };
    let namespace =
        "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: prod}}}";
    admit(&selecting("{stage: prod}"), "size: '5'");
    admit(&(selecting("{stage: prod}") + namespace), "size: '5' #! policy-denied");
    admit(&selecting("{kubernetes.io/metadata.name: shop}"), "size: '5' #! policy-denied");
}

#[test]
fn params_come_from_the_objects_namespace_unless_one_is_named() {
    let policy = "paramKind: {apiVersion: v1, kind: ConfigMap}\nvalidations: [{expression: object.data.size <= params.data.most}]";
    let with = |reference: &str| {
        let context = bound(policy, &format!("{DENY}\nparamRef: {{{reference}}}"));
        context + "---\n" + &config_map("admin", "most: '3'").replace("name: c", "name: limits")
    };
    let named = with("name: limits, namespace: admin, parameterNotFoundAction: Deny");
    let object = config_map("shop", "size: '5' #! policy-denied");
    check_with(&object, &[("policy.yaml", &named)]);
    let local = with("name: limits, parameterNotFoundAction: Allow");
    check_with(&config_map("shop", "size: '5'"), &[("policy.yaml", &local)]);
    let object = config_map("shop", "size: '1'").replace("v1", "v1 #! policy-denied");
    check_with(&object, &[("policy.yaml", &local.replace("Allow", "Deny"))]);
}

#[test]
fn custom_resources_are_defaulted_and_updates_have_an_old_object() {
    let crd = crd("{type: object, properties: {size: {type: integer, default: 1}}}");
    let policy = bound(
        "validations: [{expression: oldObject == null || object.spec.size >= oldObject.spec.size}]",
        DENY,
    );
    let old = widget("spec: {size: 2}");
    let data = [("crd.yaml", crd.as_str()), ("policy.yaml", &policy), ("stored/w.yaml", &old)];
    check_with(&widget("spec: {}"), &data[..2]);
    check_with(&widget("spec: {} #! policy-denied"), &data);
}

#[test]
fn a_policy_for_another_version_runs_only_if_the_object_can_be_converted() {
    let policy = bound("validations: [{expression: object.apiVersion != 'example.com/v1'}]", DENY);
    let object = |codes: &str| widget("").replace("v1", &format!("v2 #! deprecated {codes}"));
    let plain = crd("type: object");
    check_with(&object("policy-denied"), &[("crd.yaml", &plain), ("policy.yaml", &policy)]);
    let converting = plain + "  conversion: {strategy: Webhook}";
    check_with(&object("unconverted"), &[("crd.yaml", &converting), ("policy.yaml", &policy)]);
}

#[test]
fn a_secrets_values_stay_out_of_messages() {
    let validations = "validations:
- {expression: int(object.data.key) > 0}
- {expression: object.data.key == '', messageExpression: string(object.data.key)}";
    let policy = bound(validations, DENY).replace("configmaps", "secrets");
    let secret = config_map("shop", "key: aHVudGVy #! policy-denied policy-denied");
    let report = check_with(&secret.replace("ConfigMap", "Secret"), &[("policy.yaml", &policy)]);
    assert!(!report.lines().concat().contains("aHVudGVy"));
}

#[test]
fn the_user_is_a_setting() {
    let policy = bound("validations: [{expression: \"'ops' in request.userInfo.groups\"}]", DENY);
    let errors = |settings: &str| {
        let request = Request::new().with_file("c.yaml", config_map("shop", "a: b"));
        run(request.with_data_file("policy.yaml", &policy).with_settings(settings)).errors().count()
    };
    assert_eq!([errors("{}"), errors(r#"{"groups": ["ops"]}"#)], [1, 0]);
}

#[test]
fn policies_and_bindings_are_checked() {
    let policy = "failurePolicy: Skip #! unsupported-value
variables:
- {name: a-b, expression: '1'} #! invalid-value
- {name: early, expression: variables.late} #! invalid-expression
- {name: late, expression: '1'}
validations:
- expression: object.spec.paused #! invalid-expression
- expression: params.limit > 1 #! invalid-expression
- expression: request.user == 'a' #! invalid-expression
- expression: variables.late == 'a' #! invalid-expression";
    let binding = "validationActions: [Deny, Warn] #! conflicting-fields\nparamRef: {name: a} #! missing-field";
    check(&bound(policy, binding));
}
