//! What an annotation needs from the rest of the Ingress, and from the cluster.

use vetbox_sdk::Report;

use crate::grammar::listed;
use crate::ingress::{Annotation, Ingress};
use crate::rules::Rule;
use crate::settings::Settings;
use crate::table::{Condition, Offer};

impl Condition {
    pub fn holds(&self, ingress: &Ingress, dialect: usize) -> bool {
        let any_set = |names: &str| names.split(' ').any(|it| ingress.get(dialect, it).is_some());
        match *self {
            Self::Set(names) => any_set(names),
            Self::Unset(names) => !any_set(names),
            Self::Is(name, values) => listed(values, ingress.value(dialect, name)),
            Self::IsNot(name, values) => !listed(values, ingress.value(dialect, name)),
            Self::Either(one, other) => {
                one.holds(ingress, dialect) || other.holds(ingress, dialect)
            }
            Self::Host => ingress.hosts().any(|host| !host.is_empty()),
            Self::FirstHost => ingress.hosts().next().is_some_and(|host| !host.is_empty()),
            Self::EveryHost => ingress.hosts().all(|host| !host.is_empty()),
            Self::ImplementationSpecificPath => {
                ingress.paths().any(|path| path["pathType"].text() == "ImplementationSpecific")
            }
        }
    }

    /// How the Ingress falls short of the condition, and the remedy.
    fn shortfall(&self, ingress: &Ingress, dialect: usize) -> (String, String) {
        let either = |list: &str| format!("'{}'", list.replace(' ', "' or '"));
        let fixed = |lack: &str, help: &str| (lack.to_owned(), help.to_owned());
        match *self {
            Self::Set(names) => {
                (format!("without {}", either(names)), format!("add {}", either(names)))
            }
            Self::Unset(names) => {
                let rival = names.split(' ').find(|name| ingress.get(dialect, name).is_some());
                (format!("beside '{}'", rival.unwrap_or(names)), "keep one of the two".to_owned())
            }
            Self::Is(name, values) => (
                format!("unless '{name}' is {}", either(values)),
                format!("set '{name}', or remove this annotation"),
            ),
            Self::IsNot(name, _) => (
                format!("while '{name}' is '{}'", ingress.value(dialect, name)),
                "keep one of the two".to_owned(),
            ),
            Self::Either(_, usual) => usual.shortfall(ingress, dialect),
            Self::Host => fixed("without a rule that has a host", "give a rule a 'host'"),
            Self::FirstHost => fixed("unless the first rule has a host", "give it a 'host'"),
            Self::EveryHost => fixed("while a rule has no host", "give every rule a 'host'"),
            Self::ImplementationSpecificPath => fixed(
                "without a path whose type is 'ImplementationSpecific'",
                "change the 'pathType' of the paths that it is meant for",
            ),
        }
    }

    /// Whether the condition holds for `annotation`. If not, that is reported under `rule`.
    pub fn demand(
        &self,
        rule: Rule,
        ingress: &Ingress,
        annotation: &Annotation,
        report: &mut Report,
    ) -> bool {
        if self.holds(ingress, annotation.dialect) {
            return true;
        }
        let (lack, help) = self.shortfall(ingress, annotation.dialect);
        let (rule, outcome) = match (rule, self) {
            (Rule::Inactive, _) => (rule, "has no effect"),
            (_, Self::Unset(_)) => (Rule::Conflict, "is refused"),
            _ => (rule, "is refused"),
        };
        ingress.report(report, rule, annotation, &format!("{outcome} {lack}")).help(help);
        false
    }
}

/// Reports an annotation that the cluster refuses, or that a default install would not honour.
pub fn check_offer(
    offer: Offer,
    settings: &Settings,
    ingress: &Ingress,
    annotation: &Annotation,
    report: &mut Report,
) {
    let value = annotation.value();
    let (applies, needed, setting) = match offer {
        Offer::RawConfig => {
            (!value.trim().is_empty(), "HAPTIC's 'allowRawHAProxyConfig'", "allow_raw_config")
        }
        Offer::CustomRules => (true, "HAPTIC's 'allowCustomRules'", "allow_custom_rules"),
        Offer::WafOptOut => (value == "false", "HAPTIC's 'allowWafDisable'", "allow_waf_disable"),
        Offer::PlaintextAuth => (
            value.starts_with("http://") || annotation.name == "oauth",
            "'allow_plaintext' in the hub's external_auth plugin",
            "allow_plaintext_auth",
        ),
        Offer::CorazaPlugin => (true, "the hub's coraza plugin", "hub_plugins"),
        Offer::MirrorPlugin => (true, "the hub's mirror plugin", "hub_plugins"),
        Offer::ExternalAuthPlugin => (true, "the hub's external_auth plugin", "hub_plugins"),
    };
    // Without these two the Ingress is still admitted, so their lack is only a warning.
    let fails_late = matches!(offer, Offer::PlaintextAuth | Offer::ExternalAuthPlugin);
    let (rule, state) = match settings.offers(offer) {
        Some(false) if fails_late => (Rule::DependsOnCluster, "off"),
        Some(false) => (Rule::NotPermitted, "off"),
        None if fails_late || offer == Offer::RawConfig => {
            (Rule::DependsOnCluster, "off by default")
        }
        _ => return,
    };
    if applies {
        ingress
            .report(report, rule, annotation, &format!("needs {needed}, which is {state}"))
            .help(format!("if the cluster has it on, say so with the setting '{setting}'"));
    }
}
