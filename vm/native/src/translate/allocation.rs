//! Making objects in the nursery.

use super::emit::Area;
use super::guards::{HEADER_OFFSET, field_offset};
use super::known::Place;
use super::memory::LIST;
use super::records::Field;
use super::state::{Slot, Type};
use super::{Strategy, Translator};
use crate::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::{Instr, ShapeId};
use toyc_vm::tier::{Header, Heap, Kind, Layout, List, Value, WORD};

/// A larger object is left to the VM.
pub const MAX_FIELDS: usize = 64;

impl<'a> Translator<'a> {
    /// Takes `words` from the nursery, and gives the tagged address of an object placed there.
    pub(super) fn allocate(&mut self, words: usize) -> ir::Value {
        let bytes = self.word((words * WORD) as u64);
        self.allocate_bytes(bytes)
    }

    pub(super) fn allocate_bytes(&mut self, bytes: ir::Value) -> ir::Value {
        let heap = self.world.addresses.heap;
        let start = self.load_at(Area::Context, heap + Heap::TOP_OFFSET);
        let end = self.cursor.ins().iadd(start, bytes);
        let is_full = |this: &mut Self| {
            let limit = this.load_at(Area::Context, heap + Heap::LIMIT_OFFSET);
            this.cursor.ins().icmp(IntCC::UnsignedGreaterThan, end, limit)
        };
        let condition = is_full(self);
        self.rarely(condition, |this| {
            this.rare_helper(helpers::refill as *const (), bytes, bytes);
            let condition = is_full(this);
            this.leave_if(condition);
        });
        self.state().has_allocated = true;
        self.store_at(Area::Context, end, heap + Heap::TOP_OFFSET);
        self.cursor.ins().iadd_imm_s(start, Value::OBJECT_TAG as i64)
    }

    pub(super) fn initialise(
        &mut self,
        area: Area,
        object: ir::Value,
        header: Header,
        fields: &[ir::Value],
    ) {
        let (is_array, header) = (header.kind() == Kind::Array, self.word(header.bits()));
        self.store(if is_array { Area::Lists } else { Area::Fixed }, header, object, HEADER_OFFSET);
        fields
            .iter()
            .enumerate()
            .for_each(|(index, &value)| self.store(area, value, object, field_offset(index)));
    }

    /// `None` until a record of the shape has been seen.
    pub(super) fn layout(&self, shape: ShapeId) -> Option<Layout> {
        match self.request.strategy {
            Strategy::Plain => Some(Layout::suiting(shape, &[])),
            _ => self.request.profile.layout(shape),
        }
    }

    pub(super) fn new_record(&mut self, instr: &'a Instr, shape: ShapeId) -> Slot {
        let operands = self.operands(instr);
        let layout = self.layout(shape).filter(|_| operands.len() <= MAX_FIELDS);
        let Some(layout) = layout else { return self.apply(instr) };
        let header = layout.header(operands.len());
        if let Some(unmade) = self.unmade(header.class(), &operands) {
            return unmade;
        }
        let fields = (0..operands.len()).map(|index| Field::of(layout, index, operands.len()));
        let words: Vec<ir::Value> = (fields.clone().zip(&operands))
            .map(|(field, &slot)| {
                self.tagged(if field.keeps_raw(slot) { Slot::word(Value::RAW_FLOAT) } else { slot })
            })
            .collect();
        let record = self.allocate(1 + header.fields());
        self.initialise(Area::Fields, record, header, &words);
        for ((field, &slot), &id) in fields.zip(&operands).zip(&self.world.program.shapes[shape]) {
            if field.keeps_raw(slot) {
                self.store_float(record, field, slot);
            }
            self.remember(Place::Field(record, id), slot);
        }
        Slot::Held(record, Type::Object(header.class()))
    }

    /// A closure or a cell, of the instruction's operands.
    pub(super) fn new_object(&mut self, instr: &'a Instr, kind: Kind, id: u32) -> Slot {
        let operands = self.operands(instr);
        if operands.len() > MAX_FIELDS {
            return self.apply(instr);
        }
        let header = Header::new(kind, id, operands.len());
        if let Some(unmade) = self.unmade(header.class(), &operands) {
            return unmade;
        }
        let fields: Vec<ir::Value> = operands.iter().map(|&slot| self.tagged(slot)).collect();
        let object = self.allocate(1 + fields.len());
        let is_cell = kind == Kind::Cell;
        self.initialise(if is_cell { Area::Fields } else { Area::Fixed }, object, header, &fields);
        for (index, slot) in operands.into_iter().enumerate() {
            let place = if is_cell { Place::Cell(object) } else { Place::Fixed(object, index) };
            self.remember(place, slot);
        }
        Slot::Held(object, Type::Object(header.class()))
    }

    pub(super) fn new_list(&mut self, items: &[Slot]) -> Slot {
        // An empty list is there to be pushed to, or else compared with.
        let next = self.body().function.code.get(self.body().pc + 1);
        let is_compared = matches!(next, Some(Instr::Compare { .. } | Instr::JumpCompare { .. }));
        if (!items.is_empty() || is_compared)
            && let Some(unmade) = self.unmade(LIST, items)
        {
            return unmade;
        }
        Slot::Held(self.make_list(items), Type::Object(LIST))
    }

    pub(super) fn make_list(&mut self, items: &[Slot]) -> ir::Value {
        let mut words: Vec<ir::Value> = items.iter().map(|&slot| self.tagged(slot)).collect();
        words.resize(List::literal_capacity(items.len()), self.word(0));
        let list = self.allocate(List::words(words.len()));
        let length = self.word(Value::size(items.len()).bits());
        let array = self.place_list(list, length);
        self.initialise(Area::Items, array, Header::new(Kind::Array, 0, words.len()), &words);
        list
    }

    /// Writes all of a new list but its array, and gives that array, which comes right after it.
    pub(super) fn place_list(&mut self, list: ir::Value, length: ir::Value) -> ir::Value {
        let array = self.cursor.ins().iadd_imm_s(list, (WORD * (1 + List::FIELDS)) as i64);
        let mut fields = [array; List::FIELDS];
        fields[List::LENGTH] = length;
        self.initialise(Area::Lists, list, Header::new(Kind::List, 0, List::FIELDS), &fields);
        array
    }
}
