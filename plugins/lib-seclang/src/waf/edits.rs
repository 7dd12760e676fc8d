//! Removes and updates loaded rules.

use super::Waf;
use super::findings::{Origin, Place};
use super::rule_set::Position;
use crate::code;
use crate::program::{Rule, Selection, Selector, Update};
use crate::siblings::Definition;

impl<'p> Waf<'p, '_> {
    pub(super) fn remove(&mut self, selection: &'p Selection, origin: Origin<'p>) {
        if matches!(selection.by, Selector::Message(_))
            && let Some(position) = self.rules.first_without_message()
        {
            let culprit = self.rules.place(position).describe(self.files);
            let message = format!(
                "Coraza crashes on 'SecRuleRemoveByMsg', because a rule or marker in {culprit} has no 'msg'"
            );
            let place = Place { origin, range: &selection.range };
            self.report(code::REMOVE_BY_MESSAGE, place, message, "remove the rule by id or by tag");
        }
        let positions = self.rules.select(&selection.by);
        if positions.is_empty() {
            self.idle_removals.push((selection, origin));
        }
        for position in positions {
            self.rules.remove(position);
        }
    }

    pub(super) fn update(&mut self, update: &'p Update, origin: Origin<'p>) {
        let mut applies = false;
        for selection in &update.selections {
            if let Selector::Id(id) = selection.by {
                applies = true;
                match self.rules.first_with_id(id) {
                    Some(position) => self.change(position, &update.changes, origin),
                    None => self.unknown_rule(id, Place { origin, range: &selection.range }),
                }
                continue;
            }
            for position in self.rules.select(&selection.by) {
                applies = true;
                self.change(position, &update.changes, origin);
            }
        }
        if applies {
            self.meet_all(&update.events, origin);
        } else {
            self.dormant.push((&update.events, origin));
        }
    }

    fn change(&mut self, position: Position, changes: &'p Rule, origin: Origin<'p>) {
        if changes.changes_nothing() {
            return;
        }
        let mut own = self.rules.remove(position);
        let rule = own.changed.get_or_insert_with(|| Box::new(own.written.clone()));
        rule.id = if changes.id == 0 { rule.id } else { changes.id };
        rule.message = changes.message.or(rule.message);
        let mut tags = [rule.tags(), changes.tags()].concat();
        tags.sort_unstable();
        tags.dedup();
        rule.tags = Some(tags.into());
        if let Some(range) = changes.chain.as_ref().filter(|_| !own.has_links) {
            own.open_chain = Some(Place { origin, range });
        }
        self.rules.insert(position, own);
    }

    fn unknown_rule(&mut self, id: i64, place: Place<'p>) {
        if self.may_be_elsewhere(Definition::Rule(id)) {
            return;
        }
        let help = match (self.siblings, place.origin.is_embedded()) {
            (_, true) => {
                "this file updates other CRS rules; include them first, and remove rules only after it"
            }
            (Some(_), _) => {
                "correct the id, or check this file together with the one that defines the rule"
            }
            (None, _) => {
                "an update must come after the rule or its 'Include', and before any removal of it"
            }
        };
        self.report(
            code::UNKNOWN_RULE,
            place,
            format!("there is no rule '{id}' to update at this point"),
            help,
        );
    }

    pub(super) fn warn_of_early_removals(&mut self) {
        for (selection, origin) in std::mem::take(&mut self.idle_removals) {
            // Removing an id and then using it is how a rule is replaced, whether or not it was there.
            let is_included_later =
                |&position: &Position| self.rules.place(position).origin.source != origin.source;
            if self.rules.select(&selection.by).iter().any(is_included_later) {
                let message =
                    "this removes nothing, because the rules that it names are loaded after it";
                let place = Place { origin, range: &selection.range };
                self.report(code::EARLY_REMOVAL, place, message, "move it below their 'Include'");
            }
        }
    }
}
