//! Expressions that give a value.

use super::{Generator, Kept};
use crate::syntax::{ExprId, ExprKind, Literal, Logic, Symbol};
use toyc_bytecode::{Args, CallSite, Callee, Constant, Instr, Operand, Reg, Span};

/// How many temporaries the items of a list may take before they are moved into it.
const CHUNK: usize = 64;

impl Generator<'_> {
    /// Evaluates `expr` to a constant, a variable's own register or a new temporary.
    pub(super) fn operand(&mut self, expr: ExprId) -> Operand {
        let expr = self.tree.unwrapped(expr);
        if let Some(constant) = self.constant_value(expr) {
            return self.constant(constant);
        }
        match self.register_of(expr) {
            Some(reg) => self.read_in_place(expr, reg),
            None => Operand::Reg(self.pushed(expr)),
        }
    }

    /// Evaluates `expr` to some register.
    pub(super) fn register(&mut self, expr: ExprId) -> Reg {
        let operand = self.operand(expr);
        self.in_register(operand, expr)
    }

    fn in_register(&mut self, operand: Operand, expr: ExprId) -> Reg {
        match operand {
            Operand::Reg(reg) => reg,
            constant => self.copied(constant, self.tree[expr].span),
        }
    }

    /// Evaluates `expr` to a new temporary.
    pub(super) fn pushed(&mut self, expr: ExprId) -> Reg {
        // Until the value arrives, its register can serve its parts, or as the link of a call.
        let dst = self.temporary();
        self.next_free -= 1;
        self.compute(expr, dst);
        self.keep(expr, dst);
        self.temporary()
    }

    pub(super) fn keep(&mut self, expr: ExprId, reg: Reg) {
        self.tables.kept[self.tree.unwrapped(expr)].get_or_insert(Kept::Temporary(reg));
    }

    /// Notes that the temporary of `expr` is about to be reused.
    fn forget(&mut self, expr: ExprId) {
        let kept = &mut self.tables.kept[self.tree.unwrapped(expr)];
        kept.take_if(|kept| matches!(kept, Kept::Temporary(_)));
    }

    pub(super) fn constant_value(&self, expr: ExprId) -> Option<Constant> {
        if let Some(value) = self.tables.integers[expr] {
            return Some(Constant::Int(value.into()));
        }
        Some(match &self.tree[self.tree.unwrapped(expr)].kind {
            ExprKind::Name(_) => return self.named_constant(self.tree.unwrapped(expr)),
            ExprKind::Literal(Literal::Nil) => Constant::Nil,
            ExprKind::Literal(Literal::Bool(value)) => Constant::Bool(*value),
            ExprKind::Literal(Literal::BigInt(value)) => Constant::Int(value.clone()),
            ExprKind::Literal(Literal::Float(value)) => Constant::Float(*value),
            ExprKind::Literal(Literal::Str(value)) => Constant::Str(value.clone()),
            ExprKind::Negate(operand) => match &self.tree[*operand].kind {
                ExprKind::Literal(Literal::BigInt(value)) => Constant::Int(-value),
                ExprKind::Literal(Literal::Float(value)) => Constant::Float(-value),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// Evaluates `expr` into `dst`, which only the last instruction on each path writes.
    pub(super) fn compute(&mut self, expr: ExprId, dst: Reg) {
        let (tree, next_free) = (self.tree, self.next_free);
        let expr = tree.unwrapped(expr);
        let span = tree[expr].span;
        if let Some(constant) = self.constant_value(expr) {
            let src = self.constant(constant);
            return self.copy(dst, src, span);
        }
        match &tree[expr].kind {
            ExprKind::Name(_) => self.load(expr, dst),
            ExprKind::Negate(_) | ExprKind::Not(_) => self.unary(expr, dst),
            ExprKind::Compare { .. } => self.comparison(expr, dst),
            ExprKind::Logic { .. } | ExprKind::Conditional { .. } => self.choice(expr, Some(dst)),
            ExprKind::Lambda(function) => self.closure(*function, dst, span),
            ExprKind::List(items) => self.list(items, dst, span),
            ExprKind::Map(entries) => self.map(entries, dst, span),
            ExprKind::Record(fields) => self.record(fields, dst, span),
            _ => self.chain(expr, Some(dst)),
        }
        self.next_free = next_free;
    }

    fn unary(&mut self, expr: ExprId, dst: Reg) {
        let node = &self.tree[expr];
        let (ExprKind::Negate(operand) | ExprKind::Not(operand)) = node.kind else { return };
        let src = self.register(operand);
        let is_not = matches!(node.kind, ExprKind::Not(_));
        let instr = if is_not { Instr::Not { dst, src } } else { Instr::Negate { dst, src } };
        self.asm.emit_checked(instr, node.span, [self.tree[operand].span]);
    }

    /// Evaluates `expr` into `dst`, or returns it from the function if there is none.
    pub(super) fn deliver(&mut self, expr: ExprId, dst: Option<Reg>) {
        let inner = self.tree.unwrapped(expr);
        match (dst, &self.tree[inner].kind) {
            (Some(dst), _) => self.compute(expr, dst),
            (None, ExprKind::Logic { .. } | ExprKind::Conditional { .. }) => {
                self.choice(inner, None)
            }
            (None, _) => self.scoped(|this| {
                let value = this.operand(expr);
                this.asm.emit(Instr::Return { value }, this.tree[expr].span);
            }),
        }
    }

    /// `and`, `or` and `if`: each branch delivers its own value.
    fn choice(&mut self, mut expr: ExprId, dst: Option<Reg>) {
        let (span, done) = (self.tree[expr].span, self.asm.label());
        while let ExprKind::Conditional { condition, yes, no } = self.tree[expr].kind {
            let otherwise = self.asm.label();
            self.jump_if(condition, false, otherwise);
            self.deliver(yes, dst);
            self.asm.jump(done, span);
            self.asm.bind(otherwise);
            expr = no;
        }
        if let ExprKind::Logic { op, left, right } = self.tree[expr].kind {
            let (decided, outcome) = (self.asm.label(), op == Logic::Or);
            self.jump_if(left, outcome, decided);
            self.deliver(right, dst);
            self.asm.jump(done, span);
            self.asm.bind(decided);
            let value = self.constant(Constant::Bool(outcome));
            let instr = dst.map_or(Instr::Return { value }, |dst| Instr::Move { dst, src: value });
            self.asm.emit(instr, span);
        } else {
            self.deliver(expr, dst);
        }
        self.asm.bind(done);
    }

    /// A run of operators, calls, indices and fields, each applied to the one before. It can be
    /// any length, so this is a loop. Without `dst`, `expr` is a call whose result is dropped.
    pub(super) fn chain(&mut self, expr: ExprId, dst: Option<Reg>) {
        let (tree, base) = (self.tree, self.next_free);
        let (mut first, mut later) = (expr, Vec::new());
        let subject = loop {
            let subject = tree[first].kind.subject().expect("only chains are left");
            if tree[subject].kind.subject().is_none() || self.tables.integers[subject].is_some() {
                break subject;
            }
            later.push(std::mem::replace(&mut first, subject));
        };
        let mut value = self.operand_or_callee(first, subject);
        for next in later.into_iter().rev() {
            let partial = Reg(base.min(usize::from(u16::MAX)) as u16);
            self.apply(first, value, Some(partial));
            self.keep(first, partial);
            self.next_free = base;
            (first, value) = (next, Some(Operand::Reg(self.temporary())));
        }
        self.apply(first, value, dst);
    }

    /// Evaluates the subject of `link`, unless `link` is a call that can name its callee.
    fn operand_or_callee(&mut self, link: ExprId, subject: ExprId) -> Option<Operand> {
        let is_direct = matches!(self.tree[link].kind, ExprKind::Call { .. })
            && matches!(
                self.named_constant(self.tree.unwrapped(subject)),
                Some(Constant::Function(_) | Constant::Builtin(_))
            );
        (!is_direct).then(|| self.operand(subject))
    }

    /// One link of a chain, whose subject has been evaluated.
    fn apply(&mut self, link: ExprId, subject: Option<Operand>, dst: Option<Reg>) {
        let (tree, span) = (self.tree, self.tree[link].span);
        let at = |expr: ExprId| tree[expr].span;
        match (&tree[link].kind, subject, dst) {
            (ExprKind::Call { callee, args }, ..) => self.call(link, *callee, subject, args, dst),
            (&ExprKind::Arith { op, left, right, .. }, Some(value), Some(dst)) => {
                let instr = Instr::Arith { op, dst, left: value, right: self.operand(right) };
                self.asm.emit_checked(instr, span, [at(left), at(right)]);
            }
            (kind, Some(value), Some(dst)) => self.access(kind, value, dst, span),
            _ => unreachable!("only a call can lack a subject or a destination"),
        }
    }

    fn access(&mut self, kind: &ExprKind, subject: Operand, dst: Reg, span: Span) {
        let tree = self.tree;
        let at = |expr: ExprId| tree[expr].span;
        let Some(from_expr) = kind.subject() else { return };
        let (container, whole) = (self.in_register(subject, from_expr), at(from_expr));
        match *kind {
            ExprKind::Index { index, .. } => {
                let instr = Instr::GetIndex { dst, container, index: self.operand(index) };
                self.asm.emit_checked(instr, span, [whole, at(index)]);
            }
            ExprKind::Slice { from, to, .. } => {
                let operands = [whole, from.map_or(span, at), to.map_or(span, at)];
                let [from, to] = [from, to].map(|bound| match bound {
                    Some(bound) => self.operand(bound),
                    None => self.constant(Constant::Unset),
                });
                self.asm.emit_checked(Instr::Slice { dst, container, from, to }, span, operands);
            }
            ExprKind::Field { field, .. } => {
                let field = self.tables.field(field, tree, self.program);
                self.asm.emit_checked(
                    Instr::GetField { dst, record: container, field },
                    span,
                    [whole],
                );
            }
            _ => unreachable!("calls and operators are not accesses"),
        }
    }

    fn call(
        &mut self,
        call: ExprId,
        callee: ExprId,
        value: Option<Operand>,
        args: &[ExprId],
        dst: Option<Reg>,
    ) {
        let (tree, span) = (self.tree, self.tree[call].span);
        let spread = args.iter().any(|&arg| matches!(tree[arg].kind, ExprKind::Spread(_)));
        let mut operands: Vec<Span> = value.iter().map(|_| tree[callee].span).collect();
        match args {
            [first, .., last] if spread => operands.push(tree[*first].span.to(tree[*last].span)),
            _ => operands.extend(args.iter().map(|&arg| tree[arg].span)),
        }
        let name = tree.unwrapped(callee);
        let callee = match (value, self.named_constant(name)) {
            (Some(value), _) => Callee::Value(self.in_register(value, callee)),
            (None, Some(Constant::Function(function))) => Callee::Direct(function),
            (None, Some(Constant::Builtin(builtin))) => {
                let base = self.next_free;
                let args = if spread {
                    [Operand::Reg(self.pushed_list(args, span))].into()
                } else {
                    args.iter().map(|&arg| self.operand(arg)).collect()
                };
                self.next_free = base;
                let dst = dst.unwrap_or_else(|| self.temporary());
                let instr = Instr::Builtin { dst, builtin, args, spread };
                return self.asm.emit_checked(instr, span, operands);
            }
            (None, _) => unreachable!("any other callee has been evaluated"),
        };
        let link = self.temporary();
        if spread {
            self.pushed_list(args, span);
        } else {
            for &arg in args {
                self.pushed(arg);
            }
        }
        let args = Args { link, count: if spread { 1 } else { args.len() as u16 }, spread };
        self.note_call(call, name);
        self.asm.emit_checked(Instr::Call { dst, callee, args }, span, operands);
    }

    fn note_call(&mut self, call: ExprId, callee: ExprId) {
        let function = self.names.function(callee);
        self.asm.call_site(CallSite {
            at: self.asm.pc(),
            blocker: self.positions.blocker(call),
            span: self.tree[call].span,
            name: self.tree.name(callee).map(|name| self.tree[name].into()),
            target: function.map(|def| self.tables.function(def)),
            is_self_call: function == Some(self.def),
            is_marked: self.positions.is_marked(call),
            node: call.as_u32(),
        });
    }

    fn pushed_list(&mut self, items: &[ExprId], span: Span) -> Reg {
        let list = self.temporary();
        self.next_free -= 1;
        self.scoped(|this| this.list(items, list, span));
        self.temporary()
    }

    fn list(&mut self, items: &[ExprId], dst: Reg, span: Span) {
        let base = self.next_free;
        let (first, mut rest) = self.chunk(items);
        if rest.is_empty() {
            return self.asm.emit(Instr::NewList { dst, items: first }, span);
        }
        self.next_free = base;
        let list = self.temporary();
        self.asm.emit(Instr::NewList { dst: list, items: first }, span);
        while let Some((&item, after)) = rest.split_first() {
            let (src, part) = if let ExprKind::Spread(spread) = self.tree[item].kind {
                rest = after;
                let src = self.register(spread);
                self.forget(spread);
                (src, self.tree[spread].span)
            } else {
                let items;
                (items, rest) = self.chunk(rest);
                let src = self.temporary();
                self.asm.emit(Instr::NewList { dst: src, items }, span);
                (src, span)
            };
            self.asm.emit_checked(Instr::Extend { list, src }, part, [span, part]);
            self.next_free = base + 1;
        }
        self.copy(dst, Operand::Reg(list), span);
    }

    /// Evaluates items up to a spread, or until they take too many registers.
    fn chunk<'i>(&mut self, items: &'i [ExprId]) -> (Box<[Operand]>, &'i [ExprId]) {
        let (limit, mut operands) = (self.next_free + CHUNK, Vec::new());
        for &item in items {
            if self.next_free >= limit || matches!(self.tree[item].kind, ExprKind::Spread(_)) {
                items[..operands.len()].iter().for_each(|&item| self.forget(item));
                break;
            }
            operands.push(self.operand(item));
        }
        let rest = &items[operands.len()..];
        (operands.into(), rest)
    }

    fn map(&mut self, entries: &[(ExprId, ExprId)], dst: Reg, span: Span) {
        let container = if entries.is_empty() { dst } else { self.temporary() };
        self.asm.emit(Instr::NewMap { dst: container }, span);
        for &(key, value) in entries {
            self.scoped(|this| {
                let (index, src) = (this.operand(key), this.operand(value));
                let operands = [span, this.tree[key].span, this.tree[value].span];
                this.asm.emit_checked(Instr::SetIndex { container, index, src }, span, operands);
            });
            self.forget(key);
            self.forget(value);
        }
        self.copy(dst, Operand::Reg(container), span);
    }

    fn record(&mut self, fields: &[(Symbol, ExprId)], dst: Reg, span: Span) {
        let values = fields.iter().map(|&(_, value)| self.operand(value)).collect();
        let shape =
            fields.iter().map(|&(name, _)| self.tables.field(name, self.tree, self.program));
        let shape = shape.collect();
        let shape = self.tables.shape(shape, self.program);
        self.asm.emit(Instr::NewRecord { dst, shape, values }, span);
    }
}
