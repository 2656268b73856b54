//! Watching the interpreter for a moment, to find what is hot and what it works on.
//!
//! Stepping is some thirty times slower than running. So a *sweep* marks every instruction, steps
//! through each until it has nothing more to show, and unmarks it. An inner loop is soon back at
//! full speed, and the rare code around it is still seen.

use super::trips::INSTRUCTIONS_IN_A_DEPARTURE;
use super::{Driver, Entry};
use crate::analysis::entry_points;
use crate::context::StackBounds;
use crate::translate::can_translate;
use foldhash::HashMap;
use std::cmp::Reverse;
use std::time::Instant;
use toyc_vm::tier::{Interpreter, Pause};
use toyc_vm::{Site, Stop};

/// Marking a larger program would take longer than stepping through everything for a while.
const MAX_MARKED: usize = 16_000;

/// After something new, this many steps follow its values through code that is already known.
pub const TRAIL: usize = 24;

/// It takes this many times as many samples to learn which way a branch goes.
const BRANCH_SAMPLES: u32 = 8;

/// A header stays marked for this many visits, which is enough to call it busy.
const BUSY_VISITS: usize = 48;

/// Roughly, since only calls and jumps burn fuel.
const INSTRUCTIONS_PER_FUEL: usize = 5;

/// A sweep ends when it has used up any of these.
#[derive(Clone, Copy)]
pub struct Span {
    pub steps: usize,
    pub fuel: usize,
    pub until: Option<Instant>,
}

/// What one sweep has found.
struct Sweep {
    span: Span,
    /// Whether the instructions are marked. If not, all are stepped through.
    skips: bool,
    steps: usize,
    fuel: usize,
    visits: HashMap<Site, Visits>,
}

pub struct Visits {
    least_depth: usize,
    count: usize,
    /// The step at which the last was counted. The busiest header is the first to be unmarked.
    until: usize,
}

impl Driver {
    /// Profiles the next instructions, after an exit.
    pub(super) fn follow(&mut self, vm: &mut Interpreter, steps: usize) -> Result<(), Stop> {
        self.budget.iter_mut().for_each(|budget| budget.charge(steps));
        self.profile.interrupt();
        for _ in 0..steps {
            let Some(site) = vm.site() else { break };
            let is_header = self.is_header(vm, site);
            self.profile.step(vm, site, is_header).map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Profiles all that runs for a while, entering native code on the way if `stack` is given.
    /// Gives the visits to the headers that may be worth compiling.
    pub(super) fn sweep(
        &mut self,
        vm: &mut Interpreter,
        span: Span,
        stack: Option<StackBounds>,
    ) -> Result<HashMap<Site, Visits>, Stop> {
        let skips = self.program_size <= MAX_MARKED;
        let mut sweep = Sweep { span, skips, steps: 0, fuel: 0, visits: HashMap::default() };
        let walks = vm.counts.stack_walks;
        let result = match skips {
            true => self.with_marks(vm, |this, vm| this.sample(vm, &mut sweep, stack)),
            false => self.step_while_marked(vm, &mut sweep, stack),
        };
        // Marking an instruction and unmarking it cost about as much as a step.
        let marked = if skips { self.program_size } else { 0 };
        self.budget.iter_mut().for_each(|budget| budget.charge(sweep.steps + marked));
        result?;
        let work = sweep.steps.max(sweep.fuel * INSTRUCTIONS_PER_FUEL);
        if self.is_thrifty() && (vm.counts.stack_walks - walks) * INSTRUCTIONS_IN_A_DEPARTURE > work
        {
            sweep.visits.clear();
        }
        Ok(sweep.visits)
    }

    fn with_marks<T>(
        &mut self,
        vm: &mut Interpreter,
        work: impl FnOnce(&mut Driver, &mut Interpreter) -> T,
    ) -> T {
        vm.mark_all(true);
        let result = work(self, vm);
        vm.mark_all(false);
        let open = self.entries.iter().filter(|(_, entry)| entry.is_open);
        open.for_each(|(&site, _)| vm.mark(site, true));
        result
    }

    fn sample(
        &mut self,
        vm: &mut Interpreter,
        sweep: &mut Sweep,
        stack: Option<StackBounds>,
    ) -> Result<(), Stop> {
        let Span { steps, fuel: total, until } = sweep.span;
        // The clock is read after each lap.
        let lap = self.pace.fuel.div_ceil(8);
        let mut fuel = lap;
        while sweep.steps < steps && sweep.fuel < total {
            match vm.run(fuel) {
                Pause::Stop(stop) => return Err(stop),
                Pause::OutOfFuel if until.is_some_and(|end| Instant::now() > end) => break,
                Pause::OutOfFuel => (sweep.fuel, fuel) = (sweep.fuel + lap, lap),
                Pause::Mark => {
                    self.step_while_marked(vm, sweep, stack)?;
                    fuel = vm.fuel();
                }
            }
        }
        Ok(())
    }

    fn step_while_marked(
        &mut self,
        vm: &mut Interpreter,
        sweep: &mut Sweep,
        stack: Option<StackBounds>,
    ) -> Result<(), Stop> {
        let mut trail_end = 0;
        self.profile.interrupt();
        while let Some(site) = vm.site()
            && sweep.steps < sweep.span.steps
            && (vm.at_mark() || sweep.steps < trail_end || !sweep.skips)
        {
            sweep.steps += 1;
            let is_header = self.is_header(vm, site);
            let entry = is_header.then(|| self.entries.get(&site)).flatten();
            let entry = entry.filter(|entry| entry.is_open);
            let mut stays_marked = entry.is_some();
            if is_header {
                let first = Visits { least_depth: usize::MAX, count: 0, until: 0 };
                let visits = sweep.visits.entry(site).or_insert(first);
                visits.least_depth = visits.least_depth.min(vm.depth());
                if visits.count < BUSY_VISITS || !sweep.skips {
                    (visits.count, visits.until) = (visits.count + 1, sweep.steps);
                    stays_marked = true;
                }
            }
            if let Some(stack) = stack
                && entry.is_some_and(Entry::is_specialised)
                && !vm.runtime.heap.collection_is_due()
            {
                if self.enter(vm, stack)? {
                    self.profile.note_result(vm);
                }
                self.profile.interrupt();
                continue;
            }
            let version = self.profile.news.version;
            self.profile.step(vm, site, is_header).map_or(Ok(()), Err)?;
            if self.profile.news.version != version {
                trail_end = sweep.steps + TRAIL;
            } else if !stays_marked && self.is_well_known(site) {
                vm.mark(site, false);
            }
        }
        Ok(())
    }

    /// Each sweep takes a few more samples, in case the program has changed its ways.
    fn is_well_known(&self, site: Site) -> bool {
        self.profile.instr(site).is_some_and(|seen| {
            let is_branch = seen.branch.outcomes != [0; 2];
            let wanted = self.pace.samples * if is_branch { BRANCH_SAMPLES } else { 1 };
            seen.repeats >= wanted && seen.repeats % 4 == 0
        })
    }

    fn is_header(&mut self, vm: &Interpreter, Site { function, pc }: Site) -> bool {
        let code = &vm.runtime.program().functions[function];
        let find = || entry_points(code).filter(|_| can_translate(code)).collect();
        self.headers.entry(function).or_insert_with(find).contains(&pc)
    }

    /// Best first. Code for the outermost frame takes in the rest. A function that has been called
    /// is better compiled whole, and one that was running all along from its busiest loop.
    pub(super) fn rank(&self, visits: &HashMap<Site, Visits>) -> Vec<Site> {
        let was_called = |site: &Site| visits.contains_key(&Site { pc: 0, ..*site });
        let is_whole = |site: &Site| {
            self.entries.get(&Site { pc: 0, ..*site }).is_some_and(Entry::is_specialised)
        };
        let mut hot: Vec<Site> = visits.keys().copied().collect();
        hot.retain(|site| site.pc == 0 || !was_called(site) || is_whole(site));
        hot.sort_by_key(|site| {
            let Visits { least_depth, count, until } = visits[site];
            (least_depth, Reverse(count), until)
        });
        hot
    }
}
