//! The list of frames under a run-time error, innermost first.

use super::fold::{Piece, fold};
use crate::figures::{count, counted};
use crate::terminal::{QUIET, paint};
use crate::text;
use std::collections::HashMap;
use std::path::Path;
use toyc_compiler::Sources;
use toyc_vm::{Frame, Machine, Site};

/// With the diagnostic above them, a traceback stays under 40 lines.
const MOST_LINES: usize = 22;
const LONGEST_NAME: usize = 32;

pub struct Stack {
    /// For each frame, and last the top level, an index into `places`.
    frames: Vec<u32>,
    places: Vec<Place>,
    waiting_on_tail_calls: usize,
}

/// Frames at one line of one function read alike, so they fold together.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Place {
    function: String,
    file_and_line: String,
}

impl Stack {
    pub fn of(machine: &Machine, sources: &Sources) -> Stack {
        let mut stack = Stack { frames: Vec::new(), places: Vec::new(), waiting_on_tail_calls: 0 };
        let mut indexes: HashMap<Place, u32> = HashMap::new();
        let mut sites: HashMap<Site, (u32, bool)> = HashMap::new();
        let mut previous = None;
        for frame in machine.frames() {
            let (place, is_tail_call) = match previous {
                Some((site, known)) if site == frame.site() => known,
                _ => *sites.entry(frame.site()).or_insert_with(|| {
                    let index =
                        indexes.entry(Place::of(frame, sources)).or_insert_with_key(|new| {
                            stack.places.push(new.clone());
                            stack.places.len() as u32 - 1
                        });
                    let call = frame.function().call_at(frame.site().pc);
                    (*index, call.is_some_and(|call| call.blocker.is_none()))
                }),
            };
            previous = Some((frame.site(), (place, is_tail_call)));
            stack.frames.push(place);
            stack.waiting_on_tail_calls += usize::from(is_tail_call);
        }
        stack
    }

    pub fn depth(&self) -> usize {
        self.frames.len().saturating_sub(1)
    }

    /// How many frames are at a call in tail position.
    pub fn waiting_on_tail_calls(&self) -> usize {
        self.waiting_on_tail_calls
    }

    /// Empty for an error at the top level, where the diagnostic has said it all.
    pub fn render(&self) -> String {
        if self.depth() == 0 {
            return String::new();
        }
        let pieces = fold(self.frames.len(), MOST_LINES, |index| self.frames[index]);
        let place = |index: usize| &self.places[self.frames[index] as usize];
        let names = pieces.iter().map(|piece| match piece {
            Piece::Frame(index) => text::width(&place(*index).function),
            Piece::Repeats { .. } | Piece::Omitted(_) => 0,
        });
        let name_width = names.max().unwrap_or(0);
        let aside = |words: String| format!("     {}\n", paint(QUIET, &words));
        let lines = pieces.iter().map(|piece| match piece {
            Piece::Frame(index) => {
                let Place { function, file_and_line } = place(*index);
                format!("  in {}   {file_and_line}\n", text::pad(function, name_width))
            }
            Piece::Repeats { frames, cycle: 1 } => {
                aside(format!("… {} more like it", count(frames.len() as u64)))
            }
            Piece::Repeats { frames, cycle } => aside(format!(
                "… the {cycle} frames above repeat {}",
                counted((frames.len() / cycle) as u64, "more time")
            )),
            Piece::Omitted(frames) => {
                aside(format!("… {} left out", counted(frames.len() as u64, "frame")))
            }
        });
        "\n".to_owned() + &lines.collect::<String>()
    }
}

impl Place {
    fn of(frame: Frame, sources: &Sources) -> Place {
        let span = frame.function().origins[frame.site().pc].span;
        let name = if frame.is_top_level() { "the top level" } else { &frame.function().name };
        // The diagnostic gives the whole path.
        let path = &sources.get(span.source).name;
        let file = Path::new(path).file_name().and_then(|file| file.to_str()).unwrap_or(path);
        Place {
            function: text::clip(name, LONGEST_NAME),
            file_and_line: format!("{}:{}", text::clip(file, LONGEST_NAME), sources.line(span)),
        }
    }
}
