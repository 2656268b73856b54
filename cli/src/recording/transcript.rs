//! What a run printed, kept in bounded room so that two runs can be compared.

use crate::console::{Output, Reader};
use crate::{terminal, text};
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hasher};
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};
use toyc_vm::Console;

const MOST_KEPT: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Transcript {
    /// The first lines.
    pub kept: String,
    pub lines: u64,
    is_cut: bool,
    hash: DefaultHasher,
    /// The time spent on the terminal and on pipes, which is not the program's.
    pub(super) waited: Duration,
    pub(super) is_muted: bool,
}

/// Where the program's output is shown.
#[derive(Clone)]
pub enum Echo {
    Stdout(Output),
    /// For when standard output holds JSON or a picture.
    Stderr,
    Nowhere,
}

impl Transcript {
    pub fn is_same_as(&self, other: &Transcript) -> bool {
        self.lines == other.lines && self.hash.finish() == other.hash.finish()
    }

    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub fn add(&mut self, text: &str) {
        self.hash.write(text.as_bytes());
        self.lines += text.bytes().filter(|&byte| byte == b'\n').count() as u64;
        self.is_cut |= self.kept.len() + text.len() > MOST_KEPT;
        if !self.is_cut {
            self.kept.push_str(text);
        }
    }
}

impl Echo {
    fn write(&self, text: &str) -> io::Result<()> {
        let shown = || -> String {
            let keep_layout = |c| if matches!(c, '\n' | '\t') { c } else { text::safe_char(c) };
            text.chars().map(keep_layout).collect()
        };
        match self {
            Echo::Stdout(output) => return output.write(&shown()),
            Echo::Stderr => terminal::tell(&shown()),
            Echo::Nowhere => {}
        }
        Ok(())
    }

    pub(super) fn flush(&self) -> io::Result<()> {
        if let Echo::Stdout(output) = self { output.flush() } else { Ok(()) }
    }
}

/// The console of a run that is not a repeat of an earlier one.
pub(super) struct Scribe {
    pub input: Reader,
    pub echo: Echo,
    pub transcript: Rc<RefCell<Transcript>>,
}

impl Console for Scribe {
    fn write(&mut self, text: &str) -> io::Result<()> {
        let (mut transcript, start) = (self.transcript.borrow_mut(), Instant::now());
        if transcript.is_muted {
            return Ok(());
        }
        transcript.add(text);
        let result = self.echo.write(text);
        transcript.waited += start.elapsed();
        result
    }

    fn read_line(&mut self) -> io::Result<Option<String>> {
        let start = Instant::now();
        // A failure to write is kept, and the next write or flush reports it.
        let line = self.input.read_line(|| drop(self.echo.flush()));
        self.transcript.borrow_mut().waited += start.elapsed();
        line
    }
}
