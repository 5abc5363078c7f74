//! `tabloom run`.

use futures::StreamExt;

use super::arguments::RunOptions;
use super::process::{Process, Status};
use super::setup::Setup;
use crate::app::steps::duration;
use crate::engine::conversation::{Message, Role};
use crate::engine::event::RunEventKind;
use crate::engine::log::{RunLog, Step};
use crate::engine::run::Turn;
use crate::engine::{Error, Result};

/// Only the reply goes to standard output.
pub(super) async fn run(options: RunOptions, process: &Process) -> Result<Status> {
    let setup = Setup::load(&options.setup, process).await?;
    let message = match options.message {
        Some(message) => message,
        None if process.is_terminal(0) => String::new(),
        None => process.read_input().await?.trim_end().to_owned(),
    };
    if message.trim().is_empty() {
        return Err(Error::config(
            "there is no message. Give one as an argument, or on standard input.",
        ));
    }
    let engine = setup.engine_for(
        std::slice::from_ref(&setup.target),
        setup.only_model()?,
        None,
    )?;
    let mut run = engine.start(Turn {
        target: setup.target,
        messages: vec![Message::new(Role::User, message)],
        ..Turn::default()
    });

    let (mut log, mut is_in_line) = (RunLog::default(), false);
    while let Some(event) = run.next().await {
        log.record(&event);
        match &event.kind {
            RunEventKind::Text {
                text, reply: true, ..
            } if !text.is_empty() => {
                is_in_line = !text.ends_with('\n');
                process.print(&if process.is_terminal(1) {
                    process.printable(text)
                } else {
                    text.clone()
                });
            }
            RunEventKind::Replied { .. } | RunEventKind::Failed { .. } if is_in_line => {
                process.print("\n")
            }
            RunEventKind::Warning { message } => process.say(&format!("warning: {message}")),
            RunEventKind::Retrying(retry) => process.say(&format!("warning: {retry}")),
            RunEventKind::NodeFailed { error } if log.reply().is_some() => {
                process.say(&format!("warning: after the reply, {error}"));
            }
            RunEventKind::NodeFinished { .. } if options.steps => {
                let newline = if is_in_line && log.reply().is_none() {
                    "\n"
                } else {
                    ""
                };
                log.step(&event.path)
                    .inspect(|step| process.say(&format!("{newline}{}", described(&log, step))));
            }
            _ => {}
        }
    }
    log.failure().cloned().map_or(Ok(Status::Passed), Err)
}

/// The reply is not repeated.
fn described(log: &RunLog, step: &Step) -> String {
    let tokens = step
        .tokens()
        .map(|tokens| format!(", {tokens}"))
        .unwrap_or_default();
    let heading = format!(
        "[{}] {} ({}{tokens})",
        step.path,
        step.node.title,
        duration(log.time_of(step))
    );
    let output = Some(&*step.output).filter(|_| !step.node.responder || step.node.silent);
    let printed = Some(&*step.printed).filter(|it| !it.is_empty());
    let texts = [step.tool_arguments(), printed, output]
        .into_iter()
        .flatten();
    let indented = texts.map(|text| textwrap::indent(text.trim_end(), "    "));
    Vec::from_iter([heading].into_iter().chain(indented)).join("\n")
}
