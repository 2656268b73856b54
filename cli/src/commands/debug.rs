//! `toyc debug`.

use crate::compile;
use crate::console::Tape;
use crate::debugger::Debugger;
use crate::exit::{Exit, Result};
use crate::options::RunOptions;
use crate::prompt::{Prompt, TypedInput};
use crate::text;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use toyc_compiler::Request;

#[derive(clap::Args)]
#[command(mut_arg("engine", |it| it.help("No effect: the debugger always interprets")))]
pub struct Debug {
    #[command(flatten)]
    options: RunOptions,
    /// What the program reads with `input`
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
}

impl Debug {
    pub fn execute(self) -> Result {
        let compile =
            |request: Request| compile::compile(Request { keep_globals: true, ..request });
        let compilation = self.options.program.with_request(compile)?;
        let prompt = Prompt::new(Some(".toyc_debug_history"));
        let tape = match &self.input {
            Some(path) => Tape::new(File::open(path).map_err(|error| {
                let cause = text::cause(&error);
                Exit::Usage.report(format!("cannot read {}: {cause}", path.display()), "")
            })?),
            None if prompt.is_terminal() => Tape::new(TypedInput::default()),
            // The program must not eat the commands.
            None => Tape::new(io::empty()),
        };
        Debugger::new(compilation, &self.options, tape, prompt.is_terminal())?.converse(prompt)
    }
}
