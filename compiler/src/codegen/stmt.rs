//! Statements. A loop is entered only at its first instruction, and only there do backward
//! jumps go.

use super::{Generator, Loop};
use crate::syntax::{Arm, Block, ExprId, ForRange, Stmt, StmtKind};
use toyc_bytecode::{Constant, Instr, Label, Operand, Span};

impl Generator<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        for &stmt in &block.statements {
            self.asm.mark_statement(true);
            let next_free = self.next_free;
            self.statement(&self.tree[stmt]);
            self.next_free = next_free;
            self.asm.mark_statement(false);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        let span = stmt.span;
        match stmt.kind {
            StmtKind::Expr(call) => self.chain(self.tree.unwrapped(call), None),
            StmtKind::Assign { ref targets, ref values, .. } => self.assign(targets, values),
            StmtKind::Update { target, op, value, .. } => self.update(target, op, value, span),
            StmtKind::Return { value: Some(value), .. } => self.deliver(value, None),
            StmtKind::Return { value: None, .. } => self.asm.emit(Instr::ReturnNothing, span),
            StmtKind::Break => self.asm.jump(self.innermost_loop().exit, span),
            StmtKind::Continue => self.asm.jump(self.innermost_loop().next, span),
            StmtKind::Raise(expr) => {
                let value = self.operand(expr);
                self.asm.emit_checked(Instr::Raise { value }, span, [self.tree[expr].span]);
            }
            StmtKind::Debugger => self.asm.emit(Instr::Debugger, span),
            StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::Function(_) => {}
            StmtKind::If { ref arms, ref otherwise } => self.branches(arms, otherwise.as_ref()),
            StmtKind::While { condition, ref body } => {
                let (top, exit) = (self.here(), self.asm.label());
                self.jump_if(condition, false, exit);
                self.loop_body(body, exit);
                self.asm.jump(top, body.header);
                self.asm.bind(exit);
            }
            StmtKind::Repeat { ref body, condition } => {
                let (top, exit) = (self.here(), self.asm.label());
                self.loop_body(body, exit);
                self.asm.mark_statement(true);
                self.jump_if(condition, false, top);
                self.asm.bind(exit);
            }
            StmtKind::For { counter, range, ref body } => self.count(counter, range, body, span),
            StmtKind::ForEach { item, items, ref body } => self.each(item, items, body),
            StmtKind::Try { ref body, name, ref handler } => self.guarded(body, name, handler),
        }
    }

    fn innermost_loop(&self) -> Loop {
        *self.loops.last().expect("the parser refuses `break` outside a loop")
    }

    fn here(&mut self) -> Label {
        let label = self.asm.label();
        self.asm.bind(label);
        label
    }

    fn branches(&mut self, arms: &[Arm], otherwise: Option<&Block>) {
        let done = self.asm.label();
        for arm in arms {
            let next = self.asm.label();
            self.asm.mark_statement(true);
            self.jump_if(arm.condition, false, next);
            self.block(&arm.body);
            let last = arm.body.statements.last().map_or(arm.body.header, |&s| self.tree[s].span);
            self.asm.jump(done, Span { start: last.end, ..last });
            self.asm.bind(next);
        }
        otherwise.into_iter().for_each(|block| self.block(block));
        self.asm.bind(done);
    }

    /// A loop's body. `continue` goes to whatever is emitted next.
    fn loop_body(&mut self, body: &Block, exit: Label) {
        let next = self.asm.label();
        self.loops.push(Loop { exit, next });
        self.block(body);
        self.loops.pop();
        self.asm.bind(next);
    }

    fn count(&mut self, variable: ExprId, range: ForRange, body: &Block, whole: Span) {
        let (tree, header, direction) = (self.tree, body.header, range.direction);
        let first = self.operand(range.first);
        let limit = self.invariant(range.limit, whole);
        let step = match range.step {
            Some(step) => self.invariant(step, whole),
            None => self.constant(Constant::Int(1.into())),
        };
        let spans = [Some(range.first), Some(range.limit), range.step];
        let spans = spans.map(|expr| expr.map_or(header, |expr| tree[expr].span));
        let exit = self.asm.label();
        self.asm.emit_checked(
            Instr::ForStart { first, limit, step, direction, exit },
            header,
            spans,
        );
        let inside = Span { start: header.end, ..whole };
        let own = self.register_of(variable).filter(|_| !self.is_assigned(variable, inside));
        let counter = own.unwrap_or_else(|| self.temporary());
        self.asm.emit(Instr::Move { dst: counter, src: first }, header);
        let top = self.here();
        self.store(variable, Operand::Reg(counter));
        self.loop_body(body, exit);
        self.asm.mark_statement(true);
        self.asm.emit(Instr::ForNext { counter, limit, step, direction, body: top }, header);
        self.asm.bind(exit);
    }

    /// Evaluates `expr` to an operand that the code in `span` cannot change.
    fn invariant(&mut self, expr: ExprId, span: Span) -> Operand {
        if self.is_assigned(self.tree.unwrapped(expr), span) {
            Operand::Reg(self.pushed(expr))
        } else {
            self.operand(expr)
        }
    }

    fn is_assigned(&self, expr: ExprId, within: Span) -> bool {
        self.names.variable(expr).is_some_and(|id| self.names.assigns_within(id, within))
    }

    fn each(&mut self, item: ExprId, source: ExprId, body: &Block) {
        let (span, header, base) = (self.tree[source].span, body.header, self.next_free);
        let src = self.register(source);
        self.next_free = base;
        let items = self.temporary();
        self.asm.emit_checked(Instr::EachStart { dst: items, src }, span, [span]);
        let zero = self.constant(Constant::Int(0.into()));
        let index = self.copied(zero, header);
        let (top, exit) = (self.here(), self.asm.label());
        self.asm.mark_statement(true);
        self.store_with(item, |this, dst| {
            this.asm.emit(Instr::EachNext { dst, items, index, exit }, header);
        });
        self.loop_body(body, exit);
        self.asm.jump(top, header);
        self.asm.bind(exit);
    }

    fn guarded(&mut self, body: &Block, name: Option<ExprId>, handler: &Block) {
        let (start, done) = (self.asm.pc(), self.asm.label());
        self.open_tries += 1;
        self.block(body);
        self.open_tries -= 1;
        let end = self.asm.pc();
        self.asm.jump(done, handler.header);
        match name {
            Some(name) => self.store_with(name, |this, dst| this.asm.handler(start, end, dst)),
            None => self.scoped(|this| {
                let ignored = this.temporary();
                this.asm.handler(start, end, ignored);
            }),
        }
        self.block(handler);
        self.asm.bind(done);
    }
}
