//! `toyc check`.

mod json;
mod marks;

use crate::compile;
use crate::exit::{Exit, Result};
use crate::options::{ProgramOptions, TcoOptions};
use crate::terminal::{self, CALL, HEADING, QUIET, TAIL_CALL, paint};
use crate::text::{self, PAGE_WIDTH};
use marks::Mark;
use std::collections::BTreeMap;
use std::io::{self, Write};
use toyc_bytecode::{Blocker, Span};
use toyc_compiler::recursion::{Call, Recursion, Verdict};
use toyc_compiler::rewrite::{Form, Rewriter};
use toyc_compiler::syntax::DefId;
use toyc_compiler::{Compilation, Request};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    program: ProgramOptions,
    /// Show every call of a toy function, recursive or not
    #[arg(long)]
    all: bool,
    /// text or json
    #[arg(long, default_value = "text", hide_possible_values = true)]
    format: Format,
    #[command(flatten)]
    tco: TcoOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// What there is to say about one function, the lambdas inside it included.
struct Finding<'a> {
    def: DefId,
    calls: Vec<&'a Call<'a>>,
    verdict: Option<Verdict>,
    suggestion: Option<Form>,
}

impl Check {
    pub fn execute(self) -> Result {
        self.program.with_request(|request| match self.format {
            Format::Text => self.as_text(request),
            Format::Json => self.as_json(request),
        })
    }

    fn as_text(&self, request: Request) -> Result {
        let compilation = compile::compile(request)?;
        let recursion = Recursion::of(&compilation, self.tco.mode());
        let findings = self.findings(&compilation, &recursion);
        terminal::show(|out| {
            if findings.is_empty() {
                let calls = if self.all { "calls of toy functions" } else { "recursive calls" };
                return writeln!(out, "There are no {calls}.");
            }
            findings.iter().enumerate().try_for_each(|(index, finding)| {
                write!(out, "{}", if index > 0 { "\n" } else { "" })?;
                write_finding(out, &compilation, &recursion, finding)
            })
        })
    }

    fn as_json(&self, request: Request) -> Result {
        match toyc_compiler::compile(request) {
            Ok(compilation) => {
                let recursion = Recursion::of(&compilation, self.tco.mode());
                let findings = self.findings(&compilation, &recursion);
                terminal::show(|out| json::write(out, &compilation, &recursion, &findings))
            }
            Err(failure) => {
                terminal::show(|out| json::write_failure(out, &failure))?;
                Err(Exit::DoesNotCompile)
            }
        }
    }

    /// In the order of the functions, with the top level last.
    fn findings<'a>(
        &self,
        compilation: &Compilation,
        recursion: &'a Recursion,
    ) -> Vec<Finding<'a>> {
        let tree = &compilation.tree;
        let place = |def: DefId| (!tree[def].is_function(), tree[def].span, def);
        let recursive = tree.definitions.keys().filter(|&def| recursion.verdict(def).is_some());
        let mut calls: BTreeMap<_, Vec<&Call>> =
            recursive.map(|def| (place(recursion.named_around(def)), Vec::new())).collect();
        for call in recursion.calls.iter().filter(|call| self.all || call.is_recursive) {
            calls.entry(place(recursion.named_around(call.caller))).or_default().push(call);
        }
        let rewriter = Rewriter::new(compilation, recursion);
        let finding = |((.., def), calls): ((bool, Span, DefId), _)| {
            let verdict = recursion.verdict(def);
            Finding { def, calls, verdict, suggestion: verdict.and_then(|_| rewriter.suggest(def)) }
        };
        calls.into_iter().map(finding).collect()
    }
}

fn write_finding(
    out: &mut dyn Write,
    compilation: &Compilation,
    recursion: &Recursion,
    finding: &Finding,
) -> io::Result<()> {
    const LONGEST_NAME: usize = 30;
    let name = |def: DefId| text::clip(recursion.name(def), LONGEST_NAME);
    let verdict = match finding.verdict {
        None => String::new(),
        Some(Verdict::Constant) => paint(TAIL_CALL, "constant stack"),
        Some(Verdict::ConstantApartFrom(other)) => {
            let other = name(recursion.named_around(other));
            format!("{}, apart from what `{other}` needs", paint(TAIL_CALL, "constant stack"))
        }
        Some(Verdict::MayGrow) => {
            format!("{}: it recurses through a function value", paint(CALL, "the stack may grow"))
        }
        Some(Verdict::Grows(_))
            if finding.calls.iter().any(|it| it.is_recursive && !it.is_tail) =>
        {
            paint(CALL, "the stack grows")
        }
        Some(Verdict::Grows(other)) => {
            let other = name(recursion.named_around(other));
            format!("{}, because of a call in `{other}`", paint(CALL, "the stack grows"))
        }
    };
    let colon = if verdict.is_empty() { "" } else { ": " };
    writeln!(out, "{}{colon}{verdict}", paint(HEADING, &name(finding.def)))?;

    let marks = finding.calls.iter().flat_map(|call| marks_of(call, recursion));
    marks::write(out, &compilation.sources, marks.collect())?;

    let Some(form) = finding.suggestion else { return Ok(()) };
    let file = &compilation.sources.get(compilation.tree[finding.def].span.source).name;
    let is_plain = file.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c));
    let file = match file.as_str() {
        "<stdin>" => "-".to_owned(),
        _ if is_plain => file.clone(),
        _ => format!("'{}'", text::safe(file).replace('\'', r"'\''")),
    };
    let purpose = if form == Form::Loop { "as a loop:" } else { "for a constant stack:" };
    let function = text::clip(recursion.name(finding.def), PAGE_WIDTH);
    let command = format!("toyc rewrite {file} --to {} --function {function}", form.name());
    let fits = purpose.len() + text::width(&command) + 3 <= PAGE_WIDTH;
    writeln!(out, "  {}{}{command}", paint(QUIET, purpose), if fits { " " } else { "\n    " })
}

/// The call itself, and whatever stands in its way.
fn marks_of(call: &Call, recursion: &Recursion) -> impl Iterator<Item = Mark> + use<> {
    let span = call.site.span;
    let Some(reason) = recursion.reason(call) else {
        return Some(Mark::call(span, None, TAIL_CALL, "tail call".into())).into_iter().chain(None);
    };
    let blocker = call.site.blocker.and_then(Blocker::span);
    let apart: Option<(Span, &str)> = match call.site.blocker {
        Some(Blocker::InsideTry { handler }) => Some((handler, "this `try`")),
        Some(Blocker::LoopContinues { header }) => Some((header, "this loop")),
        Some(Blocker::MoreStatements { next } | Blocker::ReturnsNil { statement: next }) => {
            Some((next, "this is waiting"))
        }
        _ => None,
    };
    let around = blocker.filter(|_| apart.is_none());
    let mark = Mark::call(span, around, CALL, format!("not a tail call: {reason}"));
    Some(mark).into_iter().chain(apart.map(|(span, label)| Mark::context(span, label)))
}
