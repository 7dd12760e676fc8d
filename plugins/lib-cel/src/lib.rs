//! CEL as the Kubernetes 1.34 API server has it.
//!
//! The `cel` crate parses. Typing, cost and evaluation are done here, because a verdict depends on
//! details that a general interpreter lacks: sets that compare without order, escaped field names,
//! Go's regular expressions, URLs and durations, and the server's cost budget.

#![warn(missing_docs)]

mod ast;
mod check;
mod compare;
mod cost;
mod error;
pub mod escape;
mod eval;
pub mod formats;
pub mod go;
mod library;
mod parse;
mod types;
mod value;

pub use error::{Error, ErrorKind, Result};
pub use eval::{Budget, EXPRESSION_COST_LIMIT};
pub use types::{Fields, Shape, Type};
pub use value::{List, ListKind, Map, Value};

use ast::{Expr, Kind};

/// A parsed expression.
#[derive(Debug)]
pub struct Program {
    root: Expr,
}

impl Program {
    /// Parses an expression and resolves its functions.
    pub fn parse(source: &str) -> Result<Self> {
        parse::parse(source).map(|root| Self { root })
    }

    /// Checks types as the server does for a new expression, and gives the type of the result.
    pub fn check(&self, variables: &[(&str, Type)]) -> Result<Type> {
        check::check(&self.root, variables)
    }

    /// The server's worst-case cost when `self` has this shape. Call [`check`](Self::check) first.
    ///
    /// Every other variable, such as `oldSelf`, is taken to have the same shape.
    pub fn estimate_cost(&self, shape: &Shape) -> u64 {
        cost::estimate(&self.root, shape)
    }

    /// Evaluates the expression, and takes its cost from `budget`.
    pub fn run(&self, variables: &[(&str, Value)], budget: &mut Budget) -> Result<Value> {
        eval::run(&self.root, variables, budget)
    }

    /// Whether the expression names this variable.
    pub fn mentions(&self, variable: &str) -> bool {
        self.root.any(&mut |expr| matches!(&expr.kind, Kind::Global(name) if name == variable))
    }

    /// Whether the result can depend on [`check`](Self::check): the sum of no items is a typed zero.
    pub fn needs_types(&self) -> bool {
        self.root.any(&mut |expr| matches!(&expr.kind, Kind::Call(c) if c.function.name == "sum"))
    }

    /// Each chain of fields selected from this variable: `v.a.b` gives `[a, b]` and `[a]`.
    pub fn paths_from(&self, variable: &str) -> Vec<Vec<&str>> {
        let mut paths = Vec::new();
        self.root.any(&mut |mut expr| {
            let mut path = Vec::new();
            while let Kind::Select { operand, field, .. } = &expr.kind {
                path.insert(0, field.as_str());
                expr = operand;
            }
            if !path.is_empty() && matches!(&expr.kind, Kind::Global(name) if name == variable) {
                paths.push(path);
            }
            false
        });
        paths
    }
}
