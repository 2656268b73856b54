//! The built-ins that are worth doing inline. The rest go to the VM.

use super::Translator;
use super::emit::Area;
use super::guards::{HEADER_OFFSET, Int, field_offset};
use super::known::Place;
use super::state::{Range, Slot, Type};
use super::strings::is_text;
use super::type_tests::known_name;
use crate::context::Context;
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use std::mem::offset_of;
use toyc_bytecode::{Arith, Builtin, Comparison};
use toyc_vm::tier::{Kind, List, Value};

impl Translator<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, args: &[Slot], seen: &InstrProfile) -> Slot {
        let likely =
            |n: usize| args.get(n).map_or(Seen::default(), |arg| arg.likely(seen.operands[n]));
        let (a, b) = (likely(0), likely(1));
        let on_list = args.first().is_some_and(|&first| self.is_list(first, a));
        let gives_int = !seen.result.any(Seen::OBJECT);
        match (builtin, args) {
            (Builtin::Depth, _) => {
                let depth = self.depth_above(self.activations.len() - 1);
                Slot::Held(self.cursor.ins().ishl_imm_u(depth, 1), Type::Int(Range::NATURAL))
            }
            (Builtin::Len, &[Slot::Unmade { index, .. }]) if on_list => {
                Slot::word(Value::size(self.unmade[index].fields.len()))
            }
            (Builtin::Len, &[list]) if on_list => {
                let list = self.object(list, Kind::List as u32);
                self.length(list).slot()
            }
            (Builtin::Len, &[text]) if is_text(text, a) => self.text_length(text, a).slot(),
            (Builtin::Str, &[n]) if a.only(Seen::INTS) && seen.result.only(Seen::ASCII) => {
                self.write_integer(n)
            }
            (Builtin::Push, &[list, item]) if on_list => self.push(list, item, seen.operands[1]),
            (Builtin::Pop, &[list]) if on_list => self.pop(list),
            (Builtin::Min | Builtin::Max, &[x, y, z])
                if (0..3).all(|n| likely(n).only(Seen::NUMBERS)) =>
            {
                let best = self.builtin(builtin, &[x, y], seen);
                let operands = [Seen::kinds(a.kinds | b.kinds), likely(2), Seen::default()];
                self.builtin(builtin, &[best, z], &InstrProfile { operands, ..*seen })
            }
            (Builtin::Min | Builtin::Max, &[x, y]) if a.only(Seen::INTS) && b.only(Seen::INTS) => {
                let (x, y) = (self.int(x, a), self.int(y, b));
                let pick = if builtin == Builtin::Min { i64::min } else { i64::max };
                let range = Range {
                    low: pick(x.range.low, y.range.low),
                    high: pick(x.range.high, y.range.high),
                };
                let ins = self.cursor.ins();
                let value = if builtin == Builtin::Min {
                    ins.smin(x.value, y.value)
                } else {
                    ins.smax(x.value, y.value)
                };
                Int { value, range }.slot()
            }
            (Builtin::Min | Builtin::Max, &[x, y])
                if a.only(Seen::FLOATS) && b.only(Seen::FLOATS) =>
            {
                let (x, y) = (self.float(x, a), self.float(y, b));
                let better =
                    if builtin == Builtin::Min { FloatCC::LessThan } else { FloatCC::GreaterThan };
                let is_better = self.cursor.ins().fcmp(better, y, x);
                Slot::Held(self.cursor.ins().select(is_better, y, x), Type::Float)
            }
            (Builtin::Min | Builtin::Max, &[x, y])
                if a.only(Seen::NUMBERS) && b.only(Seen::NUMBERS) =>
            {
                let op =
                    if builtin == Builtin::Min { Comparison::Greater } else { Comparison::Less };
                let is_beaten = self.compare(op, x, y, seen);
                let is_beaten = self.condition(is_beaten);
                self.choose(is_beaten, y, x)
            }
            (Builtin::Abs, &[n]) if a.only(Seen::INTS) && gives_int => {
                let (zero, n) = (self.int(Slot::word(Value::size(0)), a), self.int(n, a));
                let negated = self.bounded(Arith::Subtract, zero, n);
                let range = Range { low: 0, high: n.range.high.max(negated.range.high) };
                Int { value: self.cursor.ins().smax(n.value, negated.value), range }.slot()
            }
            (Builtin::Abs, &[x]) if a.only(Seen::FLOATS) => {
                let x = self.float(x, a);
                Slot::Held(self.cursor.ins().fabs(x), Type::Float)
            }
            (Builtin::Float, &[x]) if a.only(Seen::NUMBERS) => {
                Slot::Held(self.float(x, a), Type::Float)
            }
            (Builtin::Sqrt, &[x]) if a.only(Seen::NUMBERS) => {
                let (x, zero) = (self.float(x, a), self.cursor.ins().f64const(0.0));
                let is_negative = self.cursor.ins().fcmp(FloatCC::LessThan, x, zero);
                self.leave_if(is_negative);
                Slot::Held(self.cursor.ins().sqrt(x), Type::Float)
            }
            (Builtin::Int | Builtin::Floor | Builtin::Ceil, &[n]) if a.only(Seen::INTS) => {
                self.int(n, a).slot()
            }
            (Builtin::Int | Builtin::Floor | Builtin::Ceil, &[x])
                if a.only(Seen::FLOATS) && gives_int =>
            {
                let x = self.float(x, a);
                self.round(builtin, x)
            }
            (Builtin::Int, &[text]) if a.only(Seen::ASCII) => self.read_integer(text),
            (Builtin::Assert, &[holds, ..]) => {
                let holds = self.is_word(holds, Value::TRUE);
                self.require(holds, true);
                Slot::word(Value::NIL)
            }
            (Builtin::Type, &[value]) => known_name(value).unwrap_or_else(|| self.type_name(value)),
            _ => self.call_builtin(builtin, args),
        }
    }

    pub(super) fn call_builtin(&mut self, builtin: Builtin, args: &[Slot]) -> Slot {
        if let Some(helper) = helpers::for_builtin(builtin, args.len()) {
            let mut words: Vec<ir::Value> = args.iter().map(|&arg| self.tagged(arg)).collect();
            words.resize(2, words[0]);
            return Slot::Held(self.helper(helper, &words), Type::Any);
        }
        let callee = self.word(Value::builtin(builtin).bits());
        self.helper_with_operands(helpers::builtin as *const (), callee, args)
    }

    pub(super) fn spread_builtin(&mut self, builtin: Builtin, list: Slot) -> Slot {
        let args = [self.word(Value::builtin(builtin).bits()), self.tagged(list)];
        Slot::Held(self.helper(helpers::spread_builtin as *const (), &args), Type::Any)
    }

    /// A word's low byte decides its type, or else its object's kind does. The names never move,
    /// so the VM is asked for each only once.
    fn type_name(&mut self, value: Slot) -> Slot {
        let word = self.tagged(value);
        let is_not_object = self.is_not_object(word);
        let low_byte = |this: &mut Self| this.cursor.ins().band_imm_u(word, 0xff);
        let key = self.either(is_not_object, false, low_byte, |this| {
            let flags = this.flags(Area::Fixed);
            let kind = this.cursor.ins().uload8(I64, flags, word, HEADER_OFFSET);
            this.cursor.ins().iadd_imm_s(kind, 256)
        });
        let names = self.world.addresses.context + offset_of!(Context, type_names);
        let offset = self.cursor.ins().ishl_imm_u(key, 3);
        let entry = self.cursor.ins().iadd_imm_s(offset, names as i64);
        let name = self.load(Area::Context, entry, 0);
        let is_missing = self.test(IntCC::Equal, name, 0);
        let ask = |this: &mut Self| {
            let word = Slot::Held(word, Type::Any);
            let name = this.call_builtin(Builtin::Type, &[word]);
            let name = this.tagged(name);
            this.store(Area::Context, name, entry, 0);
            name
        };
        Slot::Held(self.either(is_missing, true, ask, |_| name), Type::Any)
    }

    fn round(&mut self, builtin: Builtin, x: ir::Value) -> Slot {
        let floor = self.known(Place::Floor(x));
        let is_natural = |it: &Slot| matches!(it.ty(), Type::Int(range) if range.low >= 0);
        match builtin {
            Builtin::Floor if let Some(floor) = floor => return floor,
            Builtin::Int if let Some(floor) = floor.filter(is_natural) => return floor,
            _ => {}
        }
        let (size, limit) =
            (self.cursor.ins().fabs(x), self.cursor.ins().f64const(Value::MAX_INT as f64));
        let is_too_large =
            self.cursor.ins().fcmp(FloatCC::UnorderedOrGreaterThanOrEqual, size, limit);
        self.leave_if(is_too_large);
        let whole = match builtin {
            Builtin::Floor => self.cursor.ins().floor(x),
            Builtin::Ceil => self.cursor.ins().ceil(x),
            _ => x,
        };
        let n = self.cursor.ins().fcvt_to_sint_sat(I64, whole);
        Slot::Held(self.cursor.ins().ishl_imm_u(n, 1), Type::Int(Range::ALL))
    }

    pub(super) fn push(&mut self, list: Slot, item: Slot, seen: Seen) -> Slot {
        let list = self.object(list, Kind::List as u32);
        let (length, items) = (self.length(list), self.items(list));
        let capacity = self.field_count(Area::Lists, items);
        let is_full = self.cursor.ins().icmp(IntCC::Equal, length.value, capacity);
        let grow = |this: &mut Self| {
            let item = this.tagged(item);
            this.rare_helper(helpers::push as *const (), list, item);
            let answer = this.answer();
            let failed = this.test(IntCC::Equal, answer, Value::NONE as i64);
            this.leave_if(failed);
            list
        };
        self.either(is_full, true, grow, |this| {
            let address = this.item_address(list, length);
            this.write(Area::Items, address, field_offset(0), item, seen);
            let longer = this.cursor.ins().iadd_imm_s(length.value, 2);
            this.store(Area::Lists, longer, list, field_offset(List::LENGTH));
            list
        });
        self.resized();
        Slot::word(Value::NIL)
    }

    fn pop(&mut self, list: Slot) -> Slot {
        let list = self.object(list, Kind::List as u32);
        let length = self.length(list);
        let is_empty = self.test(IntCC::Equal, length.value, 0);
        self.leave_if(is_empty);
        let last = Int { value: self.cursor.ins().iadd_imm_s(length.value, -2), ..length };
        let address = self.item_address(list, last);
        let (item, zero) = (self.load(Area::Items, address, field_offset(0)), self.word(0));
        self.store(Area::Items, zero, address, field_offset(0));
        self.store(Area::Lists, last.value, list, field_offset(List::LENGTH));
        self.resized();
        Slot::Held(item, Type::Any)
    }

    fn resized(&mut self) {
        self.forget(|place| {
            matches!(
                place,
                Place::Length(_) | Place::Items(_) | Place::Item(..) | Place::InRange(..)
            )
        });
        self.forget_exit();
    }
}
