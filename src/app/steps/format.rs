//! The stored form of a trace, so that the log's types can change while stored traces stay readable.
//!
//! `tests/formats/trace.v*.json` has a sample of each version.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::source::Source;
use super::{ChatOptions, Fix, Trace};
use crate::app::setup::WorkflowChoice;
use crate::app::storage::record::{Record, Upgrade, is_default};
use crate::engine::Error;
use crate::engine::event::{Fingerprint, NodeInfo, NodePath, Route, ToolRequest};
use crate::engine::llm::Reply;
use crate::engine::log::{
    CallEnd, LogParts, LoggedRequest, ModelCall, Shortened, Step, StepState, WebRequest,
};
use crate::engine::template::Filled;

impl Record for Trace {
    const VERSION: u32 = 2;
    const UPGRADES: &'static [Upgrade] = &[Upgrade::ADDITIONS];
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredTrace::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Trace {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredTrace::deserialize(deserializer).map(Self::from)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredTrace {
    workflow: WorkflowChoice,
    clock: i64,
    #[serde(default, skip_serializing_if = "is_default")]
    continued: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    fixes: Vec<Fix>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    sources: BTreeMap<String, Vec<Source>>,
    #[serde(default, skip_serializing_if = "is_default")]
    options: Option<ChatOptions>,
    steps: Vec<StoredStep>,
    #[serde(default, skip_serializing_if = "is_default")]
    warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    failure: Option<Error>,
    replier: Option<NodePath>,
    span: Option<(i64, i64)>,
}

impl From<&Trace> for StoredTrace {
    fn from(trace: &Trace) -> Self {
        Self {
            workflow: trace.workflow.clone(),
            clock: trace.clock,
            continued: trace.continued,
            fixes: trace.fixes.clone(),
            sources: trace.sources.clone(),
            options: trace.options.clone(),
            steps: trace.steps().iter().cloned().map(Into::into).collect(),
            warnings: trace.run_notes(),
            failure: trace.log.failure().cloned(),
            replier: trace.log.replier().cloned(),
            span: trace.log.span(),
        }
    }
}

impl From<StoredTrace> for Trace {
    fn from(stored: StoredTrace) -> Self {
        let log = LogParts {
            steps: stored.steps.into_iter().map(Into::into).collect(),
            run_warnings: stored.warnings,
            failure: stored.failure,
            replier: stored.replier,
            span: stored.span,
        };
        Self {
            workflow: stored.workflow,
            fixes: stored.fixes,
            log: log.into(),
            clock: stored.clock,
            continued: stored.continued,
            sources: stored.sources,
            options: stored.options,
            ..Self::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredStep {
    path: NodePath,
    node: NodeInfo,
    state: StepState,
    began: i64,
    ended: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    after_reply: bool,
    output: Arc<str>,
    #[serde(default, skip_serializing_if = "is_default")]
    warnings: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    calls: Vec<StoredCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fetch: Option<StoredWebRequest>,
    #[serde(default, skip_serializing_if = "is_default")]
    route: Option<Route>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tool: Option<StoredToolRequest>,
    #[serde(default, skip_serializing_if = "is_default")]
    printed: String,
    #[serde(default, skip_serializing_if = "is_default")]
    shortened: StoredShortened,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct StoredShortened {
    requests: bool,
    inputs: bool,
    results: bool,
}

impl From<Step> for StoredStep {
    fn from(step: Step) -> Self {
        Self {
            path: step.path,
            node: step.node,
            state: step.state,
            began: step.began,
            ended: step.ended,
            after_reply: step.after_reply,
            output: step.output,
            warnings: step.warnings,
            calls: step.calls.into_iter().map(Into::into).collect(),
            fetch: step.fetch.map(Into::into),
            route: step.route,
            tool: step.tool.map(Into::into),
            printed: step.printed,
            shortened: StoredShortened {
                requests: step.shortened.requests,
                inputs: step.shortened.inputs,
                results: step.shortened.results,
            },
        }
    }
}

impl From<StoredStep> for Step {
    fn from(stored: StoredStep) -> Self {
        Self {
            path: stored.path,
            node: stored.node,
            state: stored.state,
            after_reply: stored.after_reply,
            output: stored.output,
            warnings: stored.warnings,
            calls: stored.calls.into_iter().map(Into::into).collect(),
            fetch: stored.fetch.map(Into::into),
            route: stored.route,
            tool: stored.tool.map(Into::into),
            printed: stored.printed,
            began: stored.began,
            ended: stored.ended,
            is_given: false,
            shortened: Shortened {
                requests: stored.shortened.requests,
                inputs: stored.shortened.inputs,
                results: stored.shortened.results,
            },
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredCall {
    number: usize,
    request: StoredRequest,
    answer: Reply,
    end: Option<CallEnd>,
    #[serde(default, skip_serializing_if = "is_default")]
    cached_tokens: Option<u64>,
}

impl From<ModelCall> for StoredCall {
    fn from(call: ModelCall) -> Self {
        Self {
            number: call.number,
            request: Arc::unwrap_or_clone(call.request).into(),
            answer: call.answer,
            end: call.end,
            cached_tokens: call.cached_tokens,
        }
    }
}

impl From<StoredCall> for ModelCall {
    fn from(stored: StoredCall) -> Self {
        Self {
            request: Arc::new(stored.request.into()),
            answer: stored.answer,
            end: stored.end,
            number: stored.number,
            sent: None,
            cached_tokens: stored.cached_tokens,
            refused_parameter: None,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredRequest {
    endpoint: String,
    model: String,
    url: String,
    headers: Vec<(String, String)>,
    body: String,
    fingerprint: Fingerprint,
    #[serde(default, skip_serializing_if = "is_default")]
    system_prompt: Filled,
    #[serde(default, skip_serializing_if = "is_default")]
    prompt: Filled,
    #[serde(default, skip_serializing_if = "is_default")]
    history: Filled,
    estimated_tokens: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    is_cut: bool,
}

impl From<LoggedRequest> for StoredRequest {
    fn from(request: LoggedRequest) -> Self {
        Self {
            endpoint: request.endpoint,
            model: request.model,
            url: request.url,
            headers: request.headers,
            body: request.body,
            fingerprint: request.fingerprint,
            system_prompt: request.system_prompt,
            prompt: request.prompt,
            history: request.history,
            estimated_tokens: request.estimated_tokens,
            is_cut: request.is_cut,
        }
    }
}

impl From<StoredRequest> for LoggedRequest {
    fn from(stored: StoredRequest) -> Self {
        Self {
            endpoint: stored.endpoint,
            model: stored.model,
            url: stored.url,
            body: stored.body,
            system_prompt: stored.system_prompt,
            prompt: stored.prompt,
            headers: stored.headers,
            fingerprint: stored.fingerprint,
            history: stored.history,
            estimated_tokens: stored.estimated_tokens,
            is_cut: stored.is_cut,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredWebRequest {
    method: String,
    url: String,
    fingerprint: Fingerprint,
    reused: bool,
}

impl From<WebRequest> for StoredWebRequest {
    fn from(request: WebRequest) -> Self {
        Self {
            method: request.method,
            url: request.url,
            fingerprint: request.fingerprint,
            reused: request.reused,
        }
    }
}

impl From<StoredWebRequest> for WebRequest {
    fn from(stored: StoredWebRequest) -> Self {
        Self {
            method: stored.method,
            url: stored.url,
            fingerprint: stored.fingerprint,
            reused: stored.reused,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct StoredToolRequest {
    origin: String,
    fingerprint: Fingerprint,
    reused: bool,
}

impl From<ToolRequest> for StoredToolRequest {
    fn from(request: ToolRequest) -> Self {
        Self {
            origin: request.origin,
            fingerprint: request.fingerprint,
            reused: request.reused,
        }
    }
}

impl From<StoredToolRequest> for ToolRequest {
    fn from(stored: StoredToolRequest) -> Self {
        Self {
            origin: stored.origin,
            fingerprint: stored.fingerprint,
            reused: stored.reused,
        }
    }
}
