//! Turns the `cel` crate's syntax tree into ours.

use cel::common::ast::{self as syntax, IdedExpr, LiteralValue, operators};
use cel::parser::pratt_parser::{Lexer, PrattParser, TokenKind};

use crate::ast::{Access, Call, Element, Expr, Kind, Loop, LoopKind};
use crate::error::shorten;
use crate::{Error, Result, Value, library};

/// The server's limit, in characters.
const MAX_LENGTH: usize = 100_000;
/// Brackets within brackets.
const MAX_NESTING: usize = 100;
/// Operators and selections stacked on one another. The server stops at 250 of one kind.
const MAX_HEIGHT: usize = 1000;

const TYPE_NAMES: [&str; 15] = [
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "net.IP",
    "net.CIDR",
];

pub fn parse(source: &str) -> Result<Expr> {
    if source.chars().count() > MAX_LENGTH {
        return Err(Error::failed(format!("it is longer than {MAX_LENGTH} characters")));
    }
    screen_tokens(source)?;
    let parser = PrattParser::new()
        .max_recursion_depth(2 * MAX_NESTING as u16)
        .enable_optional_syntax(true)
        .enable_variadic_operator_asts(true);
    let tree = parser.parse(source).map_err(|errors| match errors.errors.first() {
        Some(first) => {
            let cause = shorten(first.msg.trim_start_matches("Syntax error: "));
            Error::failed(format!("syntax error at {}:{}: {cause}", first.pos.0, first.pos.1))
        }
        None => Error::failed("syntax error"),
    })?;
    Lowering::default().expr(&tree)
}

/// Whether `rest`, which follows `existsOne`, names one loop variable. The parser expands that form
/// too, but the server has only `exists_one` for it.
fn binds_one_variable(rest: &str) -> bool {
    let mut parts = rest.trim_start().strip_prefix('(').unwrap_or("").splitn(3, ',').skip(1);
    let is_name = |part: &str| part.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    parts.next().is_some_and(|second| !is_name(second))
}

/// Bounds the height of the tree before it is built, as even dropping it recurses.
fn screen_tokens(source: &str) -> Result<()> {
    #[derive(Default)]
    struct Level {
        conditionals: usize,
        chain: usize,
        longest_chain: usize,
    }
    impl Level {
        fn height(&self) -> usize {
            self.conditionals + self.chain.max(self.longest_chain)
        }
    }
    let (mut lexer, mut level, mut outer) = (Lexer::new(source), Level::default(), Vec::new());
    // Every token takes a byte, so this ends even if the lexer stalls on an error.
    for _ in 0..source.len() {
        use TokenKind::*;
        let token = lexer.lex();
        match token.kind {
            TokEnd => break,
            TokIdent
                if &source[token.start..token.end] == "existsOne"
                    && binds_one_variable(&source[token.end..]) =>
            {
                return Err(Error::failed("with one variable, 'existsOne' is spelt 'exists_one'"));
            }
            TokLeftParen | TokLeftBracket | TokLeftBrace => outer.push(std::mem::take(&mut level)),
            TokRightParen | TokRightBracket | TokRightBrace => {
                // Heights add up along a chain, as each `.map(x, [x])` deepens the value too.
                let height = level.height();
                level = outer.pop().unwrap_or_default();
                level.chain += height + 1;
            }
            TokComma | TokLogicalAnd | TokLogicalOr | TokColon => {
                level.longest_chain = level.longest_chain.max(std::mem::take(&mut level.chain));
            }
            TokQuestion => level.conditionals += 1,
            TokWhitespace | TokComment | TokIdent | TokString | TokInt => {}
            _ => level.chain += 1,
        }
        if outer.len() > MAX_NESTING || level.height() > MAX_HEIGHT {
            return Err(Error::unsupported("it is nested too deeply"));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Lowering<'a> {
    locals: Vec<&'a str>,
}

impl<'a> Lowering<'a> {
    fn expr(&mut self, node: &'a IdedExpr) -> Result<Expr> {
        let kind = match &node.expr {
            syntax::Expr::Literal(literal) => Kind::Constant(constant(literal)),
            syntax::Expr::Ident(name) => self.name(name),
            syntax::Expr::Select(select) => match type_name(node) {
                Some(name) => Kind::Constant(Value::Type(name)),
                None => Kind::Select {
                    operand: self.boxed(&select.operand)?,
                    field: select.field.clone(),
                    access: if select.test { Access::Test } else { Access::Plain },
                },
            },
            syntax::Expr::Call(call) => match &call.target {
                Some(target) => self.method(target, call)?,
                None => self.operator_or_function(&call.func_name, &call.args)?,
            },
            syntax::Expr::List(list) => self.list(list)?,
            syntax::Expr::Map(map) => self.map(map)?,
            syntax::Expr::Comprehension(expanded) => self.standard_macro(expanded)?,
            syntax::Expr::Struct(_) | syntax::Expr::Unspecified => {
                return Err(Error::unsupported("message literals are not supported"));
            }
        };
        Ok(kind.into())
    }

    fn boxed(&mut self, node: &'a IdedExpr) -> Result<Box<Expr>> {
        self.expr(node).map(Box::new)
    }

    fn all(&mut self, nodes: impl IntoIterator<Item = &'a IdedExpr>) -> Result<Vec<Expr>> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }

    fn name(&self, name: &str) -> Kind {
        if let Some(slot) = self.locals.iter().rposition(|local| *local == name) {
            return Kind::Local(slot);
        }
        let name = name.trim_start_matches('.');
        match TYPE_NAMES.iter().find(|known| **known == name) {
            Some(known) => Kind::Constant(Value::Type(known)),
            None => Kind::Global(name.to_owned()),
        }
    }

    fn list(&mut self, list: &'a syntax::ListExpr) -> Result<Kind> {
        let mut items = Vec::new();
        for (at, node) in list.elements.iter().enumerate() {
            let optional = list.optional_indices.binary_search(&at).is_ok();
            items.push(Element { value: self.expr(node)?, optional });
        }
        Ok(Kind::List(items))
    }

    fn map(&mut self, map: &'a syntax::MapExpr) -> Result<Kind> {
        let mut entries = Vec::new();
        for entry in &map.entries {
            if let syntax::EntryExpr::MapEntry(entry) = &entry.expr {
                let value = Element { value: self.expr(&entry.value)?, optional: entry.optional };
                entries.push((self.expr(&entry.key)?, value));
            }
        }
        Ok(Kind::Map(entries))
    }

    fn operator_or_function(&mut self, name: &str, arguments: &'a [IdedExpr]) -> Result<Kind> {
        Ok(match (name, arguments) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, _) => {
                Kind::Logic { decisive: name == operators::LOGICAL_OR, terms: self.all(arguments)? }
            }
            (operators::CONDITIONAL, [test, yes, no]) => {
                Kind::Conditional(Box::new([self.expr(test)?, self.expr(yes)?, self.expr(no)?]))
            }
            (operators::INDEX | operators::OPT_INDEX, [operand, key]) => Kind::Index {
                operand: self.boxed(operand)?,
                key: self.boxed(key)?,
                access: if name == operators::INDEX { Access::Plain } else { Access::Optional },
            },
            (
                operators::OPT_SELECT,
                [
                    operand,
                    IdedExpr { expr: syntax::Expr::Literal(LiteralValue::String(field)), .. },
                ],
            ) => Kind::Select {
                operand: self.boxed(operand)?,
                field: field.inner().to_owned(),
                access: Access::Optional,
            },
            _ => self.call(name.trim_start_matches('.'), None, arguments)?,
        })
    }

    fn method(&mut self, target: &'a IdedExpr, call: &'a syntax::CallExpr) -> Result<Kind> {
        let (name, arguments) = (call.func_name.as_str(), call.args.as_slice());
        let (kind, variables) = match (name, arguments.len()) {
            ("all", 3) => (LoopKind::All, 2),
            ("exists", 3) => (LoopKind::Exists, 2),
            ("existsOne" | "exists_one", 3) => (LoopKind::ExistsOne, 2),
            ("transformList", 3 | 4) => (LoopKind::ToList, 2),
            ("transformMap", 3 | 4) => (LoopKind::ToMap, 2),
            ("transformMapEntry", 3 | 4) => (LoopKind::ToEntries, 2),
            ("sortBy", 2) => (LoopKind::SortBy, 1),
            ("optMap", 2) => (LoopKind::OptMap, 1),
            ("optFlatMap", 2) => (LoopKind::OptFlatMap, 1),
            _ => {
                // In `sets.contains(a, b)`, the target is part of the function's name.
                let qualified = identifier(target).map(|prefix| format!("{prefix}.{name}"));
                return match qualified.filter(|name| library::find(name).is_some()) {
                    Some(qualified) => self.call(&qualified, None, arguments),
                    None => self.call(name, Some(target), arguments),
                };
            }
        };
        let (names, steps) = arguments.split_at(variables);
        let names: Option<Vec<&str>> = names.iter().map(identifier).collect();
        let names =
            names.filter(|names| names.len() == 1 || names[0] != names[1]).ok_or_else(|| {
                Error::failed(format!(
                    "the loop variables of '{name}' must be distinct simple names"
                ))
            })?;
        let filter = (steps.len() == 2).then(|| &steps[0]);
        self.each(kind, target, &names, filter, &steps[steps.len() - 1])
    }

    fn call(
        &mut self,
        name: &str,
        target: Option<&'a IdedExpr>,
        arguments: &'a [IdedExpr],
    ) -> Result<Kind> {
        let function = library::find(name).ok_or_else(|| {
            Error::unsupported(format!("Kubernetes 1.34 has no function '{}'", shorten(name)))
        })?;
        let arguments = self.all(target.into_iter().chain(arguments))?;
        Ok(Kind::Call(Call { function, is_method: target.is_some(), arguments }))
    }

    /// Recovers the macro from its expansion, whose `result + [item]` would take quadratic time.
    fn standard_macro(&mut self, expanded: &'a syntax::ComprehensionExpr) -> Result<Kind> {
        let operands = |node: &'a IdedExpr| match &node.expr {
            syntax::Expr::Call(call) => call.args.as_slice(),
            _ => &[],
        };
        let appended = |step: &'a IdedExpr| match &operands(step).last()?.expr {
            syntax::Expr::List(list) => list.elements.first(),
            _ => None,
        };
        let start = match &expanded.accu_init.expr {
            syntax::Expr::Literal(literal) => constant(literal),
            _ => Value::Null,
        };
        let (kind, filter, body) = match (start, operands(&expanded.loop_step)) {
            (Value::Bool(true), [_, body]) => (LoopKind::All, None, Some(body)),
            (Value::Bool(false), [_, body]) => (LoopKind::Exists, None, Some(body)),
            (Value::Int(_), [body, ..]) => (LoopKind::ExistsOne, None, Some(body)),
            (_, [filter, step, _]) => (LoopKind::ToList, Some(filter), appended(step)),
            _ => (LoopKind::ToList, None, appended(&expanded.loop_step)),
        };
        let body = body.ok_or_else(|| Error::unsupported("this macro is not supported"))?;
        self.each(kind, &expanded.iter_range, &[&expanded.iter_var], filter, body)
    }

    fn each(
        &mut self,
        kind: LoopKind,
        range: &'a IdedExpr,
        names: &[&'a str],
        filter: Option<&'a IdedExpr>,
        body: &'a IdedExpr,
    ) -> Result<Kind> {
        let range = self.expr(range)?;
        self.locals.extend(names);
        let filter = filter.map(|filter| self.expr(filter)).transpose()?;
        let body = self.expr(body)?;
        self.locals.truncate(self.locals.len() - names.len());
        Ok(Kind::Loop(Box::new(Loop { kind, range, paired: names.len() == 2, filter, body })))
    }
}

fn identifier(node: &IdedExpr) -> Option<&str> {
    if let syntax::Expr::Ident(name) = &node.expr { Some(name) } else { None }
}

/// The dotted type name, such as `net.IP`, that a selection spells.
fn type_name(node: &IdedExpr) -> Option<&'static str> {
    fn spells(node: &IdedExpr, name: &str) -> bool {
        match &node.expr {
            syntax::Expr::Select(select) => name
                .strip_suffix(select.field.as_str())
                .and_then(|rest| rest.strip_suffix('.'))
                .is_some_and(|rest| spells(&select.operand, rest)),
            _ => identifier(node) == Some(name),
        }
    }
    TYPE_NAMES.into_iter().find(|name| spells(node, name))
}

fn constant(literal: &LiteralValue) -> Value {
    match literal {
        LiteralValue::Boolean(flag) => Value::Bool(*flag.inner()),
        LiteralValue::Bytes(bytes) => Value::Bytes(bytes.inner().into()),
        LiteralValue::Double(number) => Value::Double(*number.inner()),
        LiteralValue::Int(number) => Value::Int(*number.inner()),
        LiteralValue::Null => Value::Null,
        LiteralValue::String(text) => text.inner().into(),
        LiteralValue::UInt(number) => Value::Uint(*number.inner()),
    }
}
