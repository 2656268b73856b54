//! Runs hot toyc bytecode as machine code, compiled with Cranelift.
//!
//! Native code only ever does what is common and certain. For anything else (a failed guess, an
//! error, a collection, a limit, an interrupt) it *leaves*: every native frame writes itself out
//! as the interpreter frames that it stood for, and the interpreter carries on from there. So
//! whenever the interpreter runs there are no native frames, and errors, tracebacks, roots and
//! limits have one implementation.
//!
//! ```
//! use toyc_native::{Mode, NativeTier};
//! use toyc_vm::{Machine, Options, Silent};
//!
//! let mut machine = Machine::new(Options::default(), Box::new(Silent));
//! machine.set_tier(Box::new(NativeTier::new(Mode::Auto)));
//! ```

mod analysis;
#[allow(unsafe_code)]
mod backend;
#[allow(unsafe_code)]
mod context;
mod driver;
#[allow(unsafe_code)]
mod exit;
#[allow(unsafe_code)]
mod helpers;
mod jobs;
mod listing;
#[allow(unsafe_code)]
mod processors;
#[allow(unsafe_code)]
mod profile;
mod seen;
mod tier;
mod translate;
mod workshop;
mod world;

pub use listing::{CodeLine, Lister, Listing};
pub use tier::{Mode, NativeTier};
