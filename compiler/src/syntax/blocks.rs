//! Nests the parsed clauses into statements, and refuses those that cannot stand where they do.

use super::builder::Says;
use super::clause::{Clause, Role};
use super::layout::Step;
use super::token::BlockKind;
use super::tree::*;
use crate::CompileError;
use toyc_bytecode::Span;

/// The top level that `steps` make of `clauses`, which all parsed.
pub fn nest<'c>(
    tree: &mut Tree,
    steps: &[Step],
    mut clauses: impl Iterator<Item = (Says, &'c Clause)>,
) -> Result<Block, Vec<CompileError>> {
    let (top_level, open, errors) = Default::default();
    let mut nester = Nester { tree, top_level, open, errors };
    for &step in steps {
        nester.step(step, if step == Step::Close(None) { None } else { clauses.next() });
    }
    if nester.errors.is_empty() { Ok(nester.top_level) } else { Err(nester.errors) }
}

/// A block statement whose end has not come yet.
struct Open {
    kind: BlockKind,
    /// What each header said, and the body under it.
    branches: Vec<(Says, Block)>,
    span: Span,
    in_function: bool,
    in_loop: bool,
}

struct Nester<'a> {
    tree: &'a mut Tree,
    top_level: Block,
    open: Vec<Open>,
    errors: Vec<CompileError>,
}

impl Nester<'_> {
    fn step(&mut self, step: Step, clause: Option<(Says, &Clause)>) {
        let Some((says, &Clause { role, span, .. })) = clause else {
            return self.close(Says::Keyword, None);
        };
        let body = Block { header: span, statements: Vec::new() };
        match (step, role, says) {
            (_, _, Says::Statement(kind)) => self.add(Stmt { kind, span, end: None }),
            (_, Role::Header(kind), says) => {
                let (in_function, in_loop) = match kind {
                    BlockKind::Function => (true, false),
                    BlockKind::If | BlockKind::Try => self.context(),
                    _ => (self.context().0, true),
                };
                let branches = vec![(says, body)];
                self.open.push(Open { kind, branches, span, in_function, in_loop });
            }
            (Step::Branch(_), _, says) => {
                let open = self.open.last_mut().expect("the layout pass found its block");
                open.branches.push((says, body));
                open.span = open.span.to(span);
            }
            (_, _, says) => self.close(says, Some(span)),
        }
    }

    /// Whether the next statement is in a function, and whether it is in a loop.
    fn context(&self) -> (bool, bool) {
        self.open.last().map_or((false, false), |open| (open.in_function, open.in_loop))
    }

    fn close(&mut self, closer: Says, end: Option<Span>) {
        let open = self.open.pop().expect("the layout pass found its block");
        let span = open.span.to(end.unwrap_or(open.span));
        let mut branches = open.branches.into_iter();
        let (header, body) = branches.next().expect("a block starts with a header");
        let kind = match (open.kind, header, closer) {
            (_, Says::Function { name, tailrec, params }, _) => {
                let kind = DefinitionKind::Named { name, tailrec };
                StmtKind::Function(self.tree.definitions.push(Definition {
                    kind,
                    params,
                    body,
                    span,
                }))
            }
            (_, Says::For { counter, range }, _) => StmtKind::For { counter, range, body },
            (_, Says::ForEach { item, items }, _) => StmtKind::ForEach { item, items, body },
            (BlockKind::While, Says::Value(condition), _) => StmtKind::While { condition, body },
            (_, _, Says::Value(condition)) => StmtKind::Repeat { body, condition },
            (_, Says::Value(condition), _) => {
                let (mut arms, mut otherwise) = (vec![Arm { condition, body }], None);
                for (header, body) in branches {
                    match header {
                        Says::Value(condition) => arms.push(Arm { condition, body }),
                        _ => otherwise = Some(body),
                    }
                }
                StmtKind::If { arms, otherwise }
            }
            _ => match branches.next() {
                Some((Says::Catch(name), handler)) => StmtKind::Try { body, name, handler },
                _ => unreachable!("the layout pass gives every `try` a `catch`"),
            },
        };
        self.add(Stmt { kind, span, end });
    }

    fn add(&mut self, stmt: Stmt) {
        self.errors.extend(self.misplaced(&stmt));
        let span = stmt.span;
        let stmt = self.tree.stmts.push(stmt);
        let Some(open) = self.open.last_mut() else { return self.top_level.statements.push(stmt) };
        open.span = open.span.to(span);
        open.branches.last_mut().into_iter().for_each(|(_, body)| body.statements.push(stmt));
    }

    /// The error for a statement that cannot stand where it does.
    fn misplaced(&self, stmt: &Stmt) -> Option<CompileError> {
        let (in_function, in_loop) = self.context();
        let open = self.open.last();
        let body = open.and_then(|open| open.branches.last()).map_or(&self.top_level, |(_, b)| b);
        let error = match stmt.kind {
            StmtKind::Function(def) => {
                open.filter(|open| open.kind != BlockKind::Function)?;
                let title = "a function cannot be defined inside this block";
                CompileError::new(title, self.tree[def].body.header, "")
                    .label(body.header, "it is inside this")
                    .hint("move it out of the block, or assign a lambda: `f <= x => x + 1`")
            }
            StmtKind::Return { .. } if !in_function => {
                CompileError::new("this `return` is outside any function", stmt.span, "").hint(
                    "check the indentation and the `end`s above it;\nto show a value, use `print`",
                )
            }
            StmtKind::Break | StmtKind::Continue if !in_loop => {
                let word = if matches!(stmt.kind, StmtKind::Break) { "break" } else { "continue" };
                CompileError::new(format!("this `{word}` is outside any loop"), stmt.span, "")
                    .hint("check the indentation; to leave a function, use `return`")
            }
            _ => {
                let earlier = body.statements.iter().rev().map(|&stmt| &self.tree[stmt]);
                let before =
                    { earlier }.find(|stmt| !matches!(stmt.kind, StmtKind::Function(_)))?;
                let word = match before.kind {
                    StmtKind::Return { .. } if in_function => "return",
                    StmtKind::Raise(_) => "raise",
                    StmtKind::Break if in_loop => "break",
                    StmtKind::Continue if in_loop => "continue",
                    _ => return None,
                };
                CompileError::new(
                    format!("this can never run: it follows a `{word}`"),
                    stmt.head(),
                    "",
                )
                .label(before.span, "the body is left here")
                .hint("an `end` or an indent is probably missing above; if not, remove it")
            }
        };
        Some(error)
    }
}
