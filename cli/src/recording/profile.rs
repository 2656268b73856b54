//! The interpreter's account of a run: its bytes, and its depth from start to end.

use super::{Outcome, Run, Subject, steps_taken};
use crate::engine::Engine;
use crate::exit::Result;
use std::time::Duration;
use toyc_vm::{Machine, Site, Stats, Stop};

/// About how often the run is paused. A run of fewer calls is paused at each, and so is exact.
const SAMPLES: u64 = 20_000;
/// How long a run that timed out is followed. It has no end to reach.
const GLIMPSE: Duration = Duration::from_secs(1);

pub struct Profile {
    /// The run's counts, with the interpreter's bytes.
    pub stats: Stats,
    /// The first is the start of the run, and the last is as far as the profile goes.
    samples: Vec<Sample>,
    /// The calls that were made, if the interpreter did not get as far as the run did.
    pub cut_at: Option<u64>,
    /// The call that most of the inner frames wait for when the stack is deep.
    pub deep_site: Option<Site>,
    /// The number of calls before the stretch in which the stack was first at its deepest.
    calls_before_peak: u64,
}

#[derive(Clone, Copy)]
struct Sample {
    step: u64,
    depth: usize,
    /// The deepest point since the sample before, as far as is known.
    highest: usize,
}

impl Profile {
    pub fn new(subject: &Subject, run: &Run) -> Result<Profile> {
        let is_endless = run.outcome == Outcome::Timeout;
        let timeout = if is_endless { GLIMPSE.min(subject.timeout) } else { subject.timeout };
        let settings = subject.settings_for(Engine::Interpreter, true);
        let brief = Subject { timeout, ..subject.clone() };
        let mut started = brief.start(&run.compiled, &settings, subject.muted())?;
        let mut profile = Profile {
            stats: run.stats,
            samples: vec![Sample { step: 0, depth: 0, highest: 0 }],
            cut_at: None,
            deep_site: None,
            calls_before_peak: 0,
        };
        if started.early_stop.is_some() && !run.ended_in_prelude {
            // The prelude took all the time, and its bytes are not the target's.
            profile.stats = Stats { peak_stack_bytes: 0, peak_heap_bytes: 0, ..run.stats };
            profile.cut_at = Some(0);
            return started.check_ctrl_c().map(|()| profile);
        }
        let machine = &mut started.machine;
        let stop = started.early_stop.take().or_else(|| profile.follow(machine, run));
        if matches!(stop, Some(Stop::Interrupted)) && machine.calls() < run.stats.calls {
            profile.cut_at = Some(machine.calls());
        }
        machine.measure_heap();
        let Stats { peak_stack_bytes, peak_heap_bytes, .. } = machine.stats();
        profile.stats = Stats { peak_stack_bytes, peak_heap_bytes, ..run.stats };
        started.check_ctrl_c().map(|()| profile)
    }

    fn follow(&mut self, machine: &mut Machine, run: &Run) -> Option<Stop> {
        let (mut peak, mut examined) = (0, 1);
        let mut stride = run.stats.calls / SAMPLES + 1;
        loop {
            let calls = machine.calls();
            // Uneven strides keep a stack that rises and falls regularly from looking flat.
            let jitter = calls.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) % stride;
            let stop = machine.resume_until_call(calls + 1 + jitter);
            let (depth, reached) = (machine.depth(), machine.stats().peak_frames);
            let is_new_peak = reached > std::mem::replace(&mut peak, reached);
            if is_new_peak {
                self.calls_before_peak = calls;
            }
            if depth > examined + examined / 4 {
                (examined, self.deep_site) = (depth, commonest_site(machine));
            }
            let highest = if is_new_peak { peak } else { depth };
            self.samples.push(Sample { step: steps_taken(machine), depth, highest });
            if stop.is_some() || machine.calls() > run.stats.calls {
                return stop;
            }
            if self.samples.len().is_multiple_of(4 * SAMPLES as usize) {
                stride *= 2;
            }
        }
    }

    /// How many steps the profile covers.
    pub fn steps(&self) -> u64 {
        self.samples.last().map_or(0, |sample| sample.step)
    }

    /// The greatest depth in each of `count` equal stretches of the run.
    pub fn depths(&self, count: usize) -> Vec<usize> {
        let mut depths = vec![0; count];
        let steps = u128::from(self.steps().max(1));
        let step_at = |index: usize| (index as u128 * steps / count as u128) as u64 + 1;
        for pair in self.samples.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let first = (u128::from(from.step) * count as u128).div_ceil(steps) as usize;
            // Between two calls there are only returns, so a straight line is the truth.
            for index in (first..count).take_while(|&index| step_at(index) <= to.step) {
                let along = (step_at(index) - from.step - 1) as f64;
                let length = (to.step - from.step - 1).max(1) as f64;
                let rise = to.depth.max(1) as f64 - from.depth as f64;
                let depth = (from.depth as f64 + rise * along / length).round() as usize;
                let is_sample = step_at(index) == to.step && to.depth > 0;
                depths[index] = depths[index].max(if is_sample { to.depth } else { depth });
            }
            let own = u128::from(to.step.saturating_sub(1)) * count as u128 / steps;
            depths[own as usize] = depths[own as usize].max(to.highest);
        }
        depths
    }

    /// The call that first takes the stack to its deepest. Finding it takes another pass.
    pub fn deepest_call(&self, subject: &Subject, run: &Run) -> Result<Option<u64>> {
        let peak = self.samples.iter().map(|sample| sample.highest).max().unwrap_or(0);
        revisit(subject, run, |machine| {
            let mut stop = machine.resume_until_call(self.calls_before_peak);
            while stop.is_none() && machine.depth() < peak {
                stop = machine.resume_until_call(machine.calls() + (peak - machine.depth()) as u64);
            }
            stop.is_none().then(|| machine.calls())
        })
    }

    /// The step at which a call is made, if the profile gets that far. This too takes a pass.
    pub fn step_of_call(&self, subject: &Subject, run: &Run, call: u64) -> Result<Option<u64>> {
        if call > self.cut_at.unwrap_or(run.stats.calls) {
            return Ok(None);
        }
        revisit(subject, run, |machine| {
            machine.resume_until_call(call).is_none().then(|| steps_taken(machine))
        })
    }
}

/// Hands `find` a muted interpreter at the start of `run`.
fn revisit(
    subject: &Subject,
    run: &Run,
    find: impl FnOnce(&mut Machine) -> Option<u64>,
) -> Result<Option<u64>> {
    if run.steps == 0 {
        return Ok(None);
    }
    let settings = subject.settings_for(Engine::Interpreter, false);
    let mut started = subject.start(&run.compiled, &settings, subject.muted())?;
    let found = if started.early_stop.is_none() { find(&mut started.machine) } else { None };
    started.check_ctrl_c().map(|()| found)
}

fn commonest_site(machine: &Machine) -> Option<Site> {
    const LOOKED_AT: usize = 64;
    let waiting = machine.frames().skip(1).take(LOOKED_AT).filter(|frame| !frame.is_top_level());
    let mut sites: Vec<Site> = waiting.map(|frame| frame.site()).collect();
    sites.sort();
    sites.chunk_by(PartialEq::eq).max_by_key(|same| same.len()).map(|same| same[0])
}
