//! The params of the plugins that have few rules across their keys.

use crate::findings::Findings;
use crate::node::Node;
use crate::shape::Shape::*;
use crate::shape::{Shape, TEXT, TEXTS, at_least, may};

pub const EXTERNAL_AUTH: Shape = Table(&[
    may("allow_plaintext", Bool),
    may("fail_open", Bool),
    may("timeout_ms", at_least(1)),
    may("method", OneOf("GET HEAD POST PUT PATCH DELETE OPTIONS")),
    may("mtls_cache_capacity", at_least(0)),
    may("extract_headers", TEXTS),
    may("forward_headers", TEXTS),
]);

pub const MIRROR: Shape = Table(&[
    may("timeout_ms", at_least(1)),
    may("max_body_bytes", at_least(1)),
    may("request_concurrency", at_least(1)),
    may("worker_threads", at_least(1)),
    may("pool_max_idle_per_host", at_least(0)),
    may("verify_tls", Bool),
]);

pub const FINGERPRINTING: Shape = Table(&[
    may("sort_extensions", Bool),
    may("ja4", Bool),
    may("exclude_extensions", List(&Int(0, 65535))),
]);

/// The plugin cuts large numbers down, so they have no upper bound here.
pub const RATE_LIMIT: Shape = Lenient(&[
    may("fail_open", Bool),
    may("invalid_rule_fail_open", Bool),
    may("borrow_on_empty", Bool),
    may("store_failure_mode", OneOf("local open closed")),
    may("low_water_percent", Int(0, 100)),
    may("store_url", STORE_URL),
    may("store_urls", List(&STORE_URL)),
    may("sync_interval_ms", at_least(1)),
    may("ttl_ms", at_least(1)),
    may("breaker_threshold", at_least(1)),
    may("breaker_cooldown_ms", at_least(1)),
    may("max_keys", at_least(1)),
    may("idle_ttl_ms", at_least(1000)),
    may("store_timeout_ms", at_least(1)),
    may("max_prefetch_queue", at_least(1)),
]);

const STORE_URL: Shape = And(&TEXT, check_store_url);

/// Looks only for a scheme: a Sentinel URL lists several hosts, which no URL parser takes.
fn check_store_url(url: &Node, findings: &mut Findings) {
    if url.text().is_some_and(|text| !text.trim().is_empty() && !text.contains(":/")) {
        findings
            .warning(url, "spoa-hub/unusable-url", "has no scheme, so the store is never reached")
            .help("write it like 'redis://store.example.com:6379'");
    }
}
