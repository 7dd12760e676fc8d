//! Checks HAProxy map files.
//!
//! What HAProxy refuses to load is an error, and what it loads is at most a warning. Keys and values
//! may both be secrets, so no finding quotes either or lets its line be shown.

mod findings;
mod keys;
mod lines;
mod pcre;
mod settings;
mod values;

use std::collections::HashMap;

use vetbox_sdk::{Report, Request, Result};

use crate::findings::Findings;
use crate::keys::Key;
use crate::lines::Entry;
use crate::settings::{MatchType, Settings};

/// The plugin's entry point.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    let settings: Settings = request.settings()?;
    for file in request.files() {
        if is_source_map(file.text()) {
            report.decline(file);
            continue;
        }
        let (match_type, value_type) = settings.types_of(file.path());
        let findings = &mut Findings { file, report };
        let mut seen = HashMap::new();
        for line in lines::split(file.text()) {
            line.check(settings.buffer_size, findings);
            for entry in line.entries(settings.buffer_size) {
                check_key(&entry, match_type, &mut seen, findings);
                values::check(&entry, value_type, findings);
            }
        }
    }
    Ok(())
}

vetbox_sdk::export!(validate);

/// JavaScript and CSS tools write JSON files with the same extension.
fn is_source_map(text: &str) -> bool {
    text.starts_with('{') && text.contains("\"version\"") && text.contains("\"mappings\"")
}

/// Checks that the key loads and is new. `seen` holds the line that each key was first on.
fn check_key<'a>(
    entry: &Entry<'a>,
    match_type: MatchType,
    seen: &mut HashMap<Key<'a>, usize>,
    findings: &mut Findings,
) {
    let Some(key) = keys::parse(entry, match_type, findings) else { return };
    let first = *seen.entry(key).or_insert(entry.line);
    if first != entry.line && !entry.looks_like_comment() {
        let message = format!("this key repeats that of line {first}, so it never matches");
        findings
            .warning(entry.key.span(), "haproxy-map/duplicate-key", message)
            .help("remove one of the two lines");
    }
}
