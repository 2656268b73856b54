//! What the stack forgets: the call that made each live frame, and those that it replaced.

use crate::figures::counted;
use crate::{call_text, text};
use toyc_vm::{Event, Machine};

/// A reused frame remembers its first call, this many of the latest, and the current one.
const LATEST: usize = 3;

/// A shadow of the stack. Frames are numbered from the outermost, which is 0.
pub struct History {
    /// Each frame's calls as text, one a line and oldest first. Only the innermost frame's ever
    /// change, so one buffer serves a million frames.
    lines: String,
    /// How many of the outermost frames nothing is known about. They take no memory here.
    unseen: usize,
    /// The frames above those.
    frames: Vec<Record>,
}

#[derive(Clone, Copy)]
struct Record {
    /// Where its lines start. A call that was not seen has an empty one.
    start: usize,
    tail_calls: u64,
}

/// The calls that a frame held before its current one.
pub struct Replaced<'a> {
    /// Newest first.
    latest: Vec<&'a str>,
    /// The call that made the frame, if that was seen.
    first: Option<&'a str>,
    tail_calls: u64,
}

impl History {
    /// For a stack that is already `depth` frames deep.
    pub fn unseen(depth: usize) -> History {
        History { lines: String::new(), unseen: depth, frames: Vec::new() }
    }

    pub fn record(&mut self, event: Event, machine: &Machine) {
        match event {
            Event::Call => self.frames.push(Record { start: self.lines.len(), tail_calls: 0 }),
            Event::TailCall { .. } => self.make_room(),
            Event::Return { .. } | Event::Unwind { .. } => return self.truncate(machine.depth()),
            Event::Statement | Event::Debugger => return,
        }
        let frame = machine.frames().next().expect("a call has a frame");
        let (name, room) = (&frame.function().name, call_text::even_share(frame.function()));
        call_text::write(&mut self.lines, name, frame.arguments(), |text, value| {
            value.write(text, room);
        });
        self.lines.push('\n');
    }

    fn make_room(&mut self) {
        if self.frames.is_empty() && self.unseen > 0 {
            self.unseen -= 1;
            self.frames.push(Record { start: 0, tail_calls: 0 });
            self.lines.push('\n');
        }
        let Some(frame) = self.frames.last_mut() else { return };
        frame.tail_calls += 1;
        if frame.tail_calls > LATEST as u64 + 1 {
            let after_line = |at: usize| {
                at + 1 + self.lines.as_bytes()[at..].iter().take_while(|&&b| b != b'\n').count()
            };
            let second = after_line(frame.start);
            self.lines.drain(second..after_line(second));
        }
    }

    pub fn truncate(&mut self, depth: usize) {
        self.unseen = self.unseen.min(depth);
        if let Some(first_gone) = self.frames.get(depth - self.unseen) {
            self.lines.truncate(first_gone.start);
            self.frames.truncate(depth - self.unseen);
        }
    }

    /// Whether every live frame was seen being made. The outermost is the oldest.
    pub fn is_complete(&self) -> bool {
        self.unseen == 0 && !self.lines.starts_with('\n')
    }

    /// The call that a frame holds now, with its arguments as they were then.
    pub fn call(&self, frame: usize) -> Option<&str> {
        self.calls(frame).next_back().filter(|call| !call.is_empty())
    }

    /// How many tail calls were seen to reuse a frame.
    pub fn tail_calls(&self, frame: usize) -> u64 {
        frame.checked_sub(self.unseen).map_or(0, |index| self.frames[index].tail_calls)
    }

    pub fn replaced(&self, frame: usize) -> Option<Replaced<'_>> {
        let mut calls = self.calls(frame);
        calls.next_back();
        let first = Some(calls.next()?).filter(|call| !call.is_empty());
        Some(Replaced { latest: calls.rev().collect(), first, tail_calls: self.tail_calls(frame) })
    }

    fn calls(&self, frame: usize) -> impl DoubleEndedIterator<Item = &str> {
        let lines = frame.checked_sub(self.unseen).map_or("", |index| {
            let end = self.frames.get(index + 1).map_or(self.lines.len(), |next| next.start);
            &self.lines[self.frames[index].start..end]
        });
        lines.split_terminator('\n')
    }
}

impl Replaced<'_> {
    pub fn includes(&self, call: &str) -> bool {
        self.latest.contains(&call)
    }

    /// `↑ replaced f(1), f(2), f(3) … f(50): 50 tail calls`, on as many lines as it takes.
    pub fn render(&self, columns: usize) -> Vec<String> {
        const LONGEST_CALL: usize = 56;
        let mut words: Vec<String> =
            self.latest.iter().map(|call| text::clip(call, LONGEST_CALL) + ",").collect();
        let has_gap = self.first.is_none() || self.tail_calls > self.latest.len() as u64 + 1;
        if let Some(last) = words.last_mut().filter(|_| has_gap) {
            last.pop();
            last.push_str(" …");
        }
        let count = counted(self.tail_calls, "tail call");
        match self.first {
            Some(first) => words.extend([text::clip(first, LONGEST_CALL) + ":", count]),
            None if words.is_empty() => words.push("an earlier call".to_owned()),
            None => words.push("and earlier ones".to_owned()),
        }
        let mut lines = vec!["↑ replaced".to_owned()];
        for word in words {
            match lines.last_mut() {
                Some(line) if text::width(line) + text::width(&word) < columns => {
                    *line += &format!(" {word}");
                }
                _ => lines.push(format!("  {word}")),
            }
        }
        lines
    }
}
