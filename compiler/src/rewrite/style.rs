//! How a file spells things, so that new code looks like the code around it.

use crate::Compilation;
use crate::syntax::{self, Block, DefId, ExprKind, Literal, Stmt, StmtKind};
use toyc_bytecode::{SourceId, Span};

/// The first example that some code has of each thing with several spellings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spellings<'c> {
    assign: Option<&'c str>,
    boolean: Option<&'c str>,
    nil: Option<&'c str>,
    not: Option<&'c str>,
    comment: Option<&'c str>,
    step: Option<&'c str>,
    /// Only blocks whose body has lines of its own count.
    branch: Option<Shape<'c>>,
    repetition: Option<Shape<'c>>,
}

#[derive(Clone, Copy, Debug)]
struct Shape<'c> {
    header: &'c str,
    end: Option<&'c str>,
}

impl<'c> Spellings<'c> {
    pub fn of(compilation: &'c Compilation, file: SourceId) -> Spellings<'c> {
        let Compilation { tree, sources, .. } = compilation;
        let source = &sources.get(file).text;
        let mut found = Spellings::default();
        let stmts = tree.stmts.values().filter(|stmt| stmt.span.source == file);
        stmts.for_each(|stmt| found.learn(compilation, stmt));
        for expr in tree.exprs.values().filter(|expr| expr.span.source == file) {
            let text = sources.text(expr.span);
            match expr.kind {
                ExprKind::Literal(Literal::Bool(_)) => found.boolean = found.boolean.or(Some(text)),
                ExprKind::Literal(Literal::Nil) => found.nil = found.nil.or(Some(text)),
                ExprKind::Not(_) => found.not = found.not.or(Some(text)),
                _ => {}
            }
        }
        found.comment = syntax::comments(source).next();
        found
    }

    fn learn(&mut self, compilation: &'c Compilation, stmt: &Stmt) {
        let text = |span: Span| compilation.sources.text(span);
        let (body, example) = match &stmt.kind {
            StmtKind::Assign { sign, .. } => {
                return self.assign = self.assign.or(Some(text(*sign)));
            }
            StmtKind::If { arms, .. } => (&arms[0].body, Some(&mut self.branch)),
            StmtKind::While { body, .. }
            | StmtKind::For { body, .. }
            | StmtKind::ForEach { body, .. } => (body, Some(&mut self.repetition)),
            StmtKind::Function(def) => (&compilation.tree[*def].body, None),
            _ => return,
        };
        let Some(step) = step_of(compilation, body) else { return };
        self.step = self.step.or((!step.is_empty()).then_some(step));
        if let Some(example) = example {
            example.get_or_insert(Shape { header: text(body.header), end: stmt.end.map(text) });
        }
    }
}

/// How much further than its header a body is indented, if it has lines of its own.
fn step_of<'c>(compilation: &'c Compilation, body: &Block) -> Option<&'c str> {
    let source = &compilation.sources.get(body.header.source).text;
    let first = compilation.tree[*body.statements.first()?].span;
    let (outer, inner) = (indent_at(source, body.header)?, indent_at(source, first)?);
    let step = inner.strip_prefix(outer).filter(|step| step.chars().all(char::is_whitespace));
    let width =
        |indent: &str| indent.chars().map(|c| 1 + usize::from(c == '\u{3000}')).sum::<usize>();
    Some(step.unwrap_or(if width(inner) == width(outer) { "" } else { "    " }))
}

/// What is before `span` on its line, if that is only space.
pub fn indent_at(source: &str, span: Span) -> Option<&str> {
    let before = &source[..span.start as usize];
    let code = before.trim_end_matches(|c| syntax::is_space(c) && !matches!(c, '\n' | '\r'));
    (code.is_empty() || code.ends_with(['\n', '\r'])).then(|| &before[code.len()..])
}

/// The spellings for new code in one function: its own, then the file's, then a guess.
#[derive(Debug)]
pub struct Style<'c> {
    pub assign: &'c str,
    pub comment: &'c str,
    pub newline: &'c str,
    /// One level of indentation.
    pub step: &'c str,
    /// Whether the function's body is in the column of its header.
    pub is_flat: bool,
    pub has_semicolons: bool,
    /// `function`, `procedure` or `def`, in the file's letter case.
    pub define: &'c str,
    /// A keyword whose letter case the new ones copy.
    sample: &'c str,
    function: Shape<'c>,
    spellings: Spellings<'c>,
}

impl<'c> Style<'c> {
    pub fn of(
        compilation: &'c Compilation,
        file: &Spellings<'c>,
        def: DefId,
        end: Option<Span>,
    ) -> Style<'c> {
        let Compilation { tree, sources, .. } = compilation;
        let (body, source) = (&tree[def].body, &sources.get(tree[def].span.source).text);
        let (mut own, mut first_return, mut last_simple) = (Spellings::default(), None, None);
        tree.walk_block(body, &mut |stmt| {
            own.learn(compilation, &tree[stmt]);
            match tree[stmt].kind {
                StmtKind::Return { .. } => first_return = first_return.or(Some(tree[stmt].span)),
                StmtKind::Expr(_) => last_simple = Some(tree[stmt].span),
                _ => {}
            }
        });
        let function =
            Shape { header: sources.text(body.header), end: end.map(|it| sources.text(it)) };
        let mut words = function.header.split(|c: char| !c.is_ascii_alphabetic());
        let define = words.find(|word| !word.is_empty() && !word.eq_ignore_ascii_case("tailrec"));
        let define = define.unwrap_or("function");
        let is_python = define == "def";
        let step = step_of(compilation, body);
        let after = |span: Span| &source[span.end as usize..];
        let ending = after(body.header).find(['\n', '\r']).map(|at| &after(body.header)[at..]);
        Style {
            assign: own.assign.or(file.assign).unwrap_or(if is_python { "=" } else { "<=" }),
            comment: match file.comment.and_then(|comment| comment.chars().next()) {
                Some('/') => "//",
                Some('▷') => "▷",
                _ => "#",
            },
            newline: (["\r\n", "\r"].into_iter())
                .find(|newline| ending.is_some_and(|ending| ending.starts_with(newline)))
                .unwrap_or("\n"),
            step: step.filter(|it| !it.is_empty()).or(own.step).or(file.step).unwrap_or("    "),
            is_flat: step == Some(""),
            has_semicolons: first_return
                .or(last_simple)
                .is_some_and(|it| after(it).starts_with(';')),
            define,
            sample: first_return.and_then(|it| sources.text(it).get(..6)).unwrap_or(define),
            function,
            spellings: Spellings {
                branch: own.branch.or(file.branch),
                repetition: own.repetition.or(file.repetition),
                nil: file.nil.or(is_python.then_some("None")),
                ..*file
            },
        }
    }

    pub fn keyword(&self, word: &str) -> String {
        in_case_of(self.sample, word)
    }

    pub fn boolean(&self, value: bool) -> String {
        let usual = if self.keyword("a") == "A" { self.sample } else { "True" };
        in_case_of(self.spellings.boolean.unwrap_or(usual), if value { "true" } else { "false" })
    }

    pub fn nil(&self) -> String {
        self.spellings.nil.map_or_else(|| self.keyword("nil"), str::to_owned)
    }

    /// With any space that has to follow it.
    pub fn not(&self) -> String {
        match self.spellings.not {
            Some(example) if example.starts_with('!') => "!".to_owned(),
            _ => self.keyword("not") + " ",
        }
    }

    pub fn returning(&self, value: &str) -> String {
        format!("{} {value}", self.keyword("return"))
    }

    pub fn choosing(&self, condition: &str, yes: &str, no: &str) -> String {
        let [when, then, otherwise] = ["if", "then", "else"].map(|word| self.keyword(word));
        format!("{when} {condition} {then} {yes} {otherwise} {no}")
    }

    pub fn assigning(&self, target: &str, value: &str) -> String {
        format!("{target} {} {value}", self.assign)
    }

    pub fn function_header(&self, name: &str, params: &str) -> String {
        let opener = self.opener(Some(self.function), "do");
        format!("{} {name}({params}){opener}", self.define)
    }

    pub fn function_end(&self) -> Option<&'c str> {
        self.function.end
    }

    pub fn if_header(&self, condition: &str) -> String {
        let opener = self.opener(self.spellings.branch, "then");
        format!("{} {condition}{opener}", self.keyword("if"))
    }

    pub fn else_header(&self) -> String {
        let has_colon = self.opener(self.spellings.branch, "then") == ":";
        self.keyword("else") + if has_colon { ":" } else { "" }
    }

    pub fn if_end(&self) -> Option<String> {
        self.end(self.spellings.branch, "if")
    }

    pub fn while_header(&self, condition: &str) -> String {
        let opener = self.opener(self.spellings.repetition.or(self.spellings.branch), "do");
        format!("{} {condition}{opener}", self.keyword("while"))
    }

    pub fn while_end(&self) -> Option<String> {
        let closed = self.spellings.repetition.filter(|shape| shape.end.is_some());
        let named = self.spellings.branch.filter(|shape| shape.end.is_some_and(|it| it.len() > 3));
        self.end(closed.or(named), "while")
    }

    /// What ends a header, if it is written like `example`: a colon, `word` or nothing.
    fn opener(&self, example: Option<Shape>, word: &str) -> String {
        let header = example.unwrap_or(self.function).header;
        let last = header.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or("");
        if header.ends_with([':', '：']) {
            ":".to_owned()
        } else if ["then", "do"].iter().any(|it| last.eq_ignore_ascii_case(it)) {
            format!(" {}", in_case_of(last, word))
        } else {
            String::new()
        }
    }

    /// The `end`, `end if` or `endif` of a block that starts with `word`.
    fn end(&self, example: Option<Shape>, word: &str) -> Option<String> {
        let end = example.unwrap_or(self.function).end?;
        let (keyword, rest) = (end.get(..3).unwrap_or("end"), end.get(3..).unwrap_or(""));
        let named = rest.trim_start();
        let word = if named.is_empty() { String::new() } else { in_case_of(named, word) };
        Some(format!("{keyword}{}{word}", &rest[..rest.len() - named.len()]))
    }
}

/// `word` in lower case, in capitals or with one capital, as `sample` is.
fn in_case_of(sample: &str, word: &str) -> String {
    match sample.as_bytes() {
        [b'A'..=b'Z', b'A'..=b'Z', ..] => word.to_ascii_uppercase(),
        [b'A'..=b'Z', ..] => word[..1].to_ascii_uppercase() + &word[1..],
        _ => word.to_owned(),
    }
}
