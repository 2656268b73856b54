//! Arithmetic. Integers carry a range, which removes most tests for overflow.

use super::Translator;
use super::division::power_of_two;
use super::guards::Int;
use super::infinities::only_infinity;
use super::known::Place;
use super::mixed::is_mixed;
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use toyc_bytecode::{Arith, Instr};
use toyc_vm::tier::Value;

/// The integers that a float holds exactly.
const EXACT: i64 = 1 << 53;

impl<'a> Translator<'a> {
    pub(super) fn arith(
        &mut self,
        op: Arith,
        left: Slot,
        right: Slot,
        seen: &InstrProfile,
    ) -> Slot {
        if op == Arith::Power
            && let Some(power) = self.simple_power(left, right, seen)
        {
            return power;
        }
        let (a, b) = (left.likely(seen.operands[0]), right.likely(seen.operands[1]));
        let gives_float = op == Arith::Divide || a.only(Seen::FLOATS) || b.only(Seen::FLOATS);
        let has_overflowed = seen.result.any(Seen::OBJECT);
        match op {
            _ if gives_float && a.only(Seen::NUMBERS) && b.only(Seen::NUMBERS) => {
                return self.float_arith(op, (left, a), (right, b));
            }
            Arith::Divide | Arith::Power => {}
            Arith::Add if self.is_list(left, a) && self.is_list(right, b) => {
                return self.join_lists(left, right);
            }
            Arith::Add if !has_overflowed && let Some(infinity) = only_infinity(a, b) => {
                return self.add_or_infinity((left, a), (right, b), infinity);
            }
            _ if a.only(Seen::INTS) && b.only(Seen::INTS) && !has_overflowed => {
                let (x, y) = (self.int(left, a), self.int(right, b));
                let place = Place::IntResult(op, left.into(), right.into());
                return self.recall(place, |this| this.int_arith(op, (x, a), (y, b)).slot());
            }
            Arith::Add if let Some(text) = self.append(left, right, seen) => return text,
            _ => {}
        }

        let (x, y) = (self.tagged(left), self.tagged(right));
        let slowly = |this: &mut Self| this.arith_slowly(op, x, y);
        if !(a.any(Seen::INTS)
            && b.any(Seen::INTS)
            && matches!(op, Arith::Add | Arith::Subtract | Arith::Multiply))
        {
            let result = slowly(self);
            self.forget_exit();
            return Slot::Held(result, Type::Any);
        }
        let (result, overflows) = self.checked(op, x, y);
        let not_ints = self.are_not_ints(x, y);
        if is_mixed(op, a, b) && !has_overflowed {
            let on_floats = |this: &mut Self| {
                let result = this.float_arith(op, (left, a), (right, b));
                this.tagged(result)
            };
            let on_ints = |this: &mut Self| {
                this.leave_if(overflows);
                result
            };
            return Slot::Held(self.either(not_ints, false, on_floats, on_ints), Type::Any);
        }
        let overflows = self.cursor.ins().uextend(I64, overflows);
        let is_slow = self.cursor.ins().bor(not_ints, overflows);
        Slot::Held(self.either(is_slow, false, slowly, |_| result), Type::Any)
    }

    pub(super) fn arith_slowly(&mut self, op: Arith, x: ir::Value, y: ir::Value) -> ir::Value {
        let op = self.word(op as u64);
        self.helper(helpers::arith as *const (), &[op, x, y])
    }

    pub(super) fn negate(&mut self, instr: &'a Instr, src: Slot, seen: &InstrProfile) -> Slot {
        let likely = src.likely(seen.operands[0]);
        if likely.only(Seen::FLOATS) {
            let x = self.float(src, likely);
            Slot::Held(self.cursor.ins().fneg(x), Type::Float)
        } else if likely.only(Seen::INTS) && !seen.result.any(Seen::OBJECT) {
            let (zero, n) = (self.int(Slot::word(Value::size(0)), likely), self.int(src, likely));
            self.bounded(Arith::Subtract, zero, n).slot()
        } else {
            self.apply(instr)
        }
    }

    pub(super) fn float_arith(
        &mut self,
        op: Arith,
        (left, a): (Slot, Seen),
        (right, b): (Slot, Seen),
    ) -> Slot {
        if op == Arith::Divide && a.any(Seen::INTS) && b.any(Seen::INTS) {
            // The quotient of two integers is rounded once, so they have to convert exactly.
            self.require_exact(left, a);
            self.require_exact(right, b);
        }
        let [x, y] = self.floats((left, a), (right, b));
        let is_two = |slot: Slot| {
            [Value::int(2), Value::float(2.0)].map(|it| it.map(Slot::word)).contains(&Some(slot))
        };
        let result = match op {
            Arith::Add => self.cursor.ins().fadd(x, y),
            Arith::Subtract => self.cursor.ins().fsub(x, y),
            // Doubling is exact either way, and adding is quicker.
            Arith::Multiply if is_two(left) => self.cursor.ins().fadd(y, y),
            Arith::Multiply if is_two(right) => self.cursor.ins().fadd(x, x),
            Arith::Multiply => self.cursor.ins().fmul(x, y),
            Arith::Div | Arith::Mod | Arith::Power => {
                let [x, y] =
                    [x, y].map(|it| self.cursor.ins().bitcast(I64, MemFlagsData::new(), it));
                let op = self.word(op as u64);
                let call = self.call_c(helpers::float_arith as *const (), &[op, x, y], 1);
                let bits = self.cursor.func.dfg.first_result(call);
                let has_failed = self.test(IntCC::Equal, bits, helpers::FLOAT_FAILURE as i64);
                self.leave_if(has_failed);
                self.cursor.ins().bitcast(F64, MemFlagsData::new(), bits)
            }
            Arith::Divide if let Some(divisor) = power_of_two(right) => {
                let factor = self.cursor.ins().f64const(1.0 / divisor as f64);
                let quotient = self.cursor.ins().fmul(x, factor);
                // `floor((low + high) / 2)` then needs no float at all.
                if a.only(Seen::INTS) {
                    let (dividend, divisor) = (self.int(left, a), self.int(right, b));
                    let floor = self.int_arith(Arith::Div, (dividend, a), (divisor, b));
                    self.remember(Place::Floor(quotient), floor.slot());
                }
                quotient
            }
            Arith::Divide => {
                let is_zero_constant = |bits: u64| {
                    [Value::int(0), Value::float(0.0), Value::float(-0.0)]
                        .map(|it| it.map(Value::bits))
                        .contains(&Some(bits))
                };
                if !matches!(right, Slot::Constant(bits, _) if !is_zero_constant(bits)) {
                    let zero = self.cursor.ins().f64const(0.0);
                    // A NaN leaves too, which makes this one branch and not two.
                    let is_zero = self.cursor.ins().fcmp(FloatCC::UnorderedOrEqual, y, zero);
                    self.leave_if(is_zero);
                }
                self.cursor.ins().fdiv(x, y)
            }
        };
        Slot::Held(result, Type::Float)
    }

    /// Leaves if the slot is an integer that a float cannot hold.
    pub(super) fn require_exact(&mut self, slot: Slot, seen: Seen) {
        if seen.only(Seen::INTS)
            && self.int(slot, seen).range.within(Range { low: -EXACT, high: EXACT })
            || !seen.any(Seen::INTS)
        {
            return;
        }
        let word = self.tagged(slot);
        let shifted = self.cursor.ins().iadd_imm_s(word, 2 * EXACT);
        let is_large = self.test(IntCC::UnsignedGreaterThan, shifted, 4 * EXACT);
        let tag = self.is_not_int(word, Range::ALL);
        let is_int = self.test(IntCC::Equal, tag, 0);
        let is_inexact = self.cursor.ins().band(is_large, is_int);
        self.leave_if(is_inexact);
    }

    fn int_arith(&mut self, op: Arith, a: (Int, Seen), b: (Int, Seen)) -> Int {
        match op {
            Arith::Div | Arith::Mod => self.divide(op == Arith::Mod, a, b),
            _ => self.bounded(op, a.0, b.0),
        }
    }

    /// `+`, `-` or `*`, with the cheapest test for overflow that the ranges allow.
    pub(super) fn bounded(&mut self, op: Arith, a: Int, b: Int) -> Int {
        let corners = [a.range.low, a.range.high].into_iter().flat_map(|x| {
            [b.range.low, b.range.high].map(|y| match op {
                Arith::Add => i128::from(x) + i128::from(y),
                Arith::Subtract => i128::from(x) - i128::from(y),
                _ => i128::from(x) * i128::from(y),
            })
        });
        let (low, high) =
            corners.fold((i128::MAX, i128::MIN), |(low, high), n| (low.min(n), high.max(n)));
        let clamp = |n: i128| n.clamp(Value::MIN_INT.into(), Value::MAX_INT.into()) as i64;
        let range = Range { low: clamp(low), high: clamp(high) };
        let (may_fall, may_rise) = (low < Value::MIN_INT.into(), high > Value::MAX_INT.into());

        // A constant factor costs nothing to untag, and a term of known sign wraps only one way.
        let has_sign = |int: Int| int.range.low >= 0 || int.range.high <= 0;
        let is_simpler = a.range.constant().is_some() || (has_sign(a) && !has_sign(b));
        let (a, b) = if op != Arith::Subtract && is_simpler { (b, a) } else { (a, b) };
        let value = match op {
            Arith::Add => self.cursor.ins().iadd(a.value, b.value),
            Arith::Subtract => self.cursor.ins().isub(a.value, b.value),
            _ => {
                let factor = self.cursor.ins().sshr_imm_u(b.value, 1);
                self.cursor.ins().imul(a.value, factor)
            }
        };
        let overflows = match (op, b.range.constant()) {
            _ if !may_fall && !may_rise => return Int { value, range },
            (Arith::Add | Arith::Subtract, _) if low >= 0 => {
                self.test(IntCC::SignedLessThan, value, 0)
            }
            (Arith::Add | Arith::Subtract, _) if has_sign(b) => {
                let wrapped =
                    if may_rise { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
                self.cursor.ins().icmp(wrapped, value, a.value)
            }
            (Arith::Multiply, Some(factor)) if factor > 0 && a.range.low >= 0 => {
                self.test(IntCC::SignedGreaterThan, a.value, 2 * (Value::MAX_INT / factor))
            }
            _ => {
                let (value, overflows) = self.checked(op, a.value, b.value);
                self.leave_if(overflows);
                return Int { value, range };
            }
        };
        self.leave_if(overflows);
        Int { value, range }
    }

    /// The result on two tagged integers, and whether it overflowed.
    pub(super) fn checked(
        &mut self,
        op: Arith,
        a: ir::Value,
        b: ir::Value,
    ) -> (ir::Value, ir::Value) {
        match op {
            Arith::Add => self.cursor.ins().sadd_overflow(a, b),
            Arith::Subtract => self.cursor.ins().ssub_overflow(a, b),
            _ => {
                let factor = self.cursor.ins().sshr_imm_u(b, 1);
                self.cursor.ins().smul_overflow(a, factor)
            }
        }
    }
}
