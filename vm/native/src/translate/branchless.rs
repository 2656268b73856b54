//! Doing without a branch that the processor cannot guess. A wrong guess costs about as much as
//! twenty instructions, so it pays to run both sides of a short `if` and keep one result, or to
//! test all of `a or b or c` at once. Work that the program would have skipped is a gamble.

use super::Translator;
use super::compare::Test;
use super::emit::Area;
use super::guards::field_offset;
use super::known::{Index, Place};
use super::memory::{LIST, Storable};
use super::state::{Slot, Type};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use std::collections::BTreeSet;
use toyc_bytecode::{Arith, Builtin, Callee, Comparison, Instr, Operand, Reg};
use toyc_vm::Site;
use toyc_vm::tier::{Layout, Value};

/// The most instructions that one side may have, other than those hoisted from a loop.
const MAX_SIDE: usize = 8;
const MAX_JOINED_TESTS: usize = 3;

/// A change that one side would make. It is put off until every guard has passed.
#[derive(Clone, Copy)]
enum Change {
    Store { place: (ir::Value, Index), address: ir::Value, item: Storable, slot: Slot },
    Push { list: Slot, item: Slot, seen: Seen },
}

impl<'a> Translator<'a> {
    /// Translates the current instruction, a conditional jump, in either way if that is likely
    /// to pay. Says whether it has.
    pub(super) fn avoid_branch(&mut self, seen: &InstrProfile) -> bool {
        let pc = self.body().pc;
        (seen.branch.is_erratic() || self.world.stress)
            && self.may_gamble()
            // A base case must change nothing, because it may yet be given up for a real call.
            && self.activation().base_case.is_none()
            && self.is_plain_test(pc)
            && !self.waits_for_memory(pc)
            && (self.run_both_sides(pc) || self.join_tests(pc))
    }

    /// Even a wrong guess lets the processor fetch ahead, which is then worth more.
    fn waits_for_memory(&self, test: usize) -> bool {
        let seen = |pc: usize| self.seen_at(Site { pc, ..self.site() });
        (test.saturating_sub(3)..test).filter_map(seen).any(|seen| seen.scatter > 0)
    }

    fn run_both_sides(&mut self, pc: usize) -> bool {
        let [mut taken, mut passed] =
            self.successors(pc).map(|start| self.straight_from(start, true));
        let Some((join, other)) = self.meeting(&taken, &passed) else { return false };
        for (side, end) in [(&mut taken, join), (&mut passed, other)] {
            side.truncate(side.iter().take_while(|&&pc| pc != end).count());
        }
        // A push can fail, so it has to be the only change, and be made whichever side is right.
        let pushes = [&taken, &passed].map(|side| self.pushed_list(side));
        if pushes[0] != pushes[1] {
            return false;
        }

        self.gamble(|this| {
            let is_taken = this.jump_condition(pc);
            let (yes, yes_changes) = this.run_side(&taken);
            let (no, no_changes) = this.run_side(&passed);
            let (kept, base) = (this.body().facts.kept(join), this.activation().base);
            this.state().retain(base, &kept);
            let mut written = this.written_by(&[taken, passed].concat());
            written.retain(|&reg| kept.contains(reg));
            for index in written.iter().map(|reg| base + reg.index()) {
                let both = yes[index].zip(no[index]);
                this.state().slots[index] = both.map(|(yes, no)| this.choose(is_taken, yes, no));
            }
            this.make_changes(is_taken, &yes_changes, &no_changes);
        });
        self.goto(join);
        true
    }

    /// Where on each path the two come to the same thing. Two tail calls of one function do.
    fn meeting(&self, one: &[usize], other: &[usize]) -> Option<(usize, usize)> {
        let (code, ends) = (&self.body().function.code, (*one.last()?, *other.last()?));
        let cannot_fail = match code[ends.0] {
            Instr::TailCall { callee: Callee::Direct(callee), args, .. } => {
                !args.spread && self.world.program.functions[callee].accepts(args.count.into())
            }
            _ => false,
        };
        let shared = one.iter().find(|pc| other.contains(pc)).map(|&pc| (pc, pc));
        shared.or((cannot_fail && code[ends.0] == code[ends.1]).then_some(ends))
    }

    /// Tests that go to the same place, with nothing between them but the work of their operands.
    fn join_tests(&mut self, first: usize) -> bool {
        let [shared, mut next] = self.successors(first);
        let kept = self.body().facts.kept(shared);
        let mut later: Vec<(Vec<usize>, usize)> = Vec::new();
        while later.len() + 1 < MAX_JOINED_TESTS {
            let mut between = self.straight_from(next, false);
            let Some(test) = between.pop().filter(|&pc| pc > first && self.is_plain_test(pc))
            else {
                break;
            };
            let is_hidden = self.written_by(&between).into_iter().all(|reg| !kept.contains(reg));
            match self.successors(test) {
                _ if !is_hidden || self.body().facts.is_header(test) => break,
                [one, other] | [other, one] if one == shared => next = other,
                _ => break,
            }
            later.push((between, test));
        }
        if later.is_empty() {
            return false;
        }

        let goes_there = self.gamble(|this| {
            let mut count = this.jump_condition(first);
            for (between, test) in &later {
                between.iter().for_each(|&pc| this.run_at(pc));
                let holds = this.jump_test(*test).giving(this.successors(*test)[0] == shared);
                let holds = this.condition(holds);
                // Cranelift would turn an `or` back into two branches.
                count = this.cursor.ins().iadd(count, holds);
            }
            count
        });
        let there = self.fork(goes_there);
        self.goto(next);
        self.take_up(there);
        self.goto(shared);
        true
    }

    /// Where a conditional jump goes when it is taken, and when it is not.
    fn successors(&self, pc: usize) -> [usize; 2] {
        [self.body().function.code[pc].target().map_or(pc + 1, |label| label.pc()), pc + 1]
    }

    /// The instructions from `pc` on that can be run on a gamble, and then the first that cannot.
    fn straight_from(&self, mut pc: usize, may_change: bool) -> Vec<usize> {
        let (mut path, mut has_stored, mut has_pushed) = (vec![pc], false, false);
        let is_work = |pc: &&usize| !self.body().hoisted.results.contains_key(pc);
        while path.iter().filter(is_work).count() <= MAX_SIDE && !self.body().facts.is_header(pc) {
            let Some(seen) = self.seen_at(Site { pc, ..self.site() }) else { break };
            let instr = &self.body().function.code[pc];
            let on_list = seen.operands[0].class() == Some(LIST);
            // What is put off must not be read.
            let is_fresh = !has_stored && !has_pushed;
            let is_number = seen.result.only(Seen::INTS) || seen.result.only(Seen::FLOAT);
            let is_cheap = match *instr {
                _ if !is_work(&&pc) => true,
                Instr::Jump { .. } | Instr::Move { .. } | Instr::GetGlobal { .. } => true,
                Instr::Arith { op, right, .. } => {
                    let by_constant = matches!(right, Operand::Const(_));
                    is_number
                        && is_numeric(&seen)
                        && match op {
                            Arith::Add | Arith::Subtract | Arith::Multiply => true,
                            Arith::Div | Arith::Mod => by_constant && seen.result.only(Seen::INTS),
                            Arith::Divide | Arith::Power => false,
                        }
                }
                Instr::Negate { .. } => is_number,
                Instr::Builtin { builtin: Builtin::Min | Builtin::Max, spread: false, .. } => {
                    is_numeric(&seen)
                }
                Instr::GetField { .. } => {
                    is_fresh && seen.operands[0].class().and_then(Layout::of_class).is_some()
                }
                Instr::GetIndex { .. } => is_fresh && on_list,
                Instr::SetIndex { .. } => {
                    has_stored = true;
                    may_change && on_list && !has_pushed
                }
                Instr::Builtin { builtin: Builtin::Push, spread: false, .. } => {
                    has_pushed = true;
                    may_change && on_list && is_fresh
                }
                _ => false,
            };
            if !is_cheap {
                break;
            }
            pc = instr.target().map_or(pc + 1, |label| label.pc());
            path.push(pc);
        }
        path
    }

    fn written_by(&self, path: &[usize]) -> BTreeSet<Reg> {
        path.iter().flat_map(|&pc| self.body().function.code[pc].writes()).collect()
    }

    fn pushed_list(&self, side: &[usize]) -> Option<Operand> {
        side.iter().find_map(|&pc| match &self.body().function.code[pc] {
            Instr::Builtin { builtin: Builtin::Push, args, .. } => Some(args[0]),
            _ => None,
        })
    }

    /// Whether it is a conditional jump whose test calls nothing.
    fn is_plain_test(&self, pc: usize) -> bool {
        let seen = self.seen_at(Site { pc, ..self.site() });
        seen.is_some_and(|seen| match self.body().function.code[pc] {
            Instr::JumpIf { .. } => true,
            Instr::JumpCompare { op: Comparison::Equal | Comparison::NotEqual, .. } => {
                is_numeric(&seen) || seen.operands[1].only(Seen::ATOMS)
            }
            Instr::JumpCompare { op, .. } => op != Comparison::In && is_numeric(&seen),
            _ => false,
        })
    }

    /// Holds if the plain test at `pc` jumps.
    fn jump_test(&mut self, pc: usize) -> Test {
        self.body_mut().pc = pc;
        let seen = self.seen().unwrap_or_default();
        match self.body().function.code[pc] {
            Instr::JumpIf { condition, is, .. } => self.is_boolean(self.get(condition), is),
            Instr::JumpCompare { op, left, right, is, .. } => {
                self.compare(op, self.operand(left), self.operand(right), &seen).giving(is)
            }
            _ => unreachable!("a plain test is one of these"),
        }
    }

    fn jump_condition(&mut self, pc: usize) -> ir::Value {
        let test = self.jump_test(pc);
        self.condition(test)
    }

    fn run_at(&mut self, pc: usize) {
        let instr = &self.body().function.code[pc];
        self.body_mut().pc = pc;
        if instr.target().is_none() {
            self.carry_out(instr, self.seen().unwrap_or_default());
        }
    }

    /// Gives the registers as the side leaves them, and puts them back as they were.
    fn run_side(&mut self, side: &[usize]) -> (Vec<Option<Slot>>, Vec<Change>) {
        let (before, mut changes) = (self.state().slots.clone(), Vec::new());
        for &pc in side {
            self.body_mut().pc = pc;
            let (instr, seen) = (&self.body().function.code[pc], self.seen().unwrap_or_default());
            match (instr, &self.operands(instr)[..]) {
                (Instr::SetIndex { .. }, &[list, index, item]) => {
                    let list = self.object(list, LIST);
                    let address = self.checked_item_address(list, index);
                    let (place, slot) = ((list, index.into()), item);
                    let item = self.storable(slot, seen.operands[2]);
                    changes.push(Change::Store { place, address, item, slot });
                }
                (&Instr::Builtin { builtin: Builtin::Push, dst, .. }, &[list, item]) => {
                    changes.push(Change::Push { list, item, seen: seen.operands[1] });
                    self.set(dst, Slot::word(Value::NIL));
                }
                _ => self.run_at(pc),
            }
        }
        let after = self.state().slots.clone();
        for reg in self.written_by(side) {
            let index = self.slot_index(reg);
            self.state().slots[index] = before[index];
        }
        (after, changes)
    }

    fn make_changes(&mut self, is_taken: ir::Value, yes: &[Change], no: &[Change]) {
        match (yes, no) {
            ([], []) => return,
            (
                &[Change::Push { list, item, seen }],
                &[Change::Push { list: other_list, item: other, seen: also }],
            ) => {
                let (list, item) =
                    (self.choose(is_taken, list, other_list), self.choose(is_taken, item, other));
                self.push(list, item, Seen::kinds(seen.kinds | also.kinds));
            }
            (
                &[Change::Store { place, address, item, slot }],
                &[Change::Store { place: also, item: other, slot: other_slot, .. }],
            ) if place == also => {
                self.store_either(is_taken, address, item, other);
                if slot.ty().join(other_slot.ty()) != Type::Any {
                    let chosen = self.choose(is_taken, slot, other_slot);
                    return self.stored(Place::Item(place.0, place.1), chosen);
                }
            }
            _ => {
                let sides = yes.iter().map(|it| (it, true)).chain(no.iter().map(|it| (it, false)));
                for (change, when_taken) in sides {
                    let Change::Store { address, item, .. } = *change else {
                        unreachable!("pushes come in pairs")
                    };
                    let word = self.load(Area::Items, address, field_offset(0));
                    let old = Storable { word, may_be_young: false };
                    let (yes, no) = if when_taken { (item, old) } else { (old, item) };
                    self.store_either(is_taken, address, yes, no);
                }
            }
        }
        self.forget(|place| matches!(place, Place::Item(..)));
        self.forget_exit();
    }

    fn store_either(
        &mut self,
        condition: ir::Value,
        address: ir::Value,
        yes: Storable,
        no: Storable,
    ) {
        let word = self.cursor.ins().select(condition, yes.word, no.word);
        let item = Storable { word, may_be_young: yes.may_be_young || no.may_be_young };
        self.put(Area::Items, address, field_offset(0), item);
    }

    pub(super) fn choose(&mut self, condition: ir::Value, yes: Slot, no: Slot) -> Slot {
        if let Some(same) = yes.join(no) {
            return same;
        }
        let ty = yes.ty().join(no.ty());
        // Cranelift chooses between two floats with a branch.
        let [yes, no] = [yes, no].map(|slot| {
            let value = self.as_type(slot, ty);
            self.cursor.ins().bitcast(I64, MemFlagsData::new(), value)
        });
        let chosen = self.cursor.ins().select(condition, yes, no);
        Slot::Held(self.cursor.ins().bitcast(ty.machine_type(), MemFlagsData::new(), chosen), ty)
    }
}

/// Whether the first two operands have each been integers alone, or floats alone.
fn is_numeric(seen: &InstrProfile) -> bool {
    seen.operands[..2].iter().all(|it| it.only(Seen::INTS) || it.only(Seen::FLOAT))
}
