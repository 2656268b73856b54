//! Runs the grammar on one clause. Its actions make nodes here, and check each as it is made.

use super::characters::unescape;
use super::clause::{Clause, Role};
use super::grammar::ClauseParser;
use super::token::{Kind, Token, visible};
use super::tree::*;
use super::{habits, unexpected};
use crate::error::{CompileError, counted, excerpt};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use toyc_bytecode::{Arith, SourceId, Span};

/// How deep blocks may nest, and how deep expressions may. It bounds the compiler's own stack.
pub const MAX_NESTING: usize = 1000;

pub fn too_deep(span: Span) -> CompileError {
    let label = format!("the limit is {MAX_NESTING} levels");
    CompileError::new("this is nested too deeply", Span { end: span.start, ..span }, label)
        .hint("move the inner parts into variables or functions of their own")
}

/// What a clause says.
#[derive(Debug)]
pub enum Says {
    Statement(StmtKind),
    Value(ExprId),
    Function {
        name: ExprId,
        tailrec: bool,
        params: Vec<Param>,
    },
    For {
        counter: ExprId,
        range: ForRange,
    },
    ForEach {
        item: ExprId,
        items: ExprId,
    },
    Catch(Option<ExprId>),
    /// A clause that is only keywords, such as `else`.
    Keyword,
}

pub struct Builder<'a> {
    pub tree: &'a mut Tree,
    pub text: &'a str,
    source: SourceId,
    /// The first node of the current clause, and the depth of each node from there on.
    first: usize,
    depths: Vec<usize>,
    /// The first fault that an action found in the current clause.
    error: Option<CompileError>,
}

impl<'a> Builder<'a> {
    pub fn new(tree: &'a mut Tree, text: &'a str, source: SourceId) -> Builder<'a> {
        Builder { tree, text, source, first: 0, depths: Vec::new(), error: None }
    }

    /// Parses a clause of `tokens`. With `is_value`, a statement is read as an expression.
    pub fn clause(
        &mut self,
        tokens: &[Token],
        clause: &Clause,
        is_value: bool,
    ) -> Result<Says, CompileError> {
        let own = &tokens[clause.tokens.clone()];
        if let (Role::End(_), Some(extra)) = (clause.role, own.first()) {
            return Err(CompileError::new("there is more after this `end`", extra.span, "")
                .hint("write `end` alone, or with its block's keyword, as in `end if`"));
        }
        let is_value = is_value || clause.role.has_condition();
        if own.is_empty() && !is_value {
            return Ok(Says::Keyword);
        }
        self.first = self.tree.exprs.len();
        self.depths.clear();
        let marker = is_value.then_some((clause.span.start, Kind::Value, clause.span.start));
        let input = marker.into_iter().chain(own.iter().flat_map(for_grammar));
        let parsed = ClauseParser::new().parse(self, input);
        let fault = self.error.take();
        let parsed = parsed.map_err(|error| unexpected::explain(self.text, own, clause, error))?;
        fault.map_or(Ok(parsed), Err)
    }

    /// Refuses an expression that stands as a statement but is not a call.
    pub fn check_statement(&self, parsed: &Says, own: &[Token]) -> Result<(), CompileError> {
        match *parsed {
            Says::Statement(StmtKind::Expr(expr))
                if !matches!(self.tree[self.tree.unwrapped(expr)].kind, ExprKind::Call { .. }) =>
            {
                Err(habits::unused_value(self.text, own, &self.tree[expr]))
            }
            _ => Ok(()),
        }
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        Span { source: self.source, start, end }
    }

    pub fn expr(&mut self, start: u32, kind: ExprKind, end: u32) -> ExprId {
        let chained = self.chained_part(&kind);
        let mut depth = 0;
        kind.for_each_part(|part| {
            depth = depth.max(self.depth(part) + usize::from(Some(part) != chained));
        });
        self.push(Expr { kind, span: self.span(start, end) }, depth)
    }

    /// The part through which `kind` continues a chain. Chains are compiled by loops, so their
    /// length does not count as nesting.
    fn chained_part(&self, kind: &ExprKind) -> Option<ExprId> {
        match *kind {
            ExprKind::Logic { op, left, .. } => {
                matches!(self.tree[left].kind, ExprKind::Logic { op: inner, .. } if inner == op)
                    .then_some(left)
            }
            ExprKind::Conditional { no, .. } => {
                matches!(self.tree[no].kind, ExprKind::Conditional { .. }).then_some(no)
            }
            _ => kind.subject().filter(|&subject| self.tree[subject].kind.subject().is_some()),
        }
    }

    fn depth(&self, expr: ExprId) -> usize {
        self.depths[expr.index() - self.first]
    }

    fn push(&mut self, expr: Expr, depth: usize) -> ExprId {
        if depth > MAX_NESTING && self.error.is_none() {
            self.refuse(too_deep(expr.span));
        }
        self.depths.push(depth);
        self.tree.exprs.push(expr)
    }

    fn refuse(&mut self, error: CompileError) {
        self.error.get_or_insert(error);
    }

    fn quote(&self, span: Span) -> String {
        excerpt(&self.text[span.range()])
    }

    pub fn arith(&mut self, left: ExprId, (op, sign): (Arith, Span), right: ExprId) -> ExprId {
        let (start, end) = (self.tree[left].span.start, self.tree[right].span.end);
        self.expr(start, ExprKind::Arith { op, sign, left, right }, end)
    }

    pub fn symbol(&mut self, start: u32, end: u32) -> Symbol {
        self.tree.intern(&visible(&self.text[start as usize..end as usize]))
    }

    pub fn integer(&self, start: u32, end: u32) -> Literal {
        let digits = &self.text[start as usize..end as usize];
        digits.parse().map(Literal::Int).unwrap_or_else(|_| {
            let value: num_bigint::BigInt = digits.parse().expect("the lexer matched digits");
            i64::try_from(&value).map_or(Literal::BigInt(value), Literal::Int)
        })
    }

    pub fn float(&self, start: u32, end: u32) -> Literal {
        let plain = self.text[start as usize..end as usize].replace('_', "").replace('−', "-");
        Literal::Float(plain.parse().expect("the lexer matched a float"))
    }

    pub fn string(&self, start: u32, end: u32) -> Literal {
        let value = unescape(&self.text[start as usize..end as usize]);
        Literal::Str(value.expect("the lexer checked the escapes"))
    }

    pub fn lambda(&mut self, start: u32, params: Vec<Param>, value: ExprId) -> ExprId {
        let params = self.params(params);
        let parts = params.iter().filter_map(|param| param.default).chain([value]);
        let depth = parts.map(|part| self.depth(part) + 1).max().unwrap_or(0);
        let span = self.span(start, self.tree[value].span.end);
        let body = self.returning(value, span);
        let definition = Definition { kind: DefinitionKind::Lambda, params, body, span };
        let kind = ExprKind::Lambda(self.tree.definitions.push(definition));
        self.push(Expr { kind, span }, depth)
    }

    /// A body that only returns `value`.
    pub fn returning(&mut self, value: ExprId, header: Span) -> Block {
        let kind = StmtKind::Return { value: Some(value), marked: false };
        let stmt = Stmt { kind, span: self.tree[value].span, end: None };
        Block { header, statements: vec![self.tree.stmts.push(stmt)] }
    }

    pub fn params(&mut self, params: Vec<Param>) -> Vec<Param> {
        for pair in params.windows(2) {
            let (before, span) = (self.tree[pair[0].name].span, self.tree[pair[1].name].span);
            if pair[0].rest {
                let error = CompileError::new("a parameter follows the rest parameter", span, "")
                    .label(before, "this takes all the remaining arguments");
                self.refuse(error.hint("move the `...` parameter to the end"));
            } else if pair[0].default.is_some() && pair[1].default.is_none() && !pair[1].rest {
                let title = format!("the parameter `{}` needs a default", self.quote(span));
                let error =
                    CompileError::new(title, span, "").label(before, "because this has one");
                self.refuse(error.hint("put the parameters that have defaults last"));
            }
        }
        self.refuse_repeats(params.iter().map(|param| param.name), "parameter");
        params
    }

    fn refuse_repeats(&mut self, names: impl Iterator<Item = ExprId>, noun: &str) {
        let mut seen = FxHashMap::default();
        for name in names {
            let span = self.tree[name].span;
            if let Some(first) = seen.insert(self.tree.name(name), span) {
                let title = format!("two {noun}s are named `{}`", self.quote(span));
                let error = CompileError::new(title, span, "").label(first, "the first");
                return self.refuse(error.hint("rename one of them"));
            }
        }
    }

    /// A record if the keys are bare names, and otherwise a map.
    pub fn braces(&mut self, entries: Vec<(ExprId, ExprId)>) -> ExprKind {
        let keys = || entries.iter().map(|&(key, _)| key);
        let find = |is_name: bool| keys().find(|&key| self.tree.name(key).is_some() == is_name);
        match (find(true), find(false)) {
            (None, _) => return ExprKind::Map(entries),
            (Some(_), None) => self.refuse_repeats(keys(), "field"),
            (Some(field), Some(key)) => {
                let (field, key) = (self.tree[field].span, self.tree[key].span);
                let name = self.quote(field);
                let title = "these braces mix the fields of a record with the keys of a map";
                let error = CompileError::new(title, field, "a bare name makes a record")
                    .label(key, "this makes a map");
                self.refuse(error.hint(format!(
                    "in a map, write `\"{name}\"` for the string or `({name})` for the variable"
                )));
            }
        }
        let fields = entries.iter().filter_map(|&(key, value)| Some((self.tree.name(key)?, value)));
        ExprKind::Record(fields.collect())
    }

    pub fn assign(&mut self, targets: Vec<ExprId>, sign: Span, values: Vec<ExprId>) -> StmtKind {
        targets.iter().for_each(|&target| self.check_target(target));
        if targets.len() != values.len() {
            let (places, given) =
                (counted(targets.len(), "target"), counted(values.len(), "value"));
            let error = CompileError::new(format!("this assigns {given} to {places}"), sign, "");
            let compares =
                |&value: &ExprId| matches!(self.tree[value].kind, ExprKind::Compare { .. });
            self.refuse(error.hint(if values.iter().skip(1).any(compares) {
                "a line holds one assignment: start a new line, or write `i, j <= 0, 1`"
            } else if targets.len() == 1 {
                "a list is written `[1, 2]`, and a large number `1000000` or `1_000_000`"
            } else {
                "give each target its own value, as in `a, b <= pair[0], pair[1]`"
            }));
        }
        values.iter().for_each(|&value| self.check_not_chained(sign, value));
        StmtKind::Assign { targets, sign, values }
    }

    pub fn update(&mut self, target: ExprId, (op, sign): (Arith, Span), value: ExprId) -> StmtKind {
        self.check_target(target);
        StmtKind::Update { target, op, sign, value }
    }

    fn check_target(&mut self, target: ExprId) {
        let Expr { kind, span } = &self.tree[target];
        let hint = match kind {
            ExprKind::Name(_) | ExprKind::Index { .. } | ExprKind::Field { .. } => return,
            ExprKind::Call { .. } => {
                "an element is written `a[i]`; to define a function, write \
                 `function f(n)` and, on the next line, `return` and its value"
            }
            ExprKind::Arith { op: Arith::Subtract, .. } => habits::HYPHEN_HINT,
            ExprKind::List(_) => "leave out the brackets, as in `a, b <= b, a`",
            _ => "only a name, an element `a[i]` or a field `r.f` can be assigned",
        };
        let title = format!("`{}` cannot be assigned", self.quote(*span));
        self.refuse(CompileError::new(title, *span, "").hint(hint));
    }

    /// Refuses `a = b = 0`.
    fn check_not_chained(&mut self, sign: Span, value: ExprId) {
        let ExprKind::Compare { links, .. } = &self.tree[value].kind else { return };
        let spelling = &self.text[sign.range()];
        let is_spelled_alike = |link: &&Link| {
            let rest = &self.text[link.sign.start as usize..];
            rest.starts_with(spelling) && link.sign.range().len() <= spelling.len()
        };
        if let Some(link) = links.iter().find(is_spelled_alike) {
            let title = format!("the second `{spelling}` would compare, not assign");
            let error =
                CompileError::new(title, link.sign, "this compares").label(sign, "this assigns");
            self.refuse(error.hint(format!(
                "to assign both, write two statements;\n\
                 to store the result of the comparison, write `({})`",
                self.quote(self.tree[value].span)
            )));
        }
    }
}

/// A token as the grammar takes it. A `<-` that does not assign is `<` and `-`.
fn for_grammar(token: &Token) -> impl Iterator<Item = (u32, Kind, u32)> {
    let Span { start, end, .. } = token.span;
    let (first, second) = match token.kind {
        Kind::LessMinus => ((start, Kind::Less, start + 1), Some((start + 1, Kind::Minus, end))),
        kind => ((start, kind, end), None),
    };
    std::iter::once(first).chain(second)
}
