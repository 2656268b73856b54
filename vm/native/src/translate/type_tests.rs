//! `if type(x) = "list"`, as a test of the word itself. No name is looked up, and each side of
//! the branch learns what `x` is.

use super::state::{Range, Slot, Type};
use super::{Strategy, Translator};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use toyc_bytecode::{Builtin, Instr, Operand};
use toyc_vm::tier::{Kind, Value, ValueType};

const WORDS: [(u16, Type, ValueType); 3] = [
    (Seen::INTS, Type::Int(Range::ALL), ValueType::Integer),
    (Seen::FLOAT, Type::Float, ValueType::Float),
    (Seen::ASCII, Type::Ascii, ValueType::String),
];

const OBJECTS: [Kind; 5] = [Kind::List, Kind::Record, Kind::FloatRecord, Kind::Map, Kind::Text];

/// Each form that has been seen, with what `type` gives for it. `None` if any is not one of those
/// above.
fn forms(seen: Seen) -> Option<Vec<(Type, Slot)>> {
    seen.only(Seen::INTS | Seen::FLOAT | Seen::ASCII | Seen::OBJECT).then_some(())?;
    let named = |form: Type, ty: ValueType| Some((form, Slot::word(Value::short_text(ty.name())?)));
    let words = WORDS.into_iter().filter(|it| seen.any(it.0)).map(|(_, form, ty)| named(form, ty));
    let objects = seen.classes().map(|class| {
        let kind = OBJECTS.into_iter().find(|&kind| kind as u8 == class as u8)?;
        named(Type::Object(class), ValueType::of_kind(kind))
    });
    words.chain(objects).collect()
}

/// What `type` gives, if that is known already.
pub fn known_name(slot: Slot) -> Option<Slot> {
    let [(_, name)] = forms(slot.likely(Seen::ANYTHING))?[..] else { return None };
    Some(name)
}

impl Translator<'_> {
    /// Translates a call of `type`, and the comparison after it, once for each form of its
    /// argument. Says whether the instruction was such a call.
    pub(super) fn split_by_type(&mut self, instr: &Instr, seen: &InstrProfile) -> bool {
        let Instr::Builtin { builtin: Builtin::Type, dst, spread: false, .. } = *instr else {
            return false;
        };
        let (pc, next) = (self.body().pc, &self.body().function.code[self.body().pc + 1]);
        let is_compared =
            matches!(*next, Instr::JumpCompare { left, .. } if left == Operand::Reg(dst));
        if !is_compared
            || self.request.strategy != Strategy::Specialised
            || self.body().facts.is_header(pc + 1)
        {
            return false;
        }
        let ([Slot::Held(word, Type::Any)], Some(forms)) =
            (&self.operands(instr)[..], forms(seen.operands[0]))
        else {
            return false;
        };
        let (word, mut class) = (*word, None);
        for (form, name) in forms {
            let differs = self.is_not_of_form(word, form, &mut class);
            let rest = self.fork(differs);
            if form != Type::Float {
                self.learn(word, Slot::Held(word, form));
            }
            self.go_on_with(dst, name, pc + 1);
            self.take_up(rest);
        }
        self.leave();
        true
    }

    /// Objects come last, so the first of them may leave over anything else, and load the `class`.
    fn is_not_of_form(
        &mut self,
        word: ir::Value,
        form: Type,
        class: &mut Option<ir::Value>,
    ) -> ir::Value {
        match form {
            Type::Int(range) => self.is_not_int(word, range),
            Type::Float => self.is_not_float(word),
            Type::Object(wanted) => {
                let found = *class.get_or_insert_with(|| self.class_of(word));
                self.cursor.ins().icmp_imm_u(IntCC::NotEqual, found, i64::from(wanted))
            }
            _ => self.is_not_ascii(word),
        }
    }
}
