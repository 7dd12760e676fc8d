//! `haproxy.org/*`.

use super::Condition::{Is, IsNot, Set, Unset};
use super::Need::{Gate, Requires, Secret, Wants};
use super::SecretContent::{Authority, KeyPair, UserKeys};
use super::{
    COUNT, Dialect, HOST, Need, RAW, REDIRECT_CODE, REDIRECT_CODES, loosely, on, one_of, row,
    unless, with,
};
use crate::grammar::DurationReader::{Interval, Template, Timeout, TimeoutMap};
use crate::grammar::Grammar::*;
use crate::rules::Rule;

const RATE_LIMIT: &[Need] = &[with("rate-limit-requests")];
const CORS: &[Need] = &[on("cors-enable")];
const REDIRECT: &[Need] = &[Wants(Is("ssl-redirect", "true"))];
const BASIC_AUTH: Need = Gate(Is("auth-type", "basic-auth"));
const DENY_STATUSES: &str =
    "200 400 401 403 404 405 407 408 410 413 414 425 429 431 500 501 502 503 504";
const PROXY_PROTOCOLS: &str = "proxy proxy-v1 proxy-v2 proxy-v2-ssl proxy-v2-ssl-cn";

pub static DIALECT: Dialect = Dialect {
    prefix: "haproxy.org",
    rows: &[
        row("timeout-server timeout-tunnel", Duration(TimeoutMap), &[]),
        row("timeout-connect timeout-queue timeout-check", Duration(Timeout), &[]),
        row("load-balance", Balance, &[]),
        row("pod-maxconn rate-limit-requests", COUNT, &[]),
        row("check forwarded-for", one_of("true false"), &[]),
        row("check-http", HttpCheck, &[]),
        row("check-interval", Duration(Interval), &[Gate(IsNot("check", "false"))]),
        row("rate-limit-period", Duration(Template), RATE_LIMIT),
        row("rate-limit-size", Size, RATE_LIMIT),
        row("rate-limit-status-code", one_of(DENY_STATUSES), RATE_LIMIT),
        row("rate-limit-whitelist", Cidrs, RATE_LIMIT),
        row("allow-list deny-list", Cidrs, &[]),
        row("whitelist", Cidrs, &[unless("allow-list")]),
        row("blacklist", Cidrs, &[unless("deny-list")]),
        row("ssl-redirect ssl-passthrough", Flag, &[HOST]),
        row("server-ssl cors-enable", Flag, &[]),
        row("ssl-redirect-code", OneOf(REDIRECT_CODES, Rule::DoubtfulValue), REDIRECT),
        row("ssl-redirect-port", COUNT, REDIRECT),
        row("request-redirect", Line, &[HOST]),
        row("request-redirect-code", REDIRECT_CODE, &[with("request-redirect")]),
        row("set-host", Line, &[]),
        row("request-set-header response-set-header", HeaderPairs('\n', ' '), &[]),
        row("path-rewrite", PathRewrite, &[]),
        row("src-ip-header cookie-persistence", Token, &[]),
        row("request-capture", CapturedHeaders, &[]),
        row("request-capture-len", COUNT, &[with("request-capture")]),
        row("cookie-persistence-no-dynamic", Token, &[Requires(Unset("cookie-persistence"))]),
        row("auth-type", one_of("basic-auth"), &[Wants(Set("auth-secret"))]),
        row("auth-secret", Reference, &[BASIC_AUTH, Secret(UserKeys)]),
        row("auth-realm", Line, &[BASIC_AUTH]),
        row("send-proxy-protocol", loosely(PROXY_PROTOCOLS), &[]),
        row("server-proto", ServerProtocol, &[]),
        row("server-ca", Reference, &[Secret(Authority)]),
        row("server-crt", Reference, &[Secret(KeyPair)]),
        row("cors-respond-to-options cors-allow-credentials", Flag, CORS),
        row("cors-allow-origin", OriginRegex, CORS),
        row("cors-allow-methods cors-allow-headers", Line, CORS),
        row("cors-max-age", HeaderSeconds, CORS),
        row("backend-config-snippet", ProxyDirectives, RAW),
        row("scale-server-slots", Obsolete, &[]),
    ],
    without_effect: "timeout-client timeout-http-request timeout-http-keep-alive \
                     standalone-backend",
};
