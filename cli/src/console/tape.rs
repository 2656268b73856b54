//! Input that is read once and given to any number of runs.
//!
//! A run depends only on its program, options and input. So keeping the input is all it takes to
//! run it again: to compare two modes, to recover a traceback's history, or to step backwards.

use super::Input;
use crate::figures;
use std::cell::RefCell;
use std::io::{self, ErrorKind, Read};
use std::rc::Rc;

/// The most input that is kept. Only the run that reads it first can go further.
const MOST_KEPT: usize = 64 << 20;

/// Clones share one recording. Nothing is read until a run asks for a line.
#[derive(Clone)]
pub struct Tape(Rc<RefCell<Recording>>);

struct Recording {
    source: Input,
    /// The first lines, each followed by a newline.
    kept: String,
    /// The length that `kept` would have if nothing had been left out.
    length: usize,
    /// How the input ended, once it has.
    end: Option<Result<(), (ErrorKind, String)>>,
}

/// One run's place on a tape.
pub struct Reader {
    tape: Tape,
    offset: usize,
    may_wait: bool,
}

impl Tape {
    pub fn new(source: impl Read + Send + 'static) -> Tape {
        let source = Input::new(source);
        Tape(Rc::new(RefCell::new(Recording { source, kept: String::new(), length: 0, end: None })))
    }

    /// Starts at the first line, and goes on to new input when the recording runs out.
    pub fn reader(&self) -> Reader {
        Reader { tape: self.clone(), offset: 0, may_wait: true }
    }

    /// Starts at the first line, and interrupts its run when the recording runs out.
    pub fn recorded(&self) -> Reader {
        Reader { may_wait: false, ..self.reader() }
    }
}

impl Reader {
    /// The next line without its ending. Calls `before_waiting` if it has not arrived yet.
    pub fn read_line(&mut self, before_waiting: impl FnMut()) -> io::Result<Option<String>> {
        let mut recording = self.tape.0.borrow_mut();
        let rest = recording.kept.get(self.offset..).unwrap_or_default();
        let line = match (rest.split_once('\n'), &recording.end) {
            (Some((line, _)), _) => Some(line.to_owned()),
            (None, _) if self.offset < recording.length => {
                let limit = figures::bytes(MOST_KEPT as u64);
                return Err(io::Error::other(format!("only {limit} is kept for another run")));
            }
            (None, Some(Ok(()))) => None,
            (None, Some(Err((kind, message)))) => return Err(io::Error::new(*kind, &**message)),
            (None, None) if self.may_wait => recording.extend(before_waiting)?,
            (None, None) => return Err(ErrorKind::Interrupted.into()),
        };
        self.offset += line.as_ref().map_or(0, |line| line.len() + 1);
        Ok(line)
    }
}

impl Recording {
    fn extend(&mut self, before_waiting: impl FnMut()) -> io::Result<Option<String>> {
        let line = self.source.read_line(before_waiting);
        match &line {
            Ok(Some(line)) => {
                self.length += line.len() + 1;
                if self.length <= MOST_KEPT {
                    self.kept.extend([line, "\n"]);
                }
            }
            Ok(None) => self.end = Some(Ok(())),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => self.end = Some(Err((error.kind(), error.to_string()))),
        }
        line
    }
}
