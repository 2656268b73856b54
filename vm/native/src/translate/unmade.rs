//! Objects that are never made. A closure, record or list that is only read, and only within
//! one unit of code, need be no more than the values that went into it. An exit makes it after all.
//!
//! Every object starts out unmade. If the address of one is ever needed, it has *escaped*, and
//! the unit is translated again with that instruction making its objects as usual.

use super::state::Slot;
use super::{Strategy, Translator};
use toyc_vm::Site;
use toyc_vm::tier::Kind;

/// An exit hands over the fields of unmade objects too, and has only so much room.
const MAX_PARTS: usize = 128;

pub struct Unmade {
    site: Site,
    pub fields: Vec<Slot>,
    has_escaped: bool,
}

impl Translator<'_> {
    /// Stands in for the object that the current instruction makes, if it may.
    pub(super) fn unmade(&mut self, class: u32, fields: &[Slot]) -> Option<Slot> {
        let site = self.site();
        let may_be_unmade = self.request.strategy == Strategy::Specialised
            && self.escaping.is_some_and(|sites| !sites.contains(&site))
            && self.unmade.iter().map(|it| it.fields.len()).sum::<usize>() < MAX_PARTS
            && !self.activations.iter().any(|it| it.body.facts.keeps_variables);
        may_be_unmade.then(|| {
            self.unmade.push(Unmade { site, fields: fields.to_vec(), has_escaped: false });
            Slot::Unmade { index: self.unmade.len() - 1, class }
        })
    }

    /// A field, capture or item of the object, if it is unmade and has it.
    pub(super) fn part_of(&self, object: Slot, part: usize) -> Option<Slot> {
        let Slot::Unmade { index, .. } = object else { return None };
        self.unmade[index].fields.get(part).map(|&slot| self.current(slot))
    }

    pub(super) fn unmade_items(&self, list: Slot) -> Option<Vec<Slot>> {
        let Slot::Unmade { index, class } = list else { return None };
        let items = self.unmade[index].fields.iter().map(|&slot| self.current(slot));
        (class == Kind::List as u32).then(|| items.collect())
    }

    pub(super) fn escape(&mut self, slot: Slot) {
        if let Slot::Unmade { index, .. } = slot
            && !std::mem::replace(&mut self.unmade[index].has_escaped, true)
        {
            self.unmade[index].fields.clone().into_iter().for_each(|field| self.escape(field));
        }
    }

    /// The instructions whose objects have escaped. The code is of no use unless there are none.
    pub(super) fn escaped(&self) -> Vec<Site> {
        self.unmade.iter().filter(|it| it.has_escaped).map(|it| it.site).collect()
    }
}
