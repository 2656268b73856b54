//! The fields of records. Floats stay raw in those that have a second word for them.

use super::Translator;
use super::emit::Area;
use super::guards::{HEADER_OFFSET, field_offset};
use super::known::Place;
use super::state::{Slot, Type};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::{FieldId, Instr};
use toyc_vm::tier::{Header, Kind, Layout, Value};

/// Where one class of records keeps a field.
#[derive(Clone, Copy)]
pub struct Field {
    class: u32,
    index: usize,
    raw_offset: Option<i32>,
}

impl Field {
    pub fn of(layout: Layout, index: usize, fields: usize) -> Field {
        Field {
            class: layout.header(fields).class(),
            index,
            raw_offset: layout.raw_index(index, fields).map(field_offset),
        }
    }

    pub fn keeps_raw(self, slot: Slot) -> bool {
        self.raw_offset.is_some() && slot.ty() == Type::Float
    }
}

impl<'a> Translator<'a> {
    pub(super) fn get_field(
        &mut self,
        instr: &'a Instr,
        record: Slot,
        id: FieldId,
        seen: &InstrProfile,
    ) -> Slot {
        let is_length = self.world.program.fields[id] == "length";
        if record.likely(seen.operands[0]).any(Seen::MANY) && !is_length {
            return self.field_of_any_shape(instr, record, id);
        }
        let Some(fields) = self.likely_fields(record, id, seen.operands[0]) else {
            if self.is_list(record, seen.operands[0]) && is_length {
                let list = self.object(record, Kind::List as u32);
                return self.length(list).slot();
            }
            return self.apply(instr);
        };
        if let Some(value) = self.part_of(record, fields[0].index) {
            return value;
        }
        let is_float =
            seen.result.only(Seen::FLOATS) && fields.iter().all(|it| it.raw_offset.is_some());
        let place = Place::Field(self.tagged(record), id);
        self.recall(place, |this| {
            let load = if is_float { Self::load_float } else { Self::load_field };
            let value = this.by_class(record, &fields, &load);
            Slot::Held(value, if is_float { Type::Float } else { Type::Any })
        })
    }

    /// Where records of many shapes have been seen, a table says where each has the field.
    fn field_of_any_shape(&mut self, instr: &'a Instr, record: Slot, id: FieldId) -> Slot {
        let word = self.tagged(record);
        self.recall(Place::Field(word, id), |this| {
            let class = this.class_of(word);
            let class = this.cursor.ins().uextend(I64, class);
            // Any other kind of object gets a number past the end of the table.
            let id_bits = this.cursor.ins().iadd_imm_s(class, -(Kind::Record as i64));
            let shape = this.cursor.ins().rotr_imm_u(id_bits, i64::from(Header::ID_SHIFT));
            let places = this.world.places_of(id);
            let last = this.word(places.len() as u64 - 1);
            let shape = this.cursor.ins().umin(shape, last);
            let entry =
                this.cursor.ins().iadd_imm_s(shape, places.as_ptr().expose_provenance() as i64);
            let flags = this.flags(Area::Fixed);
            let place = this.cursor.ins().uload8(I64, flags, entry, 0);
            let is_other = this.test(IntCC::Equal, place, 0);
            let slowly = |this: &mut Self| {
                let value = this.apply(instr);
                this.tagged(value)
            };
            let value = this.either(is_other, true, slowly, |this| {
                let offset = this.cursor.ins().ishl_imm_u(place, 3);
                let address = this.cursor.ins().iadd(word, offset);
                this.load(Area::Fields, address, HEADER_OFFSET)
            });
            Slot::Held(value, Type::Any)
        })
    }

    pub(super) fn set_field(
        &mut self,
        instr: &'a Instr,
        record: Slot,
        id: FieldId,
        mut src: Slot,
        seen: &InstrProfile,
    ) {
        let Some(fields) = self.likely_fields(record, id, seen.operands[0]) else {
            self.apply(instr);
            return;
        };
        let likely = src.likely(seen.operands[1]);
        if likely.only(Seen::FLOATS) && fields.iter().all(|it| it.raw_offset.is_some()) {
            src = Slot::Held(self.float(src, likely), Type::Float);
        }
        self.by_class(record, &fields, &|this, record, field| {
            if field.keeps_raw(src) {
                this.store_float(record, field, src);
            } else {
                this.write(Area::Fields, record, field_offset(field.index), src, seen.operands[1]);
            }
            record
        });
        let place = Place::Field(self.tagged(record), id);
        self.stored(place, src);
    }

    /// Where the field is in each class that the record is likely to have.
    fn likely_fields(&self, record: Slot, id: FieldId, seen: Seen) -> Option<Vec<Field>> {
        let find = |class: u32| {
            let layout = Layout::of_class(class)?;
            let names = &self.world.program.shapes[layout.shape];
            Some(Field::of(layout, names.iter().position(|&it| it == id)?, names.len()))
        };
        let fields: Option<Vec<Field>> = record.likely(seen).classes().map(find).collect();
        fields.filter(|fields| !fields.is_empty())
    }

    /// Does `access` with whichever of `fields` is the record's, and leaves if none is.
    fn by_class(
        &mut self,
        record: Slot,
        fields: &[Field],
        access: &dyn Fn(&mut Self, ir::Value, Field) -> ir::Value,
    ) -> ir::Value {
        let (first, others) = (fields[0], &fields[1..]);
        if others.is_empty() {
            let record = self.object(record, first.class);
            return access(self, record, first);
        }
        let word = self.tagged(record);
        let class = self.class_of(word);
        let differs = self.cursor.ins().icmp_imm_u(IntCC::NotEqual, class, i64::from(first.class));
        let other = |this: &mut Self| this.by_class(record, others, access);
        self.either(differs, false, other, |this| access(this, word, first))
    }

    /// The field as an ordinary value.
    fn load_field(&mut self, record: ir::Value, field: Field) -> ir::Value {
        let word = self.load(Area::Fields, record, field_offset(field.index));
        if field.raw_offset.is_none() {
            return word;
        }
        let is_raw = self.test(IntCC::Equal, word, Value::RAW_FLOAT.bits() as i64);
        let tag = |this: &mut Self| {
            let float = this.load_raw(record, field);
            this.tagged(Slot::Held(float, Type::Float))
        };
        self.either(is_raw, false, tag, |_| word)
    }

    /// The field as a float. One that the interpreter has stored is made raw for next time.
    fn load_float(&mut self, record: ir::Value, field: Field) -> ir::Value {
        let word = self.load(Area::Fields, record, field_offset(field.index));
        let is_tagged = self.test(IntCC::NotEqual, word, Value::RAW_FLOAT.bits() as i64);
        self.rarely(is_tagged, |this| this.store_float(record, field, Slot::Held(word, Type::Any)));
        self.load_raw(record, field)
    }

    fn load_raw(&mut self, record: ir::Value, field: Field) -> ir::Value {
        let flags = self.flags(Area::Fields);
        self.cursor.ins().load(F64, flags, record, field.raw_offset.expect("it has a second word"))
    }

    /// It may leave, but only before it has changed anything.
    pub(super) fn store_float(&mut self, record: ir::Value, field: Field, float: Slot) {
        let float = self.float(float, Seen::kinds(Seen::FLOATS));
        let mark = self.word(Value::RAW_FLOAT.bits());
        self.store(Area::Fields, float, record, field.raw_offset.expect("it has a second word"));
        self.store(Area::Fields, mark, record, field_offset(field.index));
    }
}
