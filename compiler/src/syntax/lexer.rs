//! Turns text into tokens, and groups them into lines. A line goes on while a bracket is open.

use super::characters;
use super::habits;
use super::token::{Kind, Token, is_space, visible};
use crate::CompileError;
use logos::Logos;
use std::ops::Range;
use toyc_bytecode::Span;

#[derive(Debug, Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub lines: Vec<Line>,
    /// Each `//` comment that follows a value, with the index of the token after it.
    pub slashes: Vec<(usize, Span)>,
    pub errors: Vec<CompileError>,
    pub brackets: Brackets,
}

/// Unless the brackets balance, the lines mean nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Brackets {
    #[default]
    Balanced,
    /// More text could still close them.
    Open,
    Broken,
}

/// A line that holds code.
#[derive(Clone, Debug)]
pub struct Line {
    pub indent: Span,
    pub tokens: Range<usize>,
}

/// The comments in `text`, each with its mark.
pub fn comments(text: &str) -> impl Iterator<Item = &str> {
    let tokens = Kind::lexer(text).spanned();
    let comments =
        tokens.filter(|(kind, _)| matches!(kind, Ok(Kind::Comment | Kind::SlashComment)));
    comments.map(|(_, range)| text[range].trim_end())
}

/// Lexes the part of `text` that `part` covers.
pub fn lex(text: &str, part: Span) -> Lexed {
    let mut lexer = Lexer { text, out: Lexed::default(), open: Vec::new(), line_has_error: false };
    let (mut line_start, mut starts_line) = (part.start, true);
    for (kind, range) in Kind::lexer(&text[part.range()]).spanned() {
        let (start, end) = (part.start + range.start as u32, part.start + range.end as u32);
        let span = Span { start, end, ..part };
        match kind.unwrap_or(Kind::Invalid) {
            Kind::Newline => (line_start, starts_line, lexer.line_has_error) = (end, true, false),
            Kind::Comment => {}
            Kind::SlashComment => {
                let after_value = lexer.previous().is_some_and(Kind::ends_value);
                if after_value && !starts_line {
                    lexer.out.slashes.push((lexer.out.tokens.len(), span));
                }
            }
            kind => {
                let indent = Span { start: line_start, end: start, ..part };
                let indent = std::mem::take(&mut starts_line).then_some(indent);
                if let Err(error) = lexer.push(Token { kind, span }, indent) {
                    return lexer.stop(Brackets::Broken, error);
                }
            }
        }
    }
    match lexer.open.last() {
        Some(&opener) => {
            let error = lexer.never_closed(opener);
            lexer.stop(Brackets::Open, error)
        }
        None => lexer.out,
    }
}

struct Lexer<'a> {
    text: &'a str,
    out: Lexed,
    /// The indices of the brackets that are still open.
    open: Vec<usize>,
    line_has_error: bool,
}

impl Lexer<'_> {
    fn previous(&self) -> Option<Kind> {
        self.out.tokens.last().map(|token| token.kind)
    }

    /// Adds a token, which has an `indent` if it is the first on its line.
    fn push(&mut self, mut token: Token, indent: Option<Span>) -> Result<(), CompileError> {
        let index = self.out.tokens.len();
        let spelling = &self.text[token.span.range()];
        // After a dot, any word is the name of a field.
        if token.kind == Kind::Name && (indent.is_some() || self.previous() != Some(Kind::Dot)) {
            token.kind = Kind::keyword(&visible(spelling)).unwrap_or(Kind::Name);
        }
        match (indent, self.open.last()) {
            (Some(indent), None) => self.out.lines.push(Line { indent, tokens: index..index }),
            (Some(_), Some(&opener)) if self.starts_statement(token) => {
                return Err(self.never_closed(opener));
            }
            _ => {}
        }
        if let Some(error) = characters::check(token, self.text) {
            token.kind = Kind::Invalid;
            if !std::mem::replace(&mut self.line_has_error, true) {
                self.out.errors.push(error);
            }
        }
        if token.kind.opens() {
            self.open.push(index);
        } else if token.kind.closes() {
            self.close(token)?;
        } else if token.kind == Kind::Colon {
            self.allow_keyword_as_field();
        }
        self.out.tokens.push(token);
        if let Some(line) = self.out.lines.last_mut() {
            line.tokens.end = index + 1;
        }
        Ok(())
    }

    fn starts_statement(&self, token: Token) -> bool {
        use Kind::{End, For, Function, Return, While};
        let is_field = self.text[token.span.end as usize..].starts_with(':');
        matches!(token.kind, End | For | Function | Return | While) && !is_field
    }

    /// Lets a record have a field such as `end`.
    fn allow_keyword_as_field(&mut self) {
        let in_braces =
            self.open.last().map(|&at| self.out.tokens[at].kind) == Some(Kind::OpenBrace);
        if let [.., before, word] = &mut self.out.tokens[..]
            && in_braces
            && matches!(before.kind, Kind::OpenBrace | Kind::Comma)
            && !word.kind.is_atom()
            && Kind::keyword(&self.text[word.span.range()]).is_some()
        {
            word.kind = Kind::Name;
        }
    }

    fn close(&mut self, closer: Token) -> Result<(), CompileError> {
        let spelling = &self.text[closer.span.range()];
        let Some(opener) = self.open.pop() else {
            let title = format!("this `{spelling}` closes nothing");
            return Err(CompileError::new(title, closer.span, "no bracket is open here")
                .hint("remove it, or add the bracket that it should match"));
        };
        let Token { kind, span } = self.out.tokens[opener];
        let (expected, wanted) = closer_of(kind);
        if closer.kind != expected {
            return Err(self.likely_cause(opener).unwrap_or_else(|| {
                let title = format!("expected `{wanted}`, but found `{spelling}`");
                CompileError::new(title, closer.span, "this is the wrong kind of bracket")
                    .label(span, "this one is still open")
                    .hint(format!("close the open bracket with `{wanted}` first"))
            }));
        }
        // `(a, b = 0) => e` is not LALR(1) unless its `(` is a token of its own.
        let after = self.text[closer.span.end as usize..].trim_start_matches(is_space);
        if kind == Kind::OpenParen && after.starts_with("=>") {
            self.out.tokens[opener].kind = Kind::OpenParams;
        }
        Ok(())
    }

    fn never_closed(&self, opener: usize) -> CompileError {
        self.likely_cause(opener).unwrap_or_else(|| {
            let Token { kind, span } = self.out.tokens[opener];
            let title = format!("this `{}` is never closed", &self.text[span.range()]);
            CompileError::new(title, span, "it opens here")
                .hint(format!("add the `{}` that matches it", closer_of(kind).1))
        })
    }

    /// A better explanation of an open bracket than that its partner was forgotten.
    fn likely_cause(&self, opener: usize) -> Option<CompileError> {
        let tokens = &self.out.tokens;
        let starts_body = |&&at: &&usize| habits::is_body_brace(tokens, at);
        if let Some(&brace) = self.open.iter().chain([&opener]).find(starts_body) {
            return Some(habits::braces(tokens[brace].span));
        }
        let swallows_bracket = |comment: Span| {
            let count = |brackets: [char; 4]| self.text[comment.range()].matches(brackets).count();
            count([')', '）', ']', '}']) > count(['(', '（', '[', '{'])
        };
        let mut later = self.out.slashes.iter().filter(|&&(at, _)| at > opener);
        let &(_, comment) = later.find(|&&(_, comment)| swallows_bracket(comment))?;
        let title = "`//` starts a comment, which hides a closing bracket (to divide, use `div`)";
        let error = CompileError::new(title, comment, "all of this is a comment")
            .label(tokens[opener].span, "so this is never closed");
        Some(error.hint("write `a div b` to divide and round down"))
    }

    fn stop(mut self, brackets: Brackets, error: CompileError) -> Lexed {
        // A broken string or a foreign symbol is the usual reason for a lost bracket.
        if self.out.errors.is_empty() {
            self.out.errors.push(error);
            self.out.brackets = brackets;
        } else {
            self.out.brackets = Brackets::Broken;
        }
        self.out
    }
}

fn closer_of(opener: Kind) -> (Kind, char) {
    match opener {
        Kind::OpenSquare => (Kind::CloseSquare, ']'),
        Kind::OpenBrace => (Kind::CloseBrace, '}'),
        _ => (Kind::CloseParen, ')'),
    }
}
