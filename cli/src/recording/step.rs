//! An event with a picture of the stack: who is waiting, and to do what.

use super::{Event, Observer};
use crate::call_text::SHORT_VALUE;
use crate::{call_text, text};
use std::rc::Rc;
use toyc_bytecode::{Blocker, CallSite, Instr, Reg, Span};
use toyc_compiler::Pending;

/// How many frames a step shows at each end of a deep stack.
const OUTER: usize = 3;
const INNER: usize = 9;

#[derive(Clone)]
pub struct Step {
    pub event: Event,
    /// How many calls have been made. It is the same in every mode, so it lines runs up.
    pub calls: u64,
    /// What was returned or raised. Like all text here, it is safe for a terminal.
    pub value: String,
    /// Outermost first. The last is the event's own, and is not waiting, whatever it says.
    pub frames: Vec<Rc<Frame>>,
    /// How many frames are left out, after the first [`Step::OUTER`].
    pub hidden: usize,
    /// What the top level is waiting to do.
    pub top_level: Rc<Pending>,
}

pub struct Frame {
    /// Such as `fib(3)`.
    pub call: String,
    /// The step at which it was called, if that was observed.
    pub called_at: Option<u64>,
    pub reuses: Option<u32>,
    pub waiting: Pending,
    /// Whether it waits for a call in tail position, and so has nothing left to do.
    pub is_idle: bool,
}

impl Step {
    pub const OUTER: usize = OUTER;

    /// The waiting frames, and the event's own.
    pub fn split(&self) -> (&[Rc<Frame>], &Frame) {
        let (own, waiting) = self.frames.split_last().expect("an event has a frame");
        (waiting, own)
    }
}

impl Observer {
    /// Like [`Observer::advance`], and much slower.
    pub fn step(&mut self) -> Option<Step> {
        // After a return the machine no longer knows what its caller was waiting to do.
        self.settle();
        self.describe_frames();
        let event = self.advance()?;
        if event.kind.is_call() {
            self.describe_frames();
        }
        let frames = shown(event.depth).filter_map(|index| self.shadow[index].described.clone());
        Some(Step {
            event,
            calls: self.machine().calls(),
            value: text::clip(self.value(), SHORT_VALUE),
            frames: frames.collect(),
            hidden: event.depth.saturating_sub(OUTER + INNER),
            top_level: self.top_level.clone().unwrap_or_default(),
        })
    }

    /// The last event's call, as text.
    pub fn call(&self, event: Event) -> String {
        call_text::fitted(&self.function(event.function).name, self.arguments())
    }

    /// Descriptions are kept, so the walk to the outermost frames is made only when they change.
    fn describe_frames(&mut self) {
        let depth = self.shadow.len();
        let missing = shown(depth).rev().filter(|&index| self.shadow[index].described.is_none());
        let (mut frames, mut passed) = (self.machine().frames(), 0);
        let mut reach = |inner_frames: usize| {
            let frame = frames.nth(inner_frames - passed);
            passed = inner_frames + 1;
            frame
        };
        let described: Vec<(usize, Frame)> = missing
            .filter_map(|index| Some((index, self.describe(index, reach(depth - 1 - index)?))))
            .collect();
        let top_level = (depth > 0 && self.top_level.is_none())
            .then(|| reach(depth))
            .flatten()
            .and_then(|frame| Some(Rc::new(self.pending(frame, call_in(frame)?))));
        drop(frames);
        self.top_level = top_level.or(self.top_level.take());
        for (index, frame) in described {
            self.shadow[index].described = Some(Rc::new(frame));
        }
    }

    fn describe(&self, index: usize, frame: toyc_vm::Frame) -> Frame {
        let (shadow, name) = (&self.shadow[index], &frame.function().name);
        let called_at = Some(shadow.called_at).filter(|&step| step > 0);
        let awaited = call_in(frame).filter(|_| index + 1 < self.shadow.len());
        Frame {
            call: match called_at {
                Some(_) => call_text::fitted(name, self.arguments_at(index)),
                None => call_text::fitted(name, self.unchanged_arguments(frame)),
            },
            called_at,
            reuses: shadow.reuses,
            waiting: awaited.map(|call| self.pending(frame, call)).unwrap_or_default(),
            is_idle: awaited.is_some_and(|call| call.blocker.is_none()),
        }
    }

    /// For a call that was not observed. Where a parameter may no longer hold what it was given,
    /// its name stands in for the value.
    fn unchanged_arguments(&self, frame: toyc_vm::Frame) -> impl Iterator<Item = String> {
        let compilation = &self.compiled.compilation;
        let scope =
            &compilation.resolution.scopes[compilation.definition_of(frame.site().function)];
        (0..frame.function().params).zip(&scope.variables).map(move |(index, &variable)| {
            let variable = &compilation.resolution.variables[variable];
            let is_fixed = variable.assignments.is_empty() && !variable.assigned_elsewhere;
            match frame.register(Reg(index)) {
                Some(it) if is_fixed && !matches!(it.type_name(), "list" | "map" | "record") => {
                    it.show(SHORT_VALUE)
                }
                _ => compilation.sources.text(variable.span).to_owned(),
            }
        })
    }

    /// The expression around the call, and whatever else makes the frame stay.
    fn pending(&self, frame: toyc_vm::Frame, call: &CallSite) -> Pending {
        let compilation = &self.compiled.compilation;
        let pending = self.compiled.pending(frame, call, SHORT_VALUE);
        let (before, after) = (text::safe(&pending.before), text::safe(&pending.after));
        if !pending.is_empty() {
            return Pending { before, after, ..pending };
        }
        let then = |span: Span| {
            format!("; {}", text::one_line(compilation.sources.first_line(span), SHORT_VALUE))
        };
        let is_dropped =
            matches!(frame.function().code[call.at.pc()], Instr::Call { dst: None, .. });
        let (before, after) = match call.blocker {
            None if is_dropped => ("", "; return".to_owned()),
            None => ("return ", String::new()),
            Some(Blocker::InsideTry { .. }) => ("try ", String::new()),
            Some(Blocker::LoopContinues { .. }) => ("", "; loop again".to_owned()),
            Some(Blocker::MoreStatements { next: it } | Blocker::ReturnsNil { statement: it }) => {
                ("", then(it))
            }
            Some(_) => return pending,
        };
        Pending { before: before.to_owned(), after, is_statement: true, ..pending }
    }
}

/// The indexes of the frames that a step shows.
fn shown(depth: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..OUTER.min(depth)).chain(depth.saturating_sub(INNER).max(OUTER)..depth)
}

fn call_in(frame: toyc_vm::Frame<'_>) -> Option<&CallSite> {
    frame.function().call_at(frame.site().pc)
}
