//! Going into native code and coming back takes time, which the code has to win back.

use crate::analysis::{is_call, loop_bounds};
use crate::context::Outcome;
use std::time::{Duration, Instant};
use toyc_bytecode::{Builtin, Function, Instr};
use toyc_vm::Site;
use toyc_vm::tier::Interpreter;

/// About as many instructions as the interpreter runs in the time of one trip.
const INSTRUCTIONS_IN_A_TRIP: usize = 24;

/// Likewise for leaving in the middle of a function, and coming back.
pub const INSTRUCTIONS_IN_A_DEPARTURE: usize = 200;

/// Whether the instruction that has just run at `site` has done what native code never does:
/// listed the frames, or failed and been caught.
pub fn would_have_left(vm: &Interpreter, site: Site) -> bool {
    let functions = &vm.runtime.program().functions;
    match functions[site.function].code[site.pc] {
        Instr::Builtin { builtin: Builtin::Stack | Builtin::PrintStack, .. } => true,
        Instr::Raise { .. } => false,
        _ => vm.site().is_some_and(|next| {
            functions[next.function].handlers.iter().any(|it| it.target.pc() == next.pc)
        }),
    }
}

/// Whether the function is over too soon for a trip. Native callers can still use its code.
pub fn is_too_short(function: &Function) -> bool {
    function.code.len() < INSTRUCTIONS_IN_A_TRIP
        && !function.code.iter().any(is_call)
        && loop_bounds(function).is_empty()
}

/// Measures how often the interpreter enters native code.
#[derive(Default)]
pub struct Trips {
    count: u32,
    cost: Duration,
    since: Option<Instant>,
}

impl Trips {
    /// Notes a trip, and says whether the latest ones have come so fast that going in and out
    /// must have taken much of their time.
    pub fn are_wasteful(&mut self, outcome: &Outcome) -> bool {
        self.count += 1;
        self.cost += Duration::from_nanos(if let Outcome::Returned = outcome { 80 } else { 800 });
        if !self.count.is_multiple_of(512) {
            return false;
        }
        let (now, cost) = (Instant::now(), std::mem::take(&mut self.cost));
        self.since.replace(now).is_some_and(|since| now - since < cost)
    }
}
