//! Sends requests, retries temporary failures, and streams the replies.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

use xxhash_rust::xxh64::xxh64;

use super::calls::CallPart;
use super::destination::{Destination, KEY_PLACEHOLDER};
use super::fault::Fault;
use super::local::{self, LocalModel};
use super::partial::PartialReply;
use super::pauses::Pauses;
use super::reader::Body;
use super::relay::Relay;
use super::signatures::Signatures;
use super::slots::{Slot, Slots};
use super::timer::Watch;
use super::{Backend, Finish, Piece, Prompt, Reply, Request, address, structured};
use crate::engine::host::HttpRequest;
use crate::engine::services::{Embedder, Permission, PermissionDenied, PermissionRequest};
use crate::engine::{Error, Host, Result};

/// How often a model is asked for a forced tool call.
const FORCED_TRIES: usize = 2;

/// Is told why a request will be retried, and after what pause.
pub(super) type OnRetry<'a> = &'a dyn Fn(&str, Duration);

/// A reply, and what [`Reply`] has no member for.
pub(crate) struct Answer {
    pub reply: Reply,
    /// How many of the prompt's tokens the server had in its cache, if it says.
    pub cached_tokens: Option<u64>,
}

/// Why a call has no answer.
pub(crate) struct CallFailure {
    pub error: Error,
    /// The request's parameter that the server objects to, if it names one.
    pub refused_parameter: Option<String>,
}

/// Clones share their caps on concurrent calls, and the signatures that they have seen.
#[derive(Clone)]
pub struct Client {
    host: Rc<dyn Host>,
    slots: Rc<Slots>,
    signatures: Rc<Signatures>,
    permission: Option<Rc<dyn Permission>>,
    /// Both by [`address::server_of`] the endpoints that they serve.
    local_models: HashMap<String, Rc<dyn LocalModel>>,
    pub(super) embedders: HashMap<String, Rc<dyn Embedder>>,
}

impl Client {
    pub fn new(host: Rc<dyn Host>) -> Self {
        Self {
            host,
            slots: Rc::default(),
            signatures: Rc::default(),
            permission: None,
            local_models: HashMap::new(),
            embedders: HashMap::new(),
        }
    }

    pub(crate) fn set_permission(&mut self, permission: Rc<dyn Permission>) {
        self.permission = Some(permission);
    }

    pub(crate) fn add_local_model(&mut self, origin: &str, model: Rc<dyn LocalModel>) {
        self.local_models.insert(address::server_of(origin), model);
    }

    pub(crate) fn add_embedder(&mut self, origin: &str, embedder: Rc<dyn Embedder>) {
        self.embedders.insert(address::server_of(origin), embedder);
    }

    pub(crate) async fn ask(&self, request: PermissionRequest<'_>) -> Result<(), PermissionDenied> {
        match &self.permission {
            Some(permission) => permission.ask(request).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn ask_to_contact(&self, url: &str) -> Result<(), PermissionDenied> {
        self.ask(PermissionRequest::Contact { url }).await
    }

    /// Gives at most one piece of text for each network read. Dropping the future cancels the call.
    ///
    /// With `retry`, a call that got no connection or a temporary error is retried.
    pub async fn call(
        &self,
        request: &Request,
        retry: bool,
        on_piece: &mut dyn FnMut(Piece),
    ) -> Result<Reply> {
        let answer = self.call_watched(request, retry, on_piece, &|_, _| {});
        Ok(answer.await.map_err(|failure| failure.error)?.reply)
    }

    /// Gives the tool calls in `prompt` the signatures that they came with.
    pub(crate) fn restore_signatures(&self, backend: &Backend, prompt: &mut Prompt) {
        let server = address::server_of(&backend.endpoint.url);
        self.signatures
            .restore(&server, backend.accepted.signer(), prompt);
    }

    /// The headers as the host will send them, with a placeholder where a key would be.
    pub(crate) fn public_headers(&self, request: &Request) -> Vec<(String, String)> {
        let mut shown = HttpRequest {
            headers: request.public_headers(),
            ..HttpRequest::get(&request.url)
        };
        self.host.show_added_key(&mut shown, KEY_PLACEHOLDER);
        shown.headers
    }

    pub(crate) async fn call_watched(
        &self,
        request: &Request,
        retry: bool,
        on_piece: &mut dyn FnMut(Piece),
        on_retry: OnRetry<'_>,
    ) -> Result<Answer, CallFailure> {
        let _slot = self.slot(request.destination()).await;
        let mut tries = 0;
        loop {
            tries += 1;
            let mut relay = Relay::new(request, on_piece);
            let partial = self
                .partial(request, retry.then_some(on_retry), &mut relay)
                .await;
            let mut partial = partial.map_err(|fault| CallFailure {
                refused_parameter: fault.refused_parameter(&request.body),
                error: explain(fault, request),
            })?;
            let cached_tokens = partial.cached_tokens;
            let calls = partial.take_calls(request.backend.accepted.signer());
            let forced = request.forced_tools.as_ref().filter(|_| calls.is_empty());
            let spelled = forced.and_then(|tools| structured::spelled_call(&partial.text, tools));
            let reply = match spelled {
                Some(call) => with_calls(relay.finish_without_text(partial), vec![call], request),
                None if forced.is_some() && tries < FORCED_TRIES => {
                    let cause = "the model called none of the tools, though it had to.";
                    on_retry(cause, Duration::ZERO);
                    continue;
                }
                None => with_calls(relay.finish(partial), calls, request),
            };
            let server = address::server_of(&request.url);
            self.signatures.remember(&server, &reply.tool_calls);
            return Ok(Answer {
                reply,
                cached_tokens,
            });
        }
    }

    async fn partial(
        &self,
        request: &Request,
        retry: Option<OnRetry<'_>>,
        relay: &mut Relay<'_>,
    ) -> Result<PartialReply, Fault> {
        let to = request.destination();
        let on_read = &mut |partial: &PartialReply| relay.catch_up(partial);
        if let Some(model) = self.local_models.get(&address::server_of(to.url)) {
            self.ask_to_contact(to.url).await.map_err(Fault::Denied)?;
            let watch = Watch::new(&*self.host, to.allowed_silence());
            return local::read_reply(&**model, request, watch, on_read).await;
        }
        let body = self.post(to, &request.body, retry).await?;
        body.reply(request, on_read).await
    }

    pub(super) async fn slot(&self, to: Destination<'_>) -> Slot {
        self.slots
            .take(address::server_of(to.url), to.concurrency())
            .await
    }

    /// The body of the first answer with a good status. Without `retry` there is one attempt.
    pub(super) async fn post(
        &self,
        to: Destination<'_>,
        json: &str,
        retry: Option<OnRetry<'_>>,
    ) -> Result<Body<'_>, Fault> {
        let mut pauses = Pauses::new(&*self.host, json);
        loop {
            self.ask_to_contact(to.url).await.map_err(Fault::Denied)?;
            let (fault, asked_pause) = match self.post_once(to, json).await {
                Ok(body) => return Ok(body),
                Err(failure) => failure,
            };
            let Some((on_retry, pause)) = retry.zip(pauses.after(&fault, asked_pause)) else {
                return Err(fault);
            };
            on_retry(fault.into_error(to).cause(), pause);
            self.host.sleep(pause).await;
        }
    }

    /// A fault comes with the pause that the server asks for.
    async fn post_once(
        &self,
        to: Destination<'_>,
        json: &str,
    ) -> Result<Body<'_>, (Fault, Option<Duration>)> {
        let mut watch = Watch::new(&*self.host, to.allowed_silence());
        let response = match watch.wait_for(self.host.send(to.post(json))).await {
            Some(Ok(response)) => response,
            Some(Err(why)) => return Err((Fault::Unreachable(why), None)),
            None => return Err((Fault::Silent, None)),
        };
        let status = response.status;
        let seconds = response
            .header("retry-after")
            .and_then(|text| text.parse().ok());
        let mut body = Body::new(response, watch);
        if (200..300).contains(&status) {
            return Ok(body);
        }
        let body = body.start().await;
        Err((
            Fault::Refused { status, body },
            seconds.map(Duration::from_secs),
        ))
    }
}

fn explain(fault: Fault, request: &Request) -> Error {
    let bad_request = matches!(fault, Fault::Refused { status: 400, .. });
    let error = fault.into_error(request.destination());
    if !(bad_request && request.ends_in_two_assistant_messages()) {
        return error;
    }
    error.reworded(|cause| {
        format!(
            "{cause} The request ends in two assistant messages, which some servers refuse: set \
             mergeConsecutiveAssistantMessages on the node."
        )
    })
}

fn with_calls(mut reply: Reply, calls: Vec<CallPart>, request: &Request) -> Reply {
    let mut ids = HashSet::new();
    for (index, mut call) in calls.into_iter().enumerate() {
        if request.lowercase_tool_names {
            call.name = call.name.to_lowercase();
        }
        if call.id.is_empty() || !ids.insert(call.id.clone()) {
            // Each turn of a conversation has another body, so its ids are new.
            call.id = format!("call_{:016x}", xxh64(request.body.as_bytes(), index as u64));
        }
        reply.tool_calls.push(call.into_call());
    }
    // A call that the limit has cut short must not look whole.
    if !reply.tool_calls.is_empty() && reply.finish != Finish::Length {
        reply.finish = Finish::ToolCalls;
    }
    reply
}
