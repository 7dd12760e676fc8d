//! A small language for saying what a value must look like, and its checker.

use toml::de::DeValue;
use vetbox_sdk::{Severity, suggest};

use crate::findings::{Findings, alternatives, quoted};
use crate::node::{Node, Scope};
use crate::stray_keys;

/// A rule that the declared shapes cannot express.
pub type Rule = fn(&Node, &mut Findings);

#[derive(Clone, Copy)]
pub enum Shape {
    Bool,
    /// An integer from the first bound to the second.
    Int(i64, u64),
    /// An integer or a float, from the first bound to the second.
    Number(f64, f64),
    /// A string with so many characters, at least and at most.
    Text(usize, usize),
    /// One of these strings, which are separated by spaces.
    OneOf(&'static str),
    List(&'static Shape),
    /// A table that refuses other keys.
    Table(&'static [Key]),
    /// A table that ignores other keys.
    Lenient(&'static [Key]),
    /// A table with any keys.
    Map(&'static Shape),
    /// A table with any keys, whose values users know by this noun and their key.
    Named(&'static str, &'static Shape),
    /// The first of these shapes that has the value's type.
    Either(&'static [Shape]),
    /// An array or table with at least one entry.
    Filled(&'static Shape),
    /// A shape, and a rule for values of its type.
    And(&'static Shape, Rule),
    /// A key that older versions took, and what to do instead.
    Retired(&'static str),
}

use Shape::*;

/// Further undeclared keys of one table would only repeat the verdict.
const MAX_UNDECLARED: usize = 1000;
/// The largest integer in a plugin's params.
const LARGEST: u64 = i64::MAX as u64;

pub const TEXT: Shape = Text(0, usize::MAX);
pub const NAME: Shape = Text(1, usize::MAX);
pub const TEXTS: Shape = List(&TEXT);
pub const INTEGER: Shape = at_least(i64::MIN);
pub const NUMBER: Shape = Number(f64::MIN, f64::MAX);
/// A table whose contents are checked elsewhere.
pub const ANY_TABLE: Shape = Lenient(&[]);

pub const fn at_least(minimum: i64) -> Shape {
    Int(minimum, LARGEST)
}

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    required: bool,
    shape: Shape,
}

/// A required key.
pub const fn need(name: &'static str, shape: Shape) -> Key {
    Key { name, required: true, shape }
}

/// An optional key.
pub const fn may(name: &'static str, shape: Shape) -> Key {
    Key { name, required: false, shape }
}

impl Shape {
    pub fn check(&self, node: &Node, findings: &mut Findings) {
        if !self.has_type_of(node) {
            return self.report_wrong_type(node, findings);
        }
        match *self {
            Bool => {}
            Int(minimum, maximum) => check_integer(node, minimum, maximum, findings),
            Number(minimum, maximum) => check_number(node, minimum, maximum, findings),
            Text(minimum, maximum) => check_length(node, minimum, maximum, findings),
            OneOf(words) => check_choice(node, words, findings),
            List(item) => node.items().for_each(|node| item.check(&node, findings)),
            Table(keys) => check_table(node, keys, report_unknown_key, findings),
            Lenient(keys) => check_table(node, keys, stray_keys::check_spelling, findings),
            Map(value) => node.entries().for_each(|node| value.check(&node, findings)),
            Named(noun, value) => {
                for entry in node.entries() {
                    value.check(&entry.owned_by(noun, entry.key()), findings);
                }
            }
            Either(shapes) => {
                let fitting = shapes.iter().find(|shape| shape.has_type_of(node));
                fitting.into_iter().for_each(|shape| shape.check(node, findings));
            }
            Filled(shape) => {
                if node.items().chain(node.entries()).next().is_none() {
                    findings.error(node, "spoa-hub/invalid-value", "must have at least one entry");
                }
                shape.check(node, findings);
            }
            And(shape, rule) => {
                shape.check(node, findings);
                rule(node, findings);
            }
            Retired(help) => {
                let message = format!("{} is no longer supported", node.subject());
                findings.at_key(Severity::Error, node, "spoa-hub/retired-key", message).help(help);
            }
        }
    }

    /// The keys that a table of this shape declares.
    pub fn keys(&self) -> &'static [Key] {
        match *self {
            Table(keys) | Lenient(keys) => keys,
            And(shape, _) => shape.keys(),
            _ => &[],
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.keys().iter().any(|key| key.name == name)
    }

    fn has_type_of(&self, node: &Node) -> bool {
        match (self, node.value()) {
            (Either(shapes), _) => shapes.iter().any(|shape| shape.has_type_of(node)),
            (Filled(shape) | And(shape, _), _) => shape.has_type_of(node),
            // The hub hands dates and times to its plugins as strings.
            (Text(..), DeValue::Datetime(_)) => node.scope != Scope::Hub,
            (Retired(_), _)
            | (Bool, DeValue::Boolean(_))
            | (Int(..) | Number(..), DeValue::Integer(_))
            | (Number(..), DeValue::Float(_))
            | (Text(..) | OneOf(_), DeValue::String(_))
            | (List(_), DeValue::Array(_))
            | (Table(_) | Lenient(_) | Map(_) | Named(..), DeValue::Table(_)) => true,
            _ => false,
        }
    }

    fn type_name(&self) -> String {
        match self {
            Either(shapes) => return alternatives(shapes.iter().map(Self::type_name)),
            Filled(shape) | And(shape, _) => return shape.type_name(),
            Bool => "true or false",
            Int(..) => "an integer",
            Number(..) => "a number",
            Text(..) | OneOf(_) => "a string",
            List(_) => "an array",
            Table(_) | Lenient(_) | Map(_) | Named(..) | Retired(_) => "a table",
        }
        .into()
    }

    fn report_wrong_type(&self, node: &Node, findings: &mut Findings) {
        let (expected, found) = (self.type_name(), node.value().type_str());
        let help = match (expected.as_str(), node.value()) {
            ("an integer", DeValue::String(text)) if text.parse::<i64>().is_ok() => {
                Some("remove the quotes")
            }
            ("true or false", DeValue::String(text)) if text.parse::<bool>().is_ok() => {
                Some("remove the quotes")
            }
            ("an array", DeValue::Table(_)) => Some("write its header with [[double brackets]]"),
            ("an array", DeValue::String(_)) => Some("put it in [brackets]"),
            ("a table", DeValue::Array(_)) => Some("write its header with [single brackets]"),
            _ => None,
        };
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        let predicate = format!("must be {expected}, not {article} {found}");
        findings.error(node, "spoa-hub/wrong-type", &predicate).maybe_help(help.map(Into::into));
    }
}

fn check_integer(node: &Node, minimum: i64, maximum: u64, findings: &mut Findings) {
    let predicate = match node.integer() {
        Some(value) if value < minimum.into() => format!("must be at least {minimum}"),
        Some(value) if value > maximum.into() => format!("must be at most {maximum}"),
        _ => return,
    };
    findings.error(node, "spoa-hub/invalid-value", &predicate);
}

fn check_number(node: &Node, minimum: f64, maximum: f64, findings: &mut Findings) {
    let predicate = match node.number().filter(|value| value.is_finite()) {
        Some(value) if (minimum..=maximum).contains(&value) => return,
        Some(_) => format!("must be from {minimum} to {maximum}"),
        None => "must be a finite number".into(),
    };
    findings.error(node, "spoa-hub/invalid-value", &predicate);
}

fn check_length(node: &Node, minimum: usize, maximum: usize, findings: &mut Findings) {
    let Some(text) = node.text() else { return };
    let predicate = if text.len() > maximum && text.chars().count() > maximum {
        format!("must have at most {maximum} characters")
    } else if text.chars().take(minimum).count() == minimum {
        return;
    } else if minimum == 1 {
        "must not be empty".into()
    } else {
        format!("must have at least {minimum} characters")
    };
    findings.error(node, "spoa-hub/invalid-value", &predicate);
}

fn check_choice(node: &Node, words: &str, findings: &mut Findings) {
    let Some(text) = node.text().filter(|text| !words.split(' ').any(|word| word == *text)) else {
        return;
    };
    let help = suggest::did_you_mean(text, words.split(' '));
    let mut predicate = format!("must be {}", alternatives(words.split(' ').map(quoted)));
    // What resembles no choice could be a secret under the wrong key.
    if help.is_some() || node.scope != Scope::SecretParams && !crate::secrets::has_login(text) {
        predicate += &format!(", not {}", quoted(text));
    }
    findings.error(node, "spoa-hub/invalid-value", &predicate).maybe_help(help);
}

/// Checks the declared keys of `table`, and hands every other entry to `undeclared`.
pub fn check_table(
    table: &Node,
    keys: &[Key],
    mut undeclared: impl FnMut(&Node, &Node, &[Key], &mut Findings),
    findings: &mut Findings,
) {
    let mut undeclared_count = 0;
    for entry in table.entries() {
        match keys.iter().find(|key| key.name == entry.key()) {
            Some(key) => key.shape.check(&entry, findings),
            None if undeclared_count == MAX_UNDECLARED => {}
            None => {
                undeclared_count += 1;
                undeclared(table, &entry, keys, findings);
            }
        }
    }
    for key in required(keys).filter(|key| !table.has(key)) {
        report_missing_key(table, key, findings);
    }
}

pub fn required(keys: &[Key]) -> impl Iterator<Item = &'static str> {
    keys.iter().filter(|key| key.required).map(|key| key.name)
}

pub fn report_missing_key(table: &Node, key: &str, findings: &mut Findings) {
    findings.error(table, "spoa-hub/missing-key", &format!("lacks the required key '{key}'"));
}

fn report_unknown_key(_: &Node, entry: &Node, keys: &[Key], findings: &mut Findings) {
    let names = || keys.iter().map(|key| key.name);
    let help = findings.may_suggest().then(|| {
        suggest::did_you_mean(entry.key(), names())
            .or_else(|| stray_keys::home_of_hub_key(entry.key()))
            .unwrap_or_else(|| format!("the keys here are {}", Vec::from_iter(names()).join(", ")))
    });
    let message = format!("{}unknown key {}", entry.prefix(), entry.quoted_path());
    findings.at_key(Severity::Error, entry, "spoa-hub/unknown-key", message).maybe_help(help);
}
