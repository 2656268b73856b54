//! A toy value in one 64-bit word.
//!
//! | Low bits | Holds |
//! |---|---|
//! | `0` | an integer of 63 bits, shifted left, so that `+` and `<` work on the word as it is |
//! | `11` | a float, rotated so that two exponent bits become the tag |
//! | `001` | the address of a heap object |
//! | `1101` | a string of up to seven bytes |
//! | `0101` | `nil`, a boolean, a built-in, or "unset" |
//!
//! Each value has one form: an integer, float or string is on the heap only if it does not fit.

use toyc_bytecode::Builtin;

/// A value that refers to the heap is valid until the next collection, unless it is a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value(u64);

const BUILTIN: u8 = 0x35;

impl Value {
    pub const NIL: Value = Value(0x05);
    pub const FALSE: Value = Value(0x15);
    pub const TRUE: Value = Value(0x115);
    /// A variable that has not been assigned, or an argument that was not supplied.
    pub const UNSET: Value = Value(0x25);
    /// A word that is no value, for code that has only one word in which to say that it failed.
    pub const NONE: u64 = 0x45;
    /// Only ever in a record: the field holds the float in its second word.
    pub const RAW_FLOAT: Value = Value(0x55);

    pub const MIN_INT: i64 = i64::MIN >> 1;
    pub const MAX_INT: i64 = i64::MAX >> 1;
    pub const OBJECT_TAG: u64 = 0b001;
    pub const FLOAT_TAG: u64 = 0b11;
    /// Above it come three bits of length, a zero, and the bytes.
    pub const SHORT_TEXT_TAG: u64 = 0b1101;
    /// The tag's bits, and the top bit of each byte.
    pub const SHORT_ASCII_MASK: u64 = 0x8080_8080_8080_808f;

    /// Adding this to a float's bits sets the two exponent bits that become its tag, for zero,
    /// infinity, NaN and every magnitude from 2⁻¹²⁷ to 2¹²⁹ (Melançon, Feeley and Serrano's
    /// self-tagging).
    pub const FLOAT_BIAS: u64 = (1 << 59) + (Value::FLOAT_TAG << 60);
    pub const FLOAT_ROTATION: u32 = 4;

    /// # Safety
    /// `bits` must be a value's, and any object that it refers to must be alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    #[inline(always)]
    pub fn int(n: i64) -> Option<Value> {
        n.checked_mul(2).map(Value::from_doubled)
    }

    /// A length or an index, which always fits.
    #[inline(always)]
    pub fn size(n: usize) -> Value {
        Value((n as u64) << 1)
    }

    /// The integer that is half of the even number `doubled`.
    #[inline(always)]
    pub(crate) fn from_doubled(doubled: i64) -> Value {
        debug_assert!(doubled % 2 == 0);
        Value(doubled as u64)
    }

    /// Twice the integer that this value is.
    #[inline(always)]
    pub(crate) fn doubled(self) -> i64 {
        self.0 as i64
    }

    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.0 & 1 == 0
    }

    #[inline(always)]
    pub(crate) fn both_ints(self, other: Value) -> bool {
        (self.0 | other.0) & 1 == 0
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i64> {
        self.is_int().then_some(self.doubled() >> 1)
    }

    /// `None` for the rare float that has to go on the heap.
    #[inline(always)]
    pub fn float(x: f64) -> Option<Value> {
        let bits = x.to_bits().wrapping_add(Value::FLOAT_BIAS).rotate_left(Value::FLOAT_ROTATION);
        Value(bits).is_float().then_some(Value(bits))
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        self.0.wrapping_add(1) & Value::FLOAT_TAG == 0
    }

    #[inline(always)]
    pub(crate) fn both_floats(self, other: Value) -> bool {
        Value(self.0 & other.0).is_float()
    }

    /// The float that this value is, given that [`Value::is_float`].
    #[inline(always)]
    pub(crate) fn untag_float(self) -> f64 {
        f64::from_bits(self.0.rotate_right(Value::FLOAT_ROTATION).wrapping_sub(Value::FLOAT_BIAS))
    }

    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        self.is_float().then(|| self.untag_float())
    }

    #[inline(always)]
    pub fn bool(is: bool) -> Value {
        if is { Value::TRUE } else { Value::FALSE }
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self == Value::TRUE || self == Value::FALSE).then_some(self == Value::TRUE)
    }

    pub fn builtin(builtin: Builtin) -> Value {
        Value((builtin as u64) << 8 | u64::from(BUILTIN))
    }

    pub fn as_builtin(self) -> Option<Builtin> {
        (self.0 as u8 == BUILTIN).then(|| Builtin::ALL[(self.0 >> 8) as usize])
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.0.wrapping_sub(Value::OBJECT_TAG) & 0b111 == 0
    }

    #[inline(always)]
    pub(crate) fn any_is_object(values: &[Value]) -> bool {
        values.iter().fold(0, |any, value| any | value.0 & !(value.0 >> 1 | value.0 >> 2)) & 1 != 0
    }

    /// Whether it equals nothing but the very same word: `nil`, a boolean or a short string.
    #[inline(always)]
    pub fn is_atom(self) -> bool {
        self.0 & 0b111 == 0b101
    }

    #[inline(always)]
    pub fn is_short_ascii(self) -> bool {
        self.0 & Value::SHORT_ASCII_MASK == Value::SHORT_TEXT_TAG
    }

    #[inline]
    pub fn short_text(text: &str) -> Option<Value> {
        let (bytes, len) = (text.as_bytes(), text.len());
        // Reads that may overlap are quicker than a loop of unknown length.
        let at = |index: usize| u64::from(bytes[index]) << (8 * index);
        let word = match (bytes.first_chunk(), bytes.last_chunk()) {
            _ if len >= 8 => return None,
            (Some(&head), Some(&tail)) => {
                u64::from(u32::from_le_bytes(head))
                    | u64::from(u32::from_le_bytes(tail)) << (8 * (len - 4))
            }
            _ if len == 0 => 0,
            _ => at(0) | at(len / 2) | at(len - 1),
        };
        Some(Value::from_short_bytes(word, len))
    }

    #[inline(always)]
    pub fn ascii_character(byte: u8) -> Value {
        Value::from_short_bytes((byte & 0x7f).into(), 1)
    }

    /// An integer of up to seven digits as a string, which is put together in a register.
    #[inline(always)]
    pub(crate) fn short_digits(self) -> Option<Value> {
        let mut rest = u32::try_from(self.as_int()?).ok().filter(|&n| n < 10_000_000)?;
        let (mut bytes, mut len) = (0, 0);
        while len == 0 || rest > 0 {
            (bytes, len, rest) =
                (bytes << 8 | u64::from(b'0' + (rest % 10) as u8), len + 1, rest / 10);
        }
        Some(Value::from_short_bytes(bytes, len))
    }

    /// Two short strings joined, if that is short too.
    #[inline(always)]
    pub(crate) fn join_short(self, other: Value) -> Option<Value> {
        let (left, right) = (self.short_len()?, other.short_len()?);
        let bytes = self.short_bytes() | other.short_bytes() << (8 * left);
        (left + right < 8).then(|| Value::from_short_bytes(bytes, left + right))
    }

    /// The bytes go in memory order next to the tag, so that they can be borrowed as a `str`.
    #[inline(always)]
    fn from_short_bytes(bytes: u64, len: usize) -> Value {
        let placed = if cfg!(target_endian = "little") { bytes << 8 } else { bytes.swap_bytes() };
        Value(placed | (len as u64) << 4 | Value::SHORT_TEXT_TAG)
    }

    #[inline(always)]
    fn short_bytes(self) -> u64 {
        if cfg!(target_endian = "little") { self.0 >> 8 } else { (self.0 & !0xff).swap_bytes() }
    }

    #[inline(always)]
    fn short_len(self) -> Option<usize> {
        (self.0 & 0xf == Value::SHORT_TEXT_TAG).then_some((self.0 >> 4) as usize & 7)
    }

    /// For a short string, a number that sorts as it does: its bytes, and then its length.
    #[inline(always)]
    pub(crate) fn short_rank(self) -> Option<u64> {
        self.short_len().map(|len| self.short_bytes().swap_bytes() | len as u64)
    }

    /// A short string's length in characters.
    #[inline(always)]
    pub(crate) fn short_chars(self) -> Option<usize> {
        Some(self.short_len()? - continuing_bytes(self.short_bytes()))
    }

    #[inline]
    pub(crate) fn as_short_text(&self) -> Option<&str> {
        let len = self.short_len()?;
        let skip = usize::from(cfg!(target_endian = "little"));
        // SAFETY: `from_short_bytes` put the `len` bytes of a `str` at this place in the word.
        Some(unsafe {
            let bytes = std::ptr::from_ref(self).cast::<u8>().add(skip);
            str::from_utf8_unchecked(std::slice::from_raw_parts(bytes, len))
        })
    }
}

/// How many of these eight bytes of UTF-8 continue a character.
#[inline(always)]
pub(crate) fn continuing_bytes(bytes: u64) -> usize {
    const ONES: u64 = 0x0101_0101_0101_0101;
    ((bytes >> 7 & !(bytes >> 6) & ONES).wrapping_mul(ONES) >> 56) as usize
}
