//! Compiling a site together with all that it calls.
//!
//! A unit that inlines much takes milliseconds to compile, and the interpreter would run all that
//! while. So it may come first as a *draft*, which inlines almost nothing, and be revised later.

use crate::backend::{Backend, Unit};
use crate::profile::Profile;
use crate::translate::{Effort, Request, Strategy};
use crate::world::World;
use foldhash::HashSet;
use std::collections::VecDeque;
use toyc_bytecode::FuncId;
use toyc_vm::Site;

pub struct Job {
    pub site: Site,
    pub strategy: Strategy,
    /// General code needs none, and specialised code may make do with the last.
    pub profile: Option<Profile>,
    pub may_draft: bool,
}

pub struct Done {
    pub site: Site,
    /// The version of the profile that it was compiled from.
    pub version: u64,
    /// The site's unit and all that it needs, or nothing if any of them cannot be compiled.
    pub units: Vec<Unit>,
    /// Whether it replaces a draft, and so answers no job.
    pub is_revision: bool,
}

pub struct Workshop {
    world: World,
    backend: Option<Backend>,
    /// The latest that a job has brought.
    profile: Profile,
    /// The functions that have specialised code.
    compiled: HashSet<FuncId>,
    drafts: VecDeque<Site>,
}

impl Workshop {
    pub fn new(world: World) -> Workshop {
        Workshop {
            world,
            backend: Backend::new(),
            profile: Profile::default(),
            compiled: HashSet::default(),
            drafts: VecDeque::new(),
        }
    }

    pub fn run(&mut self, job: Job) -> Done {
        job.profile.into_iter().for_each(|profile| self.profile = profile);
        let units = self.compile(job.site, job.strategy, job.may_draft).unwrap_or_default();
        Done { site: job.site, version: self.profile.news.version, units, is_revision: false }
    }

    /// Compiles the oldest draft in full.
    pub fn revise(&mut self) -> Option<Done> {
        let site = self.drafts.pop_front()?;
        let units = self.compile(site, Strategy::Specialised, false).unwrap_or_default();
        Some(Done { site, version: self.profile.news.version, units, is_revision: true })
    }

    fn compile(&mut self, site: Site, strategy: Strategy, may_draft: bool) -> Option<Vec<Unit>> {
        let (backend, blank) = (self.backend.as_mut()?, Profile::default());
        let is_specialised = strategy == Strategy::Specialised;
        let profile = if is_specialised { &self.profile } else { &blank };
        let (mut units, mut sites) = (Vec::new(), vec![site]);
        let mut added: HashSet<FuncId> =
            (site.pc == 0).then_some(site.function).into_iter().collect();
        while let Some(site) = sites.pop() {
            let mut attempt = |effort: Effort| {
                backend.compile(&self.world, &Request { site, strategy, profile, effort })
            };
            let unit = match may_draft {
                true if self.world.stress => attempt(Effort::Draft),
                true => attempt(Effort::FullIfSmall).or_else(|| attempt(Effort::Draft)),
                false => attempt(Effort::Full),
            }?;
            let needs = unit.translated.needs.iter().copied();
            let new = needs.filter(|it| !self.compiled.contains(it) && added.insert(*it));
            sites.extend(new.map(|function| Site { function, pc: 0 }));
            units.push(unit);
        }
        let units = backend.link(&self.world, units)?;
        if is_specialised {
            self.compiled.extend(added);
        }
        for unit in &units {
            self.drafts.retain(|&site| site != unit.site);
            self.drafts.extend(unit.translated.is_draft.then_some(unit.site));
        }
        Some(units)
    }
}
