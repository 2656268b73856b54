//! Finding the function that a user names, and suggesting one to call.

use crate::exit::Exit;
use crate::{terminal, text};
use toyc_bytecode::{FuncId, FunctionKind, Program};

/// What to say about a name that is no function's.
pub struct Unknown {
    pub message: String,
    pub hint: String,
}

impl Unknown {
    pub fn new(wanted: &str, defined: impl Iterator<Item = impl AsRef<str>>) -> Unknown {
        const ROOM: usize = 300;
        let names: Vec<String> = defined.take(ROOM).map(|name| name.as_ref().to_owned()).collect();
        let list = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        Unknown {
            message: format!("there is no function `{}`", text::clip(wanted, 40)),
            hint: format!("The program defines {}.", text::clip(&list, ROOM)),
        }
    }

    pub fn report(self) -> Exit {
        Exit::Usage.report(self.message, &self.hint)
    }
}

/// At least one. Functions inside different functions can share a name.
pub fn functions_named(program: &Program, wanted: &str) -> Result<Vec<FuncId>, Unknown> {
    let functions = || program.functions.iter().filter(|(_, it)| it.kind != FunctionKind::TopLevel);
    let found: Vec<FuncId> =
        functions().filter(|(_, it)| it.name == wanted).map(|it| it.0).collect();
    if found.is_empty() {
        return Err(Unknown::new(wanted, functions().map(|(_, it)| &it.name)));
    }
    Ok(found)
}

/// For a file that only defines functions, and so shows nothing when it runs.
pub fn suggest_a_call(program: &Program) {
    let Some(function) = program.functions.values().find(|it| it.kind == FunctionKind::Static)
    else {
        return;
    };
    let parameters = function.variables.iter().take(function.required.into());
    let parameters: Vec<&str> = parameters.map(|variable| variable.name.as_str()).collect();
    let call = text::clip(&format!("{}({})", function.name, parameters.join(", ")), 40);
    terminal::note(&format!(
        "this file only defines functions, so nothing ran.\n      \
         To call one, add -e '{call}'{}.",
        if parameters.is_empty() { "" } else { " with values filled in" }
    ));
}
