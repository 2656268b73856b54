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

/// The first profile is taken until this age.
const AGE_TO_PROFILE: Duration = Duration::from_micros(6500);

/// The first unit costs the interpreter up to 2 ms, where the two processors share a core.
const LIFE_TO_COMPILE: Duration = Duration::from_micros(15_000);

/// With no other processor, the run stands still for all of the compiler's time.
const LIFE_TO_COMPILE_ALONE: Duration = Duration::from_millis(45);

/// The run is looked at for signs of a long life each time that its age has grown by this factor.
const LOOKS_APART: f64 = 1.25;

/// An instruction takes about 12 µs to compile, which slows the interpreter a little meanwhile.
const AGE_PER_INSTRUCTION: Duration = Duration::from_micros(25);

/// With fewer steps, a sweep would do little but mark and unmark.
const MIN_STEPS: usize = 400;

/// Steps that may be taken ahead of time, to mend code that guesses wrong.
const OVERDRAFT: usize = 10_000;

pub struct Budget {
    started: Instant,
    steps_taken: usize,
    life_to_compile: Duration,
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
        let is_alone = std::thread::available_parallelism().is_ok_and(|count| count.get() == 1);
        Budget {
            started: Instant::now(),
            steps_taken: 0,
            life_to_compile: if is_alone { LIFE_TO_COMPILE_ALONE } else { LIFE_TO_COMPILE },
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
        let (age, for_size) = (self.age(), AGE_PER_INSTRUCTION.mul_f64(instructions as f64));
        let (profiled, worthwhile) = (AGE_TO_PROFILE + for_size, self.life_to_compile + for_size);
        self.life = self.life.max(age);
        if self.life < worthwhile && age >= self.next_look {
            // Later rounds may be shorter.
            let left = self.foresight.time_left(vm, age).unwrap_or_default() / 2;
            (self.life, self.next_look) = (self.life.max(age + left), age.mul_f64(LOOKS_APART));
        }
        if age >= profiled && self.life >= worthwhile {
            return Allowance::Compile;
        }
        let spent = self.steps_taken + STEPS_PER_DISCOVERY * instructions;
        let steps = self.steps_earned().saturating_sub(spent);
        if steps < MIN_STEPS.max(instructions) {
            return Allowance::Nothing;
        }
        let until = Some(self.started + (profiled.max(self.next_look.min(worthwhile)) - WARM_UP));
        Allowance::Sweep(Span { steps, fuel: usize::MAX, until })
    }
}
