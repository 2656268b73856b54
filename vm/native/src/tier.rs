//! What an embedder gives a machine. A short run goes no further than this file.

use crate::context::NativeStack;
use crate::driver::Driver;
use std::time::{Duration, Instant};
use toyc_vm::Stop;
use toyc_vm::tier::{Interpreter, Pause, Tier};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Interpret, and compile what gets hot on another thread.
    Auto,
    /// Compile each function before it first runs, and again, specialised, if it gets hot.
    Eager,
}

pub struct NativeTier {
    mode: Mode,
    /// How long the interpreter has run without a driver. A short run never makes one.
    warmed: Duration,
    started: Option<(NativeStack, Driver)>,
}

/// A shorter run would feel even the cost of being profiled.
pub const WARM_UP: Duration = Duration::from_micros(4000);

impl NativeTier {
    pub fn new(mode: Mode) -> NativeTier {
        NativeTier { mode, warmed: Duration::ZERO, started: None }
    }
}

impl Tier for NativeTier {
    fn resume(&mut self, vm: &mut Interpreter) -> Stop {
        let stress = vm.runtime.options().stress;
        while self.started.is_none() {
            if self.mode == Mode::Eager || stress || self.warmed >= WARM_UP {
                let options = vm.runtime.options();
                let bytes = (options.max_memory / 3).min(options.max_depth.saturating_mul(256));
                self.started =
                    NativeStack::new(bytes).map(|stack| (stack, Driver::new(self.mode, vm)));
            }
            let start = Instant::now();
            if self.started.is_none()
                && let Pause::Stop(stop) = vm.run(Interpreter::SLICE)
            {
                return stop;
            }
            self.warmed += start.elapsed();
        }
        let (stack, driver) = self.started.as_mut().expect("the loop has made them");
        stack.run(|bounds| driver.resume(vm, bounds))
    }

    fn reset(&mut self, vm: &mut Interpreter) {
        if let Some((_, driver)) = self.started.take() {
            driver.retire(vm);
        }
        self.warmed = Duration::ZERO;
    }
}
