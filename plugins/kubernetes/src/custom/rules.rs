//! `x-kubernetes-validations`, run on a prepared object.

use std::cell::OnceCell;

use vetbox_cel::{Budget, Error, ErrorKind, Program, Type, Value};
use vetbox_manifest::{Field, Node, quote};
use vetbox_sdk::Severity;

use super::ratchet::{Counterparts, is_unchanged};
use super::schema::Schema;
use super::typing::{self, typed};
use crate::codes;
use crate::findings::Findings;

/// The server ignores a longer result of a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5 << 10;

pub struct Rule {
    source: Node,
    compiled: OnceCell<Result<Compiled, Error>>,
    message: OnceCell<Option<Program>>,
}

struct Compiled {
    program: Program,
    is_transition: bool,
}

impl Rule {
    pub fn new(source: &Node) -> Self {
        Self { source: source.clone(), compiled: OnceCell::new(), message: OnceCell::new() }
    }

    fn has_optional_old(&self) -> bool {
        self.source["optionalOldSelf"].as_bool() == Some(true)
    }

    /// The types of the variables that this rule has in `schema`.
    pub fn variables(&self, schema: &Schema) -> [(&'static str, Type); 2] {
        let own = typed(schema).map_or(Type::Dyn, |typed| typed.shape.ty.clone());
        let old = if self.has_optional_old() { Type::optional(own.clone()) } else { own.clone() };
        [("self", own), ("oldSelf", old)]
    }

    fn compile(&self, schema: &Schema) -> &Result<Compiled, Error> {
        self.compiled.get_or_init(|| {
            let program = Program::parse(self.source["rule"].text())?;
            if program.needs_types() {
                // A stored CRD may hold what the checker refuses in a new one.
                let _ = program.check(&self.variables(schema));
            }
            Ok(Compiled { is_transition: program.mentions("oldSelf"), program })
        })
    }

    fn message(&self, variables: &[(&str, Value)], budget: &mut Budget) -> String {
        let program = self
            .message
            .get_or_init(|| Program::parse(self.source["messageExpression"].as_str()?).ok());
        let computed = program.as_ref().and_then(|program| program.run(variables, budget).ok());
        failure_message(computed, &self.source["message"], &self.source["rule"])
    }
}

/// The computed message if it is one line, or else the fixed one, or else the expression itself.
pub fn failure_message(computed: Option<Value>, fixed: &Node, expression: &Node) -> String {
    let is_usable =
        |text: &&str| (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n');
    let candidates = [computed.as_ref().and_then(Value::as_str), fixed.as_str()];
    let found = candidates.into_iter().flatten().map(str::trim).find(is_usable);
    found.map_or_else(|| format!("fails the rule {}", quote_expression(expression)), str::to_owned)
}

pub fn quote_expression(expression: &Node) -> String {
    quote(&expression.text().split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn check(root: &Field, old: Option<&Node>, schema: &Schema, findings: &mut Findings) {
    Runner::new(findings, true).value(root, schema, old, &|| false);
}

/// A default must pass when an update leaves it as it is, and when it is new.
pub fn check_default(default: &Field, schema: &Schema, findings: &mut Findings) {
    let before = findings.errors();
    Runner::new(findings, false).value(default, schema, Some(default), &|| false);
    if findings.errors() == before {
        Runner::new(findings, false).value(default, schema, None, &|| false);
    }
}

/// Tells whether the nearest value that has a stored counterpart is unchanged.
type Unchanged<'a> = &'a dyn Fn() -> bool;

struct Runner<'a, 'f> {
    findings: &'a mut Findings<'f>,
    budget: Budget,
    is_exhausted: bool,
    ratchets: bool,
}

impl<'a, 'f> Runner<'a, 'f> {
    fn new(findings: &'a mut Findings<'f>, ratchets: bool) -> Self {
        Self { findings, budget: Budget::default(), is_exhausted: false, ratchets }
    }

    fn value(&mut self, field: &Field, schema: &Schema, old: Option<&Node>, outer: Unchanged) {
        if field.is_null() || self.is_exhausted {
            return;
        }
        // The root never counts as unchanged, as the server changes its metadata.
        let counterpart = old.filter(|_| self.ratchets && field.parent().is_some());
        let known = OnceCell::new();
        let nearest: Unchanged = &|| match counterpart {
            Some(old) => *known.get_or_init(|| is_unchanged(field, old, schema)),
            None => outer(),
        };
        if !schema.rules.is_empty() {
            self.rules(field, schema, old.filter(|old| !old.is_null()), nearest);
        }
        let old = Counterparts::new(old, schema);
        for entry in field.entries() {
            if let Some(member) = schema.member(&entry.key) {
                self.value(&schema.field(field, entry), member, old.of_key(&entry.key), nearest);
            }
        }
        if let Some(items) = &schema.items {
            field.each().for_each(|item| self.value(&item, items, old.of_item(&item), nearest));
        }
    }

    fn rules(&mut self, field: &Field, schema: &Schema, old: Option<&Node>, nearest: Unchanged) {
        let (own, stored) = (OnceCell::new(), OnceCell::new());
        for rule in &schema.rules {
            let Compiled { program, is_transition } = match rule.compile(schema) {
                Ok(compiled) => compiled,
                Err(error) => {
                    self.failed_to_run(field, rule, codes::UNCHECKED, error);
                    continue;
                }
            };
            let stored = old
                .filter(|_| *is_transition)
                .map(|old| stored.get_or_init(|| typing::value(old, schema)));
            let stored = match stored.cloned() {
                stored if rule.has_optional_old() => Value::optional(stored),
                None if *is_transition => continue,
                stored => stored.unwrap_or(Value::Null),
            };
            let own = own.get_or_init(|| typing::value(field, schema));
            let variables = [("self", own.clone()), ("oldSelf", stored)];
            match program.run(&variables, &mut self.budget) {
                Ok(Value::Bool(true)) => {}
                Ok(_) => {
                    let is_ratcheted = !is_transition && nearest();
                    let message = rule.message(&variables, &mut self.budget);
                    let path =
                        field_path(rule.source["fieldPath"].text(), schema).unwrap_or_default();
                    self.report(field, &path, rule, &message, is_ratcheted);
                }
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    self.failed_to_run(field, rule, codes::UNCHECKED, &error);
                }
                Err(error) => {
                    self.failed_to_run(field, rule, codes::RULE_ERROR, &error);
                    if error.kind() == ErrorKind::TooCostly {
                        self.is_exhausted = true;
                        return;
                    }
                }
            }
        }
    }

    fn failed_to_run(&mut self, field: &Field, rule: &Rule, code: &str, error: &Error) {
        let message =
            format!("cannot evaluate {}: {error}", quote_expression(&rule.source["rule"]));
        let meaning = rule.source["message"].as_str().map(|text| format!("the rule says: {text}"));
        self.findings.error(field, code, message).maybe_help(meaning);
    }

    /// Reports a failed rule at the end of its `fieldPath`.
    fn report(
        &mut self,
        field: &Field,
        path: &[String],
        rule: &Rule,
        message: &str,
        is_ratcheted: bool,
    ) {
        if let Some((step, rest)) = path.split_first() {
            return self.report(&field.field(step), rest, rule, message, is_ratcheted);
        }
        let reason = match rule.source["reason"].text() {
            "FieldValueRequired" => "required: ",
            "FieldValueForbidden" => "forbidden: ",
            "FieldValueDuplicate" => "duplicate: ",
            _ => "",
        };
        let (severity, code) = match is_ratcheted {
            true => (Severity::Warning, codes::RATCHETED_RULE),
            false => (Severity::Error, codes::FAILED_RULE),
        };
        self.findings.add(
            severity,
            field.span(),
            &field.path(),
            code,
            &format!("{reason}{message}"),
        );
    }
}

/// The steps of a path such as `.limits['eu.cpu']`, if each is in the schema.
pub fn field_path(path: &str, schema: &Schema) -> Option<Vec<String>> {
    let (mut steps, mut rest, mut schema) = (Vec::new(), path, schema);
    while !rest.is_empty() {
        let step = if let Some(after) = rest.strip_prefix('.') {
            let name;
            (name, rest) = after.split_at(after.find(['.', '[', ']']).unwrap_or(after.len()));
            Some(name.to_owned()).filter(|name| !name.is_empty())?
        } else {
            let name;
            (name, rest) = rest.strip_prefix("['")?.split_once("']")?;
            name.replace("\\'", "'").replace("\\\\", "\\")
        };
        schema = schema.member(&step)?;
        steps.push(step);
    }
    Some(steps)
}
