//! Doing before a loop what its [`Survey`] has found that it need not do in every round.

use super::carried::{Carried, Sweep};
use super::compare::Test;
use super::known::Place;
use super::state::{Slot, Type};
use super::survey::{Role, Survey};
use super::{Strategy, Translator};
use crate::analysis::Loop;
use crate::profile::InstrProfile;
use cranelift_codegen::ir::{self, condcodes::IntCC};
use foldhash::HashMap;
use toyc_bytecode::{Instr, Reg};
use toyc_vm::tier::Kind;

/// What has been done already for the instructions of the loop that is being translated.
#[derive(Default)]
pub struct Hoisted {
    pub results: HashMap<usize, Slot>,
    pub in_range: Vec<usize>,
    pub carried: Option<Carried>,
    /// Whether the loop is sure to end soon, and so looks for an interrupt only as it starts.
    pub is_bounded: bool,
}

impl<'a> Translator<'a> {
    /// Only for an innermost loop that calls nothing, at its header.
    pub(super) fn hoist(&mut self, this: &Loop) -> Hoisted {
        if this.has_children || this.makes_calls || self.request.strategy != Strategy::Specialised {
            return Hoisted::default();
        }
        let survey = self.survey(this, !self.may_gamble());
        let mut hoisted = Hoisted { is_bounded: survey.is_bounded, ..Hoisted::default() };
        if survey.roles.is_empty() {
            return hoisted;
        }
        if survey.is_bounded {
            self.poll(false);
        }
        let before = self.state().slots.clone();
        self.gamble(|translator| {
            let sweeps = survey.roles.iter().any(|it| it.1 == Role::Sweeps);
            let last_round =
                survey.counter.filter(|_| sweeps).map(|it| (it, translator.limit(this, it)));
            let swept = translator.rehearse(&survey, sweeps, &mut hoisted);
            if let Some((counter, limit)) = last_round {
                hoisted.carried =
                    translator.find_carried(this, counter, &swept).filter(|_| survey.is_bounded);
                translator.set(counter, limit);
                translator.rehearse(&survey, sweeps, &mut hoisted);
            }
        });
        for reg in this.assigned.iter() {
            let index = self.slot_index(reg);
            self.state().slots[index] = before[index];
        }
        // The loop's own instructions find these, and nothing else that is known will last.
        self.forget(|place| match place {
            Place::Length(_) | Place::Items(_) => survey.resizes_lists,
            Place::Fixed(..) => false,
            _ => true,
        });
        hoisted
    }

    /// The furthest that the loop's counter can go.
    fn limit(&mut self, this: &Loop, counter: Reg) -> Slot {
        let instr = &self.body().function.code[this.end - 1];
        self.body_mut().pc = this.end - 1;
        let (seen, parts) = (self.seen().unwrap_or_default(), self.operands(instr));
        let [now, limit, step] = [0, 1, 2].map(|n| self.int(parts[n], seen.operands[n]));
        self.require_positive(step);
        self.set(counter, now.slot());
        limit.slot()
    }

    /// Runs the part of one round that has a role. None of it changes anything.
    fn rehearse(&mut self, survey: &Survey, sweeps: bool, hoisted: &mut Hoisted) -> Vec<Sweep<'a>> {
        let (mut tables, mut stored_to, mut swept) = (Vec::new(), Vec::new(), Vec::new());
        let is_first = hoisted.in_range.is_empty();
        for &(pc, role) in &survey.roles {
            self.body_mut().pc = pc;
            let (instr, seen) = (&self.body().function.code[pc], self.seen().unwrap_or_default());
            match (role, instr.dst()) {
                (Role::Moving, _) if !sweeps => {}
                (Role::Fixed, Some(dst)) if !is_first => self.set(dst, hoisted.results[&pc]),
                (Role::Fixed | Role::Moving, Some(dst)) => {
                    let container = self.container(instr, &seen);
                    tables.extend(container.filter(|_| matches!(instr, Instr::GetIndex { .. })));
                    self.carry_out(instr, seen);
                    let result = self.as_seen(self.get(dst), &seen);
                    self.set(dst, result);
                    hoisted.results.extend((role == Role::Fixed).then_some((pc, result)));
                }
                _ => {
                    if role == Role::Sweeps {
                        let list = self.object(self.nth_operand(instr, 0), Kind::List as u32);
                        let index = self.nth_operand(instr, 1);
                        self.check_index(list, index);
                        swept.push(Sweep { instr, list, index: index.into(), seen: seen.result });
                        hoisted.in_range.push(pc);
                    }
                    let word = self.tagged(self.nth_operand(instr, 0));
                    stored_to.extend(matches!(instr, Instr::SetIndex { .. }).then_some(word));
                    self.open(self.nth_operand(instr, 0));
                }
            }
        }
        for table in tables {
            for &list in &stored_to {
                self.require(Test::Words(IntCC::Equal, table, list), false);
            }
        }
        swept
    }

    /// Loads what it takes to index a list or a string, if the slot is known to be one.
    fn open(&mut self, container: Slot) {
        if container.ty() == Type::Object(Kind::List as u32) {
            let list = self.tagged(container);
            self.length(list);
            self.items(list);
        } else if container.ty() == Type::Object(Kind::Text as u32) {
            self.ascii_part(container);
        }
    }

    /// The object that the instruction looks into, which has to be of the class that the survey
    /// took it for.
    fn container(&mut self, instr: &Instr, seen: &InstrProfile) -> Option<ir::Value> {
        let class = seen.operands[0].class().filter(|&class| class as u8 != Kind::BigInt as u8)?;
        Some(self.object(self.nth_operand(instr, 0), class))
    }

    /// The others may not have been written yet.
    fn nth_operand(&self, instr: &Instr, n: usize) -> Slot {
        let mut operands = Vec::new();
        instr.for_each_operand(|operand| operands.push(operand));
        self.operand(operands[n])
    }

    fn as_seen(&mut self, result: Slot, seen: &InstrProfile) -> Slot {
        match result {
            Slot::Held(_, Type::Any) => {
                self.ensure(result, Type::expected(seen.result), seen.result)
            }
            _ => result,
        }
    }
}
