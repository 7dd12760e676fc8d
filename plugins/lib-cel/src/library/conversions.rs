//! Conversions between types, and optionals.

use super::operators::in_range;
use super::{Cost, Function, Outcome, fail, function, ok};
use crate::Error;
use crate::Value::{self, *};
use crate::go::time;

const TWO_TO_63: f64 = 9_223_372_036_854_775_808.0;

pub const FUNCTIONS: &[Function] = &[
    function(
        "size",
        "string>int bytes>int [A]>int {A:B}>int string.>int bytes.>int [A].>int {A:B}.>int",
        Cost::Unit,
        |arguments| match arguments {
            [String(text)] => ok(text.chars().count() as i64),
            [sized @ (Bytes(_) | List(_) | Map(_))] => ok(sized.extent() as i64),
            _ => None,
        },
    ),
    function("type", "A>type", Cost::Unit, |a| ok(Type(a.first()?.type_name()))),
    function("dyn", "A>dyn", Cost::Identity, |a| ok(a.first()?.clone())),
    function(
        "string",
        "string>string int>string uint>string double>string bool>string bytes>string \
         timestamp>string duration>string ip>string cidr>string",
        Cost::ToText,
        |arguments| match arguments {
            [Bytes(bytes)] if str::from_utf8(bytes).is_err() => fail("the bytes are not UTF-8"),
            [value] => ok(to_text(value)?),
            _ => None,
        },
    ),
    function("bytes", "bytes>bytes string>bytes", Cost::ToBytes, |arguments| match arguments {
        [same @ Bytes(_)] => ok(same.clone()),
        [String(text)] => ok(Bytes(text.as_bytes().into())),
        _ => None,
    }),
    function("bool", "bool>bool string>bool", Cost::Unit, |arguments| match arguments {
        [Bool(flag)] => ok(*flag),
        [String(text)] => match &**text {
            "1" | "t" | "T" | "true" | "TRUE" | "True" => ok(true),
            "0" | "f" | "F" | "false" | "FALSE" | "False" => ok(false),
            _ => parsed("bool", text, None),
        },
        _ => None,
    }),
    function(
        "int",
        "int>int uint>int double>int string>int timestamp>int duration>int",
        Cost::Unit,
        int,
    ),
    function("uint", "uint>uint int>uint double>uint string>uint", Cost::Unit, uint),
    function("double", "double>double int>double uint>double string>double", Cost::Unit, double),
    function("optional.of", "A>?A", Cost::Unit, |a| ok(Value::optional(a.first().cloned()))),
    function("optional.ofNonZeroValue", "A>?A", Cost::Unit, |arguments| {
        ok(Value::optional(arguments.first().filter(|value| !is_zero(value)).cloned()))
    }),
    function("optional.none", ">?A", Cost::Unit, |_| ok(Optional(None))),
    function("optional.unwrap", "[?A]>[A]", Cost::Unit, unwrap),
    function("unwrapOpt", "[?A].>[A]", Cost::Unit, unwrap),
    function("hasValue", "?A.>bool", Cost::Unit, |arguments| match arguments {
        [Optional(value)] => ok(value.is_some()),
        _ => None,
    }),
    function("value", "?A.>A", Cost::Unit, |arguments| match arguments {
        [Optional(Some(value))] => Some(value.read()),
        [Optional(None)] => fail("the optional has no value"),
        _ => None,
    }),
    function("or", "?A.?A>?A", Cost::Unit, fallback),
    function("orValue", "?A.A>A", Cost::Unit, fallback),
];

/// What `string()` makes of a value.
pub fn to_text(value: &Value) -> Option<std::string::String> {
    Some(match value {
        String(text) => text.to_string(),
        Int(number) => number.to_string(),
        Uint(number) => number.to_string(),
        Double(number) => shortest(*number),
        Bool(flag) => flag.to_string(),
        Bytes(bytes) => std::string::String::from_utf8_lossy(bytes).into_owned(),
        Timestamp(time) => time.to_string(),
        Duration(nanoseconds) => format!("{}s", *nanoseconds as f64 / time::SECOND as f64),
        Type(name) => (*name).to_owned(),
        Ip(address) => address.to_string(),
        Cidr(address, bits) => format!("{address}/{bits}"),
        _ => return None,
    })
}

/// Go's `%g`.
fn shortest(number: f64) -> std::string::String {
    let scientific = format!("{number:e}");
    let parts = scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>()));
    match parts {
        Some((digits, Ok(power))) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ if number.is_infinite() => (if number > 0.0 { "+Inf" } else { "-Inf" }).to_owned(),
        _ => number.to_string(),
    }
}

pub(super) fn parsed(what: &str, text: &str, value: Option<Value>) -> Outcome {
    Some(value.ok_or_else(|| Error::malformed(what, text)))
}

fn int(arguments: &[Value]) -> Outcome {
    match arguments {
        [Int(number) | Duration(number)] => ok(*number),
        [Uint(number)] => in_range((*number).try_into().ok().map(Int)),
        [Double(number)] => in_range((number.abs() < TWO_TO_63).then_some(Int(*number as i64))),
        [String(text)] => parsed("int", text, text.parse().ok().map(Int)),
        [Timestamp(time)] => ok(time.seconds()),
        _ => None,
    }
}

fn uint(arguments: &[Value]) -> Outcome {
    match arguments {
        [Uint(number)] => ok(Uint(*number)),
        [Int(number)] => in_range((*number).try_into().ok().map(Uint)),
        [Double(number)] => {
            in_range((0.0..2.0 * TWO_TO_63).contains(number).then_some(Uint(*number as u64)))
        }
        [String(text)] => {
            parsed("uint", text, text.parse().ok().filter(|_| !text.starts_with('+')).map(Uint))
        }
        _ => None,
    }
}

fn double(arguments: &[Value]) -> Outcome {
    match arguments {
        [Double(number)] => ok(Double(*number)),
        [Int(number)] => ok(Double(*number as f64)),
        [Uint(number)] => ok(Double(*number as f64)),
        [String(text)] => {
            let fits = |number: &f64| number.is_finite() || !text.contains(char::is_numeric);
            parsed("double", text, text.parse().ok().filter(fits).map(Double))
        }
        _ => None,
    }
}

fn is_zero(value: &Value) -> bool {
    match value {
        Null | Bool(false) | Int(0) | Uint(0) | Duration(0) => true,
        Double(number) => *number == 0.0,
        _ => value.extent() == 0,
    }
}

fn unwrap(arguments: &[Value]) -> Outcome {
    let [List(list)] = arguments else { return None };
    let mut values = Vec::new();
    for item in &list.items {
        let Optional(value) = item else { return None };
        values.extend(value.as_deref().cloned());
    }
    ok(Value::list(values))
}

/// The interpreter calls this only when the optional is empty.
fn fallback(arguments: &[Value]) -> Outcome {
    if let [Optional(None), fallback] = arguments { ok(fallback.clone()) } else { None }
}
