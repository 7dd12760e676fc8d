//! The template conditions of validate rules. As in CUE, nothing is coerced.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use regex_lite::{Regex, RegexBuilder};
use vetbox_manifest::{Node, Object, Value, quote};

use crate::failure::{Failure, Outcome};
use crate::number::Number;
use crate::path::Path;
use crate::reference::Surroundings;

/// The fields of a constant, in the order in which the first one set wins.
const CONSTANT_FIELDS: [&str; 8] = [
    "string",
    "integer",
    "float",
    "boolean",
    "stringSlice",
    "integerSlice",
    "floatSlice",
    "stringMap",
];

/// The value of a constant, or null. The items of a `floatSlice` stay strings, as they do upstream.
pub fn constant(value: &Node) -> Node {
    match CONSTANT_FIELDS.iter().find(|field| !value[field].is_null()) {
        Some(&"float") => {
            value["float"].text().parse().map(Value::number).unwrap_or_default().into()
        }
        Some(field) => value[field].clone(),
        None => Node::default(),
    }
}

/// Compiles a pattern, which the API reference writes between slashes.
pub fn compile(pattern: &str) -> Result<Regex, String> {
    const MOST_BYTES: usize = 1 << 20;
    let bare = pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/'));
    let built = RegexBuilder::new(bare.unwrap_or(pattern)).size_limit(MOST_BYTES).build();
    built.map_err(|error| error.to_string())
}

/// Evaluates conditions, and keeps the patterns that it has compiled.
#[derive(Default)]
pub struct Evaluator {
    patterns: RefCell<BTreeMap<String, Regex>>,
}

impl Evaluator {
    /// If the condition rejects the object, says what was compared.
    ///
    /// A hit rejects, or with `affectMode: allow` a miss does. A comparison that lacks an operand
    /// is a miss, even for `NotEqual` and `NotIn`.
    pub fn rejection(
        &self,
        condition: &Node,
        current: &Object,
        around: Surroundings,
    ) -> Outcome<Option<String>> {
        let cond = condition["cond"].text();
        let data = around.read(&condition["dataRef"], current)?;
        let (value, secret) = match &condition["valueRef"] {
            reference if reference.is_null() => (Some(constant(&condition["value"])), false),
            reference => around.read(reference, current).map(|read| (read.value, read.secret))?,
        };
        let show = |node: &Node| show(node, secret || data.secret);
        let subject = || describe(&condition["dataRef"]);
        let allows = condition["affectMode"].text() == "allow";
        let (hit, left, right) = match (cond, &data.value, &value) {
            ("Exist" | "NotExist", found, _) => {
                let state = if found.is_some() { "set" } else { "missing" };
                let hit = found.is_some() == (cond == "Exist");
                return Ok((hit != allows).then(|| format!("{} is {state}", subject())));
            }
            (_, None, _) => return Ok(allows.then(|| format!("{} is missing", subject()))),
            (_, _, None) => {
                return Ok(
                    allows.then(|| format!("{} is missing", describe(&condition["valueRef"])))
                );
            }
            (_, Some(left), Some(right)) => {
                let (hit, right) = self.test(condition, left, right).map_err(|reason| {
                    Failure::Mismatch(format!("{} is {}, {reason}", subject(), left.type_name()))
                })?;
                (hit, left, right)
            }
        };
        let negated = cond.starts_with("Not");
        let relation = match cond {
            "In" | "NotIn" => "in",
            "Gt" => "above",
            "Gte" => "at least",
            "Lt" => "below",
            "Lte" => "at most",
            "Regex" => "matched by",
            _ => "equal to",
        };
        let not = if hit == negated { "not " } else { "" };
        Ok((hit != allows).then(|| {
            format!("{} is {}, which is {not}{relation} {}", subject(), show(left), show(&right))
        }))
    }

    /// Whether the condition hits, and the right operand after `valueProcess`.
    fn test(&self, condition: &Node, left: &Node, right: &Node) -> Result<(bool, Node), String> {
        let (cond, process) = (condition["cond"].text(), &condition["valueProcess"]);
        let cannot = || format!("which '{cond}' cannot compare with {}", right.type_name());
        let is_equality = matches!(cond, "Equal" | "NotEqual");
        let mut shown = right.clone();
        let order = match (cond, &left.value, &right.value) {
            ("In" | "NotIn", ..) => {
                return Ok((right.items().contains(left) == (cond == "In"), shown));
            }
            ("Regex", Value::String(text), Value::String(pattern)) => {
                return Ok((self.is_match(pattern, text)?, shown));
            }
            ("Regex", ..) => return Err(cannot()),
            (_, _, Value::Int(_) | Value::Float(_)) if !left.is_null() => {
                let (left, mut right) =
                    Number::of(left).zip(Number::of(right)).ok_or_else(cannot)?;
                if let Some(operand) = Number::operand(&process["operationWith"]) {
                    right = right.apply(process["operation"].text(), operand).ok_or_else(cannot)?;
                    shown = Value::number(right.rough).into();
                }
                left.compare(right)
            }
            _ if !process.is_null() && !left.is_null() => {
                return Err(format!(
                    "and 'valueProcess' cannot do arithmetic on {}",
                    right.type_name()
                ));
            }
            (_, Value::String(left), Value::String(right)) => left.as_bytes().cmp(right.as_bytes()),
            (_, Value::Null, _)
            | (_, _, Value::Null)
            | (_, Value::Bool(_), Value::Bool(_))
            | (_, Value::List(_), Value::List(_))
                if is_equality =>
            {
                return Ok(((left == right) == (cond == "Equal"), shown));
            }
            _ => return Err(cannot()),
        };
        // The last arm is `Lte`: a rule with an unknown `cond` is invalid, and never gets here.
        let hit = match cond {
            "Equal" => Ordering::is_eq,
            "NotEqual" => Ordering::is_ne,
            "Gt" => Ordering::is_gt,
            "Gte" => Ordering::is_ge,
            "Lt" => Ordering::is_lt,
            _ => Ordering::is_le,
        };
        Ok((hit(order), shown))
    }

    fn is_match(&self, pattern: &str, text: &str) -> Result<bool, String> {
        const MOST_KEPT: usize = 32;
        let mut patterns = self.patterns.borrow_mut();
        if !patterns.contains_key(pattern) {
            let regex =
                compile(pattern).map_err(|error| format!("but the pattern is wrong: {error}"))?;
            if patterns.len() == MOST_KEPT {
                patterns.pop_last();
            }
            patterns.insert(pattern.to_owned(), regex);
        }
        Ok(patterns[pattern].is_match(text))
    }
}

/// How messages name the field that a reference reads.
fn describe(reference: &Node) -> String {
    let path = Path::parse(reference["path"].text());
    match reference["from"].text() {
        "old" => format!("the stored {path}"),
        "owner" => format!("the owner's {path}"),
        "k8s" => format!("{path} of the {}", reference["k8s"]["kind"].text().escape_debug()),
        _ => path.to_string(),
    }
}

fn show(node: &Node, secret: bool) -> String {
    match &node.value {
        _ if secret => node.type_name().to_owned(),
        Value::String(text) => quote(text),
        Value::List(items) if items.iter().all(|item| !item.is_list()) => {
            const SHOWN: usize = 10;
            let shown: Vec<_> = items.iter().take(SHOWN).map(|item| show(item, false)).collect();
            format!("[{}{}]", shown.join(", "), if items.len() > SHOWN { ", …" } else { "" })
        }
        Value::List(_) | Value::Map(_) => node.type_name().to_owned(),
        _ => node.to_string(),
    }
}
