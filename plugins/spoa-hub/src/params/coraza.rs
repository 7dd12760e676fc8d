//! The params of the coraza plugin.

use crate::directives;
use crate::findings::Findings;
use crate::node::Node;
use crate::shape::Shape::*;
use crate::shape::{Key, Shape, may};

const MAX_APPLICATIONS: usize = 4096;
const LONGEST_NAME: usize = 512;

const BODY_LIMIT: Shape = Int(0, 1 << 30);
const DIRECTIVES: Key = may("directives", Text(0, 4 << 20));
const DIRECTIVES_FILE: Key = may("directives_file", Text(0, 4096));
const REQUEST_LIMIT: Key = may("request_body_limit", BODY_LIMIT);
const MEMORY_LIMIT: Key = may("request_body_in_memory_limit", BODY_LIMIT);
const RESPONSE_LIMIT: Key = may("response_body_limit", BODY_LIMIT);

const APPLICATION: Shape =
    Table(&[DIRECTIVES, DIRECTIVES_FILE, REQUEST_LIMIT, MEMORY_LIMIT, RESPONSE_LIMIT]);

const KEYS: Shape = Table(&[
    DIRECTIVES,
    DIRECTIVES_FILE,
    REQUEST_LIMIT,
    MEMORY_LIMIT,
    RESPONSE_LIMIT,
    may("default_waf", Bool),
    may("response_check", Bool),
    may("detect_only", Bool),
    may("rule_match_log", Bool),
    may("expose_matched_data", Bool),
    may("transaction_ttl_ms", Int(1, 86_400_000)),
    may("max_cached_transactions", Int(1, 1_000_000)),
    may("matched_data_log", OneOf("none hash truncate")),
    may("matched_data_max_bytes", Int(0, 4096)),
    may("rule_watch_interval_ms", Int(0, 3_600_000)),
    may("applications", And(&Named("application", &APPLICATION), check_names)),
]);

pub const PARAMS: Shape = And(&KEYS, directives::check);

fn check_names(applications: &Node, findings: &mut Findings) {
    let mut count = 0;
    for application in applications.entries() {
        count += 1;
        if !(1..=LONGEST_NAME).contains(&application.key().chars().count()) {
            let named = application.owned_by("application", application.key());
            let predicate = format!("must have a name of 1 to {LONGEST_NAME} characters");
            findings.error(&named, "spoa-hub/invalid-value", &predicate);
        }
    }
    if count > MAX_APPLICATIONS {
        let predicate = format!("has {count} entries, and the plugin takes {MAX_APPLICATIONS}");
        findings.error(applications, "spoa-hub/invalid-value", &predicate);
    }
}
