//! Lists: a length and an array with room to grow. The array's spare slots hold zero.

use super::region::copy_words;
use super::{Header, Heap, Kind, LARGE, Object};
use crate::fault::Outcome;
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct List(Object);

impl List {
    pub const LENGTH: usize = 0;
    pub const ITEMS: usize = 1;
    pub const FIELDS: usize = 2;

    #[inline(always)]
    pub fn value(self) -> Value {
        self.0.value()
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.size(List::LENGTH)
    }

    #[inline(always)]
    pub(crate) fn capacity(self) -> usize {
        self.array().header().fields()
    }

    #[inline(always)]
    fn array(self) -> Object {
        self.0.child(List::ITEMS)
    }

    /// The items as they are now. Do not change the list while holding them.
    #[inline(always)]
    pub fn items(&self) -> &[Value] {
        // SAFETY: the array has at least `len` fields.
        unsafe { std::slice::from_raw_parts(self.array().slot(0), self.len()) }
    }

    /// Where the item is, if `index` is an integer in range.
    #[inline(always)]
    pub(crate) fn slot(self, index: Value) -> Option<*mut Value> {
        // A negative index compares as a huge one.
        let in_range = index.is_int() && index.bits() < self.0.get(List::LENGTH).bits();
        in_range.then(|| self.array().slot(0).wrapping_byte_add(index.bits() as usize * 4))
    }

    #[inline(always)]
    pub(crate) fn pop(self) -> Option<Value> {
        let last = self.len().checked_sub(1)?;
        let item = self.array().get(last);
        self.array().init(last, Value::size(0));
        self.0.init(List::LENGTH, Value::size(last));
        Some(item)
    }

    /// The room that a literal of `len` items gets. An empty one is about to be pushed to.
    #[inline(always)]
    pub const fn literal_capacity(len: usize) -> usize {
        if len == 0 { 4 } else { len }
    }

    /// The words that a list takes together with its array.
    #[inline(always)]
    pub const fn words(capacity: usize) -> usize {
        1 + List::FIELDS + 1 + capacity
    }

    /// Lays out a list and its array, and returns the array for the caller to fill up to `len`.
    ///
    /// # Safety
    /// `address` must have room for [`List::words`].
    #[inline(always)]
    pub(crate) unsafe fn place(address: *mut Value, len: usize, capacity: usize) -> (List, Object) {
        // SAFETY: the caller's promise.
        let (list, array) = unsafe {
            let list = Object::place(address, Header::new(Kind::List, 0, List::FIELDS));
            (list, Object::place(list.slot(List::FIELDS), Header::new(Kind::Array, 0, capacity)))
        };
        (len..capacity).for_each(|index| array.init(index, Value::size(0)));
        (List::fill(list, array, len), array)
    }

    #[inline(always)]
    fn fill(list: Object, array: Object, len: usize) -> List {
        list.init(List::LENGTH, Value::size(len));
        list.init(List::ITEMS, array.value());
        List(list)
    }
}

impl Value {
    #[inline(always)]
    pub fn as_list(self) -> Option<List> {
        self.as_kind(Kind::List).map(List)
    }
}

impl Heap {
    /// A list of the items of each of `parts`.
    #[inline(always)]
    pub(crate) fn new_list(&mut self, parts: &[&[Value]]) -> Outcome {
        let len = parts.iter().map(|part| part.len()).sum();
        let fill = |array: Object| {
            parts.iter().fold(0, |filled, part| {
                copy_into(array, filled, part);
                filled + part.len()
            })
        };
        if let Some(address) = (len < LARGE).then(|| self.bump(List::words(len))).flatten() {
            // SAFETY: `bump` made the room.
            let (list, array) = unsafe { List::place(address, len, len) };
            fill(array);
            return Ok(list.value());
        }
        let array = self.allocate(Kind::Array, 0, len)?;
        fill(array);
        self.wrap_array(array)
    }

    pub(crate) fn list_from(&mut self, len: usize, items: impl Iterator<Item = Value>) -> Outcome {
        let array = self.allocate_zeroed(Kind::Array, len)?;
        items.take(len).enumerate().for_each(|(index, item)| array.init(index, item));
        self.wrap_array(array)
    }

    /// A list of `items`, `times` over.
    pub(crate) fn repeat_list(&mut self, items: &[Value], times: usize) -> Outcome {
        let len = items.len().saturating_mul(times);
        if items.iter().all(|&item| item == Value::size(0)) {
            let array = self.allocate_zeroed(Kind::Array, len)?;
            return self.wrap_array(array);
        }
        let array = self.allocate(Kind::Array, 0, len)?;
        match *items {
            [item] => (0..len).for_each(|index| array.init(index, item)),
            _ => (0..times).for_each(|time| copy_into(array, time * items.len(), items)),
        }
        self.wrap_array(array)
    }

    #[inline]
    fn wrap_array(&mut self, array: Object) -> Outcome {
        // A failure must not leave the array half made, so it is filled first.
        let list = self.allocate(Kind::List, 0, List::FIELDS)?;
        Ok(List::fill(list, array, array.header().fields()).value())
    }

    #[inline(always)]
    pub(crate) fn set_item(&mut self, list: List, index: Value, item: Value) -> Option<()> {
        // SAFETY: the slot is one of the list's.
        list.slot(index).map(|slot| unsafe { self.write(slot, item) })
    }

    #[inline(always)]
    pub fn push(&mut self, list: List, item: Value) -> Outcome<()> {
        while !self.try_push(list, item) {
            if list.len() == list.capacity() {
                self.grow_list(list)?
            } else {
                self.remembered.make_room()
            }
        }
        Ok(())
    }

    /// Pushes if that needs no more memory, and says whether it did.
    #[inline(always)]
    pub(crate) fn try_push(&mut self, list: List, item: Value) -> bool {
        let len = list.len();
        // SAFETY: the slot is within the array.
        let pushed =
            len < list.capacity() && unsafe { self.try_write(list.array().slot(len), item) };
        if pushed {
            list.0.init(List::LENGTH, Value::size(len + 1));
        }
        pushed
    }

    #[inline(never)]
    fn grow_list(&mut self, list: List) -> Outcome<()> {
        let (len, capacity) = (list.len(), (list.len() * 2).max(4));
        // The newest object can grow where it is, and a list that is being built usually is that.
        if list.array().slot(len) == self.top
            && self.is_young(list.array().value())
            && capacity < LARGE
            && let Some(added) = self.bump(capacity - len)
        {
            // SAFETY: `bump` made the room, and it follows the array's last field.
            unsafe { added.write_bytes(0, capacity - len) };
            list.array().set_header(Header::new(Kind::Array, 0, capacity).bits());
            return Ok(());
        }
        let array = self.allocate_zeroed(Kind::Array, capacity)?;
        copy_into(array, 0, list.items());
        self.store(list.0, List::ITEMS, array.value());
        Ok(())
    }
}

#[inline(always)]
fn copy_into(new_array: Object, offset: usize, items: &[Value]) {
    debug_assert!(offset + items.len() <= new_array.header().fields());
    // SAFETY: the array is new, so it does not overlap `items`, and it was sized to hold them.
    unsafe { copy_words(items.as_ptr(), new_array.slot(offset), items.len()) }
}
