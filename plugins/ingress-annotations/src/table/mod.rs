//! What HAPTIC's three compatibility libraries read: each annotation's name, grammar and needs.

mod features;
mod haproxy_ingress;
mod haproxytech;
mod nginx;

pub use features::FEATURES;

use crate::grammar::{Grammar, listed};
use crate::rules::Rule;

/// The annotations under one prefix.
pub struct Dialect {
    /// The prefix, without the slash.
    pub prefix: &'static str,
    pub rows: &'static [Row],
    /// Space-separated names that are known and do nothing.
    pub without_effect: &'static str,
}

pub static DIALECTS: [&Dialect; 3] =
    [&haproxytech::DIALECT, &haproxy_ingress::DIALECT, &nginx::DIALECT];
/// Indexes into [`DIALECTS`].
pub const HAPROXYTECH: usize = 0;
pub const HAPROXY_INGRESS: usize = 1;
pub const NGINX: usize = 2;

impl Dialect {
    pub fn row(&self, name: &str) -> Option<&'static Row> {
        self.rows.iter().find(|row| listed(row.names, name))
    }

    /// Every known name, those with an effect first.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let lists = self.rows.iter().map(|row| row.names).chain([self.without_effect]);
        lists.flat_map(|list| list.split(' '))
    }
}

/// Annotations that share a grammar and needs.
pub struct Row {
    /// Space-separated names.
    pub names: &'static str,
    pub grammar: Grammar,
    /// Checked in order. A [`Need::Gate`] that fails skips those after it, and the grammar.
    pub needs: &'static [Need],
    /// Whether an empty value is checked, instead of counting as unset.
    pub reads_empty: bool,
}

const fn row(names: &'static str, grammar: Grammar, needs: &'static [Need]) -> Row {
    Row { names, grammar, needs, reads_empty: false }
}

impl Row {
    const fn even_if_empty(self) -> Self {
        Self { reads_empty: true, ..self }
    }
}

/// A condition, named for what happens when it does not hold.
#[derive(Clone, Copy, Debug)]
pub enum Need {
    /// The value is not even read.
    Gate(Condition),
    /// The value is checked, but has no effect.
    Wants(Condition),
    /// The Ingress is refused.
    Requires(Condition),
    /// The Ingress is refused, or left unprotected, unless the cluster offers this.
    Cluster(Offer),
    /// The annotation names a Secret with this content.
    Secret(SecretContent),
}

/// Something about the rest of the Ingress. Names are of the same dialect.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// One of these space-separated annotations is set.
    Set(&'static str),
    /// None of them is.
    Unset(&'static str),
    /// The annotation has one of these space-separated values.
    Is(&'static str, &'static str),
    /// It has none of them, or is unset.
    IsNot(&'static str, &'static str),
    /// One of two conditions holds. If neither does, the finding describes only the second.
    Either(&'static Condition, &'static Condition),
    /// Some rule has a host.
    Host,
    /// The first rule has one.
    FirstHost,
    /// No rule lacks one.
    EveryHost,
    /// Some path leaves its meaning to the controller.
    ImplementationSpecificPath,
}

/// Something that HAPTIC's operator decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    RawConfig,
    CustomRules,
    /// Needed only by the value `false`.
    WafOptOut,
    /// Needed only by an `http://` URL, or where the URL is derived.
    PlaintextAuth,
    CorazaPlugin,
    MirrorPlugin,
    /// The plugin that haproxy-ingress's library uses but does not turn on.
    ExternalAuthPlugin,
}

/// What a referenced Secret must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretContent {
    /// `ca.crt`.
    Authority,
    /// `tls.crt` and `tls.key`.
    KeyPair,
    /// One password hash a key.
    UserKeys,
    /// An htpasswd file under `auth`, or else one hash a key.
    FileOrUserKeys,
    /// One of the two, as `auth-secret-type` says.
    ByType,
}

pub const REDIRECT_CODES: &str = "301 302 303 307 308";
const COUNT: Grammar = Grammar::Integer(1, u64::MAX);
const REDIRECT_CODE: Grammar = one_of(REDIRECT_CODES);
const SAME_SITE: Grammar = one_of("Strict Lax None");
const VERIFY_CLIENT: Grammar = Grammar::OneOfAnyCase("on off optional optional_no_ca");
const PIPED_HEADERS: Grammar = Grammar::HeaderPairs('|', ':');
const HOST: Need = Need::Wants(Condition::Host);
const RAW: &[Need] = &[Need::Cluster(Offer::RawConfig)];
const HSTS: &[Need] = &[on("hsts")];
const COOKIE_AFFINITY: Need = Need::Gate(Condition::Is("affinity", "cookie"));
const CLIENT_CA: &[Need] = &[
    Need::Gate(Condition::IsNot("auth-tls-verify-client", "off Off OFF")),
    Need::Requires(Condition::EveryHost),
    HOST,
    Need::Secret(SecretContent::Authority),
];

/// Any other value is refused.
const fn one_of(words: &'static str) -> Grammar {
    Grammar::OneOf(words, Rule::InvalidValue)
}

/// Any other value is ignored.
const fn loosely(words: &'static str) -> Grammar {
    Grammar::OneOf(words, Rule::IgnoredValue)
}

/// Read only when this flag is on.
const fn on(flag: &'static str) -> Need {
    Need::Gate(Condition::Is(flag, "true"))
}

/// Read only when one of these annotations is set.
const fn with(names: &'static str) -> Need {
    Need::Gate(Condition::Set(names))
}

/// Read only when none of these annotations is set.
const fn unless(names: &'static str) -> Need {
    Need::Gate(Condition::Unset(names))
}
