//! Evaluates kinitiras's policies on manifests, as its admission webhook would.
//!
//! [`lint`] checks the policies themselves, and [`admission`] puts each object through them.

mod admission;
mod condition;
mod failure;
mod lint;
mod number;
mod overrides;
mod path;
mod policy;
mod reference;
mod selector;

use serde::Deserialize;
use vetbox_sdk::{Report, Request, Result};

use crate::admission::Webhook;
use crate::policy::{GROUP, Policies};

vetbox_sdk::export!(validate);

/// The `[settings]` table. `plugin.toml` describes each key.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    warn_on_unsupported: bool,
    labelled_only: bool,
}

/// Checks the policies among the files, and every object that some policy selects.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    let settings: Settings = request.settings()?;
    let Some(policies) = Policies::find(request) else {
        request.files().iter().for_each(|file| report.decline(file));
        return Ok(());
    };
    let webhook = Webhook::new(request, &policies, &settings);
    let words = policies.words_of_interest();
    for file in request.files() {
        let manifest = match &words {
            Some(words) => vetbox_manifest::read_mentioning(file.text(), words),
            None => vetbox_manifest::read(file.text()),
        };
        let mut checked = false;
        for object in &manifest.objects {
            if object.group() == GROUP {
                lint::report(file, object, report);
                checked = true;
            }
            checked |= webhook.admit(file, object, report);
        }
        if !checked {
            report.decline(file);
        }
    }
    // Taking an update for a creation would skip its rules in silence.
    webhook.stored_fault().map_or(Ok(()), |fault| Err(fault.into()))
}
