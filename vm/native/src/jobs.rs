//! Compiling, here and now or on another thread while the interpreter carries on.

use crate::processors::keep_apart;
use crate::workshop::{Done, Job, Workshop};
use crate::world::World;
use std::cell::LazyCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;
use toyc_vm::Interrupter;

/// Time for the driver to find the next hot site, whose draft matters more than any revision.
const LULL: Duration = Duration::from_micros(800);

/// With no thread the channels close, and the interpreter is left to do the work.
type Thread = Option<JoinHandle<()>>;

pub enum Compiler {
    Here {
        workshop: Box<Workshop>,
        done: Option<Done>,
    },
    /// The thread starts with the first job. It ends, and frees the code, when `jobs` is dropped.
    /// Nobody waits for it.
    Elsewhere {
        jobs: Sender<Job>,
        done: Receiver<Done>,
        thread: LazyCell<Thread, Box<dyn FnOnce() -> Thread>>,
    },
}

/// How the compiler's thread gets a draft that is running to leave, so that it can be replaced.
#[derive(Clone)]
pub struct Recall {
    is_due: Arc<AtomicBool>,
    interrupter: Interrupter,
}

impl Recall {
    pub fn new(interrupter: Interrupter) -> Recall {
        Recall { is_due: Arc::default(), interrupter }
    }

    fn issue(&self) {
        self.is_due.store(true, SeqCst);
        self.interrupter.native_limit().store(usize::MAX, SeqCst);
    }

    pub fn is_due(&self) -> bool {
        self.is_due.load(SeqCst)
    }

    /// The driver is about to take all that is ready.
    pub fn answer(&self) {
        self.is_due.store(false, SeqCst);
    }
}

impl Compiler {
    pub fn here(world: World) -> Compiler {
        Compiler::Here { workshop: Box::new(Workshop::new(world)), done: None }
    }

    pub fn elsewhere(world: World, recall: Recall) -> Compiler {
        let ((jobs, queue), (results, done)) = (mpsc::channel(), mpsc::channel());
        let work = move || _ = serve(Workshop::new(world), &queue, &results, &recall);
        let builder = std::thread::Builder::new().name("compiler".into()).stack_size(8 << 20);
        Compiler::Elsewhere {
            jobs,
            done,
            thread: LazyCell::new(Box::new(|| builder.spawn(work).ok())),
        }
    }

    pub fn submit(&mut self, mut job: Job) {
        match self {
            Compiler::Here { workshop, done } => *done = Some(workshop.run(job)),
            Compiler::Elsewhere { jobs, thread, .. } => {
                // On one processor, the less it compiles and the sooner, the better.
                let is_apart = LazyCell::force(thread).as_ref().is_some_and(keep_apart);
                job.may_draft &= is_apart;
                let _ = jobs.send(job);
                if !is_apart {
                    std::thread::yield_now();
                }
            }
        }
    }

    pub fn take(&mut self) -> Option<Done> {
        match self {
            Compiler::Here { workshop, done } => done.take().or_else(|| workshop.revise()),
            Compiler::Elsewhere { done, .. } => done.try_recv().ok(),
        }
    }
}

/// Does jobs as they come, and revises drafts in between, until the driver has gone.
fn serve(
    mut workshop: Workshop,
    queue: &Receiver<Job>,
    results: &Sender<Done>,
    recall: &Recall,
) -> Option<()> {
    let mut patience = Duration::MAX;
    loop {
        match queue.recv_timeout(patience) {
            Ok(job) => {
                results.send(workshop.run(job)).ok()?;
                patience = LULL;
            }
            Err(RecvTimeoutError::Timeout) if let Some(revised) = workshop.revise() => {
                results.send(revised).ok()?;
                recall.issue();
                patience = Duration::ZERO;
            }
            Err(RecvTimeoutError::Timeout) => patience = Duration::MAX,
            Err(RecvTimeoutError::Disconnected) => return None,
        }
    }
}
