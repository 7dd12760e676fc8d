//! Security contexts, and what a pod may share with its host.

use vetbox_manifest::{Field, Node};

use super::pod::Pod;
use super::volume;
use crate::findings::Findings;

const MAX_ID: i64 = i32::MAX as i64;
const NOT_ON_WINDOWS: &[&str] = &[
    "allowPrivilegeEscalation",
    "appArmorProfile",
    "capabilities",
    "fsGroup",
    "fsGroupChangePolicy",
    "privileged",
    "procMount",
    "readOnlyRootFilesystem",
    "runAsGroup",
    "runAsUser",
    "seLinuxChangePolicy",
    "seLinuxOptions",
    "seccompProfile",
    "supplementalGroupsPolicy",
];

fn is_on(node: &Node) -> bool {
    node.as_bool() == Some(true)
}

pub fn of_pod(spec: &Field, pod: &Pod, findings: &mut Findings) {
    if pod.own_users {
        for name in ["hostNetwork", "hostPID", "hostIPC"] {
            findings.forbid(&spec.field(name), "when hostUsers is false");
        }
    }
    if is_on(&spec["hostPID"]) {
        findings.forbid(&spec.field("shareProcessNamespace"), "when hostPID is true");
    }
    let context = spec.field("securityContext");
    if pod.os == "windows" {
        let when = "in a Windows pod";
        ["hostPID", "hostIPC"].iter().for_each(|name| findings.forbid(&spec.field(name), when));
        ["hostUsers", "shareProcessNamespace", "resources"]
            .iter()
            .for_each(|name| findings.forbid_set(&spec.field(name), when));
        ["sysctls", "supplementalGroups"]
            .iter()
            .for_each(|name| findings.forbid(&context.field(name), when));
    }
    if !context.is_set() {
        return;
    }
    common(&context, pod, findings);
    findings.between(&context.field("fsGroup"), 0, MAX_ID);
    context
        .field("supplementalGroups")
        .each()
        .for_each(|group| findings.between(&group, 0, MAX_ID));
    findings.choice_if_set(&context.field("fsGroupChangePolicy"), &["OnRootMismatch", "Always"]);
    findings.choice_if_set(&context.field("supplementalGroupsPolicy"), &["Merge", "Strict"]);
    findings.choice_if_set(&context.field("seLinuxChangePolicy"), &["Recursive", "MountOption"]);
    sysctls(&context.field("sysctls"), pod, findings);
}

fn sysctls(sysctls: &Field, pod: &Pod, findings: &mut Findings) {
    findings.unique_by(sysctls, "name");
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_part = |part: &str| {
        part.starts_with(plain)
            && part.ends_with(plain)
            && part.chars().all(|c| plain(c) || c == '-' || c == '_')
    };
    for sysctl in sysctls.each() {
        let name = sysctl.field("name");
        if name.text().len() > 253 || !name.text().split(['.', '/']).all(is_part) {
            findings.invalid(&name, "must be a name like 'net.core.somaxconn'");
        } else if pod.host_network
            && ["net.", "net/"].iter().any(|prefix| name.text().starts_with(prefix))
        {
            findings.conflict(&name, "a network sysctl is not allowed when hostNetwork is true");
        }
    }
}

pub fn of_container(context: &Field, pod: &Pod, findings: &mut Findings) {
    common(context, pod, findings);
    let proc_mount = context.field("procMount");
    findings.choice_if_set(&proc_mount, &["Default", "Unmasked"]);
    if proc_mount.text() == "Unmasked" && !pod.own_users {
        findings.conflict(&proc_mount, "'Unmasked' needs a pod with hostUsers set to false");
    }
    let escalation = context.field("allowPrivilegeEscalation");
    let is_admin =
        context["capabilities"]["add"].items().iter().any(|name| name.text() == "CAP_SYS_ADMIN");
    if escalation.as_bool() == Some(false) && (is_admin || is_on(&context["privileged"])) {
        findings.conflict(
            &escalation,
            "cannot be false in a container that is privileged or adds CAP_SYS_ADMIN",
        );
    }
}

fn common(context: &Field, pod: &Pod, findings: &mut Findings) {
    for entry in context.entries().iter().filter(|entry| !entry.value.is_null()) {
        let field = &context.property(entry);
        match field.key() {
            name if pod.os == "windows" && NOT_ON_WINDOWS.contains(&name) => {
                findings.forbid_set(field, "in a Windows pod")
            }
            "windowsOptions" if pod.os == "linux" => findings.forbid_set(field, "in a Linux pod"),
            "windowsOptions" if is_on(&field["hostProcess"]) && !pod.host_network => {
                findings.conflict(
                    &field.field("hostProcess"),
                    "needs a pod with hostNetwork set to true",
                );
            }
            "runAsUser" | "runAsGroup" => findings.between(field, 0, MAX_ID),
            "seccompProfile" | "appArmorProfile" => profile(field, findings),
            _ => {}
        }
    }
}

fn profile(profile: &Field, findings: &mut Findings) {
    findings.choice(&profile.field("type"), &["RuntimeDefault", "Unconfined", "Localhost"]);
    let local = profile.field("localhostProfile");
    if profile["type"].text() != "Localhost" {
        findings.forbid_set(&local, "unless type is 'Localhost'");
    } else if profile.key() == "appArmorProfile" {
        if findings.require(&local) && local.text().trim() != local.text() {
            findings.invalid(&local, "must not start or end with white space");
        }
    } else if findings.require_set(&local) {
        volume::relative_path(&local, findings);
    }
}
