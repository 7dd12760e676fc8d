//! A rule's operator and its argument.

use std::borrow::Cow;

use vetbox_sdk::path;

use super::notes::Notes;
use super::{Context, address, macros};
use crate::code;
use crate::event::{Compiled, Event};
use crate::regex::{self, Dialect};
use crate::text::{Quoted, cut, did_you_mean, integer, lower, trim};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Anything,
    Regex,
    Text,
    Number,
    Phrases,
    PhraseFile,
    PhraseDataset,
    Addresses,
    AddressFile,
    AddressDataset,
    ByteRanges,
    NationalId,
    RestPath,
    Schema,
}

const OPERATORS: &[(&str, Takes)] = &[
    ("rx", Takes::Regex),
    ("eq", Takes::Number),
    ("ge", Takes::Number),
    ("gt", Takes::Number),
    ("le", Takes::Number),
    ("lt", Takes::Number),
    ("beginsWith", Takes::Text),
    ("contains", Takes::Text),
    ("detectSQLi", Takes::Anything),
    ("detectXSS", Takes::Anything),
    ("endsWith", Takes::Text),
    ("geoLookup", Takes::Anything),
    ("inspectFile", Takes::Anything),
    ("ipMatch", Takes::Addresses),
    ("ipMatchF", Takes::AddressFile),
    ("ipMatchFromDataset", Takes::AddressDataset),
    ("ipMatchFromFile", Takes::AddressFile),
    ("noMatch", Takes::Anything),
    ("pm", Takes::Phrases),
    ("pmf", Takes::PhraseFile),
    ("pmFromDataset", Takes::PhraseDataset),
    ("pmFromFile", Takes::PhraseFile),
    ("rbl", Takes::Anything),
    ("restpath", Takes::RestPath),
    ("streq", Takes::Text),
    ("strmatch", Takes::Text),
    ("unconditionalMatch", Takes::Anything),
    ("validateByteRange", Takes::ByteRanges),
    ("validateNid", Takes::NationalId),
    ("validateSchema", Takes::Schema),
    ("validateUrlEncoding", Takes::Anything),
    ("validateUtf8Encoding", Takes::Anything),
    ("within", Takes::Text),
];

const MODSECURITY_ONLY: &str = "containsWord fuzzyHash gsbLookup rsub validateDTD validateHash verifyCC verifyCPF verifySSN verifySVNR";

/// Letter case counts here, unlike in the names of directives, actions and variables.
fn find(name: &str) -> Option<Takes> {
    OPERATORS.iter().find(|(known, _)| *known == name).map(|&(_, takes)| takes)
}

/// Checks what is between the quotes. A `\"` in it stays, as it means the same to most operators.
pub fn check(notes: &mut Notes<'_>, operator: &str, context: Context<'_>) {
    let operator = operator.strip_prefix('!').unwrap_or(operator);
    if !operator.starts_with('@') {
        forgotten_operator(notes, trim(operator));
        return pattern(notes, trim(operator));
    }
    let (word, argument) = cut(operator, b' ').unwrap_or((operator, &operator[operator.len()..]));
    let (word, argument) = (trim(word), trim(argument));
    let Some(takes) = find(&word[1..]) else { return unknown(notes, word) };
    let is_optional = matches!(
        takes,
        Takes::Anything
            | Takes::Regex
            | Takes::Phrases
            | Takes::Addresses
            | Takes::ByteRanges
            | Takes::RestPath
            | Takes::PhraseDataset
            | Takes::AddressDataset
    );
    if argument.is_empty() && !is_optional {
        let message = format!("{} has no argument", Quoted(word));
        return notes
            .report(code::INVALID_ARGUMENT, word, message)
            .help("add one after a space, inside the same quotes");
    }
    match takes {
        Takes::Anything => {}
        Takes::Regex => pattern(notes, argument),
        Takes::Text => macros::check(notes, argument),
        Takes::Number => number(notes, word, argument),
        Takes::Phrases => notes.caches(Compiled::Phrases, &lower(&unescape(argument)), argument),
        Takes::PhraseFile | Takes::AddressFile => list_file(notes, argument, takes, context),
        Takes::PhraseDataset | Takes::AddressDataset => dataset(notes, argument, takes),
        Takes::Addresses => addresses(notes, argument),
        Takes::ByteRanges => byte_ranges(notes, argument),
        Takes::NationalId => national_id(notes, argument),
        Takes::RestPath => rest_path(notes, argument),
        Takes::Schema => schema(notes, argument, context),
    }
}

fn unescape(argument: &str) -> Cow<'_, str> {
    if argument.contains('"') { argument.replace("\\\"", "\"").into() } else { argument.into() }
}

fn unknown(notes: &mut Notes<'_>, word: &str) {
    let help = if MODSECURITY_ONLY.split(' ').any(|name| name == &word[1..]) {
        Some("ModSecurity has this operator, but Coraza does not".to_owned())
    } else if matches!(word, "@ne" | "@neq") {
        Some("write '!@eq' for 'not equal'".to_owned())
    } else {
        let help = did_you_mean(&word[1..], OPERATORS.iter().map(|&(name, _)| name));
        help.map(|help| help.replacen('\'', "'@", 1))
    };
    let help = help.unwrap_or_else(|| {
        "a space must follow the name; for a pattern that starts with '@', put '@rx ' before it"
            .to_owned()
    });
    notes
        .report(code::UNKNOWN_OPERATOR, word, format!("unknown operator {}", Quoted(word)))
        .help(help);
}

fn forgotten_operator(notes: &mut Notes<'_>, text: &str) {
    let word = cut(text, b' ').map_or(text, |(word, _)| word);
    let marked = word.trim_start_matches('!').strip_prefix('@');
    // On its own, a short name such as `le` may well be meant as a pattern.
    let is_operator = |takes: Takes| marked.is_some() || word != text || takes == Takes::Anything;
    if find(marked.unwrap_or(word)).is_some_and(is_operator) {
        let message =
            format!("{} is read as the start of a pattern, not as an operator", Quoted(word));
        let help = format!(
            "write '@{}' directly after the quote or the '!', or put '@rx ' first if a pattern is meant",
            marked.unwrap_or(word)
        );
        notes.report(code::FORGOTTEN_OPERATOR, word, message).help(help);
    }
}

fn pattern(notes: &mut Notes<'_>, pattern: &str) {
    if !regex::is_binary(pattern) {
        notes.regex(pattern, pattern, Dialect::Text);
    } else if notes.regex(pattern, pattern, Dialect::Binary) {
        notes.caches(Compiled::BinaryRegex, &unescape(pattern), pattern);
    }
}

fn number(notes: &mut Notes<'_>, word: &str, argument: &str) {
    if argument.contains("%{") {
        macros::check(notes, argument);
    } else if integer(argument).is_none() {
        let message = format!(
            "{} compares whole numbers, and cannot read {} as one",
            Quoted(word),
            Quoted(argument)
        );
        notes
            .report(code::NOT_A_NUMBER, argument, message)
            .help("write plain digits, or use '@streq' to compare text");
    }
}

fn list_file(notes: &mut Notes<'_>, argument: &str, takes: Takes, context: Context<'_>) {
    let (files, name) = (context.files, unescape(argument));
    let under = |folder: &str| {
        if name.starts_with('/') { name.to_string() } else { path::join(folder, &name) }
    };
    let beside = under(context.folder);
    // The hub's working directory is taken to be the root.
    let Some(file) = files.find(&beside).or_else(|| files.find(&under("/"))) else {
        return missing_file(notes, argument, &beside, context);
    };
    if takes == Takes::AddressFile
        && let Some(line) = files.invalid_address_line(file)
    {
        let message = format!(
            "line {line} of {} is not an IP address or range, so Coraza skips it",
            Quoted(&name)
        );
        notes
            .report(code::INVALID_ADDRESS, argument, message)
            .help("write one address or CIDR range a line, and comments on lines of their own");
    }
}

fn missing_file(notes: &mut Notes<'_>, argument: &str, name: &str, context: Context<'_>) {
    let message = format!("there is no file {}", Quoted(name));
    notes.report(code::MISSING_FILE, argument, message).help(context.files.advice(name));
}

fn dataset(notes: &mut Notes<'_>, argument: &str, takes: Takes) {
    let (name, range) = (unescape(argument), notes.range_of(argument));
    let needs_entries = takes == Takes::AddressDataset;
    notes.events.push(Event::UsesDataset { name: name.as_ref().into(), needs_entries, range });
    if takes == Takes::PhraseDataset {
        notes.caches(Compiled::Phrases, &name, argument);
    }
}

fn addresses(notes: &mut Notes<'_>, argument: &str) {
    if let Some(entry) =
        address::first_invalid(argument).or(argument.is_empty().then_some(argument))
    {
        let message =
            format!("{} is not an IP address or range, so Coraza skips it", Quoted(entry));
        notes
            .report(code::INVALID_ADDRESS, entry, message)
            .help("write addresses or CIDR ranges, separated by commas");
    }
}

fn byte_ranges(notes: &mut Notes<'_>, argument: &str) {
    let is_byte = |text: &str| matches!(integer(text), Some(0..=255));
    let is_sound = |range: &str| {
        cut(range, b'-').map_or_else(|| is_byte(range), |(low, high)| is_byte(low) && is_byte(high))
    };
    if !argument.is_empty()
        && let Some(range) = argument.split(',').map(trim).find(|range| !is_sound(range))
    {
        let message = format!("{} is not a byte or a range of bytes", Quoted(range));
        notes
            .report(code::INVALID_ARGUMENT, range, message)
            .help("write decimal numbers up to 255, as in '9,10,32-126'");
    }
}

fn national_id(notes: &mut Notes<'_>, argument: &str) {
    if let Some(("cl" | "us", pattern)) = cut(argument, b' ') {
        notes.cached_regex(pattern, pattern);
    } else {
        let message =
            format!("'@validateNid' takes a country and a pattern, not {}", Quoted(argument));
        notes
            .report(code::INVALID_ARGUMENT, argument, message)
            .help("write 'cl' or 'us', a space and the pattern");
    }
}

/// Coraza makes a pattern of the path, with a named group for each `{name}`.
fn rest_path(notes: &mut Notes<'_>, argument: &str) {
    let template = unescape(argument).replace('/', r"\/");
    let (mut pattern, mut rest) = (String::new(), template.as_str());
    while let Some((before, after)) = rest.split_once('{')
        && let Some((name, after)) = after.split_once('}')
    {
        match name {
            "" => pattern.extend([before, "{}"]),
            _ => pattern.extend([before, "(?P<", name, ">[^?/]+)"]),
        }
        rest = after;
    }
    pattern.push_str(rest);
    notes.cached_regex(&pattern, argument);
}

fn schema(notes: &mut Notes<'_>, argument: &str, context: Context<'_>) {
    let name = unescape(argument);
    if !lower(&name).ends_with(".json") {
        let message = format!("the schema {} is not a '.json' file", Quoted(&name));
        return notes
            .report(code::INVALID_ARGUMENT, argument, message)
            .help("Coraza validates only against JSON Schema");
    }
    // Unlike other files, a schema is not looked for beside the rule.
    let Some(file) = context.files.find(&name) else {
        return missing_file(notes, argument, &name, context);
    };
    if let Some(fault) = context.files.schema_fault(file) {
        let message = format!("the schema {} cannot be used: {fault}", Quoted(&name));
        notes
            .report(code::INVALID_SCHEMA, argument, message)
            .help("Coraza reads JSON Schema 2020-12");
    }
}
