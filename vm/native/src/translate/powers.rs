//! The powers that textbooks use most: `x ^ 2`, `n ^ 3`, `2 ^ i` and `(-1) ^ k`.

use super::Translator;
use super::guards::Int;
use super::state::{Range, Slot};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::{InstBuilder, condcodes::IntCC};
use toyc_bytecode::Arith;
use toyc_vm::tier::Value;

/// The largest exponent that is multiplied out.
const MAX_FACTORS: i64 = 8;

impl Translator<'_> {
    /// `None` for a power that is left to the VM.
    pub(super) fn simple_power(
        &mut self,
        base: Slot,
        exponent: Slot,
        seen: &InstrProfile,
    ) -> Option<Slot> {
        let (a, b) = (base.likely(seen.operands[0]), exponent.likely(seen.operands[1]));
        let is = |slot: Slot, n: i64| Value::int(n).map(Slot::word) == Some(slot);
        if is(exponent, 2) && a.only(Seen::NUMBERS) {
            let seen = InstrProfile { operands: [seen.operands[0]; 3], ..*seen };
            return Some(self.arith(Arith::Multiply, base, base, &seen));
        }
        // A float's higher powers would be rounded more than once.
        [a, b, seen.result].iter().all(|it| it.only(Seen::INTS)).then_some(())?;
        let power = if let Some(factors) = (3..=MAX_FACTORS).find(|&n| is(exponent, n)) {
            let factor = self.int(base, a);
            (1..factors).fold(factor, |product, _| self.bounded(Arith::Multiply, product, factor))
        } else if is(base, 2) {
            let (doubled, most) = (self.int(exponent, b).value, i64::from(Value::MAX_INT.ilog2()));
            // A negative exponent compares as a huge one.
            let is_outside = self.test(IntCC::UnsignedGreaterThan, doubled, 2 * most);
            self.leave_if(is_outside);
            let (one, shift) =
                (self.word(Value::size(1).bits()), self.cursor.ins().ushr_imm_u(doubled, 1));
            Int {
                value: self.cursor.ins().ishl(one, shift),
                range: Range { low: 1, high: 1 << most },
            }
        } else if is(base, -1) {
            let doubled = self.int_within(exponent, Range::NATURAL).value;
            let is_odd = self.cursor.ins().band_imm_u(doubled, 2);
            let (odd, even) = (self.tagged(base), self.word(Value::size(1).bits()));
            Int {
                value: self.cursor.ins().select(is_odd, odd, even),
                range: Range { low: -1, high: 1 },
            }
        } else {
            return None;
        };
        Some(power.slot())
    }
}
