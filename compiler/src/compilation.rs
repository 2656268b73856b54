//! The pipeline, and the program that it builds up.

use crate::codegen::{self, Tables};
use crate::pending::Renderer;
use crate::recursion;
use crate::resolve::{self, Resolution, Unit};
use crate::syntax::{self, DefId, Expr, ExprId, ExprKind, Form, Param, StmtKind, Tree};
use crate::tail_calls::{self, Positions};
use crate::{CompileError, Failure, Pending, Slot, Sources, TcoMode, eliminate_tail_calls};
use toyc_bytecode::{CallSite, FuncId, GlobalId, Program};

/// What to compile: a file, an expression to evaluate after it, or both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub file: Option<Input<'a>>,
    pub expression: Option<Input<'a>>,
    /// Extra globals that only the expression sees. The caller sets them before it runs.
    pub bound: &'a [&'a str],
    /// Keeps every top-level variable in a global, where [`Compilation::add_expression`] can
    /// reach it from any frame. Top-level loops are slower for it.
    pub keep_globals: bool,
}

/// Decoded text, and the name that diagnostics give it.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// A compiled program, with all that is known about its source.
///
/// The default is an empty one, for a REPL to [add entries](Compilation::add_entry) to.
#[derive(Clone, Debug, Default)]
pub struct Compilation {
    /// The program before the tail-call pass: see [`Compilation::program_for`].
    pub program: Program,
    /// The file's top level.
    pub main: Option<FuncId>,
    /// Returns the value of the expression. Run it after `main`.
    pub expression: Option<FuncId>,
    /// The globals of [`Request::bound`], in order.
    pub bound: Vec<GlobalId>,
    /// Whether the file defines functions and does nothing else.
    pub only_defines_functions: bool,
    /// Likely mistakes that do not stop the program from running.
    pub warnings: Vec<CompileError>,
    pub sources: Sources,
    pub tree: Tree,
    pub resolution: Resolution,
    tables: Tables,
    /// The definition of each function, by the function's number.
    definitions: Vec<DefId>,
}

/// Compiles a file, an expression, or both.
pub fn compile(request: Request) -> Result<Compilation, Failure> {
    let mut this = Compilation::default();
    let file = request.file.map(|file| this.analyse(file, Form::File, &[], &[])).transpose()?;
    let expression =
        request.expression.map(|e| this.analyse(e, Form::Expression, &[], request.bound));
    let expression = expression.transpose()?;
    if let Some(Analysed { root, .. }) = file {
        if !request.keep_globals {
            this.resolution.keep_in_registers(&this.tree, root);
        }
        let statements = &this.tree[root].body.statements;
        this.only_defines_functions = !statements.is_empty()
            && statements.iter().all(|&stmt| matches!(this.tree[stmt].kind, StmtKind::Function(_)));
    }
    this.main = file.map(|file| this.generate(&file)).transpose()?;
    if let Some(expression) = expression {
        this.expression = Some(this.generate(&expression)?);
        let variables = &this.resolution.scopes[expression.root].variables;
        this.bound = variables.iter().filter_map(|&id| this.tables.globals[id]).collect();
    }
    this.warnings = recursion::warnings(&this);
    Ok(this)
}

/// Compiles a file alone.
pub fn compile_file(name: &str, text: &str) -> Result<Compilation, Failure> {
    compile(Request { file: Some(Input { name, text }), ..Request::default() })
}

/// Whether a REPL should read another line before it compiles `entry`: a bracket is open, or a
/// block has not had its `end`. A block with an indented body needs none, so the REPL has to let
/// something else, such as a blank line, finish one.
pub fn is_incomplete(entry: &str) -> bool {
    syntax::is_incomplete(entry)
}

/// A source that has passed every check.
struct Analysed {
    root: DefId,
    /// In source order, so each comes before those inside it.
    definitions: Vec<DefId>,
    positions: Positions,
}

impl Compilation {
    /// What a whole run starts, in order: the file's top level, then the expression.
    pub fn top_levels(&self) -> impl Iterator<Item = FuncId> {
        self.main.into_iter().chain(self.expression)
    }

    /// The program after the tail-call pass.
    pub fn program_for(&self, mode: TcoMode) -> Program {
        let mut program = self.program.clone();
        eliminate_tail_calls(&mut program, mode);
        program
    }

    /// Adds a REPL entry, and gives the function that runs it. If the entry ends in an
    /// expression, that function returns its value.
    ///
    /// Top-level names, functions too, are globals that later entries may redefine, and a
    /// function may use one that is not defined yet. The program only grows, and a failure
    /// leaves it as it was.
    pub fn add_entry(&mut self, entry: Input) -> Result<FuncId, Failure> {
        self.add(entry, Form::Entry, &[])
    }

    /// Adds a top-level function that takes `locals` as parameters and returns the value of
    /// `expression`, which also sees the program's globals and functions. A failure leaves the
    /// program as it was.
    pub fn add_expression(
        &mut self,
        expression: Input,
        locals: &[&str],
    ) -> Result<FuncId, Failure> {
        self.add(expression, Form::Expression, locals)
    }

    /// What the frame that made `call` still has to do, as source: `n * _`.
    pub fn pending_source(&self, call: &CallSite) -> Pending {
        self.renderer().pending(ExprId::from_u32(call.node))
    }

    /// What the frame that made `call` still has to do, with the values known so far: `5 * _`.
    ///
    /// `read` gives what the waiting frame holds in a slot, as it prints inside a list, or
    /// `None` if that is unset. It is only asked about slots that the frame keeps alive.
    pub fn pending(&self, call: &CallSite, read: &dyn Fn(Slot) -> Option<String>) -> Pending {
        let renderer = Renderer { frame: Some((&self.tables, read)), ..self.renderer() };
        renderer.pending(ExprId::from_u32(call.node))
    }

    /// Why `call` is not in tail position, as a phrase: "`n * _` still has to run".
    pub fn reason(&self, call: &CallSite) -> Option<String> {
        Some(tail_calls::reason(&self.renderer(), ExprId::from_u32(call.node), call.blocker?))
    }

    /// The syntax of a function.
    pub fn definition_of(&self, function: FuncId) -> DefId {
        self.definitions[function.as_u32() as usize]
    }

    /// The function that a definition became.
    pub fn function_of(&self, definition: DefId) -> FuncId {
        self.tables.function(definition)
    }

    /// The global that holds a variable, if one does.
    pub fn global_of(&self, variable: resolve::VarId) -> Option<GlobalId> {
        self.tables.globals[variable]
    }

    fn renderer(&self) -> Renderer<'_> {
        Renderer { tree: &self.tree, names: &self.resolution, sources: &self.sources, frame: None }
    }

    fn add(&mut self, input: Input, form: Form, params: &[&str]) -> Result<FuncId, Failure> {
        let mut grown = self.clone();
        let analysed = grown.analyse(input, form, params, &[])?;
        let function = grown.generate(&analysed)?;
        *self = grown;
        Ok(function)
    }

    fn analyse(
        &mut self,
        input: Input,
        form: Form,
        params: &[&str],
        bound: &[&str],
    ) -> Result<Analysed, Failure> {
        let source = self.sources.add(input.name, input.text);
        let known = self.tree.definitions.len();
        let parsed = syntax::parse(&mut self.tree, input.text, source, form);
        let syntax::Parsed { root, slashes } =
            parsed.map_err(|e| Failure::new(e, &self.sources))?;
        for name in params {
            let kind = ExprKind::Name(self.tree.intern(name));
            let name = self.tree.exprs.push(Expr { kind, span: self.tree[root].body.header });
            self.tree.definitions[root].params.push(Param { name, default: None, rest: false });
        }
        let bound: Vec<_> = bound.iter().map(|name| self.tree.intern(name)).collect();
        let mut definitions: Vec<DefId> = self.tree.definitions.keys().skip(known).collect();
        definitions.sort_by_key(|&def| (self.tree[def].span.start, std::cmp::Reverse(def)));
        let is_open = form == Form::Entry;
        let unit =
            Unit { root, definitions: &definitions, slashes: &slashes, bound: &bound, is_open };
        let mut errors = resolve::resolve(&self.tree, &self.sources, &unit, &mut self.resolution);
        let mut positions = Positions::default();
        definitions.iter().for_each(|&def| positions.find(&self.renderer(), def, &mut errors));
        self.check(errors).map(|()| Analysed { root, definitions, positions })
    }

    fn generate(&mut self, source: &Analysed) -> Result<FuncId, Failure> {
        let errors = codegen::generate(
            &self.tree,
            &self.resolution,
            &source.positions,
            &source.definitions,
            &mut self.tables,
            &mut self.program,
        );
        self.definitions.extend(&source.definitions);
        self.check(errors).map(|()| self.tables.function(source.root))
    }

    fn check(&self, errors: Vec<CompileError>) -> Result<(), Failure> {
        if errors.is_empty() { Ok(()) } else { Err(Failure::new(errors, &self.sources)) }
    }
}
