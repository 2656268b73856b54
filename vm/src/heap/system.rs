//! What the heap asks of the operating system. On one that is not known here, it asks nothing.

/// Has the C library keep freed memory for the next allocation. By default it hands large blocks
/// back to the system at once, and a program of big lists or integers then spends a third of its
/// time getting them again. This is a setting of the whole process, so it is the embedder's call.
pub fn tune_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only tune the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        // The interpreter would wait on the compiler's thread if the two shared an arena, but each
        // takes 64 MB of address space. Without the padding, it grows a page at a time.
        libc::mallopt(libc::M_TOP_PAD, 1 << 20);
        if address_space().is_some() {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// The highest memory limit that can be kept to in the address space that the process is allowed.
/// With a higher one, the system could refuse memory where the VM cannot report it.
pub fn affordable_memory() -> usize {
    // The nursery and the threads reserve about this much, and the heap peaks at 2.5 times.
    let spare = address_space().map(|bytes| bytes.saturating_sub(400 << 20));
    spare.map_or(usize::MAX, |bytes| (bytes / 5 * 2).max(16 << 20))
}

/// In bytes, if it is limited.
fn address_space() -> Option<usize> {
    #[cfg(target_os = "linux")]
    {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: it only writes to `limit`.
        unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
        usize::try_from(limit.rlim_cur).ok().filter(|_| limit.rlim_cur != libc::RLIM_INFINITY)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// In bytes. A smaller range is left in small pages: in a virtual machine a fresh huge page can take
/// milliseconds, which a short run feels.
pub const HUGE_RANGE: usize = 24 << 20;

/// Faulting in a large range 4 KiB at a time costs more than filling it.
///
/// # Safety
/// The caller must own the range.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub unsafe fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    if bytes < HUGE_RANGE {
        return;
    }
    // Whole pages are advised, so that the mapping stays in one piece and can still be resized.
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents, and a refusal is harmless.
    unsafe {
        let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(start.wrapping_sub(before).cast(), bytes + before, libc::MADV_HUGEPAGE);
    }
}
