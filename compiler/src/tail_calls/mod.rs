//! Tail calls: which calls are in tail position, and the pass that makes them reuse the frame.

mod position;

pub(crate) use position::Positions;

use crate::error::{CompileError, excerpt};
use crate::pending::Renderer;
use crate::syntax::ExprId;
use toyc_bytecode::{Blocker, CallSite, Instr, Program, Span};

/// Which calls in tail position reuse their frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TcoMode {
    #[default]
    All,
    /// Those by which a named function calls itself by that name.
    SelfCalls,
    /// `return continue f(x)`, and a `tailrec` function's calls of itself.
    Marked,
    Off,
}

impl TcoMode {
    pub const EVERY: [TcoMode; 4] =
        [TcoMode::All, TcoMode::SelfCalls, TcoMode::Marked, TcoMode::Off];

    /// As `--tco=` spells it.
    pub fn name(self) -> &'static str {
        match self {
            TcoMode::All => "all",
            TcoMode::SelfCalls => "self",
            TcoMode::Marked => "marked",
            TcoMode::Off => "off",
        }
    }

    /// Whether the pass makes `call` a `TailCall` in this mode.
    pub fn eliminates(self, call: &CallSite) -> bool {
        call.blocker.is_none()
            && match self {
                TcoMode::All => true,
                TcoMode::SelfCalls => call.is_self_call,
                TcoMode::Marked => call.is_marked,
                TcoMode::Off => false,
            }
    }
}

/// The tail-call pass. It rewrites in place, so instructions keep their numbers.
pub fn eliminate_tail_calls(program: &mut Program, mode: TcoMode) {
    for function in program.functions.values_mut() {
        for call in function.calls.iter().filter(|call| mode.eliminates(call)) {
            let instr = &mut function.code[call.at.pc()];
            if let Instr::Call { dst, callee, args } = *instr {
                *instr = Instr::TailCall { callee, args, discard: dst.is_none() };
            }
        }
    }
}

/// Why `call` is not a tail call, as a phrase: "`n * _` still has to run".
pub(crate) fn reason(renderer: &Renderer, call: ExprId, blocker: Blocker) -> String {
    let quote = |span: Span| excerpt(renderer.sources.first_line(span));
    match blocker {
        Blocker::TopLevel => "the top level has no frame to reuse".into(),
        Blocker::Operand { .. } | Blocker::Element { .. } => {
            format!("`{}` still has to run", renderer.pending(call))
        }
        Blocker::Argument { callee } => format!("its result is an argument of `{}`", quote(callee)),
        Blocker::Stored { target } => format!("its result is stored in `{}` first", quote(target)),
        Blocker::Condition { .. } => {
            "its result is a condition, which decides what runs next".into()
        }
        Blocker::LoopRange { .. } => "the loop that uses its result still has to run".into(),
        Blocker::Raised { .. } => "its result still has to be raised".into(),
        Blocker::Default { param } => {
            format!(
                "its result is the default of `{}`, and the body still has to run",
                quote(param)
            )
        }
        Blocker::InsideTry { .. } => "this `try` must stay to catch errors".into(),
        Blocker::LoopContinues { .. } => "the loop goes on after it".into(),
        Blocker::MoreStatements { next } => format!("`{}` still has to run after it", quote(next)),
        Blocker::ReturnsNil { statement } => {
            format!("`{}` still has to run after it, unlike a bare `return`", quote(statement))
        }
    }
}

/// The error for a call that `tailrec` or `return continue` wrongly promised to be a tail call.
fn broken_promise(
    renderer: &Renderer,
    call: ExprId,
    blocker: Blocker,
    promise: Span,
) -> CompileError {
    let title = format!("this is not a tail call: {}", reason(renderer, call, blocker));
    let mut error = CompileError::new(title, renderer.tree[call].span, "");
    if let Blocker::InsideTry { handler } = blocker {
        error = error.label(handler, "the call is inside this");
    }
    if promise.contains(renderer.tree[call].span) && matches!(blocker, Blocker::InsideTry { .. }) {
        return error.hint("move the call out of the `try`, or write a plain `return`");
    }
    let hint = match blocker {
        Blocker::Operand { .. } | Blocker::Element { .. } => {
            "pass the waiting work along in an extra parameter, or remove `tailrec`"
        }
        _ => "make the call the last thing that the function does, or remove `tailrec`",
    };
    error.label(promise, "`tailrec` promises that each call of itself is one").hint(hint)
}
