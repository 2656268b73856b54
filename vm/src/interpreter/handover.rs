//! What a native tier needs in order to take a frame over, and to give frames back.

use super::Interpreter;
use super::stack::Link;
use crate::fault::{FailureKind, Fault, Outcome};
use crate::heap::{Heap, WORD};
use crate::interrupt::Interrupter;
use crate::machine::{Options, Site, Stop};
use crate::runtime::Runtime;
use crate::value::Value;
use std::sync::Arc;
use toyc_bytecode::{ConstId, GlobalId, Program, Reg};

impl Interpreter {
    /// Makes [`Interpreter::run`] pause whenever it comes to `site`, or no longer.
    pub fn mark(&mut self, site: Site, is_marked: bool) {
        let routine = &mut self.routines[site.function];
        assert!(site.pc < routine.ops().len());
        routine.changed = true;
        // SAFETY: it is an op, and no step is running.
        unsafe { &mut *routine.entry.add(site.pc) }.mark(is_marked);
    }

    /// Likewise for every instruction of the program.
    pub fn mark_all(&mut self, is_marked: bool) {
        for function in self.routines.keys() {
            let ops = self.routines[function].ops();
            // SAFETY: these are ops, and no step is running.
            ops.for_each(|op| unsafe { &mut *op }.mark(is_marked));
            if !is_marked {
                self.fuse(function);
            }
        }
    }

    #[inline]
    pub fn at_mark(&self) -> bool {
        self.op().form == super::forms::Form::Mark
    }

    /// What is left of the fuel that [`Interpreter::run`] was given.
    pub fn fuel(&self) -> usize {
        self.fuel.max(0) as usize
    }

    /// The current frame's registers.
    #[inline]
    pub fn frame_address(&self) -> *mut Value {
        self.fp
    }

    /// # Safety
    /// The register must be live at the next instruction.
    #[inline]
    pub unsafe fn register(&self, reg: Reg) -> Value {
        // SAFETY: the caller's promise.
        unsafe { *self.fp.add(reg.index()) }
    }

    /// For each frame, innermost first: where it is, and a way to read the registers that it holds.
    pub fn sites_and_registers(
        &self,
    ) -> impl Iterator<Item = (Site, impl Fn(Reg) -> Option<Value>)> {
        self.frames().map(move |frame| (frame.site, move |reg| self.register_in(frame, reg)))
    }

    /// How many more bytes of frames the memory limit allows.
    pub fn spare_stack_bytes(&self) -> usize {
        (self.stack_allowance() * WORD).saturating_sub(self.stack_bytes())
    }

    /// Ends the current frame with the result that native code has found for it.
    ///
    /// # Safety
    /// The run must not be over.
    #[inline]
    pub unsafe fn return_from_frame(&mut self, result: Value) {
        self.with_cpu(|cpu| cpu.pop_frame(result));
    }

    /// Writes out a frame that native code was running: over the current frame, or else as the
    /// callee of the call that the current frame is at. Its registers start unset.
    ///
    /// # Safety
    /// `site` must be an instruction, and the caller must then write each register that is live
    /// there. Unless `replace`, the current frame must be at a `Call`.
    #[inline]
    pub unsafe fn restore_frame(
        &mut self,
        site: Site,
        replace: bool,
        discard: bool,
    ) -> Result<*mut Value, Stop> {
        let offset = if replace { 0 } else { self.op().frame_offset() };
        let destination = self.routines[site.function].destination();
        let words = offset + destination.frame_words;
        if !self.stack.reach(self.fp.wrapping_add(words)) {
            // Garbage cannot be collected while the frames are not whole, so the heap is left for
            // the next call or collection to count.
            let fits = self.stack_bytes() + words * WORD <= self.runtime.options.max_memory;
            let grown = if fits { self.grow_stack(words) } else { Err(Fault::out_of_memory()) };
            grown.map_err(|fault| self.fail(*fault))?;
            self.stack.reach(self.fp.wrapping_add(words));
        }
        // SAFETY: the stack has room for the link and the frame.
        unsafe {
            if !replace {
                self.fp = self.fp.add(offset);
                *Link::of(self.fp) = Link::to(self.ip);
                self.depth += 1;
                self.counts.peak_depth = self.counts.peak_depth.max(self.depth);
            }
            if discard {
                Link::of(self.fp).discard_result();
            }
            (0..destination.frame_words)
                .for_each(|reg| self.fp.add(reg).write_volatile(Value::UNSET));
            self.ip = destination.entry.add(site.pc);
        }
        Ok(self.fp)
    }

    /// Makes a value for a frame that is being written out.
    #[inline]
    pub fn restore_value(
        &mut self,
        make: impl FnOnce(&mut Heap) -> Outcome,
    ) -> Result<Value, Stop> {
        make(&mut self.runtime.heap).map_err(|fault| self.fail(*fault))
    }
}

impl Runtime {
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn interrupter(&self) -> &Interrupter {
        &self.interrupter
    }

    /// A constant's value never moves.
    pub fn constant(&self, constant: ConstId) -> Value {
        self.constants[constant]
    }

    /// Input and output cannot be tried again, so the next attempt gets their fault instead.
    /// Any other fault will simply happen again. What comes back is only a stand-in.
    pub fn defer(&mut self, fault: Box<Fault>) -> Box<Fault> {
        if matches!(fault.kind, Some(FailureKind::Input(_) | FailureKind::Output(_))) {
            self.deferred = Some(fault);
        }
        Fault::interrupted()
    }

    /// A global stays at this address until another program is loaded.
    pub fn global(&mut self, global: GlobalId) -> &mut Value {
        &mut self.globals[global]
    }
}
