//! The list of frames under a run-time error, innermost first.

use super::fold::{LEAST_ROOM, Piece, fold};
use crate::call_text;
use crate::figures::{count, counted};
use crate::replay::History;
use crate::terminal::{HEADING, QUIET, paint};
use crate::text::{self, PAGE_WIDTH};
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use toyc_bytecode::{Function, Instr, Reg, Span};
use toyc_compiler::Sources;
use toyc_vm::{Frame, Machine, Site};

const MOST_PIECES: usize = 22;
const LONGEST_CALL: usize = 56;

/// Frames are numbered from the innermost, which is 0. The last is the top level.
pub struct Stack<'a> {
    pub machine: &'a Machine,
    pub history: &'a History,
    sources: &'a Sources,
    /// For each frame, an index into `spots`.
    frames: Vec<u32>,
    /// In the order first met.
    pub spots: Vec<Spot>,
}

/// An instruction at which frames stand.
pub struct Spot {
    pub site: Site,
    pub frames: usize,
    line: usize,
}

impl<'a> Stack<'a> {
    pub fn of(machine: &'a Machine, history: &'a History, sources: &'a Sources) -> Stack<'a> {
        let (mut frames, mut spots) = (Vec::with_capacity(machine.depth() + 1), Vec::<Spot>::new());
        let mut indexes: HashMap<Site, u32> = HashMap::new();
        for frame in machine.frames() {
            let site = frame.site();
            let index = match frames.last() {
                Some(&previous) if spots[previous as usize].site == site => previous,
                _ => *indexes.entry(site).or_insert_with(|| {
                    let line = sources.line(frame.function().origins[site.pc].span);
                    spots.push(Spot { site, frames: 0, line });
                    spots.len() as u32 - 1
                }),
            };
            spots[index as usize].frames += 1;
            frames.push(index);
        }
        Stack { machine, history, sources, frames, spots }
    }

    pub fn depth(&self) -> usize {
        self.frames.len().saturating_sub(1)
    }

    /// At most `room` lines. Empty for an error at the top level, where the diagnostic has said
    /// it all. `why` explains whatever the history lacks.
    pub fn render(&self, room: usize, why: &str) -> String {
        if self.depth() == 0 {
            return String::new();
        }
        // Frames at one line of one function read alike, so they fold together.
        let key = |index: usize| {
            let spot = &self.spots[self.frames[index] as usize];
            (spot.site.function, spot.line)
        };
        let mut pieces = MOST_PIECES;
        loop {
            let text = self.list(&fold(self.frames.len(), pieces, key), why);
            if text.lines().count() <= room || pieces == LEAST_ROOM {
                return text;
            }
            pieces -= 1;
        }
    }

    fn list(&self, pieces: &[Piece], why: &str) -> String {
        let calls = pieces.iter().map(|piece| match piece {
            Piece::Frame(index) => self.call(*index),
            Piece::Repeats { .. } | Piece::Omitted(_) => String::new(),
        });
        let calls: Vec<String> = calls.collect();
        let width = calls.iter().map(|call| text::width(call)).max().unwrap_or(0);
        let mut text = "\n".to_owned();
        for (piece, call) in pieces.iter().zip(&calls) {
            let asides = match piece {
                Piece::Frame(index) => {
                    let frame = self.frame(*index);
                    let place = place(frame.function().origins[frame.site().pc].span, self.sources);
                    text += &format!("  in {}   {place}\n", text::pad(call, width));
                    let replaced = self.level(*index).and_then(|it| self.history.replaced(it));
                    replaced.map(|it| it.render(PAGE_WIDTH - 5)).unwrap_or_default()
                }
                Piece::Repeats { frames, cycle } => self.repeats(frames, *cycle),
                Piece::Omitted(frames) => {
                    vec![format!("… {} left out", counted(frames.len() as u64, "frame"))]
                }
            };
            text.extend(asides.iter().map(|aside| format!("     {}\n", paint(QUIET, aside))));
        }
        text + &self.what_is_missing(why, calls.iter().any(|call| call.contains('?')))
    }

    fn repeats(&self, frames: &Range<usize>, cycle: usize) -> Vec<String> {
        let outermost = self.call(frames.end - 1);
        let line = if cycle == 1 {
            let how_many = count(frames.len() as u64);
            let [first, second] = [0, 1].map(|offset| self.call(frames.start + offset));
            let gap = if frames.len() > 3 { " …" } else { "," };
            let long = format!("… {how_many} more: {first}, {second}{gap} {outermost}");
            let fits = text::width(&long) + 5 <= PAGE_WIDTH;
            if fits { long } else { format!("… {how_many} more, out to {outermost}") }
        } else {
            let times = counted((frames.len() / cycle) as u64, "more time");
            format!("… the {cycle} frames above repeat {times}, out to {outermost}")
        };
        let levels = frames.clone().filter_map(|index| self.level(index));
        let tail_calls: u64 = levels.map(|level| self.history.tail_calls(level)).sum();
        let reuse = (tail_calls > 0 && self.history.is_complete())
            .then(|| format!("  these were reused by {}", counted(tail_calls, "tail call")));
        [text::clip(&line, PAGE_WIDTH - 5)].into_iter().chain(reuse).collect()
    }

    fn what_is_missing(&self, why: &str, has_unknowns: bool) -> String {
        if self.history.is_complete() {
            return String::new();
        }
        let mut code = self.machine.program().functions.values().flat_map(|it| &it.code);
        let lost = match code.any(|instr| matches!(instr, Instr::TailCall { .. })) {
            true => "any earlier tail calls are missing, and ",
            false => "",
        };
        let unknowns = if has_unknowns { " A `?` is one that is no longer held." } else { "" };
        let note = format!("{why}, so {lost}arguments are read from the live frames.{unknowns}");
        let note = text::wrap(&note, PAGE_WIDTH - 8).join("\n      ");
        format!("\n{} {note}\n", paint(HEADING, "note:"))
    }

    /// A frame's number in the history. The top level has none.
    fn level(&self, index: usize) -> Option<usize> {
        self.depth().checked_sub(index + 1)
    }

    fn frame(&self, index: usize) -> Frame<'a> {
        self.machine.frames().nth(index).expect("the frame was counted")
    }

    fn call(&self, index: usize) -> String {
        let Some(level) = self.level(index) else { return "the top level".to_owned() };
        match self.history.call(level) {
            Some(call) => text::clip(call, LONGEST_CALL),
            None => text::clip(&call_from_parameters(self.frame(index)), LONGEST_CALL),
        }
    }
}

/// A parameter that is never assigned still holds its argument, unless native code dropped it.
fn call_from_parameters(frame: Frame) -> String {
    let (function, mut text) = (frame.function(), String::new());
    call_text::write(&mut text, &function.name, (0..function.params).map(Reg), |text, reg| {
        if function.rest && reg.0 + 1 == function.params {
            text.push_str("...");
        }
        match frame.register(reg).filter(|_| !assigns(function, reg)) {
            Some(value) => value.write(text, call_text::even_share(function)),
            None => text.push('?'),
        }
    });
    text
}

fn assigns(function: &Function, reg: Reg) -> bool {
    let by_code = function.code.iter().flat_map(Instr::writes);
    by_code.chain(function.handlers.iter().map(|handler| handler.dst)).any(|it| it == reg)
}

/// `main.toy:3`. Only a diagnostic gives the whole path.
pub fn place(span: Span, sources: &Sources) -> String {
    const LONGEST_NAME: usize = 32;
    let path = &sources.get(span.source).name;
    let file = Path::new(path).file_name().and_then(|file| file.to_str()).unwrap_or(path);
    format!("{}:{}", text::clip(file, LONGEST_NAME), sources.line(span))
}
