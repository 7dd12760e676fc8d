//! Checks JSON, YAML and TOML files against a JSON Schema.
//!
//! A fault in a file is a finding. A fault in the settings or a schema fails the call, because the
//! file may well be right and has not been checked.

mod alternatives;
#[cfg(target_arch = "wasm32")]
mod entropy;
mod explain;
mod schema;
mod settings;
mod sources;
mod syntax;
mod wording;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use vetbox_sdk::document::Node;
use vetbox_sdk::{File, Report, Request, Result};

use crate::schema::Schema;
use crate::settings::Settings;
use crate::syntax::Syntax;

/// The plugin's entry point.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    let settings: Settings = request.settings()?;
    let mut schemas = BTreeMap::new();
    for file in request.files() {
        let choice = settings.choose(file.path())?;
        let schema = match schemas.entry(choice.index) {
            Entry::Occupied(compiled) => compiled.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(Schema::compile(choice.source, settings.check_formats, request)?)
            }
        };
        // A wide glob may claim the schema's own files. Compiling it has checked those.
        if !schema.was_read_from(file.path()) {
            check_file(file, choice.syntax, schema, report)?;
        }
    }
    Ok(())
}

vetbox_sdk::export!(validate);

fn check_file(file: &File, syntax: Option<Syntax>, schema: &Schema, report: &mut Report) -> Result {
    let syntax = syntax.or_else(|| Syntax::of(file.path())).ok_or_else(|| {
        let path = file.path();
        format!("the extension of '{path}' names no format; set 'syntax' to json, yaml or toml")
    })?;
    match syntax.parse(file.text()) {
        Ok(documents) => {
            documents.iter().for_each(|root| check_document(file, root, schema, report))
        }
        Err(error) if error.over_limit => {
            report.error(file, error.span, "json-schema/too-large", error.message);
        }
        Err(error) => {
            let message = format!("invalid {}: {}", syntax.name(), error.message);
            report.error(file, error.span, "json-schema/syntax", message);
        }
    }
    Ok(())
}

fn check_document(file: &File, root: &Node, schema: &Schema, report: &mut Report) {
    let instance = root.to_json();
    let mut findings: Vec<_> = (schema.validator.iter_errors(&instance))
        .flat_map(|error| explain::findings(&error, root, schema))
        .collect();
    findings.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
    findings.dedup();
    for found in findings {
        report.error(file, found.span, found.code, found.message).maybe_help(found.help);
    }
}
