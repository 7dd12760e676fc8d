//! The params of the otel plugin.

use crate::findings::Findings;
use crate::node::Node;
use crate::references::References;
use crate::shape::Shape::*;
use crate::shape::{
    ANY_TABLE, INTEGER, Key, NAME, NUMBER, Shape, TEXT, TEXTS, at_least, may, need,
};
use crate::url::Url;

const DURATION: Shape = And(&TEXT, check_duration);
const SCALAR: Shape = Either(&[TEXT, NUMBER, Bool]);
const AGGREGATION: Shape = OneOf("sum last_value histogram exp_histogram drop default");
const SEVERITY: Shape = OneOf(
    "TRACE TRACE2 TRACE3 TRACE4 DEBUG DEBUG2 DEBUG3 DEBUG4 INFO INFO2 INFO3 INFO4 \
     WARN WARN2 WARN3 WARN4 ERROR ERROR2 ERROR3 ERROR4 FATAL FATAL2 FATAL3 FATAL4",
);
const RESOURCE: Key = may("resource", Map(&SCALAR));

const KEYS: Shape = Table(&[
    need("instrumentation", INSTRUMENTATION),
    may("scopes", List(&SCOPE)),
    may("groups", List(&Table(&[need("name", NAME), need("scopes", Filled(&TEXTS))]))),
    may("tracer_pipelines", List(&TRACER_PIPELINE)),
    may("meter_pipelines", List(&METER_PIPELINE)),
    may("logger_pipelines", List(&Table(&[need("name", NAME), EXPORTER, RESOURCE]))),
    may("runtime", RUNTIME),
    RESOURCE,
]);

pub const PARAMS: Shape = And(&KEYS, check_references);

const INSTRUMENTATION: Shape = Table(&[
    need("name", NAME),
    may("config_pipeline", TEXT),
    may("groups", TEXTS),
    may("scopes", TEXTS),
    may("rate_limit", Table(&[need("count", at_least(1)), need("window", DURATION)])),
    may("debug_level", Int(0, 4)),
    may("option", OPTIONS),
]);

const OPTIONS: Shape =
    Table(&[may("disabled", Bool), may("dontlog_normal", Bool), may("hard_errors", Bool)]);

const RUNTIME: Shape = Table(&[
    may("max_in_flight_transactions", at_least(1)),
    may("correlation_handle_ttl", DURATION),
    may("shutdown_drain_timeout", DURATION),
]);

const SCOPE: Shape = Table(&[
    need("name", NAME),
    need("event", NAME),
    may("kind", OneOf("request response group")),
    may("event_condition", Table(&[may("if", TEXT), may("unless", TEXT)])),
    may("idle_timeout", DURATION),
    may("spans", List(&SPAN)),
    ATTRIBUTES,
    may("baggage", List(&ATTRIBUTE)),
    may("events", NAMES_WITH_ATTRIBUTES),
    may("status", Table(&[need("code", OneOf("ok error unset")), may("condition", TEXT)])),
    may("links", List(&Table(&[need("span", TEXT)]))),
    may("finish", List(&Table(&[need("name", TEXT)]))),
    may("inject", PROPAGATION),
    may("extract", PROPAGATION),
    may("instruments", List(&INSTRUMENT)),
    may("instrument_updates", NAMES_WITH_ATTRIBUTES),
    may("log_records", List(&LOG_RECORD)),
]);

const SPAN: Shape = Table(&[
    need("name", NAME),
    may("parent", TEXT),
    may("link", TEXTS),
    may("root", Bool),
    may("tracer_pipeline", TEXT),
]);

const ATTRIBUTE: Shape = Table(&[
    need("key", NAME),
    need("source", SCALAR),
    may("type", OneOf("string int double bool")),
    may("condition", TEXT),
]);
const ATTRIBUTES: Key = may("attributes", List(&ATTRIBUTE));
const NAMES_WITH_ATTRIBUTES: Shape = List(&Table(&[need("name", TEXT), ATTRIBUTES]));

const PROPAGATION: Shape =
    Table(&[may("prefix", TEXT), may("use_vars", Bool), may("use_headers", Bool)]);

const INSTRUMENT: Shape = Table(&[
    need("kind", OneOf("cnt_int hist_int udcnt_int gauge_int")),
    need("name", TEXT),
    need("value", SCALAR),
    may("description", TEXT),
    may("unit", TEXT),
    may("bounds", List(&NUMBER)),
    may("aggr", AGGREGATION),
    may("meter_pipeline", TEXT),
    ATTRIBUTES,
]);

const LOG_RECORD: Shape = Table(&[
    need("severity", SEVERITY),
    may("id", INTEGER),
    may("event_name", TEXT),
    may("span", TEXT),
    may("body", SCALAR),
    may("logger_pipeline", TEXT),
    ATTRIBUTES,
]);

const TRACER_PIPELINE: Shape =
    Table(&[need("name", NAME), EXPORTER, RESOURCE, may("sampler", SAMPLER)]);

const SAMPLER: Shape = And(&ANY_TABLE, check_sampler);
const SAMPLER_KIND: Key = need("kind", OneOf("always_on always_off trace_id_ratio parent_based"));
const PLAIN_SAMPLER: Shape = Table(&[SAMPLER_KIND]);
const RATIO_SAMPLER: Shape = Table(&[SAMPLER_KIND, need("ratio", Number(0.0, 1.0))]);
const PARENT_SAMPLER: Shape = Table(&[SAMPLER_KIND, need("root", SAMPLER)]);
const UNKNOWN_SAMPLER: Shape = Lenient(&[SAMPLER_KIND]);

const METER_PIPELINE: Shape = Table(&[
    need("name", NAME),
    EXPORTER,
    RESOURCE,
    may("reader", Table(&[may("interval", DURATION), may("timeout", DURATION)])),
    may("aggregations", List(&VIEW)),
]);
const VIEW: Shape = Table(&[need("instrument_name", TEXT), need("aggregation", AGGREGATION)]);

const EXPORTER: Key = need("exporter", And(&EXPORTER_KEYS, check_endpoint));
const EXPORTER_KEYS: Shape = Table(&[
    need("endpoint", TEXT),
    may("protocol", OneOf("grpc http/protobuf http/json")),
    may("compression", OneOf("none gzip zstd")),
    may("timeout", DURATION),
    may("headers", Map(&TEXT)),
    may("tls", TLS),
    may("retry", RETRY),
    may("queue", QUEUE),
]);

const TLS: Shape = Table(&[
    may("ca", TEXT),
    may("client_cert", TEXT),
    may("client_key", TEXT),
    may("server_name", TEXT),
    may("insecure_skip_verify", Bool),
]);

const RETRY: Shape = Table(&[
    may("enabled", Bool),
    may("max_attempts", at_least(1)),
    may("initial_backoff", DURATION),
    may("max_backoff", DURATION),
]);

const QUEUE: Shape = Table(&[
    may("max_size", at_least(1)),
    may("max_export_batch_size", at_least(1)),
    may("scheduled_delay", DURATION),
]);

fn check_duration(duration: &Node, findings: &mut Findings) {
    let text = duration.text().unwrap_or_default();
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if unit.len() == text.len() || !["ns", "us", "ms", "s", "m", "h"].contains(&unit) {
        findings
            .error(duration, "spoa-hub/invalid-value", "must be a duration, such as '10s'")
            .help("write digits and then one of ns, us, ms, s, m or h");
    }
}

fn check_sampler(sampler: &Node, findings: &mut Findings) {
    let shape = match sampler.text_at("kind") {
        Some("always_on" | "always_off") => PLAIN_SAMPLER,
        Some("trace_id_ratio") => RATIO_SAMPLER,
        Some("parent_based") => PARENT_SAMPLER,
        _ => UNKNOWN_SAMPLER,
    };
    shape.check(sampler, findings);
}

fn check_endpoint(exporter: &Node, findings: &mut Findings) {
    let Some(endpoint) = exporter.get("endpoint") else { return };
    let Some(text) = endpoint.text() else { return };
    let is_grpc = exporter.text_at("protocol").is_none_or(|protocol| protocol == "grpc");
    let found = match Url::parse(text) {
        Ok(url) if url.is_http() || is_grpc && url.scheme == "unix" => return,
        Ok(url) if is_grpc && url.scheme == "grpc" && !url.host.is_empty() => return,
        Ok(_) => {
            let predicate = "does not start with 'http://' or 'https://', so exports will fail";
            findings.warning(&endpoint, "spoa-hub/unusable-url", predicate)
        }
        Err(reason) => {
            let predicate = format!("must be an absolute URL, but {reason}");
            findings.error(&endpoint, "spoa-hub/invalid-url", &predicate)
        }
    };
    found.help("write it like 'http://collector.example.com:4317'");
}

fn check_references(params: &Node, findings: &mut Findings) {
    let scopes = References::named_in(params, "scopes", "scope");
    for name in params.items_at("groups").flat_map(|group| group.items_at("scopes")) {
        scopes.require(&name, findings);
    }
    let uses = |list: &'static str, key: &'static str| {
        let items = params.items_at("scopes").flat_map(move |scope| scope.items_at(list));
        items.filter_map(move |item| item.get(key))
    };
    let tracers = References::named_in(params, "tracer_pipelines", "tracer pipeline");
    uses("spans", "tracer_pipeline").for_each(|name| tracers.require(&name, findings));
    let meters = References::named_in(params, "meter_pipelines", "meter pipeline");
    uses("instruments", "meter_pipeline").for_each(|name| meters.expect(&name, findings));
    let loggers = References::named_in(params, "logger_pipelines", "logger pipeline");
    uses("log_records", "logger_pipeline").for_each(|name| loggers.expect(&name, findings));
}
