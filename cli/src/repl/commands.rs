//! The lines that start with a colon.

use super::session::Session;
use crate::commands::dump;
use crate::exit::{Exit, Result};
use crate::lookup::Unknown;
use crate::prompt::Words;
use crate::source_file::SourceFile;
use crate::views::trace::{self, Trace, View};
use crate::views::{self, Format, compare};
use crate::{terminal, text};
use std::path::Path;
use toyc_bytecode::Builtin;
use toyc_compiler::TcoMode;

/// A name, what follows it, and what it does.
const COMMANDS: [(&str, &str, &str); 10] = [
    (":tco", "[on|off|self|marked]", "Show or choose the tail calls that reuse a frame"),
    (":stats", "[on|off|EXPR]", "Count calls and frames, for each entry or for one"),
    (":dump", "[FUNCTION]", "Show bytecode"),
    (":trace", "EXPR", "Show the stack at each step"),
    (":expand", "EXPR", "Show the substitution steps"),
    (":tree", "EXPR", "Show the call tree"),
    (":compare", "EXPR", "Run with and without the pass"),
    (":load", "FILE", "Run a file, and keep what it defines"),
    (":help", "", "Show this list"),
    (":quit", "", "Leave"),
];

const KEYWORDS: &str = "function tailrec return continue break while repeat until then else \
                        catch raise global nonlocal true false downto";

/// A line that continues a bracket may start with a colon too, but not in the first column.
pub fn is_command(line: &str) -> bool {
    line.strip_prefix(':').is_some_and(|rest| !rest.starts_with([' ', '\t', ']', '=']))
}

pub fn obey(session: &mut Session, line: &str) -> Result {
    let (word, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let argument = argument.trim();
    let known = COMMANDS.into_iter().find(|(name, ..)| word != ":" && name.starts_with(word));
    let Some((name, expected, _)) = known else {
        let message = format!("unknown command `{}`", text::clip(word, 40));
        return Err(Exit::Usage.report(message, "`:help` lists the commands."));
    };
    if argument.is_empty() && expected.starts_with(char::is_uppercase) {
        let hint = format!("Write `{name} {expected}`.");
        return Err(Exit::Usage.report(format!("`{name}` needs something after it"), &hint));
    }
    let trace = |view| {
        trace::show(
            &session.subject(argument)?,
            &[session.mode],
            &Trace { view, ..Trace::default() },
        )
    };
    match name {
        ":tco" => choose_mode(session, argument),
        ":stats" => count(session, argument),
        ":dump" => dump(session, argument),
        ":trace" => trace(View::Stack),
        ":expand" => trace(View::Expand),
        ":tree" => trace(View::Tree),
        ":compare" => {
            compare::show(&session.subject(argument)?, &views::sides(&[session.mode]), Format::Text)
        }
        ":load" if argument == "-" => Err(Exit::Usage.report("`:load` needs a file's name", "")),
        ":load" => session.load(&SourceFile::read(Path::new(argument.trim_matches(['"', '\''])))?),
        ":quit" => Err(Exit::Quit),
        _ => terminal::show(|out| {
            for (name, expected, help) in COMMANDS {
                writeln!(out, "{:27}{help}", format!("{name} {expected}"))?;
            }
            writeln!(out, "\nA block ends at its `end`, or if it is indented, at an empty line.")?;
            writeln!(out, "`x = 1` and `x <= 1` assign. To compare, write `x == 1` or `(x <= 1)`.")
        }),
    }
}

fn choose_mode(session: &mut Session, name: &str) -> Result {
    let mode = match name {
        "" => Some(session.mode),
        "on" => Some(TcoMode::All),
        _ => TcoMode::EVERY.into_iter().find(|mode| mode.name() == name),
    };
    let Some(mode) = mode else {
        let message = format!("there is no mode `{}`", text::clip(name, 40));
        return Err(Exit::Usage.report(message, "Choose on, off, self or marked."));
    };
    let unchanged = match std::mem::replace(&mut session.mode, mode) {
        old if old == mode => Vec::new(),
        _ => session.redefine_functions()?,
    };
    let meaning = match mode {
        TcoMode::All => "on: every tail call reuses its frame",
        TcoMode::SelfCalls => "self: only a function's tail calls of itself reuse its frame",
        TcoMode::Marked => "marked: only `return continue` and `tailrec` reuse a frame",
        TcoMode::Off => "off: every call gets a frame of its own",
    };
    terminal::show(|out| writeln!(out, "tco is {meaning}"))?;
    for name in unchanged {
        let name = text::clip(&name, 24);
        terminal::note(&format!("`{name}` keeps its old mode until it is assigned again."));
    }
    Ok(())
}

fn count(session: &mut Session, argument: &str) -> Result {
    session.shows_stats = match argument {
        "" => !session.shows_stats,
        "on" => true,
        "off" => false,
        expression => {
            let before = std::mem::replace(&mut session.shows_stats, true);
            let result = session.enter(expression);
            session.shows_stats = before;
            return result;
        }
    };
    if session.shows_stats && argument.is_empty() {
        terminal::tell(&session.last_stats);
    }
    terminal::show(|out| {
        writeln!(out, "stats are {}", if session.shows_stats { "on" } else { "off" })
    })
}

fn dump(session: &Session, wanted: &str) -> Result {
    let mut functions = session.functions();
    functions.retain(|(name, _)| wanted.is_empty() || name == wanted);
    if functions.is_empty() {
        return Err(match wanted {
            "" => Exit::Usage.report("no function is defined yet", ""),
            _ => Unknown::new(wanted, session.functions().into_iter().map(|it| it.0)).report(),
        });
    }
    let compiled = &session.compiled;
    terminal::show(|out| {
        functions.iter().try_for_each(|&(_, id)| {
            dump::write_function(out, compiled.sources(), &compiled.program, None, id)
        })
    })
}

pub fn words(session: &Session) -> Words {
    let builtins = Builtin::ALL.iter().map(|builtin| builtin.name());
    let globals = session.compiled.program.globals.values().map(String::as_str);
    Words {
        commands: COMMANDS.map(|(name, ..)| name.to_owned()).into(),
        names: globals.chain(builtins).chain(KEYWORDS.split(' ')).map(str::to_owned).collect(),
    }
}
