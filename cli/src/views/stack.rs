//! One step as one line: the frames from the outermost in, each with the work that it waits to do.

use super::screen::{fit, width};
use crate::figures::count;
use crate::recording::{Frame, Kind, Step};
use crate::terminal::{CALL, HEADING, QUIET, TAIL_CALL, paint};
use crate::text;
use std::rc::Rc;

const LONGEST_WORK: usize = 32;

pub fn line(step: &Step, columns: usize) -> String {
    let own = step.split().1;
    let last = |call: &str| match step.event.kind {
        Kind::Call => paint(HEADING, call),
        Kind::TailCall => paint(TAIL_CALL, call),
        Kind::Return => format!("{call} ⇒ {}", paint(HEADING, &step.value)),
        Kind::Unwind => format!("{call} ✗ {}", paint(HEADING, &step.value)),
    };
    let draw = |Fold { outer, hidden, inner }: Fold| {
        let gap = (hidden > 0).then(|| paint(QUIET, &format!("…{} more", count(hidden as u64))));
        let cells = outer.iter().map(waiting).chain(gap).chain(inner.iter().map(waiting));
        cells.chain([last(&own.call)]).collect::<Vec<_>>().join(&paint(QUIET, " │ "))
    };
    folds(step).map(draw).find(|line| width(line) <= columns).unwrap_or_else(|| {
        // Not even the count fits, so what is left goes to the call and its value.
        let gap = if step.event.depth > 1 { "… │ " } else { "" };
        let room = columns.saturating_sub(text::width(gap) + width(&last("")));
        fit(gap.to_owned() + &last(&text::clip(&own.call, room.max(columns / 2))), columns)
    })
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
