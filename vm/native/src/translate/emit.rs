//! Small pieces of IR: memory, blocks, and calls of helpers.

use super::Translator;
use super::state::{Slot, Type};
use crate::backend::signature;
use crate::context::{Context, SCRATCH};
use crate::helpers;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AliasRegionData, Block, BlockArg, InstBuilder, MemFlagsData};
use cranelift_codegen::isa::CallConv;
use std::mem::offset_of;
use toyc_bytecode::Instr;
use toyc_vm::tier::Value;

/// Memory in one area never overlaps memory in another, so a store to one keeps what has been
/// loaded from the rest.
#[derive(Clone, Copy)]
pub enum Area {
    Context,
    Counts,
    Globals,
    /// Headers and captures, which never change, and strings, whose buffers only grow.
    Fixed,
    /// A list's length, its capacity and the address of its items.
    Lists,
    Items,
    Fields,
}

impl<'a> Translator<'a> {
    pub(super) fn word(&mut self, bits: u64) -> ir::Value {
        self.cursor.ins().iconst(I64, bits as i64)
    }

    pub(super) fn new_block(&mut self) -> Block {
        let block = self.cursor.func.dfg.make_block();
        self.cursor.func.layout.append_block(block);
        if self.state.as_ref().is_some_and(|state| state.is_rare) {
            self.cursor.func.layout.set_cold(block);
        }
        block
    }

    pub(super) fn cold_block(&mut self) -> Block {
        let block = self.new_block();
        self.cursor.func.layout.set_cold(block);
        block
    }

    /// The current path is seldom taken.
    pub(super) fn mark_cold(&mut self) {
        self.state().is_rare = true;
        let here = self.cursor.current_block();
        if let Some(block) = here.filter(|_| here != self.cursor.func.layout.entry_block()) {
            self.cursor.func.layout.set_cold(block);
        }
    }

    pub(super) fn flags(&mut self, area: Area) -> MemFlagsData {
        self.unaligned_flags(area).with_aligned(true)
    }

    pub(super) fn unaligned_flags(&mut self, area: Area) -> MemFlagsData {
        let name =
            ["context", "counts", "globals", "fixed", "lists", "items", "fields"][area as usize];
        let data = AliasRegionData { user_id: area as u32, description: name.into() };
        let region = self.cursor.func.dfg.alias_regions.insert(data);
        MemFlagsData::new().with_notrap().with_alias_region(Some(region))
    }

    pub(super) fn load(&mut self, area: Area, base: ir::Value, offset: i32) -> ir::Value {
        let flags = self.flags(area);
        self.cursor.ins().load(I64, flags, base, offset)
    }

    pub(super) fn store(&mut self, area: Area, value: ir::Value, base: ir::Value, offset: i32) {
        let flags = self.flags(area);
        self.cursor.ins().store(flags, value, base, offset);
    }

    /// Neighbouring addresses share a base, and so a register.
    fn split(&mut self, address: usize) -> (ir::Value, i32) {
        let context = self.world.addresses.context;
        match i32::try_from(address.wrapping_sub(context) as isize) {
            Ok(offset) => (self.word(context as u64), offset),
            Err(_) => (self.word(address as u64), 0),
        }
    }

    pub(super) fn load_at(&mut self, area: Area, address: usize) -> ir::Value {
        let (base, offset) = self.split(address);
        self.load(area, base, offset)
    }

    pub(super) fn store_at(&mut self, area: Area, value: ir::Value, address: usize) {
        let (base, offset) = self.split(address);
        self.store(area, value, base, offset);
    }

    pub(super) fn store_scratch(&mut self, index: usize, value: ir::Value) {
        assert!(index < SCRATCH);
        self.store_at(
            Area::Context,
            value,
            self.world.addresses.context + offset_of!(Context, scratch) + 8 * index,
        );
    }

    pub(super) fn test(&mut self, condition: IntCC, value: ir::Value, constant: i64) -> ir::Value {
        self.cursor.ins().icmp_imm_s(condition, value, constant)
    }

    /// Runs `rare` where `condition` is not zero, and carries on either way. It learns nothing.
    pub(super) fn rarely(&mut self, condition: ir::Value, rare: impl FnOnce(&mut Self)) {
        let (cold, after) = (self.cold_block(), self.new_block());
        self.cursor.ins().brif(condition, cold, &[], after, &[]);
        self.cursor.goto_bottom(cold);
        let before = self.state.clone();
        self.mark_cold();
        rare(self);
        self.state = before;
        self.cursor.ins().jump(after, &[]);
        self.cursor.goto_bottom(after);
    }

    /// The value of `then` where `condition` is not zero, and of `otherwise` elsewhere. What they
    /// learn is forgotten, so the caller must note any change that they make.
    pub(super) fn either(
        &mut self,
        condition: ir::Value,
        then_is_rare: bool,
        then: impl FnOnce(&mut Self) -> ir::Value,
        otherwise: impl FnOnce(&mut Self) -> ir::Value,
    ) -> ir::Value {
        let (first, second, after) = (self.new_block(), self.new_block(), self.new_block());
        self.cursor.ins().brif(condition, first, &[], second, &[]);
        let before = self.state.clone();
        let arm = |this: &mut Self, value: ir::Value| {
            this.cursor.ins().jump(after, &[BlockArg::Value(value)]);
            this.state.clone_from(&before);
            this.cursor.func.dfg.value_type(value)
        };
        self.cursor.goto_bottom(first);
        if then_is_rare {
            self.mark_cold();
        }
        let value = then(self);
        arm(self, value);
        self.cursor.goto_bottom(second);
        let value = otherwise(self);
        let ty = arm(self, value);
        self.cursor.goto_bottom(after);
        self.cursor.func.dfg.append_block_param(after, ty)
    }

    pub(super) fn call_c(
        &mut self,
        helper: *const (),
        args: &[ir::Value],
        returns: usize,
    ) -> ir::Inst {
        let signature = self.cursor.func.import_signature(signature(
            self.links.c_convention,
            1 + args.len(),
            returns,
        ));
        let (context, address) =
            (self.word(self.world.addresses.context as u64), self.word(helper.addr() as u64));
        self.cursor.ins().call_indirect(signature, address, &[&[context], args].concat())
    }

    /// Calls a helper, and leaves if it fails.
    pub(super) fn helper(&mut self, helper: *const (), args: &[ir::Value]) -> ir::Value {
        // An older exit would keep more values alive across the call.
        self.forget_exit();
        let call = self.call_c(helper, args, 1);
        let result = self.cursor.func.dfg.first_result(call);
        let failed = self.test(IntCC::Equal, result, Value::NONE as i64);
        self.leave_if(failed);
        self.forget_everything();
        result
    }

    /// Calls a helper for a rare path. Its result, if any, is read with [`Self::answer`].
    pub(super) fn rare_helper(&mut self, helper: *const (), first: ir::Value, second: ir::Value) {
        let signature = self.cursor.func.import_signature(signature(CallConv::PreserveAll, 4, 0));
        let [context, helper, stub] =
            [self.world.addresses.context, helper.addr(), self.links.preserving_stub]
                .map(|it| self.word(it as u64));
        self.cursor.ins().call_indirect(signature, stub, &[context, first, second, helper]);
    }

    pub(super) fn answer(&mut self) -> ir::Value {
        self.load_at(Area::Context, self.world.addresses.context + offset_of!(Context, answer))
    }

    /// Calls a helper that takes one word, and then `operands` in the scratch area.
    pub(super) fn helper_with_operands(
        &mut self,
        helper: *const (),
        first: ir::Value,
        operands: &[Slot],
    ) -> Slot {
        if operands.len() > SCRATCH {
            self.leave_always();
            return Slot::word(Value::NIL);
        }
        for (index, &operand) in operands.iter().enumerate() {
            let value = self.tagged(operand);
            self.store_scratch(index, value);
        }
        let count = self.word(operands.len() as u64);
        Slot::Held(self.helper(helper, &[first, count]), Type::Any)
    }

    /// Has the VM's own operation carry the instruction out.
    pub(super) fn apply(&mut self, instr: &'a Instr) -> Slot {
        let address = self.word(std::ptr::from_ref(instr).expose_provenance() as u64);
        self.helper_with_operands(helpers::apply as *const (), address, &self.operands(instr))
    }
}
