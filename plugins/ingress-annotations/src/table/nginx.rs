//! `nginx.ingress.kubernetes.io/*`.

use super::Condition::{Either, Host, Is, IsNot, Set};
use super::Need::{Cluster, Gate, Requires, Secret, Wants};
use super::Offer::{CorazaPlugin, CustomRules, MirrorPlugin, PlaintextAuth, WafOptOut};
use super::SecretContent::ByType;
use super::{
    CLIENT_CA, COOKIE_AFFINITY, COUNT, Dialect, HOST, HSTS, Need, PIPED_HEADERS, RAW,
    REDIRECT_CODE, SAME_SITE, VERIFY_CLIENT, loosely, on, one_of, row, unless, with,
};
use crate::grammar::Grammar::{self, *};
use crate::rules::Rule;

const SECONDS: Grammar = Seconds(u64::MAX);
const AFFINITY: &[Need] = &[COOKIE_AFFINITY];
const CORS: &[Need] = &[on("enable-cors")];
const AUTH_URL: &[Need] = &[Wants(Set("auth-url"))];
const BASIC_AUTH: Need = Gate(Is("auth-type", "basic"));
const BACKEND_TLS: Need = Wants(Is("backend-protocol", "HTTPS GRPCS"));
const CANARY: Need = on("canary");
const CANARY_HEADER: Need = with("canary-by-header");

pub static DIALECT: Dialect = Dialect {
    prefix: "nginx.ingress.kubernetes.io",
    rows: &[
        row("proxy-connect-timeout", Seconds(i32::MAX as u64 / 1000), &[]),
        row("proxy-read-timeout proxy-send-timeout", SECONDS, &[]),
        row("load-balance", one_of("round_robin least_conn ip_hash random ewma"), &[]),
        row("upstream-hash-by", HashKey, &[]),
        row("backend-protocol", one_of("HTTP HTTPS GRPC GRPCS"), &[]),
        row("proxy-body-size", BodySize, &[]),
        row("proxy-buffer-size", BufferSize, &[]).even_if_empty(),
        row("proxy-request-buffering", one_of("on off"), &[]).even_if_empty(),
        row("proxy-next-upstream", RetryConditions, &[]),
        row("proxy-next-upstream-tries", Digits, &[Gate(IsNot("proxy-next-upstream", "off"))]),
        row("upstream-vhost x-forwarded-prefix connection-proxy-header", Line, &[]),
        row("use-proxy-protocol use-regex enable-cors", Flag, &[]),
        row("ssl-redirect force-ssl-redirect from-to-www-redirect", Flag, &[HOST]),
        row("ssl-passthrough hsts canary", Flag, &[HOST]),
        row("limit-rps", COUNT, &[]),
        row("limit-rpm", COUNT, &[unless("limit-rps")]),
        row("limit-connections", COUNT, &[unless("limit-rps limit-rpm")]),
        row("limit-burst-multiplier", Integer(1, 100), &[with("limit-rps limit-rpm")]),
        row("limit-whitelist", Cidrs, &[with("limit-rps limit-rpm limit-connections")]),
        row("limit-rate", Size, &[]),
        row("limit-rate-after", Size, &[with("limit-rate")]),
        row("whitelist-source-range denylist-source-range", Cidrs, &[]),
        row("affinity", loosely("cookie"), &[]),
        row("affinity-mode", one_of("balanced persistent"), AFFINITY),
        row("session-cookie-name", Token, AFFINITY),
        row("session-cookie-path", CookiePath, AFFINITY),
        row("session-cookie-domain", CookieDomain, AFFINITY),
        row("session-cookie-samesite", SAME_SITE, AFFINITY),
        row("session-cookie-max-age", SECONDS, AFFINITY),
        row(
            "session-cookie-expires",
            SECONDS,
            &[COOKIE_AFFINITY, unless("session-cookie-max-age")],
        ),
        row("session-cookie-secure", Flag, AFFINITY),
        row("rewrite-target", RewriteTarget, &[]),
        row("app-root permanent-redirect temporal-redirect", Line, &[HOST]),
        row("permanent-redirect-code", REDIRECT_CODE, &[with("permanent-redirect")]),
        row("temporal-redirect-code", REDIRECT_CODE, &[with("temporal-redirect")]),
        row("hsts-include-subdomains hsts-preload", Flag, HSTS),
        row("hsts-max-age", HeaderSeconds, HSTS),
        row("cors-allow-credentials", Flag, CORS),
        row("cors-allow-origin", Origins, CORS),
        row("cors-allow-methods cors-allow-headers cors-expose-headers", Line, CORS),
        row("cors-max-age", HeaderSeconds, CORS),
        row("custom-request-headers custom-response-headers", PIPED_HEADERS, &[]),
        row("auth-type", one_of("basic"), &[Wants(Set("auth-secret"))]),
        row("auth-secret", Reference, &[BASIC_AUTH, Secret(ByType)]),
        row("auth-secret-type", one_of("auth-file auth-map"), &[BASIC_AUTH, with("auth-secret")]),
        row("auth-realm", Line, &[BASIC_AUTH, with("auth-secret")]),
        row(
            "satisfy",
            OneOf("any all", Rule::DoubtfulValue),
            &[
                Wants(Either(&IsNot("satisfy", "any"), &Set("whitelist-source-range"))),
                Wants(Either(&IsNot("satisfy", "any"), &Set("auth-secret"))),
            ],
        ),
        row("auth-url", AuthUrl, &[Cluster(PlaintextAuth)]),
        row("auth-signin", Line, AUTH_URL),
        row("auth-method", AuthMethod, AUTH_URL),
        row("auth-response-headers", HeaderNames, AUTH_URL),
        row("auth-tls-secret", Reference, CLIENT_CA),
        row("auth-tls-verify-client", VERIFY_CLIENT, &[with("auth-tls-secret")]),
        row("auth-tls-match-cn", Regex, &[with("auth-tls-secret")]),
        row("auth-tls-error-page", Unconfirmed, &[Wants(Set("auth-tls-secret"))]),
        row("auth-tls-pass-certificate-to-upstream", Flag, &[Wants(Set("auth-tls-secret"))]),
        row("proxy-ssl-secret", Reference, &[BACKEND_TLS]),
        row("proxy-ssl-name proxy-ssl-ciphers", Unconfirmed, &[BACKEND_TLS]),
        row("proxy-ssl-protocols", TlsVersions, &[BACKEND_TLS]),
        row(
            "proxy-ssl-verify",
            OneOf("on off", Rule::DoubtfulValue),
            &[Wants(Either(&IsNot("proxy-ssl-verify", "on"), &Set("proxy-ssl-secret")))],
        ),
        row("proxy-cookie-domain proxy-cookie-path", CookieRewrite, &[]),
        row(
            "proxy-redirect-from",
            LocationRewrite,
            &[Requires(Either(
                &Is("proxy-redirect-from", "off default"),
                &Set("proxy-redirect-to"),
            ))],
        ),
        row(
            "proxy-redirect-to",
            LocationRewrite,
            &[with("proxy-redirect-from"), Gate(IsNot("proxy-redirect-from", "off default"))],
        ),
        row("server-alias", Hostnames, &[Gate(Host)]),
        row("default-backend", Reference, &[]),
        row("custom-http-errors", ErrorCodes, &[Wants(Set("default-backend"))]),
        row("canary-by-header canary-by-cookie", PlainName, &[CANARY]),
        row("canary-by-header-pattern", QuotedRegex, &[CANARY, CANARY_HEADER]),
        row(
            "canary-by-header-value",
            QuotedLine,
            &[CANARY, CANARY_HEADER, unless("canary-by-header-pattern")],
        ),
        row("canary-weight", Percentage, &[CANARY]),
        row("mirror-target", MirrorTarget, &[Requires(Host), Cluster(MirrorPlugin)]),
        row(
            "enable-modsecurity",
            one_of("true false"),
            &[Cluster(CorazaPlugin), Cluster(WafOptOut)],
        ),
        row("modsecurity-snippet", SecLang, &[Cluster(CorazaPlugin), Cluster(CustomRules)]),
        row("configuration-snippet", ProxyDirectives, RAW),
    ],
    without_effect: "allowlist-source-range proxy-next-upstream-timeout proxy-http-version \
        service-upstream upstream-hash-by-subset upstream-hash-by-subset-size proxy-buffering \
        proxy-buffers-number proxy-busy-buffers-size client-body-buffer-size \
        proxy-max-temp-file-size affinity-canary-behavior session-cookie-change-on-failure \
        session-cookie-conditional-samesite-none session-cookie-hash auth-proxy-set-headers \
        auth-request-redirect auth-signin-redirect-param auth-always-set-cookie auth-cache-key \
        auth-cache-duration auth-keepalive auth-keepalive-requests auth-keepalive-timeout \
        auth-keepalive-share-vars enable-global-auth auth-snippet auth-tls-verify-depth \
        proxy-ssl-verify-depth proxy-ssl-server-name ssl-ciphers ssl-prefer-server-ciphers \
        preserve-trailing-slash canary-weight-total enable-owasp-core-rules \
        modsecurity-transaction-id mirror-host mirror-request-body server-snippet stream-snippet \
        custom-headers http2-push-preload enable-access-log enable-rewrite-log \
        enable-opentelemetry opentelemetry-trust-incoming-span opentelemetry-operation-name \
        enable-opentracing opentracing-trust-incoming-span",
};
