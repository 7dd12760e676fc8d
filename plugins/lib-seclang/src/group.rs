//! Consecutive rules, indexed so that any number of WAFs can share them without a copy.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use crate::event::Event;
use crate::program::{Directive, Statement, Step};

/// Indexing fewer statements costs more than loading them one by one.
const SMALLEST_SHARED: usize = 4;

pub struct Group {
    pub statements: Vec<Statement>,
    /// Present if the statements load without an error, whenever their ids are free.
    pub index: Option<Index>,
}

pub struct Index {
    /// The id and position of every statement that does not continue a chain, sorted.
    rules: Vec<(i64, usize)>,
    /// From the lowest id above 0 to the highest. Both ends are `i64::MAX` if there is none.
    pub ids: RangeInclusive<i64>,
    /// The positions of the markers, and of the statements that still have events.
    pub eventful: Vec<usize>,
}

impl Group {
    /// Moves the statements, if there are any, into one more step.
    pub fn finish(statements: &mut Vec<Statement>, steps: &mut Vec<Step>) {
        if statements.is_empty() {
            return;
        }
        let mut statements = std::mem::take(statements);
        settle_skips(&mut statements);
        statements.shrink_to_fit();
        let index = if statements.len() < SMALLEST_SHARED { None } else { Index::new(&statements) };
        steps.push(Step::Rules(Self { statements, index }));
    }
}

/// Drops each `skipAfter` whose marker follows within the group.
fn settle_skips(statements: &mut [Statement]) {
    let mut markers = BTreeSet::new();
    for statement in statements.iter_mut().rev() {
        markers.extend(statement.rule.marker);
        let is_settled = |event: &Event| matches!(event, Event::SkipsTo { marker, .. } if markers.contains(marker));
        statement.events.retain(|event| !is_settled(event));
    }
}

impl Index {
    fn new(statements: &[Statement]) -> Option<Self> {
        let (mut rules, mut eventful, mut in_chain) = (Vec::new(), Vec::new(), false);
        for (position, statement) in statements.iter().enumerate() {
            if !is_plain(statement, in_chain) {
                return None;
            }
            if !in_chain {
                rules.push((statement.rule.id, position));
            }
            if statement.rule.marker.is_some() || !statement.events.is_empty() {
                eventful.push(position);
            }
            in_chain = statement.rule.chain.is_some();
        }
        rules.sort_unstable();
        let numbered = &rules[rules.partition_point(|&(id, _)| id == 0)..];
        let has_duplicate = numbered.windows(2).any(|pair| pair[0].0 == pair[1].0);
        let id_of = |rule: Option<&(i64, usize)>| rule.map_or(i64::MAX, |&(id, _)| id);
        let ids = id_of(numbered.first())..=id_of(numbered.last());
        (!in_chain && !has_duplicate).then_some(Self { rules, ids, eventful })
    }

    /// The rules whose ids are within `ids`.
    pub fn within(&self, ids: &RangeInclusive<i64>) -> &[(i64, usize)] {
        let rest = &self.rules[self.rules.partition_point(|(id, _)| id < ids.start())..];
        &rest[..rest.partition_point(|(id, _)| id <= ids.end())]
    }
}

/// Whether a statement gives the same result in every WAF whose default actions are sound.
fn is_plain(statement: &Statement, in_chain: bool) -> bool {
    let depends = |event: &Event| event.is_error() || matches!(event, Event::UsesDataset { .. });
    let fits_chain = statement.directive != Directive::Marker
        && statement.disruptive.is_none()
        && statement.rule.id == 0;
    !statement.events.iter().any(depends)
        && statement.disruptive.as_ref().is_none_or(|action| action.fault.is_none())
        && (fits_chain || !in_chain)
}
