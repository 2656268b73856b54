//! Watching a run, one event at a time.
//!
//! An observed run executes the same ops, singly, and looks at what each has done. So a run
//! that nobody watches pays nothing.

use crate::inspect::ValueRef;
use crate::machine::{Machine, Site, Stop};
use toyc_bytecode::FuncId;

/// Something that has just happened. [`Machine::frames`] shows the stack as it is afterwards.
#[derive(Clone, Copy)]
pub enum Event<'m> {
    /// A frame has been made. It is the innermost, and still has its arguments as given.
    Call,
    /// The innermost frame has been reused by the tail call at `from`.
    TailCall { from: Site },
    /// A frame has returned from the instruction at `from`, and is gone. `value` is what its
    /// caller gets.
    Return { from: Site, value: ValueRef<'m> },
    /// A frame has been dropped by an error on its way to a `catch`. An error that nothing
    /// catches drops no frames: the run stops with them in place.
    Unwind { function: FuncId, value: ValueRef<'m> },
    /// The innermost frame is about to run a statement.
    Statement,
    /// Like `Statement`, for `debugger`.
    Debugger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Frames,
    /// Also [`Event::Statement`] and [`Event::Debugger`].
    Statements,
}

impl Machine {
    /// Interprets up to the next event. The machine comes back with it, to be inspected while
    /// the event's value is in hand.
    #[inline]
    pub fn next_event(&mut self, detail: Detail) -> Result<(Event<'_>, &Machine), Stop> {
        if let Some(stop) = self.pending.take() {
            return Err(stop);
        }
        loop {
            let vm = &mut *self.interpreter;
            if vm.is_unwinding()
                && let Some((function, value)) = vm.unwind_one()
            {
                return Ok((
                    Event::Unwind { function, value: ValueRef::new(&self.interpreter, value) },
                    self,
                ));
            }
            if detail == Detail::Statements
                && !self.announced
                && (vm.at_statement() || vm.at_debugger_statement())
            {
                self.announced = true;
                return Ok((
                    if vm.at_debugger_statement() { Event::Debugger } else { Event::Statement },
                    self,
                ));
            }
            let (from, depth, tail_calls) = (vm.site(), vm.depth(), vm.counts.tail_calls);
            if let Some(stop) = vm.step() {
                return Err(stop);
            }
            self.announced = false;
            let Some(from) = from.filter(|_| vm.site().is_some()) else { continue };
            if vm.depth() > depth {
                return Ok((Event::Call, self));
            } else if vm.depth() < depth {
                let value = vm.returned_value();
                return Ok((
                    Event::Return { from, value: ValueRef::new(&self.interpreter, value) },
                    self,
                ));
            } else if vm.counts.tail_calls > tail_calls {
                return Ok((Event::TailCall { from }, self));
            }
        }
    }
}
