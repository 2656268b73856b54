//! Calls, tail calls and returns.
//!
//! A call becomes a copy of its callee or a machine `call`, and counts as a frame either way.
//! A tail call becomes a copy of its callee, a jump back to an earlier copy, or a `return_call`.

use super::emit::Area;
use super::loops::Header;
use super::state::{Range, Slot, Type};
use super::{Activation, Body, Strategy, Translator, can_translate};
use crate::backend::toy_signature;
use crate::context::{Context, TableEntry};
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder};
use std::collections::BTreeMap;
use std::mem::offset_of;
use toyc_bytecode::FuncId;
use toyc_vm::Site;
use toyc_vm::tier::Value;

/// One of the functions that a frame has run.
pub struct Link {
    pub function: FuncId,
    pub discards: bool,
    /// Where a later tail call of it can jump to.
    pub header: Option<Header>,
}

/// `None` for a call, or else whether the tail call discards its result.
pub type Tail = Option<bool>;

#[derive(Clone, Copy)]
pub enum Code {
    Itself,
    At(ir::Value),
}

impl<'a> Translator<'a> {
    pub(super) fn call_known(
        &mut self,
        id: FuncId,
        closure: Option<Slot>,
        given: &[Slot],
        tail: Tail,
        seen: &InstrProfile,
    ) {
        let function = &self.world.program.functions[id];
        if !function.accepts(given.len()) || !can_translate(function) {
            return self.leave();
        }
        let named = usize::from(function.params) - usize::from(function.rest);
        let mut inputs = given.to_vec();
        inputs.resize(named, Slot::word(Value::UNSET));
        if function.rest {
            inputs.push(self.new_list(given.get(named..).unwrap_or_default()));
        }
        inputs.extend(closure.filter(|_| function.closure().is_some()));

        let tail = tail.map(|discards| discards && !self.world.facts(id).gives_nil);
        match tail {
            Some(discards) if self.continues_in_place(id, discards) => {
                self.count_tail_call();
                self.replace_body(id, &inputs, discards);
            }
            None if self.inlines(id) => {
                self.count_new_frame();
                self.inline(id, &inputs, Self::run_body);
            }
            _ => {
                let code = self.code_of(id);
                self.count(tail);
                if tail.is_none() && self.inlines_base_case(id) {
                    self.inline(id, &inputs, Self::run_base_case);
                }
                if self.state.is_some() {
                    self.machine_call(code, &inputs, function.params.into(), tail, seen);
                }
            }
        }
    }

    pub(super) fn count(&mut self, tail: Tail) {
        if tail.is_some() { self.count_tail_call() } else { self.count_new_frame() }
    }

    fn code_of(&mut self, function: FuncId) -> Code {
        if self.request.site == (Site { function, pc: 0 }) {
            return Code::Itself;
        }
        let entry =
            self.world.addresses.table + size_of::<TableEntry>() * function.as_u32() as usize;
        let code = self.load_at(Area::Context, entry + offset_of!(TableEntry, code));
        if self.request.strategy == Strategy::General {
            let is_missing = self.test(IntCC::Equal, code, 0);
            self.leave_if(is_missing);
        } else {
            self.out.needs.push(function);
        }
        Code::At(code)
    }

    /// `inputs` are the callee's `params`, and its closure if it has one.
    pub(super) fn machine_call(
        &mut self,
        code: Code,
        inputs: &[Slot],
        params: usize,
        tail: Tail,
        seen: &InstrProfile,
    ) {
        let frames = self.activations.len() - usize::from(tail.is_some());
        self.note_depth(frames);
        let mut args = vec![self.depth_above(frames)];
        args.extend(inputs.iter().map(|&slot| self.tagged(slot)));
        args.resize(params + 2, self.word(0));
        let discards = tail == Some(true);
        if frames == 0 && !discards {
            return self.jump_away(code, &args);
        }

        // The outermost frame has nowhere to note that its result is to be dropped. So it stays
        // behind to do that, but only if no native frame is doing so for it already.
        let discarding = self.world.addresses.context + offset_of!(Context, discarding);
        let outer = (frames == 0).then(|| {
            let outer = self.load_at(Area::Context, discarding);
            let is_first = self.cursor.ins().icmp(IntCC::NotEqual, outer, self.depth);
            let first = self.fork(is_first);
            self.jump_away(code, &args);
            self.take_up(first);
            self.store_at(Area::Context, self.depth, discarding);
            outer
        });
        self.write_counts_before_call();
        let call = match code {
            Code::Itself => self.cursor.ins().call(self.links.itself, &args),
            Code::At(address) => {
                let signature = self.cursor.func.import_signature(toy_signature(params));
                self.cursor.ins().call_indirect(signature, address, &args)
            }
        };
        let result = self.cursor.func.dfg.first_result(call);
        outer.into_iter().for_each(|outer| self.store_at(Area::Context, outer, discarding));
        self.forget_everything();

        let gives_float = seen.result.only(Seen::FLOAT);
        if tail.is_some() || !(gives_float || seen.result.only(Seen::INTS)) {
            self.check_callee(result, frames, discards);
            return self.carry_on(
                if discards { Slot::word(Value::NIL) } else { Slot::Held(result, Type::Any) },
                tail,
            );
        }
        // One test finds both a callee that has left and a result of another type.
        let range = Range::expected(seen.result);
        let is_other =
            if gives_float { self.is_not_float(result) } else { self.is_not_int(result, range) };
        let other = self.fork(is_other);
        let number = match gives_float {
            true => Slot::Held(self.untag_float(result), Type::Float),
            false => Slot::Held(result, Type::Int(range)),
        };
        self.carry_on(number, None);
        self.take_up(other);
        self.mark_cold();
        self.check_callee(result, frames, discards);
        self.set_result(self.activations.len() - 1, Slot::Held(result, Type::Any));
        self.body_mut().pc += 1;
        self.leave();
        self.body_mut().pc -= 1;
    }

    /// A tail call proper: the native frame goes before the callee starts.
    fn jump_away(&mut self, code: Code, args: &[ir::Value]) {
        self.write_counts();
        match code {
            Code::Itself => self.cursor.ins().return_call(self.links.itself, args),
            Code::At(address) => {
                let signature = self.cursor.func.import_signature(toy_signature(args.len() - 2));
                self.cursor.ins().return_call_indirect(signature, address, args)
            }
        };
        self.state = None;
    }

    /// Ends the path with the result of the current call.
    pub(super) fn carry_on(&mut self, result: Slot, tail: Tail) {
        if tail.is_some() {
            return self.deliver(result);
        }
        self.set_result(self.activations.len() - 1, result);
        self.goto(self.body().pc + 1);
    }

    /// Puts a result where the call that activation `index` is at wants it.
    fn set_result(&mut self, index: usize, result: Slot) {
        let Activation { body, base, .. } = &self.activations[index];
        let (base, dst, registers) =
            (*base, body.function.code[body.pc].dst(), body.function.registers);
        self.state().slots.truncate(base + usize::from(registers));
        dst.into_iter().for_each(|dst| self.state().slots[base + dst.index()] = Some(result));
    }

    /// A `return` statement.
    pub(super) fn give_back(&mut self, result: Slot) {
        self.deliver(if self.body().discards { Slot::word(Value::NIL) } else { result });
    }

    /// Ends the innermost frame.
    fn deliver(&mut self, result: Slot) {
        let Some(caller) = self.activations.len().checked_sub(2) else {
            let value = self.tagged(result);
            self.write_counts();
            self.cursor.ins().return_(&[value]);
            self.state = None;
            return;
        };
        self.note_depth(caller + 1);
        self.set_result(caller, result);
        self.resume_in(caller, self.activations[caller].body.pc + 1);
    }

    pub(super) fn resume_in(&mut self, index: usize, pc: usize) {
        let edge = self.suspend();
        self.activations[index].body.waiting.entry(pc).or_default().extend(edge);
    }

    /// Translates a call's callee in place, as far as `run` goes.
    fn inline(&mut self, id: FuncId, inputs: &[Slot], run: fn(&mut Self)) {
        let (body, base) = (self.new_body(id, false, self.body().budget), self.state().slots.len());
        self.activations.push(Activation { body, base, chain: Vec::new(), base_case: None });
        self.begin_body(inputs);
        run(self);
        self.activations.pop();
    }

    /// Translates a tail call's callee in the same activation, or jumps to where that was done.
    fn replace_body(&mut self, id: FuncId, inputs: &[Slot], discards: bool) {
        let (body, header) =
            (self.new_body(id, discards, self.tail_budget(id)), self.header_to_close(id, discards));
        let replaced = std::mem::replace(self.body_mut(), body);
        self.begin_body(inputs);
        match header {
            Some(header) => self.go_round(&header, inputs),
            None => self.run_body(),
        }
        *self.body_mut() = replaced;
    }

    pub(super) fn new_body(&self, id: FuncId, discards: bool, budget: usize) -> Body<'a> {
        let (function, facts) = (&self.world.program.functions[id], self.world.facts(id));
        Body {
            id,
            function,
            facts,
            pc: 0,
            waiting: BTreeMap::new(),
            discards,
            budget: self.share_of(budget, id),
            hoisted: Default::default(),
        }
    }

    /// Gives the innermost activation fresh registers.
    pub(super) fn begin_body(&mut self, inputs: &[Slot]) {
        self.out.functions.insert(self.body().id);
        let (base, registers) =
            (self.activation().base, usize::from(self.body().function.registers));
        let slots = &mut self.state().slots;
        slots.truncate(base);
        slots.extend(inputs.iter().copied().map(Some));
        slots.resize(base + registers, None);
    }

    pub(super) fn run_body(&mut self) {
        let header = self.starts_tail_loop().then(|| self.open_header(None));
        let link = Link { function: self.body().id, discards: self.body().discards, header };
        self.activation().chain.push(link);
        self.walk(0, None);
        self.activation().chain.pop();
    }
}
