//! Stops a run at Ctrl-C or at its time-out.

use crate::exit::Exit;
use crate::{refusal, terminal};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::Duration;
use toyc_vm::Interrupter;

/// Watches one machine until it is dropped. Outside any watch, Ctrl-C ends the process.
pub struct Watchdog {
    watch: Arc<Watch>,
    /// The watch that this one interrupted, and that goes on after it.
    outer: Option<Arc<Watch>>,
    /// Dropping this ends the timer's thread.
    _timer: Option<Sender<()>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alarm {
    CtrlC,
    Timeout(Duration),
}

struct Watch {
    interrupter: Interrupter,
    alarm: OnceLock<Alarm>,
}

impl Watchdog {
    pub fn start(interrupter: Interrupter, timeout: Option<Duration>) -> Watchdog {
        static HANDLER: Once = Once::new();
        let watch = Arc::new(Watch { interrupter, alarm: OnceLock::new() });
        let outer = current().replace(Arc::clone(&watch));
        // Without a handler Ctrl-C still ends the process, only with no traceback.
        HANDLER.call_once(|| drop(ctrlc::set_handler(on_ctrl_c)));
        let timer = timeout.map(|timeout| {
            let (sender, dropped) = mpsc::channel();
            let watch = Arc::clone(&watch);
            refusal::spawn(move || {
                if dropped.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                    watch.raise(Alarm::Timeout(timeout));
                }
            });
            sender
        });
        Watchdog { watch, outer, _timer: timer }
    }

    /// Why it interrupted the machine, if it did.
    pub fn alarm(&self) -> Option<Alarm> {
        self.watch.alarm.get().copied()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        *current() = self.outer.take();
        if self.alarm() == Some(Alarm::CtrlC) && IS_INTERACTIVE.load(Ordering::Relaxed) {
            // The next message goes over the `^C` that the terminal has echoed.
            terminal::tell("\r");
        }
    }
}

/// Whether the current run has been told to stop. Code that waits on a pipe asks this.
pub fn is_ringing() -> bool {
    current().as_ref().is_some_and(|watch| watch.alarm.get().is_some())
}

/// From now on no Ctrl-C ends the process, which holds work that was typed in.
pub fn survive_ctrl_c() {
    IS_INTERACTIVE.store(true, Ordering::Relaxed);
}

static IS_INTERACTIVE: AtomicBool = AtomicBool::new(false);

impl Watch {
    /// Says whether this was the first alarm.
    fn raise(&self, alarm: Alarm) -> bool {
        let first = self.alarm.set(alarm).is_ok();
        self.interrupter.interrupt();
        first
    }
}

fn current() -> MutexGuard<'static, Option<Arc<Watch>>> {
    static CURRENT: Mutex<Option<Arc<Watch>>> = Mutex::new(None);
    CURRENT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A second Ctrl-C does not wait for the traceback.
fn on_ctrl_c() {
    let is_handled = current().as_ref().is_some_and(|watch| watch.raise(Alarm::CtrlC));
    if !is_handled && !IS_INTERACTIVE.load(Ordering::Relaxed) {
        process::exit(Exit::Interrupted as i32);
    }
}
