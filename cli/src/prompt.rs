//! Reading what is typed to the debugger and the REPL, from a terminal or a pipe.

use crate::exit::Exit;
use crate::{text, watchdog};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::config::{Behavior, CompletionType, Config};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{Context, Editor, Helper};
use std::env;
use std::io::{self, BufRead, Cursor, ErrorKind, IsTerminal, Read};
use std::path::PathBuf;

const LONGEST_LINE: u64 = 64 << 20;

pub struct Prompt {
    /// `None` for a pipe, which gets no editing, no history and no prompt.
    editor: Option<Editor<Words, FileHistory>>,
    history: Option<PathBuf>,
}

pub enum Typed {
    /// Without its ending. A paste may hold several lines.
    Text(String),
    /// Ctrl-C, or a line that could not be read and has been reported.
    Cancelled,
    End,
}

impl Prompt {
    /// On a terminal, history is kept in the home folder under the name `history`.
    pub fn new(history: Option<&str>) -> Prompt {
        let config = Config::builder().behavior(Behavior::PreferTerm).tab_stop(4);
        let config = config.completion_type(CompletionType::List).build();
        let editor = io::stdin().is_terminal().then(|| Editor::with_config(config).ok()).flatten();
        let history = history.and_then(|name| Some(env::home_dir()?.join(name)));
        let mut prompt = Prompt { editor, history };
        if let Some(editor) = &mut prompt.editor {
            watchdog::survive_ctrl_c();
            // There is no history the first time, and nothing depends on it.
            prompt.history.as_ref().and_then(|path| editor.load_history(path).ok());
        }
        prompt
    }

    pub fn is_terminal(&self) -> bool {
        self.editor.is_some()
    }

    /// What Tab offers from now on: `commands` at the start of a line, and `names` after it.
    pub fn offer(&mut self, words: impl FnOnce() -> Words) {
        if let Some(editor) = &mut self.editor {
            editor.set_helper(Some(words()));
        }
    }

    pub fn read(&mut self, prompt: &str) -> Typed {
        let line = match &mut self.editor {
            Some(editor) => editor.readline(prompt),
            None => read_from_pipe(),
        };
        let (cause, next) = match line {
            Ok(line) => return Typed::Text(line),
            Err(ReadlineError::Interrupted) => return Typed::Cancelled,
            Err(ReadlineError::Eof) => return Typed::End,
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                ("it is not valid UTF-8".to_owned(), Typed::Cancelled)
            }
            Err(ReadlineError::Io(error)) => (text::cause(&error), Typed::End),
            Err(error) => (error.to_string(), Typed::End),
        };
        let _ = Exit::Usage.report(format!("cannot read the line: {cause}"), "");
        next
    }

    pub fn remember(&mut self, entry: &str) {
        if let Some(editor) = &mut self.editor {
            editor.add_history_entry(entry.trim_end()).ok();
            self.history.as_ref().and_then(|path| editor.append_history(path).ok());
        }
    }
}

fn read_from_pipe() -> rustyline::Result<String> {
    let mut line = String::new();
    match io::stdin().lock().take(LONGEST_LINE).read_line(&mut line)? as u64 {
        0 => Err(ReadlineError::Eof),
        LONGEST_LINE => Err(io::Error::other("it is too long").into()),
        _ => Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']).to_owned()),
    }
}

/// A program's input, taken from where the commands come from. It never reads ahead.
#[derive(Default)]
pub struct TypedInput(Cursor<String>);

impl Read for TypedInput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.0.fill_buf()?.is_empty() {
            self.0 = Cursor::new(match Prompt::new(None).read("input> ") {
                Typed::Text(line) => line + "\n",
                Typed::Cancelled => return Err(ErrorKind::Interrupted.into()),
                Typed::End => String::new(),
            });
        }
        self.0.read(buffer)
    }
}

pub struct Words {
    pub commands: Vec<String>,
    pub names: Vec<String>,
}

impl Completer for Words {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        if line[..at].starts_with(":load ") {
            return FilenameCompleter::new().complete_path(line, at);
        }
        let (before, pair) =
            (&line[..at], |it: &str| Pair { display: it.into(), replacement: it.into() });
        let starting = |words: &[String], start: &str| {
            let mut found: Vec<&String> = words.iter().filter(|it| it.starts_with(start)).collect();
            found.sort();
            found.dedup();
            found.into_iter().map(|it| pair(it)).collect::<Vec<_>>()
        };
        let commands = starting(&self.commands, before);
        let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len();
        Ok(if before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty()) {
            (at, vec![pair("    ")])
        } else if commands.is_empty() {
            (start, starting(&self.names, &before[start..]))
        } else {
            (0, commands)
        })
    }
}

impl Hinter for Words {
    type Hint = String;
}

impl Highlighter for Words {}

impl Validator for Words {}

impl Helper for Words {}
