//! Pods, and the workloads that make them.

use crate::check;

fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", " ".repeat(spaces))).collect()
}

#[track_caller]
fn pod(spec: &str) {
    check(&format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec:\n{}",
        indented(spec, 2)
    ));
}

#[track_caller]
fn container(fields: &str) {
    pod(&format!(
        "volumes: [{{name: data}}]\ncontainers:\n- name: a\n  image: a\n{}",
        indented(fields, 2)
    ));
}

/// A workload with a valid selector and template, and these further fields.
#[track_caller]
fn workload(kind: &str, fields: &str) {
    let template = "{metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}";
    let spec = format!("selector: {{matchLabels: {{a: b}}}}\ntemplate: {template}\n{fields}");
    check(&format!(
        "apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: a}}\nspec:\n{}",
        indented(&spec, 2)
    ));
}

#[test]
fn containers_need_an_image_and_a_name_of_their_own() {
    pod("containers:
- name: a #! missing-field
- {name: a, image: a} #! duplicate-value
- {name: B, image: a, imagePullPolicy: ''} #! invalid-name
initContainers:
- {name: c, image: a, livenessProbe: {tcpSocket: {port: 1}}} #! conflicting-fields
- {name: d, image: a, livenessProbe: {tcpSocket: {port: 1}}, restartPolicy: Always}");
}

#[test]
fn ports_and_probes() {
    container(
        "ports:
- {containerPort: 65535, hostPort: 0}
- {containerPort: 65536} #! invalid-value
- {containerPort: 1, name: a-name-too-long-to-use} #! invalid-name
- {containerPort: 2, protocol: tcp} #! unsupported-value
livenessProbe: {httpGet: {port: '80'}} #! invalid-name
readinessProbe: {periodSeconds: 5} #! missing-field
startupProbe: {exec: {command: [a]}, successThreshold: 2} #! invalid-value
lifecycle: {preStop: {sleep: {seconds: 31}}} #! invalid-value",
    );
}

#[test]
fn environment() {
    container(
        "env:
- {name: 1 odd.name, value: a}
- {name: A, value: a}
- {name: A, value: $(A)b}
- {name: A, value: c} #! ineffective-value
- {name: B, value: b, valueFrom: {fieldRef: {fieldPath: status.podIP}}} #! conflicting-fields
- {name: C, valueFrom: {fieldRef: {fieldPath: metadata.labels}}} #! unsupported-value
- {name: D, valueFrom: {secretKeyRef: {name: a}}} #! missing-field",
    );
}

#[test]
fn resources() {
    container(
        "resources:
  limits: {memory: 1G, cpu: 0.5, example.com/gpu: 1}
  requests:
    cpu: 500m
    memory: 1Gi #! conflicting-fields
    example.com/gpu: 0 #! conflicting-fields
    gpu: 1 #! unsupported-value
    ephemeral-storage: 100m #! ineffective-value",
    );
}

#[test]
fn volumes_and_mounts() {
    container(
        "volumeMounts:
- {name: data, mountPath: /a}
- {name: dta, mountPath: /b} #! unknown-reference
- {name: data, mountPath: /a} #! duplicate-value
- {name: data, mountPath: /c, subPath: ../x} #! invalid-value",
    );
    pod("containers: [{name: a, image: a}]
volumes:
- {name: a, secret: {secretName: a, defaultMode: 0644}}
- {name: b, secret: {secretName: a, defaultMode: 644}} #! invalid-value
- {name: c, emptyDir: {}, hostPath: {path: /}} #! conflicting-fields
- {name: d, configMap: {}} #! missing-field");
}

#[test]
fn scheduling_and_security() {
    pod("containers: [{name: a, image: a, securityContext: {privileged: true, allowPrivilegeEscalation: false}}] #! conflicting-fields
securityContext: {runAsUser: -1} #! invalid-value
dnsPolicy: None
dnsConfig: {searches: [_a.example.com.]} #! missing-field
tolerations:
- {operator: Exists}
- {key: a, operator: Exists, value: b} #! conflicting-fields
topologySpreadConstraints:
- {maxSkew: 0, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {}} #! invalid-value");
}

#[test]
fn a_selector_must_match_its_template() {
    check(
        "apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}}
  template:
    metadata:
      labels: #! selector-mismatch
        app: b
    spec:
      restartPolicy: Never #! invalid-value
      containers: [{name: a, image: a}]",
    );
}

#[test]
fn strategies_allow_for_their_defaults() {
    workload("Deployment", "strategy: {rollingUpdate: {maxSurge: 0}}");
    workload(
        "Deployment",
        "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}} #! conflicting-fields",
    );
    workload("Deployment", "strategy: {type: Recreate, rollingUpdate: {}} #! conflicting-fields");
    workload("Deployment", "minReadySeconds: 600 #! conflicting-fields");
    workload("DaemonSet", "updateStrategy: {rollingUpdate: {maxSurge: 1}} #! conflicting-fields");
    workload(
        "StatefulSet",
        "volumeClaimTemplates: [{metadata: {name: a}, spec: {accessModes: [ReadWriteOnce]}}] #! missing-field",
    );
}

#[test]
fn schedules_and_time_zones() {
    let cron_job = |fields: &str| {
        let job =
            "{spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}";
        check(&format!(
            "apiVersion: batch/v1\nkind: CronJob\nmetadata: {{name: a}}\nspec:\n  jobTemplate: {job}\n  {fields}"
        ));
    };
    for good in ["*/5 0-6/2 1,15 JAN-mar ?", "@daily", "@every 1h30m"] {
        cron_job(&format!("schedule: '{good}'\n  timeZone: Europe/Berlin"));
    }
    for bad in [
        "60 * * * *",
        "* * * * 7",
        "* * * *",
        "*/0 * * * *",
        "5-1 * * * *",
        "@reboot",
        "TZ=UTC * * * * *",
    ] {
        cron_job(&format!("schedule: '{bad}' #! invalid-value"));
    }
    cron_job("schedule: '@daily'\n  timeZone: europe/berlin #! invalid-value");
}

#[test]
fn a_job_must_not_restart_for_ever_or_choose_its_own_selector() {
    check(
        "apiVersion: batch/v1
kind: Job
metadata: {name: a}
spec:
  selector: {matchLabels: {a: b}} #! conflicting-fields
  backoffLimitPerIndex: 1 #! conflicting-fields
  template:
    spec: #! missing-field
      containers: [{name: a, image: a}]",
    );
}
