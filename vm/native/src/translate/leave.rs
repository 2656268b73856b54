//! Exits: the places where native code hands its frames back to the interpreter.

use super::emit::Area;
use super::state::{Slot, Type};
use super::{Activation, MAX_INLINED_FRAMES, Strategy, Translator};
use crate::analysis::is_call;
use crate::context::Context;
use crate::exit::{Exit, FrameState, Recipe, Saved};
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

/// The common end of several exits. It hands over the values that they all hold, so each value
/// is mentioned once, and the register allocator does not take it for a busy one.
pub struct SharedExit {
    /// Takes the address of an [`Exit`].
    block: Block,
    words: Vec<ir::Value>,
}

impl Translator<'_> {
    pub(super) fn define_leaving(&mut self) {
        let (here, block) = (self.cursor.position(), self.cold_block());
        let exit = self.cursor.func.dfg.append_block_param(block, I64);
        self.cursor.goto_bottom(block);
        self.call_c(helpers::depart as *const (), &[exit], 0);
        let none = self.word(Value::NONE);
        self.cursor.ins().return_(&[none]);
        self.cursor.set_position(here);
        self.shared_exits.push(SharedExit { block, words: Vec::new() });
    }

    /// Lets later exits share what the frames hold now, but for what is `changing`.
    pub(super) fn share_exits(&mut self, waiting: bool, changing: &[ir::Value]) {
        let mut words = self.held_words(self.activations.len(), waiting);
        words.retain(|word| !changing.contains(word));
        let (next, shared) = self.share(&mut words);
        if words.len() >= shared + 2 {
            let (here, block) = (self.cursor.position(), self.cold_block());
            let exit = self.cursor.func.dfg.append_block_param(block, I64);
            self.cursor.goto_bottom(block);
            self.hand_over(&words, shared, next, exit);
            self.cursor.set_position(here);
            self.shared_exits.push(SharedExit { block, words });
        }
    }

    /// Finds the shared exit that hands over most of `words` and no others, and puts those first.
    /// Gives its block and their number.
    fn share(&self, words: &mut Vec<ir::Value>) -> (Block, usize) {
        let fitting =
            self.shared_exits.iter().filter(|it| it.words.iter().all(|it| words.contains(it)));
        let best = fitting.max_by_key(|it| it.words.len()).unwrap_or(&self.shared_exits[0]);
        words.retain(|word| !best.words.contains(word));
        words.splice(..0, best.words.iter().copied());
        (best.block, best.words.len())
    }

    fn hand_over(&mut self, words: &[ir::Value], shared: usize, next: Block, exit: ir::Value) {
        (shared..words.len()).for_each(|index| self.store_scratch(index, words[index]));
        self.cursor.ins().jump(next, &[BlockArg::Value(exit)]);
    }

    /// Whether no gamble has been lost at the current instruction.
    pub(super) fn may_gamble(&self) -> bool {
        self.request.strategy == Strategy::Specialised
            && !self.request.profile.has_lost(self.site())
    }

    /// Translates work that lies ahead, and that the program may never do. It must change nothing.
    /// If a guard in it fails, the interpreter carries on from the current instruction.
    pub(super) fn gamble<T>(&mut self, ahead: impl FnOnce(&mut Self) -> T) -> T {
        let site = self.site();
        self.out.gambles.push(site);
        self.forget_exit();
        self.pinned_exit = Some(self.exit());
        let result = ahead(self);
        (self.pinned_exit, self.body_mut().pc) = (None, site.pc);
        result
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
        let branch = self.cursor.ins().brif(condition, edge, &[], next, &[]);
        self.branches.insert(next, branch);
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
        if let Some(block) = self.pinned_exit.or(self.state().exit.map(|it| it.0)) {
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
        let mut words = self.held_words(count, waiting);
        let (next, shared) = self.share(&mut words);
        let mut objects = self.held_slots(count, waiting);
        objects.retain(|slot| matches!(slot, Slot::Unmade { .. }));
        let save = |slot: Slot| match slot {
            Slot::Constant(bits, _) => Saved::Constant(bits),
            Slot::Held(value, Type::Float) => Saved::Float(position(&words, value)),
            Slot::Held(value, _) => Saved::Word(position(&words, value)),
            Slot::Unmade { .. } => Saved::Object(position(&objects, slot)),
        };
        let recipe = |&slot: &Slot| {
            let Slot::Unmade { index, class } = slot else { return None };
            Some(Recipe {
                class,
                fields: self.unmade[index].fields.iter().copied().map(save).collect(),
            })
        };
        let frame = |(index, Activation { body, .. }): (usize, &Activation)| FrameState {
            site: Site { function: body.id, pc: body.pc },
            discards: body.discards,
            registers: (self.held_by(index, waiting || index + 1 < count).into_iter())
                .map(|(reg, slot)| (reg, save(slot)))
                .collect(),
        };
        let frames = self.activations[..count].iter().enumerate().map(frame).collect();
        let (unit, objects) = (self.request.site, objects.iter().filter_map(recipe).collect());
        let exit = Box::new(Exit { unit, frames, objects, words: words.len(), discards_callee });

        let (here, block) = (self.cursor.position(), self.cold_block());
        self.cursor.goto_bottom(block);
        self.write_counts();
        let address = self.word(std::ptr::from_ref(&*exit).expose_provenance() as u64);
        self.hand_over(&words, shared, next, address);
        self.cursor.set_position(here);
        self.out.exits.push(exit);
        block
    }

    /// The registers that the interpreter needs in order to take activation `index` over.
    fn held_by(&self, index: usize, is_waiting: bool) -> Vec<(Reg, Slot)> {
        let Activation { body, base, .. } = &self.activations[index];
        let kept = if is_waiting {
            body.facts.kept_during(body.function, body.pc)
        } else {
            body.facts.kept(body.pc)
        };
        let held = |reg: Reg| {
            let slot = self.state.as_ref()?.slots[base + reg.index()]?;
            // A variable that is only being kept alive has no need to be if it is a number.
            let is_needed = body.facts.live(body.pc).contains(reg)
                || !matches!(slot, Slot::Held(_, Type::Int(_) | Type::Float | Type::Bool));
            is_needed.then_some((reg, slot))
        };
        kept.iter().filter_map(held).collect()
    }

    /// What the outermost `count` frames hold, and what their unmade objects do.
    fn held_slots(&self, count: usize, waiting: bool) -> Vec<Slot> {
        let (held, mut all) = (|it: usize| self.held_by(it, waiting || it + 1 < count), Vec::new());
        (0..count).flat_map(held).for_each(|(_, slot)| self.gather(slot, &mut all));
        all
    }

    /// The values among those, each once.
    fn held_words(&self, count: usize, waiting: bool) -> Vec<ir::Value> {
        let mut words = Vec::new();
        for slot in self.held_slots(count, waiting) {
            match slot {
                Slot::Held(value, _) if !words.contains(&value) => words.push(value),
                _ => {}
            }
        }
        words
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

fn position<T: PartialEq>(all: &[T], wanted: T) -> usize {
    all.iter().position(|it| *it == wanted).expect("all that the frames hold has been gathered")
}
