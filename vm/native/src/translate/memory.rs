//! Reading and writing globals, lists, closures and cells.

use super::Translator;
use super::emit::Area;
use super::guards::{HEADER_OFFSET, Int, field_offset};
use super::known::Place;
use super::state::{Range, Slot, Type};
use super::strings::is_text;
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::GlobalId;
use toyc_vm::tier::{Header, Heap, Kind, List, Value, WORD};

pub const LIST: u32 = Kind::List as u32;

/// A value that is ready to go in an object.
#[derive(Clone, Copy)]
pub struct Storable {
    pub word: ir::Value,
    pub may_be_young: bool,
}

impl Translator<'_> {
    fn global_address(&self, global: GlobalId) -> usize {
        self.world.addresses.globals + WORD * global.as_u32() as usize
    }

    pub(super) fn get_global(&mut self, global: GlobalId, seen: &InstrProfile) -> Slot {
        let fixed = seen.detail.filter(|_| self.world.is_fixed(global));
        if let Some(bits) = fixed.filter(|_| !seen.result.any(Seen::OBJECT | Seen::HEAP_FLOAT)) {
            return Slot::Constant(bits, seen.result);
        }
        self.recall(Place::Global(global), |this| this.load_global(global, seen, fixed.is_some()))
    }

    fn load_global(&mut self, global: GlobalId, seen: &InstrProfile, is_fixed: bool) -> Slot {
        let value = self.load_at(Area::Globals, self.global_address(global));
        // A global that has been read is never unset again.
        if seen.detail.is_none() {
            let is_unset = self.is_word(Slot::Held(value, Type::Any), Value::UNSET);
            self.require(is_unset, false);
        }
        Slot::Held(value, seen.result.class().filter(|_| is_fixed).map_or(Type::Any, Type::Object))
    }

    pub(super) fn set_global(&mut self, global: GlobalId, src: Slot) {
        let value = self.tagged(src);
        self.store_at(Area::Globals, value, self.global_address(global));
        self.stored(Place::Global(global), src);
    }

    pub(super) fn is_list(&self, slot: Slot, seen: Seen) -> bool {
        slot.likely(seen).class() == Some(LIST)
    }

    pub(super) fn length(&mut self, list: ir::Value) -> Int {
        let length = self.recall(Place::Length(list), |this| {
            Slot::Held(
                this.load(Area::Lists, list, field_offset(List::LENGTH)),
                Type::Int(Range::SMALL),
            )
        });
        self.int(length, Seen::ANYTHING)
    }

    pub(super) fn items(&mut self, list: ir::Value) -> ir::Value {
        let items = self.recall(Place::Items(list), |this| {
            Slot::Held(this.load(Area::Lists, list, field_offset(List::ITEMS)), Type::Any)
        });
        self.tagged(items)
    }

    /// As a tagged integer.
    pub(super) fn field_count(&mut self, area: Area, object: ir::Value) -> ir::Value {
        let header = self.load(area, object, HEADER_OFFSET);
        let fields = self.cursor.ins().ushr_imm_u(header, i64::from(Header::FIELDS_SHIFT) - 1);
        self.cursor.ins().band_imm_u(fields, Value::size(Header::MAX_FIELDS).bits() as i64)
    }

    /// An address from which the item is at `field_offset(0)`.
    pub(super) fn item_address(&mut self, list: ir::Value, index: Int) -> ir::Value {
        let items = self.items(list);
        let offset = self.cursor.ins().ishl_imm_u(index.value, 2);
        self.cursor.ins().iadd(items, offset)
    }

    /// Leaves unless the index is in range.
    pub(super) fn check_index(&mut self, list: ir::Value, index: Slot) -> Int {
        let place = Place::InRange(list, index.into());
        let index = self.int(index, Seen::ANYTHING);
        if self.known(place).is_none() && !self.body().hoisted.in_range.contains(&self.body().pc) {
            let length = self.length(list).value;
            // A negative index compares as a huge one.
            let is_outside =
                self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index.value, length);
            self.leave_if(is_outside);
            self.remember(place, Slot::word(Value::TRUE));
        }
        let range = index.range.meet(Range { high: Range::SMALL.high - 1, ..Range::SMALL });
        if !range.is_empty() {
            self.learn(index.value, Int { range, ..index }.slot());
        }
        index
    }

    pub(super) fn checked_item_address(&mut self, list: ir::Value, index: Slot) -> ir::Value {
        let index = self.check_index(list, index);
        self.item_address(list, index)
    }

    pub(super) fn get_index(&mut self, container: Slot, index: Slot, seen: &InstrProfile) -> Slot {
        let item = if self.is_list(container, seen.operands[0]) {
            let at = if let Type::Int(range) = index.ty() { range.constant() } else { None };
            if let Some(item) = at.and_then(|at| self.part_of(container, at.try_into().ok()?)) {
                return item;
            }
            let list = self.object(container, LIST);
            return self.recall(Place::Item(list, index.into()), |this| {
                let address = this.checked_item_address(list, index);
                Slot::Held(this.load(Area::Items, address, field_offset(0)), Type::Any)
            });
        } else if self.is_map(container, seen.operands[0]) {
            return self.map_get(container, index, seen.operands[1]);
        } else if is_text(container, seen.operands[0]) {
            return self.character(container, index, seen);
        } else {
            let args = [container, index].map(|slot| self.tagged(slot));
            self.helper(helpers::get_index as *const (), &args)
        };
        Slot::Held(item, Type::Any)
    }

    pub(super) fn set_index(
        &mut self,
        container: Slot,
        index: Slot,
        src: Slot,
        seen: &InstrProfile,
    ) {
        if self.is_list(container, seen.operands[0]) {
            let list = self.object(container, LIST);
            let address = self.checked_item_address(list, index);
            self.write(Area::Items, address, field_offset(0), src, seen.operands[2]);
            self.stored(Place::Item(list, index.into()), src);
        } else {
            self.map_set(container, index, src, seen.operands[2]);
        }
    }

    pub(super) fn get_cell(&mut self, cell: Slot) -> Slot {
        if let Some(value) = self.part_of(cell, 0) {
            return value;
        }
        let cell = self.object(cell, Kind::Cell as u32);
        self.recall(Place::Cell(cell), |this| {
            Slot::Held(this.load(Area::Fields, cell, field_offset(0)), Type::Any)
        })
    }

    pub(super) fn set_cell(&mut self, cell: Slot, src: Slot, seen: Seen) {
        let cell = self.object(cell, Kind::Cell as u32);
        self.write(Area::Fields, cell, field_offset(0), src, seen);
        self.stored(Place::Cell(cell), src);
    }

    pub(super) fn capture(&mut self, closure: Slot, index: u16) -> Slot {
        if let Some(value) = self.part_of(closure, index.into()) {
            return value;
        }
        let closure = self.tagged(closure);
        self.fixed_field(closure, index.into())
    }

    pub(super) fn fixed_field(&mut self, object: ir::Value, index: usize) -> Slot {
        self.recall(Place::Fixed(object, index), |this| {
            Slot::Held(this.load(Area::Fixed, object, field_offset(index)), Type::Any)
        })
    }

    /// Stores into an object, behind the write barrier. It may leave, but only before the store.
    pub(super) fn write(
        &mut self,
        area: Area,
        base: ir::Value,
        offset: i32,
        src: Slot,
        seen: Seen,
    ) {
        let value = self.storable(src, seen);
        self.put(area, base, offset, value);
    }

    /// It may leave, if that is cheaper than the write barrier.
    pub(super) fn storable(&mut self, src: Slot, seen: Seen) -> Storable {
        let (word, may_be_young) = match src {
            Slot::Held(float, Type::Float) if !seen.any(Seen::HEAP_FLOAT) => {
                let (word, does_not_fit) = self.tag_float(float);
                self.leave_if(does_not_fit);
                (word, false)
            }
            Slot::Held(_, Type::Any) if seen.only(Seen::INTS) => {
                (self.int_within(src, Range::ALL).value, false)
            }
            _ => (self.tagged(src), src.may_be_young()),
        };
        Storable { word, may_be_young }
    }

    /// It never leaves.
    pub(super) fn put(&mut self, area: Area, base: ir::Value, offset: i32, value: Storable) {
        if value.may_be_young {
            let is_young = self.is_in_nursery(value.word, IntCC::UnsignedLessThan);
            self.rarely(is_young, |this| {
                let slot = this.cursor.ins().iadd_imm_s(base, i64::from(offset));
                let is_old = this.is_in_nursery(slot, IntCC::UnsignedGreaterThanOrEqual);
                this.rarely(is_old, |this| this.remember_slot(area, slot, value.word));
            });
        }
        self.store(area, value.word, base, offset);
        self.forget_exit();
    }

    /// The write barrier's work for an old slot that is about to be given a young value.
    fn remember_slot(&mut self, area: Area, slot: ir::Value, value: ir::Value) {
        let [next, end] = Heap::REMEMBERED_OFFSETS.map(|it| self.world.addresses.heap + it);
        let (entry, end, old) = (
            self.load_at(Area::Context, next),
            self.load_at(Area::Context, end),
            self.load(area, slot, 0),
        );
        let is_full = self.cursor.ins().icmp(IntCC::Equal, entry, end);
        let may_be_there = self.is_in_nursery(old, IntCC::UnsignedLessThan);
        let is_unusual = self.cursor.ins().bor(is_full, may_be_there);
        let by_helper = |this: &mut Self| {
            this.rare_helper(helpers::write as *const (), slot, value);
            slot
        };
        self.either(is_unusual, true, by_helper, |this| {
            this.store(Area::Context, slot, entry, 0);
            let after = this.cursor.ins().iadd_imm_s(entry, WORD as i64);
            this.store_at(Area::Context, after, next);
            slot
        });
    }

    /// Compares how far into the nursery an address is with the nursery's size.
    fn is_in_nursery(&mut self, address: ir::Value, condition: IntCC) -> ir::Value {
        let offset = self
            .cursor
            .ins()
            .iadd_imm_s(address, (self.world.addresses.nursery as i64).wrapping_neg());
        self.test(condition, offset, Heap::NURSERY_BYTES as i64)
    }
}
