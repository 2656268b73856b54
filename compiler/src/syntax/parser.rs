//! Parses a source: runs the earlier steps, and assembles their clauses into statements.

use super::builder::{self, Builder};
use super::clause::{self, Clause, Role};
use super::habits;
use super::layout::{self, ClauseLine, Step};
use super::lexer::{Brackets, Lexed, lex};
use super::slashes::{self, Slashes};
use super::token::{BlockKind, Kind};
use super::tree::*;
use crate::error::{CompileError, MAX_ERRORS};
use builder::Parsed as Says;
use toyc_bytecode::{SourceId, Span};

/// Spans are 32-bit offsets.
const MAX_SOURCE_BYTES: usize = 1 << 30;

/// What a source has to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    File,
    /// Like a file, but it may end in an expression, which it then returns.
    Entry,
    Expression,
}

#[derive(Debug)]
pub struct Parsed {
    pub root: DefId,
    /// The comments that are divisions if the names in them turn out to be defined.
    pub slashes: Vec<Slashes>,
}

type Errors = Vec<CompileError>;

pub fn parse(tree: &mut Tree, text: &str, source: SourceId, form: Form) -> Result<Parsed, Errors> {
    let start = Span { source, start: 0, end: 0 };
    if text.len() > MAX_SOURCE_BYTES {
        return Err(vec![CompileError::new(
            "this program is too large",
            start,
            "the limit is 1 GiB",
        )]);
    }
    let whole = Span { end: text.len() as u32, ..start };
    let mut lexed = lex(text, whole);
    if let Some(error) = habits::line_numbers(text, &lexed) {
        return Err(vec![error]);
    }
    if lexed.brackets != Brackets::Balanced {
        return Err(lexed.errors);
    }
    let slashes = slashes::find(text, &lexed, form);
    let mut builder = Builder::new(tree, text, source);
    let (kind, body) = match form {
        Form::Expression => (DefinitionKind::Expression, expression(&mut builder, &lexed, whole)),
        Form::Entry if is_conditional_value(text, &lexed, whole) => {
            (DefinitionKind::TopLevel, expression(&mut builder, &lexed, whole))
        }
        _ => (DefinitionKind::TopLevel, statements(&mut builder, &mut lexed, form)),
    };
    let body = body.map_err(|errors| slashes::blame(errors, &slashes, tree))?;
    let body = Block { header: start, ..body };
    let root = tree.definitions.push(Definition { kind, params: Vec::new(), body, span: whole });
    Ok(Parsed { root, slashes })
}

/// Whether `text` stops inside a bracket or a block.
pub fn is_incomplete(text: &str) -> bool {
    let mut lexed = lex(text, Span { end: text.len() as u32, ..Span::default() });
    if lexed.brackets != Brackets::Balanced {
        return lexed.brackets == Brackets::Open;
    }
    let (lines, clauses) = split_lines(text, &mut lexed);
    lexed.errors.is_empty() && layout::lay_out(text, &lines, &clauses).ends_in_block
}

/// Whether an entry is `if c then a else b`, with no assignment that `a` or `b` could be.
fn is_conditional_value(text: &str, lexed: &Lexed, whole: Span) -> bool {
    let mut branches = clause::outermost(&lexed.tokens).skip_while(|&(_, kind)| kind != Kind::Then);
    lexed.tokens.first().is_some_and(|first| first.kind == Kind::If)
        && !branches.any(|(_, kind)| kind.can_assign())
        && expression(&mut Builder::new(&mut Tree::default(), text, whole.source), lexed, whole)
            .is_ok()
}

fn expression(builder: &mut Builder, lexed: &Lexed, whole: Span) -> Result<Block, Errors> {
    if !lexed.errors.is_empty() {
        return Err(lexed.errors.clone());
    }
    if let Some(second) = lexed.lines.get(1) {
        let span = lexed.tokens[second.tokens.start].span;
        let error = CompileError::new("expected one expression", span, "a second line starts here");
        return Err(vec![error.hint("put statements and functions in a file")]);
    }
    let ends_in_semicolon = lexed.tokens.last().is_some_and(|last| last.kind == Kind::Semicolon);
    let tokens = 0..lexed.tokens.len() - usize::from(ends_in_semicolon);
    let clause = Clause { role: Role::Statement, tokens, span: whole };
    match builder.clause(&lexed.tokens, &clause, true).map_err(|error| vec![error])? {
        Says::Value(value) => Ok(builder.returning(value, whole)),
        _ => unreachable!("the grammar was asked for a value"),
    }
}

fn split_lines(text: &str, lexed: &mut Lexed) -> (Vec<ClauseLine>, Vec<Clause>) {
    let mut clauses = Vec::with_capacity(lexed.lines.len());
    let lines = lexed.lines.iter().map(|line| {
        let first = clauses.len();
        clause::split(text, &mut lexed.tokens, line.tokens.clone(), &mut clauses);
        ClauseLine { indent: line.indent, clauses: first..clauses.len() }
    });
    (lines.collect(), clauses)
}

fn statements(builder: &mut Builder, lexed: &mut Lexed, form: Form) -> Result<Block, Errors> {
    let (lines, clauses) = split_lines(builder.text, lexed);
    let layout = layout::lay_out(builder.text, &lines, &clauses);
    let gives_value =
        form == Form::Entry && matches!(layout.steps.last(), Some(Step::Statement(_)));
    let mut errors = std::mem::take(&mut lexed.errors);
    let mut said = Vec::with_capacity(clauses.len());
    let mut was_cut_short = false;
    for line in &lines {
        // One error for a line is enough.
        let outcome = line.clauses.clone().try_for_each(|index| {
            let own = &lexed.tokens[clauses[index].tokens.clone()];
            if own.iter().any(|token| token.kind == Kind::Invalid) {
                return Err(None);
            }
            let says = builder.clause(&lexed.tokens, &clauses[index], false)?;
            if !(gives_value && index + 1 == clauses.len()) {
                builder.check_statement(&says, own)?;
            }
            said.push(says);
            Ok(())
        });
        // After a line that stops at an operator, the next one is only the rest of that mistake.
        let last = lexed.tokens[..clauses[line.clauses.end - 1].tokens.end].last();
        let is_cut_short = outcome.is_err() && last.is_some_and(|last| last.kind.is_operator());
        if !std::mem::replace(&mut was_cut_short, is_cut_short) {
            errors.extend(outcome.err().flatten());
        }
        if errors.len() >= MAX_ERRORS {
            break;
        }
    }
    if let Some(fault) = layout.fault {
        // A line that could not be read may have been a header or an `end`.
        let noticed = clauses.get(fault.clause).map_or(u32::MAX, |clause| clause.span.end);
        if errors.iter().all(|error| error.span().start > noticed) {
            let missing_keyword =
                habits::header_without_keyword(builder.text, lexed, &lines, &clauses, fault.clause);
            errors.push(missing_keyword.unwrap_or(fault.error));
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut assembler =
        Assembler { tree: builder.tree, top_level: Block::default(), open: Vec::new(), errors };
    let mut said = said.into_iter().zip(&clauses);
    for step in layout.steps {
        assembler.step(step, if step == Step::Close(None) { None } else { said.next() });
    }
    let Assembler { tree, top_level, errors, .. } = assembler;
    if let Some(&last) = top_level.statements.last().filter(|_| gives_value)
        && let StmtKind::Expr(value) = tree[last].kind
    {
        tree.stmts[last].kind = StmtKind::Return { value: Some(value), marked: false };
    }
    if errors.is_empty() { Ok(top_level) } else { Err(errors) }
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

struct Assembler<'a> {
    tree: &'a mut Tree,
    top_level: Block,
    open: Vec<Open>,
    errors: Errors,
}

impl Assembler<'_> {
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
                let mut span = stmt.span;
                stmt.kind.for_each_block(|block| span.end = span.end.min(block.header.end));
                CompileError::new(format!("this can never run: it follows a `{word}`"), span, "")
                    .label(before.span, "the body is left here")
                    .hint("an `end` or an indent is probably missing above; if not, remove it")
            }
        };
        Some(error)
    }
}
