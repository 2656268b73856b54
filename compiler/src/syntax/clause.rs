//! Cuts a line into clauses: `if c then x <= 1 else x <= 2 end` has five.

use super::token::{BlockKind, Kind, Token};
use std::ops::Range;
use toyc_bytecode::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    pub role: Role,
    /// The tokens for the grammar. Those of a condition leave out its keyword.
    pub tokens: Range<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Statement,
    Header(BlockKind),
    ElseIf,
    Else,
    Catch,
    Until,
    /// With the block that it names, as `end if` does.
    End(Option<BlockKind>),
}

impl Role {
    pub fn ends_body(self) -> bool {
        !matches!(self, Role::Statement | Role::Header(_))
    }

    pub fn has_condition(self) -> bool {
        use BlockKind::{If, While};
        matches!(self, Role::Header(If | While) | Role::ElseIf | Role::Until)
    }
}

/// Appends the clauses of `line`, and settles the tokens whose meaning depends on their place.
pub fn split(text: &str, tokens: &mut [Token], line: Range<usize>, clauses: &mut Vec<Clause>) {
    let tokens = &mut tokens[..line.end];
    let mut start = line.start;
    while start < line.end {
        let (role, keywords) = role(&tokens[start..]);
        let from = start + keywords;
        let to = from + length(role, &tokens[from..]);
        match role {
            Role::Statement => mark_assignment(&mut tokens[from..to]),
            Role::Header(BlockKind::For) => mark_for_words(text, &mut tokens[from..to]),
            _ => {}
        }
        let kind = |at: usize| tokens.get(at).map(|token| token.kind);
        let mut next = to;
        if !matches!(role, Role::Statement | Role::Until | Role::End(_)) {
            next += usize::from(matches!(kind(next), Some(Kind::Then | Kind::Do)));
            next += usize::from(kind(next) == Some(Kind::Colon));
        }
        let span = tokens[start].span.to(tokens[next - 1].span);
        clauses.push(Clause { role, tokens: from..to, span });
        start = next + usize::from(kind(next) == Some(Kind::Semicolon));
    }
}

/// What the clause that starts `tokens` is, and how many keywords the grammar need not see.
fn role(tokens: &[Token]) -> (Role, usize) {
    let second = tokens.get(1).map(|token| token.kind);
    // `end <= 5` is an attempt to use a keyword as a name.
    if second.is_some_and(Kind::can_assign) {
        return (Role::Statement, 0);
    }
    match (tokens[0].kind, second) {
        (Kind::Else, Some(Kind::If)) => (Role::ElseIf, 2),
        (Kind::ElseIf, _) => (Role::ElseIf, 1),
        (Kind::Else, _) => (Role::Else, 1),
        (Kind::Catch, _) => (Role::Catch, 0),
        (Kind::Until, _) => (Role::Until, 1),
        (Kind::EndOf(block), _) => (Role::End(Some(block)), 1),
        (Kind::End, _) => {
            let named = second.and_then(block_kind);
            (Role::End(named), 1 + usize::from(named.is_some()))
        }
        (first, _) => match block_kind(first) {
            Some(block @ (BlockKind::Function | BlockKind::For)) => (Role::Header(block), 0),
            Some(block) => (Role::Header(block), 1),
            None => (Role::Statement, 0),
        },
    }
}

fn block_kind(keyword: Kind) -> Option<BlockKind> {
    Some(match keyword {
        Kind::Function | Kind::Tailrec => BlockKind::Function,
        Kind::If => BlockKind::If,
        Kind::While => BlockKind::While,
        Kind::For => BlockKind::For,
        Kind::Repeat => BlockKind::Repeat,
        Kind::Try => BlockKind::Try,
        _ => return None,
    })
}

/// How many of `tokens` belong to a clause with this role.
fn length(role: Role, tokens: &[Token]) -> usize {
    if matches!(role, Role::Else | Role::Header(BlockKind::Repeat | BlockKind::Try)) {
        return 0;
    }
    let is_header = matches!(role, Role::Header(_) | Role::ElseIf | Role::Catch);
    let kind_at = |at: usize| tokens.get(at).map(|token| token.kind);
    // Each `if` inside the clause is an expression, which owns the next `then` and `else`.
    let mut conditionals = 0;
    for (at, kind) in outermost(tokens) {
        let before = at.checked_sub(1).and_then(kind_at);
        let could_stop = before.map_or(!matches!(role, Role::Statement | Role::Catch), |before| {
            before.ends_value() || before.leaves() || matches!(before, Kind::Debugger | Kind::Catch)
        });
        match kind {
            Kind::CloseParen if role == Role::Header(BlockKind::Function) => return at + 1,
            Kind::If => conditionals += 1,
            Kind::Then if conditionals > 0 => {}
            Kind::Else if conditionals > 0 => conditionals -= 1,
            Kind::Then | Kind::Do | Kind::Colon if is_header => return at,
            Kind::Semicolon if could_stop && kind_at(at + 1).is_none_or(Kind::ends_body) => {
                return at;
            }
            _ if kind.leaves() && is_header && role != Role::Catch && could_stop => return at,
            _ if kind.ends_body() && could_stop => return at,
            _ => {}
        }
    }
    tokens.len()
}

/// The tokens that no bracket encloses, with their indices.
pub fn outermost(tokens: &[Token]) -> impl Iterator<Item = (usize, Kind)> {
    let mut depth = 0_usize;
    tokens.iter().enumerate().filter_map(move |(at, token)| {
        depth = depth.saturating_sub(usize::from(token.kind.closes()));
        let outside = depth == 0;
        depth += usize::from(token.kind.opens());
        outside.then_some((at, token.kind))
    })
}

/// The first `<=` or `=` of a statement assigns, unless a keyword or `+=` came before it.
fn mark_assignment(tokens: &mut [Token]) {
    use Kind::{MinusGets, PlusGets, Raise, Return, TimesGets};
    let sign = outermost(tokens).find(|&(_, kind)| {
        kind.can_assign() || matches!(kind, Return | Raise | PlusGets | MinusGets | TimesGets)
    });
    if let Some((at, _)) = sign.filter(|&(_, kind)| kind.can_assign()) {
        tokens[at].kind = Kind::Assign;
    }
}

/// In a `for` header, `to`, `by` and the like are keywords wherever a name could not stand.
fn mark_for_words(text: &str, tokens: &mut [Token]) {
    let is = |token: Token, word: &str| {
        token.kind == Kind::Name && text[token.span.range()].eq_ignore_ascii_case(word)
    };
    match tokens {
        [_, each, name, ..] if is(*each, "each") && name.kind == Kind::Name => {
            each.kind = Kind::Each
        }
        [_, _, sign, ..] if sign.kind.can_assign() => sign.kind = Kind::Assign,
        _ => {}
    }
    let words = [("to", Kind::To), ("downto", Kind::Downto), ("by", Kind::By), ("step", Kind::By)];
    for at in 1..tokens.len() {
        if let Some(&(_, kind)) = words.iter().find(|(word, _)| is(tokens[at], word))
            && tokens[at - 1].kind.ends_value()
        {
            tokens[at].kind = kind;
        }
    }
}
