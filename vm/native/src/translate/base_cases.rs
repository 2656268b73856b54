//! Inlining only the start of a function, as far as a quick `return`.
//!
//! Half of a recursion's calls can be of its base case, which costs less than the call. So can a
//! look in a memo table, or a search's test for a wall. Any other path *declines*: it makes the
//! real call, which starts again from the top.

use super::loops::Header;
use super::state::{Edge, Slot};
use super::{MAX_INLINED_FRAMES, Translator};
use toyc_bytecode::{Builtin, Callee, FuncId, Instr};
use toyc_vm::Site;

/// How many instructions any base case may take, its test and its `return` included.
const SHORT: usize = 4;

/// How many it may take if it is met in this share of calls. The rest run its tests twice.
const LONG: usize = 12;
const OFTEN: f32 = 0.4;

/// A base case that is being inlined.
pub struct BaseCase {
    /// The most instructions that it may take.
    length: usize,
    /// The paths that need the real call after all.
    declined: Vec<Edge>,
}

impl Translator<'_> {
    pub(super) fn inlines_base_case(&self, function: FuncId) -> bool {
        self.activations.len() <= MAX_INLINED_FRAMES
            && !self.request.is_draft()
            && self.has_room_for(function)
            && self.chance_of_return(function, 0, self.base_case_length(function)) > 0.0
    }

    /// Translates the innermost body's base case, and carries on where the other paths meet.
    pub(super) fn run_base_case(&mut self) {
        let length = self.base_case_length(self.body().id);
        self.activation().base_case = Some(BaseCase { length, declined: Vec::new() });
        self.walk(0, None);
        let declined = self.activation().base_case.take().map(|it| it.declined);
        self.merge(declined.unwrap_or_default());
    }

    /// Ends the path of a tail call that has come back to `header`. A recursion on its way back up
    /// often tail-calls its own base case, and need not loop for it.
    pub(super) fn go_round(&mut self, header: &Header, inputs: &[Slot]) {
        let function = self.body().id;
        let callee = Callee::Direct(function);
        let is_recursion =
            |it: &Instr| matches!(*it, Instr::Call { callee: it, .. } if it == callee);
        if self.inlines_base_case(function)
            && self.used_code(function).any(|(_, instr)| is_recursion(instr))
        {
            self.run_base_case();
            if self.state.is_none() {
                return;
            }
            self.begin_body(inputs);
            self.body_mut().pc = 0;
        }
        self.close_header(header, true);
    }

    /// In a base case that is being inlined, gives up a path that does not lead to it.
    pub(super) fn declines(&mut self) -> bool {
        let Site { function, pc } = self.site();
        let Some(BaseCase { length, .. }) = self.activation().base_case else { return false };
        if self.chance_of_return(function, pc, length - usize::from(pc > 0)) > 0.0 {
            return false;
        }
        let base = self.activation().base;
        self.state().slots.truncate(base);
        if let (Some(edge), Some(base_case)) = (self.suspend(), &mut self.activation().base_case) {
            base_case.declined.push(edge);
        }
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
