//! The worst-case cost by which the server refuses a CRD's rule before it ever runs.
//!
//! The figure has to be the server's own, oddities included. Where it is not known exactly, it is
//! rounded down.

use std::num::Saturating;

use crate::ast::{Access, Call, Expr, Kind, Loop, LoopKind};
use crate::library::Cost;
use crate::{Shape, Type, Value};

type Amount = Saturating<u64>;

const UNBOUNDED: Amount = Saturating(u64::MAX);
const LIST_LITERAL: u64 = 10;
const MAP_LITERAL: u64 = 30;

pub fn estimate(root: &Expr, shape: &Shape) -> u64 {
    Estimator { root: shape, locals: Vec::new() }.estimate(root).cost.0
}

/// Where in the schema a value comes from.
#[derive(Clone, Copy, Default)]
enum Origin<'a> {
    /// It was computed. The server takes the first step from such a value to lead to `self`.
    #[default]
    Computed,
    At(&'a Shape),
    /// A map's key, which the server takes to be empty.
    Key,
    Lost,
}

#[derive(Clone, Copy, Default)]
struct Estimate<'a> {
    cost: Amount,
    size: Option<Amount>,
    origin: Origin<'a>,
    /// The sizes of the keys and values of a literal, or of what a loop built.
    entries: Option<(Amount, Amount)>,
}

impl Estimate<'_> {
    fn size(&self) -> Amount {
        self.size.unwrap_or(UNBOUNDED)
    }
}

struct Estimator<'a> {
    root: &'a Shape,
    locals: Vec<Estimate<'a>>,
}

impl<'a> Estimator<'a> {
    fn estimate(&mut self, expr: &Expr) -> Estimate<'a> {
        let mut found = match &expr.kind {
            Kind::Constant(Value::Type(_)) | Kind::Global(_) => {
                Estimate { origin: Origin::At(self.root), ..plain(Saturating(1)) }
            }
            Kind::Constant(value) => sized(Saturating(0), literal_size(value)),
            Kind::Local(slot) => self.locals[*slot],
            Kind::Select { operand, field, access } => self.select(operand, field, *access),
            Kind::Index { operand, key, access } => self.index(operand, key, *access),
            Kind::Logic { terms, .. } => {
                plain(terms.iter().map(|term| self.estimate(term).cost).sum())
            }
            Kind::Conditional(parts) => {
                let [test, yes, no] = parts.each_ref().map(|part| self.estimate(part));
                let either = sized(test.cost + yes.cost.max(no.cost), yes.size().max(no.size()));
                Estimate { entries: union(&yes, &no), ..either }
            }
            Kind::Call(call) => self.call(call, &expr.ty.borrow()),
            Kind::List(items) => {
                self.literal(LIST_LITERAL, &mut items.iter().map(|item| (None, &item.value)))
            }
            Kind::Map(entries) => {
                self.literal(MAP_LITERAL, &mut entries.iter().map(|(k, v)| (Some(k), &v.value)))
            }
            Kind::Loop(each) => self.each(each),
        };
        let scalar = is_scalar(&expr.ty.borrow()).then_some(Saturating(1));
        found.size = found.size.or(size_at(found.origin)).or(scalar);
        found
    }

    fn step(&self, from: Origin<'a>, next: impl Fn(&'a Shape) -> Option<Origin<'a>>) -> Origin<'a> {
        match from {
            Origin::Computed => Origin::At(self.root),
            Origin::At(shape) => next(shape).unwrap_or(Origin::Lost),
            Origin::Key | Origin::Lost => Origin::Lost,
        }
    }

    fn element(&self, from: Origin<'a>) -> Origin<'a> {
        self.step(from, |shape| shape.element.as_deref().map(Origin::At))
    }

    fn select(&mut self, operand: &Expr, field: &str, access: Access) -> Estimate<'a> {
        let from = self.estimate(operand);
        if access != Access::Plain {
            return plain(from.cost + Saturating(u64::from(access == Access::Optional)));
        }
        let origin = self.step(from.origin, |shape| match &shape.ty {
            Type::Object(fields) => fields.get(field).map(|field| Origin::At(field)),
            _ => None,
        });
        let is_charged = matches!(*operand.ty.borrow(), Type::Map(..) | Type::Object(_));
        Estimate { origin, ..plain(from.cost + Saturating(u64::from(is_charged))) }
    }

    fn index(&mut self, operand: &Expr, key: &Expr, access: Access) -> Estimate<'a> {
        let from = self.estimate(operand);
        let found = plain(from.cost + self.estimate(key).cost + Saturating(1));
        if access != Access::Plain || matches!(*operand.ty.borrow(), Type::Optional(_)) {
            return found;
        }
        let size = from.entries.map(|(_, value)| value);
        Estimate { origin: self.element(from.origin), size, ..found }
    }

    fn literal(
        &mut self,
        base: u64,
        parts: &mut dyn Iterator<Item = (Option<&Expr>, &Expr)>,
    ) -> Estimate<'a> {
        let [mut cost, mut count, mut keys, mut values] = [base, 0, 0, 0].map(Saturating);
        for (key, value) in parts {
            let key = key.map_or(sized(Saturating(0), Saturating(1)), |key| self.estimate(key));
            let value = self.estimate(value);
            cost += key.cost + value.cost;
            count += 1;
            (keys, values) = (keys.max(key.size()), values.max(value.size()));
        }
        Estimate { entries: Some((keys, values)), ..sized(cost, count) }
    }

    fn each(&mut self, each: &Loop) -> Estimate<'a> {
        let range = self.estimate(&each.range);
        let depth = self.locals.len();
        self.bind(each, &range);
        let filter = each.filter.as_ref().map_or(Saturating(0), |test| self.estimate(test).cost);
        let body = self.estimate(&each.body);
        self.locals.truncate(depth);
        // What the macro's expansion spends on its accumulator: once, and in each step.
        let (once, overhead) = match each.kind {
            LoopKind::All => (1, 3),
            LoopKind::Exists => (1, 4),
            LoopKind::ExistsOne => (1 + self.root.max_size.min(1), 2),
            LoopKind::ToList | LoopKind::SortBy => (LIST_LITERAL + 1, LIST_LITERAL + 2),
            LoopKind::ToMap => (MAP_LITERAL + 1, 3),
            LoopKind::ToEntries => (MAP_LITERAL + 1, 2),
            LoopKind::OptMap | LoopKind::OptFlatMap => return plain(range.cost + body.cost),
        };
        let step = filter + body.cost + Saturating(overhead);
        let cost = range.cost + Saturating(once) + range.size() * step;
        match each.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => plain(cost),
            LoopKind::ToList => Estimate {
                entries: Some((Saturating(1), body.size())),
                ..sized(cost, range.size())
            },
            _ => sized(cost, range.size()),
        }
    }

    fn bind(&mut self, each: &Loop, range: &Estimate<'a>) {
        let local = |origin: Origin<'a>, size: Option<Amount>| Estimate {
            origin,
            size: size_at(origin).or(size),
            ..plain(Saturating(1))
        };
        let is_list = matches!(*each.range.ty.borrow(), Type::List(_));
        let key = self.step(range.origin, |s| matches!(s.ty, Type::Map(..)).then_some(Origin::Key));
        let key = local(key, range.entries.map(|(key, _)| key));
        let value = local(self.element(range.origin), range.entries.map(|(_, value)| value));
        match each.kind {
            LoopKind::OptMap | LoopKind::OptFlatMap => {
                self.locals.push(local(Origin::Computed, None))
            }
            _ if each.paired => self.locals.extend([key, value]),
            _ => self.locals.push(if is_list { value } else { key }),
        }
    }

    fn call(&mut self, call: &Call, result: &Type) -> Estimate<'a> {
        let given: Vec<Estimate> = call.arguments.iter().map(|each| self.estimate(each)).collect();
        let mut found = self.function(call, &given, result);
        found.cost += given.iter().map(|each| each.cost).sum::<Amount>();
        found
    }

    /// The cost of a call without that of its arguments.
    fn function(&self, call: &Call, given: &[Estimate<'a>], result: &Type) -> Estimate<'a> {
        let (one, two) = (Saturating(1), Saturating(2));
        let size = |at: usize| given.get(at).map_or(Saturating(0), Estimate::size);
        let ty = |at: usize| call.arguments.get(at).map_or(Type::Null, |e| e.ty.borrow().clone());
        let literal = |at: usize| call.arguments.get(at).and_then(Expr::constant);
        let is_text = |ty: &Type| matches!(ty, Type::String | Type::Bytes);
        let item_size = || match given[0].origin {
            Origin::Computed => UNBOUNDED,
            origin => size_at(self.element(origin)).unwrap_or(UNBOUNDED),
        };
        let (first, second) = (size(0), size(1));
        match call.function.cost {
            Cost::Equality if matches!(ty(0), Type::Opaque(_)) && call.function.name == "_==_" => {
                plain(one)
            }
            Cost::Equality => plain(scan(first.min(second))),
            Cost::Order if is_text(&ty(0)) || is_text(&ty(1)) => plain(scan(first.min(second))),
            Cost::Add if is_text(result) => sized(scan(first + second), first + second),
            Cost::Add if matches!(result, Type::List(_)) => {
                Estimate { entries: union(&given[0], &given[1]), ..sized(one, first + second) }
            }
            Cost::In if matches!(ty(1), Type::List(_)) => plain(second),
            Cost::Identity => Estimate { cost: one, origin: Origin::Computed, ..given[0] },
            Cost::Scan if !matches!(ty(0), Type::Opaque(_)) => plain(scan(first)),
            Cost::Rewrite => sized(scan(first), first),
            Cost::ScanArgument if is_text(&ty(1)) => plain(scan(second)),
            Cost::ToText if matches!(ty(0), Type::Bytes | Type::Dyn) => sized(scan(first), first),
            Cost::ToBytes if !matches!(ty(0), Type::Bytes) => sized(scan(first), first * two * two),
            Cost::Contains => plain(scan(first) * scan(second)),
            Cost::Regex if call.is_method || call.function.name != "matches" => {
                let cost = scan(first + one) * Saturating(second.0.div_ceil(4));
                if matches!(result, Type::Bool) { plain(cost) } else { sized(cost, first) }
            }
            Cost::Validate => plain(scan(second) * Saturating(32)),
            Cost::Walk => plain(match ty(0) {
                Type::List(item) if is_text(&item) => first * (one + scan(item_size())),
                Type::List(_) => first,
                _ => scan(first),
            }),
            Cost::Pairs(factor) => plain(first * second * Saturating(factor) + one),
            Cost::Replace => {
                let (old, new) = (literal(1).map_or(0, |old| literal_size(old).0), size(2));
                let longest = match old {
                    0 => (first + one) * new + first,
                    _ if new.0 <= old => first,
                    _ => Saturating(first.0.div_ceil(old)) * new,
                };
                sized(scan(first * two), longest)
            }
            Cost::Split => match literal(2) {
                Some(Value::Int(limit)) => sized(scan(first * two), Saturating(*limit as u64)),
                _ => sized(scan(first * two), first),
            },
            Cost::Join => {
                let items =
                    if matches!(ty(0), Type::List(_)) { item_size() } else { Saturating(0) };
                let longest = first * items + second * (first - one);
                sized(scan(longest), longest)
            }
            _ => plain(one),
        }
    }
}

fn plain<'a>(cost: Amount) -> Estimate<'a> {
    Estimate { cost, ..Estimate::default() }
}

fn sized<'a>(cost: Amount, size: Amount) -> Estimate<'a> {
    Estimate { size: Some(size), ..plain(cost) }
}

/// Reading text costs one for ten characters.
fn scan(size: Amount) -> Amount {
    Saturating(size.0.div_ceil(10))
}

fn union(a: &Estimate, b: &Estimate) -> Option<(Amount, Amount)> {
    a.entries.zip(b.entries).map(|(a, b)| (a.0.max(b.0), a.1.max(b.1)))
}

fn size_at(origin: Origin) -> Option<Amount> {
    match origin {
        Origin::At(shape) => Some(Saturating(shape.max_size)),
        Origin::Key => Some(Saturating(0)),
        Origin::Computed | Origin::Lost => None,
    }
}

fn literal_size(value: &Value) -> Amount {
    Saturating(value.as_str().map_or(value.extent(), |text| text.chars().count() as u64))
}

fn is_scalar(ty: &Type) -> bool {
    match ty {
        Type::Optional(inner) => is_scalar(inner),
        Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp => {
            true
        }
        _ => false,
    }
}
