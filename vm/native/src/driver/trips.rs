//! Going into native code and coming back takes time, which the code has to win back.

use crate::analysis::{is_call, loop_bounds};
use crate::context::Outcome;
use std::time::{Duration, Instant};
use toyc_bytecode::Function;

/// About as many instructions as the interpreter runs in the time of one trip.
const INSTRUCTIONS_IN_A_TRIP: usize = 24;

/// Likewise for leaving in the middle of a function, and coming back.
pub const INSTRUCTIONS_IN_A_DEPARTURE: usize = 200;

/// Whether the function is over too soon for a trip. Native callers can still use its code.
pub fn is_too_short(function: &Function) -> bool {
    function.code.len() < INSTRUCTIONS_IN_A_TRIP
        && !function.code.iter().any(is_call)
        && loop_bounds(function).is_empty()
}

/// The clock is read whenever trips have cost this much.
const WORTH_A_LOOK: Duration = Duration::from_micros(50);

/// Weighs the cost of going in and out of native code against the time that is spent there.
#[derive(Default)]
pub struct Trips {
    cost: Duration,
    /// When that began to add up, moved on by what the interpreter has run after departures.
    since: Option<Instant>,
    /// When native code left, if it has not been entered again.
    left_at: Option<Instant>,
}

impl Trips {
    pub fn begin(&mut self) {
        if let Some(left_at) = self.left_at.take() {
            self.since = self.since.map(|since| since + left_at.elapsed());
        }
    }

    /// Notes how a trip has ended, and says whether the latest ones have been so short that going
    /// in and out must have taken much of their time.
    pub fn are_wasteful(&mut self, outcome: &Outcome) -> bool {
        self.cost += Duration::from_nanos(match outcome {
            Outcome::Left(departure) => {
                self.left_at = Some(Instant::now());
                800 + 40 * departure.frames as u64
            }
            _ => 80,
        });
        if self.cost < WORTH_A_LOOK {
            return false;
        }
        let (now, cost) = (Instant::now(), std::mem::take(&mut self.cost));
        self.since.replace(now).is_some_and(|since| now - since < cost)
    }
}
