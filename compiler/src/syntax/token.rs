//! The tokens, with every spelling of each.

use logos::{Lexer, Logos};
use std::borrow::Cow;
use toyc_bytecode::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\x0C\u{A0}\u{2000}-\u{200A}\u{202F}\u{205F}\u{3000}]+")]
#[logos(skip r"[\u{AD}\u{200B}-\u{200F}\u{2060}\u{FEFF}]+")]
#[rustfmt::skip]
pub enum Kind {
    #[regex(r"\r\n|\n|\r")] Newline,
    #[regex("#|▷", rest_of_line)] Comment,
    /// A comment that might have been meant as a division.
    #[token("//", rest_of_line)] SlashComment,

    #[regex(r"[a-zA-Z_]|[^\x00-\x7F]", rest_of_name, priority = 0)] Name,
    #[regex("[0-9]+(_[0-9]+)*")] Int,
    #[regex(r"[0-9]+(_[0-9]+)*(\.[0-9]+(_[0-9]+)*([eE][-+−]?[0-9]+)?|[eE][-+−]?[0-9]+)")] Float,
    #[token("∞")] Infinity,
    #[regex(r#"["'“‘]"#, rest_of_string)] Str,

    #[regex(r"\(|（")] OpenParen,
    #[regex(r"\)|）")] CloseParen,
    #[token("[")] OpenSquare,
    #[token("]")] CloseSquare,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[regex(",|，")] Comma,
    #[regex(":|：")] Colon,
    #[regex(";|；")] Semicolon,
    #[token(".")] Dot,
    #[regex(r"\.\.\.|…")] Ellipsis,
    #[token("=>")] FatArrow,

    /// `←` or `:=`, which only ever assign.
    #[regex("←|:=")] Gets,
    /// `<-`, which is `<` and `-` in an expression.
    #[token("<-")] LessMinus,
    /// `<=`, which assigns or compares.
    #[token("<=")] LessEquals,
    /// `=`, which assigns or compares.
    #[token("=")] Equals,
    #[token("+=")] PlusGets,
    #[regex("[-−–]=")] MinusGets,
    #[regex("[*×∗·]=")] TimesGets,

    #[regex("===?")] Same,
    #[regex("!==?|<>|≠")] Differs,
    #[token("<")] Less,
    #[token("≤")] AtMost,
    #[token(">")] Greater,
    #[regex(">=|≥")] AtLeast,
    #[token("+")] Plus,
    #[regex("[-−–]")] Minus,
    #[regex("[*×∗·⋅]")] Times,
    #[token("/")] Slash,
    #[token("%")] Mod,
    #[regex(r"\^|\*\*")] Power,
    #[token("&&")] And,
    #[token("||")] Or,
    #[token("!")] Not,

    /// Text that is no part of the language. The lexer has reported it.
    #[regex(r"\+\+|[-−–][-−–]|/\*|\.\.|->|[/%^]=|<->|<<|>>")] Invalid,

    Div, In, True, False, Nil, Function, Tailrec, If, Then, Else, ElseIf, While, Do, For, Repeat,
    Until, Try, Catch, Return, Break, Continue, Raise, Global, Nonlocal, Debugger, End,
    /// `endif` and its like.
    EndOf(BlockKind),

    // Later steps give these kinds to tokens whose meaning depends on their place.
    Assign, OpenParams, To, Downto, By, Each,
    /// Tells the grammar that an expression follows, and not a statement.
    Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Function,
    If,
    While,
    For,
    Repeat,
    Try,
}

impl BlockKind {
    pub fn word(self) -> &'static str {
        match self {
            BlockKind::Function => "function",
            BlockKind::If => "if",
            BlockKind::While => "while",
            BlockKind::For => "for",
            BlockKind::Repeat => "repeat",
            BlockKind::Try => "try",
        }
    }
}

impl Kind {
    /// The keyword that `word` spells in any letter case.
    pub fn keyword(word: &str) -> Option<Kind> {
        let mut buffer = [0; "endprocedure".len()];
        let lower = buffer.get_mut(..word.len())?;
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"and" => Kind::And,
            b"or" => Kind::Or,
            b"not" => Kind::Not,
            b"div" => Kind::Div,
            b"mod" => Kind::Mod,
            b"in" => Kind::In,
            b"true" => Kind::True,
            b"false" => Kind::False,
            b"nil" | b"null" | b"none" => Kind::Nil,
            b"function" | b"procedure" | b"def" => Kind::Function,
            b"tailrec" => Kind::Tailrec,
            b"if" => Kind::If,
            b"then" => Kind::Then,
            b"else" => Kind::Else,
            b"elseif" | b"elif" => Kind::ElseIf,
            b"while" => Kind::While,
            b"do" => Kind::Do,
            b"for" => Kind::For,
            b"repeat" => Kind::Repeat,
            b"until" => Kind::Until,
            b"try" => Kind::Try,
            b"catch" => Kind::Catch,
            b"return" => Kind::Return,
            b"break" => Kind::Break,
            b"continue" => Kind::Continue,
            b"raise" => Kind::Raise,
            b"global" => Kind::Global,
            b"nonlocal" => Kind::Nonlocal,
            b"debugger" => Kind::Debugger,
            b"end" => Kind::End,
            b"endfunction" | b"endprocedure" | b"enddef" => Kind::EndOf(BlockKind::Function),
            b"endif" => Kind::EndOf(BlockKind::If),
            b"endwhile" => Kind::EndOf(BlockKind::While),
            b"endfor" => Kind::EndOf(BlockKind::For),
            b"endtry" => Kind::EndOf(BlockKind::Try),
            _ => return None,
        })
    }

    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenParams | Kind::OpenSquare | Kind::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseSquare | Kind::CloseBrace)
    }

    pub fn is_atom(self) -> bool {
        use Kind::{False, Float, Infinity, Int, Name, Nil, Str, True};
        matches!(self, Name | Int | Float | Infinity | Str | True | False | Nil)
    }

    pub fn ends_value(self) -> bool {
        self.is_atom() || self.closes()
    }

    pub fn is_operator(self) -> bool {
        use Kind::{And, Div, Minus, Mod, Or, Plus, Power, Slash, Times};
        matches!(self, Plus | Minus | Times | Slash | Div | Mod | Power | And | Or)
    }

    pub fn can_assign(self) -> bool {
        matches!(self, Kind::Gets | Kind::LessMinus | Kind::LessEquals | Kind::Equals)
    }

    /// Whether it ends the body before it.
    pub fn ends_body(self) -> bool {
        use Kind::{Catch, Else, ElseIf, End, EndOf, Until};
        matches!(self, End | EndOf(_) | Else | ElseIf | Catch | Until)
    }

    /// Whether it starts a statement that leaves its body.
    pub fn leaves(self) -> bool {
        matches!(self, Kind::Return | Kind::Break | Kind::Continue | Kind::Raise)
    }
}

/// Characters that take no room, which web pages and word processors leave in text.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

/// A name as its reader sees it.
pub fn visible(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.replace(is_invisible, "").into() }
}

fn rest_of_line(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(['\n', '\r']).unwrap_or(rest.len()));
}

fn rest_of_name(lexer: &mut Lexer<Kind>) -> bool {
    if !lexer.slice().starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        return false;
    }
    // Unicode allows `·` in a name, but here `n·m` is a product.
    let continues = |c| (unicode_ident::is_xid_continue(c) && c != '·') || is_invisible(c);
    let rest = lexer.remainder();
    lexer.bump(rest.find(|c| !continues(c)).unwrap_or(rest.len()));
    true
}

/// Takes a string up to its closing quote, or fails at the end of the line.
fn rest_of_string(lexer: &mut Lexer<Kind>) -> bool {
    let closer = match lexer.slice() {
        "“" => '”',
        "‘" => '’',
        "'" => '\'',
        _ => '"',
    };
    let mut escaped = false;
    for c in lexer.remainder().chars().take_while(|c| !matches!(c, '\n' | '\r')) {
        lexer.bump(c.len_utf8());
        if c == closer && !escaped {
            return true;
        }
        escaped = c == '\\' && !escaped;
    }
    false
}

/// Whether `c` only separates tokens.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}
