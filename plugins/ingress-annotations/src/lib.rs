//! Checks the Ingress annotations of the three dialects that HAPTIC understands.
//!
//! [`table`] says what each annotation takes and needs, and [`grammar`] checks values.

mod combinations;
mod grammar;
mod ingress;
mod names;
mod needs;
mod rules;
mod secrets;
mod settings;
mod snippet;
mod table;
mod toml_string;

use memchr::memmem::Finder;
use vetbox_sdk::{Report, Request, Result};

use crate::grammar::Grammar;
use crate::ingress::{Annotation, Ingress};
use crate::rules::Rule;
use crate::secrets::Secrets;
use crate::settings::Settings;
use crate::snippet::Snippets;
use crate::table::{DIALECTS, NGINX, Need, Row};

vetbox_sdk::export!(validate);

/// Checks every Ingress in the request's files, and declines the files that have none to check.
pub fn validate(request: &Request, report: &mut Report) -> Result {
    let settings: Settings = request.settings()?;
    let (secrets, snippets) = (Secrets::new(request), Snippets::new(request, &settings));
    let mut run = Run { settings: &settings, secrets, snippets };
    // Two searches serve for three prefixes, and most files have neither word.
    let words = ["haproxy", DIALECTS[NGINX].prefix];
    let finders = words.map(Finder::new);
    for file in request.files() {
        if finders.iter().all(|finder| finder.find(file.text().as_bytes()).is_none()) {
            report.decline(file);
            continue;
        }
        let manifest = vetbox_manifest::read_mentioning(file.text(), &words);
        run.snippets.start_file();
        let mut checked = false;
        for object in &manifest.objects {
            checked |= run.check_object(&Ingress::new(file, object), report);
        }
        if !checked {
            report.decline(file);
        }
    }
    Ok(())
}

/// What the objects of one call share.
struct Run<'r> {
    settings: &'r Settings,
    secrets: Secrets<'r>,
    snippets: Snippets<'r>,
}

impl Run<'_> {
    /// Returns whether the object had anything to check.
    fn check_object(&mut self, ingress: &Ingress, report: &mut Report) -> bool {
        let (object, haptic) = (ingress.object, self.settings.haptic);
        let Some(first) = ingress.annotations.iter().find(|it| haptic || it.dialect == NGINX)
        else {
            return false;
        };
        if object.kind() != "Ingress"
            || !matches!(object.group(), "networking.k8s.io" | "extensions")
        {
            ingress
                .report(
                    report,
                    Rule::NoEffect,
                    first,
                    "has no effect, since only Ingresses are read",
                )
                .help("move the annotations under this prefix to the Ingress");
            return true;
        }
        names::check(ingress, haptic, report);
        for annotation in ingress.annotations.iter().filter(|it| it.is_text()) {
            match annotation.row.filter(|row| annotation.is_set() || row.reads_empty) {
                Some(row) if haptic => self.check_for_haptic(row, ingress, annotation, report),
                Some(row) if annotation.dialect == NGINX => {
                    self.check_for_nginx(row, ingress, annotation, report);
                }
                _ => {}
            }
        }
        if haptic {
            combinations::check(ingress, report);
        }
        true
    }

    fn check_for_haptic(
        &mut self,
        row: &Row,
        ingress: &Ingress,
        annotation: &Annotation,
        report: &mut Report,
    ) {
        // A flag that is off asks for nothing.
        let is_off = row.grammar == Grammar::Flag && annotation.value() != "true";
        for need in if is_off { &[] } else { row.needs } {
            match *need {
                Need::Gate(gate) => {
                    if !gate.demand(Rule::Inactive, ingress, annotation, report) {
                        return;
                    }
                }
                Need::Wants(wanted) => {
                    _ = wanted.demand(Rule::Inactive, ingress, annotation, report)
                }
                Need::Requires(required) => {
                    required.demand(Rule::MissingRequirement, ingress, annotation, report);
                }
                Need::Cluster(offer) => {
                    needs::check_offer(offer, self.settings, ingress, annotation, report);
                }
                Need::Secret(content) => self.secrets.check(content, ingress, annotation, report),
            }
        }
        match row.grammar {
            Grammar::SecLang => self.snippets.check_for_haptic(ingress, annotation, report),
            grammar => ingress.report_faults(report, annotation, grammar.check(annotation.value())),
        }
    }

    /// Only the grammars that ingress-nginx shares apply, and it may fall back to a default.
    fn check_for_nginx(
        &mut self,
        row: &Row,
        ingress: &Ingress,
        annotation: &Annotation,
        report: &mut Report,
    ) {
        match row.grammar {
            Grammar::SecLang => self.snippets.check_for_nginx(ingress, annotation, report),
            Grammar::Cidrs | Grammar::Seconds(_) | Grammar::BodySize => {
                let mut faults = row.grammar.check(annotation.value());
                faults.retain(|fault| fault.rule != Rule::HaproxyRejects);
                faults.iter_mut().for_each(|fault| fault.rule = Rule::DoubtfulValue);
                ingress.report_faults(report, annotation, faults);
            }
            _ => {}
        }
    }
}
