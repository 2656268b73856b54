//! Inlining only the start of a function, as far as a quick `return`.
//!
//! Half of a recursion's calls can be of its base case, which costs less than the call. So can a
//! look in a memo table, or a search's test for a wall. Any other path *declines*: it makes the
//! real call, which starts again from the top.

use super::{MAX_INLINED_FRAMES, Translator};
use toyc_bytecode::{Builtin, Callee, FuncId, Instr};
use toyc_vm::Site;

/// How many instructions any base case may take, its test and its `return` included.
const SHORT: usize = 4;

/// How many it may take if it is met in this share of calls. The rest run its tests twice.
const LONG: usize = 12;
const OFTEN: f32 = 0.4;

impl Translator<'_> {
    pub(super) fn inlines_base_case(&self, function: FuncId) -> bool {
        self.activations.len() <= MAX_INLINED_FRAMES
            && !self.request.is_draft()
            && self.has_room_for(function)
            && self.chance_of_return(function, 0, self.base_case_length(function)) > 0.0
    }

    /// A recursion on its way back up often tail-calls its own base case, and need not loop for it.
    pub(super) fn peels_base_case(&self) -> bool {
        let function = self.body().id;
        let is_recursion = |instr: &Instr| matches!(instr, Instr::Call { callee, .. } if *callee == Callee::Direct(function));
        self.inlines_base_case(function)
            && self.used_code(function).any(|(_, instr)| is_recursion(instr))
    }

    /// In a base case that is being inlined, gives up a path that does not lead to it.
    pub(super) fn declines(&mut self) -> bool {
        let Site { function, pc } = self.site();
        let leads_on = |this: &Self| {
            let steps = this.base_case_length(function) - usize::from(pc > 0);
            this.chance_of_return(function, pc, steps) > 0.0
        };
        if self.activation().declined.is_none() || leads_on(self) {
            return false;
        }
        let base = self.activation().base;
        self.state().slots.truncate(base);
        let edge = self.suspend();
        self.activation().declined.get_or_insert_default().extend(edge);
        true
    }

    fn base_case_length(&self, function: FuncId) -> usize {
        if self.chance_of_return(function, 0, LONG) >= OFTEN { LONG } else { SHORT }
    }

    /// How likely a `return` is within so many steps, past nothing that has an effect. It is
    /// above zero if all the instructions on the way have been seen to run.
    fn chance_of_return(&self, function: FuncId, pc: usize, steps: usize) -> f32 {
        let is_in_reach = steps > 0 && !self.world.facts(function).is_in_loop(pc);
        let Some(seen) = self.seen_at(Site { function, pc }).filter(|_| is_in_reach) else {
            return 0.0;
        };
        let from = |next: usize| self.chance_of_return(function, next, steps - 1);
        match self.world.program.functions[function].code[pc] {
            Instr::Return { .. } | Instr::ReturnNothing => 1.0,
            Instr::Jump { target } => from(target.pc()),
            Instr::JumpIf { target, .. } | Instr::JumpCompare { target, .. } => {
                let [went_on, jumped] = seen.branch.outcomes.map(|count| count as f32 + 1.0);
                (went_on * from(pc + 1) + jumped * from(target.pc())) / (went_on + jumped)
            }
            Instr::Move { .. }
            | Instr::Arith { .. }
            | Instr::GetIndex { .. }
            | Instr::GetField { .. }
            | Instr::GetCapture { .. }
            | Instr::GetGlobal { .. }
            | Instr::Builtin { builtin: Builtin::Len | Builtin::Type, spread: false, .. }
            | Instr::NewRecord { .. } => from(pc + 1),
            _ => 0.0,
        }
    }
}
