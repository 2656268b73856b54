//! Writes a recursive function in another form, as source text.
//!
//! ```
//! use toyc_compiler::recursion::Recursion;
//! use toyc_compiler::rewrite::{Form, Rewriter};
//! use toyc_compiler::{TcoMode, compile_file};
//!
//! let text = "def down(n):\n    if n == 0: return 0\n    return down(n - 1)\n";
//! let compiled = compile_file("down.toy", text).unwrap();
//! let recursion = Recursion::of(&compiled, TcoMode::All);
//! let down = recursion.calls[0].caller;
//! let rewrite = Rewriter::new(&compiled, &recursion).rewrite(down, Form::Loop).unwrap();
//! assert_eq!(
//!     rewrite.applied_to(text),
//!     "def down(n):\n    while True:\n        if n == 0: return 0\n        n = n - 1\n"
//! );
//! ```
//!
//! Each form builds an outline of `Code` from pieces of the original text, so whatever it does
//! not change keeps its spelling and its comments. It refuses wherever a result could change.

mod accumulator;
mod code;
mod continuations;
mod floats;
mod function;
mod looping;
mod style;

use crate::recursion::{CallGraph, Recursion};
use crate::syntax::{DefId, DefinitionKind};
use crate::{Compilation, CompileError};
use floats::Floats;
use function::Function;
use std::cell::OnceCell;
use std::ops::Range;
use style::Spellings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Tail calls of the function itself become assignments in a `while True`.
    Loop,
    /// The operator that waits for the call moves into an extra parameter.
    Accumulator,
    /// Whatever waits for a call moves into a closure, which is passed along.
    Continuations,
}

impl Form {
    /// Plainest first.
    pub const EVERY: [Form; 3] = [Form::Loop, Form::Accumulator, Form::Continuations];

    /// As `--to` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Form::Loop => "loop",
            Form::Accumulator => "accumulator",
            Form::Continuations => "continuations",
        }
    }
}

/// New text for the lines of one function.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub replaced: Range<usize>,
    pub text: String,
    /// How many calls of itself the function still waits for. Only a loop leaves any.
    pub calls_left: usize,
}

impl Rewrite {
    /// The whole program, given its original text.
    pub fn applied_to(&self, source: &str) -> String {
        [&source[..self.replaced.start], &self.text, &source[self.replaced.end..]].concat()
    }
}

/// Why a function cannot be rewritten, with the place that is in the way.
pub type Refusal = CompileError;

type Outcome<T> = Result<T, Refusal>;

/// Rewrites the functions of one file. What it learns about the file it learns once.
pub struct Rewriter<'c> {
    compilation: &'c Compilation,
    graph: &'c CallGraph<'c>,
    spellings: OnceCell<Spellings<'c>>,
    facts: Facts,
}

/// What only some rewrites need to know about the whole program.
#[derive(Default)]
struct Facts {
    floats: OnceCell<Floats>,
    has_maps: OnceCell<bool>,
}

impl<'c> Rewriter<'c> {
    pub fn new(compilation: &'c Compilation, recursion: &'c Recursion<'c>) -> Rewriter<'c> {
        let (spellings, facts) = Default::default();
        Rewriter { compilation, graph: &recursion.graph, spellings, facts }
    }

    pub fn rewrite(&self, def: DefId, form: Form) -> Result<Rewrite, Refusal> {
        Self::write(&self.function(def)?, form)
    }

    /// The plainest form that leaves `def` with no call of itself to wait for.
    pub fn suggest(&self, def: DefId) -> Option<Form> {
        let function = self.function(def).ok()?;
        let forms = if function.waiting().next().is_none() { 0..1 } else { 1..3 };
        Form::EVERY[forms].iter().copied().find(|&form| Self::code(&function, form).is_ok())
    }

    fn function(&self, def: DefId) -> Outcome<Function<'_>> {
        let definition = &self.compilation.tree[def];
        if !matches!(definition.kind, DefinitionKind::Named { .. }) {
            let refusal = Refusal::new("it is a lambda", definition.span, "");
            return Err(refusal.hint("define it with `function` first"));
        }
        let file = definition.span.source;
        let spellings = self.spellings.get_or_init(|| Spellings::of(self.compilation, file));
        Function::new(self.compilation, self.graph, spellings, &self.facts, def)
    }

    fn code(function: &Function, form: Form) -> Outcome<Vec<code::Code>> {
        match form {
            Form::Loop => looping::rewrite(function),
            Form::Accumulator => accumulator::rewrite(function),
            Form::Continuations => continuations::rewrite(function),
        }
    }

    fn write(function: &Function, form: Form) -> Outcome<Rewrite> {
        let code = Self::code(function, form)?;
        let calls_left = if form == Form::Loop { function.waiting().count() } else { 0 };
        let (replaced, text) = function.print(code);
        Ok(Rewrite { replaced, text, calls_left })
    }
}
