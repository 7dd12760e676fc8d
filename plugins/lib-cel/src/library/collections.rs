//! Lists and sets.

use std::cmp::Ordering;

use super::{Cost, Function, MAX_ITEMS, Outcome, fail, function, ok, operators, strings};
use crate::compare::{equal, order};
use crate::{Error, Result, Value};

const EXTREME: &str = "[int].>int [uint].>uint [double].>double [bool].>bool [string].>string \
    [bytes].>bytes [duration].>duration [timestamp].>timestamp";
const INDEX_OF: &str = "[A].A>int string.string>int string.string,int>int";

pub const FUNCTIONS: &[Function] = &[
    function("indexOf", INDEX_OF, Cost::Walk, |arguments| index_of(arguments, false)),
    function("lastIndexOf", INDEX_OF, Cost::Walk, |arguments| index_of(arguments, true)),
    function(
        "isSorted",
        "[int].>bool [uint].>bool [double].>bool [bool].>bool [string].>bool [bytes].>bool \
         [duration].>bool [timestamp].>bool",
        Cost::Walk,
        |a| ok(ordered(a)?.is_sorted_by(|a, b| order(a, b) != Some(Ordering::Greater))),
    ),
    function(
        "sum",
        "[int].>int [uint].>uint [double].>double [duration].>duration",
        Cost::Walk,
        sum,
    ),
    function("min", EXTREME, Cost::Walk, |arguments| extreme(arguments, Ordering::Less)),
    function("max", EXTREME, Cost::Walk, |arguments| extreme(arguments, Ordering::Greater)),
    function("first", "[A].>?A", Cost::Unit, |a| ok(Value::optional(items(a)?.first().cloned()))),
    function("last", "[A].>?A", Cost::Unit, |a| ok(Value::optional(items(a)?.last().cloned()))),
    function("sets.contains", "[A],[A]>bool", Cost::Pairs(1), |a| sets(a, includes)),
    function("sets.equivalent", "[A],[A]>bool", Cost::Pairs(2), |arguments| {
        sets(arguments, |a, b| includes(a, b) && includes(b, a))
    }),
    function("sets.intersects", "[A],[A]>bool", Cost::Pairs(1), |arguments| {
        sets(arguments, |a, b| b.iter().any(|item| has(a, item)))
    }),
    stored_only("slice", Cost::Rewrite, slice),
    stored_only("reverse", Cost::Rewrite, |a| ok(Value::list(items(a)?.iter().rev().cloned()))),
    stored_only("flatten", Cost::Rewrite, flatten),
    stored_only("sort", Cost::Rewrite, |arguments| {
        Some(sort_by_key(
            items(arguments)?.iter().map(|item| (item.clone(), item.clone())).collect(),
        ))
    }),
    stored_only("distinct", Cost::Pairs(1), |arguments| {
        let all = items(arguments)?;
        let firsts = all.iter().enumerate().filter(|(at, item)| !has(&all[..*at], item));
        ok(Value::list(firsts.map(|(_, item)| item.clone())))
    }),
    stored_only("lists.range", Cost::Rewrite, |arguments| match *arguments {
        [Value::Int(count)] if count > MAX_ITEMS as i64 => Some(Err(Error::too_costly())),
        [Value::Int(count)] => ok(Value::list((0..count).map(Value::Int))),
        _ => None,
    }),
];

/// It needs no signatures, as the type checker refuses it before it reads them.
const fn stored_only(name: &'static str, cost: Cost, run: fn(&[Value]) -> Outcome) -> Function {
    Function { is_stored_only: true, ..function(name, "", cost, run) }
}

fn items(arguments: &[Value]) -> Option<&[Value]> {
    if let [Value::List(list)] = arguments { Some(&list.items) } else { None }
}

fn ordered(arguments: &[Value]) -> Option<&[Value]> {
    items(arguments).filter(|items| items.iter().all(|item| order(item, item).is_some()))
}

fn has(items: &[Value], wanted: &Value) -> bool {
    items.iter().any(|item| equal(item, wanted))
}

fn includes(all: &[Value], some: &[Value]) -> bool {
    some.iter().all(|item| has(all, item))
}

fn sets(arguments: &[Value], test: fn(&[Value], &[Value]) -> bool) -> Outcome {
    let [Value::List(a), Value::List(b)] = arguments else { return None };
    ok(test(&a.items, &b.items))
}

fn index_of(arguments: &[Value], last: bool) -> Outcome {
    let [Value::List(list), wanted] = arguments else { return strings::index_of(arguments, last) };
    let (mut all, test) = (list.items.iter(), |item: &Value| equal(item, wanted));
    let found = if last { all.rposition(test) } else { all.position(test) };
    ok(found.map_or(-1, |at| at as i64))
}

/// The interpreter itself sums an empty list, as that takes the static type.
fn sum(arguments: &[Value]) -> Outcome {
    use Value::{Double, Duration, Int, Uint};
    let (first @ (Int(_) | Uint(_) | Double(_) | Duration(_)), rest) =
        items(arguments)?.split_first()?
    else {
        return None;
    };
    let mut total = first.clone();
    for item in rest {
        total = match operators::add(&[total, item.clone()])? {
            Ok(total) => total,
            failed => return Some(failed),
        };
    }
    ok(total)
}

fn extreme(arguments: &[Value], better: Ordering) -> Outcome {
    let all = ordered(arguments)?.iter();
    match all.reduce(|best, next| if order(next, best) == Some(better) { next } else { best }) {
        Some(best) => ok(best.clone()),
        None => fail("an empty list has no minimum or maximum"),
    }
}

fn slice(arguments: &[Value]) -> Outcome {
    let [Value::List(list), Value::Int(from), Value::Int(to)] = arguments else { return None };
    let bounds = usize::try_from(*from).ok().zip(usize::try_from(*to).ok());
    match bounds.and_then(|(from, to)| list.items.get(from..to)) {
        Some(part) => ok(Value::list(part.iter().cloned())),
        None => fail(format!("cannot slice {} items from {from} to {to}", list.items.len())),
    }
}

fn flatten(arguments: &[Value]) -> Outcome {
    let (mut flat, depth) = match arguments {
        [Value::List(list)] => (list.items.clone(), 1),
        [Value::List(list), Value::Int(depth @ 0..)] => (list.items.clone(), *depth),
        _ => return None,
    };
    for _ in 0..depth {
        if !flat.iter().any(|item| matches!(item, Value::List(_))) {
            break;
        }
        let parts = flat.iter().map(std::slice::from_ref).flat_map(|one| items(one).unwrap_or(one));
        flat = parts.take(MAX_ITEMS).cloned().collect();
        if flat.len() == MAX_ITEMS {
            return Some(Err(Error::too_costly()));
        }
    }
    ok(Value::list(flat))
}

/// The values of these pairs, in the order of their keys.
pub fn sort_by_key(mut pairs: Vec<(Value, Value)>) -> Result<Value> {
    let comparable = |a: &Value, b: &Value| a.type_name() == b.type_name() && order(a, b).is_some();
    if !pairs.iter().all(|(key, _)| comparable(key, &pairs[0].0)) {
        return Err(Error::failed("only items of one ordered type can be sorted"));
    }
    pairs.sort_by(|a, b| order(&a.0, &b.0).unwrap_or(Ordering::Equal));
    Ok(Value::list(pairs.into_iter().map(|(_, value)| value)))
}
