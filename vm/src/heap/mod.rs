//! A generational heap: objects are bump-allocated in a nursery, and the few that survive a
//! collection are copied to an old space.
//!
//! **Allocating never collects.** It runs past the nursery's limit instead, and the machine
//! collects between two instructions, when every live value is in a register or a global. So no
//! operation has to protect the values that it holds.

mod barrier;
mod collect;
mod list;
mod map;
mod number;
mod object;
mod record;
mod region;
mod system;
mod text;

pub use collect::Tracer;
pub use list::List;
pub use map::Map;
pub use number::MAX_INTEGER_BITS;
pub use object::{Header, Kind, Object};
pub use record::Layout;
pub(crate) use record::{Field, Record};
pub use region::{Region, WORD};
pub use system::{affordable_memory, prefer_huge_pages, tune_allocator};
pub use text::Text;

use crate::fault::{Fault, Outcome};
use crate::machine::Options;
use crate::value::Value;
use num_bigint::BigInt;
use region::{Block, Space};

pub struct Heap {
    /// Where the next object goes.
    top: *mut Value,
    /// A collection is due once `top` has passed this.
    limit: *mut Value,
    nursery: Block,
    /// How many bytes may be allocated between two collections.
    allowance: usize,

    old: Space,
    /// Objects too large to copy, each in a region of its own.
    large: Vec<Region>,
    /// Constants and top-level functions, whose addresses are built into code.
    permanent: Space,
    permanent_objects: Vec<Object>,
    allocating_permanently: bool,

    remembered: barrier::Remembered,
    /// Objects allocated outside the nursery since the last collection, and filled with no barrier.
    unscanned: Vec<Object>,
    /// The digits of big integers belong to Rust's allocator, and are freed when their object dies.
    young_integers: Vec<Object>,
    old_integers: Vec<Object>,
    /// Short integers that have died, kept for their memory.
    spare_integers: Vec<BigInt>,
    /// The bytes of `large` and of the digits of `old_integers`.
    outside: usize,

    schedule: collect::Schedule,
    max_bytes: usize,
}

/// An object of this many words is never copied.
const LARGE: usize = 1 << 15;

impl Heap {
    /// The address space set aside for the nursery. Usually only its start is touched.
    pub const NURSERY_BYTES: usize = 1 << if usize::BITS < 64 { 24 } else { 27 };
    pub const TOP_OFFSET: usize = std::mem::offset_of!(Heap, top);
    pub const LIMIT_OFFSET: usize = std::mem::offset_of!(Heap, limit);
    /// Where the next slot to be remembered goes, and where the room for those ends.
    pub const REMEMBERED_OFFSETS: [usize; 2] =
        [std::mem::offset_of!(Heap, remembered.next), std::mem::offset_of!(Heap, remembered.end)];

    pub(crate) fn new(options: &Options) -> Heap {
        let nursery = Block::new(Heap::NURSERY_BYTES / WORD, collect::MAX_ALLOWANCE);
        let schedule = collect::Schedule::new(options);
        let mut heap = Heap {
            top: nursery.start,
            limit: nursery.start,
            nursery,
            allowance: schedule.first_allowance(),
            old: Space::default(),
            large: Vec::new(),
            permanent: Space::default(),
            permanent_objects: Vec::new(),
            allocating_permanently: false,
            remembered: barrier::Remembered::default(),
            unscanned: Vec::new(),
            young_integers: Vec::new(),
            old_integers: Vec::new(),
            spare_integers: Vec::new(),
            outside: 0,
            schedule,
            max_bytes: options.max_memory,
        };
        heap.empty_nursery();
        heap
    }

    #[inline(always)]
    pub fn collection_is_due(&self) -> bool {
        self.top > self.limit
    }

    /// Puts the next collection off until `bytes` have been allocated since the last, as far as
    /// the nursery has room. Says whether that leaves `needed` bytes to allocate.
    pub fn postpone_collection(&mut self, bytes: usize, needed: usize) -> bool {
        let bytes = bytes.min(Heap::NURSERY_BYTES).min(self.max_bytes / 4);
        // Memory outside the nursery has lowered the limit, and that debt stands.
        if self.young_integers.is_empty() && self.unscanned.is_empty() {
            self.limit = self.limit.max(self.nursery.start.wrapping_add(bytes / WORD));
        }
        self.top.wrapping_byte_add(needed) <= self.limit
    }

    pub fn request_collection(&mut self) {
        self.charge(Heap::NURSERY_BYTES + WORD);
    }

    pub fn nursery_address(&self) -> usize {
        self.nursery.start.addr()
    }

    /// Room for `words` in the nursery, unless a collection would be due.
    #[inline(always)]
    pub(crate) fn bump(&mut self, words: usize) -> Option<*mut Value> {
        let (start, end) = (self.top, self.top.wrapping_add(words));
        (end <= self.limit).then(|| {
            self.top = end;
            start
        })
    }

    /// An object whose fields the caller fills before the next collection.
    #[inline(always)]
    fn allocate(&mut self, kind: Kind, id: u32, fields: usize) -> Outcome<Object> {
        match (fields < LARGE).then(|| self.bump(1 + fields)).flatten() {
            // SAFETY: `bump` made the room.
            Some(address) => Ok(unsafe { Object::place(address, Header::new(kind, id, fields)) }),
            None => self.allocate_slowly(kind, id, fields, Region::new),
        }
    }

    /// An object whose fields are all zero, which as a value is the integer 0.
    #[inline]
    fn allocate_zeroed(&mut self, kind: Kind, fields: usize) -> Outcome<Object> {
        // A page of the system's zeros faults when it is read, as by the collector, and again when
        // it is written. The second fault interrupts other threads, so only huge pages are worth it.
        if fields >= system::HUGE_RANGE / WORD && !self.allocating_permanently {
            return self.allocate_slowly(kind, 0, fields, Region::zeroed);
        }
        let object = self.allocate(kind, 0, fields)?;
        // SAFETY: the object has this many fields.
        unsafe { object.slot(0).write_bytes(0, fields) };
        Ok(object)
    }

    #[cold]
    fn allocate_slowly(
        &mut self,
        kind: Kind,
        id: u32,
        fields: usize,
        large: fn(usize) -> Option<Region>,
    ) -> Outcome<Object> {
        if fields > Header::MAX_FIELDS {
            return Err(Fault::out_of_memory());
        }
        let (mut header, words) = (Header::new(kind, id, fields), 1 + fields);
        let address = if self.allocating_permanently {
            header.0 |= Header::PINNED | Header::MARKED;
            self.permanent.take(words)
        } else if fields >= LARGE {
            self.check_size(words * WORD)?;
            header.0 |= Header::PINNED;
            self.large.push(large(words).ok_or_else(Fault::out_of_memory)?);
            self.outside += words * WORD;
            self.charge(words * WORD);
            self.large[self.large.len() - 1].start()
        } else if self.top.wrapping_add(words) <= self.nursery.end {
            self.top = self.top.wrapping_add(words);
            self.top.wrapping_sub(words)
        } else {
            self.check_size(self.old.bytes().saturating_sub(self.schedule.full_at()))?;
            self.request_collection();
            self.old.take(words)
        };
        // SAFETY: each branch above made the room.
        let object = unsafe { Object::place(address, header) };
        if self.allocating_permanently {
            self.permanent_objects.push(object);
        } else if !self.is_young(object.value()) {
            self.unscanned.push(object);
        }
        Ok(object)
    }

    /// Refuses a single value that could never fit.
    pub(crate) fn check_size(&self, bytes: usize) -> Outcome<()> {
        if bytes > self.max_bytes { Err(Fault::out_of_memory()) } else { Ok(()) }
    }

    /// Brings the next collection closer, for memory that is taken outside the nursery.
    fn charge(&mut self, bytes: usize) {
        let floor = self.nursery_address() - WORD;
        self.limit = self.limit.with_addr(self.limit.addr().saturating_sub(bytes).max(floor));
    }

    /// Makes objects that never move or die.
    pub(crate) fn permanently<T>(&mut self, make: impl FnOnce(&mut Heap) -> T) -> T {
        let limit = std::mem::take(&mut self.limit);
        self.allocating_permanently = true;
        let made = make(self);
        (self.limit, self.allocating_permanently) = (limit, false);
        made
    }

    /// A closure or a cell.
    #[inline]
    pub(crate) fn new_object(&mut self, kind: Kind, id: u32, fields: &[Value]) -> Outcome {
        assert!(matches!(kind, Kind::Function | Kind::Cell));
        let object = self.allocate(kind, id, fields.len())?;
        fields.iter().enumerate().for_each(|(index, &value)| object.init(index, value));
        Ok(object.value())
    }

    /// A list, a record, a closure or a cell.
    pub fn new_of_class(&mut self, class: u32, values: &[Value]) -> Outcome {
        match Layout::of_class(class) {
            Some(layout) => self.new_record(layout, values),
            None if class == Kind::List as u32 => self.new_list(&[values]),
            None if class == Kind::Cell as u32 => self.new_object(Kind::Cell, 0, values),
            None => self.new_object(Kind::Function, class >> Header::ID_SHIFT, values),
        }
    }

    /// Sets a field of a record or a cell.
    pub(crate) fn set_field(&mut self, object: Object, index: usize, value: Value) {
        assert!(object.field(index).is_some());
        self.store(object, index, value);
    }

    fn empty_nursery(&mut self) {
        self.top = self.nursery.start;
        self.limit = self.top.wrapping_add(self.allowance / WORD);
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        let lists = [&self.young_integers, &self.old_integers, &self.permanent_objects];
        let integers = lists.into_iter().flatten().filter(|it| it.header().kind() == Kind::BigInt);
        // SAFETY: each integer is in one list, and goes with the heap.
        integers.for_each(|&integer| drop(unsafe { number::take_digits(integer) }));
    }
}
