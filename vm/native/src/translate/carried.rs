//! A loop that fills a table often reads `row[j - 1]` just after it has written it. Going through
//! memory would hold up every round, so the item is carried round in a register as well.

use super::Translator;
use super::emit::Area;
use super::guards::field_offset;
use super::known::{Index, Place};
use super::state::{Slot, Type};
use crate::analysis::Loop;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::ir;
use toyc_bytecode::{Arith, Direction, Instr, Operand, Reg};
use toyc_vm::tier::Value;

/// `list[counter - 1]`, which is known to be in range at the top of every round.
#[derive(Clone, Copy)]
pub struct Carried {
    pub list: ir::Value,
    pub counter: Reg,
    pub seen: Seen,
}

/// An access that is in range in every round, as it is in the first.
pub struct Sweep<'a> {
    pub instr: &'a Instr,
    pub list: ir::Value,
    pub index: Index,
    pub seen: Seen,
}

impl Carried {
    pub fn ty(self) -> Type {
        Type::expected(self.seen)
    }
}

impl Translator<'_> {
    /// Looks for a list that the loop writes at its counter and reads just before that.
    pub(super) fn find_carried(
        &mut self,
        this: &Loop,
        counter: Reg,
        swept: &[Sweep],
    ) -> Option<Carried> {
        let Instr::ForNext { step, direction: Direction::Up, .. } =
            self.body().function.code[this.end - 1]
        else {
            return None;
        };
        let one = Slot::word(Value::size(1));
        let before =
            self.known(Place::IntResult(Arith::Subtract, self.get(counter).into(), one.into()))?;
        let is_written = |list: ir::Value| {
            let writes = |it: &Instr| matches!(*it, Instr::SetIndex { index, .. } if index == Operand::Reg(counter));
            swept.iter().any(|it| it.list == list && writes(it.instr))
        };
        let is_number = |seen: Seen| seen.only(Seen::INTS) || seen.only(Seen::FLOAT);
        let read = swept
            .iter()
            .find(|it| it.index == before.into() && is_number(it.seen) && is_written(it.list))?;
        (self.operand(step) == one).then_some(Carried { list: read.list, counter, seen: read.seen })
    }

    /// The very value that the loop's own `counter - 1` will find.
    fn before(&mut self, counter: Reg) -> Slot {
        let ints = InstrProfile { operands: [Seen::kinds(Seen::INTS); 3], ..Default::default() };
        self.arith(Arith::Subtract, self.get(counter), Slot::word(Value::size(1)), &ints)
    }

    /// The item, for the round that is about to start.
    pub(super) fn pick_up(&mut self, carried: Carried) -> ir::Value {
        let index = self.before(carried.counter);
        let item = self.recall(Place::Item(carried.list, index.into()), |this| {
            let index = this.int(index, Seen::ANYTHING);
            let address = this.item_address(carried.list, index);
            Slot::Held(this.load(Area::Items, address, field_offset(0)), Type::Any)
        });
        let item = self.ensure(item, carried.ty(), carried.seen);
        self.as_type(item, carried.ty())
    }

    pub(super) fn put_down(&mut self, carried: Carried, item: ir::Value) {
        let index = self.before(carried.counter);
        self.remember(Place::Item(carried.list, index.into()), Slot::Held(item, carried.ty()));
    }
}
