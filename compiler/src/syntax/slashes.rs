//! `(lo + hi) // 2` is a division in Python and a comment here, so it is refused.

use super::builder::Builder;
use super::clause::{self, Clause, Role};
use super::lexer::{Brackets, Lexed, lex};
use super::parser::Form;
use super::token::{Kind, Token, visible};
use super::tree::Tree;
use crate::CompileError;
use toyc_bytecode::{Builtin, Span};

/// How many tokens on either side of a comment are parsed again with it, in a long statement.
const CONTEXT: usize = 200;

/// A `//` comment whose line would also parse with `//` as an operator.
#[derive(Clone, Debug)]
pub struct Slashes {
    pub comment: Span,
    /// The token before it.
    pub after: Span,
    /// The variables that the comment would read.
    pub names: Vec<String>,
    line: Span,
}

impl Slashes {
    pub fn error(&self) -> CompileError {
        let title = "`//` starts a comment, but this looks like a division";
        CompileError::new(title, self.comment, "this would be ignored")
            .hint("to divide and round down, write `div`; for a comment, write `#`")
    }
}

pub fn find(text: &str, lexed: &Lexed, form: Form) -> Vec<Slashes> {
    let mut scratch = Tree::default();
    let found = lexed.slashes.iter().filter_map(|&(at, comment)| {
        let mut divisor = divisor(text, comment)?;
        // `n //= 2` parses wherever `n *= 2` does.
        let is_update = text[comment.range()].starts_with("//=") && divisor[0].kind == Kind::Equals;
        divisor.drain(..usize::from(is_update));
        let kind = if is_update { Kind::TimesGets } else { Kind::Div };
        let line = &lexed.lines[lexed.lines.partition_point(|line| line.tokens.end < at)].tokens;
        let (before, after) = (&lexed.tokens[line.start..at], &lexed.tokens[at..line.end]);
        let operator = Token { kind, span: Span { end: comment.start + 2, ..comment } };
        // Inside a long bracket, what counts is whether the comment can continue a value.
        let is_long = line.len() > CONTEXT && !after.is_empty();
        let mut tokens = if is_long {
            [&[Token { kind: Kind::Nil, ..operator }, operator], &divisor[..]].concat()
        } else {
            [before, &[operator], &divisor, after].concat()
        };
        tokens.pop_if(|last| is_long && last.kind == Kind::Comma);
        let mut builder = Builder::new(&mut scratch, text, comment.source);
        parses(&mut builder, &mut tokens, if is_long { Form::Expression } else { form }).then(
            || Slashes {
                comment,
                after: lexed.tokens[at - 1].span,
                names: variables(text, &tokens, comment),
                line: lexed.tokens[line.start].span.to(lexed.tokens[line.end - 1].span),
            },
        )
    });
    found.collect()
}

/// Replaces the errors that a division, taken for a comment, may have caused.
pub fn blame(errors: Vec<CompileError>, slashes: &[Slashes], tree: &Tree) -> Vec<CompileError> {
    // The program did not parse, so a name counts as defined if any code uses it.
    let is_defined = |name: &String| tree.symbol(name).is_some() || Builtin::named(name).is_some();
    let is_division = |slashes: &&Slashes| slashes.names.iter().all(is_defined);
    let explain = |error: CompileError| {
        let cause = slashes.iter().filter(is_division).find(|slashes| {
            let line = slashes.line.start..=slashes.line.end;
            error.labels.iter().any(|label| line.contains(&label.span.start))
        });
        cause.map_or(error, Slashes::error)
    };
    errors.into_iter().take(crate::MAX_ERRORS).map(explain).collect()
}

/// The tokens of a comment, up to the next comment mark, unless they are plainly prose.
fn divisor(text: &str, comment: Span) -> Option<Vec<Token>> {
    let lexed = lex(text, Span { start: comment.start + 2, ..comment });
    let is_code = lexed.errors.is_empty() && lexed.brackets == Brackets::Balanced;
    let is_prose = matches!(lexed.tokens[..], [a, b, ..] if a.kind == Kind::Name && b.kind == Kind::Name
        && !["to", "downto", "by", "step"].contains(&&*text[b.span.range()].to_ascii_lowercase()));
    (is_code && !is_prose && !lexed.tokens.is_empty()).then_some(lexed.tokens)
}

fn parses(builder: &mut Builder, tokens: &mut [Token], form: Form) -> bool {
    if tokens.iter().any(|token| token.kind == Kind::Invalid) {
        return false;
    }
    let (all, span) = (0..tokens.len(), tokens[0].span);
    if form == Form::Expression {
        let clause = Clause { role: Role::Statement, tokens: all, span };
        return builder.clause(tokens, &clause, true).is_ok();
    }
    let mut clauses = Vec::new();
    clause::split(builder.text, tokens, all, &mut clauses);
    // A line that starts with a statement has nothing after it.
    let is_one_line = clauses.len() == 1 || clauses[0].role != Role::Statement;
    is_one_line
        && clauses.iter().all(|clause| {
            builder.clause(tokens, clause, false).is_ok_and(|says| {
                let own = &tokens[clause.tokens.clone()];
                // A REPL shows a bare value, but nobody divides what `print` gives.
                let prints =
                    own.first().is_some_and(|first| &builder.text[first.span.range()] == "print");
                let shows_value = form == Form::Entry && clauses.len() == 1 && !prints;
                shows_value || builder.check_statement(&says, own).is_ok()
            })
        })
}

/// The names within `comment`, other than those of fields.
fn variables(text: &str, tokens: &[Token], comment: Span) -> Vec<String> {
    let reads = tokens.windows(2).filter(|pair| {
        pair[1].kind == Kind::Name && pair[0].kind != Kind::Dot && comment.contains(pair[1].span)
    });
    reads.map(|pair| visible(&text[pair[1].span.range()]).into_owned()).collect()
}
