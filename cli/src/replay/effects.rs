//! Whether running some code could make a difference to the code that runs after it.

use std::collections::HashSet;
use toyc_bytecode::{Builtin, Callee, Constant, FuncId, FunctionKind, Instr, Program};

/// Errs on the side of `true`: a call through a variable is taken to reach every function.
pub fn may_change_state(program: &Program, start: FuncId) -> bool {
    let changes =
        |builtin: Builtin| builtin.mutates() || matches!(builtin, Builtin::Input | Builtin::Random);
    let (mut pending, mut seen, mut calls_anything) = (vec![start], HashSet::new(), false);
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        for instr in &program.functions[function].code {
            match *instr {
                Instr::SetGlobal { .. }
                | Instr::SetCell { .. }
                | Instr::SetIndex { .. }
                | Instr::SetField { .. } => return true,
                Instr::Builtin { builtin, .. } if changes(builtin) => return true,
                Instr::Call { callee, .. } | Instr::TailCall { callee, .. } => match callee {
                    Callee::Direct(callee) => pending.push(callee),
                    Callee::Value(_) if calls_anything => {}
                    Callee::Value(_) => {
                        calls_anything = true;
                        let all = program.functions.iter();
                        let callable = all.filter(|(_, it)| it.kind != FunctionKind::TopLevel);
                        pending.extend(callable.map(|(id, _)| id));
                    }
                },
                _ => {}
            }
        }
    }
    calls_anything
        && program.constants.values().any(|it| matches!(*it, Constant::Builtin(b) if changes(b)))
}
