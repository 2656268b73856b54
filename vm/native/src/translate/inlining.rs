//! Deciding what to inline, and where a chain of tail calls closes into a loop.

use super::loops::Header;
use super::{MAX_INLINED_FRAMES, MAX_REGISTERS, Strategy, Translator};
use crate::analysis::is_call;
use crate::seen::function_of;
use toyc_bytecode::{Callee, FuncId, Instr};
use toyc_vm::Site;

/// How many instructions a unit inlines, roughly. Each body shares what it leaves among its calls.
const BUDGET: usize = 130;
/// A function this small that calls nothing is inlined whatever the budget.
const TINY: usize = 16;
/// Past this many IR instructions, nothing more is inlined.
const MAX_SIZE: usize = 5000;
/// A tail loop is copied, to share one check for interrupts, up to this many instructions.
const UNROLLED_SIZE: usize = 48;
const MAX_CHAIN: usize = 12;

impl Translator<'_> {
    pub(super) fn budget(&self) -> usize {
        if self.request.is_draft() { 0 } else { BUDGET }
    }

    /// The function's instructions that have been seen to run.
    pub(super) fn used_code(&self, function: FuncId) -> impl Iterator<Item = (Site, &Instr)> {
        let code = self.world.program.functions[function].code.iter().enumerate();
        code.map(move |(pc, instr)| (Site { function, pc }, instr))
            .filter(|&(site, _)| self.seen_at(site).is_some())
    }

    fn size(&self, function: FuncId) -> usize {
        self.used_code(function).count()
    }

    fn call_count(&self, function: FuncId) -> usize {
        self.used_code(function).filter(|(_, instr)| is_call(instr)).count()
    }

    /// What each call in `function` gets, when the function itself gets `budget`.
    pub(super) fn share_of(&self, budget: usize, function: FuncId) -> usize {
        let inlined = self.used_code(function).filter(|(_, instr)| match instr {
            Instr::TailCall { callee, .. } => *callee != Callee::Direct(function),
            _ => matches!(instr, Instr::Call { .. }),
        });
        budget.saturating_sub(self.size(function)) / inlined.count().max(1)
    }

    pub(super) fn is_large(&self) -> bool {
        self.cursor.func.dfg.num_insts() >= MAX_SIZE
    }

    pub(super) fn has_room_for(&self, function: FuncId) -> bool {
        let registers = self.state.as_ref().map_or(0, |state| state.slots.len());
        self.request.strategy == Strategy::Specialised
            && !self.is_large()
            && registers < MAX_REGISTERS
            && self.world.program.functions[function].code.len() < 4 * BUDGET
            && self.seen_at(Site { function, pc: 0 }).is_some()
    }

    fn is_affordable(&self, function: FuncId) -> bool {
        self.has_room_for(function) && {
            let size = self.size(function);
            let tiny = if self.request.is_draft() { TINY / 2 } else { TINY };
            size <= self.body().budget || (size <= tiny && self.call_count(function) == 0)
        }
    }

    pub(super) fn inlines(&self, function: FuncId) -> bool {
        self.activations.len() < MAX_INLINED_FRAMES && self.is_affordable(function)
    }

    /// Whether a tail call of `function` stays within this code.
    pub(super) fn continues_in_place(&self, function: FuncId, discards: bool) -> bool {
        self.open_header_of(function, discards).is_some()
            || (self.chain().len() < MAX_CHAIN
                && (self.is_affordable(function) || self.is_repeat(function)))
    }

    /// Whether the frame's next function is the one that it is running, which may start a loop.
    fn is_repeat(&self, function: FuncId) -> bool {
        function == self.body().id && self.chain().len() < 2 && self.has_room_for(function)
    }

    pub(super) fn tail_budget(&self, function: FuncId) -> usize {
        self.body().budget.max(if self.is_repeat(function) {
            self.budget() / self.activations.len().pow(2)
        } else {
            0
        })
    }

    fn chain(&self) -> &[super::calls::Link] {
        &self.activations[self.activations.len() - 1].chain
    }

    fn open_header_of(&self, function: FuncId, discards: bool) -> Option<usize> {
        self.chain().iter().position(|link| {
            link.function == function && link.discards == discards && link.header.is_some()
        })
    }

    /// The header to jump back to, unless the loop is small enough to be copied once more.
    pub(super) fn header_to_close(&self, function: FuncId, discards: bool) -> Option<Header> {
        let round = &self.chain()[self.open_header_of(function, discards)?..];
        let size: usize = round.iter().map(|link| self.size(link.function)).sum();
        let is_straight = round.iter().all(|link| {
            self.call_count(link.function) == 1 && self.world.facts(link.function).loops.is_empty()
        });
        let unrolls = is_straight
            && !self.request.is_draft()
            && size + self.size(function) <= UNROLLED_SIZE
            && self.has_room_for(function);
        round[0].header.clone().filter(|_| !unrolls || self.chain().len() >= MAX_CHAIN)
    }

    /// Whether tail calls are expected to come back to the body that is starting, and not by way
    /// of one that has a header already.
    pub(super) fn starts_tail_loop(&self) -> bool {
        let (start, discards) = (self.body().id, self.body().discards);
        let is_first = !self.chain().iter().any(|link| link.function == start);
        if self.open_header_of(start, discards).is_some()
            || (is_first && self.first_round_differs())
        {
            return false;
        }
        let (mut reached, mut next) = (vec![start], 0);
        while next < reached.len().min(MAX_CHAIN) {
            for callee in self.tail_callees(reached[next]) {
                if callee == start {
                    return true;
                }
                let has_header = self
                    .chain()
                    .iter()
                    .any(|link| link.function == callee && link.header.is_some());
                if self.request.strategy == Strategy::Specialised
                    && !has_header
                    && !reached.contains(&callee)
                {
                    reached.push(callee);
                }
            }
            next += 1;
        }
        false
    }

    fn tail_callees(&self, function: FuncId) -> Vec<FuncId> {
        let mut callees = Vec::new();
        for (site, instr) in self.used_code(function) {
            match instr {
                Instr::TailCall { callee: Callee::Direct(callee), .. } => callees.push(*callee),
                Instr::TailCall { .. } => {
                    callees.extend(
                        self.seen_at(site)
                            .into_iter()
                            .flat_map(|seen| seen.operands[0].classes())
                            .filter_map(function_of),
                    );
                }
                _ => {}
            }
        }
        callees
    }
}
