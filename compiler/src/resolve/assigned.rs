//! Follows the control flow of one function, to learn which variables are assigned where.
//!
//! A read that no assignment can reach is an error, and one that only some paths have assigned
//! is checked when it runs. A captured variable needs a cell unless it is sure to have its last
//! value by the time any closure takes it.

use super::bind::built_in;
use super::traps::OWN_NAME_HINT;
use super::{Binding, Resolver, Storage, VarId, VariableKind};
use crate::CompileError;
use crate::syntax::{Block, DefId, DefinitionKind, ExprId, ExprKind, StmtId, StmtKind};
use rustc_hash::FxHashMap;
use toyc_bytecode::Span;

impl Resolver<'_> {
    pub(super) fn follow_assignments(&mut self, def: DefId) {
        let (tree, count) = (self.tree, self.out.scopes[def].variables.len());
        if count == 0 {
            return;
        }
        let mut walk = Walk {
            resolver: self,
            def,
            settled: Assigned::default(),
            state: Some(Assigned::default()),
            loops: Vec::new(),
            clock: 0,
            first_capture: vec![usize::MAX; count],
            last_assignment: vec![0; count],
            in_default: true,
        };
        for param in &tree[def].params {
            param.default.into_iter().for_each(|default| walk.read(default));
            walk.assign(param.name);
        }
        walk.in_default = false;
        for index in 0..walk.resolver.out.scopes[def].functions.len() {
            let function = walk.resolver.out.scopes[def].functions[index];
            walk.capture(function);
            if let DefinitionKind::Named { name, .. } = tree[function].kind {
                walk.assign(name);
            }
        }
        for &stmt in &tree[def].body.statements {
            walk.statement(stmt);
            walk.settle();
        }
    }

    fn unassigned(&self, def: DefId, id: VarId, span: Span) -> CompileError {
        let variable = &self.out.variables[id];
        let name = self.show(variable.name);
        let parent = self.out.scopes[def].parent;
        let error = |title: String| {
            let error = CompileError::new(title, span, "it has no value yet");
            let assignment = variable.assignments.first().filter(|&&target| target != span);
            assignment.into_iter().fold(error, |error, &at| error.label(at, "it is assigned here"))
        };
        let title = format!("`{name}` is read before it is assigned");
        if let Some((_, word)) = parent.and_then(|scope| self.outer_variable(scope, variable.name))
        {
            return error(format!("{title}: is `{word} {name}` missing?")).hint(format!(
                "assigning a name in a function makes it local there; to use the outer \
                 variable, write `{word} {name}` at the start of the function"
            ));
        }
        if self.is_own_name(def, variable.name) {
            return error(format!("{title}: a variable hides the function")).hint(OWN_NAME_HINT);
        }
        let hides = parent
            .is_some_and(|scope| self.out.lookup(Some(scope), variable.name).is_some())
            || built_in(&name) != Binding::None;
        error(title).hint(if hides {
            let hidden = if name == "args" { "list" } else { "function" };
            format!("this variable hides the {hidden} `{name}`: give it another name")
        } else {
            "give it a value first".into()
        })
    }
}

/// Two bits for each variable of the function, in words of 64. A missing word is all zeros.
#[derive(Clone, Default)]
struct Assigned(FxHashMap<usize, Word>);

impl Assigned {
    fn add(&mut self, index: usize, on_every_path: bool) {
        let word = self.0.entry(index / 64).or_default();
        word.on_every_path |= u64::from(on_every_path) << (index % 64);
        word.on_some_path |= 1 << (index % 64);
    }

    fn word(&self, number: usize) -> Word {
        self.0.get(&number).copied().unwrap_or_default()
    }
}

#[derive(Clone, Copy, Default)]
struct Word {
    on_every_path: u64,
    on_some_path: u64,
}

impl Word {
    fn then(self, later: Word) -> Word {
        Word {
            on_every_path: self.on_every_path | later.on_every_path,
            on_some_path: self.on_some_path | later.on_some_path,
        }
    }
}

/// `None` where no path leads.
type State = Option<Assigned>;

fn join(into: &mut State, other: State) {
    match (into.as_mut(), other) {
        (Some(known), Some(other)) => {
            for (&number, word) in &mut known.0 {
                word.on_every_path &= other.word(number).on_every_path;
            }
            for (number, word) in other.0 {
                known.0.entry(number).or_default().on_some_path |= word.on_some_path;
            }
        }
        (None, other) => *into = other,
        (_, None) => {}
    }
}

struct Loop {
    started: usize,
    exits: State,
    continues: State,
}

struct Walk<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    def: DefId,
    /// What the function's finished statements assigned. Every branch copies `state`, so that holds
    /// only what has been assigned since.
    settled: Assigned,
    state: State,
    loops: Vec<Loop>,
    /// Counts assignments, to order them against captures.
    clock: usize,
    first_capture: Vec<usize>,
    last_assignment: Vec<usize>,
    in_default: bool,
}

impl Walk<'_, '_> {
    fn settle(&mut self) {
        for (number, word) in self.state.iter_mut().flat_map(|state| std::mem::take(&mut state.0)) {
            self.settled.0.insert(number, self.settled.word(number).then(word));
        }
    }

    fn block(&mut self, block: &Block) {
        block.statements.iter().for_each(|&stmt| self.statement(stmt));
    }

    fn statement(&mut self, stmt: StmtId) {
        let tree = self.resolver.tree;
        match &tree[stmt].kind {
            StmtKind::Assign { targets, values, .. } => {
                values.iter().for_each(|&value| self.read(value));
                targets.iter().for_each(|&target| self.assign(target));
            }
            &StmtKind::Update { target, value, .. } => {
                self.read(target);
                self.read(value);
                if tree.name(target).is_some() {
                    self.assign(target);
                }
            }
            kind @ (StmtKind::Return { .. } | StmtKind::Raise(_)) => {
                kind.for_each_expr(|expr| self.read(expr));
                self.state = None;
            }
            kind @ (StmtKind::Break | StmtKind::Continue) => {
                if let Some(Loop { exits, continues, .. }) = self.loops.last_mut() {
                    let is_break = matches!(kind, StmtKind::Break);
                    join(if is_break { exits } else { continues }, self.state.take());
                }
            }
            StmtKind::If { arms, otherwise } => {
                let mut after = None;
                for arm in arms {
                    self.read(arm.condition);
                    let skipped = self.state.clone();
                    self.block(&arm.body);
                    join(&mut after, std::mem::replace(&mut self.state, skipped));
                }
                otherwise.iter().for_each(|block| self.block(block));
                join(&mut self.state, after);
            }
            &StmtKind::While { condition, ref body } => {
                // From the second round on, the test comes after the body.
                self.may_have_run(body);
                self.read(condition);
                self.looping(body, None, tree.boolean(condition) != Some(true), None);
            }
            &StmtKind::Repeat { ref body, condition } => {
                self.looping(body, None, false, Some(condition))
            }
            StmtKind::For { counter, range, body } => {
                [range.first, range.limit].into_iter().chain(range.step).for_each(|e| self.read(e));
                self.looping(body, Some(*counter), true, None);
            }
            StmtKind::ForEach { item, items, body } => {
                self.read(*items);
                self.looping(body, Some(*item), true, None);
            }
            StmtKind::Try { body, name, handler } => {
                let before = self.state.clone();
                self.block(body);
                let finished = std::mem::replace(&mut self.state, before);
                self.may_have_run(body);
                name.iter().for_each(|&name| self.assign(name));
                self.block(handler);
                join(&mut self.state, finished);
            }
            kind => kind.for_each_expr(|expr| self.read(expr)),
        }
    }

    fn looping(
        &mut self,
        body: &Block,
        item: Option<ExprId>,
        may_skip: bool,
        until: Option<ExprId>,
    ) {
        self.may_have_run(body);
        let mut exits = if may_skip { self.state.clone() } else { None };
        self.loops.push(Loop { started: self.clock, exits: None, continues: None });
        item.into_iter().for_each(|item| self.assign(item));
        self.block(body);
        join(&mut self.state, self.loops.last_mut().and_then(|inner| inner.continues.take()));
        until.into_iter().for_each(|condition| self.read(condition));
        // A loop that tests first also leaves from the end of a round.
        if may_skip || until.is_some_and(|until| self.resolver.tree.boolean(until) != Some(false)) {
            join(&mut exits, self.state.take());
        }
        join(&mut exits, self.loops.pop().and_then(|inner| inner.exits));
        self.state = exits;
    }

    /// Notes that any of the assignments in `block` may have happened by now.
    fn may_have_run(&mut self, block: &Block) {
        let (tree, names) = (self.resolver.tree, &*self.resolver.out);
        let Some(state) = &mut self.state else { return };
        tree.walk_block(block, &mut |stmt| {
            let kind = &tree[stmt].kind;
            for &target in kind.targets() {
                let Some(id) = names.variable(target) else { continue };
                // `n <= n + 1` cannot be what gives `n` its first value.
                let needs_itself = match kind {
                    StmtKind::Update { .. } => true,
                    StmtKind::Assign { values, .. } => {
                        std::iter::successors(Some(values[0]), |&e| tree[e].kind.subject())
                            .any(|operand| names.variable(operand) == Some(id))
                    }
                    _ => false,
                };
                let variable = &names.variables[id];
                if variable.owner == self.def && !needs_itself {
                    state.add(variable.index, false);
                }
            }
        });
    }

    /// Whether one of this function's variables is assigned on every path, and on any.
    fn assigned(&self, id: VarId) -> (bool, bool) {
        let variable = &self.resolver.out.variables[id];
        let Some(state) = self.state.as_ref().filter(|_| variable.owner == self.def) else {
            return (true, true);
        };
        let (number, bit) = (variable.index / 64, 1 << (variable.index % 64));
        let word = self.settled.word(number).then(state.word(number));
        (word.on_every_path & bit != 0, word.on_some_path & bit != 0 || variable.assigned_elsewhere)
    }

    fn assign(&mut self, target: ExprId) {
        let Some(id) = self.resolver.out.variable(target) else { return self.read(target) };
        let variable = &mut self.resolver.out.variables[id];
        if variable.owner != self.def {
            return;
        }
        self.clock += 1;
        if self.first_capture[variable.index] < self.clock {
            variable.storage = Storage::Cell;
        }
        if let Some(state) = &mut self.state {
            state.add(variable.index, true);
        }
        self.last_assignment[variable.index] = self.clock;
    }

    fn read(&mut self, root: ExprId) {
        let tree = self.resolver.tree;
        tree.walk(root, |expr| {
            if let ExprKind::Lambda(lambda) = tree[expr].kind {
                self.capture(lambda);
            }
            let Some(id) = self.resolver.out.variable(expr) else { return };
            let (def, span, variable) =
                (self.def, tree[expr].span, &self.resolver.out.variables[id]);
            let name = variable.name;
            match self.assigned(id) {
                (true, _) => {}
                _ if variable.storage == Storage::Global && variable.assigned_elsewhere => {}
                _ if self.in_default => self.not_yet_visible(id, span),
                (false, false) => self.resolver.report(name, |this| this.unassigned(def, id, span)),
                (false, true) => {
                    self.resolver.out.doubtful.insert(expr);
                    self.resolver.out.variables[id].may_be_unset = true;
                }
            }
        });
    }

    /// Notes that a closure of `function` is made here.
    fn capture(&mut self, function: DefId) {
        // In a loop, the next round's assignments come after this round's capture.
        let when = self.loops.first().map_or(self.clock, |outermost| outermost.started);
        for index in 0..self.resolver.out.scopes[function].captures.len() {
            let id = self.resolver.out.scopes[function].captures[index];
            let (is_set, _) = self.assigned(id);
            if !is_set && self.in_default {
                self.not_yet_visible(id, self.resolver.tree[function].span);
            }
            let variable = &mut self.resolver.out.variables[id];
            if variable.owner != self.def {
                continue;
            }
            let first = &mut self.first_capture[variable.index];
            *first = when.min(*first);
            if !is_set || variable.assigned_elsewhere || self.last_assignment[variable.index] > when
            {
                variable.storage = Storage::Cell;
            }
            // Named functions all exist before any of them can run.
            variable.captured_unset |= !is_set && variable.kind == VariableKind::Plain;
        }
    }

    fn not_yet_visible(&mut self, id: VarId, span: Span) {
        let variable = &self.resolver.out.variables[id];
        let (name, declared) = (variable.name, variable.span);
        self.resolver.report(name, |this| {
            CompileError::new(format!("a default cannot use `{}`", this.show(name)), span, "")
                .label(declared, "this has no value yet when the default is computed")
                .hint("a default sees only the parameters before it, and outer variables")
        });
    }
}
