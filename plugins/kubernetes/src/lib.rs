//! Gives the Kubernetes API server's verdict on manifests, offline.
//!
//! `file` reads a file and decides whether it is a manifest. `check` takes each object through the
//! server's stages: `builtin` or `custom` for its schema, `rules` for the server's own checks, and
//! `admission` for policies.

mod admission;
mod builtin;
mod check;
pub mod codes;
mod context;
mod custom;
mod file;
mod findings;
mod metadata;
mod names;
mod rules;
mod unknown;

use vetbox_sdk::{Report, Request, Result};

/// The plugin's entry point.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    let context = context::Context::new(request)?;
    for file in request.files() {
        file::check(&context, file, report);
    }
    if report.declined().len() < request.files().len() {
        file::check_policy_files(request, report);
    }
    // An unreadable stored file fails the call, or an update would pass as a creation in silence.
    context.stored.fault().map_or(Ok(()), |fault| Err(fault.into()))
}

vetbox_sdk::export!(validate);
