//! One step as a row of frames, from the outermost in, each with the work that it waits to do.

use super::screen::{fit, width};
use crate::figures::count;
use crate::recording::{Frame, Kind, Step};
use crate::terminal::{CALL, HEADING, QUIET, TAIL_CALL, paint};
use crate::text;
use std::rc::Rc;

const LONGEST_WORK: usize = 32;
/// A stack that fits in this many lines is shown whole.
const MOST_LINES: usize = 3;

pub fn lines(step: &Step, columns: usize) -> Vec<String> {
    let room = columns - "  | ".len();
    let own = own(step, if step.event.depth == 1 { columns } else { room });
    let draw = |fold: &Fold| {
        let more = || paint(QUIET, &format!("… {} more", count(fold.hidden as u64)));
        let frame = |frame| fit(waiting(frame), room);
        let cells = (fold.outer.iter().map(frame))
            .chain((fold.hidden > 0).then(more))
            .chain(fold.inner.iter().map(frame));
        wrap(cells.chain([own.clone()]), columns)
    };
    // A deeper one gets a single line, or two if that is what it takes to show a waiting frame.
    let allowed = |fold: &Fold| match (fold.hidden, fold.inner.len() + fold.outer.len()) {
        (0, _) | (_, 0) => MOST_LINES,
        (_, 1) => 2,
        _ => 1,
    };
    // Drawing a fold costs far more than seeing that its calls alone are too wide.
    let may_fit = |fold: &Fold| {
        let calls =
            fold.outer.iter().chain(fold.inner).map(|it| text::width(&it.call).min(room) + 3);
        calls.sum::<usize>() <= allowed(fold) * (columns + 3)
    };
    let mut candidates = folds(step).filter(may_fit);
    let fitting =
        candidates.find_map(|it| Some(draw(&it)).filter(|lines| lines.len() <= allowed(&it)));
    fitting.expect("the shortest fold has two cells")
}

/// The event's own frame. Where room is short, the call gives way before its value.
fn own(step: &Step, columns: usize) -> String {
    let call = &step.split().1.call;
    let ending = |sign: char| {
        let room = columns.saturating_sub(text::width(&step.value) + 3).max(columns / 2);
        format!("{} {sign} {}", text::clip(call, room), paint(HEADING, &step.value))
    };
    let cell = match step.event.kind {
        Kind::Call => paint(HEADING, call),
        Kind::TailCall => paint(TAIL_CALL, call),
        Kind::Return => ending('⇒'),
        Kind::Unwind => ending('✗'),
    };
    fit(cell, columns)
}

fn wrap(cells: impl Iterator<Item = String>, columns: usize) -> Vec<String> {
    let (mut lines, bar) = (Vec::<String>::new(), paint(QUIET, " │ "));
    for cell in cells {
        match lines.last_mut() {
            None => lines.push(cell),
            Some(line) if width(line) + 3 + width(&cell) <= columns => line.extend([&*bar, &cell]),
            Some(_) => lines.push(format!(" {bar}{cell}")),
        }
    }
    lines
}

fn waiting(frame: &Rc<Frame>) -> String {
    if frame.is_idle || frame.waiting.is_empty() {
        return frame.call.clone();
    }
    let work = text::clip(&frame.waiting.to_string(), LONGEST_WORK);
    format!("{} {}", frame.call, paint(CALL, &work))
}

/// The waiting frames, with some in the middle left out.
pub struct Fold<'a> {
    pub outer: &'a [Rc<Frame>],
    pub hidden: usize,
    pub inner: &'a [Rc<Frame>],
}

/// Ever shorter ways to show a step's waiting frames. The innermost is the last to go.
pub fn folds(step: &Step) -> impl Iterator<Item = Fold<'_>> {
    let waiting = step.split().0;
    (0..=waiting.len()).rev().map(move |kept| {
        let outer =
            if kept == waiting.len() { Step::OUTER } else { kept.div_ceil(4).min(kept / 2) };
        let outer = outer.min(kept);
        Fold {
            outer: &waiting[..outer],
            hidden: step.hidden + waiting.len() - kept,
            inner: &waiting[waiting.len() - (kept - outer)..],
        }
    })
}
