//! What the fuzz targets share.

use std::sync::Arc;
use toyc_bytecode::{FuncId, Program, VerifyError};
use toyc_vm::tier::Pause;
use toyc_vm::{Machine, Options, Silent};

/// Runs the start of a program, collecting at every allocation.
pub fn run_briefly(program: Program, main: FuncId) -> Result<(), VerifyError> {
    let options =
        Options { max_depth: 40, max_memory: 1 << 16, stress: true, ..Options::default() };
    let mut machine = Machine::new(options, Box::new(Silent));
    machine.load(Arc::new(program))?;
    machine.start(main);
    if let Pause::OutOfFuel = machine.interpreter().run(60) {
        machine.frames().flat_map(|frame| frame.arguments()).for_each(|value| drop(value.show(40)));
    }
    Ok(())
}
