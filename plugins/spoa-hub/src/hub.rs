//! The hub's own keys, and the rules that tie its plugins together.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use crate::findings::{Findings, quoted};
use crate::node::{Node, Scope};
use crate::references::References;
use crate::shape::Shape::*;
use crate::shape::{self, ANY_TABLE, Key, NAME, Shape, TEXT, TEXTS, may, need};
use crate::{directives, params, stray_keys};

const COUNT: Shape = Int(0, u64::MAX);
const POSITIVE: Shape = Int(1, u64::MAX);
/// The ceiling of an adaptive plugin that sets no `max_concurrency`.
const ADAPTIVE_CEILING: i128 = 64;
/// Linux's `sun_path`, less its terminator.
const LONGEST_SOCKET_PATH: usize = 107;

pub const TOP_KEYS: &[Key] = &[
    need("plugin_dir", NAME),
    need("listeners", Filled(&List(&And(&LISTENER, check_listener)))),
    need("plugins", Filled(&List(&ANY_TABLE))),
    may("default_timeout_ms", POSITIVE),
    may("log_level", TEXT),
    may("metrics_addr", And(&TEXT, check_metrics_address)),
    may("worker_threads", POSITIVE),
    may("max_connections", And(&COUNT, check_max_connections)),
    may("blocking_thread_keep_alive_secs", COUNT),
    may("max_blocking_threads", POSITIVE),
    may("reload_drain_timeout_ms", COUNT),
];

const LISTENER: Shape = Lenient(&[need("type", OneOf("unix tcp")), need("address", NAME)]);

pub const ENTRY_KEYS: &[Key] = &[
    need("name", TEXT),
    need("library", NAME),
    need("messages", TEXTS),
    may("depends_on", TEXTS),
    may("timeout_ms", POSITIVE),
    may("max_concurrency", POSITIVE),
    may("max_queue", COUNT),
    may("queue_timeout_ms", POSITIVE),
    may("adaptive_concurrency", Bool),
    may("params", ANY_TABLE),
];

pub fn check(root: &Node, findings: &mut Findings) {
    shape::check_table(root, TOP_KEYS, stray_keys::check_in_file, findings);
    let entries: Vec<Node> =
        root.items_at("plugins").filter(|entry| entry.value().is_table()).map(named).collect();
    for entry in &entries {
        check_entry(entry, findings);
    }
    check_dependencies(&entries, findings);
    check_thread_budget(root, &entries, findings);

    // A `[plugins]` table has been refused above, but its author wants to hear of the rest too.
    if let Some(params) = root.get("plugins").and_then(|plugins| plugins.get("params")) {
        directives::check(&params.in_scope(Scope::Params), findings);
    }
}

fn named(entry: Node<'_>) -> Node<'_> {
    entry.text_at("name").map(|name| entry.owned_by("plugin", name)).unwrap_or(entry)
}

fn check_entry(entry: &Node, findings: &mut Findings) {
    let plugin = params::recognise(entry.text_at("library"), entry.text_at("name"));
    let undeclared = |table: &Node, stray: &Node, _: &[Key], findings: &mut Findings| {
        stray_keys::check_in_plugin(plugin, table, stray, findings);
    };
    shape::check_table(entry, ENTRY_KEYS, undeclared, findings);
    if let Some(timeout) = entry.get("queue_timeout_ms")
        && timeout.integer().is_some_and(|milliseconds| milliseconds > 0)
        && entry.get("max_queue").is_none_or(|queue| queue.integer() == Some(0))
    {
        findings
            .warning(&timeout, "spoa-hub/no-effect", "has no effect without a queue")
            .help("set 'max_queue' above 0, or remove it");
    }
    match plugin {
        Some(plugin) => plugin.check(entry, findings),
        None => params::report_unknown(entry, findings),
    }
}

fn check_listener(listener: &Node, findings: &mut Findings) {
    let Some(address) = listener.get("address") else { return };
    let Some(text) = address.text().filter(|text| !text.is_empty()) else { return };
    let has_port = |(host, port): (&str, &str)| {
        !host.is_empty() && !host.contains(['/', ' ']) && port.parse::<u16>().is_ok()
    };
    let predicate = match listener.text_at("type") {
        Some("tcp") if !text.rsplit_once(':').is_some_and(has_port) => {
            "must be a host and a port, such as '127.0.0.1:12345'".into()
        }
        Some("unix") if text.len() > LONGEST_SOCKET_PATH => {
            format!("must have at most {LONGEST_SOCKET_PATH} bytes to name a Unix socket")
        }
        _ => return,
    };
    findings.error(&address, "spoa-hub/invalid-address", &predicate);
}

fn check_metrics_address(address: &Node, findings: &mut Findings) {
    if address.text().is_some_and(|text| text.parse::<SocketAddr>().is_err()) {
        findings
            .error(address, "spoa-hub/invalid-address", "must be an IP address and a port")
            .help("write it like '127.0.0.1:9095' or '[::]:9095', without a host name");
    }
}

fn check_max_connections(limit: &Node, findings: &mut Findings) {
    if limit.integer() == Some(0) {
        findings
            .warning(limit, "spoa-hub/no-connections", "is 0, which admits no connection")
            .help("remove the key for no limit");
    }
}

fn check_dependencies(entries: &[Node], findings: &mut Findings) {
    let mut index_of: BTreeMap<&str, usize> = BTreeMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some(name) = entry.get("name") else { continue };
        if name.text().is_some_and(|text| *index_of.entry(text).or_insert(index) != index) {
            findings
                .error(&name, "spoa-hub/duplicate-name", "is taken by an earlier plugin")
                .help("give each [[plugins]] entry a name of its own");
        }
    }
    let declared = References::new("plugin", index_of.keys().copied());
    let mut edges: Vec<Vec<(Node, usize)>> = vec![Vec::new(); entries.len()];
    for (entry, edges) in entries.iter().zip(&mut edges) {
        for dependency in entry.items_at("depends_on") {
            match dependency.text().and_then(|name| index_of.get(name)) {
                Some(&target) => edges.push((dependency, target)),
                None => declared.require(&dependency, findings),
            }
        }
    }
    check_cycles(&edges, findings);
}

/// Reports each dependency that closes a cycle. The walk keeps its own stack, as chains may be long.
fn check_cycles(edges: &[Vec<(Node, usize)>], findings: &mut Findings) {
    let mut remaining: Vec<_> = edges.iter().map(|edges| edges.iter()).collect();
    let mut on_stack = vec![false; edges.len()];
    for start in 0..edges.len() {
        let mut stack = vec![start];
        while let Some(&current) = stack.last() {
            on_stack[current] = true;
            match remaining[current].next() {
                Some((dependency, target)) if on_stack[*target] => {
                    let name = quoted(dependency.text().unwrap_or_default());
                    let predicate = match *target == current {
                        true => "names the plugin itself".into(),
                        false => format!("names {name}, which in turn depends on this plugin"),
                    };
                    findings.error(dependency, "spoa-hub/dependency-cycle", &predicate);
                }
                Some((_, target)) => stack.push(*target),
                None => {
                    on_stack[current] = false;
                    stack.pop();
                }
            }
        }
    }
}

fn check_thread_budget(root: &Node, entries: &[Node], findings: &mut Findings) {
    let Some(budget) = root.get("max_blocking_threads") else { return };
    // The default ceiling is the CPU count of the HAProxy node, of which only "at least 1" is known.
    let ceiling = |entry: &Node| match entry.flag_at("adaptive_concurrency") {
        Some(true) => entry.integer_at("max_concurrency").unwrap_or(ADAPTIVE_CEILING),
        _ => entry.integer_at("max_concurrency").unwrap_or(1),
    };
    let needed = entries.iter().map(ceiling).fold(0, i128::saturating_add);
    if budget.integer().is_some_and(|threads| (1..needed).contains(&threads)) {
        let predicate =
            format!("is below the plugins' concurrency, which adds up to {needed} or more");
        findings
            .error(&budget, "spoa-hub/too-few-threads", &predicate)
            .help("raise it, remove it, or lower the plugins' 'max_concurrency'");
    }
}
