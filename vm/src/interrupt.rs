//! Stopping a machine from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// Makes a running machine stop with [`crate::Stop::Interrupted`], from which it can resume.
#[derive(Clone, Debug, Default)]
pub struct Interrupter(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    requested: AtomicBool,
    native_limit: AtomicUsize,
}

impl Interrupter {
    pub fn interrupt(&self) {
        self.0.requested.store(true, SeqCst);
        self.0.native_limit.store(usize::MAX, SeqCst);
    }

    /// Withdraws the request, and says whether there was one.
    #[inline]
    pub fn take(&self) -> bool {
        self.is_requested() && self.0.requested.swap(false, SeqCst)
    }

    #[inline]
    pub fn is_requested(&self) -> bool {
        self.0.requested.load(SeqCst)
    }

    /// The stack address below which native code hands back to the interpreter. An interrupt
    /// raises it above every address, so one comparison serves for both.
    #[inline]
    pub fn native_limit(&self) -> &AtomicUsize {
        &self.0.native_limit
    }
}
