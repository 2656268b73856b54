//! The stack of frames: its memory, its links, and walking it.

use super::op::Op;
use super::{Counts, Interpreter};
use crate::fault::{Fault, Outcome};
use crate::heap::{Region, WORD};
use crate::machine::{Site, Stop};
use crate::value::Value;
use toyc_bytecode::{Flow, FuncId, FunctionKind, Reg};

pub struct Stack {
    /// The highest point that a frame has reached.
    high: *mut Value,
    /// Frames may go this far before the memory limit has to be looked at again.
    end: *mut Value,
    /// How many words at the bottom are the top level's own, and not counted.
    floor: usize,
    region: Region,
}

impl Stack {
    pub fn new() -> Stack {
        let region = Region::default();
        Stack { high: region.start(), end: region.start(), floor: 0, region }
    }

    pub fn bottom(&self) -> *mut Value {
        self.region.start()
    }

    /// Notes that a frame will reach `top`, unless there is no room.
    #[inline(always)]
    pub fn reach(&mut self, top: *mut Value) -> bool {
        if top > self.high {
            std::hint::cold_path();
            if top > self.end {
                return false;
            }
            self.high = top;
        }
        true
    }

    fn words_below(&self, address: *mut Value) -> usize {
        (address.addr() - self.bottom().addr()) / WORD
    }
}

/// The word below a frame: the address of the op that called it, with two flags.
/// Ops are aligned to 64 bytes, which leaves room for a short distance to the caller's frame too.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Link(*mut Op);

impl Link {
    /// A tail call was made as a statement, so the frame gives `nil` whatever it returns.
    const DISCARD: usize = 1;
    /// A collection has seen the frames below, and they cannot change while this one lives.
    const SCANNED: usize = 2;

    /// # Safety
    /// `fp` must be a frame.
    #[inline(always)]
    pub unsafe fn of<'a>(fp: *mut Value) -> &'a mut Link {
        // SAFETY: the caller's promise.
        unsafe { &mut *fp.sub(1).cast() }
    }

    #[inline(always)]
    pub fn to(call: *mut Op) -> Link {
        // SAFETY: only the address of an op is ever made into a link.
        Link(call.map_addr(|address| address | usize::from(unsafe { (*call).selector })))
    }

    /// What a call op keeps as its selector, to go in the links that it makes.
    pub fn short_offset_bits(frame_offset: u16) -> u8 {
        if frame_offset < 16 { (frame_offset as u8) << 2 } else { 0 }
    }

    /// With this, one return need not wait for the op of the last to be loaded.
    #[inline(always)]
    pub fn short_offset(self) -> Option<usize> {
        let offset = self.0.addr() >> 2 & 15;
        if offset == 0 {
            std::hint::cold_path();
            return None;
        }
        Some(offset)
    }

    #[inline(always)]
    pub fn call(self) -> *mut Op {
        self.0.map_addr(|address| address & !(align_of::<Op>() - 1))
    }

    #[inline(always)]
    pub fn discards_result(self) -> bool {
        self.0.addr() & Link::DISCARD != 0
    }

    #[inline(always)]
    pub fn discard_result(&mut self) {
        self.0 = self.0.map_addr(|address| address | Link::DISCARD);
    }

    /// Sets the flag, and says whether it was set before.
    pub fn mark_scanned(&mut self) -> bool {
        let before = self.0.addr();
        self.0 = self.0.map_addr(|address| address | Link::SCANNED);
        before & Link::SCANNED != 0
    }
}

/// A live frame, valid until the interpreter runs again.
#[derive(Clone, Copy)]
pub struct RawFrame {
    /// The next instruction, or in a waiting frame the call that it waits for.
    pub site: Site,
    pub(super) ip: *mut Op,
    pub(super) fp: *mut Value,
    /// In a waiting frame, how many registers are below the callee's link.
    pub kept: Option<usize>,
}

impl RawFrame {
    #[inline]
    pub(super) fn at(ip: *mut Op, fp: *mut Value) -> Option<RawFrame> {
        // SAFETY: `ip` is an op.
        unsafe { &*ip }.site().map(|site| RawFrame { site, ip, fp, kept: None })
    }

    #[inline]
    pub fn caller(self) -> Option<RawFrame> {
        let call = self.link().call();
        // SAFETY: a link points at an op.
        let offset = unsafe { &*call }.frame_offset();
        RawFrame::at(call, self.fp.wrapping_sub(offset))
            .map(|frame| RawFrame { kept: Some(offset - 1), ..frame })
    }

    pub fn discards_result(self) -> bool {
        self.link().discards_result()
    }

    fn link(self) -> Link {
        // SAFETY: `fp` is a frame.
        unsafe { *Link::of(self.fp) }
    }
}

/// A run that is set aside. The stack can move meanwhile, so its places are kept as offsets.
pub struct Suspended {
    pub(super) ip: *mut Op,
    pub(super) frame: usize,
    pub(super) unwinding: Option<super::unwind::Unwinding>,
    depth: usize,
    counts: Counts,
    high: usize,
}

impl Interpreter {
    /// Forgets any earlier run, and gets ready to run a top level.
    pub(crate) fn start(&mut self, function: FuncId) -> Outcome<()> {
        (self.ip, self.fp, self.depth) =
            (self.boot.as_mut_ptr().wrapping_add(1), self.stack.bottom(), 0);
        (self.unwinding, self.result, self.counts) = (None, Value::NIL, Counts::default());
        self.runtime.heap.forget_peak();
        self.begin(function, 1, &[])?;
        self.stack.floor = 1 + self.runtime.program.functions[function].variables.len();
        self.stack.high = self.stack.bottom().wrapping_add(self.stack.floor);
        Ok(())
    }

    /// Sets the run aside, and gets ready to run a top level above its frames.
    pub(crate) fn suspend_for(&mut self, function: FuncId, args: &[Value]) -> Outcome<()> {
        self.suspended.push(Suspended {
            ip: self.ip,
            frame: self.stack.words_below(self.fp),
            unwinding: self.unwinding.take(),
            depth: self.depth,
            counts: self.counts,
            high: self.stack.words_below(self.stack.high),
        });
        let in_use = self.site().map_or(0, |site| self.routines[site.function].frame_words);
        self.begin(function, in_use as usize + 1, args)
    }

    pub(crate) fn take_up_suspended(&mut self) {
        let Some(run) = self.suspended.pop() else { return };
        (self.ip, self.fp) = (run.ip, self.stack.bottom().wrapping_add(run.frame));
        (self.depth, self.counts, self.unwinding) = (run.depth, run.counts, run.unwinding);
        self.stack.high = self.stack.bottom().wrapping_add(run.high);
    }

    /// Makes a frame for a top level, `offset` words above the current one.
    fn begin(&mut self, id: FuncId, offset: usize, args: &[Value]) -> Outcome<()> {
        let function = &self.runtime.program.functions[id];
        assert!(
            function.kind == FunctionKind::TopLevel && usize::from(function.params) == args.len()
        );
        let destination = self.routines[id].destination();
        self.grow_stack(offset + destination.frame_words)?;
        (self.ip, self.fp) = (destination.entry, self.fp.wrapping_add(offset));
        // SAFETY: the stack has just been given room for the link and the frame.
        unsafe {
            *Link::of(self.fp) = Link::to(self.boot.as_mut_ptr());
            self.fp.copy_from_nonoverlapping(args.as_ptr(), args.len());
        }
        Ok(())
    }

    /// The top level has returned, and left its result where its link was.
    pub(super) fn finish(&mut self) -> Stop {
        if self.depth == self.suspended.last().map_or(0, |run| run.depth).wrapping_sub(1) {
            self.depth = self.depth.wrapping_add(1);
            // SAFETY: `pop_frame` has just written this word.
            self.result = unsafe { *self.fp };
        }
        Stop::Finished
    }

    /// Makes sure that `words` above the current frame's start can be used, within the memory
    /// limit. Gives `false` if it had to collect first.
    pub(super) fn make_room(&mut self, words: usize) -> Outcome<bool> {
        if self.stack.reach(self.fp.wrapping_add(words)) {
            return Ok(true);
        }
        let needed = self.stack.words_below(self.fp) + words;
        let must_collect = needed > self.stack_allowance();
        if must_collect {
            self.collect(true)?;
            if needed > self.stack_allowance() {
                return Err(Fault::out_of_memory());
            }
        }
        self.grow_stack(words)?;
        self.stack.reach(self.fp.wrapping_add(words));
        Ok(!must_collect)
    }

    /// How many words the heap leaves for the stack.
    pub(super) fn stack_allowance(&self) -> usize {
        self.runtime.options.max_memory.saturating_sub(self.runtime.heap.old_bytes()) / WORD
    }

    /// Gives the stack memory for `words` above the current frame's start, whatever the limit.
    pub(super) fn grow_stack(&mut self, words: usize) -> Outcome<()> {
        let (frame, high) =
            (self.stack.words_below(self.fp), self.stack.words_below(self.stack.high));
        let (needed, allowed) = (frame + words, self.stack_allowance());
        if needed > self.stack.region.words() {
            let wanted = (needed * 2).max(1 << 10).min(allowed).max(needed + needed / 16);
            self.stack.region.resize(wanted).ok_or_else(Fault::out_of_memory)?;
        }
        let bottom = self.stack.bottom();
        (self.fp, self.stack.high) = (bottom.wrapping_add(frame), bottom.wrapping_add(high));
        self.stack.end = bottom.wrapping_add(allowed.clamp(needed, self.stack.region.words()));
        Ok(())
    }

    /// The bytes below the current frame.
    pub(super) fn stack_bytes(&self) -> usize {
        self.stack.words_below(self.fp) * WORD
    }

    pub(crate) fn peak_stack_bytes(&self) -> usize {
        // The last word that a frame reaches is the spare one.
        self.stack.words_below(self.stack.high).saturating_sub(self.stack.floor + 1) * WORD
    }

    /// Innermost first. The last is the top level's.
    #[inline]
    pub(crate) fn frames(&self) -> impl Iterator<Item = RawFrame> + use<> {
        // A frame's caller is looked up only if it is asked for.
        let mut previous: Option<RawFrame> = None;
        let innermost = RawFrame::at(self.ip, self.fp);
        std::iter::from_fn(move || {
            previous = Some(previous.map_or(innermost, RawFrame::caller)?);
            previous
        })
    }

    /// What `stack()` lists: outermost first, without the top level.
    pub(super) fn functions_on_stack(&self) -> Vec<FuncId> {
        let mut functions: Vec<FuncId> = self.frames().map(|frame| frame.site.function).collect();
        functions.pop();
        functions.reverse();
        functions
    }

    pub fn flow(&self, function: FuncId) -> &Flow {
        self.routines[function].flow(&self.runtime.program.functions[function])
    }

    /// The value of a register, if the frame holds one there.
    #[inline]
    pub(crate) fn register_in(&self, frame: RawFrame, reg: Reg) -> Option<Value> {
        let held = frame.kept.is_none_or(|kept| reg.index() < kept)
            && self.flow(frame.site.function).holds(frame.site.pc, reg);
        // SAFETY: a register that is held has been written, and every collection since has seen it.
        held.then(|| unsafe { *frame.fp.add(reg.index()) })
    }

    /// What the frame that has just returned gave to its caller.
    pub(crate) fn returned_value(&self) -> Value {
        // SAFETY: after a return, `ip` follows the call, whose `dst` has just been written.
        unsafe { *self.fp.add((*self.ip.sub(1)).dst.into()) }
    }
}
