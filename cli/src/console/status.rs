//! The line that says a long run is still going. It shows only while the program is silent.

use crate::terminal::{self, QUIET, paint};
use crate::{refusal, watchdog};
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, mem};

const FIRST_SHOWN: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(500);

/// Shows the line, if standard error is a terminal, until it is dropped.
pub struct StatusLine(Option<Sender<()>>);

pub struct Screen {
    /// The start of the run, while one is going.
    started: Option<Instant>,
    is_shown: bool,
    /// Whether the program has read or written since the last tick.
    was_used: bool,
}

impl StatusLine {
    pub fn start() -> StatusLine {
        if !io::stderr().is_terminal() || env::var_os("TERM").is_some_and(|term| term == "dumb") {
            return StatusLine(None);
        }
        screen().started = Some(Instant::now());
        let (sender, dropped) = mpsc::channel();
        refusal::spawn(move || {
            while dropped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                screen().tick();
            }
        });
        StatusLine(Some(sender))
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        if self.0.is_some() {
            let mut screen = screen();
            screen.started = None;
            // The terminal has echoed `^C` on the same line.
            screen.is_shown |= watchdog::is_ringing();
            screen.erase();
        }
    }
}

/// Takes the line away, and keeps it away for as long as the guard lives.
pub fn terminal_in_use() -> MutexGuard<'static, Screen> {
    let mut screen = screen();
    screen.erase();
    screen.was_used = true;
    screen
}

impl Screen {
    fn tick(&mut self) {
        let elapsed = self.started.map_or(Duration::ZERO, |started| started.elapsed());
        if !mem::take(&mut self.was_used) && elapsed >= FIRST_SHOWN {
            self.erase();
            let words = format!("running for {} s (Ctrl-C shows where)", elapsed.as_secs());
            terminal::tell(&paint(QUIET, &words));
            self.is_shown = true;
        }
    }

    fn erase(&mut self) {
        if mem::take(&mut self.is_shown) {
            // Not a colour, so it must not be stripped with them.
            io::stderr().write_all(b"\r\x1b[2K").ok();
        }
    }
}

fn screen() -> MutexGuard<'static, Screen> {
    static SCREEN: Mutex<Screen> =
        Mutex::new(Screen { started: None, is_shown: false, was_used: false });
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}
