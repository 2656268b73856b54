//! Compiling, with the compiler's errors and warnings reported.

use crate::diagnostic::{self, Diagnostic};
use crate::exit::{Exit, Result};
use crate::terminal;
use codespan_reporting::diagnostic::Severity;
use std::rc::Rc;
use std::sync::Arc;
use toyc_bytecode::{CallSite, Program};
use toyc_compiler::{Compilation, Failure, Pending, Request, Slot, Sources, TcoMode};
use toyc_vm::Frame;

/// A program after the pass, with what the compiler knows about its source. Cloning is cheap.
#[derive(Clone)]
pub struct Compiled {
    pub compilation: Rc<Compilation>,
    pub program: Arc<Program>,
}

impl Compiled {
    pub fn new(compilation: Rc<Compilation>, mode: TcoMode) -> Compiled {
        Compiled { program: Arc::new(compilation.program_for(mode)), compilation }
    }

    pub fn sources(&self) -> &Sources {
        &self.compilation.sources
    }

    /// What `frame` will do with the result of `call`, with its values in `room` characters each.
    pub fn pending(&self, frame: Frame, call: &CallSite, room: usize) -> Pending {
        self.compilation.pending(call, &|slot| {
            let value = match slot {
                Slot::Register(reg) => frame.register(reg),
                Slot::Capture(index) => frame.capture(index.into()),
            };
            value.map(|value| value.show(room))
        })
    }
}

/// Prints the errors or the warnings.
pub fn compile(request: Request) -> Result<Rc<Compilation>> {
    let compilation = toyc_compiler::compile(request).map_err(|failure| report(&failure))?;
    let warnings = compilation.warnings.iter().map(|it| it.to_diagnostic(Severity::Warning));
    for warning in warnings {
        terminal::tell(&(diagnostic::render(&compilation.sources, &warning) + "\n"));
    }
    Ok(Rc::new(compilation))
}

pub fn report(failure: &Failure) -> Exit {
    let render = |error: Diagnostic| diagnostic::render(&failure.sources, &error);
    terminal::tell(&failure.diagnostics().map(render).collect::<Vec<_>>().join("\n"));
    Exit::DoesNotCompile
}
