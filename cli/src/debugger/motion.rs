//! The commands that run the program, forwards and backwards.

use super::timeline::{Cursor, Happened, Moment};
use super::{Debugger, Reply, State, count, refuse, say};
use crate::console::StatusLine;
use crate::engine::Ending;
use crate::exit::Exit;
use crate::figures::{self, counted};
use crate::terminal::{self, CALL, TAIL_CALL, paint};
use crate::watchdog::{Alarm, Watchdog};
use crate::{text, traceback};
use toyc_vm::{Event, FailureKind, Stop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Continue,
    Step,
    Next,
    Finish,
}

/// What a motion has to say on arriving.
#[derive(Default)]
struct Arrival {
    remarks: Vec<String>,
    is_in_other_call: bool,
    /// Whether it was cut short by a breakpoint.
    was_stopped: bool,
}

impl Debugger {
    pub(super) fn restart(&mut self, motion: Motion) -> Reply {
        self.timeline.shown.set(0);
        (self.cursor, self.state, self.selected) = (self.timeline.start()?, State::NotStarted, 0);
        self.go(motion, "")
    }

    pub(super) fn go(&mut self, motion: Motion, times: &str) -> Reply {
        let times = count(times)?;
        let go_back = "`reverse-step` goes back, and `run` starts again.";
        match self.state {
            State::Finished => return refuse("the program has finished", go_back),
            State::Failed => return refuse("the program has failed, and cannot go on", go_back),
            _ if motion == Motion::Finish && self.selected == self.cursor.machine.depth() => {
                return refuse("the top level has no frame to finish", "`continue` runs on.");
            }
            _ => {}
        }
        self.cursor.machine.interrupter().take();
        let watchdog = Watchdog::start(self.cursor.machine.interrupter(), self.timeout);
        let status = StatusLine::start();
        let mut is_in_other_call = self.state == State::NotStarted;
        let mut outcome = self.travel(motion);
        for _ in 1..times {
            match &outcome {
                Ok(arrival) if motion == Motion::Continue || !arrival.was_stopped => {
                    is_in_other_call |= arrival.is_in_other_call;
                    outcome = self.travel(motion);
                }
                _ => break,
            }
        }
        let flushed = self.timeline.output.flush();
        drop(status);
        flushed.map_err(|error| Exit::cannot_write(&error))?;
        match outcome {
            Ok(arrival) => {
                self.state = State::Paused;
                arrival.remarks.iter().try_for_each(|remark| say(remark))?;
                self.show_position(is_in_other_call || arrival.is_in_other_call)
            }
            Err(stop) => self.ended(Ending::of(stop, &watchdog)),
        }
    }

    fn travel(&mut self, motion: Motion) -> Result<Arrival, Stop> {
        // Frames deeper than this are stepped over. A tail call counts as a call, so that `next`
        // and `finish` stop at the same places in every mode.
        let mut floor = self.cursor.machine.depth() - self.selected;
        let (home, mut change, mut returned) = (floor, None, None);
        let mut is_in_other_call = self.selected > 0;
        (self.selected, self.listed_to) = (0, None);
        loop {
            let happened = self.cursor.advance(|(event, machine)| match event {
                Event::Return { from, value }
                    if motion == Motion::Step
                        || (motion != Motion::Continue && machine.depth() < home) =>
                {
                    let name = text::clip(&machine.program().functions[from.function].name, 32);
                    returned = Some(format!("{name} returned {}", text::safe(&value.show(200))));
                }
                _ => {}
            })?;
            let depth = self.cursor.machine.depth();
            match happened {
                Happened::TailCall if depth == floor && motion == Motion::Next => floor -= 1,
                _ => floor = floor.min(depth),
            }
            if !happened.is_statement() {
                change = Some(happened);
                is_in_other_call |= motion != Motion::Next || floor < home;
            }
            if let Some(reason) = self.breakpoints.reason_to_stop(&mut self.cursor, happened) {
                return Ok(Arrival {
                    remarks: vec![reason],
                    is_in_other_call: true,
                    was_stopped: true,
                });
            }
            let has_arrived = match motion {
                Motion::Continue => false,
                Motion::Step => happened.is_statement(),
                Motion::Next => happened.is_statement() && depth <= floor,
                Motion::Finish => floor < home && happened != Happened::Unwind,
            };
            if has_arrived {
                let live = counted(depth as u64, "frame");
                let change = match change.filter(|_| is_in_other_call) {
                    Some(Happened::Unwind) => Some(format!("an error was caught: {live} live")),
                    _ if motion != Motion::Step => None,
                    Some(Happened::Call) => {
                        Some(paint(CALL, &format!("call: a new frame, {live} live")))
                    }
                    Some(Happened::TailCall) => Some(paint(
                        TAIL_CALL,
                        &format!("tail call: the frame is reused, {live} live"),
                    )),
                    _ => None,
                };
                let remarks = returned.into_iter().chain(change).collect();
                return Ok(Arrival { remarks, is_in_other_call, was_stopped: false });
            }
        }
    }

    fn ended(&mut self, ending: Ending) -> Reply {
        match &ending {
            Ending::Finished => {
                self.state = State::Finished;
                if self.timeline.compiled.compilation.expression.is_some() {
                    let value = self.cursor.machine.result().show(super::expression::LONGEST_VALUE);
                    say(&text::safe(&value))?;
                } else if self.timeline.compiled.compilation.only_defines_functions {
                    crate::lookup::suggest_a_call(&self.timeline.compiled.program);
                }
                say("The program has finished.")
            }
            Ending::Stopped(alarm) => {
                self.state = State::Interrupted;
                say(&match alarm {
                    Alarm::CtrlC => "Interrupted".to_owned(),
                    Alarm::Timeout(limit) => format!("Timed out after {}", figures::time(*limit)),
                })?;
                self.show_position(true)
            }
            Ending::Failed(failure) => {
                if let FailureKind::Output(error) = &failure.kind {
                    return Err(Exit::cannot_write(error).into());
                }
                self.state = State::Failed;
                terminal::tell(&self.traceback().of_failure(&ending, &self.cursor.machine));
                say("Stopped at the error")?;
                self.show_position(true)
            }
        }
    }

    pub(super) fn traceback(&self) -> traceback::Run<'_> {
        traceback::Run {
            compiled: &self.timeline.compiled,
            mode: self.mode,
            settings: &self.timeline.settings,
            tape: &self.timeline.tape,
            top_levels: self.cursor.top_levels(),
        }
    }

    pub(super) fn reverse_step(&mut self, times: &str) -> Reply {
        let (end, times) = (self.moment_before()?, count(times)?);
        let reached = self.timeline.search_back(end, times, |_, happened| happened.is_statement());
        let reached = unless_interrupted(reached)?;
        let Some(moment) = reached else { return say("This is the start of the run.") };
        let was = (self.cursor.now.calls, self.cursor.machine.depth());
        self.arrive(unless_interrupted(self.timeline.at(moment))?);
        self.show_position(was != (moment.calls, self.cursor.machine.depth()))
    }

    pub(super) fn reverse_continue(&mut self) -> Reply {
        let mut reason = "This is the start of the run.".to_owned();
        let end = self.moment_before()?;
        let found = self.timeline.search_back(end, 1, |cursor, happened| {
            self.breakpoints.reason_to_stop(cursor, happened).map(|it| reason = it).is_some()
        });
        let first = Moment { calls: 0, events: 1 };
        match unless_interrupted(found)? {
            None if self.cursor.now < first => return say(&reason),
            found => self.arrive(unless_interrupted(self.timeline.at(found.unwrap_or(first)))?),
        }
        say(&reason)?;
        self.show_position(true)
    }

    /// The last moment that lies behind the machine.
    fn moment_before(&self) -> Reply<Moment> {
        let now = self.cursor.now;
        match self.state {
            State::NotStarted => refuse("the program has not started", "`run` starts it."),
            State::Paused => Ok(Moment { events: now.events.saturating_sub(1), ..now }),
            State::Interrupted | State::Failed | State::Finished => Ok(now),
        }
    }

    fn arrive(&mut self, cursor: Cursor) {
        (self.cursor, self.state, self.selected, self.listed_to) = (cursor, State::Paused, 0, None);
    }

    /// Comes to the same point again on a new machine, and so undoes what a `print` changed.
    pub(super) fn retrace(&mut self) -> Reply {
        let mut cursor = self.timeline.start()?;
        if !cursor.skip_to(self.cursor.now) {
            (self.cursor, self.state, self.selected) =
                (self.timeline.start()?, State::NotStarted, 0);
            return refuse("the run could not be repeated", "`run` starts it again.");
        }
        if matches!(self.state, State::Failed | State::Finished) {
            cursor.advance(|_| {}).ok();
        }
        self.cursor = cursor;
        Ok(())
    }
}

fn unless_interrupted<T>(outcome: Option<T>) -> Reply<T> {
    outcome.map_or_else(|| refuse("going back was interrupted, so nothing has moved", ""), Ok)
}
