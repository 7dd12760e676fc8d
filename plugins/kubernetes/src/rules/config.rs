//! ConfigMaps and Secrets.

use std::collections::{BTreeMap, BTreeSet};

use vetbox_manifest::{Field, Node, decode_base64};
use vetbox_sdk::Severity;

use crate::codes;
use crate::findings::Findings;
use crate::names::Name;

const MAX_BYTES: usize = 1 << 20;

pub fn config_map(root: &Field, findings: &mut Findings) {
    let (data, binary) = (root.field("data"), root.field("binaryData"));
    let binary_keys: BTreeSet<&str> = binary.each_keyed().map(|entry| entry.key()).collect();
    let mut size = 0;
    for entry in data.each_keyed() {
        findings.key_name(&entry, Name::DataKey);
        size += entry.text().len();
        if binary_keys.contains(entry.key()) {
            findings.key_error(&entry, codes::DUPLICATE_VALUE, "this key is in binaryData too");
        }
    }
    for entry in binary.each_keyed() {
        findings.key_name(&entry, Name::DataKey);
        size += decoded(&entry).len();
    }
    total_size(if data.is_set() { &data } else { &binary }, size, findings);
}

/// The bytes of a base64 field, which Go also takes as a list of numbers.
fn decoded(node: &Node) -> Vec<u8> {
    match node.as_str() {
        Some(text) => decode_base64(text).unwrap_or_default(),
        None => node.items().iter().map(|byte| byte.as_i64().unwrap_or(0) as u8).collect(),
    }
}

fn total_size(field: &Field, size: usize, findings: &mut Findings) {
    if size > MAX_BYTES {
        let message = format!("the values take {size} bytes, and the limit is {MAX_BYTES}");
        findings.error(field, codes::INVALID_VALUE, message).help("split the object");
    }
}

/// A Secret's values: `stringData` over `data`.
pub fn secret_values(root: &Node) -> BTreeMap<&str, Vec<u8>> {
    let encoded =
        root["data"].entries().iter().map(|entry| (entry.key.as_str(), decoded(&entry.value)));
    let plain = root["stringData"]
        .entries()
        .iter()
        .map(|entry| (entry.key.as_str(), entry.value.text().into()));
    encoded.chain(plain).collect()
}

pub fn secret(root: &Field, findings: &mut Findings) {
    let (data, plain) = (root.field("data"), root.field("stringData"));
    for entry in data
        .each_keyed()
        .chain(plain.each_keyed())
        .filter(|entry| !Name::DataKey.allows(entry.key()))
    {
        // A key that is no key may well be a value that lost its place, so it is not quoted.
        let parent = entry.parent().map(Field::path).unwrap_or_default();
        let found = findings.add(
            Severity::Error,
            entry.key_span(),
            &parent,
            codes::INVALID_NAME,
            &"this is not a valid data key",
        );
        found.help(Name::DataKey.describe().1);
    }
    let values = secret_values(root);
    let holder = if data.is_set() || !plain.is_set() { &data } else { &plain };
    total_size(holder, values.values().map(Vec::len).sum(), findings);
    let kind = root["type"].text();
    let lacking = match kind.strip_prefix("kubernetes.io/").unwrap_or("") {
        "tls" => ["tls.crt", "tls.key"].into_iter().find(|key| !values.contains_key(key)),
        "basic-auth" if !values.contains_key("username") && !values.contains_key("password") => {
            Some("password")
        }
        "ssh-auth" if values.get("ssh-privatekey").is_none_or(Vec::is_empty) => {
            Some("ssh-privatekey")
        }
        "dockerconfigjson" => docker_config(root, ".dockerconfigjson", &values, findings),
        "dockercfg" => docker_config(root, ".dockercfg", &values, findings),
        "service-account-token" => {
            findings.require(
                &root
                    .field("metadata")
                    .field("annotations")
                    .field("kubernetes.io/service-account.name"),
            );
            None
        }
        _ => None,
    };
    let is_pem = |bytes: &Vec<u8>| bytes.windows(11).any(|part| part == b"-----BEGIN ");
    if kind == "kubernetes.io/tls"
        && lacking.is_none()
        && !["tls.crt", "tls.key"].iter().all(|key| values.get(key).is_some_and(is_pem))
    {
        findings
            .warning(holder, codes::INEFFECTIVE_VALUE, "'tls.crt' or 'tls.key' holds no PEM block")
            .help("check that it is encoded exactly once");
    }
    if let Some(key) = lacking {
        findings.error(
            holder,
            codes::MISSING_FIELD,
            format!("needs the key '{key}' in a Secret of type '{kind}'"),
        );
    }
}

/// Checks the JSON under `key`, and gives the key back if it is missing.
fn docker_config<'k>(
    root: &Field,
    key: &'k str,
    values: &BTreeMap<&str, Vec<u8>>,
    findings: &mut Findings,
) -> Option<&'k str> {
    let Some(bytes) = values.get(key) else { return Some(key) };
    let text = String::from_utf8_lossy(bytes);
    let is_json = serde_json::from_str::<serde_json::Value>(&text)
        .is_ok_and(|json| json.is_object() || json.is_null());
    let holder =
        root.field(if root["stringData"].get(key).is_some() { "stringData" } else { "data" });
    if let Some(entry) = holder.entry(key).filter(|_| !is_json) {
        findings.error(&holder.keyed(entry), codes::INVALID_VALUE, "must hold a JSON object");
    }
    None
}
