//! Expressions with their functions, loop variables and macros resolved.

use std::cell::RefCell;

use crate::library::Function;
use crate::{Type, Value};

#[derive(Debug)]
pub struct Expr {
    pub kind: Kind,
    /// What the type checker found, or `dyn` if it has not run.
    pub ty: RefCell<Type>,
}

#[derive(Debug)]
pub enum Kind {
    Constant(Value),
    Global(String),
    /// A loop variable, counted from the outermost.
    Local(usize),
    Select {
        operand: Box<Expr>,
        field: String,
        access: Access,
    },
    Index {
        operand: Box<Expr>,
        key: Box<Expr>,
        access: Access,
    },
    /// `||` when `decisive` is true, and `&&` when it is false.
    Logic {
        decisive: bool,
        terms: Vec<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    Call(Call),
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    Loop(Box<Loop>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Plain,
    /// `a.?b` and `a[?b]`.
    Optional,
    /// `has(a.b)`.
    Test,
}

#[derive(Debug)]
pub struct Call {
    pub function: &'static Function,
    /// Whether the first argument was written before a dot.
    pub is_method: bool,
    pub arguments: Vec<Expr>,
}

/// A value in a list or map literal. An optional one (`[?a]`) is left out when it is empty.
#[derive(Debug)]
pub struct Element {
    pub value: Expr,
    pub optional: bool,
}

#[derive(Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub range: Expr,
    /// Whether it binds an index or key and a value, instead of one variable.
    pub paired: bool,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    ToList,
    ToMap,
    ToEntries,
    SortBy,
    OptMap,
    OptFlatMap,
}

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Self {
        Self { kind, ty: RefCell::new(Type::Dyn) }
    }
}

impl Expr {
    /// Whether `test` holds for this expression or one inside it.
    pub fn any<'a>(&'a self, test: &mut dyn FnMut(&'a Self) -> bool) -> bool {
        test(self)
            || match &self.kind {
                Kind::Constant(_) | Kind::Global(_) | Kind::Local(_) => false,
                Kind::Select { operand, .. } => operand.any(test),
                Kind::Index { operand, key, .. } => operand.any(test) || key.any(test),
                Kind::Logic { terms: parts, .. } | Kind::Call(Call { arguments: parts, .. }) => {
                    parts.iter().any(|part| part.any(test))
                }
                Kind::Conditional(parts) => parts.iter().any(|part| part.any(test)),
                Kind::List(items) => items.iter().any(|item| item.value.any(test)),
                Kind::Map(entries) => {
                    entries.iter().any(|(key, item)| key.any(test) || item.value.any(test))
                }
                Kind::Loop(each) => {
                    [&each.range, &each.body].into_iter().chain(&each.filter).any(|e| e.any(test))
                }
            }
    }

    pub fn constant(&self) -> Option<&Value> {
        if let Kind::Constant(value) = &self.kind { Some(value) } else { None }
    }
}
