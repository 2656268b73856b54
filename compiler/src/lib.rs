//! Compiles textbook pseudocode to [`toyc_bytecode`]. It does no input or output.
//!
//! ```text
//! text → lexer → layout → grammar → syntax tree → resolve → codegen → tail-call pass
//! ```
//!
//! ```
//! use toyc_bytecode::Instr;
//! use toyc_compiler::{TcoMode, compile_file};
//!
//! let text = "
//! function fact(n)
//!     if n = 0 then return 1
//!     return n * fact(n - 1)
//! function add(a, b)
//!     if a = 0 then return b
//!     return add(a - 1, b + 1)
//! ";
//! let compiled = compile_file("lesson.toy", text).unwrap();
//! let program = compiled.program_for(TcoMode::All);
//! let [_top_level, fact, add] = program.functions.values().as_slice() else { panic!() };
//!
//! std::assert_matches!(add.code[add.calls[0].at.pc()], Instr::TailCall { .. });
//! assert_eq!(compiled.reason(&fact.calls[0]).unwrap(), "`n * _` still has to run");
//!
//! let failure = compile_file("typo.toy", "prnt(1)").unwrap_err();
//! assert_eq!(failure.errors[0].title, "unknown name `prnt`: did you mean `print`?");
//! ```

mod codegen;
mod compilation;
mod error;
mod fold;
mod pending;
pub mod recursion;
pub mod resolve;
pub mod rewrite;
mod source;
pub mod syntax;
mod tail_calls;

pub use compilation::{Compilation, Input, Request, compile, compile_file, is_incomplete};
pub use error::{CompileError, ErrorLabel, Failure, MAX_ERRORS};
pub use pending::{Pending, Slot};
pub use source::{Position, Source, Sources};
pub use tail_calls::{TcoMode, eliminate_tail_calls};
