//! The string operations that need no allocation.

use super::Translator;
use super::emit::Area;
use super::guards::{Int, field_offset};
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::profile::Seen;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};
use toyc_vm::tier::{Kind, Text, Value};

/// In a short string's low byte.
const LENGTH_BITS: i64 = 0x70;

impl Translator<'_> {
    pub(super) fn is_long_text(&self, slot: Slot, seen: Seen) -> bool {
        slot.likely(seen).class() == Some(Kind::Text as u32)
    }

    pub(super) fn text_length(&mut self, text: Slot) -> Int {
        let text = self.object(text, Kind::Text as u32);
        let range = Range { low: 0, high: Range::SMALL.high * 8 };
        Int { value: self.load(Area::Fixed, text, field_offset(Text::CHARS)), range }
    }

    /// `text[index]`, inline where every character is one byte.
    pub(super) fn character(&mut self, text: Slot, index: Slot) -> Slot {
        let (text, length) = (self.object(text, Kind::Text as u32), self.text_length(text));
        let index = self.int(index, Seen::ANYTHING).value;
        let is_outside =
            self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length.value);
        self.leave_if(is_outside);
        let bytes = self.load(Area::Fixed, text, field_offset(Text::BYTES));
        let is_wide = self.cursor.ins().icmp(IntCC::NotEqual, bytes, length.value);
        let wide = |this: &mut Self| this.helper(helpers::get_index as *const (), &[text, index]);
        let character = self.either(is_wide, false, wide, |this| this.ascii_character(text, index));
        Slot::Held(character, Type::Any)
    }

    fn ascii_character(&mut self, text: ir::Value, index: ir::Value) -> ir::Value {
        let buffer = self.load(Area::Fixed, text, field_offset(Text::BUFFER));
        let offset = self.cursor.ins().ushr_imm_u(index, 1);
        let (address, flags) = (self.cursor.ins().iadd(buffer, offset), self.flags(Area::Fixed));
        let byte = self.cursor.ins().uload8(I64, flags, address, field_offset(1));
        let placed = self.cursor.ins().ishl_imm_u(byte, 8);
        self.cursor.ins().bor_imm_u(placed, (1 << 4 | Value::SHORT_TEXT_TAG) as i64)
    }

    /// A round of `for … in` over what may be a string: the item, which is "unset" at the end,
    /// and the position after it.
    pub(super) fn next_character(
        &mut self,
        items: Slot,
        position: Slot,
        seen: Seen,
    ) -> (Slot, Slot) {
        let (word, at) = (self.tagged(items), self.int_within(position, Range::NATURAL).value);
        let done = self.new_block();
        let [item, next] = [(); 2].map(|()| self.cursor.func.dfg.append_block_param(done, I64));
        if self.is_long_text(items, seen) {
            let chars = self.text_length(items).value;
            let bytes = self.load(Area::Fixed, word, field_offset(Text::BYTES));
            let (is_ascii, none) =
                (self.cursor.ins().icmp(IntCC::Equal, bytes, chars), self.word(0));
            let end = self.cursor.ins().select(is_ascii, bytes, none);
            let (is_other, other) = (
                self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, at, end),
                self.cold_block(),
            );
            self.divert(is_other, other);
            let found = [self.ascii_character(word, at), self.cursor.ins().iadd_imm_s(at, 2)];
            self.cursor.ins().jump(done, &found.map(BlockArg::Value));
            self.cursor.goto_bottom(other);
        }
        let call = self.call_c(helpers::next_item as *const (), &[word, at], 1);
        let found = [self.cursor.func.dfg.first_result(call), self.answer()];
        self.cursor.ins().jump(done, &found.map(BlockArg::Value));
        self.cursor.goto_bottom(done);
        (Slot::Held(item, Type::Any), Slot::Held(next, Type::Int(Range::NATURAL)))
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
