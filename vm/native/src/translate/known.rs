//! What memory is known to hold, so that a value is loaded, and its type tested, only once.

use super::Translator;
use super::state::Slot;
use cranelift_codegen::ir;
use toyc_bytecode::{Arith, FieldId, GlobalId};

/// Each may keep a value in a register, so only the latest are remembered.
const MAX_KNOWN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Global(GlobalId),
    Field(ir::Value, FieldId),
    Cell(ir::Value),
    /// A field of a closure or a string, which never changes.
    Fixed(ir::Value, usize),
    Length(ir::Value),
    /// The length of a string of either form.
    Chars(Index),
    /// The address of a list's items.
    Items(ir::Value),
    Item(ir::Value, Index),
    /// That an index is one of a list's.
    InRange(ir::Value, Index),
    /// Not memory, but it spares a second test for overflow and lets equal indexes be recognised.
    IntResult(Arith, Index, Index),
    /// Nor is this: the integer that a float rounds down to.
    Floor(ir::Value),
    /// Nor this: that a value can be compared as a distance with no test.
    SumOfDistances(Index),
    /// The address of a key's value in a map, or zero.
    Search(ir::Value, Index),
}

/// A slot, without what is known about it.
#[derive(Clone, Copy, PartialEq)]
pub enum Index {
    Constant(u64),
    Held(ir::Value),
    Unmade(usize),
}

impl From<Slot> for Index {
    fn from(slot: Slot) -> Index {
        match slot {
            Slot::Constant(bits, _) => Index::Constant(bits),
            Slot::Held(value, _) => Index::Held(value),
            Slot::Unmade { index, .. } => Index::Unmade(index),
        }
    }
}

impl Place {
    fn may_overlap(self, other: Place) -> bool {
        match (self, other) {
            (Place::Field(_, a), Place::Field(_, b)) => a == b,
            (Place::Cell(_), Place::Cell(_)) | (Place::Item(..), Place::Item(..)) => true,
            _ => self == other,
        }
    }
}

impl Translator<'_> {
    pub(super) fn known(&mut self, place: Place) -> Option<Slot> {
        self.state().known.iter().find(|it| it.0 == place).map(|it| it.1)
    }

    /// What the place holds, by `load` unless it is known.
    pub(super) fn recall(&mut self, place: Place, load: impl FnOnce(&mut Self) -> Slot) -> Slot {
        self.known(place).unwrap_or_else(|| {
            let slot = load(self);
            self.remember(place, slot);
            slot
        })
    }

    pub(super) fn remember(&mut self, place: Place, slot: Slot) {
        let known = &mut self.state().known;
        known.drain(..known.len().saturating_sub(MAX_KNOWN - 1));
        known.push((place, slot));
    }

    pub(super) fn stored(&mut self, place: Place, slot: Slot) {
        self.forget(|other| place.may_overlap(other));
        self.remember(place, slot);
        self.forget_exit();
    }

    pub(super) fn forget(&mut self, is_stale: impl Fn(Place) -> bool) {
        self.state().known.retain(|it| !is_stale(it.0));
    }

    /// After a call, which may have changed anything.
    pub(super) fn forget_everything(&mut self) {
        self.state().known.clear();
        self.forget_exit();
    }
}
