//! Printing a program or a diff: byte for byte into a file or a pipe, and harmless on a terminal.

use crate::exit::{Exit, Result};
use crate::terminal::{HEADING, QUIET};
use crate::text;
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use similar::TextDiff;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;
use toyc_compiler::Input;

pub fn program(text: &str) -> Result {
    write(text, |_, _| Style::new())
}

/// A unified diff, which `patch` can apply.
pub fn diff(original: Input, rewritten: &str) -> Result {
    // After this long the diff is still right, but may not be the shortest.
    const PATIENCE: Duration = Duration::from_secs(1);
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(original.text, rewritten);
    let text = diff.unified_diff().header(original.name, original.name).to_string();
    write(&text, |index, line| match line.chars().next() {
        _ if index < 2 => HEADING,
        Some('+') => AnsiColor::Green.on_default(),
        Some('-') => AnsiColor::Red.on_default(),
        Some('@') => QUIET,
        _ => Style::new(),
    })
}

/// The usual stream would take an escape character in a string for a style, and remove it.
fn write(text: &str, style_of: impl Fn(usize, &str) -> Style) -> Result {
    let stdout = io::stdout();
    let has_colour = AutoStream::choice(&stdout) != ColorChoice::Never;
    let is_terminal = stdout.is_terminal();
    let mut out = BufWriter::new(stdout.lock());
    let lines = text.split_inclusive('\n').enumerate().try_for_each(|(index, line)| {
        let code = line.trim_end_matches(['\n', '\r']);
        let style = if has_colour { style_of(index, code) } else { Style::new() };
        let harmless = |c| match c {
            '\t' => c,
            '\r' => '\n',
            _ => text::safe_char(c),
        };
        let shown =
            if is_terminal { code.chars().map(harmless).collect() } else { code.to_owned() };
        write!(out, "{style}{shown}{style:#}{}", &line[code.len()..])
    });
    lines.and_then(|()| out.flush()).map_err(|error| Exit::cannot_write(&error))
}
