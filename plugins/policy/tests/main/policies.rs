//! The policy objects themselves.

use vetbox_policy::validate;
use vetbox_sdk::Request;

use crate::{WEB, check, policy, request, validating};

fn alone(text: &str) -> Request {
    Request::new().with_file("p.yaml", text)
}

#[test]
fn objects() {
    let valid = validating("cond: NotExist, at(/spec/replicas), message: set it");
    let selecting = |selector: &str| {
        valid.replace(
            "validateRules",
            &format!("resourceSelectors: [{{apiVersion: v1, {selector}}}], validateRules"),
        )
    };
    let on = |operation: &str| {
        valid.replace("[{template", &format!("[{{targetOperations: [{operation}], template"))
    };
    check(
        alone,
        &[
            (&valid, ""),
            (&valid.replace("v1alpha1", "v1"), "invalid-policy"),
            (&valid.replace("ValidatePolicy", "ValidationPolicy"), "invalid-policy"),
            (&valid.replace("name: rule", ""), "invalid-policy"),
            (&valid.replace("type: condition", "type: pab"), "invalid-policy"),
            (&valid.replace("validateRules", "overrideRules"), "invalid-policy invalid-policy"),
            (&selecting(""), "invalid-policy"),
            (&selecting("kind: '*'"), "never-applies"),
            (&selecting("kind: Pod, name: a, labelSelector: {}"), "doubtful-rule"),
            (
                &selecting(
                    "kind: Pod, labelSelector: {matchExpressions: [{key: a, operator: Exist}]}",
                ),
                "never-applies",
            ),
            (
                &selecting(
                    "kind: Pod, fieldSelector: {matchExpressions: [{field: a, operator: NotIn, values: [b]}]}",
                ),
                "invalid-policy",
            ),
            (&on("create"), "never-applies"),
            (&on("'*'"), "upstream-differs"),
        ],
    );
}

#[test]
fn conditions() {
    check(
        |condition| alone(&validating(condition)),
        &[
            ("cond: Exists, at(a)", "invalid-policy"),
            ("cond: Exist", "invalid-policy"),
            ("cond: Exist, dataRef: {from: owner, path: a}", "invalid-policy"),
            ("cond: Exist, dataRef: {from: k8s, path: a}", "invalid-policy"),
            ("cond: Exist, at(/a/b~1c)", "doubtful-rule"),
            ("cond: Exist, at(a), message: 'say \"no\"'", "upstream-differs"),
            ("cond: Equal, at(a)", "invalid-policy"),
            ("cond: Equal, at(a), value: {float: 1.5}", "invalid-policy"),
            ("cond: Equal, at(a), value: {stringSlice: [a]}", "invalid-policy"),
            ("cond: In, at(a), valueRef: {from: old, path: a}", "invalid-policy"),
            ("cond: In, at(a), value: {floatSlice: ['1.5']}", "doubtful-rule"),
            ("cond: Regex, at(a), value: {string: '['}", "upstream-differs invalid-policy"),
            (
                "cond: Gt, at(a), value: {integer: 1}, valueProcess: {operation: '*', operationWith: half}",
                "invalid-policy",
            ),
        ],
    );
}

#[test]
fn overriders() {
    check(
        |overriders| {
            alone(&policy(
                "OverridePolicy",
                "name: o",
                &format!("overrideRules: [{{overriders: {{{overriders}}}}}]"),
            ))
        },
        &[
            ("plaintext: [{op: move, path: /a}]", "invalid-policy"),
            ("plaintext: [{op: remove, path: spec.a}]", "invalid-policy"),
            ("template: {type: labels, operation: add, value: {string: a}}", "invalid-policy"),
            (
                "template: {type: labels, operation: add, path: a/b, value: {string: a}}",
                "upstream-differs",
            ),
            (
                "template: {type: resources, operation: add, resources: {limits: {cpu: lots}}}",
                "invalid-policy",
            ),
            (
                "template: {type: resourcesOversell, operation: add, resourcesOversell: {cpuFactor: '2'}}",
                "doubtful-rule",
            ),
            ("origin: [{type: resourceOversell}, {type: resourceRequirements}]", "invalid-policy"),
            (
                "origin: [{type: tolerations, tolerations: [{key: a, tolerationSeconds: 5}]}]",
                "invalid-policy",
            ),
        ],
    );
}

#[test]
fn a_broken_rule_stops_the_objects_that_it_is_meant_for() {
    let broken = validating("cond: Exists, at(a)");
    let on_delete = broken.replace("[{template", "[{targetOperations: [DELETE], template");
    check(|context| request(WEB, context), &[(&broken, "invalid-policy"), (&on_delete, "")]);
    let line = alone(&broken).run(validate).unwrap().lines().concat();
    assert!(
        line.ends_with("condition.cond cannot be 'Exists' (help: did you mean 'Exist'?)"),
        "{line}"
    );
}
