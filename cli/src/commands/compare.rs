//! `toyc compare`.

use crate::exit::{Exit, Result};
use crate::options::{RunOptions, with_default_timeout};
use crate::recording::Subject;
use crate::views::sweep::Sizes;
use crate::views::{self, Format, compare, sweep};

#[derive(clap::Args)]
#[command(mut_arg("timeout", with_default_timeout))]
pub struct Compare {
    #[command(flatten)]
    options: RunOptions,
    /// Run -e at several sizes: n=10..10000 or n=10,50,200
    #[arg(long, value_name = "NAME=SIZES")]
    sweep: Option<Sizes>,
    /// text or json [default: text]
    #[arg(long, default_value = "text", hide_default_value = true, hide_possible_values = true)]
    format: Format,
}

impl Compare {
    pub fn execute(self) -> Result {
        let subject = subject(&self.options, self.sweep.as_ref())?;
        let modes = views::sides(&self.options.tco.modes);
        match &self.sweep {
            Some(sizes) => sweep::show(&subject, &modes, sizes, self.format),
            None => compare::show(&subject, &modes, self.format),
        }
    }
}

/// The program, with the name that a sweep binds.
pub fn subject(options: &RunOptions, sweep: Option<&Sizes>) -> Result<Subject> {
    let Some(Sizes { name, .. }) = sweep else { return Subject::from_options(options, &[]) };
    let hint = format!("Add one that uses `{name}`, as in -e 'f({name})'.");
    if options.program.expression()?.is_none() {
        return Err(Exit::Usage.report("--sweep needs an expression", &hint));
    }
    let subject = Subject::from_options(options, &[name])?;
    let compilation = &subject.compilation;
    let scope = &compilation.resolution.scopes[compilation.definition_of(subject.target)];
    // Otherwise every size would give the same run, and any program would look constant.
    if !scope.variables.iter().any(|&it| compilation.resolution.variables[it].is_read) {
        let hint = format!("Pass it to the function, as in -e 'f({name})'.");
        return Err(Exit::Usage.report(format!("the expression does not use `{name}`"), &hint));
    }
    Ok(subject)
}
