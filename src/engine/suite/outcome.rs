//! What came of running one row once. It is all that grading needs, so that no check needs a new call.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::event::{Fingerprint, NodePath};
use crate::engine::llm::Reply;
use crate::engine::log::{CallEnd, RunLog};
use crate::engine::run::RecordedCall;
use crate::engine::{Error, ErrorKind};

/// The page stores it as it is. See `tests/formats/suite-results.v1.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Outcome {
    pub output: Arc<str>,
    /// Why there is no output.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The row or its judge met a server that refuses every call, or is down.
    pub met_outage: bool,
    /// Whether the token limit ended the output.
    pub is_cut_off: bool,
    pub warnings: Vec<String>,
    pub millis: u64,
    /// Sent and received, in all of the row's calls.
    pub tokens: u64,
    pub tokens_are_estimated: bool,
    pub(super) steps: Vec<StepOutput>,
    pub(super) calls: Vec<Call>,
    pub(super) opinions: Vec<Opinion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct StepOutput {
    pub path: NodePath,
    pub title: String,
    pub output: Arc<str>,
}

/// An answered request, which a later run can reuse.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Call {
    path: NodePath,
    fingerprint: Fingerprint,
    answer: Reply,
}

/// A model's answer to a check's question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Opinion {
    /// Of the question and the text.
    pub key: Fingerprint,
    /// The model and its server.
    pub by: String,
    /// The error says why there is none.
    pub answer: Result<Assessment, String>,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Assessment {
    pub passes: bool,
    pub score: f64,
    pub reason: String,
}

impl Outcome {
    /// False if there are none.
    pub fn has_requests_of(&self, other: &Self) -> bool {
        let is_same = |(own, other): (&Call, &Call)| own.fingerprint == other.fingerprint;
        !self.calls.is_empty()
            && self.calls.len() == other.calls.len()
            && self.calls.iter().zip(&other.calls).all(is_same)
    }

    /// The reply, or the output of the last step of this number, path or title.
    pub(super) fn text_of(&self, step: Option<&str>) -> Result<&str, String> {
        let Some(name) = step else {
            return Ok(&self.output);
        };
        let (path, title) = (name.parse::<NodePath>().ok(), name.to_lowercase());
        let numbered = self
            .steps
            .iter()
            .find(|step| Some(&step.path) == path.as_ref());
        let titled = || {
            self.steps
                .iter()
                .rfind(|it| it.title.to_lowercase() == title)
        };
        let found = numbered.or_else(titled).map(|step| &*step.output);
        found.ok_or_else(|| {
            let names = self
                .steps
                .iter()
                .map(|it| format!("{} \"{}\"", it.path, it.title));
            match Vec::from_iter(names).join(", ").as_str() {
                "" => format!("No step ran in this row, so \"{name}\" cannot be checked."),
                names => format!("No step \"{name}\" ran in this row. These did: {names}."),
            }
        })
    }

    pub(super) fn opinion(&self, key: &Fingerprint) -> Option<&Opinion> {
        self.opinions.iter().find(|opinion| opinion.key == *key)
    }
}

impl Call {
    pub fn all_in(log: &RunLog) -> Vec<Self> {
        let mut calls = Vec::new();
        for step in log.steps() {
            let is_answered = |end| matches!(end, Some(CallEnd::Answered | CallEnd::Reused));
            let answered = step.calls.iter().filter(|call| is_answered(call.end));
            calls.extend(answered.map(|call| Self {
                path: step.path.clone(),
                fingerprint: call.request.fingerprint.clone(),
                answer: call.answer.clone(),
            }));
        }
        calls
    }

    pub fn recorded(&self) -> RecordedCall {
        let Self {
            path,
            fingerprint,
            answer,
        } = self.clone();
        RecordedCall {
            path,
            fingerprint,
            answer,
        }
    }
}

/// Whether the run sent a request to a model.
pub(super) fn has_sent(log: &RunLog) -> bool {
    let mut calls = log.steps().iter().flat_map(|step| &step.calls);
    calls.any(|call| call.end != Some(CallEnd::Reused))
}

/// Whether a model's server that fails in this way will fail the next row too.
pub(super) fn is_outage(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::Connection { .. }
            | ErrorKind::Server { status: Some(401..=404 | 429 | 502..=504) }
    )
}

/// The same for a run. A web node's failure does not count, since its address may be the row's.
pub(super) fn met_outage(log: &RunLog) -> bool {
    let mut calling = log.steps().iter().filter(|step| !step.calls.is_empty());
    log.failure().is_some() && calling.any(|step| step.error().is_some_and(is_outage))
}
