//! The interpreter.

use crate::ast::{Access, Call, Element, Expr, Kind, Loop, LoopKind};
use crate::compare::key_order;
use crate::error::shorten;
use crate::library::{self, Cost};
use crate::{Error, ErrorKind, Result, Type, Value};

/// What the server lets one evaluation cost.
pub const EXPRESSION_COST_LIMIT: u64 = 1_000_000;

/// What all the expressions for one object may still cost.
///
/// Steps are counted in the server's units, but rounded down, so that we never run out before it.
#[derive(Debug)]
pub struct Budget(u64);

impl Default for Budget {
    fn default() -> Self {
        Self(10 * EXPRESSION_COST_LIMIT)
    }
}

pub fn run(root: &Expr, globals: &[(&str, Value)], budget: &mut Budget) -> Result<Value> {
    let allowed = budget.0.min(EXPRESSION_COST_LIMIT);
    let mut machine = Machine { globals, locals: Vec::new(), left: allowed };
    let result = machine.eval(root);
    budget.0 -= allowed - machine.left;
    result
}

struct Machine<'a> {
    globals: &'a [(&'a str, Value)],
    locals: Vec<Value>,
    left: u64,
}

impl Machine<'_> {
    fn charge(&mut self, cost: u64) -> Result<()> {
        let left = self.left.checked_sub(cost);
        self.left = left.unwrap_or(0);
        left.map(drop).ok_or_else(Error::too_costly)
    }

    fn eval(&mut self, expr: &Expr) -> Result<Value> {
        match &expr.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Global(name) => self.global(name),
            Kind::Local(slot) => self.charge(1).and_then(|()| self.locals[*slot].read()),
            Kind::Select { operand, field, access } => self.select(operand, field, *access),
            Kind::Index { operand, key, access } => self.index(operand, key, *access),
            Kind::Logic { decisive, terms } => {
                let mut verdict = Verdict::new(*decisive);
                for term in terms {
                    if verdict.is_settled_by(self.truth(term))? {
                        break;
                    }
                }
                verdict.finish()
            }
            Kind::Conditional(parts) => {
                let branch = if self.truth(&parts[0])? { 1 } else { 2 };
                self.eval(&parts[branch])
            }
            Kind::Call(call) => self.call(call, expr),
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Loop(each) => self.each(each),
        }
    }

    fn truth(&mut self, expr: &Expr) -> Result<bool> {
        match self.eval(expr)? {
            Value::Bool(flag) => Ok(flag),
            other => Err(Error::failed(format!("expected a bool, not {}", other.type_name()))),
        }
    }

    fn global(&mut self, name: &str) -> Result<Value> {
        self.charge(1)?;
        match self.globals.iter().find(|(known, _)| *known == name) {
            Some((_, value)) => value.read(),
            None => Err(Error::failed(format!("there is no variable '{}'", shorten(name)))),
        }
    }

    fn select(&mut self, operand: &Expr, field: &str, access: Access) -> Result<Value> {
        let operand = self.eval(operand)?;
        self.charge(u64::from(access == Access::Plain))?;
        let find = |container: &Value| match container {
            Value::Map(map) => map.field(field).map(Value::read).transpose(),
            _ => Ok(None),
        };
        reach(&operand, access, &find, &|| format!("no such key: {}", shorten(field)))
    }

    fn index(&mut self, operand: &Expr, key: &Expr, access: Access) -> Result<Value> {
        let (operand, key) = (self.eval(operand)?, self.eval(key)?);
        let find = |container: &Value| {
            let found = match (container, &key) {
                (Value::Map(map), _) => map.get(&key),
                (Value::List(list), _) => list.items.get(position(&key)?),
                _ => None,
            };
            found.map(Value::read).transpose()
        };
        let missing = || {
            let cause = if matches!(operand, Value::List(_)) {
                "index out of bounds"
            } else {
                "no such key"
            };
            format!("{cause}: {}", shorten(&library::to_text(&key).unwrap_or_default()))
        };
        reach(&operand, access, &find, &missing)
    }

    fn call(&mut self, call: &Call, expr: &Expr) -> Result<Value> {
        let function = call.function;
        let mut arguments = Vec::with_capacity(call.arguments.len());
        for argument in &call.arguments {
            arguments.push(self.eval(argument)?);
            // The fallback of an optional that has a value is never evaluated.
            if let [first @ Value::Optional(Some(value))] = arguments.as_slice() {
                match function.name {
                    "or" => return Ok(first.clone()),
                    "orValue" => return value.read(),
                    _ => {}
                }
            }
        }
        if let [Value::List(list)] = arguments.as_slice()
            && list.items.is_empty()
            && function.name == "sum"
        {
            return Ok(zero(&expr.ty.borrow()));
        }
        self.charge(work(call, &arguments))?;
        let result = (function.run)(&arguments)
            .unwrap_or_else(|| Err(library::no_overload(function.name, &arguments)))?;
        if function.cost != Cost::Unit {
            // This bounds memory too.
            self.charge(result.extent() / if matches!(result, Value::List(_)) { 2 } else { 10 })?;
        }
        Ok(result)
    }

    fn element(&mut self, element: &Element) -> Result<Option<Value>> {
        match (self.eval(&element.value)?, element.optional) {
            (value, false) => Ok(Some(value)),
            (Value::Optional(value), true) => Ok(value.as_deref().cloned()),
            (other, true) => Err(library::no_overload("?", &[other])),
        }
    }

    fn list(&mut self, elements: &[Element]) -> Result<Value> {
        let mut items = Vec::with_capacity(elements.len());
        for element in elements {
            items.extend(self.element(element)?);
        }
        Ok(Value::list(items))
    }

    fn map(&mut self, elements: &[(Expr, Element)]) -> Result<Value> {
        let mut entries = Vec::with_capacity(elements.len());
        for (key, element) in elements {
            let key = self.eval(key)?;
            entries.extend(self.element(element)?.map(|value| (key, value)));
        }
        Ok(Value::map(entries))
    }

    fn each(&mut self, each: &Loop) -> Result<Value> {
        let range = self.eval(&each.range)?;
        let depth = self.locals.len();
        let result = match each.kind {
            LoopKind::OptMap | LoopKind::OptFlatMap => self.map_optional(each, range),
            _ if !matches!(range, Value::List(_) | Value::Map(_)) => {
                Err(Error::failed(format!("cannot loop over {}", range.type_name())))
            }
            LoopKind::All | LoopKind::Exists => self.quantify(each, &range),
            _ => self.collect(each, &range),
        };
        self.locals.truncate(depth);
        result
    }

    fn map_optional(&mut self, each: &Loop, range: Value) -> Result<Value> {
        match range {
            Value::Optional(Some(value)) => {
                self.locals.push((*value).clone());
                let mapped = self.eval(&each.body)?;
                Ok(if each.kind == LoopKind::OptMap {
                    Value::optional(Some(mapped))
                } else {
                    mapped
                })
            }
            Value::Optional(None) => Ok(range),
            other => Err(library::no_overload("optMap", &[other])),
        }
    }

    /// Binds the loop's variables for one step, above `depth`, and gives the index or key.
    fn bind(&mut self, each: &Loop, range: &Value, step: usize, depth: usize) -> Result<Value> {
        self.charge(1)?;
        let (key, value) = match range {
            Value::List(list) => (Value::Int(step as i64), list.items[step].clone()),
            Value::Map(map) => map.entries[step].clone(),
            _ => (Value::Null, Value::Null),
        };
        self.locals.truncate(depth);
        if each.paired || matches!(range, Value::Map(_)) {
            self.locals.push(key.clone());
        }
        if each.paired || matches!(range, Value::List(_)) {
            self.locals.push(value);
        }
        Ok(key)
    }

    fn quantify(&mut self, each: &Loop, range: &Value) -> Result<Value> {
        let (depth, mut verdict) = (self.locals.len(), Verdict::new(each.kind == LoopKind::Exists));
        for step in 0..range.extent() as usize {
            self.bind(each, range, step, depth)?;
            self.charge(2)?;
            if verdict.is_settled_by(self.truth(&each.body))? {
                break;
            }
        }
        verdict.finish()
    }

    fn collect(&mut self, each: &Loop, range: &Value) -> Result<Value> {
        let (depth, mut results) = (self.locals.len(), Vec::new());
        for step in 0..range.extent() as usize {
            let key = self.bind(each, range, step, depth)?;
            if !each.filter.as_ref().map_or(Ok(true), |filter| self.truth(filter))? {
                continue;
            }
            match each.kind {
                LoopKind::ExistsOne => {
                    if self.truth(&each.body)? {
                        results.push((key, Value::Null));
                    }
                }
                LoopKind::ToEntries => match self.eval(&each.body)? {
                    Value::Map(map) => {
                        self.charge(map.entries.len() as u64)?;
                        results.extend(map.entries.iter().cloned());
                    }
                    other => return Err(library::no_overload("transformMapEntry", &[other])),
                },
                LoopKind::SortBy => {
                    results.push((self.eval(&each.body)?, self.locals[depth].clone()))
                }
                _ => results.push((key, self.eval(&each.body)?)),
            }
        }
        match each.kind {
            LoopKind::ExistsOne => Ok(Value::Bool(results.len() == 1)),
            LoopKind::ToList => Ok(Value::list(results.into_iter().map(|(_, value)| value))),
            LoopKind::SortBy => library::sort_by_key(results),
            _ => {
                let count = results.len() as u64;
                Some(Value::map(results)).filter(|map| map.extent() == count).ok_or_else(|| {
                    Error::failed("two entries of the transformed map have the same key")
                })
            }
        }
    }
}

/// The state of `&&`, `||`, `all` or `exists`, in which one decisive term outweighs any error.
struct Verdict {
    decisive: bool,
    so_far: Result<bool>,
}

impl Verdict {
    fn new(decisive: bool) -> Self {
        Self { decisive, so_far: Ok(!decisive) }
    }

    fn is_settled_by(&mut self, term: Result<bool>) -> Result<bool> {
        match term {
            Ok(flag) if flag == self.decisive => self.so_far = Ok(flag),
            Err(error) if error.kind() == ErrorKind::TooCostly => return Err(error),
            // A term that we cannot evaluate might have been the decisive one.
            Err(error) if self.so_far.is_ok() || error.kind() == ErrorKind::Unsupported => {
                self.so_far = Err(error);
            }
            _ => {}
        }
        Ok(self.so_far == Ok(self.decisive))
    }

    fn finish(self) -> Result<Value> {
        self.so_far.map(Value::Bool)
    }
}

/// Selects or indexes. Once an operand is optional, so is everything reached through it.
fn reach(
    operand: &Value,
    access: Access,
    find: &dyn Fn(&Value) -> Result<Option<Value>>,
    missing: &dyn Fn() -> String,
) -> Result<Value> {
    let (found, through_optional) = match operand {
        Value::Optional(Some(inner)) => (find(inner)?, true),
        Value::Optional(None) => (None, true),
        _ => (find(operand)?, false),
    };
    match access {
        Access::Test => Ok(Value::Bool(found.is_some())),
        Access::Plain if !through_optional => found.ok_or_else(|| Error::failed(missing())),
        _ => Ok(Value::optional(found)),
    }
}

/// A list index; a negative one is past any end.
fn position(key: &Value) -> Result<usize> {
    let whole = match *key {
        Value::Int(number) => number,
        Value::Uint(number) => number as i64,
        Value::Double(number) if key_order(key, &Value::Int(number as i64)).is_eq() => {
            number as i64
        }
        _ => return Err(Error::failed(format!("a list index cannot be {}", key.type_name()))),
    };
    Ok(usize::try_from(whole).unwrap_or(usize::MAX))
}

fn zero(ty: &Type) -> Value {
    match ty {
        Type::Uint => Value::Uint(0),
        Type::Double => Value::Double(0.0),
        Type::Duration => Value::Duration(0),
        _ => Value::Int(0),
    }
}

/// What a call costs before it has made anything.
fn work(call: &Call, arguments: &[Value]) -> u64 {
    match (call.function.cost, arguments) {
        (Cost::Pairs(factor), [left, right]) => left.extent() * right.extent() * factor,
        (Cost::Pairs(_), [only]) => only.extent() * only.extent(),
        // The server turns a literal list into a set.
        (Cost::In, [_, list @ Value::List(_)])
            if !matches!(call.arguments[1].kind, Kind::List(_)) =>
        {
            list.extent()
        }
        (Cost::Regex, [text, pattern, ..]) if call.is_method => {
            text.extent() / 10 * (pattern.extent() / 4)
        }
        _ => 0,
    }
}
