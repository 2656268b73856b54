//! A whole run: how it ended, and its exact totals.

use super::transcript::Scribe;
use super::{Echo, Started, Subject, Transcript, steps_taken};
use crate::compile::Compiled;
use crate::console::StatusLine;
use crate::engine::Ending;
use crate::exit::Result;
use crate::traceback;
use crate::watchdog::Alarm;
use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use toyc_compiler::TcoMode;
use toyc_vm::{FailureKind, Machine, Stats, Stop};

const LONGEST_RESULT: usize = 1000;

pub struct Run {
    pub mode: TcoMode,
    pub compiled: Compiled,
    pub outcome: Outcome,
    /// The value of the expression, or the message of an error.
    pub result: Option<String>,
    pub stats: Stats,
    pub steps: u64,
    pub time: Duration,
    pub transcript: Transcript,
    /// Whether it never reached the target. The stats are then the prelude's.
    pub ended_in_prelude: bool,
    /// What a traceback needs.
    wreck: Option<(Subject, Ending, RefCell<Machine>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ok,
    StackOverflow,
    Error,
    Timeout,
    OutOfMemory,
}

/// A run under way, with its output going somewhere.
pub(super) struct Live {
    echo: Echo,
    transcript: Rc<RefCell<Transcript>>,
    start: Instant,
}

impl Run {
    /// Runs at full speed. Ctrl-C and lost output are reported here, and end the command.
    pub fn new(subject: &Subject, mode: TcoMode, echo: Echo) -> Result<Run> {
        let compiled = subject.compiled(mode);
        // A sweep has its progress bar, and output on standard error would run into the line.
        let is_alone = subject.size.is_none() && !matches!(echo, Echo::Stderr);
        let status = is_alone.then(StatusLine::start);
        let (mut live, console) = Live::new(subject, echo);
        let settings = subject.settings_for(subject.settings.engine, false);
        let mut started = subject.start(&compiled, &settings, console)?;
        live.begin();
        let stop = started.early_stop.is_none().then(|| started.machine.resume());
        drop(status);
        live.finish(subject, mode, compiled, started, stop)
    }

    /// One side of a comparison, where reaching a limit is a result and needs no traceback.
    pub fn to_compare(subject: &Subject, mode: TcoMode, echo: Echo) -> Result<Run> {
        let mut run = Run::new(subject, mode, echo)?;
        run.wreck.take_if(|_| run.outcome != Outcome::Error);
        Ok(run)
    }

    /// Prints the traceback of a run that failed.
    pub fn explain(&self) -> Result {
        let Some((subject, ending, machine)) = &self.wreck else { return Ok(()) };
        let mut top_levels = subject.prelude.clone();
        top_levels.extend((!self.ended_in_prelude).then_some(subject.target));
        let run = traceback::Run {
            compiled: &self.compiled,
            mode: self.mode,
            settings: &subject.settings,
            tape: &subject.tape,
            // The traceback's own replay would not bind the size.
            top_levels: if subject.size.is_some() { &[] } else { &top_levels },
        };
        run.report(ending, &mut machine.borrow_mut())
    }
}

/// A comparison has failed only if no side finished, and the program's own error is to blame.
pub fn verdict<'a>(runs: impl Iterator<Item = &'a Run> + Clone) -> Result {
    let ended = |outcome| runs.clone().find(|run| run.outcome == outcome);
    match (ended(Outcome::Ok), ended(Outcome::Error)) {
        (None, Some(run)) => run.explain(),
        _ => Ok(()),
    }
}

impl Live {
    pub fn new(subject: &Subject, echo: Echo) -> (Live, Box<Scribe>) {
        let transcript = Rc::<RefCell<Transcript>>::default();
        transcript.borrow_mut().is_muted = subject.is_prelude_old;
        let input = subject.tape.reader();
        let scribe = Scribe { input, echo: echo.clone(), transcript: Rc::clone(&transcript) };
        (Live { echo, transcript, start: Instant::now() }, Box::new(scribe))
    }

    /// The prelude is over.
    pub fn begin(&mut self) {
        let mut transcript = self.transcript.borrow_mut();
        (transcript.waited, transcript.is_muted) = (Duration::ZERO, false);
        self.start = Instant::now();
    }

    /// `stop` is `None` if the prelude's stop stands, or if the run was left unfinished.
    pub fn finish(
        self,
        subject: &Subject,
        mode: TcoMode,
        compiled: Compiled,
        Started { machine, watchdog, early_stop }: Started,
        stop: Option<Stop>,
    ) -> Result<Run> {
        let transcript = self.transcript.take();
        let time = self.start.elapsed().saturating_sub(transcript.waited);
        let ended_in_prelude = early_stop.is_some();
        let stop = early_stop.or(stop).unwrap_or(Stop::Finished);
        let ending = Ending::of(stop, &watchdog).after_flush(self.echo.flush(), &watchdog);
        drop(watchdog);

        let outcome = Outcome::of(&ending);
        let result = match &ending {
            Ending::Finished => subject.has_value.then(|| machine.result().show(LONGEST_RESULT)),
            Ending::Failed(failure) => Some(failure.message.clone()),
            Ending::Stopped(_) => None,
        };
        let run = Run {
            mode,
            compiled,
            outcome: outcome.unwrap_or(Outcome::Error),
            result,
            stats: machine.stats(),
            steps: if ended_in_prelude { 0 } else { steps_taken(&machine) },
            time,
            transcript,
            ended_in_prelude,
            wreck: (outcome != Some(Outcome::Ok))
                .then(|| (subject.clone(), ending, RefCell::new(machine))),
        };
        if outcome.is_none() {
            run.explain()?;
        }
        Ok(run)
    }
}

impl Outcome {
    /// `None` for an ending that says nothing about the program.
    pub fn of(ending: &Ending) -> Option<Outcome> {
        match ending {
            Ending::Finished => Some(Outcome::Ok),
            Ending::Stopped(Alarm::Timeout(_)) => Some(Outcome::Timeout),
            Ending::Stopped(Alarm::CtrlC) => None,
            Ending::Failed(failure) => match failure.kind {
                FailureKind::StackOverflow => Some(Outcome::StackOverflow),
                FailureKind::OutOfMemory => Some(Outcome::OutOfMemory),
                FailureKind::Output(_) => None,
                _ => Some(Outcome::Error),
            },
        }
    }

    /// As JSON spells it.
    pub fn key(self) -> &'static str {
        match self {
            Outcome::Ok => "ok",
            Outcome::StackOverflow => "stack_overflow",
            Outcome::Error => "error",
            Outcome::Timeout => "timeout",
            Outcome::OutOfMemory => "out_of_memory",
        }
    }

    pub fn words(self) -> &'static str {
        match self {
            Outcome::Ok => "finished",
            Outcome::StackOverflow => "stack overflow",
            Outcome::Error => "error",
            Outcome::Timeout => "timed out",
            Outcome::OutOfMemory => "out of memory",
        }
    }
}
