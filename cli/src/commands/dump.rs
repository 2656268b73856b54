//! `toyc dump`.

use crate::exit::Result;
use crate::figures::{bytes, counted};
use crate::lookup::{self, Unknown};
use crate::options::{ProgramOptions, TcoOptions};
use crate::terminal::{self, CALL, HEADING, QUIET, TAIL_CALL, paint};
use crate::text::{self, PAGE_WIDTH};
use anstyle::Style;
use std::io::{self, Write};
use toyc_bytecode::{FuncId, FunctionKind, Line, Program, disassemble};
use toyc_compiler::Sources;
use toyc_vm::tier::WORD;

#[derive(clap::Args)]
pub struct Dump {
    #[command(flatten)]
    program: ProgramOptions,
    #[command(flatten)]
    tco: TcoOptions,
    /// Show the code before and after the pass, side by side
    #[arg(long)]
    diff: bool,
    /// Show the Cranelift IR and the machine code instead
    #[arg(long, conflicts_with = "diff")]
    native: bool,
    /// Show only the function of this name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
}

impl Dump {
    pub fn execute(self) -> Result {
        let compiled = self.program.compile(self.tco.mode())?;
        let before = self.diff.then_some(&compiled.compilation.program);
        let functions =
            self.chosen(&compiled.program, compiled.compilation.only_defines_functions)?;
        if self.native {
            return super::dump_native::show(&compiled.program, &functions);
        }
        terminal::show(|out| {
            for (index, &id) in functions.iter().enumerate() {
                if index > 0 {
                    writeln!(out)?;
                }
                write_function(out, compiled.sources(), &compiled.program, before, id)?;
            }
            Ok(())
        })
    }

    /// The functions, and after them any top level that does something.
    fn chosen(&self, program: &Program, only_defines_functions: bool) -> Result<Vec<FuncId>> {
        let is_top_level = |id: &FuncId| program.functions[*id].kind == FunctionKind::TopLevel;
        let (top_levels, mut functions): (Vec<_>, _) =
            program.functions.keys().partition(is_top_level);
        let Some(wanted) = &self.function else {
            functions.extend(&top_levels[usize::from(only_defines_functions)..]);
            return Ok(functions);
        };
        lookup::functions_named(program, wanted).map_err(Unknown::report)
    }
}

/// The room for a line number or a label.
const MARGIN: usize = 6;
/// The room for each side of a diff.
const SIDE: usize = (PAGE_WIDTH - MARGIN - 3) / 2;

/// One function's code under its source lines, beside the code in `before` if that is given.
pub fn write_function(
    out: &mut dyn Write,
    sources: &Sources,
    program: &Program,
    before: Option<&Program>,
    id: FuncId,
) -> io::Result<()> {
    let listing = disassemble(program, id);
    let before = before.map(|program| disassemble(program, id));
    let registers = u64::from(listing.registers);
    // One more word holds the return address.
    let frame =
        format!("{}, {}", counted(registers, "register"), bytes((registers + 1) * WORD as u64));
    let title = text::clip(&listing.title, PAGE_WIDTH - frame.len() - 11);
    writeln!(out, "{}   (frame: {frame})", paint(HEADING, &title))?;
    if before.is_some() {
        let headings = format!("{:MARGIN$}{:SIDE$}   after", "", "before the pass");
        writeln!(out, "{}", paint(QUIET, &headings))?;
    }

    let mut last_shown = None;
    for (pc, line) in listing.lines.iter().enumerate() {
        let place = (line.span.source, sources.line(line.span));
        if last_shown.replace(place) != Some(place) {
            let source = sources.get(place.0).line_text(place.1).unwrap_or_default();
            let source = text::clip(&source.trim().replace('\t', " "), PAGE_WIDTH - MARGIN - 2);
            writeln!(out, "{}", paint(QUIET, format!("{:>3} │ {source}", place.1).trim_end()))?;
        }
        let mut label = line.label.as_ref().map(|label| format!("{label}:"));
        let rows = match &before {
            Some(before) => side_by_side(&before.lines[pc], line),
            None => {
                rows(line, PAGE_WIDTH - MARGIN).iter().map(|row| paint(style(line), row)).collect()
            }
        };
        for row in rows {
            writeln!(out, "{:<1$} {row}", label.take().unwrap_or_default(), MARGIN - 1)?;
        }
    }
    listing.handlers.iter().try_for_each(|it| writeln!(out, "{:MARGIN$}{}", "", text::safe(it)))
}

fn side_by_side(before: &Line, after: &Line) -> Vec<String> {
    let (left, right) = (rows(before, SIDE), rows(after, SIDE));
    let row = |index: usize| {
        let mark = if index == 0 && before != after { '>' } else { ' ' };
        let left = left.get(index).map_or("", String::as_str);
        match right.get(index) {
            Some(right) => {
                let left = paint(style(before), &text::pad(left, SIDE));
                format!("{left} {mark} {}", paint(style(after), right))
            }
            None => paint(style(before), left),
        }
    };
    (0..left.len().max(right.len())).map(row).collect()
}

/// An instruction in `columns`, with operands that do not fit going on under the first.
fn rows(line: &Line, columns: usize) -> Vec<String> {
    const MNEMONIC: usize = 10;
    let mut mnemonic = line.mnemonic;
    let row = |operands: String| {
        let operands = text::clip(&operands, columns - MNEMONIC);
        format!("{:MNEMONIC$}{operands}", std::mem::take(&mut mnemonic)).trim_end().to_owned()
    };
    text::wrap(&text::safe(&line.operands), columns - MNEMONIC).into_iter().map(row).collect()
}

pub fn style(line: &Line) -> Style {
    match line.mnemonic {
        mnemonic if mnemonic.starts_with("TAILCALL") => TAIL_CALL,
        mnemonic if mnemonic.starts_with("CALL") => CALL,
        _ => Style::new(),
    }
}
