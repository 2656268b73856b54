//! The program's input and output.

use std::io;

pub trait Console {
    /// Writes whole lines of output.
    fn write(&mut self, text: &str) -> io::Result<()>;

    /// The next line of input without its line ending, or `None` at the end.
    ///
    /// An error of kind [`io::ErrorKind::Interrupted`] stops the machine as an interrupt does,
    /// and the read is tried again if it resumes.
    fn read_line(&mut self) -> io::Result<Option<String>>;
}

/// A console with no input that discards its output.
pub struct Silent;

impl Console for Silent {
    fn write(&mut self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        Ok(None)
    }
}
