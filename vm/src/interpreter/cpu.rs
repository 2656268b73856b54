//! Dispatch: how one op's handler gets to the next.
//!
//! In an optimised build each handler ends by jumping to the next, with the interpreter's state
//! in processor registers. In any other build it returns to a loop. The steps are the same.

use super::Interpreter;
use super::forms::Form;
use super::op::{CONSTANT, Op};
use crate::value::Value;

pub type Handler = fn(*mut Op, *mut Value, &mut Interpreter, usize, isize) -> Exit;

/// The interpreter while a step runs.
///
/// `ip` is an op whose form suits its instruction, and `fp` is a frame of that instruction's
/// function. The verifier has checked the instruction's registers against that frame, and that
/// those it reads hold values. Every `unsafe` block in a step rests on this.
pub struct Cpu<'a> {
    pub ip: *mut Op,
    pub fp: *mut Value,
    pub vm: &'a mut Interpreter,
    pub depth: usize,
    pub fuel: isize,
    /// In a fused handler: the register that the first step has put a float in, and that float.
    pub last_float: Option<(u16, f64)>,
}

/// How a step ended.
#[derive(Clone, Copy)]
pub enum Flow {
    /// `ip` is the op that usually follows.
    Next,
    /// `ip` is the target of a branch that was taken.
    Branched,
    Exit(Exit),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// The op is done, and the fuel has run out or a collection may be due.
    Poll,
    /// The op has done nothing, and needs the slow path.
    Slow,
    Mark,
}

pub const SLOW: Flow = Flow::Exit(Exit::Slow);

/// The fast path of one form. `None` means that a guard failed.
pub trait Step {
    #[cfg_attr(not(threaded), allow(dead_code))]
    const FORM: Form;
    fn step(cpu: &mut Cpu) -> Option<Flow>;
}

/// Where a form finds operand number `n`.
#[derive(Clone, Copy)]
pub enum Source {
    Reg(usize),
    Const(usize),
    Either(usize),
}

impl Interpreter {
    pub(super) fn dispatch(&mut self) -> Exit {
        (self.op().handler)(self.ip, self.fp, self, self.depth, self.fuel)
    }

    #[inline]
    pub(super) fn dispatch_one(&mut self) -> Exit {
        self.op().own_form.single()(self.ip, self.fp, self, self.depth, self.fuel)
    }

    /// Lets the slow path use a piece of a fast one.
    #[inline(always)]
    pub(super) fn with_cpu<T>(&mut self, work: impl FnOnce(&mut Cpu) -> T) -> T {
        let mut cpu = Cpu {
            ip: self.ip,
            fp: self.fp,
            depth: self.depth,
            fuel: self.fuel,
            vm: self,
            last_float: None,
        };
        let result = work(&mut cpu);
        cpu.exit(Exit::Poll);
        result
    }
}

/// Runs one op and returns.
pub fn single<S: Step>(
    ip: *mut Op,
    fp: *mut Value,
    vm: &mut Interpreter,
    depth: usize,
    fuel: isize,
) -> Exit {
    let mut cpu = Cpu { ip, fp, vm, depth, fuel, last_float: None };
    match S::step(&mut cpu).unwrap_or(SLOW) {
        Flow::Next | Flow::Branched => cpu.exit(Exit::Poll),
        Flow::Exit(exit) => cpu.exit(exit),
    }
}

/// Runs one op and jumps to the next.
pub fn threaded<S: Step>(
    ip: *mut Op,
    fp: *mut Value,
    vm: &mut Interpreter,
    depth: usize,
    fuel: isize,
) -> Exit {
    let mut cpu = Cpu { ip, fp, vm, depth, fuel, last_float: None };
    let flow = S::step(&mut cpu);
    cpu.follow(flow)
}

/// Runs two ops with no dispatch between them, as long as the second still has its form.
#[cfg(threaded)]
pub fn fused<A: Step, B: Step>(
    ip: *mut Op,
    fp: *mut Value,
    vm: &mut Interpreter,
    depth: usize,
    fuel: isize,
) -> Exit {
    let mut cpu = Cpu { ip, fp, vm, depth, fuel, last_float: None };
    match A::step(&mut cpu) {
        Some(Flow::Next) if cpu.op().form == B::FORM => {
            let flow = B::step(&mut cpu);
            cpu.follow(flow)
        }
        Some(Flow::Next) => {
            std::hint::cold_path();
            cpu.follow(Some(Flow::Next))
        }
        flow => cpu.follow(flow),
    }
}

impl Cpu<'_> {
    #[inline(always)]
    fn follow(self, flow: Option<Flow>) -> Exit {
        match flow.unwrap_or(SLOW) {
            Flow::Next | Flow::Branched if cfg!(threaded) => {
                (self.op().handler)(self.ip, self.fp, self.vm, self.depth, self.fuel)
            }
            Flow::Next | Flow::Branched => self.exit(Exit::Poll),
            Flow::Exit(exit) => {
                std::hint::cold_path();
                self.exit(exit)
            }
        }
    }

    #[inline(always)]
    fn exit(self, exit: Exit) -> Exit {
        (self.vm.ip, self.vm.fp, self.vm.depth, self.vm.fuel) =
            (self.ip, self.fp, self.depth, self.fuel);
        exit
    }

    #[inline(always)]
    pub fn op(&self) -> &Op {
        // SAFETY: see `Cpu`.
        unsafe { &*self.ip }
    }

    #[inline(always)]
    pub fn reg(&self, reg: impl Into<usize>) -> Value {
        // SAFETY: see `Cpu`.
        unsafe { *self.fp.add(reg.into()) }
    }

    #[inline(always)]
    pub fn set(&mut self, reg: impl Into<usize>, value: Value) {
        // SAFETY: see `Cpu`.
        unsafe { *self.fp.add(reg.into()) = value }
    }

    #[inline(always)]
    pub fn get(&self, source: Source) -> Value {
        let op = self.op();
        match source {
            Source::Either(n) if op.regs[n] == CONSTANT => op.constants[n],
            Source::Reg(n) | Source::Either(n) => self.reg(op.regs[n]),
            Source::Const(n) => op.constants[n],
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Flow> {
        self.ip = self.ip.wrapping_add(1);
        Some(Flow::Next)
    }

    /// Stores the result and goes on.
    #[inline(always)]
    pub fn give(&mut self, value: Value) -> Option<Flow> {
        self.set(self.op().dst, value);
        self.next()
    }

    /// Goes on after an operation that may have allocated, or taken a long time.
    #[inline(always)]
    pub fn after_operation(&self, flow: Flow) -> Option<Flow> {
        let runtime = &self.vm.runtime;
        let must_poll = runtime.heap.collection_is_due() || runtime.interrupter.is_requested();
        Some(if must_poll { Flow::Exit(Exit::Poll) } else { flow })
    }

    /// Transfers control. Every endless run does so for ever, so this is where fuel is burnt.
    #[inline(always)]
    pub fn go(&mut self, target: *mut Op, flow: Flow) -> Option<Flow> {
        self.ip = target;
        self.fuel -= 1;
        Some(if self.fuel == 0 { Flow::Exit(Exit::Poll) } else { flow })
    }

    #[inline(always)]
    pub fn branch(&mut self, taken: bool) -> Option<Flow> {
        if !taken {
            return self.next();
        }
        // Every later op waits for `ip`, and adding to it is quicker than loading it.
        if self.op().skips_one() {
            self.ip = self.ip.wrapping_add(2);
            return Some(Flow::Branched);
        }
        self.go(self.op().target, Flow::Branched)
    }
}
