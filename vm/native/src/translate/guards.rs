//! Getting a value in the form that an operation needs, leaving if it is of another type.

use super::Translator;
use super::emit::Area;
use super::state::{Range, Slot, Type};
use crate::helpers;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, F64X2, I32, I64, I64X2};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData};
use toyc_vm::tier::{Kind, Value};

/// A tagged integer.
#[derive(Clone, Copy)]
pub struct Int {
    pub value: ir::Value,
    pub range: Range,
}

impl Int {
    pub fn slot(self) -> Slot {
        match self.range.constant().and_then(Value::int) {
            Some(constant) => Slot::word(constant),
            None => Slot::Held(self.value, Type::Int(self.range)),
        }
    }
}

/// Where an object's field is, from its tagged address.
pub const fn field_offset(index: usize) -> i32 {
    HEADER_OFFSET + 8 * (1 + index as i32)
}

pub const HEADER_OFFSET: i32 = -(Value::OBJECT_TAG as i32);

impl Translator<'_> {
    /// The slot as an ordinary value.
    pub(super) fn tagged(&mut self, slot: Slot) -> ir::Value {
        match slot {
            Slot::Constant(bits, _) => self.word(bits),
            Slot::Held(float, Type::Float) => {
                self.boxed_floats += 1;
                let (word, does_not_fit) = self.tag_float(float);
                let on_heap = |this: &mut Self| {
                    let bits = this.cursor.ins().bitcast(I64, MemFlagsData::new(), float);
                    this.rare_helper(helpers::box_float as *const (), bits, bits);
                    this.answer()
                };
                self.either(does_not_fit, true, on_heap, |_| word)
            }
            Slot::Held(value, _) => value,
            Slot::Unmade { .. } => {
                self.escape(slot);
                self.word(0)
            }
        }
    }

    /// The slot in the form of `ty`, which is known to take it in.
    pub(super) fn as_type(&mut self, slot: Slot, ty: Type) -> ir::Value {
        if ty == Type::Float {
            self.float(slot, Seen::kinds(Seen::FLOATS))
        } else {
            self.tagged(slot)
        }
    }

    /// The float as a word, and a condition that is not zero if that word is no float.
    pub(super) fn tag_float(&mut self, float: ir::Value) -> (ir::Value, ir::Value) {
        let bits = self.cursor.ins().bitcast(I64, MemFlagsData::new(), float);
        let biased = self.cursor.ins().iadd_imm_s(bits, Value::FLOAT_BIAS as i64);
        let word = self.cursor.ins().rotl_imm_u(biased, i64::from(Value::FLOAT_ROTATION));
        (word, self.is_not_float(word))
    }

    pub(super) fn is_not_float(&mut self, word: ir::Value) -> ir::Value {
        let carried = self.cursor.ins().iadd_imm_s(word, 1);
        self.cursor.ins().band_imm_u(carried, Value::FLOAT_TAG as i64)
    }

    /// Not zero unless the word is an integer in `range`, which is one of the three named ones.
    pub(super) fn is_not_int(&mut self, word: ir::Value, range: Range) -> ir::Value {
        let allowed = if range == Range::ALL { !1 } else { range.high << 1 };
        self.cursor.ins().band_imm_s(word, !allowed)
    }

    pub(super) fn are_not_ints(&mut self, x: ir::Value, y: ir::Value) -> ir::Value {
        let both = self.cursor.ins().bor(x, y);
        self.is_not_int(both, Range::ALL)
    }

    pub(super) fn is_not_object(&mut self, word: ir::Value) -> ir::Value {
        let address = self.cursor.ins().iadd_imm_s(word, i64::from(HEADER_OFFSET));
        self.cursor.ins().band_imm_u(address, 0b111)
    }

    pub(super) fn is_not_atom(&mut self, word: ir::Value) -> ir::Value {
        let tag = self.cursor.ins().band_imm_u(word, 0b111);
        self.test(IntCC::NotEqual, tag, (Value::NIL.bits() & 0b111) as i64)
    }

    pub(super) fn is_not_ascii(&mut self, word: ir::Value) -> ir::Value {
        let tag = self.cursor.ins().band_imm_s(word, Value::SHORT_ASCII_MASK as i64);
        self.test(IntCC::NotEqual, tag, Value::SHORT_TEXT_TAG as i64)
    }

    /// An integer. If it has to be tested at all, it is tested for the range that has been `seen`.
    pub(super) fn int(&mut self, slot: Slot, seen: Seen) -> Int {
        match slot.ty() {
            Type::Int(range) => Int { value: self.tagged(slot), range },
            _ => self.int_within(slot, Range::expected(seen)),
        }
    }

    pub(super) fn int_within(&mut self, slot: Slot, wanted: Range) -> Int {
        let slot = self.current(slot);
        let (value, known) = match (slot, slot.ty()) {
            (_, Type::Int(range)) if range.within(wanted) => {
                return Int { value: self.tagged(slot), range };
            }
            (Slot::Held(value, _), Type::Int(range)) if !range.meet(wanted).is_empty() => {
                (value, range)
            }
            (Slot::Held(value, _), Type::Any) => (value, Range::ALL),
            _ => {
                self.leave_always();
                return Int { value: self.word(0), range: Range::of(0) };
            }
        };
        let is_outside = match slot.ty() {
            Type::Int(_) if known.high <= wanted.high => self.test(IntCC::SignedLessThan, value, 0),
            _ => self.is_not_int(value, wanted),
        };
        self.leave_if(is_outside);
        let int = Int { value, range: known.meet(wanted) };
        self.learn(value, int.slot());
        int
    }

    /// The slot with whatever has been learnt since it was read, as for the second `x` of `x * x`.
    pub(super) fn current(&self, slot: Slot) -> Slot {
        let Slot::Held(value, Type::Any) = slot else { return slot };
        let mut slots = self.state.iter().flat_map(|state| &state.slots).flatten();
        slots
            .find(|it| matches!(it, Slot::Held(held, _) if *held == value))
            .copied()
            .unwrap_or(slot)
    }

    /// A number as a float. Only the kinds of number that have been `seen` are provided for.
    pub(super) fn float(&mut self, slot: Slot, seen: Seen) -> ir::Value {
        let word = match (slot, slot.ty()) {
            (Slot::Held(float, Type::Float), _) => return float,
            (Slot::Constant(bits, known), _) if known.only(Seen::FLOAT) => {
                let float =
                    bits.rotate_right(Value::FLOAT_ROTATION).wrapping_sub(Value::FLOAT_BIAS);
                return self.cursor.ins().f64const(f64::from_bits(float));
            }
            (Slot::Constant(bits, _), Type::Float) => {
                let object = self.word(bits);
                return self.heap_float(object);
            }
            (_, Type::Int(range)) => {
                return match range.constant() {
                    Some(n) => self.cursor.ins().f64const(n as f64),
                    None => {
                        let word = self.tagged(slot);
                        self.int_to_float(word)
                    }
                };
            }
            (Slot::Held(word, _), Type::Any) => word,
            _ => {
                self.leave_always();
                return self.cursor.ins().f64const(0.0);
            }
        };
        if seen.only(Seen::INTS) {
            self.int(slot, seen);
            return self.int_to_float(word);
        }
        let is_not_float = self.is_not_float(word);
        let untag = |this: &mut Self| this.untag_float(word);
        let on_heap = |this: &mut Self| {
            this.object(slot, Kind::Float as u32);
            this.heap_float(word)
        };
        if seen.any(Seen::INTS) {
            let convert = |this: &mut Self| this.float(slot, Seen::kinds(Seen::INTS));
            let other = |this: &mut Self| {
                if !seen.any(Seen::HEAP_FLOAT) {
                    return convert(this);
                }
                let is_not_int = this.is_not_int(word, Range::ALL);
                this.either(is_not_int, true, on_heap, convert)
            };
            return self.either(is_not_float, true, other, untag);
        }
        let float = if seen.any(Seen::HEAP_FLOAT) {
            self.either(is_not_float, true, on_heap, untag)
        } else {
            self.leave_if(is_not_float);
            untag(self)
        };
        self.learn(word, Slot::Held(float, Type::Float));
        float
    }

    /// Two numbers as floats, with one test where that will do.
    pub(super) fn floats(&mut self, left: (Slot, Seen), right: (Slot, Seen)) -> [ir::Value; 2] {
        let (Slot::Held(x, Type::Any), Slot::Held(y, Type::Any), true) =
            (left.0, right.0, left.1.only(Seen::FLOAT) && right.1.only(Seen::FLOAT))
        else {
            let x = self.float(left.0, left.1);
            return [x, if left.0 == right.0 { x } else { self.float(right.0, right.1) }];
        };
        let both = self.cursor.ins().band(x, y);
        let is_not_float = self.is_not_float(both);
        self.leave_if(is_not_float);
        [x, y].map(|word| {
            let float = self.untag_float(word);
            self.learn(word, Slot::Held(float, Type::Float));
            float
        })
    }

    pub(super) fn untag_float(&mut self, word: ir::Value) -> ir::Value {
        let biased = self.cursor.ins().rotr_imm_u(word, i64::from(Value::FLOAT_ROTATION));
        let unbias = Value::FLOAT_BIAS.wrapping_neg();
        if !cfg!(target_arch = "x86_64") {
            let bits = self.cursor.ins().iadd_imm_s(biased, unbias as i64);
            return self.cursor.ins().bitcast(F64, MemFlagsData::new(), bits);
        }
        // The vector unit is idle where guards keep the integer one busy, and it spares a register.
        let constant =
            self.cursor.func.dfg.constants.insert(u128::from(unbias).to_le_bytes()[..].into());
        let (biased, unbias) = (
            self.cursor.ins().scalar_to_vector(I64X2, biased),
            self.cursor.ins().vconst(I64X2, constant),
        );
        let bits = self.cursor.ins().iadd(biased, unbias);
        let flags = MemFlagsData::new().with_endianness(ir::Endianness::Little);
        let floats = self.cursor.ins().bitcast(F64X2, flags, bits);
        self.cursor.ins().extractlane(floats, 0)
    }

    fn int_to_float(&mut self, word: ir::Value) -> ir::Value {
        let n = self.cursor.ins().sshr_imm_u(word, 1);
        self.cursor.ins().fcvt_from_sint(F64, n)
    }

    fn heap_float(&mut self, object: ir::Value) -> ir::Value {
        let flags = self.flags(Area::Fixed);
        self.cursor.ins().load(F64, flags, object, field_offset(0))
    }

    /// The class of what has to be an object.
    pub(super) fn class_of(&mut self, word: ir::Value) -> ir::Value {
        let is_not_object = self.is_not_object(word);
        self.leave_if(is_not_object);
        let flags = self.flags(Area::Fixed);
        self.cursor.ins().load(I32, flags, word, HEADER_OFFSET)
    }

    /// An object of this class, as a tagged address.
    pub(super) fn object(&mut self, slot: Slot, class: u32) -> ir::Value {
        match self.current(slot) {
            slot if slot.ty() == Type::Object(class) => self.tagged(slot),
            Slot::Held(word, Type::Any) => {
                let found = self.class_of(word);
                let differs =
                    self.cursor.ins().icmp_imm_u(IntCC::NotEqual, found, i64::from(class));
                self.leave_if(differs);
                self.learn(word, Slot::Held(word, Type::Object(class)));
                word
            }
            _ => {
                self.leave_always();
                self.word(0)
            }
        }
    }

    /// A short string in which each character is one byte.
    pub(super) fn short_ascii(&mut self, slot: Slot) -> ir::Value {
        let slot = self.current(slot);
        let word = self.tagged(slot);
        if slot.ty() != Type::Ascii {
            let is_other = self.is_not_ascii(word);
            self.leave_if(is_other);
            if slot.ty() == Type::Any {
                self.learn(word, Slot::Held(word, Type::Ascii));
            }
        }
        word
    }

    /// Makes sure that the slot has type `ty`, as values `seen` in its place have had.
    pub(super) fn ensure(&mut self, slot: Slot, ty: Type, seen: Seen) -> Slot {
        match ty {
            Type::Any => slot,
            Type::Object(_) | Type::Ascii if slot.ty() == ty => slot,
            Type::Int(range) => self.int_within(slot, range).slot(),
            Type::Object(class) => Slot::Held(self.object(slot, class), ty),
            Type::Ascii => Slot::Held(self.short_ascii(slot), ty),
            Type::Bool => {
                self.is_boolean(slot, true);
                Slot::Held(self.tagged(slot), ty)
            }
            Type::Float => {
                // An integer could be converted, but then it would be another value.
                let slot = if let Type::Int(_) = slot.ty() { Slot::word(Value::NIL) } else { slot };
                Slot::Held(self.float(slot, Seen::kinds(seen.kinds & Seen::FLOATS)), ty)
            }
        }
    }
}
