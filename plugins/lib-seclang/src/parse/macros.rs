//! Text with `%{VARIABLE.key}` macros.

use super::notes::Notes;
use super::variables;
use crate::code;
use crate::text::{Quoted, cut};

pub fn check(notes: &mut Notes<'_>, text: &str) {
    let mut rest = text;
    while let Some(percent) = memchr::memchr(b'%', rest.as_bytes()).filter(|_| !notes.is_full()) {
        rest = &rest[percent..];
        if !rest.starts_with("%{") {
            rest = &rest[1..];
            continue;
        }
        let is_name = |byte: &u8| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'[' | b']')
        };
        let end = 2 + rest[2..].bytes().take_while(is_name).count();
        let (name, after) = (&rest[2..end], &rest[end..]);
        if after.starts_with('}') {
            check_name(notes, name, &rest[..=end]);
        } else if after.is_empty() && !name.is_empty() {
            let message = format!("the macro {} is never closed", Quoted(rest));
            notes.report(code::INVALID_MACRO, rest, message).help("add '}'");
        } else if !after.is_empty() && !after.starts_with("%{") {
            // Coraza lets a second `%{`, or the end of the text right after one, abandon a macro.
            let shown = &rest[..rest.ceil_char_boundary(end + 1)];
            let message =
                format!("the macro {} has a character that is not allowed", Quoted(shown));
            notes.report(code::INVALID_MACRO, shown, message);
            notes.help("write '%{VARIABLE}' or '%{COLLECTION.key}', with letters, digits, '_', '-', '[' and ']'");
        }
        rest = after;
    }
}

fn check_name(notes: &mut Notes<'_>, name: &str, whole: &str) {
    let variable = cut(name, b'.').map_or(name, |(variable, _)| variable);
    if name.is_empty() || name.ends_with('.') {
        let message = format!("the macro {} lacks a name", Quoted(whole));
        notes.report(code::INVALID_MACRO, whole, message).help("write one such as '%{tx.name}'");
    } else if variables::find(variable).is_none() {
        let message =
            format!("the macro {} names the unknown variable {}", Quoted(whole), Quoted(variable));
        let help = variables::advice(variable)
            .unwrap_or_else(|| "a value from 'setvar' is read as '%{tx.name}'".to_owned());
        notes.report(code::INVALID_MACRO, whole, message).help(help);
    }
}
