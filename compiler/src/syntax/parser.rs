//! Parses a source: takes it through each step, and chooses which errors to report.

use super::blocks;
use super::builder::{Builder, Says};
use super::clause::{self, Clause, Role};
use super::habits;
use super::layout::{self, ClauseLine, Step};
use super::lexer::{Brackets, Lexed, lex};
use super::slashes::{self, Slashes};
use super::token::{BlockKind, Kind};
use super::tree::*;
use crate::error::{CompileError, MAX_ERRORS};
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
            let says = builder.clause(&lexed.tokens, &clauses[index], false).and_then(|says| {
                let is_result = gives_value && index + 1 == clauses.len();
                if is_result {
                    Ok(says)
                } else {
                    builder.check_statement(&says, own).map(|()| says)
                }
            });
            said.push(says.map_err(|error| {
                let follows_header = index > line.clauses.start
                    && clauses[index - 1].role == Role::Header(BlockKind::Function);
                habits::result_type(builder.text, own).filter(|_| follows_header).unwrap_or(error)
            })?);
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
    let tree = &mut *builder.tree;
    let top_level = blocks::nest(tree, &layout.steps, said.into_iter().zip(&clauses))?;
    if let Some(&last) = top_level.statements.last().filter(|_| gives_value)
        && let StmtKind::Expr(value) = tree[last].kind
    {
        tree.stmts[last].kind = StmtKind::Return { value: Some(value), marked: false };
    }
    Ok(top_level)
}
