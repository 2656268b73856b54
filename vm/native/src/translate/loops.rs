//! Loops. A header takes its types from the profile, and every edge into it is checked against them.

use super::carried::Carried;
use super::compare::Test;
use super::counts::Tally;
use super::emit::Area;
use super::guards::{Int, field_offset};
use super::hoisting::Hoisted;
use super::known::Place;
use super::state::{Range, Slot, State, Type};
use super::{Strategy, Translator};
use crate::analysis::Loop;
use crate::profile::InstrProfile;
use crate::seen::Seen;
use cranelift_codegen::cursor::{Cursor, CursorPosition};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, Opcode};
use toyc_bytecode::{Arith, Direction, Instr, Operand, Reg};
use toyc_vm::Site;
use toyc_vm::tier::{Kind, Value};

/// An innermost loop is copied, to share one check for interrupts, up to this many instructions.
const UNROLLED_SIZE: usize = 48;
const MAX_COPIES: usize = 4;
/// Room for two base cases.
const OPENING: usize = 4;

/// A block that later code can jump back to.
#[derive(Clone)]
pub struct Header {
    block: Block,
    /// The slots that it takes as parameters.
    params: Vec<(usize, Type, Seen)>,
    carried: Option<Carried>,
    tally: Tally,
}

impl<'a> Translator<'a> {
    pub(super) fn translate_loop(&mut self, index: usize) {
        let this = &self.body().facts.loops[index];
        // Code that starts in an inner loop first runs the rest of this one's round.
        self.walk(this.header + 1, Some(index));
        self.arrive(this.header);
        if self.state.is_some() && self.first_round_differs() {
            self.walk(this.header, Some(index));
            self.arrive(this.header);
        }
        if self.state.is_none() {
            return;
        }
        if self.request.strategy == Strategy::Specialised
            && self.request.profile.header(self.site()).is_none()
        {
            return self.leave();
        }

        let header = self.open_header(Some(this));
        let (is_bounded, boxed_floats) = (self.body().hoisted.is_bounded, self.boxed_floats);
        let is_simple = !this.has_children && !this.makes_calls && !self.request.is_draft();
        let unrolls = is_simple && !is_bounded && self.request.strategy == Strategy::Specialised;
        let copies = if unrolls { UNROLLED_SIZE / (this.end - this.header) } else { 1 };
        for copy in 0..copies.clamp(1, MAX_COPIES) {
            if copy > 0 {
                self.arrive(this.header);
            }
            self.walk(this.header, Some(index));
        }
        for edge in self.body_mut().waiting.remove(&this.header).unwrap_or_default() {
            self.take_up(edge);
            self.body_mut().pc = this.header;
            // A float that goes on the heap counts on a check to get the garbage collected.
            self.close_header(&header, !is_bounded || self.boxed_floats > boxed_floats);
        }
        self.body_mut().hoisted = Hoisted::default();
    }

    /// What has been seen in `reg` at the current header: always, and on later rounds.
    fn seen_at_header(&self, reg: Reg) -> (Seen, Seen) {
        let Site { function, pc } = self.site();
        match self.request.profile.header(Site { function, pc }) {
            _ if !self.body().facts.live(pc).contains(reg) => (Seen::ANYTHING, Seen::ANYTHING),
            _ if self.is_tested_for_nil(reg) => (Seen::ANYTHING, Seen::ANYTHING),
            Some(seen) => (seen.always[reg.index()], seen.again[reg.index()]),
            None => (Seen::ANYTHING, Seen::ANYTHING),
        }
    }

    /// Whether the round starts by asking if `reg` is `nil`. Then it will be, at the end of a
    /// chain that may be too long for the profile to have seen that.
    fn is_tested_for_nil(&self, reg: Reg) -> bool {
        let mut start = self.body().function.code[self.body().pc..].iter().take(OPENING);
        start.any(|instr| match *instr {
            Instr::JumpCompare { left, right: Operand::Const(constant), .. } => {
                left == Operand::Reg(reg) && self.world.constants[constant].0 == Value::NIL.bits()
            }
            _ => false,
        })
    }

    /// Whether some variable settles on a type only after the first round.
    pub(super) fn first_round_differs(&self) -> bool {
        self.body().facts.live(self.body().pc).iter().any(|reg| {
            let (always, again) = self.seen_at_header(reg);
            again.only(Seen::FLOATS) && !always.only(Seen::FLOATS)
        })
    }

    /// Starts a loop at the current instruction. Registers that `this` does not assign are
    /// checked once, here. In a loop of tail calls there is no `this`, and all can change.
    pub(super) fn open_header(&mut self, this: Option<&Loop>) -> Header {
        let (kept, base) = (self.body().facts.kept(self.body().pc), self.activation().base);
        self.state().retain(base, &kept);
        let mut params = Vec::new();
        for reg in kept.iter() {
            let index = self.slot_index(reg);
            let Some(slot) = self.state().slots[index] else { continue };
            let (always, again) = self.seen_at_header(reg);
            let seen = if again.only(Seen::FLOATS) {
                Seen::kinds(always.kinds & Seen::FLOATS)
            } else {
                always
            };
            let ty = Type::expected(seen);
            if this.is_none_or(|this| this.assigned.contains(reg)) {
                params.push((index, ty, seen));
            } else if let (Slot::Held(_, Type::Any), _)
            | (Slot::Held(_, Type::Int(_)), Type::Int(_)) = (slot, ty)
            {
                self.ensure(slot, Type::expected(always), always);
            }
        }
        self.state().is_rare = false;
        self.state().known.clear();
        if let Some(this) = this {
            self.body_mut().hoisted = self.hoist(this);
        }
        let block = self.new_block();
        let mut taken = Vec::new();
        for &(index, ty, _) in &params {
            taken.push((
                index,
                Slot::Held(self.cursor.func.dfg.append_block_param(block, ty.machine_type()), ty),
            ));
        }
        let carried = self.body().hoisted.carried;
        let item = carried
            .map(|it| self.cursor.func.dfg.append_block_param(block, it.ty().machine_type()));
        let tally = self.loop_tally(this.is_none_or(|this| this.makes_calls), block);
        let header = Header { block, params, carried, tally };
        self.check_params(&header);
        let mut state = State { exit: None, has_allocated: false, tally, ..self.state().clone() };
        self.jump_to(&header);

        taken.into_iter().for_each(|(index, slot)| state.slots[index] = Some(slot));
        self.cursor.goto_bottom(header.block);
        self.state = Some(state);
        carried.zip(item).into_iter().for_each(|(carried, item)| self.put_down(carried, item));
        header
    }

    /// Ends the path by going round again. The current instruction is the header's.
    pub(super) fn close_header(&mut self, header: &Header, polls: bool) {
        // An exit from earlier in the round would keep the old values alive beside the new.
        self.forget_exit();
        self.check_params(header);
        // A loop that allocates leaves soon anyway, when the nursery is full.
        if polls && !(self.state().has_allocated && self.request.strategy == Strategy::Specialised)
        {
            self.poll(false);
        }
        self.jump_to(header);
        self.skip_last_block();
    }

    /// If the block that has just ended only computes the arguments of its jump, has the branch
    /// before it do that and go straight on. A round then ends in one jump and not two.
    fn skip_last_block(&mut self) -> Option<()> {
        let (block, func) = (self.cursor.current_block()?, &mut *self.cursor.func);
        let (&branch, mut work) =
            (self.branches.get(&block)?, func.layout.block_insts(block).collect::<Vec<_>>());
        let jump = work.pop()?;
        let is_pure = |it: Opcode| {
            !(it.can_load()
                || it.can_store()
                || it.can_trap()
                || it.is_call()
                || it.other_side_effects())
        };
        work.iter().all(|&inst| is_pure(func.dfg.insts[inst].opcode())).then_some(())?;
        for inst in work {
            func.layout.remove_inst(inst);
            func.layout.insert_inst(inst, branch);
        }
        let dfg = &mut func.dfg;
        let onward = dfg.insts[jump].branch_destination(&dfg.jump_tables, &dfg.exception_tables)[0];
        let sides = dfg.insts[branch]
            .branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables);
        *sides.iter_mut().find(|side| side.block(&dfg.value_lists) == block)? = onward;
        func.layout.remove_inst(jump);
        func.layout.remove_block(block);
        self.cursor.set_position(CursorPosition::Nowhere);
        Some(())
    }

    fn check_params(&mut self, header: &Header) {
        for &(index, ty, seen) in &header.params {
            if let Some(slot) = self.state().slots[index] {
                let checked = self.ensure(slot, ty, seen);
                self.state().slots[index] = Some(checked);
            }
        }
    }

    fn jump_to(&mut self, header: &Header) {
        let params: Vec<(usize, Type)> =
            header.params.iter().map(|&(index, ty, _)| (index, ty)).collect();
        let item = header.carried.map(|carried| self.pick_up(carried));
        self.jump_with(header.block, &params, item, header.tally);
    }

    /// A `for` loop's counter or first value, limit and step, if they have been small integers.
    fn range_parts(&mut self, instr: &Instr, seen: &InstrProfile) -> Option<[Int; 3]> {
        let parts = self.operands(instr);
        // In general code too: only a loop that has been seen to count in big integers does so.
        let is_small = |n: usize| {
            seen.operands[n] == Seen::ANYTHING || parts[n].likely(seen.operands[n]).only(Seen::INTS)
        };
        (0..3).all(is_small).then(|| [0, 1, 2].map(|n| self.int(parts[n], seen.operands[n])))
    }

    pub(super) fn require_positive(&mut self, step: Int) {
        let zero = self.int(Slot::word(Value::size(0)), Seen::ANYTHING);
        self.require(Test::ints(IntCC::SignedGreaterThan, step, zero), true);
    }

    pub(super) fn for_start(
        &mut self,
        instr: &'a Instr,
        direction: Direction,
        exit: usize,
        seen: &InstrProfile,
    ) {
        let is_empty = match self.range_parts(instr, seen) {
            Some([first, limit, step]) => {
                self.require_positive(step);
                Test::ints(
                    if direction == Direction::Up {
                        IntCC::SignedGreaterThan
                    } else {
                        IntCC::SignedLessThan
                    },
                    first,
                    limit,
                )
            }
            None => {
                let result = self.apply(instr);
                self.is_word(result, Value::TRUE)
            }
        };
        self.branch(is_empty, true, exit);
    }

    pub(super) fn for_next(
        &mut self,
        instr: &'a Instr,
        counter: Reg,
        direction: Direction,
        body: usize,
        seen: &InstrProfile,
    ) {
        let Some([now, limit, step]) = self.range_parts(instr, seen) else {
            let next = self.apply(instr);
            let goes_on = self.is_word(next, Value::NIL).giving(false);
            return self.branch_after(goes_on, body, |this| this.set(counter, next));
        };
        let (op, inverse, within) = match direction {
            Direction::Up => (Arith::Add, Arith::Subtract, IntCC::SignedLessThanOrEqual),
            Direction::Down => (Arith::Subtract, Arith::Add, IntCC::SignedGreaterThanOrEqual),
        };
        let is_read_later = self.body().facts.kept(self.body().pc + 1).contains(counter);
        if step.range.constant() == Some(1) && (is_read_later || !now.range.within(Range::SMALL)) {
            // Testing before stepping cannot overflow, and needs no second register.
            self.branch_after(Test::ints(within.without_equal(), now, limit), body, |this| {
                let now = this.int(this.get(counter), Seen::ANYTHING);
                let next = this.bounded(op, now, step);
                this.set(counter, next.slot());
            });
        } else {
            let next = self.bounded(op, now, step);
            let range = if direction == Direction::Up {
                Range { low: Value::MIN_INT, ..limit.range }
            } else {
                Range { high: Value::MAX_INT, ..limit.range }
            };
            let counted = Int { range: next.range.meet(range), ..next };
            self.remember(
                Place::IntResult(inverse, next.slot().into(), step.slot().into()),
                now.slot(),
            );
            self.branch_after(Test::ints(within, next, limit), body, |this| {
                this.set(counter, counted.slot())
            });
        }
    }

    pub(super) fn each_next(&mut self, dst: Reg, items: Reg, index: Reg, exit: usize, seen: Seen) {
        if !self.is_list(self.get(items), seen) {
            return self.next_character(dst, items, index, exit, seen);
        }
        let list = self.object(self.get(items), Kind::List as u32);
        let (at, length) = (self.int_within(self.get(index), Range::SMALL), self.length(list));
        self.branch(Test::ints(IntCC::SignedGreaterThanOrEqual, at, length), true, exit);
        if self.state.is_some() {
            let address = self.item_address(list, at);
            let item = self.load(Area::Items, address, field_offset(0));
            let (at, one) = (
                self.int(self.get(index), Seen::ANYTHING),
                self.int(Slot::word(Value::size(1)), Seen::ANYTHING),
            );
            let next = self.bounded(Arith::Add, at, one);
            self.set(index, next.slot());
            self.set(dst, Slot::Held(item, Type::Any));
        }
    }
}
