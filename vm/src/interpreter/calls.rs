//! The fast paths of calls and returns. This is where a tail call differs from a call.
//!
//! A caller puts the arguments in its own highest registers, and those become the callee's
//! lowest. The word before them, the *link*, holds the address of the calling op.

use super::cpu::{Cpu, Flow, Source};
use super::op::Op;
use super::stack::Link;
use crate::heap::WORD;
use crate::value::Value;

/// Where a call goes.
#[derive(Clone, Copy)]
pub struct Destination {
    pub entry: *mut Op,
    pub frame_words: usize,
}

impl Cpu<'_> {
    #[inline(always)]
    pub fn call_direct(&mut self) -> Option<Flow> {
        self.push_frame(self.direct_destination())
    }

    #[inline(always)]
    pub fn call_value(&mut self) -> Option<Flow> {
        let (callee, count) = (self.get(Source::Reg(0)), usize::from(self.op().regs[2]));
        let destination = self.destination_of(callee, count)?;
        let flow = self.push_frame(destination)?;
        self.set(count, callee);
        Some(flow)
    }

    /// `count` is `None` for a form that serves any number of arguments.
    #[inline(always)]
    pub fn tail_call_direct(&mut self, count: Option<usize>) -> Option<Flow> {
        let destination = self.direct_destination();
        self.has_room(self.fp, destination).then_some(())?;
        self.slide_arguments(count.unwrap_or(self.op().regs[2].into()));
        self.reuse_frame(destination)
    }

    #[inline(always)]
    pub fn tail_call_value(&mut self, count: Option<usize>) -> Option<Flow> {
        let (callee, count) = (self.get(Source::Reg(0)), count.unwrap_or(self.op().regs[2].into()));
        // Everything is checked first: once the frame is overwritten, an error could no longer
        // name the caller.
        let destination = self.destination_of(callee, count)?;
        self.has_room(self.fp, destination).then_some(())?;
        self.slide_arguments(count);
        self.set(count, callee);
        self.reuse_frame(destination)
    }

    /// A tail call made as a statement.
    #[inline(always)]
    pub fn discarding(
        &mut self,
        tail_call: impl FnOnce(&mut Self) -> Option<Flow>,
    ) -> Option<Flow> {
        let flow = tail_call(self)?;
        self.discard_result();
        Some(flow)
    }

    #[inline(always)]
    pub fn discard_result(&mut self) {
        // SAFETY: every frame has a link.
        unsafe { Link::of(self.fp).discard_result() }
    }

    #[inline(always)]
    pub fn push_frame(&mut self, destination: Destination) -> Option<Flow> {
        let fp = self.fp.wrapping_add(self.op().frame_offset());
        (self.may_deepen() && self.has_room(fp, destination)).then_some(())?;
        // SAFETY: the link is the caller's register just below the arguments.
        unsafe { *Link::of(fp) = Link::to(self.ip) };
        self.fp = fp;
        self.depth += 1;
        self.vm.counts.new_frames += 1;
        self.go(destination.entry, Flow::Next)
    }

    /// The link stays, so the callee will return straight to this frame's caller.
    #[inline(always)]
    pub fn reuse_frame(&mut self, destination: Destination) -> Option<Flow> {
        self.vm.counts.tail_calls += 1;
        self.go(destination.entry, Flow::Next)
    }

    #[inline(always)]
    pub fn pop_frame(&mut self, mut result: Value) -> Option<Flow> {
        // SAFETY: every frame has a link.
        let link = unsafe { *Link::of(self.fp) };
        if link.discards_result() {
            result = Value::NIL;
        }
        self.ip = link.call();
        self.fp =
            self.fp.wrapping_sub(link.short_offset().unwrap_or_else(|| self.op().frame_offset()));
        self.depth = self.depth.wrapping_sub(1);
        self.give(result)
    }

    #[inline(always)]
    fn slide_arguments(&mut self, count: usize) {
        let from = self.fp.wrapping_add(self.op().frame_offset());
        for n in 0..count {
            // One word at a time: a wider load would stall on the stores that have just made them.
            // SAFETY: the verifier has checked that the arguments are in the frame.
            self.set(n, unsafe { from.add(n).read_volatile() });
        }
    }

    #[inline(always)]
    fn direct_destination(&self) -> Destination {
        Destination { entry: self.op().target, frame_words: self.op().cache as usize }
    }

    /// The op remembers its last callee. Testing that is a branch, which the processor can guess
    /// and run past, while a lookup would hold up every op after it.
    #[inline(always)]
    fn destination_of(&mut self, callee: Value, count: usize) -> Option<Destination> {
        let class = Value::size(callee.as_object()?.header().class() as usize);
        if class != self.get(Source::Const(0)) {
            std::hint::cold_path();
            // SAFETY: every function value's code has been lowered.
            let routine = unsafe { self.vm.routines.get(callee.as_function()?).unwrap_unchecked() };
            (routine.exact_args as usize == count).then_some(())?;
            // SAFETY: `ip` is an op.
            let op = unsafe { &mut *self.ip };
            (op.constants[0], op.target, op.cache) = (class, routine.entry, routine.frame_words);
        }
        Some(self.direct_destination())
    }

    /// Only a call that sets a new peak can pass the limit, so one comparison usually does.
    #[inline(always)]
    fn may_deepen(&mut self) -> bool {
        if self.depth >= self.vm.counts.peak_depth {
            std::hint::cold_path();
            if self.depth >= self.vm.runtime.options.max_depth {
                return false;
            }
            self.vm.counts.peak_depth = self.depth + 1;
        }
        true
    }

    #[inline(always)]
    fn has_room(&mut self, fp: *mut Value, destination: Destination) -> bool {
        self.vm.stack.reach(fp.wrapping_byte_add(destination.frame_words * WORD))
    }
}
