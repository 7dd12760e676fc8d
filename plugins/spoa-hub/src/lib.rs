//! Checks the TOML file of haproxy-spoa-hub.

use vetbox_sdk::{Report, Request, Result};

/// The plugin's entry point.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    for file in request.files() {
        if let Err(error) = toml::de::DeTable::parse(file.text()) {
            report.error(file, error.span(), "spoa-hub/toml-syntax", error.message());
        }
    }
    Ok(())
}

vetbox_sdk::export!(validate);
