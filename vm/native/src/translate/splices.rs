//! `xs[:i] + xs[i + 1:]`, which is how a program leaves an item out. Neither slice need be made.

use super::Translator;
use super::copies::are_plain;
use super::state::Slot;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use toyc_bytecode::{Arith, Builtin, Instr, Operand, Reg};
use toyc_vm::Site;
use toyc_vm::tier::Kind;

/// How many instructions the second slice may come after the first.
const REACH: usize = 6;

impl Translator<'_> {
    /// Translates a slice, a second one and their join. Says whether it was such a slice.
    pub(super) fn splice(&mut self, instr: &Instr, seen: &InstrProfile) -> bool {
        let Instr::Slice { dst, .. } = *instr else { return false };
        let (list, bounds) = self.sliced(instr);
        let is_simple = self.is_list(list, seen.operands[0]) && are_plain(bounds, seen);
        if !is_simple || !self.may_gamble() || self.activation().base_case.is_some() {
            return false;
        }
        let Some((between, joined)) = self.steps_to_second_slice(dst) else { return false };
        let (code, next) = (&self.body().function.code, self.body().pc + between.len() + 3);
        self.gamble(|this| {
            for seen in between {
                this.body_mut().pc += 1;
                this.carry_out(&code[this.body().pc], seen);
            }
            let slices = [(list, bounds), this.sliced(&code[this.body().pc + 1])];
            let parts = slices.map(|(list, bounds)| this.items_within(list, bounds));
            let result = this.list_of(&parts, |this| {
                let [left, right] = slices.map(|(list, bounds)| this.slice_slowly(list, bounds));
                this.arith_slowly(Arith::Add, left, right)
            });
            this.set(joined, result);
        });
        self.goto(next);
        true
    }

    fn sliced(&self, slice: &Instr) -> (Slot, [Slot; 2]) {
        let operands = self.operands(slice);
        (operands[0], [operands[1], operands[2]])
    }

    /// The profiles of the instructions in between, and where the join goes. `None` unless that
    /// join is all that the program wants of either slice.
    fn steps_to_second_slice(&self, first: Reg) -> Option<(Vec<InstrProfile>, Reg)> {
        let (body, mut between) = (self.body(), Vec::new());
        for (pc, instr) in body.function.code.iter().enumerate().skip(body.pc + 1).take(REACH) {
            let seen = self.seen_at(Site { pc, ..self.site() })?;
            let mut uses_first = instr.dst() == Some(first);
            instr.for_each_read(|reg| uses_first |= reg == first);
            if uses_first || body.facts.is_header(pc) {
                return None;
            }
            match *instr {
                Instr::Arith { .. }
                | Instr::GetGlobal { .. }
                | Instr::GetCapture { .. }
                | Instr::GetField { .. }
                | Instr::GetIndex { .. }
                | Instr::Builtin { builtin: Builtin::Len, .. } => between.push(seen),
                Instr::Slice { dst, .. } if has_cut_lists(&seen) => {
                    return Some((between, self.last_join(pc + 1, [first, dst])?));
                }
                _ => return None,
            }
        }
        None
    }

    /// Where the instruction at `pc` puts its result, if it joins `slices` and so is done with them.
    fn last_join(&self, pc: usize, slices: [Reg; 2]) -> Option<Reg> {
        let body = self.body();
        let Instr::Arith { op: Arith::Add, dst, left, right } = body.function.code[pc] else {
            return None;
        };
        let kept = body.facts.kept(pc + 1);
        let ends_them = [left, right] == slices.map(Operand::Reg)
            && slices.iter().all(|&slice| slice == dst || !kept.contains(slice));
        (ends_them && !body.facts.is_header(pc)).then_some(dst)
    }
}

/// A bound that is left out counts among the atoms.
fn has_cut_lists(seen: &InstrProfile) -> bool {
    let is_plain = |bound: &Seen| bound.only(Seen::SMALL | Seen::LARGE) || bound.only(Seen::ATOM);
    seen.operands[0].class() == Some(Kind::List as u32) && seen.operands[1..].iter().all(is_plain)
}
