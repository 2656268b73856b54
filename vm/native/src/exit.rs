//! Leaving native code: turning native frames back into the interpreter's.

use toyc_bytecode::Reg;
use toyc_vm::tier::{Interpreter, Value};
use toyc_vm::{Site, Stop};

/// One place where native code can leave, and the frames that it stands for there.
pub struct Exit {
    /// Where the code that it belongs to starts.
    pub unit: Site,
    /// Outermost first. All but the innermost frame of the innermost exit are waiting for a call.
    pub frames: Vec<FrameState>,
    /// The objects that the code has done without. Each refers only to those before it.
    pub objects: Vec<Recipe>,
    /// How many values the native frame hands over.
    pub words: usize,
    /// The call being waited for was a tail call made as a statement.
    pub discards_callee: bool,
}

pub struct FrameState {
    pub site: Site,
    pub discards: bool,
    pub registers: Vec<(Reg, Saved)>,
}

pub struct Recipe {
    pub class: u32,
    pub fields: Vec<Saved>,
}

#[derive(Clone, Copy)]
pub enum Saved {
    Constant(u64),
    /// The value is this one of the words that were handed over.
    Word(usize),
    /// Likewise, as the bits of a float.
    Float(usize),
    /// The value is this one of the exit's objects.
    Object(usize),
}

/// What leaving involved.
pub struct Departure {
    /// The unit that was running innermost.
    pub unit: Site,
    pub frames: usize,
}

/// Writes out the frames that have left, and empties `departed`.
///
/// # Safety
/// `departed` must be what native code wrote when it left, having been entered at the
/// interpreter's current frame.
pub unsafe fn restore(vm: &mut Interpreter, departed: &mut Vec<u64>) -> Result<Departure, Stop> {
    // SAFETY: the caller's promise.
    let departure = unsafe { restore_frames(vm, departed) };
    departed.clear();
    departed.shrink_to(1 << 20);
    departure
}

/// # Safety
/// As for [`restore`].
unsafe fn restore_frames(vm: &mut Interpreter, mut departed: &[u64]) -> Result<Departure, Stop> {
    let mut departure =
        Departure { unit: vm.site().expect("native code was entered at a site"), frames: 0 };
    let (mut discards, mut objects, mut fields) = (false, Vec::new(), Vec::new());
    while let Some((&address, rest)) = departed.split_last() {
        // SAFETY: the address is that of an exit, which lives as long as its code.
        let exit: &Exit = unsafe { &*std::ptr::with_exposed_provenance(address as usize) };
        let words;
        (departed, words) = rest.split_at(rest.len() - exit.words);
        let value = |vm: &mut Interpreter, objects: &[Value], saved: Saved| match saved {
            // SAFETY: these are values, and nothing has been collected since they were saved.
            Saved::Constant(bits) => Ok(unsafe { Value::from_bits(bits) }),
            // SAFETY: likewise.
            Saved::Word(index) => Ok(unsafe { Value::from_bits(words[index]) }),
            Saved::Float(index) => {
                vm.restore_value(|heap| heap.new_float(f64::from_bits(words[index])))
            }
            Saved::Object(index) => Ok(objects[index]),
        };
        objects.clear();
        for recipe in &exit.objects {
            fields.clear();
            for &saved in &recipe.fields {
                fields.push(value(vm, &objects, saved)?);
            }
            objects.push(vm.restore_value(|heap| heap.new_of_class(recipe.class, &fields))?);
        }
        for frame in &exit.frames {
            let discards = std::mem::take(&mut discards) || frame.discards;
            // SAFETY: the translator saves every live register, and each frame but the last is at a call.
            let registers =
                unsafe { vm.restore_frame(frame.site, departure.frames == 0, discards) }?;
            for &(reg, saved) in &frame.registers {
                // SAFETY: the register is in the frame.
                unsafe { *registers.add(reg.index()) = value(vm, &objects, saved)? };
            }
            departure.frames += 1;
        }
        discards |= exit.discards_callee;
        departure.unit = exit.unit;
    }
    Ok(departure)
}
