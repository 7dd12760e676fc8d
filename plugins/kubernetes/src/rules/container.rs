//! Containers, with their ports, probes and hooks.

use std::collections::BTreeSet;

use vetbox_manifest::{Field, quote};

use super::address::{self, PROTOCOLS};
use super::assert::is_empty;
use super::pod::Pod;
use super::{environment, resources, security, volume};
use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

/// Protocol, address and number.
type HostPorts<'a> = BTreeSet<(&'a str, &'a str, i64)>;

pub fn check_all(spec: &Field, pod: &Pod, findings: &mut Findings) {
    let (containers, init_containers) = (spec.field("containers"), spec.field("initContainers"));
    findings.require(&containers);
    let (mut names, mut host_ports) = (BTreeSet::new(), HostPorts::new());
    for container in containers.each() {
        findings.unique(&container.field("name"), container.node()["name"].text(), &mut names);
        dropped_restart_policy(&container.field("restartPolicy"), findings);
        check(&container, true, pod, findings);
        ports(&container, pod.host_network, &mut host_ports, findings);
    }
    for container in init_containers.each() {
        findings.unique(&container.field("name"), container.node()["name"].text(), &mut names);
        let policy = container.field("restartPolicy");
        let is_sidecar = policy.text() == "Always";
        if !is_sidecar {
            dropped_restart_policy(&policy, findings);
        }
        check(&container, is_sidecar, pod, findings);
        // Init containers run one by one, so each may take the same host port.
        ports(&container, false, &mut HostPorts::new(), findings);
    }
}

fn dropped_restart_policy(policy: &Field, findings: &mut Findings) {
    if policy.is_set() {
        let help = "set it on the pod; only an init container takes one, and only 'Always'";
        findings.warning(policy, codes::INEFFECTIVE_VALUE, "is dropped by the server").help(help);
    }
}

/// Only a container that `keeps_running` beside the others may have probes and hooks.
fn check(container: &Field, keeps_running: bool, pod: &Pod, findings: &mut Findings) {
    findings.name(&container.field("name"), Name::DnsLabel);
    findings.require(&container.field("image"));
    volume::attachments(container, pod, findings);
    for entry in container.entries().iter().filter(|entry| !entry.value.is_null()) {
        let field = &container.property(entry);
        match field.key() {
            "imagePullPolicy" => {
                findings.optional_choice(field, &["Always", "IfNotPresent", "Never"])
            }
            "terminationMessagePolicy" => {
                findings.optional_choice(field, &["File", "FallbackToLogsOnError"])
            }
            "env" => environment::variables(field, findings),
            "envFrom" => environment::sources(field, findings),
            "resources" => resources::of_container(field, pod, findings),
            "resizePolicy" => resize_policy(field, pod, findings),
            "securityContext" => security::of_container(field, pod, findings),
            // The server drops `stopSignal`, and with it a lifecycle that has nothing else.
            "lifecycle" if field.entries().len() == 1 && !field["stopSignal"].is_null() => {}
            "volumeDevices" if pod.own_users => findings.forbid(field, "when hostUsers is false"),
            "lifecycle" | "livenessProbe" | "readinessProbe" | "startupProbe" if !keeps_running => {
                findings.forbid_set(
                    field,
                    "in an init container, unless its restartPolicy is 'Always'",
                );
            }
            "livenessProbe" | "readinessProbe" | "startupProbe" => probe(field, findings),
            "lifecycle" => {
                hook(&field.field("postStart"), pod, findings);
                hook(&field.field("preStop"), pod, findings);
            }
            _ => {}
        }
    }
}

fn ports<'a>(
    container: &Field<'a>,
    host_network: bool,
    taken: &mut HostPorts<'a>,
    findings: &mut Findings,
) {
    let ports = container.field("ports");
    findings.unique_by(&ports, "name");
    let mut seen = BTreeSet::new();
    for (port, node) in ports.each().zip(container.node()["ports"].items()) {
        let (number, host_port) = (port.field("containerPort"), port.field("hostPort"));
        address::port(&number, findings);
        address::optional_port(&host_port, findings);
        findings.optional_name(&port.field("name"), Name::Port);
        findings.optional_choice(&port.field("protocol"), PROTOCOLS);
        let protocol = address::protocol(&Field::root(node));
        let is_repeat = ports.items().len() > 1
            && !seen.insert((protocol, number.as_i64(), host_port.as_i64()));
        match host_port.as_i64().filter(|_| !is_empty(&host_port)) {
            Some(_) if host_network && *host_port != *number => {
                findings.conflict(&host_port, "must equal containerPort when hostNetwork is true");
            }
            Some(value) if !taken.insert((protocol, node["hostIP"].text(), value)) => {
                findings.duplicate(&host_port);
            }
            None if !is_empty(&node["hostIP"]) && !host_network => {
                findings
                    .warning(
                        &port.field("hostIP"),
                        codes::INEFFECTIVE_VALUE,
                        "is ignored without a hostPort",
                    )
                    .help("remove it");
            }
            None if is_repeat => {
                findings
                    .warning(&number, codes::INEFFECTIVE_VALUE, "repeats an earlier port")
                    .help("remove one of them");
            }
            _ => {}
        }
    }
}

fn resize_policy(policies: &Field, pod: &Pod, findings: &mut Findings) {
    findings.unique_by(policies, "resourceName");
    for policy in policies.each() {
        findings.choice(&policy.field("resourceName"), &["cpu", "memory"]);
        let restart = policy.field("restartPolicy");
        findings.choice(&restart, &["NotRequired", "RestartContainer"]);
        if pod.never_restarts && restart.text() == "RestartContainer" {
            findings.conflict(
                &restart,
                "must be 'NotRequired' when the pod's restartPolicy is 'Never'",
            );
        }
    }
}

fn probe(probe: &Field, findings: &mut Findings) {
    handler(probe, &["exec", "httpGet", "tcpSocket", "grpc"], findings);
    for name in ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "failureThreshold"] {
        findings.at_least(&probe.field(name), 0);
    }
    let (successes, grace) =
        (probe.field("successThreshold"), probe.field("terminationGracePeriodSeconds"));
    if probe.key() == "readinessProbe" {
        findings.at_least(&successes, 0);
        findings.forbid_set(&grace, "in a readiness probe");
    } else {
        findings.at_least(&grace, 1);
        if !matches!(successes.as_i64(), None | Some(0 | 1)) {
            findings.invalid(&successes, "must be 1 in a liveness or startup probe");
        }
    }
}

fn hook(hook: &Field, pod: &Pod, findings: &mut Findings) {
    if !hook.is_set() {
        return;
    }
    handler(hook, &["exec", "httpGet", "tcpSocket", "sleep"], findings);
    let sleep = hook.field("sleep");
    let seconds = sleep.field("seconds");
    if seconds.as_i64().is_some_and(|seconds| !(0..=pod.grace_seconds).contains(&seconds)) {
        findings.invalid(
            &seconds,
            &format!(
                "must be from 0 to the pod's terminationGracePeriodSeconds ({})",
                pod.grace_seconds
            ),
        );
    }
}

fn handler(parent: &Field, kinds: &[&str], findings: &mut Findings) {
    let Some(kind) = findings.exactly_one(parent, kinds) else { return };
    let action = parent.field(kind);
    match kind {
        "exec" => findings.require_all(&action, &["command"]),
        "sleep" => {}
        _ => address::port(&action.field("port"), findings),
    }
    if kind == "httpGet" {
        findings.optional_choice(&action.field("scheme"), &["HTTP", "HTTPS"]);
        for header in action.field("httpHeaders").each() {
            findings.name(&header.field("name"), Name::HttpHeader);
        }
    }
}

/// Reports a name that is not among the pod's `what`, with the nearest of the `known` ones.
pub fn unknown<'a>(
    name: &Field,
    what: &str,
    known: impl Iterator<Item = &'a str>,
    findings: &mut Findings,
) {
    let help = vetbox_sdk::suggest::did_you_mean(name.text(), known.take(64));
    let message = format!("{} is not among the pod's {what}", quote(name.text()));
    findings.error(name, codes::UNKNOWN_REFERENCE, message).maybe_help(help);
}
