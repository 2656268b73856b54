//! From text to a syntax tree.
//!
//! The lexer makes tokens and groups them into lines. Each line is cut into clauses (a header, a
//! simple statement, an `end`), the layout pass works out from the columns how the clauses nest,
//! and the grammar parses one clause at a time, so one mistake does not hide the next.

mod blocks;
mod builder;
mod characters;
mod clause;
mod habits;
mod layout;
mod lexer;
mod parser;
mod slashes;
mod token;
mod tree;
mod unexpected;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused)]
    grammar,
    "/syntax/grammar.rs"
);

pub use builder::MAX_NESTING;
pub(crate) use habits::HYPHEN_HINT;
pub(crate) use lexer::comments;
pub(crate) use parser::{Form, Parsed, is_incomplete, parse};
pub(crate) use slashes::Slashes;
pub(crate) use token::is_space;
pub use tree::*;
