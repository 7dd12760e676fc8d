//! Checks the TOML file of haproxy-spoa-hub.
//!
//! What stops the hub or makes it drop a plugin is an error. What loads and fails later, or is
//! ignored because it stands in the wrong place, is a warning.

mod directives;
mod escapes;
mod findings;
mod hub;
mod json_schema;
mod node;
mod params;
mod references;
mod secrets;
mod shape;
mod stray_keys;
mod syntax;
mod url;

use vetbox_sdk::{Report, Request, Result};

use crate::findings::Findings;
use crate::node::Node;

/// The plugin's entry point.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    for file in request.files() {
        let mut findings = Findings::new(request, file, report);
        if let Some(document) = syntax::parse(&mut findings) {
            hub::check(&Node::root(&document), &mut findings);
        }
    }
    Ok(())
}

vetbox_sdk::export!(validate);
