//! Arithmetic on what is sometimes an integer and sometimes a float, as in a table that starts
//! out as zeros. The rest of the expression is translated once for each kind of result, so that
//! a float is not tagged only to be tested and untagged again.

use super::infinities::only_infinity;
use super::{Strategy, Translator};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use toyc_bytecode::{Arith, Instr, Reg};

/// The most instructions that are translated twice.
const MAX_COPIED: usize = 12;

/// Whether both operands have been numbers, and the result has been now an integer, now a float.
pub fn is_mixed(op: Arith, a: Seen, b: Seen) -> bool {
    matches!(op, Arith::Add | Arith::Subtract | Arith::Multiply)
        && [a, b].iter().all(|it| it.only(Seen::NUMBERS) && it.any(Seen::INTS))
        && (a.any(Seen::FLOATS) || b.any(Seen::FLOATS))
        && (op != Arith::Add || only_infinity(a, b).is_none())
}

impl<'a> Translator<'a> {
    /// Translates the instruction and those that use its result, if it is such arithmetic.
    /// Says whether it has.
    pub(super) fn split_by_result(&mut self, instr: &Instr, seen: &InstrProfile) -> bool {
        let Instr::Arith { op, dst, left, right } = *instr else { return false };
        let (pc, left, right) = (self.body().pc, self.operand(left), self.operand(right));
        let (a, b) = (left.likely(seen.operands[0]), right.likely(seen.operands[1]));
        if !is_mixed(op, a, b)
            || self.request.strategy != Strategy::Specialised
            || self.request.is_draft()
            || self.activation().base_case.is_some()
            || self.body().hoisted.results.contains_key(&pc)
        {
            return false;
        }
        let Some(last) = self.last_user(dst) else { return false };

        let (x, y) = (self.tagged(left), self.tagged(right));
        let not_ints = self.are_not_ints(x, y);
        let are_ints = self.test(IntCC::Equal, not_ints, 0);
        let on_ints = self.fork(are_ints);
        let result = self.float_arith(op, (left, a), (right, b));
        self.go_on_with(dst, result, last);
        self.take_up(on_ints);
        let operands = seen.operands.map(|it| Seen::kinds(it.kinds & Seen::INTS));
        let result = self.arith(op, left, right, &InstrProfile { operands, ..*seen });
        self.go_on_with(dst, result, last);
        true
    }

    /// The last of a run of arithmetic that works on `result`, or a comparison that ends it.
    fn last_user(&self, mut result: Reg) -> Option<usize> {
        let (body, mut last) = (self.body(), None);
        for (pc, instr) in body.function.code.iter().enumerate().skip(body.pc + 1).take(MAX_COPIED)
        {
            let mut reads = false;
            instr.for_each_read(|reg| reads |= reg == result);
            match *instr {
                _ if body.facts.is_header(pc) => break,
                Instr::Arith { dst, .. } if reads => (result, last) = (dst, Some(pc)),
                Instr::Compare { .. } | Instr::JumpCompare { .. } if reads => return Some(pc),
                Instr::Arith { .. }
                | Instr::Move { .. }
                | Instr::GetIndex { .. }
                | Instr::GetField { .. }
                | Instr::GetGlobal { .. }
                | Instr::GetCapture { .. }
                    if !reads && instr.dst() != Some(result) => {}
                _ => break,
            }
        }
        last
    }
}
