//! A program's input, a line at a time.

use super::status;
use super::worker::Worker;
use crate::figures;
use std::io::{self, BufRead, ErrorKind, Read};

const BLOCK: usize = 64 << 10;
const LONGEST_LINE: usize = 256 << 20;

pub struct Input {
    /// Moves into the worker at the first read.
    source: Option<Box<dyn Read + Send>>,
    worker: Option<Worker>,
    block: io::Cursor<Vec<u8>>,
    /// The line so far. An interrupted read goes on from here.
    line: Vec<u8>,
    lines_read: u64,
}

impl Input {
    /// Reads nothing until a line is asked for, and then reads ahead.
    pub fn new(source: impl Read + Send + 'static) -> Input {
        let source: Option<Box<dyn Read + Send>> = Some(Box::new(source));
        Input { source, worker: None, block: Default::default(), line: Vec::new(), lines_read: 0 }
    }

    /// The next line without its ending. Calls `before_waiting` if it has not arrived yet.
    pub fn read_line(&mut self, mut before_waiting: impl FnMut()) -> io::Result<Option<String>> {
        loop {
            self.block.read_until(b'\n', &mut self.line)?;
            if self.line.ends_with(b"\n") {
                break;
            }
            if self.line.len() > LONGEST_LINE {
                let limit = figures::bytes(LONGEST_LINE as u64);
                return Err(self.bad_line(&format!("is over the limit of {limit}")));
            }
            before_waiting();
            self.block = io::Cursor::new(self.next_block()?);
            match (self.block.get_ref().is_empty(), self.line.is_empty()) {
                (true, true) => return Ok(None),
                (true, false) => break,
                (false, _) => {}
            }
        }
        let line = str::from_utf8(&self.line).map_err(|_| self.bad_line("is not valid UTF-8"))?;
        let line = line.lines().next().unwrap_or_default();
        let unmarked = line.strip_prefix('\u{feff}').filter(|_| self.lines_read == 0);
        let line = unmarked.unwrap_or(line).to_owned();
        self.line.clear();
        self.lines_read += 1;
        Ok(Some(line))
    }

    /// Empty at the end of the input.
    fn next_block(&mut self) -> io::Result<Vec<u8>> {
        if let Some(mut source) = self.source.take() {
            self.worker = Some(Worker::spawn(move |block| {
                let size = source.read(block)?;
                block.truncate(size);
                Ok(())
            }));
        }
        let worker = self.worker.as_mut().expect("the source has become a worker");
        let _busy = status::terminal_in_use();
        if !worker.is_busy() {
            worker.start(vec![0; BLOCK]);
        }
        worker.wait()
    }

    fn bad_line(&self, fault: &str) -> io::Error {
        io::Error::new(ErrorKind::InvalidData, format!("line {} {fault}", self.lines_read + 1))
    }
}
