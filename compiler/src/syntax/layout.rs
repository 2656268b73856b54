//! The layout pass: works out from columns and `end`s which clauses each block holds.

use super::builder::{MAX_NESTING, too_deep};
use super::clause::{Clause, Role};
use super::token::{BlockKind, is_invisible};
use crate::CompileError;
use std::ops::Range;
use toyc_bytecode::Span;

/// The clauses of one line, by index.
#[derive(Clone, Debug)]
pub struct ClauseLine {
    pub indent: Span,
    pub clauses: Range<usize>,
}

/// The clauses in order, with the nesting made explicit. Every `Open` has its `Close`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Statement(usize),
    Open(usize),
    /// An `else`, `else if` or `catch` of the innermost block.
    Branch(usize),
    /// With its `end` or `until`, if it has one.
    Close(Option<usize>),
}

/// The first place at which the blocks make no sense.
#[derive(Debug)]
pub struct Fault {
    pub error: CompileError,
    /// The clause at which it showed, or the number of clauses if the text ended first.
    pub clause: usize,
}

#[derive(Debug)]
pub struct Layout {
    pub steps: Vec<Step>,
    pub fault: Option<Fault>,
    /// Whether the text ends in a block that another line could add to.
    pub ends_in_block: bool,
}

pub fn lay_out(text: &str, lines: &[ClauseLine], clauses: &[Clause]) -> Layout {
    let mut layout = Pass::run(text, lines, clauses, 4);
    let has_tab = |line: &&ClauseLine| text[line.indent.range()].contains('\t');
    if lines.iter().any(|line| has_tab(&line)) {
        let wide = Pass::run(text, lines, clauses, 8);
        if wide.fault.is_none() && (layout.fault.is_some() || wide.steps != layout.steps) {
            let agreed = layout.steps.iter().zip(&wide.steps).take_while(|(a, b)| a == b);
            let clause = agreed.filter(|(step, _)| **step != Step::Close(None)).count();
            let clause = clause.min(clauses.len() - 1);
            let title = "the blocks depend on how wide a tab is";
            let label = "tabs of 4 and of 8 columns put this line in different blocks";
            let mut error = CompileError::new(title, clauses[clause].span, label)
                .hint("indent with spaces only, or with tabs only");
            if let Some(line) = lines.iter().rfind(|l| l.clauses.start <= clause && has_tab(l)) {
                error = error.label(line.indent, "this indentation has a tab");
            }
            layout.fault = Some(Fault { error, clause });
        }
    }
    layout
}

fn width(indent: &str, tab: u32) -> u32 {
    indent.chars().fold(0, |column, c| match c {
        '\t' => (column / tab + 1).saturating_mul(tab),
        '\u{3000}' => column + 2,
        _ if is_invisible(c) || c == '\x0C' => column,
        _ => column + 1,
    })
}

/// A block that has not ended yet.
#[derive(Clone, Copy, Debug)]
struct Block {
    kind: BlockKind,
    column: u32,
    header: Span,
    /// The header of the current body: the block's own, or its latest `else` or `catch`.
    branch: Span,
    body: Body,
    /// Whether it has had its `else` or `catch`.
    in_last_branch: bool,
    /// The header of a flat body in it, because of which it needs an `end`.
    flat_body: Option<Span>,
    /// The latest `end` in its column that a block inside it took, and that block's kind.
    inner_end: Option<(Span, BlockKind)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Body {
    NotStarted,
    /// On the header's line.
    Inline,
    /// In the header's column.
    Flat,
    Indented(u32),
}

struct Pass<'a> {
    text: &'a str,
    clauses: &'a [Clause],
    steps: Vec<Step>,
    blocks: Vec<Block>,
    /// The column and first clause of the latest statement at the top level.
    top_level: Option<(u32, Span)>,
    /// The clause being placed.
    at: usize,
}

type Outcome<T = ()> = Result<T, CompileError>;

impl Pass<'_> {
    fn run(text: &str, lines: &[ClauseLine], clauses: &[Clause], tab: u32) -> Layout {
        let steps = Vec::with_capacity(clauses.len());
        let mut pass = Pass { text, clauses, steps, blocks: Vec::new(), top_level: None, at: 0 };
        let mut outcome = lines.iter().try_for_each(|line| {
            pass.line(width(&text[line.indent.range()], tab), line.clauses.clone())
        });
        let mut ends_in_block = false;
        if outcome.is_ok() {
            pass.at = clauses.len();
            ends_in_block = pass.blocks.iter().any(|block| {
                block.body != Body::Inline || block.check_can_end_unmarked(None).is_err()
            });
            outcome = (0..pass.blocks.len()).try_for_each(|_| pass.end_unmarked());
        }
        let fault = outcome.err().map(|error| Fault { error, clause: pass.at });
        Layout { steps: pass.steps, fault, ends_in_block }
    }

    fn line(&mut self, column: u32, clauses: Range<usize>) -> Outcome {
        self.at = clauses.start;
        self.find_block(column)?;
        self.place(column)?;
        for at in clauses.start + 1..clauses.end {
            self.at = at;
            self.continue_line()?;
            self.place(column)?;
        }
        Ok(())
    }

    /// Ends the blocks that a line in `column` is outside, leaving innermost the one it is in.
    fn find_block(&mut self, column: u32) -> Outcome {
        let role = self.clauses[self.at].role;
        while let Some(&block) = self.blocks.last() {
            let aligned = column == block.column;
            match block.body {
                Body::NotStarted if aligned && role.ends_body() => return Ok(()),
                Body::NotStarted if column >= block.column => self.start_body(column),
                Body::Inline if aligned && self.one_liner_takes(&block, role) => return Ok(()),
                Body::Flat if aligned => return Ok(()),
                Body::Flat if column > block.column => return Err(self.too_far_right()),
                Body::Indented(body) if column > body => return Err(self.too_far_right()),
                Body::Indented(body) if column > block.column => {
                    let fits =
                        column == body && (!role.ends_body() || matches!(role, Role::End(_)));
                    return if fits { Ok(()) } else { Err(self.misaligned(&block)) };
                }
                Body::Indented(_) if aligned && role.ends_body() => return Ok(()),
                _ => self.end_unmarked()?,
            }
        }
        let any_column = role == Role::Header(BlockKind::Function) || role.ends_body();
        if self.top_level.is_some_and(|(before, _)| column > before) && !any_column {
            return Err(self.too_far_right());
        }
        self.top_level = Some((column, self.clauses[self.at].span));
        Ok(())
    }

    fn start_body(&mut self, column: u32) {
        let Some(block) = self.blocks.last_mut() else { return };
        if column > block.column {
            block.body = Body::Indented(column);
            return;
        }
        block.body = Body::Flat;
        let header = block.branch;
        let outward = self.blocks.iter_mut().rev();
        outward.take_while(|b| b.flat_body.is_none()).for_each(|b| b.flat_body = Some(header));
    }

    /// Whether a line in the column of a one-line block belongs to it.
    fn one_liner_takes(&self, block: &Block, role: Role) -> bool {
        let around = self.blocks.iter().rev().nth(1).filter(|outer| outer.body == Body::Flat);
        let outer_needs_it = around.is_some_and(|outer| outer.accepts(role));
        block.accepts(role)
            && (!matches!(role, Role::End(_)) || !outer_needs_it || block.flat_body.is_some())
    }

    /// Checks a clause that is not the first on its line.
    fn continue_line(&mut self) -> Outcome {
        let (before, clause) = (&self.clauses[self.at - 1], &self.clauses[self.at]);
        let is_closed = matches!(before.role, Role::End(_) | Role::Until);
        match (self.blocks.last_mut().filter(|_| !is_closed), clause.role) {
            (Some(block), Role::Statement) if block.body == Body::NotStarted => {
                block.body = Body::Inline;
                Ok(())
            }
            (Some(Block { body: Body::NotStarted | Body::Inline, .. }), role)
                if role.ends_body() =>
            {
                Ok(())
            }
            (_, role) => {
                let hint = match role {
                    Role::Header(_) => "only a simple statement may follow a header on its line",
                    _ => "move it to the next line, in the column of its header",
                };
                let title = format!("`{}` needs a line of its own here", self.first_word());
                Err(CompileError::new(title, clause.span, "")
                    .label(before.span, "it cannot follow this")
                    .hint(hint))
            }
        }
    }

    fn place(&mut self, column: u32) -> Outcome {
        let Clause { role, span, .. } = self.clauses[self.at];
        let step = match (role, self.blocks.last_mut()) {
            (Role::Statement, _) => Step::Statement(self.at),
            (Role::Header(kind), _) => {
                if self.blocks.len() >= MAX_NESTING {
                    return Err(too_deep(span));
                }
                self.blocks.push(Block {
                    kind,
                    column,
                    header: span,
                    branch: span,
                    body: Body::NotStarted,
                    in_last_branch: false,
                    flat_body: None,
                    inner_end: None,
                });
                Step::Open(self.at)
            }
            (Role::End(_) | Role::Until, Some(block)) if block.accepts(role) => {
                let closed = block.kind;
                self.blocks.pop();
                if let Some(outer) = self
                    .blocks
                    .last_mut()
                    .filter(|outer| outer.column == column && role != Role::Until)
                {
                    outer.inner_end = Some((span, closed));
                }
                Step::Close(Some(self.at))
            }
            (_, Some(block)) if block.accepts(role) => {
                (block.branch, block.body) = (span, Body::NotStarted);
                block.in_last_branch = role != Role::ElseIf;
                Step::Branch(self.at)
            }
            _ => return Err(self.unmatched()),
        };
        self.steps.push(step);
        Ok(())
    }

    /// Ends the innermost block, which has no `end`.
    fn end_unmarked(&mut self) -> Outcome {
        let next = self.clauses.get(self.at).map(|clause| clause.span);
        self.steps.push(Step::Close(None));
        self.blocks.pop().map_or(Ok(()), |block| block.check_can_end_unmarked(next))
    }

    fn first_word(&self) -> &str {
        let clause = &self.text[self.clauses[self.at].span.range()];
        clause.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or(clause)
    }

    fn too_far_right(&self) -> CompileError {
        let span = self.clauses[self.at].span;
        let error = CompileError::new("this line is indented, but no block starts", span, "");
        if let [
            ..,
            Step::Open(header) | Step::Branch(header),
            Step::Statement(_),
            Step::Close(None),
        ] = self.steps[..]
            && !self.text[self.clauses[header].span.to(self.clauses[header + 1].span).range()]
                .contains(['\n', '\r'])
        {
            return error
                .label(self.clauses[header].span, "this has its whole body on its own line")
                .hint(
                    "to put both statements in the body, give each an indented line;\n\
                     otherwise move this line left",
                );
        }
        let hint = "line it up with the statements before it, or add the header that it belongs to";
        match (self.blocks.last(), self.top_level) {
            (Some(block), _) => error.label(block.branch, "the body of this is further left"),
            (None, Some((_, before))) => error.label(before, "the top level is in this column"),
            (None, None) => error,
        }
        .hint(hint)
    }

    fn misaligned(&self, block: &Block) -> CompileError {
        let Clause { role, span, .. } = self.clauses[self.at];
        let (title, hint) = if role.ends_body() {
            let title =
                format!("the indentation of this `{}` matches no header", self.first_word());
            (title, "put it in the column of the header that it belongs to")
        } else {
            let title = "the indentation of this line matches no block".to_owned();
            (title, "line it up with the body to put it inside, or with the header to leave it out")
        };
        CompileError::new(title, span, "").label(block.branch, "it is deeper than this").hint(hint)
    }

    /// The error for an `end`, `else`, `catch` or `until` that the innermost block cannot take.
    fn unmatched(&self) -> CompileError {
        let Clause { role, span, .. } = self.clauses[self.at];
        let word = self.first_word();
        let needs = match role {
            Role::Else | Role::ElseIf => "`if`",
            Role::Catch => "`try`",
            Role::Until => "`repeat`",
            _ => "block",
        };
        let Some(block) = self.blocks.last() else {
            let label = format!("no {needs} is open in this column");
            return CompileError::new(format!("this `{word}` has no {needs}"), span, label)
                .hint("remove it, or put it in the column of its header");
        };
        let open = block.kind.word();
        let (title, hint) = match role {
            Role::End(_) if block.kind == BlockKind::Repeat => {
                ("a `repeat` ends with `until`".into(), "write `until` and a condition".into())
            }
            Role::End(_) if block.kind == BlockKind::Try && !block.in_last_branch => {
                return block.no_catch();
            }
            Role::End(Some(named)) => (
                format!("`end {}` cannot close this `{open}`", named.word()),
                format!("close the `{open}` first, with `end` or `end {open}`"),
            ),
            _ if block.in_last_branch && needs.contains(open) => {
                let title = format!("this `{word}` comes after the last branch of its `{open}`");
                return CompileError::new(title, span, "")
                    .label(block.branch, "this branch already takes all other cases")
                    .hint("merge the two branches, or check their indentation");
            }
            _ => (
                format!("this `{word}` has no {needs}"),
                format!("put it in the column of its {needs}, or close the `{open}` with `end`"),
            ),
        };
        let label = format!("it lines up with this `{open}`");
        CompileError::new(title, span, "").label(block.header, label).hint(hint)
    }
}

impl Block {
    fn accepts(&self, role: Role) -> bool {
        match (role, self.kind) {
            (Role::Else | Role::ElseIf, BlockKind::If) | (Role::Catch, BlockKind::Try) => {
                !self.in_last_branch
            }
            (Role::Until, BlockKind::Repeat) => true,
            (Role::End(_), BlockKind::Repeat) => false,
            (Role::End(_), BlockKind::Try) if !self.in_last_branch => false,
            (Role::End(named), kind) => named.is_none_or(|named| named == kind),
            _ => false,
        }
    }

    /// Checks that the block may end with no `end`, before the clause `next`.
    fn check_can_end_unmarked(&self, next: Option<Span>) -> Outcome {
        let word = self.kind.word();
        let error = if self.body == Body::NotStarted {
            CompileError::new("this header has no body", self.branch, "")
                .hint("indent the lines that belong to it")
        } else if self.kind == BlockKind::Repeat {
            CompileError::new("this `repeat` has no `until`", self.header, "")
                .hint("close it with `until` and a condition, in the column of the `repeat`")
        } else if self.kind == BlockKind::Try && !self.in_last_branch {
            self.no_catch()
        } else if let Some(flat) = self.flat_body {
            let (title, label) =
                (format!("this `{word}` has no `end`"), "its body is not indented");
            let mut error = if flat == self.header {
                CompileError::new(title, flat, label)
            } else {
                CompileError::new(title, self.header, "").label(flat, label)
            };
            if let Some((end, inner)) = self.inner_end {
                error = error.label(end, format!("this closes the `{}`", inner.word()));
            }
            error.hint(
                "a body that is not indented runs to an `end`, and so does each block \
                 around it: add the missing `end`, or indent the body",
            )
        } else {
            return Ok(());
        };
        Err(next.into_iter().fold(error, |error, next| error.label(next, "this is outside it")))
    }

    fn no_catch(&self) -> CompileError {
        CompileError::new("this `try` has no `catch`", self.header, "")
            .hint("add `catch` or `catch error` in the column of the `try`")
    }
}
