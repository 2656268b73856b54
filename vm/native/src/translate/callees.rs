//! Finding out what a call calls, and with which arguments. Each answer that the profile has seen
//! gets a path of its own.

use super::calls::{Code, Tail};
use super::emit::Area;
use super::guards::field_offset;
use super::state::{Slot, Type};
use super::{MAX_PARAMS, Translator, can_translate};
use crate::context::{TableEntry, exact_args};
use crate::helpers;
use crate::profile::InstrProfile;
use crate::seen::{Seen, class_of_function, function_of};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use std::mem::offset_of;
use toyc_bytecode::{Args, Callee, FuncId};
use toyc_vm::tier::{Header as ObjectHeader, Kind, Value};

/// The most functions that a call tests its callee against.
const MAX_TESTED: usize = 32;

impl Translator<'_> {
    pub(super) fn call(&mut self, callee: Callee, args: Args, tail: Tail, seen: &InstrProfile) {
        let tail = tail.map(|discards| discards || self.body().discards);
        let given: Vec<Slot> = args.regs().map(|reg| self.get(reg)).collect();
        if !args.spread {
            self.call_with(callee, &given, tail, seen);
        } else if let Some(items) = self.unmade_items(given[0]) {
            self.call_with(callee, &items, tail, seen);
        } else {
            self.call_with_items(callee, given[0], tail, seen);
        }
    }

    fn call_with_items(&mut self, callee: Callee, list: Slot, tail: Tail, seen: &InstrProfile) {
        let list = self.object(list, Kind::List as u32);
        let length = self.length(list);
        let zero = self.int(Slot::word(Value::size(0)), Seen::ANYTHING);
        let items = self.item_address(list, zero);
        for count in (0..=MAX_PARAMS).filter(|&count| seen.has_spread(count)) {
            let differs =
                self.test(IntCC::NotEqual, length.value, Value::size(count).bits() as i64);
            let rest = self.fork(differs);
            let load =
                |index| Slot::Held(self.load(Area::Items, items, field_offset(index)), Type::Any);
            let given: Vec<Slot> = (0..count).map(load).collect();
            self.call_with(callee, &given, tail, seen);
            self.take_up(rest);
        }
        self.leave();
    }

    fn call_with(&mut self, callee: Callee, given: &[Slot], tail: Tail, seen: &InstrProfile) {
        if given.len() > MAX_PARAMS {
            return self.leave();
        }
        let callee = match callee {
            Callee::Direct(function) => return self.call_known(function, None, given, tail, seen),
            Callee::Value(reg) => self.get(reg),
        };
        let likely = callee.likely(seen.operands[0]);
        if let Some(class) = likely.class()
            && let Some(function) = function_of(class)
        {
            let closure = self.ensure(callee, Type::Object(class), likely);
            return self.call_known(function, Some(closure), given, tail, seen);
        }
        let word = self.tagged(callee);
        if likely.any(Seen::ATOM) {
            let is_not_object = self.is_not_object(word);
            let is_object = self.test(IntCC::Equal, is_not_object, 0);
            let rest = self.fork(is_object);
            let result = self.helper_with_operands(helpers::builtin as *const (), word, given);
            self.carry_on(if tail == Some(true) { Slot::word(Value::NIL) } else { result }, tail);
            self.take_up(rest);
        }
        let found = self.class_of(word);
        for function in self.callees_to_test_for(likely, given.len()) {
            let class = class_of_function(function);
            let differs = self.cursor.ins().icmp_imm_u(IntCC::NotEqual, found, i64::from(class));
            let rest = self.fork(differs);
            self.call_known(
                function,
                Some(Slot::Held(word, Type::Object(class))),
                given,
                tail,
                seen,
            );
            self.take_up(rest);
        }
        if likely.any(Seen::MANY) {
            self.call_unknown(word, found, given, tail, seen)
        } else {
            self.leave()
        }
    }

    /// All that have been seen, if they are few. Of many, those that the table cannot call.
    fn callees_to_test_for(&self, seen: Seen, args: usize) -> Vec<FuncId> {
        if !seen.any(Seen::MANY) {
            return seen.classes().filter_map(function_of).collect();
        }
        let needs_help =
            |&id: &FuncId| exact_args(&self.world.program.functions[id]) != args as u64;
        self.request.profile.callees(self.site()).filter(needs_help).take(MAX_TESTED).collect()
    }

    /// Calls a function value through the table, if it has code and takes just these arguments.
    fn call_unknown(
        &mut self,
        callee: ir::Value,
        class: ir::Value,
        given: &[Slot],
        tail: Tail,
        seen: &InstrProfile,
    ) {
        let (functions, callees) =
            (&self.world.program.functions, self.request.profile.callees(self.site()));
        self.out.needs.extend(callees.filter(|&id| can_translate(&functions[id])));
        let kind = self.cursor.ins().band_imm_u(class, 0xff);
        let is_not_function =
            self.cursor.ins().icmp_imm_u(IntCC::NotEqual, kind, Kind::Function as i64);
        self.leave_if(is_not_function);
        let class = self.cursor.ins().uextend(I64, class);
        let id = self.cursor.ins().ushr_imm_u(class, i64::from(ObjectHeader::ID_SHIFT));
        let offset = self.cursor.ins().ishl_imm_u(id, i64::from(size_of::<TableEntry>().ilog2()));
        let entry = self.cursor.ins().iadd_imm_s(offset, self.world.addresses.table as i64);
        let takes = self.load(Area::Context, entry, offset_of!(TableEntry, exact_args) as i32);
        let differs = self.test(IntCC::NotEqual, takes, given.len() as i64);
        self.leave_if(differs);
        let code = self.load(Area::Context, entry, offset_of!(TableEntry, code) as i32);
        self.count(tail);
        let inputs = [given, &[Slot::Held(callee, Type::Any)]].concat();
        self.machine_call(Code::At(code), &inputs, given.len(), tail, seen);
    }
}
