//! Quantities, semantic versions, named formats and the authorizer.

use std::cmp::Ordering;
use std::rc::Rc;

use semver::Version;

use super::conversions::parsed;
use super::{Cost, Function, Outcome, fail, function, ok, text};
use crate::go::quantity::Quantity;
use crate::{Error, Value, formats};

const COMPARISON: &str = "quantity.quantity>bool semver.semver>bool";
const ARITHMETIC: &str = "quantity.quantity>quantity quantity.int>quantity";

/// A function such as `format.uuid()`.
macro_rules! named_format {
    ($name:literal) => {
        function(concat!("format.", $name), ">format", Cost::Unit, |_| ok(Value::Format($name)))
    };
}

pub const FUNCTIONS: &[Function] = &[
    function("quantity", "string>quantity", Cost::Scan, |arguments| {
        let text = text(arguments)?;
        parsed("quantity", text, Quantity::parse(text).map(|q| Value::Quantity(Rc::new(q))))
    }),
    function("isQuantity", "string>bool", Cost::Scan, |a| ok(Quantity::parse(text(a)?).is_some())),
    function("sign", "quantity>int", Cost::Unit, |a| ok(quantity(a)?.sign())),
    function("isInteger", "quantity.>bool", Cost::Unit, |a| ok(quantity(a)?.integer().is_some())),
    function("asInteger", "quantity.>int", Cost::Unit, |a| match quantity(a)?.integer() {
        Some(number) => ok(number),
        None => fail("the quantity is not an integer"),
    }),
    function("asApproximateFloat", "quantity.>double", Cost::Unit, |arguments| {
        ok(Value::Double(quantity(arguments)?.approximate()))
    }),
    function("add", ARITHMETIC, Cost::Unit, |arguments| add(arguments, 1)),
    function("sub", ARITHMETIC, Cost::Unit, |arguments| add(arguments, -1)),
    function("isLessThan", COMPARISON, Cost::Unit, |a| ok(compare(a)?.is_lt())),
    function("isGreaterThan", COMPARISON, Cost::Unit, |a| ok(compare(a)?.is_gt())),
    function("compareTo", "quantity.quantity>int semver.semver>int", Cost::Unit, |arguments| {
        ok(compare(arguments)? as i64)
    }),
    function("semver", "string>semver string,bool>semver", Cost::Scan, |arguments| {
        let version = parse_version(arguments)?.map(|version| Value::Semver(Rc::new(version)));
        parsed("semantic version", arguments[0].as_str()?, version)
    }),
    function("isSemver", "string>bool string,bool>bool", Cost::Scan, |arguments| {
        ok(parse_version(arguments)?.is_some())
    }),
    function("major", "semver.>int", Cost::Unit, |a| ok(version(a)?.major as i64)),
    function("minor", "semver.>int", Cost::Unit, |a| ok(version(a)?.minor as i64)),
    function("patch", "semver.>int", Cost::Unit, |a| ok(version(a)?.patch as i64)),
    named_format!("dns1123Label"),
    named_format!("dns1123Subdomain"),
    named_format!("dns1035Label"),
    named_format!("dns1123LabelPrefix"),
    named_format!("dns1123SubdomainPrefix"),
    named_format!("dns1035LabelPrefix"),
    named_format!("qualifiedName"),
    named_format!("labelValue"),
    named_format!("uri"),
    named_format!("uuid"),
    named_format!("byte"),
    named_format!("date"),
    named_format!("datetime"),
    function("format.named", "string>?format", Cost::Unit, |arguments| {
        let found = formats::named(text(arguments)?);
        ok(Value::optional(found.map(|format| Value::Format(format.name))))
    }),
    function("validate", "format.string>?[string]", Cost::Validate, |arguments| {
        let [Value::Format(name), Value::String(text)] = arguments else { return None };
        let format = formats::named(name)?;
        let faults = (!(format.accepts)(text)).then(|| Value::list([format.requirement.into()]));
        ok(Value::optional(faults))
    }),
    authorizer("path", "authorizer.string>pathCheck"),
    authorizer("group", "authorizer.string>groupCheck"),
    authorizer("serviceAccount", "authorizer.string,string>authorizer"),
    authorizer("resource", "groupCheck.string>resourceCheck"),
    authorizer("subresource", "resourceCheck.string>resourceCheck"),
    authorizer("namespace", "resourceCheck.string>resourceCheck"),
    authorizer("name", "resourceCheck.string>resourceCheck"),
    authorizer("fieldSelector", "resourceCheck.string>resourceCheck"),
    authorizer("labelSelector", "resourceCheck.string>resourceCheck"),
    authorizer("check", "pathCheck.string>decision resourceCheck.string>decision"),
    authorizer("allowed", "decision.>bool"),
    authorizer("errored", "decision.>bool"),
    authorizer("reason", "decision.>string"),
    authorizer("error", "decision.>string"),
];

/// These are typed, so that a policy can be checked, but only a cluster can run them.
const fn authorizer(name: &'static str, signatures: &'static str) -> Function {
    function(name, signatures, Cost::Unit, |_| {
        Some(Err(Error::unsupported("'authorizer' needs a running cluster")))
    })
}

fn quantity(arguments: &[Value]) -> Option<&Quantity> {
    if let [Value::Quantity(quantity)] = arguments { Some(quantity) } else { None }
}

fn version(arguments: &[Value]) -> Option<&Version> {
    if let [Value::Semver(version)] = arguments { Some(version) } else { None }
}

fn add(arguments: &[Value], sign: i128) -> Outcome {
    let sum = match arguments {
        [Value::Quantity(a), Value::Quantity(b)] => a.plus(b, sign),
        [Value::Quantity(a), Value::Int(b)] => a.plus(&Quantity::from(*b), sign),
        _ => return None,
    };
    ok(Value::Quantity(Rc::new(sum)))
}

fn compare(arguments: &[Value]) -> Option<Ordering> {
    match arguments {
        [Value::Quantity(a), Value::Quantity(b)] => Some(a.compare(b)),
        [Value::Semver(a), Value::Semver(b)] => Some(a.cmp_precedence(b)),
        _ => None,
    }
}

/// `None` if no overload takes these arguments, and `Some(None)` if the text is not a version.
fn parse_version(arguments: &[Value]) -> Option<Option<Version>> {
    match arguments {
        [Value::String(text)] | [Value::String(text), Value::Bool(false)] => {
            Some(text.parse().ok())
        }
        [Value::String(text), Value::Bool(true)] => Some(normalized(text).parse().ok()),
        _ => None,
    }
}

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalized(text: &str) -> String {
    let mut parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
    let numbers = [(); 3].map(|()| {
        let part = parts.next().unwrap_or("0");
        let trimmed = part.trim_start_matches('0');
        let lacks_digit = !part.is_empty() && !trimmed.starts_with(|c: char| c.is_ascii_digit());
        if lacks_digit { format!("0{trimmed}") } else { trimmed.to_owned() }
    });
    // A short version cannot have a pre-release or build part.
    if numbers[..2].iter().any(|part| part.contains(['-', '+'])) {
        String::new()
    } else {
        numbers.join(".")
    }
}
