//! One machine, and the program that grows in it entry by entry.

use crate::compile::{self, Compiled};
use crate::console::{Output, StatusLine, Streams, Tape};
use crate::engine::{self, Ending, Settings};
use crate::exit::{Exit, Result};
use crate::options::RunOptions;
use crate::prompt::TypedInput;
use crate::recording::{DEFAULT_TIMEOUT, Subject};
use crate::replay::{is_repeatable, may_change_state};
use crate::source_file::SourceFile;
use crate::watchdog::Watchdog;
use crate::{stats, terminal, text, traceback};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};
use toyc_bytecode::{FuncId, FunctionKind, GlobalId};
use toyc_compiler::syntax::{DefinitionKind, ExprId, StmtKind};
use toyc_compiler::{Compilation, Input, Request, TcoMode, compile_file};
use toyc_vm::Machine;

const LONGEST_RESULT: usize = 100_000;

pub struct Session {
    /// Each function keeps the mode in which it was compiled.
    pub compiled: Compiled,
    pub mode: TcoMode,
    pub shows_stats: bool,
    /// What the last entry did, as `--stats` puts it.
    pub last_stats: String,
    machine: Machine,
    settings: Settings,
    timeout: Option<Duration>,
    tape: Tape,
    output: Output,
    /// The entries that a new machine must run to come to the same state.
    journal: Vec<FuncId>,
    /// False once an entry that changes things has been cut short at a point that cannot be
    /// found again. The journal leaves such an entry out.
    is_journal_whole: bool,
    entries: usize,
    is_terminal: bool,
}

impl Session {
    pub fn new(options: &RunOptions, is_terminal: bool) -> Result<Session> {
        let (mode, settings) = (options.tco.mode(), options.settings(true));
        let compiled = Compiled::new(Rc::default(), mode);
        let (tape, output) = (Tape::new(TypedInput::default()), Output::stdout());
        let console = Box::new(Streams { input: tape.reader(), output: output.clone() });
        Ok(Session {
            machine: engine::build(&compiled.program, &settings, console)?,
            compiled,
            mode,
            shows_stats: false,
            last_stats: String::new(),
            settings,
            timeout: options.timeout,
            tape,
            output,
            journal: Vec::new(),
            is_journal_whole: true,
            entries: 0,
            is_terminal,
        })
    }

    /// Runs an entry, and shows what it assigned and its value.
    pub fn enter(&mut self, text: &str) -> Result {
        let input = Input { name: &format!("<entry {}>", self.entries + 1), text };
        let entry = self.add(input)?;
        warn(input)?;
        self.entries += 1;
        self.run(entry, |session| session.outcome(entry))
    }

    pub fn load(&mut self, SourceFile { name, text }: &SourceFile) -> Result {
        let entry = self.add(Input { name, text })?;
        warn(Input { name, text })?;
        self.run(entry, |session| session.definitions(entry))
    }

    pub fn compiles(&self, text: &str) -> bool {
        (*self.compiled.compilation).clone().add_entry(Input { name: "", text }).is_ok()
    }

    /// The session so far, then `expression`, for a view to run on machines of its own.
    pub fn subject(&self, expression: &str) -> Result<Subject> {
        let mut compilation = (*self.compiled.compilation).clone();
        let target =
            compilation.add_expression(Input { name: "<expression>", text: expression }, &[]);
        let target = target.map_err(|failure| compile::report(&failure))?;
        if !self.is_journal_whole {
            terminal::note("an entry was cut short, and this run leaves out what it assigned.");
        }
        Ok(Subject {
            compilation: Rc::new(compilation),
            prelude: self.journal.clone(),
            is_prelude_old: true,
            size: None,
            target,
            has_value: true,
            settings: self.settings.clone(),
            timeout: self.timeout.unwrap_or(DEFAULT_TIMEOUT),
            tape: self.tape.clone(),
        })
    }

    /// The variables that hold a toy function now.
    pub fn functions(&self) -> Vec<(String, FuncId)> {
        let program = self.machine.program();
        let function = |(global, name): (GlobalId, &String)| {
            let held = self.machine.global(global)?.as_function()?;
            let (id, _) = program.functions.iter().find(|(_, it)| std::ptr::eq(*it, held))?;
            Some((name.clone(), id))
        };
        program.globals.iter().filter_map(function).collect()
    }

    /// Code that a machine has loaded never changes, so each function is defined again from its
    /// source. Gives the variables that hold a function for which that cannot be done.
    pub fn redefine_functions(&mut self) -> Result<Vec<String>> {
        let mut unchanged = Vec::new();
        for (name, function) in self.functions() {
            let Some(SourceFile { name, text }) = self.definition(&name, function) else {
                unchanged.push(name);
                continue;
            };
            let entry = self.add(Input { name: &name, text: &text })?;
            self.machine.interrupter().take();
            self.machine.start(entry);
            self.machine.resume();
            self.journal.push(entry);
        }
        Ok(unchanged)
    }

    /// Source that gives `name` this function again, on the lines where it first stood.
    fn definition(&self, name: &str, id: FuncId) -> Option<SourceFile> {
        let Compilation { tree, sources, program, .. } = &*self.compiled.compilation;
        let (function, definition) =
            (&program.functions[id], &tree[self.compiled.compilation.definition_of(id)]);
        let (source, line) = (sources.get(definition.span.source), sources.line(definition.span));
        let text = match (&function.kind, definition.kind) {
            (FunctionKind::Closure { captures }, _) if !captures.is_empty() => return None,
            (_, DefinitionKind::Lambda) => format!("{name} ← ({})", sources.text(definition.span)),
            (FunctionKind::Static, _) if function.name == name => {
                source.text[source.line_range(line)?.start..definition.span.end as usize].to_owned()
            }
            _ => return None,
        };
        Some(SourceFile { name: source.name.clone(), text: "\n".repeat(line - 1) + &text })
    }

    fn add(&mut self, input: Input) -> Result<FuncId> {
        let mut compilation = (*self.compiled.compilation).clone();
        let entry = compilation.add_entry(input).map_err(|failure| compile::report(&failure))?;
        let mut program = compilation.program_for(self.mode);
        for (id, loaded) in &self.compiled.program.functions {
            program.functions[id].code.clone_from(&loaded.code);
        }
        let program = Arc::new(program);
        let refuse = |error| Exit::Failed.report(format!("cannot load the entry: {error}"), "");
        self.machine.load(Arc::clone(&program)).map_err(refuse)?;
        self.compiled = Compiled { compilation: Rc::new(compilation), program };
        Ok(entry)
    }

    /// `describe` gives the lines to show if all goes well.
    fn run(&mut self, entry: FuncId, describe: impl FnOnce(&Session) -> Vec<String>) -> Result {
        self.machine.interrupter().take();
        self.machine.start(entry);
        let watchdog = Watchdog::start(self.machine.interrupter(), self.timeout);
        let (status, start) = (StatusLine::start(), Instant::now());
        let stop = self.machine.resume();
        let (time, repeats) = (start.elapsed(), is_repeatable(&stop));
        let ending = Ending::of(stop, &watchdog).after_flush(self.output.flush(), &watchdog);
        drop(status);
        drop(watchdog);
        self.machine.measure_heap();
        self.last_stats = stats::render(stats::Format::Text, &self.machine.stats(), time);

        self.journal.push(entry);
        let run = traceback::Run {
            compiled: &self.compiled,
            mode: self.mode,
            settings: &self.settings,
            tape: &self.tape,
            top_levels: if self.is_journal_whole { &self.journal } else { &[] },
        };
        let result = run.report(&ending, &mut self.machine).and_then(|()| {
            let lines = describe(self);
            terminal::show(|out| {
                lines.iter().try_for_each(|it| writeln!(out, "{}", text::safe(it)))
            })
        });
        if self.shows_stats {
            terminal::tell(&self.last_stats);
        }

        let matters = may_change_state(&self.compiled.program, entry);
        if !(matters && repeats) {
            self.journal.pop();
        }
        if matters && !repeats {
            self.is_journal_whole = false;
            // The journal must still define whatever functions the entry did.
            self.redefine_functions()?;
        }
        result
    }

    /// What an entry has defined and assigned, then its value.
    fn outcome(&self, entry: FuncId) -> Vec<String> {
        let mut lines = self.definitions(entry);
        let assigns =
            |it: &&StmtKind| matches!(it, StmtKind::Assign { .. } | StmtKind::Update { .. });
        for statement in self.statements(entry).filter(assigns) {
            let targets = statement.targets().iter().filter_map(|&it| self.assigned(it));
            for line in targets {
                if !lines.contains(&line) {
                    lines.push(line);
                }
            }
        }
        let value = self.machine.result();
        lines.extend((!value.is_nil()).then(|| value.show(LONGEST_RESULT)));
        lines
    }

    /// `x is now 1`, of the variable with which a target such as `x` or `x[i]` starts.
    fn assigned(&self, target: ExprId) -> Option<String> {
        let compilation = &self.compiled.compilation;
        let (tree, mut variable) = (&compilation.tree, None);
        tree.walk(target, |part| {
            if tree[part].span.start == tree[target].span.start {
                variable = variable.or(compilation.resolution.variable(part));
            }
        });
        let global = compilation.global_of(variable?)?;
        let value = self.machine.global(global)?.show(200);
        Some(format!("{} is now {value}", compilation.program.globals[global]))
    }

    /// On a terminal, silence after a definition would look like waiting for more of it.
    fn definitions(&self, entry: FuncId) -> Vec<String> {
        let tree = &self.compiled.compilation.tree;
        let names = self.statements(entry).filter_map(|statement| match statement {
            StmtKind::Function(definition) if self.is_terminal => {
                Some(tree.function_name(*definition))
            }
            _ => None,
        });
        match names.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => Vec::new(),
            names => vec![text::clip(&format!("defined {names}"), 400)],
        }
    }

    fn statements(&self, entry: FuncId) -> impl Iterator<Item = &StmtKind> {
        let tree = &self.compiled.compilation.tree;
        let body = &tree[self.compiled.compilation.definition_of(entry)].body;
        body.statements.iter().map(|&statement| &tree[statement].kind)
    }
}

/// Any function of a session may yet be redefined, so only text that would also run by itself,
/// as a file, can be checked for likely mistakes.
fn warn(input: Input) -> Result {
    if compile_file(input.name, input.text).is_ok_and(|it| !it.warnings.is_empty()) {
        compile::compile(Request { file: Some(input), ..Request::default() })?;
    }
    Ok(())
}
