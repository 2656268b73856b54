//! `div` and `mod` on integers. Both operands are doubled by their tags, so a remainder is too, and
//! a quotient is not.

use super::Translator;
use super::guards::Int;
use super::state::{Range, Slot, Type};
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::Arith;

impl Translator<'_> {
    pub(super) fn divide(
        &mut self,
        is_mod: bool,
        (a, seen_a): (Int, Seen),
        (b, seen_b): (Int, Seen),
    ) -> Int {
        if let Some(divisor) = power_of_two(b.slot()) {
            return self.by_power_of_two(is_mod, a, divisor);
        }
        let is_natural = |int: Int, seen: Seen| int.range.low >= 0 || !seen.any(Seen::NEGATIVE);
        if !is_natural(b, seen_b) {
            return self.by_either_sign(is_mod, a, b);
        }
        let a = if is_natural(a, seen_a) { self.int_within(a.slot(), Range::NATURAL) } else { a };
        if b.range.low < 1 {
            let is_not_positive = self.test(IntCC::SignedLessThanOrEqual, b.value, 0);
            self.leave_if(is_not_positive);
        }
        let range = Range { low: b.range.low.max(1), high: b.range.high.max(1) };
        self.by_positive(is_mod, a, Int { range, ..b })
    }

    fn by_power_of_two(&mut self, is_mod: bool, a: Int, divisor: i64) -> Int {
        if is_mod {
            let value = self.cursor.ins().band_imm_s(a.value, 2 * divisor - 2);
            return Int { value, range: Range { low: 0, high: divisor - 1 } };
        }
        let shift = i64::from(divisor.trailing_zeros());
        let shifted = self.cursor.ins().sshr_imm_u(a.value, shift);
        let range = Range { low: a.range.low >> shift, high: a.range.high >> shift };
        Int { value: self.cursor.ins().band_imm_s(shifted, !1), range }
    }

    fn by_positive(&mut self, is_mod: bool, a: Int, b: Int) -> Int {
        let Range { low, high } = a.range;
        // Inverting a negative number before and after rounds its quotient down.
        let sign = (low < 0).then(|| self.cursor.ins().sshr_imm_u(a.value, 63));
        let flip = |this: &mut Self, x| sign.map_or(x, |sign| this.cursor.ins().bxor(x, sign));
        let (x, most) = (flip(self, a.value), (2 * high).max(!(2 * low)).max(0) as u64);
        let remainders = Range { low: 0, high: b.range.high - 1 };
        let remainders = if low < 0 { remainders } else { remainders.meet(Range { low: 0, high }) };

        let quotient = match b.range.constant() {
            Some(divisor) => self.by_reciprocal(x, most, 2 * divisor as u64),
            None if is_mod && sign.is_none() => {
                return Int { value: self.by_processor(true, x, most, b), range: remainders };
            }
            None => self.by_processor(false, x, most, b),
        };
        let quotient = flip(self, quotient);
        if is_mod {
            let product = self.cursor.ins().imul(quotient, b.value);
            return Int { value: self.cursor.ins().isub(a.value, product), range: remainders };
        }
        let [low, high] = [low.min(0), high.max(0)].map(|end| end.div_euclid(b.range.low));
        Int { value: self.cursor.ins().ishl_imm_u(quotient, 1), range: Range { low, high } }
    }

    /// Divides an `x` from 0 to `most`, in half a word if that will do.
    fn by_processor(&mut self, is_mod: bool, x: ir::Value, most: u64, b: Int) -> ir::Value {
        let is_narrow = most.max(2 * b.range.high as u64) <= u64::from(u32::MAX);
        let [x, y] =
            [x, b.value].map(|it| if is_narrow { self.cursor.ins().ireduce(I32, it) } else { it });
        let result =
            if is_mod { self.cursor.ins().urem(x, y) } else { self.cursor.ins().udiv(x, y) };
        if is_narrow { self.cursor.ins().uextend(I64, result) } else { result }
    }

    /// Divides an `x` from 0 to `most` by multiplying. Cranelift would have to allow for all 64
    /// bits, which takes up to four more instructions.
    fn by_reciprocal(&mut self, x: ir::Value, most: u64, divisor: u64) -> ir::Value {
        let (most, divisor) = (u128::from(most), u128::from(divisor));
        let reciprocal = |bits: u32| (1u128 << bits).div_ceil(divisor);
        // What rounding adds to the reciprocal must never add up to the next quotient.
        let is_exact = |&bits: &u32| most * (reciprocal(bits) * divisor - (1 << bits)) < 1 << bits;
        let bits = (0..127).find(is_exact).expect("both are below 2⁶³");
        if bits < 64 && most * reciprocal(bits) <= u128::from(u64::MAX) {
            let product = self.cursor.ins().imul_imm_u(x, reciprocal(bits) as i64);
            return self.cursor.ins().ushr_imm_u(product, i64::from(bits));
        }
        let bits = bits.max(64);
        let factor = self.word(reciprocal(bits) as u64);
        let high_half = self.cursor.ins().umulhi(x, factor);
        self.cursor.ins().ushr_imm_u(high_half, i64::from(bits - 64))
    }

    /// The processor's signed division, moved towards minus infinity.
    fn by_either_sign(&mut self, is_mod: bool, a: Int, b: Int) -> Int {
        let is_zero = self.test(IntCC::Equal, b.value, 0);
        self.leave_if(is_zero);
        let quotient = self.cursor.ins().sdiv(a.value, b.value);
        let product = self.cursor.ins().imul(quotient, b.value);
        let remainder = self.cursor.ins().isub(a.value, product);
        // All ones where there is a remainder and its sign is not the divisor's.
        let signs = self.cursor.ins().bxor(remainder, b.value);
        let differ = self.cursor.ins().sshr_imm_u(signs, 63);
        let adjust = self.cursor.ins().select(remainder, differ, remainder);
        if is_mod {
            let correction = self.cursor.ins().band(adjust, b.value);
            return Int { value: self.cursor.ins().iadd(remainder, correction), range: Range::ALL };
        }
        let floored = self.cursor.ins().iadd(quotient, adjust);
        let (value, overflows) = self.checked(Arith::Add, floored, floored);
        self.leave_if(overflows);
        Int { value, range: Range::ALL }
    }
}

/// The slot's value, if it is a constant integer and a power of two.
pub fn power_of_two(slot: Slot) -> Option<i64> {
    let Type::Int(range) = slot.ty() else { return None };
    range.constant().filter(|&n| n > 0 && (n as u64).is_power_of_two())
}
