//! Explains a run that did not finish: what went wrong and where, then the frames.

mod fold;
mod frames;
mod headline;

use crate::compile::Compiled;
use crate::engine::{Ending, Settings};
use crate::exit::{Exit, Result};
use crate::watchdog::Alarm;
use crate::{diagnostic, terminal};
use frames::Stack;
use toyc_vm::{FailureKind, Machine};

/// Prints the explanation, if the ending needs one, and gives the command's result.
/// The program's output should be flushed first.
pub fn report(
    ending: &Ending,
    machine: &Machine,
    compiled: &Compiled,
    settings: &Settings,
) -> Result {
    let exit = match ending {
        Ending::Finished => return Ok(()),
        Ending::Stopped(Alarm::CtrlC) => Exit::Interrupted,
        Ending::Stopped(Alarm::Timeout(_)) => Exit::Failed,
        Ending::Failed(failure) => match &failure.kind {
            // Output is written in blocks, so the place of the failure would mean nothing.
            FailureKind::Output(error) => return Err(Exit::cannot_write(error)),
            _ => Exit::Failed,
        },
    };
    let stack = Stack::of(machine, compiled.sources());
    let headline = headline::of(ending, machine, &stack, compiled, settings);
    terminal::tell(&(diagnostic::render(compiled.sources(), &headline) + &stack.render()));
    Err(exit)
}
