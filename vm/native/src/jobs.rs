//! Compiling, here and now or on another thread while the interpreter carries on.

use crate::backend::{Backend, Unit};
use crate::processors::keep_apart;
use crate::profile::Profile;
use crate::translate::{Request, Strategy};
use crate::world::World;
use foldhash::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::JoinHandle;
use toyc_bytecode::FuncId;
use toyc_vm::Site;

pub struct Job {
    pub site: Site,
    pub strategy: Strategy,
    pub profile: Profile,
    /// The functions that have specialised code already.
    pub compiled: HashSet<FuncId>,
}

pub struct Done {
    pub site: Site,
    /// The version of the profile that it was compiled from.
    pub version: u64,
    /// The site's unit and all that it needs, or nothing if any of them cannot be compiled.
    pub units: Vec<Unit>,
}

pub enum Compiler {
    Here {
        world: Arc<World>,
        backend: Option<Box<Backend>>,
        done: Option<Done>,
    },
    /// The thread ends, and frees the code, when `jobs` is dropped. Nobody waits for it.
    Elsewhere {
        jobs: Sender<Job>,
        done: Receiver<Done>,
        thread: Option<JoinHandle<()>>,
    },
}

impl Compiler {
    pub fn here(world: World) -> Compiler {
        Compiler::Here { world: Arc::new(world), backend: Backend::new().map(Box::new), done: None }
    }

    pub fn elsewhere(world: World) -> Compiler {
        let ((jobs, queue), (results, done)) = (mpsc::channel(), mpsc::channel());
        // With no thread the channels close, and the interpreter is left to do the work.
        let thread = std::thread::Builder::new().name("compiler".into()).stack_size(8 << 20).spawn(
            move || {
                let mut backend = Backend::new();
                let _ = queue
                    .iter()
                    .try_for_each(|job| results.send(run(backend.as_mut(), &world, job)));
            },
        );
        thread.iter().for_each(|thread| _ = keep_apart(thread));
        Compiler::Elsewhere { jobs, done, thread: thread.ok() }
    }

    pub fn submit(&mut self, job: Job) {
        match self {
            Compiler::Here { world, backend, done } => {
                *done = Some(run(backend.as_deref_mut(), world, job))
            }
            Compiler::Elsewhere { jobs, thread, .. } => {
                let is_apart = thread.as_ref().is_some_and(keep_apart);
                let _ = jobs.send(job);
                // On one processor, the sooner it compiles the better.
                if !is_apart {
                    std::thread::yield_now();
                }
            }
        }
    }

    pub fn take(&mut self) -> Result<Done, TryRecvError> {
        match self {
            Compiler::Here { done, .. } => done.take().ok_or(TryRecvError::Empty),
            Compiler::Elsewhere { done, .. } => done.try_recv(),
        }
    }
}

fn run(backend: Option<&mut Backend>, world: &World, mut job: Job) -> Done {
    let units = backend.and_then(|backend| {
        let (mut units, mut sites) = (Vec::new(), vec![job.site]);
        job.compiled.extend((job.site.pc == 0).then_some(job.site.function));
        while let Some(site) = sites.pop() {
            let unit = backend
                .compile(world, &Request { site, strategy: job.strategy, profile: &job.profile })?;
            let new =
                unit.translated.needs.iter().filter(|&&function| job.compiled.insert(function));
            sites.extend(new.map(|&function| Site { function, pc: 0 }));
            units.push(unit);
        }
        Some(units)
    });
    Done { site: job.site, version: job.profile.version, units: units.unwrap_or_default() }
}
