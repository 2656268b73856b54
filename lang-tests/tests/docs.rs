//! Runs the examples in the README and the manual, one test a page.
//!
//! A `toy` block is checked like a case, and `toy NAME.toy` also saves it for the page's later
//! commands. In a `console` block each `$` line that uses `toyc` is run by the shell and must
//! print what follows it, where a line of `...` stands for any number of lines.

use lang_tests::{binary, case, files_under, mask_unstable, repository_root};
use libtest_mimic::{Arguments, Trial};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, iter};

fn main() -> ExitCode {
    let pages = iter::once(repository_root().join("README.md")).chain(files_under("docs", "md"));
    let trials = pages.map(|path| {
        let name = path.strip_prefix(repository_root()).unwrap().display().to_string();
        Trial::test(name, move || {
            check_page(&fs::read_to_string(path)?);
            Ok(())
        })
        .with_ignored_flag(!cfg!(unix))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check_page(page: &str) {
    // A stand-in for the repository's root, so that a command may write files.
    let root = tempfile::tempdir().unwrap();
    #[cfg(unix)]
    for folder in ["examples", "lang-tests"] {
        std::os::unix::fs::symlink(repository_root().join(folder), root.path().join(folder))
            .unwrap();
    }
    let mut lines = (1..).zip(page.lines());
    while let Some((number, line)) = lines.next() {
        let Some(info) = line.strip_prefix("```") else { continue };
        let block: Vec<&str> =
            lines.by_ref().map(|(_, line)| line).take_while(|line| *line != "```").collect();
        let mut info = info.split_whitespace();
        match info.next() {
            Some("toy") => {
                let unnamed = format!("line-{number}.toy");
                let path = root.path().join(info.next().unwrap_or(&unnamed));
                fs::write(&path, block.join("\n") + "\n").unwrap();
                case::check(&path);
            }
            Some("console") => {
                for exchange in block.chunk_by(|_, next| !next.starts_with("$ ")) {
                    let command = exchange[0].strip_prefix("$ ").expect("a block starts with `$ `");
                    if command.starts_with("toyc") || command.contains("| toyc") {
                        check_command(command, &exchange[1..].join("\n"), root.path());
                    }
                }
            }
            _ => {}
        }
    }
}

fn check_command(command: &str, shown: &str, root: &Path) {
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = iter::once(binary().parent().unwrap().to_owned()).chain(env::split_paths(&path));
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1; {command}")])
        .env("PATH", env::join_paths(folders).unwrap())
        .env_remove("CLICOLOR_FORCE")
        .current_dir(root)
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        matches(&stable_lines(shown), &stable_lines(&printed)),
        "$ {command}\n--- the page shows\n{shown}\n--- but it prints\n{printed}"
    );
}

fn stable_lines(text: &str) -> Vec<String> {
    mask_unstable(text.trim_end()).lines().map(|line| line.trim_end().to_owned()).collect()
}

fn matches(shown: &[String], printed: &[String]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [gap, rest @ ..] if gap.trim() == "..." => {
            (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]))
        }
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}
