//! What all the objects of one call share.

use vetbox_manifest::Stored;
use vetbox_sdk::{Request, Result, Severity};

use crate::{admission, custom};

/// Everything here is filled on demand, so that a call pays only for what its objects need.
pub struct Context<'r> {
    pub request: &'r Request,
    /// The earlier versions of objects.
    pub stored: Stored<'r>,
    /// What an object of an unknown kind gets; `None` lets it through in silence.
    pub unknown_kinds: Option<Severity>,
    pub user: admission::User,
    pub custom: custom::Cache,
    pub admission: admission::Cache,
}

impl<'r> Context<'r> {
    pub fn new(request: &'r Request) -> Result<Self> {
        let settings: serde_json::Value = request.settings()?;
        let unknown_kinds = match settings["unknown_kinds"].as_str() {
            None | Some("error") => Some(Severity::Error),
            Some("warn") => Some(Severity::Warning),
            Some("allow") => None,
            Some(_) => return Err("unknown_kinds must be 'error', 'warn' or 'allow'".into()),
        };
        Ok(Self {
            request,
            stored: Stored::new(request),
            unknown_kinds,
            user: admission::User::from_settings(&settings),
            custom: Default::default(),
            admission: Default::default(),
        })
    }
}
