//! Numbers in their three forms, and conversions among them and from text.

use super::types::wrong_type;
use crate::fault::{Fault, Outcome};
use crate::heap::MAX_INTEGER_BITS;
use crate::runtime::Runtime;
use crate::value::Value;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(super) enum Number<'a> {
    Small(i64),
    Big(&'a BigInt),
    Float(f64),
}

impl<'a> Number<'a> {
    #[inline]
    pub fn of(value: &'a Value) -> Option<Number<'a>> {
        let small = value.as_int().map(Number::Small);
        small
            .or_else(|| value.as_any_float().map(Number::Float))
            .or_else(|| value.as_big().map(Number::Big))
    }

    #[inline]
    pub fn integer(value: &'a Value) -> Option<Number<'a>> {
        Number::of(value).filter(|number| !matches!(number, Number::Float(_)))
    }

    pub fn is_negative(self) -> bool {
        if let Number::Big(n) = self { n.is_negative() } else { self.to_float() < 0.0 }
    }

    #[inline]
    pub fn to_float(self) -> f64 {
        match self {
            Number::Small(n) => n as f64,
            Number::Big(n) => n.to_f64().unwrap_or(f64::NAN),
            Number::Float(x) => x,
        }
    }

    #[inline]
    pub fn as_u128(self) -> Option<u128> {
        match self {
            Number::Small(n) => n.try_into().ok(),
            Number::Big(n) if n.bits() <= 128 => n.to_u128(),
            _ => None,
        }
    }

    /// The integer part.
    pub fn to_big(self) -> Cow<'a, BigInt> {
        match self {
            Number::Small(n) => Cow::Owned(n.into()),
            Number::Big(n) => Cow::Borrowed(n),
            Number::Float(x) => Cow::Owned(BigInt::from_f64(x).unwrap_or_default()),
        }
    }

    /// The nearest number that a length can be.
    pub fn clamp_to_size(self) -> usize {
        match self {
            Number::Small(n) => usize::try_from(n.max(0)).unwrap_or(usize::MAX),
            _ => self.to_float() as usize,
        }
    }
}

/// `a / b` as the nearest float, even where neither is in a float's range.
pub(super) fn ratio(a: &BigInt, b: &BigInt) -> f64 {
    // The quotient is scaled to about 66 bits, and its last bit records any remainder.
    let shift = 66 + b.bits() as i64 - a.bits() as i64;
    let numerator = a.magnitude() << shift.max(0);
    let (mut quotient, remainder) = numerator.div_rem(&(b.magnitude() << (-shift).max(0)));
    if !remainder.is_zero() {
        quotient.set_bit(0, true);
    }
    // Two steps, because the scale alone can be out of range.
    let scale = -shift.clamp(-2000, 2000) as i32;
    let size =
        quotient.to_f64().unwrap_or(f64::NAN) * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2);
    if a.is_negative() == b.is_negative() { size } else { -size }
}

impl Runtime {
    /// `int`, `floor` and `ceil`, which differ in how they round.
    pub(super) fn round(&mut self, name: &str, value: Value, round: fn(f64) -> f64) -> Outcome {
        match Number::of(&value) {
            Some(Number::Float(x)) if x.abs() < 1e18 => self.heap.new_int((round(x) as i64).into()),
            Some(whole @ Number::Float(x)) if x.is_finite() => {
                self.heap.new_big(whole.to_big().into_owned())
            }
            Some(Number::Float(_)) => {
                Err(Fault::error("only a finite number can become an integer", &[0]))
            }
            Some(_) => Ok(value),
            None => Err(wrong_type(&format!("the argument of `{name}`"), "a number", value, 0)),
        }
    }

    pub(super) fn parse_int(&mut self, text: &str) -> Outcome {
        let text = text.trim();
        if let Ok(small) = text.parse::<i64>() {
            return self.heap.new_int(small.into());
        }
        let digits = text.trim_prefix(['-', '+']);
        if !digits
            .split('_')
            .all(|group| !group.is_empty() && group.bytes().all(|it| it.is_ascii_digit()))
        {
            let hint = text.parse::<f64>().is_ok().then_some("To read a fraction, use `float`.");
            return Err(Fault::error("this text is not an integer", &[0]).maybe_hint(hint));
        }
        let digits: Vec<u8> =
            digits.bytes().filter(u8::is_ascii_digit).skip_while(|&it| it == b'0').collect();
        if digits.len() as f64 > MAX_INTEGER_BITS as f64 * std::f64::consts::LOG10_2 + 1.0 {
            return Err(Fault::integer_too_large());
        }
        let size = from_digits(&digits);
        self.heap.new_big(if text.starts_with('-') { -size } else { size })
    }

    pub(super) fn convert_to_float(&mut self, value: Value) -> Outcome {
        let x = match (Number::of(&value), value.as_text()) {
            (Some(number), _) => number.to_float(),
            (_, Some(text)) => {
                text.trim().parse().map_err(|_| Fault::error("this text is not a number", &[0]))?
            }
            _ => {
                return Err(wrong_type(
                    "the argument of `float`",
                    "a number or a string",
                    value,
                    0,
                ));
            }
        };
        self.heap.new_float(x)
    }
}

/// Splits long input in half, because the library's parser takes quadratic time.
fn from_digits(digits: &[u8]) -> BigInt {
    if digits.len() <= 4000 {
        return BigInt::parse_bytes(digits, 10).unwrap_or_default();
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    ((from_digits(high) * BigInt::from(5).pow(low.len() as u32)) << low.len()) + from_digits(low)
}
