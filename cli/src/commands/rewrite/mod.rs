//! `toyc rewrite`.

mod output;
mod verify;

use crate::compile::{self, Compiled};
use crate::diagnostic;
use crate::exit::{Exit, Result};
use crate::figures::counted;
use crate::lookup::Unknown;
use crate::options::{RunOptions, with_default_timeout};
use crate::{terminal, text};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use codespan_reporting::diagnostic::Severity;
use std::rc::Rc;
use toyc_compiler::recursion::Recursion;
use toyc_compiler::rewrite::{self, Form, Refusal, Rewriter};
use toyc_compiler::syntax::{DefId, DefinitionKind};
use toyc_compiler::{Compilation, Input, Request, TcoMode};

/// How many names, or refusals, one message lists.
const MOST_LISTED: usize = 5;

#[derive(clap::Args)]
#[command(mut_arg("timeout", with_default_timeout))]
pub struct Rewrite {
    /// loop, accumulator or continuations
    #[arg(long, value_name = "FORM", value_parser = form(), hide_possible_values = true)]
    to: Form,
    /// The function to rewrite, if there could be several
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Print the change, and not the whole program
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    options: RunOptions,
}

fn form() -> impl TypedValueParser<Value = Form> {
    PossibleValuesParser::new(Form::EVERY.map(Form::name))
        .try_map(|name| Form::EVERY.into_iter().find(|it| it.name() == name).ok_or("no such form"))
}

impl Rewrite {
    pub fn execute(self) -> Result {
        if self.options.program.file.is_none() {
            return Err(Exit::Usage.report("no program", "Name the file that has the function."));
        }
        self.options.program.with_request(|request| self.rewrite(request))
    }

    fn rewrite(&self, request: Request) -> Result {
        let file = request.file.expect("a file was named");
        let original = compile::compile(request)?;
        let (name, rewrite) = self.choose(&original)?;
        let text = rewrite.applied_to(file.text);
        let request = Request { file: Some(Input { text: &text, ..file }), ..request };
        let rewritten = toyc_compiler::compile(request).map_err(|failure| {
            let cause = &failure.errors[0].title;
            let message =
                format!("cannot rewrite `{name}`: the result would not compile ({cause})");
            Exit::Failed.report(message, "")
        })?;

        let versions = [original, Rc::new(rewritten)];
        let versions = versions.map(|it| Compiled::new(it, self.options.tco.mode()));
        let mut notes = verify::compare(&name, &versions, &self.options)?;
        if rewrite.calls_left > 0 {
            let calls = counted(rewrite.calls_left as u64, "call");
            notes.push(format!(
                "`{name}` still waits for {calls} of itself, so its stack still grows."
            ));
        }
        for note in notes {
            terminal::note(&text::wrap(&note, text::PAGE_WIDTH - 6).join("\n      "));
        }
        if self.diff { output::diff(file, &text) } else { output::program(&text) }
    }

    /// The one function that is wanted and that the form applies to: its name, and its new text.
    fn choose(&self, compilation: &Compilation) -> Result<(String, rewrite::Rewrite)> {
        let recursion = Recursion::of(compilation, TcoMode::All);
        let rewriter = Rewriter::new(compilation, &recursion);
        let name = |def: DefId| text::clip(recursion.name(def), 40);
        let (mut done, mut refused) = (Vec::new(), Vec::new());
        for def in self.candidates(compilation, &recursion)? {
            match rewriter.rewrite(def, self.to) {
                Ok(rewrite) => done.push((def, rewrite)),
                Err(refusal) => refused.push((def, refusal)),
            }
            if done.len() > MOST_LISTED {
                break;
            }
        }
        if done.len() > 1 {
            let names = done.iter().map(|(def, _)| path(compilation, &recursion, *def));
            let message = format!("--to {} applies to more than one function", self.to.name());
            let hint = format!("Choose with --function: {}.", list(names));
            return Err(Exit::Failed.report(message, &hint));
        }
        if let Some((def, rewrite)) = done.pop() {
            return Ok((name(def), rewrite));
        }
        let render = |(def, refusal): (DefId, Refusal)| {
            let title = format!("cannot rewrite `{}`: {}", name(def), refusal.title);
            let error = Refusal { title, ..refusal }.to_diagnostic(Severity::Error);
            diagnostic::render(&compilation.sources, &error)
        };
        let reasons: Vec<String> = refused.into_iter().take(MOST_LISTED).map(render).collect();
        terminal::tell(&reasons.join("\n"));
        Err(Exit::Failed)
    }

    /// The functions of that name, or else the recursive ones, or else the only one. Never empty.
    fn candidates(&self, compilation: &Compilation, recursion: &Recursion) -> Result<Vec<DefId>> {
        let tree = &compilation.tree;
        let has_name = |&def: &DefId| tree[def].is_function() && recursion.named_around(def) == def;
        let mut all: Vec<DefId> = tree.definitions.keys().filter(has_name).collect();
        all.sort_by_key(|&def| tree[def].span);
        let those = |test: &dyn Fn(DefId) -> bool| -> Option<Vec<DefId>> {
            let found: Vec<DefId> = all.iter().copied().filter(|&def| test(def)).collect();
            (!found.is_empty()).then_some(found)
        };
        let Some(wanted) = &self.function else {
            let only = |def: DefId| all.len() == 1 && tree[def].kind != DefinitionKind::Lambda;
            let found = those(&|def| recursion.verdict(def).is_some()).or_else(|| those(&only));
            return found.ok_or_else(|| {
                Exit::Failed.report("there is no recursive function to rewrite", "")
            });
        };
        let found = those(&|def| path(compilation, recursion, def) == *wanted);
        found.or_else(|| those(&|def| recursion.name(def) == wanted)).ok_or_else(|| {
            Unknown::new(wanted, all.iter().map(|&def| path(compilation, recursion, def))).report()
        })
    }
}

/// `outer.inner`, which tells apart inner functions of one name.
fn path(compilation: &Compilation, recursion: &Recursion, def: DefId) -> String {
    let scopes =
        compilation.resolution.outward(def).filter(|&it| compilation.tree[it].is_function());
    let mut names: Vec<&str> = scopes.map(|it| recursion.name(it)).collect();
    names.reverse();
    names.join(".")
}

fn list(mut names: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<String> = names.by_ref().take(MOST_LISTED).collect();
    shown.extend(names.next().map(|_| "and more".to_owned()));
    if shown.is_empty() { "none".to_owned() } else { shown.join(", ") }
}
