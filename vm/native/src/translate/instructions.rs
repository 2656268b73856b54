//! One instruction: whether to translate it at all, and which part of the translator does.

use super::state::Slot;
use super::strings::is_text;
use super::{Strategy, Translator, allocation};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir;
use toyc_bytecode::{Instr, Reg};
use toyc_vm::Site;
use toyc_vm::tier::{Kind, Value};

impl<'a> Translator<'a> {
    pub(super) fn instruction(&mut self, instr: &'a Instr) {
        if self.request.strategy == Strategy::Plain {
            self.cursor.set_srcloc(ir::SourceLoc::new(self.body().pc as u32));
        }
        let seen = self.seen();
        let is_unsettled =
            matches!(*instr, Instr::NewRecord { shape, .. } if self.layout(shape).is_none());
        if self.cursor.func.dfg.num_insts() > self.request.max_size(seen.is_some())
            || (seen.is_none() && (needs_profile(instr) || is_unsettled))
        {
            return self.leave();
        }
        // Arithmetic that has not run yet is most likely on integers.
        let seen = seen.unwrap_or(InstrProfile {
            operands: [Seen::kinds(Seen::INTS); 3],
            ..InstrProfile::default()
        });
        self.age_exit();
        if !self.avoid_branch(&seen)
            && !self.split_by_result(instr, &seen)
            && !self.split_by_type(instr, &seen)
            && !self.reduce_product(instr, &seen)
            && !self.splice(instr, &seen)
        {
            self.carry_out(instr, seen);
        }
    }

    /// Ends one of several paths through the current instruction: gives it this result, and
    /// translates a copy of the instructions after it, as far as `last`.
    pub(super) fn go_on_with(&mut self, dst: Reg, result: Slot, last: usize) {
        let pc = self.body().pc;
        self.set(dst, result);
        for next in pc + 1..=last {
            if self.state.is_some() {
                self.body_mut().pc = next;
                self.instruction(&self.body().function.code[next]);
            }
        }
        self.goto(last + 1);
        self.body_mut().pc = pc;
    }

    pub(super) fn carry_out(&mut self, instr: &'a Instr, seen: InstrProfile) {
        let result = match *instr {
            _ if let Some(&result) = self.body().hoisted.results.get(&self.body().pc) => result,
            Instr::Move { src, .. } => self.operand(src),
            Instr::Arith { op, left, right, .. } => {
                self.arith(op, self.operand(left), self.operand(right), &seen)
            }
            Instr::Negate { src, .. } => self.negate(instr, self.get(src), &seen),
            Instr::Compare { op, left, right, .. } => {
                let test = self.compare(op, self.operand(left), self.operand(right), &seen);
                self.boolean(test)
            }
            Instr::Not { src, .. } => {
                let test = self.is_boolean(self.get(src), false);
                self.boolean(test)
            }

            Instr::Jump { target } => return self.goto(target.pc()),
            Instr::JumpIf { condition, is, target } => {
                return self.jump_if(self.get(condition), is, target.pc());
            }
            Instr::JumpCompare { op, left, right, is, target } => {
                let test = self.compare(op, self.operand(left), self.operand(right), &seen);
                return self.branch(test, is, target.pc());
            }
            Instr::JumpIfGiven { param, target } => {
                let test = self.is_word(self.get(param), Value::UNSET);
                return self.branch(test, false, target.pc());
            }
            Instr::ForStart { direction, exit, .. } => {
                return self.for_start(instr, direction, exit.pc(), &seen);
            }
            Instr::ForNext { counter, direction, body, .. } => {
                return self.for_next(instr, counter, direction, body.pc(), &seen);
            }
            Instr::EachStart { src, .. } if self.is_list(self.get(src), seen.operands[0]) => {
                self.object(self.get(src), Kind::List as u32);
                self.get(src)
            }
            Instr::EachStart { src, .. } if is_text(self.get(src), seen.operands[0]) => {
                self.text_length(self.get(src), seen.operands[0]);
                self.get(src)
            }
            Instr::EachNext { dst, items, index, exit } => {
                return self.each_next(dst, items, index, exit.pc(), seen.operands[0]);
            }

            Instr::GetGlobal { global, .. } => self.get_global(global, &seen),
            Instr::SetGlobal { global, src } => return self.set_global(global, self.operand(src)),
            Instr::CheckSet { src, .. } => {
                let test = self.is_word(self.get(src), Value::UNSET);
                return self.require(test, false);
            }
            Instr::NewCell { .. } => self.new_object(instr, Kind::Cell, 0),
            Instr::GetCell { cell, .. } => self.get_cell(self.get(cell)),
            Instr::SetCell { cell, src } => {
                return self.set_cell(self.get(cell), self.operand(src), seen.operands[1]);
            }
            Instr::NewClosure { function, .. } => {
                self.new_object(instr, Kind::Function, function.as_u32())
            }
            Instr::GetCapture { closure, index, .. } => self.capture(self.get(closure), index),

            Instr::NewList { ref items, .. } if items.len() <= allocation::MAX_FIELDS => {
                self.new_list(&self.operands(instr))
            }
            Instr::NewRecord { shape, .. } => self.new_record(instr, shape),
            Instr::GetIndex { container, index, .. } => {
                self.get_index(self.get(container), self.operand(index), &seen)
            }
            Instr::SetIndex { container, index, src } => {
                return self.set_index(
                    self.get(container),
                    self.operand(index),
                    self.operand(src),
                    &seen,
                );
            }
            Instr::Slice { container, from, to, .. } => {
                self.slice([self.get(container), self.operand(from), self.operand(to)], &seen)
            }
            Instr::GetField { record, field, .. } => {
                self.get_field(instr, self.get(record), field, &seen)
            }
            Instr::SetField { record, field, src } => {
                return self.set_field(instr, self.get(record), field, self.operand(src), &seen);
            }

            Instr::Builtin { builtin, spread: false, .. } => {
                self.builtin(builtin, &self.operands(instr), &seen)
            }
            Instr::Builtin { builtin, .. } => self.spread_builtin(builtin, self.operands(instr)[0]),
            Instr::Call { callee, args, .. } => return self.call(callee, args, None, &seen),
            Instr::TailCall { callee, args, discard } => {
                return self.call(callee, args, Some(discard), &seen);
            }
            Instr::Return { value } => return self.give_back(self.operand(value)),
            Instr::ReturnNothing => return self.give_back(Slot::word(Value::NIL)),
            Instr::Raise { value } => return self.raise(self.operand(value)),
            Instr::Debugger => return,

            Instr::EachStart { .. }
            | Instr::NewList { .. }
            | Instr::Extend { .. }
            | Instr::NewMap { .. } => self.apply(instr),
        };
        // Cranelift puts a value off until it is used. In a long sum that only exits use, each of
        // them would add it all up again, so large code uses each result at once.
        if let (Instr::Arith { .. } | Instr::Builtin { .. }, Slot::Held(value, _)) = (instr, result)
            && self.is_large()
        {
            self.store_scratch(0, value);
        }
        instr.dst().into_iter().for_each(|dst| self.set(dst, result));
    }

    /// What the current instruction has been seen to do, if it has run.
    pub(super) fn seen(&self) -> Option<InstrProfile> {
        self.seen_at(self.site())
    }

    pub(super) fn seen_at(&self, site: Site) -> Option<InstrProfile> {
        match self.request.strategy {
            Strategy::Specialised => self.request.profile.instr(site).copied(),
            Strategy::Plain
                if !needs_profile(&self.world.program.functions[site.function].code[site.pc]) =>
            {
                None
            }
            _ => Some(InstrProfile {
                operands: [Seen::ANYTHING; 3],
                result: Seen::ANYTHING,
                ..InstrProfile::default()
            }),
        }
    }
}

/// Whether a guess would be so poor that it is better to leave, and come back with a profile.
fn needs_profile(instr: &Instr) -> bool {
    matches!(
        instr,
        Instr::Call { .. }
            | Instr::TailCall { .. }
            | Instr::Builtin { .. }
            | Instr::GetIndex { .. }
            | Instr::SetIndex { .. }
            | Instr::GetField { .. }
            | Instr::SetField { .. }
            | Instr::EachStart { .. }
            | Instr::EachNext { .. }
            | Instr::Slice { .. }
    )
}
