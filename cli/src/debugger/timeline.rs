//! A run that can be taken to any of its moments.
//!
//! Nothing is saved on the way forwards. To go back, a new machine skips at full speed to the
//! last call before the moment, and steps from there.

use crate::compile::Compiled;
use crate::console::{Output, Sink, Streams, Tape};
use crate::engine::{self, Settings};
use crate::exit::Result;
use crate::watchdog::Watchdog;
use std::cell::Cell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;
use toyc_bytecode::FuncId;
use toyc_vm::{Detail, Event, Machine, Stop};

/// All that it takes to run the program from its start.
pub struct Timeline {
    pub compiled: Compiled,
    pub settings: Settings,
    pub tape: Tape,
    pub output: Output,
    /// How many writes have been shown, by whichever machine got to them first.
    pub shown: Rc<Cell<u64>>,
}

/// Just after an event: so many calls into the run, and so many other events after that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub calls: u64,
    pub events: u64,
}

/// A machine somewhere on a timeline.
pub struct Cursor {
    pub machine: Machine,
    pub now: Moment,
    /// The file's top level, then that of `-e`.
    top_levels: Vec<FuncId>,
    started: usize,
}

impl Timeline {
    pub fn start(&self) -> Result<Cursor> {
        let output = Unseen { output: self.output.clone(), written: 0, shown: self.shown.clone() };
        let console = Box::new(Streams { input: self.tape.reader(), output });
        let machine = engine::build(&self.compiled.program, &self.settings, console)?;
        let top_levels = self.compiled.compilation.top_levels().collect();
        let mut cursor = Cursor { machine, now: Moment::default(), top_levels, started: 0 };
        cursor.start_next();
        Ok(cursor)
    }

    /// A cursor at a moment that the run has reached before, or `None` after Ctrl-C.
    pub fn at(&self, moment: Moment) -> Option<Cursor> {
        let mut cursor = self.start().ok()?;
        let _watchdog = Watchdog::start(cursor.machine.interrupter(), None);
        cursor.skip_to(moment).then_some(cursor)
    }

    /// Goes back from `end` over `count` moments whose events `wanted` accepts, or as many as
    /// there are, and gives the earliest. Ever longer stretches are searched. `None` after Ctrl-C.
    pub fn search_back(
        &self,
        mut end: Moment,
        mut count: usize,
        mut wanted: impl FnMut(&mut Cursor, Happened) -> bool,
    ) -> Option<Option<Moment>> {
        let (mut stretch, mut earliest) = (64u64, None);
        while count > 0 && end > Moment::default() {
            let from = Moment { calls: end.calls.saturating_sub(stretch), events: 0 };
            let mut cursor = self.at(from)?;
            let watchdog = Watchdog::start(cursor.machine.interrupter(), None);
            let mut found = VecDeque::new();
            while cursor.now < end {
                let happened = cursor.advance(|_| {}).ok()?;
                if wanted(&mut cursor, happened) {
                    // Ctrl-C may have landed in a breakpoint's condition.
                    watchdog.alarm().is_none().then_some(())?;
                    found.push_back(cursor.now);
                    if found.len() > count {
                        found.pop_front();
                    }
                }
            }
            (earliest, count) = (found.front().copied().or(earliest), count - found.len());
            (end, stretch) = (from, stretch.saturating_mul(16));
        }
        Some(earliest)
    }
}

/// An [`Event`] without what it borrows from the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happened {
    Call,
    TailCall,
    Return,
    Unwind,
    Statement,
    Debugger,
}

impl Happened {
    pub fn is_statement(self) -> bool {
        matches!(self, Happened::Statement | Happened::Debugger)
    }
}

impl Cursor {
    /// Goes on to the next event, and lets `look` see it.
    pub fn advance(
        &mut self,
        look: impl FnOnce((Event, &Machine)),
    ) -> std::result::Result<Happened, Stop> {
        let happened = loop {
            match self.machine.next_event(Detail::Statements) {
                Ok((event, machine)) => {
                    look((event, machine));
                    break match event {
                        Event::Call => Happened::Call,
                        Event::TailCall { .. } => Happened::TailCall,
                        Event::Return { .. } => Happened::Return,
                        Event::Unwind { .. } => Happened::Unwind,
                        Event::Statement => Happened::Statement,
                        Event::Debugger => Happened::Debugger,
                    };
                }
                Err(Stop::Finished) if self.started < self.top_levels.len() => self.start_next(),
                Err(stop) => return Err(stop),
            }
        };
        self.now = match happened {
            Happened::Call | Happened::TailCall => Moment { calls: self.now.calls + 1, events: 0 },
            _ => Moment { events: self.now.events + 1, ..self.now },
        };
        Ok(happened)
    }

    /// From the start of the run. Says whether it got there.
    pub fn skip_to(&mut self, moment: Moment) -> bool {
        let mut calls_left = moment.calls;
        while let Some(stop) = self.machine.resume_until_call(calls_left) {
            if !matches!(stop, Stop::Finished) || self.started == self.top_levels.len() {
                return false;
            }
            calls_left -= self.machine.calls();
            self.start_next();
        }
        self.now = Moment { events: 0, ..moment };
        (0..moment.events).all(|_| self.advance(|_| {}).is_ok())
    }

    /// The top levels that have been started.
    pub fn top_levels(&self) -> &[FuncId] {
        &self.top_levels[..self.started]
    }

    fn start_next(&mut self) {
        self.machine.start(self.top_levels[self.started]);
        self.started += 1;
    }
}

/// Passes on only the output that no earlier machine has written.
struct Unseen {
    output: Output,
    written: u64,
    shown: Rc<Cell<u64>>,
}

impl Sink for Unseen {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.written += 1;
        if self.written <= self.shown.get() {
            return Ok(());
        }
        self.shown.set(self.written);
        self.output.write(text)
    }

    fn before_waiting(&mut self) {
        self.output.before_waiting();
    }
}
