//! The counts of `--stats`. Calls are added up as the code is translated, carried in a register
//! where paths differ, and written to memory only on the way out or round a loop.

use super::Translator;
use super::emit::Area;
use crate::context::Context;
use crate::exit::Uncounted;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder};
use std::mem::offset_of;
use toyc_vm::tier::Counts;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub uncounted: Uncounted,
    /// More new frames that have not been counted.
    pub carried: Option<ir::Value>,
    /// How far the peak was above the outermost frame, when last looked at.
    headroom: Option<ir::Value>,
    /// The peak is known to be at least this far above the outermost frame.
    reached: usize,
}

impl Translator<'_> {
    /// Counts a call that makes a frame this far `above` the outermost.
    pub(super) fn count_new_frame(&mut self, above: usize) {
        if !self.world.counts {
            return;
        }
        self.state().tally.uncounted.new_frames += 1;
        if above <= self.state().tally.reached {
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
        self.state().tally.uncounted.tail_calls += u32::from(self.world.counts);
    }

    /// The tally in `block`, where paths with these meet. It may give the block a last parameter.
    pub(super) fn merge_tallies(&mut self, tallies: &[Tally], block: Block) -> Tally {
        let mut merged = tallies[0];
        let frames = |tally: &Tally| (tally.carried, tally.uncounted.new_frames);
        if tallies.iter().any(|tally| frames(tally) != frames(&merged)) {
            merged.carried = Some(self.cursor.func.dfg.append_block_param(block, I64));
            merged.uncounted.new_frames = 0;
        }
        for tally in tallies {
            merged.uncounted.tail_calls = merged.uncounted.tail_calls.min(tally.uncounted.tail_calls);
            merged.headroom = merged.headroom.filter(|_| tally.headroom == merged.headroom);
            merged.reached = merged.reached.min(tally.reached);
        }
        merged
    }

    /// Brings the current path's tally to `merged`, and gives the argument that this needs.
    pub(super) fn carry_tally(&mut self, merged: Tally) -> Option<ir::Value> {
        let own = self.state().tally;
        self.write_tail_calls(own.uncounted.tail_calls - merged.uncounted.tail_calls);
        (own.carried != merged.carried).then(|| self.new_frames(own))
    }

    /// Writes out everything that has not been counted.
    pub(super) fn write_counts(&mut self) {
        let tally = self.state().tally;
        self.state().tally = Tally { reached: tally.reached, ..Tally::default() };
        self.write_tail_calls(tally.uncounted.tail_calls);
        if tally.carried.is_some() || tally.uncounted.new_frames > 0 {
            let frames = self.new_frames(tally);
            self.write_new_frames(frames);
            self.forget_exit();
        }
    }

    pub(super) fn write_new_frames(&mut self, count: ir::Value) {
        self.add_at(Area::Counts, self.world.addresses.counts + offset_of!(Counts, new_frames), count);
    }

    fn write_tail_calls(&mut self, count: u32) {
        if count > 0 {
            let count = self.word(count.into());
            self.add_at(Area::Counts, self.world.addresses.counts + offset_of!(Counts, tail_calls), count);
            self.forget_exit();
        }
    }

    fn new_frames(&mut self, tally: Tally) -> ir::Value {
        let fixed = self.word(tally.uncounted.new_frames.into());
        tally.carried.map_or(fixed, |carried| self.cursor.ins().iadd(carried, fixed))
    }
}
