//! The VM as an embedder sees it.

use crate::console::Console;
use crate::fault::Failure;
use crate::inspect::{Frame, ValueRef};
use crate::interpreter::{Interpreter, Pause};
use crate::interrupt::Interrupter;
use crate::runtime::Runtime;
use crate::tier::Tier;
use crate::value::Value;
use std::sync::Arc;
use toyc_bytecode::{FuncId, GlobalId, Program, VerifyError, verify};

/// Runs programs. Load one, [`start`](Machine::start) a top level, and [`resume`](Machine::resume)
/// it or watch it with [`next_event`](Machine::next_event). The two can be mixed freely, and
/// whenever either has returned, the frames can be inspected.
pub struct Machine {
    /// Boxed, because native code has its address built in.
    pub(crate) interpreter: Box<Interpreter>,
    tier: Option<Box<dyn Tier>>,
    /// A stop that came up before the run was resumed.
    pub(crate) pending: Option<Stop>,
    /// Whether the statement about to run has been reported as an event.
    pub(crate) announced: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub max_depth: usize,
    /// The bytes that frames and live data may take together.
    pub max_memory: usize,
    pub seed: u64,
    /// What the program sees as `args`.
    pub args: Vec<String>,
    /// Whether [`Machine::stats`] will be read. Without it, native code does not count.
    pub count: bool,
    /// Collect more often, to find the peak of live data to within about a quarter.
    pub measure_heap: bool,
    /// For tests: collect after every allocation, and compile speculatively at once.
    pub stress: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            max_depth: 1_000_000,
            max_memory: 2 << 30,
            seed: 0,
            args: Vec::new(),
            count: true,
            measure_heap: false,
            stress: false,
        }
    }
}

#[derive(Debug)]
pub enum Stop {
    /// The top level has returned [`Machine::result`].
    Finished,
    /// The frames are those of the moment of failure.
    Failed(Box<Failure>),
    /// The [`Interrupter`] was used. The run can be resumed.
    Interrupted,
}

/// An instruction of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    pub function: FuncId,
    pub pc: usize,
}

/// What a run has done since it was started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// Calls of toy functions, tail calls included.
    pub calls: u64,
    pub tail_calls: u64,
    pub peak_frames: usize,
    pub peak_stack_bytes: usize,
    /// The most live data that a full collection has found.
    pub peak_heap_bytes: usize,
}

impl Machine {
    pub fn new(options: Options, console: Box<dyn Console>) -> Machine {
        let interpreter = Box::new(Interpreter::new(Runtime::new(options, console)));
        Machine { interpreter, tier: None, pending: None, announced: false }
    }

    /// Lets [`Machine::resume`] use native code.
    pub fn set_tier(&mut self, tier: Box<dyn Tier>) {
        self.tier = Some(tier);
    }

    /// The inside of the machine, for a native tier.
    pub fn interpreter(&mut self) -> &mut Interpreter {
        &mut self.interpreter
    }

    /// Gives back the console that was in use.
    pub fn replace_console(&mut self, console: Box<dyn Console>) -> Box<dyn Console> {
        std::mem::replace(&mut self.interpreter.runtime.console, console)
    }

    pub fn interrupter(&self) -> Interrupter {
        self.interpreter.runtime.interrupter.clone()
    }

    /// Verifies and loads a program. A second program must be the first with things added:
    /// globals keep their values, and a run in progress can go on.
    pub fn load(&mut self, program: Arc<Program>) -> Result<(), VerifyError> {
        let refuse = |problem| VerifyError { place: None, problem };
        verify(&program)?;
        if !program.extends(self.program()) {
            return Err(refuse("the program does not extend the one that is loaded"));
        }
        self.interpreter.runtime.load(program).map_err(|_| refuse("a constant is too large"))?;
        self.interpreter.link();
        self.reset_tier();
        Ok(())
    }

    fn reset_tier(&mut self) {
        self.tier.iter_mut().for_each(|tier| tier.reset(&mut self.interpreter));
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.interpreter.runtime.program
    }

    pub fn set_global(&mut self, global: GlobalId, value: u32) {
        self.interpreter.runtime.globals[global] = Value::size(value as usize);
        self.reset_tier();
    }

    /// `None` while the global is unset.
    pub fn global(&self, global: GlobalId) -> Option<ValueRef<'_>> {
        ValueRef::of_variable(&self.interpreter, self.interpreter.runtime.globals[global])
    }

    /// Gets ready to run a top level that has no parameters. Any earlier run's frames and
    /// [`Stats`] are forgotten, and the globals stay.
    pub fn start(&mut self, function: FuncId) {
        self.reset_tier();
        self.announced = false;
        self.pending =
            self.interpreter.start(function).err().map(|fault| self.interpreter.fail(*fault));
    }

    /// Runs at full speed until something stops it.
    pub fn resume(&mut self) -> Stop {
        self.announced = false;
        self.pending.take().unwrap_or_else(|| match &mut self.tier {
            Some(tier) => tier.resume(&mut self.interpreter),
            None => self.interpret(u64::MAX).unwrap_or(Stop::Interrupted),
        })
    }

    /// Interprets at full speed until [`Stats::calls`] has reached `calls`, as if that call's
    /// event had just been reported. Gives the stop, if one comes first.
    pub fn resume_until_call(&mut self, calls: u64) -> Option<Stop> {
        self.announced = false;
        self.pending.take().or_else(|| self.interpret(calls))
    }

    fn interpret(&mut self, until_call: u64) -> Option<Stop> {
        loop {
            // Each call burns fuel, so this much cannot overshoot.
            let fuel = until_call.saturating_sub(self.calls()).min(Interpreter::SLICE as u64);
            if fuel == 0 {
                return None;
            }
            let stop = match self.interpreter.run(fuel as usize) {
                Pause::OutOfFuel => None,
                Pause::Mark => self.interpreter.step(),
                Pause::Stop(stop) => Some(stop),
            };
            if stop.is_some() {
                return stop;
            }
        }
    }

    /// Runs another top level to its end above the frames of a stopped run, which is left as it
    /// was. `pick` chooses the arguments from among those frames' values; `None` passes "unset".
    pub fn evaluate(
        &mut self,
        function: FuncId,
        pick: impl FnOnce(&Machine) -> Vec<Option<ValueRef<'_>>>,
    ) -> Stop {
        let own = |arg: &Option<ValueRef>| {
            arg.map_or(Value::UNSET, |arg| arg.value_in(&self.interpreter))
        };
        let args: Vec<Value> = pick(self).iter().map(own).collect();
        let stop = match self.interpreter.suspend_for(function, &args) {
            Ok(()) => self.interpret(u64::MAX).unwrap_or(Stop::Interrupted),
            Err(fault) => self.interpreter.fail(*fault),
        };
        self.interpreter.take_up_suspended();
        stop
    }

    /// What the last top level to finish returned.
    pub fn result(&self) -> ValueRef<'_> {
        ValueRef::new(&self.interpreter, self.interpreter.result)
    }

    /// Prints [`Machine::result`] to the console as `print` would.
    pub fn print_result(&mut self) -> Stop {
        let result = self.interpreter.result;
        match self.interpreter.runtime.builtin(toyc_bytecode::Builtin::Print, &[result]) {
            Ok(_) => Stop::Finished,
            Err(fault) => self.interpreter.fail(*fault),
        }
    }

    /// The number of live frames. The top level is not one.
    #[inline]
    pub fn depth(&self) -> usize {
        self.interpreter.depth()
    }

    /// The live frames, innermost first, and last the top level. A finished run has none.
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.interpreter.frames().map(|raw| Frame::new(&self.interpreter, raw))
    }

    /// Collects now, so that [`Stats::peak_heap_bytes`] takes the present moment into account,
    /// and gives the bytes of live data. It costs time in proportion to them.
    pub fn measure_heap(&mut self) -> usize {
        // Being over the limit is for the run to find out.
        let _ = self.interpreter.collect(true);
        self.interpreter.runtime.heap.live_bytes()
    }

    #[inline]
    pub fn calls(&self) -> u64 {
        self.interpreter.counts.new_frames + self.interpreter.counts.tail_calls
    }

    pub fn stats(&self) -> Stats {
        let counts = self.interpreter.counts;
        Stats {
            calls: self.calls(),
            tail_calls: counts.tail_calls,
            peak_frames: counts.peak_depth,
            peak_stack_bytes: self.interpreter.peak_stack_bytes().max(counts.native_stack_bytes),
            peak_heap_bytes: self.interpreter.runtime.heap.peak_live_bytes(),
        }
    }
}
