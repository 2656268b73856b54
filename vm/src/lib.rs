//! Runs toyc bytecode: values, the heap, the operations and the interpreter.
//!
//! The VM touches no file, terminal or signal. It is handed a [`Console`], and another thread
//! can stop it through an [`Interrupter`].
//!
//! ```
//! use std::sync::Arc;
//! use toyc_bytecode::{Arith, Constant, Function, Instr, Operand, Origin, Program, Reg};
//! use toyc_vm::{Machine, Options, Silent, Stop};
//!
//! let mut program = Program::default();
//! let nine = Operand::Const(program.constants.push(Constant::Int(9.into())));
//! let main = program.functions.push(Function {
//!     registers: 1,
//!     code: vec![
//!         Instr::Arith { op: Arith::Power, dst: Reg(0), left: nine, right: nine },
//!         Instr::Return { value: Operand::Reg(Reg(0)) },
//!     ],
//!     origins: vec![Origin::default(); 2],
//!     ..Function::default()
//! });
//!
//! let mut machine = Machine::new(Options::default(), Box::new(Silent));
//! machine.load(Arc::new(program)).expect("the bytecode is valid");
//! machine.start(main);
//! std::assert_matches!(machine.resume(), Stop::Finished);
//! assert_eq!(machine.result().show(80), "387420489");
//! ```

mod console;
mod fault;
#[allow(unsafe_code)]
mod heap;
mod inspect;
#[allow(unsafe_code)]
mod interpreter;
mod interrupt;
mod machine;
mod observe;
mod ops;
mod runtime;
pub mod tier;
#[allow(unsafe_code)]
mod value;

pub use console::{Console, Silent};
pub use fault::{Culprit, Failure, FailureKind};
pub use heap::{affordable_memory, tune_allocator};
pub use inspect::{Frame, ValueRef};
pub use interrupt::Interrupter;
pub use machine::{Machine, Options, Site, Stats, Stop};
pub use observe::{Detail, Event};
