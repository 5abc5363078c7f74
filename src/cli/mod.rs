//! The command `tabloom` of the npm package. `www/package/cli.js` gives it Node's files and sockets.

mod arguments;
mod baseline;
mod documents;
mod endpoints;
mod guard;
mod pack;
mod process;
mod report;
mod run;
mod serve;
mod setup;
mod setup_files;
mod test;
mod tool_policy;

use clap::Parser;
use wasm_bindgen::prelude::*;

use crate::app::wording::counted;
use crate::engine::{Result, Severity};
use arguments::{Arguments, Command, SetupOptions};
use process::{Process, Status};
use setup::Setup;

/// Runs the command, and gives its exit status.
#[wasm_bindgen]
pub async fn main(arguments: Vec<String>, process: Process) -> u8 {
    let ended = match Arguments::try_parse_from(["tabloom".to_owned()].into_iter().chain(arguments))
    {
        Ok(Arguments { command }) => Box::pin(execute(command, &process)).await,
        Err(usage) if usage.use_stderr() => {
            process.print_error(&usage.to_string());
            Ok(Status::CouldNotRun)
        }
        Err(help) => {
            process.print(&help.to_string());
            Ok(Status::Passed)
        }
    };
    let status = ended.unwrap_or_else(|error| {
        process.say(&format!("error: {error}"));
        Status::CouldNotRun
    });
    status as u8
}

async fn execute(command: Command, process: &Process) -> Result<Status> {
    match command {
        Command::Test(options) => test::test(options, process).await,
        Command::Run(options) => run::run(options, process).await,
        Command::Check(options) => check(options, process).await,
        Command::Pack(options) => pack::pack(options, process).await,
        Command::Serve(options) => serve::serve(options, process).await,
    }
}

async fn check(options: SetupOptions, process: &Process) -> Result<Status> {
    let (setup, mut problems) = Setup::load_leniently(&options, process).await?;
    problems.extend(setup.problems()?);
    problems.extend(test::sheet_problems(&setup).await);
    problems.sort_by_key(|problem| problem.severity);
    for problem in &problems {
        let severity = if problem.severity == Severity::Error {
            "error"
        } else {
            "warning"
        };
        process.print(&format!(
            "{severity}: {}\n",
            process.printable(&problem.error.to_string())
        ));
    }
    let errors = problems
        .iter()
        .filter(|it| it.severity == Severity::Error)
        .count();
    process.print(&match problems.len() - errors {
        0 if errors == 0 => "No problems.\n".to_owned(),
        warnings => format!(
            "{}, {}.\n",
            counted(errors, "error"),
            counted(warnings, "warning")
        ),
    });
    Ok(if errors == 0 {
        Status::Passed
    } else {
        Status::Failed
    })
}
