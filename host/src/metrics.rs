//! The server's Prometheus metrics.

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::budget::Budget;
use crate::sandbox::Usage;

type Labels<const N: usize> = [(&'static str, String); N];
type PluginHistogram = Family<Labels<1>, Histogram, fn() -> Histogram>;

pub struct Metrics {
    registry: Registry,
    budget: Arc<Budget>,
    requests: Family<Labels<1>, Counter>,
    request_seconds: Histogram,
    calls: Family<Labels<2>, Counter>,
    call_seconds: PluginHistogram,
    fuel: PluginHistogram,
    memory: PluginHistogram,
    cache: Family<Labels<2>, Counter>,
    reloads: Family<Labels<1>, Counter>,
    loaded: Family<Labels<1>, Gauge>,
    memory_in_use: Family<Labels<1>, Gauge>,
    pub connections: Gauge,
}

fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.0001, 4.0, 10))
}

impl Metrics {
    pub fn new(budget: Arc<Budget>) -> Self {
        let mut registry = Registry::with_prefix("vetbox");
        macro_rules! register {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, metric.clone());
                metric
            }};
        }
        register!("memory_budget_bytes", "The memory budget", <Gauge>::default())
            .set(budget.total as i64);
        let fuel = || Histogram::new(exponential_buckets(1e4, 10.0, 8));
        let memory = || Histogram::new(exponential_buckets(f64::from(1 << 20), 2.0, 9));
        type Counters<const N: usize> = Family<Labels<N>, Counter>;
        type Gauges = Family<Labels<1>, Gauge>;
        Self {
            requests: register!("requests", "Requests, by outcome", Counters::default()),
            request_seconds: register!(
                "request_duration_seconds",
                "From a request's first byte to its reply",
                seconds()
            ),
            calls: register!(
                "plugin_calls",
                "Answers of each plugin, cached or not, by outcome",
                Counters::default()
            ),
            call_seconds: register!(
                "plugin_duration_seconds",
                "Time that a call ran",
                PluginHistogram::new_with_constructor(seconds)
            ),
            fuel: register!(
                "plugin_fuel",
                "Fuel that a call burnt",
                PluginHistogram::new_with_constructor(fuel)
            ),
            memory: register!(
                "plugin_memory_bytes",
                "Memory that a call reached",
                PluginHistogram::new_with_constructor(memory)
            ),
            cache: register!(
                "cache_lookups",
                "Looks into the verdict cache, by result",
                Counters::default()
            ),
            reloads: register!("reloads", "Reloads, by result", Counters::default()),
            loaded: register!(
                "plugin_loaded",
                "1 if the plugin can be called, 0 if it failed to load",
                Gauges::default()
            ),
            memory_in_use: register!(
                "memory_in_use_bytes",
                "What is drawn from each share of the budget",
                Gauges::default()
            ),
            connections: register!("connections", "Open connections", <Gauge>::default()),
            registry,
            budget,
        }
    }

    pub fn request(&self, outcome: &str, took: Duration) {
        self.requests.get_or_create(&[("outcome", outcome.to_owned())]).inc();
        self.request_seconds.observe(took.as_secs_f64());
    }

    pub fn answer(&self, plugin: &str, outcome: &str) {
        self.calls
            .get_or_create(&[("plugin", plugin.to_owned()), ("outcome", outcome.to_owned())])
            .inc();
    }

    pub fn call(&self, plugin: &str, usage: Usage, took: Duration) {
        let labels = [("plugin", plugin.to_owned())];
        self.call_seconds.get_or_create(&labels).observe(took.as_secs_f64());
        self.fuel.get_or_create(&labels).observe(usage.fuel as f64);
        self.memory.get_or_create(&labels).observe(usage.memory as f64);
    }

    pub fn cache_lookup(&self, plugin: &str, result: &str) {
        self.cache
            .get_or_create(&[("plugin", plugin.to_owned()), ("result", result.to_owned())])
            .inc();
    }

    pub fn reload(&self, succeeded: bool) {
        self.reloads
            .get_or_create(&[("result", if succeeded { "success" } else { "failure" }.to_owned())])
            .inc();
    }

    pub fn plugins<'a>(&self, plugins: impl Iterator<Item = (&'a str, bool)>) {
        self.loaded.clear();
        for (name, loaded) in plugins {
            self.loaded.get_or_create(&[("plugin", name.to_owned())]).set(loaded.into());
        }
    }

    /// In the OpenMetrics text format.
    pub fn render(&self) -> String {
        let Budget { resident, frames, guests, .. } = &*self.budget;
        for (share, pool) in [("resident", resident), ("frames", frames), ("guests", guests)] {
            self.memory_in_use
                .get_or_create(&[("share", share.to_owned())])
                .set(pool.held() as i64);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .expect("writing to a string succeeds");
        text
    }
}
