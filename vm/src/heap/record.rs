//! Records: a header that names a shape, and one word for each field.
//!
//! A field that looked like a float in the first record of its shape has a second word, after all
//! the fields. Native code keeps a float's own bits there, which saves tagging it at each access,
//! and marks the field [`Value::RAW_FLOAT`]. The field can still hold any value in the usual way,
//! so a record never changes its class.

use super::{Header, Heap, Kind, Object};
use crate::fault::Outcome;
use crate::value::Value;
use toyc_bytecode::ShapeId;

#[derive(Clone, Copy)]
pub(crate) struct Record(Object);

/// Where a class of records keeps its fields. All of it is spelt out in the class.
#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub shape: ShapeId,
    /// A bit for each field that has a second word.
    floats: u32,
}

/// What a field holds.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    Value(Value),
    Float(f64),
}

impl Layout {
    /// A `FloatRecord`'s id is this many bits of shape, and as many of `floats`.
    const HALF: u32 = 12;

    /// The layout for a shape whose first record holds `values`.
    pub fn suiting(shape: ShapeId, values: &[Value]) -> Layout {
        let is_float = |value: &Value| value.as_any_float().is_some();
        let is_worth_it = shape.as_u32() >> Layout::HALF == 0
            && values.len() <= 64
            && values.iter().any(is_float);
        // Among floats, a 0 is usually one that has not started to move.
        let may_be_float = |value: &Value| is_float(value) || *value == Value::size(0);
        let floats = (0..Layout::HALF).zip(values).filter(|it| is_worth_it && may_be_float(it.1));
        Layout { shape, floats: floats.map(|(index, _)| 1 << index).sum() }
    }

    /// `None` unless it is a class of records.
    #[inline(always)]
    pub fn of_class(class: u32) -> Option<Layout> {
        let id = class >> Header::ID_SHIFT;
        let (shape, floats) = match class as u8 {
            kind if kind == Kind::Record as u8 => (id, 0),
            kind if kind == Kind::FloatRecord as u8 => {
                (id % (1 << Layout::HALF), id >> Layout::HALF)
            }
            _ => return None,
        };
        Some(Layout { shape: ShapeId::from_u32(shape), floats })
    }

    /// The header of a record of this many `fields`.
    #[inline]
    pub fn header(self, fields: usize) -> Header {
        let kind = if self.floats == 0 { Kind::Record } else { Kind::FloatRecord };
        let id = self.shape.as_u32() | self.floats << Layout::HALF;
        Header::new(kind, id, fields + self.raw_words())
    }

    #[inline(always)]
    pub(crate) fn raw_words(self) -> usize {
        self.floats.count_ones() as usize
    }

    /// Where field `index` of this many `fields` has its second word, if it has one.
    #[inline]
    pub fn raw_index(self, index: usize, fields: usize) -> Option<usize> {
        let bit = 1u32.checked_shl(index.try_into().ok()?).filter(|bit| self.floats & bit != 0)?;
        Some(fields + (self.floats & (bit - 1)).count_ones() as usize)
    }
}

impl Value {
    #[inline]
    pub(crate) fn as_record(self) -> Option<Record> {
        self.as_object().filter(|it| Layout::of_class(it.header().class()).is_some()).map(Record)
    }
}

impl Record {
    #[inline]
    pub fn header(self) -> Header {
        self.0.header()
    }

    #[inline]
    pub fn layout(self) -> Layout {
        Layout::of_class(self.header().class()).expect("a record has the class of one")
    }

    #[inline]
    pub fn raw_index(self, index: usize) -> Option<usize> {
        self.layout().raw_index(index, self.header().values())
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<Field> {
        Some(match self.0.field(index)? {
            Value::RAW_FLOAT => {
                Field::Float(f64::from_bits(self.0.get(self.raw_index(index)?).bits()))
            }
            value => Field::Value(value),
        })
    }

    pub(crate) fn object(self) -> Object {
        self.0
    }
}

impl Heap {
    #[inline]
    pub(crate) fn new_record(&mut self, layout: Layout, values: &[Value]) -> Outcome {
        let header = layout.header(values.len());
        let record = self.allocate(header.kind(), header.id(), header.fields())?;
        values.iter().enumerate().for_each(|(index, &value)| record.init(index, value));
        Ok(record.value())
    }
}
