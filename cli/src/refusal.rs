//! When the system refuses memory or a thread, ends with an error. Rust would abort.

use crate::console::Output;
use crate::exit::Exit;
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{process, thread};

struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each method is the system's, given just what the caller has promised it.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: see above.
        granted(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline(always)]
fn granted(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        give_up(
            "out of memory: the system will give toyc no more",
            "With a lower `--max-memory`, toyc can show where a program takes it.",
        )
    }
    memory
}

/// Starts a thread that nobody waits for.
pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) {
    if thread::Builder::new().stack_size(256 << 10).spawn(work).is_err() {
        give_up(
            "the system will not let toyc start a thread",
            "It may have reached a limit on processes or on memory.",
        )
    }
}

/// A diagnostic would take memory to lay out.
#[cold]
fn give_up(message: &str, hint: &str) -> ! {
    static HAS_TRIED: AtomicBool = AtomicBool::new(false);
    // Saving the output may be refused memory in its turn.
    if !HAS_TRIED.swap(true, Ordering::Relaxed) {
        Output::salvage();
    }
    let _ = writeln!(io::stderr(), "error: {message}\n = hint: {hint}");
    process::exit(Exit::Failed as i32)
}
