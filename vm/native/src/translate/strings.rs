//! The string operations that need no allocation.

use super::Translator;
use super::emit::Area;
use super::guards::{Int, field_offset};
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::Reg;
use toyc_vm::tier::{Kind, Text, Value};

/// In a short string's low byte.
const LENGTH_BITS: i64 = 0x70;

impl Translator<'_> {
    pub(super) fn is_long_text(&self, slot: Slot, seen: Seen) -> bool {
        slot.likely(seen).class() == Some(Kind::Text as u32)
    }

    fn text_field(&mut self, text: Slot, index: usize) -> ir::Value {
        let text = self.object(text, Kind::Text as u32);
        let field = self.fixed_field(text, index);
        self.tagged(field)
    }

    pub(super) fn text_length(&mut self, text: Slot) -> Int {
        let range = Range { low: 0, high: Range::SMALL.high * 8 };
        Int { value: self.text_field(text, Text::CHARS), range }
    }

    /// Its bytes, and how many of them can be read as characters: all, or else none.
    pub(super) fn ascii_part(&mut self, text: Slot) -> (ir::Value, ir::Value) {
        let [buffer, bytes, chars] =
            [Text::BUFFER, Text::BYTES, Text::CHARS].map(|index| self.text_field(text, index));
        let (is_ascii, none) = (self.cursor.ins().icmp(IntCC::Equal, bytes, chars), self.word(0));
        (buffer, self.cursor.ins().select(is_ascii, bytes, none))
    }

    /// `text[index]`, inline where every character is one byte.
    pub(super) fn character(&mut self, text: Slot, index: Slot) -> Slot {
        let (buffer, end) = self.ascii_part(text);
        let (text, index) = (self.tagged(text), self.int(index, Seen::ANYTHING).value);
        let is_other = self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, end);
        let other = |this: &mut Self| this.helper(helpers::get_index as *const (), &[text, index]);
        let character =
            self.either(is_other, true, other, |this| this.ascii_character(buffer, index));
        Slot::Held(character, Type::Any)
    }

    fn ascii_character(&mut self, buffer: ir::Value, index: ir::Value) -> ir::Value {
        let offset = self.cursor.ins().ushr_imm_u(index, 1);
        let (address, flags) = (self.cursor.ins().iadd(buffer, offset), self.flags(Area::Fixed));
        let byte = self.cursor.ins().uload8(I64, flags, address, field_offset(1));
        let placed = self.cursor.ins().ishl_imm_u(byte, 8);
        self.cursor.ins().bor_imm_u(placed, (1 << 4 | Value::SHORT_TEXT_TAG) as i64)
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
        if self.is_long_text(items, seen) {
            let (buffer, end) = self.ascii_part(items);
            let is_other = self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, at, end);
            let other = self.fork(is_other);
            let (item, next) =
                (self.ascii_character(buffer, at), self.cursor.ins().iadd_imm_s(at, 2));
            self.set(index, natural(next));
            self.set(dst, Slot::Held(item, Type::Any));
            self.goto(self.body().pc + 1);
            self.take_up(other);
        }
        let items = self.tagged(items);
        let call = self.call_c(helpers::next_item as *const (), &[items, at], 1);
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

    /// `left + right` for two short strings whose join is short too, and otherwise `slowly`.
    pub(super) fn join_short(
        &mut self,
        left: ir::Value,
        right: ir::Value,
        slowly: impl FnOnce(&mut Self) -> ir::Value,
    ) -> Slot {
        let added = self.cursor.ins().band_imm_u(right, LENGTH_BITS);
        let longer = self.cursor.ins().iadd(left, added);
        // Lengths that add up to more than seven carry into the top bit of the low byte.
        let tags = [longer, right]
            .map(|word| self.cursor.ins().bxor_imm_u(word, Value::SHORT_TEXT_TAG as i64));
        let either_tag = self.cursor.ins().bor(tags[0], tags[1]);
        let is_other = self.cursor.ins().band_imm_u(either_tag, 0xff ^ LENGTH_BITS);
        let joined = self.either(is_other, false, slowly, |this| {
            let length = this.cursor.ins().band_imm_u(left, LENGTH_BITS);
            let (shift, bytes) = (
                this.cursor.ins().ushr_imm_u(length, 1),
                this.cursor.ins().band_imm_s(right, !0xff),
            );
            let placed = this.cursor.ins().ishl(bytes, shift);
            this.cursor.ins().bor(longer, placed)
        });
        Slot::Held(joined, Type::Any)
    }
}
