//! Recognises the habits of other languages and of textbooks, and says what to write instead.

use super::clause::{Clause, Role, outermost};
use super::layout::ClauseLine;
use super::lexer::{Lexed, Line};
use super::token::{BlockKind, Kind, Token};
use super::tree::{Expr, ExprKind};
use super::unexpected::Stuck;
use crate::error::{CompileError, excerpt};
use toyc_bytecode::{Comparison, Span};

pub const HYPHEN_HINT: &str = "`-` always subtracts: join the words of a name with `_`";

pub const COMMENT_HINT: &str = "start a comment with `#`, `//` or `▷`";
const DECLARERS: [&str; 9] =
    ["var", "let", "const", "val", "local", "declare", "dim", "set", "initialize"];

/// The habit behind a syntax error, if it is a known one.
pub fn recognise(stuck: &Stuck) -> Option<CompileError> {
    let statement = (stuck.role == Role::Statement).then_some(stuck.tokens);
    let brace = (0..stuck.tokens.len()).take(stuck.at + 1).find(|&at| {
        is_body_brace(stuck.tokens, at) || (at == 0 && stuck.kind(0) == Some(Kind::OpenBrace))
    });
    brace
        .filter(|&at| at > 0 || statement.is_some())
        .map(|at| braces(stuck.tokens[at].span))
        .or_else(|| statement.filter(|_| stuck.at <= 2).and_then(|s| first_word(stuck.text, s)))
        .or_else(|| keyword_as_name(stuck))
        .or_else(|| in_header(stuck))
        .or_else(|| at_token(stuck))
        .or_else(|| full_stop(stuck))
}

/// Whether the token at `at` is a `{` where only the start of a body would make sense.
pub fn is_body_brace(tokens: &[Token], at: usize) -> bool {
    let before = at.checked_sub(1).map(|before| tokens[before].kind);
    tokens[at].kind == Kind::OpenBrace
        && before.is_some_and(|kind| {
            kind.ends_value() || matches!(kind, Kind::Else | Kind::Do | Kind::Try | Kind::Repeat)
        })
}

pub fn braces(span: Span) -> CompileError {
    CompileError::new("braces do not make a block", span, "")
        .hint("remove `{` and `}`, and indent the body or close it with `end`")
}

/// A statement that starts with a keyword of some other language.
fn first_word(text: &str, tokens: &[Token]) -> Option<CompileError> {
    let (first, last) = (tokens.first()?, tokens.last()?);
    let word = &text[first.span.range()];
    let rest = tokens.get(1).map_or("…", |second| &text[second.span.to(last.span).range()]);
    let rest = excerpt(rest);
    let defines = tokens.get(2).is_some_and(|third| third.kind == Kind::OpenParen);
    let hint = match word.to_ascii_lowercase().as_str() {
        _ if tokens.get(1).is_some_and(|second| second.kind == Kind::Assign) => return None,
        "input" | "output" | "require" | "ensure" | "data" | "result" | "precondition"
            if rest.starts_with([':', '：']) =>
        {
            "start the line with `#` to make it a comment".into()
        }
        "print" | "output" | "display" | "write" | "puts" | "echo" | "println" => {
            format!("write `print({rest})`")
        }
        "read" | "input" => format!("write `{rest} <= input()`, with `int(…)` for a number"),
        "assert" => format!("write `assert({rest})`"),
        "swap" | "exchange" => "to swap two values, write `a, b <= b, a`".into(),
        "algorithm" | "func" | "fn" | "fun" | "sub" | "subroutine" | "proc" | "define" | "void"
        | "public" | "static" | "method" => "start a function with `function name(a, b)`".into(),
        word if is_type(word) && defines => {
            "start a function with `function name(a, b)`, with no types".into()
        }
        word if is_type(word) || DECLARERS.contains(&word) => {
            "a variable needs no declaration: assign it, as in `x <= 0`".into()
        }
        "increment" | "decrement" => "write `x += 1` or `x -= 1`".into(),
        "append" | "add" | "insert" | "push" => "to add to a list, write `push(list, item)`".into(),
        "call" => format!("a call needs no keyword: write `{rest}`"),
        "begin" | "is" => "remove it: a body starts right after its header".into(),
        "fi" | "od" | "done" | "next" | "wend" | "endloop" => "close a block with `end`".into(),
        "do" => "remove it, or for a loop that tests last, write `repeat` … `until c`".into(),
        "then" => "put `then` at the end of the `if` line, or leave it out".into(),
        "loop" | "forever" => "write `while true`, `while c` or `for i <= 1 to n`".into(),
        "foreach" | "forall" => "write `for each x in xs`".into(),
        "elsif" | "otherwise" => "write `else if c` or `else`".into(),
        "switch" | "case" | "match" | "when" | "unless" => "write `if` … `else if` … `else`".into(),
        "throw" | "error" => format!("write `raise {rest}`"),
        "except" | "rescue" => "write `catch` or `catch error`".into(),
        "finally" => "put the statements after the `try` block".into(),
        "pass" | "skip" => "remove it: a body may be empty if it is closed with `end`".into(),
        "goto" | "go" => "use a loop with `break` or `continue`, or call a function".into(),
        "returns" | "yield" => "give a function's result with `return value`".into(),
        "class" | "struct" | "record" => "make a record with `{left: l, right: r}`".into(),
        "import" | "include" | "from" => "remove it: the built-in functions need no import".into(),
        _ => return None,
    };
    let title = match word {
        "print" | "assert" => format!("`{word}` needs parentheses"),
        _ => format!("`{word}` does not start a statement"),
    };
    Some(CompileError::new(title, first.span, "").hint(hint))
}

fn is_type(word: &str) -> bool {
    let types = ["int", "integer", "float", "real", "double", "long", "bool", "boolean", "string"];
    types.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// Explains `tokens`, which follow a function's header on its line and are no statement.
pub fn result_type(text: &str, tokens: &[Token]) -> Option<CompileError> {
    let (first, last) = (tokens.first()?.span, tokens.last()?.span);
    let word = &text[first.range()];
    (tokens.len() <= 2 && word.eq_ignore_ascii_case("returns")
        || tokens.len() == 1 && is_type(word))
    .then(|| {
        CompileError::new("a header has no result type", first.to(last), "")
            .hint("remove it, and give the result in the body with `return value`")
    })
}

fn full_stop(stuck: &Stuck) -> Option<CompileError> {
    let dot =
        stuck.tokens.last().filter(|it| it.kind == Kind::Dot && stuck.at == stuck.tokens.len())?;
    let hint = "remove it, or write the name of a field after it";
    Some(CompileError::new("a statement does not end in a full stop", dot.span, "").hint(hint))
}

fn keyword_as_name(stuck: &Stuck) -> Option<CompileError> {
    let is_assigned = stuck.kind(1).is_some_and(|kind| kind.can_assign() || kind == Kind::Assign);
    let at = if is_assigned && stuck.at <= 1 { 0 } else { stuck.at };
    let word = stuck.spelling(at);
    let keyword = Kind::keyword(&word).filter(|_| stuck.kind(at) != Some(Kind::Name))?;
    let is_alone = stuck.kind(at + 1).is_none_or(|next| !next.is_atom() && !next.opens());
    let only_a_name_fits = stuck.expects("name") && !stuck.expects("string");
    let could_be_a_value = stuck.expects("name") && is_alone && keyword != Kind::Not;
    ((is_assigned && at == 0) || only_a_name_fits || could_be_a_value).then(|| {
        let title = format!("`{word}` is a keyword, so it cannot be a name");
        CompileError::new(title, stuck.tokens[at].span, "")
            .hint(format!("choose another name, such as `{word}_`"))
    })
}

fn in_header(stuck: &Stuck) -> Option<CompileError> {
    let span = stuck.tokens.get(stuck.at)?.span;
    let (title, hint) = match (stuck.role, stuck.kind(stuck.at)?) {
        (Role::Header(BlockKind::Function), Kind::Minus) if stuck.expects("(") => {
            ("a name cannot contain a hyphen", HYPHEN_HINT)
        }
        (Role::Header(BlockKind::Function), Kind::Colon | Kind::Name | Kind::OpenSquare)
            if stuck.expects(")") =>
        {
            ("a parameter is only a name", "leave out types and sizes: `function f(a, n)`")
        }
        (Role::Catch, _) => (
            "a `catch` takes one name at most",
            "write `catch` or `catch e`; a statement on the same line needs `:` before it",
        ),
        _ => return None,
    };
    Some(CompileError::new(title, span, "").hint(hint))
}

/// Habits that show in the token at which the grammar stopped, and the one before it.
fn at_token(stuck: &Stuck) -> Option<CompileError> {
    use Kind as K;
    let (at, found) = (stuck.at, *stuck.tokens.get(stuck.at)?);
    let before = at.checked_sub(1).map(|before| stuck.tokens[before]);
    let touches = before.is_some_and(|before| before.span.end == found.span.start);
    let (word, previous) = (stuck.spelling(at), stuck.spelling(at.wrapping_sub(1)));
    let (title, hint): (String, &str) = match (before.map(|before| before.kind), found.kind) {
        _ if stuck.role == Role::Header(BlockKind::For) && (!touches || found.kind == K::Comma) => {
            return None;
        }
        (Some(K::Int), K::Name) if touches && previous == "0" && word.starts_with(['x', 'b']) => {
            ("numbers are written in decimal".into(), "write the value in base ten")
        }
        (Some(K::Int | K::Float), K::Name) | (Some(K::CloseParen), K::Name | K::Int) if touches => {
            let hint = format!("to multiply, write `{previous} * {word}`");
            let span = before?.span.to(found.span);
            return Some(CompileError::new("a product needs a `*`", span, "").hint(hint));
        }
        (None, K::Mod) if word == "%" => ("`%` does not start a comment".into(), COMMENT_HINT),
        (Some(K::Name), K::Name)
            if stuck.spelling(at.wrapping_sub(2)) == "%" && stuck.role == Role::Statement =>
        {
            let (title, sign) = ("`%` does not start a comment", stuck.tokens[at - 2].span);
            return Some(
                CompileError::new(title, sign, "this takes a remainder").hint(COMMENT_HINT),
            );
        }
        (Some(K::OpenParen), K::Times)
            if touches
                && stuck.tokens[at + 1..]
                    .windows(2)
                    .any(|it| [it[0].kind, it[1].kind] == [K::Times, K::CloseParen]) =>
        {
            ("`(*` does not start a comment".into(), COMMENT_HINT)
        }
        (
            Some(K::And | K::Or),
            K::Less
            | K::LessEquals
            | K::AtMost
            | K::Greater
            | K::AtLeast
            | K::Equals
            | K::Same
            | K::Differs,
        ) => (
            format!("this `{word}` has nothing on its left"),
            "write each comparison in full, as in `x > 1 and x < 5`",
        ),
        (_, K::Name) if word.eq_ignore_ascii_case("times") => (
            format!("`{word}` is not a keyword"),
            "to repeat something, write `for i <= 1 to n`; to multiply, write `*`",
        ),
        (Some(K::Name), K::Name)
            if at == 1 && stuck.tokens.iter().any(|it| it.kind == K::Assign) =>
        {
            (
                "only one name can be assigned here".into(),
                "join the words of a name with `_`; a variable has no type; a function starts with `function f(n)`",
            )
        }
        (Some(K::Name), K::Str) if touches && previous == "f" => {
            ("a string cannot hold expressions".into(), "join with `+`, as in `\"n = \" + str(n)`")
        }
        (_, K::Dot) if stuck.kind(at + 1) == Some(K::Int) => {
            ("a number needs a digit before its point".into(), "write `0.5`")
        }
        (_, K::Comma) if at + 1 == stuck.tokens.len() && matches!(stuck.role, Role::Header(_)) => {
            ("a header does not end in a comma".into(), "remove it")
        }
        (_, K::Colon) if stuck.expects("]") => (
            "a slice has no step".into(),
            "write `a[i:j]`; to reverse or skip, `push` the items in a loop",
        ),
        (_, K::Ellipsis) if stuck.expects("]") => (
            format!("`{word}` does not make a range"),
            "slice with `a[i:j]`, which leaves out `j`; count with `for i <= 1 to n`",
        ),
        (Some(K::Plus), _) if at == 1 => (
            "a statement cannot start with `+`".into(),
            "to go on from the line above, put the whole expression in parentheses",
        ),
        (_, K::Semicolon) => ("a line holds one statement".into(), "start a new line here"),
        (Some(K::Equals | K::Assign), K::Less) => ("`=<` is not an operator".into(), "write `<=`"),
        (_, K::Not) if stuck.kind(at + 1) == Some(K::In) => {
            ("`not in` is not an operator".into(), "write `not (x in xs)`")
        }
        (Some(value), K::Not) if value.ends_value() && word == "!" => {
            ("`!` means \"not\"".into(), "there is no factorial operator: write a function for it")
        }
        (Some(value), K::If) if value.ends_value() || value.leaves() => (
            "the `if` comes first".into(),
            "write `if c then a else b` for a value, or `if c then` before a statement",
        ),
        (Some(_), K::If | K::Not) if stuck.expects("string") => {
            (format!("this `{word}` needs parentheses"), "put it in `(` and `)` with its operands")
        }
        (_, K::Function) => {
            ("a function that is a value is written with `=>`".into(), "write `(a, b) => a + b`")
        }
        (_, K::For) => {
            ("a `for` is a statement".into(), "start with `[]`, and `push` the items in a loop")
        }
        (Some(K::Name), _) if previous == "lambda" => {
            ("a function that is a value is written with `=>`".into(), "write `x => x + 1`")
        }
        (Some(K::Name), K::Name) if previous == "new" => (
            "there is no `new`".into(),
            "make a list with `[0] * n`, and a record with `{key: k, next: nil}`",
        ),
        (Some(K::Name), K::Name) if word == "of" => {
            ("`of` is not an operator".into(), "write a call, such as `len(a)`")
        }
        (_, K::Name) if word.eq_ignore_ascii_case("is") || word.eq_ignore_ascii_case("equals") => (
            format!("`{word}` is not an operator"),
            "compare with `=` or `!=`, as in `x = nil`, `n mod 2 = 0` or `len(a) = 0`",
        ),
        (_, K::Name) if word.eq_ignore_ascii_case("xor") => {
            ("`xor` is not an operator".into(), "for booleans, write `a != b`")
        }
        (_, K::Gets | K::PlusGets | K::MinusGets | K::TimesGets) => (
            format!("`{word}` assigns, and an assignment is not a value"),
            "assign in a statement of its own; to compare, write `=`",
        ),
        (_, K::Comma) if stuck.expects("]") && !stuck.expects("string") => {
            ("an index is one value".into(), "index a table in two steps: `t[i][j]`")
        }
        (Some(K::Str), K::Str) if touches && previous.len() == 2 => {
            ("there are no triple quotes".into(), "start each line of a comment with `#`")
        }
        (_, K::Comma) if !stuck.expects("name") && !stuck.expects(":") => (
            "only one value can stand here".into(),
            "put several in a list, `[a, b]`; write a large number as `1_000_000`",
        ),
        (_, K::Colon) if at == 1 && stuck.role == Role::Statement => (
            "there are no labels or type declarations".into(),
            "assign with `x <= 0`, or start the line with `#` to make it a comment",
        ),
        (_, K::Colon) if stuck.kind(1) == Some(K::OpenParen) && stuck.role == Role::Statement => {
            return Some(missing_function(stuck.text, stuck.tokens[0].span.to(before?.span)));
        }
        (None, K::Assign) => (
            "a statement cannot start with this".into(),
            "an assignment starts with its target, and a function's result with `return`",
        ),
        _ => return None,
    };
    Some(CompileError::new(title, found.span, "").hint(hint))
}

/// The error for an expression that stands as a statement.
pub fn unused_value(text: &str, tokens: &[Token], expr: &Expr) -> CompileError {
    if let [first, hyphen, second, ..] = *tokens
        && (first.kind, hyphen.kind) == (Kind::Name, Kind::Minus)
        && first.span.end == hyphen.span.start
        && text[second.span.range()].starts_with(char::is_alphabetic)
        && outermost(tokens).any(|(_, kind)| kind == Kind::OpenParen)
    {
        let span = first.span.to(second.span);
        return CompileError::new("a name cannot contain a hyphen", span, "").hint(HYPHEN_HINT);
    }
    let hint = match &expr.kind {
        ExprKind::Map(_) | ExprKind::Record(_) => return braces(tokens[0].span),
        ExprKind::Name(_) => "to call a function, add `()`; to give a result, write `return` first",
        ExprKind::Compare { links, .. } if links[0].op != Comparison::In => {
            "this compares; to assign, write `<=`, `←` or `=`"
        }
        _ => "to give it as the result, write `return` before it; to show it, use `print(…)`",
    };
    let is_bare_word =
        tokens.len() <= 3 && tokens.get(1).is_none_or(|second| second.kind != Kind::OpenParen);
    first_word(text, tokens)
        .filter(|_| is_bare_word)
        .unwrap_or_else(|| CompileError::new("this value is never used", expr.span, "").hint(hint))
}

/// A listing that was pasted with the numbers of its lines.
pub fn line_numbers(text: &str, lexed: &Lexed) -> Option<CompileError> {
    let spelling = |token: Token| &text[token.span.range()];
    let is_number = |token| spelling(token).bytes().all(|b| b.is_ascii_digit());
    // The lexer stops before a `)` that closes nothing.
    let closes = |token: Token| text[token.span.end as usize..].starts_with(") ");
    let is_spaced_word = |before: Token, next: Token| {
        spelling(next).starts_with(char::is_alphabetic)
            && !matches!(next.kind, Kind::Div | Kind::Mod | Kind::In | Kind::And | Kind::Or)
            && before.span.end < next.span.start
    };
    let is_mark = |token: Token| matches!(token.kind, Kind::Colon | Kind::Dot);
    let number_of = |line: &Line| match lexed.tokens[line.tokens.clone()] {
        [number] if is_number(number) && closes(number) => Some(number.span),
        [number, next, ..] if is_number(number) => {
            (is_mark(next) || is_spaced_word(number, next)).then_some(number.span)
        }
        [open, number, close, next, ..] if spelling(open) == "(" && is_number(number) => {
            (closes(number) && is_spaced_word(close, next)).then_some(open.span.to(close.span))
        }
        [step, number, mark, ..] if spelling(step).eq_ignore_ascii_case("step") => {
            (is_number(number) && is_mark(mark)).then_some(step.span.to(number.span))
        }
        _ => None,
    };
    // The branches of a `case` start with numbers too.
    let is_case = |line: &Line| {
        matches!(lexed.tokens[line.tokens.clone()], [first, .., last] if last.kind == Kind::Name
        && spelling(first).eq_ignore_ascii_case("case"))
    };
    let number = lexed.lines.iter().take_while(|line| !is_case(line)).find_map(number_of)?;
    let error = CompileError::new("this line starts with a line number", number, "");
    Some(error.hint("remove the numbers, and keep the indentation that follows them"))
}

/// Explains a layout fault at `clause` by a line such as `GCD(a, b)` just above it.
pub fn header_without_keyword(
    text: &str,
    lexed: &Lexed,
    lines: &[ClauseLine],
    clauses: &[Clause],
    clause: usize,
) -> Option<CompileError> {
    let line = lines.iter().position(|line| line.clauses.start == clause)?;
    let above = &lines[line.checked_sub(1)?];
    let header = &clauses[above.clauses.start];
    let tokens = &lexed.tokens[header.tokens.clone()];
    let [name, open, params @ .., close] = tokens else { return None };
    let is_header = header.role == Role::Statement
        && [name.kind, open.kind, close.kind] == [Kind::Name, Kind::OpenParen, Kind::CloseParen]
        && params.iter().all(|token| matches!(token.kind, Kind::Name | Kind::Comma))
        && toyc_bytecode::Builtin::named(&text[name.span.range()]).is_none()
        && above.indent.range().len() <= lines[0].indent.range().len()
        && above.indent.range().len() < lines[line].indent.range().len();
    is_header.then(|| {
        missing_function(text, header.span).label(clauses[clause].span, "this is indented under it")
    })
}

fn missing_function(text: &str, header: Span) -> CompileError {
    CompileError::new(
        "this header needs the keyword `function`",
        header,
        "without it, this is a call",
    )
    .hint(format!("write `function {}`", excerpt(&text[header.range()])))
}
