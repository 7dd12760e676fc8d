//! What the operator says about the cluster.

use serde::Deserialize;

use crate::table::Offer;

/// The `[settings]` table. `plugin.toml` describes each key.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub haptic: bool,
    pub max_snippet_bytes: usize,
    pub max_snippets: usize,
    allow_raw_config: Option<bool>,
    allow_custom_rules: Option<bool>,
    allow_waf_disable: Option<bool>,
    allow_plaintext_auth: Option<bool>,
    hub_plugins: Option<Vec<String>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            haptic: true,
            max_snippet_bytes: 16384,
            max_snippets: 32,
            allow_raw_config: None,
            allow_custom_rules: None,
            allow_waf_disable: None,
            allow_plaintext_auth: None,
            hub_plugins: None,
        }
    }
}

impl Settings {
    /// Whether the cluster offers this, if the operator has said.
    pub fn offers(&self, offer: Offer) -> Option<bool> {
        let plugin = |name: &str| Some(self.hub_plugins.as_ref()?.iter().any(|on| on == name));
        match offer {
            Offer::RawConfig => self.allow_raw_config,
            Offer::CustomRules => self.allow_custom_rules,
            Offer::WafOptOut => self.allow_waf_disable,
            Offer::PlaintextAuth => self.allow_plaintext_auth,
            Offer::CorazaPlugin => plugin("coraza"),
            Offer::MirrorPlugin => plugin("mirror"),
            Offer::ExternalAuthPlugin => plugin("external_auth"),
        }
    }
}
