//! `SecRule`, `SecAction` and `SecMarker`.

use super::actions::{self, Actions};
use super::notes::Notes;
use super::{Context, operators, targets};
use crate::code;
use crate::program::{Directive, Rule, Statement};
use crate::text::{Fingerprint, Quoted, cut, ends_in_escape, integer, unquote};

const SHAPE: &str = "write 'SecRule VARIABLES \"OPERATOR\" \"ACTIONS\"'";

/// The three arguments of a `SecRule`, without their quotes.
struct Parts<'t> {
    variables: &'t str,
    operator: &'t str,
    actions: &'t str,
}

pub fn statement(
    notes: &mut Notes<'_>,
    directive: Directive,
    name: &str,
    argument: &str,
    context: Context<'_>,
) -> Statement {
    let list = match directive {
        Directive::Marker => {
            let rule = Rule {
                marker: Some(Fingerprint::of(argument)),
                range: notes.range_of(name),
                ..Rule::default()
            };
            return Statement::bare(directive, rule);
        }
        Directive::Action => Some(unquote(argument)).filter(|list| !has_stray_quote(notes, list)),
        Directive::Rule => split(notes, argument, name).map(|parts| {
            targets::check(notes, parts.variables);
            operators::check(notes, parts.operator, context);
            parts.actions
        }),
    };
    let Some(list) = list else {
        return Statement { events: notes.take(), ..salvage(notes, directive, name) };
    };
    let has_actions = directive == Directive::Action || !list.is_empty();
    let actions = if has_actions { actions::split(notes, list) } else { Vec::new() };
    let Actions { mut rule, phase, disruptive } = actions::check(notes, &actions);
    if rule.id == 0 {
        rule.range = notes.range_of(name);
    }
    notes.control_characters(argument);
    Statement {
        directive,
        rule,
        phase: has_actions.then_some(phase),
        disruptive,
        events: notes.take(),
    }
}

/// Guesses the id and the chaining of a rule that cannot be read, so that others are not blamed.
pub fn salvage(notes: &Notes<'_>, directive: Directive, name: &str) -> Statement {
    let range = notes.range_of(name);
    let mut words = notes.line.text.split([',', '"', '\'', ' ', '\t']);
    let chain = words.clone().any(|word| word == "chain").then(|| range.clone());
    let id = words.find_map(|word| integer(word.strip_prefix("id:")?)).unwrap_or(0).max(0);
    let rule = Rule { id, chain, range, ..Rule::default() };
    Statement::bare(directive, rule)
}

/// Reports the actions of a `SecAction` whose quotes Coraza did not take off.
fn has_stray_quote(notes: &mut Notes<'_>, list: &str) -> bool {
    let rest = list.trim_start();
    if !rest.starts_with('"') {
        return false;
    }
    let (message, help) = match rest.len() == list.len() {
        true => (
            "the quote around the actions does not close at the end of the directive",
            r"close it, move any comment to its own line, and end each continued line with '\'",
        ),
        false => (
            "there is extra space before the quoted actions",
            "exactly one space may follow 'SecAction'",
        ),
    };
    notes.report(code::SYNTAX, &rest[..1], message).help(help);
    true
}

fn split<'t>(notes: &mut Notes<'_>, argument: &'t str, name: &str) -> Option<Parts<'t>> {
    // Coraza takes the first and the last quote of such a rule for a pair, which breaks the rest.
    let starts_quoted = notes.line.text[name.len()..].starts_with(" \"");
    let mut fail = |word: &str, message: String, help: &str| {
        match argument.split('"').next().filter(|_| starts_quoted) {
            Some(first) => notes
                .report(code::SYNTAX, first, "the rule starts with a quote")
                .help("write its variables first, without quotes"),
            None => notes.report(code::SYNTAX, word, message).help(help),
        }
        None
    };
    let text = argument.trim_matches(' ');
    let Some((variables, rest)) = cut(text, b' ') else {
        return fail(text, format!("the rule has no operator after {}", Quoted(text)), SHAPE);
    };
    let rest = rest.trim_start_matches(' ');
    if !rest.starts_with('"') {
        let word = cut(rest, b' ').map_or(rest, |(word, _)| word);
        let help =
            "put the operator in double quotes, after a list of variables that has no spaces";
        return fail(word, format!("expected a quoted operator, not {}", Quoted(word)), help);
    }
    let Some(close) = closing_quote(rest) else {
        return fail(
            &rest[..1],
            format!("the quote before {} is never closed", Quoted(&rest[1..])),
            "end the operator with '\"'",
        );
    };
    let (operator, rest) = (&rest[1..close], rest[close + 1..].trim_start_matches(' '));
    match rest.as_bytes() {
        [] | [b'"', .., b'"'] => Some(Parts { variables, operator, actions: unquote(rest) }),
        [b'"', ..] => fail(
            &rest[..1],
            "the quote around the actions does not close at the end of the rule".to_owned(),
            r"close it, move any comment to its own line, and end each continued line with '\'",
        ),
        _ => fail(
            rest,
            format!("expected quoted actions after the operator, not {}", Quoted(rest)),
            r#"put the actions in double quotes after a space, and write '\"' for a quote inside the operator"#,
        ),
    }
}

fn closing_quote(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'"', bytes).find(|&at| at > 0 && !ends_in_escape(&bytes[..at]))
}
