//! The memory that native code shares with Rust, and the way into native code.

use crate::backend::Unit;
use crate::exit::{self, Departure};
use crate::jobs::Recall;
use corosensei::stack::{DefaultStack, Stack};
use std::sync::atomic::Ordering::SeqCst;
use toyc_bytecode::Function;
use toyc_vm::Stop;
use toyc_vm::tier::{Interpreter, Value, prefer_huge_pages};

/// The most values that native code hands over at once.
pub const SCRATCH: usize = 1024;

/// Room below the stack's limit for one more native frame and the operations that it calls.
const STACK_MARGIN: usize = 1 << 20;

/// Two such frames fit in the margin, since one that makes no calls does not check the stack.
pub const MAX_FRAME_BYTES: usize = STACK_MARGIN / 4;

pub struct Context {
    pub vm: *mut Interpreter,
    /// The registers of the interpreter frame whose loop is being entered.
    pub frame: *mut Value,
    /// The depth of the innermost frame whose result is already being replaced with `nil`.
    pub discarding: usize,
    /// What the frames that are leaving have raised, until they meet a handler. Or else `NONE`.
    pub raised: u64,
    /// The result of a helper that has to preserve every register.
    pub answer: u64,
    /// The stack pointer at the last new peak of depth.
    pub stack_at_peak: usize,
    pub stack_base: usize,
    /// Calls and rounds of loops that general code may make before it leaves to be specialised.
    pub fuel: i64,
    /// Operands on their way to a helper, or a frame's values on their way out.
    pub scratch: [u64; SCRATCH],
    /// What `type` has given, by a word's low byte and then by an object's kind. Zero until then.
    pub type_names: [u64; 512],
    /// The frames that have left, innermost first: each one's values, then its `Exit`'s address.
    pub departed: Vec<u64>,
    /// By function.
    pub table: Vec<TableEntry>,
    pub recall: Recall,
}

/// How one native function calls another, so that either can be compiled again.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct TableEntry {
    pub code: usize,
    /// The argument count for which `code` can be called as it is. No count matches [`NO_CODE`].
    pub exact_args: u64,
}

const NO_CODE: TableEntry = TableEntry { code: 0, exact_args: u64::MAX };

pub fn exact_args(function: &Function) -> u64 {
    if function.rest { NO_CODE.exact_args } else { function.params.into() }
}

/// Calls `code` at `depth` with the inputs at `frame`.
pub type Trampoline = unsafe extern "C" fn(code: usize, depth: usize, frame: *const Value) -> u64;

/// The stack that native code runs on. Only the part that is used costs memory.
pub struct NativeStack {
    stack: DefaultStack,
    bytes: usize,
}

impl NativeStack {
    pub fn new(wanted: usize) -> Option<NativeStack> {
        // The system may refuse a large reservation, and a smaller one only means leaving sooner.
        let mut sizes = std::iter::successors(Some(wanted.max(STACK_MARGIN)), |&bytes| {
            (bytes > STACK_MARGIN).then_some(bytes / 2)
        });
        let (stack, bytes) =
            sizes.find_map(|bytes| Some((DefaultStack::new(bytes + STACK_MARGIN).ok()?, bytes)))?;
        let lowest = std::ptr::with_exposed_provenance_mut(stack.base().get() - bytes);
        // SAFETY: the range is part of the stack. Its top is left out, for shallow programs' sake.
        unsafe { prefer_huge_pages(lowest, bytes.saturating_sub(4 << 20)) };
        Some(NativeStack { stack, bytes })
    }

    pub fn run<T>(&mut self, work: impl FnOnce(StackBounds) -> T) -> T {
        let bounds = StackBounds { base: self.stack.base().get(), bytes: self.bytes };
        corosensei::on_stack(&mut self.stack, || work(bounds))
    }
}

/// Given only to code that is running on a [`NativeStack`].
#[derive(Clone, Copy)]
pub struct StackBounds {
    base: usize,
    bytes: usize,
}

/// How native code ended.
pub enum Outcome {
    Returned,
    Left(Departure),
    Stopped(Stop),
}

impl Context {
    pub fn new(vm: &Interpreter) -> Box<Context> {
        Box::new(Context {
            vm: std::ptr::null_mut(),
            frame: std::ptr::null_mut(),
            discarding: usize::MAX,
            raised: Value::NONE,
            answer: 0,
            stack_at_peak: usize::MAX,
            stack_base: 0,
            fuel: 0,
            scratch: [0; SCRATCH],
            type_names: [0; 512],
            departed: Vec::new(),
            table: vec![NO_CODE; vm.runtime.program().functions.len()],
            recall: Recall::new(vm.runtime.interrupter().clone()),
        })
    }

    /// Runs the interpreter's current frame natively, from the site that `unit` was compiled for.
    #[inline]
    pub fn enter(&mut self, vm: &mut Interpreter, unit: &Unit, stack: StackBounds) -> Outcome {
        assert_eq!(vm.site(), Some(unit.site));
        // Leaving copies the frames, and the memory limit has to have room for the copy.
        let room = stack.bytes.min(vm.spare_stack_bytes() / 3 + (1 << 16));
        let interrupter = vm.runtime.interrupter();
        let limit = stack.base - room;
        if interrupter.native_limit().load(SeqCst) != limit {
            interrupter.native_limit().store(limit, SeqCst);
            if interrupter.is_requested() || self.recall.is_due() {
                interrupter.native_limit().store(usize::MAX, SeqCst);
            }
        }
        (self.frame, self.stack_base, self.discarding) =
            (vm.frame_address(), stack.base, usize::MAX);
        let depth = vm.depth();
        self.vm = vm;
        // SAFETY: the unit was compiled for this site, this context and this interpreter, and it
        // checks the stack against the limit that has just been set.
        let result = unsafe { (unit.trampoline)(unit.code, depth, self.frame) };

        let used = stack.base.saturating_sub(self.stack_at_peak);
        vm.counts.native_stack_bytes = vm.counts.native_stack_bytes.max(used);
        if result == Value::NONE {
            self.raised = Value::NONE;
            // SAFETY: native code has just left, and this is what it wrote.
            return unsafe { exit::restore(vm, &mut self.departed) }
                .map_or_else(Outcome::Stopped, Outcome::Left);
        }
        // SAFETY: the frame was live, and native code returns a value.
        unsafe { vm.return_from_frame(Value::from_bits(result)) };
        Outcome::Returned
    }
}
