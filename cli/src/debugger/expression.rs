//! Evaluating an expression in a frame, for `print` and for a breakpoint's condition.

use super::{Debugger, Reply, Trouble, refuse, say};
use crate::compile::{self, Compiled};
use crate::console::{Streams, Tape};
use crate::exit::Exit;
use crate::replay::may_change_state;
use crate::watchdog::Watchdog;
use crate::{terminal, text};
use std::io;
use std::rc::Rc;
use toyc_bytecode::{FuncId, Function, FunctionKind, Variable};
use toyc_compiler::Input;
use toyc_vm::{Console, Frame, Machine, Stop, ValueRef};

pub const LONGEST_VALUE: usize = 2000;

impl Debugger {
    pub(super) fn print(&mut self, source: &str) -> Reply {
        if source.is_empty() {
            return refuse("`print` needs an expression", "`info locals` shows every variable.");
        }
        let scope = self.cursor.machine.frames().nth(self.selected).map(|it| it.site().function);
        let expression = self.compile_in(scope, source)?;
        let machine = &mut self.cursor.machine;
        let output = self.timeline.output.clone();
        let console = Box::new(Streams { input: Tape::new(io::empty()).reader(), output });
        machine.interrupter().take();
        let watchdog = Watchdog::start(machine.interrupter(), self.timeout);
        let value = evaluate(machine, expression, self.selected, console);
        let value = value.map(|value| text::safe(&value.show(LONGEST_VALUE)));
        drop(watchdog);
        self.timeline.output.flush().map_err(|error| Exit::cannot_write(&error))?;
        let reply = value.map_or_else(|(message, hint)| refuse(message, hint), |value| say(&value));
        if may_change_state(&self.timeline.compiled.program, expression) {
            self.retrace()?;
            terminal::note("anything that the expression changed has been put back.");
        }
        reply
    }

    /// Adds a function that takes the variables of `scope` and gives the value of `source`.
    pub(super) fn compile_in(&mut self, scope: Option<FuncId>, source: &str) -> Reply<FuncId> {
        let mut compilation = (*self.timeline.compiled.compilation).clone();
        let scope = scope.map(|id| &self.timeline.compiled.program.functions[id]);
        let names = scope.into_iter().flat_map(|it| it.variables.iter().chain(captures(it)));
        let names: Vec<&str> = names.map(|variable| variable.name.as_str()).collect();
        let added = compilation.add_expression(Input { name: "expression", text: source }, &names);
        let added = added.map_err(|failure| {
            let _ = compile::report(&failure);
            Trouble::Reported
        })?;
        let compiled = Compiled::new(Rc::new(compilation), self.mode);
        if let Err(error) = self.cursor.machine.load(compiled.program.clone()) {
            return refuse(format!("cannot load the expression: {error}"), "");
        }
        self.timeline.compiled = compiled;
        Ok(added)
    }
}

/// Runs what [`Debugger::compile_in`] made for that frame. An error is a message and a hint.
pub fn evaluate(
    machine: &mut Machine,
    expression: FuncId,
    frame: usize,
    console: Box<dyn Console>,
) -> Result<ValueRef<'_>, (String, String)> {
    let code = &machine.program().functions[expression].code;
    let known = machine.frames().nth(frame).map(variables).unwrap_or_default();
    let mut unset = None;
    for instr in code {
        instr.for_each_read(|reg| {
            unset = unset.or(known.get(reg.index()).filter(|it| it.1.is_none()))
        });
    }
    if let Some((name, _)) = unset {
        return Err((format!("`{name}` has no value yet"), String::new()));
    }
    let console = machine.replace_console(console);
    let stop = machine.evaluate(expression, |machine| {
        let variables = machine.frames().nth(frame).map(variables).unwrap_or_default();
        variables.into_iter().map(|(_, value)| value).collect()
    });
    machine.replace_console(console);
    match stop {
        Stop::Finished => Ok(machine.result()),
        Stop::Failed(failure) => Err((failure.message, failure.hint.unwrap_or_default())),
        Stop::Interrupted => Err(("the expression was interrupted".to_owned(), String::new())),
    }
}

/// A frame's parameters, its other variables, then what it has captured. `None` is unset.
pub fn variables(frame: Frame<'_>) -> Vec<(&str, Option<ValueRef<'_>>)> {
    let function = frame.function();
    let own = function.variables.iter().map(|it| (it.name.as_str(), frame.register(it.reg)));
    let captured = captures(function).iter();
    own.chain(captured.map(|it| (it.name.as_str(), frame.capture(it.reg.index())))).collect()
}

fn captures(function: &Function) -> &[Variable] {
    match &function.kind {
        FunctionKind::Closure { captures } => captures,
        FunctionKind::TopLevel | FunctionKind::Static => &[],
    }
}
