//! The path that can run any instruction on any values.

use super::Interpreter;
use super::calls::Destination;
use crate::fault::{FailureKind, Fault, Outcome};
use crate::machine::{Site, Stop};
use crate::ops::{Target, malformed};
use crate::value::Value;
use std::fmt::Write;
use std::sync::Arc;
use toyc_bytecode::{Args, Builtin, Callee, Instr, Operand, Program};

impl Interpreter {
    pub(super) fn execute_slowly(&mut self) -> Option<Stop> {
        let Site { function, pc } = self.site()?;
        // SAFETY: the program is replaced only by loading another, which no instruction does.
        let program: &Program = unsafe { &*Arc::as_ptr(&self.runtime.program) };
        let instr = &program.functions[function].code[pc];
        let mut operands = std::mem::take(&mut self.operands);
        self.read_operands(instr, &mut operands);
        self.quicken(function, instr, &operands);
        let stop = match instr {
            Instr::Raise { .. } => self.raise(operands[0]),
            _ => self.execute(instr, &mut operands).err().and_then(|fault| self.throw(*fault)),
        };
        self.operands = operands;
        stop
    }

    pub(super) fn read_operands(&self, instr: &Instr, operands: &mut Vec<Value>) {
        operands.clear();
        instr.for_each_operand(|operand| {
            operands.push(match operand {
                // SAFETY: the verifier has checked that the instruction may read this register.
                Operand::Reg(reg) => unsafe { *self.fp.add(reg.index()) },
                Operand::Const(constant) => self.runtime.constants[constant],
            });
        });
    }

    fn execute(&mut self, instr: &Instr, operands: &mut Vec<Value>) -> Outcome<()> {
        let result = match *instr {
            // These have no slow case, and were only waiting for their form.
            Instr::Jump { .. }
            | Instr::Return { .. }
            | Instr::ReturnNothing
            | Instr::EachNext { .. } => {
                return if self.dispatch_one() == super::Exit::Slow {
                    Err(malformed())
                } else {
                    Ok(())
                };
            }
            Instr::ForNext { counter, direction, .. } => {
                let next =
                    self.runtime.count_on(operands[0], operands[1], operands[2], direction)?;
                self.with_cpu(|cpu| {
                    cpu.set(counter.0, next.unwrap_or(operands[0]));
                    cpu.branch(next.is_some())
                });
                return Ok(());
            }
            Instr::Call { callee, args, .. } => {
                return self.call_slowly(callee, args, None, operands);
            }
            Instr::TailCall { callee, args, discard } => {
                return self.call_slowly(callee, args, Some(discard), operands);
            }
            Instr::Builtin { builtin, spread, .. } => {
                if spread {
                    self.runtime.spread(operands)?;
                    self.runtime.target(Value::builtin(builtin), operands.len())?;
                }
                self.builtin(builtin, operands)
                    .map_err(|fault| if spread { fault.unplaced() } else { fault })?
            }
            _ => self.runtime.apply(instr, operands)?,
        };
        self.with_cpu(|cpu| match instr {
            Instr::JumpIf { is, .. } | Instr::JumpCompare { is, .. } => {
                cpu.branch(result == Value::bool(*is))
            }
            _ if instr.target().is_some() => cpu.branch(result == Value::TRUE),
            _ if instr.dst().is_some() => cpu.give(result),
            _ => cpu.next(),
        });
        Ok(())
    }

    /// `tail` is `None` for a call, or else whether the tail call discards its result.
    fn call_slowly(
        &mut self,
        callee: Callee,
        args: Args,
        tail: Option<bool>,
        operands: &mut Vec<Value>,
    ) -> Outcome<()> {
        let value = match callee {
            Callee::Direct(function) => self.runtime.functions[function],
            Callee::Value(_) => operands.remove(0),
        };
        if args.spread {
            self.runtime.spread(operands)?;
        }
        let function = match self.runtime.target(value, operands.len())? {
            Target::Function(function) => function,
            Target::Builtin(builtin) => {
                let result = self.builtin(builtin, operands).map_err(|fault| {
                    if args.spread { fault.unplaced() } else { fault.after_callee() }
                })?;
                self.with_cpu(|cpu| match tail {
                    None => cpu.give(result),
                    Some(discard) => cpu.pop_frame(if discard { Value::NIL } else { result }),
                });
                return Ok(());
            }
        };
        if tail.is_none() && self.depth >= self.runtime.options.max_depth {
            return Err(Fault::new(FailureKind::StackOverflow, "stack overflow"));
        }
        let destination: Destination = self.routines[function].destination();
        let offset = if tail.is_none() { self.op().frame_offset() } else { 0 };
        if !self.make_room(offset + destination.frame_words)? {
            // A collection has made the room and moved the operands. The op will run again.
            return Ok(());
        }
        self.runtime.bind(function, operands)?;
        operands.push(value);
        self.with_cpu(|cpu| {
            operands.iter().enumerate().for_each(|(n, &input)| cpu.set(offset + n, input));
            match tail {
                None => cpu.push_frame(destination),
                Some(true) => cpu.discarding(|cpu| cpu.reuse_frame(destination)),
                Some(false) => cpu.reuse_frame(destination),
            }
        });
        Ok(())
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Value]) -> Outcome {
        match builtin {
            Builtin::Depth => Ok(Value::size(self.depth)),
            Builtin::Stack => {
                self.counts.stack_walks += 1;
                let program = Arc::clone(&self.runtime.program);
                let mut names = foldhash::HashMap::default();
                let mut items = Vec::new();
                for function in self.functions_on_stack() {
                    items.push(match names.get(&function) {
                        Some(&name) => name,
                        None => *names.entry(function).or_insert(
                            self.runtime.heap.new_text(&program.functions[function].name)?,
                        ),
                    });
                }
                self.runtime.heap.new_list(&[&items])
            }
            Builtin::PrintStack => {
                self.counts.stack_walks += 1;
                let mut text = String::from("stack, outermost first:\n");
                for (index, function) in self.functions_on_stack().into_iter().enumerate() {
                    let _ = writeln!(
                        text,
                        "{:>4}  {}",
                        index + 1,
                        self.runtime.program.functions[function].name
                    );
                }
                self.runtime.write(if self.depth == 0 { "stack: no frames\n" } else { &text })
            }
            _ => self.runtime.builtin(builtin, args),
        }
    }
}
