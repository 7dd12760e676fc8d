//! Which files are manifests, and faults that belong to no object.

use vetbox_sdk::Request;

use crate::{check, run};

#[test]
fn files_that_are_no_manifests_are_declined() {
    for text in [
        "",
        "replicaCount: 1\nservice:\n  kind: ClusterIP\n",
        "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
        "kind: pipeline\nsteps: []\n",
        "on: push\njobs:\n  a:\n    steps:\n    - run: kind create cluster ${{ matrix.flags }}\n",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n",
        "kind: Kustomization\nmetadata: {name: a}\n",
        "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n",
        "name: {{ kind }}\n\tbroken: [",
        "{ // a comment\n \"kind\": \"build\" }",
        "- apiVersion: v1\n  kind: ConfigMap\n",
    ] {
        let report = run(Request::new().with_file("a.yaml", text));
        assert_eq!((report.lines(), report.declined().len()), (vec![], 1), "{text}");
    }
}

#[test]
fn a_document_without_its_type_is_an_error() {
    check("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n---\nspec: {} #! not-an-object\n");
    check("kind: Deployment #! not-an-object\nmetadata: {name: a}\n");
    let report = check("kind: Widget\napiversion: example.com/v1 #! not-an-object\n");
    assert_eq!(report.diagnostics()[0].help.as_deref(), Some("did you mean 'apiVersion'?"));
}

#[test]
fn templates_are_named() {
    check(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }} #! unrendered-template\n",
    );
    check("{{- if .Values.on }} #! unrendered-template\napiVersion: v1\nkind: Pod\n{{- end }}\n");
    check(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: |\n    {{ .x }}\n  b: c: d #! syntax\n",
    );
}

#[test]
fn text_that_kubectl_loses_is_a_warning() {
    check(
        "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n  name: b #! duplicate-key\n...\nmore: 1 #! dropped-text\n",
    );
}

#[test]
fn unknown_kinds_follow_the_setting_but_typos_in_built_in_groups_do_not() {
    let text =
        "{apiVersion: example.com/v1, kind: Widget}\n---\n{apiVersion: apps/v1, kind: Deploymnet}";
    let counts = |setting: &str| {
        let settings = format!(r#"{{"unknown_kinds": "{setting}"}}"#);
        let report = run(Request::new().with_file("a.yaml", text).with_settings(settings));
        (report.errors().count(), report.warnings().count())
    };
    assert_eq!(["error", "warn", "allow"].map(counts), [(2, 0), (1, 1), (1, 0)]);
    check("apiVersion: policy.kcloudlabs.io/v1alpha1\nkind: OverridePolicy\n");
}

#[test]
fn a_removed_version_names_its_replacement() {
    let report = check("apiVersion: extensions/v1beta1 #! removed-api\nkind: Ingress\n");
    assert!(
        report.lines()[0]
            .ends_with("removed in Kubernetes 1.22 (help: use 'networking.k8s.io/v1')")
    );
}

#[test]
fn a_secret_is_neither_quoted_nor_shown() {
    for body in [
        "data: {a: hunter2!}",
        "stringData: {a: 20242024}",
        "stringData: hunter2",
        "stringData:\n  a: hunter2: x",
    ] {
        let text = format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\n{body}\n");
        let report = run(Request::new().with_file("a.yaml", text));
        assert!(report.errors().count() == 1 && report.errors().all(|found| found.hide_source));
        assert!(!report.lines()[0].contains("hunter2") && !report.lines()[0].contains("2024"));
    }
}

#[test]
fn every_code_is_documented() {
    let codes = include_str!("../../src/codes.rs").split('"').skip(1).step_by(2);
    let undocumented =
        |code: &&str| !include_str!("../../plugin.toml").contains(&format!("[rules.\"{code}\"]"));
    assert_eq!(codes.filter(undocumented).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_policy_that_cannot_be_read_is_reported_as_data_just_as_when_checked() {
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
    let broken = |kind: &str| {
        format!("apiVersion: admissionregistration.k8s.io/v1\nkind: {kind}\nspec:\n\ta: b\n")
    };
    let request = || vetbox_sdk::Request::new().with_file("a.yaml", object);
    let lines =
        |request: vetbox_sdk::Request| request.run(vetbox_kubernetes::validate).unwrap().lines();

    let as_data = lines(request().with_data_file("p.yaml", broken("ValidatingAdmissionPolicy")));
    assert!(as_data[0].starts_with("p.yaml:4:"), "{as_data:?}");
    assert_eq!(as_data, lines(request().with_file("p.yaml", broken("ValidatingAdmissionPolicy"))));
    assert!(lines(request().with_data_file("p.yaml", broken("Other"))).is_empty());
}

#[test]
fn pasted_text_is_explained_and_never_declined() {
    let json = "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"Namespace\"\n}\n";
    for text in [format!("// exported\n{json}"), format!("```json\n{json}```\n")] {
        assert_eq!(
            run(Request::new().with_file("a.json", text)).diagnostics()[0].code,
            "kubernetes/syntax"
        );
    }
    let report = check("apiVersion:\u{a0}v1\nkind: Namespace #! syntax\n");
    assert!(report.lines()[0].contains("line 1, column 12 is a no-break space"));
}
