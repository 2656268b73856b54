//! Giving the compiler's thread a processor of its own.

use std::thread::JoinHandle;

/// Keeps the thread off the caller's processor, and says whether that could be done.
///
/// Linux tends to start or wake a thread where its waker runs, and takes longer to move it than
/// compiling does. Until then the interpreter and the compiler would take turns.
#[cfg(target_os = "linux")]
pub fn keep_apart<T>(thread: &JoinHandle<T>) -> bool {
    use std::os::unix::thread::JoinHandleExt;
    let size = size_of::<libc::cpu_set_t>();
    // SAFETY: the set is plain data of that size, and the handle keeps the thread's id valid.
    // A refusal, as of an empty set, changes nothing.
    unsafe {
        let mut others: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size, &raw mut others);
        libc::CPU_CLR(libc::sched_getcpu() as usize % (8 * size), &mut others);
        libc::pthread_setaffinity_np(thread.as_pthread_t() as _, size, &raw const others) == 0
    }
}

#[cfg(not(target_os = "linux"))]
pub fn keep_apart<T>(_: &JoinHandle<T>) -> bool {
    false
}
