//! Native code as text, for people to read.

use crate::backend::Backend;
use crate::context::Context;
use crate::profile::Profile;
use crate::translate::{Request, Strategy};
use crate::world::World;
use toyc_bytecode::FuncId;
use toyc_vm::tier::Interpreter;
use toyc_vm::{Machine, Site};

pub struct Listing {
    /// Cranelift's IR, after its optimisations.
    pub ir: String,
    pub machine_code: String,
}

/// Compiles each of the loaded program's `functions` without running it: for integers, and with
/// nothing inlined. A function that native code leaves to the interpreter has no listing, and on
/// a processor that Cranelift does not know none has.
pub fn listings(machine: &mut Machine, functions: &[FuncId]) -> Vec<Option<Listing>> {
    let vm: &mut Interpreter = machine.interpreter();
    let context = Context::new(vm.runtime.program().functions.len());
    let (world, profile, mut backend) =
        (World::of(vm, &context), Profile::default(), Backend::new());
    let list = |&function: &FuncId| {
        let request = Request {
            site: Site { function, pc: 0 },
            strategy: Strategy::Plain,
            profile: &profile,
        };
        let (ir, code, own_listing) = backend.as_mut()?.explain(&world, &request)?;
        Some(Listing { ir, machine_code: disassemble(&code).unwrap_or(own_listing) })
    };
    functions.iter().map(list).collect()
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn disassemble(code: &[u8]) -> Option<String> {
    use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_show_branch_size(false);
    options.set_space_after_operand_separator(true);
    options.set_first_operand_char_index(7);
    let mut text = String::new();
    for instruction in Decoder::new(64, code, DecoderOptions::NONE) {
        text += &format!("{:#6x}  ", instruction.ip());
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    Some(text)
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn disassemble(_: &[u8]) -> Option<String> {
    None
}
