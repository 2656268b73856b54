//! Maps. `key in m`, `m[key]` and `m[key] <= …` in a row share one search.

use super::Translator;
use super::compare::Test;
use super::emit::Area;
use super::state::{Slot, Type};
use crate::helpers;
use crate::profile::Seen;
use cranelift_codegen::ir::{self, condcodes::IntCC};
use toyc_vm::tier::Kind;

/// A search whose result still holds, because nothing has been called since.
#[derive(Clone, Copy, PartialEq)]
pub struct Search {
    map: ir::Value,
    key: Slot,
    /// The address of the key's value, or zero.
    found: ir::Value,
}

impl Translator<'_> {
    pub(super) fn is_map(&self, slot: Slot, seen: Seen) -> bool {
        slot.likely(seen).class() == Some(Kind::Map as u32)
    }

    fn earlier_search(&mut self, map: Slot, key: Slot) -> Option<ir::Value> {
        let same = |a: Slot, b: Slot| {
            a == b || matches!((a, b), (Slot::Held(a, _), Slot::Held(b, _)) if a == b)
        };
        let search = self.state().search?;
        (same(Slot::Held(search.map, Type::Any), map) && same(search.key, key))
            .then_some(search.found)
    }

    fn search(&mut self, map: Slot, key: Slot) -> ir::Value {
        self.earlier_search(map, key).unwrap_or_else(|| {
            let (map, word) = (self.object(map, Kind::Map as u32), self.tagged(key));
            let found = self.helper(helpers::find as *const (), &[map, word]);
            self.state().search = Some(Search { map, key, found });
            found
        })
    }

    pub(super) fn has_key(&mut self, map: Slot, key: Slot) -> Test {
        Test::Words(IntCC::NotEqual, self.search(map, key), self.word(0))
    }

    pub(super) fn map_get(&mut self, map: Slot, key: Slot) -> Slot {
        let found = self.search(map, key);
        let is_missing = self.test(IntCC::Equal, found, 0);
        self.leave_if(is_missing);
        Slot::Held(self.load(Area::Items, found, 0), Type::Any)
    }

    /// `container[index] <= src`, for anything but a list.
    pub(super) fn map_set(&mut self, container: Slot, index: Slot, src: Slot, seen: Seen) {
        let insert = |this: &mut Self| {
            let args = [container, index, src].map(|slot| this.tagged(slot));
            this.helper(helpers::set_index as *const (), &args)
        };
        let Some(found) = self.earlier_search(container, index) else {
            insert(self);
            return;
        };
        let is_missing = self.test(IntCC::Equal, found, 0);
        self.either(is_missing, false, insert, |this| {
            this.write(Area::Items, found, 0, src, seen);
            found
        });
        self.state().search = None;
        self.forget_exit();
    }
}
