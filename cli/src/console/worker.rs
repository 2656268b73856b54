//! Reads and writes block, and must not hold off Ctrl-C or a time-out. So another thread does them.

use crate::{refusal, watchdog};
use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

/// How long a job may keep an interrupted run waiting.
const PATIENCE: Duration = Duration::from_millis(100);

/// A thread that is handed a buffer to fill or to drain, and hands it back.
pub struct Worker {
    jobs: Sender<Vec<u8>>,
    results: Receiver<io::Result<Vec<u8>>>,
    busy: bool,
}

impl Worker {
    pub fn spawn(mut work: impl FnMut(&mut Vec<u8>) -> io::Result<()> + Send + 'static) -> Worker {
        let (jobs, inbox) = mpsc::channel();
        let (outbox, results) = mpsc::channel();
        refusal::spawn(move || {
            inbox.iter().try_for_each(|mut buffer| outbox.send(work(&mut buffer).map(|()| buffer)))
        });
        Worker { jobs, results, busy: false }
    }

    /// Whether a job was started and has not been waited for to its end.
    pub fn is_busy(&self) -> bool {
        self.busy
    }

    pub fn start(&mut self, buffer: Vec<u8>) {
        self.busy = self.jobs.send(buffer).is_ok();
    }

    /// After an error of kind `Interrupted` the job is still under way.
    pub fn wait(&mut self) -> io::Result<Vec<u8>> {
        loop {
            match self.results.recv_timeout(PATIENCE) {
                Ok(result) => {
                    self.busy = false;
                    return result;
                }
                Err(RecvTimeoutError::Timeout) if !watchdog::is_ringing() => {}
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::Interrupted.into()),
                Err(gone) => return Err(io::Error::other(gone)),
            }
        }
    }
}
