//! Follows a run event by event, and remembers each live frame's arguments as they were given.

use super::run::Live;
use super::{Echo, Frame, Run, Started, Subject, steps_taken};
use crate::call_text::SHORT_VALUE;
use crate::compile::Compiled;
use crate::engine::Engine;
use crate::exit::Result;
use std::rc::Rc;
use toyc_bytecode::{FuncId, Function};
use toyc_compiler::{Pending, TcoMode};
use toyc_vm::{Detail, Interrupter, Machine, Site, Stop};

/// Once the live frames' arguments take this many bytes, new ones are kept short, and a seek
/// records none.
const CROWDED: usize = 16 << 20;
/// A seek over more steps than this runs unobserved.
const MOST_WALKED: u64 = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Call,
    TailCall,
    Return,
    Unwind,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub kind: Kind,
    /// Counted from 1.
    pub number: u64,
    /// It counts the frame itself, even one that has just ended.
    pub depth: usize,
    pub function: FuncId,
    /// The instruction that did it. An unwind has none.
    pub from: Option<Site>,
}

pub struct Observer {
    pub(super) started: Started,
    pub(super) compiled: Compiled,
    mode: TcoMode,
    /// Outermost first. A frame that has just ended stays until the next event.
    pub(super) shadow: Vec<Shadow>,
    pub(super) top_level: Option<Rc<Pending>>,
    is_leaving: bool,
    is_seeking: bool,
    /// The arguments of all the frames, end to end, and where each ends.
    text: String,
    ends: Vec<usize>,
    value: String,
    longest_value: usize,
    steps: u64,
    stop: Option<Stop>,
    live: Option<Live>,
}

#[derive(Clone, Default)]
pub(super) struct Shadow {
    /// An index into `ends`.
    first_argument: usize,
    /// The step of the call that the frame now runs, or 0 if that was not observed.
    pub called_at: u64,
    /// How many tail calls have reused it, unless some were not observed.
    pub reuses: Option<u32>,
    pub described: Option<Rc<Frame>>,
}

impl Observer {
    /// Goes over a run again, silently.
    pub fn replay(subject: &Subject, run: &Run) -> Result<Observer> {
        let settings = subject.settings_for(Engine::Interpreter, false);
        let started = subject.start(&run.compiled, &settings, subject.muted())?;
        Ok(Observer::new(started, run.compiled.clone(), run.mode, None))
    }

    /// Watches a run the first time that it is made. [`Observer::finish`] tells how it went.
    pub fn live(subject: &Subject, mode: TcoMode, echo: Echo) -> Result<Observer> {
        let (compiled, (mut live, console)) = (subject.compiled(mode), Live::new(subject, echo));
        let settings = subject.settings_for(Engine::Interpreter, false);
        let started = subject.start(&compiled, &settings, console)?;
        live.begin();
        Ok(Observer::new(started, compiled, mode, Some(live)))
    }

    fn new(started: Started, compiled: Compiled, mode: TcoMode, live: Option<Live>) -> Observer {
        Observer {
            started,
            compiled,
            mode,
            shadow: Vec::new(),
            top_level: None,
            is_leaving: false,
            is_seeking: false,
            text: String::new(),
            ends: Vec::new(),
            value: String::new(),
            longest_value: SHORT_VALUE,
            steps: 0,
            stop: None,
            live,
        }
    }

    pub fn with_longest_value(self, longest_value: usize) -> Observer {
        Observer { longest_value, ..self }
    }

    /// `None` once the run has stopped.
    pub fn advance(&mut self) -> Option<Event> {
        if self.stop.is_some() || self.started.early_stop.is_some() {
            return None;
        }
        self.settle();
        let (event, machine) = match self.started.machine.next_event(Detail::Frames) {
            Ok(next) => next,
            Err(stop) => {
                self.stop = Some(stop);
                return None;
            }
        };
        let mut sites = machine.frames().map(toyc_vm::Frame::site);
        let (kind, function, from, value) = match event {
            toyc_vm::Event::Call => (Kind::Call, sites.next()?.function, sites.next(), None),
            toyc_vm::Event::TailCall { from } => {
                (Kind::TailCall, sites.next()?.function, Some(from), None)
            }
            toyc_vm::Event::Return { from, value } => {
                (Kind::Return, from.function, Some(from), Some(value))
            }
            toyc_vm::Event::Unwind { function, value } => {
                (Kind::Unwind, function, None, Some(value))
            }
            toyc_vm::Event::Statement | toyc_vm::Event::Debugger => unreachable!("not asked for"),
        };
        drop(sites);
        self.value.clear();
        if let Some(value) = value {
            value.write(&mut self.value, self.longest_value);
        }
        self.steps += 1;
        match kind {
            Kind::Call => {
                // What the caller waits to do is different at each of its calls.
                match self.shadow.last_mut() {
                    Some(caller) => caller.described = None,
                    None => self.top_level = None,
                }
                self.push(Some(0));
            }
            Kind::TailCall => {
                let reuses = self.pop().and_then(|frame| frame.reuses?.checked_add(1));
                self.push(reuses);
            }
            Kind::Return | Kind::Unwind => self.is_leaving = true,
        }
        Some(Event { kind, number: self.steps, depth: self.shadow.len(), function, from })
    }

    /// Goes on until `steps` have been taken. Over a long way that is done at full speed, and the
    /// frames that are live afterwards have no recorded arguments.
    pub fn seek(&mut self, steps: u64) {
        if steps.saturating_sub(self.steps) > MOST_WALKED && self.started.early_stop.is_none() {
            self.skip_towards(steps);
        }
        self.is_seeking = true;
        self.walk_to(steps);
        self.is_seeking = false;
    }

    pub fn walk_to(&mut self, steps: u64) {
        while self.steps < steps && self.advance().is_some() {}
    }

    fn skip_towards(&mut self, steps: u64) {
        const RUN_UP: u64 = 1000;
        let machine = &mut self.started.machine;
        while self.stop.is_none() {
            // At the worst, each of these calls returns, and so does each frame that is live now.
            let room = steps.saturating_sub(steps_taken(machine) + machine.depth() as u64);
            if room < RUN_UP {
                break;
            }
            self.stop = machine.resume_until_call(machine.calls() + room / 3);
        }
        if steps_taken(machine) > self.steps {
            (self.steps, self.top_level, self.is_leaving) = (steps_taken(machine), None, false);
            self.shadow.clear();
            self.shadow.resize(machine.depth(), Shadow::default());
            self.text.clear();
            self.ends.clear();
        }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn function(&self, id: FuncId) -> &Function {
        &self.compiled.program.functions[id]
    }

    /// The arguments of the last event's call.
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.arguments_at(self.shadow.len().saturating_sub(1))
    }

    /// What the last event returned or raised.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Gives the run, if this was its first pass. Watches end in the reverse of the order in
    /// which they began, so of two observers the later is finished first.
    pub fn finish(self, subject: &Subject) -> Result<Option<Run>> {
        let Observer { started, compiled, mode, stop, live, .. } = self;
        match live {
            Some(live) => live.finish(subject, mode, compiled, started, stop).map(Some),
            None => started.check_ctrl_c().map(|()| None),
        }
    }

    pub fn interrupter(&self) -> Interrupter {
        self.machine().interrupter()
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.started.check_ctrl_c().is_err()
    }

    pub(super) fn machine(&self) -> &Machine {
        &self.started.machine
    }

    pub(super) fn arguments_at(&self, index: usize) -> impl Iterator<Item = &str> {
        let first =
            |index: usize| self.shadow.get(index).map_or(self.ends.len(), |it| it.first_argument);
        (first(index)..first(index + 1)).map(|at| &self.text[self.start_of(at)..self.ends[at]])
    }

    /// Lets go of a frame that has ended.
    pub(super) fn settle(&mut self) {
        if std::mem::take(&mut self.is_leaving) {
            self.pop();
        }
    }

    fn push(&mut self, reuses: Option<u32>) {
        let first_argument = self.ends.len();
        let is_crowded = self.text.len() + size_of_val(self.ends.as_slice()) > CROWDED;
        if is_crowded && self.is_seeking {
            return self.shadow.push(Shadow { first_argument, reuses, ..Shadow::default() });
        }
        self.shadow.push(Shadow { first_argument, called_at: self.steps, reuses, described: None });
        let longest = if is_crowded { SHORT_VALUE } else { self.longest_value };
        let frame = self.started.machine.frames().next().expect("a call has made a frame");
        for argument in frame.arguments() {
            argument.write(&mut self.text, longest);
            self.ends.push(self.text.len());
        }
    }

    fn pop(&mut self) -> Option<Shadow> {
        let frame = self.shadow.pop()?;
        self.text.truncate(self.start_of(frame.first_argument));
        self.ends.truncate(frame.first_argument);
        Some(frame)
    }

    fn start_of(&self, argument: usize) -> usize {
        argument.checked_sub(1).map_or(0, |before| self.ends[before])
    }
}

impl Kind {
    pub fn is_call(self) -> bool {
        matches!(self, Kind::Call | Kind::TailCall)
    }

    /// As JSON spells it.
    pub fn key(self) -> &'static str {
        match self {
            Kind::Call => "call",
            Kind::TailCall => "tail_call",
            Kind::Return => "return",
            Kind::Unwind => "unwind",
        }
    }
}
