//! One test for each program in `lang-tests/cases` and `examples`.

use lang_tests::{case, files_under, repository_root};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

fn main() -> ExitCode {
    let paths = ["lang-tests/cases", "examples"].map(|folder| files_under(folder, "toy"));
    let trials = paths.into_iter().flatten().map(|path| {
        let name = path.strip_prefix(repository_root()).unwrap().display().to_string();
        Trial::test(name, move || {
            case::check(&path);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
