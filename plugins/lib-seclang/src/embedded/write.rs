//! Writes the index of an embedded rule set. See the example `index_crs`.

use vetbox_sdk::Request;

use super::CACHE_KINDS;
use crate::event::Event;
use crate::files::Files;
use crate::program::{Directive, Selection, Selector, Source, Statement, Step};
use crate::text::Fingerprint;

/// The index of the request's data files, one section a file.
///
/// Fails on anything that the index cannot express, so that a new rule set cannot lose a fact.
pub fn index(request: &Request) -> Result<String, String> {
    let files = Files::new(request, &[]);
    let mut sections = Vec::new();
    for (number, source) in files.all_staged().enumerate() {
        let name = files.name(source);
        let mut writer = Writer::default();
        if name.contains(".conf") {
            writer.lines.push(format!("file {name}"));
            let text = files.file(number).text();
            let steps = files.program(Source::Staged(number)).unwrap_or_default();
            steps
                .iter()
                .try_for_each(|step| writer.step(step, text))
                .map_err(|cause| format!("{name}: {cause}"))?;
        } else {
            writer.lines.push(format!("other {name}"));
        }
        sections.push(writer.lines.join("\n"));
    }
    Ok(sections.join("\n\n"))
}

#[derive(Default)]
struct Writer {
    lines: Vec<String>,
    tag_sets: Vec<Vec<Fingerprint>>,
}

impl Writer {
    fn step(&mut self, step: &Step, text: &str) -> Result<(), String> {
        let line_at = |offset: usize| {
            let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
            text[start..].lines().next().unwrap_or("").trim().to_owned()
        };
        match step {
            Step::Rules(group) => {
                group.statements.iter().try_for_each(|statement| self.statement(statement))?
            }
            Step::Set(_, range) => self.lines.push(line_at(range.start)),
            Step::DefaultAction(defaults) => self.lines.push(line_at(defaults.range.start)),
            Step::Events(events) => match events.as_slice() {
                [Event::Caches { range, .. }] => self.lines.push(line_at(range.start)),
                _ => return Err(format!("cannot index {events:?}")),
            },
            Step::Update(update) => {
                match (update.selections.as_slice(), update.changes.changes_nothing()) {
                    ([Selection { by: Selector::Id(id), .. }], true) => {
                        self.lines.push(format!("updates {id}"));
                        self.events(&update.events)?;
                    }
                    _ => {
                        return Err(
                            "cannot index an update that is not of one rule's targets".to_owned()
                        );
                    }
                }
            }
            _ => return Err("cannot index an include, a dataset or a removal".to_owned()),
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), String> {
        let rule = &statement.rule;
        if let Some(marker) = rule.marker {
            self.lines.push(format!("marker {:x}", marker.0));
            return Ok(());
        }
        let is_block = statement.disruptive.as_ref().map(|action| action.is_block);
        let flags = [
            (statement.directive == Directive::Action, 'a'),
            (is_block == Some(true), 'b'),
            (rule.chain.is_some(), 'c'),
            (is_block == Some(false), 'd'),
        ];
        let flags: String =
            flags.iter().filter(|(is_set, _)| *is_set).map(|&(_, flag)| flag).collect();
        let fields = [
            statement.phase.map(|phase| phase.to_string()),
            Some(flags).filter(|flags| !flags.is_empty()),
            rule.tags.as_ref().map(|tags| self.tag_set(tags).to_string()),
            rule.message.map(|message| format!("{:x}", message.0)),
        ];
        let fields = fields.map(|field| field.unwrap_or_else(|| "-".to_owned()));
        self.lines.push(format!("rule {} {}", rule.id, fields.join(" ")));
        self.events(&statement.events)
    }

    fn events(&mut self, events: &[Event]) -> Result<(), String> {
        for event in events {
            match event {
                Event::Caches { kind, text, .. } => {
                    let names = CACHE_KINDS.iter().filter(|(_, known)| known == kind);
                    self.lines.extend(names.map(|(name, _)| format!("caches {name} {:x}", text.0)));
                }
                // Only a warning depends on it, which the user could not mend.
                Event::SkipsTo { .. } => {}
                _ => return Err(format!("cannot index {event:?}")),
            }
        }
        Ok(())
    }

    fn tag_set(&mut self, tags: &[Fingerprint]) -> usize {
        self.tag_sets.iter().position(|known| known == tags).unwrap_or_else(|| {
            let hashes: Vec<String> = tags.iter().map(|tag| format!("{:x}", tag.0)).collect();
            self.lines.push(format!("tags {}", hashes.join(" ")));
            self.tag_sets.push(tags.to_vec());
            self.tag_sets.len() - 1
        })
    }
}
