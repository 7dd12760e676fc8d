//! Turns directive text into a program.

mod actions;
mod address;
mod arguments;
mod ctl;
mod directives;
mod edits;
mod lines;
mod macros;
mod notes;
mod operators;
mod rule;
pub mod schema;
mod settings;
mod targets;
mod variables;

pub use address::first_invalid_line;
use directives::Kind;
use lines::{Line, Lines};
use notes::Notes;

use crate::code;
use crate::event::{Event, Fault};
use crate::group::Group;
use crate::program::{MAX_DIRECTIVES, Source, Statement, Step};
use crate::text::{Quoted, cut, trim};

/// Reading stops after this many errors.
const MAX_ERRORS: usize = 1000;
/// In bytes, with its lines joined. It bounds the memory for one pattern or list.
const LONGEST_DIRECTIVE: usize = 1 << 20;
const USE_FILES: &str = "move lists of values into files for '@pmFromFile' or '@ipMatchFromFile'";
/// Warnings about later directives are dropped.
const MAX_DOUBTFUL_DIRECTIVES: usize = 5000;
/// One fault keeps its whole group from being shared, so groups are cut at about this size.
const GROUP_SIZE: usize = 1024;

/// What operators need to know about the files that they name.
pub trait Lookup {
    /// The file with this name.
    fn find(&self, name: &str) -> Option<Source>;
    /// Advice for a name that was not found.
    fn advice(&self, name: &str) -> String;
    /// Why the file is not a JSON schema.
    fn schema_fault(&self, file: Source) -> Option<&str>;
    /// The first line of the file that is not an address.
    fn invalid_address_line(&self, file: Source) -> Option<usize>;
}

/// Where operators find the files that they name.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    pub files: &'c dyn Lookup,
    /// The folder of the text, which is empty for a block.
    pub folder: &'c str,
}

pub fn parse(text: &str, files: &dyn Lookup, folder: &str) -> Vec<Step> {
    let mut parser = Parser::default();
    let mut lines = Lines::new(text);
    let mut count = 0;
    while let Some(line) = lines.next_directive() {
        count += 1;
        let mut excess = parser.excess_before(line);
        if excess.is_none() {
            parser.directive(line, Context { files, folder });
            // A removal has a step for each id.
            let is_too_long = parser.steps.len().max(count) > MAX_DIRECTIVES;
            excess = is_too_long
                .then(|| (format!("there are more than {MAX_DIRECTIVES} directives"), USE_FILES));
        }
        if let Some((message, help)) = excess {
            let fault = Fault::new(code::TOO_LARGE, &line.range_of(&line.text[..0]), message);
            parser.push_events(vec![fault.with_help(help).into()]);
            parser.push(Step::Unreadable);
            break;
        }
    }
    parser.push_events(lines.ending.into_iter().map(Event::from).collect());
    parser.end_group();
    parser.steps
}

#[derive(Default)]
struct Parser {
    steps: Vec<Step>,
    statements: Vec<Statement>,
    errors: usize,
    doubtful: usize,
    /// Whether the last directive broke off, so that the next may be its lost continuation.
    broke_off: bool,
}

impl Parser {
    fn directive(&mut self, line: Line<'_>, context: Context<'_>) {
        let notes = &mut Notes::new(line);
        let (name, argument) =
            cut(line.text, b' ').unwrap_or((line.text, &line.text[line.text.len()..]));
        let is_quoted = matches!(argument.as_bytes(), [b'"', _, .., b'"']);
        let argument = if is_quoted { argument.trim_matches('"') } else { argument };
        let after_break = std::mem::take(&mut self.broke_off);
        match directives::find(name) {
            None => self.unknown(notes, name, after_break),
            Some(kind) if argument.is_empty() && kind.needs_argument() => {
                let message = format!("{} has no argument", Quoted(name));
                notes.report(code::INVALID_SETTING, name, message).help(kind.usage());
            }
            Some(Kind::Statement(directive)) => {
                let mut statement = rule::statement(notes, directive, name, argument, context);
                self.tally(&mut statement.events);
                self.broke_off = statement.events.iter().any(
                    |event| matches!(event, Event::Fault(fault) if fault.code == code::SYNTAX),
                );
                return self.push_statement(statement);
            }
            Some(kind) => {
                for step in Self::steps_of(notes, kind, name, argument) {
                    self.push(step);
                }
            }
        }
        self.tally(&mut notes.events);
        self.push_events(notes.take());
    }

    fn steps_of(notes: &mut Notes<'_>, kind: Kind, name: &str, argument: &str) -> Vec<Step> {
        let range = notes.range_of(trim(argument));
        match kind {
            Kind::Include => vec![Step::Include { name: argument.into(), range }],
            Kind::DefaultAction => {
                vec![Step::DefaultAction(Box::new(actions::defaults(notes, argument)))]
            }
            Kind::Edit(edit) => edits::parse(notes, edit, name, argument),
            Kind::Dataset => vec![settings::dataset(notes, argument)],
            Kind::Value(value) => {
                let setting = settings::check(notes, value, name, argument);
                setting.map(|setting| Step::Set(setting, range)).into_iter().collect()
            }
            Kind::Statement(_) => Vec::new(),
        }
    }

    fn unknown(&mut self, notes: &mut Notes<'_>, name: &str, after_break: bool) {
        let (fault, meant) = directives::unknown(notes, name);
        if meant.is_none() && after_break && name.contains([':', ',', '"']) {
            (self.broke_off, self.errors) = (true, self.errors + 1);
            return self.push(Step::Continuation(Box::new(fault)));
        }
        notes.events.push(fault.into());
        match meant {
            // Stands in for the rule, so that its id and its place in a chain still count.
            Some(Kind::Statement(directive)) => {
                self.push_statement(rule::salvage(notes, directive, name))
            }
            Some(Kind::Include | Kind::Dataset) => self.push(Step::Unreadable),
            _ => {}
        }
    }

    /// The message and help, if reading must stop at this directive.
    fn excess_before(&self, line: Line<'_>) -> Option<(String, &'static str)> {
        if self.errors >= MAX_ERRORS {
            Some((format!("checking stopped here, after {MAX_ERRORS} errors"), "mend those first"))
        } else if line.text.len() > LONGEST_DIRECTIVE {
            Some(("this directive is longer than 1 MiB".to_owned(), USE_FILES))
        } else {
            None
        }
    }

    fn tally(&mut self, events: &mut Vec<Event>) {
        let is_fault = |event: &Event| matches!(event, Event::Fault(_));
        if events.iter().any(Event::is_error) {
            self.errors += events.iter().filter(|event| event.is_error()).count();
        } else if self.doubtful == MAX_DOUBTFUL_DIRECTIVES {
            events.retain(|event| !is_fault(event));
        } else {
            self.doubtful += usize::from(events.iter().any(is_fault));
        }
    }

    fn push_statement(&mut self, statement: Statement) {
        let ends_chain = statement.rule.chain.is_none();
        self.statements.push(statement);
        if ends_chain && self.statements.len() >= GROUP_SIZE {
            self.end_group();
        }
    }

    fn push_events(&mut self, events: Vec<Event>) {
        if !events.is_empty() {
            self.push(Step::Events(events));
        }
    }

    fn push(&mut self, step: Step) {
        self.end_group();
        self.steps.push(step);
    }

    fn end_group(&mut self) {
        Group::finish(&mut self.statements, &mut self.steps);
    }
}
