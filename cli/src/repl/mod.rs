//! The REPL: gathering lines into entries, and running each.

mod commands;
mod session;

use crate::exit::{Exit, Result};
use crate::options::RunOptions;
use crate::prompt::{Prompt, Typed};
use crate::source_file::SourceFile;
use crate::terminal;
use session::Session;
use std::mem;
use std::time::{Duration, Instant};
use toyc_compiler::is_incomplete;

/// A line that arrives sooner than this after its prompt was pasted, not typed.
const QUICKEST_TYPING: Duration = Duration::from_millis(25);

/// Runs entries until `:quit` or the end of the input.
pub fn converse(options: &RunOptions) -> Result {
    let prompt = Prompt::new(Some(".toyc_history"));
    let session = Session::new(options, prompt.is_terminal())?;
    let mut repl = Repl { prompt, session, entry: String::new() };
    if repl.prompt.is_terminal() {
        terminal::tell("Type or paste pseudocode. `:help` lists commands, and Ctrl-D leaves.\n");
    }
    if let Some(path) = &options.program.file {
        carry_on(repl.session.load(&SourceFile::read(path)?))?;
    }
    if let Some(expression) = options.program.expression()? {
        carry_on(repl.session.enter(expression))?;
    }
    loop {
        repl.prompt.offer(|| commands::words(&repl.session));
        let asked = Instant::now();
        match repl.prompt.read(if repl.entry.is_empty() { "toy> " } else { "...> " }) {
            Typed::Text(text) => {
                let was_typed = repl.prompt.is_terminal() && asked.elapsed() > QUICKEST_TYPING;
                repl.take(&text, was_typed)?;
            }
            Typed::Cancelled => repl.entry.clear(),
            Typed::End => return repl.submit(),
        }
    }
}

struct Repl {
    prompt: Prompt,
    session: Session,
    /// The lines of a block that is still open.
    entry: String,
}

impl Repl {
    /// Takes one line, or several that came together from a paste or from the history.
    fn take(&mut self, text: &str, was_typed: bool) -> Result {
        let was_blank = self.entry.ends_with("\n\n");
        if !text.contains('\n') && self.is_past_the_block(text) {
            self.submit()?;
        }
        for line in text.split('\n') {
            if commands::is_command(line) {
                self.submit()?;
                self.prompt.remember(line);
                carry_on(commands::obey(&mut self.session, line.trim()))?;
            } else if !(self.entry.is_empty() && line.trim().is_empty()) {
                self.entry.extend([if line.trim().is_empty() { "" } else { line }, "\n"]);
            }
        }
        // An indented body needs no `end`, so nothing in the text says that it is over.
        // A listing may have blank lines in it, so only one that is typed says so.
        let asks_to_run = was_typed && text.trim().is_empty();
        let may_be_over = asks_to_run || text.contains('\n');
        if !is_incomplete(&self.entry)
            || (may_be_over && self.session.compiles(&self.entry))
            || (asks_to_run && was_blank)
        {
            self.submit()?;
        }
        Ok(())
    }

    /// Whether `line` starts something new, so that a fault in it need not cost the open block.
    fn is_past_the_block(&self, line: &str) -> bool {
        let code = line.trim_start();
        !code.is_empty()
            && !self.entry.is_empty()
            && self.entry.starts_with(&line[..line.len() - code.len()])
            && !code.starts_with(['#', '▷', '/'])
            && !continues_block(code)
            && self.session.compiles(&self.entry)
    }

    fn submit(&mut self) -> Result {
        let entry = mem::take(&mut self.entry);
        if entry.is_empty() {
            return Ok(());
        }
        self.prompt.remember(&entry);
        carry_on(self.session.enter(entry.trim_end()))
    }
}

fn continues_block(code: &str) -> bool {
    let word = code.split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default().to_lowercase();
    word.starts_with("end") || ["else", "elseif", "elif", "catch", "until"].contains(&&*word)
}

/// Every fault has been reported, and only `:quit` or a closed pipe ends the session.
fn carry_on(result: Result) -> Result {
    match result {
        Err(Exit::Quit) => result,
        _ => Ok(()),
    }
}
