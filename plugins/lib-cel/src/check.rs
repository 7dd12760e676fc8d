//! The type checker, with the server's checks of literals.

use crate::ast::{Access, Call, Element, Expr, Kind, Loop, LoopKind};
use crate::error::shorten;
use crate::escape::escape;
use crate::{Error, Result, Type, Value, go, library};

pub fn check(root: &Expr, globals: &[(&str, Type)]) -> Result<Type> {
    Checker { globals, locals: Vec::new(), inside_format: false }.check(root)
}

struct Checker<'a> {
    globals: &'a [(&'a str, Type)],
    locals: Vec<Type>,
    /// Only the arguments of `format` may be a list of mixed types.
    inside_format: bool,
}

impl Checker<'_> {
    fn check(&mut self, expr: &Expr) -> Result<Type> {
        let ty = match &expr.kind {
            Kind::Constant(value) => constant(value),
            Kind::Global(name) => self.global(name)?,
            Kind::Local(slot) => self.locals[*slot].clone(),
            Kind::Select { operand, field, access } => {
                select(&self.check(operand)?, field, *access)?
            }
            Kind::Index { operand, key, access } => {
                let signatures = if *access == Access::Plain { INDEX } else { OPTIONAL_INDEX };
                resolve("[]", signatures, false, &[self.check(operand)?, self.check(key)?])?
            }
            Kind::Logic { terms, .. } => {
                terms.iter().try_for_each(|term| self.condition(term))?;
                Type::Bool
            }
            Kind::Conditional(parts) => {
                self.condition(&parts[0])?;
                resolve("?:", "A,A>A", false, &[self.check(&parts[1])?, self.check(&parts[2])?])?
            }
            Kind::Call(call) => self.call(call)?,
            Kind::List(items) => self.list(items)?,
            Kind::Map(entries) => self.map(entries)?,
            Kind::Loop(each) => self.each(each)?,
        };
        expr.ty.replace(ty.clone());
        Ok(ty)
    }

    fn global(&self, name: &str) -> Result<Type> {
        let found = self.globals.iter().find(|(known, _)| *known == name);
        let unknown = || Error::failed(format!("there is no variable '{}'", shorten(name)));
        found.map(|(_, ty)| ty.clone()).ok_or_else(unknown)
    }

    fn condition(&mut self, expr: &Expr) -> Result<()> {
        match self.check(expr)? {
            Type::Bool | Type::Dyn | Type::Open => Ok(()),
            other => Err(Error::failed(format!("expected a bool, not {other}"))),
        }
    }

    fn call(&mut self, call: &Call) -> Result<Type> {
        let Call { function, is_method, arguments } = call;
        if function.is_stored_only {
            return Err(stored_only(function.name));
        }
        let outside = self.inside_format;
        self.inside_format |= function.name == "format";
        let types = arguments.iter().map(|each| self.check(each)).collect::<Result<Vec<_>>>()?;
        self.inside_format = outside;
        let ty = resolve(function.name, function.signatures, *is_method, &types)?;
        literal_arguments(call)?;
        Ok(ty)
    }

    fn element(&mut self, element: &Element) -> Result<Type> {
        let ty = self.check(&element.value)?;
        if element.optional { resolve("?", "?A>A", false, &[ty]) } else { Ok(ty) }
    }

    fn join(&self, so_far: &Type, next: &Type) -> Result<Type> {
        if so_far.is(next) {
            Ok(next.widen(so_far))
        } else if self.inside_format {
            Ok(Type::Dyn)
        } else {
            Err(Error::failed(format!("a list or map literal mixes {so_far} and {next}")))
        }
    }

    fn list(&mut self, items: &[Element]) -> Result<Type> {
        let mut joined = Type::Open;
        for item in items {
            let ty = self.element(item)?;
            joined = self.join(&joined, &ty)?;
        }
        Ok(Type::list(joined))
    }

    fn map(&mut self, entries: &[(Expr, Element)]) -> Result<Type> {
        let (mut keys, mut values) = (Type::Open, Type::Open);
        for (key, value) in entries {
            let (key, value) = (self.check(key)?, self.element(value)?);
            (keys, values) = (self.join(&keys, &key)?, self.join(&values, &value)?);
        }
        Ok(Type::map(keys, values))
    }

    fn each(&mut self, each: &Loop) -> Result<Type> {
        let range = self.check(&each.range)?;
        let over_optional = matches!(each.kind, LoopKind::OptMap | LoopKind::OptFlatMap);
        let (key, value) = match (&range, over_optional) {
            (Type::List(item), false) | (Type::Optional(item), true) => {
                (Type::Int, (**item).clone())
            }
            (Type::Map(key, value), false) => ((**key).clone(), (**value).clone()),
            (Type::Dyn | Type::Open, _) => (Type::Dyn, Type::Dyn),
            _ => return Err(Error::failed(format!("cannot loop over {range}"))),
        };
        let depth = self.locals.len();
        match (each.paired, range) {
            (true, _) => self.locals.extend([key.clone(), value]),
            (false, Type::Map(..)) => self.locals.push(key.clone()),
            (false, _) => self.locals.push(value),
        }
        each.filter.iter().try_for_each(|filter| self.condition(filter))?;
        let body = &each.body;
        let ty = match each.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => {
                self.condition(body).map(|()| Type::Bool)
            }
            LoopKind::ToList => self.check(body).map(Type::list),
            LoopKind::ToMap => self.check(body).map(|value| Type::map(key, value)),
            LoopKind::ToEntries => {
                resolve("transformMapEntry", "{A:B}>{A:B}", false, &[self.check(body)?])
            }
            LoopKind::SortBy => Err(stored_only("sortBy")),
            LoopKind::OptMap => self.check(body).map(Type::optional),
            LoopKind::OptFlatMap => resolve("optFlatMap", "?A>?A", false, &[self.check(body)?]),
        };
        self.locals.truncate(depth);
        ty
    }
}

const INDEX: &str = "[A],int>A {A:B},A>B ?[A],int>?A ?{A:B},A>?B";
const OPTIONAL_INDEX: &str = "[A],int>?A {A:B},A>?B ?[A],int>?A ?{A:B},A>?B";

fn stored_only(name: &str) -> Error {
    Error::failed(format!("Kubernetes 1.34 does not take '{name}' in a new expression"))
}

fn constant(value: &Value) -> Type {
    match value {
        Value::Null => Type::Null,
        other => Type::from_signature(other.type_name()),
    }
}

fn select(operand: &Type, field: &str, access: Access) -> Result<Type> {
    let (container, through_optional) = match operand {
        Type::Optional(inner) => (&**inner, true),
        _ => (operand, false),
    };
    let ty = match container {
        Type::Map(_, value) => (**value).clone(),
        Type::Object(fields) => {
            // A reserved word such as `namespace` may also be written plainly.
            let reserved = || escape(field).filter(|name| name.len() == field.len() + 4);
            let shape = fields.get(field).or_else(|| fields.get(&reserved()?));
            let undefined = || Error::failed(format!("undefined field '{}'", shorten(field)));
            shape.ok_or_else(undefined)?.ty.clone()
        }
        Type::Dyn | Type::Open => Type::Dyn,
        _ => return Err(Error::failed(format!("{container} has no field '{}'", shorten(field)))),
    };
    Ok(match access {
        Access::Test => Type::Bool,
        Access::Plain if !through_optional => ty,
        _ => Type::optional(ty),
    })
}

/// The result type of the signatures that fit, or `dyn` if they disagree.
fn resolve(name: &str, signatures: &'static str, is_method: bool, given: &[Type]) -> Result<Type> {
    let mut result: Option<Type> = None;
    for signature in signatures.split_ascii_whitespace() {
        let Some((parameters, returned)) = signature.split_once('>') else { continue };
        if parameters.contains('.') != is_method {
            continue;
        }
        let mut wanted = parameters.split(['.', ',']).filter(|text| !text.is_empty());
        let mut bound = [Type::Open, Type::Open];
        let fits = given.iter().all(|ty| {
            wanted.next().is_some_and(|text| ty.fits(&Type::from_signature(text), &mut bound))
        });
        if fits && wanted.next().is_none() {
            let ty = Type::from_signature(returned).substitute(&bound);
            let agrees = |other: &Type| !matches!(other, Type::Open) && other.is(&ty);
            result = Some(if result.as_ref().is_none_or(agrees) { ty } else { Type::Dyn });
        }
    }
    result.ok_or_else(|| {
        let names: Vec<String> = given.iter().map(Type::to_string).collect();
        library::mismatch(name, &names.join(", "))
    })
}

/// The server compiles literal patterns, and converts literals, before it runs anything.
fn literal_arguments(call: &Call) -> Result<()> {
    let literal = |at: usize| call.arguments.get(at).and_then(Expr::constant);
    match (call.function.name, literal(0), literal(1)) {
        ("matches" | "find" | "findAll", _, Some(Value::String(pattern))) => {
            go::regex::compile(pattern).map(drop)
        }
        ("duration" | "timestamp" | "int" | "uint" | "double" | "bool", Some(value), None) => {
            (call.function.run)(std::slice::from_ref(value)).transpose().map(drop)
        }
        ("format", Some(Value::String(template)), _) => match &call.arguments[1].kind {
            Kind::List(items) => {
                let types: Vec<Type> = items.iter().map(|e| e.value.ty.borrow().clone()).collect();
                library::check_template(template, &types)
            }
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}
