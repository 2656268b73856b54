//! Loading before a loop what the loop reads and cannot change.

use super::state::{Slot, Type};
use super::{Strategy, Translator};
use crate::analysis::Loop;
use crate::profile::InstrProfile;
use toyc_bytecode::{Builtin, Instr, Operand, Reg};
use toyc_vm::Site;
use toyc_vm::tier::Kind;

/// Each takes two registers throughout the loop.
const MAX_LOADED_LISTS: usize = 3;
/// How far into a loop to look.
const MAX_SEARCHED: usize = 100;

impl Translator<'_> {
    /// Only for an innermost loop that calls nothing. What is loaded becomes known, so the
    /// loop's own instructions find it.
    pub(super) fn load_invariants(&mut self, this: &Loop) {
        if this.has_children || this.makes_calls || self.request.strategy != Strategy::Specialised {
            return;
        }
        let (function, code) = (self.body().id, &self.body().function.code[this.header..this.end]);
        let resizes = code.iter().any(|instr| {
            matches!(
                instr,
                Instr::Extend { .. } | Instr::Builtin { builtin: Builtin::Push | Builtin::Pop, .. }
            )
        });
        let items_change =
            resizes || code.iter().any(|instr| matches!(instr, Instr::SetIndex { .. }));
        // Registers that the loop fills with the same value in every round.
        let mut loaded: Vec<(Reg, Slot)> = Vec::new();
        let (mut lists, mut is_certain) = (Vec::new(), true);

        for (pc, instr) in (this.header..).zip(code).take(MAX_SEARCHED) {
            let Some(seen) = self.seen_at(Site { function, pc }) else { continue };
            let invariant = |translator: &mut Self, operand: Operand| match operand {
                Operand::Const(_) => Some(translator.operand(operand)),
                Operand::Reg(reg) if this.assigned.contains(reg) => {
                    loaded.iter().find(|it| it.0 == reg).map(|it| it.1)
                }
                Operand::Reg(reg) => {
                    let index = translator.slot_index(reg);
                    translator.state().slots[index]
                }
            };
            let list = match *instr {
                Instr::GetIndex { container: reg, .. }
                | Instr::SetIndex { container: reg, .. }
                | Instr::EachNext { items: reg, .. } => invariant(self, Operand::Reg(reg))
                    .filter(|it| it.ty() == Type::Object(Kind::List as u32)),
                _ => None,
            };
            let value = match (instr, list) {
                (&Instr::GetGlobal { global, .. }, _) if seen.detail.is_some() => {
                    let is_set = |it: &Instr| matches!(*it, Instr::SetGlobal { global: set, .. } if set == global);
                    (!code.iter().any(is_set)).then(|| self.get_global(global, &seen))
                }
                // Behind a test, the index may well be out of range.
                (&Instr::GetIndex { index, .. }, Some(list)) if is_certain && !items_change => {
                    invariant(self, index).map(|index| self.get_index(list, index, &seen))
                }
                _ => None,
            };
            if let (Some(Slot::Held(list, _)), None) = (list, value)
                && !(resizes || lists.contains(&list) || lists.len() == MAX_LOADED_LISTS)
            {
                lists.push(list);
                self.length(list);
                self.items(list);
            }
            loaded.retain(|it| instr.writes().all(|written| written != it.0));
            loaded.extend(instr.dst().zip(value.map(|value| self.as_seen(value, &seen))));
            is_certain &= instr.target().is_none();
        }
    }

    fn as_seen(&mut self, result: Slot, seen: &InstrProfile) -> Slot {
        match result {
            Slot::Held(..) => self.ensure(result, Type::expected(seen.result), seen.result),
            Slot::Constant(..) => result,
        }
    }
}
