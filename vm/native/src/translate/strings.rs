//! The string operations that need no allocation. A string is short, and lies in its word, or
//! long. Code is made only for the forms that have been seen.

use super::Translator;
use super::compare::Test;
use super::emit::Area;
use super::guards::{Int, field_offset};
use super::known::Place;
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::{Builtin, Comparison, Constant, Reg};
use toyc_vm::tier::{Kind, Text, Value};

/// In a short string's low byte.
pub const LENGTH_BITS: i64 = 0x70;

/// Whether the slot is likely to be a long string, or a short one of ASCII.
pub fn is_text(slot: Slot, seen: Seen) -> bool {
    slot.likely(seen).only_with(Seen::ASCII, Kind::Text)
}

impl Translator<'_> {
    /// Does `short` or `long` to a slot that [`is_text`]. Neither may change anything.
    fn by_form(
        &mut self,
        (text, seen): (Slot, Seen),
        short: impl FnOnce(&mut Self, ir::Value) -> ir::Value,
        long: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let short = |this: &mut Self| {
            let word = this.short_ascii(text);
            short(this, word)
        };
        match self.current(text).likely(seen) {
            likely if !likely.any(Seen::OBJECT) => short(self),
            likely if !likely.any(Seen::ASCII) => long(self),
            _ => {
                let word = self.tagged(text);
                let is_not_object = self.is_not_object(word);
                self.either(is_not_object, false, short, long)
            }
        }
    }

    /// As a tagged integer.
    pub(super) fn short_length(&mut self, word: ir::Value) -> ir::Value {
        let bits = self.cursor.ins().band_imm_u(word, LENGTH_BITS);
        self.cursor.ins().ushr_imm_u(bits, 3)
    }

    /// The bytes of a short string from a tagged index on.
    fn short_bytes_from(&mut self, word: ir::Value, index: ir::Value) -> ir::Value {
        let (bytes, shift) =
            (self.cursor.ins().ushr_imm_u(word, 8), self.cursor.ins().ishl_imm_u(index, 2));
        self.cursor.ins().ushr(bytes, shift)
    }

    pub(super) fn text_field(&mut self, text: Slot, index: usize) -> ir::Value {
        let text = self.object(text, Kind::Text as u32);
        let field = self.fixed_field(text, index);
        self.tagged(field)
    }

    pub(super) fn text_length(&mut self, text: Slot, seen: Seen) -> Int {
        let long = |this: &mut Self| this.text_field(text, Text::CHARS);
        let range = Range { low: 0, high: Range::SMALL.high * 8 };
        let length = self.recall(Place::Chars(text.into()), |this| {
            Slot::Held(this.by_form((text, seen), Self::short_length, long), Type::Int(range))
        });
        self.int(length, Seen::ANYTHING)
    }

    /// Its bytes, and how many of them can be read as characters: all, or else none.
    pub(super) fn ascii_part(&mut self, text: Slot) -> (ir::Value, ir::Value) {
        let [buffer, bytes, chars] =
            [Text::BUFFER, Text::BYTES, Text::CHARS].map(|index| self.text_field(text, index));
        let (is_ascii, none) = (self.cursor.ins().icmp(IntCC::Equal, bytes, chars), self.word(0));
        (buffer, self.cursor.ins().select(is_ascii, bytes, none))
    }

    /// `text[index]`, inline where every character is one byte.
    pub(super) fn character(&mut self, text: Slot, index: Slot, seen: &InstrProfile) -> Slot {
        let ty = if seen.result.only(Seen::ASCII) { Type::Ascii } else { Type::Any };
        let index = self.int(index, Seen::ANYTHING).value;
        let short = |this: &mut Self, word: ir::Value| {
            let end = this.short_length(word);
            let is_outside = this.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, end);
            this.leave_if(is_outside);
            this.short_character(word, index)
        };
        let long = |this: &mut Self| {
            let (buffer, end) = this.ascii_part(text);
            let is_other = this.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, end);
            let other = |this: &mut Self| {
                let text = this.tagged(text);
                let found = this.helper(helpers::get_index as *const (), &[text, index]);
                let found = this.ensure(Slot::Held(found, Type::Any), ty, seen.result);
                this.tagged(found)
            };
            this.either(is_other, true, other, |this| this.long_character(buffer, index))
        };
        Slot::Held(self.by_form((text, seen.operands[0]), short, long), ty)
    }

    fn short_character(&mut self, word: ir::Value, index: ir::Value) -> ir::Value {
        let bytes = self.short_bytes_from(word, index);
        let byte = self.cursor.ins().band_imm_u(bytes, 0xff);
        self.character_of(byte)
    }

    fn long_character(&mut self, buffer: ir::Value, index: ir::Value) -> ir::Value {
        let offset = self.cursor.ins().ushr_imm_u(index, 1);
        let (address, flags) = (self.cursor.ins().iadd(buffer, offset), self.flags(Area::Fixed));
        let byte = self.cursor.ins().uload8(I64, flags, address, field_offset(1));
        self.character_of(byte)
    }

    fn character_of(&mut self, byte: ir::Value) -> ir::Value {
        let placed = self.cursor.ins().ishl_imm_u(byte, 8);
        self.cursor.ins().bor_imm_u(placed, Value::ascii_character(0).bits() as i64)
    }

    /// How many characters after `first` the word is, or a huge number if it is no single one.
    fn distance_from(&mut self, first: u8, word: ir::Value) -> ir::Value {
        let above =
            self.cursor.ins().iadd_imm_s(word, -(Value::ascii_character(first).bits() as i64));
        self.cursor.ins().rotr_imm_u(above, 8)
    }

    /// `text[from:to]` for a slot that [`is_text`], inline for a short string.
    pub(super) fn slice_text(&mut self, text: Slot, bounds: [Slot; 2], seen: Seen) -> Slot {
        let short = |this: &mut Self, word: ir::Value| {
            let length = this.short_length(word);
            let [from, to] = this.clamp(bounds, length);
            this.short_part(word, from, to)
        };
        let is_short = self.current(text).likely(seen).only(Seen::ASCII);
        let part = self.by_form((text, seen), short, |this| {
            this.object(text, Kind::Text as u32);
            this.slice_slowly(text, bounds)
        });
        Slot::Held(part, if is_short { Type::Ascii } else { Type::Any })
    }

    fn short_part(&mut self, word: ir::Value, from: ir::Value, to: ir::Value) -> ir::Value {
        let (bytes, length) = (self.short_bytes_from(word, from), self.cursor.ins().isub(to, from));
        let (ones, bits) = (self.word(u64::MAX), self.cursor.ins().ishl_imm_u(length, 2));
        let beyond = self.cursor.ins().ishl(ones, bits);
        let kept = self.cursor.ins().band_not(bytes, beyond);
        let (placed, length) =
            (self.cursor.ins().ishl_imm_u(kept, 8), self.cursor.ins().ishl_imm_u(length, 3));
        let untagged = self.cursor.ins().bor(placed, length);
        self.cursor.ins().bor_imm_u(untagged, Value::SHORT_TEXT_TAG as i64)
    }

    /// `int(text)`, inline for a single digit.
    pub(super) fn read_integer(&mut self, text: Slot) -> Slot {
        let word = self.tagged(text);
        let digit = self.distance_from(b'0', word);
        let is_other = self.test(IntCC::UnsignedGreaterThan, digit, 9);
        let other = |this: &mut Self| {
            let result = this.call_builtin(Builtin::Int, &[text]);
            this.tagged(result)
        };
        let doubled = |this: &mut Self| this.cursor.ins().ishl_imm_u(digit, 1);
        Slot::Held(self.either(is_other, false, other, doubled), Type::Any)
    }

    /// `str(n)`, inline for a single digit.
    pub(super) fn write_integer(&mut self, n: Slot) -> Slot {
        let word = self.int(n, Seen::ANYTHING).value;
        let is_other = self.test(IntCC::UnsignedGreaterThan, word, Value::size(9).bits() as i64);
        let other = |this: &mut Self| {
            let result = this.call_builtin(Builtin::Str, &[n]);
            this.tagged(result)
        };
        let digit = |this: &mut Self| {
            let digit = this.cursor.ins().ushr_imm_u(word, 1);
            let byte = this.cursor.ins().iadd_imm_s(digit, i64::from(b'0'));
            this.character_of(byte)
        };
        Slot::Held(self.either(is_other, false, other, digit), Type::Any)
    }

    /// `c in "aeiou"`, as a test of one bit. `None` unless the container is such a constant.
    pub(super) fn is_among_characters(
        &mut self,
        container: Slot,
        item: Slot,
        seen: Seen,
    ) -> Option<Test> {
        let Slot::Constant(bits, _) = container else { return None };
        let (id, _) = self.world.constants.iter().find(|(_, constant)| constant.0 == bits)?;
        let Constant::Str(text) = &self.world.program.constants[id] else { return None };
        item.likely(seen).only(Seen::ASCII).then_some(())?;
        let set = text.bytes().filter(u8::is_ascii).fold(0u128, |set, byte| set | 1 << byte);

        let word = self.tagged(item);
        let code = self.distance_from(0, word);
        let is_other = self.test(IntCC::UnsignedGreaterThan, code, 127);
        let other = |this: &mut Self| {
            let container = this.tagged(container);
            let test = this.compare_slowly(Comparison::In, word, container);
            this.condition(test)
        };
        let holds = self.either(is_other, false, other, |this| {
            let (low, high) = (this.word(set as u64), this.word((set >> 64) as u64));
            let is_high = this.test(IntCC::UnsignedGreaterThan, code, 63);
            let half = this.cursor.ins().select(is_high, high, low);
            let shifted = this.cursor.ins().ushr(half, code);
            let bit = this.cursor.ins().band_imm_u(shifted, 1);
            this.test(IntCC::NotEqual, bit, 0)
        });
        Some(self.is_set(holds))
    }

    /// `left = right`, for long strings and atoms. Most strings that are equal are the same
    /// object, and most others differ in their first eight bytes.
    pub(super) fn same_text(&mut self, left: Slot, right: Slot) -> Test {
        let (x, y) = (self.tagged(left), self.tagged(right));
        // Once the first is known to be no number, any other value may be the second.
        let [(first, word), (second, other)] =
            if right.ty() == Type::Any { [(left, x), (right, y)] } else { [(right, y), (left, x)] };
        let as_words = |this: &mut Self| this.cursor.ins().icmp(IntCC::Equal, x, y);
        let slowly = |this: &mut Self| {
            let test = this.compare_slowly(Comparison::Equal, x, y);
            this.condition(test)
        };
        let by_content = |this: &mut Self| {
            let [a, b] = [first, second].map(|text| {
                let buffer = this.text_field(text, Text::BUFFER);
                this.load(Area::Fixed, buffer, field_offset(1))
            });
            let start_alike = this.cursor.ins().icmp(IntCC::Equal, a, b);
            this.either(start_alike, false, slowly, |this| this.cursor.ins().iconst(I8, 0))
        };
        let long = |this: &mut Self| {
            this.object(first, Kind::Text as u32);
            let is_not_object = this.is_not_object(other);
            this.either(is_not_object, false, as_words, |this| {
                let differ = this.cursor.ins().icmp(IntCC::NotEqual, x, y);
                this.either(differ, false, by_content, as_words)
            })
        };
        let holds = if first.ty() == Type::Object(Kind::Text as u32) {
            long(self)
        } else {
            let is_not_atom = self.is_not_atom(word);
            self.either(is_not_atom, false, long, as_words)
        };
        self.is_set(holds)
    }

    /// A round of `for … in` over what may be a string.
    pub(super) fn next_character(
        &mut self,
        dst: Reg,
        items: Reg,
        index: Reg,
        exit: usize,
        seen: Seen,
    ) {
        let (items, at) = (self.get(items), self.int_within(self.get(index), Range::NATURAL).value);
        let natural = |value: ir::Value| Slot::Held(value, Type::Int(Range::NATURAL));
        let go_on = |this: &mut Self, item: ir::Value| {
            let next = this.cursor.ins().iadd_imm_s(at, 2);
            this.set(index, natural(next));
            this.set(dst, Slot::Held(item, Type::Ascii));
            this.goto(this.body().pc + 1);
        };
        let (likely, word) = (items.likely(seen), self.tagged(items));
        if is_text(items, seen) && likely.any(Seen::ASCII) {
            let long = likely.any(Seen::OBJECT).then(|| {
                let is_not_object = self.is_not_object(word);
                let is_object = self.test(IntCC::Equal, is_not_object, 0);
                self.fork(is_object)
            });
            self.short_ascii(items);
            let end = self.short_length(word);
            self.branch(Test::Words(IntCC::UnsignedGreaterThanOrEqual, at, end), true, exit);
            let item = self.short_character(word, at);
            go_on(self, item);
            let Some(long) = long else { return };
            self.take_up(long);
        }
        if is_text(items, seen) {
            let (buffer, end) = self.ascii_part(items);
            let is_other = self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, at, end);
            let other = self.fork(is_other);
            let item = self.long_character(buffer, at);
            go_on(self, item);
            self.take_up(other);
            let bytes = self.text_field(items, Text::BYTES);
            self.branch(Test::Words(IntCC::UnsignedGreaterThanOrEqual, at, bytes), true, exit);
        }
        let call = self.call_c(helpers::next_item as *const (), &[word, at], 1);
        let (item, next) =
            (Slot::Held(self.cursor.func.dfg.first_result(call), Type::Any), self.answer());
        self.set(index, natural(next));
        let is_over = self.is_word(item, Value::UNSET);
        self.branch(is_over, true, exit);
        self.set(dst, item);
    }

    /// A number that sorts as the slot does, which has to be a short string.
    pub(super) fn short_rank(&mut self, text: Slot) -> ir::Value {
        let word = self.tagged(text);
        let tag = self.cursor.ins().band_imm_u(word, 0xff ^ LENGTH_BITS);
        let is_other = self.test(IntCC::NotEqual, tag, Value::SHORT_TEXT_TAG as i64);
        self.leave_if(is_other);
        let length_last = self.cursor.ins().rotr_imm_u(word, 8);
        self.cursor.ins().bswap(length_last)
    }
}
