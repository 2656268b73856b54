//! The string operations that need no allocation.

use super::Translator;
use super::emit::Area;
use super::guards::{Int, field_offset};
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::profile::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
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
        let character = self.either(is_wide, false, wide, |this| {
            let buffer = this.load(Area::Fixed, text, field_offset(Text::BUFFER));
            let offset = this.cursor.ins().ushr_imm_u(index, 1);
            let (address, flags) =
                (this.cursor.ins().iadd(buffer, offset), this.flags(Area::Fixed));
            let byte = this.cursor.ins().uload8(I64, flags, address, field_offset(1));
            let placed = this.cursor.ins().ishl_imm_u(byte, 8);
            this.cursor.ins().bor_imm_u(placed, (1 << 4 | Value::SHORT_TEXT_TAG) as i64)
        });
        Slot::Held(character, Type::Any)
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
