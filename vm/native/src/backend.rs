//! Cranelift: from IR to code that can be called.

use crate::context::{MAX_FRAME_BYTES, Trampoline};
use crate::translate::{self, Links, Request, Strategy, Translated};
use crate::world::World;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::CallConv;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId as CodeId, Module, default_libcall_names};
use foldhash::HashMap;
use std::mem::ManuallyDrop;
use std::ops::Range;
use toyc_vm::Site;

/// Owns all the code that it has made, which goes when it does.
pub struct Backend {
    module: ManuallyDrop<JITModule>,
    context: cranelift_codegen::Context,
    /// By parameter count.
    trampolines: HashMap<usize, usize>,
    preserving_stub: usize,
}

/// Native code for one function, or for the rest of a function from one of its loops.
pub struct Unit {
    pub site: Site,
    pub strategy: Strategy,
    pub code: usize,
    pub trampoline: Trampoline,
    pub translated: Translated,
}

/// A unit whose code cannot be run yet.
pub struct Unlinked {
    site: Site,
    strategy: Strategy,
    id: CodeId,
    pub translated: Translated,
}

/// A function at each stage. Which of the last three is shown depends on the processor.
#[allow(dead_code)]
pub struct Explained {
    pub ir: String,
    pub code: Vec<u8>,
    /// Ranges of `code`, in order, each with its bytecode instruction.
    pub origins: Vec<(Range<u32>, usize)>,
    /// Cranelift's own listing of `code`.
    pub assembly: String,
}

/// A signature in which everything is a word.
pub fn signature(convention: CallConv, params: usize, returns: usize) -> Signature {
    let words = |count: usize| vec![AbiParam::new(I64); count];
    Signature { params: words(params), returns: words(returns), call_conv: convention }
}

/// A toy function takes its depth, its parameters and its closure.
pub fn toy_signature(params: usize) -> Signature {
    signature(CallConv::Tail, params + 2, 1)
}

impl Backend {
    /// `None` on a processor that Cranelift does not know.
    pub fn new() -> Option<Backend> {
        let mut flags = settings::builder();
        let verify = if cfg!(debug_assertions) { "true" } else { "false" };
        // Cranelift's tail calls need frame pointers. Nothing unwinds through this code.
        let wanted = [
            ("opt_level", "speed"),
            ("preserve_frame_pointers", "true"),
            ("unwind_info", "false"),
            ("enable_verifier", verify),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("log2_min_function_alignment", "6"),
        ];
        wanted.iter().try_for_each(|(name, value)| flags.set(name, value)).ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        // The code reads the low half of a header as the first four bytes.
        (isa.pointer_type() == I64 && isa.endianness() == ir::Endianness::Little).then_some(())?;
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let mut backend = Backend {
            context: module.make_context(),
            module: ManuallyDrop::new(module),
            trampolines: HashMap::default(),
            preserving_stub: 0,
        };
        backend.preserving_stub = backend.make_preserving_stub()?;
        Some(backend)
    }

    pub fn compile(&mut self, world: &World, request: &Request) -> Option<Unlinked> {
        let (id, translated) = self.translate(world, request)?;
        self.define(id)?;
        Some(Unlinked { site: request.site, strategy: request.strategy, id, translated })
    }

    /// Units that are linked together share pages, and one system call makes them all executable.
    pub fn link(&mut self, world: &World, units: Vec<Unlinked>) -> Option<Vec<Unit>> {
        let link = |Unlinked { site, strategy, id, translated }| {
            let trampoline = self.trampoline(translate::params_at(&world.program, site))?;
            Some(Unit { site, strategy, code: self.address_of(id)?, trampoline, translated })
        };
        units.into_iter().map(link).collect()
    }

    pub fn explain(&mut self, world: &World, request: &Request) -> Option<Explained> {
        let (id, _) = self.translate(world, request)?;
        self.context.set_disasm(true);
        self.define(id)?;
        let address = std::ptr::with_exposed_provenance(self.address_of(id)?);
        let compiled = self.context.compiled_code()?;
        // SAFETY: the module has just put this many bytes of code there.
        let code = unsafe { std::slice::from_raw_parts(address, compiled.code_buffer().len()) };
        let origins = compiled.buffer.get_srclocs_sorted().iter().filter_map(|it| {
            let origin = it.loc.as_abs();
            (!origin.is_default()).then(|| (it.start..it.end, origin.bits() as usize))
        });
        let origins = origins.collect();
        let assembly = compiled.vcode.clone().unwrap_or_default();
        self.context.func.srclocs.clear();
        Some(Explained {
            ir: self.context.func.display().to_string(),
            code: code.to_vec(),
            origins,
            assembly,
        })
    }

    fn translate(&mut self, world: &World, request: &Request) -> Option<(CodeId, Translated)> {
        let id = self.begin(toy_signature(translate::params_at(&world.program, request.site)))?;
        let links = Links {
            itself: self.module.declare_func_in_func(id, &mut self.context.func),
            preserving_stub: self.preserving_stub,
            c_convention: self.module.isa().default_call_conv(),
        };
        Some((id, translate::translate(&mut self.context.func, world, request, links)?))
    }

    fn begin(&mut self, signature: Signature) -> Option<CodeId> {
        self.module.clear_context(&mut self.context);
        let id = self.module.declare_anonymous_function(&signature).ok()?;
        self.context.func.signature = signature;
        Some(id)
    }

    fn define(&mut self, id: CodeId) -> Option<()> {
        let defined = self.module.define_function(id, &mut self.context);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", self.context.func.display());
        defined.ok()?;
        let frame = self.context.compiled_code()?.buffer.frame_layout()?;
        (frame.frame_to_fp_offset as usize <= MAX_FRAME_BYTES).then_some(())
    }

    /// Makes all that has been defined executable.
    fn address_of(&mut self, id: CodeId) -> Option<usize> {
        // A system may forbid making memory executable. The interpreter then does the work.
        self.module.finalize_definitions().ok()?;
        Some(self.module.get_finalized_function(id).expose_provenance())
    }

    /// Makes a function of one block.
    fn make_stub(
        &mut self,
        signature: Signature,
        body: impl FnOnce(&mut FuncCursor, &[ir::Value]),
    ) -> Option<usize> {
        let count = signature.params.len();
        let id = self.begin(signature)?;
        let mut cursor = FuncCursor::new(&mut self.context.func);
        let block = cursor.func.dfg.make_block();
        let params: Vec<ir::Value> =
            (0..count).map(|_| cursor.func.dfg.append_block_param(block, I64)).collect();
        cursor.insert_block(block);
        body(&mut cursor, &params);
        self.define(id)?;
        self.address_of(id)
    }

    fn trampoline(&mut self, params: usize) -> Option<Trampoline> {
        let address = match self.trampolines.get(&params) {
            Some(&made) => made,
            None => self.make_trampoline(params)?,
        };
        self.trampolines.insert(params, address);
        let address = std::ptr::with_exposed_provenance(address);
        // SAFETY: `make_trampoline` made a function of this type.
        Some(unsafe { std::mem::transmute::<*const (), Trampoline>(address) })
    }

    fn make_trampoline(&mut self, params: usize) -> Option<usize> {
        self.make_stub(signature(self.module.isa().default_call_conv(), 3, 1), |cursor, given| {
            let mut args = vec![given[1]];
            // The word after the parameters is the closure, or else the frame's spare one.
            args.extend(
                (0..=params as i32)
                    .map(|n| cursor.ins().load(I64, MemFlagsData::trusted(), given[2], 8 * n)),
            );
            let callee = cursor.func.import_signature(toy_signature(params));
            let call = cursor.ins().call_indirect(callee, given[0], &args);
            let result = cursor.func.dfg.first_result(call);
            cursor.ins().return_(&[result]);
        })
    }

    /// Calls its last argument with the other three, and changes no register. So a rare path
    /// costs the code around it nothing.
    fn make_preserving_stub(&mut self) -> Option<usize> {
        let helper = signature(self.module.isa().default_call_conv(), 3, 0);
        self.make_stub(signature(CallConv::PreserveAll, 4, 0), |cursor, given| {
            let helper = cursor.func.import_signature(helper);
            cursor.ins().call_indirect(helper, given[3], &given[..3]);
            cursor.ins().return_(&[]);
        })
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // SAFETY: the driver drops its units along with whatever holds the backend.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}
