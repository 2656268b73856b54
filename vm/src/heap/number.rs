//! The numbers that do not fit in a word.

use super::{Heap, Kind, Object, WORD};
use crate::fault::{Fault, Outcome};
use crate::value::Value;
use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;

/// About 2.5 million digits. An operation on integers cannot be interrupted, and at this size
/// the slowest takes a few seconds.
pub const MAX_INTEGER_BITS: u64 = 1 << 23;

const MAX_SPARE_BITS: u64 = 4096;
const MAX_SPARE: usize = 8192;

const _: () = assert!(align_of::<BigInt>() <= WORD);

impl Value {
    #[inline]
    pub fn as_big(&self) -> Option<&BigInt> {
        // SAFETY: an object of this kind holds a `BigInt`.
        self.as_kind(Kind::BigInt).map(|object| unsafe { &*object.slot(0).cast() })
    }

    /// A float, whether in the word or on the heap.
    #[inline]
    pub(crate) fn as_any_float(self) -> Option<f64> {
        let boxed = || self.as_kind(Kind::Float).map(|object| f64::from_bits(object.get(0).bits()));
        self.as_float().or_else(boxed)
    }
}

impl Heap {
    #[inline]
    pub fn new_float(&mut self, x: f64) -> Outcome {
        if let Some(value) = Value::float(x) {
            return Ok(value);
        }
        let object = self.allocate(Kind::Float, 0, 1)?;
        // SAFETY: the object has one raw field.
        unsafe { object.slot(0).cast::<f64>().write(x) };
        Ok(object.value())
    }

    #[inline]
    pub(crate) fn new_int(&mut self, n: i128) -> Outcome {
        match i64::try_from(n).ok().and_then(Value::int) {
            Some(value) => Ok(value),
            None => self.new_big(n.into()),
        }
    }

    #[inline]
    pub(crate) fn new_natural(&mut self, n: u128) -> Outcome {
        if n <= u64::MAX.into() {
            return self.new_int(n as i128);
        }
        let mut big = self.spare_integers.pop().unwrap_or_default();
        big.assign_from_slice(Sign::Plus, &[0, 32, 64, 96].map(|shift| (n >> shift) as u32));
        self.new_big(big)
    }

    /// A copy to work on in place. Allocating would take longer than the work on a short integer.
    #[inline]
    pub(crate) fn copy_of(&mut self, n: &BigInt) -> BigInt {
        let mut copy = self.spare_integers.pop().unwrap_or_default();
        copy.clone_from(n);
        copy
    }

    /// Frees an integer's digits, or keeps them for another.
    pub(super) fn discard(&mut self, dead: BigInt) {
        if (65..=MAX_SPARE_BITS).contains(&dead.bits()) && self.spare_integers.len() < MAX_SPARE {
            self.spare_integers.push(dead);
        }
    }

    pub(crate) fn new_big(&mut self, n: BigInt) -> Outcome {
        if let Some(value) = n.to_i64().and_then(Value::int) {
            return Ok(value);
        }
        if n.bits() > MAX_INTEGER_BITS && !self.allocating_permanently {
            return Err(Fault::integer_too_large());
        }
        let object = self.allocate(Kind::BigInt, 0, size_of::<BigInt>().div_ceil(WORD))?;
        // SAFETY: the object was sized and is aligned for it.
        unsafe { object.slot(0).cast::<BigInt>().write(n) };
        if !self.allocating_permanently {
            self.young_integers.push(object);
            self.charge(digit_bytes(object));
        }
        Ok(object.value())
    }
}

pub(super) fn digit_bytes(integer: Object) -> usize {
    integer.value().as_big().map_or(0, |big| big.iter_u64_digits().len() * WORD)
}

/// # Safety
/// `integer` must be a big integer that is never used again.
pub(super) unsafe fn take_digits(integer: Object) -> BigInt {
    // SAFETY: the caller's promise.
    unsafe { integer.slot(0).cast::<BigInt>().read() }
}
