//! A benchmark program: `NAME.toy` and the twins that lie beside it.

use crate::Runtime;
use lang_tests::{files_under, repository_root};
use std::fs;
use std::path::PathBuf;

pub struct Program {
    pub name: String,
    /// From `# tags:`. They choose the subsets that get a mean of their own.
    pub tags: Vec<String>,
    /// From `# without:`. These runtimes have a twin in their language but cannot run it.
    without: Vec<String>,
    /// From `# size:`. A smaller number in place of this one makes a shorter run.
    pub size: Option<u32>,
    pub text: String,
    path: PathBuf,
}

impl Program {
    pub fn all() -> Vec<Program> {
        files_under("lang-tests/bench/programs", "toy").into_iter().map(Program::read).collect()
    }

    /// Does nothing, so its time is a runtime's start-up.
    pub fn empty() -> Program {
        Program::read(repository_root().join("lang-tests/bench/start-up/empty.toy"))
    }

    fn read(path: PathBuf) -> Program {
        let text = fs::read_to_string(&path).expect("the program is readable");
        let words = |prefix: &str| -> Vec<String> {
            let lines = text.lines().filter_map(|line| line.strip_prefix(prefix));
            lines.flat_map(str::split_whitespace).map(str::to_owned).collect()
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let size = words("# size:").first().map(|size| size.parse().expect("a size is a number"));
        Program { name, tags: words("# tags:"), without: words("# without:"), size, text, path }
    }

    pub fn matches(&self, filter: &str) -> bool {
        self.name.contains(filter) || self.has_tag(filter)
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|its| its == tag)
    }

    pub fn source_for(&self, runtime: Runtime) -> Option<PathBuf> {
        if self.without.contains(&runtime.to_string()) {
            return None;
        }
        let twins = runtime.extensions().iter().map(|end| self.path.with_extension(end));
        twins.into_iter().find(|twin| twin.exists())
    }
}
