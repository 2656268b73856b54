//! Exits: the places where native code hands its frames back to the interpreter.

use super::emit::Area;
use super::state::{Slot, Type};
use super::{MAX_INLINED_FRAMES, Strategy, Translator};
use crate::analysis::is_call;
use crate::context::Context;
use crate::exit::{Exit, FrameState, Saved};
use crate::helpers;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, MemFlagsData};
use std::mem::offset_of;
use toyc_bytecode::Reg;
use toyc_vm::Site;
use toyc_vm::tier::Value;

/// An exit is shared by this many instructions at most, since it keeps its values alive.
const MAX_EXIT_AGE: usize = 6;

impl Translator<'_> {
    pub(super) fn define_leaving(&mut self) {
        let here = self.cursor.position();
        self.cursor.func.layout.append_block(self.leaving);
        self.cursor.func.layout.set_cold(self.leaving);
        let exit = self.cursor.func.dfg.append_block_param(self.leaving, I64);
        self.cursor.goto_bottom(self.leaving);
        self.call_c(helpers::depart as *const (), &[exit], 0);
        let none = self.word(Value::NONE);
        self.cursor.ins().return_(&[none]);
        self.cursor.set_position(here);
    }

    /// Ends the path: the interpreter runs the current instruction.
    pub(super) fn leave(&mut self) {
        let exit = self.exit();
        self.mark_cold();
        self.cursor.ins().jump(exit, &[]);
        self.state = None;
    }

    /// Leaves where `condition` is not zero.
    pub(super) fn leave_if(&mut self, condition: ir::Value) {
        let exit = self.exit();
        self.divert(condition, exit);
    }

    /// Leaves, in the middle of an instruction whose translation has yet to finish.
    pub(super) fn leave_always(&mut self) {
        let always = self.cursor.ins().iconst(I8, 1);
        self.leave_if(always);
    }

    pub(super) fn divert(&mut self, condition: ir::Value, to: Block) {
        let next = self.new_block();
        // With a block of its own, the moves that the edge needs stay out of the hot code.
        let edge = self.cold_block();
        self.cursor.ins().brif(condition, edge, &[], next, &[]);
        self.cursor.goto_bottom(edge);
        self.cursor.ins().jump(to, &[]);
        self.cursor.goto_bottom(next);
    }

    /// Something has been changed, which the interpreter must not do again.
    pub(super) fn forget_exit(&mut self) {
        self.state().exit = None;
    }

    pub(super) fn age_exit(&mut self) {
        let exit = &mut self.state().exit;
        *exit = exit.map(|(block, age)| (block, age + 1)).filter(|&(_, age)| age < MAX_EXIT_AGE);
    }

    fn exit(&mut self) -> Block {
        if let Some((block, _)) = self.state().exit {
            return block;
        }
        let block = self.make_exit(self.activations.len(), false, false);
        self.state().exit = Some((block, 0));
        block
    }

    /// A block that leaves with the outermost `count` frames. The innermost of them is about to
    /// run its instruction, unless it is `waiting` for that call like the rest.
    pub(super) fn make_exit(
        &mut self,
        count: usize,
        waiting: bool,
        discards_callee: bool,
    ) -> Block {
        let state = self.state().clone();
        let mut words: Vec<ir::Value> = Vec::new();
        let mut frames = Vec::new();
        for (index, activation) in self.activations[..count].iter().enumerate() {
            let (body, is_waiting) = (&activation.body, waiting || index + 1 < count);
            let kept = if is_waiting {
                body.facts.kept_during(body.function, body.pc)
            } else {
                body.facts.kept(body.pc)
            };
            let mut save = |reg: Reg| {
                let slot = state.slots[activation.base + reg.index()]?;
                let is_needed = body.facts.live(body.pc).contains(reg)
                    || matches!(slot.ty(), Type::Any | Type::Object(_));
                let saved = match slot {
                    Slot::Constant(bits, _) => Saved::Constant(bits),
                    Slot::Held(value, ty) if is_needed => {
                        let index = words.iter().position(|&it| it == value).unwrap_or(words.len());
                        words.extend((index == words.len()).then_some(value));
                        if ty == Type::Float { Saved::Float(index) } else { Saved::Word(index) }
                    }
                    Slot::Held(..) => return None,
                };
                Some((reg, saved))
            };
            let registers = kept.iter().filter_map(&mut save).collect();
            frames.push(FrameState {
                site: Site { function: body.id, pc: body.pc },
                discards: body.discards,
                registers,
            });
        }
        let unit = self.request.site;
        let exit = Box::new(Exit { unit, frames, words: words.len(), discards_callee });

        let (here, block) = (self.cursor.position(), self.cold_block());
        self.cursor.goto_bottom(block);
        self.write_counts();
        words.into_iter().enumerate().for_each(|(index, value)| self.store_scratch(index, value));
        let address = self.word(std::ptr::from_ref(&*exit).expose_provenance() as u64);
        self.cursor.ins().jump(self.leaving, &[BlockArg::Value(address)]);
        self.cursor.set_position(here);
        self.out.exits.push(exit);
        block
    }

    /// A function that makes calls checks that there is room for all that it inlines, and for
    /// one more frame, which will check for itself.
    pub(super) fn check_on_entry(&mut self) {
        let code = &self.body().function.code;
        if code.iter().any(is_call) {
            let deepest =
                self.world.max_depth.saturating_sub(MAX_INLINED_FRAMES + 1).min(i64::MAX as usize);
            let too_deep = self.test(IntCC::UnsignedGreaterThan, self.depth, deepest as i64);
            self.leave_if(too_deep);
            self.poll(true);
        }
    }

    /// Leaves if a collection is due or there has been an interrupt, and on entry to a function
    /// if the native stack is full.
    pub(super) fn poll(&mut self, is_entry: bool) {
        // Any other kind of load would be taken for one that has been done already.
        let address = self.word(self.world.addresses.stack_limit as u64);
        let limit = self.cursor.ins().atomic_load(I64, MemFlagsData::trusted(), address);
        let must_leave = if is_entry {
            let stack = self.cursor.ins().get_stack_pointer(I64);
            self.cursor.ins().icmp(IntCC::UnsignedLessThan, stack, limit)
        } else {
            self.test(IntCC::Equal, limit, -1)
        };
        self.leave_if(must_leave);
        if self.request.strategy == Strategy::General {
            let minus_one = self.word(u64::MAX);
            let fuel = self.add_at(
                Area::Context,
                self.world.addresses.context + offset_of!(Context, fuel),
                minus_one,
            );
            let is_hot = self.test(IntCC::SignedLessThan, fuel, 0);
            self.leave_if(is_hot);
        }
    }

    pub(super) fn depth_above(&mut self, frames: usize) -> ir::Value {
        self.cursor.ins().iadd_imm_s(self.depth, frames as i64)
    }

    pub(super) fn add_at(&mut self, area: Area, address: usize, amount: ir::Value) -> ir::Value {
        let before = self.load_at(area, address);
        let after = self.cursor.ins().iadd(before, amount);
        self.store_at(area, after, address);
        after
    }
}
