//! Arithmetic, comparison and membership.

use std::cmp::Ordering;

use super::{Cost, Function, Outcome, fail, function, ok};
use crate::Value::{self, *};
use crate::compare::{equal, order};
use crate::{Error, ListKind};

const ORDERED: &str = "int,int>bool string,string>bool double,double>bool uint,uint>bool \
    bool,bool>bool bytes,bytes>bool timestamp,timestamp>bool duration,duration>bool \
    int,double>bool int,uint>bool uint,int>bool uint,double>bool double,int>bool double,uint>bool";
const NUMERIC: &str = "int,int>int uint,uint>uint double,double>double";

pub const FUNCTIONS: &[Function] = &[
    function("_==_", "A,A>bool", Cost::Equality, |a| ok(equal(a.first()?, a.get(1)?))),
    function("_!=_", "A,A>bool", Cost::Equality, |a| ok(!equal(a.first()?, a.get(1)?))),
    function("!_", "bool>bool", Cost::Unit, |a| if let [Bool(b)] = a { ok(!b) } else { None }),
    function("_<_", ORDERED, Cost::Order, |a| ok(ordering(a)?.is_lt())),
    function("_<=_", ORDERED, Cost::Order, |a| ok(ordering(a)?.is_le())),
    function("_>_", ORDERED, Cost::Order, |a| ok(ordering(a)?.is_gt())),
    function("_>=_", ORDERED, Cost::Order, |a| ok(ordering(a)?.is_ge())),
    function("@in", "A,[A]>bool A,{A:B}>bool", Cost::In, |arguments| match arguments {
        [wanted, List(list)] => ok(list.items.iter().any(|item| equal(item, wanted))),
        [key, Map(map)] => ok(map.get(key).is_some()),
        _ => None,
    }),
    function(
        "_+_",
        "int,int>int uint,uint>uint double,double>double string,string>string bytes,bytes>bytes \
         [A],[A]>[A] duration,duration>duration timestamp,duration>timestamp \
         duration,timestamp>timestamp",
        Cost::Add,
        add,
    ),
    function(
        "_-_",
        "int,int>int uint,uint>uint double,double>double duration,duration>duration \
         timestamp,duration>timestamp timestamp,timestamp>duration",
        Cost::Unit,
        subtract,
    ),
    function("_*_", NUMERIC, Cost::Unit, |arguments| match *arguments {
        [Double(a), Double(b)] => ok(Double(a * b)),
        _ => integers(arguments, i128::checked_mul),
    }),
    function("_/_", NUMERIC, Cost::Unit, |arguments| match *arguments {
        [Double(a), Double(b)] => ok(Double(a / b)),
        [Int(_), Int(0)] | [Uint(_), Uint(0)] => fail("division by zero"),
        _ => integers(arguments, i128::checked_div),
    }),
    function("_%_", "int,int>int uint,uint>uint", Cost::Unit, |arguments| match *arguments {
        [Int(_), Int(0)] | [Uint(_), Uint(0)] => fail("modulus by zero"),
        [Int(i64::MIN), Int(-1)] => in_range(None),
        _ => integers(arguments, i128::checked_rem),
    }),
    function("-_", "int>int double>double", Cost::Unit, |arguments| match *arguments {
        [Int(number)] => in_range(number.checked_neg().map(Int)),
        [Double(number)] => ok(Double(-number)),
        _ => None,
    }),
];

fn ordering(arguments: &[Value]) -> Option<Ordering> {
    order(arguments.first()?, arguments.get(1)?)
}

pub(super) fn in_range(value: Option<Value>) -> Outcome {
    Some(value.ok_or_else(|| Error::failed("the result is out of range")))
}

fn integers(arguments: &[Value], apply: fn(i128, i128) -> Option<i128>) -> Outcome {
    in_range(match *arguments {
        [Int(a), Int(b)] => apply(a.into(), b.into()).and_then(|n| n.try_into().ok()).map(Int),
        [Uint(a), Uint(b)] => apply(a.into(), b.into()).and_then(|n| n.try_into().ok()).map(Uint),
        _ => return None,
    })
}

pub(super) fn add(arguments: &[Value]) -> Outcome {
    match arguments {
        [Double(a), Double(b)] => ok(Double(a + b)),
        [String(a), String(b)] => ok([&**a, &**b].concat()),
        [Bytes(a), Bytes(b)] => ok(Bytes([&**a, &**b].concat().into())),
        [List(a), List(b)] => ok(concatenate(a, &b.items)),
        [Duration(a), Duration(b)] => in_range(a.checked_add(*b).map(Duration)),
        [Timestamp(time), Duration(by)] | [Duration(by), Timestamp(time)] => {
            in_range(time.shifted((*by).into()).map(Timestamp))
        }
        _ => integers(arguments, i128::checked_add),
    }
}

fn subtract(arguments: &[Value]) -> Outcome {
    match *arguments {
        [Double(a), Double(b)] => ok(Double(a - b)),
        [Duration(a), Duration(b)] => in_range(a.checked_sub(b).map(Duration)),
        [Timestamp(time), Duration(by)] => in_range(time.shifted(-i128::from(by)).map(Timestamp)),
        [Timestamp(a), Timestamp(b)] => {
            in_range((a.nanoseconds() - b.nanoseconds()).try_into().ok().map(Duration))
        }
        _ => integers(arguments, i128::checked_sub),
    }
}

fn concatenate(left: &crate::List, right: &[Value]) -> Value {
    let same_field = |a: &Value, b: &Value, name: &str| match (a, b) {
        (Map(a), Map(b)) => equal(a.entry(name).unwrap_or(&Null), b.entry(name).unwrap_or(&Null)),
        _ => false,
    };
    let mut items = left.items.clone();
    for new in right {
        let replaced = match &left.kind {
            ListKind::Atomic => None,
            ListKind::Set => items.iter().position(|old| equal(old, new)),
            ListKind::Map(keys) => {
                left.items.iter().position(|old| keys.iter().all(|key| same_field(old, new, key)))
            }
        };
        match replaced {
            Some(at) => items[at] = new.clone(),
            None => items.push(new.clone()),
        }
    }
    Value::list_of_kind(items, left.kind.clone())
}
