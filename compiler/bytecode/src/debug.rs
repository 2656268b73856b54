//! What ties bytecode back to its source. None of it changes what a program does.

use crate::{Label, Reg};
use std::ops::Range;

/// One text that went into a program: a file, a `-e` expression or a REPL entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(pub u32);

/// A range of bytes in a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Where an instruction came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub span: Span,
    /// The source of each operand, in the order of [`crate::Instr::for_each_operand`], so that
    /// an error can point at one. Empty where the instruction cannot fail.
    pub operands: Box<[Span]>,
    /// Whether a statement, or another round of a loop's test, begins here.
    pub starts_statement: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub reg: Reg,
    /// Whether the register holds a cell, once the function's prologue has made it.
    pub in_cell: bool,
}

/// What the tail-call pass found out about one call.
#[derive(Clone, Debug, PartialEq)]
pub struct CallSite {
    pub at: Label,
    /// `None` for a call in tail position, whether or not the mode made it a `TailCall`.
    pub blocker: Option<Blocker>,
}

/// Why a call has to keep its caller's frame.
#[derive(Clone, Debug, PartialEq)]
pub enum Blocker {
    /// There is no frame to reuse.
    TopLevel,
    /// The result is an operand, as in `n * f(n - 1)`.
    Operand { of: Span },
    /// The handler must outlive the call.
    InsideTry { handler: Span },
}
