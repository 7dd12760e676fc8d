//! The rule set that is built into the hub, known from an index of its facts.
//!
//! `index.txt` has one fact a line, and `write.rs` makes it:
//!
//! | Line | Meaning |
//! |---|---|
//! | `file NAME` | Starts a file of directives. |
//! | `other NAME` | A file that holds none. |
//! | `tags HASH…` | The file's next set of tags, counted from 0. |
//! | `rule ID PHASE FLAGS TAGS MESSAGE` | A rule. `-` stands for nothing. |
//! | `marker HASH` | A marker. |
//! | `caches KIND HASH` | The rule or update before puts a pattern in Coraza's cache. |
//! | `updates ID` | An update of targets, which needs this rule. |
//! | `Sec…` | A setting or a default action, as a directive. |
//!
//! `FLAGS` has `a` for a `SecAction`, `b` for `block`, `c` for `chain` and `d` for any other
//! disruptive action. `TAGS` is the number of a set, and `MESSAGE` is a hash. A hash is a
//! `Fingerprint` in hex, so the index must be written anew if `Fingerprint::of` changes.

pub mod write;

use std::cell::OnceCell;
use std::rc::Rc;

use crate::event::{Compiled, Event};
use crate::group::Group;
use crate::parse::{self, Lookup};
use crate::program::{Directive, Disruptive, Rule, Selection, Selector, Statement, Step, Update};
use crate::text::Fingerprint;

const INDEX: &str = include_str!("index.txt");

const CACHE_KINDS: [(&str, Compiled); 3] =
    [("regex", Compiled::Regex), ("binary", Compiled::BinaryRegex), ("phrases", Compiled::Phrases)];

pub struct EmbeddedFile {
    pub name: &'static str,
    facts: Option<&'static str>,
    program: OnceCell<Vec<Step>>,
}

/// Every file, sorted by name. Their facts are read only when they are included.
pub fn files() -> Vec<EmbeddedFile> {
    let starts: Vec<usize> =
        memchr::memmem::find_iter(INDEX.as_bytes(), "\n\n").chain([INDEX.len()]).collect();
    let file = |bounds: &[usize]| {
        let section = &INDEX[bounds[0] + 2..bounds[1]];
        let (heading, facts) = section.split_once('\n').unwrap_or((section, ""));
        let (kind, name) = heading.split_once(' ')?;
        Some(EmbeddedFile {
            name,
            facts: (kind == "file").then_some(facts),
            program: OnceCell::new(),
        })
    };
    starts.windows(2).filter_map(file).collect()
}

impl EmbeddedFile {
    pub fn program(&self, files: &dyn Lookup) -> Option<&[Step]> {
        let facts = self.facts?;
        Some(self.program.get_or_init(|| {
            let mut reader = Reader::default();
            for line in facts.lines() {
                let understood = reader.read(line, files);
                debug_assert!(understood.is_some(), "the index has the malformed line {line:?}");
            }
            reader.end_group();
            reader.steps
        }))
    }
}

#[derive(Default)]
struct Reader {
    steps: Vec<Step>,
    statements: Vec<Statement>,
    tag_sets: Vec<Rc<[Fingerprint]>>,
}

impl Reader {
    fn read(&mut self, line: &str, files: &dyn Lookup) -> Option<()> {
        let mut fields = line.split_ascii_whitespace();
        match fields.next()? {
            "tags" => self.tag_sets.push(fields.filter_map(fingerprint).collect()),
            "rule" => self.rule(fields)?,
            "marker" => {
                let rule = Rule { marker: fingerprint(fields.next()?), ..Rule::default() };
                self.statements.push(Statement::bare(Directive::Marker, rule));
            }
            "caches" => {
                let name = fields.next()?;
                let &(_, kind) = CACHE_KINDS.iter().find(|(known, _)| *known == name)?;
                let text = fingerprint(fields.next()?)?;
                let events = match (self.statements.last_mut(), self.steps.last_mut()) {
                    (Some(statement), _) => &mut statement.events,
                    (None, Some(Step::Update(update))) => &mut update.events,
                    _ => return None,
                };
                events.push(Event::Caches { kind, text, range: 0..0 });
            }
            "updates" => {
                self.end_group();
                let selections =
                    vec![Selection { by: Selector::Id(fields.next()?.parse().ok()?), range: 0..0 }];
                self.steps.push(Step::Update(Box::new(Update {
                    selections,
                    events: Vec::new(),
                    changes: Rule::default(),
                })));
            }
            _ => {
                self.end_group();
                self.steps.extend(parse::parse(line, files, ""));
            }
        }
        Some(())
    }

    fn rule<'f>(&mut self, mut fields: impl Iterator<Item = &'f str>) -> Option<()> {
        let (id, phase) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok());
        let flags = fields.next()?.as_bytes();
        let tags =
            fields.next()?.parse().ok().and_then(|set: usize| self.tag_sets.get(set)).cloned();
        let (message, chain) = (fingerprint(fields.next()?), flags.contains(&b'c').then_some(0..0));
        let is_block = flags.contains(&b'b');
        self.statements.push(Statement {
            directive: if flags.contains(&b'a') { Directive::Action } else { Directive::Rule },
            rule: Rule { id, tags, message, chain, ..Rule::default() },
            phase,
            disruptive: (is_block || flags.contains(&b'd')).then_some(Disruptive {
                range: 0..0,
                is_block,
                fault: None,
            }),
            events: Vec::new(),
        });
        Some(())
    }

    fn end_group(&mut self) {
        Group::finish(&mut self.statements, &mut self.steps);
    }
}

fn fingerprint(hex: &str) -> Option<Fingerprint> {
    u64::from_str_radix(hex, 16).ok().map(Fingerprint)
}
