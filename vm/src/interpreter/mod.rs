//! The interpreter.
//!
//! Every instruction is lowered to one [`op::Op`], which starts in the slow path (`slow`). That
//! path does the work through the shared operations and then *quickens* the op: it picks the
//! form (`forms`) whose guarded fast path (`steps`, `calls`) suits the values it has just seen.
//! A fast path whose guard fails has changed nothing, and hands the op back to the slow path.
//!
//! Frames live in one growable region (`stack`), never on the native stack.

mod calls;
mod cpu;
mod forms;
mod handover;
mod op;
mod quicken;
mod roots;
mod slow;
mod stack;
mod steps;
mod unwind;

pub(crate) use stack::RawFrame;

use crate::machine::{Site, Stop};
use crate::runtime::Runtime;
use crate::value::Value;
use cpu::Exit;
use cranelift_entity::PrimaryMap;
use op::{Op, Routine};
use stack::Stack;
use toyc_bytecode::FuncId;

pub struct Interpreter {
    pub runtime: Runtime,
    pub counts: Counts,
    /// The next instruction, its frame and the number of frames. While ops run, these and the
    /// fuel are in processor registers instead.
    ip: *mut Op,
    fp: *mut Value,
    depth: usize,
    fuel: isize,
    /// Fuel burnt since a function was last fused.
    burnt: usize,
    stack: Stack,
    routines: PrimaryMap<FuncId, Routine>,
    /// A stand-in for the call that started the run, and the op that its return lands on.
    boot: Vec<Op>,
    /// Runs that are set aside while a debugger evaluates an expression.
    suspended: Vec<stack::Suspended>,
    unwinding: Option<unwind::Unwinding>,
    /// The slow path's operands, kept to save allocating.
    operands: Vec<Value>,
    pub(crate) result: Value,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Calls that made a frame.
    pub new_frames: u64,
    pub tail_calls: u64,
    pub peak_depth: usize,
    /// The most stack that native code has used.
    pub native_stack_bytes: usize,
    /// Failed operations that were caught, and listings of the stack. Native code leaves for each.
    pub stack_walks: usize,
}

/// Why [`Interpreter::run`] came back.
pub enum Pause {
    OutOfFuel,
    /// The next instruction is one that [`Interpreter::mark`] has marked.
    Mark,
    Stop(Stop),
}

impl Interpreter {
    /// Each call and each jump burns one unit of fuel. This much lasts some microseconds.
    pub const SLICE: usize = 4000;

    pub(crate) fn new(runtime: Runtime) -> Interpreter {
        let stack = Stack::new();
        let mut boot = Op::boot();
        Interpreter {
            runtime,
            counts: Counts::default(),
            ip: boot.as_mut_ptr().wrapping_add(1),
            fp: stack.bottom(),
            depth: 0,
            fuel: 0,
            burnt: 0,
            stack,
            routines: PrimaryMap::new(),
            boot,
            suspended: Vec::new(),
            unwinding: None,
            operands: Vec::new(),
            result: Value::NIL,
        }
    }

    /// Lowers the functions that are new, and forgets what the old ones had cached.
    pub(crate) fn link(&mut self) {
        self.routines.values_mut().for_each(Routine::reset);
        for (id, function) in self.runtime.program.functions.iter().skip(self.routines.len()) {
            self.routines.push(Routine::lower(id, function, &self.runtime.constants));
        }
    }

    /// Runs until `fuel` calls and jumps have been made, or something else comes up.
    pub fn run(&mut self, fuel: usize) -> Pause {
        self.fuel = fuel as isize;
        loop {
            self.finish_unwinding();
            if let Some(stop) = self.poll() {
                return Pause::Stop(stop);
            }
            if self.fuel <= 0 {
                self.fuse_if_hot(fuel);
                return Pause::OutOfFuel;
            }
            match self.dispatch() {
                Exit::Poll => {}
                Exit::Mark => return Pause::Mark,
                Exit::Slow => {
                    if let Some(stop) = self.execute_slowly() {
                        return Pause::Stop(stop);
                    }
                }
            }
        }
    }

    /// Runs one instruction, even if it is marked. If it raises an error that will be caught,
    /// the frames stay as they are until [`Interpreter::finish_unwinding`].
    #[inline]
    pub fn step(&mut self) -> Option<Stop> {
        self.poll().or_else(|| match self.dispatch_one() {
            Exit::Poll | Exit::Mark => None,
            Exit::Slow => self.execute_slowly(),
        })
    }

    /// Does what can only be done between two instructions.
    #[inline]
    fn poll(&mut self) -> Option<Stop> {
        if self.site().is_none() {
            return Some(self.finish());
        }
        if self.runtime.heap.collection_is_due()
            && let Err(fault) = self.collect(false)
        {
            return Some(self.fail(*fault));
        }
        self.runtime.interrupter.take().then_some(Stop::Interrupted)
    }

    /// The next instruction, unless the run is over.
    #[inline]
    pub fn site(&self) -> Option<Site> {
        self.op().site()
    }

    #[inline]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Whether the next instruction begins a statement.
    #[inline]
    pub(crate) fn at_statement(&self) -> bool {
        self.op().starts_statement()
    }

    #[inline]
    pub(crate) fn at_debugger_statement(&self) -> bool {
        self.op().is_debugger()
    }

    #[inline(always)]
    fn op(&self) -> &Op {
        // SAFETY: `ip` always points at an op of `routines` or `boot`, neither of which moves.
        unsafe { &*self.ip }
    }
}
