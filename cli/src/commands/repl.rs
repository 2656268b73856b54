//! `toyc repl`.

use crate::exit::Result;
use crate::options::RunOptions;
use crate::repl;

#[derive(clap::Args)]
pub struct Repl {
    #[command(flatten)]
    options: RunOptions,
}

impl Repl {
    pub fn execute(self) -> Result {
        repl::converse(&self.options)
    }
}
