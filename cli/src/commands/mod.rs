//! One module for each command: its options, and an `execute` method.

mod dump;
mod dump_native;
mod run;

use crate::exit::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run a program
    Run(run::Run),
    /// Print a program's bytecode under its source lines
    Dump(dump::Dump),
}

impl Command {
    pub fn execute(self) -> Result {
        match self {
            Command::Run(command) => command.execute(),
            Command::Dump(command) => command.execute(),
        }
    }
}
