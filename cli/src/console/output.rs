//! A program's standard output: written at each line on a terminal, and otherwise in blocks.

use super::status;
use super::worker::Worker;
use std::cell::{Cell, RefCell};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::mem;
use std::rc::{Rc, Weak};

const BLOCK: usize = 64 << 10;

/// Clones share one buffer, so a command can flush what its machine has written.
#[derive(Clone)]
pub struct Output(Rc<RefCell<Buffer>>);

thread_local! {
    static LATEST: Cell<Weak<RefCell<Buffer>>> = const { Cell::new(Weak::new()) };
}

struct Buffer {
    bytes: Vec<u8>,
    /// The size at which they are written out.
    limit: usize,
    worker: Option<Worker>,
    failure: Option<io::Error>,
}

impl Output {
    pub fn stdout() -> Output {
        let limit = if io::stdout().is_terminal() { 0 } else { BLOCK };
        let buffer = Buffer { bytes: Vec::new(), limit, worker: None, failure: None };
        let buffer = Rc::new(RefCell::new(buffer));
        LATEST.set(Rc::downgrade(&buffer));
        Output(buffer)
    }

    /// Writes out what this thread has buffered, for a process that has to end at once.
    pub fn salvage() {
        let buffer = LATEST.take().upgrade();
        if let Some(buffer) = buffer.as_ref().and_then(|buffer| buffer.try_borrow().ok()) {
            let _ = write_to_stdout(&buffer.bytes);
        }
    }

    pub fn write(&self, text: &str) -> io::Result<()> {
        let mut buffer = self.0.borrow_mut();
        buffer.bytes.extend_from_slice(text.as_bytes());
        if buffer.bytes.len() < buffer.limit {
            return Ok(());
        }
        match buffer.flush() {
            // The text is queued, and the machine is about to see the interrupt for itself.
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(()),
            result => result,
        }
    }

    /// Fails with `Interrupted` if the run is told to stop while nobody is reading.
    pub fn flush(&self) -> io::Result<()> {
        self.0.borrow_mut().flush()
    }
}

impl Buffer {
    /// Once output has been lost, every later flush fails in the same way.
    fn flush(&mut self) -> io::Result<()> {
        if self.failure.is_none() {
            match self.write_out() {
                Err(error) if error.kind() != ErrorKind::Interrupted => self.failure = Some(error),
                result => return result,
            }
        }
        self.failure
            .as_ref()
            .map_or(Ok(()), |lost| Err(io::Error::new(lost.kind(), lost.to_string())))
    }

    fn write_out(&mut self) -> io::Result<()> {
        if let Some(worker) = self.worker.as_mut().filter(|worker| worker.is_busy()) {
            worker.wait()?;
        }
        if self.bytes.is_empty() {
            return Ok(());
        }
        let worker =
            self.worker.get_or_insert_with(|| Worker::spawn(|bytes| write_to_stdout(bytes)));
        let _busy = status::terminal_in_use();
        worker.start(mem::take(&mut self.bytes));
        self.bytes = worker.wait()?;
        self.bytes.clear();
        Ok(())
    }
}

fn write_to_stdout(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}
