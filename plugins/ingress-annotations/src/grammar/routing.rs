//! Path rewrites, load balancing and retries.

use super::text::{self, made_of};
use super::{Faults, choices, entries, listed, regex};
use crate::rules::Rule;

pub fn path_rewrite(value: &str, out: &mut Faults) {
    // Quotes and escaped spaces move the word boundaries in HAProxy's own reading of the line.
    if !text::line(value, out) || value.contains(['"', '\'']) || value.contains("\\ ") {
        return;
    }
    let Some((pattern, replacement)) = value.split_once(' ') else { return };
    regex::compiled(pattern, out);
    // A plain prefix strip goes into a map, where a space does no harm to the config.
    let may_be_mapped =
        pattern.starts_with('^') && pattern.trim_end_matches(['$', ')']).ends_with(".*");
    if has_surplus_word(replacement) {
        let rule = if may_be_mapped { Rule::DoubtfulValue } else { Rule::HaproxyRejects };
        out.add(rule, value, "has more than two words", "write '<regex> <replacement>'");
    } else if uses_group(replacement, '$') {
        let problem = "is taken literally";
        out.add(Rule::IgnoredValue, replacement, problem, "refer to groups as \\1 to \\9");
    }
}

fn has_surplus_word(replacement: &str) -> bool {
    let second = replacement.split_whitespace().nth(1);
    second.is_some_and(|word| !listed("if unless", word) && !word.starts_with('#'))
}

/// Whether `text` has `sign` followed by a group's number.
pub fn uses_group(text: &str, sign: char) -> bool {
    text.split(sign).skip(1).any(|after| after.starts_with(|c| matches!(c, '1'..='9')))
}

pub fn rewrite_target(value: &str, out: &mut Faults) {
    if !text::line(value, out) {
        return;
    }
    if uses_group(value, '$') && has_surplus_word(value) && !value.contains(['"', '\'', '\\']) {
        out.add(Rule::HaproxyRejects, value, "has a space", "write it as '%%20'");
    } else if value.split('$').skip(1).any(|after| after.starts_with(char::is_alphabetic)) {
        let problem = "has an nginx variable, which HAPTIC does not expand";
        out.add(Rule::IgnoredValue, value, problem, "use only $1 to $9");
    }
}

pub fn balance(value: &str, out: &mut Faults) {
    const PLAIN: &str = "roundrobin static-rr leastconn first source random uri rdp-cookie";
    if listed(PLAIN, value) {
        return;
    }
    if !["uri", "url_param", "hdr", "rdp-cookie"].iter().any(|start| value.starts_with(start)) {
        let help = choices(value, &format!("{PLAIN} hdr(name)"));
        return out.add(Rule::InvalidValue, value, "is not a balancing algorithm", &help);
    }
    let has_argument = |name: &str| {
        let rest = value.strip_prefix(name).and_then(|rest| rest.strip_prefix('('));
        rest.and_then(|rest| rest.find(')')).is_some_and(|length| length > 0)
    };
    if text::token(value, out) && !has_argument("hdr") && !has_argument("rdp-cookie") {
        // HAPTIC advertises `url_param(name)`, which HAProxy takes only if the chart rewrites it.
        let advertised = has_argument("url_param");
        let rule = if advertised { Rule::DoubtfulValue } else { Rule::HaproxyRejects };
        let help = "write 'uri', 'hdr(name)' or 'rdp-cookie(name)'";
        out.add(rule, value, "is not a form that HAProxy's 'balance' takes", help);
    }
}

pub fn hash_key(value: &str, out: &mut Faults) {
    const USUAL_FETCHES: &str = "src dst url path pathq base base32 query method url_param urlp \
                                 hdr cook cookie var ssl_fc_sni ssl_fc_session_id ssl_c_s_dn";
    const HELP: &str = "use $request_uri, $remote_addr, $cookie_NAME, $http_NAME, $arg_NAME or an \
                        HAProxy fetch";
    if !text::line(value, out) || listed("$request_uri $remote_addr", value) {
        return;
    }
    if let Some(name) = ["$cookie_", "$http_", "$arg_"].iter().find_map(|s| value.strip_prefix(s)) {
        if !made_of(name, "_-.") {
            out.add(Rule::DoubtfulValue, value, "is not one variable", HELP);
        }
        return;
    }
    if value.starts_with('$') {
        return out.add(Rule::InvalidValue, value, "is not a variable that HAPTIC knows", HELP);
    }
    let fetch = value.trim().split(['(', ',']).next().unwrap_or(value);
    let unclosed = value.contains('(') && !value.contains(')');
    if (!made_of(fetch, "_-.+") || unclosed) && !value.contains(['"', '\'']) {
        out.add(Rule::HaproxyRejects, value, "is not an HAProxy fetch", HELP);
    } else if !listed(USUAL_FETCHES, fetch) && !fetch.starts_with("req.") {
        out.add(Rule::DoubtfulValue, value, "is passed to HAProxy as a fetch, unchecked", HELP);
    }
}

pub fn retry_conditions(value: &str, out: &mut Faults) {
    const WORDS: &str = "error timeout invalid_header off";
    // 421 and 429 need a recent HAProxy, as HAPTIC ships.
    const RETRIABLE: &str = "401 403 404 408 421 425 429 500 501 502 503 504";
    let off = entries(value, ' ').any(|word| word == "off");
    for word in entries(value, ' ').filter(|word| !listed(WORDS, word)) {
        match word.strip_prefix("http_").map(str::as_bytes) {
            Some([b'1'..=b'5', b'0'..=b'9', b'0'..=b'9']) => {
                if !off && !listed(RETRIABLE, &word[5..]) {
                    let problem = "is not a status that HAProxy can retry on";
                    let help = format!("use one of {RETRIABLE}");
                    out.add(Rule::HaproxyRejects, word, problem, &help);
                }
            }
            Some(_) => {
                let help = "write 'http_' and a status, and separate conditions with spaces";
                out.add(Rule::InvalidValue, word, "has no status from 100 to 599", help);
            }
            None => {
                let help =
                    "use error, timeout, invalid_header, http_NNN or off, with spaces between";
                out.add(Rule::IgnoredValue, word, "is not a known condition, and is ignored", help);
            }
        }
    }
}
