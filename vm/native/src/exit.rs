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

#[derive(Clone, Copy)]
pub enum Saved {
    Constant(u64),
    /// The value is this one of the words that were handed over.
    Word(usize),
    /// Likewise, as the bits of a float.
    Float(usize),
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
    let mut departure =
        Departure { unit: vm.site().expect("native code was entered at a site"), frames: 0 };
    let mut discards = false;
    while let Some(address) = departed.pop() {
        // SAFETY: the address is that of an exit, which lives as long as its code.
        let exit: &Exit = unsafe { &*std::ptr::with_exposed_provenance(address as usize) };
        let start = departed.len() - exit.words;
        for frame in &exit.frames {
            let discards = std::mem::take(&mut discards) || frame.discards;
            // SAFETY: the translator saves every live register, and each frame but the last is at a call.
            let registers =
                unsafe { vm.restore_frame(frame.site, departure.frames == 0, discards) }
                    .inspect_err(|_| departed.clear())?;
            for &(reg, saved) in &frame.registers {
                let bits = match saved {
                    Saved::Constant(bits) => bits,
                    Saved::Word(index) => departed[start + index],
                    Saved::Float(index) => vm
                        .runtime
                        .heap
                        .new_float(f64::from_bits(departed[start + index]))
                        .unwrap_or(Value::UNSET)
                        .bits(),
                };
                // SAFETY: the register is in the frame, and nothing has been collected since it was saved.
                unsafe { *registers.add(reg.index()) = Value::from_bits(bits) };
            }
            departure.frames += 1;
        }
        discards |= exit.discards_callee;
        departure.unit = exit.unit;
        departed.truncate(start);
    }
    departed.shrink_to(1 << 20);
    Ok(departure)
}
