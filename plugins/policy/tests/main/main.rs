//! Each test is a part of a policy and the codes that it must give on one object.

mod conditions;
mod overrides;
mod policies;

use vetbox_policy::validate;
use vetbox_sdk::{Report, Request};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {team: shop, app.kubernetes.io/name: web, a.b: c, my-app.io: d}
  annotations: {example.com/tier: gold}
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: freeze}]
spec:
  replicas: 110
  paused: null
  template:
    spec:
      containers:
        - name: app
          resources: {limits: {cpu: 500m, memory: 1Gi}}
";
const FREEZE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: freeze, namespace: shop, labels: {team: shop}}\ndata: {team: shop}\n";

fn policy(kind: &str, metadata: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: policy.kcloudlabs.io/v1alpha1\nkind: {kind}\nmetadata: {{{metadata}}}\nspec: {{{spec}}}\n"
    )
}

fn rule(condition: &str) -> String {
    format!("template: {{type: condition, condition: {{{condition}}}}}")
}

/// A policy with one condition. `at(PATH)` is short for a `dataRef` into the current object.
fn validating(condition: &str) -> String {
    let condition = condition.replacen("at(", "dataRef: {from: current, path: '", 1).replacen(
        ')',
        "'}",
        usize::from(condition.contains("at(")),
    );
    policy(
        "ClusterValidatePolicy",
        "name: rule",
        &format!("validateRules: [{{{}}}]", rule(&condition)),
    )
}

fn request(object: &str, context: &str) -> Request {
    Request::new()
        .with_file("a.yaml", object)
        .with_data_file("p.yaml", format!("{FREEZE}{context}"))
}

/// The codes of the findings without `policy/`, separated by spaces.
fn codes(request: &Request) -> String {
    let report: Report = request.run(validate).unwrap();
    let codes = report.diagnostics().iter().map(|found| {
        assert!(include_str!("../../plugin.toml").contains(&format!("[rules.\"{}\"]", found.code)));
        assert!(found.start.line > 0 && !found.message.contains('\n'), "{found}");
        found.code.strip_prefix("policy/").unwrap()
    });
    codes.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(build: impl Fn(&str) -> Request, cases: &[(&str, &str)]) {
    let failures: Vec<String> = (cases.iter())
        .filter(|(case, expected)| codes(&build(case)) != *expected)
        .map(|(case, expected)| {
            format!(
                "{case}: expected [{expected}], got {:?}",
                build(case).run(validate).unwrap().lines()
            )
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn model_labelled_cases_get_their_verdicts() {
    for line in include_str!("cases.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| case[key].as_str().unwrap();
        let request = Request::new()
            .with_file("case.yaml", text("manifest"))
            .with_data_file("context.yaml", text("context"))
            .with_data_file("stored/old.yaml", text("old"));
        let expected = if case["verdict"] == "reject" { "violation" } else { "" };
        assert_eq!(codes(&request), expected, "{}", case["name"]);
    }
}

#[test]
fn every_violation_is_on_the_line_of_its_field() {
    let context =
        validating("cond: Gt, at(/spec/replicas), value: {integer: 5}, message: too many")
            + &validating(
                "cond: NotExist, at(/spec/template/spec/containers/0/resources/requests)",
            );
    assert_eq!(
        request(WEB, &context).run(validate).unwrap().lines(),
        [
            "a.yaml:10:13: error[policy/violation]: Deployment 'web' violates ClusterValidatePolicy 'rule': too many (spec.replicas is 110, which is above 5) (help: the rule is spec.validateRules[0] in p.yaml)",
            "a.yaml:16:11: error[policy/violation]: Deployment 'web' violates ClusterValidatePolicy 'rule': spec.template.spec.containers[0].resources.requests is missing (help: the rule is spec.validateRules[0] in p.yaml)",
        ]
    );
}

#[test]
fn policies_count_once_wherever_they_are() {
    let limit = validating("cond: Exist, at(/spec/replicas)");
    let alone = Request::new().with_file("a.yaml", format!("{WEB}{limit}"));
    assert_eq!(codes(&alone), "violation");
    assert_eq!(codes(&request(&format!("{WEB}{limit}"), &limit)), "violation");
    let stored = Request::new().with_file("a.yaml", WEB).with_data_file("stored/p.yaml", limit);
    assert_eq!(codes(&stored), "");
}

#[test]
fn files_that_no_policy_selects_are_declined() {
    let pods = policy(
        "ClusterValidatePolicy",
        "name: a",
        "resourceSelectors: [{apiVersion: v1, kind: Pod}], validateRules: []",
    );
    for (object, context) in [(WEB, ""), (WEB, &pods), ("kind: [Pod", &pods)] {
        let report = request(object, context).run(validate).unwrap();
        assert_eq!((report.diagnostics().len(), report.declined().len()), (0, 1));
    }
}

#[test]
fn selectors() {
    let selecting = |selector: &str| {
        let selectors = format!(
            "resourceSelectors: [{{apiVersion: v1, kind: Pod}}, {{apiVersion: apps/v1, kind: Deployment, {selector}}}], validateRules"
        );
        request(WEB, &validating("cond: Exist, at(spec)").replace("validateRules", &selectors))
    };
    check(
        selecting,
        &[
            ("namespace: shop", "violation"),
            ("namespace: other, name: web", ""),
            ("name: web, labelSelector: {matchLabels: {team: other}}", "violation"),
            (
                "labelSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [a]}]}",
                "violation",
            ),
            ("labelSelector: {matchExpressions: [{key: tier, operator: NotIn}]}", ""),
            (
                "labelSelector: {matchLabels: {team: shop}}, fieldSelector: {matchFields: {metadata.name: db}}",
                "",
            ),
            (
                "fieldSelector: {matchFields: {metadata.annotations.example.com/tier: gold}}",
                "violation",
            ),
            ("fieldSelector: {matchExpressions: [{field: spec.replicas, operator: Exists}]}", ""),
            (
                "fieldSelector: {matchExpressions: [{field: spec.replicas, operator: NotIn, value: [a]}]}",
                "",
            ),
            (
                "fieldSelector: {matchExpressions: [{field: spec.x, operator: NotIn, value: [a]}]}",
                "violation",
            ),
            ("fieldSelector: {matchExpressions: [{field: spec.x, operator: In, value: [a]}]}", ""),
            (
                "fieldSelector: {matchExpressions: [{field: spec.template.spec.containers.0.name, operator: Exists}]}",
                "",
            ),
            ("labelSelecter: {}", "invalid-policy"),
        ],
    );
}

#[test]
fn a_stored_object_makes_an_update() {
    let on = |operations: &str| {
        let rules = format!("[{{targetOperations: [{operations}], template");
        request(WEB, &validating("cond: Exist, at(spec)").replace("[{template", &rules))
    };
    check(
        on,
        &[("", "violation"), ("'*'", "violation"), ("CREATE", "violation"), ("UPDATE, DELETE", "")],
    );
    let updating = |operations: &str| on(operations).with_data_file("stored/web.yaml", WEB);
    check(updating, &[("CREATE", ""), ("UPDATE", "violation")]);
}

#[test]
fn impure_rules_are_errors_unless_a_setting_says_otherwise() {
    let cue = policy(
        "ClusterValidatePolicy",
        "name: a",
        "validateRules: [{cue: x}, {cue: x, targetOperations: [DELETE]}]",
    );
    let http = validating(
        "cond: Exist, dataRef: {from: http, path: body.a, http: {url: 'https://a.example'}}",
    );
    let overrider =
        policy("ClusterOverridePolicy", "name: a", "overrideRules: [{overriders: {cue: x}}]");
    for context in [cue, http, overrider] {
        assert_eq!(codes(&request(WEB, &context)), "unsupported-rule");
        let errors = |settings: &str| {
            request(WEB, &context).with_settings(settings).run(validate).unwrap().errors().count()
        };
        assert_eq!((errors("{}"), errors(r#"{"warn_on_unsupported": true}"#)), (1, 0));
    }
}

#[test]
fn a_setting_keeps_to_labelled_objects() {
    let on = |object: &str| {
        request(object, &validating("cond: Exist, at(spec)"))
            .with_settings(r#"{"labelled_only": true}"#)
    };
    check(
        on,
        &[
            (WEB, ""),
            (&WEB.replace("team: shop", "kinitiras.kcloudlabs.io/webhook: enabled"), "violation"),
        ],
    );
}

#[test]
fn secret_values_are_not_shown() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: hunter2}\n";
    let context = validating("cond: NotEqual, at(stringData.key), value: {string: a}");
    let report = request(secret, &context).run(validate).unwrap();
    assert!(report.diagnostics()[0].hide_source && !report.lines()[0].contains("hunter2"));
}

#[test]
fn a_stored_file_that_cannot_be_read_is_no_pass() {
    let request = request(WEB, &validating("cond: Exist, at(/spec/replicas)"))
        .with_data_file("stored/a.yaml", "a:\n\tb: c");
    assert!(
        request
            .run(validate)
            .unwrap_err()
            .to_string()
            .starts_with("cannot read stored/a.yaml, line 2")
    );
}
