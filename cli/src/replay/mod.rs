//! Running a program again, to learn what its first run was too fast to note.
//!
//! A run depends only on its program, options and input, so a second one makes the same calls.
//! It prints nothing, takes its input from the [`Tape`], and is given up when its time is over.

mod effects;
mod history;

pub use effects::may_change_state;
pub use history::History;

use crate::compile::Compiled;
use crate::console::{self, Tape};
use crate::engine::{self, Settings};
use crate::watchdog::Watchdog;
use std::mem::discriminant;
use std::time::{Duration, Instant};
use toyc_bytecode::FuncId;
use toyc_vm::{Detail, Failure, FailureKind, Frame, Machine, Stop};

/// An unoptimised build is given the time to get about as far.
const TIME_ALLOWED: Duration =
    Duration::from_millis(if cfg!(debug_assertions) { 10_000 } else { 850 });

/// The first run still holds its memory.
const MOST_MEMORY: usize = 512 << 20;

/// How many of the latest calls are watched when there may be no time to watch them all.
const LATEST_CALLS: u64 = 20_000;

pub struct Replay<'a> {
    compiled: &'a Compiled,
    settings: Settings,
    tape: &'a Tape,
    top_levels: &'a [FuncId],
    deadline: Instant,
}

impl<'a> Replay<'a> {
    /// `top_levels` are all that the machine has run, in order. The last is the one of interest.
    pub fn new(
        compiled: &'a Compiled,
        settings: &Settings,
        tape: &'a Tape,
        top_levels: &'a [FuncId],
    ) -> Replay<'a> {
        let mut settings = settings.clone();
        settings.vm.max_memory = settings.vm.max_memory.min(MOST_MEMORY);
        (settings.vm.measure_heap, settings.vm.stress) = (false, false);
        Replay { compiled, settings, tape, top_levels, deadline: Instant::now() + TIME_ALLOWED }
    }

    /// An interpreter that has failed just as `original` did, if one gets there in time.
    pub fn reach(&self, failure: &Failure, original: &Machine) -> Option<Machine> {
        let (mut machine, _watchdog) = self.begin()?;
        let Stop::Failed(again) = machine.resume_until_call(u64::MAX)? else { return None };
        let is_same = discriminant(&again.kind) == discriminant(&failure.kind)
            && again.message == failure.message
            && again.culprits.iter().map(|it| &it.value).eq(values(failure))
            && machine.frames().map(Frame::site).eq(original.frames().map(Frame::site));
        is_same.then_some(machine)
    }

    /// How the frames of `stopped` came to be. It must have counted its calls.
    pub fn history(&self, stopped: &Machine) -> History {
        let (calls, depth) = (stopped.calls(), stopped.depth());
        let skipped = calls.saturating_sub(LATEST_CALLS);
        let Some(latest) = self.watch(skipped, calls, depth) else { return History::unseen(depth) };
        if latest.is_complete() { latest } else { self.watch(0, calls, depth).unwrap_or(latest) }
    }

    /// Skips to one call at full speed, and watches up to another.
    fn watch(&self, from: u64, to: u64, depth: usize) -> Option<History> {
        let (mut machine, _watchdog) = self.begin()?;
        machine.resume_until_call(from).is_none().then_some(())?;
        let mut history = History::unseen(machine.depth());
        while machine.calls() < to {
            let (event, machine) = machine.next_event(Detail::Frames).ok()?;
            history.record(event, machine);
        }
        // After the last call, frames can only have gone.
        history.truncate(depth);
        Some(history)
    }

    /// A machine at the start of the last top level, and what will stop it at the deadline.
    fn begin(&self) -> Option<(Machine, Watchdog)> {
        let time_left = self.deadline.checked_duration_since(Instant::now())?;
        let console = console::muted(self.tape.recorded());
        let mut machine = engine::build(&self.compiled.program, &self.settings, console).ok()?;
        let watchdog = Watchdog::start(machine.interrupter(), Some(time_left));
        let (&last, earlier) = self.top_levels.split_last()?;
        for &function in earlier {
            machine.start(function);
            is_repeatable(&machine.resume()).then_some(())?;
        }
        machine.start(last);
        Some((machine, watchdog))
    }
}

/// Whether every run stops in the same state. Where memory runs out depends on the engine.
pub fn is_repeatable(stop: &Stop) -> bool {
    match stop {
        Stop::Finished => true,
        Stop::Failed(failure) => {
            !matches!(failure.kind, FailureKind::OutOfMemory | FailureKind::Input(_))
        }
        Stop::Interrupted => false,
    }
}

fn values(failure: &Failure) -> impl Iterator<Item = &String> {
    failure.culprits.iter().map(|culprit| &culprit.value)
}
