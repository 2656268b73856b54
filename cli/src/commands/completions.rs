//! `toyc completions`.

use crate::exit::Result;
use crate::{Cli, terminal};
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result {
        // The generator panics if a write fails, so it is given one that cannot.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "toyc", &mut script);
        terminal::show(|out| out.write_all(&script))
    }
}
