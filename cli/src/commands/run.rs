//! `toyc run`.

use crate::compile::Compiled;
use crate::console::{Output, Streams, Tape};
use crate::engine::{self, Ending};
use crate::exit::Result;
use crate::options::RunOptions;
use crate::watchdog::Watchdog;
use crate::{stats, terminal, text, traceback};
use std::io;
use std::time::{Duration, Instant};
use toyc_bytecode::FunctionKind;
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
        let compiled = self.options.program.compile(self.options.tco.mode())?;
        let output = Output::stdout();
        let console = Streams { input: Tape::new(io::stdin()).reader(), output: output.clone() };
        let settings = self.options.settings(self.stats.is_some());
        let mut machine = engine::build(&compiled.program, &settings, Box::new(console))?;

        let watchdog = Watchdog::start(machine.interrupter(), self.options.timeout);
        let (ending, time) = run(&mut machine, &compiled, &watchdog);
        let ending = ending.after_flush(output.flush(), &watchdog);

        let result = traceback::report(&ending, &machine, &compiled, &settings);
        if result.is_ok() {
            explain_silence(&machine, &compiled);
        }
        if let Some(format) = self.stats {
            machine.measure_heap();
            terminal::tell(&stats::render(format, &machine.stats(), time));
        }
        result
    }
}

/// Runs the top level, then prints the value of `-e`. The time is that of the last part to run.
fn run(machine: &mut Machine, compiled: &Compiled, watchdog: &Watchdog) -> (Ending, Duration) {
    let Compilation { main, expression, .. } = *compiled.compilation;
    let mut time = Duration::ZERO;
    for function in main.into_iter().chain(expression) {
        machine.start(function);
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
    } else if compiled.compilation.only_defines_functions
        && let Some(function) =
            compiled.program.functions.values().find(|it| it.kind == FunctionKind::Static)
    {
        let parameters = function.variables.iter().take(function.required.into());
        let parameters: Vec<&str> = parameters.map(|variable| variable.name.as_str()).collect();
        let call = text::clip(&format!("{}({})", function.name, parameters.join(", ")), 40);
        terminal::note(&format!(
            "this file only defines functions, so nothing ran.\n      \
             To call one, add -e '{call}'{}.",
            if parameters.is_empty() { "" } else { " with values filled in" }
        ));
    }
}
