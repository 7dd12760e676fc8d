//! The shapes that annotation values take, and what HAPTIC does with a value of another shape.

mod directives;
mod headers;
mod network;
mod number;
mod regex;
mod routing;
mod text;

use std::ops::Range;

pub use regex::group_problem;
pub use routing::uses_group;
use vetbox_manifest::quote;
use vetbox_sdk::suggest;

use crate::rules::Rule;

/// A value grammar. Variants that take a [`Rule`] are shared by annotations that punish differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    /// Only `true` means on; nothing is refused.
    Flag,
    /// One of these space-separated words.
    OneOf(&'static str, Rule),
    /// One of these lower-case words, in any letter case.
    OneOfAnyCase(&'static str),
    /// No control character, space, quote, `#` or backslash.
    Token,
    /// No control character.
    Line,
    /// A line without `'`.
    QuotedLine,
    /// Letters, digits, `_`, `.` and `-`.
    PlainName,
    /// An integer within these bounds.
    Integer(u64, u64),
    /// Like `Integer`, but other text counts as 0.
    Weight,
    /// Digits, meant to stay within 100.
    Percentage,
    /// Digits only.
    Digits,
    /// Digits only, counting seconds up to this many.
    Seconds(u64),
    /// A line that is copied into a header where seconds are expected.
    HeaderSeconds,
    /// A duration, and who reads it.
    Duration(DurationReader),
    /// Bytes, above zero.
    Size,
    /// Bytes, with zero for unlimited.
    BodySize,
    /// Bytes of response headers.
    BufferSize,
    /// Comma-separated addresses and ranges.
    Cidrs,
    /// Comma-separated `scheme://host[:port]`.
    Origins,
    /// `*`, or one regex for the `Origin` header.
    OriginRegex,
    /// Comma-separated DNS names.
    Hostnames,
    /// A regex that HAPTIC wraps in a group of its own.
    HostRegex,
    /// `name` or `namespace/name`.
    Reference,
    /// The address of an authentication service.
    AuthUrl,
    /// The method of the request to it.
    AuthMethod,
    /// `[http[s]://]host[:port]`.
    MirrorTarget,
    /// A port that only HAProxy checks.
    AgentPort,
    /// A token once trimmed.
    AgentText,
    /// Comma-separated header names.
    HeaderNames,
    /// The same, without `_`.
    ForwardedHeaderNames,
    /// The same, each with an optional `:source`.
    SourcedHeaderNames,
    /// One header name a line.
    CapturedHeaders,
    /// Headers to set: what separates the entries, and what separates a name from its value.
    HeaderPairs(char, char),
    /// A line that HAProxy compiles as a regex.
    Regex,
    /// The same, without `'`.
    QuotedRegex,
    /// A new path, or a regex and its replacement.
    PathRewrite,
    /// A path with `$1` to `$9`.
    RewriteTarget,
    /// An argument of HAProxy's `balance`.
    Balance,
    /// An nginx variable or an HAProxy fetch.
    HashKey,
    /// The conditions for a retry.
    RetryConditions,
    /// Comma-separated statuses from 400 to 599.
    ErrorCodes,
    /// An argument of HAProxy's `proto`.
    ServerProtocol,
    /// The arguments of HAProxy's `option httpchk`.
    HttpCheck,
    /// Further arguments of HAProxy's `cookie`.
    CookieKeywords,
    /// A cookie's domain.
    CookieDomain,
    /// A cookie's path.
    CookiePath,
    /// `<from> <to>`.
    CookieRewrite,
    /// One side of a rewrite of the `Location` header.
    LocationRewrite,
    /// Space-separated TLS versions.
    TlsVersions,
    /// A value whose checks in HAPTIC are not known. A space or control character is doubtful.
    Unconfirmed,
    /// HAProxy directives for a `defaults`, `frontend` or `backend` section.
    ProxyDirectives,
    /// HAProxy directives for the `global` section. Only nginx syntax is caught.
    GlobalDirectives,
    /// SecLang, which the snippet module checks.
    SecLang,
    /// Every value is refused.
    Obsolete,
}

/// What parses a duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DurationReader {
    /// The template, with a known pattern.
    Template,
    /// The template, with a parser whose exact grammar is not known.
    TimeoutMap,
    /// HAProxy, as a `timeout`.
    Timeout,
    /// HAProxy, as the interval of a check, which must not be zero.
    Interval,
}

/// Something wrong with a value.
#[derive(Debug)]
pub struct Fault {
    pub rule: Rule,
    /// The bytes of the value that it concerns.
    pub range: Range<usize>,
    pub problem: String,
    pub help: String,
}

/// Collects the faults of one value.
pub struct Faults<'v> {
    value: &'v str,
    found: Vec<Fault>,
}

impl Faults<'_> {
    /// Records that `part`, a slice of the value, has a `problem`, which is worded to follow it.
    ///
    /// The place comes from `part`'s address, so a copy would be reported at the value's start.
    fn add(&mut self, rule: Rule, part: &str, problem: &str, help: &str) {
        // More would only repeat the point, and a value can have a million parts.
        const LIMIT: usize = 50;
        if self.found.iter().filter(|fault| fault.rule == rule).count() == LIMIT {
            return;
        }
        let start = (part.as_ptr() as usize).wrapping_sub(self.value.as_ptr() as usize);
        let start = if start <= self.value.len() { start } else { 0 };
        self.found.push(Fault {
            rule,
            range: start..start + part.len(),
            problem: format!("{} {problem}", quote(part)),
            help: help.to_owned(),
        });
    }
}

/// Whether `word` is in a space-separated list.
pub fn listed(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}

/// The entries of a list: trimmed, and without the empty ones.
fn entries(value: &str, separator: char) -> impl Iterator<Item = &str> {
    value.split(separator).map(str::trim).filter(|entry| !entry.is_empty())
}

/// Help that names the nearest of the space-separated `words`, or else all of them.
fn choices(word: &str, words: &str) -> String {
    let numeric = words.starts_with(|first: char| first.is_ascii_digit());
    let near = suggest::did_you_mean(word, words.split(' ')).filter(|_| !numeric);
    near.unwrap_or_else(|| format!("use '{}'", words.replace(' ', "' or '")))
}

impl Grammar {
    /// The faults of `value`.
    pub fn check(self, value: &str) -> Vec<Fault> {
        let mut faults = Faults { value, found: Vec::new() };
        let out = &mut faults;
        match self {
            Self::Flag => text::flag(value, out),
            Self::OneOf(words, rule) => text::one_of(value, words, rule, out),
            Self::OneOfAnyCase(words) if listed(words, &value.to_lowercase()) => {}
            Self::OneOfAnyCase(words) => text::one_of(value, words, Rule::InvalidValue, out),
            Self::Token => _ = text::token(value, out),
            Self::Line => _ = text::line(value, out),
            Self::QuotedLine => _ = text::quoted_line(value, out),
            Self::PlainName => text::plain_name(value, out),
            Self::Integer(least, most) => number::integer(value, least, most, out),
            Self::Weight => number::weight(value, out),
            Self::Percentage => number::percentage(value, out),
            Self::Digits => number::digits_only(value, out),
            Self::Seconds(most) => number::seconds(value, most, out),
            Self::HeaderSeconds => number::header_seconds(value, out),
            Self::Duration(reader) => number::duration(value, reader, out),
            Self::Size => number::size(value, 1, out),
            Self::BodySize => number::size(value, 0, out),
            Self::BufferSize => number::buffer_size(value, out),
            Self::Cidrs => network::cidrs(value, out),
            Self::Origins => network::origins(value, out),
            Self::OriginRegex => regex::origin(value, out),
            Self::Hostnames => network::hostnames(value, out),
            Self::HostRegex => regex::host(value.trim(), out),
            Self::Reference => network::reference(value, out),
            Self::AuthUrl => network::auth_url(value, out),
            Self::AuthMethod => text::auth_method(value, out),
            Self::MirrorTarget => network::mirror_target(value, out),
            Self::AgentPort => number::agent_port(value, out),
            Self::AgentText => _ = text::token(value.trim(), out),
            Self::HeaderNames => headers::names(value, out),
            Self::ForwardedHeaderNames => headers::forwarded_names(value, out),
            Self::SourcedHeaderNames => headers::sourced_names(value, out),
            Self::CapturedHeaders => headers::captured(value, out),
            Self::HeaderPairs(between, within) => headers::pairs(value, between, within, out),
            Self::Regex if text::line(value, out) => regex::compiled(value, out),
            Self::QuotedRegex if text::quoted_line(value, out) => regex::compiled(value, out),
            Self::Regex | Self::QuotedRegex | Self::SecLang => {}
            Self::PathRewrite => routing::path_rewrite(value, out),
            Self::RewriteTarget => routing::rewrite_target(value, out),
            Self::Balance => routing::balance(value, out),
            Self::HashKey => routing::hash_key(value, out),
            Self::RetryConditions => routing::retry_conditions(value, out),
            Self::ErrorCodes => number::error_codes(value, out),
            Self::ServerProtocol => directives::server_protocol(value, out),
            Self::HttpCheck => directives::http_check(value, out),
            Self::CookieKeywords => directives::cookie_keywords(value, out),
            Self::CookieDomain => directives::cookie_domain(value, out),
            Self::CookiePath => directives::cookie_path(value, out),
            Self::CookieRewrite => headers::cookie_rewrite(value, out),
            Self::LocationRewrite => headers::location_rewrite(value, out),
            Self::TlsVersions => text::tls_versions(value, out),
            Self::Unconfirmed => text::unconfirmed(value, out),
            Self::ProxyDirectives => directives::proxy_section(value, out),
            Self::GlobalDirectives => directives::global_section(value, out),
            Self::Obsolete => out.add(
                Rule::InvalidValue,
                value,
                "is refused, as is any value of this obsolete annotation",
                "remove it: HAPTIC adds servers as they are needed",
            ),
        }
        faults.found
    }
}
