//! Telling from an outermost `for` loop how much longer a run will last.

use crate::analysis::loop_bounds;
use std::time::Duration;
use toyc_bytecode::{Instr, Operand, Reg};
use toyc_vm::Site;
use toyc_vm::tier::{Interpreter, Value};

/// Finding the outermost frames under more than this takes too long.
const MAX_DEPTH: usize = 5000;

/// How many of the outermost frames are searched for a loop.
const OUTERMOST: usize = 4;

#[derive(Default)]
pub struct Foresight {
    /// The first sight of the latest loop, and the run's age then.
    first: Option<(Progress, Duration)>,
}

/// A loop that starts only once, and has no way out but its end.
struct Progress {
    /// The calls that lead to it, and then its header.
    path: Vec<Site>,
    /// After the current one.
    rounds_left: u64,
}

impl Foresight {
    /// How long the run has yet to go, at the least, if its rounds stay as long as they have been.
    pub fn time_left(&mut self, vm: &Interpreter, age: Duration) -> Option<Duration> {
        let now = progress(vm)?;
        let Some((first, then)) = self.first.as_ref().filter(|it| it.0.path == now.path) else {
            self.first = Some((now, age));
            return None;
        };
        let begun = first.rounds_left.checked_sub(now.rounds_left)? + 1;
        let seconds = (age - *then).as_secs_f64() * now.rounds_left as f64 / begun as f64;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    }
}

fn progress(vm: &Interpreter) -> Option<Progress> {
    (vm.depth() <= MAX_DEPTH).then_some(())?;
    let outermost: Vec<_> =
        vm.sites_and_registers().skip(vm.depth().saturating_sub(OUTERMOST)).collect();
    let mut path = Vec::new();
    for (site, registers) in outermost.into_iter().rev() {
        let function = &vm.runtime.program().functions[site.function];
        // Tail calls can go round too, any number of times.
        if function.code.iter().any(|instr| matches!(instr, Instr::TailCall { .. })) {
            return None;
        }
        let mut loops = loop_bounds(function).into_iter().map(|(header, end)| header..end);
        let Some(bounds) = loops.find(|bounds| bounds.contains(&site.pc)) else {
            path.push(site);
            continue;
        };
        let stays = |instr: &Instr| {
            !matches!(instr, Instr::Return { .. } | Instr::ReturnNothing)
                && instr.target().is_none_or(|target| bounds.contains(&target.pc()))
        };
        let code = &function.code[bounds.clone()];
        code.iter().all(stays).then_some(())?;
        path.push(Site { pc: bounds.start, ..site });
        return Some(Progress { path, rounds_left: rounds_left(vm, code.last()?, registers)? });
    }
    None
}

/// `None` unless the loop's `last` instruction counts.
fn rounds_left(
    vm: &Interpreter,
    last: &Instr,
    registers: impl Fn(Reg) -> Option<Value>,
) -> Option<u64> {
    let Instr::ForNext { counter, limit, step, .. } = *last else { return None };
    let read = |operand: Operand| match operand {
        Operand::Reg(reg) => registers(reg)?.as_int(),
        Operand::Const(constant) => vm.runtime.constant(constant).as_int(),
    };
    read(limit)?.abs_diff(read(Operand::Reg(counter))?).checked_div(read(step)?.unsigned_abs())
}
