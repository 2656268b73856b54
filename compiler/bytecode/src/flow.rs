//! Which registers matter at each instruction.
//!
//! The verifier uses this to prove that no register is read before it is written. The collector
//! uses it to find a frame's roots, which is why no call has to clear its registers.

use crate::{Function, Instr, Reg, RegSet};
use std::collections::BTreeSet;

/// The data flow of one function whose registers and labels are in range.
#[derive(Debug)]
pub struct Flow {
    /// The registers written on every path to each instruction; `None` where no path leads.
    written: Vec<Option<RegSet>>,
    /// The registers that some path from each instruction reads before writing.
    live: Vec<RegSet>,
    variables: RegSet,
}

impl Flow {
    pub fn of(function: &Function) -> Flow {
        let mut variables = RegSet::new(function.registers);
        let named = function.variables.iter().map(|variable| variable.reg);
        named.chain(function.closure()).for_each(|reg| variables.insert(reg));
        Flow { written: written(function), live: live(function), variables }
    }

    pub fn live(&self, pc: usize) -> &RegSet {
        &self.live[pc]
    }

    /// The registers that a frame holds on to just before `pc`: those that it will read, and
    /// the variables that it has assigned, which a frame keeps for as long as it lives.
    pub fn held(&self, pc: usize) -> RegSet {
        let mut held = self.live[pc].clone();
        if let Some(written) = &self.written[pc] {
            held.union(&self.variables);
            held.intersect(written);
        }
        held
    }

    /// Whether `reg` is among [`Flow::held`].
    pub fn holds(&self, pc: usize, reg: Reg) -> bool {
        self.written[pc].as_ref().is_some_and(|written| written.contains(reg))
            && (self.live[pc].contains(reg) || self.variables.contains(reg))
    }
}

/// The index of the innermost handler around each instruction.
fn handlers(function: &Function) -> Vec<Option<usize>> {
    let mut around = vec![None; function.code.len()];
    for (index, handler) in function.handlers.iter().enumerate().rev() {
        around[handler.start.pc()..handler.end.pc()].fill(Some(index));
    }
    around
}

pub(crate) fn written(function: &Function) -> Vec<Option<RegSet>> {
    let handlers = handlers(function);
    let mut on_entry = RegSet::new(function.registers);
    (0..function.inputs()).for_each(|index| on_entry.insert(Reg(index as u16)));
    let mut before = vec![None; function.code.len()];
    before[0] = Some(on_entry);
    let mut pending = BTreeSet::from([0]);
    while let Some(pc) = pending.pop_first() {
        let instr = &function.code[pc];
        let Some(mut state) = before[pc].clone() else { continue };
        if let Instr::Call { args, .. } | Instr::TailCall { args, .. } = instr {
            state.truncate(args.link);
        }
        let mut flow_to = |next: usize, mut state: RegSet, dst: Option<Reg>| {
            dst.into_iter().for_each(|dst| state.insert(dst));
            let changed = match &mut before[next] {
                Some(known) => known.intersect(&state),
                unvisited => unvisited.replace(state).is_none(),
            };
            if changed {
                pending.insert(next);
            }
        };
        if let Some(handler) = handlers[pc].map(|index| &function.handlers[index]) {
            flow_to(handler.target.pc(), state.clone(), Some(handler.dst));
        }
        if let Some(target) = instr.target() {
            flow_to(target.pc(), state.clone(), None);
        }
        if instr.falls_through() {
            flow_to(pc + 1, state, instr.dst());
        }
    }
    before
}

fn live(function: &Function) -> Vec<RegSet> {
    let handlers = handlers(function);
    let mut before = vec![RegSet::new(function.registers); function.code.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (pc, instr) in function.code.iter().enumerate().rev() {
            let mut state = RegSet::new(function.registers);
            if instr.falls_through() {
                state.union(&before[pc + 1]);
                instr.dst().into_iter().for_each(|dst| state.remove(dst));
            }
            if let Some(target) = instr.target() {
                state.union(&before[target.pc()]);
            }
            if let Some(handler) = handlers[pc].map(|index| &function.handlers[index]) {
                let mut caught = before[handler.target.pc()].clone();
                caught.remove(handler.dst);
                state.union(&caught);
            }
            instr.for_each_read(|reg| state.insert(reg));
            changed |= before[pc].union(&state);
        }
    }
    before
}
