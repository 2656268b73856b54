//! Where toyc's own text goes. Write styles freely: they are removed wherever colour is off.

use crate::exit::{Exit, Result};
use anstyle::{AnsiColor, Style};
use std::io::{self, BufWriter, Write};

pub const HEADING: Style = Style::new().bold();
pub const QUIET: Style = Style::new().dimmed();
pub const CALL: Style = AnsiColor::Yellow.on_default().bold();
pub const TAIL_CALL: Style = AnsiColor::Green.on_default().bold();

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

/// Writes a command's result to standard output.
pub fn show(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    let mut out = BufWriter::new(anstream::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).map_err(|error| Exit::cannot_write(&error))
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    anstream::stderr().write_all(text.as_bytes()).ok();
}

/// A remark on standard error that is neither a result nor a fault.
pub fn note(text: &str) {
    tell(&format!("{} {text}\n", paint(HEADING, "note:")));
}
