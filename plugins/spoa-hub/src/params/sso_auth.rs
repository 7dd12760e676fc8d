//! The params of the sso_auth plugin, for OIDC and SAML.

use crate::findings::Findings;
use crate::node::Node;
use crate::shape::Shape::*;
use crate::shape::{INTEGER, Shape, TEXT, TEXTS, at_least, may, need};
use crate::url::Url;

pub const LIBRARY: &str = "libhaproxy_spoa_hub_plugin_sso_auth.so";
const DEFAULT_MAX_PROVIDERS: i128 = 256;

const COOKIE_SECRET: Shape = Text(16, usize::MAX);
const WORDS: Shape = Either(&[TEXT, TEXTS]);
const ENDPOINT: Shape = And(&TEXT, check_endpoint);
const REDIRECT: Shape = And(&TEXT, check_redirect);

const PROVIDER: Shape = Table(&[
    need("protocol", OneOf("oidc saml")),
    need("client_id", TEXT),
    need("redirect_uri", REDIRECT),
    may("client_secret", TEXT),
    may("client_secret_file", TEXT),
    may("cookie_secret", COOKIE_SECRET),
    may("cookie_secret_file", TEXT),
    may("discovery_url", ENDPOINT),
    may("auth_url", ENDPOINT),
    may("token_url", ENDPOINT),
    may("jwks_url", ENDPOINT),
    may("logout_url", ENDPOINT),
    may("post_logout_redirect_uri", REDIRECT),
    may("scopes", WORDS),
    may("extract_claims", WORDS),
    may("groups_claim", TEXT),
    may("pass_token", OneOf("id_token access_token")),
    may("idp_cert", TEXT),
    may("timeout_ms", Either(&[INTEGER, TEXT])),
]);

const KEYS: Shape = Table(&[
    may("cookie_secret_1", COOKIE_SECRET),
    may("cookie_secret_1_file", TEXT),
    may("cookie_secret_2", COOKIE_SECRET),
    may("cookie_secret_2_file", TEXT),
    may("current_cookie_secret", Int(1, 2)),
    may("cookie_domain", TEXT),
    may("cookie_secure", Bool),
    may("cookie_httponly", Bool),
    may("cookie_samesite", OneOf("Strict Lax None")),
    may("cookie_lifetime_secs", at_least(60)),
    may("default_timeout_ms", at_least(100)),
    may("fail_open", Bool),
    may("max_providers", at_least(1)),
    may("clock_skew_secs", at_least(0)),
    may("discovery_ttl_secs", at_least(60)),
    may("providers", Named("provider", &PROVIDER)),
]);

pub const PARAMS: Shape = And(&KEYS, check);

fn check(params: &Node, findings: &mut Findings) {
    let first = secret(params, "cookie_secret_1", findings);
    let second = secret(params, "cookie_secret_2", findings);
    if let (None, Some(second)) = (&first, &second) {
        findings
            .error(second, "spoa-hub/missing-secret", "needs a first cookie secret")
            .help("set 'cookie_secret_1' or 'cookie_secret_1_file'");
    }
    if let Some(current) = params.get("current_cookie_secret")
        && current.integer() == Some(2)
        && second.is_none()
    {
        findings
            .error(&current, "spoa-hub/missing-secret", "is 2, but there is no second secret")
            .help("set 'cookie_secret_2' or 'cookie_secret_2_file'");
    }

    let mut count = 0;
    for provider in params.named_at("providers", "provider") {
        count += 1;
        check_provider(&provider, first.is_some(), findings);
    }
    let limit = params.integer_at("max_providers").unwrap_or(DEFAULT_MAX_PROVIDERS);
    if let Some(at) = params.get("max_providers").or_else(|| params.get("providers"))
        && (1..count).contains(&limit)
    {
        let predicate = format!("is over the limit: {count} providers are set and {limit} allowed");
        findings.error(&at, "spoa-hub/invalid-value", &predicate).help("raise 'max_providers'");
    }
}

/// The value that gives the secret `key`, inline or as a file. Giving both is reported.
fn secret<'a>(table: &Node<'a>, key: &str, findings: &mut Findings) -> Option<Node<'a>> {
    let (inline, file) = (table.get(key), table.get(&format!("{key}_file")));
    if let (Some(inline), Some(file)) = (&inline, &file) {
        let (earlier, later) =
            if inline.span().start < file.span().start { (inline, file) } else { (file, inline) };
        let predicate = format!("cannot be set together with '{}'", earlier.key());
        findings.error(later, "spoa-hub/conflicting-keys", &predicate).help("remove one of them");
    }
    inline.or(file)
}

fn check_provider(provider: &Node, has_global_secret: bool, findings: &mut Findings) {
    secret(provider, "client_secret", findings);
    if secret(provider, "cookie_secret", findings).is_none() && !has_global_secret {
        findings.error(provider, "spoa-hub/missing-secret", "has no cookie secret").help(
            "set its 'cookie_secret' or 'cookie_secret_file', or the plugin's 'cookie_secret_1'",
        );
    }
    let is_set = |key: &str| provider.has(key) && provider.text_at(key) != Some("");
    match (provider.text_at("protocol"), provider.get("pass_token")) {
        (Some("saml"), Some(token)) => {
            findings
                .error(&token, "spoa-hub/conflicting-keys", "cannot be used with SAML")
                .help("remove it, as only OIDC has tokens");
        }
        (Some("oidc"), _)
            if !is_set("discovery_url")
                && !["auth_url", "token_url", "jwks_url"].into_iter().all(is_set) =>
        {
            findings
                .warning(
                    provider,
                    "spoa-hub/missing-endpoints",
                    "lacks endpoints, so logins will fail",
                )
                .help("set 'discovery_url', or all of 'auth_url', 'token_url' and 'jwks_url'");
        }
        _ => {}
    }
}

fn check_endpoint(endpoint: &Node, findings: &mut Findings) {
    let Some(url) = web_url(endpoint, "write it like 'https://login.example.com/…'", findings)
    else {
        return;
    };
    if url.scheme == "http" && !url.is_loopback() {
        findings
            .warning(endpoint, "spoa-hub/plain-http", "uses plain HTTP, which exposes the login")
            .help("use 'https://'");
    }
}

fn check_redirect(target: &Node, findings: &mut Findings) {
    if !target.text().is_some_and(|text| text.starts_with('/')) {
        web_url(target, "write a whole URL, or a path that starts with '/'", findings);
    }
}

/// The HTTP or HTTPS URL in `node`. Any other text is reported.
fn web_url<'a>(node: &Node<'a>, help: &str, findings: &mut Findings) -> Option<Url<'a>> {
    let reason = match Url::parse(node.text().filter(|text| !text.is_empty())?) {
        Ok(url) if url.is_http() => return Some(url),
        Ok(_) => "its scheme is not 'https'",
        Err(reason) => reason,
    };
    let predicate = format!("is not a usable URL, so logins will fail: {reason}");
    findings.warning(node, "spoa-hub/unusable-url", &predicate).help(help);
    None
}
