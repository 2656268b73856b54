//! Explains a run that did not finish: what went wrong and where, then the frames.

mod fold;
mod frames;
mod headline;
mod recursion;

pub use frames::place;

use crate::compile::Compiled;
use crate::console::{self, Tape};
use crate::engine::{Ending, Settings};
use crate::exit::{Exit, Result};
use crate::replay::{History, Replay};
use crate::watchdog::{Alarm, Watchdog};
use crate::{diagnostic, terminal};
use frames::Stack;
use std::io;
use std::time::Duration;
use toyc_bytecode::FuncId;
use toyc_compiler::TcoMode;
use toyc_vm::{Detail, Event, FailureKind, Machine};

const MOST_LINES: usize = 38;

/// The run that a traceback is about.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub compiled: &'a Compiled,
    pub mode: TcoMode,
    pub settings: &'a Settings,
    pub tape: &'a Tape,
    /// The top levels that the machine has run, in order. With none there is no replay.
    pub top_levels: &'a [FuncId],
}

impl Run<'_> {
    /// Prints the explanation, if the ending needs one, and gives the command's result. Flush the
    /// program's output and read the machine's stats first: an interrupted one runs a little more.
    pub fn report(self, ending: &Ending, machine: &mut Machine) -> Result {
        let exit = match ending {
            Ending::Finished => return Ok(()),
            Ending::Stopped(Alarm::CtrlC) => Exit::Interrupted,
            Ending::Stopped(Alarm::Timeout(_)) => Exit::Failed,
            Ending::Failed(failure) => match &failure.kind {
                // Output is written in blocks, so the place of the failure would mean nothing.
                FailureKind::Output(error) => return Err(Exit::cannot_write(error)),
                _ => Exit::Failed,
            },
        };
        terminal::tell(&match ending {
            Ending::Stopped(_) => self.of_interruption(ending, machine),
            _ => self.of_failure(ending, machine),
        });
        Err(exit)
    }

    /// The traceback of a machine that has failed.
    pub fn of_failure(self, ending: &Ending, machine: &Machine) -> String {
        let unseen = History::unseen(machine.depth());
        let failure = match ending {
            Ending::Failed(failure) if machine.depth() > 0 => failure,
            _ => return self.render(ending, machine, &unseen, ""),
        };
        if matches!(failure.kind, FailureKind::OutOfMemory) {
            return self.render(ending, machine, &unseen, "A run out of memory is not replayed");
        }
        let replay = self.replay();
        let why = match self.top_levels {
            [] => "This run cannot be replayed",
            _ => "The run was too long to replay",
        };
        match replay.reach(failure, machine) {
            Some(again) => self.render(ending, &again, &replay.history(&again), why),
            None => self.render(ending, machine, &unseen, why),
        }
    }

    /// There is no end to replay to. If the program is in a chain of tail calls, a few more of
    /// them show where it is heading.
    fn of_interruption(self, ending: &Ending, machine: &mut Machine) -> String {
        const WHY: &str = "An interrupted run is not replayed";
        let as_stopped = self.render(ending, machine, &History::unseen(machine.depth()), WHY);
        let console = machine.replace_console(console::muted(Tape::new(io::empty()).recorded()));
        let history = follow_tail_calls(machine);
        machine.replace_console(console);
        history.map_or(as_stopped, |history| self.render(ending, machine, &history, WHY))
    }

    pub fn replay(&self) -> Replay<'_> {
        Replay::new(self.compiled, self.settings, self.tape, self.top_levels)
    }

    /// `why` explains whatever `history` lacks.
    fn render(self, ending: &Ending, machine: &Machine, history: &History, why: &str) -> String {
        let stack = Stack::of(machine, history, self.compiled.sources());
        let headline = headline::of(ending, &stack, self);
        let headline = diagnostic::render(self.compiled.sources(), &headline);
        let room = MOST_LINES.saturating_sub(headline.lines().count());
        headline + &stack.render(room, why)
    }
}

/// Goes on until a frame that is live now has been reused a few times, if that happens soon.
fn follow_tail_calls(machine: &mut Machine) -> Option<History> {
    const TAIL_CALLS: u64 = 4;
    const MOST_EVENTS: usize = 100_000;
    machine.interrupter().take();
    let _watchdog = Watchdog::start(machine.interrupter(), Some(Duration::from_millis(250)));
    let mut oldest = machine.depth();
    let mut history = History::unseen(oldest);
    for _ in 0..MOST_EVENTS {
        (oldest > 0).then_some(())?;
        let (event, machine) = machine.next_event(Detail::Statements).ok()?;
        history.record(event, machine);
        oldest = oldest.min(machine.depth());
        if matches!(event, Event::TailCall { .. })
            && machine.depth() == oldest
            && history.tail_calls(oldest - 1) == TAIL_CALLS
        {
            return Some(history);
        }
    }
    None
}
