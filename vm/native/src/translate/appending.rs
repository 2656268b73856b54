//! `+` on strings, where the second is short and the first has room for it.

use super::Translator;
use super::emit::Area;
use super::guards::field_offset;
use super::state::{Range, Slot, Type};
use super::strings::{LENGTH_BITS, is_text};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::Arith;
use toyc_vm::tier::{Header, Kind, Text, Value, WORD};

impl Translator<'_> {
    /// `None` unless `left + right` has been such a join.
    pub(super) fn append(&mut self, left: Slot, right: Slot, seen: &InstrProfile) -> Option<Slot> {
        let gives_short = seen.result.any(Seen::SHORT_TEXTS) && !seen.result.any(Seen::INTS);
        let extends_long = is_text(left, seen.operands[0])
            && left.likely(seen.operands[0]).any(Seen::OBJECT)
            && right.likely(seen.operands[1]).any(Seen::ASCII);
        (gives_short || extends_long).then_some(())?;

        let (x, y) = (self.tagged(left), self.tagged(right));
        let slowly = |this: &mut Self| this.arith_slowly(Arith::Add, x, y);
        let long = |this: &mut Self| {
            if !extends_long {
                return slowly(this);
            }
            let (is_not_object, is_not_ascii) = (this.is_not_object(x), this.is_not_ascii(y));
            let is_not_ascii = this.cursor.ins().uextend(I64, is_not_ascii);
            let is_other = this.cursor.ins().bor(is_not_object, is_not_ascii);
            this.either(is_other, false, slowly, |this| this.extend_long(left, y, slowly))
        };
        let joined = if gives_short { self.join_short(x, y, long) } else { long(self) };
        Some(Slot::Held(joined, Type::Any))
    }

    /// `left + right` for two short strings whose join is short too, and otherwise `slowly`.
    fn join_short(
        &mut self,
        left: ir::Value,
        right: ir::Value,
        slowly: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let added = self.cursor.ins().band_imm_u(right, LENGTH_BITS);
        let longer = self.cursor.ins().iadd(left, added);
        // Lengths that add up to more than seven carry into the top bit of the low byte.
        let tags = [longer, right]
            .map(|word| self.cursor.ins().bxor_imm_u(word, Value::SHORT_TEXT_TAG as i64));
        let either_tag = self.cursor.ins().bor(tags[0], tags[1]);
        let is_other = self.cursor.ins().band_imm_u(either_tag, 0xff ^ LENGTH_BITS);
        self.either(is_other, false, slowly, |this| {
            let length = this.cursor.ins().band_imm_u(left, LENGTH_BITS);
            let (shift, bytes) = (
                this.cursor.ins().ushr_imm_u(length, 1),
                this.cursor.ins().band_imm_s(right, !0xff),
            );
            let placed = this.cursor.ins().ishl(bytes, shift);
            this.cursor.ins().bor(longer, placed)
        })
    }

    /// Writes `tail` into the spare room of a long string's buffer, if that string ends there.
    fn extend_long(
        &mut self,
        text: Slot,
        tail: ir::Value,
        slowly: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let [buffer, bytes] = [Text::BUFFER, Text::BYTES].map(|field| self.text_field(text, field));
        let added = self.short_length(tail);
        let longer = self.cursor.ins().iadd(bytes, added);
        let used = self.load(Area::Fixed, buffer, field_offset(0));
        let fields = self.field_count(Area::Fixed, buffer);
        let size = self.cursor.ins().imul_imm_u(fields, WORD as i64);
        let room = self.cursor.ins().iadd_imm_s(size, -(Value::size(WORD).bits() as i64));
        let is_shared = self.cursor.ins().icmp(IntCC::NotEqual, used, bytes);
        let is_full = self.cursor.ins().icmp(IntCC::UnsignedGreaterThan, longer, room);
        let must_copy = self.cursor.ins().bor(is_shared, is_full);

        self.either(must_copy, false, slowly, |this| {
            let joined = this.allocate(1 + Text::FIELDS);
            let chars = this.text_field(text, Text::CHARS);
            let mut fields = [buffer; Text::FIELDS];
            fields[Text::BYTES] = longer;
            fields[Text::CHARS] = this.cursor.ins().iadd(chars, added);
            fields[Text::MEMO] = this.marks_of(text);
            this.initialise(Area::Fixed, joined, Header::new(Kind::Text, 0, Text::FIELDS), &fields);
            this.write_tail(buffer, [bytes, longer], tail);
            joined
        })
    }

    /// What a longer string in the same buffer keeps of the memo: anything but a hash.
    fn marks_of(&mut self, text: Slot) -> ir::Value {
        let text = self.tagged(text);
        let memo = self.load(Area::Fixed, text, field_offset(Text::MEMO));
        let (is_not_hash, nil) = (self.is_not_int(memo, Range::ALL), self.word(Value::NIL.bits()));
        self.cursor.ins().select(is_not_hash, memo, nil)
    }

    /// A long string has a whole word before its end. That word, moved along to take in the tail,
    /// is one store that stays within the buffer.
    fn write_tail(&mut self, buffer: ir::Value, [from, to]: [ir::Value; 2], tail: ir::Value) {
        let [old_end, new_end] = [from, to].map(|length| {
            let offset = self.cursor.ins().ushr_imm_u(length, 1);
            self.cursor.ins().iadd(buffer, offset)
        });
        let (last_word, flags) = (field_offset(1) - WORD as i32, self.unaligned_flags(Area::Fixed));
        let last = self.cursor.ins().load(I64, flags, old_end, last_word);
        let added = self.cursor.ins().isub(to, from);
        let bits = self.cursor.ins().ishl_imm_u(added, 2);
        let (kept, bytes) =
            (self.cursor.ins().ushr(last, bits), self.cursor.ins().ushr_imm_u(tail, 8));
        let placed = self.cursor.ins().rotr(bytes, bits);
        let word = self.cursor.ins().bor(kept, placed);
        self.cursor.ins().store(flags, word, new_end, last_word);
        self.store(Area::Fixed, to, buffer, field_offset(0));
    }
}
