//! The syntax tree. Nodes are ids into arenas, and every node keeps its span, so the source
//! still tells how each operator, header and `end` was spelled.
//!
//! A chain such as `a + b + c + …` leans left and may be any length, so walk expressions with
//! [`Tree::walk`] or a loop. All other nesting is at most [`super::MAX_NESTING`] deep.

use cranelift_entity::{PrimaryMap, entity_impl};
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use std::ops::Index;
use toyc_bytecode::{Arith, Comparison, Direction, Span};

/// The syntax of all the sources of a program. An expression's parts have lower ids than it.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub definitions: PrimaryMap<DefId, Definition>,
    names: PrimaryMap<Symbol, Box<str>>,
    symbols: FxHashMap<Box<str>, Symbol>,
}

/// A function, or the top level of a source.
#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: DefinitionKind,
    pub params: Vec<Param>,
    /// The body of a lambda or of a `-e` expression is one `Return`, with the value's span.
    pub body: Block,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    /// A file or a REPL entry.
    TopLevel,
    /// An expression that is a source of its own.
    Expression,
    Named {
        name: ExprId,
        tailrec: bool,
    },
    Lambda,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Like every place that binds a name, an [`ExprKind::Name`].
    pub name: ExprId,
    pub default: Option<ExprId>,
    pub rest: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The header that introduces the body, with its `then`, `do` or `:`.
    pub header: Span,
    pub statements: Vec<StmtId>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    /// All of it, bodies and `end` included.
    pub span: Span,
    /// The `end` or `until …` that closes it, if one was written.
    pub end: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// A call whose result is dropped.
    Expr(ExprId),
    Assign {
        targets: Vec<ExprId>,
        sign: Span,
        values: Vec<ExprId>,
    },
    /// `target += value`
    Update {
        target: ExprId,
        op: Arith,
        sign: Span,
        value: ExprId,
    },
    /// `marked` is for `return continue`.
    Return {
        value: Option<ExprId>,
        marked: bool,
    },
    Break,
    Continue,
    Raise(ExprId),
    Global(Vec<ExprId>),
    Nonlocal(Vec<ExprId>),
    Debugger,
    Function(DefId),
    If {
        arms: Vec<Arm>,
        otherwise: Option<Block>,
    },
    While {
        condition: ExprId,
        body: Block,
    },
    Repeat {
        body: Block,
        condition: ExprId,
    },
    For {
        counter: ExprId,
        range: ForRange,
        body: Block,
    },
    ForEach {
        item: ExprId,
        items: ExprId,
        body: Block,
    },
    Try {
        body: Block,
        name: Option<ExprId>,
        handler: Block,
    },
}

/// An `if` or an `else if`.
#[derive(Clone, Debug)]
pub struct Arm {
    pub condition: ExprId,
    pub body: Block,
}

#[derive(Clone, Copy, Debug)]
pub struct ForRange {
    pub first: ExprId,
    pub limit: ExprId,
    pub step: Option<ExprId>,
    pub direction: Direction,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(Symbol),
    Paren(ExprId),
    Negate(ExprId),
    Not(ExprId),
    Arith {
        op: Arith,
        sign: Span,
        left: ExprId,
        right: ExprId,
    },
    Logic {
        op: Logic,
        left: ExprId,
        right: ExprId,
    },
    /// `first < a <= b`
    Compare {
        first: ExprId,
        links: Vec<Link>,
    },
    /// `if condition then yes else no`
    Conditional {
        condition: ExprId,
        yes: ExprId,
        no: ExprId,
    },
    Lambda(DefId),
    Call {
        callee: ExprId,
        args: Vec<ExprId>,
    },
    /// `...list`, among the arguments of a call or the items of a list.
    Spread(ExprId),
    Index {
        container: ExprId,
        index: ExprId,
    },
    Slice {
        container: ExprId,
        from: Option<ExprId>,
        to: Option<ExprId>,
    },
    Field {
        record: ExprId,
        field: Symbol,
    },
    List(Vec<ExprId>),
    Map(Vec<(ExprId, ExprId)>),
    Record(Vec<(Symbol, ExprId)>),
}

#[derive(Clone, Debug)]
pub enum Literal {
    Nil,
    Bool(bool),
    Int(i64),
    /// An integer too large for `Int`.
    BigInt(BigInt),
    Float(f64),
    Str(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

/// One comparison of a chain, with its right operand.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub op: Comparison,
    pub sign: Span,
    pub right: ExprId,
}

impl Tree {
    pub(crate) fn intern(&mut self, name: &str) -> Symbol {
        self.symbols.get(name).copied().unwrap_or_else(|| {
            let symbol = self.names.push(name.into());
            self.symbols.insert(name.into(), symbol);
            symbol
        })
    }

    /// The symbol for `name`, if any source uses it.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.symbols.get(name).copied()
    }

    /// The name that `expr` is, if it is a bare name.
    pub fn name(&self, expr: ExprId) -> Option<Symbol> {
        match self[expr].kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// What stacks call a function.
    pub fn function_name(&self, def: DefId) -> &str {
        match self[def].kind {
            DefinitionKind::TopLevel => "<top level>",
            DefinitionKind::Expression => "<expression>",
            DefinitionKind::Named { name, .. } => self.name(name).map_or("", |name| &self[name]),
            DefinitionKind::Lambda => "<lambda>",
        }
    }

    /// `expr` without the parentheses around it.
    pub fn unwrapped(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }

    /// The value of `expr`, if it is `true` or `false`.
    pub fn boolean(&self, expr: ExprId) -> Option<bool> {
        match self[self.unwrapped(expr)].kind {
            ExprKind::Literal(Literal::Bool(value)) => Some(value),
            _ => None,
        }
    }

    /// Visits `root` and all its parts, each before its own parts and from left to right. It
    /// does not enter the bodies of lambdas.
    pub fn walk(&self, root: ExprId, mut visit: impl FnMut(ExprId)) {
        let (mut next, mut waiting) = (Some(root), Vec::new());
        while let Some(expr) = next {
            visit(expr);
            let known = waiting.len();
            self[expr].kind.for_each_part(|part| waiting.push(part));
            waiting[known..].reverse();
            next = waiting.pop();
        }
    }

    /// [Walks](Tree::walk) every expression of `def`'s own code, defaults first.
    pub fn walk_definition(&self, def: DefId, mut visit: impl FnMut(ExprId)) {
        let defaults = self[def].params.iter().filter_map(|param| param.default);
        defaults.for_each(|default| self.walk(default, &mut visit));
        self.walk_block(&self[def].body, &mut |stmt| {
            self[stmt].kind.for_each_expr(|expr| self.walk(expr, &mut visit));
        });
    }

    /// Visits the statements of `block` at every depth, in source order. It does not enter the
    /// bodies of functions.
    pub fn walk_block(&self, block: &Block, visit: &mut impl FnMut(StmtId)) {
        for &stmt in &block.statements {
            visit(stmt);
            self[stmt].kind.for_each_block(|inner| self.walk_block(inner, visit));
        }
    }
}

impl Definition {
    /// Whether a call of it makes a frame.
    pub fn is_function(&self) -> bool {
        matches!(self.kind, DefinitionKind::Named { .. } | DefinitionKind::Lambda)
    }

    /// How many arguments a call must supply.
    pub fn required(&self) -> usize {
        self.params.iter().filter(|param| param.default.is_none() && !param.rest).count()
    }

    pub fn has_rest(&self) -> bool {
        self.params.last().is_some_and(|param| param.rest)
    }
}

impl Stmt {
    /// A simple statement, or the first header of a block.
    pub fn head(&self) -> Span {
        let mut head = self.span;
        self.kind.for_each_block(|body| head.end = head.end.min(body.header.end));
        head
    }
}

impl StmtKind {
    /// Visits the statement's own expressions, targets included, but not those of its bodies.
    pub fn for_each_expr(&self, mut visit: impl FnMut(ExprId)) {
        let mut all = |exprs: &[ExprId]| exprs.iter().copied().for_each(&mut visit);
        match self {
            StmtKind::Expr(expr)
            | StmtKind::Raise(expr)
            | StmtKind::While { condition: expr, .. }
            | StmtKind::Repeat { condition: expr, .. } => all(&[*expr]),
            StmtKind::Assign { targets, values, .. } => {
                all(targets);
                all(values);
            }
            StmtKind::Update { target, value, .. } => all(&[*target, *value]),
            StmtKind::Return { value: expr, .. } | StmtKind::Try { name: expr, .. } => {
                all(expr.as_slice());
            }
            StmtKind::If { arms, .. } => arms.iter().for_each(|arm| all(&[arm.condition])),
            StmtKind::For { counter, range, .. } => {
                all(&[*counter, range.first, range.limit]);
                all(range.step.as_slice());
            }
            StmtKind::ForEach { item, items, .. } => all(&[*item, *items]),
            StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Global(_)
            | StmtKind::Nonlocal(_)
            | StmtKind::Debugger
            | StmtKind::Function(_) => {}
        }
    }

    /// Visits the statement's bodies. That of a function belongs to its [`Definition`].
    pub fn for_each_block<'t>(&'t self, mut visit: impl FnMut(&'t Block)) {
        match self {
            StmtKind::If { arms, otherwise } => {
                arms.iter().map(|arm| &arm.body).chain(otherwise).for_each(visit);
            }
            StmtKind::While { body, .. }
            | StmtKind::Repeat { body, .. }
            | StmtKind::For { body, .. }
            | StmtKind::ForEach { body, .. } => visit(body),
            StmtKind::Try { body, handler, .. } => [body, handler].into_iter().for_each(visit),
            _ => {}
        }
    }

    /// The names, elements and fields that the statement itself assigns.
    pub fn targets(&self) -> &[ExprId] {
        match self {
            StmtKind::Assign { targets, .. } => targets,
            StmtKind::Update { target, .. }
            | StmtKind::For { counter: target, .. }
            | StmtKind::ForEach { item: target, .. } => std::slice::from_ref(target),
            StmtKind::Try { name, .. } => name.as_slice(),
            _ => &[],
        }
    }

    pub fn is_loop(&self) -> bool {
        use StmtKind::{For, ForEach, Repeat, While};
        matches!(self, While { .. } | Repeat { .. } | For { .. } | ForEach { .. })
    }
}

impl ExprKind {
    /// Visits the direct parts, from left to right. A lambda has none.
    pub fn for_each_part(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind as E;
        match self {
            E::Literal(_) | E::Name(_) | E::Lambda(_) => {}
            E::Paren(part)
            | E::Negate(part)
            | E::Not(part)
            | E::Spread(part)
            | E::Field { record: part, .. } => visit(*part),
            E::Arith { left, right, .. }
            | E::Logic { left, right, .. }
            | E::Index { container: left, index: right } => {
                [*left, *right].into_iter().for_each(visit);
            }
            E::Compare { first, links } => {
                visit(*first);
                links.iter().for_each(|link| visit(link.right));
            }
            E::Conditional { condition, yes, no } => {
                [*condition, *yes, *no].into_iter().for_each(visit);
            }
            E::Call { callee, args } => {
                visit(*callee);
                args.iter().copied().for_each(visit);
            }
            E::Slice { container, from, to } => {
                [Some(*container), *from, *to].into_iter().flatten().for_each(visit);
            }
            E::List(items) => items.iter().copied().for_each(visit),
            E::Map(entries) => entries.iter().flat_map(|&(k, v)| [k, v]).for_each(visit),
            E::Record(fields) => fields.iter().for_each(|&(_, value)| visit(value)),
        }
    }

    /// The left operand of an arithmetic operator, a call, an index, a slice or a field.
    pub fn subject(&self) -> Option<ExprId> {
        match *self {
            ExprKind::Arith { left: subject, .. }
            | ExprKind::Call { callee: subject, .. }
            | ExprKind::Index { container: subject, .. }
            | ExprKind::Slice { container: subject, .. }
            | ExprKind::Field { record: subject, .. } => Some(subject),
            _ => None,
        }
    }
}

macro_rules! ids {
    ($($id:ident $prefix:literal in $arena:ident: $node:ty;)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(u32);
        entity_impl!($id, $prefix);

        impl Index<$id> for Tree {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$arena[id]
            }
        }
    )*};
}

ids! {
    ExprId "expr" in exprs: Expr;
    StmtId "stmt" in stmts: Stmt;
    DefId "def" in definitions: Definition;
    Symbol "name" in names: str;
}
