//! A loop with a recursive call in it becomes a function, so that a continuation can resume it.

use super::Writer;
use crate::rewrite::code::{Code, Line, in_place_of};
use crate::rewrite::{Outcome, Refusal};
use crate::syntax::{Block, ExprId, ExprKind, ForRange, Literal, StmtId, StmtKind};
use toyc_bytecode::Direction;

/// The calls that stand for `continue` and `break`.
pub(super) struct Jumps {
    pub again: String,
    pub leave: String,
}

/// How the function for a loop counts its rounds. It is all empty for a `while` or a `repeat`.
#[derive(Default)]
struct Rounds {
    param: String,
    first: String,
    following: String,
    /// The condition on which a round is made.
    test: Option<String>,
    /// The assignment of the loop's variable, unless that is `param`.
    assignment: Option<String>,
}

impl Writer<'_> {
    /// A loop that holds a recursive call, and the statements after it.
    pub(super) fn repetition(
        &mut self,
        stmt: StmtId,
        rest: &[StmtId],
        next: Option<&str>,
    ) -> Outcome<Vec<Code>> {
        let (f, kind) = (self.f, &self.f.tree[stmt].kind);
        let (body, mut exprs) = (f.bodies(stmt)[0], Vec::new());
        kind.for_each_expr(|expr| exprs.extend((!kind.targets().contains(&expr)).then_some(expr)));
        self.evaluate(&exprs, self.range(stmt, rest), &mut |writer| {
            if !body.statements.iter().any(|&it| f.stmt_holds_call(it)) {
                let mut code = writer.plain(stmt)?;
                code[0].first_line().text = writer.edits.apply(f.source, body.header);
                return Ok([code, writer.sequence(rest, next)?].concat());
            }
            let mut code = Vec::new();
            let rounds = match *kind {
                StmtKind::For { counter, range, .. } => {
                    writer.counting(stmt, counter, range, &mut code)?
                }
                StmtKind::ForEach { item, items, .. } => writer.walking(item, items, &mut code)?,
                StmtKind::While { condition, .. } => {
                    Rounds { test: Some(f.source_of(condition)), ..Rounds::default() }
                }
                _ => Rounds::default(),
            };
            // Only a body that never comes to its end has nothing to go on with.
            let leave = writer.join(rest, next, &mut code)?;
            let leave = leave.unwrap_or_else(|| writer.finish(None, &writer.k));
            code.extend(writer.function_for(stmt, body, rounds, leave)?);
            Ok(in_place_of(f.line(body.header), code))
        })
    }

    fn function_for(
        &mut self,
        stmt: StmtId,
        body: &Block,
        rounds: Rounds,
        leave: String,
    ) -> Outcome<Vec<Code>> {
        let (f, name) = (self.f, self.function_name("loop"));
        let mut again = format!("{name}({})", rounds.following);
        if let StmtKind::Repeat { condition, .. } = f.tree[stmt].kind {
            again = f.style.choosing(&f.source_of(condition), &leave, &again);
        }
        self.loops.push(Jumps { again: again.clone(), leave: leave.clone() });
        let code = self.scope(Some(f.tree[stmt].span), |writer| {
            if !rounds.param.is_empty() {
                writer.note_targets(stmt);
            }
            let mut round: Vec<Code> = rounds.assignment.iter().map(Code::line).collect();
            round.extend(writer.sequence(&body.statements, Some(&again))?);
            let Some(test) = &rounds.test else { return Ok(round) };
            let round = (Line::new(f.style.if_header(test)), round);
            Ok([vec![Code::block(vec![round], f.style.if_end())], writer.returning(&leave)]
                .concat())
        })?;
        self.loops.pop();
        let start = self.returning(&format!("{name}({})", rounds.first));
        Ok([vec![self.definition(&name, &rounds.param, code)], start].concat())
    }

    fn counting(
        &mut self,
        stmt: StmtId,
        counter: ExprId,
        range: ForRange,
        code: &mut Vec<Code>,
    ) -> Outcome<Rounds> {
        let f = self.f;
        let is_plain =
            |step: ExprId| matches!(f.tree[step].kind, ExprKind::Literal(Literal::Int(1..)));
        let float =
            [range.first, range.limit].into_iter().find(|&it| f.floats().origin(it).is_some());
        if let Some(expr) = range.step.filter(|&step| !is_plain(step)).or(float) {
            let label = "`for` checks this, and a function would not";
            return Err(Refusal::new(
                "a loop around a call may have a bad range",
                f.tree[expr].span,
                label,
            )
            .hint("write the loop with `while`"));
        }
        let (first, limit) =
            (self.held(range.first, "start", code), self.held(range.limit, "last", code));
        let name = f.text(f.tree[counter].span);
        let is_own = f.names.variable(counter).is_some_and(|id| {
            self.lives_within(id, f.tree[stmt].span) && f.names.variables[id].assignments.len() == 1
        });
        let param = if is_own { name.to_owned() } else { self.new_name(&["count"]) };
        let (within, sign) =
            if range.direction == Direction::Up { ("<=", "+") } else { (">=", "-") };
        let step = range.step.map_or("1", |step| f.text(f.tree[step].span));
        Ok(Rounds {
            first,
            following: format!("{param} {sign} {step}"),
            test: Some(format!("{param} {within} {limit}")),
            assignment: (!is_own).then(|| f.style.assigning(name, &param)),
            param,
        })
    }

    fn walking(&mut self, item: ExprId, items: ExprId, code: &mut Vec<Code>) -> Outcome<Rounds> {
        let (f, style) = (self.f, &self.f.style);
        let has_maps = f.has_maps();
        let needed = &["len", "type", "keys"][..if has_maps { 3 } else { 1 }];
        let own = needed.iter().find_map(|name| f.names.lookup(Some(f.def), f.tree.symbol(name)?));
        if let Some(own) = own {
            let label = "this hides a built-in that the loop would need";
            return Err(Refusal::new(
                "it calls itself in a `for … in`",
                f.names.variables[own].span,
                label,
            ));
        }
        let mut list = self.held(items, "items", code);
        if has_maps {
            let keys = style.choosing(
                &format!("type({list}) == \"map\""),
                &format!("keys({list})"),
                &list,
            );
            list = self.new_name(&["items"]);
            code.push(Code::line(style.assigning(&list, &keys)));
        }
        let param = self.new_name(&["i", "j", "index"]);
        Ok(Rounds {
            first: "0".to_owned(),
            following: format!("{param} + 1"),
            test: Some(format!("{param} < len({list})")),
            assignment: Some(
                style.assigning(f.text(f.tree[item].span), &format!("{list}[{param}]")),
            ),
            param,
        })
    }

    /// A name or a literal for the value that `expr` has now, which a loop works out just once.
    fn held(&mut self, expr: ExprId, stem: &str, code: &mut Vec<Code>) -> String {
        let (f, text) = (self.f, self.text(expr));
        let is_constant = f.names.variable(expr).is_some_and(|id| {
            f.owns(id) && f.is_private(expr) && f.names.variables[id].assignments.is_empty()
        });
        let is_literal = matches!(f.tree[expr].kind, ExprKind::Literal(_));
        if is_constant || is_literal || self.edits.replaces(f.tree[expr].span) {
            return text;
        }
        let name = self.new_name(&[stem]);
        code.push(Code::line(f.style.assigning(&name, &f.standalone(expr, text))));
        name
    }
}
