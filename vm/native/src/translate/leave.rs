//! Exits: the places where native code hands its frames back to the interpreter.

use super::emit::Area;
use super::state::{Slot, Type};
use super::unmade::Unmade;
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
        let held: Vec<Vec<(Reg, Slot)>> =
            (0..count).map(|index| self.held_by(index, waiting || index + 1 < count)).collect();
        let mut parcel = Parcel::default();
        let mut frame =
            |(Activation { body, .. }, held): (&Activation, Vec<(Reg, Slot)>)| FrameState {
                site: Site { function: body.id, pc: body.pc },
                discards: body.discards,
                registers: held
                    .into_iter()
                    .map(|(reg, slot)| (reg, parcel.save(slot, &self.unmade)))
                    .collect(),
            };
        let frames = self.activations.iter().zip(held).map(&mut frame).collect();
        let (unit, objects, words) = (self.request.site, parcel.recipes, parcel.words);
        let exit = Box::new(Exit { unit, frames, objects, words: words.len(), discards_callee });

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

/// What one exit hands over, each thing once.
#[derive(Default)]
struct Parcel {
    words: Vec<ir::Value>,
    recipes: Vec<Recipe>,
    /// For each recipe, which unmade object it is for.
    objects: Vec<usize>,
}

impl Parcel {
    fn save(&mut self, slot: Slot, unmade: &[Unmade]) -> Saved {
        match slot {
            Slot::Constant(bits, _) => Saved::Constant(bits),
            Slot::Held(value, Type::Float) => Saved::Float(place_in(&mut self.words, value)),
            Slot::Held(value, _) => Saved::Word(place_in(&mut self.words, value)),
            Slot::Unmade { index, class } => {
                if !self.objects.contains(&index) {
                    let fields =
                        unmade[index].fields.iter().map(|&it| self.save(it, unmade)).collect();
                    self.recipes.push(Recipe { class, fields });
                }
                Saved::Object(place_in(&mut self.objects, index))
            }
        }
    }
}

/// Adds the item unless it is there already.
fn place_in<T: PartialEq>(all: &mut Vec<T>, item: T) -> usize {
    all.iter().position(|it| *it == item).unwrap_or_else(|| {
        all.push(item);
        all.len() - 1
    })
}
