//! Raw memory for the heap and the stack. Pages that are never touched cost nothing.

use super::system::prefer_huge_pages;
use crate::value::Value;
use std::alloc::{GlobalAlloc, Layout, System};

pub const WORD: usize = size_of::<Value>();

/// Memory that a program has asked for, and whose refusal is an ordinary error. It comes straight
/// from the system, because the process's own allocator may take a refusal for the end.
#[derive(Default)]
pub struct Region {
    start: *mut Value,
    words: usize,
}

impl Region {
    pub fn new(words: usize) -> Option<Region> {
        // SAFETY: the layout is not empty.
        Region::with(words, |layout| unsafe { System.alloc(layout) })
    }

    pub fn zeroed(words: usize) -> Option<Region> {
        // SAFETY: the layout is not empty.
        Region::with(words, |layout| unsafe { System.alloc_zeroed(layout) })
    }

    /// Changes the size and keeps the contents, which may move.
    pub fn resize(&mut self, words: usize) -> Option<()> {
        let moved = match layout(self.words) {
            // SAFETY: `start` was allocated with `old`, and is forgotten below once it has moved.
            Some(old) => Region::with(words, |new| unsafe {
                System.realloc(self.start.cast(), old, new.size())
            }),
            None => Region::new(words),
        };
        std::mem::forget(std::mem::replace(self, moved?));
        Some(())
    }

    fn with(words: usize, allocate: impl FnOnce(Layout) -> *mut u8) -> Option<Region> {
        let start = Some(allocate(layout(words)?)).filter(|start| !start.is_null())?;
        // SAFETY: the range has just been allocated.
        unsafe { prefer_huge_pages(start, words * WORD) };
        Some(Region { start: start.cast(), words })
    }

    pub fn start(&self) -> *mut Value {
        self.start
    }

    pub fn words(&self) -> usize {
        self.words
    }
}

/// `None` for no words, or too many.
fn layout(words: usize) -> Option<Layout> {
    Layout::array::<Value>(words).ok().filter(|_| words > 0)
}

impl Drop for Region {
    fn drop(&mut self) {
        if let Some(layout) = layout(self.words) {
            // SAFETY: the region owns this allocation.
            unsafe { System.dealloc(self.start.cast(), layout) }
        }
    }
}

/// Memory without which the VM could not even report an error.
pub struct Block {
    pub start: *mut Value,
    pub end: *mut Value,
    _memory: Vec<Value>,
}

impl Block {
    /// Its first `small_bytes` never lie in huge pages.
    pub fn new(words: usize, small_bytes: usize) -> Block {
        let mut memory: Vec<Value> = Vec::with_capacity(words);
        let start = memory.as_mut_ptr();
        let (rest, bytes) = (start.wrapping_byte_add(small_bytes), words * WORD - small_bytes);
        // SAFETY: the range is part of `memory`.
        unsafe { prefer_huge_pages(rest.cast(), bytes) };
        Block { start, end: start.wrapping_add(words), _memory: memory }
    }

    fn words(&self) -> usize {
        (self.end.addr() - self.start.addr()) / WORD
    }
}

/// Memory for objects that are packed one after another and freed all at once.
#[derive(Default)]
pub struct Space {
    blocks: Vec<Block>,
    top: *mut Value,
    room: usize,
    used: usize,
    /// Blocks of the usual size from earlier spaces. Fresh pages cost more than filling them does.
    spare: Vec<Block>,
}

impl Space {
    /// In words. Blocks of one size are the easiest to use again.
    const USUAL_BLOCK: usize = (2 << 20) / WORD;
    /// For a space that is already larger than this, and so gains from huge pages.
    const LARGE_BLOCK: usize = (30 << 20) / WORD;
    const MAX_SPARE: usize = 24;

    /// The space to copy this one's live objects to, which are expected to take about `bytes`.
    pub fn successor(&mut self, bytes: usize) -> Space {
        let mut space = Space { spare: std::mem::take(&mut self.spare), ..Space::default() };
        space.grow((bytes / WORD).min(Space::USUAL_BLOCK));
        space
    }

    /// Takes over the memory of a space in which nothing is alive.
    pub fn recycle(&mut self, dead: Space) {
        // The first blocks are the ones that have been touched throughout, so they are used first.
        let usual = dead.blocks.into_iter().rev().filter(|it| it.words() == Space::USUAL_BLOCK);
        self.spare.extend(usual);
        self.spare.drain(..self.spare.len().saturating_sub(Space::MAX_SPARE));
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
        let size = match self.used {
            ..Space::LARGE_BLOCK => (self.used * 2).clamp(1 << 11, Space::USUAL_BLOCK),
            _ => Space::LARGE_BLOCK,
        };
        let spare = self.spare.pop_if(|block| block.words() >= words);
        let block = spare.unwrap_or_else(|| Block::new(size.max(words), 0));
        (self.top, self.room) = (block.start, block.words());
        self.blocks.push(block);
    }
}

/// Most objects are too small to be worth a call of `memcpy`.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[inline(always)]
pub unsafe fn copy_words(from: *const Value, to: *mut Value, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match count {
            0 => {}
            1 => to.copy_from_nonoverlapping(from, 1),
            2 => to.copy_from_nonoverlapping(from, 2),
            3 | 4 => {
                to.copy_from_nonoverlapping(from, 2);
                to.add(count - 2).copy_from_nonoverlapping(from.add(count - 2), 2);
            }
            _ => to.copy_from_nonoverlapping(from, count),
        }
    }
}
