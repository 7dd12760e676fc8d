//! Runs one policy on one object, with one value of `params`.

use vetbox_cel::{Budget, Error, ErrorKind, Program, Value};
use vetbox_manifest::quote;

use super::catalog::{Expression, Policy};
use super::subject::Subject;
use crate::custom::{failure_message, quote_expression};

pub struct Failure<'p> {
    pub message: String,
    pub help: Option<&'static str>,
    /// The field of the object that the expression is most likely about.
    pub path: Vec<&'p str>,
    /// Whether the server's verdict cannot be known here.
    pub is_unknown: bool,
    /// Whether the server denies the request whatever the binding's actions are.
    pub always_denies: bool,
}

impl Failure<'_> {
    fn new(message: String) -> Self {
        Self { message, help: None, path: Vec::new(), is_unknown: false, always_denies: false }
    }

    pub fn of_conversion(version: &str) -> Self {
        let message =
            format!("not checked, as only a cluster can convert it to {}", quote(version));
        Self { path: vec!["apiVersion"], ..Self::new(message) }
    }

    pub fn of_setup(message: String) -> Self {
        let help = "put the policy's parameters among the checked files, or pass them with --data";
        Self { help: Some(help), ..Self::new(message) }
    }
}

pub fn run<'p>(
    policy: &'p Policy,
    subject: &Subject,
    version: &str,
    params: Value,
) -> Vec<Failure<'p>> {
    let [new, old] = subject.objects(version);
    let authorizer =
        Value::deferred(Err(Error::unsupported("'authorizer' needs a running cluster")));
    let mut scope = Scope {
        policy,
        subject,
        version,
        globals: vec![
            ("object", new),
            ("oldObject", old),
            ("params", params),
            ("authorizer", authorizer),
        ],
        variables: vec![None; policy.variables.len()],
        budget: Budget::default(),
    };
    // One false condition outweighs errors in the others.
    let mut errors = Vec::new();
    for condition in &policy.conditions {
        match scope.evaluate(condition) {
            Ok(Value::Bool(false)) => return Vec::new(),
            Ok(_) => {}
            Err(error) => errors.push((condition, error)),
        }
    }
    if !errors.is_empty() {
        return errors
            .iter()
            .filter_map(|(condition, error)| scope.error(condition, error))
            .collect();
    }
    let mut failures = Vec::new();
    for (validation, message) in &policy.validations {
        match scope.evaluate(validation) {
            Ok(Value::Bool(true)) => {}
            Ok(_) => {
                let computed = (!message.source().is_null() && !scope.sees_secret())
                    .then(|| scope.evaluate(message).ok())
                    .flatten();
                let message =
                    failure_message(computed, &validation.item["message"], validation.source());
                failures.push(Failure { path: scope.path(validation), ..Failure::new(message) });
            }
            Err(error) => failures.extend(scope.error(validation, &error)),
        }
    }
    for annotation in &policy.annotations {
        let error = scope.evaluate(annotation).err().filter(|e| e.kind() != ErrorKind::Unsupported);
        let failure = error.and_then(|error| scope.error(annotation, &error));
        failures.extend(failure.map(|failure| Failure { always_denies: true, ..failure }));
    }
    failures
}

struct Scope<'p, 'a> {
    policy: &'p Policy,
    subject: &'a Subject<'a>,
    version: &'a str,
    globals: Vec<(&'static str, Value)>,
    /// The values of the policy's variables, once an expression has named them.
    variables: Vec<Option<Value>>,
    budget: Budget,
}

impl<'p> Scope<'p, '_> {
    fn evaluate(&mut self, expression: &Expression) -> Result<Value, Error> {
        let program = parsed(expression)?;
        let needed = self.needed_variables(program);
        for at in (0..needed.len()).filter(|at| needed[*at]) {
            if self.variables[at].is_none() {
                let result = parsed(&self.policy.variables[at]).and_then(|own| self.run(own));
                self.variables[at] = Some(Value::deferred(result));
            }
        }
        self.run(program)
    }

    /// Which variables a program reads, itself or through others. Each may read only earlier ones.
    fn needed_variables(&self, program: &Program) -> Vec<bool> {
        let all = &self.policy.variables;
        let mut needed = vec![false; all.len()];
        let mark = |program: &Program, needed: &mut [bool]| {
            for path in program.paths_from("variables").iter().filter(|path| path.len() == 1) {
                let at = all.iter().position(|variable| variable.item["name"].text() == path[0]);
                at.into_iter().for_each(|at| needed[at] = true);
            }
        };
        if !all.is_empty() {
            mark(program, &mut needed);
        }
        for at in (0..all.len()).rev() {
            if needed[at]
                && let Ok(own) = all[at].program()
            {
                mark(own, &mut needed);
            }
        }
        needed
    }

    fn run(&mut self, program: &Program) -> Result<Value, Error> {
        self.globals.retain(|(name, _)| *name != "variables");
        for name in ["variables", "request", "namespaceObject"] {
            if !self.globals.iter().any(|(known, _)| *known == name) && program.mentions(name) {
                self.globals.push((name, self.global(name)));
            }
        }
        program.run(&self.globals, &mut self.budget)
    }

    fn global(&self, name: &str) -> Value {
        match name {
            "request" => self.subject.request(self.version),
            "namespaceObject" => {
                self.subject.namespace_object().map_or(Value::Null, |own| own.value())
            }
            _ => {
                let known = self.policy.variables.iter().zip(&self.variables);
                let entry = |(variable, value): (&Expression, &Option<Value>)| {
                    Some((variable.item["name"].text().into(), value.clone()?))
                };
                Value::map(known.filter_map(entry).collect())
            }
        }
    }

    /// Whether a computed message, or the cause of an error, might quote a Secret's value.
    fn sees_secret(&self) -> bool {
        [self.subject.admitted.object.kind(), self.policy.spec["paramKind"]["kind"].text()]
            .contains(&"Secret")
    }

    /// The failure that an error counts as, unless the policy ignores errors.
    fn error(&self, expression: &'p Expression, error: &Error) -> Option<Failure<'p>> {
        let is_unknown = error.kind() == ErrorKind::Unsupported;
        let mut message = format!("cannot evaluate {}", quote_expression(expression.source()));
        if !self.sees_secret() {
            message += &format!(": {error}");
        }
        (is_unknown || !self.policy.ignores_errors()).then(|| Failure {
            path: self.path(expression),
            is_unknown,
            ..Failure::new(message)
        })
    }

    /// The longest path into `object` in the expression, or else in the variables that it reads.
    fn path(&self, expression: &'p Expression) -> Vec<&'p str> {
        let longest = |expression: &'p Expression| {
            expression
                .program()
                .as_ref()
                .ok()?
                .paths_from("object")
                .into_iter()
                .max_by_key(Vec::len)
        };
        let through_variables = || {
            let needed = self.needed_variables(expression.program().as_ref().ok()?);
            let read = self.policy.variables.iter().zip(needed).filter(|(_, is_needed)| *is_needed);
            read.filter_map(|(variable, _)| longest(variable)).max_by_key(Vec::len)
        };
        longest(expression).or_else(through_variables).unwrap_or_default()
    }
}

/// The server would not hold a policy that does not parse, so there is no verdict to follow.
fn parsed(expression: &Expression) -> Result<&Program, Error> {
    expression.program().as_ref().map_err(|error| Error::unsupported(error.to_string()))
}
