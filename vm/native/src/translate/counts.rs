//! The counts of `--stats`. Calls are added up as the code is translated, carried in a register
//! where paths differ, and seldom written to memory but on the way out.

use super::Translator;
use super::emit::Area;
use crate::context::Context;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder};
use std::mem::offset_of;
use toyc_vm::tier::Counts;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Calls that have been made but not written: new frames, and tail calls.
    unwritten: [Count; 2],
    /// How far the peak was above the outermost frame, when last looked at.
    headroom: Option<ir::Value>,
    /// The peak is known to be at least this far above the outermost frame.
    reached: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Count {
    fixed: u32,
    carried: Option<ir::Value>,
}

const NEW_FRAMES: usize = 0;
const TAIL_CALLS: usize = 1;
const OFFSETS: [usize; 2] = [offset_of!(Counts, new_frames), offset_of!(Counts, tail_calls)];

impl Translator<'_> {
    pub(super) fn count_new_frame(&mut self) {
        self.state().tally.unwritten[NEW_FRAMES].fixed += u32::from(self.world.counts);
    }

    /// Raises the peak to a frame this far `above` the outermost. That is put off until the frame
    /// ends or is out of this code's sight, so a descent through inlined calls tests only once.
    /// An exit needs no test, because writing its frames out raises the peak.
    pub(super) fn note_depth(&mut self, above: usize) {
        if !self.world.counts || above <= self.state().tally.reached {
            return;
        }
        let address = self.world.addresses.counts + offset_of!(Counts, peak_depth);
        let headroom = self.state().tally.headroom.unwrap_or_else(|| {
            let peak = self.load_at(Area::Counts, address);
            self.cursor.ins().isub(peak, self.depth)
        });
        let tally = &mut self.state().tally;
        (tally.headroom, tally.reached) = (Some(headroom), above);
        let may_be_new_peak = self.test(IntCC::SignedLessThan, headroom, above as i64);
        self.rarely(may_be_new_peak, |this| {
            let (peak, depth) = (this.load_at(Area::Counts, address), this.depth_above(above));
            let higher = this.cursor.ins().umax(peak, depth);
            this.store_at(Area::Counts, higher, address);
            let stack = this.cursor.ins().get_frame_pointer(I64);
            let lowest = this.world.addresses.context + offset_of!(Context, stack_at_peak);
            let before = this.load_at(Area::Counts, lowest);
            let lower = this.cursor.ins().umin(before, stack);
            this.store_at(Area::Counts, lower, lowest);
        });
    }

    pub(super) fn count_tail_call(&mut self) {
        self.state().tally.unwritten[TAIL_CALLS].fixed += u32::from(self.world.counts);
    }

    /// The tally in `block`, where paths with these meet. It may give the block more parameters.
    pub(super) fn merge_tallies(&mut self, tallies: &[Tally], block: Block) -> Tally {
        let mut merged = tallies[0];
        for (kind, count) in merged.unwritten.iter_mut().enumerate() {
            if tallies.iter().any(|tally| tally.unwritten[kind] != *count) {
                *count = self.count_in_parameter(block);
            }
        }
        for tally in tallies {
            merged.headroom = merged.headroom.filter(|_| tally.headroom == merged.headroom);
            merged.reached = merged.reached.min(tally.reached);
        }
        merged
    }

    /// The tally at the top of a loop, which carries the counts if it makes calls.
    pub(super) fn loop_tally(&mut self, makes_calls: bool, header: Block) -> Tally {
        let before = self.state().tally;
        if !(makes_calls && self.world.counts) {
            return before;
        }
        Tally {
            unwritten: [(); 2].map(|()| self.count_in_parameter(header)),
            headroom: None,
            ..before
        }
    }

    fn count_in_parameter(&mut self, block: Block) -> Count {
        Count { fixed: 0, carried: Some(self.cursor.func.dfg.append_block_param(block, I64)) }
    }

    /// The arguments that take the current path's counts to `block`, whose tally is `there`.
    pub(super) fn carry_tally(&mut self, there: Tally, block: Block) -> Vec<ir::Value> {
        let mut args = Vec::new();
        for (own, there) in self.state().tally.unwritten.into_iter().zip(there.unwritten) {
            if there
                .carried
                .is_some_and(|it| self.cursor.func.dfg.block_params(block).contains(&it))
            {
                args.push(self.total(own));
            }
        }
        args
    }

    /// Adds to the counts in memory, for a path that is about to leave the function.
    pub(super) fn write_counts(&mut self) {
        for (count, offset) in self.state().tally.unwritten.into_iter().zip(OFFSETS) {
            if count != Count::default() {
                let total = self.total(count);
                self.add_at(Area::Counts, self.world.addresses.counts + offset, total);
            }
        }
    }

    /// Inside loops of tail calls, keeping the counts across a call costs more than writing them.
    pub(super) fn write_counts_before_call(&mut self) {
        if self.activations.iter().flat_map(|it| &it.chain).any(|link| link.header.is_some()) {
            self.write_counts();
            self.state().tally.unwritten = Default::default();
        }
    }

    fn total(&mut self, count: Count) -> ir::Value {
        let fixed = self.word(count.fixed.into());
        count.carried.map_or(fixed, |carried| self.cursor.ins().iadd(carried, fixed))
    }
}
