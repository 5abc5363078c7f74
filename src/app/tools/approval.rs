//! A model's call of an MCP tool waits for the user, unless they have allowed that very tool for good.

use std::collections::BTreeMap;

use futures::FutureExt;
use futures::channel::oneshot;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::app::storage::record::Record;
use crate::engine::services::{DENIED_BY_USER, PermissionDenied, PermissionRequest};

/// By a server's address and a tool's name, the digest of the tool as it was when it was allowed.
///
/// It is no part of the setup or of a backup, so that no file can grant one.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Approvals(pub BTreeMap<String, BTreeMap<String, String>>);

impl Record for Approvals {
    const VERSION: u32 = 1;
}

impl Approvals {
    pub fn digest(&self, url: &str, tool: &str) -> Option<&str> {
        Some(self.0.get(url)?.get(tool)?)
    }

    /// Without a digest, the tool asks again.
    pub fn set(&mut self, url: &str, tool: &str, digest: Option<&str>) {
        let tools = self.0.entry(url.to_owned()).or_default();
        match digest {
            Some(digest) => tools.insert(tool.to_owned(), digest.to_owned()),
            None => tools.remove(tool),
        };
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct ToolQuestion {
    /// Tells equal calls apart.
    pub number: u64,
    pub server: String,
    pub url: String,
    pub tool: String,
    pub description: String,
    /// As indented JSON.
    pub arguments: String,
    /// It was allowed for good, and its description or schema has changed since.
    pub has_changed: bool,
    pub digest: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Answer {
    Once,
    Always,
    Deny,
}

/// Oldest first.
#[derive(Default)]
pub(crate) struct ApprovalQueue {
    waiting: Vec<(ToolQuestion, oneshot::Sender<bool>)>,
    asked: u64,
}

impl ApprovalQueue {
    /// None if `request` needs no approval, or has it.
    pub fn ask(
        &mut self,
        request: PermissionRequest,
        approvals: &Approvals,
    ) -> Option<impl Future<Output = Result<(), PermissionDenied>> + use<>> {
        let PermissionRequest::CallTool {
            server,
            url,
            tool,
            description,
            digest,
            arguments,
        } = request
        else {
            return None;
        };
        let allowed = approvals.digest(url, tool);
        if allowed == Some(digest) {
            return None;
        }
        self.asked += 1;
        let question = ToolQuestion {
            number: self.asked,
            server: server.to_owned(),
            url: url.to_owned(),
            tool: tool.to_owned(),
            description: description.to_owned(),
            arguments: format!("{:#}", Value::from(arguments.clone())),
            has_changed: allowed.is_some(),
            digest: digest.to_owned(),
        };
        let (sender, answer) = oneshot::channel();
        self.waiting.push((question, sender));
        let denied = PermissionDenied(DENIED_BY_USER.to_owned());
        Some(answer.map(|answer| (answer == Ok(true)).then_some(()).ok_or(denied)))
    }

    /// The one to show, without those whose runs have been stopped.
    pub fn next(&self) -> Option<&ToolQuestion> {
        let open = self.waiting.iter().find(|(_, run)| !run.is_canceled());
        open.map(|(question, _)| question)
    }

    /// [`Answer::Always`] also settles the other calls of that tool.
    pub fn answer(&mut self, asked: &ToolQuestion, answer: Answer) {
        let is_same_tool = |it: &ToolQuestion| {
            (&it.url, &it.tool, &it.digest) == (&asked.url, &asked.tool, &asked.digest)
        };
        let is_settled = |(it, run): &mut (ToolQuestion, oneshot::Sender<bool>)| {
            it.number == asked.number
                || (answer == Answer::Always && is_same_tool(it))
                || run.is_canceled()
        };
        for (_, run) in self.waiting.extract_if(.., is_settled) {
            _ = run.send(answer != Answer::Deny);
        }
    }
}
