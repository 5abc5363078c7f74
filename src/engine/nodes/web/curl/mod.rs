//! A node that reads curl's arguments, sends that request itself, and prints what curl would.

mod command;
mod flags;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use serde_json::json;

pub(crate) use flags::{Meaning, Reading};

use super::exchange::{Ending, Exchange, explained};
use super::{Missed, Page, failure};
use crate::engine::config::Choice;
use crate::engine::config::fields::{Extended, FieldKind, fields, key};
use crate::engine::nodes::{Behaviour, Declaration, NodeContext, NodeType, Purpose};
use crate::engine::state::Shared;
use crate::engine::template::python;
use crate::engine::{Error, ErrorKind, Result};
use command::Command;
use flags::Switches;

const FORMATS: &[&str] = &["stdout", "stdout+stderr", "full"];

/// curl's exit codes.
const UNSUPPORTED_PROTOCOL: u8 = 1;
const COULD_NOT_CONNECT: u8 = 7;
const HTTP_ERROR: u8 = 22;
const TIMED_OUT: u8 = 28;
const TOO_LARGE: u8 = 63;

pub const CURL_COMMAND: NodeType = NodeType::new::<CurlCommand>(
    "CurlCommand",
    "Makes the HTTP request that curl would make. The server must allow the page's origin.",
)
.called("Send a curl request", Purpose::Web);

type CurlCommand = Extended<Curl, Exchange>;

fields! {
    pub struct Curl {
        /// The URL and curl's flags, each flag and each value by itself. A variable's value is never read as a flag or a file.
        #[label = "Arguments"]
        command: Command = key("args").required(),
        /// `full` is JSON of `stdout`, `stderr` and `returncode`.
        #[label = "Output format"]
        format: Choice = key("outputFormat").kind(FieldKind::Choice(FORMATS)).or(r#""stdout""#).common(),
    }
}

/// How curl would have ended.
#[derive(Default)]
struct Exit {
    stdout: String,
    /// Its exit code, and why.
    failure: Option<(u8, Error)>,
}

impl Exit {
    fn failed(code: u8, error: Error) -> Self {
        let (stdout, failure) = (String::new(), Some((code, error)));
        Self { stdout, failure }
    }
}

impl Behaviour for CurlCommand {
    fn declare(&self, declaration: &mut Declaration) {
        declaration.contacts(&self.base.command.address());
        match self.base.command.only_reads() {
            true => declaration.reads(Shared::OUTSIDE_WORLD),
            false => declaration.writes(Shared::OUTSIDE_WORLD),
        }
    }

    fn run<'a>(&'a self, node: &'a dyn NodeContext) -> LocalBoxFuture<'a, Result<String>> {
        self.base.run(&self.own, node).boxed_local()
    }
}

impl Curl {
    async fn run(&self, exchange: &Exchange, node: &dyn NodeContext) -> Result<String> {
        let in_args = |error: Error| error.in_field("args");
        let own_time = self.command.time(node).map_err(in_args)?;
        let time = exchange.time()?;
        let time = own_time.map_or(time, |own| own.min(time));
        let mut request = self.command.request(node).map_err(in_args)?;
        request.follow_redirects &= exchange.may_follow_redirects();

        let url = request.url.clone();
        let exit = if is_http(&url) {
            match exchange.perform(node, request, time).await? {
                Ending::Known(output) => return Ok(output),
                Ending::Refused(error) => Exit::failed(COULD_NOT_CONNECT, error),
                Ending::Sent(Ok(page)) => self.answered(page, node, &url),
                Ending::Sent(Err(missed)) => {
                    Exit::failed(exit_code(&missed), explained(missed, node, &url))
                }
            }
        } else {
            let why = "only http and https can be sent.";
            Exit::failed(
                UNSUPPORTED_PROTOCOL,
                failure(node, &url, ErrorKind::Config, why),
            )
        };
        if let Some((_, error)) = &exit.failure {
            exchange.on_error.tolerate(node, error)?;
        }
        Ok(self.output(exit))
    }

    fn has(&self, switch: Switches) -> bool {
        self.command.switches.contains(switch)
    }

    fn answered(&self, page: Page, node: &dyn NodeContext, url: &str) -> Exit {
        let head = self.has(Switches::INCLUDE_HEAD).then(|| head(&page));
        let mut exit = Exit::default();
        exit.stdout.extend(head);
        match self.has(Switches::FAIL) && page.status >= 400 {
            true => {
                let trouble = format!(", for which -f gives exit code {HTTP_ERROR}");
                exit.failure = Some((HTTP_ERROR, page.refused(node, url, &trouble)));
            }
            false => exit.stdout.push_str(&page.body),
        }
        exit
    }

    fn output(&self, Exit { stdout, failure }: Exit) -> String {
        let (code, cause) = failure
            .as_ref()
            .map_or((0, ""), |(code, error)| (*code, error.cause()));
        let is_quiet = self.has(Switches::SILENT) && !self.has(Switches::SHOW_ERROR);
        let stderr = match code == 0 || is_quiet {
            true => String::new(),
            false => format!("curl: ({code}) {cause}\n"),
        };
        let printed = match self.format.0 {
            "full" => python::spaced_json(
                &json!({ "stdout": stdout, "stderr": stderr, "returncode": code }),
            ),
            "stdout+stderr" => stdout + &stderr,
            _ => stdout,
        };
        match printed.is_empty() {
            true => cause.to_owned(),
            false => printed,
        }
    }
}

fn is_http(url: &str) -> bool {
    let scheme = url.split(':').next().unwrap_or_default();
    ["http", "https"].contains(&scheme.to_ascii_lowercase().as_str())
}

fn exit_code(missed: &Missed) -> u8 {
    match missed {
        Missed::Denied(_) | Missed::Unreachable(_) => COULD_NOT_CONNECT,
        Missed::Late(_) => TIMED_OUT,
        Missed::TooLarge(_) => TOO_LARGE,
    }
}

/// A host tells neither the protocol's version nor the status's own words.
fn head(page: &Page) -> String {
    let lines = page
        .headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"));
    format!(
        "HTTP/1.1 {} \r\n{}\r\n",
        page.status,
        String::from_iter(lines)
    )
}
