//! Equality and order.

use std::cmp::Ordering;

use crate::{List, ListKind, Map, Value};

/// CEL's `==`. Numbers compare across types, and the left list's kind decides whether order counts.
pub fn equal(left: &Value, right: &Value) -> bool {
    use Value::*;
    match (left, right) {
        (Null, Null) => true,
        (String(a), String(b)) => a == b,
        (List(a), List(b)) => lists_equal(a, b),
        (Map(a), Map(b)) => maps_equal(a, b),
        (Optional(Some(a)), Optional(Some(b))) => equal(a, b),
        (Optional(None), Optional(None)) => true,
        (Type(a), Type(b)) | (Format(a), Format(b)) => a == b,
        (Url(a), Url(b)) => a == b,
        (Quantity(a), Quantity(b)) => a.compare(b).is_eq(),
        (Ip(a), Ip(b)) => a == b,
        (Cidr(a, a_bits), Cidr(b, b_bits)) => (a, a_bits) == (b, b_bits),
        (Semver(a), Semver(b)) => a.cmp_precedence(b).is_eq(),
        _ => order(left, right).is_some_and(Ordering::is_eq),
    }
}

fn lists_equal(left: &List, right: &List) -> bool {
    if left.items.len() != right.items.len() {
        return false;
    }
    let mut pairs = left.items.iter().zip(&right.items);
    if left.kind == ListKind::Atomic {
        return pairs.all(|(a, b)| equal(a, b));
    }
    pairs.all(|(a, b)| equal(a, b) || left.items.iter().any(|a| equal(a, b)))
}

fn maps_equal(left: &Map, right: &Map) -> bool {
    left.entries.len() == right.entries.len()
        && left
            .entries
            .iter()
            .zip(&right.entries)
            .all(|((a_key, a), (b_key, b))| equal(a_key, b_key) && equal(a, b))
}

/// CEL's `<` and its kin, for the values that have an order.
pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    use Value::*;
    match (left, right) {
        (Int(a), Int(b)) | (Duration(a), Duration(b)) => Some(a.cmp(b)),
        (Uint(a), Uint(b)) => Some(a.cmp(b)),
        (Int(a), Uint(b)) => Some(i128::from(*a).cmp(&i128::from(*b))),
        (Double(a), Double(b)) => a.partial_cmp(b),
        (Double(a), Int(b)) => a.partial_cmp(&(*b as f64)),
        (Double(a), Uint(b)) => a.partial_cmp(&(*b as f64)),
        (Uint(_), Int(_)) | (Int(_) | Uint(_), Double(_)) => {
            order(right, left).map(Ordering::reverse)
        }
        (Bool(a), Bool(b)) => Some(a.cmp(b)),
        (String(a), String(b)) => Some(a.cmp(b)),
        (Bytes(a), Bytes(b)) => Some(a.cmp(b)),
        (Timestamp(a), Timestamp(b)) => Some(a.nanoseconds().cmp(&b.nanoseconds())),
        _ => None,
    }
}

/// A total order for map keys, with strings last.
pub fn key_order(left: &Value, right: &Value) -> Ordering {
    let whole = |value: &Value| match *value {
        Value::Int(number) => Some(i128::from(number)),
        Value::Uint(number) => Some(i128::from(number)),
        Value::Double(number) if number.fract() == 0.0 => Some(number as i128),
        _ => None,
    };
    match (left, right) {
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::String(_), _) => Ordering::Greater,
        (_, Value::String(_)) => Ordering::Less,
        _ => match (whole(left), whole(right)) {
            // Booleans, and the other odd keys that a literal may have.
            (None, None) => format!("{left:?}").cmp(&format!("{right:?}")),
            (a, b) => a.cmp(&b),
        },
    }
}
