//! Going into native code, and what to make of how it ends.

use super::budget::Budget;
use super::sampling::TRAIL;
use super::{ANY_VERSION, Driver, Entry, MAX_COMPILATIONS};
use crate::context::{Outcome, StackBounds};
use crate::exit::Departure;
use crate::tier::Mode;
use crate::translate::{MAX_INLINED_FRAMES, Strategy};
use std::sync::atomic::Ordering::Relaxed;
use toyc_vm::tier::Interpreter;
use toyc_vm::{Site, Stop};

impl Driver {
    /// Runs native code from the marked site that the interpreter has come to. Says whether the
    /// frame has returned.
    pub(super) fn enter(&mut self, vm: &mut Interpreter, stack: StackBounds) -> Result<bool, Stop> {
        let Some(site) = vm.site() else { return Ok(false) };
        if self.mode == Mode::Eager
            && self.entries.get(&site).is_some_and(|entry| entry.compilations == 0)
        {
            self.compile(vm, site, Strategy::General, ANY_VERSION);
        }
        // Close to the depth limit, only the interpreter counts exactly enough.
        let has_room = frames_left(vm) > MAX_INLINED_FRAMES + 1;
        let Some(unit) = self.entries.get(&site).and_then(|entry| entry.unit.as_ref()) else {
            self.set_open(vm, site, false);
            return Ok(false);
        };
        self.trips.begin();
        let outcome = match has_room {
            true => self.context.enter(vm, unit, stack),
            false => vm
                .step()
                .map_or(Outcome::Left(Departure { unit: site, frames: 0 }), Outcome::Stopped),
        };
        // The site at hand is likely to be one of those that are entered most.
        if self.trips.are_wasteful(&outcome) {
            self.shun(vm, site);
        }
        match outcome {
            Outcome::Returned => Ok(true),
            Outcome::Stopped(stop) => Err(stop),
            Outcome::Left(departure) if departure.frames > 0 => {
                // A recursion that overflows never returns, so all its frames are written out,
                // which takes longer than interpreting it. That may happen only now and then.
                if self.is_thrifty() && is_near_overflow(vm) {
                    [site, departure.unit].into_iter().for_each(|site| self.shun(vm, site));
                    self.rest = self.rest.max(8 * departure.frames / self.pace.fuel);
                }
                self.recover(vm, &departure).map(|()| false)
            }
            Outcome::Left(_) => {
                vm.finish_unwinding();
                Ok(false)
            }
        }
    }

    fn shun(&mut self, vm: &mut Interpreter, site: Site) {
        self.shunned.insert(site);
        self.set_open(vm, site, false);
    }

    /// Native code has left. Gets the interpreter past the cause, and learns from it.
    fn recover(&mut self, vm: &mut Interpreter, departure: &Departure) -> Result<(), Stop> {
        let is_routine = vm.runtime.interrupter().native_limit().load(Relaxed) == usize::MAX
            || is_near_overflow(vm);
        self.install(vm);
        if self.context.fuel < 0 {
            self.context.fuel = self.pace.general_fuel << self.fruitless.min(20);
            return self.optimise(vm, None);
        }
        let entry = self.entries.entry(departure.unit).or_default();
        // Once exits have stopped teaching anything, they are profiled ever more rarely.
        entry.failures += usize::from(!is_routine);
        let is_instructive =
            entry.failures <= self.pace.failures || entry.failures.is_power_of_two();
        if is_routine || !is_instructive || !entry.is_specialised() {
            let stop = vm.step();
            vm.finish_unwinding();
            return stop.map_or(Ok(()), Err);
        }
        let is_due = entry.failures + departure.frames / 64 >= self.pace.failures
            && entry.compilations < MAX_COMPILATIONS;
        let gambles = entry.unit.as_ref().map_or(&[][..], |unit| &unit.translated.gambles);
        let gamble = vm.site().filter(|site| gambles.contains(site));
        // The cause is close at hand, unless it is a gamble. If it is not news, nor is the rest.
        self.follow(vm, TRAIL)?;
        if (gamble.is_some() || self.is_stale(departure.unit))
            && !self.budget.as_ref().is_some_and(Budget::is_overdrawn)
        {
            self.follow(vm, self.pace.aftermath)?;
        }
        // If the program has done nothing new, it was the gamble that failed.
        if let Some(site) = gamble.filter(|_| is_due && !self.is_stale(departure.unit)) {
            self.profile.note_lost_gamble(site);
        }
        if is_due
            && self.is_stale(departure.unit)
            && self.compiling != Some(departure.unit)
            && self.stale.iter().all(|waiting| waiting.0 != departure.unit)
        {
            self.stale.push_back((departure.unit, self.profile.news.version));
            self.install(vm);
        }
        Ok(())
    }

    /// Whether the unit's functions have done something new since it was compiled.
    fn is_stale(&self, site: Site) -> bool {
        let Some(Entry { unit: Some(unit), version, .. }) = self.entries.get(&site) else {
            return false;
        };
        self.profile.news.is_any_since(*version, &unit.translated.functions)
    }
}

fn frames_left(vm: &Interpreter) -> usize {
    vm.runtime.options().max_depth - vm.depth()
}

/// Whether native code may have left for no other reason than the depth limit.
fn is_near_overflow(vm: &Interpreter) -> bool {
    frames_left(vm) <= 2 * MAX_INLINED_FRAMES + 2
}
