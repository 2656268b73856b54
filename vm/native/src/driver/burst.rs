//! Watching the interpreter for a moment, to find what is hot and what it works on.

use super::trips::{INSTRUCTIONS_IN_A_DEPARTURE, would_have_left};
use super::{Driver, Entry};
use crate::analysis::entry_points;
use crate::context::StackBounds;
use foldhash::{HashMap, HashSet};
use toyc_vm::tier::Interpreter;
use toyc_vm::{Site, Stop};

impl Driver {
    /// Profiles `steps` instructions, entering native code on the way if `stack` is given.
    /// Gives the sites that are worth compiling, best first.
    pub(super) fn burst(
        &mut self,
        vm: &mut Interpreter,
        steps: usize,
        stack: Option<StackBounds>,
    ) -> Result<Vec<Site>, Stop> {
        let mut visits: HashMap<Site, (usize, usize)> = HashMap::default();
        let (mut function, mut headers) = (None, HashSet::default());
        let mut departures = 0;
        self.profile.interrupt();
        for _ in 0..steps {
            let Some(site) = vm.site() else { break };
            if function != Some(site.function) {
                self.headers.extend(function.map(|left| (left, std::mem::take(&mut headers))));
                let code = &vm.runtime.program().functions[site.function];
                let found = self.headers.remove(&site.function);
                headers = found.unwrap_or_else(|| entry_points(code).collect());
                function = Some(site.function);
            }
            let is_header = headers.contains(&site.pc);
            if is_header {
                let (depth, count) = visits.entry(site).or_insert((usize::MAX, 0));
                (*depth, *count) = (vm.depth().min(*depth), *count + 1);
            }
            let is_ready = is_header
                && vm.at_entry()
                && self.entries.get(&site).is_some_and(Entry::is_specialised);
            if let Some(stack) = stack.filter(|_| is_ready && !vm.runtime.heap.collection_is_due())
            {
                if self.enter(vm, stack)? {
                    self.profile.note_result(vm);
                }
                self.profile.interrupt();
            } else if let Some(stop) = self.profile.step(vm, site, is_header) {
                return Err(stop);
            } else {
                departures += usize::from(would_have_left(vm, site));
            }
        }
        self.headers.extend(function.map(|left| (left, headers)));
        if self.is_thrifty && departures * INSTRUCTIONS_IN_A_DEPARTURE > steps {
            return Ok(Vec::new());
        }

        // Code for the outermost frame takes in the rest. A function that has been called is
        // better compiled whole, and one that was running all along from its busiest loop.
        let was_called = |site: &Site| visits.contains_key(&Site { pc: 0, ..*site });
        let is_whole = |site: &Site| {
            self.entries.get(&Site { pc: 0, ..*site }).is_some_and(Entry::is_specialised)
        };
        let mut hot: Vec<Site> = visits
            .keys()
            .copied()
            .filter(|site| site.pc == 0 || !was_called(site) || is_whole(site))
            .collect();
        hot.sort_by_key(|site| (visits[site].0, std::cmp::Reverse(visits[site].1), *site));
        Ok(hot)
    }
}
