//! Run-time errors, as data.

use std::io;

/// Why a run failed. The machine's frames are still as they were when it did.
#[derive(Debug)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub hint: Option<String>,
    /// The operands at fault.
    pub culprits: Vec<Culprit>,
}

#[derive(Debug)]
pub enum FailureKind {
    /// An operation was given values that it cannot work with.
    Error,
    /// A `raise` that nothing caught. The message is its value.
    Raised,
    StackOverflow,
    OutOfMemory,
    Input(io::Error),
    Output(io::Error),
}

#[derive(Debug)]
pub struct Culprit {
    /// An index into the failing instruction's [`toyc_bytecode::Origin::operands`].
    pub operand: usize,
    /// The value, shortened, as it prints inside a list.
    pub value: String,
    pub type_name: &'static str,
}

/// The result of an operation. One that fails has changed nothing that a program can see, so
/// a fast path can drop the fault and let the slow path meet it again.
pub type Outcome<T = crate::value::Value> = Result<T, Box<Fault>>;

/// A failure as an operation sees it, before the machine adds the operands' values.
#[derive(Debug)]
pub struct Fault {
    /// `None` if the operation was only interrupted, and can be tried again.
    pub(crate) kind: Option<FailureKind>,
    pub(crate) message: String,
    pub(crate) hint: Option<String>,
    pub(crate) operands: Vec<usize>,
}

impl Fault {
    #[cold]
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Box<Fault> {
        Box::new(Fault {
            kind: Some(kind),
            message: message.into(),
            hint: None,
            operands: Vec::new(),
        })
    }

    /// An error that is due to these operands of the instruction.
    #[cold]
    pub(crate) fn error(message: impl Into<String>, operands: &[usize]) -> Box<Fault> {
        let mut fault = Fault::new(FailureKind::Error, message);
        fault.operands = operands.to_vec();
        fault
    }

    #[cold]
    pub fn interrupted() -> Box<Fault> {
        Box::new(Fault { kind: None, message: String::new(), hint: None, operands: Vec::new() })
    }

    #[cold]
    pub(crate) fn out_of_memory() -> Box<Fault> {
        Fault::new(FailureKind::OutOfMemory, "out of memory")
    }

    #[cold]
    pub(crate) fn integer_too_large() -> Box<Fault> {
        Fault::error("integer too large", &[]).hint("An integer can have about 2.5 million digits.")
    }

    pub(crate) fn hint(mut self: Box<Self>, hint: impl Into<String>) -> Box<Fault> {
        self.hint = Some(hint.into());
        self
    }

    /// Adds `hint` if there is one.
    pub(crate) fn maybe_hint(self: Box<Self>, hint: Option<impl Into<String>>) -> Box<Fault> {
        match hint {
            Some(hint) => self.hint(hint),
            None => self,
        }
    }

    /// For a built-in that was called through a value, which is then operand 0.
    pub(crate) fn after_callee(mut self: Box<Self>) -> Box<Fault> {
        self.operands.iter_mut().for_each(|operand| *operand += 1);
        self
    }

    /// For arguments that came out of a list, and so are no operands.
    pub(crate) fn unplaced(mut self: Box<Self>) -> Box<Fault> {
        self.operands.clear();
        self
    }

    pub(crate) fn can_be_caught(&self) -> bool {
        use FailureKind::{Error, Raised, StackOverflow};
        matches!(self.kind, Some(Error | Raised | StackOverflow))
    }
}
