//! The collector. A minor collection copies the nursery's survivors to the old space; a full
//! one copies every live object to a new old space.

use super::number::{digit_bytes, take_digits};
use super::region::{Space, WORD, copy_words};
use super::{Header, Heap, Object};
use crate::machine::Options;
use crate::value::Value;

impl Heap {
    /// Collects. `roots` shows the tracer every value outside the heap; in a minor collection it
    /// may skip those that have not changed since the last. Says whether the collection was full.
    pub(crate) fn collect(
        &mut self,
        force_full: bool,
        stack_bytes: usize,
        roots: impl FnOnce(&mut Tracer),
    ) -> bool {
        let allocated = self.top.addr() - self.nursery_address();
        let full = force_full || self.schedule.wants_full(self.old_bytes(), stack_bytes, allocated);
        let mut from = std::mem::take(&mut self.old);
        let to = if full { from.successor(self.live_bytes()) } else { std::mem::take(&mut from) };
        let before = to.bytes();
        let mut tracer = Tracer { to, gray: Vec::new(), nursery: self.nursery_address(), full };

        roots(&mut tracer);
        if full {
            self.permanent_objects.iter().for_each(|&object| tracer.scan(object));
        } else {
            self.unscanned.iter().for_each(|&object| tracer.scan(object));
            for &slot in self.remembered.slots() {
                // SAFETY: old objects stay put until a full collection, which empties this list.
                tracer.visit(unsafe { &mut *slot });
            }
        }
        tracer.finish();
        self.unscanned.clear();
        self.remembered.clear();
        self.old = tracer.to;
        self.sweep(full);
        self.old.recycle(from);

        if self.schedule.stress {
            // Whatever still points here will fail loudly.
            // SAFETY: this much of the nursery was in use, and nothing in it is alive.
            unsafe { self.nursery.start.write_bytes(0xff, allocated / WORD) };
        }
        if full {
            self.schedule.measured(self.old_bytes(), stack_bytes, self.max_bytes);
        } else {
            let survived = self.old.bytes() - before;
            self.allowance = self.schedule.next_allowance(self.allowance, survived);
        }
        self.empty_nursery();
        full
    }

    /// What the last full collection found alive.
    pub(crate) fn live_bytes(&self) -> usize {
        self.schedule.live
    }

    pub(crate) fn peak_live_bytes(&self) -> usize {
        self.schedule.peak_live
    }

    pub(crate) fn forget_peak(&mut self) {
        self.schedule.peak_live = 0;
    }

    /// Everything outside the nursery, alive or not.
    pub(crate) fn old_bytes(&self) -> usize {
        self.old.bytes() + self.outside
    }

    /// Frees the dead among the objects that own memory.
    fn sweep(&mut self, full: bool) {
        let mut integers = std::mem::take(&mut self.young_integers);
        if full {
            integers.append(&mut self.old_integers);
            self.large.retain(|region| {
                // SAFETY: a large region holds one object, at its start.
                let header = unsafe { &mut *region.start().cast::<u64>() };
                let alive = *header & Header::MARKED != 0;
                *header &= !Header::MARKED;
                alive
            });
            self.outside = self.large.iter().map(|region| region.words() * WORD).sum();
        }
        for integer in integers.drain(..) {
            let stayed = (!full && !self.is_young(integer.value())).then_some(integer);
            match forwarded(integer).or(stayed) {
                Some(alive) => {
                    self.outside += digit_bytes(alive);
                    self.old_integers.push(alive);
                }
                // SAFETY: nothing reached it, and it leaves the list.
                None => self.discard(unsafe { take_digits(integer) }),
            }
        }
        self.young_integers = integers;
    }
}

/// Where an object has been copied to: its header is then the new value.
#[inline(always)]
fn forwarded(object: Object) -> Option<Object> {
    let word = object.header().bits();
    // SAFETY: a header with this tag was written by `Tracer::reach`.
    (word & Value::OBJECT_TAG != 0).then(|| unsafe { Value::from_bits(word) }.untag_object())
}

/// Moves the objects that it is shown, and all that they refer to.
pub struct Tracer {
    to: Space,
    /// Objects that have been reached but whose fields have not.
    gray: Vec<Object>,
    nursery: usize,
    full: bool,
}

impl Tracer {
    pub fn is_full(&self) -> bool {
        self.full
    }

    #[inline(always)]
    pub fn visit(&mut self, slot: &mut Value) {
        let young = slot.bits().wrapping_sub(self.nursery as u64) < Heap::NURSERY_BYTES as u64;
        if (young || self.full) && slot.is_object() {
            *slot = self.reach(slot.untag_object()).value();
        }
    }

    #[inline(always)]
    fn reach(&mut self, object: Object) -> Object {
        if let Some(copy) = forwarded(object) {
            return copy;
        }
        let header = object.header();
        if header.0 & Header::PINNED != 0 {
            if header.0 & Header::MARKED == 0 {
                object.set_header(header.0 | Header::MARKED);
                self.gray.push(object);
            }
            return object;
        }
        let fields = header.fields();
        // SAFETY: `take` makes room for the header and the fields, which are all copied.
        let copy = unsafe {
            let copy = Object::place(self.to.take(1 + fields), header);
            copy_words(object.slot(0), copy.slot(0), fields);
            copy
        };
        object.set_header(copy.value().bits());
        self.gray.push(copy);
        copy
    }

    #[inline(always)]
    fn scan(&mut self, object: Object) {
        let count = object.header().values();
        // SAFETY: these fields exist and hold values, and visiting reads no field of this object.
        let fields = unsafe { std::slice::from_raw_parts_mut(object.slot(0), count) };
        let (runs, rest) = fields.as_chunks_mut::<16>();
        // A long list is often all numbers, and this test of a run takes few instructions.
        for run in runs {
            if Value::any_is_object(run) {
                self.visit_all(run);
            }
        }
        self.visit_all(rest);
    }

    #[inline(always)]
    fn visit_all(&mut self, fields: &mut [Value]) {
        for field in fields {
            self.visit(field);
        }
    }

    fn finish(&mut self) {
        while let Some(object) = self.gray.pop() {
            self.scan(object);
        }
    }
}

/// When to collect, and how much.
pub(super) struct Schedule {
    stress: bool,
    measure: bool,
    max_allowance: usize,
    /// Bytes allocated since the last full collection.
    allocated: usize,
    /// A full collection is due when the old space has grown to this.
    full_at: usize,
    live: usize,
    peak_live: usize,
}

/// A nursery of this size stays in the processor's second-level cache.
const CACHED_ALLOWANCE: usize = 512 << 10;
/// And one of this size in its third.
pub(super) const MAX_ALLOWANCE: usize = 8 << 20;

impl Schedule {
    pub(super) fn new(options: &Options) -> Schedule {
        Schedule {
            stress: options.stress,
            measure: options.measure_heap,
            max_allowance: (options.max_memory / 8).min(MAX_ALLOWANCE),
            allocated: 0,
            full_at: 0,
            live: 0,
            peak_live: 0,
        }
    }

    /// The nursery starts small, so that a short run's peak is measured too.
    pub(super) fn first_allowance(&self) -> usize {
        if self.stress {
            0
        } else {
            self.max_allowance.min(if self.measure { 1 << 10 } else { 1 << 14 })
        }
    }

    pub(super) fn full_at(&self) -> usize {
        self.full_at
    }

    fn wants_full(&mut self, old_bytes: usize, stack_bytes: usize, allocated: usize) -> bool {
        self.allocated += if self.stress { 256 } else { allocated };
        old_bytes > self.full_at || (self.stress && self.allocated > self.live + stack_bytes)
    }

    fn measured(&mut self, live: usize, stack_bytes: usize, max_bytes: usize) {
        // Growing in proportion keeps the total cost of copying linear. Small steps find the peak
        // more exactly, and a floor spares a small heap from being copied again and again.
        let work = live + stack_bytes;
        let is_climbing = self.measure && live > self.peak_live + self.peak_live / 16;
        let growth = if is_climbing { work / 4 } else { work.max(self.allocated.min(4 << 20)) };
        self.full_at =
            (live + growth).min(max_bytes.saturating_sub(stack_bytes).max(live + work / 8));
        (self.live, self.peak_live, self.allocated) = (live, self.peak_live.max(live), 0);
    }

    /// A larger nursery gives objects time to die, and a smaller one stays in the cache.
    fn next_allowance(&self, allowance: usize, survived: usize) -> usize {
        let wanted = if allowance < CACHED_ALLOWANCE || survived > allowance / 16 {
            allowance * 2
        } else if survived < allowance / 128 {
            (allowance / 2).max(CACHED_ALLOWANCE)
        } else {
            allowance
        };
        wanted.min(self.max_allowance)
    }
}
