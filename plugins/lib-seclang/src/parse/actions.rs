//! Lists of actions: how they split, and what they say about their rule.

use super::arguments::{self, ACTIONS, Role, Takes};
use super::notes::Notes;
use crate::code;
use crate::event::Event;
use crate::program::{DefaultAction, Disruptive, Rule};
use crate::text::{Fingerprint, Quoted, did_you_mean, find_named, integer, trim, unquote};

const DEFAULT_PHASE: u8 = 2;

const MODSECURITY_ONLY: &[&str] = &[
    "append",
    "deprecatevar",
    "pause",
    "prepend",
    "proxy",
    "sanitiseArg",
    "sanitiseMatched",
    "sanitiseMatchedBytes",
    "sanitiseRequestHeader",
    "sanitiseResponseHeader",
    "setrsc",
    "setsid",
    "setuid",
    "xmlns",
];

#[derive(Clone, Copy)]
pub struct Action<'t> {
    pub name: &'static str,
    pub role: Role,
    pub takes: Takes,
    /// The name as it is written.
    pub word: &'t str,
    pub value: &'t str,
}

/// What a list of actions says.
pub struct Actions {
    pub rule: Rule,
    pub phase: u8,
    pub disruptive: Option<Disruptive>,
}

/// The known actions of a list. Only the last disruptive one is kept, in the place of the first.
pub fn split<'t>(notes: &mut Notes<'_>, list: &'t str) -> Vec<Action<'t>> {
    let mut actions = Vec::with_capacity(24);
    let mut disruptive = None;
    let mut add = |notes: &mut Notes<'_>, start: usize, colon: Option<usize>, end: usize| {
        if notes.is_full() {
            return;
        }
        let (word, value) =
            (&list[start..colon.unwrap_or(end)], &list[colon.map_or(end, |at| at + 1)..end]);
        let Some(action) = recognise(notes, trim(word), unquote(trim(value))) else { return };
        match disruptive.filter(|_| action.role == Role::Disruptive) {
            Some(first) => actions[first] = action,
            None => {
                disruptive =
                    disruptive.or((action.role == Role::Disruptive).then_some(actions.len()));
                actions.push(action);
            }
        }
    };
    let bytes = list.as_bytes();
    let (mut start, mut colon, mut open_quote) = (0, None, None);
    // The first byte is never a separator, and neither is any byte after a backslash.
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        match (byte, open_quote) {
            (b'\'' | b':' | b',', _) if bytes[at - 1] == b'\\' => {}
            (b'\'', _) => open_quote = open_quote.xor(Some(at)),
            (b':', None) => colon = colon.or(Some(at)),
            (b',', None) => {
                add(notes, start, colon.take(), at);
                start = at + 1;
            }
            _ => {}
        }
    }
    add(notes, start, colon, list.len());
    if let Some(at) = open_quote.filter(|_| !notes.has_error()) {
        let message = "this quote is never closed, so all that follows is read as one value";
        notes
            .report(code::UNCLOSED_QUOTE, &list[at..=at], message)
            .help(r"close it, or write \' for an apostrophe");
    }
    actions
}

fn recognise<'t>(notes: &mut Notes<'_>, word: &'t str, value: &'t str) -> Option<Action<'t>> {
    if let Some(&(name, role, takes)) = find_named(ACTIONS, word, |(name, ..)| name) {
        return Some(Action { name, role, takes, word, value });
    }
    let help = if word.is_empty() || word.starts_with(',') {
        Some("remove the extra comma, or add an action".to_owned())
    } else if find_named(MODSECURITY_ONLY, word, |name| name).is_some() {
        Some("ModSecurity has this action, but Coraza does not".to_owned())
    } else if word.contains('=') {
        Some("an action's value follows a colon".to_owned())
    } else if word.contains(char::is_whitespace) {
        Some(
            "separate actions with commas, and put a value that has commas in single quotes"
                .to_owned(),
        )
    } else {
        did_you_mean(word, ACTIONS.iter().map(|&(name, ..)| name))
    };
    let message = if word.is_empty() {
        "an action is empty".to_owned()
    } else {
        format!("unknown action {}", Quoted(word))
    };
    notes.report(code::UNKNOWN_ACTION, word, message).maybe_help(help);
    None
}

/// Checks the actions of a rule or an update. Coraza takes those that describe the rule first.
pub fn check(notes: &mut Notes<'_>, actions: &[Action<'_>]) -> Actions {
    let mut found = Actions { rule: Rule::default(), phase: DEFAULT_PHASE, disruptive: None };
    let mut tags = Vec::new();
    for action in actions.iter().filter(|action| action.role == Role::Metadata) {
        arguments::check(notes, action);
        match action.takes {
            Takes::Id => {
                found.rule.id = integer(action.value).unwrap_or(0).max(0);
                found.rule.range = notes.range_of(action.value);
            }
            Takes::Phase => found.phase = arguments::phase(action.value).unwrap_or(found.phase),
            Takes::Message => found.rule.message = Some(Fingerprint::of(unquote(action.value))),
            Takes::Tag => tags.push(Fingerprint::of(action.value)),
            _ => {}
        }
    }
    found.rule.tags = (!tags.is_empty()).then(|| tags.into());
    for action in actions.iter().filter(|action| action.role != Role::Metadata) {
        match action.role {
            Role::Disruptive => found.disruptive = Some(disruptive(notes, action)),
            _ => arguments::check(notes, action),
        }
        if action.role == Role::Chain {
            found.rule.chain = Some(notes.range_of(action.word));
        }
    }
    found
}

fn disruptive(notes: &mut Notes<'_>, action: &Action<'_>) -> Disruptive {
    let (is_block, mut set_aside) = (action.name == "block", Notes::new(notes.line));
    let range = notes.range_of(action.word);
    if is_block {
        arguments::check(&mut set_aside, action);
    } else {
        arguments::check(notes, action);
    }
    let fault = match set_aside.events.pop() {
        Some(Event::Fault(fault)) => Some(fault),
        _ => None,
    };
    Disruptive { range, is_block, fault }
}

/// Reads a `SecDefaultAction`. Its errors move from `notes` to the result, to wait for a rule.
pub fn defaults(notes: &mut Notes<'_>, list: &str) -> DefaultAction {
    let actions = split(notes, list);
    let all_known = !notes.has_error();
    let mut found = DefaultAction { range: notes.range_of(list), ..DefaultAction::default() };
    let (mut for_phase, mut for_disruption) = (Notes::new(notes.line), Notes::new(notes.line));
    for action in &actions {
        found.chains |= action.role == Role::Chain;
        match (action.role, action.takes) {
            (_, Takes::Phase) => {
                arguments::check(notes, action);
                found.phase = arguments::phase(action.value);
            }
            (Role::Metadata, _) | (_, Takes::Transformation) => {
                let message = format!("{} cannot be a default action", Quoted(action.word));
                notes
                    .report(code::INVALID_DEFAULT_ACTION, action.word, message)
                    .help("put it in each rule instead");
            }
            (Role::Disruptive, _) => arguments::check(&mut for_disruption, action),
            _ => arguments::check(&mut for_phase, action),
        }
    }
    if all_known && !actions.iter().any(|action| action.takes == Takes::Phase) {
        notes
            .report(code::INVALID_DEFAULT_ACTION, list, "the default actions name no phase")
            .help("add one, such as 'phase:2'");
    }
    if all_known && !actions.iter().any(|action| action.role == Role::Disruptive) {
        let message = "the default actions have no disruptive action";
        notes.report(code::INVALID_DEFAULT_ACTION, list, message).help("add 'pass' or 'deny'");
    }
    found.for_any_rule = notes.events.extract_if(.., |event| event.is_error()).collect();
    (found.for_its_phase, found.for_its_disruption) = (for_phase.events, for_disruption.events);
    found
}
