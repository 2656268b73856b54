//! Code made from the function's own text, with its comments, and names that are free in it.

use super::Function;
use crate::rewrite::Outcome;
use crate::rewrite::code::{self, Branch, Code, Line};
use crate::rewrite::style::indent_at;
use crate::syntax::{self, Block, ExprId, ExprKind, Param, StmtId, StmtKind};
use rustc_hash::FxHashMap;
use std::ops::Range;
use toyc_bytecode::Span;

/// Gives the code that replaces a statement, or `None` to copy it.
pub type Replace<'a> = dyn FnMut(StmtId) -> Outcome<Option<Vec<Code>>> + 'a;

impl<'c> Function<'c> {
    /// `stem`, with a number after it if the function or `also_taken` has such a name.
    pub fn fresh(&self, stem: &str, also_taken: impl Fn(&str) -> bool) -> String {
        let candidates =
            std::iter::once(stem.to_owned()).chain((2..).map(|n| format!("{stem}{n}")));
        let is_free = |name: &String| !self.taken.contains(&**name) && !also_taken(name);
        { candidates }.find(is_free).expect("there are more numbers than names")
    }

    /// A name for a second function beside this one, which nothing in the program uses.
    pub fn helper_name(&self, suffix: &str) -> String {
        let stem = match self.name.contains(char::is_uppercase) && !self.name.contains('_') {
            true => format!("{}{}{}", self.name, suffix[..1].to_uppercase(), &suffix[1..]),
            false => format!("{}_{suffix}", self.name),
        };
        self.fresh(&stem, |name| self.tree.symbol(name).is_some())
    }

    pub fn text(&self, span: Span) -> &'c str {
        &self.source[span.range()]
    }

    /// `text`, which stands for `expr`, made safe to use outside the brackets that it was in.
    pub fn standalone(&self, expr: ExprId, text: String) -> String {
        let is_bracketed = self.is_atom(expr) && self.tree[expr].kind.subject().is_none();
        // `a = b = 0` and `a <= b <= c` are refused as ambiguous.
        let is_comparison = matches!(self.tree[expr].kind, ExprKind::Compare { .. });
        let is_ambiguous = is_comparison && text.contains(self.style.assign);
        if is_ambiguous || (text.contains(['\n', '\r']) && !is_bracketed) {
            format!("({text})")
        } else {
            text
        }
    }

    pub fn source_of(&self, expr: ExprId) -> String {
        self.standalone(expr, self.text(self.tree[expr].span).to_owned())
    }

    /// A header, a simple statement or an `end`, with its comments.
    pub fn line(&self, clause: Span) -> Line {
        let index = self.clauses.partition_point(|other| other.start < clause.start);
        let before = index.checked_sub(1).map(|index| self.clauses[index].end as usize);
        let gap = &self.source[before.unwrap_or(clause.start as usize)..clause.start as usize];
        let gap = gap.replace("\r\n", "\n");
        let gap_lines: Vec<&str> = gap.split(['\n', '\r']).collect();
        let above = gap_lines.get(1..gap_lines.len() - 1).unwrap_or_default();
        let next = self.clauses.get(index + 1).map_or(self.source.len(), |it| it.start as usize);
        let beside = self.source[clause.end as usize..next].split(['\n', '\r']).next();
        let beside = beside.unwrap_or("").trim_start_matches([';', '；']);
        Line {
            text: self.text(clause).to_owned(),
            above: above.iter().map(|line| line.trim_matches(syntax::is_space).into()).collect(),
            beside: syntax::comments(beside).next().map_or("", |_| beside).to_owned(),
            is_joined: before.is_some() && gap_lines.len() == 1,
            indent: indent_at(self.source, clause).unwrap_or("").to_owned(),
        }
    }

    /// The code of `block`, where `replace` is asked about each statement outside inner functions.
    pub fn copy(&self, block: &Block, replace: &mut Replace) -> Outcome<Vec<Code>> {
        let mut code = Vec::new();
        for &stmt in &block.statements {
            code.extend(self.copy_statement(stmt, replace)?);
        }
        Ok(code)
    }

    pub fn copy_statement(&self, stmt: StmtId, replace: &mut Replace) -> Outcome<Vec<Code>> {
        let is_function = matches!(self.tree[stmt].kind, StmtKind::Function(_));
        if !is_function && let Some(code) = replace(stmt)? {
            return Ok(code);
        }
        let mut branches = Vec::new();
        for body in self.bodies(stmt) {
            let code = match is_function {
                true => self.copy(body, &mut |_| Ok(None))?,
                false => self.copy(body, replace)?,
            };
            branches.push((self.line(body.header), code));
        }
        Ok(vec![match branches.is_empty() {
            true => Code::Line(self.line(self.tree[stmt].span)),
            false => self.block(stmt, branches),
        }])
    }

    /// The block statement `stmt`, with these branches.
    pub fn block(&self, stmt: StmtId, mut branches: Vec<Branch>) -> Code {
        let kind = &self.tree[stmt].kind;
        let mut end = self.tree[stmt].end.map(|end| self.line(end));
        let was_one_liner = self.bodies(stmt).iter().all(|body| {
            matches!(body.statements[..], [only] if indent_at(self.source, self.tree[only].span).is_none())
        });
        let is_one_liner = branches
            .iter()
            .all(|(_, body)| matches!(body[..], [Code::Line(Line { is_joined: true, .. })]));
        if was_one_liner && !is_one_liner && matches!(kind, StmtKind::If { .. }) {
            end = end.or_else(|| self.style.if_end().map(Line::new));
        }
        branches[0].0.is_joined = false;
        Code::Block { branches, end, is_function: matches!(kind, StmtKind::Function(_)) }
    }

    /// The function under its own header, less any `tailrec`, around a new body.
    pub fn with_body(&self, body: Vec<Code>) -> Code {
        let mut header = self.line(self.definition.body.header);
        header.text.drain(..header.text.find(self.style.define).unwrap_or(0));
        Code::function(header, body, self.end.map(|end| self.line(end)))
    }

    /// A second function, with the same parameters and `extra` ones.
    pub fn helper(
        &self,
        name: &str,
        extra: &[String],
        is_extra_first: bool,
        body: Vec<Code>,
    ) -> Code {
        let params = self.definition.params.iter().map(|param| {
            let name = self.tree[param.name].span;
            let whole = param.default.map_or(name, |default| name.to(self.tree[default].span));
            self.parameter(param, whole)
        });
        let params = listed(params, extra, is_extra_first);
        let mut header = Line::new(self.style.function_header(name, &params));
        header.above.push(String::new());
        let end = self.end.map(|end| Line { beside: String::new(), ..self.line(end) });
        Code::function(header, body, end)
    }

    /// The function as nothing but a call of its helper, so that its callers need not change.
    pub fn wrapper(&self, helper: &str, extra: &[String], is_extra_first: bool) -> Code {
        let params = self
            .definition
            .params
            .iter()
            .map(|param| self.parameter(param, self.tree[param.name].span));
        let call = format!("{helper}({})", listed(params, extra, is_extra_first));
        let mut wrapper = self.with_body(vec![Code::line(self.style.returning(&call))]);
        if let Code::Block { end: Some(end), .. } = &mut wrapper {
            end.above.clear();
        }
        wrapper
    }

    fn parameter(&self, param: &Param, written: Span) -> String {
        format!("{}{}", if param.rest { "..." } else { "" }, self.text(written))
    }

    /// The lines that the function takes up, and `code` as their new text.
    pub fn print(&self, mut code: Vec<Code>) -> (Range<usize>, String) {
        let span = self.definition.span;
        let indent = indent_at(self.source, span).unwrap_or("");
        let rest = &self.source[span.end as usize..];
        let end = span.end as usize + rest.find(['\n', '\r']).unwrap_or(rest.len());
        let replaced = span.start as usize - indent.len()..end;
        let text = code::print(&code, indent, &self.style);

        // A comment between two arguments has no place once they are apart. It goes on top.
        let lost = lost_comments(&self.source[replaced.clone()], &text);
        code[0].first_line().above.extend(lost.into_iter().map(str::to_owned));
        (replaced, code::print(&code, indent, &self.style))
    }
}

fn lost_comments<'s>(old: &'s str, new: &str) -> Vec<&'s str> {
    let mut unmatched = FxHashMap::<&str, usize>::default();
    syntax::comments(new).for_each(|comment| *unmatched.entry(comment).or_default() += 1);
    let mut is_matched = |comment| {
        let count = unmatched.get_mut(comment).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    };
    let mut lost: Vec<&str> = syntax::comments(old).filter(|&it| !is_matched(it)).collect();
    // Where two lines became one, so did their comments.
    unmatched.retain(|_, count| *count > 0);
    lost.retain(|comment| !unmatched.keys().any(|merged| merged.contains(comment)));
    lost
}

/// Arguments or parameters, with commas between.
pub fn listed(own: impl Iterator<Item = String>, extra: &[String], is_extra_first: bool) -> String {
    let mut all: Vec<String> = own.collect();
    let at = if is_extra_first { 0 } else { all.len() };
    all.splice(at..at, extra.iter().cloned());
    all.join(", ")
}
