//! `toyc run`.

use crate::compile::Compiled;
use crate::console::{Output, StatusLine, Streams, Tape};
use crate::engine::{self, Ending};
use crate::exit::Result;
use crate::options::RunOptions;
use crate::watchdog::Watchdog;
use crate::{lookup, stats, terminal, traceback};
use std::io;
use std::time::{Duration, Instant};
use toyc_bytecode::FuncId;
use toyc_compiler::Compilation;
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
        let compiled = self.options.program.compile(mode)?;
        let (tape, output) = (Tape::new(io::stdin()), Output::stdout());
        let console = Streams { input: tape.reader(), output: output.clone() };
        let settings = self.options.settings(self.stats.is_some());
        let mut machine = engine::build(&compiled.program, &settings, Box::new(console))?;

        let watchdog = Watchdog::start(machine.interrupter(), self.options.timeout);
        let status = StatusLine::start();
        let mut top_levels = Vec::new();
        let (ending, time) = run(&mut machine, &compiled, &watchdog, &mut top_levels);
        let ending = ending.after_flush(output.flush(), &watchdog);
        drop(status);

        let stats = self.stats.map(|format| {
            machine.measure_heap();
            stats::render(format, &machine.stats(), time)
        });
        let (compiled, settings, tape) = (&compiled, &settings, &tape);
        let run = traceback::Run { compiled, mode, settings, tape, top_levels: &top_levels };
        let result = run.report(&ending, &mut machine);
        if result.is_ok() {
            explain_silence(&machine, compiled);
        }
        stats.inspect(|stats| terminal::tell(stats));
        result
    }
}

/// Runs the top level, then prints the value of `-e`. The time is that of the last part to run.
fn run(
    machine: &mut Machine,
    compiled: &Compiled,
    watchdog: &Watchdog,
    started: &mut Vec<FuncId>,
) -> (Ending, Duration) {
    let Compilation { main, expression, .. } = *compiled.compilation;
    let mut time = Duration::ZERO;
    for function in main.into_iter().chain(expression) {
        machine.start(function);
        started.push(function);
        let start = Instant::now();
        let ending = Ending::of(machine.resume(), watchdog);
        time = start.elapsed();
        if !matches!(ending, Ending::Finished) {
            return (ending, time);
        }
    }
    if expression.is_none() || machine.result().is_nil() {
        return (Ending::Finished, time);
    }
    (Ending::of(machine.print_result(), watchdog), time)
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
