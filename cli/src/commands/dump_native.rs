//! `toyc dump --native`.

use crate::exit::{Exit, Result};
use std::sync::Arc;
use toyc_bytecode::{FuncId, Program};

#[cfg(feature = "native")]
pub fn show(program: &Arc<Program>, functions: &[FuncId]) -> Result {
    use crate::engine::{self, Engine, Settings};
    use crate::terminal::{self, HEADING, paint};
    use crate::text;

    let vm = toyc_vm::Options { count: false, ..toyc_vm::Options::default() };
    let settings = Settings { engine: Engine::Interpreter, vm };
    let mut machine = engine::build(program, &settings, Box::new(toyc_vm::Silent))?;
    let Some(mut lister) = toyc_native::Lister::new(&mut machine) else {
        return Err(Exit::Usage.report("Cranelift cannot make code for this processor", ""));
    };
    terminal::show(|out| {
        for (index, &id) in functions.iter().enumerate() {
            let bytecode = toyc_bytecode::disassemble(program, id);
            let title = paint(HEADING, &text::clip(&bytecode.title, text::PAGE_WIDTH - 20));
            let gap = if index > 0 { "\n" } else { "" };
            let Some(listing) = lister.list(id) else {
                writeln!(out, "{gap}{title}: always interpreted")?;
                continue;
            };
            writeln!(out, "{gap}{title}: Cranelift IR\n{}\n{title}: machine code", listing.ir)?;
            let mut last_shown = None;
            for line in listing.machine_code {
                if let Some(pc) = line.pc.filter(|&pc| last_shown.replace(pc) != Some(pc)) {
                    let from = &bytecode.lines[pc];
                    let comment = format!("; {} {}", from.mnemonic, from.operands);
                    let comment = text::clip(comment.trim_end(), text::PAGE_WIDTH);
                    writeln!(out, "{}", paint(super::dump::style(from), &comment))?;
                }
                writeln!(out, "{}", line.text)?;
            }
        }
        Ok(())
    })
}

#[cfg(not(feature = "native"))]
pub fn show(_: &Arc<Program>, _: &[FuncId]) -> Result {
    let hint = "Build it again with the default features.";
    Err(Exit::Usage.report("this toyc was built without the native tier", hint))
}
