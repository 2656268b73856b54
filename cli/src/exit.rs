//! How a command ends.

use crate::{diagnostic, text};
use codespan_reporting::diagnostic::Diagnostic;
use std::io;
use std::process::ExitCode;
use toyc_compiler::Sources;

/// What every command returns.
pub type Result<T = ()> = std::result::Result<T, Exit>;

/// An early end, whose cause has already been reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Exit {
    /// Whoever was reading the output has seen enough, or has said `quit`. That is no fault.
    Quit = 0,
    /// The program met an error, a limit or the time-out.
    Failed = 1,
    /// A bad command line or an unreadable file.
    Usage = 2,
    DoesNotCompile = 3,
    Interrupted = 130,
}

impl Exit {
    /// Prints an error that has no place in the source. `hint` may be empty.
    pub fn report(self, message: impl Into<String>, hint: &str) -> Exit {
        let hint = (!hint.is_empty()).then(|| format!("hint: {hint}"));
        let error = Diagnostic::error().with_message(message.into()).with_notes_iter(hint);
        diagnostic::print(&Sources::default(), &error);
        self
    }

    /// Reports a failure to write to standard output.
    pub fn cannot_write(error: &io::Error) -> Exit {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Exit::Quit,
            _ => {
                Exit::Failed.report(format!("cannot write the output: {}", text::cause(error)), "")
            }
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> ExitCode {
        ExitCode::from(exit as u8)
    }
}
