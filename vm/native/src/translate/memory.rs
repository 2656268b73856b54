//! Globals, lists, records, closures and cells: reading, writing and allocating them.

use super::Translator;
use super::emit::Area;
use super::guards::{HEADER_OFFSET, Int, field_offset};
use super::known::Place;
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::profile::{InstrProfile, Seen};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::{FieldId, GlobalId, Instr, ShapeId};
use toyc_vm::tier::{Header, Heap, Kind, List, Value, WORD};

const LIST: u32 = Kind::List as u32;

impl<'a> Translator<'a> {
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

    /// An address from which the item is at `field_offset(0)`.
    pub(super) fn item_address(&mut self, list: ir::Value, index: Int) -> ir::Value {
        let items = self.items(list);
        let offset = self.cursor.ins().ishl_imm_u(index.value, 2);
        self.cursor.ins().iadd(items, offset)
    }

    /// As `item_address`, leaving unless the index is in range.
    fn checked_item_address(&mut self, list: ir::Value, index: Slot) -> ir::Value {
        let is_checked = self.known(Place::Item(list, index.into())).is_some();
        let index = self.int(index, Seen::ANYTHING);
        if is_checked {
            return self.item_address(list, index);
        }
        let length = self.length(list);
        // A negative index compares as a huge one.
        let is_outside =
            self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index.value, length.value);
        self.leave_if(is_outside);
        let range = index.range.meet(Range { high: Range::SMALL.high - 1, ..Range::SMALL });
        if !range.is_empty() {
            self.learn(index.value, Int { range, ..index }.slot());
        }
        self.item_address(list, index)
    }

    pub(super) fn get_index(&mut self, container: Slot, index: Slot, seen: &InstrProfile) -> Slot {
        let item = if self.is_list(container, seen.operands[0]) {
            let list = self.object(container, LIST);
            return self.recall(Place::Item(list, index.into()), |this| {
                let address = this.checked_item_address(list, index);
                Slot::Held(this.load(Area::Items, address, field_offset(0)), Type::Any)
            });
        } else if self.is_map(container, seen.operands[0]) {
            return self.map_get(container, index);
        } else if self.is_long_text(container, seen.operands[0]) {
            return self.character(container, index);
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

    /// The classes that the record is likely to have, each with the field's place in it.
    fn places(&self, record: Slot, field: FieldId, seen: Seen) -> Option<Vec<(u32, usize)>> {
        let likely = record.likely(seen);
        let place = |class: u32| {
            let shape = (class as u8 == Kind::Record as u8)
                .then(|| ShapeId::from_u32(class >> Header::ID_SHIFT))?;
            Some((class, self.world.program.shapes[shape].iter().position(|&it| it == field)?))
        };
        likely.classes().map(place).collect::<Option<Vec<_>>>().filter(|places| !places.is_empty())
    }

    /// An address from which the field is at `field_offset(0)`, for a record of any of `places`.
    fn field_address(&mut self, record: Slot, places: &[(u32, usize)]) -> ir::Value {
        let ((class, index), others) = (places[0], &places[1..]);
        let in_first = |this: &mut Self| {
            let object = this.object(record, class);
            this.cursor.ins().iadd_imm_s(object, (WORD * index) as i64)
        };
        if others.is_empty() {
            return in_first(self);
        }
        let word = self.tagged(record);
        let found = self.class_of(word);
        let differs = self.cursor.ins().icmp_imm_u(IntCC::NotEqual, found, i64::from(class));
        let here = |this: &mut Self| this.cursor.ins().iadd_imm_s(word, (WORD * index) as i64);
        self.either(differs, false, |this| this.field_address(record, others), here)
    }

    pub(super) fn get_field(
        &mut self,
        instr: &'a Instr,
        record: Slot,
        field: FieldId,
        seen: &InstrProfile,
    ) -> Slot {
        if let Some(places) = self.places(record, field, seen.operands[0]) {
            let place = Place::Field(self.tagged(record), field);
            self.recall(place, |this| {
                let address = this.field_address(record, &places);
                Slot::Held(this.load(Area::Fields, address, field_offset(0)), Type::Any)
            })
        } else if self.is_list(record, seen.operands[0])
            && self.world.program.fields[field] == "length"
        {
            let list = self.object(record, LIST);
            self.length(list).slot()
        } else {
            self.apply(instr)
        }
    }

    pub(super) fn set_field(
        &mut self,
        instr: &'a Instr,
        record: Slot,
        field: FieldId,
        src: Slot,
        seen: &InstrProfile,
    ) {
        if let Some(places) = self.places(record, field, seen.operands[0]) {
            let address = self.field_address(record, &places);
            self.write(Area::Fields, address, field_offset(0), src, seen.operands[1]);
            let place = Place::Field(self.tagged(record), field);
            self.stored(place, src);
        } else {
            self.apply(instr);
        }
    }

    pub(super) fn get_cell(&mut self, cell: Slot) -> Slot {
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
        let closure = self.tagged(closure);
        self.recall(Place::Capture(closure, index.into()), |this| {
            Slot::Held(this.load(Area::Fixed, closure, field_offset(index.into())), Type::Any)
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
        let (value, may_be_young) = match src {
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
        if may_be_young {
            let is_young = self.is_in_nursery(value, IntCC::UnsignedLessThan);
            self.rarely(is_young, |this| {
                let slot = this.cursor.ins().iadd_imm_s(base, i64::from(offset));
                let is_old = this.is_in_nursery(slot, IntCC::UnsignedGreaterThanOrEqual);
                this.rarely(is_old, |this| {
                    this.rare_helper(helpers::write as *const (), slot, value)
                });
            });
        }
        self.store(area, value, base, offset);
        self.forget_exit();
    }

    /// Compares how far into the nursery an address is with the nursery's size.
    fn is_in_nursery(&mut self, address: ir::Value, condition: IntCC) -> ir::Value {
        let offset = self
            .cursor
            .ins()
            .iadd_imm_s(address, (self.world.addresses.nursery as i64).wrapping_neg());
        self.test(condition, offset, Heap::NURSERY_BYTES as i64)
    }

    /// Takes `words` from the nursery, and gives the tagged address of an object placed there.
    fn allocate(&mut self, words: usize) -> ir::Value {
        let heap = self.world.addresses.heap;
        let start = self.load_at(Area::Context, heap + Heap::TOP_OFFSET);
        let end = self.cursor.ins().iadd_imm_s(start, (words * WORD) as i64);
        let is_full = |this: &mut Self| {
            let limit = this.load_at(Area::Context, heap + Heap::LIMIT_OFFSET);
            this.cursor.ins().icmp(IntCC::UnsignedGreaterThan, end, limit)
        };
        let condition = is_full(self);
        self.rarely(condition, |this| {
            let bytes = this.word((words * WORD) as u64);
            this.rare_helper(helpers::refill as *const (), bytes, bytes);
            let condition = is_full(this);
            this.leave_if(condition);
        });
        self.store_at(Area::Context, end, heap + Heap::TOP_OFFSET);
        self.cursor.ins().iadd_imm_s(start, Value::OBJECT_TAG as i64)
    }

    fn initialise(&mut self, area: Area, object: ir::Value, header: Header, fields: &[ir::Value]) {
        let header = self.word(header.bits());
        self.store(Area::Fixed, header, object, HEADER_OFFSET);
        fields
            .iter()
            .enumerate()
            .for_each(|(index, &value)| self.store(area, value, object, field_offset(index)));
    }

    /// A record, a closure or a cell, of the instruction's operands.
    pub(super) fn new_object(&mut self, instr: &'a Instr, kind: Kind, id: u32) -> Slot {
        let operands = self.operands(instr);
        if operands.len() > 64 {
            return self.apply(instr);
        }
        let fields: Vec<ir::Value> = operands.iter().map(|&slot| self.tagged(slot)).collect();
        let (object, header) =
            (self.allocate(1 + fields.len()), Header::new(kind, id, fields.len()));
        self.initialise(
            if kind == Kind::Function { Area::Fixed } else { Area::Fields },
            object,
            header,
            &fields,
        );
        for (index, slot) in operands.into_iter().enumerate() {
            let place = match *instr {
                Instr::NewRecord { shape, .. } => {
                    Place::Field(object, self.world.program.shapes[shape][index])
                }
                Instr::NewCell { .. } => Place::Cell(object),
                _ => Place::Capture(object, index),
            };
            self.remember(place, slot);
        }
        Slot::Held(object, Type::Object(header.class()))
    }

    pub(super) fn new_list(&mut self, items: &[Slot]) -> Slot {
        let len = items.len();
        let mut items: Vec<ir::Value> = items.iter().map(|&slot| self.tagged(slot)).collect();
        items.resize(List::literal_capacity(len), self.word(0));
        let list = self.allocate(List::words(len));
        let array = self.cursor.ins().iadd_imm_s(list, (WORD * (1 + List::FIELDS)) as i64);
        let mut fields = [array; List::FIELDS];
        fields[List::LENGTH] = self.word(Value::size(len).bits());
        self.initialise(Area::Lists, list, Header::new(Kind::List, 0, List::FIELDS), &fields);
        self.initialise(Area::Items, array, Header::new(Kind::Array, 0, items.len()), &items);
        Slot::Held(list, Type::Object(LIST))
    }
}
