//! The functions, each with its signatures, its cost and its code.

mod collections;
mod conversions;
mod formatting;
mod kubernetes;
mod network;
mod operators;
mod strings;
mod time;

pub use collections::sort_by_key;
pub use conversions::to_text;
pub use formatting::check_template;

use crate::{Error, Result, Value};

/// What a function gives; `None` if it takes no such arguments.
pub type Outcome = Option<Result<Value>>;

/// A call may make at most this many bytes or items. More would be over the cost limit anyway.
const MAX_TEXT: usize = 10 << 20;
const MAX_ITEMS: usize = 1 << 19;

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    /// Overloads apart by spaces, such as `int,int>bool`, or `string.int>string` for a method.
    /// `A` and `B` are type parameters, and `Type::from_signature` reads the rest. It takes a name
    /// that it does not know for an opaque type, so a misspelt one raises no error.
    pub signatures: &'static str,
    pub cost: Cost,
    /// The newest functions work in stored expressions, but a server refuses them in new ones
    /// for one release, so that it can be rolled back.
    pub is_stored_only: bool,
    pub run: fn(&[Value]) -> Outcome,
}

/// How a function's cost grows with its arguments; `cost.rs` has the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Unit,
    Equality,
    Order,
    Add,
    In,
    Identity,
    /// Reads its first argument.
    Scan,
    /// Reads its first argument, and makes something as long.
    Rewrite,
    ScanArgument,
    ToText,
    ToBytes,
    Contains,
    Regex,
    Validate,
    /// Visits each item of a list, or each character of a string.
    Walk,
    /// Compares each item with each, this many times.
    Pairs(u64),
    Replace,
    Split,
    Join,
}

const fn function(
    name: &'static str,
    signatures: &'static str,
    cost: Cost,
    run: fn(&[Value]) -> Outcome,
) -> Function {
    Function { name, signatures, cost, is_stored_only: false, run }
}

/// The first function with this name, so all the overloads of a name must be in one entry.
pub fn find(name: &str) -> Option<&'static Function> {
    let libraries = [
        operators::FUNCTIONS,
        conversions::FUNCTIONS,
        strings::FUNCTIONS,
        collections::FUNCTIONS,
        time::FUNCTIONS,
        network::FUNCTIONS,
        kubernetes::FUNCTIONS,
    ];
    libraries.into_iter().flatten().find(|function| function.name == name)
}

pub fn no_overload(name: &str, arguments: &[Value]) -> Error {
    let types: Vec<&str> = arguments.iter().map(Value::type_name).collect();
    mismatch(name, &types.join(", "))
}

pub fn mismatch(name: &str, types: &str) -> Error {
    Error::failed(format!("no such overload: '{}' of ({types})", name.trim_matches(['_', '@'])))
}

fn ok(value: impl Into<Value>) -> Outcome {
    Some(Ok(value.into()))
}

fn fail(message: impl AsRef<str>) -> Outcome {
    Some(Err(Error::failed(message)))
}

/// The only argument, if it is a string.
fn text(arguments: &[Value]) -> Option<&str> {
    if let [Value::String(text)] = arguments { Some(text) } else { None }
}
