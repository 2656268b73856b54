//! `xs = []` and `x in [1, 3, 5]`, without making the list that is only there to be compared with.

use super::Translator;
use super::compare::Test;
use super::state::Slot;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir::{InstBuilder, condcodes::IntCC};
use toyc_bytecode::Comparison;
use toyc_vm::tier::{Kind, Value};

const MAX_CHOICES: usize = 8;

impl Translator<'_> {
    /// `None` unless `right` is such a list.
    pub(super) fn compare_with_literal(
        &mut self,
        op: Comparison,
        left: Slot,
        right: Slot,
        seen: &InstrProfile,
    ) -> Option<Test> {
        let (items, a) = (self.unmade_items(right)?, left.likely(seen.operands[0]));
        match op {
            Comparison::Equal | Comparison::NotEqual
                if items.is_empty() && self.is_list(left, a) =>
            {
                let list = self.object(left, Kind::List as u32);
                let zero = self.int(Slot::word(Value::size(0)), Seen::ANYTHING);
                Some(
                    Test::ints(IntCC::Equal, self.length(list), zero)
                        .giving(op == Comparison::Equal),
                )
            }
            Comparison::In => {
                let is_plain = |it: &Slot| it.likely(Seen::ANYTHING).only(Seen::INTS | Seen::ATOMS);
                (items.len() <= MAX_CHOICES && items.iter().all(is_plain)).then_some(())?;
                a.only(Seen::INTS | Seen::ATOMS).then_some(())?;
                let seen = InstrProfile { operands: [a, Seen::ANYTHING, Seen::default()], ..*seen };
                let mut is_any = self.condition(Test::Known(false));
                for item in items {
                    let test = self.compare(Comparison::Equal, self.current(left), item, &seen);
                    let is_this = self.condition(test);
                    is_any = self.cursor.ins().bor(is_any, is_this);
                }
                Some(self.is_set(is_any))
            }
            _ => None,
        }
    }
}
