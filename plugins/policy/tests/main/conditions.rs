//! Template conditions, paths and references.

use vetbox_sdk::Request;

use crate::{WEB, check, request, validating};

fn on_web(condition: &str) -> Request {
    request(WEB, &validating(condition))
}

#[test]
fn comparisons_coerce_nothing() {
    check(
        on_web,
        &[
            ("cond: Gte, at(/spec/replicas), value: {integer: 110}", "violation"),
            ("cond: Lt, at(/spec/replicas), value: {float: '110.5'}", "violation"),
            ("cond: Lte, at(/spec/replicas), value: {integer: 109}", ""),
            ("cond: Equal, at(/spec/replicas), value: {float: '110.0'}", "violation"),
            ("cond: Equal, at(/spec/replicas), value: {string: '110'}", "evaluation-error"),
            ("cond: NotEqual, at(/metadata/name), value: {boolean: true}", "evaluation-error"),
            (
                "cond: Gt, at(spec.template.spec.containers[0].resources.limits.cpu), value: {string: '1'}",
                "violation",
            ),
            ("cond: Equal, at(/spec/paused), value: {boolean: true}", ""),
            ("cond: Gt, at(/spec/paused), value: {integer: 1}", "evaluation-error"),
            ("cond: In, at(/spec/replicas), value: {integerSlice: [1, 110]}", "violation"),
            ("cond: In, at(/spec/replicas), value: {stringSlice: ['110']}", ""),
            ("cond: NotIn, at(/spec/replicas), value: {floatSlice: ['110']}", "violation"),
            ("cond: Regex, at(/metadata/name), value: {string: '/^w\\w+$/'}", "violation"),
            ("cond: Regex, at(/metadata/name), value: {string: '^eb'}", ""),
            ("cond: Regex, at(/spec/replicas), value: {string: '1'}", "evaluation-error"),
        ],
    );
}

#[test]
fn a_missing_path_hits_only_not_exist_and_allow_mode_refuses_it() {
    check(
        on_web,
        &[
            ("cond: Exist, at(/spec/paused)", "violation"),
            ("cond: NotExist, at(/spec/x/y)", "violation"),
            ("cond: NotEqual, at(/spec/x), value: {integer: 1}", ""),
            ("cond: NotEqual, at(/spec/replicas), valueRef: {from: old, path: /spec/replicas}", ""),
            ("affectMode: allow, cond: NotEqual, at(/spec/x), value: {integer: 1}", "violation"),
            (
                "affectMode: allow, cond: Gt, at(/spec/replicas), valueRef: {from: current, path: x}",
                "violation",
            ),
            ("affectMode: allow, cond: Gt, at(/spec/replicas), value: {integer: 1}", ""),
            ("affectMode: allow, cond: NotExist, at(/spec/x)", ""),
        ],
    );
}

#[test]
fn paths_are_cue_selectors() {
    check(
        |path| on_web(&format!("cond: Exist, at({path})")),
        &[
            ("spec.template.spec.containers[0].name", "violation"),
            ("spec/template/spec/containers/1", ""),
            ("/metadata/labels/my-app.io", "violation"),
            ("/metadata/labels/a.b", ""),
            ("/metadata/labels/\"a.b\"", "violation"),
            ("metadata.labels[\"a.b\"]", "violation"),
            ("/metadata.labels/team", "violation"),
            ("/metadata/labels/app.kubernetes.io~1name", ""),
            ("/spec/template/spec/containers/*/name", ""),
            ("é[..\"[", ""),
        ],
    );
}

#[test]
fn arithmetic_is_decimal_and_changes_the_right_operand() {
    let processed = |case: &str| {
        let [value, operation, with] = case.split(' ').collect::<Vec<_>>()[..] else { panic!() };
        on_web(&format!(
            "cond: Equal, at(/spec/replicas), value: {{integer: {value}}}, valueProcess: {{operation: '{operation}', operationWith: {with}}}"
        ))
    };
    check(
        processed,
        &[
            ("100 * '1.1'", "violation"),
            ("100 * '110%'", "violation"),
            ("100 + 10", "violation"),
            ("100 - -10", "violation"),
            ("221 / 2", ""),
            ("-11 / '-0.1'", "violation"),
            ("9223372036854775807 * '1e300'", ""),
            ("1 / 0", "invalid-policy"),
        ],
    );
    let ignored = "cond: In, at(/spec/replicas), value: {integerSlice: [110]}, valueProcess: {operation: '+', operationWith: 1}";
    check(on_web, &[(ignored, "violation")]);
}

#[test]
fn other_objects_come_from_data_files() {
    let reading = |source: &str| {
        format!(
            "cond: Equal, at(/metadata/labels/team), value: {{string: x}}, valueRef: {{path: /data/team, {source}}}"
        )
    };
    check(
        |wanted| {
            on_web(&reading(&format!(
                "from: k8s, k8s: {{apiVersion: v1, kind: ConfigMap, {wanted}}}"
            )))
        },
        &[
            ("name: freeze, namespace: '{{metadata.namespace}}'", "violation"),
            ("name: freeze, namespace: other", "missing-object"),
            ("name: '{{metadata.name}}-freeze'", "missing-object"),
            ("name: '{{metadata.labels.absent}}'", ""),
            ("name: '{{spec.replicas}}'", "evaluation-error"),
            (
                "labelSelector: {matchLabels: {team: '{{metadata.labels.team}}'}}, fieldSelector: {matchFields: {a: b}}",
                "violation",
            ),
            (
                "labelSelector: {matchExpressions: [{key: team, operator: In, values: ['{{metadata.namespace}}']}]}",
                "violation",
            ),
            ("labelSelector: {matchLabels: {team: other}}", ""),
        ],
    );
    check(
        |object| request(object, &validating(&reading("from: owner"))),
        &[
            (WEB, "violation"),
            (&WEB.replace("namespace: shop", "namespace: other"), "missing-object"),
            (&WEB.replace("ownerReferences", "finalizers"), "evaluation-error"),
        ],
    );
}
