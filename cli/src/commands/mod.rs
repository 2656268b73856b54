//! One module for each command: its options, and an `execute` method.

mod check;
mod compare;
mod completions;
mod debug;
pub mod dump;
mod dump_native;
mod repl;
mod report;
mod rewrite;
mod run;
mod trace;

use crate::exit::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a program
    Run(run::Run),
    /// Run it with and without the optimisation, and compare
    Compare(compare::Compare),
    /// Show the stack at each step
    Trace(trace::Trace),
    /// Write a page that animates both stacks
    Report(report::Report),
    /// Say which recursive calls are tail calls, or why not
    Check(check::Check),
    /// Give a function a loop, an accumulator or continuations
    Rewrite(rewrite::Rewrite),
    /// Print a program's bytecode under its source lines
    Dump(dump::Dump),
    /// Step through a program, forwards and backwards
    Debug(debug::Debug),
    /// Type in functions and try them
    Repl(repl::Repl),
    /// Print a script that lets a shell complete these commands
    Completions(completions::Completions),
}

impl Command {
    pub fn execute(self) -> Result {
        match self {
            Command::Run(command) => command.execute(),
            Command::Compare(command) => command.execute(),
            Command::Trace(command) => command.execute(),
            Command::Report(command) => command.execute(),
            Command::Check(command) => command.execute(),
            Command::Rewrite(command) => command.execute(),
            Command::Dump(command) => command.execute(),
            Command::Debug(command) => command.execute(),
            Command::Repl(command) => command.execute(),
            Command::Completions(command) => command.execute(),
        }
    }
}
