//! Parses the file with the hub's own TOML parser, and explains why it fails.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;
use vetbox_sdk::Severity;
use vetbox_sdk::suggest::no_break_space;

use crate::escapes::{Meaning, escapes};
use crate::findings::{Findings, quoted};
use crate::node::{Scope, owner};
use crate::{params, secrets};

// The parser's memory grows with tokens and tables, not bytes. 4,096 applications have about
// 60,000 tokens and 17,000 of these marks.
const MAX_TOKENS: usize = 1_000_000;
const MAX_TABLE_MARKS: usize = 80_000;
/// All have the same remedy, and one snippet must not crowd out the others.
const MAX_ESCAPES_PER_STRING: usize = 10;

/// The file as a table, unless it has been reported as unreadable.
pub fn parse<'r>(findings: &mut Findings<'r>) -> Option<Spanned<DeValue<'r>>> {
    let text = findings.file.text();
    if let Some(excess) = excess(text) {
        let message = format!("the file has {excess}, which is too many to check");
        findings.report.error(findings.file, .., "spoa-hub/too-large", message);
        return None;
    }
    match DeTable::parse(text) {
        Ok(table) => Some(Spanned::new(table.span(), DeValue::Table(table.into_inner()))),
        Err(error) => {
            explain(error.span().unwrap_or_default(), error.message(), findings);
            None
        }
    }
}

fn excess(text: &str) -> Option<String> {
    let is_mark = |byte: u8| matches!(byte, b'.' | b'[' | b'{');
    // Counting bytes is far cheaper than lexing, and bounds both counts from above.
    if text.len() <= MAX_TABLE_MARKS
        || text.len() <= MAX_TOKENS
            && text.bytes().filter(|b| is_mark(*b)).count() <= MAX_TABLE_MARKS
    {
        return None;
    }
    let mut marks = 0;
    for (count, token) in Source::new(text).lex().enumerate() {
        // The discriminant of a punctuation token's kind is its ASCII byte.
        marks += usize::from(is_mark(token.kind() as u8));
        if count > MAX_TOKENS {
            return Some(format!("more than {MAX_TOKENS} TOML tokens"));
        } else if marks > MAX_TABLE_MARKS {
            return Some(format!("more than {MAX_TABLE_MARKS} tables, arrays and dotted keys"));
        }
    }
    None
}

/// Reports the parser's error. If that is a bad escape, those of every other string are reported
/// as well, within the limits of `report_escapes`: each may come from another user's snippet.
fn explain(error: Range<usize>, reason: &str, findings: &mut Findings) {
    let text = findings.file.text();
    let mut place = Place::default();
    let mut explained = false;
    for token in Source::new(text).lex() {
        let span = token.span().start()..token.span().end();
        let raw = &text[span.clone()];
        let is_string = matches!(token.kind(), TokenKind::BasicString | TokenKind::MlBasicString);
        let is_unclosed = is_unclosed(token.kind(), raw);
        if is_string && !is_unclosed {
            explained |= report_escapes(span.clone(), &error, &place, findings);
        }
        let ends_value = is_unclosed || token.kind() == TokenKind::Eof;
        if !explained && (error.start < span.end || error.start == span.end && ends_value) {
            let (at, reason) = match is_unclosed {
                true => (span.start..span.start + 3, "this string is never closed".into()),
                false => (error, reason.replace('`', "'")),
            };
            let message = format!("{}invalid TOML: {reason}", place.prefix());
            let help = place
                .advice(text, at.start)
                .map(Into::into)
                .or_else(|| no_break_space(findings.file, at.start));
            findings
                .add(Severity::Error, at, place.scope(), "spoa-hub/toml-syntax", message)
                .maybe_help(help);
            return;
        }
        place.advance(token.kind(), raw);
    }
}

fn is_unclosed(kind: TokenKind, raw: &str) -> bool {
    matches!(kind, TokenKind::MlBasicString | TokenKind::MlLiteralString)
        && !raw[3..].ends_with(&raw[..3])
}

/// Reports the first bad escape on each line of a string. Returns whether `error` is one of them.
fn report_escapes(
    string: Range<usize>,
    error: &Range<usize>,
    place: &Place,
    findings: &mut Findings,
) -> bool {
    let text = findings.file.text();
    let (mut explained, mut reported, mut reported_until) = (false, 0, 0);
    for escape in escapes(text, string.clone()).filter(|escape| escape.meaning == Meaning::Invalid)
    {
        let start = escape.span.start;
        if start >= reported_until {
            reported += 1;
            if reported > MAX_ESCAPES_PER_STRING {
                break;
            }
            let rest = &text[start..string.end];
            reported_until = start + rest.find('\n').unwrap_or(rest.len());
            let (scope, written) = (place.scope(), &text[escape.span.clone()]);
            let (what, help) = if scope == Scope::SecretParams || written.trim_end().len() < 2 {
                ("a backslash here".into(), "write every backslash twice".into())
            } else {
                let doubled = quoted(&format!("\\{written}"));
                (quoted(written), format!("write every backslash twice, as in {doubled}"))
            };
            let message = format!(
                "{}{what} is not a TOML escape, so the hub cannot read its config",
                place.prefix()
            );
            findings
                .add(Severity::Error, escape.span, scope, "spoa-hub/toml-escape", message)
                .help(help);
        }
        explained |= (start..=reported_until).contains(&error.start);
    }
    explained
}

/// How far the tokens have got. A broken file has no tree to ask.
#[derive(Default)]
struct Place<'t> {
    header: Vec<&'t str>,
    key: Vec<&'t str>,
    state: State,
    /// Open brackets and braces of the current value.
    depth: usize,
    name: Option<&'t str>,
    library: Option<&'t str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Key,
    Header,
    Value,
}

impl<'t> Place<'t> {
    /// Longer keys say nothing more about the place.
    const LONGEST_PATH: usize = 8;

    fn advance(&mut self, kind: TokenKind, raw: &'t str) {
        use TokenKind::*;
        let word = raw.trim_matches(['"', '\'']);
        match (self.state, kind) {
            (_, Newline) if self.depth == 0 => {
                if self.state == State::Header && self.header == ["plugins"] {
                    (self.name, self.library) = (None, None);
                }
                self.key.clear();
                self.state = State::Key;
            }
            (State::Key, LeftSquareBracket) => {
                self.header.clear();
                self.state = State::Header;
            }
            (State::Key, Equals) => self.state = State::Value,
            (State::Key | State::Header, Atom | BasicString | LiteralString) => {
                let path = if self.state == State::Key { &mut self.key } else { &mut self.header };
                path.extend((path.len() < Self::LONGEST_PATH).then_some(word));
            }
            (State::Value, LeftSquareBracket | LeftCurlyBracket) => self.depth += 1,
            (State::Value, RightSquareBracket | RightCurlyBracket) => {
                self.depth = self.depth.saturating_sub(1);
            }
            (State::Value, BasicString | LiteralString) if self.header == ["plugins"] => {
                match self.key[..] {
                    ["name"] => self.name = self.name.or(Some(word)),
                    ["library"] => self.library = self.library.or(Some(word)),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn prefix(&self) -> String {
        let path = [&self.header[..], &self.key[..]].concat();
        let named = path.windows(2).find_map(|pair| match pair[0] {
            "applications" => Some(owner("application", pair[1])),
            "providers" => Some(owner("provider", pair[1])),
            _ => None,
        });
        let plugin = || self.name.filter(|_| path.first() == Some(&"plugins"));
        let named = named.or_else(|| plugin().map(|name| owner("plugin", name)));
        named.map(|name| name + ": ").unwrap_or_default()
    }

    fn in_directives(&self) -> bool {
        self.state == State::Value && self.key.last() == Some(&"directives")
    }

    fn scope(&self) -> Scope {
        let is_hub =
            matches!(self.header[..], [] | ["listeners" | "plugins"]) && self.key.len() <= 1;
        match params::recognise(self.library, self.name) {
            _ if self.key.iter().any(|key| secrets::is_secret_key(key)) => Scope::SecretParams,
            _ if self.in_directives() => Scope::Params,
            Some(plugin) => plugin.scope,
            None if is_hub && self.depth == 0 => Scope::Hub,
            None => Scope::SecretParams,
        }
    }

    fn advice(&self, text: &str, at: usize) -> Option<&'static str> {
        let (before, after) = text.split_at(text.floor_char_boundary(at));
        if before.ends_with('\r') || after.starts_with('\r') && !after.starts_with("\r\n") {
            Some("end lines with LF or CRLF")
        } else if after.starts_with('\u{feff}') {
            Some("remove the byte order mark, which may stand only at the start of the file")
        } else if after.starts_with(|c: char| c.is_control() && !c.is_whitespace()) {
            Some("remove the control character")
        } else if self.in_directives() && before.trim_end_matches([' ', '\t']).ends_with('"') {
            Some("a quote ended the string early: put directives between \"\"\" and \"\"\"")
        } else {
            None
        }
    }
}
