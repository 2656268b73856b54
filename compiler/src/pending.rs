//! The work that a frame still has to do while it waits for a call: `5 * _`, `_ + fib(2)`.
//!
//! It is made on demand, from the source around the call, and its length is bounded.

use crate::codegen::{Kept, Tables};
use crate::error::excerpt;
use crate::resolve::{Parent, Resolution};
use crate::syntax::{ExprId, ExprKind, Stmt, StmtKind, Tree};
use crate::{Sources, fold};
use std::fmt;
use toyc_bytecode::{Arith, Reg, Span};

/// Source longer than this many bytes is shown as `…`, and so is work past this length.
const LONGEST: usize = 160;

/// A variable whose value is longer than this keeps its name.
const LONGEST_SUBSTITUTE: usize = 24;

/// An expression or statement with a hole where the awaited result will go.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pending {
    pub before: String,
    pub after: String,
    /// Whether the hole is an operand, so that an operator expression in it needs parentheses.
    pub hole_is_operand: bool,
    /// Whether the whole is an operator expression, as `5 * _` is and `g(1, _)` is not.
    pub is_operation: bool,
    /// Whether the whole is a statement, such as `r <= _`, and so has no value of its own.
    pub is_statement: bool,
}

/// Where a waiting frame holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Never one that holds a cell. It may hold `Unset`.
    Register(Reg),
    /// A capture of the frame's closure, by index. Never one that holds a cell.
    Capture(u16),
}

impl Pending {
    /// Whether there is only the hole: the result is returned or dropped as it is.
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.after.is_empty()
    }

    /// The text with `inner` in the hole.
    pub fn fill(&self, inner: &str) -> String {
        format!("{}{inner}{}", self.before, self.after)
    }

    /// This work around the work of the frame that it waits for: `5 * _` and `4 * _` give
    /// `5 * (4 * _)`.
    pub fn around(&self, inner: &Pending) -> Pending {
        if self.is_empty() || inner.is_empty() {
            return if self.is_empty() { inner } else { self }.clone();
        }
        let needs_parens = inner.is_statement || (inner.is_operation && self.hole_is_operand);
        let (open, close) = if needs_parens { ("(", ")") } else { ("", "") };
        Pending {
            before: format!("{}{open}{}", self.before, inner.before),
            after: format!("{}{close}{}", inner.after, self.after),
            hole_is_operand: inner.hole_is_operand,
            ..*self
        }
    }

    fn wrap(&mut self, before: &str, after: &str) {
        self.before.insert_str(0, before);
        self.after.push_str(after);
    }
}

impl fmt::Display for Pending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.fill("_"))
    }
}

/// Gives a slot's value as it prints inside a list, or `None` if it is unset or unknown.
pub(crate) type Read<'a> = &'a dyn Fn(Slot) -> Option<String>;

pub(crate) struct Renderer<'a> {
    pub tree: &'a Tree,
    pub names: &'a Resolution,
    pub sources: &'a Sources,
    /// The waiting frame. Without one, everything is shown as source.
    pub frame: Option<(&'a Tables, Read<'a>)>,
}

impl Renderer<'_> {
    pub fn pending(&self, call: ExprId) -> Pending {
        let (mut pending, mut hole) = (Pending::default(), call);
        while let Parent::Expr(parent) = self.names.parents[hole] {
            if pending.before.len() + pending.after.len() > LONGEST {
                pending.wrap("… ", " …");
                pending.is_operation = true;
                return pending;
            }
            self.enclose(&mut pending, hole, parent);
            hole = parent;
        }
        match self.names.parents[hole] {
            Parent::Stmt(stmt) => self.enclose_in_statement(&mut pending, hole, &self.tree[stmt]),
            Parent::Default(param) => {
                pending.wrap(&format!("{} = ", self.quote(self.tree[param].span)), "");
                pending.is_statement = true;
            }
            Parent::Expr(_) | Parent::None => {}
        }
        pending
    }

    /// Adds what `parent` does with its part `hole`.
    fn enclose(&self, pending: &mut Pending, hole: ExprId, parent: ExprId) {
        let (kind, span) = (&self.tree[parent].kind, self.tree[parent].span);
        let is_operation = match *kind {
            // These have nothing left to do once they have chosen this part.
            ExprKind::Logic { right, .. } if hole == right => return,
            ExprKind::Conditional { condition, .. } if hole != condition => return,
            ExprKind::Paren(_) => return,
            ExprKind::Arith { .. }
            | ExprKind::Logic { .. }
            | ExprKind::Compare { .. }
            | ExprKind::Conditional { .. }
            | ExprKind::Negate(_)
            | ExprKind::Not(_) => true,
            _ => false,
        };
        let is_operand = kind.subject() == Some(hole)
            || (is_operation && !matches!(kind, ExprKind::Conditional { .. }));
        if pending.is_empty() {
            pending.hole_is_operand = is_operand;
        } else if is_operand && pending.is_operation && self.is_grouped(hole) {
            pending.wrap("(", ")");
        }
        pending.is_operation = is_operation;
        let is_wide = span.range().len() > LONGEST;
        match *kind {
            ExprKind::Call { callee, .. } if is_wide && hole == callee => pending.wrap("", "(…)"),
            ExprKind::Call { callee, .. } if is_wide => {
                pending.wrap(&format!("{}(…, ", self.source(callee, false)), ", …)");
            }
            ExprKind::List(_) if is_wide => pending.wrap("[…, ", ", …]"),
            ExprKind::Map(_) | ExprKind::Record(_) if is_wide => pending.wrap("{…, ", ", …}"),
            ExprKind::Compare { ref links, .. } if is_wide && links.len() > 2 => {
                pending.wrap("… ", " …")
            }
            _ => self.splice_around(pending, hole, parent),
        }
    }

    fn is_grouped(&self, expr: ExprId) -> bool {
        matches!(self.tree[expr].kind, ExprKind::Paren(_))
    }

    fn splice_around(&self, pending: &mut Pending, hole: ExprId, parent: ExprId) {
        let (kind, mut span) = (&self.tree[parent].kind, self.tree[parent].span);
        // The earlier comparisons of a chain have passed, and their operands are gone.
        if let ExprKind::Compare { links, .. } = kind
            && let Some(pair) = links.windows(2).find(|pair| pair[1].right == hole)
        {
            span.start = self.tree[pair[0].right].span.start;
        }
        let (mut before, mut text) = (None, String::new());
        self.splice(kind, span, &mut text, |part, text| {
            if part == hole {
                before = Some(std::mem::take(text));
            } else if before.is_none() {
                text.push_str(&self.evaluated(part, kind));
            } else {
                text.push_str(&self.source(part, keeps_name(kind, part)));
            }
        });
        pending.wrap(&before.unwrap_or_default(), &text);
    }

    fn enclose_in_statement(&self, pending: &mut Pending, hole: ExprId, stmt: &Stmt) {
        let at = |expr: ExprId| self.tree[expr].span;
        let between =
            |from: Span, to: Span| self.quote(Span { start: from.start, end: to.start, ..from });
        let (before, after) = match &stmt.kind {
            StmtKind::Assign { targets, sign, values } => {
                let index_in = |exprs: &[ExprId]| exprs.binary_search(&hole).ok();
                let more = if targets.len() > 1 { ", …" } else { "" };
                let sign = self.sources.text(*sign);
                match (index_in(values), index_in(targets)) {
                    (Some(_), _) if stmt.span.range().len() <= LONGEST => {
                        let targets = self.quote(at(targets[0]).to(at(targets[targets.len() - 1])));
                        let (mut before, mut after) = (format!("{targets} {sign} "), String::new());
                        for &value in values.iter().filter(|&&value| value != hole) {
                            if value < hole {
                                before += &(self.value_or_source(value) + ", ");
                            } else {
                                after += &format!(", {}", self.source(value, false));
                            }
                        }
                        (before, after)
                    }
                    (Some(index), _) => {
                        (format!("{} {sign} ", self.quote(at(targets[index]))), more.into())
                    }
                    (_, index) => {
                        let value =
                            index.map_or_else(String::new, |i| self.value_or_source(values[i]));
                        (String::new(), format!(" {sign} {value}{more}"))
                    }
                }
            }
            &StmtKind::Update { target, sign, value, .. } => {
                let sign = self.sources.text(sign);
                if hole == value {
                    (format!("{} {sign} ", self.quote(at(target))), String::new())
                } else {
                    (String::new(), format!(" {sign} {}", self.source(value, false)))
                }
            }
            StmtKind::If { .. } => ("if ".into(), String::new()),
            StmtKind::While { .. } => ("while ".into(), String::new()),
            StmtKind::Repeat { .. } => ("until ".into(), String::new()),
            StmtKind::Raise(_) => ("raise ".into(), String::new()),
            StmtKind::For { body, .. } | StmtKind::ForEach { body, .. } => {
                let rest = Span { start: at(hole).end, ..body.header };
                (between(body.header, at(hole)), self.quote(rest))
            }
            _ => return,
        };
        pending.wrap(&before, &after);
        pending.is_statement = true;
    }

    /// A part of `parent` that has been evaluated.
    fn evaluated(&self, part: ExprId, parent: &ExprKind) -> String {
        if keeps_name(parent, part) && self.tree.name(part).is_some() {
            return self.source(part, true);
        }
        let text = self.value_or_source(part);
        let is_base = matches!(parent, ExprKind::Arith { op: Arith::Power, .. });
        if is_base && text.starts_with('-') { format!("({text})") } else { text }
    }

    fn value_or_source(&self, expr: ExprId) -> String {
        let inner = self.tree.unwrapped(expr);
        match self.value(inner, true) {
            Some(value) if self.tree.name(inner).is_none() || can_substitute(&value) => {
                excerpt(&value)
            }
            _ => self.source(expr, false),
        }
    }

    /// What the frame holds for `expr`.
    fn value(&self, expr: ExprId, is_evaluated: bool) -> Option<String> {
        let (tables, read) = self.frame?;
        match tables.kept[expr]? {
            Kept::Variable(slot) => read(slot),
            Kept::Temporary(reg) => is_evaluated.then(|| read(Slot::Register(reg)))?,
        }
    }

    /// The source of `expr`, with variables replaced by their values and integer sums done.
    fn source(&self, expr: ExprId, keep_name: bool) -> String {
        let (kind, span) = (&self.tree[expr].kind, self.tree[expr].span);
        if span.range().len() > LONGEST {
            return "…".into();
        }
        let substitute = match kind {
            // A string cannot change, and `"bc"[0]` says more than the `s[0]` of every frame.
            ExprKind::Name(_) if keep_name => self
                .value(expr, false)
                .filter(|value| value.starts_with('"') && can_substitute(value)),
            ExprKind::Name(_) => self.value(expr, false).filter(|value| can_substitute(value)),
            ExprKind::Literal(_) => return self.quote(span),
            _ => self.frame.and_then(|_| self.integer(expr)).map(|value| value.to_string()),
        };
        substitute.unwrap_or_else(|| {
            let mut text = String::new();
            self.splice(kind, span, &mut text, |part, text| {
                let shown = self.source(part, keeps_name(kind, part));
                let is_base =
                    matches!(*kind, ExprKind::Arith { op: Arith::Power, left, .. } if left == part);
                let is_signed =
                    shown.starts_with('-') && (is_base || matches!(kind, ExprKind::Negate(_)));
                text.push_str(&if is_signed { format!("({shown})") } else { shown });
            });
            text
        })
    }

    fn integer(&self, expr: ExprId) -> Option<i64> {
        match &self.tree[expr].kind {
            ExprKind::Name(_) => self.value(expr, false)?.parse().ok(),
            kind => fold::integer(kind, |part| self.integer(part)),
        }
    }

    /// Writes the source in `span`, evenly spaced, leaving each part of `kind` to `write_part`.
    fn splice(
        &self,
        kind: &ExprKind,
        span: Span,
        text: &mut String,
        mut write_part: impl FnMut(ExprId, &mut String),
    ) {
        let is_infix = matches!(
            kind,
            ExprKind::Arith { .. } | ExprKind::Logic { .. } | ExprKind::Compare { .. }
        );
        let mut start = span.start;
        kind.for_each_part(|part| {
            let part_span = self.tree[part].span;
            if span.contains(part_span) {
                let gap = self.punctuation(Span { start, end: part_span.start, ..span });
                let is_spaced = is_infix && !gap.is_empty();
                text.push_str(&if is_spaced { format!(" {} ", gap.trim()) } else { gap });
                write_part(part, text);
                start = part_span.end;
            }
        });
        let rest = Span { start, ..span };
        let is_lambda = matches!(kind, ExprKind::Lambda(_));
        text.push_str(&if is_lambda { self.quote(rest) } else { self.punctuation(rest) });
    }

    /// The text between two parts, without comments and line breaks.
    fn punctuation(&self, span: Span) -> String {
        let mut text = String::new();
        for (index, line) in self.sources.text(span).split(['\n', '\r']).enumerate() {
            let code = line.split(['#', '▷']).next().and_then(|code| code.split("//").next());
            let spaces = (index > 0).then_some(' ').into_iter().chain(code.unwrap_or("").chars());
            for c in spaces.map(|c| if c.is_whitespace() { ' ' } else { c }) {
                if c != ' ' || !text.ends_with([' ', '(', '[', '{']) {
                    text.push(c);
                }
                text.extend((c == ',').then_some(' '));
            }
        }
        text
    }

    fn quote(&self, span: Span) -> String {
        excerpt(self.sources.text(span))
    }
}

/// A function or a container reads better by its name: `k(_)`, `a[_]`.
fn keeps_name(parent: &ExprKind, part: ExprId) -> bool {
    parent.subject() == Some(part) && !matches!(parent, ExprKind::Arith { .. })
}

fn can_substitute(value: &str) -> bool {
    value.chars().count() <= LONGEST_SUBSTITUTE && !value.starts_with('<')
}
