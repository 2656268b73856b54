//! Maps. `key in m`, `m[key]` and `m[key] <= …` in a row share one search.

use super::Translator;
use super::compare::Test;
use super::emit::Area;
use super::known::Place;
use super::state::{Slot, Type};
use crate::helpers;
use crate::seen::Seen;
use cranelift_codegen::ir::{self, condcodes::IntCC};
use toyc_vm::tier::Kind;

impl Translator<'_> {
    pub(super) fn is_map(&self, slot: Slot, seen: Seen) -> bool {
        slot.likely(seen).class() == Some(Kind::Map as u32)
    }

    fn search(&mut self, map: Slot, key: Slot) -> ir::Value {
        let map = self.object(map, Kind::Map as u32);
        let found = self.recall(Place::Search(map, key.into()), |this| {
            let key = this.tagged(key);
            Slot::Held(this.helper(helpers::find as *const (), &[map, key]), Type::Any)
        });
        self.tagged(found)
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
        let map = self.tagged(container);
        let Some(Slot::Held(found, _)) = self.known(Place::Search(map, index.into())) else {
            insert(self);
            return;
        };
        let is_missing = self.test(IntCC::Equal, found, 0);
        self.either(is_missing, false, insert, |this| {
            this.write(Area::Items, found, 0, src, seen);
            found
        });
        self.forget_everything();
    }
}
