//! Text that goes into `haproxy.cfg` as it is, and that only `haproxy -c` would check.

use vetbox_sdk::suggest;

use super::text::{self, made_of};
use super::{Faults, choices, entries, listed};
use crate::rules::Rule;

/// The first words of the directives of `defaults`, `frontend` and `backend` sections.
const PROXY_KEYWORDS: &str = "acl backlog balance bind capture clitcpka-cnt clitcpka-idle \
    clitcpka-intvl compression cookie crt declare default default-server default_backend \
    description disabled dispatch dynamic-cookie-key email-alert enabled error-log-format errorfile \
    errorfiles errorloc errorloc302 errorloc303 external-check filter force-persist fullconn guid \
    hash-balance-factor hash-preserve-affinity hash-type http-after-response http-check http-error \
    http-request http-response http-reuse http-send-name-header id ignore-persist \
    load-server-state-from-file log log-format log-format-sd log-steps log-tag \
    max-keep-alive-queue max-session-srv-conns maxconn mode monitor monitor-uri no option persist \
    quic-initial rate-limit redirect retries retry-on server server-state-file-name \
    server-template source srvtcpka-cnt srvtcpka-idle srvtcpka-intvl ssl-f-use stats stick \
    stick-table tcp-check tcp-request tcp-response timeout transparent unique-id-format \
    unique-id-header use-fcgi-app use-server use_backend";
const SECTIONS: &str = "global defaults frontend backend listen userlist peers resolvers cache \
                        mailers ring http-errors fcgi-app log-forward crt-store program traces";
const NGINX_HELP: &str = "rewrite it as HAProxy directives";

/// The lines that stay in the section, each with its first word.
fn directives(value: &str) -> impl Iterator<Item = (&str, &str)> {
    entries(value, '\n')
        .filter(|line| !line.starts_with(['#', '.']))
        .map(|line| (line.split([' ', '\t']).next().unwrap_or(line), line))
        .take_while(|(word, _)| !listed(SECTIONS, word))
}

fn looks_like_nginx(line: &str) -> bool {
    line.ends_with([';', '{']) || line == "}"
}

pub fn proxy_section(value: &str, out: &mut Faults) {
    let unknown = directives(value).filter(|(word, _)| !listed(PROXY_KEYWORDS, word));
    // One nginx block is one mistake, and suggestions are costly.
    for (word, line) in unknown.take(20) {
        if looks_like_nginx(line) {
            return out.add(Rule::HaproxyRejects, line, "is nginx syntax", NGINX_HELP);
        }
        // A word far from every keyword may belong to a newer HAProxy.
        let (rule, help) = match suggest::did_you_mean(word, PROXY_KEYWORDS.split(' ')) {
            Some(help) => (Rule::HaproxyRejects, help),
            None => (Rule::DoubtfulValue, "try it with 'haproxy -c'".to_owned()),
        };
        out.add(rule, word, "is not a known HAProxy directive", &help);
    }
}

pub fn global_section(value: &str, out: &mut Faults) {
    let is_nginx = |word: &str, line: &str| looks_like_nginx(line) && word.contains('_');
    if let Some((_, line)) = directives(value).find(|(word, line)| is_nginx(word, line)) {
        out.add(Rule::HaproxyRejects, line, "is nginx syntax", NGINX_HELP);
    }
}

pub fn server_protocol(value: &str, out: &mut Faults) {
    if text::token(value, out) && !listed("h1 h2", value) {
        let exists = listed("fcgi quic spop", value);
        let rule = if exists { Rule::DoubtfulValue } else { Rule::HaproxyRejects };
        out.add(rule, value, "is not a protocol for an HTTP backend", "use 'h1' or 'h2'");
    }
}

pub fn http_check(value: &str, out: &mut Faults) {
    if !text::line(value, out) || value.contains(['\\', '#']) {
        return;
    }
    let help = "write a path, or a method, a path and an optional HTTP version";
    let open_quote = value.chars().fold(None, |open, c| match open {
        None if c == '"' || c == '\'' => Some(c),
        _ => open.filter(|&quote| quote != c),
    });
    // Recent versions of HAProxy take a host as the fourth word.
    let words = value.split_whitespace().count();
    if open_quote.is_some() {
        out.add(Rule::HaproxyRejects, value, "has a quote that is never closed", help);
    } else if words > 4 && !value.contains(['"', '\'']) {
        out.add(Rule::HaproxyRejects, value, "has too many words", help);
    } else if !value.split_whitespace().take(2).any(|word| word.contains(['/', '*'])) {
        out.add(Rule::DoubtfulValue, value, "has no path", help);
    }
}

pub fn cookie_keywords(value: &str, out: &mut Faults) {
    const ALONE: &str =
        "rewrite insert prefix indirect nocache postonly preserve httponly secure dynamic";
    const WITH_ARGUMENT: &str = "domain maxidle maxlife attr";
    if !text::without(value, "'\"#\\", out) {
        return;
    }
    let mut words = entries(value, ' ');
    while let Some(word) = words.next() {
        if listed(ALONE, word) {
            continue;
        }
        if !listed(WITH_ARGUMENT, word) {
            let help = choices(word, &format!("{ALONE} {WITH_ARGUMENT}"));
            return out.add(Rule::HaproxyRejects, word, "is not a cookie keyword", &help);
        }
        match (word, words.next()) {
            (_, None) => out.add(Rule::HaproxyRejects, word, "lacks its argument", "add one"),
            ("domain", Some(domain)) => cookie_domain(domain, out),
            ("attr", Some(attribute)) => cookie_path(attribute, out),
            (_, Some(time)) if !time.starts_with(|c: char| c.is_ascii_digit()) => {
                out.add(Rule::HaproxyRejects, time, "is not a duration", "write one such as '30m'");
            }
            _ => {}
        }
    }
}

pub fn cookie_domain(value: &str, out: &mut Faults) {
    if text::token(value, out) && !made_of(value, "._-") {
        let help = "write a name such as '.example.com', which covers its subdomains";
        out.add(Rule::HaproxyRejects, value, "is not a cookie domain", help);
    }
}

pub fn cookie_path(value: &str, out: &mut Faults) {
    if text::token(value, out) && value.contains(';') {
        out.add(Rule::HaproxyRejects, value, "must not contain ';'", "give one attribute only");
    }
}
