//! The values that the server gives to fields left out.

use vetbox_manifest::{Node, parse_value};

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// Fills in the defaults of one struct, whose members are normalized already.
///
/// `shape` is the bare Go name, so structs of that name in all groups and versions share an arm.
pub fn apply(shape: &str, node: &mut Node) {
    for name in switched_off(shape) {
        node.remove(name);
    }
    if let Some(constants) = constants(shape) {
        fill(node, constants);
    }
    match shape {
        "Container" | "EphemeralContainer" => {
            let policy = pull_policy(node["image"].text());
            default(node, "imagePullPolicy", policy);
            if node["restartPolicy"].text() != "Always" {
                node.remove("restartPolicy");
            }
            if node["lifecycle"].entries().is_empty() {
                node.remove("lifecycle");
            }
        }
        "PodSpec" => pod_spec(node),
        "Pod" => pod(node.slot("spec")),
        "Volume" if node.entries().len() == 1 => node.set("emptyDir", Node::empty_map()),
        "ServicePort"
            if node["targetPort"].as_i64() == Some(0)
                || node["targetPort"].as_str() == Some("") =>
        {
            node.set("targetPort", node["port"].clone());
        }
        "ServiceSpec" => service(node),
        "DeploymentStrategy" if is_rolling(node) => {
            fill(node, "rollingUpdate: {maxUnavailable: 25%, maxSurge: 25%}");
        }
        "DaemonSetUpdateStrategy" if is_rolling(node) => {
            fill(node, "rollingUpdate: {maxUnavailable: 1, maxSurge: 0}");
        }
        "StatefulSetUpdateStrategy"
            if node["type"].is_null() || (is_rolling(node) && node["rollingUpdate"].is_map()) =>
        {
            fill(node, "{type: RollingUpdate, rollingUpdate: {partition: 0}}");
        }
        "MutatingWebhook" => default(node, "reinvocationPolicy", "Never"),
        "PodFailurePolicyOnPodConditionsPattern" if node["status"].text().is_empty() => {
            node.set("status", "True")
        }
        "Job" => job(node),
        "ReplicationController" => {
            let labels = inherit_labels(node);
            default(node.slot("spec"), "selector", labels);
        }
        "Namespace" => {
            let name = node["metadata"]["name"].clone();
            node.slot("metadata").slot("labels").set("kubernetes.io/metadata.name", name);
        }
        "LimitRangeItem" if node["type"].text() == "Container" => {
            for (to, from) in
                [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")]
            {
                copy_missing(node, to, from);
            }
        }
        "NetworkPolicySpec" => {
            let egress = node["egress"].is_list();
            fill(
                node,
                if egress { "policyTypes: [Ingress, Egress]" } else { "policyTypes: [Ingress]" },
            );
        }
        "RoleRef" if node["apiGroup"].text().is_empty() => node.set("apiGroup", RBAC_GROUP),
        "Subject"
            if matches!(node["kind"].text(), "User" | "Group")
                && node["name"].as_str().is_some() =>
        {
            default(node, "apiGroup", RBAC_GROUP);
        }
        "HorizontalPodAutoscaler" if node["apiVersion"].text() == "autoscaling/v2" => fill(
            node.slot("spec"),
            "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]",
        ),
        "HorizontalPodAutoscaler" => {
            default(node.slot("spec"), "targetCPUUtilizationPercentage", 80)
        }
        _ => {}
    }
}

/// The fields of features that are off by default, which the server drops.
fn switched_off(shape: &str) -> &'static [&'static str] {
    match shape {
        "Container" | "EphemeralContainer" => &["restartPolicyRules"],
        "Lifecycle" => &["stopSignal"],
        "PodSpec" => &["hostnameOverride"],
        "VolumeProjection" => &["clusterTrustBundle", "podCertificate"],
        "EnvVarSource" => &["fileKeyRef"],
        "RollingUpdateStatefulSetStrategy" => &["maxUnavailable"],
        "HPAScalingRules" => &["tolerance"],
        _ => &[],
    }
}

/// The defaults that depend on nothing else.
fn constants(shape: &str) -> Option<&'static str> {
    Some(match shape {
        "Container" | "EphemeralContainer" => {
            "{terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}"
        }
        "ContainerPort" | "ServicePort" | "EndpointPort" | "NetworkPolicyPort" => "protocol: TCP",
        "PodSpec" => {
            "{dnsPolicy: ClusterFirst, restartPolicy: Always, securityContext: {}, \
            terminationGracePeriodSeconds: 30, schedulerName: default-scheduler}"
        }
        "Probe" => {
            "{timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}"
        }
        "HTTPGetAction" => "{path: /, scheme: HTTP}",
        "GRPCAction" => "service: ''",
        "ObjectFieldSelector" => "apiVersion: v1",
        "SecretVolumeSource"
        | "ConfigMapVolumeSource"
        | "DownwardAPIVolumeSource"
        | "ProjectedVolumeSource" => "defaultMode: 0644",
        "ServiceAccountTokenProjection" => "expirationSeconds: 3600",
        "HostPathVolumeSource" => "type: ''",
        "Secret" => "type: Opaque",
        "ServiceSpec" => "{type: ClusterIP, sessionAffinity: None}",
        "PersistentVolumeClaimSpec" => "volumeMode: Filesystem",
        "PersistentVolumeClaimStatus" | "PersistentVolumeStatus" => "phase: Pending",
        "PersistentVolumeSpec" => "{volumeMode: Filesystem, persistentVolumeReclaimPolicy: Retain}",
        "NamespaceStatus" => "phase: Active",
        "ReplicaSetSpec" | "ReplicationControllerSpec" => "replicas: 1",
        "DeploymentSpec" => "{replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}",
        "DaemonSetSpec" => "revisionHistoryLimit: 10",
        "DeploymentStrategy" | "DaemonSetUpdateStrategy" => "type: RollingUpdate",
        "StatefulSetSpec" => {
            "{replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady, \
            persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}}"
        }
        "CronJobSpec" => {
            "{concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}"
        }
        "HorizontalPodAutoscalerSpec" => "minReplicas: 1",
        "HorizontalPodAutoscalerBehavior" => {
            "{scaleUp: {stabilizationWindowSeconds: 0, selectPolicy: Max, policies: \
            [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]}, \
            scaleDown: {selectPolicy: Max, policies: [{type: Percent, value: 100, periodSeconds: 15}]}}"
        }
        "IngressClassParametersReference" => "scope: Cluster",
        "StorageClass" => "{reclaimPolicy: Delete, volumeBindingMode: Immediate}",
        "CSIDriverSpec" => {
            "{attachRequired: true, podInfoOnMount: false, storageCapacity: false, requiresRepublish: false, \
            seLinuxMount: false, fsGroupPolicy: ReadWriteOnceWithFSType, volumeLifecycleModes: [Persistent]}"
        }
        "ValidatingWebhook" | "MutatingWebhook" => {
            "{failurePolicy: Fail, matchPolicy: Equivalent, timeoutSeconds: 10, namespaceSelector: {}, objectSelector: {}}"
        }
        "RuleWithOperations" | "NamedRuleWithOperations" => "scope: '*'",
        "ServiceReference" => "port: 443",
        "PriorityClass" => "preemptionPolicy: PreemptLowerPriority",
        _ => return None,
    })
}

/// Adds what the YAML text `defaults` has and `node` lacks, at any depth.
pub(super) fn fill(node: &mut Node, defaults: &str) {
    fn merge(node: &mut Node, defaults: &Node) {
        for entry in defaults.entries() {
            match node.slot(&entry.key) {
                slot if slot.is_null() => *slot = entry.value.clone().placed_at(Default::default()),
                slot => merge(slot, &entry.value),
            }
        }
    }
    let parsed = parse_value(defaults);
    debug_assert!(parsed.is_ok(), "{defaults}");
    merge(node, &parsed.unwrap_or_default());
}

pub(super) fn default(node: &mut Node, key: &str, value: impl Into<Node>) {
    let value = value.into();
    if node[key].is_null() && !value.is_null() {
        node.set(key, value);
    }
}

/// Adds to the mapping `to` the keys that only its sibling `from` has.
fn copy_missing(node: &mut Node, to: &str, from: &str) {
    let present: std::collections::BTreeSet<&str> =
        node[to].entries().iter().map(|entry| entry.key.as_str()).collect();
    let missing: Vec<_> = node[from]
        .entries()
        .iter()
        .filter(|entry| !present.contains(entry.key.as_str()))
        .cloned()
        .collect();
    if !missing.is_empty() {
        default(node, to, Node::empty_map());
        node.slot(to)
            .entries_mut()
            .into_iter()
            .for_each(|entries| entries.extend_from_slice(&missing));
    }
}

pub(super) fn each_mut<'a>(
    node: &'a mut Node,
    list: &str,
) -> impl Iterator<Item = &'a mut Node> + use<'a> {
    node.get_mut(list).and_then(Node::items_mut).into_iter().flatten()
}

fn is_rolling(strategy: &Node) -> bool {
    strategy["type"].text() == "RollingUpdate"
}

/// An image without a tag or digest is `latest`. One that does not parse has no tag at all.
fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').map_or((image, false), |(name, _)| (name, true));
    let last = name.rsplit('/').next().unwrap_or(name);
    let (repository, latest) =
        last.split_once(':').map_or((last, !digest), |(name, tag)| (name, tag == "latest"));
    let parses = !repository.is_empty()
        && repository.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'));
    if latest && parses { "Always" } else { "IfNotPresent" }
}

fn pod_spec(spec: &mut Node) {
    for container in each_mut(spec, "containers") {
        container.remove("restartPolicy");
    }
    // Image volumes are off by default.
    if let Some(volumes) = spec.get_mut("volumes").and_then(Node::items_mut) {
        volumes.retain(|volume| volume["image"].is_null());
    }
    let account = spec.get("serviceAccountName").or(spec.get("serviceAccount")).cloned();
    if let Some(account) = account {
        spec.set("serviceAccountName", account.clone());
        spec.set("serviceAccount", account);
    }
}

/// The defaults that a Pod gets, but a pod template does not.
fn pod(spec: &mut Node) {
    default(spec, "enableServiceLinks", true);
    let host_network = spec["hostNetwork"].as_bool() == Some(true);
    for list in ["containers", "initContainers"] {
        for container in each_mut(spec, list) {
            copy_missing(container.slot("resources"), "requests", "limits");
            for port in each_mut(container, "ports").filter(|_| host_network) {
                let number = port["containerPort"].clone();
                default(port, "hostPort", number);
            }
        }
    }
}

fn service(spec: &mut Node) {
    match spec["sessionAffinity"].text() {
        "ClientIP" => fill(spec, "sessionAffinityConfig: {clientIP: {timeoutSeconds: 10800}}"),
        _ => {
            spec.remove("sessionAffinityConfig");
        }
    }
    let defaults = match spec["type"].text() {
        "LoadBalancer" => {
            "{internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster, allocateLoadBalancerNodePorts: true}"
        }
        "ClusterIP" if spec["externalIPs"].is_null() => "internalTrafficPolicy: Cluster",
        "ClusterIP" | "NodePort" => {
            "{internalTrafficPolicy: Cluster, externalTrafficPolicy: Cluster}"
        }
        _ => return,
    };
    fill(spec, defaults);
}

/// Gives an object without labels those of its pod template, and returns these.
fn inherit_labels(root: &mut Node) -> Node {
    let labels = root["spec"]["template"]["metadata"]["labels"].clone();
    default(root.slot("metadata"), "labels", labels.clone());
    labels
}

fn job(root: &mut Node) {
    inherit_labels(root);
    let spec = root.slot("spec");
    if spec["parallelism"].is_null() {
        default(spec, "completions", 1);
    }
    let retries = if spec["backoffLimitPerIndex"].is_null() { 6 } else { i32::MAX };
    default(spec, "backoffLimit", i64::from(retries));
    let replace = if spec["podFailurePolicy"].is_null() { "TerminatingOrFailed" } else { "Failed" };
    default(spec, "podReplacementPolicy", replace);
    fill(
        spec,
        "{parallelism: 1, completionMode: NonIndexed, suspend: false, manualSelector: false}",
    );
}
