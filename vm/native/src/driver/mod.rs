//! Deciding what runs where: when to profile, what to compile, and when to give up on it.

mod budget;
mod entering;
mod foresight;
mod pace;
mod sampling;
mod trips;

use crate::analysis::entry_points;
use crate::backend::Unit;
use crate::context::{Context, StackBounds, TableEntry, exact_args};
use crate::jobs::Compiler;
use crate::profile::Profile;
use crate::tier::Mode;
use crate::translate::Strategy;
use crate::workshop::{Done, Job};
use crate::world::World;
use budget::{Allowance, Budget};
use foldhash::{HashMap, HashSet};
use pace::{HASTY, Pace, STEADY};
use sampling::Span;
use std::collections::VecDeque;
use std::sync::Arc;
use toyc_bytecode::FuncId;
use toyc_vm::tier::{Interpreter, Pause};
use toyc_vm::{Site, Stop};
use trips::{Trips, is_too_short};

/// After this many sites, one is compiled only if it is found to be hot a second time.
const TRUSTED_SITES: usize = 12;

/// A unit that is still wrong after this many attempts is left as it is.
const MAX_COMPILATIONS: u32 = 24;

/// A draft has to leave in order to be replaced, which under more frames costs more than it saves.
const MAX_DRAFT_DEPTH: usize = 10_000;

/// Asks for no copy of the profile.
const ANY_VERSION: u64 = 0;

/// Asks for the profile as it stands, since its counts grow even while its version does not.
const LATEST: u64 = u64::MAX;

pub struct Driver {
    mode: Mode,
    pace: &'static Pace,
    entries: HashMap<Site, Entry>,
    /// The function entries and loop headers of the functions that have been profiled.
    headers: HashMap<FuncId, HashSet<usize>>,
    profile: Profile,
    /// In instructions.
    program_size: usize,
    /// The site that is being compiled.
    compiling: Option<Site>,
    /// Units that are due to be compiled again, each with the version of the profile that it needs.
    stale: VecDeque<(Site, u64)>,
    /// The version of the profile that the compiler has a copy of.
    version_sent: u64,
    /// Slices to interpret before the next sweep.
    rest: usize,
    /// How many sweeps in a row have found nothing to compile.
    fruitless: u32,
    /// Every site that a sweep has picked to be compiled.
    candidates: HashSet<Site>,
    budget: Option<Budget>,
    trips: Trips,
    /// Entries that are closed for now, because the trip has not been paying.
    shunned: HashSet<Site>,
    context: Box<Context>,
    compiler: Compiler,
}

/// A place where native code can be entered, or where that has been tried.
#[derive(Default)]
struct Entry {
    unit: Option<Unit>,
    /// The version of the profile that the unit was compiled from.
    version: u64,
    compilations: u32,
    failures: usize,
    /// Whether the interpreter goes into the unit. Native callers do in any case.
    is_open: bool,
}

impl Entry {
    fn is_specialised(&self) -> bool {
        self.unit.as_ref().is_some_and(|unit| unit.strategy == Strategy::Specialised)
    }
}

impl Driver {
    pub fn new(mode: Mode, vm: &mut Interpreter) -> Driver {
        let mut context = Context::new(vm);
        let (world, stress) = (World::of(vm, &context), vm.runtime.options().stress);
        let pace = if stress { &HASTY } else { &STEADY };
        let is_thrifty = mode == Mode::Auto && !stress;
        context.fuel = pace.general_fuel;
        let program = Arc::clone(&world.program);
        let mut driver = Driver {
            mode,
            pace,
            entries: HashMap::default(),
            headers: HashMap::default(),
            profile: Profile::default(),
            program_size: program.functions.values().map(|it| it.code.len()).sum(),
            compiling: None,
            stale: VecDeque::new(),
            version_sent: 0,
            rest: 0,
            fruitless: 0,
            candidates: HashSet::default(),
            budget: is_thrifty.then(Budget::start),
            trips: Trips::default(),
            shunned: HashSet::default(),
            compiler: match is_thrifty {
                true => Compiler::elsewhere(world, context.recall.clone()),
                false => Compiler::here(world),
            },
            context,
        };
        for (function, code) in program.functions.iter().filter(|_| mode == Mode::Eager) {
            entry_points(code).for_each(|pc| driver.set_open(vm, Site { function, pc }, true));
        }
        driver
    }

    /// Whether it keeps to a budget, and out of native code that is slower than the interpreter.
    fn is_thrifty(&self) -> bool {
        self.budget.is_some()
    }

    /// Leaves the interpreter as it was before there was a driver.
    pub fn retire(self, vm: &mut Interpreter) {
        self.entries.into_keys().for_each(|site| vm.mark(site, false));
    }

    fn set_open(&mut self, vm: &mut Interpreter, site: Site, is_open: bool) {
        self.entries.entry(site).or_default().is_open = is_open;
        vm.mark(site, is_open);
    }

    pub fn resume(&mut self, vm: &mut Interpreter, stack: StackBounds) -> Stop {
        let mut fuel = if self.mode == Mode::Eager { self.pace.fuel } else { 0 };
        loop {
            let stop = match vm.run(fuel) {
                Pause::Stop(stop) => return stop,
                Pause::Mark => {
                    // An entry is charged for, so that a caller that does little else is found.
                    fuel = vm.fuel().saturating_sub(16);
                    self.enter(vm, stack).err()
                }
                Pause::OutOfFuel => {
                    fuel = self.pace.fuel;
                    self.tend(vm, stack).err()
                }
            };
            if let Some(stop) = stop {
                return stop;
            }
        }
    }

    /// The interpreter has been busy for a whole slice.
    fn tend(&mut self, vm: &mut Interpreter, stack: StackBounds) -> Result<(), Stop> {
        if self.install(vm) || self.compiling.is_some() {
            return Ok(());
        }
        if self.rest > 0 {
            self.rest -= 1;
            return Ok(());
        }
        match self.allowance(vm) {
            Allowance::Nothing => Ok(()),
            Allowance::Sweep(span) => self.sweep(vm, span, Some(stack)).map(drop),
            Allowance::Compile => self.optimise(vm, Some(stack)),
        }
    }

    fn allowance(&mut self, vm: &Interpreter) -> Allowance {
        let instructions = self.profile.size();
        self.budget.as_mut().map_or(Allowance::Compile, |it| it.allowance(vm, instructions))
    }

    /// Compiles what a sweep finds. Sweeps that find nothing get rarer.
    fn optimise(&mut self, vm: &mut Interpreter, stack: Option<StackBounds>) -> Result<(), Stop> {
        // A long loop has to be seen to its end.
        let steps = self.pace.sweep.steps.max(2 * self.profile.size());
        let visits = self.sweep(vm, Span { steps, ..self.pace.sweep }, stack)?;
        // The sweep may have found far more code than the run can afford to compile.
        if !matches!(self.allowance(vm), Allowance::Compile) {
            return Ok(());
        }
        let hot = self.rank(&visits);
        let entry = |site: &Site| self.entries.get(site);
        let is_new = |site: &&Site| {
            entry(site).is_none_or(|it| !it.is_specialised() && it.compilations < MAX_COMPILATIONS)
        };
        if let Some(&site) = hot.iter().find(is_new).filter(|_| self.compiling.is_none()) {
            // A program of many short phases would move on before each unit had paid for itself.
            if self.candidates.insert(site) && self.candidates.len() > TRUSTED_SITES {
                self.rest = self.pace.probation;
                return Ok(());
            }
            (self.rest, self.fruitless) = (2, 0);
            self.compile(vm, site, Strategy::Specialised, LATEST);
            return Ok(());
        }
        (self.rest, self.fruitless) = (16 << self.fruitless.min(8), self.fruitless + 1);
        // The program may have moved on to work for which a shunned entry pays.
        for site in hot {
            if self.shunned.remove(&site) {
                self.set_open(vm, site, true);
            }
        }
        Ok(())
    }

    /// The compiler is to have at least this `version` of the profile.
    fn compile(&mut self, vm: &mut Interpreter, site: Site, strategy: Strategy, version: u64) {
        // A large profile takes long to copy, and one copy serves all that was waiting for it.
        let profile = (version > self.version_sent).then(|| {
            self.version_sent = self.profile.news.version;
            self.profile.clone()
        });
        // Finished code that guesses wrong now and then is still better than a draft.
        let unit = self.entries.get(&site).and_then(|entry| entry.unit.as_ref());
        let is_urgent = unit.is_none_or(|unit| unit.translated.is_draft);
        self.compiler.submit(Job {
            site,
            strategy,
            profile,
            may_draft: is_urgent && self.mode == Mode::Auto && vm.depth() < MAX_DRAFT_DEPTH,
        });
        self.compiling = Some(site);
        self.install(vm);
    }

    /// Puts finished code to use, and starts on what is waiting. Says whether there was any.
    /// No native frame is live, so the code that it replaces is not running.
    fn install(&mut self, vm: &mut Interpreter) -> bool {
        let mut is_done = false;
        self.context.recall.answer();
        while let Some(done) = self.compiler.take() {
            self.adopt(vm, done);
            is_done = true;
            // A draft gets to run, even where its revision takes no waiting for.
            if !self.is_thrifty() {
                break;
            }
        }
        if self.compiling.is_none()
            && let Some((site, version)) = self.stale.pop_front()
        {
            self.compile(vm, site, Strategy::Specialised, version);
        }
        is_done
    }

    fn adopt(&mut self, vm: &mut Interpreter, Done { site, version, units, is_revision }: Done) {
        self.compiling = self.compiling.filter(|_| is_revision);
        if units.is_empty() {
            self.entries.entry(site).or_default().compilations = MAX_COMPILATIONS;
        }
        // What kept leaving may have been waiting for this code.
        for site in std::mem::take(&mut self.shunned) {
            self.set_open(vm, site, true);
        }
        for unit in units {
            let (site, function) = (unit.site, &vm.runtime.program().functions[unit.site.function]);
            if site.pc == 0 {
                self.context.table[site.function.as_u32() as usize] =
                    TableEntry { code: unit.code, exact_args: exact_args(function) };
            }
            let is_worth_entering = !self.is_thrifty() || !is_too_short(function);
            let entry = self.entries.entry(site).or_default();
            let compilations = (entry.compilations + u32::from(!is_revision)).max(1);
            *entry = Entry { unit: Some(unit), version, compilations, ..Entry::default() };
            self.set_open(vm, site, is_worth_entering);
        }
    }
}
