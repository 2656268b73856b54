//! How readily the driver acts.

use super::sampling::Span;
use toyc_vm::tier::Interpreter;

pub struct Pace {
    pub fuel: usize,
    /// The sweep that picks a site to compile.
    pub sweep: Span,
    /// How often an instruction is stepped through before it is taken to be known.
    pub samples: u32,
    /// Instructions that are profiled after native code has left over something new.
    pub aftermath: usize,
    /// How often a unit may guess wrong before it is compiled again.
    pub failures: usize,
    /// Slices to wait before looking again at a site that is not trusted.
    pub probation: usize,
    /// Calls and rounds of loops after which general code is taken to be hot.
    pub general_fuel: i64,
}

pub const STEADY: Pace = Pace {
    fuel: Interpreter::SLICE,
    sweep: Span { steps: 6000, fuel: 2000, until: None },
    samples: 16,
    aftermath: 300,
    failures: 4,
    probation: 512,
    general_fuel: 20_000,
};

/// Small test programs go through every state that a long run does.
pub const HASTY: Pace = Pace {
    fuel: 5,
    sweep: Span { steps: 30, fuel: 12, until: None },
    samples: 1,
    aftermath: 12,
    failures: 1,
    probation: 0,
    general_fuel: 40,
};
