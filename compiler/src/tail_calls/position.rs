//! The one definition of tail position.
//!
//! It is read from the syntax tree, because bytecode cannot tell `f(x)` before `break` from
//! `f(x)` at the end of a function, and tidying jumps must never change a program's frames.

use super::broken_promise;
use crate::error::{CompileError, MAX_ERRORS, excerpt};
use crate::pending::Renderer;
use crate::resolve::Binding;
use crate::syntax::{Block, DefId, DefinitionKind, ExprId, ExprKind, Literal, Stmt, StmtKind};
use rustc_hash::{FxHashMap, FxHashSet};
use toyc_bytecode::{Blocker, Span};

/// What stands between a place and the end of its function; `None` if nothing does.
type After = Option<Blocker>;

#[derive(Debug, Default)]
pub(crate) struct Positions {
    blockers: FxHashMap<ExprId, Blocker>,
    marked: FxHashSet<ExprId>,
}

impl Positions {
    pub fn blocker(&self, call: ExprId) -> After {
        self.blockers.get(&call).copied()
    }

    pub fn is_marked(&self, call: ExprId) -> bool {
        self.marked.contains(&call)
    }

    /// Places each call of `def`, and holds `tailrec` and `return continue` to their promises.
    pub fn find(&mut self, renderer: &Renderer, def: DefId, errors: &mut Vec<CompileError>) {
        let definition = &renderer.tree[def];
        let is_tailrec = matches!(definition.kind, DefinitionKind::Named { tailrec: true, .. });
        let mut finder = Finder {
            renderer,
            positions: self,
            errors,
            def,
            is_tailrec,
            calls_itself: false,
            inside_try: None,
            waiting: Vec::new(),
        };
        for param in &definition.params {
            let blocker = Blocker::Default { param: renderer.tree[param.name].span };
            param.default.into_iter().for_each(|default| finder.expr(default, Some(blocker)));
        }
        finder.block(&definition.body, None);
        if is_tailrec && !finder.calls_itself {
            let name = excerpt(renderer.tree.function_name(def));
            let title = format!("`{name}` is marked `tailrec`, but it never calls itself");
            errors.push(CompileError::new(title, definition.body.header, "").hint(
                "remove `tailrec`; to promise a tail call of another function, write \
                 `return continue f(x)`",
            ));
        }
    }
}

struct Finder<'a> {
    renderer: &'a Renderer<'a>,
    positions: &'a mut Positions,
    errors: &'a mut Vec<CompileError>,
    def: DefId,
    is_tailrec: bool,
    calls_itself: bool,
    /// The header of the innermost `try` whose body this is.
    inside_try: Option<Span>,
    waiting: Vec<(ExprId, After)>,
}

impl Finder<'_> {
    fn block(&mut self, block: &Block, mut after: After) {
        let tree = self.renderer.tree;
        // Backwards, so that each statement knows what follows it.
        for stmt in block.statements.iter().rev().map(|&stmt| &tree[stmt]) {
            self.statement(stmt, after);
            after = match stmt.kind {
                StmtKind::Function(_) => after,
                StmtKind::Return { value: None, .. } => None,
                StmtKind::Return { value: Some(value), .. }
                    if matches!(tree[value].kind, ExprKind::Literal(Literal::Nil)) =>
                {
                    Some(Blocker::ReturnsNil { statement: stmt.span })
                }
                _ => Some(Blocker::MoreStatements { next: stmt.head() }),
            };
        }
    }

    fn statement(&mut self, stmt: &Stmt, after: After) {
        let tree = self.renderer.tree;
        let operand = Some(Blocker::Operand { of: stmt.span });
        let test = |condition: ExprId| Some(Blocker::Condition { of: tree[condition].span });
        match &stmt.kind {
            StmtKind::Expr(call) => self.expr(*call, after),
            StmtKind::Return { value: Some(value), marked } => {
                self.expr(*value, None);
                if *marked {
                    self.check_marked(tree.unwrapped(*value), stmt.span);
                }
            }
            StmtKind::Assign { targets, values, .. } => {
                for (&target, &value) in targets.iter().zip(values) {
                    self.expr(value, Some(Blocker::Stored { target: tree[target].span }));
                    self.expr(target, operand);
                }
            }
            StmtKind::Raise(value) => {
                self.expr(*value, Some(Blocker::Raised { statement: stmt.span }))
            }
            StmtKind::If { arms, otherwise } => {
                arms.iter().for_each(|arm| self.expr(arm.condition, test(arm.condition)));
                let bodies = arms.iter().map(|arm| &arm.body).chain(otherwise);
                bodies.for_each(|body| self.block(body, after));
            }
            StmtKind::While { condition, body } | StmtKind::Repeat { body, condition } => {
                self.expr(*condition, test(*condition));
                self.block(body, Some(Blocker::LoopContinues { header: body.header }));
            }
            StmtKind::For { body, .. } | StmtKind::ForEach { body, .. } => {
                let header = body.header;
                stmt.kind
                    .for_each_expr(|expr| self.expr(expr, Some(Blocker::LoopRange { header })));
                self.block(body, Some(Blocker::LoopContinues { header }));
            }
            StmtKind::Try { body, handler, .. } => {
                let outer = self.inside_try.replace(body.header);
                self.block(body, None);
                self.inside_try = outer;
                self.block(handler, after);
            }
            kind => kind.for_each_expr(|expr| self.expr(expr, operand)),
        }
    }

    fn expr(&mut self, root: ExprId, after: After) {
        let tree = self.renderer.tree;
        self.waiting.push((root, after));
        while let Some((expr, after)) = self.waiting.pop() {
            let (kind, of) = (&tree[expr].kind, tree[expr].span);
            if let ExprKind::Call { callee, .. } = *kind {
                self.call(expr, callee, after);
            }
            kind.for_each_part(|part| {
                let after = match *kind {
                    ExprKind::Paren(_) | ExprKind::Spread(_) => after,
                    ExprKind::Logic { right, .. } if part == right => after,
                    ExprKind::Conditional { condition, .. } if part != condition => after,
                    ExprKind::Conditional { .. } => {
                        Some(Blocker::Condition { of: tree[part].span })
                    }
                    ExprKind::Call { callee, .. } if part != callee => {
                        Some(Blocker::Argument { callee: tree[callee].span })
                    }
                    ExprKind::List(_) | ExprKind::Map(_) | ExprKind::Record(_) => {
                        Some(Blocker::Element { of })
                    }
                    _ => Some(Blocker::Operand { of }),
                };
                self.waiting.push((part, after));
            });
        }
    }

    fn call(&mut self, call: ExprId, callee: ExprId, after: After) {
        let Renderer { tree, names, .. } = *self.renderer;
        let blocker = if tree[self.def].is_function() {
            after.or(self.inside_try.map(|handler| Blocker::InsideTry { handler }))
        } else {
            Some(Blocker::TopLevel)
        };
        self.positions.blockers.extend(blocker.map(|blocker| (call, blocker)));
        if self.is_tailrec && names.function(tree.unwrapped(callee)) == Some(self.def) {
            self.calls_itself = true;
            self.promise(call, tree[self.def].body.header);
        }
    }

    fn promise(&mut self, call: ExprId, promise: Span) {
        self.positions.marked.insert(call);
        if let Some(blocker) =
            self.positions.blocker(call).filter(|_| self.errors.len() < MAX_ERRORS)
        {
            self.errors.push(broken_promise(self.renderer, call, blocker, promise));
        }
    }

    fn check_marked(&mut self, value: ExprId, statement: Span) {
        let Renderer { tree, names, .. } = *self.renderer;
        let label = match tree[value].kind {
            ExprKind::Call { callee, .. } => match names.bindings[tree.unwrapped(callee)] {
                Binding::Builtin(_) => "a built-in has no frame, so it replaces none",
                _ => return self.promise(value, statement),
            },
            _ => "this is not just a call",
        };
        let title = "`return continue` must be followed by a tail call";
        let error = CompileError::new(title, tree[value].span, label);
        self.errors.push(error.hint("write a plain `return`, or make the call the whole value"));
    }
}
