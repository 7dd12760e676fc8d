//! The Secrets that annotations name, when they are among the files of the run.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use vetbox_manifest::{Object, decode_base64, gather, quote};
use vetbox_sdk::{Report, Request};

use crate::ingress::{Annotation, Ingress};
use crate::rules::Rule;
use crate::table::SecretContent;

/// A Secret's keys, each with its text if that can be read.
type Content = BTreeMap<String, Option<String>>;
/// The rule, what is wrong with the Secret, and the remedy.
type Flaw = (Rule, String, &'static str);

/// The run's Secrets by namespace and name, read when the first is asked for.
pub struct Secrets<'r> {
    request: &'r Request,
    known: OnceCell<BTreeMap<(String, String), Vec<Content>>>,
}

impl<'r> Secrets<'r> {
    pub fn new(request: &'r Request) -> Self {
        Self { request, known: OnceCell::new() }
    }

    /// Checks the Secret that `annotation` names. One that is not here may well be in the cluster.
    pub fn check(
        &self,
        wanted: SecretContent,
        ingress: &Ingress,
        annotation: &Annotation,
        report: &mut Report,
    ) {
        let value = annotation.value();
        let (namespace, name) =
            value.split_once('/').unwrap_or((ingress.object.namespace_or_default(), value));
        let known = self.known.get_or_init(|| self.load());
        let Some(versions) = known.get(&(namespace.to_owned(), name.to_owned())) else { return };
        let is_map = ingress.value(annotation.dialect, "auth-secret-type") == "auth-map";
        // Overlays may each have their own version, and there is no telling which one is meant.
        let flaws: Option<Vec<Flaw>> = versions.iter().map(|it| flaw(it, wanted, is_map)).collect();
        if let Some((rule, problem, help)) = flaws.and_then(|flaws| flaws.into_iter().next()) {
            let problem = format!("names Secret {}, {problem}", quote(name));
            ingress.report(report, rule, annotation, &problem).help(help);
        }
    }

    fn load(&self) -> BTreeMap<(String, String), Vec<Content>> {
        let mut known: BTreeMap<_, Vec<Content>> = BTreeMap::new();
        for secret in gather(self.request, &["Secret"]).iter().map(|found| &found.object) {
            // The values of a file that SOPS has encrypted are not the ones the cluster gets.
            if secret.api_version() == "v1" && secret.root.get("sops").is_none() {
                let identity = (secret.namespace_or_default().to_owned(), secret.name().to_owned());
                known.entry(identity).or_default().push(content(secret));
            }
        }
        known
    }
}

fn content(secret: &Object) -> Content {
    let encoded = secret.root["data"].entries().iter().map(|entry| {
        let bytes = decode_base64(entry.value.text());
        (entry, bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    });
    let plain = secret.root["stringData"].entries().iter();
    let plain = plain.map(|entry| (entry, entry.value.as_str().map(str::to_owned)));
    encoded.chain(plain).map(|(entry, text)| (entry.key.as_str().to_owned(), text)).collect()
}

fn flaw(content: &Content, wanted: SecretContent, is_map: bool) -> Option<Flaw> {
    let lacks = |key: &&str| content.get(*key).is_none_or(|text| text.as_deref() == Some(""));
    let incomplete = |keys: &[&str], outcome: &str| {
        let key = keys.iter().copied().find(lacks)?;
        Some((Rule::IncompleteSecret, format!("which has no '{key}', so {outcome}"), "add the key"))
    };
    let is_file = match wanted {
        SecretContent::Authority => return incomplete(&["ca.crt"], "no certificate is verified"),
        SecretContent::KeyPair => {
            return incomplete(&["tls.crt", "tls.key"], "no client certificate is sent");
        }
        SecretContent::UserKeys => false,
        SecretContent::FileOrUserKeys => content.contains_key("auth"),
        SecretContent::ByType => !is_map,
    };
    if is_file && wanted == SecretContent::ByType && lacks(&"auth") {
        let help = "put an htpasswd file under 'auth', or set 'auth-secret-type: auth-map'";
        return Some((Rule::InvalidSecret, "which has no 'auth' key".to_owned(), help));
    }
    let is_refused = |(_, hash): &(&str, &str)| !is_accepted_hash(hash);
    let (user, _) = if is_file {
        let lines = content.get("auth")?.as_deref()?.lines();
        lines.filter_map(|line| line.trim().split_once(':')).find(is_refused)?
    } else {
        let users = content.iter();
        users.filter_map(|(user, hash)| Some((user.as_str(), hash.as_deref()?))).find(is_refused)?
    };
    let problem = format!(
        "whose password for {} is not a bcrypt, SHA-256 crypt, SHA-512 crypt or yescrypt hash",
        quote(user)
    );
    Some((Rule::InvalidSecret, problem, "make one with 'htpasswd -nB', without a final newline"))
}

fn is_accepted_hash(hash: &str) -> bool {
    let schemes = ["$2a$", "$2b$", "$2y$", "$5$", "$6$", "$y$"];
    schemes.iter().find_map(|scheme| hash.strip_prefix(scheme)).is_some_and(|rest| {
        !rest.is_empty() && rest.chars().all(|c| c.is_ascii_alphanumeric() || "./$=".contains(c))
    })
}
