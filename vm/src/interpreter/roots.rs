//! Showing the collector what the frames hold.

use super::Interpreter;
use super::stack::{Link, RawFrame};
use crate::fault::{Fault, Outcome};
use crate::heap::Tracer;
use crate::value::Value;
use toyc_bytecode::Reg;

impl Interpreter {
    /// Collects garbage, and enforces the memory limit.
    pub(crate) fn collect(&mut self, force_full: bool) -> Outcome<()> {
        let stack_bytes = self.stack_bytes();
        let Interpreter { runtime, routines, suspended, stack, unwinding, result, .. } = self;
        let (program, globals) = (&runtime.program, &mut runtime.globals);
        let innermost = RawFrame::at(self.ip, self.fp);

        let was_full = runtime.heap.collect(force_full, stack_bytes, |tracer| {
            let visit_frames = |tracer: &mut Tracer, innermost: Option<RawFrame>| {
                // A deep stack is mostly the same call over and over.
                let mut cached: (Option<_>, Vec<Reg>) = (None, Vec::new());
                for frame in std::iter::successors(innermost, |frame| frame.caller()) {
                    if cached.0 != Some((frame.ip, frame.kept)) {
                        let function = frame.site.function;
                        let flow = routines[function].flow(&program.functions[function]);
                        let kept = |reg: &Reg| frame.kept.is_none_or(|kept| reg.index() < kept);
                        cached.0 = Some((frame.ip, frame.kept));
                        cached.1.clear();
                        cached.1.extend(flow.held(frame.site.pc).iter().filter(kept));
                    }
                    // SAFETY: held registers are in the frame and hold values.
                    cached
                        .1
                        .iter()
                        .for_each(|reg| tracer.visit(unsafe { &mut *frame.fp.add(reg.index()) }));
                    // SAFETY: `fp` is a frame.
                    if unsafe { Link::of(frame.fp) }.mark_scanned() && !tracer.is_full() {
                        break;
                    }
                }
            };
            visit_frames(tracer, innermost);
            for run in suspended.iter_mut() {
                visit_frames(tracer, RawFrame::at(run.ip, stack.bottom().wrapping_add(run.frame)));
                run.unwinding.iter_mut().for_each(|it| tracer.visit(&mut it.value));
            }
            let others = unwinding.iter_mut().map(|it| &mut it.value).chain([result]);
            globals.values_mut().chain(others).for_each(|value: &mut Value| tracer.visit(value));
        });

        let too_much =
            was_full && runtime.heap.live_bytes() + stack_bytes > runtime.options.max_memory;
        if too_much { Err(Fault::out_of_memory()) } else { Ok(()) }
    }
}
