//! `raise` and `catch`.
//!
//! A `raise` whose handler is in the same unit is a jump. Any other leaves, because a traceback may
//! need its frames, but notes the value on the way. A native frame further out that has the handler
//! then drops what has left, and carries on.

use super::Translator;
use super::emit::Area;
use super::state::{Slot, Type};
use crate::context::Context;
use crate::helpers;
use cranelift_codegen::ir::{self, InstBuilder, condcodes::IntCC};
use std::mem::offset_of;
use toyc_bytecode::Handler;
use toyc_vm::Site;
use toyc_vm::tier::Value;

/// The activation that would catch a value, and how.
type Catcher<'a> = (usize, &'a Handler);

impl<'a> Translator<'a> {
    pub(super) fn raise(&mut self, value: Slot) {
        match self.catcher(self.activations.len()) {
            Some(catcher) if self.lies_ahead(catcher) => {
                self.note_depth(self.activations.len() - 1);
                self.catch(catcher, value);
            }
            Some(_) => self.leave(),
            None => {
                // Frames that are dropped are never written out, which is what raises the peak.
                self.note_depth(self.activations.len() - 1);
                let word = self.tagged(value);
                self.store_at(Area::Context, word, self.raised_address());
                // An older exit would not have counted the latest calls.
                self.forget_exit();
                self.leave();
            }
        }
    }

    /// Carries on where a machine call has given a `result`. If the callee has left, so do these
    /// `frames`, unless they catch what it raised.
    pub(super) fn check_callee(&mut self, result: ir::Value, frames: usize, discards: bool) {
        let exit = self.make_exit(frames, true, discards);
        let Some(catcher) = self.catcher(frames) else {
            let has_left = self.test(IntCC::Equal, result, Value::NONE as i64);
            return self.divert(has_left, exit);
        };
        let has_returned = self.test(IntCC::NotEqual, result, Value::NONE as i64);
        let returned = self.fork(has_returned);
        self.mark_cold();
        // Whether it is caught here or by the interpreter, no frame further out may have it.
        let (raised, none) =
            (self.load_at(Area::Context, self.raised_address()), self.word(Value::NONE));
        self.store_at(Area::Context, none, self.raised_address());
        let handler =
            Site { function: self.activations[catcher.0].body.id, pc: catcher.1.target.pc() };
        if self.lies_ahead(catcher) && self.seen_at(handler).is_some() {
            let has_other_cause = self.test(IntCC::Equal, raised, Value::NONE as i64);
            self.divert(has_other_cause, exit);
            self.call_c(helpers::drop_departed as *const (), &[], 0);
            self.catch(catcher, Slot::Held(raised, Type::Any));
        } else {
            self.cursor.ins().jump(exit, &[]);
        }
        self.take_up(returned);
    }

    fn raised_address(&self) -> usize {
        self.world.addresses.context + offset_of!(Context, raised)
    }

    /// The innermost among the outermost `frames`.
    fn catcher(&self, frames: usize) -> Option<Catcher<'a>> {
        let bodies = self.activations[..frames].iter().map(|it| &it.body).enumerate();
        bodies.rev().find_map(|(index, body)| Some((index, body.function.handler_at(body.pc)?)))
    }

    /// The translator goes only forwards.
    fn lies_ahead(&self, (index, handler): Catcher) -> bool {
        handler.target.pc() > self.activations[index].body.pc
    }

    fn catch(&mut self, (index, handler): Catcher, value: Slot) {
        let (base, function) =
            (self.activations[index].base, self.activations[index].body.function);
        self.state().slots.truncate(base + usize::from(function.registers));
        self.state().slots[base + handler.dst.index()] = Some(value);
        self.resume_in(index, handler.target.pc());
    }
}
