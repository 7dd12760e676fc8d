//! Directives that remove or update rules.

use super::actions::{self, Actions};
use super::notes::Notes;
use super::targets;
use crate::code;
use crate::program::{MAX_DIRECTIVES, Rule, Selection, Selector, Step, Update};
use crate::text::{Fingerprint, Quoted, cut, integer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edit {
    RemoveById,
    RemoveByTag,
    RemoveByMessage,
    TargetsById,
    TargetsByTag,
    ActionsById,
}

const SPLIT_AT_SPACES: &str = "Coraza splits this directive at every space, even inside quotes, so the last argument must have none";

pub fn parse(notes: &mut Notes<'_>, edit: Edit, name: &str, argument: &str) -> Vec<Step> {
    let remove =
        |by: Selector| vec![Step::Remove(Selection { by, range: notes.range_of(argument) })];
    match edit {
        Edit::RemoveByTag => remove(Selector::Tag(Fingerprint::of(argument))),
        Edit::RemoveByMessage => remove(Selector::Message(Fingerprint::of(argument))),
        Edit::RemoveById => argument
            .split_whitespace()
            .take(MAX_DIRECTIVES + 1)
            .map_while(|word| selection(notes, word))
            .map(Step::Remove)
            .collect(),
        _ => update(notes, edit, name, argument)
            .map(|update| Step::Update(Box::new(update)))
            .into_iter()
            .collect(),
    }
}

/// Reads an id or a range of ids.
pub fn selector(word: &str) -> Option<Selector> {
    let Some((low, high)) = cut(word, b'-') else { return integer(word).map(Selector::Id) };
    Some(integer(low)?..=integer(high)?).filter(|ids| !ids.is_empty()).map(Selector::Ids)
}

fn selection(notes: &mut Notes<'_>, word: &str) -> Option<Selection> {
    let by = selector(word);
    if by.is_none() {
        let help = match word {
            _ if word.starts_with('#') => "a comment must be on a line of its own",
            _ if word.contains(['"', '\'']) => "write the ids without quotes",
            _ => "separate ids with spaces, and write a range as 'low-high'",
        };
        let message = format!("{} is not a rule id or a range of ids", Quoted(word));
        notes.report(code::INVALID_ID_LIST, word, message).help(help);
    }
    Some(Selection { by: by?, range: notes.range_of(word) })
}

fn update(notes: &mut Notes<'_>, edit: Edit, name: &str, argument: &str) -> Option<Update> {
    let words: Vec<&str> = argument.split_whitespace().collect();
    let by_tag = edit == Edit::TargetsByTag;
    let Some((last, leading)) = words
        .split_last()
        .filter(|(_, leading)| leading.len() == 1 || !leading.is_empty() && !by_tag)
    else {
        let first = if by_tag { "a tag" } else { "an id" };
        let second = if edit == Edit::ActionsById { "actions" } else { "variables" };
        let message = format!(
            "{} takes {first} and a list of {second}, not {}",
            Quoted(name),
            Quoted(argument)
        );
        notes
            .report(code::SYNTAX, argument, message)
            .maybe_help((words.len() > 2).then(|| SPLIT_AT_SPACES.to_owned()));
        return None;
    };
    let (selections, ignored) = match by_tag {
        true => {
            let by = Selector::Tag(Fingerprint::of(leading[0].trim_matches('"')));
            (vec![Selection { by, range: notes.range_of(leading[0]) }], &[][..])
        }
        false => select_ids(notes, leading)?,
    };
    let list = last.trim_matches('"');
    let mut if_selected = Notes::new(notes.line);
    let mut changes = Rule::default();
    if edit == Edit::ActionsById {
        let actions = actions::split(notes, list);
        let Actions { rule, disruptive, .. } = actions::check(&mut if_selected, &actions);
        if_selected
            .events
            .extend(disruptive.and_then(|action| action.fault).map(|fault| (*fault).into()));
        changes = rule;
    } else {
        targets::check(&mut if_selected, list);
    }
    if_selected.control_characters(list);
    if let Some(word) = ignored.first() {
        explain_ignored(notes, &mut if_selected, word);
    }
    Some(Update { selections, events: if_selected.events, changes })
}

/// Coraza stops at the first single id. Returns the selections up to there, and the words after it.
fn select_ids<'w>(
    notes: &mut Notes<'_>,
    words: &'w [&'w str],
) -> Option<(Vec<Selection>, &'w [&'w str])> {
    let mut selections = Vec::new();
    for word in words {
        let Selection { by, range } = selection(notes, word)?;
        let by = match by {
            Selector::Ids(ids) if ids.start() == ids.end() => Selector::Id(*ids.start()),
            other => other,
        };
        let is_single = matches!(by, Selector::Id(_));
        selections.push(Selection { by, range });
        if is_single {
            break;
        }
    }
    let ignored = &words[selections.len()..];
    Some((selections, ignored))
}

fn explain_ignored(notes: &mut Notes<'_>, if_selected: &mut Notes<'_>, word: &str) {
    let message = format!("Coraza ignores {}, because it comes after a single id", Quoted(word));
    if selector(word).is_some() {
        notes
            .report(code::IGNORED_IDS, word, message)
            .help("write one directive for each id, or use a range");
    } else if notes.has_error() {
        notes.help(SPLIT_AT_SPACES);
    } else if if_selected.has_error() {
        if_selected.help(SPLIT_AT_SPACES);
    } else {
        notes.report(code::IGNORED_IDS, word, message).help(SPLIT_AT_SPACES);
    }
}
