//! The fields of records.

use super::types::Type;
use crate::fault::{Fault, Outcome};
use crate::heap::{Field, Layout, Record};
use crate::runtime::Runtime;
use crate::value::Value;
use toyc_bytecode::{FieldId, ShapeId};

impl Runtime {
    /// The layout of a shape, which its first record settles for good.
    pub(crate) fn layout(&mut self, shape: ShapeId, values: &[Value]) -> Layout {
        *self.layouts[shape].get_or_insert_with(|| Layout::suiting(shape, values))
    }

    /// The record, and the place of `field` in it.
    pub(crate) fn find_field(&self, record: Value, field: FieldId) -> Option<(Record, usize)> {
        let record = record.as_record()?;
        Some((record, self.fields_of(record).iter().position(|&it| it == field)?))
    }

    pub(super) fn fields_of(&self, record: Record) -> &[FieldId] {
        &self.program.shapes[record.layout().shape]
    }

    #[inline]
    pub(crate) fn get_field(&mut self, record: Value, field: FieldId) -> Outcome {
        match self.find_field(record, field).and_then(|(record, index)| record.get(index)) {
            Some(Field::Value(value)) => Ok(value),
            Some(Field::Float(x)) => self.heap.new_float(x),
            None => {
                let length = record.length().filter(|_| self.program.fields[field] == "length");
                length.map(Value::size).ok_or_else(|| self.bad_field(record, field))
            }
        }
    }

    pub(super) fn set_field(&mut self, record: Value, field: FieldId, value: Value) -> Outcome<()> {
        let (record, index) =
            self.find_field(record, field).ok_or_else(|| self.bad_field(record, field))?;
        self.heap.set_field(record.object(), index, value);
        Ok(())
    }

    fn bad_field(&self, value: Value, field: FieldId) -> Box<Fault> {
        let name = &self.program.fields[field];
        let Some(record) = value.as_record() else {
            let hint = match Type::of(value) {
                _ if name == "length" && value.length().is_some() => {
                    return Fault::error("a length cannot be assigned", &[0]);
                }
                Type::Map => format!(
                    "Write `m[\"{name}\"]`, or make a record, with its fields named: `{{{name}: 0}}`."
                ),
                Type::List | Type::String => "Its only field is `length`.".to_owned(),
                Type::Nil => {
                    "Test for the end of a structure first, as in `if node = nil`.".to_owned()
                }
                _ => "Only records have fields.".to_owned(),
            };
            return Fault::error(format!("{} has no field `{name}`", Type::of(value).noun()), &[0])
                .hint(hint);
        };
        let names = self.fields_of(record).iter().map(|&field| &self.program.fields[field]);
        let near = |other: &&String| strsim::osa_distance(name, other) <= name.chars().count() / 3;
        let hint = match names.clone().find(near) {
            Some(near) => format!("Did you mean `{near}`?"),
            None => {
                let listed: Vec<String> = names.take(8).map(|name| format!("`{name}`")).collect();
                let more = if self.fields_of(record).len() > listed.len() { ", …" } else { "" };
                format!(
                    "A record keeps the fields that it was made with: {}{more}.",
                    listed.join(", ")
                )
            }
        };
        Fault::error(format!("the record has no field `{name}`"), &[0]).hint(hint)
    }
}
