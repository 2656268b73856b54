//! A running program's input and output.

mod input;
mod output;
mod status;
mod tape;
mod worker;

use input::Input;
pub use output::Output;
pub use status::StatusLine;
pub use tape::{Reader, Tape};

use std::io;
use toyc_vm::Console;

/// Joins a program to its input, and hands what it prints to a [`Sink`].
pub struct Streams<S> {
    pub input: Reader,
    pub output: S,
}

/// Where a program's output goes: standard [`Output`], or a closure that captures or drops it.
pub trait Sink {
    fn write(&mut self, text: &str) -> io::Result<()>;

    /// The program is about to wait for input.
    fn before_waiting(&mut self) {}
}

impl<S: Sink> Console for Streams<S> {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self.output.write(text)
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        self.input.read_line(|| self.output.before_waiting())
    }
}

impl Sink for Output {
    fn write(&mut self, text: &str) -> io::Result<()> {
        Output::write(self, text)
    }

    fn before_waiting(&mut self) {
        // Whoever supplies the next line may be waiting to see a prompt. A failure to write
        // is kept, and the next write or flush reports it.
        drop(self.flush());
    }
}

impl<F: FnMut(&str)> Sink for F {
    fn write(&mut self, text: &str) -> io::Result<()> {
        self(text);
        Ok(())
    }
}

/// A console that reads `input` and drops all output.
pub fn muted(input: Reader) -> Box<dyn Console> {
    Box::new(Streams { input, output: |_: &str| {} })
}
