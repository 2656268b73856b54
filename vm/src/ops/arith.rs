//! Arithmetic, and what `+` and `*` do to strings and lists.

use super::convert::{Number, ratio};
use super::types::{NIL_HINT, Type, wrong_type};
use crate::fault::{Fault, Outcome};
use crate::heap::MAX_INTEGER_BITS;
use crate::runtime::Runtime;
use crate::value::Value;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use toyc_bytecode::Arith;

/// Arithmetic on two small integers, where the result is one too.
#[inline(always)]
pub fn int_arith(op: Arith, left: Value, right: Value) -> Option<Value> {
    let (a, b) = (left.doubled(), right.doubled());
    let doubled = match op {
        Arith::Add => a.checked_add(b)?,
        Arith::Subtract => a.checked_sub(b)?,
        Arith::Multiply => a.checked_mul(b >> 1)?,
        Arith::Div if a >= 0 && b > 0 => (a as u64 / b as u64) as i64 * 2,
        Arith::Mod if a >= 0 && b > 0 => (a as u64 % b as u64) as i64,
        Arith::Div if b != 0 => Integer::div_floor(&a, &b).checked_mul(2)?,
        Arith::Mod if b != 0 => a.mod_floor(&b),
        Arith::Power => (a >> 1).checked_pow(u32::try_from(b >> 1).ok()?)?.checked_mul(2)?,
        Arith::Div | Arith::Mod | Arith::Divide => return None,
    };
    Some(Value::from_doubled(doubled))
}

/// Arithmetic on floats; `None` for a division by zero or the root of a negative number.
#[inline(always)]
pub fn float_arith(op: Arith, a: f64, b: f64) -> Option<f64> {
    match op {
        Arith::Add => Some(a + b),
        Arith::Subtract => Some(a - b),
        Arith::Multiply => Some(a * b),
        Arith::Divide => (b != 0.0).then(|| a / b),
        Arith::Div => (b != 0.0).then(|| floor_div_mod(a, b).0),
        Arith::Mod => (b != 0.0).then(|| floor_div_mod(a, b).1),
        Arith::Power => {
            let power = a.powf(b);
            let is_root = power.is_nan() && a < 0.0 && !b.is_nan();
            (!(is_root || (a == 0.0 && b < 0.0))).then_some(power)
        }
    }
}

/// The quotient comes from the exact remainder, so that the two always agree.
#[inline(always)]
fn floor_div_mod(a: f64, b: f64) -> (f64, f64) {
    // `%` on floats is a slow loop, and after `n / 2` they are often whole.
    let whole = |x: f64| Some(x as i64).filter(|&n| n as f64 == x && x.abs() < 1e18);
    let remainder = whole(a).and_then(|a| Some((a % whole(b)?) as f64)).unwrap_or_else(|| a % b);
    let quotient = ((a - remainder) / b).round();
    if remainder == 0.0 {
        (quotient.copysign(a / b), 0f64.copysign(b))
    } else if (remainder < 0.0) != (b < 0.0) {
        (quotient - 1.0, remainder + b)
    } else {
        (quotient.copysign(a / b), remainder)
    }
}

impl Runtime {
    #[inline]
    pub(super) fn any_arith(&mut self, op: Arith, left: Value, right: Value) -> Outcome {
        if op == Arith::Add {
            if let (Some(a), Some(b)) = (left.as_list(), right.as_list()) {
                return self.heap.new_list(&[a.items(), b.items()]);
            }
            if let (Some(a), Some(b)) = (left.text_len(), right.text_len()) {
                return self.heap.join_texts(left, right, a + b);
            }
        }
        self.numbers_or_repeat(op, left, right)
    }

    pub(super) fn negate(&mut self, value: Value) -> Outcome {
        match Number::of(&value) {
            Some(Number::Small(n)) => self.heap.new_int(-i128::from(n)),
            Some(Number::Big(n)) => self.heap.new_big(-n),
            Some(Number::Float(x)) => self.heap.new_float(-x),
            None => Err(wrong_type("the operand of `-`", "a number", value, 0)),
        }
    }

    #[inline]
    fn number_arith(&mut self, op: Arith, a: Number, b: Number) -> Outcome {
        use Number::{Big, Float, Small};
        let is_float = match (op, a, b) {
            (_, Float(_), _) | (_, _, Float(_)) => true,
            // Up to 2⁵³ the conversion is exact, so the quotient is rounded only once.
            (Arith::Divide, Small(a), Small(b)) => a.abs().max(b.abs()) <= 1 << 53,
            _ => false,
        };
        if is_float || (op == Arith::Power && b.is_negative()) {
            let (x, y) = (a.to_float(), b.to_float());
            return match float_arith(op, x, y) {
                Some(result) => self.heap.new_float(result),
                None if op != Arith::Power => Err(division_by_zero(1)),
                None if x == 0.0 => {
                    Err(division_by_zero(0).hint("A negative power divides by its base."))
                }
                None => Err(Fault::error("a negative number has no real root", &[0])),
            };
        }
        if let Some(result) =
            a.as_u128().zip(b.as_u128()).and_then(|(a, b)| double_word_arith(op, a, b))
        {
            return self.heap.new_natural(result);
        }
        let result = match (op, a, b) {
            (Arith::Divide | Arith::Div | Arith::Mod, _, Small(0)) => {
                return Err(division_by_zero(1));
            }
            (Arith::Multiply, Small(a), Small(b)) => {
                return self.heap.new_int(i128::from(a) * i128::from(b));
            }
            (Arith::Add, Big(a), Small(b)) | (Arith::Add, Small(b), Big(a)) => {
                self.heap.copy_of(a) + b
            }
            (Arith::Subtract, Big(a), Small(b)) => self.heap.copy_of(a) - b,
            (Arith::Multiply, Big(a), Small(b)) | (Arith::Multiply, Small(b), Big(a)) => {
                self.heap.copy_of(a) * b
            }
            (Arith::Add, Big(a), Big(b)) if a.bits() < b.bits() => self.heap.copy_of(b) + a,
            (Arith::Add, Big(a), Big(b)) => self.heap.copy_of(a) + b,
            (Arith::Subtract, Big(a), Big(b)) => self.heap.copy_of(a) - b,
            (Arith::Mod, Big(a), Small(b)) if b > 0 && a.is_positive() => {
                return self.heap.new_int(remainder(a, b.unsigned_abs()).into());
            }
            (Arith::Divide, ..) => return self.heap.new_float(ratio(&a.to_big(), &b.to_big())),
            _ => big_arith(op, &a.to_big(), &b.to_big())?,
        };
        self.heap.new_big(result)
    }

    #[inline(never)]
    fn numbers_or_repeat(&mut self, op: Arith, left: Value, right: Value) -> Outcome {
        if let (Some(a), Some(b)) = (Number::of(&left), Number::of(&right)) {
            return self.number_arith(op, a, b);
        }
        match (op, Type::of(left), Type::of(right)) {
            (Arith::Multiply, Type::String | Type::List, Type::Integer) => self.repeat(left, right),
            (Arith::Multiply, Type::Integer, Type::String | Type::List) => self.repeat(right, left),
            (_, left, right) => Err(mismatch(op, left, right)),
        }
    }

    fn repeat(&mut self, sequence: Value, times: Value) -> Outcome {
        let times = Number::of(&times).map_or(0, Number::clamp_to_size);
        if let Some(list) = sequence.as_list() {
            return self.heap.repeat_list(list.items(), times);
        }
        let text = sequence.as_text().unwrap_or_default();
        self.heap.check_size(text.len().saturating_mul(times))?;
        self.heap.new_text(&text.repeat(times))
    }
}

/// Hashes and random numbers work just beyond a word, where digits are not worth their memory.
fn double_word_arith(op: Arith, a: u128, b: u128) -> Option<u128> {
    match op {
        Arith::Add => a.checked_add(b),
        Arith::Subtract => a.checked_sub(b),
        Arith::Multiply => a.checked_mul(b),
        Arith::Div => a.checked_div(b),
        Arith::Mod => a.checked_rem(b),
        Arith::Divide | Arith::Power => None,
    }
}

fn big_arith(op: Arith, a: &BigInt, b: &BigInt) -> Outcome<BigInt> {
    // Sizes are checked first, because the work itself could take hours.
    let fits = |bits: f64| {
        if bits > MAX_INTEGER_BITS as f64 { Err(Fault::integer_too_large()) } else { Ok(()) }
    };
    Ok(match op {
        Arith::Add => a + b,
        Arith::Subtract => a - b,
        Arith::Multiply => fits((a.bits() + b.bits()) as f64 - 1.0).map(|()| a * b)?,
        Arith::Divide | Arith::Div => a.div_floor(b),
        Arith::Mod => a.mod_floor(b),
        Arith::Power if b.is_zero() => BigInt::from(1),
        Arith::Power if a.bits() <= 1 => a.pow(if b.is_odd() { 1 } else { 2 }),
        Arith::Power => {
            let base_bits =
                a.abs().to_f64().filter(|x| x.is_finite()).map_or(a.bits() as f64, f64::log2);
            let exponent = b.to_u32().unwrap_or(u32::MAX);
            fits(base_bits * f64::from(exponent)).map(|()| a.pow(exponent))?
        }
    })
}

/// `n mod divisor` without making a copy of `n`.
fn remainder(n: &BigInt, divisor: u64) -> u64 {
    let fold = |rest: u64, digit: u64| {
        ((u128::from(rest) << 64 | u128::from(digit)) % u128::from(divisor)) as u64
    };
    n.iter_u64_digits().rev().fold(0, fold)
}

fn division_by_zero(operand: usize) -> Box<Fault> {
    Fault::error("division by zero", &[operand])
}

fn mismatch(op: Arith, left: Type, right: Type) -> Box<Fault> {
    let (a, b) = (left.noun(), right.noun());
    let message = match op {
        Arith::Add => format!("cannot add {a} and {b}"),
        Arith::Subtract => format!("cannot subtract {b} from {a}"),
        Arith::Multiply => format!("cannot multiply {a} by {b}"),
        Arith::Divide | Arith::Div | Arith::Mod => format!("cannot divide {a} by {b}"),
        Arith::Power => format!("cannot raise {a} to the power of {b}"),
    };
    let either = |wanted: Type| left == wanted || right == wanted;
    let hint = if either(Type::Nil) {
        Some(NIL_HINT)
    } else if either(Type::Function) {
        Some("To use a function's result, call it: `f(x)`.")
    } else if op == Arith::Add && either(Type::List) {
        Some("`+` joins two lists. To add one item, write `xs + [x]` or `push(xs, x)`.")
    } else if op == Arith::Multiply
        && either(Type::Float)
        && (either(Type::List) || either(Type::String))
    {
        Some("A repeat count is an integer. `/` always gives a float: write `div`.")
    } else if either(Type::String) && (left.is_number() || right.is_number()) {
        Some("`str(n)` turns a number into a string, and `int(s)` turns a string into one.")
    } else {
        None
    };
    Fault::error(message, &[0, 1]).maybe_hint(hint)
}
