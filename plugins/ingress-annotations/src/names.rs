//! Annotations that HAPTIC does not read.

use vetbox_sdk::{Report, suggest};

use crate::grammar::listed;
use crate::ingress::{Annotation, Ingress};
use crate::rules::Rule;
use crate::table::{DIALECTS, NGINX};

/// Suggestions are costly, and an object with more unknown names than this has another problem.
const MOST_SUGGESTIONS: usize = 20;

/// Reports unknown names and, for HAPTIC, the known ones that do nothing.
pub fn check(ingress: &Ingress, haptic: bool, report: &mut Report) {
    let unread = ingress.annotations.iter().filter(|it| it.row.is_none());
    for (index, annotation) in unread.filter(|it| haptic || it.dialect == NGINX).enumerate() {
        if !listed(DIALECTS[annotation.dialect].without_effect, annotation.name) {
            let help = (index < MOST_SUGGESTIONS).then(|| suggestion(annotation)).flatten();
            ingress
                .report(report, Rule::UnknownAnnotation, annotation, "is unknown, and is ignored")
                .help(help.unwrap_or_else(|| "correct the name, or remove it".to_owned()));
        } else if haptic && annotation.is_set() {
            let help = match annotation.name {
                "allowlist-source-range" => "everyone gets in; write 'whitelist-source-range'",
                _ => "remove it",
            };
            ingress
                .report(report, Rule::NoEffect, annotation, "has no effect in HAPTIC")
                .help(help);
        }
    }
}

fn suggestion(annotation: &Annotation) -> Option<String> {
    suggest::did_you_mean(annotation.name, DIALECTS[annotation.dialect].names()).or_else(|| {
        let other = DIALECTS.iter().find(|dialect| dialect.row(annotation.name).is_some())?;
        Some(format!("did you mean '{}/{}'?", other.prefix, annotation.name))
    })
}
