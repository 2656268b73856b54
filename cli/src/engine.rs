//! Building a machine, running it, and how its run ends.

use crate::exit::{Exit, Result};
use crate::watchdog::{Alarm, Watchdog};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};
use toyc_bytecode::{FuncId, Program};
use toyc_compiler::Compilation;
use toyc_vm::{Console, Failure, FailureKind, Machine, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Engine {
    Auto,
    Interpreter,
    Native,
}

/// Everything but the program and its input that decides what a run does.
#[derive(Clone, Debug)]
pub struct Settings {
    #[cfg_attr(not(feature = "native"), allow(dead_code))]
    pub engine: Engine,
    pub vm: toyc_vm::Options,
}

/// A machine with `program` loaded. Every command gets its machines here.
pub fn build(
    program: &Arc<Program>,
    settings: &Settings,
    console: Box<dyn Console>,
) -> Result<Machine> {
    let mut machine = Machine::new(settings.vm.clone(), console);
    #[cfg(feature = "native")]
    {
        use toyc_native::{Mode, NativeTier};
        match settings.engine {
            Engine::Interpreter => {}
            Engine::Auto => machine.set_tier(Box::new(NativeTier::new(Mode::Auto))),
            Engine::Native => machine.set_tier(Box::new(NativeTier::new(Mode::Eager))),
        }
    }
    match machine.load(Arc::clone(program)) {
        Ok(()) => Ok(machine),
        Err(error) => Err(Exit::Failed.report(format!("cannot load the program: {error}"), "")),
    }
}

/// Runs the file's top level, then prints the value of `-e` unless it is `nil`. `after_each` is
/// told of each top level that has stopped, and of the time that it took.
pub fn run(
    machine: &mut Machine,
    compilation: &Compilation,
    watchdog: &Watchdog,
    mut after_each: impl FnMut(FuncId, &Machine, Duration),
) -> Ending {
    for top_level in compilation.top_levels() {
        machine.start(top_level);
        let start = Instant::now();
        let stop = machine.resume();
        after_each(top_level, machine, start.elapsed());
        if !matches!(stop, Stop::Finished) {
            return Ending::of(stop, watchdog);
        }
    }
    if compilation.expression.is_none() || machine.result().is_nil() {
        return Ending::Finished;
    }
    Ending::of(machine.print_result(), watchdog)
}

#[derive(Debug)]
pub enum Ending {
    Finished,
    Failed(Box<Failure>),
    Stopped(Alarm),
}

impl Ending {
    pub fn of(stop: Stop, watchdog: &Watchdog) -> Ending {
        match stop {
            Stop::Finished => Ending::Finished,
            Stop::Failed(failure) => Ending::Failed(failure),
            Stop::Interrupted => Ending::Stopped(watchdog.alarm().unwrap_or(Alarm::CtrlC)),
        }
    }

    /// A run has not finished well until its output is written.
    pub fn after_flush(self, flushed: io::Result<()>, watchdog: &Watchdog) -> Ending {
        match (self, flushed) {
            (Ending::Finished, Err(error)) if error.kind() == io::ErrorKind::Interrupted => {
                Ending::of(Stop::Interrupted, watchdog)
            }
            (Ending::Finished, Err(error)) => Ending::Failed(Box::new(Failure {
                message: error.to_string(),
                kind: FailureKind::Output(error),
                hint: None,
                culprits: Vec::new(),
            })),
            (ending, _) => ending,
        }
    }
}
