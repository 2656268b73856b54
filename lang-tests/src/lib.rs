//! What the tests and the benchmark share.
//!
//! ```no_run
//! let outcome = lang_tests::toyc(["run", "main.toy"]).file("main.toy", "print(1 + 1)").run();
//! assert_eq!(outcome.stdout, "2\n");
//! ```

mod binary;
mod captured;
pub mod case;
pub mod differential;
mod files;
pub mod generator;
mod mask;

pub use binary::{Counts, ENGINES, Outcome, Toyc, binary, run_program, toyc};
pub use captured::Captured;
pub use files::{files_under, repository_root};
pub use mask::mask_unstable;
