//! Overrides, seen through a condition on their result.

use vetbox_policy::validate;

use crate::{WEB, check, codes, policy, request, validating};

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  tolerations: [{key: a, operator: Exists}, {key: b, value: c}]\n  affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: old}]}}\n";

fn overriding(kind: &str, metadata: &str, overriders: &str) -> String {
    policy(kind, metadata, &format!("overrideRules: [{{overriders: {{{overriders}}}}}]"))
}

/// Each case is `OVERRIDERS => PATH`, and the string that must then be there, or `absent`.
#[track_caller]
fn check_results(object: &str, cases: &[(&str, &str)]) {
    for (case, expected) in cases {
        let (overriders, path) = case.split_once(" => ").unwrap();
        let condition = match *expected {
            "absent" => format!("cond: Exist, at({path})"),
            _ => format!(
                "affectMode: allow, cond: Equal, at({path}), value: {{string: '{expected}'}}"
            ),
        };
        let context =
            overriding("ClusterOverridePolicy", "name: o", overriders) + &validating(&condition);
        assert_eq!(request(object, &context).run(validate).unwrap().lines(), [""; 0], "{case}");
    }
}

#[test]
fn plaintext_is_json_patch_as_upstream_has_it() {
    check_results(
        WEB,
        &[
            ("plaintext: [{op: replace, path: /spec/new, value: a}] => spec.new", "a"),
            (
                "plaintext: [{op: add, path: /spec/a~0b~1c, value: a}, {op: remove, path: /spec/a~0b~1c}, {op: remove, path: /spec/replicas}] => spec.replicas",
                "absent",
            ),
            (
                "plaintext: [{op: add, path: /spec/template/spec/containers/-, value: {name: b}}] => spec.template.spec.containers[1].name",
                "b",
            ),
            (
                "plaintext: [{op: add, path: /spec/template/spec/containers/0, value: {name: b}}] => spec.template.spec.containers[1].name",
                "app",
            ),
            (
                "plaintext: [{op: replace, path: /spec/template/spec/containers/-1/name, value: b}] => spec.template.spec.containers[0].name",
                "b",
            ),
        ],
    );
}

#[test]
fn an_override_that_cannot_apply_is_an_error() {
    check(
        |overriders| request(WEB, &overriding("ClusterOverridePolicy", "name: o", overriders)),
        &[
            ("plaintext: [{op: add, path: /spec/a/b, value: 1}]", "override-failed"),
            ("plaintext: [{op: add, path: /spec/paused/b, value: 1}]", "override-failed"),
            ("plaintext: [{op: remove, path: /spec/a}]", "override-failed"),
            (
                "plaintext: [{op: replace, path: /spec/template/spec/containers/1, value: 1}]",
                "override-failed",
            ),
            ("template: {type: labels, operation: remove, path: absent}", ""),
            (
                "template: {type: labels, operation: add, path: a, valueRef: {from: current, path: /spec/replicas}}",
                "override-failed",
            ),
            ("origin: [{type: hostNetwork, operation: add}]", "override-failed"),
            (
                "origin: [{type: resourceOversell, operation: replace, containerCount: 1}]",
                "override-failed",
            ),
        ],
    );
}

#[test]
fn templates() {
    const RESOURCES: &str = "spec.template.spec.containers[0].resources";
    let oversell = "template: {type: resourcesOversell, operation: replace, resourcesOversell: {cpuFactor: '0.5', memoryFactor: '0.25'}}";
    check_results(
        WEB,
        &[
            (
                "template: {type: labels, operation: add, path: n1, value: {integer: 5}} => metadata.labels.n1",
                "5",
            ),
            (
                "template: {type: labels, operation: remove, path: team} => metadata.labels.team",
                "absent",
            ),
            (
                "template: {type: annotations, operation: replace, path: a, valueRef: {from: owner, path: /data/team}} => metadata.annotations.a",
                "shop",
            ),
            (
                "template: {type: annotations, operation: add, path: a, valueRef: {from: old, path: kind}} => metadata.annotations.a",
                "absent",
            ),
            (
                &format!(
                    "template: {{type: resources, operation: add, resources: {{requests: {{memory: 128Mi}}}}}} => {RESOURCES}.requests.memory"
                ),
                "128Mi",
            ),
            (
                &format!(
                    "template: {{type: resources, operation: remove, resources: {{limits: {{cpu: 0}}}}}} => {RESOURCES}.limits.cpu"
                ),
                "absent",
            ),
            (&format!("{oversell} => {RESOURCES}.requests.cpu"), "250m"),
            (&format!("{oversell} => {RESOURCES}.requests.memory"), "268435456"),
        ],
    );
    const TERMS: &str = "requiredDuringSchedulingIgnoredDuringExecution";
    let affinity = |operation: &str, index: usize| {
        format!(
            "template: {{type: affinity, operation: {operation}, affinity: {{podAffinity: {{{TERMS}: [{{topologyKey: new}}]}}}}}} => spec.affinity.podAffinity.{TERMS}[{index}].topologyKey"
        )
    };
    check_results(
        POD,
        &[
            (
                "template: {type: annotations, operation: add, value: {stringMap: {a: b}}}, plaintext: [{op: add, path: /metadata/annotations/c, value: d}] => metadata.annotations.a",
                "b",
            ),
            (
                "template: {type: tolerations, operation: add, tolerations: [{key: z}]} => spec.tolerations[0].key",
                "z",
            ),
            (
                "template: {type: tolerations, operation: remove, tolerations: [{key: a, operator: Exists}]} => spec.tolerations[0].key",
                "b",
            ),
            (
                "template: {type: tolerations, operation: replace, tolerations: [{key: b, operator: Equal, value: c, effect: NoExecute}]} => spec.tolerations[1].effect",
                "NoExecute",
            ),
            (&affinity("add", 1), "old"),
            (&affinity("replace", 0), "new"),
            (&affinity("remove", 0), "absent"),
        ],
    );
}

#[test]
fn origins() {
    check_results(
        WEB,
        &[
            (
                "origin: [{type: labels, operation: add, replace: true, labels: {a: b}}] => metadata.labels.team",
                "absent",
            ),
            (
                "origin: [{type: nodeSelector, operation: add, nodeSelector: {a: b}}] => spec.template.spec.nodeSelector.a",
                "b",
            ),
            (
                "origin: [{type: schedulerName, operation: replace, schedulerName: s}] => spec.template.spec.schedulerName",
                "s",
            ),
            (
                "origin: [{type: tolerations, operation: add, tolerations: [{key: a}]}] => spec.template.spec.tolerations[0].key",
                "a",
            ),
            (
                "origin: [{type: resourceOversell, operation: replace, resourcesOversell: {limits: {cpu: '2'}}}] => spec.template.spec.containers[0].resources.limits.cpu",
                "1",
            ),
        ],
    );
}

#[test]
fn cluster_policies_go_first_then_those_of_the_namespace_each_by_name() {
    let set = |kind: &str, metadata: &str, to: &str| {
        overriding(
            kind,
            metadata,
            &format!("plaintext: [{{op: add, path: /spec/by, value: {to}}}]"),
        )
    };
    let wanted = validating("affectMode: allow, cond: Equal, at(spec.by), value: {string: last}");
    let cluster = set("ClusterOverridePolicy", "name: z", "last")
        + &set("ClusterOverridePolicy", "name: a", "first");
    let elsewhere = set("OverridePolicy", "name: a, namespace: other", "never");
    assert_eq!(codes(&request(WEB, &(cluster + &elsewhere + &wanted))), "");
    let both = set("OverridePolicy", "name: a, namespace: shop", "last")
        + &set("ClusterOverridePolicy", "name: z", "first");
    assert_eq!(codes(&request(WEB, &(both + &wanted))), "");
}

#[test]
fn a_violation_that_an_override_caused_says_so_on_the_fields_line() {
    let context = overriding(
        "ClusterOverridePolicy",
        "name: o",
        "plaintext: [{op: replace, path: /spec/replicas, value: 200}]",
    ) + &validating("cond: Gt, at(spec.replicas), value: {integer: 150}");
    let line = request(WEB, &context).run(validate).unwrap().lines().concat();
    assert!(
        line.starts_with("a.yaml:10:13:")
            && line.contains("is 200, which is above 150 after overrides"),
        "{line}"
    );
}
