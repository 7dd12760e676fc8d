//! Loads rules: their default actions, chains and ids.

use std::borrow::Cow;

use super::Waf;
use super::findings::{Origin, Place};
use super::rule_set::{Own, Position};
use crate::code;
use crate::event::{Event, Fault};
use crate::group::Group;
use crate::program::{DefaultAction, Directive, Source, Statement};

/// Coraza has built-in default actions for this phase.
const PHASE_WITH_DEFAULTS: u8 = 2;

type PhaseDefaults<'p> = Option<(&'p DefaultAction, Origin<'p>)>;

#[derive(Default)]
pub struct Defaults<'p> {
    by_phase: [PhaseDefaults<'p>; 6],
    /// What fails the next rule, whatever its phase.
    errors: Vec<(Cow<'p, Fault>, Origin<'p>)>,
    /// Whether they add anything to a rule that its group's index does not know.
    affect_rules: bool,
}

impl<'p> Waf<'p, '_> {
    pub(super) fn add_defaults(&mut self, defaults: &'p DefaultAction, origin: Origin<'p>) {
        for events in
            [&defaults.for_any_rule, &defaults.for_its_phase, &defaults.for_its_disruption]
        {
            self.dormant.extend((!events.is_empty()).then_some((events.as_slice(), origin)));
            self.defaults.affect_rules |= !events.is_empty() || defaults.chains;
        }
        for event in &defaults.for_any_rule {
            let error = self.meet(event, origin);
            self.defaults.errors.extend(error.map(|fault| (fault, origin)));
        }
        let Some(phase) = defaults.phase else { return };
        let slot = &mut self.defaults.by_phase[usize::from(phase)];
        let Some((earlier, earlier_origin)) = *slot else {
            return *slot = Some((defaults, origin));
        };
        let earlier = Place { origin: earlier_origin, range: &earlier.range };
        let (here, other) = Place::blame(earlier, Place { origin, range: &defaults.range });
        let message =
            format!("phase {phase} has other default actions in {}", other.describe(self.files));
        let fault = Fault::new(code::INVALID_DEFAULT_ACTION, here.range, message);
        let help = "Coraza allows one 'SecDefaultAction' for each phase; remove one, and put its actions in the rules";
        self.defaults.errors.push((Cow::Owned(fault.with_help(help)), here.origin));
        self.defaults.affect_rules = true;
    }

    pub(super) fn load_group(&mut self, group: &'p Group, origin: Origin<'p>) {
        let is_undisturbed = !self.defaults.affect_rules && self.rules.open_chain().is_none();
        if let Some(index) = &group.index
            && is_undisturbed
            && self.rules.share(group, index, origin)
        {
            for statement in index.eventful.iter().map(|&at| &group.statements[at]) {
                self.reach_marker(statement);
                self.meet_all(&statement.events, origin);
            }
        } else if self.spend(group.statements.len() - 1, origin) {
            // One less was spent, because `run` has counted the step itself.
            group.statements.iter().for_each(|statement| self.load(statement, origin));
        }
    }

    fn reach_marker(&mut self, statement: &Statement) {
        if let Some(marker) = &statement.rule.marker {
            self.open_skips.remove(marker);
        }
    }

    fn load(&mut self, statement: &'p Statement, origin: Origin<'p>) {
        let rule = &statement.rule;
        let place = Place { origin, range: &rule.range };
        let mut own = Own::new(rule, place);
        if statement.directive == Directive::Marker {
            self.reach_marker(statement);
            return self.rules.push(own);
        }
        let may_skip = self.settings.ignores_errors && statement.directive == Directive::Rule;
        let defaults = statement.phase.and_then(|phase| self.defaults.by_phase[usize::from(phase)]);
        if !self.compile(statement, origin, defaults, may_skip) {
            return;
        }
        let inherited = defaults.filter(|(defaults, _)| defaults.chains).map(|_| place);
        own.open_chain = rule.chain.as_ref().map(|range| Place { origin, range }).or(inherited);
        if self.rules.open_chain().is_some() {
            return self.link(statement, own, may_skip);
        }
        let taken = if rule.id == 0 { None } else { self.rules.first_with_id(rule.id) };
        if let Some(earlier) = taken {
            self.duplicate_id(rule.id, earlier, place, may_skip);
        }
        // A refused rule is kept only to take the rest of its chain.
        if taken.is_none() || !may_skip && own.open_chain.is_some() {
            self.rules.push(own);
        }
    }

    /// Meets the events of a rule and of its default actions. Says whether the rule is kept.
    fn compile(
        &mut self,
        statement: &'p Statement,
        origin: Origin<'p>,
        defaults: PhaseDefaults<'p>,
        may_skip: bool,
    ) -> bool {
        if may_skip && let Some((fault, origin)) = self.defaults.errors.first().cloned() {
            return self.fail(&fault, origin, true);
        }
        for (fault, origin) in std::mem::take(&mut self.defaults.errors) {
            self.findings.add(&fault, origin);
        }
        let disruptive = statement.disruptive.as_ref();
        let (for_phase, for_disruption, defaults_origin): (&[Event], &[Event], _) = match defaults {
            Some((defaults, origin)) if disruptive.is_none_or(|action| action.is_block) => {
                (&defaults.for_its_phase, &defaults.for_its_disruption, origin)
            }
            Some((defaults, origin)) => (&defaults.for_its_phase, &[], origin),
            None => (&[], &[], origin),
        };
        let inherited =
            for_phase.iter().chain(for_disruption).map(|event| (event, defaults_origin));
        for (event, origin) in statement.events.iter().map(|event| (event, origin)).chain(inherited)
        {
            if self.meet(event, origin).is_some_and(|fault| !self.fail(&fault, origin, may_skip)) {
                return false;
            }
        }
        let block_stays = defaults.is_none() && statement.phase != Some(PHASE_WITH_DEFAULTS);
        let block_fault =
            disruptive.and_then(|action| action.fault.as_deref()).filter(|_| block_stays);
        block_fault.is_none_or(|fault| self.fail(fault, origin, may_skip))
    }

    /// Reports a rule's error, or that Coraza skips the rule. Says whether the rule is kept.
    /// A rule with a reported error is kept, so that its id and its place in a chain still count.
    fn fail(&mut self, fault: &Fault, origin: Origin<'p>, may_skip: bool) -> bool {
        if may_skip {
            let message = format!("Coraza skips a rule: {}", fault.message);
            self.findings
                .add(&Fault { code: code::IGNORED_ERRORS, message, ..fault.clone() }, origin);
        } else {
            self.findings.add(fault, origin);
        }
        !may_skip
    }

    /// Adds a rule to the open chain.
    fn link(&mut self, statement: &'p Statement, link: Own<'p>, may_skip: bool) {
        let Some((position, head)) = self.rules.open_chain() else { return };
        let Some(chain) = std::mem::replace(&mut head.open_chain, link.open_chain) else { return };
        head.has_links = true;
        let start = if head.rule().id == 0 {
            "the rule before".to_owned()
        } else {
            format!("rule {}", head.rule().id)
        };
        if let Some(action) = &statement.disruptive {
            let action = Place { range: &action.range, ..link.place };
            let here = if action.origin.is_embedded() { chain } else { action };
            let message = format!("a rule that is chained to {start} has a disruptive action");
            let help = "only the first rule of a chain may have one; remove it, or remove 'chain' from the rule before";
            let fault = Fault::new(code::DISRUPTIVE_IN_CHAIN, here.range, message).with_help(help);
            if !self.fail(&fault, here.origin, may_skip) {
                self.rules.remove(position);
            } else if link.rule().id != 0 {
                // It was meant as a rule of its own, which later directives may refer to.
                self.is_incomplete = true;
            }
        } else if link.rule().id != 0 {
            let message = format!(
                "'chain' makes rule {} a part of {start}, so it is not a rule of its own",
                link.rule().id
            );
            self.report(
                code::DANGLING_CHAIN,
                chain,
                message,
                "remove 'chain', or remove the id of the chained rule",
            );
        }
    }

    fn duplicate_id(&mut self, id: i64, earlier: Position, later: Place<'p>, may_skip: bool) {
        let earlier = self.rules.place(earlier);
        let (here, other) = Place::blame(earlier, later);
        let is_same_text = earlier.origin.source == later.origin.source;
        let is_same_rule = is_same_text && earlier.range == later.range;
        let is_included =
            here.origin.source != Source::Block && self.stand_alone != Some(here.origin.source);
        // A rule set that is loaded twice clashes on every id, which is one mistake.
        if !may_skip
            && is_included
            && (is_same_rule || !is_same_text)
            && std::mem::replace(&mut self.include_has_clashed, true)
        {
            return;
        }
        let cause = match (is_same_rule, is_same_text) {
            (true, _) => "is used twice, because this file is loaded twice".to_owned(),
            (_, true) => "is used by an earlier rule".to_owned(),
            _ => format!("is also used in {}", other.describe(self.files)),
        };
        let help = match is_same_rule {
            true => "include each file only once",
            false => "choose another id, or remove the earlier rule first with 'SecRuleRemoveById'",
        };
        let fault =
            Fault::new(code::DUPLICATE_ID, here.range, format!("the rule id '{id}' {cause}"));
        self.fail(&fault.with_help(help), here.origin, may_skip);
    }

    pub(super) fn warn_of_open_chains(&mut self) {
        let open: Vec<Place<'p>> =
            self.rules.own_rules().filter_map(|own| own.open_chain).collect();
        for place in open {
            let message =
                "no rule follows this 'chain', so the rule acts without its further condition";
            self.report(
                code::DANGLING_CHAIN,
                place,
                message,
                "add the next rule directly after this one, or remove 'chain'",
            );
        }
    }
}
