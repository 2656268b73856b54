//! A summary of some values: what the profile keeps, and what the translator guesses from.

use toyc_bytecode::FuncId;
use toyc_vm::tier::{Header, Kind, Value};

/// The kinds of value that have turned up in one place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Seen {
    pub kinds: u16,
    /// The classes of the objects among them, zero where unused.
    classes: [u32; 3],
}

/// The function that closures of this class run.
pub fn function_of(class: u32) -> Option<FuncId> {
    (class as u8 == Kind::Function as u8).then(|| FuncId::from_u32(class >> Header::ID_SHIFT))
}

pub fn class_of_function(function: FuncId) -> u32 {
    Header::new(Kind::Function, function.as_u32(), 0).class()
}

impl Seen {
    /// An integer from 0 up that is well short of 2³⁰.
    pub const SMALL: u16 = 1;
    pub const LARGE: u16 = 1 << 1;
    pub const NEGATIVE: u16 = 1 << 2;
    /// Any float in one word, other than the next two.
    pub const FINITE: u16 = 1 << 3;
    pub const INFINITY: u16 = 1 << 4;
    pub const MINUS_INFINITY: u16 = 1 << 5;
    pub const HEAP_FLOAT: u16 = 1 << 6;
    pub const BOOL: u16 = 1 << 7;
    /// A short string in which each character is one byte.
    pub const ASCII: u16 = 1 << 8;
    /// `nil`, any other short string, a built-in or "unset".
    pub const ATOM: u16 = 1 << 9;
    pub const OBJECT: u16 = 1 << 10;
    /// Objects of more classes than are kept.
    pub const MANY: u16 = 1 << 11;

    pub const INTS: u16 = Seen::SMALL | Seen::LARGE | Seen::NEGATIVE;
    pub const INFINITIES: u16 = Seen::INFINITY | Seen::MINUS_INFINITY;
    pub const FLOAT: u16 = Seen::FINITE | Seen::INFINITIES;
    pub const FLOATS: u16 = Seen::FLOAT | Seen::HEAP_FLOAT;
    pub const NUMBERS: u16 = Seen::INTS | Seen::FLOATS;
    pub const SHORT_TEXTS: u16 = Seen::ASCII | Seen::ATOM;
    /// Each of these equals nothing but the very same word.
    pub const ATOMS: u16 = Seen::SHORT_TEXTS | Seen::BOOL;
    pub const ANYTHING: Seen = Seen::kinds(u16::MAX);

    pub const fn kinds(kinds: u16) -> Seen {
        Seen { kinds, classes: [0; 3] }
    }

    pub fn object(class: u32) -> Seen {
        Seen { kinds: Seen::OBJECT, classes: [class, 0, 0] }
    }

    pub fn of(value: Value) -> Seen {
        Seen::kinds(match (value.as_int(), value.as_object()) {
            (Some(..0), _) => Seen::NEGATIVE,
            (Some(..0x100_0000), _) => Seen::SMALL,
            (Some(_), _) => Seen::LARGE,
            (_, Some(object)) if object.header().kind() == Kind::Float => Seen::HEAP_FLOAT,
            (_, Some(object)) => return Seen::object(object.header().class()),
            _ if value.as_float() == Some(f64::INFINITY) => Seen::INFINITY,
            _ if value.as_float() == Some(f64::NEG_INFINITY) => Seen::MINUS_INFINITY,
            _ if value.is_float() => Seen::FINITE,
            _ if value.is_short_ascii() => Seen::ASCII,
            _ if value.as_bool().is_some() => Seen::BOOL,
            _ => Seen::ATOM,
        })
    }

    /// Whether something has been seen, and all of it is among `kinds`.
    pub fn only(self, kinds: u16) -> bool {
        self.kinds != 0 && self.kinds & !kinds == 0
    }

    pub fn any(self, kinds: u16) -> bool {
        self.kinds & kinds != 0
    }

    /// Whether all that has been seen is among `kinds`, or an object of this `kind`.
    pub fn only_with(self, kinds: u16, kind: Kind) -> bool {
        self.only(kinds | Seen::OBJECT) && self.classes().all(|class| class as u8 == kind as u8)
    }

    /// Their classes, where objects of only a few have been seen.
    pub fn classes(self) -> impl Iterator<Item = u32> + Clone {
        self.classes.into_iter().filter(move |&class| class != 0 && !self.any(Seen::MANY))
    }

    /// The class, where nothing but objects of one class has been seen.
    pub fn class(self) -> Option<u32> {
        (self.kinds == Seen::OBJECT && self.classes[1] == 0).then_some(self.classes[0])
    }

    /// Says whether the value was of a new kind.
    #[inline]
    pub fn add(&mut self, value: Value) -> bool {
        let (before, new) = (*self, Seen::of(value));
        self.kinds |= new.kinds;
        if new.kinds == Seen::OBJECT && !self.classes.contains(&new.classes[0]) {
            match self.classes.iter_mut().find(|class| **class == 0) {
                Some(unused) => *unused = new.classes[0],
                None => self.kinds |= Seen::MANY,
            }
        }
        *self != before
    }
}
