//! Maps. `key in m`, `m[key]` and `m[key] <= …` in a row share one search.

use super::Translator;
use super::compare::Test;
use super::emit::Area;
use super::guards::field_offset;
use super::known::Place;
use super::state::{Slot, Type};
use crate::helpers;
use crate::seen::Seen;
use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC, types::I32};
use toyc_vm::tier::{Kind, Map, WORD};

impl Translator<'_> {
    pub(super) fn is_map(&self, slot: Slot, seen: Seen) -> bool {
        slot.likely(seen).class() == Some(Kind::Map as u32)
    }

    /// The address of the key's value, or zero.
    fn search(&mut self, map: Slot, key: Slot, seen: Seen) -> ir::Value {
        let map = self.object(map, Kind::Map as u32);
        let found = self.recall(Place::Search(map, key.into()), |this| {
            Slot::Held(this.search_afresh(map, key, seen), Type::Any)
        });
        self.tagged(found)
    }

    fn search_afresh(&mut self, map: ir::Value, key: Slot, seen: Seen) -> ir::Value {
        let likely = self.current(key).likely(seen);
        if likely.only(Seen::INTS) {
            let word = self.int(key, Seen::ANYTHING).value;
            let hash = self.cursor.ins().sshr_imm_u(word, 1);
            return self.try_first_bucket(map, word, hash);
        }
        if likely.only(Seen::ASCII) {
            let word = self.short_ascii(key);
            return self.search_for_short(map, word);
        }
        let word = self.tagged(key);
        let slowly = |this: &mut Self| this.helper(helpers::find as *const (), &[map, word]);
        if !likely.only_with(Seen::ASCII, Kind::Text) || !likely.any(Seen::ASCII) {
            return slowly(self);
        }
        let is_other = self.is_not_ascii(word);
        self.either(is_other, false, slowly, |this| this.search_for_short(map, word))
    }

    fn search_for_short(&mut self, map: ir::Value, text: ir::Value) -> ir::Value {
        let spread = self.word(Map::SPREAD);
        let (high, low) =
            (self.cursor.ins().umulhi(text, spread), self.cursor.ins().imul(text, spread));
        let middle = self.cursor.ins().ushr_imm_u(low, 32);
        let hash = self.cursor.ins().bxor(high, middle);
        self.try_first_bucket(map, text, hash)
    }

    /// Most searches end at their first bucket. The VM does the others.
    fn try_first_bucket(&mut self, map: ir::Value, key: ir::Value, hash: ir::Value) -> ir::Value {
        let [table, mask] =
            [Map::TABLE, Map::MASK].map(|field| self.load(Area::Lists, map, field_offset(field)));
        let mask = self.cursor.ins().ushr_imm_u(mask, 1);
        let bucket = self.cursor.ins().band(hash, mask);
        let offset = self.cursor.ins().ishl_imm_u(bucket, 2);
        let (address, flags) = (self.cursor.ins().iadd(table, offset), self.flags(Area::Lists));
        let content = self.cursor.ins().uload32(flags, address, field_offset(0));

        let further = |this: &mut Self| {
            let call = this.call_c(helpers::find as *const (), &[map, key], 1);
            this.cursor.func.dfg.first_result(call)
        };
        let at_entry = |this: &mut Self| {
            // The bucket counts entries from one, so it leads to the end of its own.
            let number = this.cursor.ins().band(content, mask);
            let offset = this.cursor.ins().imul_imm_u(number, 2 * WORD as i64);
            let entries = this.load(Area::Lists, map, field_offset(Map::ENTRIES));
            let end = this.cursor.ins().iadd(entries, offset);
            let [key_at, value_at] = [2, 1].map(|back| field_offset(0) - back * WORD as i32);
            let found = this.load(Area::Lists, end, key_at);
            let differs = this.cursor.ins().icmp(IntCC::NotEqual, found, key);
            let value = |this: &mut Self| this.cursor.ins().iadd_imm_s(end, i64::from(value_at));
            this.either(differs, true, further, value)
        };
        let occupied = |this: &mut Self| {
            let unlike = this.cursor.ins().bxor(content, hash);
            let [unlike, mask] = [unlike, mask].map(|it| this.cursor.ins().ireduce(I32, it));
            let hashes_differ = this.cursor.ins().icmp(IntCC::UnsignedGreaterThan, unlike, mask);
            this.either(hashes_differ, true, further, at_entry)
        };
        self.either(content, false, occupied, |this| this.word(0))
    }

    pub(super) fn has_key(&mut self, map: Slot, key: Slot, seen: Seen) -> Test {
        Test::Words(IntCC::NotEqual, self.search(map, key, seen), self.word(0))
    }

    pub(super) fn map_get(&mut self, map: Slot, key: Slot, seen: Seen) -> Slot {
        let found = self.search(map, key, seen);
        let is_missing = self.test(IntCC::Equal, found, 0);
        self.leave_if(is_missing);
        Slot::Held(self.load(Area::Items, found, 0), Type::Any)
    }

    /// `container[index] <= src`, for anything but a list.
    pub(super) fn map_set(&mut self, container: Slot, index: Slot, src: Slot, seen: Seen) {
        let insert = |this: &mut Self| {
            let args = [container, index, src].map(|slot| this.tagged(slot));
            this.helper(helpers::set_index as *const (), &args)
        };
        let map = self.tagged(container);
        let Some(Slot::Held(found, _)) = self.known(Place::Search(map, index.into())) else {
            insert(self);
            return;
        };
        let is_missing = self.test(IntCC::Equal, found, 0);
        self.either(is_missing, false, insert, |this| {
            this.write(Area::Items, found, 0, src, seen);
            found
        });
        self.forget_everything();
    }
}
