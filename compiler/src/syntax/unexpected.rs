//! Puts a failure of the grammar into words.

use super::clause::{Clause, Role};
use super::habits;
use super::token::{BlockKind, Kind, Token};
use crate::error::{CompileError, excerpt};
use lalrpop_util::ParseError;
use std::convert::Infallible;

/// Where the grammar stopped in a clause.
pub struct Stuck<'a> {
    pub text: &'a str,
    pub tokens: &'a [Token],
    pub role: Role,
    /// The index of the token that it could not take; the number of tokens if they ran out.
    pub at: usize,
    expected: Vec<String>,
}

pub fn explain(
    text: &str,
    tokens: &[Token],
    clause: &Clause,
    error: ParseError<u32, Kind, Infallible>,
) -> CompileError {
    let (offset, expected) = match error {
        ParseError::UnrecognizedToken { token, expected } => (token.0, expected),
        ParseError::UnrecognizedEof { expected, .. } => (u32::MAX, expected),
        ParseError::ExtraToken { token: (at, ..) } | ParseError::InvalidToken { location: at } => {
            (at, Vec::new())
        }
    };
    let at = tokens.partition_point(|token| token.span.end <= offset);
    let stuck = Stuck { text, tokens, role: clause.role, at, expected };
    habits::recognise(&stuck).unwrap_or_else(|| {
        let (wanted, hint) = stuck.wanted();
        match tokens.get(at) {
            Some(found) => {
                let title = format!("expected {wanted}, but found `{}`", stuck.spelling(at));
                CompileError::new(title, found.span, "").hint(hint)
            }
            None => {
                let last = tokens.last().map_or(clause.span, |last| last.span);
                let label = format!("{wanted} should follow this");
                CompileError::new(format!("{wanted} is missing"), last, label).hint(hint)
            }
        }
    })
}

impl Stuck<'_> {
    pub fn kind(&self, at: usize) -> Option<Kind> {
        self.tokens.get(at).map(|token| token.kind)
    }

    pub fn spelling(&self, at: usize) -> String {
        self.tokens
            .get(at)
            .map_or_else(String::new, |token| excerpt(&self.text[token.span.range()]))
    }

    /// Whether the grammar could have taken the terminal with this name.
    pub fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|quoted| quoted.trim_matches('"') == terminal)
    }

    /// What should have come, and advice.
    fn wanted(&self) -> (&'static str, &'static str) {
        const FOR: &str = "write `for i <= 1 to n`, `for i <= n downto 1` or `for x in xs`";
        const FUNCTION: &str = "a header looks like `function name(a, b = 1, ...rest)`";
        const CONDITIONAL: &str = "as a value, `if c then a else b` needs all three parts";
        const OPERATOR: &str = "a comma or an operator may be missing";
        let form = match self.role {
            Role::Header(BlockKind::For) => Some(FOR),
            Role::Header(BlockKind::Function) => Some(FUNCTION),
            _ => None,
        };
        let (wanted, hint) = if self.expects("string") {
            let hint = if self.at == self.tokens.len() {
                "a statement ends with its line, unless a bracket is still open"
            } else {
                "a value is a number, a string, a name, a call or something in brackets"
            };
            ("a value", hint)
        } else if self.expects("integer") {
            ("a number", "a `+` with nothing on its left may only stand before a number")
        } else if self.expects("name") {
            ("a name", "a name starts with a letter or `_`")
        } else if self.expects("function") {
            ("`function`", FUNCTION)
        } else if self.expects("then") {
            ("`then`", CONDITIONAL)
        } else if self.expects("else") {
            ("`else`", CONDITIONAL)
        } else if self.expects("to") {
            ("`to` or `downto`", FOR)
        } else if self.expects(")") {
            (if self.expects(",") { "`,` or `)`" } else { "`)`" }, OPERATOR)
        } else if self.expects("]") {
            (if self.expects(",") { "`,` or `]`" } else { "`]`" }, OPERATOR)
        } else if self.expects("}") {
            ("`,` or `}`", OPERATOR)
        } else if self.expects(":") {
            ("`:`", "braces hold pairs, as in `{\"a\": 1}`; a list is written `[1, 2]`")
        } else if self.expects("in") && !self.expects("+") {
            ("`<=` or `in`", FOR)
        } else if self.expects("(") && !self.expects("+") {
            ("`(`", FUNCTION)
        } else if self.at == self.tokens.len() {
            ("an assignment", "commas separate the targets of an assignment: `a, b <= b, a`")
        } else if self.role == Role::Statement {
            ("the end of the statement", "write one statement on each line")
        } else {
            ("the end of the header", "put `then` or `do` before a statement on the same line")
        };
        (wanted, form.unwrap_or(hint))
    }
}
