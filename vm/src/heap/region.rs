//! Raw memory for the heap and the stack.

use crate::value::Value;
use std::alloc::{self, Layout};
use std::ptr::NonNull;

pub const WORD: usize = size_of::<Value>();
const HUGE_PAGE: usize = 2 << 20;

/// A run of words from the system allocator. Pages that are never touched cost nothing.
pub struct Region {
    start: NonNull<Value>,
    layout: Layout,
}

impl Region {
    pub fn new(words: usize) -> Option<Region> {
        // SAFETY: the layout is not empty.
        Region::with(words, |layout| unsafe { alloc::alloc(layout) })
            .inspect(|region| region.prefer_huge_pages(0))
    }

    pub fn zeroed(words: usize) -> Option<Region> {
        // SAFETY: the layout is not empty.
        Region::with(words, |layout| unsafe { alloc::alloc_zeroed(layout) })
            .inspect(|region| region.prefer_huge_pages(0))
    }

    /// For memory without which the VM cannot even report an error.
    pub fn essential(words: usize) -> Region {
        let region = Region::lazy(words);
        region.prefer_huge_pages(0);
        region
    }

    /// Like `essential`, for a region of which a small program touches only the first pages.
    pub fn lazy(words: usize) -> Region {
        // SAFETY: the layout is not empty.
        Region::with(words, |layout| unsafe { alloc::alloc(layout) })
            .unwrap_or_else(|| alloc::handle_alloc_error(Layout::new::<Value>()))
    }

    /// Asks for huge pages from `offset` bytes on.
    pub fn prefer_huge_pages(&self, offset: usize) {
        let start = self.start().cast::<u8>().wrapping_add(offset);
        // SAFETY: the range is part of the region.
        unsafe { prefer_huge_pages(start, self.layout.size().saturating_sub(offset)) };
    }

    /// Changes the size and keeps the contents, which may move.
    pub fn resize(&mut self, words: usize) -> Option<()> {
        let (start, old) = (self.start.as_ptr().cast(), self.layout);
        // SAFETY: `start` was allocated with `old`, and is forgotten below once it has moved.
        let moved = Region::with(words, |new| unsafe { alloc::realloc(start, old, new.size()) })?;
        std::mem::forget(std::mem::replace(self, moved));
        self.prefer_huge_pages(0);
        Some(())
    }

    fn with(words: usize, allocate: impl FnOnce(Layout) -> *mut u8) -> Option<Region> {
        let layout = Layout::array::<Value>(words.max(1)).ok()?;
        let start = NonNull::new(allocate(layout))?;
        Some(Region { start: start.cast(), layout })
    }

    pub fn start(&self) -> *mut Value {
        self.start.as_ptr()
    }

    pub fn end(&self) -> *mut Value {
        self.start().wrapping_add(self.words())
    }

    pub fn words(&self) -> usize {
        self.layout.size() / WORD
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: the region owns this allocation.
        unsafe { alloc::dealloc(self.start.as_ptr().cast(), self.layout) }
    }
}

/// Has the C library keep freed memory for the next allocation. By default it hands large blocks
/// back to the system at once, and a program of big lists or integers then spends a third of its
/// time getting them again. This is a setting of the whole process, so it is the embedder's call.
pub fn keep_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only tune the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        // Each thread would set up an arena of its own, and grow it a page at a time.
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// The highest memory limit that can be kept to in the address space that the process is allowed.
/// With a higher one, the system could refuse memory in the middle of a collection.
pub fn affordable_memory() -> usize {
    #[cfg(target_os = "linux")]
    {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: it only writes to `limit`.
        unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
        // The nursery and the threads reserve about this much, and the heap peaks at 2.5 times.
        let spare = usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX).saturating_sub(400 << 20);
        (spare / 5 * 2).max(16 << 20)
    }
    #[cfg(not(target_os = "linux"))]
    usize::MAX
}

/// Faulting in a large range 4 KiB at a time costs more than filling it.
///
/// # Safety
/// The caller must own the range.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub unsafe fn prefer_huge_pages(start: *mut u8, bytes: usize) {
    if bytes < 2 * HUGE_PAGE {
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

/// Memory for objects that are packed one after another and freed all at once.
#[derive(Default)]
pub struct Space {
    regions: Vec<Region>,
    top: *mut Value,
    room: usize,
    used: usize,
}

impl Space {
    /// In words. Regions of one modest size are what an allocator reuses best.
    const MAX_REGION: usize = 1 << 20;

    /// A space that expects to hold about `bytes`.
    pub fn expecting(bytes: usize) -> Space {
        let mut space = Space::default();
        space.grow((bytes / WORD).min(Space::MAX_REGION));
        space
    }

    #[inline]
    pub fn take(&mut self, words: usize) -> *mut Value {
        if words > self.room {
            self.grow(words);
        }
        let taken = self.top;
        self.top = taken.wrapping_add(words);
        self.room -= words;
        self.used += words;
        taken
    }

    pub fn bytes(&self) -> usize {
        self.used * WORD
    }

    #[cold]
    fn grow(&mut self, words: usize) {
        let region =
            Region::essential((self.used * 2).clamp(1 << 11, Space::MAX_REGION).max(words));
        (self.top, self.room) = (region.start(), region.words());
        self.regions.push(region);
    }
}
