//! The hub's plugins, and the params that each takes.

mod api_gateway;
mod coraza;
mod maxmind;
mod otel;
mod small;
mod sso_auth;

use vetbox_sdk::suggest;

use crate::findings::{Findings, quoted};
use crate::node::Node;
use crate::node::Scope::{self, Params, SecretParams};
use crate::shape::{self, Shape};

pub struct Plugin {
    /// The name that HAPTIC's chart gives it.
    name: &'static str,
    libraries: &'static [&'static str],
    pub scope: Scope,
    pub params: Shape,
}

const fn plugin(
    name: &'static str,
    libraries: &'static [&'static str],
    scope: Scope,
    params: Shape,
) -> Plugin {
    Plugin { name, libraries, scope, params }
}

pub static PLUGINS: [Plugin; 9] = [
    plugin("coraza", &["libcoraza_plugin.so", "libcoraza_rust_plugin.so"], Params, coraza::PARAMS),
    plugin("api_gateway", &["libapi_gateway_plugin.so"], Params, api_gateway::PARAMS),
    plugin("external_auth", &["libexternal_auth_plugin.so"], Params, small::EXTERNAL_AUTH),
    plugin("fingerprinting", &["libfingerprinting_plugin.so"], Params, small::FINGERPRINTING),
    plugin("maxmind", &["libmaxmind_plugin.so"], Params, maxmind::PARAMS),
    plugin("mirror", &["libmirror_plugin.so"], Params, small::MIRROR),
    plugin("otel", &["libotel_plugin.so"], SecretParams, otel::PARAMS),
    plugin("rate_limit", &["librate_limit_plugin.so"], SecretParams, small::RATE_LIMIT),
    plugin("sso_auth", &[sso_auth::LIBRARY], SecretParams, sso_auth::PARAMS),
];

/// The plugin that an entry loads. To the hub `name` is a free label, so the library decides.
pub fn recognise(library: Option<&str>, name: Option<&str>) -> Option<&'static Plugin> {
    let by_library = || {
        let file_name = library?.rsplit('/').next()?;
        PLUGINS.iter().find(|plugin| plugin.libraries.contains(&file_name))
    };
    by_library().or_else(|| {
        let name = name?.replace('-', "_");
        PLUGINS.iter().find(|plugin| plugin.name == name)
    })
}

impl Plugin {
    /// Checks the params of a `[[plugins]]` entry.
    pub fn check(&self, entry: &Node, findings: &mut Findings) {
        match entry.get("params") {
            Some(params) if params.value().is_table() => {
                self.params.check(&params.in_scope(self.scope), findings);
            }
            // The entry's own check has reported the type.
            Some(_) => {}
            None => {
                for key in shape::required(self.params.keys()) {
                    shape::report_missing_key(entry, &format!("params.{key}"), findings);
                }
            }
        }
    }
}

pub fn report_unknown(entry: &Node, findings: &mut Findings) {
    let (Some(name), Some(library)) = (entry.get("name"), entry.text_at("library")) else { return };
    let libraries = PLUGINS.iter().flat_map(|plugin| plugin.libraries).copied();
    let message = format!(
        "{}the library {} is not one that vetbox knows, so its params were not checked",
        entry.prefix(),
        quoted(library)
    );
    findings
        .at_key(vetbox_sdk::Severity::Warning, &name, "spoa-hub/unknown-plugin", message)
        .maybe_help(suggest::did_you_mean(library, libraries));
}
