//! Sets two runs of one program side by side, so that each call meets its twin.

use super::{Entry, Step};
use std::cmp::Ordering;

/// What each side does at one moment. A side that has reused a frame has no return to make for it.
pub type Row = [Option<Entry>; 2];

pub fn pair(
    left: impl Iterator<Item = Entry>,
    right: impl Iterator<Item = Entry>,
) -> impl Iterator<Item = Row> {
    let (mut left, mut right) = (left.peekable(), right.peekable());
    std::iter::from_fn(move || {
        let order = match (left.peek(), right.peek()) {
            (None, None) => return None,
            (Some(Entry::Step(a)), Some(Entry::Step(b))) => order(a, b),
            (Some(Entry::Gap(_)), Some(Entry::Gap(_))) => Ordering::Equal,
            (Some(_), None) | (Some(Entry::Gap(_)), _) => Ordering::Less,
            (None, Some(_)) | (_, Some(Entry::Gap(_))) => Ordering::Greater,
        };
        Some([left.next_if(|_| order.is_le()), right.next_if(|_| order.is_ge())])
    })
}

fn order(a: &Step, b: &Step) -> Ordering {
    let moment = |step: &Step| (step.calls, !step.event.kind.is_call());
    moment(a).cmp(&moment(b)).then_with(|| {
        let is_twin = a.event.kind.is_call() || a.split().1.call == b.split().1.call;
        // Otherwise the deeper side has frames to end that the other never kept.
        if is_twin { Ordering::Equal } else { b.event.depth.cmp(&a.event.depth) }
    })
}
