//! What ties bytecode back to its source. None of it changes what a program does.

use crate::{FuncId, Label, Reg};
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

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.source == inner.source && self.start <= inner.start && inner.end <= self.end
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
    /// The whole call.
    pub span: Span,
    /// The name by which the function is called, if the callee is a bare name.
    pub name: Option<String>,
    /// The function that the name was defined as, if it names one and not a variable.
    pub target: Option<FuncId>,
    /// Whether a named function calls itself here by that name.
    pub is_self_call: bool,
    /// Whether `return continue` or `tailrec` asks for the frame to be reused.
    pub is_marked: bool,
    /// The number of the call's node in the compiler's syntax tree.
    pub node: u32,
}

/// Why a call has to keep its caller's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocker {
    /// There is no frame to reuse.
    TopLevel,
    /// The result is an operand, as in `n * f(n - 1)`, `f(n)[0]` or `total += f(n)`.
    Operand { of: Span },
    /// The result goes into a list, map or record.
    Element { of: Span },
    /// The result is passed to another call.
    Argument { callee: Span },
    /// The result is assigned, as in `r <= f(n)`.
    Stored { target: Span },
    /// The result decides what an `if`, a `while` or an `until` does next.
    Condition { of: Span },
    /// The result is what a `for` counts with or walks.
    LoopRange { header: Span },
    /// The result is raised.
    Raised { statement: Span },
    /// The result is the default of a parameter, and the body has yet to run.
    Default { param: Span },
    /// The handler must outlive the call.
    InsideTry { handler: Span },
    /// The call is the last statement of a round of a loop.
    LoopContinues { header: Span },
    /// Another statement runs after this call statement.
    MoreStatements { next: Span },
    /// `return nil` follows this call statement, and that is not a bare `return`.
    ReturnsNil { statement: Span },
}

impl Blocker {
    /// The source that stands in the way.
    pub fn span(self) -> Option<Span> {
        match self {
            Blocker::TopLevel => None,
            Blocker::Operand { of: span }
            | Blocker::Element { of: span }
            | Blocker::Argument { callee: span }
            | Blocker::Stored { target: span }
            | Blocker::Condition { of: span }
            | Blocker::LoopRange { header: span }
            | Blocker::Raised { statement: span }
            | Blocker::Default { param: span }
            | Blocker::InsideTry { handler: span }
            | Blocker::LoopContinues { header: span }
            | Blocker::MoreStatements { next: span }
            | Blocker::ReturnsNil { statement: span } => Some(span),
        }
    }
}
