//! The function being rewritten: its calls of itself, its text, and names that are free in it.

use super::code::{self, Branch, Code, Line};
use super::floats::Floats;
use super::style::{Spellings, Style, indent_at};
use super::{Facts, Outcome, Refusal};
use crate::Compilation;
use crate::error::excerpt;
use crate::recursion::{CallGraph, Effects};
use crate::resolve::{Parent, Resolution, VarId, VariableKind};
use crate::syntax::{self, Block, DefId, Definition, ExprId, ExprKind, StmtId, StmtKind, Tree};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;
use toyc_bytecode::{Blocker, Builtin, CallSite, Span};

/// How deep in an expression a call may be, and how many continuations may nest. Nobody could
/// read the result past this, and it bounds the rewriter's own stack.
pub const DEEPEST: usize = 100;

pub struct Function<'c> {
    pub tree: &'c Tree,
    pub names: &'c Resolution,
    pub graph: &'c CallGraph<'c>,
    pub def: DefId,
    pub definition: &'c Definition,
    pub name: &'c str,
    pub source: &'c str,
    pub style: Style<'c>,
    /// Its calls of itself, outside any inner function.
    pub calls: Vec<&'c CallSite>,
    compilation: &'c Compilation,
    facts: &'c Facts,
    end: Option<Span>,
    /// The expressions and statements that are, or contain, one of `calls`.
    holding_exprs: FxHashSet<ExprId>,
    holding_stmts: FxHashSet<StmtId>,
    /// The function and all those inside it.
    scopes: Vec<DefId>,
    /// Every name that they mention.
    taken: FxHashSet<&'c str>,
    /// Each header, simple statement and `end`, in order.
    clauses: Vec<Span>,
}

/// Gives the code that replaces a statement, or `None` to copy it.
pub type Replace<'a> = dyn FnMut(StmtId) -> Outcome<Option<Vec<Code>>> + 'a;

impl<'c> Function<'c> {
    /// Refuses a function that no form could take.
    pub(super) fn new(
        compilation: &'c Compilation,
        graph: &'c CallGraph<'c>,
        spellings: &Spellings<'c>,
        facts: &'c Facts,
        def: DefId,
    ) -> Outcome<Function<'c>> {
        let Compilation { tree, resolution: names, sources, program, .. } = compilation;
        let definition = &tree[def];
        let sites = &program.functions[compilation.function_of(def)].calls;
        let mut calls: Vec<&CallSite> = sites.iter().filter(|site| site.is_self_call).collect();
        calls.sort_by_key(|site| site.span);
        calls.dedup_by_key(|site| site.node);
        let source = &sources.get(definition.span.source).text;
        let around = names.scopes[def].parent.map_or(&[][..], |it| &tree[it].body.statements);
        let at = around.partition_point(|&stmt| tree[stmt].span.start < definition.span.start);
        let end = around.get(at).and_then(|&stmt| tree[stmt].end);
        let mut function = Function {
            tree,
            names,
            graph,
            def,
            definition,
            name: tree.function_name(def),
            source,
            style: Style::of(compilation, spellings, def, end),
            calls,
            compilation,
            facts,
            end,
            holding_exprs: FxHashSet::default(),
            holding_stmts: FxHashSet::default(),
            scopes: vec![def],
            taken: FxHashSet::default(),
            clauses: vec![definition.body.header],
        };
        function.find_names();
        function.check_recursive()?;
        function.check_blind_to_frames()?;
        function.check_defaults()?;
        function.find_holders()?;
        function.survey(&definition.body);
        function.clauses.extend(end);
        Ok(function)
    }

    fn find_names(&mut self) {
        let (tree, mut next) = (self.tree, 0);
        while let Some(&scope) = self.scopes.get(next) {
            next += 1;
            let scope_names = &self.names.scopes[scope];
            self.scopes.extend(&scope_names.functions);
            let variables = scope_names.variables.iter().map(|&id| self.names.variables[id].name);
            self.taken.extend(variables.map(|name| &tree[name]));
            tree.walk_definition(scope, |expr| match tree[expr].kind {
                ExprKind::Name(name) => self.taken.extend([&tree[name]]),
                ExprKind::Lambda(lambda) => self.scopes.push(lambda),
                _ => {}
            });
        }
    }

    fn check_recursive(&self) -> Outcome<()> {
        if !self.calls.is_empty() {
            return Ok(());
        }
        let mut variables = self.variables().map(|id| &self.names.variables[id]);
        if let Some(own) = variables.find(|variable| &self.tree[variable.name] == self.name) {
            let title = format!("inside it, `{}` means a variable", excerpt(self.name));
            return Err(Refusal::new(title, own.span, "this hides the function")
                .hint("if the function is meant to call itself, rename the variable"));
        }
        self.check_only_direct_recursion()?;
        Err(Refusal::new("it never calls itself", self.definition.body.header, ""))
    }

    fn check_blind_to_frames(&self) -> Outcome<()> {
        if !self.graph.effects(self.def).has_any(Effects::SEES_FRAMES) {
            return Ok(());
        }
        let sees = |expr| match self.graph.function(expr) {
            Some(other) => {
                other != self.def && self.graph.effects(other).has_any(Effects::SEES_FRAMES)
            }
            None => self.names.builtin_called(self.tree, expr).is_some_and(Builtin::sees_frames),
        };
        let span = self.find(sees).map_or(self.definition.body.header, |it| self.tree[it].span);
        let label = "this uses `depth`, `stack` or `print_stack`";
        Err(Refusal::new("it looks at the stack, which a rewrite changes", span, label))
    }

    /// Every form moves or copies the defaults, so they must not be tied to the body.
    fn check_defaults(&self) -> Outcome<()> {
        for (index, param) in self.definition.params.iter().enumerate() {
            let Some(default) = param.default else { continue };
            let is_earlier = |id| self.variables().take(index).any(|earlier| earlier == id);
            let mut is_tied = false;
            self.tree.walk(default, |expr| {
                is_tied |= match self.tree[expr].kind {
                    ExprKind::Lambda(lambda) => {
                        self.names.scopes[lambda].captures.iter().any(|&id| self.owns(id))
                    }
                    _ => {
                        self.names.variable(expr).is_some_and(|id| self.owns(id) && !is_earlier(id))
                    }
                };
            });
            if is_tied {
                let title = "a default shares a variable with the function's body";
                return Err(Refusal::new(title, self.tree[default].span, ""));
            }
        }
        Ok(())
    }

    /// Refuses recursion that goes through another function, or through a function value.
    pub fn check_only_direct_recursion(&self) -> Outcome<()> {
        let is_detour = |expr| {
            self.tree.unwrapped(expr) == expr
                && self.graph.function(expr).is_some_and(|it| self.graph.are_mutual(it, self.def))
                && !matches!(self.graph.user(expr), Parent::Expr(user) if self.is_self_call(user)
                    && self.tree[user].kind.subject().map(|it| self.tree.unwrapped(it)) == Some(expr))
        };
        let Some(detour) = self.find(is_detour) else { return Ok(()) };
        let label = format!("this leads back to `{}`", excerpt(self.name));
        Err(Refusal::new("it recurses through another function", self.tree[detour].span, label)
            .hint("a rewrite changes one function, and only the calls that it makes of itself"))
    }

    /// Refuses a function that only the other forms have any use for.
    pub fn check_some_call_waits(&self) -> Outcome<()> {
        if let Some(call) =
            self.calls.iter().find(|call| matches!(call.blocker, Some(Blocker::Default { .. })))
        {
            return Err(Refusal::new("it calls itself in a default", call.span, ""));
        }
        self.check_only_direct_recursion()?;
        if self.waiting().next().is_some() {
            return Ok(());
        }
        let title = "its calls of itself are tail calls already";
        Err(Refusal::new(title, self.calls[0].span, "nothing waits for this")
            .hint("to do without the calls as well, use `--to loop`"))
    }

    fn find_holders(&mut self) -> Outcome<()> {
        let mut depths = FxHashMap::default();
        for call in &self.calls {
            let (mut expr, mut path) = (Some(ExprId::from_u32(call.node)), Vec::new());
            while let Some(part) =
                expr.filter(|it| !depths.contains_key(it) && path.len() <= DEEPEST)
            {
                path.push(part);
                expr = match self.names.parents[part] {
                    Parent::Expr(parent) => Some(parent),
                    _ => None,
                };
            }
            let known = expr.and_then(|expr| depths.get(&expr)).copied().unwrap_or(0);
            if known + path.len() > DEEPEST {
                let label = format!("more than {DEEPEST} operations are around this");
                return Err(Refusal::new("a call is nested too deeply", call.span, label));
            }
            depths.extend(path.into_iter().rev().zip(known + 1..));
        }
        self.holding_exprs = depths.into_keys().collect();
        Ok(())
    }

    /// Records the clauses of `block` and the statements that hold a call. Says if there is one.
    fn survey(&mut self, block: &Block) -> bool {
        let (tree, mut any) = (self.tree, false);
        for &id in &block.statements {
            let (stmt, mut holds) = (&tree[id], false);
            stmt.kind.for_each_expr(|expr| holds |= self.holds_call(expr));
            let bodies = self.bodies(id);
            self.clauses.extend(bodies.is_empty().then_some(stmt.span));
            for body in bodies {
                self.clauses.push(body.header);
                holds |= self.survey(body);
            }
            self.clauses.extend(stmt.end);
            self.holding_stmts.extend(holds.then_some(id));
            any |= holds;
        }
        any
    }

    /// The first expression of its own code that `is_wanted`.
    pub fn find(&self, mut is_wanted: impl FnMut(ExprId) -> bool) -> Option<ExprId> {
        let mut found = None;
        self.tree.walk_definition(self.def, |expr| {
            found = found.or_else(|| is_wanted(expr).then_some(expr));
        });
        found
    }

    /// Its calls of itself that are not in tail position.
    pub fn waiting(&self) -> impl Iterator<Item = &'c CallSite> {
        self.calls.iter().copied().filter(|call| call.blocker.is_some())
    }

    /// The pass's reason why `call` is not a tail call.
    pub fn reason(&self, call: &CallSite) -> String {
        self.compilation.reason(call).unwrap_or_default()
    }

    pub fn floats(&self) -> &Floats {
        self.facts.floats.get_or_init(|| Floats::find(self.graph))
    }

    /// Whether any value in the program can be a map.
    pub fn has_maps(&self) -> bool {
        let is_map = |expr: &syntax::Expr| matches!(expr.kind, ExprKind::Map(_));
        *self.facts.has_maps.get_or_init(|| self.tree.exprs.values().any(is_map))
    }

    pub fn is_self_call(&self, expr: ExprId) -> bool {
        self.graph.callee(expr) == Some(self.def)
    }

    /// Whether `expr` is a call of itself that the pass found in tail position.
    pub fn is_tail_call(&self, expr: ExprId) -> bool {
        let found = self.calls.binary_search_by_key(&self.tree[expr].span, |call| call.span);
        found.is_ok_and(|index| self.calls[index].blocker.is_none())
    }

    pub fn has_tail_call_in(&self, span: Span) -> bool {
        let from = self.calls.partition_point(|call| call.span.start < span.start);
        let mut within = self.calls[from..].iter().take_while(|call| call.span.start < span.end);
        within.any(|call| call.blocker.is_none() && span.contains(call.span))
    }

    pub fn holds_call(&self, expr: ExprId) -> bool {
        self.holding_exprs.contains(&expr)
    }

    pub fn stmt_holds_call(&self, stmt: StmtId) -> bool {
        self.holding_stmts.contains(&stmt)
    }

    /// Its parameters, then its other variables.
    pub fn variables(&self) -> impl Iterator<Item = VarId> + use<'c> {
        self.names.scopes[self.def].variables.iter().copied()
    }

    pub fn owns(&self, variable: VarId) -> bool {
        self.names.variables[variable].owner == self.def
    }

    pub fn variable_name(&self, variable: VarId) -> &'c str {
        &self.tree[self.names.variables[variable].name]
    }

    /// Whether `expr` is a name whose value no call can change.
    pub fn is_private(&self, expr: ExprId) -> bool {
        let is_private = |id: VarId| {
            let variable = &self.names.variables[id];
            matches!(variable.kind, VariableKind::Function(_)) || !variable.assigned_elsewhere
        };
        self.tree.name(expr).is_some() && self.names.variable(expr).is_none_or(is_private)
    }

    /// The functions inside it, at any depth.
    pub fn inner_functions(&self) -> &[DefId] {
        &self.scopes[1..]
    }

    pub fn arguments(&self, call: ExprId) -> &'c [ExprId] {
        match &self.tree[call].kind {
            ExprKind::Call { args, .. } => args,
            _ => &[],
        }
    }

    /// The bodies of a statement, that of a function included.
    pub fn bodies(&self, stmt: StmtId) -> Vec<&'c Block> {
        let mut bodies = Vec::new();
        match &self.tree[stmt].kind {
            StmtKind::Function(def) => bodies.push(&self.tree[*def].body),
            kind => kind.for_each_block(|body| bodies.push(body)),
        }
        bodies
    }

    /// The last statement that runs, which a definition does not.
    pub fn last(&self, statements: &[StmtId]) -> Option<StmtId> {
        let runs = |&&stmt: &&StmtId| !matches!(self.tree[stmt].kind, StmtKind::Function(_));
        statements.iter().rfind(runs).copied()
    }

    /// Whether running `statements` may go on to whatever follows them.
    pub fn may_go_on(&self, statements: &[StmtId]) -> bool {
        let Some(last) = self.last(statements) else { return true };
        match self.tree[last].kind {
            StmtKind::Return { .. } | StmtKind::Raise(_) => false,
            StmtKind::Break | StmtKind::Continue => false,
            StmtKind::If { otherwise: Some(_), .. } | StmtKind::Try { .. } => {
                self.bodies(last).iter().any(|body| self.may_go_on(&body.statements))
            }
            _ => true,
        }
    }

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

    /// Whether `expr` binds tighter than any operator.
    pub fn is_atom(&self, expr: ExprId) -> bool {
        use ExprKind as E;
        !matches!(
            self.tree[expr].kind,
            E::Arith { .. }
                | E::Logic { .. }
                | E::Compare { .. }
                | E::Conditional { .. }
                | E::Not(_)
                | E::Negate(_)
                | E::Lambda(_)
        )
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
            format!("{}{}", if param.rest { "..." } else { "" }, self.text(whole))
        });
        let params = listed(params, extra, is_extra_first);
        let mut header = Line::new(self.style.function_header(name, &params));
        header.above.push(String::new());
        let end = self.end.map(|end| Line { beside: String::new(), ..self.line(end) });
        Code::function(header, body, end)
    }

    /// The function as nothing but a call of its helper, so that its callers need not change.
    pub fn wrapper(&self, helper: &str, extra: &[String], is_extra_first: bool) -> Code {
        let params = self.definition.params.iter().map(|param| {
            format!(
                "{}{}",
                if param.rest { "..." } else { "" },
                self.text(self.tree[param.name].span)
            )
        });
        let call = format!("{helper}({})", listed(params, extra, is_extra_first));
        let mut wrapper = self.with_body(vec![Code::line(self.style.returning(&call))]);
        if let Code::Block { end: Some(end), .. } = &mut wrapper {
            end.above.clear();
        }
        wrapper
    }

    /// Whether calls differ in length, so that an extra parameter cannot go last.
    pub fn has_optional_params(&self) -> bool {
        self.definition.required() < self.definition.params.len()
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
