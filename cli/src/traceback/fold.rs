//! Shortens a stack of any depth to a few lines, by finding the stretches that repeat.

use std::ops::Range;

/// The most frames in a cycle that is still recognised.
const LONGEST_CYCLE: usize = 12;

/// The outermost frames say how the program got there, so some are always shown.
const OUTERMOST: usize = 3;

/// The innermost frame, the outermost ones, and a line for those between.
pub const LEAST_ROOM: usize = OUTERMOST + 2;

/// A stretch of frames, by their positions in the list that was folded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Frame(usize),
    /// These repeat the `cycle` frames before them.
    Repeats {
        frames: Range<usize>,
        cycle: usize,
    },
    /// These follow no pattern, and there is no room for them.
    Omitted(Range<usize>),
}

/// Covers `0..count` in at most `room` pieces, which must be [`LEAST_ROOM`] or more.
/// Frames with equal keys count as repeats.
pub fn fold<K: PartialEq>(count: usize, room: usize, key: impl Fn(usize) -> K) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut at = 0;
    while at < count {
        let (shown, repeats) = match longest_repetition(at..count, &key) {
            Some((cycle, end)) => (cycle, Some(Piece::Repeats { frames: at + cycle..end, cycle })),
            None => (1, None),
        };
        let needed = shown + usize::from(repeats.is_some());
        if pieces.len() + needed + 1 + OUTERMOST > room && pieces.len() + (count - at) > room {
            let spare = room - (pieces.len() + 1 + OUTERMOST);
            pieces.extend((at..at + spare).map(Piece::Frame));
            pieces.push(Piece::Omitted(at + spare..count - OUTERMOST));
            pieces.extend((count - OUTERMOST..count).map(Piece::Frame));
            break;
        }
        pieces.extend((at..at + shown).map(Piece::Frame));
        at = match &repeats {
            Some(Piece::Repeats { frames, .. }) => frames.end,
            _ => at + shown,
        };
        pieces.extend(repeats);
    }
    pieces
}

/// The cycle that repeats furthest from the start of `frames`, and where its last whole turn ends.
fn longest_repetition<K: PartialEq>(
    frames: Range<usize>,
    key: impl Fn(usize) -> K,
) -> Option<(usize, usize)> {
    /// A line that says "repeated" is only worth it in place of several.
    const FEWEST_HIDDEN: usize = 3;
    let mut best: Option<(usize, usize)> = None;
    for cycle in 1..=LONGEST_CYCLE {
        let matching = (frames.start + cycle..frames.end).take_while(|&i| key(i) == key(i - cycle));
        let hidden = matching.count() / cycle * cycle;
        let end = frames.start + cycle + hidden;
        if hidden >= FEWEST_HIDDEN && best.is_none_or(|(_, furthest)| end > furthest) {
            best = Some((cycle, end));
            // A longer cycle that matched this far would only be this one again.
            if hidden >= 2 * LONGEST_CYCLE {
                break;
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::{Piece::*, *};

    fn fold_text(text: &str) -> Vec<Piece> {
        fold(text.len(), 20, |i| text.as_bytes()[i])
    }

    #[test]
    fn a_cycle_is_shown_once() {
        let repeats = Repeats { frames: 4..301, cycle: 3 };
        assert_eq!(
            fold_text(&format!("x{}y", "aab".repeat(100))),
            [Frame(0), Frame(1), Frame(2), Frame(3), repeats, Frame(301)]
        );
    }

    #[test]
    fn every_frame_is_covered_once_within_the_room() {
        // The digits of the squares have no short cycle, but do have runs.
        let text: String = (0..400).map(|n| (n * n * 10_000).to_string()).collect();
        for count in 0..text.len() {
            let pieces = fold_text(&text[..count]);
            let covered = pieces.iter().flat_map(|piece| match piece {
                Frame(at) => *at..at + 1,
                Repeats { frames, .. } | Omitted(frames) => frames.clone(),
            });
            assert!(covered.eq(0..count) && pieces.len() <= 20, "{pieces:?}");
        }
    }
}
