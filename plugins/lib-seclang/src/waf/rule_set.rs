//! The rules that one WAF has loaded: shared groups, and an overlay of what it added or changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::findings::{Origin, Place};
use crate::group::{Group, Index};
use crate::program::{Rule, Selector};

/// Every look-up visits each shared group, so further ones are loaded rule by rule.
const MAX_SHARED: usize = 512;
/// A group is not shared if its range of ids holds this many loaded rules. Groups whose ids are all
/// mixed up would make every look-up search each of them.
const MAX_NEIGHBOURS: usize = 1000;
const ALL_IDS: RangeInclusive<i64> = 0..=i64::MAX;

/// A rule's place in the order of loading.
pub type Position = usize;

#[derive(Default)]
pub struct RuleSet<'p> {
    shared: Vec<Shared<'p>>,
    /// One bit for each shared rule that was removed, or copied to `own` for a change.
    hidden: Vec<u64>,
    own: BTreeMap<Position, Own<'p>>,
    own_ids: BTreeSet<(i64, Position)>,
    next: Position,
}

struct Shared<'p> {
    group: &'p Group,
    index: &'p Index,
    /// A copy of the index's range of ids, so that passing over a group costs next to nothing.
    ids: (i64, i64),
    first: Position,
    origin: Origin<'p>,
}

pub struct Own<'p> {
    pub written: &'p Rule,
    /// The rule after updates, if any have changed it.
    pub changed: Option<Box<Rule>>,
    pub place: Place<'p>,
    pub has_links: bool,
    /// The `chain` action that still waits for a rule.
    pub open_chain: Option<Place<'p>>,
}

impl<'p> Own<'p> {
    pub fn new(written: &'p Rule, place: Place<'p>) -> Self {
        Self { written, changed: None, place, has_links: false, open_chain: None }
    }

    pub fn rule(&self) -> &Rule {
        self.changed.as_deref().unwrap_or(self.written)
    }
}

impl<'p> RuleSet<'p> {
    pub fn push(&mut self, own: Own<'p>) {
        self.next += 1;
        self.insert(self.next - 1, own);
    }

    pub fn insert(&mut self, position: Position, own: Own<'p>) {
        self.own_ids.insert((own.rule().id, position));
        self.own.insert(position, own);
    }

    /// Adds a whole group without copying it, if none of its ids is taken.
    pub fn share(&mut self, group: &'p Group, index: &'p Index, origin: Origin<'p>) -> bool {
        let own = self.own_ids.range((*index.ids.start(), 0)..=(*index.ids.end(), Position::MAX));
        let mut neighbours = own.take(MAX_NEIGHBOURS).count();
        neighbours += self
            .overlapping(&index.ids)
            .map(|shared| shared.index.within(&index.ids).len())
            .sum::<usize>();
        if self.shared.len() == MAX_SHARED || neighbours >= MAX_NEIGHBOURS {
            return false;
        }
        let mut is_free = true;
        self.visit(&index.ids, |_, rule| is_free &= index.within(&(rule.id..=rule.id)).is_empty());
        if is_free {
            let ids = (*index.ids.start(), *index.ids.end());
            self.shared.push(Shared { group, index, ids, first: self.next, origin });
            self.next += group.statements.len();
        }
        is_free
    }

    /// Takes a rule out. A shared one is copied, so that it can be changed and put back.
    pub fn remove(&mut self, position: Position) -> Own<'p> {
        if let Some(own) = self.own.remove(&position) {
            self.own_ids.remove(&(own.rule().id, position));
            return own;
        }
        self.hidden.resize(self.hidden.len().max(position / 64 + 1), 0);
        self.hidden[position / 64] |= 1 << (position % 64);
        let (rule, place) = self.shared_rule(position);
        Own { has_links: rule.chain.is_some(), ..Own::new(rule, place) }
    }

    pub fn place(&self, position: Position) -> Place<'p> {
        self.own.get(&position).map_or_else(|| self.shared_rule(position).1, |own| own.place)
    }

    /// The last rule, if it takes the next one into its chain. Shared chains are always complete.
    pub fn open_chain(&mut self) -> Option<(Position, &mut Own<'p>)> {
        let (&position, _) =
            self.own.last_key_value().filter(|(_, own)| own.open_chain.is_some())?;
        let is_later = |shared: &Shared<'_>, at: usize| {
            shared.first + at > position && !self.is_hidden(shared.first + at)
        };
        let reaches_past =
            |shared: &&Shared<'_>| shared.first + shared.group.statements.len() > position;
        let mut later = self.shared.iter().rev().take_while(reaches_past);
        if later
            .any(|shared| shared.index.within(&ALL_IDS).iter().any(|&(_, at)| is_later(shared, at)))
        {
            return None;
        }
        Some((position, self.own.get_mut(&position)?))
    }

    pub fn own_rules(&self) -> impl Iterator<Item = &Own<'p>> {
        self.own.values()
    }

    pub fn first_with_id(&self, id: i64) -> Option<Position> {
        let mut first =
            self.own_ids.range((id, 0)..=(id, Position::MAX)).next().map(|&(_, position)| position);
        self.visit_shared(&(id..=id), |position, _| {
            first = Some(first.map_or(position, |first| first.min(position)))
        });
        first
    }

    pub fn select(&self, selector: &Selector) -> Vec<Position> {
        match selector {
            Selector::Id(id) => self.first_with_id(*id).into_iter().collect(),
            Selector::Ids(ids) => self.filter(ids, |_| true),
            Selector::Tag(tag) => self.filter(&ALL_IDS, |rule| rule.tags().contains(tag)),
            Selector::Message(message) => {
                self.filter(&ALL_IDS, |rule| rule.message == Some(*message))
            }
        }
    }

    pub fn first_without_message(&self) -> Option<Position> {
        self.filter(&ALL_IDS, |rule| rule.message.is_none()).into_iter().min()
    }

    fn filter(&self, ids: &RangeInclusive<i64>, test: impl Fn(&Rule) -> bool) -> Vec<Position> {
        let mut positions = Vec::new();
        self.visit(ids, |position, rule| {
            if test(rule) {
                positions.push(position);
            }
        });
        positions
    }

    fn visit(&self, ids: &RangeInclusive<i64>, mut visitor: impl FnMut(Position, &Rule)) {
        self.visit_shared(ids, &mut visitor);
        for (_, position) in self.own_ids.range((*ids.start(), 0)..=(*ids.end(), Position::MAX)) {
            visitor(*position, self.own[position].rule());
        }
    }

    fn visit_shared(&self, ids: &RangeInclusive<i64>, mut visitor: impl FnMut(Position, &Rule)) {
        for shared in self.overlapping(ids) {
            for &(_, at) in shared.index.within(ids) {
                if !self.is_hidden(shared.first + at) {
                    visitor(shared.first + at, &shared.group.statements[at].rule);
                }
            }
        }
    }

    fn overlapping(&self, ids: &RangeInclusive<i64>) -> impl Iterator<Item = &Shared<'p>> {
        let (low, high) = (*ids.start(), *ids.end());
        // Id 0 is outside every group's range.
        self.shared
            .iter()
            .filter(move |shared| low == 0 || shared.ids.0 <= high && low <= shared.ids.1)
    }

    fn is_hidden(&self, position: Position) -> bool {
        self.hidden.get(position / 64).is_some_and(|bits| bits & (1 << (position % 64)) != 0)
    }

    fn shared_rule(&self, position: Position) -> (&'p Rule, Place<'p>) {
        let shared =
            &self.shared[self.shared.partition_point(|shared| shared.first <= position) - 1];
        let rule = &shared.group.statements[position - shared.first].rule;
        (rule, Place { origin: shared.origin, range: &rule.range })
    }
}
