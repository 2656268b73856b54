//! How much a young run may spend on getting faster.
//!
//! A run may end just as its native code is ready, and then all that went into the code is lost.
//! So each expense waits until the run has lasted, or is seen to be going to last, many times as
//! long as it will cost.

use super::foresight::Foresight;
use super::sampling::Span;
use crate::tier::WARM_UP;
use std::time::{Duration, Instant};
use toyc_vm::tier::Interpreter;

/// A step of profiling takes 50 to 100 ns.
const AGE_PER_STEP: Duration = Duration::from_micros(3);

/// An instruction's first step also has to make room for its profile.
const STEPS_PER_DISCOVERY: usize = 4;

/// The first profile is taken until this age, and for longer the more instructions it finds.
const AGE_TO_PROFILE: Duration = Duration::from_micros(6500);
const AGE_PER_INSTRUCTION: Duration = Duration::from_micros(25);

/// The first unit costs the interpreter up to 2 ms, where the two processors share a core.
const LIFE_TO_COMPILE: Duration = Duration::from_millis(14);

/// An instruction takes 12 to 50 µs to compile, which slows the interpreter a little meanwhile.
const LIFE_PER_INSTRUCTION: Duration = Duration::from_micros(80);

/// The run is looked at for signs of a long life each time that its age has grown by this factor.
const LOOKS_APART: f64 = 1.25;

/// With fewer steps, a sweep would do little but mark and unmark.
const MIN_STEPS: usize = 400;

/// Steps that may be taken ahead of time, to mend code that guesses wrong.
const OVERDRAFT: usize = 10_000;

pub struct Budget {
    started: Instant,
    steps_taken: usize,
    foresight: Foresight,
    /// The age that the run is expected to reach.
    life: Duration,
    next_look: Duration,
}

pub enum Allowance {
    Nothing,
    Sweep(Span),
    Compile,
}

impl Budget {
    /// The run has just warmed up.
    pub fn start() -> Budget {
        Budget {
            started: Instant::now(),
            steps_taken: 0,
            foresight: Foresight::default(),
            life: Duration::ZERO,
            next_look: Duration::ZERO,
        }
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
    pub fn allowance(&mut self, vm: &Interpreter, instructions: usize) -> Allowance {
        let (age, size) = (self.age(), instructions as f64);
        let profiled = AGE_TO_PROFILE + AGE_PER_INSTRUCTION.mul_f64(size);
        let worthwhile = LIFE_TO_COMPILE + LIFE_PER_INSTRUCTION.mul_f64(size);
        self.life = self.life.max(age);
        if self.life < worthwhile && age >= self.next_look {
            // Later rounds may be shorter.
            let left = self.foresight.time_left(vm, age).unwrap_or_default() / 2;
            (self.life, self.next_look) = (self.life.max(age + left), age.mul_f64(LOOKS_APART));
        }
        if age >= profiled {
            return if self.life >= worthwhile { Allowance::Compile } else { Allowance::Nothing };
        }
        let spent = self.steps_taken + STEPS_PER_DISCOVERY * instructions;
        let steps = self.steps_earned().saturating_sub(spent);
        if steps < MIN_STEPS.max(instructions) {
            return Allowance::Nothing;
        }
        let until = Some(self.started + (profiled - WARM_UP));
        Allowance::Sweep(Span { steps, fuel: usize::MAX, until })
    }
}
