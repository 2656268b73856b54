//! The `toyc` command. This crate alone touches files, the terminal and signals.

mod call_text;
mod commands;
mod compile;
mod console;
mod debugger;
mod diagnostic;
mod engine;
mod exit;
mod figures;
mod lookup;
mod options;
mod prompt;
mod recording;
#[allow(unsafe_code)]
mod refusal;
mod repl;
mod replay;
mod source_file;
mod stats;
mod terminal;
mod text;
mod traceback;
mod views;
mod watchdog;

use clap::error::{ContextKind, ContextValue};
use clap::{ColorChoice, Parser};
use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

/// Runs textbook pseudocode, and shows what tail calls do to the stack
#[derive(Parser)]
#[command(name = "toyc", version, args_override_self = true, after_help = include_str!("help.txt"))]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// Use colour: auto, always or never
    #[arg(long, global = true, value_name = "WHEN", default_value_t, hide_possible_values = true)]
    #[arg(display_order = 100)]
    color: ColorChoice,
}

fn main() -> ExitCode {
    toyc_vm::tune_allocator();
    let cli = match env::args_os().len() {
        1 if io::stdin().is_terminal() => Cli::parse_from(["toyc", "repl"]),
        _ => Cli::try_parse().unwrap_or_else(|error| suggest_run(error).exit()),
    };
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    cli.command.execute().map_or_else(ExitCode::from, |()| ExitCode::SUCCESS)
}

/// `toyc add.toy` is the likeliest first attempt.
fn suggest_run(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(word)) = error.get(ContextKind::InvalidSubcommand)
        && word.contains(['.', '/'])
    {
        let tip = format!("to run a program, write 'toyc run {}'", text::clip(word, 60));
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
