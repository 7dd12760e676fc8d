//! Built-in objects with a stored version.

use crate::check_with;

#[track_caller]
fn update(kind: &str, old: &str, new: &str) {
    let version = if kind == "StatefulSet" { "apps/v1" } else { "v1" };
    let head = format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: a}}\n");
    check_with(&format!("{head}{new}"), &[("stored/old.yaml", &format!("{head}{old}"))]);
}

#[test]
fn only_the_stored_folder_holds_earlier_versions() {
    let secret = |kind: &str| {
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, type: {kind}}}")
    };
    check_with(&secret("new"), &[("old.yaml", &secret("old"))]);
    check_with(&(secret("new") + " #! immutable-field"), &[("stored/old.yaml", &secret("old"))]);
}

#[test]
fn defaults_and_notation_are_no_change() {
    let spec = |policy: &str, size: &str| {
        format!(
            "spec:
  selector: {{matchLabels: {{a: b}}}}
  template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: a, image: a}}]}}}}
  podManagementPolicy: {policy}
  volumeClaimTemplates:
  - metadata: {{name: a}}
    spec:
      accessModes: [ReadWriteOnce]
      resources:
        requests:
          storage: {size}"
        )
    };
    update("StatefulSet", &spec("OrderedReady", "1Gi"), &spec("", "1073741824"));
    update(
        "StatefulSet",
        &spec("", "1Gi"),
        &spec("Parallel #! immutable-field", "2Gi #! immutable-field"),
    );
}

#[test]
fn an_immutable_secret_keeps_its_bytes() {
    let old = "immutable: true\ndata: {a: aGk=}";
    update("Secret", old, "immutable: true\nstringData: {a: hi}");
    update("Secret", old, "immutable: true\nstringData: {a: ho} #! immutable-field");
    update("ConfigMap", old, "immutable: false #! immutable-field\ndata: {a: aGk=}");
}

#[test]
fn what_the_cluster_filled_in_may_be_left_out() {
    let old = "spec: {clusterIP: 10.96.0.7, ports: [{port: 1}]}";
    update("Service", old, "spec: {ports: [{port: 2}]}");
    update("Service", old, "spec: {clusterIP: None} #! immutable-field");
    let old = "spec: {nodeName: node, containers: [{name: mesh, image: m}, {name: a, image: a}]}";
    update("Pod", old, "spec: {containers: [{name: a, image: 'a:2'}]}");
    update("Pod", old, "spec: {containers: [{name: a, image: a, args: [b]}]} #! immutable-field");
}

#[test]
fn a_claim_can_only_grow() {
    let claim = |size: &str| {
        format!(
            "spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}}}"
        )
    };
    update("PersistentVolumeClaim", &claim("2Gi"), &claim("3Gi"));
    update("PersistentVolumeClaim", &claim("2Gi"), &(claim("1Gi") + " #! immutable-field"));
    let pending = claim("2Gi") + "\nstatus: {phase: Pending}";
    update("PersistentVolumeClaim", &pending, &(claim("3Gi") + " #! immutable-field"));
}

#[test]
fn a_large_dump_is_searched_and_a_broken_one_is_no_pass() {
    let filler = format!(
        "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: b}}, data: {{a: {}}}}}",
        "x".repeat(2 << 20)
    );
    update("Secret", &format!("type: old\n---\n{filler}"), "type: new #! immutable-field");
    let request = vetbox_sdk::Request::new()
        .with_file("a.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: a}}")
        .with_data_file("stored/a.yaml", "a:\n\tb: c");
    let failure = request.run(vetbox_kubernetes::validate).unwrap_err().to_string();
    assert_eq!(failure, "cannot read stored/a.yaml, line 2: a tab is used for indentation");
}
