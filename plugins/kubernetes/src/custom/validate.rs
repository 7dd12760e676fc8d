//! The OpenAPI keywords, applied to a prepared object.

use vetbox_cel::go::regex;
use vetbox_manifest::{Field, Node, Span, Value, quote};
use vetbox_sdk::Severity;
use vetbox_sdk::suggest::did_you_mean;

use super::prepare::Nulls;
use super::ratchet::{Counterparts, is_unchanged};
use super::schema::{Additional, Bounds, Kind, Lazy, Schema};
use crate::findings::Findings;
use crate::names::Name;
use crate::{codes, metadata};

/// How many values of an `enum` a finding lists.
const CHOICES_SHOWN: usize = 12;
/// Further values are skipped while this many faults are held, to bound memory.
const MAX_FAULTS: usize = 2 * vetbox_sdk::MAX_FINDINGS_PER_FILE;

/// Checks a value, and says whether it is sound enough for CEL rules to run.
pub fn check(
    root: &Field,
    old: Option<&Node>,
    schema: &Schema,
    nulls: &Nulls,
    findings: &mut Findings,
) -> bool {
    let mut validator = Validator { nulls, faults: Vec::new(), has_resources: false };
    // The root never counts as unchanged, as the server changes its metadata.
    validator.keywords(root, old, schema);
    let blocks_rules = validator.faults.iter().any(|fault| fault.blocks_rules);
    for Fault { span, path, code, message, help, .. } in validator.faults {
        findings.add(Severity::Error, span, &path, code, &message).maybe_help(help);
    }
    if validator.has_resources || old.is_some() {
        embedded_resources(root, schema, findings);
    }
    !blocks_rules
}

struct Fault {
    span: Span,
    path: String,
    code: &'static str,
    message: String,
    help: Option<String>,
    /// Rules assume the types, the required fields and the sizes that the schema promises.
    blocks_rules: bool,
}

struct Validator<'a> {
    nulls: &'a Nulls,
    faults: Vec<Fault>,
    has_resources: bool,
}

impl Validator<'_> {
    /// Every code but `INVALID_VALUE` blocks the rules, unless the caller sets that otherwise.
    fn fault(&mut self, field: &Field, code: &'static str, message: String) -> &mut Fault {
        let (span, path, blocks_rules) = (field.span(), field.path(), code != codes::INVALID_VALUE);
        self.faults.push_mut(Fault { span, path, code, message, help: None, blocks_rules })
    }

    fn invalid(&mut self, field: &Field, rule: &str) -> &mut Fault {
        self.fault(field, codes::INVALID_VALUE, format!("{rule}, but is {}", show(field)))
    }

    /// Faults in a value that an update leaves as it was are forgiven.
    fn value(&mut self, field: &Field, old: Option<&Node>, schema: &Schema) {
        self.has_resources |= schema.is_resource;
        let before = self.faults.len();
        if before > MAX_FAULTS {
            return;
        }
        self.keywords(field, old, schema);
        if self.faults.len() > before && old.is_some_and(|old| is_unchanged(field, old, schema)) {
            self.faults.truncate(before);
        }
    }

    fn keywords(&mut self, field: &Field, old: Option<&Node>, schema: &Schema) {
        if let Some(expected) = expected_type(field, schema) {
            return self.wrong_type(field, expected);
        }
        self.choice(field, schema.choices.items());
        match &field.value {
            Value::Null => return,
            Value::String(text) => self.string(field, text, schema),
            Value::Int(_) | Value::Float(_) if schema.has_number_limits => {
                self.number(field, schema)
            }
            Value::List(_) => self.list(field, old, schema),
            Value::Map(_) => self.mapping(field, old, schema),
            _ => {}
        }
        self.combinations(field, schema);
    }

    fn wrong_type(&mut self, field: &Field, expected: &str) {
        let is_scalar = !(field.is_map() || field.is_list() || field.is_null());
        let value = if is_scalar { format!(" ({})", show(field)) } else { String::new() };
        let message = format!("must be {expected}, but is {}{value}", field.type_name());
        self.fault(field, codes::WRONG_TYPE, message).help =
            (is_scalar && expected == "a string").then(|| "put it in quotes".to_owned());
    }

    fn choice(&mut self, field: &Field, choices: &[Node]) {
        // The server converts a number to the type of the choice before it compares them.
        let matches = |choice: &Node| match (&field.value, &choice.value) {
            (Value::Null, _) => false,
            (Value::Float(given), Value::Int(listed)) => *given as i64 == *listed,
            _ => choice == field.node(),
        };
        if choices.is_empty() || choices.iter().any(matches) {
            return;
        }
        let listed: Vec<String> = choices.iter().take(CHOICES_SHOWN).map(show).collect();
        let more = if choices.len() > CHOICES_SHOWN { ", …" } else { "" };
        let help = did_you_mean(field.text(), choices.iter().filter_map(Node::as_str))
            .unwrap_or_else(|| format!("use one of {}{more}", listed.join(", ")));
        let message = format!("{} is not supported", show(field));
        self.fault(field, codes::UNSUPPORTED_VALUE, message).help = Some(help);
    }

    fn count(&mut self, field: &Field, count: usize, bounds: Bounds, unit: &str) {
        let (limit, is_over) = match (bounds.least, bounds.most) {
            (_, Some(most)) if count as i64 > most => (format!("at most {most}"), true),
            (Some(least), _) if (count as i64) < least => (format!("at least {least}"), false),
            _ => return,
        };
        let message = format!("the number of {unit} must be {limit}, but is {count}");
        self.fault(field, codes::INVALID_VALUE, message).blocks_rules = is_over;
    }

    fn string(&mut self, field: &Field, text: &str, schema: &Schema) {
        let before = self.faults.len();
        if schema.length.least.or(schema.length.most).is_some() {
            self.count(field, text.chars().count(), schema.length, "characters");
        }
        if let Some(compiled) = schema.pattern.as_ref().filter(|_| self.faults.len() == before) {
            let pattern = || schema.source["pattern"].text();
            match compiled.get_or_init(|| regex::compile(pattern())) {
                Ok(regex) if regex.is_match(text) => {}
                Ok(_) => drop(self.invalid(field, &format!("must match {}", quote(pattern())))),
                Err(error) => {
                    self.fault(field, codes::UNCHECKED, format!("in its CRD, {error}"));
                }
            }
        }
        if let Some(format) = schema.format.filter(|format| !(format.accepts)(text)) {
            self.invalid(field, format.requirement).blocks_rules = true;
        }
    }

    /// For an integer, the server cuts each limit to an integer too, so `0.5` acts as `0`.
    fn number(&mut self, field: &Field, schema: &Schema) {
        let (source, value) = (&schema.source, field.as_f64().unwrap_or(0.0));
        let order = |limit: f64| match field.as_i64() {
            Some(whole) => whole.cmp(&(limit as i64)),
            None => value.total_cmp(&limit),
        };
        for (keyword, exclusive, words) in [
            ("minimum", "exclusiveMinimum", ["at least", "greater than"]),
            ("maximum", "exclusiveMaximum", ["at most", "less than"]),
        ] {
            let Some(order) = source[keyword].as_f64().map(order) else { continue };
            let is_exclusive = source[exclusive].as_bool() == Some(true);
            let is_beyond = if keyword == "minimum" { order.is_lt() } else { order.is_gt() };
            if is_beyond || is_exclusive && order.is_eq() {
                let words = words[usize::from(is_exclusive)];
                self.invalid(field, &format!("must be {words} {}", source[keyword]));
            }
        }
        let Some(factor) = source["multipleOf"].as_f64() else { return };
        let divides = match field.as_i64() {
            Some(whole) => factor >= 1.0 && whole % factor as i64 == 0,
            None => {
                factor > 0.0
                    && is_whole(if factor < 1.0 { 1.0 / factor * value } else { value / factor })
            }
        };
        if !divides {
            let is_quirk = field.as_i64().is_some() && factor.fract() != 0.0;
            self.invalid(field, &format!("must be a multiple of {factor}")).help =
                is_quirk.then(|| {
                    "for a whole number, the API server drops the factor's fraction".to_owned()
                });
        }
    }

    fn list(&mut self, field: &Field, old: Option<&Node>, schema: &Schema) {
        self.count(field, field.items().len(), schema.item_count, "items");
        let Some(items) = &schema.items else { return };
        let old = Counterparts::new(old, schema);
        for item in field.each() {
            self.value(&item, old.of_item(&item), items);
        }
    }

    fn mapping(&mut self, field: &Field, old: Option<&Node>, schema: &Schema) {
        self.count(field, field.entries().len(), schema.property_count, "entries");
        let old = Counterparts::new(old, schema);
        for entry in field.entries() {
            let member = schema.field(field, entry);
            match (schema.member(&entry.key), &schema.additional) {
                (Some(own), _) => self.value(&member, old.of_key(&entry.key), own),
                (None, Additional::Allowed(false)) => {
                    self.fault(&member, codes::INVALID_VALUE, "is not allowed here".to_owned());
                }
                (None, _) => {}
            }
        }
        for name in schema.required.items().iter().map(Node::text) {
            if field.entry(name).is_none() {
                let null = self.nulls.get(&(field.span, name.into())).copied();
                let fault =
                    self.fault(&field.field(name), codes::MISSING_FIELD, "is required".into());
                fault.span = null.unwrap_or(fault.span);
                fault.help = null.map(|_| "null counts as absent here".to_owned());
            }
        }
    }

    fn combinations(&mut self, field: &Field, schema: &Schema) {
        for part in &schema.all_of {
            self.keywords(field, None, part);
        }
        self.alternatives(field, "anyOf", &schema.any_of);
        self.alternatives(field, "oneOf", &schema.one_of);
        if schema.not.as_ref().is_some_and(|not| self.first_fault(field, not).is_none()) {
            let message = format!("must not match {}", quote(&schema.source["not"].to_string()));
            self.fault(field, codes::INVALID_VALUE, message);
        }
    }

    fn alternatives(&mut self, field: &Field, keyword: &str, options: &[Lazy]) {
        let mut failures = Vec::new();
        for option in options {
            match self.first_fault(field, option) {
                None if keyword == "anyOf" => return,
                failure => failures.extend(failure),
            }
        }
        let fitting = options.len() - failures.len();
        if fitting > 1 {
            let message =
                format!("must fit only one of its 'oneOf' alternatives, but fits {fitting}");
            self.fault(field, codes::INVALID_VALUE, message);
        } else if fitting == 0 && !options.is_empty() {
            let causes = failures.iter().take(4).map(|f| format!("{} {}", f.path, f.message));
            let help = format!("either {}", causes.collect::<Vec<_>>().join(", or "));
            let message = format!("fits none of its '{keyword}' alternatives");
            let fault = self.fault(field, codes::INVALID_VALUE, message);
            (fault.help, fault.blocks_rules) = (Some(help), failures[0].blocks_rules);
        }
    }

    /// Tries a schema without reporting what it finds.
    fn first_fault(&mut self, field: &Field, schema: &Schema) -> Option<Fault> {
        let before = self.faults.len();
        self.keywords(field, None, schema);
        self.faults.drain(before..).next()
    }
}

/// The type that a value should have had, if it has another.
fn expected_type(node: &Node, schema: &Schema) -> Option<&'static str> {
    let is_integer = match node.value {
        Value::Float(number) => is_whole(number),
        _ => node.as_i64().is_some(),
    };
    let (fits, expected) = match schema.kind {
        Kind::Any => return None,
        Kind::Object => (node.is_map(), "a mapping"),
        Kind::Array => (node.is_list(), "a list"),
        // The server lets a list pass for a string that has a format.
        Kind::String => {
            (node.as_str().is_some() || node.is_list() && schema.format.is_some(), "a string")
        }
        Kind::Integer => (is_integer, "an integer"),
        Kind::Number => (node.as_f64().is_some(), "a number"),
        Kind::Boolean => (node.as_bool().is_some(), "a boolean"),
        Kind::IntOrString => (is_integer || node.as_str().is_some(), "an integer or a string"),
    };
    (!(fits || node.is_null() && schema.nullable)).then_some(expected)
}

/// Whether a float is within rounding of an integer that JSON can hold.
fn is_whole(number: f64) -> bool {
    let whole = number.trunc();
    let is_near = number > 1.0 && (number - whole) / (number + whole) < 1e-9;
    number.abs() < (1_u64 << 53) as f64 && (number == whole || is_near)
}

fn show(node: &Node) -> String {
    match &node.value {
        Value::String(text) => quote(text),
        Value::List(_) | Value::Map(_) => node.type_name().to_owned(),
        _ => node.to_string(),
    }
}

/// Embedded resources need a type and valid metadata, even when an update leaves them unchanged.
fn embedded_resources(field: &Field, schema: &Schema, findings: &mut Findings) {
    if schema.is_resource && field.is_map() && field.parent().is_some() {
        findings.require_all(field, &["apiVersion", "kind"]);
        let (version, kind) = (field.field("apiVersion"), field.field("kind"));
        if version.is_set() && version.as_str().is_none_or(|text| text.matches('/').count() > 1) {
            findings.invalid(&version, "must be 'version' or 'group/version'");
        }
        if kind.is_set() && !Name::ServiceLabel.allows(&kind.text().to_ascii_lowercase()) {
            findings.invalid(&kind, "must be the name of a kind");
        }
        metadata::check_embedded(&field.field("metadata"), findings);
    }
    for entry in field.entries() {
        if let Some(own) = schema.member(&entry.key) {
            embedded_resources(&schema.field(field, entry), own, findings);
        }
    }
    if let Some(items) = &schema.items {
        field.each().for_each(|item| embedded_resources(&item, items, findings));
    }
}
