//! The rules and the defaults of a structural schema.

use vetbox_cel::{ListKind, Program, Shape, Type};
use vetbox_manifest::Field;

use super::{Step, each_child};
use crate::codes;
use crate::custom::rules::{self, Rule, field_path};
use crate::custom::schema::{META_FIELDS, Schema, VALIDATIONS};
use crate::custom::typing::{MAX_REQUEST_BYTES, typed};
use crate::custom::{prepare, validate};
use crate::findings::Findings;

const MAX_RULE_COST: u64 = 10_000_000;
const MAX_SCHEMA_COST: u64 = 100_000_000;
const REASONS: [&str; 4] =
    ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];
const ADD_BOUNDS: &str = "set maxItems, maxProperties and maxLength on what it reads, and on the lists and maps around it";

pub fn check(root: &Field, schema: &Schema, findings: &mut Findings) {
    let mut checker = Checker { findings, total_cost: 0 };
    checker.level(root, schema, Place { copies: Some(1), has_old: true, is_meta: false });
    if checker.total_cost > MAX_SCHEMA_COST {
        let message = over_budget("all its rules", checker.total_cost, MAX_SCHEMA_COST);
        findings.error(root, codes::COSTLY_RULE, message).help(ADD_BOUNDS);
    }
}

/// Parses and type-checks an expression. Unless `results` is empty, its type must be one of those.
pub fn compile(
    source: &Field,
    variables: &[(&str, Type)],
    results: &[Type],
    findings: &mut Findings,
) -> Option<(Program, Type)> {
    let checked =
        Program::parse(source.text()).and_then(|parsed| Ok((parsed.check(variables)?, parsed)));
    match checked {
        Ok((ty, program)) if results.is_empty() || results.iter().any(|wanted| ty.is(wanted)) => {
            return Some((program, ty));
        }
        Ok((ty, _)) => {
            let message = format!("must give a {}, but gives {ty}", results[0]);
            let help = matches!(ty, Type::Dyn).then(|| format!("wrap it in {}(…)", results[0]));
            findings.error(source, codes::INVALID_EXPRESSION, message).maybe_help(help);
        }
        Err(error) => drop(findings.error(source, codes::INVALID_EXPRESSION, error)),
    }
    None
}

/// A message that is given must be one line with something on it.
pub fn check_message(message: &Field, findings: &mut Findings) {
    let text = message.text().trim();
    if text.contains(['\n', '\r']) || text.is_empty() && !message.text().is_empty() {
        findings.invalid(message, "must be one line of text");
    }
}

/// What the schemas around one imply for its rules.
#[derive(Clone, Copy)]
struct Place {
    /// How many values an object can have here, if the lists and maps around it are bounded.
    copies: Option<u64>,
    /// Whether a value here can be paired with a stored one.
    has_old: bool,
    /// Whether it is in a resource's own fields, whose defaults are checked with the resource.
    is_meta: bool,
}

struct Checker<'a, 'f> {
    findings: &'a mut Findings<'f>,
    total_cost: u64,
}

impl Checker<'_, '_> {
    fn level(&mut self, source: &Field, schema: &Schema, place: Place) {
        let before = self.findings.errors();
        for (field, rule) in source.field(VALIDATIONS).each().zip(&schema.rules) {
            self.rule(&field, rule, schema, place);
        }
        each_child(source, schema, &mut |source, child, step| {
            let times = |most: Option<i64>| Some(place.copies?.saturating_mul(most?.max(0) as u64));
            let inner = match step {
                Step::Property(name) => Place {
                    is_meta: place.is_meta || schema.is_resource && META_FIELDS.contains(&name),
                    ..place
                },
                Step::Values => Place { copies: times(schema.property_count.most), ..place },
                Step::Items => Place {
                    copies: times(schema.item_count.most),
                    has_old: place.has_old && matches!(schema.list_kind, ListKind::Map(_)),
                    ..place
                },
            };
            self.level(source, child, inner);
        });
        let default = source.field("default");
        if default.is_set() && !place.is_meta && self.findings.errors() == before {
            self.default(&default, schema);
        }
    }

    /// A default must be valid as it is written, before the defaults inside it are applied.
    fn default(&mut self, default: &Field, schema: &Schema) {
        let before = self.findings.errors();
        prepare::strictly(default, schema, self.findings);
        validate::check(default, None, schema, &prepare::Nulls::new(), self.findings);
        if self.findings.errors() == before {
            rules::check_default(default, schema, self.findings);
        }
    }

    fn rule(&mut self, field: &Field, rule: &Rule, schema: &Schema, place: Place) {
        let (source, path) = (field.field("rule"), field.field("fieldPath"));
        check_message(&field.field("message"), self.findings);
        self.findings.choice_if_set(&field.field("reason"), &REASONS);
        if field_path(path.text(), schema).is_none() {
            self.findings.invalid(&path, "must lead to a field, as '.a.b' or \".a['b']\" do");
        }
        if source.text().trim().contains(['\n', '\r']) && field["message"].text().is_empty() {
            self.findings
                .missing(&field.field("message"))
                .help("a rule of several lines needs one");
        }
        let Some(own) = typed(schema) else {
            self.findings.error(&source, codes::INVALID_EXPRESSION, "needs a schema with a type");
            return;
        };
        if !self.findings.require(&source) {
            return;
        }
        let variables = rule.variables(schema);
        let Some((program, _)) = compile(&source, &variables, &[Type::Bool], self.findings) else {
            return;
        };
        let copies = place.copies.unwrap_or(MAX_REQUEST_BYTES / (own.min_bytes + 1));
        self.charge(&source, &program, &own.shape, copies);
        if !program.mentions("oldSelf") {
            self.findings
                .forbid_set(&field.field("optionalOldSelf"), "in a rule without 'oldSelf'");
        } else if !place.has_old {
            let message = "cannot use 'oldSelf' inside a list whose type is not 'map'";
            self.findings.error(&source, codes::INVALID_EXPRESSION, message);
        }
        let message = field.field("messageExpression");
        if !message.text().is_empty()
            && let Some((program, _)) =
                compile(&message, &variables, &[Type::String], self.findings)
        {
            self.charge(&message, &program, &own.shape, 1);
        }
    }

    fn charge(&mut self, source: &Field, program: &Program, shape: &Shape, copies: u64) {
        let cost = program.estimate_cost(shape).saturating_mul(copies);
        if cost > MAX_RULE_COST {
            let message = over_budget("it", cost, MAX_RULE_COST);
            self.findings.error(source, codes::COSTLY_RULE, message).help(ADD_BOUNDS);
        } else {
            self.total_cost += cost;
        }
    }
}

fn over_budget(subject: &str, cost: u64, budget: u64) -> String {
    let factor = match cost as f64 / budget as f64 {
        100.0.. => "over 100".to_owned(),
        factor => format!("{factor:.2}"),
    };
    format!(
        "on the largest object that the schema allows, {subject} could cost {factor} times the budget"
    )
}
