//! Matching a call's arguments to its callee. The frame itself is the engine's business.

use super::types::{Type, counted, wrong_type};
use crate::fault::{Fault, Outcome};
use crate::heap::Kind;
use crate::runtime::Runtime;
use crate::value::Value;
use std::ops::RangeInclusive;
use toyc_bytecode::{Builtin, FuncId};

#[derive(Clone, Copy)]
pub enum Target {
    Function(FuncId),
    Builtin(Builtin),
}

impl Value {
    /// The code of a toy function or closure.
    #[inline(always)]
    pub fn as_function(self) -> Option<FuncId> {
        self.as_kind(Kind::Function).map(|function| FuncId::from_u32(function.header().id()))
    }
}

impl Runtime {
    /// Replaces the one list in `args` with its items.
    pub fn spread(&self, args: &mut Vec<Value>) -> Outcome<()> {
        let list = args.pop().unwrap_or(Value::NIL);
        let items = list
            .as_list()
            .ok_or_else(|| wrong_type("what `...` spreads", "a list", list, usize::MAX))?;
        args.extend_from_slice(items.items());
        Ok(())
    }

    /// What calling `callee` runs, if it takes `count` arguments.
    #[inline]
    pub fn target(&self, callee: Value, count: usize) -> Outcome<Target> {
        if let Some(id) = callee.as_function() {
            let function = &self.program.functions[id];
            if function.accepts(count) {
                return Ok(Target::Function(id));
            }
            let most = if function.rest { usize::MAX } else { function.params.into() };
            Err(wrong_count(&function.name, function.required.into()..=most, count))
        } else if let Some(builtin) = callee.as_builtin() {
            let fits = builtin.arity().contains(&count);
            if fits {
                Ok(Target::Builtin(builtin))
            } else {
                Err(wrong_count(builtin.name(), builtin.arity(), count))
            }
        } else {
            let hint = match Type::of(callee) {
                Type::Integer | Type::Float => Some(
                    "To multiply, write `*`. If you meant a function, a variable has taken its name.",
                ),
                Type::List | Type::Map | Type::String => {
                    Some("To index it, use square brackets: `a[i]`.")
                }
                _ => None,
            };
            Err(Fault::error(format!("cannot call {}", Type::of(callee).noun()), &[0])
                .maybe_hint(hint))
        }
    }

    /// Turns arguments that `function` accepts into one value for each of its parameters.
    #[inline]
    pub fn bind(&mut self, function: FuncId, args: &mut Vec<Value>) -> Outcome<()> {
        let function = &self.program.functions[function];
        let named = usize::from(function.params) - usize::from(function.rest);
        let extra = args.get(named..).unwrap_or_default();
        let rest = function.rest.then(|| self.heap.new_list(&[extra])).transpose()?;
        args.resize(named, Value::UNSET);
        args.extend(rest);
        Ok(())
    }
}

fn wrong_count(name: &str, takes: RangeInclusive<usize>, given: usize) -> Box<Fault> {
    let takes = match (*takes.start(), *takes.end()) {
        (least, usize::MAX) => format!("at least {}", counted(least, "argument")),
        (least, most) if least == most => counted(most, "argument"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Fault::error(format!("`{name}` takes {takes}, but this call gives it {given}"), &[])
}
