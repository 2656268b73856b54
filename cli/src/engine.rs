//! Building a machine, and how its run ends.

use crate::exit::{Exit, Result};
use crate::watchdog::{Alarm, Watchdog};
use std::io;
use std::sync::Arc;
use toyc_bytecode::Program;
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
