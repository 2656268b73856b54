//! `toyc run`.

use crate::compile::Compiled;
use crate::console::{Output, StatusLine, Streams, Tape};
use crate::engine;
use crate::exit::Result;
use crate::options::RunOptions;
use crate::watchdog::Watchdog;
use crate::{lookup, stats, terminal, traceback};
use std::io;
use std::mem::ManuallyDrop;
use std::time::Duration;
use toyc_vm::Machine;

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    options: RunOptions,
    /// Count calls, frames, bytes and time: text or json
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text", hide_possible_values = true)]
    stats: Option<stats::Format>,
}

impl Run {
    pub fn execute(self) -> Result {
        let mode = self.options.tco.mode();
        // The process is about to end, and freeing the program and the machine takes a while.
        let compiled = ManuallyDrop::new(self.options.program.compile(mode)?);
        let (tape, output) = (Tape::new(io::stdin()), Output::stdout());
        let console = Streams { input: tape.reader(), output: output.clone() };
        let settings = self.options.settings(self.stats.is_some());
        let mut machine =
            ManuallyDrop::new(engine::build(&compiled.program, &settings, Box::new(console))?);

        let watchdog = Watchdog::start(machine.interrupter(), self.options.timeout);
        let status = StatusLine::start();
        let (mut top_levels, mut time) = (Vec::new(), Duration::ZERO);
        let ending =
            engine::run(&mut machine, &compiled.compilation, &watchdog, |top_level, _, took| {
                top_levels.push(top_level);
                time = took;
            });
        let ending = ending.after_flush(output.flush(), &watchdog);
        drop(status);

        let stats = self.stats.map(|format| {
            machine.measure_heap();
            stats::render(format, &machine.stats(), time)
        });
        let (compiled, settings, tape) = (&*compiled, &settings, &tape);
        let run = traceback::Run { compiled, mode, settings, tape, top_levels: &top_levels };
        let result = run.report(&ending, &mut machine);
        if result.is_ok() {
            explain_silence(&machine, compiled);
        }
        stats.inspect(|stats| terminal::tell(stats));
        result
    }
}

/// A run that shows nothing looks broken, so this says why it showed nothing.
fn explain_silence(machine: &Machine, compiled: &Compiled) {
    if compiled.compilation.expression.is_some() {
        if machine.result().is_nil() {
            terminal::note("the expression's value is nil");
        }
    } else if compiled.compilation.only_defines_functions {
        lookup::suggest_a_call(&compiled.program);
    }
}
