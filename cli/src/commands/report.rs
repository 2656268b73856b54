//! `toyc report`.

use super::{compare, trace};
use crate::exit::{Exit, Result};
use crate::options::{RunOptions, with_default_timeout};
use crate::views::report;
use crate::views::sweep::Sizes;
use crate::{terminal, text};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(mut_arg("timeout", with_default_timeout))]
pub struct Report {
    #[command(flatten)]
    options: RunOptions,
    /// The page to write, or - for standard output
    #[arg(short, long, value_name = "PAGE.html")]
    output: PathBuf,
    /// Plot depth against size: n=10..10000 or n=10,50
    #[arg(long, value_name = "NAME=SIZES")]
    sweep: Option<Sizes>,
}

impl Report {
    pub fn execute(self) -> Result {
        let is_stdout = self.output == Path::new("-");
        if !is_stdout {
            self.check_destination()?;
        }
        let modes = trace::two_sides(&self.options)?;
        let subject = compare::subject(&self.options, self.sweep.as_ref())?;
        let page = report::page(&subject, modes, self.sweep.as_ref(), is_stdout)?;
        if is_stdout {
            return terminal::show(|out| out.write_all(page.as_bytes()));
        }
        save(&self.output, &page)
            .map_err(|it| self.cannot_write(Exit::Failed, &text::cause(&it)))?;
        terminal::note(&format!("wrote {}", text::safe(&self.output.display().to_string())));
        Ok(())
    }

    /// Refuses before the run what would otherwise be found out after it.
    fn check_destination(&self) -> Result {
        let program = match self.options.program.file.as_deref() {
            Some(path) if path != Path::new("-") => fs::canonicalize(path).ok(),
            _ => None,
        };
        let inputs = [program, fs::canonicalize("/dev/stdin").ok()];
        let page = fs::canonicalize(&self.output).ok().filter(|page| page.is_file());
        let fault = if page.is_some() && inputs.contains(&page) {
            "it is the input, and would be overwritten"
        } else if self.output.is_dir() {
            "it is a directory"
        } else if !folder_of(&self.output).is_dir() {
            "its directory does not exist"
        } else {
            return Ok(());
        };
        Err(self.cannot_write(Exit::Usage, fault))
    }

    fn cannot_write(&self, exit: Exit, cause: &str) -> Exit {
        exit.report(format!("cannot write {}: {cause}", self.output.display()), "")
    }
}

/// Replaces the file in one step, so that a failure leaves it as it was.
fn save(path: &Path, page: &str) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|it| !it.is_file()) {
        // A pipe or a device is written to, not replaced.
        return fs::write(path, page);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut draft =
        tempfile::Builder::new().make_in(folder_of(&path), |it| File::create_new(it))?;
    draft.as_file_mut().write_all(page.as_bytes())?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
