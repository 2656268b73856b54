//! What can be told about a function from its bytecode alone.

use std::collections::BTreeMap;
use toyc_bytecode::{Flow, Function, Instr, RegSet};

pub struct Facts {
    flow: Flow,
    /// By header, so an outer loop comes before those inside it.
    pub loops: Vec<Loop>,
    /// The innermost loop around each instruction.
    innermost: Vec<Option<usize>>,
    /// Whether every way out of the function gives `nil`.
    pub gives_nil: bool,
    /// Whether the mode has left a call in tail position as a `Call`. Such a frame must keep its
    /// variables alive, because that cost is what `--no-tco` is there to show.
    pub keeps_variables: bool,
}

pub struct Loop {
    pub header: usize,
    pub end: usize,
    pub parent: Option<usize>,
    pub has_children: bool,
    pub makes_calls: bool,
    pub assigned: RegSet,
}

pub fn is_call(instr: &Instr) -> bool {
    matches!(instr, Instr::Call { .. } | Instr::TailCall { .. })
}

/// Each loop's header, and one past its last backward jump.
pub fn loop_bounds(function: &Function) -> BTreeMap<usize, usize> {
    let jumps = function
        .code
        .iter()
        .enumerate()
        .filter_map(|(pc, instr)| Some((instr.target()?.pc(), pc + 1)));
    jumps.filter(|&(target, after)| target < after).collect()
}

/// Where native code can be entered: each loop's header, and the function's start.
pub fn entry_points(function: &Function) -> impl Iterator<Item = usize> {
    loop_bounds(function).into_keys().chain([0])
}

impl Facts {
    pub fn of(function: &Function) -> Facts {
        let mut loops: Vec<Loop> = Vec::new();
        let mut innermost = vec![None; function.code.len()];
        let mut bounds: Vec<(usize, usize)> = loop_bounds(function).into_iter().collect();
        // A loop takes in any that starts inside it, so that they nest.
        for index in (0..bounds.len()).rev() {
            let mut next = index + 1;
            while next < bounds.len() && bounds[next].0 < bounds[index].1 {
                bounds[index].1 = bounds[index].1.max(bounds[next].1);
                next += 1;
            }
        }
        for (header, end) in bounds {
            let mut assigned = RegSet::new(function.registers);
            let caught =
                function.handlers.iter().filter(|it| (header..end).contains(&it.target.pc()));
            let written = function.code[header..end].iter().flat_map(Instr::writes);
            written.chain(caught.map(|handler| handler.dst)).for_each(|reg| assigned.insert(reg));
            let parent: Option<usize> = innermost[header];
            parent.into_iter().for_each(|parent| loops[parent].has_children = true);
            innermost[header..end].fill(Some(loops.len()));
            let makes_calls = function.code[header..end].iter().any(is_call);
            loops.push(Loop { header, end, parent, has_children: false, makes_calls, assigned });
        }
        let gives_value = |instr: &Instr| {
            matches!(instr, Instr::Return { .. } | Instr::TailCall { discard: false, .. })
        };
        let is_kept = |pc: usize| matches!(function.code.get(pc), Some(Instr::Call { .. }));
        Facts {
            flow: Flow::of(function),
            loops,
            innermost,
            gives_nil: !function.code.iter().any(gives_value),
            keeps_variables: function
                .calls
                .iter()
                .any(|call| call.blocker.is_none() && is_kept(call.at.pc())),
        }
    }

    pub fn live(&self, pc: usize) -> &RegSet {
        self.flow.live(pc)
    }

    /// The registers that native code does not let go of at `pc`.
    pub fn kept(&self, pc: usize) -> RegSet {
        if self.keeps_variables { self.flow.held(pc) } else { self.live(pc).clone() }
    }

    /// The registers that a frame needs while it waits for the call at `pc`.
    pub fn kept_during(&self, function: &Function, pc: usize) -> RegSet {
        let mut kept = self.kept(pc + 1);
        function.code[pc].dst().into_iter().for_each(|dst| kept.remove(dst));
        if let Some(handler) = function.handler_at(pc) {
            let mut caught = self.live(handler.target.pc()).clone();
            caught.remove(handler.dst);
            kept.union(&caught);
        }
        kept
    }

    /// The loop around `pc` that lies directly inside `scope`.
    pub fn loop_inside(&self, scope: Option<usize>, pc: usize) -> Option<usize> {
        std::iter::successors(self.innermost[pc], |&index| self.loops[index].parent)
            .take_while(|&index| Some(index) != scope)
            .last()
    }

    pub fn is_header(&self, pc: usize) -> bool {
        self.innermost[pc].is_some_and(|index| self.loops[index].header == pc)
    }

    pub fn innermost_loop(&self, pc: usize) -> Option<usize> {
        self.innermost[pc]
    }

    pub fn is_in_loop(&self, pc: usize) -> bool {
        self.innermost[pc].is_some()
    }
}
