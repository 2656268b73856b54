//! The layout that all heap objects share: a header word, then fields.

use super::Layout;
use crate::value::Value;

/// The low byte of a header. It is even, so that it is never mistaken for a forwarding address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Kind {
    List = 2,
    /// The storage of a list or a map.
    Array = 4,
    Record = 6,
    Function = 8,
    Cell = 10,
    Map = 12,
    Text = 14,
    /// A record with raw words after its fields. Every word of the kinds above is a value, and
    /// no word of the kinds below is.
    FloatRecord = 16,
    Bytes = 18,
    Float = 20,
    BigInt = 22,
}

/// From the low end: the kind (8 bits), a shape or function id (24), the number of fields (30),
/// and the collector's two flags. So one 32-bit comparison recognises a shape or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Header(pub(super) u64);

impl Header {
    pub const MAX_FIELDS: usize = (1 << 30) - 1;
    pub const ID_SHIFT: u32 = 8;
    pub const FIELDS_SHIFT: u32 = 32;
    /// The object never moves.
    pub(super) const PINNED: u64 = 1 << 63;
    /// The pinned object is known to be alive.
    pub(super) const MARKED: u64 = 1 << 62;

    #[inline(always)]
    pub fn new(kind: Kind, id: u32, fields: usize) -> Header {
        debug_assert!(fields <= Header::MAX_FIELDS);
        Header::with_class(kind as u32 | id << Header::ID_SHIFT, fields)
    }

    /// `class` is that of another header.
    #[inline(always)]
    pub(crate) fn with_class(class: u32, fields: usize) -> Header {
        Header(u64::from(class) | (fields as u64) << Header::FIELDS_SHIFT)
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        self.0
    }

    /// The kind and the id together.
    #[inline(always)]
    pub fn class(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        // SAFETY: headers are made only by `new`, from a `Kind`.
        unsafe { std::mem::transmute(self.0 as u8) }
    }

    #[inline(always)]
    pub fn id(self) -> u32 {
        self.class() >> Header::ID_SHIFT
    }

    #[inline(always)]
    pub fn fields(self) -> usize {
        (self.0 >> Header::FIELDS_SHIFT) as usize & Header::MAX_FIELDS
    }

    /// How many of the fields hold values. Those come first, and the rest are raw.
    #[inline(always)]
    pub(crate) fn values(self) -> usize {
        if self.kind() < Kind::FloatRecord {
            return self.fields();
        }
        Layout::of_class(self.class()).map_or(0, |layout| self.fields() - layout.raw_words())
    }
}

/// A heap object, valid until the next collection.
// Not `NonNull`, or every `Option<Object>` in a fast path would cost a test for null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object(*mut Value);

impl Object {
    /// # Safety
    /// `address` must have room for the header and its fields, which the caller then fills.
    #[inline(always)]
    pub(crate) unsafe fn place(address: *mut Value, header: Header) -> Object {
        // SAFETY: the caller's promise.
        unsafe { address.cast::<Header>().write(header) };
        Object(address)
    }

    #[inline(always)]
    pub(super) fn address(self) -> *mut Value {
        self.0
    }

    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: this is the form of a value that refers to an object.
        unsafe { Value::from_bits(self.address().expose_provenance() as u64 + Value::OBJECT_TAG) }
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        // SAFETY: every object starts with its header.
        unsafe { self.address().cast::<Header>().read() }
    }

    #[inline(always)]
    pub(super) fn set_header(self, bits: u64) {
        // SAFETY: as in `header`.
        unsafe { self.address().cast::<u64>().write(bits) }
    }

    /// Where field `index` is. It may be one past the last.
    #[inline(always)]
    pub(crate) fn slot(self, index: usize) -> *mut Value {
        debug_assert!(index <= self.header().fields());
        self.address().wrapping_add(1 + index)
    }

    /// A field that the object's kind guarantees.
    #[inline(always)]
    pub(super) fn get(self, index: usize) -> Value {
        debug_assert!(index < self.header().fields());
        // SAFETY: the typed wrappers in this module pass only indexes that exist.
        unsafe { self.slot(index).read() }
    }

    /// Sets a field with no write barrier: the object is new, or the value is not an object.
    #[inline(always)]
    pub(super) fn init(self, index: usize, value: Value) {
        debug_assert!(index < self.header().fields());
        // SAFETY: as in `get`.
        unsafe { self.slot(index).write(value) }
    }

    /// A field that holds a length.
    #[inline(always)]
    pub(super) fn size(self, index: usize) -> usize {
        (self.get(index).bits() >> 1) as usize
    }

    /// A field that holds another object.
    #[inline(always)]
    pub(super) fn child(self, index: usize) -> Object {
        self.get(index).untag_object()
    }

    /// A field of a closure or a cell.
    pub fn field(self, index: usize) -> Option<Value> {
        (index < self.header().values()).then(|| self.get(index))
    }
}

impl Value {
    #[inline(always)]
    pub(crate) fn untag_object(self) -> Object {
        debug_assert!(self.is_object());
        Object(std::ptr::with_exposed_provenance_mut((self.bits() - Value::OBJECT_TAG) as usize))
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<Object> {
        self.is_object().then(|| self.untag_object())
    }

    #[inline(always)]
    pub fn as_kind(self, kind: Kind) -> Option<Object> {
        self.as_object().filter(|object| object.header().kind() == kind)
    }
}
