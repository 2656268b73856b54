//! How much a young run may spend on getting faster.
//!
//! A run may end just as its native code is ready, and then all that went into the code is lost.
//! So each expense waits until the run has lasted many times as long as it will cost.

use super::sampling::Span;
use crate::tier::WARM_UP;
use std::time::{Duration, Instant};

/// A step of profiling takes 50 to 100 ns.
const AGE_PER_STEP: Duration = Duration::from_micros(3);

/// An instruction's first step also has to make room for its profile.
const STEPS_PER_DISCOVERY: usize = 4;

/// Starting the compiler's thread and clearing up after it take up to 0.6 ms.
const AGE_TO_COMPILE: Duration = Duration::from_micros(6500);

/// An instruction takes about 12 µs to compile, which slows the interpreter a little meanwhile.
const AGE_PER_INSTRUCTION: Duration = Duration::from_micros(25);

/// With fewer steps, a sweep would do little but mark and unmark.
const MIN_STEPS: usize = 400;

/// Steps that may be taken ahead of time, to mend code that guesses wrong.
const OVERDRAFT: usize = 10_000;

pub struct Budget {
    started: Instant,
    steps_taken: usize,
}

pub enum Allowance {
    Nothing,
    Sweep(Span),
    Compile,
}

impl Budget {
    /// The run has just warmed up.
    pub fn start() -> Budget {
        Budget { started: Instant::now(), steps_taken: 0 }
    }

    pub fn charge(&mut self, steps: usize) {
        self.steps_taken += steps;
    }

    pub fn is_overdrawn(&self) -> bool {
        self.steps_taken > self.steps_earned() + OVERDRAFT
    }

    fn age(&self) -> Duration {
        WARM_UP + self.started.elapsed()
    }

    fn steps_earned(&self) -> usize {
        self.age().div_duration_f64(AGE_PER_STEP) as usize
    }

    /// What the run can afford, with this many instructions in its profile.
    pub fn allowance(&self, instructions: usize) -> Allowance {
        let ripe_age = AGE_TO_COMPILE + AGE_PER_INSTRUCTION.mul_f64(instructions as f64);
        if self.age() >= ripe_age {
            return Allowance::Compile;
        }
        let spent = self.steps_taken + STEPS_PER_DISCOVERY * instructions;
        let steps = self.steps_earned().saturating_sub(spent);
        if steps < MIN_STEPS.max(instructions) {
            return Allowance::Nothing;
        }
        let until = Some(self.started + (ripe_age - WARM_UP));
        Allowance::Sweep(Span { steps, fuel: usize::MAX, until })
    }
}
