//! What each operation means, written once for the interpreter and for native code.
//!
//! An error names the operands at fault by their place in the instruction.

mod arith;
mod builtins;
mod call;
mod compare;
mod containers;
mod convert;
mod loops;
mod records;
mod show;
mod types;

pub use arith::float_arith;
pub(crate) use arith::int_arith;
pub use call::Target;
pub(crate) use compare::holds;
pub use types::Type;
pub(crate) use types::condition;

use crate::fault::{Fault, Outcome};
use crate::heap::Kind;
use crate::runtime::Runtime;
use crate::value::Value;
use toyc_bytecode::{Arith, Instr};

impl Runtime {
    /// Carries out any instruction that needs nothing but its operands. The result is what goes
    /// in its `dst`, or for a conditional jump the boolean that is tested.
    pub fn apply(&mut self, instr: &Instr, operands: &[Value]) -> Outcome {
        let done = |()| Value::NIL;
        match (instr, operands) {
            (Instr::Move { .. }, &[src]) => Ok(src),
            (&Instr::Arith { op, .. }, &[left, right]) => self.arith(op, left, right),
            (Instr::Negate { .. }, &[src]) => self.negate(src),
            (&Instr::Compare { op, .. } | &Instr::JumpCompare { op, .. }, &[left, right]) => {
                self.compare(op, left, right).map(Value::bool)
            }
            (Instr::Not { .. }, &[src]) => condition(src).map(|is| Value::bool(!is)),
            (Instr::JumpIf { .. }, &[src]) => condition(src).map(Value::bool),
            (Instr::JumpIfGiven { .. }, &[param]) => Ok(Value::bool(param != Value::UNSET)),
            (&Instr::ForStart { direction, .. }, &[first, limit, step]) => {
                self.range_is_empty(first, limit, step, direction).map(Value::bool)
            }
            (Instr::EachStart { .. }, &[src]) => self.items_to_walk(src),
            (&Instr::GetGlobal { global, .. }, []) => {
                assigned(self.globals[global], &self.program.globals[global])
            }
            (&Instr::SetGlobal { global, .. }, &[src]) => {
                self.globals[global] = src;
                Ok(Value::NIL)
            }
            (&Instr::CheckSet { name, .. }, &[src]) => {
                assigned(src, self.constants[name].as_text().unwrap_or_default())
            }
            (Instr::NewCell { .. }, _) => self.heap.new_object(Kind::Cell, 0, operands),
            (Instr::GetCell { .. }, &[cell]) => {
                cell.as_kind(Kind::Cell).and_then(|cell| cell.field(0)).ok_or_else(malformed)
            }
            (Instr::SetCell { .. }, &[cell, src]) => {
                let cell = cell.as_kind(Kind::Cell).ok_or_else(malformed)?;
                self.heap.set_field(cell, 0, src);
                Ok(Value::NIL)
            }
            (Instr::NewClosure { function, .. }, _) => {
                self.heap.new_object(Kind::Function, function.as_u32(), operands)
            }
            (&Instr::GetCapture { index, .. }, &[closure]) => {
                closure.as_object().and_then(|it| it.field(index.into())).ok_or_else(malformed)
            }
            (Instr::NewList { .. }, _) => self.heap.new_list(&[operands]),
            (Instr::Extend { .. }, &[list, src]) => self.extend(list, src).map(done),
            (Instr::NewMap { .. }, []) => self.heap.new_map(),
            (&Instr::NewRecord { shape, .. }, _) => {
                let layout = self.layout(shape, operands);
                self.heap.new_record(layout, operands)
            }
            (Instr::GetIndex { .. }, &[container, index]) => self.get_index(container, index),
            (Instr::SetIndex { .. }, &[container, index, src]) => {
                self.set_index(container, index, src).map(done)
            }
            (Instr::Slice { .. }, &[container, from, to]) => self.slice(container, from, to),
            (&Instr::GetField { field, .. }, &[record]) => self.get_field(record, field),
            (&Instr::SetField { field, .. }, &[record, src]) => {
                self.set_field(record, field, src).map(done)
            }
            (&Instr::Builtin { builtin, spread: false, .. }, _) => self.builtin(builtin, operands),
            (Instr::Debugger, []) => Ok(Value::NIL),
            _ => Err(malformed()),
        }
    }

    /// `left + right` and the other binary operators.
    #[inline]
    pub fn arith(&mut self, op: Arith, left: Value, right: Value) -> Outcome {
        match left.both_ints(right).then(|| int_arith(op, left, right)).flatten() {
            Some(result) => Ok(result),
            None => self.any_arith(op, left, right),
        }
    }
}

fn assigned(value: Value, name: &str) -> Outcome {
    if value == Value::UNSET {
        let hint = format!("Nothing that assigns `{name}` has run before this point.");
        return Err(Fault::error(format!("`{name}` has no value yet"), &[]).hint(hint));
    }
    Ok(value)
}

/// The verifier does not track types, so the few that the compiler guarantees are checked here.
pub(crate) fn malformed() -> Box<Fault> {
    Fault::error("invalid bytecode: an operand has the wrong type", &[])
}
