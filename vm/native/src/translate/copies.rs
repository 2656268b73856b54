//! Slices and joins. A recursion that takes a list apart makes mostly short lists, and those take
//! less time to copy here than to ask the VM for.

use super::Translator;
use super::emit::Area;
use super::guards::{HEADER_OFFSET, Int, field_offset};
use super::memory::LIST;
use super::state::{Range, Slot, Type};
use super::strings::is_text;
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, BlockArg, InstBuilder};
use toyc_bytecode::Arith;
use toyc_vm::tier::{Header, Kind, List, Value, WORD};

/// The VM copies a longer list faster.
const MAX_COPIED: usize = 12;

/// Some of the items of a new list.
pub enum Part {
    /// From an item's address, for a tagged count.
    Stored { start: ir::Value, count: ir::Value },
    /// Those of a list that is never made, as in `[x] + xs`.
    Given(Vec<Slot>),
}

fn is_omitted(bound: Slot) -> bool {
    bound == Slot::word(Value::UNSET)
}

/// Whether a slice's bounds are likely to be left out, or integers from 0 up.
pub fn are_plain(bounds: [Slot; 2], seen: &InstrProfile) -> bool {
    bounds.into_iter().zip(&seen.operands[1..]).all(|(bound, &seen)| {
        is_omitted(bound) || bound.likely(seen).only(Seen::SMALL | Seen::LARGE)
    })
}

impl Translator<'_> {
    pub(super) fn slice(&mut self, [container, from, to]: [Slot; 3], seen: &InstrProfile) -> Slot {
        let are_plain = are_plain([from, to], seen);
        if are_plain && is_text(container, seen.operands[0]) {
            self.slice_text(container, [from, to], seen.operands[0])
        } else if are_plain && self.is_list(container, seen.operands[0]) {
            self.slice_list(container, [from, to])
        } else {
            Slot::Held(self.slice_slowly(container, [from, to]), Type::Any)
        }
    }

    pub(super) fn slice_slowly(&mut self, container: Slot, [from, to]: [Slot; 2]) -> ir::Value {
        let args = [container, from, to].map(|slot| self.tagged(slot));
        self.helper(helpers::slice as *const (), &args)
    }

    /// A slice's bounds, in order and within `length`.
    pub(super) fn clamp(&mut self, [from, to]: [Slot; 2], length: ir::Value) -> [ir::Value; 2] {
        let mut at_most = |bound: Slot, end: ir::Value| {
            let bound = self.int_within(bound, Range::NATURAL).value;
            self.cursor.ins().umin(bound, end)
        };
        let to = if is_omitted(to) { length } else { at_most(to, length) };
        [if is_omitted(from) { self.word(0) } else { at_most(from, to) }, to]
    }

    fn slice_list(&mut self, container: Slot, bounds: [Slot; 2]) -> Slot {
        let part = self.items_within(container, bounds);
        self.list_of(&[part], |this| this.slice_slowly(container, bounds))
    }

    pub(super) fn items_within(&mut self, container: Slot, bounds: [Slot; 2]) -> Part {
        let list = self.object(container, LIST);
        let length = self.length(list).value;
        let [from, to] = self.clamp(bounds, length);
        let start = self.item_address(list, Int { value: from, range: Range::SMALL });
        Part::Stored { start, count: self.cursor.ins().isub(to, from) }
    }

    pub(super) fn join_lists(&mut self, left: Slot, right: Slot) -> Slot {
        let parts = [left, right].map(|slot| {
            self.unmade_items(slot).map(Part::Given).unwrap_or_else(|| {
                let list = self.object(slot, LIST);
                Part::Stored { start: self.items(list), count: self.length(list).value }
            })
        });
        self.list_of(&parts, |this| {
            let [left, right] = [left, right].map(|slot| match this.unmade_items(slot) {
                Some(items) => this.make_list(&items),
                None => this.tagged(slot),
            });
            this.arith_slowly(Arith::Add, left, right)
        })
    }

    pub(super) fn list_of(
        &mut self,
        parts: &[Part],
        slowly: impl FnOnce(&mut Self) -> ir::Value,
    ) -> Slot {
        let length = parts.iter().fold(self.word(0), |sum, part| {
            let count = self.count_of(part);
            self.cursor.ins().iadd(sum, count)
        });
        let is_long =
            self.test(IntCC::UnsignedGreaterThan, length, Value::size(MAX_COPIED).bits() as i64);
        let list = self.either(is_long, false, slowly, |this| this.short_list_of(parts, length));
        // Neither changes anything, but what is known would have to outlast the VM's call.
        self.forget_everything();
        Slot::Held(list, Type::Object(LIST))
    }

    fn short_list_of(&mut self, parts: &[Part], length: ir::Value) -> ir::Value {
        let item_bytes = self.bytes_of(length);
        let bytes = self.cursor.ins().iadd_imm_s(item_bytes, (List::words(0) * WORD) as i64);
        let list = self.allocate_bytes(bytes);
        let array = self.place_list(list, length);
        let fields = self.cursor.ins().ishl_imm_u(length, i64::from(Header::FIELDS_SHIFT) - 1);
        let empty = Header::new(Kind::Array, 0, 0).bits();
        let header = self.cursor.ins().bor_imm_u(fields, empty as i64);
        self.store(Area::Lists, header, array, HEADER_OFFSET);

        let mut next = array;
        for part in parts {
            let count = self.count_of(part);
            let bytes = self.bytes_of(count);
            match part {
                Part::Stored { start, .. } => self.copy_items(*start, next, bytes),
                Part::Given(items) => {
                    for (index, &item) in items.iter().enumerate() {
                        let word = self.tagged(item);
                        self.store(Area::Items, word, next, field_offset(index));
                    }
                }
            }
            next = self.cursor.ins().iadd(next, bytes);
        }
        list
    }

    fn count_of(&mut self, part: &Part) -> ir::Value {
        match part {
            Part::Stored { count, .. } => *count,
            Part::Given(items) => self.word(Value::size(items.len()).bits()),
        }
    }

    /// The room that a tagged count of items takes.
    fn bytes_of(&mut self, count: ir::Value) -> ir::Value {
        self.cursor.ins().imul_imm_u(count, WORD as i64 / 2)
    }

    fn copy_items(&mut self, from: ir::Value, to: ir::Value, bytes: ir::Value) {
        let (round, after) = (self.new_block(), self.new_block());
        let start = self.word(0);
        self.cursor.ins().brif(bytes, round, &[BlockArg::Value(start)], after, &[]);
        self.cursor.goto_bottom(round);
        let done = self.cursor.func.dfg.append_block_param(round, I64);
        let [from, to] = [from, to].map(|base| self.cursor.ins().iadd(base, done));
        let item = self.load(Area::Items, from, field_offset(0));
        self.store(Area::Items, item, to, field_offset(0));
        let done = self.cursor.ins().iadd_imm_s(done, WORD as i64);
        let has_more = self.cursor.ins().icmp(IntCC::UnsignedLessThan, done, bytes);
        self.cursor.ins().brif(has_more, round, &[BlockArg::Value(done)], after, &[]);
        self.cursor.goto_bottom(after);
    }
}
