//! The register bytecode that the compiler writes and the VM runs.
//!
//! The compiler and the VM share this crate and never import each other.
//!
//! ```
//! use toyc_bytecode::{Constant, Function, Instr, Operand, Origin, Program, verify};
//!
//! let mut program = Program::default();
//! let answer = program.constants.push(Constant::Int(42.into()));
//! program.functions.push(Function {
//!     code: vec![Instr::Return { value: Operand::Const(answer) }],
//!     origins: vec![Origin::default()],
//!     ..Function::default()
//! });
//! assert!(verify(&program).is_ok());
//! ```

mod builtin;
mod debug;
mod disassemble;
mod flow;
mod instr;
mod program;
mod reg_set;
mod verify;

pub use builtin::Builtin;
pub use debug::{Blocker, CallSite, Origin, SourceId, Span, Variable};
pub use disassemble::{Line, Listing, disassemble};
pub use flow::Flow;
pub use instr::{Args, Arith, Callee, Comparison, Direction, Instr, Label, Operand, Reg};
pub use program::{
    ConstId, Constant, FieldId, FuncId, Function, FunctionKind, GlobalId, Handler, Program, ShapeId,
};
pub use reg_set::RegSet;
pub use verify::{VerifyError, verify};
