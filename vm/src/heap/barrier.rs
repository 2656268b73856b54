//! The write barrier. A minor collection does not look at old objects, so it has to be told of
//! each of their slots that has been given a young value.

use super::{Heap, Object};
use crate::value::Value;

/// A list of slots, to which native code can add without a call.
#[derive(Default)]
pub(super) struct Remembered {
    pub next: *mut *mut Value,
    pub end: *mut *mut Value,
    /// Those before `next` are in use.
    room: Vec<*mut Value>,
}

impl Remembered {
    pub fn slots(&self) -> &[*mut Value] {
        &self.room
            [..self.next.addr().saturating_sub(self.room.as_ptr().addr()) / size_of::<usize>()]
    }

    pub fn clear(&mut self) {
        self.keep(0);
    }

    #[cold]
    pub fn make_room(&mut self) {
        self.room.truncate(self.slots().len());
        // A loop can store to the same slots for ever without allocating.
        if self.room.len() >= 1 << 20 {
            self.room.sort_unstable();
            self.room.dedup();
        }
        let used = self.room.len();
        self.room.resize((2 * used).max(256), std::ptr::null_mut());
        self.keep(used);
    }

    fn keep(&mut self, used: usize) {
        let room = self.room.as_mut_ptr_range();
        (self.next, self.end) = (room.start.wrapping_add(used), room.end);
    }
}

impl Heap {
    #[inline(always)]
    pub(super) fn store(&mut self, object: Object, index: usize, value: Value) {
        // SAFETY: the typed wrappers pass only indexes that exist.
        unsafe { self.write(object.slot(index), value) }
    }

    /// Stores into an object, behind the write barrier.
    ///
    /// # Safety
    /// `slot` must be a field of a live object that holds values.
    #[inline(always)]
    pub unsafe fn write(&mut self, slot: *mut Value, value: Value) {
        // SAFETY: the caller's promise.
        while !unsafe { self.try_write(slot, value) } {
            self.remembered.make_room();
        }
    }

    /// As [`Heap::write`], but it calls nothing: it gives `false` if it would have to.
    ///
    /// # Safety
    /// As for [`Heap::write`].
    #[inline(always)]
    pub(crate) unsafe fn try_write(&mut self, slot: *mut Value, value: Value) -> bool {
        // SAFETY: the caller's promise.
        let slot = unsafe { &mut *slot };
        // A slot that already holds a young value has been remembered.
        if self.in_nursery(value.bits())
            && !self.in_nursery(std::ptr::from_mut(slot).addr() as u64)
            && !self.is_young(*slot)
        {
            std::hint::cold_path();
            if self.remembered.next == self.remembered.end {
                return false;
            }
            // SAFETY: there is room for one more.
            unsafe { self.remembered.next.write(slot) };
            self.remembered.next = self.remembered.next.wrapping_add(1);
        }
        *slot = value;
        true
    }

    #[inline(always)]
    fn in_nursery(&self, address: u64) -> bool {
        address.wrapping_sub(self.nursery_address() as u64) < Heap::NURSERY_BYTES as u64
    }

    #[inline(always)]
    pub(super) fn is_young(&self, value: Value) -> bool {
        self.in_nursery(value.bits()) && value.is_object()
    }
}
