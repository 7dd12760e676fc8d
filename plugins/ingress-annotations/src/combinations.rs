//! Faults that lie in several annotations together, or in an annotation and the rules.

use vetbox_manifest::{SourceMap, quote};
use vetbox_sdk::Report;

use crate::grammar::{group_problem, listed, uses_group};
use crate::ingress::Ingress;
use crate::rules::Rule;
use crate::table::{DIALECTS, FEATURES, HAPROXY_INGRESS, HAPROXYTECH, NGINX, REDIRECT_CODES};

pub fn check(ingress: &Ingress, report: &mut Report) {
    mixed_dialects(ingress, report);
    passthrough(ingress, report);
    haproxytech(ingress, report);
    haproxy_ingress_cookie(ingress, report);
    haproxy_ingress_paths(ingress, report);
    nginx(ingress, report);
}

/// HAPTIC looks only at which keys are there, so equal and empty values collide too.
fn mixed_dialects(ingress: &Ingress, report: &mut Report) {
    let all = &ingress.annotations;
    if all.iter().all(|annotation| annotation.dialect == all[0].dialect) {
        return;
    }
    let known: Vec<_> = (all.iter())
        .filter(|it| it.row.is_some() || listed(DIALECTS[it.dialect].without_effect, it.name))
        .collect();
    for feature in FEATURES {
        let mut members = known.iter().filter(|it| feature.covers(it.dialect, it.name));
        let Some(first) = members.next() else { continue };
        let mut seen = vec![first.dialect];
        for later in members {
            if !seen.contains(&later.dialect) {
                seen.push(later.dialect);
                let problem = format!(
                    "configures {}, and so does '{}'",
                    feature.name,
                    first.entry.key.as_str()
                );
                ingress
                    .report(report, Rule::MixedDialects, later, &problem)
                    .help("set each feature under one prefix only, even if the values agree");
            }
        }
    }
}

/// Passed-through traffic is never decrypted, so the guards that read requests do not run.
fn passthrough(ingress: &Ingress, report: &mut Report) {
    const GUARDS: &str = "auth-url auth-secret oauth waf modsecurity-snippet";
    if (0..DIALECTS.len()).any(|dialect| ingress.value(dialect, "ssl-passthrough") == "true") {
        let set = ingress.annotations.iter().filter(|it| it.row.is_some() && it.is_set());
        for guard in set.filter(|it| listed(GUARDS, it.name)) {
            ingress
                .report(
                    report,
                    Rule::Inactive,
                    guard,
                    "guards no TLS traffic beside 'ssl-passthrough'",
                )
                .help("keep one of the two");
        }
    }
}

fn haproxytech(ingress: &Ingress, report: &mut Report) {
    let value = |name: &str| ingress.value(HAPROXYTECH, name);
    if let Some(credentials) = ingress.get(HAPROXYTECH, "cors-allow-credentials")
        && credentials.value() == "true"
        && value("cors-enable") == "true"
        && matches!(value("cors-allow-origin"), "" | "*")
    {
        ingress
            .report(report, Rule::Conflict, &credentials, "is refused while any origin is allowed")
            .help("set 'cors-allow-origin' to a regex for the trusted origins");
    }
    // Only with a port is the code known to reach HAProxy as it is.
    if let Some(code) = ingress.get(HAPROXYTECH, "ssl-redirect-code")
        && code.is_text()
        && !listed(REDIRECT_CODES, code.value())
        && value("ssl-redirect") == "true"
        && !value("ssl-redirect-port").is_empty()
    {
        ingress
            .report(
                report,
                Rule::HaproxyRejects,
                &code,
                "is not a status that HAProxy redirects with",
            )
            .help(format!("use one of {REDIRECT_CODES}"));
    }
}

fn haproxy_ingress_cookie(ingress: &Ingress, report: &mut Report) {
    let value = |name: &str| ingress.value(HAPROXY_INGRESS, name);
    if let Some(algorithm) = ingress.get(HAPROXY_INGRESS, "balance-algorithm")
        && algorithm.value() == "hdr"
    {
        ingress
            .report(report, Rule::DoubtfulValue, &algorithm, "is 'hdr', but can name no header")
            .help("use 'haproxy.org/load-balance: hdr(name)'");
    }
    let strategy = Some(value("session-cookie-strategy")).filter(|it| !it.is_empty());
    let strategy = strategy.unwrap_or("insert");
    if value("affinity") != "cookie" || !listed("insert rewrite prefix", strategy) {
        return;
    }
    let clashes = |word: &&str| match *word {
        "insert" | "rewrite" | "prefix" => *word != strategy,
        "indirect" | "preserve" => strategy == "rewrite",
        _ => false,
    };
    let keyword = value("session-cookie-keywords").split(' ').find(clashes);
    let preserve = Some("preserve").filter(|_| value("session-cookie-preserve") == "true");
    for (name, word) in [
        ("session-cookie-keywords", keyword),
        ("session-cookie-preserve", preserve.filter(clashes)),
    ] {
        if let (Some(annotation), Some(word)) = (ingress.get(HAPROXY_INGRESS, name), word) {
            let problem =
                format!("adds '{word}', which does not go with the strategy '{strategy}'");
            ingress
                .report(report, Rule::HaproxyRejects, &annotation, &problem)
                .help("remove it, or change 'session-cookie-strategy'");
        }
    }
}

fn haproxy_ingress_paths(ingress: &Ingress, report: &mut Report) {
    let value = |name: &str| ingress.value(HAPROXY_INGRESS, name);
    if let Some(oauth) = ingress.get(HAPROXY_INGRESS, "oauth")
        && value("auth-url").is_empty()
    {
        let prefix = match value("oauth-uri-prefix") {
            "" => "/oauth2",
            "/" => "/",
            prefix => prefix.strip_suffix('/').unwrap_or(prefix),
        };
        if !ingress.paths().any(|path| path["path"].text() == prefix) {
            let problem = format!("is refused without the path {}", quote(prefix));
            ingress
                .report(report, Rule::MissingRequirement, &oauth, &problem)
                .help("add that path, with oauth2-proxy's Service as its backend");
        }
    }
    if value("path-type") != "regex" {
        return;
    }
    for path in ingress.paths().filter(|it| it["pathType"].text() == "ImplementationSpecific") {
        let pattern = path["path"].text();
        if let Some(problem) = group_problem(pattern) {
            let span = SourceMap::new(ingress.file.text(), &path["path"]).span(0..pattern.len());
            let message =
                format!("regex path {} of {} {problem}", quote(pattern), ingress.object.title());
            ingress.add(report, Rule::InvalidValue, span, message).help("correct the regex");
        }
    }
}

fn nginx(ingress: &Ingress, report: &mut Report) {
    let value = |name: &str| ingress.value(NGINX, name);
    let mut flag = |name: &str, rule: Rule, problem: &str, help: &str| {
        if let Some(annotation) = ingress.get(NGINX, name) {
            ingress.report(report, rule, &annotation, problem).help(help);
        }
    };
    let timeouts = ["proxy-read-timeout", "proxy-send-timeout"];
    if let [Ok(read), Ok(send)] = timeouts.map(|name| value(name).parse::<u64>())
        && read != send
    {
        let (smaller, larger) =
            (timeouts[usize::from(send < read)], timeouts[usize::from(read < send)]);
        let problem = format!("has no effect beside the larger '{larger}'");
        flag(smaller, Rule::Inactive, &problem, "HAProxy has one server timeout; set one value");
    }
    // A list with an IPv6 entry takes another way into the config, where the bar does no harm.
    let allowed = value("whitelist-source-range");
    if value("satisfy") == "any"
        && value("auth-type") == "basic"
        && value("auth-realm").contains('|')
        && !allowed.is_empty()
        && !allowed.contains(':')
    {
        flag("auth-realm", Rule::Conflict, "must not contain '|' with 'satisfy: any'", "remove it");
    }
    if value("proxy-redirect-from") == "default" {
        let help = "write the text to replace, and set 'proxy-redirect-to'";
        flag("proxy-redirect-from", Rule::IgnoredValue, "is 'default', which HAPTIC ignores", help);
    }
    if uses_group(value("rewrite-target"), '$')
        && !ingress.paths().any(|path| path["path"].text().contains('('))
    {
        let help = "capture part of the path, as in '/app/(.*)'";
        flag("rewrite-target", Rule::IgnoredValue, "refers to a group, but no path has one", help);
    }
}
