//! Custom resources, on creation and on update.

use vetbox_sdk::{Report, Request};

use crate::{check, check_with, run};

/// A CRD for `Widget`, whose `spec` has this schema.
pub fn crd(spec: &str) -> String {
    let indented = spec.trim_start_matches('\n').replace('\n', "\n            ");
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.example.com}}
spec:
  group: example.com
  scope: Namespaced
  names: {{kind: Widget, plural: widgets}}
  versions:
  - {{name: v0, served: false, storage: false, schema: {{openAPIV3Schema: {{type: object}}}}}}
  - {{name: v2, served: true, storage: false, deprecated: true, schema: {{openAPIV3Schema: {{type: object}}}}}}
  - name: v1
    served: true
    storage: true
    subresources: {{status: {{}}}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {{type: object, properties: {{ready: {{type: boolean}}}}}}
          spec:
            {indented}
"
    )
}

pub fn widget(body: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Widget\nmetadata: {{name: w}}\n{body}\n")
}

#[track_caller]
fn create(schema: &str, body: &str) -> Report {
    check(&crd(schema));
    check_with(&widget(body), &[("crd.yaml", &crd(schema))])
}

#[track_caller]
fn update(schema: &str, old: &str, new: &str) -> Report {
    check_with(&widget(new), &[("crd.yaml", &crd(schema)), ("stored/w.yaml", &widget(old))])
}

const KEYWORDS: &str = r"
type: object
required: [name, tier]
properties:
  name: {type: string, maxLength: 3, pattern: '^\w+$'}
  tier: {type: string, enum: [gold, silver], default: gold}
  size: {type: integer, minimum: 0, exclusiveMinimum: true, multipleOf: 2}
  surge: {x-kubernetes-int-or-string: true}
  note: {type: string, nullable: true}
  day: {type: string, format: date}
  free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
  pod: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
  from:
    type: object
    properties: {git: {type: string}, url: {type: string}}
    oneOf: [{required: [git]}, {required: [url]}]
  ports:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [port, protocol]
    items:
      type: object
      required: [port]
      properties: {port: {type: integer}, protocol: {type: string, default: TCP}, max: {type: integer, maximum: 5}}";

#[test]
fn nulls_and_defaults_come_before_validation() {
    create(
        KEYWORDS,
        "spec: {name: a, tier: null, size: null, note: null, surge: 5%, free: {a: {b: 1}}}",
    );
    create(KEYWORDS, "spec:\n  name: null #! missing-field\n  tags:\n  - null #! wrong-type");
}

#[test]
fn each_keyword_is_reported_on_its_line() {
    create(
        KEYWORDS,
        "spec:
  name: é #! invalid-value
  tier: gld #! unsupported-value
  size: 0 #! invalid-value
  surge: 1.5 #! wrong-type
  day: 2031-02-29 #! invalid-value
  nmae: b #! unknown-field
  from: {git: a, url: b} #! invalid-value
  tags:
  - a
  - a #! duplicate-value
  ports:
  - {port: 53, protocol: TCP}
  - {port: 53} #! duplicate-value
  pod: #! missing-field
    apiVersion: v1
    metadata:
      lables: {} #! unknown-field",
    );
}

#[test]
fn status_is_dropped_but_its_unknown_fields_count() {
    create(KEYWORDS, "status:\n  ready: soon\n  redy: true #! unknown-field");
}

#[test]
fn a_new_finalizer_should_have_a_domain() {
    let with = |list: &str| {
        widget("").replace("{name: w}", &format!("\n  name: w\n  finalizers:\n{list}"))
    };
    let new = with("  - old\n  - orphan\n  - example.com/a\n  - cleanup #! unqualified-finalizer");
    check_with(&new, &[("crd.yaml", &crd(KEYWORDS)), ("stored/w.yaml", &with("  - old"))]);
}

#[test]
fn versions_must_be_served() {
    for (version, code) in
        [("v0", "unserved-version"), ("v9", "unserved-version"), ("v2", "deprecated")]
    {
        let object = widget("").replace("v1", &format!("{version} #! {code}"));
        check_with(&object, &[("crd.yaml", &crd(KEYWORDS))]);
    }
}

const RULES: &str = r#"
type: object
x-kubernetes-validations:
- {rule: self.low <= self.high, fieldPath: .low, messageExpression: "'over %.0f'.format([self.high])"}
- {rule: "!has(self.max__dash__age) || self.max__dash__age < duration('48h')", fieldPath: "['max-age']"}
properties:
  low: {type: number, default: 1}
  high: {type: number}
  max-age: {type: string, format: duration}
  zone: {type: string, maxLength: 9, x-kubernetes-validations: [{rule: self == oldSelf}]}
  seats:
    type: integer
    x-kubernetes-validations: [{rule: self <= oldSelf.orValue(0) + 5, optionalOldSelf: true}]
  even: {type: integer, x-kubernetes-validations: [{rule: self % 2 == 0}]}"#;

#[test]
fn rules_see_typed_and_defaulted_values() {
    create(RULES, "spec: {high: 1.5, max-age: 1 day, zone: a, seats: 5}");
    let report =
        create(RULES, "spec:\n  high: 2\n  low: 3 #! failed-rule\n  max-age: 3d #! failed-rule");
    assert_eq!(report.diagnostics()[0].message, "Widget 'w': spec.low: over 2");
    create(RULES, "spec: #! rule-error\n  seats: 6 #! failed-rule");
}

#[test]
fn a_wrong_type_suppresses_the_rules() {
    create(RULES, "spec:\n  high: 0\n  even: x #! wrong-type");
}

#[test]
fn an_unknown_function_is_no_pass() {
    let crd = crd("{type: object, x-kubernetes-validations: [{rule: self.isFine()}]}");
    check_with(&widget("spec: {} #! unchecked"), &[("crd.yaml", &crd)]);
}

#[test]
fn transition_rules_need_both_values() {
    let old = "spec: {high: 2, zone: a, seats: 10}";
    update(RULES, old, "spec: {high: 2, seats: 15}");
    update(RULES, old, "spec:\n  high: 2\n  zone: b #! failed-rule\n  seats: 16 #! failed-rule");
}

#[test]
fn unchanged_faults_ratchet() {
    update(RULES, "spec: {high: 2, even: 1}", "spec:\n  high: 3\n  even: 1 #! ratcheted-rule");
    let old = "spec: {name: long, tags: [a, a], ports: [{port: 1, max: 9}, {port: 2}]}";
    update(
        KEYWORDS,
        old,
        "spec: {name: long, tags: [b, b], ports: [{port: 2}, {port: 1, max: 9}]}",
    );
    update(KEYWORDS, old, "spec:\n  name: longer #! invalid-value");
}

#[test]
fn the_example_fails_the_same_way_with_itself_as_data() {
    let files = [
        ("crd.yaml", include_str!("../../../../examples/crontab/crd.yaml")),
        ("crontab.yaml", include_str!("../../../../examples/crontab/crontab.yaml")),
    ];
    let plain = || files.iter().fold(Request::new(), |r, (path, text)| r.with_file(*path, *text));
    let doubled = files.iter().fold(plain(), |r, (path, text)| r.with_data_file(*path, *text));
    let expected = ["crontab.yaml:8:13: error[kubernetes/failed-rule]: CronTab 'nightly': \
        spec.replicas: replicas should be smaller than or equal to maxReplicas"];
    assert_eq!(run(plain()).lines(), expected);
    assert_eq!(run(doubled).lines(), expected);
}

#[test]
fn a_crd_needs_matching_names_and_one_storage_version() {
    let broken = crd("type: object")
        .replace("widgets.example.com}", "widget.example.com} #! invalid-value")
        .replace("Namespaced", "Namespace #! unsupported-value")
        .replace("storage: true", "storage: false")
        .replace("versions:", "versions: #! invalid-value");
    check(&broken);
}

#[test]
fn a_crd_must_be_structural() {
    check(&crd("
type: object
properties:
  a: {minimum: 1} #! not-structural
  b: {type: array} #! not-structural
  c: {type: string, pattern: '(?!x)'} #! invalid-value
  d: {type: array, items: {type: string}, uniqueItems: true} #! not-structural
  e: {type: string, anyOf: [{type: string}]} #! not-structural
  f: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
  h: {type: string, format: url} #! ineffective-value
  g:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [name] #! invalid-value
    items: {type: object, properties: {name: {type: string}}}"));
}

#[test]
fn a_crds_rules_and_defaults_are_checked() {
    check(&crd("
type: object
x-kubernetes-validations:
- rule: self.size > #! invalid-expression
- rule: self.siez > 1 #! invalid-expression
- rule: self.size == 1.0 #! invalid-expression
- rule: self.size #! invalid-expression
- rule: self.names.all(a, self.names.exists_one(b, a == b)) #! costly-rule
- {rule: self.size > 0, fieldPath: .nowhere} #! invalid-value
properties:
  size: {type: integer, minimum: 1, default: 0} #! invalid-value
  odd: {type: integer, default: 2, x-kubernetes-validations: [{rule: self % 2 == 1}]} #! failed-rule
  names:
    type: array
    items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]} #! invalid-expression"));
}
