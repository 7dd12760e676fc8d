//! The features that one Ingress may configure through one dialect only.

/// A feature, and for each dialect the annotations that belong to it: space-separated names, or
/// beginnings of names followed by `*`.
pub struct Feature {
    pub name: &'static str,
    /// In the order of [`DIALECTS`](super::DIALECTS).
    members: [&'static str; 3],
}

impl Feature {
    /// Whether the annotation `name` of a dialect belongs to the feature.
    pub fn covers(&self, dialect: usize, name: &str) -> bool {
        self.members[dialect].split_whitespace().any(|member| match member.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == member,
        })
    }
}

const fn feature(name: &'static str, members: [&'static str; 3]) -> Feature {
    Feature { name, members }
}

pub static FEATURES: &[Feature] = &[
    feature("the WAF", ["", "waf*", "enable-modsecurity modsecurity-snippet"]),
    feature(
        "external authentication",
        [
            "",
            "auth-url auth-signin auth-method auth-headers-* oauth*",
            "auth-url auth-signin auth-method auth-response-headers",
        ],
    ),
    feature(
        "basic authentication",
        ["auth-*", "auth-secret auth-realm", "auth-type auth-secret* auth-realm satisfy"],
    ),
    feature(
        "client certificates",
        ["", "auth-tls-*", "auth-tls-secret auth-tls-verify-* auth-tls-error-page auth-tls-pass-*"],
    ),
    feature("CORS", ["cors-*", "cors-*", "enable-cors cors-*"]),
    feature(
        "rate limits",
        ["rate-limit-*", "limit-*", "limit-rp* limit-connections limit-whitelist limit-rate*"],
    ),
    feature("the HTTPS redirect", ["ssl-redirect*", "ssl-redirect*", "ssl-redirect force-ssl-*"]),
    feature("the backend protocol", ["server-proto", "backend-protocol", "backend-protocol"]),
    feature("the body size", ["", "proxy-body-size", "proxy-body-size"]),
    feature(
        "the allow list",
        ["allow-list whitelist", "allowlist-* whitelist-*", "whitelist-source-range"],
    ),
    feature("the deny list", ["deny-list blacklist", "denylist-*", "denylist-source-range"]),
    feature(
        "session affinity",
        [
            "cookie-persistence*",
            "affinity session-cookie-*",
            "affinity session-cookie-name session-cookie-path session-cookie-domain \
             session-cookie-secure session-cookie-samesite session-cookie-max-age \
             session-cookie-expires session-cookie-hash",
        ],
    ),
    feature("X-Forwarded-For", ["forwarded-for", "forwardfor", ""]),
    feature("the Host header", ["set-host", "", "upstream-vhost"]),
    feature("the connect timeout", ["timeout-connect", "timeout-connect", "proxy-connect-timeout"]),
    feature("the server timeout", ["timeout-server", "timeout-server", "proxy-read-timeout"]),
    feature("the queue timeout", ["timeout-queue", "timeout-queue", ""]),
    feature("the tunnel timeout", ["timeout-tunnel", "timeout-tunnel", ""]),
];
