//! `haproxy-ingress.github.io/*`.

use super::Condition::{Either, FirstHost, ImplementationSpecificPath, Is, Set};
use super::Need::{Cluster, Gate, Requires, Secret, Wants};
use super::Offer::{CorazaPlugin, ExternalAuthPlugin, PlaintextAuth};
use super::SecretContent::{Authority, FileOrUserKeys, KeyPair};
use super::{
    CLIENT_CA, COOKIE_AFFINITY, COUNT, Condition, Dialect, HOST, HSTS, Need, PIPED_HEADERS, RAW,
    REDIRECT_CODE, REDIRECT_CODES, SAME_SITE, VERIFY_CLIENT, loosely, on, one_of, row, unless,
    with,
};
use crate::grammar::DurationReader::{Interval, Timeout, TimeoutMap};
use crate::grammar::Grammar::*;

const TLS: Condition =
    Either(&Is("secure-backends", "true"), &Is("backend-protocol", "h1-ssl h2-ssl"));
/// A CA turns TLS on too, though not for the cipher annotations.
const ANY_TLS: Need = Wants(Either(&TLS, &Set("secure-verify-ca-secret")));
const AGENT: &[Need] = &[Requires(Set("agent-check-port"))];
const AFFINITY: &[Need] = &[COOKIE_AFFINITY];
const CORS: &[Need] = &[on("cors-enable")];
const EXTERNAL_AUTH: &[Need] = &[Wants(Set("auth-url oauth"))];
const OAUTH: &[Need] = &[with("oauth"), unless("auth-url")];
const ALGORITHMS: &str = "roundrobin leastconn source uri hdr random rdp-cookie";

pub static DIALECT: Dialect = Dialect {
    prefix: "haproxy-ingress.github.io",
    rows: &[
        row("timeout-server timeout-tunnel", Duration(TimeoutMap), &[]),
        row("timeout-connect timeout-queue", Duration(Timeout), &[]),
        row("timeout-http-request timeout-keep-alive", Duration(Timeout), &[]),
        row("backend-check-interval", Duration(Interval), &[]),
        row("balance-algorithm", one_of(ALGORITHMS), &[]),
        row("maxconn-server maxqueue-server limit-connections limit-rps", COUNT, &[]),
        row("health-check-fall-count health-check-rise-count", COUNT, &[]),
        row("health-check-uri", Token, &[]),
        row("health-check-port", Integer(1, 65535), &[]),
        row("agent-check-port", AgentPort, &[]),
        row("agent-check-addr", Token, AGENT),
        row("agent-check-interval", Duration(Interval), AGENT),
        row("agent-check-send", AgentText, AGENT),
        row("initial-weight", Weight, &[]),
        row("proxy-protocol", one_of("v1 v2 v2-ssl v2-ssl-cn"), &[]),
        row("backend-protocol", one_of("h1 h2 h1-ssl h2-ssl"), &[]),
        row("secure-backends auth-tls-cert-header cors-enable", Flag, &[]),
        row("ssl-passthrough ssl-redirect hsts", Flag, &[HOST]),
        row("secure-sni secure-verify-hostname", Token, &[ANY_TLS]),
        row("secure-verify-ca-secret", Reference, &[Secret(Authority)]),
        row("secure-crt-secret", Reference, &[ANY_TLS, Secret(KeyPair)]),
        row("ssl-ciphers-backend ssl-cipher-suites-backend", Token, &[Gate(TLS)]),
        row("limit-rpm", COUNT, &[unless("limit-rps")]),
        row("limit-whitelist", Cidrs, &[with("limit-rps limit-rpm")]),
        row("allowlist-source-range denylist-source-range", Cidrs, &[]),
        row("whitelist-source-range", Cidrs, &[unless("allowlist-source-range")]),
        row("proxy-body-size", BodySize, &[]),
        row("rewrite-target", RewriteTarget, &[]),
        row("path-type", loosely("regex exact prefix begin"), &[Wants(ImplementationSpecificPath)]),
        row("affinity", loosely("cookie"), &[]),
        row("session-cookie-name", Token, AFFINITY),
        row("session-cookie-domain", CookieDomain, AFFINITY),
        row("session-cookie-keywords", CookieKeywords, AFFINITY),
        row("session-cookie-strategy", one_of("insert rewrite prefix"), AFFINITY),
        row("session-cookie-same-site", SAME_SITE, AFFINITY),
        row("session-cookie-dynamic session-cookie-preserve", Flag, AFFINITY),
        row("server-alias", Hostnames, &[Gate(FirstHost)]),
        row("server-alias-regex", HostRegex, &[Gate(FirstHost)]),
        row("forwardfor", loosely("add update ifmissing ignore"), &[]),
        row("headers", PIPED_HEADERS, &[]),
        row("redirect-to app-root auth-tls-error-page default-backend-redirect", Line, &[HOST]),
        row("ssl-redirect-code", loosely(REDIRECT_CODES), &[on("ssl-redirect")]),
        row("redirect-to-code", loosely(REDIRECT_CODES), &[with("redirect-to")]),
        row("default-backend-redirect-code", REDIRECT_CODE, &[with("default-backend-redirect")]),
        row("hsts-include-subdomains hsts-preload", Flag, HSTS),
        row("hsts-max-age", HeaderSeconds, HSTS),
        row("cors-allow-credentials", Flag, CORS),
        row("cors-allow-origin", Origins, CORS),
        row("cors-allow-methods cors-allow-headers cors-expose-headers", Line, CORS),
        row("cors-max-age", HeaderSeconds, CORS),
        row("auth-secret", Reference, &[Secret(FileOrUserKeys)]),
        row("auth-realm", Line, &[with("auth-secret")]),
        row("auth-tls-secret", Reference, CLIENT_CA),
        row("auth-tls-verify-client", VERIFY_CLIENT, &[with("auth-tls-secret")]),
        row("auth-url", AuthUrl, &[Cluster(ExternalAuthPlugin), Cluster(PlaintextAuth)]),
        row("auth-signin", Line, EXTERNAL_AUTH),
        row("auth-method", AuthMethod, EXTERNAL_AUTH),
        row("auth-headers-request", ForwardedHeaderNames, EXTERNAL_AUTH),
        row("auth-headers-succeed auth-headers-fail", HeaderNames, EXTERNAL_AUTH),
        row(
            "oauth",
            one_of("oauth2_proxy oauth2-proxy"),
            &[unless("auth-url"), Cluster(ExternalAuthPlugin), Cluster(PlaintextAuth)],
        ),
        row("oauth-uri-prefix", Line, OAUTH),
        row(
            "oauth-headers",
            SourcedHeaderNames,
            &[with("oauth"), unless("auth-url auth-headers-succeed")],
        ),
        row("waf", one_of("modsecurity"), &[Cluster(CorazaPlugin)]),
        row("waf-mode", one_of("deny detect"), &[Requires(Set("waf"))]),
        row("config-backend config-frontend config-defaults", ProxyDirectives, RAW),
        row("config-global", GlobalDirectives, RAW),
    ],
    without_effect: "auth-tls-strict docs",
};
