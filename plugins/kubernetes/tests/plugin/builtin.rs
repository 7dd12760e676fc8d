//! Schemas, metadata, and the built-in kinds other than workloads.

use vetbox_sdk::Request;

use crate::{check, run};

#[track_caller]
fn object(api_version: &str, kind: &str, body: &str) -> Vec<String> {
    check(&format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n{body}"))
        .lines()
}

#[test]
fn the_manifests_that_the_oracle_starts_from_are_valid() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/oracles/kubernetes");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}.yaml")).unwrap();
    let names = ["definitions", "seeds/config", "seeds/custom", "seeds/network", "seeds/workloads"];
    let report = run(names
        .iter()
        .fold(Request::new(), |request, name| request.with_file(*name, read(name))));
    assert_eq!(report.errors().map(ToString::to_string).collect::<Vec<_>>(), [""; 0]);
    assert!(report.declined().is_empty());
}

#[test]
fn findings_name_the_object_the_field_and_the_remedy() {
    let body = "spec:
  ports:
  - port: '80' #! wrong-type
    targetport: 1 #! unknown-field
    type: NodePort #! unknown-field
  selector: {v: 1.0} #! wrong-type";
    assert_eq!(
        object("v1", "Service", body),
        [
            "case.yaml:6:11: error[kubernetes/wrong-type]: Service 'a': spec.ports[0].port: must be an integer, but '80' is a string (help: remove the quotes)",
            "case.yaml:7:5: error[kubernetes/unknown-field]: Service 'a': spec.ports[0].targetport: unknown field (help: did you mean 'targetPort'?)",
            "case.yaml:8:5: error[kubernetes/unknown-field]: Service 'a': spec.ports[0].type: unknown field (help: it belongs one level further out)",
            "case.yaml:9:17: error[kubernetes/wrong-type]: Service 'a': spec.selector[v]: must be a string, but '1.0' is an integer (help: put it in quotes)",
        ]
    );
}

#[test]
fn quantities_bytes_and_times_are_decoded() {
    let found = object(
        "v1",
        "ResourceQuota",
        "spec: {hard: {cpu: 1e3, memory: 512MB}} #! invalid-quantity",
    );
    assert!(found[0].ends_with("(help: did you mean '512Mi'?)"));
    object("v1", "ConfigMap", "binaryData:\n  a: \"aG\\nk=\"\n  b: aGk #! invalid-value");
    object(
        "v1",
        "Event",
        "firstTimestamp: 2028-02-29T01:02:03+01:00\nlastTimestamp: 2030-02-29T01:02:03Z #! invalid-value",
    );
}

#[test]
fn only_a_list_is_held_to_what_openapi_requires() {
    let binding = "apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: 'a:b'}, roleRef: {kind: Role, name: a}";
    check(&format!("{{{binding}}}"));
    check(&format!("apiVersion: v1\nkind: List\nitems:\n- {{{binding}}} #! missing-field"));
}

#[test]
fn metadata() {
    check(
        "apiVersion: v1
kind: ConfigMap
metadata:
  generateName: a-
  namespace: A #! invalid-name
  labels:
    example.com/a: ''
    Example.com/b: c #! invalid-name
    d: e f #! invalid-name
  annotations: {Example.com/b: any text}
  finalizers: [cleanup] #! invalid-value
  ownerReferences: [{apiVersion: v1, kind: Pod, name: a}] #! missing-field
---
{apiVersion: v1, kind: ConfigMap} #! missing-field
---
{apiVersion: v1, kind: Namespace, metadata: {name: a.b, namespace: IGNORED}} #! invalid-name",
    );
}

#[test]
fn services() {
    object("v1", "Service", "spec: {clusterIP: None}");
    object("v1", "Service", "spec: {type: NodePort} #! missing-field");
    object(
        "v1",
        "Service",
        "spec:
  externalTrafficPolicy: Local #! conflicting-fields
  ports:
  - {port: 53} #! missing-field
  - {name: a, port: 53, protocol: UDP}
  - {name: b, port: 53} #! duplicate-value
  - {name: c, port: 1, nodePort: 30000} #! conflicting-fields",
    );
}

#[test]
fn ingresses() {
    object("networking.k8s.io/v1", "Ingress", "spec:
  rules:
  - host: '*.example.com'
  - host: a.*.com #! invalid-value
  - host: 10.0.0.1 #! invalid-value
  - http:
      paths:
      - {path: a, pathType: Prefix, backend: {service: {name: a, port: {number: 1}}}} #! invalid-value
      - {path: /, backend: {service: {name: a, port: {name: a}}}} #! missing-field
      - {pathType: ImplementationSpecific, backend: {service: {name: a}}} #! missing-field");
}

#[test]
fn network_policies() {
    object(
        "networking.k8s.io/v1",
        "NetworkPolicy",
        "spec:
  egress:
  - to:
    - {podSelector: {}, namespaceSelector: {}}
    - {} #! missing-field
    - ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16, 11.0.0.0/16]} #! invalid-value
    - ipBlock: {cidr: 10.0.0.1} #! invalid-value
    ports: [{port: 9, endPort: 8}] #! invalid-value",
    );
}

#[test]
fn config_maps_and_secrets() {
    object(
        "v1",
        "ConfigMap",
        &format!("data: {{a: {}}} #! invalid-value", "x".repeat((1 << 20) + 1)),
    );
    object(
        "v1",
        "Secret",
        "type: kubernetes.io/tls\ndata: {tls.crt: ''} #! ineffective-value\nstringData: {tls.key: ''}",
    );
    object("v1", "Secret", "type: kubernetes.io/tls\ndata: {tls.crt: ''} #! missing-field");
    object(
        "v1",
        "Secret",
        "type: kubernetes.io/dockerconfigjson\ndata: {.dockerconfigjson: aGk=} #! invalid-value",
    );
}

#[test]
fn rbac() {
    let version = "rbac.authorization.k8s.io/v1";
    object(
        version,
        "Role",
        "rules:\n- {resources: [a], verbs: [get]} #! missing-field\n- {nonResourceURLs: [/], verbs: [get]} #! conflicting-fields",
    );
    object(
        version,
        "ClusterRoleBinding",
        "roleRef: {kind: Role, name: a} #! unsupported-value\nsubjects: [{kind: ServiceAccount, name: a}] #! missing-field",
    );
}

#[test]
fn autoscalers_budgets_and_limits() {
    object(
        "autoscaling/v2",
        "HorizontalPodAutoscaler",
        "spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  minReplicas: 3
  maxReplicas: 2 #! invalid-value
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}] #! missing-field",
    );
    object(
        "policy/v1",
        "PodDisruptionBudget",
        "spec: {minAvailable: 1, maxUnavailable: 1} #! conflicting-fields",
    );
    object(
        "v1",
        "LimitRange",
        "spec: {limits: [{type: Container, default: {cpu: 2}, max: {cpu: 1}}]} #! conflicting-fields",
    );
    object(
        "v1",
        "ResourceQuota",
        "spec: {hard: {secrets: 1}, scopes: [BestEffort]} #! conflicting-fields",
    );
}
