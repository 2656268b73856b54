//! What a run does to the stack, in the one form that every view reads.
//!
//! A run depends only on its input, so it is made several times over, each time for one purpose:
//!
//! | Pass | Engine | Gives |
//! |---|---|---|
//! | [`Run`] | the chosen one, unobserved | the outcome, exact totals, the time, the output |
//! | [`Profile`] | the interpreter, sampled | stack and heap bytes, depth over time |
//! | [`Playback`] | the interpreter, observed in windows | [`Step`]s, with arguments and waiting work |

mod observer;
mod pairing;
mod playback;
mod profile;
mod run;
mod step;
mod transcript;

pub use observer::{Event, Kind, Observer};
pub use pairing::{Row, pair};
pub use playback::{Entry, Playback, Steps, Windows};
pub use profile::Profile;
pub use run::{Outcome, Run, verdict};
pub use step::{Frame, Step};
pub use transcript::{Echo, Transcript};

use crate::compile::{self, Compiled};
use crate::console::{self, Tape};
use crate::engine::{self, Engine, Settings};
use crate::exit::{Exit, Result};
use crate::options::RunOptions;
use crate::replay;
use crate::watchdog::{Alarm, Watchdog};
use std::io;
use std::rc::Rc;
use std::time::Duration;
use toyc_bytecode::FuncId;
use toyc_compiler::{Compilation, Request, TcoMode};
use toyc_vm::{Console, Machine, Stop};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Something to run as often as a view needs, in any mode, on the same input.
#[derive(Clone)]
pub struct Subject {
    pub compilation: Rc<Compilation>,
    /// The top levels that run before `target`. Nothing in them is counted.
    pub prelude: Vec<FuncId>,
    /// Whether the prelude has run before, as a REPL's entries have. Its output is then not shown
    /// again, and its errors are passed over.
    pub is_prelude_old: bool,
    /// The value of the compilation's one bound global.
    pub size: Option<u32>,
    /// The top level that the views cover.
    pub target: FuncId,
    /// Whether what `target` returns is worth showing.
    pub has_value: bool,
    pub settings: Settings,
    pub timeout: Duration,
    pub tape: Tape,
}

/// A machine that is about to run the target, under watch.
struct Started {
    machine: Machine,
    watchdog: Watchdog,
    /// How the prelude ended, if not well.
    early_stop: Option<Stop>,
}

impl Subject {
    /// Compiles the command line's program. `bound` names globals that only `-e` sees.
    pub fn from_options(options: &RunOptions, bound: &[&str]) -> Result<Subject> {
        let compilation =
            options.program.with_request(|it| compile::compile(Request { bound, ..it }))?;
        let Compilation { main, expression, .. } = *compilation;
        if expression.is_none() && compilation.only_defines_functions {
            crate::lookup::suggest_a_call(&compilation.program);
        }
        Ok(Subject {
            prelude: main.filter(|_| expression.is_some()).into_iter().collect(),
            is_prelude_old: false,
            size: None,
            target: expression.or(main).expect("there is a file or an expression"),
            has_value: expression.is_some(),
            compilation,
            settings: options.settings(true),
            timeout: options.timeout.unwrap_or(DEFAULT_TIMEOUT),
            tape: Tape::new(io::stdin()),
        })
    }

    pub fn compiled(&self, mode: TcoMode) -> Compiled {
        Compiled::new(Rc::clone(&self.compilation), mode)
    }

    /// For a second pass: it prints nothing, and never waits for input.
    fn muted(&self) -> Box<dyn Console> {
        console::muted(self.tape.recorded())
    }

    fn settings_for(&self, engine: Engine, measure_heap: bool) -> Settings {
        let vm = toyc_vm::Options { count: true, measure_heap, ..self.settings.vm.clone() };
        Settings { engine, vm }
    }

    fn start(
        &self,
        compiled: &Compiled,
        settings: &Settings,
        console: Box<dyn Console>,
    ) -> Result<Started> {
        let mut machine = engine::build(&compiled.program, settings, console)?;
        let watchdog = Watchdog::start(machine.interrupter(), Some(self.timeout));
        if let Some(size) = self.size {
            machine.set_global(self.compilation.bound[0], size);
        }
        let early_stop = self.prelude.iter().find_map(|&function| {
            machine.start(function);
            let stop = machine.resume();
            let goes_on = self.is_prelude_old && replay::is_repeatable(&stop);
            (!goes_on && !matches!(stop, Stop::Finished)).then_some(stop)
        });
        if early_stop.is_none() {
            machine.start(self.target);
        }
        Ok(Started { machine, watchdog, early_stop })
    }
}

impl Started {
    /// A second pass has no traceback to give at Ctrl-C, so it just ends the command.
    fn check_ctrl_c(&self) -> Result {
        if self.watchdog.alarm() == Some(Alarm::CtrlC) { Err(Exit::Interrupted) } else { Ok(()) }
    }
}

/// How many steps a machine has taken. Each call is one, and so is the end of each frame.
fn steps_taken(machine: &Machine) -> u64 {
    let stats = machine.stats();
    let new_frames = stats.calls - stats.tail_calls;
    stats.calls + new_frames.saturating_sub(machine.depth() as u64)
}
