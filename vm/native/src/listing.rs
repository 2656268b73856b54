//! Native code as text, for people to read.

use crate::backend::{Backend, Explained};
use crate::context::Context;
use crate::profile::Profile;
use crate::translate::{Effort, Request, Strategy};
use crate::world::World;
use toyc_bytecode::FuncId;
use toyc_vm::{Machine, Site};

/// Compiles functions without running them: for integers, and with nothing inlined.
pub struct Lister {
    world: World,
    backend: Backend,
}

pub struct Listing {
    /// Cranelift's IR, after its optimisations.
    pub ir: String,
    pub machine_code: Vec<CodeLine>,
}

pub struct CodeLine {
    pub text: String,
    /// The bytecode instruction that it belongs to.
    pub pc: Option<usize>,
}

impl Lister {
    /// For the program that `machine` has loaded. `None` on a processor that Cranelift lacks.
    pub fn new(machine: &mut Machine) -> Option<Lister> {
        let context = Context::new(machine.interpreter());
        Some(Lister { world: World::of(machine.interpreter(), &context), backend: Backend::new()? })
    }

    /// `None` for a function that is always left to the interpreter.
    pub fn list(&mut self, function: FuncId) -> Option<Listing> {
        let (site, profile) = (Site { function, pc: 0 }, &Profile::default());
        let request = Request { site, strategy: Strategy::Plain, profile, effort: Effort::Full };
        let explained = self.backend.explain(&self.world, &request)?;
        Some(Listing { machine_code: disassemble(&explained), ir: explained.ir })
    }
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn disassemble(explained: &Explained) -> Vec<CodeLine> {
    use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, Mnemonic};
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    options.set_first_operand_char_index(7);
    let line = |instruction: iced_x86::Instruction| {
        let mut text = format!("{:#6x}  ", instruction.ip());
        formatter.format(&instruction, &mut text);
        let after = explained.origins.partition_point(|(code, _)| code.end <= instruction.ip32());
        let origin =
            explained.origins.get(after).filter(|(code, _)| code.start <= instruction.ip32());
        CodeLine { text, pc: origin.map(|&(_, pc)| pc) }
    };
    let decoded: Vec<_> =
        Decoder::new(64, &explained.code, DecoderOptions::NONE).into_iter().collect();
    // Constants follow the code.
    let last =
        decoded.iter().rposition(|it| matches!(it.mnemonic(), Mnemonic::Ret | Mnemonic::Jmp));
    decoded.into_iter().take(last.map_or(0, |last| last + 1)).map(line).collect()
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn disassemble(explained: &Explained) -> Vec<CodeLine> {
    explained.assembly.lines().map(|text| CodeLine { text: text.to_owned(), pc: None }).collect()
}
