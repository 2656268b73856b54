//! The checks that the VM's `unsafe` code rests on.
//!
//! In a verified program every id, register and label is in range, control never runs off the
//! end of a function, and no register is read unless it has been written since the last call
//! that destroyed it.

use crate::{
    Args, Callee, Constant, FuncId, Function, FunctionKind, Instr, Operand, Program, Reg, flow,
};
use std::fmt;

/// Object headers keep function and shape ids in 24 bits.
const MAX_IDS: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The function and instruction at fault, unless it is one of the program's tables.
    pub place: Option<(FuncId, usize)>,
    pub problem: &'static str,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid bytecode: {}", self.problem)?;
        self.place.map_or(Ok(()), |(function, pc)| write!(f, " (instruction {pc} of {function})"))
    }
}

impl std::error::Error for VerifyError {}

type Check = Result<(), &'static str>;

fn require(holds: bool, problem: &'static str) -> Check {
    holds.ok_or(problem)
}

pub fn verify(program: &Program) -> Result<(), VerifyError> {
    tables(program).map_err(|problem| VerifyError { place: None, problem })?;
    for (id, function) in &program.functions {
        let at = |pc: usize| move |problem| VerifyError { place: Some((id, pc)), problem };
        outline(function).map_err(at(0))?;
        for (pc, instr) in function.code.iter().enumerate() {
            ranges(program, function, instr).map_err(at(pc))?;
            references(program, function, instr).map_err(at(pc))?;
        }
        for (pc, written) in flow::written(function).iter().enumerate() {
            let Some(written) = written else { continue };
            let mut all_written = true;
            function.code[pc].for_each_read(|reg| all_written &= written.contains(reg));
            require(all_written, "a register is read before it is written").map_err(at(pc))?;
        }
    }
    Ok(())
}

fn tables(program: &Program) -> Check {
    require(program.functions.len().max(program.shapes.len()) < MAX_IDS, "too many definitions")?;
    let mut fields = program.shapes.values().flatten();
    require(fields.all(|&field| program.fields.is_valid(field)), "a shape has an unknown field")?;
    program.constants.values().try_for_each(|constant| match *constant {
        Constant::Function(function) => is_static(program, function),
        _ => Ok(()),
    })
}

fn is_static(program: &Program, id: FuncId) -> Check {
    let kind = program.functions.get(id).map(|function| &function.kind);
    require(kind == Some(&FunctionKind::Static), "not a top-level function")
}

fn outline(function: &Function) -> Check {
    let length = function.code.len();
    require(function.code.last().is_some_and(|last| !last.falls_through()), "the code has no end")?;
    require(function.origins.len() == length, "an instruction has no origin")?;
    require(function.inputs() <= usize::from(function.registers), "too few registers")?;
    let fixed = u32::from(function.required) + u32::from(function.rest);
    require(fixed <= u32::from(function.params), "too few parameters")?;
    let in_frame = function.variables.iter().all(|variable| variable.reg.0 < function.registers);
    require(in_frame, "a variable is outside the frame")?;
    function.handlers.iter().try_for_each(|handler| {
        let in_code = handler.start <= handler.end && handler.end.pc() <= length;
        require(in_code && handler.target.pc() < length, "a handler is outside the code")?;
        writable(function, handler.dst)
    })
}

fn writable(function: &Function, reg: Reg) -> Check {
    require(reg.0 < function.registers, "a register is outside the frame")?;
    require(Some(reg) != function.closure(), "the closure register is written")
}

fn ranges(program: &Program, function: &Function, instr: &Instr) -> Check {
    let mut in_range = true;
    instr.for_each_operand(|operand| {
        in_range &= match operand {
            Operand::Reg(reg) => reg.0 < function.registers,
            Operand::Const(constant) => program.constants.is_valid(constant),
        }
    });
    require(in_range, "an operand is out of range")?;
    instr.writes().try_for_each(|reg| writable(function, reg))?;
    require(instr.target().is_none_or(|to| to.pc() < function.code.len()), "a jump leaves the code")
}

fn references(program: &Program, function: &Function, instr: &Instr) -> Check {
    match *instr {
        Instr::GetGlobal { global, .. } | Instr::SetGlobal { global, .. } => {
            require(program.globals.is_valid(global), "unknown global")
        }
        Instr::GetField { field, .. } | Instr::SetField { field, .. } => {
            require(program.fields.is_valid(field), "unknown field")
        }
        Instr::CheckSet { name, .. } => {
            require(matches!(program.constants.get(name), Some(Constant::Str(_))), "not a name")
        }
        Instr::NewRecord { shape, ref values, .. } => {
            let fields = program.shapes.get(shape).map(Vec::len);
            require(fields == Some(values.len()), "a record does not fit its shape")
        }
        Instr::NewClosure { function, ref captures, .. } => {
            let expected = program.functions.get(function).and_then(capture_count);
            require(expected == Some(captures.len()), "a closure does not fit its function")
        }
        Instr::GetCapture { closure, index, .. } => {
            let exists = capture_count(function).is_some_and(|count| usize::from(index) < count);
            require(exists && Some(closure) == function.closure(), "unknown capture")
        }
        Instr::Builtin { builtin, ref args, spread, .. } => {
            let fits = if spread { args.len() == 1 } else { builtin.arity().contains(&args.len()) };
            require(fits, "a built-in has the wrong number of arguments")
        }
        Instr::Call { callee, args, .. } => call(program, function, callee, args),
        Instr::TailCall { callee, args, .. } => {
            require(function.kind != FunctionKind::TopLevel, "a tail call at the top level")?;
            call(program, function, callee, args)
        }
        _ => Ok(()),
    }
}

fn capture_count(function: &Function) -> Option<usize> {
    match &function.kind {
        FunctionKind::Closure { captures } => Some(captures.len()),
        _ => None,
    }
}

fn call(program: &Program, function: &Function, callee: Callee, args: Args) -> Check {
    let last = args.link.index() + usize::from(args.count);
    require(last < usize::from(function.registers), "arguments are outside the frame")?;
    require(args.link.index() >= function.inputs(), "a call destroys a parameter")?;
    require(!args.spread || args.count == 1, "a spread call needs one list")?;
    match callee {
        Callee::Direct(id) => is_static(program, id),
        Callee::Value(_) => Ok(()),
    }
}
