//! Standard output, shared by a view and the program that it shows.

use crate::console::Output;
use crate::exit::{Exit, Result};
use crate::recording::Echo;
use crate::text::{self, PAGE_WIDTH};
use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use std::io::{self, ErrorKind};

/// Writing here never holds off Ctrl-C or a time-out, even if nobody is reading.
pub struct Screen {
    output: Output,
    has_colour: bool,
}

impl Screen {
    pub fn new() -> Screen {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Screen { output: Output::stdout(), has_colour }
    }

    /// Where the program's own output goes. It must not get into a view that is data.
    pub fn echo(&self, is_text: bool) -> Echo {
        if is_text { Echo::Stdout(self.output.clone()) } else { Echo::Stderr }
    }

    /// Writes a line of styled text.
    pub fn line(&self, styled: &str) -> Result {
        let mut line =
            if self.has_colour { styled.to_owned() } else { strip_str(styled).collect() };
        line.truncate(line.trim_end().len());
        self.raw(&(line + "\n"))
    }

    pub fn paragraph(&self, words: &str) -> Result {
        text::wrap(words, PAGE_WIDTH).iter().try_for_each(|line| self.line(line))
    }

    pub fn raw(&self, text: &str) -> Result {
        self.output.write(text).map_err(|error| Exit::cannot_write(&error))
    }

    pub fn flush(&self) -> Result {
        match self.output.flush() {
            // The run is about to report why it was stopped.
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(()),
            result => result.map_err(|error| Exit::cannot_write(&error)),
        }
    }
}

/// The columns that styled text takes.
pub fn width(styled: &str) -> usize {
    strip_str(styled).map(text::width).sum()
}

/// Styled text with spaces added on the right to fill `columns`.
pub fn pad(styled: &str, columns: usize) -> String {
    styled.to_owned() + &" ".repeat(columns.saturating_sub(width(styled)))
}

/// Styled text, or if that is wider than `columns`, as much of its plain text as fits.
pub fn fit(styled: String, columns: usize) -> String {
    if width(&styled) <= columns {
        return styled;
    }
    text::clip(&strip_str(&styled).collect::<String>(), columns)
}
