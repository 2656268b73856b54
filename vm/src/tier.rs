//! The inside of the VM, for a native tier. An embedder has no need of it.
//!
//! A [`Value`] here is a bare word, which a collection leaves dangling.

pub use crate::fault::{Fault, Outcome};
pub use crate::heap::{
    Header, Heap, Kind, Layout, List, Map, Object, Text, WORD, prefer_huge_pages,
};
pub use crate::interpreter::{Counts, Interpreter, Pause};
pub use crate::ops::{Target, Type as ValueType, float_arith};
pub use crate::runtime::Runtime;
pub use crate::value::Value;

use crate::machine::Stop;

/// Something that runs a program faster than the interpreter alone, with the same results.
pub trait Tier {
    /// Goes on with the interpreter's run. When it returns, every frame is the interpreter's.
    fn resume(&mut self, interpreter: &mut Interpreter) -> Stop;

    /// What was known about the program and its globals may no longer hold.
    fn reset(&mut self, interpreter: &mut Interpreter);
}
