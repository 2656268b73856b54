//! The debugger: gdb's commands over a run that can go forwards and backwards.

mod breakpoints;
mod expression;
mod motion;
mod timeline;
mod view;

use crate::compile::Compiled;
use crate::console::{Output, Tape};
use crate::engine::Engine;
use crate::exit::{Exit, Result};
use crate::options::RunOptions;
use crate::prompt::{Prompt, Typed, Words};
use crate::terminal;
use crate::text;
use breakpoints::Breakpoints;
use motion::Motion;
use std::rc::Rc;
use std::time::Duration;
use timeline::{Cursor, Timeline};
use toyc_compiler::{Compilation, TcoMode};

const PROMPT: &str = "(toyc) ";

pub struct Debugger {
    timeline: Timeline,
    cursor: Cursor,
    state: State,
    mode: TcoMode,
    timeout: Option<Duration>,
    breakpoints: Breakpoints,
    /// The frame that `print`, `list` and `info` are about. The innermost is 0.
    selected: usize,
    /// Where a second `list` goes on.
    listed_to: Option<usize>,
    is_terminal: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    NotStarted,
    /// At the cursor's moment. In the other states the machine has gone a little past it.
    Paused,
    Interrupted,
    Failed,
    Finished,
}

/// Why a command did not do its work.
enum Trouble {
    /// A message and a hint. The debugger carries on.
    Refused(String, String),
    /// The same, but already reported.
    Reported,
    Exit(Exit),
}

type Reply<T = ()> = std::result::Result<T, Trouble>;

fn refuse<T>(message: impl Into<String>, hint: impl Into<String>) -> Reply<T> {
    Err(Trouble::Refused(message.into(), hint.into()))
}

impl From<Exit> for Trouble {
    fn from(exit: Exit) -> Trouble {
        Trouble::Exit(exit)
    }
}

struct Command {
    name: &'static str,
    short: &'static [&'static str],
    /// Empty if it takes none.
    argument: &'static str,
    help: &'static str,
    act: fn(&mut Debugger, &str) -> Reply,
}

macro_rules! commands {
    ($($name:literal $short:tt $argument:literal $help:literal => $act:expr;)*) => {
        &[$(Command { name: $name, short: &$short, argument: $argument, help: $help, act: $act }),*]
    };
}

const COMMANDS: &[Command] = commands! {
    "break" ["b", "br"] "WHERE [if COND]" "Stop at a line or on entering a function" => Debugger::set_breakpoint;
    "delete" ["d"] "[N...]" "Remove some breakpoints, or all" => Debugger::delete_breakpoints;
    "run" ["r"] "" "Run from the start" => |it, _| it.restart(Motion::Continue);
    "start" [] "" "Stop at the first statement" => |it, _| it.restart(Motion::Step);
    "continue" ["c", "cont"] "[N]" "Go on to the next breakpoint" => |it, n| it.go(Motion::Continue, n);
    "step" ["s"] "[N]" "Run a statement, going into calls" => |it, n| it.go(Motion::Step, n);
    "next" ["n"] "[N]" "Run a statement and its calls" => |it, n| it.go(Motion::Next, n);
    "finish" ["fin"] "" "Run until this frame returns" => |it, _| it.go(Motion::Finish, "");
    "reverse-step" ["rs"] "[N]" "Go back one statement" => Debugger::reverse_step;
    "reverse-continue" ["rc"] "" "Go back to the last breakpoint" => |it, _| it.reverse_continue();
    "backtrace" ["bt", "where"] "[N]" "List the frames, or the innermost N" => Debugger::backtrace;
    "up" [] "[N]" "Select the caller's frame" => |it, n| it.select(it.selected.saturating_add(count(n)?));
    "down" [] "[N]" "Select the callee's frame" => Debugger::down;
    "frame" ["f"] "[N]" "Select a frame by its number" => |it, n| it.select(number_or(n, it.selected)?);
    "info" ["i"] "WHAT" "Show the frame, locals, args or breakpoints" => Debugger::info;
    "print" ["p"] "EXPR" "Evaluate; the run itself is not changed" => Debugger::print;
    "list" ["l"] "[WHERE]" "Show the source" => Debugger::list;
    "disassemble" ["disas"] "[FUNCTION]" "Show the bytecode" => Debugger::disassemble;
    "help" ["h", "?"] "[COMMAND]" "Show this list" => |_, name| help(name);
    "quit" ["q", "exit"] "" "Leave" => |_, _| Err(Exit::Quit.into());
};

impl Debugger {
    pub fn new(
        compilation: Rc<Compilation>,
        options: &RunOptions,
        tape: Tape,
        is_terminal: bool,
    ) -> Result<Debugger> {
        let (mode, mut settings) = (options.tco.mode(), options.settings(false));
        // Native code drops variables, and cannot stop at each statement.
        settings.engine = Engine::Interpreter;
        let compiled = Compiled::new(compilation, mode);
        let timeline =
            Timeline { compiled, settings, tape, output: Output::stdout(), shown: Rc::default() };
        Ok(Debugger {
            cursor: timeline.start()?,
            timeline,
            state: State::NotStarted,
            mode,
            timeout: options.timeout,
            breakpoints: Breakpoints::default(),
            selected: 0,
            listed_to: None,
            is_terminal,
        })
    }

    /// Obeys commands until `quit` or the end of the input.
    pub fn converse(mut self, mut prompt: Prompt) -> Result {
        if self.is_terminal {
            terminal::tell("Try `break FUNCTION`, `run`, `bt` and `step`. `help` has the rest.\n");
        }
        prompt.offer(|| self.words());
        let mut repeatable = String::new();
        loop {
            let typed = match prompt.read(PROMPT) {
                // As in gdb, Enter alone steps again.
                Typed::Text(text) if text.trim().is_empty() => repeatable.clone(),
                Typed::Text(text) => text,
                Typed::Cancelled => continue,
                Typed::End => return Ok(()),
            };
            for line in typed.lines().map(str::trim) {
                if line.is_empty() || line.starts_with('#') {
                    continue;
                }
                prompt.remember(line);
                match self.obey(line, &mut repeatable) {
                    Ok(()) | Err(Trouble::Reported) => {}
                    Err(Trouble::Refused(message, hint)) => _ = Exit::Usage.report(message, &hint),
                    Err(Trouble::Exit(exit)) => return Err(exit),
                }
            }
        }
    }

    fn obey(&mut self, line: &str, repeatable: &mut String) -> Reply {
        if !self.is_terminal {
            say(&format!("{PROMPT}{}", text::clip(line, 200)))?;
        }
        repeatable.clear();
        let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (word, argument) = match line.strip_prefix("print(") {
            Some(_) => line.split_at("print".len()),
            None => (word, argument.trim()),
        };
        let command = command(word)?;
        if command.argument.is_empty() && !argument.is_empty() {
            return refuse(format!("`{}` takes nothing after it", command.name), "");
        }
        let repeats = ["continue", "step", "next", "finish", "reverse-step", "up", "down", "list"];
        if self.is_terminal && repeats.contains(&command.name) {
            command.name.clone_into(repeatable);
        }
        (command.act)(self, argument)
    }

    fn words(&self) -> Words {
        let topics = view::TOPICS.iter().map(|topic| format!("info {topic}"));
        let commands = COMMANDS.iter().map(|it| it.name.to_owned()).chain(topics).collect();
        let program = &self.timeline.compiled.program;
        let names = program.functions.values().flat_map(|function| {
            function.variables.iter().map(|it| &it.name).chain([&function.name])
        });
        let names = names.chain(program.globals.values()).filter(|name| !name.starts_with('<'));
        Words { commands, names: names.cloned().collect() }
    }
}

/// By its name, a short form, or the start of its name alone.
fn command(word: &str) -> Reply<&'static Command> {
    let exact = COMMANDS.iter().find(|it| it.name == word || it.short.contains(&word));
    let begun: Vec<&Command> = COMMANDS.iter().filter(|it| it.name.starts_with(word)).collect();
    match (exact, &begun[..]) {
        (Some(command), _) | (None, &[command]) => Ok(command),
        (None, []) => refuse(
            format!("unknown command `{}`", text::clip(word, 40)),
            "`help` lists the commands. To see a value, write `print` before it.",
        ),
        (None, several) => {
            let names: Vec<&str> = several.iter().map(|it| it.name).collect();
            refuse(format!("`{word}` could be {}", names.join(" or ")), "")
        }
    }
}

fn help(name: &str) -> Reply {
    let commands = if name.is_empty() { COMMANDS } else { std::slice::from_ref(command(name)?) };
    commands.iter().try_for_each(|Command { name, short, argument, help, .. }| {
        let short = short.first().unwrap_or(&"");
        say(&format!("{:24}{short:7}{help}", format!("{name} {argument}")))
    })
}

fn say(line: &str) -> Reply {
    Ok(terminal::show(|out| writeln!(out, "{line}"))?)
}

/// How many times to do something.
fn count(argument: &str) -> Reply<usize> {
    match number_or(argument, 1)? {
        0 => refuse("expected a count of 1 or more", ""),
        count => Ok(count),
    }
}

fn number_or(argument: &str, default: usize) -> Reply<usize> {
    match argument.parse() {
        Ok(number) => Ok(number),
        Err(_) if argument.is_empty() => Ok(default),
        Err(_) => refuse(format!("expected a number, not `{}`", text::clip(argument, 40)), ""),
    }
}
