//! `a * b mod m` and `(a * b + c) mod m`, where the product may be too large for a word. Hashes,
//! random numbers and tests for primes do little else, and need no big integer for it.

use super::Translator;
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::{self, condcodes::IntCC};
use toyc_bytecode::{Arith, Instr, Operand, Reg};
use toyc_vm::Site;

/// How many instructions the `mod` may come after the product.
const REACH: usize = 6;

/// What an instruction between the product and the end has to do with them.
enum Step {
    Load(InstrProfile),
    Add(Operand),
    Reduce(Reg, Operand),
}

fn is_natural(seen: Seen) -> bool {
    seen.only(Seen::SMALL | Seen::LARGE)
}

impl Translator<'_> {
    /// Translates a product and all that leads to its remainder. Says whether it was such a product.
    pub(super) fn reduce_product(&mut self, instr: &Instr, seen: &InstrProfile) -> bool {
        let Instr::Arith { op: Arith::Multiply, dst, left, right } = *instr else { return false };
        let is_wide =
            seen.result.any(Seen::OBJECT) && seen.operands[..2].iter().all(|&it| is_natural(it));
        if !is_wide || !self.may_gamble() || self.activation().base_case.is_some() {
            return false;
        }
        let Some(steps) = self.steps_to_remainder(dst) else { return false };
        let next = self.body().pc + steps.len() + 1;
        self.gamble(|this| {
            let (a, b, mut term) = (this.natural(left), this.natural(right), this.word(0));
            for step in steps {
                this.body_mut().pc += 1;
                match step {
                    Step::Load(seen) => {
                        this.carry_out(&this.body().function.code[this.body().pc], seen)
                    }
                    Step::Add(operand) => term = this.natural(operand),
                    Step::Reduce(dst, operand) => {
                        let modulus = this.natural(operand);
                        let is_zero = this.test(IntCC::Equal, modulus, 0);
                        this.leave_if(is_zero);
                        let helper = helpers::reduce_product as *const ();
                        let call = this.call_c(helper, &[a, b, term, modulus], 1);
                        let remainder = this.cursor.func.dfg.first_result(call);
                        this.set(dst, Slot::Held(remainder, Type::Int(Range::NATURAL)));
                    }
                }
            }
        });
        self.forget_exit();
        self.goto(next);
        true
    }

    fn natural(&mut self, operand: Operand) -> ir::Value {
        self.int_within(self.operand(operand), Range::NATURAL).value
    }

    /// `None` unless the remainder is all that the program wants of `product`.
    fn steps_to_remainder(&self, mut product: Reg) -> Option<Vec<Step>> {
        let (body, mut steps) = (self.body(), Vec::new());
        for (pc, instr) in body.function.code.iter().enumerate().skip(body.pc + 1).take(REACH) {
            if body.facts.is_header(pc) || !instr.falls_through() {
                return None;
            }
            let seen = self.seen_at(Site { pc, ..self.site() })?;
            let (wide, mut reads) = (Operand::Reg(product), 0);
            instr.for_each_read(|reg| reads += usize::from(reg == product));
            let is_last_use = reads == 1
                && (instr.dst() == Some(product) || !body.facts.kept(pc + 1).contains(product));
            let has_term = steps.iter().any(|step| matches!(step, Step::Add(_)));
            steps.push(match *instr {
                Instr::GetGlobal { dst, .. }
                | Instr::GetCapture { dst, .. }
                | Instr::GetField { dst, .. }
                | Instr::GetIndex { dst, .. }
                    if reads == 0 && dst != product =>
                {
                    Step::Load(seen)
                }
                _ if !is_last_use => return None,
                Instr::Arith { op: Arith::Add, dst, left, right } if !has_term => {
                    let (term, index) = if left == wide { (right, 1) } else { (left, 0) };
                    product = dst;
                    is_natural(seen.operands[index]).then_some(Step::Add(term))?
                }
                Instr::Arith { op: Arith::Mod, dst, left, right } if left == wide => {
                    is_natural(seen.operands[1]).then_some(Step::Reduce(dst, right))?
                }
                _ => return None,
            });
            if let Some(Step::Reduce(..)) = steps.last() {
                return Some(steps);
            }
        }
        None
    }
}
