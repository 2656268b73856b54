//! The refusals that several forms share.

use super::Function;
use crate::error::excerpt;
use crate::recursion::Effects;
use crate::resolve::Parent;
use crate::rewrite::{Outcome, Refusal};
use crate::syntax::ExprKind;
use toyc_bytecode::{Blocker, Builtin};

impl Function<'_> {
    pub(super) fn check_recursive(&self) -> Outcome<()> {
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

    pub(super) fn check_blind_to_frames(&self) -> Outcome<()> {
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
    pub(super) fn check_defaults(&self) -> Outcome<()> {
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
}
