//! Errors: finding the `catch`, or reporting that there is none.

use super::Interpreter;
use crate::fault::{Culprit, Failure, FailureKind, Fault};
use crate::machine::Stop;
use crate::ops::Type;
use crate::value::Value;
use toyc_bytecode::{FuncId, Label, Reg};

/// How much of an operand an error shows.
const CULPRIT_CHARS: usize = 60;

/// An error on its way to a handler. It moves a frame at a time, so that it can be watched.
pub struct Unwinding {
    pub value: Value,
    frames_left: usize,
    dst: Reg,
    target: Label,
}

impl Interpreter {
    /// A `raise` statement.
    pub(super) fn raise(&mut self, value: Value) -> Option<Stop> {
        self.unwinding = self.find_handler(value);
        self.unwinding
            .is_none()
            .then(|| self.fail(*Fault::new(FailureKind::Raised, self.runtime.message(value))))
    }

    /// A failed operation. A `catch` gets its message.
    pub(super) fn throw(&mut self, fault: Fault) -> Option<Stop> {
        let Some(mut unwinding) = self.find_handler(Value::NIL).filter(|_| fault.can_be_caught())
        else {
            return Some(self.fail(fault));
        };
        match self.runtime.heap.new_text(&fault.message) {
            Ok(message) => unwinding.value = message,
            Err(fault) => return Some(self.fail(*fault)),
        }
        self.unwinding = Some(unwinding);
        self.counts.stack_walks += 1;
        None
    }

    fn find_handler(&self, value: Value) -> Option<Unwinding> {
        self.frames().enumerate().find_map(|(frames_left, frame)| {
            let handler =
                self.runtime.program.functions[frame.site.function].handler_at(frame.site.pc)?;
            Some(Unwinding { value, frames_left, dst: handler.dst, target: handler.target })
        })
    }

    pub(crate) fn is_unwinding(&self) -> bool {
        self.unwinding.is_some()
    }

    #[inline]
    pub fn finish_unwinding(&mut self) {
        while self.unwinding.is_some() {
            self.unwind_one();
        }
    }

    /// Drops one frame, and gives its function with the raised value. With none left to drop,
    /// goes to the handler instead.
    pub(crate) fn unwind_one(&mut self) -> Option<(FuncId, Value)> {
        let (frame, unwinding) = (self.frames().next()?, self.unwinding.as_mut()?);
        if unwinding.frames_left > 0 {
            let caller = frame.caller()?;
            unwinding.frames_left -= 1;
            (self.ip, self.fp, self.depth) = (caller.ip, caller.fp, self.depth - 1);
            return Some((frame.site.function, unwinding.value));
        }
        let Unwinding { value, dst, target, .. } = self.unwinding.take()?;
        let entry = self.routines[frame.site.function].entry;
        self.with_cpu(|cpu| {
            cpu.set(dst.0, value);
            cpu.go(entry.wrapping_add(target.pc()), super::cpu::Flow::Branched)
        });
        None
    }

    /// Ends the run, leaving the frames as they are.
    pub(crate) fn fail(&mut self, fault: Fault) -> Stop {
        let Some(kind) = fault.kind else {
            self.runtime.interrupter.take();
            return Stop::Interrupted;
        };
        let mut operands = Vec::new();
        if let Some(site) = self.site().filter(|_| !fault.operands.is_empty()) {
            self.read_operands(
                &self.runtime.program.functions[site.function].code[site.pc],
                &mut operands,
            );
        }
        let culprit = |&operand: &usize| {
            let value = *operands.get(operand)?;
            Some(Culprit {
                operand,
                value: self.runtime.brief(value, CULPRIT_CHARS),
                type_name: Type::of(value).name(),
            })
        };
        let culprits = fault.operands.iter().filter_map(culprit).collect();
        Stop::Failed(Box::new(Failure { kind, message: fault.message, hint: fault.hint, culprits }))
    }
}
