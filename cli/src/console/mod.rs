//! A running program's input and output.

mod input;
mod output;
mod worker;

pub use input::Input;
pub use output::Output;

use std::io;
use toyc_vm::Console;

/// Joins a program to an input and to standard output.
pub struct Streams {
    pub input: Input,
    pub output: Output,
}

impl Console for Streams {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.output.write(text)
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        // Whoever supplies the next line may be waiting to see a prompt. A failure to write
        // is kept, and the next write or flush reports it.
        self.input.read_line(|| drop(self.output.flush()))
    }
}
