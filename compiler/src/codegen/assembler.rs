//! Collects a function's instructions, then tidies its jumps and drops what cannot run.

use toyc_bytecode::{CallSite, Function, Handler, Instr, Label, Origin, Reg, Span};

/// Until [`Assembler::finish`], a label is an index into `labels` and not yet an instruction.
#[derive(Default)]
pub(super) struct Assembler {
    code: Vec<Instr>,
    origins: Vec<Origin>,
    labels: Vec<Label>,
    handlers: Vec<Handler>,
    calls: Vec<CallSite>,
    starts_statement: bool,
}

impl Assembler {
    /// Emits an instruction that cannot fail because of an operand.
    pub fn emit(&mut self, instr: Instr, span: Span) {
        self.emit_checked(instr, span, []);
    }

    /// Emits an instruction with the source of each of its operands.
    pub fn emit_checked(&mut self, instr: Instr, span: Span, operands: impl Into<Box<[Span]>>) {
        let starts_statement = std::mem::take(&mut self.starts_statement);
        self.code.push(instr);
        self.origins.push(Origin { span, operands: operands.into(), starts_statement });
    }

    pub fn jump(&mut self, target: Label, span: Span) {
        self.emit(Instr::Jump { target }, span);
    }

    /// Says whether the next instruction is the first of a statement.
    pub fn mark_statement(&mut self, starts: bool) {
        self.starts_statement = starts;
    }

    /// The number of the next instruction.
    pub fn pc(&self) -> Label {
        Label::at(self.code.len())
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(self.pc());
        Label::at(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.pc()] = self.pc();
    }

    /// Sends errors in `start..end` to the next instruction.
    pub fn handler(&mut self, start: Label, end: Label, dst: Reg) {
        self.handlers.push(Handler { start, end, target: self.pc(), dst });
    }

    pub fn call_site(&mut self, site: CallSite) {
        self.calls.push(site);
    }

    /// The code and the tables that index it. The last instruction must not fall through.
    pub fn finish(mut self) -> Function {
        for target in self.code.iter_mut().filter_map(Instr::target_mut) {
            *target = self.labels[target.pc()];
        }
        self.thread_jumps();
        let mut keep = self.reachable();
        self.drop_needless_jumps(&mut keep);
        let mut kept = 0;
        let renumbered = keep.iter().chain([&false]).map(|&keep| {
            kept += usize::from(keep);
            Label::at(kept - usize::from(keep))
        });
        let renumbered: Vec<Label> = renumbered.collect();
        let renumber = |label: &mut Label| *label = renumbered[label.pc()];
        let Assembler { mut code, mut origins, mut handlers, mut calls, .. } = self;
        retain(&mut code, &keep);
        retain(&mut origins, &keep);
        code.iter_mut().filter_map(Instr::target_mut).for_each(renumber);
        calls.retain(|call| keep[call.at.pc()]);
        calls.iter_mut().for_each(|call| renumber(&mut call.at));
        for Handler { start, end, target, .. } in &mut handlers {
            [start, end, target].into_iter().for_each(renumber);
        }
        handlers.retain(|handler| handler.start < handler.end);
        Function { code, origins, handlers, calls, ..Function::default() }
    }

    /// Sends a jump straight to where a chain of forward jumps ends. A loop keeps its one
    /// backward jump.
    fn thread_jumps(&mut self) {
        for pc in (0..self.code.len()).rev() {
            let (Instr::Jump { target }
            | Instr::JumpIf { target, .. }
            | Instr::JumpCompare { target, .. }) = self.code[pc]
            else {
                continue;
            };
            let is_jump = matches!(self.code[pc], Instr::Jump { .. });
            match self.code[target.pc()] {
                Instr::Jump { target: next } if pc < target.pc() && target < next => {
                    self.code[pc].target_mut().into_iter().for_each(|target| *target = next);
                }
                ref exit @ (Instr::Return { .. } | Instr::ReturnNothing)
                    if is_jump && !self.origins[target.pc()].starts_statement =>
                {
                    self.code[pc] = exit.clone();
                }
                _ => {}
            }
        }
    }

    fn reachable(&self) -> Vec<bool> {
        let mut reached = vec![false; self.code.len()];
        let mut waiting = Vec::new();
        let mut explore = |from: usize, reached: &mut [bool]| {
            waiting.push(from);
            while let Some(pc) = waiting.pop() {
                if !std::mem::replace(&mut reached[pc], true) {
                    waiting.extend(self.code[pc].target().map(Label::pc));
                    waiting.extend(self.code[pc].falls_through().then_some(pc + 1));
                }
            }
        };
        explore(0, &mut reached);
        for handler in &self.handlers {
            if reached[handler.start.pc()..handler.end.pc()].contains(&true) {
                explore(handler.target.pc(), &mut reached);
            }
        }
        reached
    }

    /// Drops each jump to the next instruction, and turns a test that skips a jump around.
    fn drop_needless_jumps(&mut self, keep: &mut [bool]) {
        let mut is_target = vec![false; self.code.len()];
        let jumps = self.code.iter().filter_map(Instr::target);
        let caught = self.handlers.iter().map(|handler| handler.target);
        jumps.chain(caught).for_each(|target| is_target[target.pc()] = true);
        let mut next_kept = self.code.len();
        for pc in (0..self.code.len()).rev() {
            if let Instr::Jump { target: away } = self.code[pc]
                && keep[pc]
                && away.pc() > pc
            {
                let lands_next = |label: Label| (pc + 1..=next_kept).contains(&label.pc());
                if lands_next(away) {
                    keep[pc] = false;
                } else if let [
                    ..,
                    Instr::JumpIf { is, target, .. } | Instr::JumpCompare { is, target, .. },
                ] = &mut self.code[..pc]
                    && lands_next(*target)
                    && !is_target[pc]
                {
                    (*is, *target, keep[pc]) = (!*is, away, false);
                }
            }
            if keep[pc] {
                next_kept = pc;
            }
        }
    }
}

fn retain<T>(items: &mut Vec<T>, keep: &[bool]) {
    let mut keep = keep.iter();
    items.retain(|_| keep.next() == Some(&true));
}
