//! The one path from a node to a model: draft, build the request, send it, fail over.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use super::NodeRun;
use super::context::ReplyState;
use crate::engine::Result;
use crate::engine::event::{Fingerprint, Retry, RunEventKind, SentRequest};
use crate::engine::llm::{Failover, Options, Piece, Reply, Request, public_url};
use crate::engine::nodes::context::{Call, EffectContext, NodeContext, WorkflowContext};

impl NodeRun {
    pub(super) async fn call_model(&self, call: Call<'_>) -> Result<Reply> {
        let number = self.calls.replace(self.calls.get() + 1);
        let text_seen = Cell::new(false);
        // The user has seen what the model said before it called tools, so the reply goes on from there.
        let earlier = match &*self.run().reply.borrow() {
            ReplyState::Streamed(earlier) if call.is_reply => Some(earlier.clone()),
            _ => None,
        };
        let follows_text = earlier.as_ref().is_some_and(|it| !it.text.is_empty());
        let mut on_piece = |mut piece| {
            if let Piece::Text(text) = &mut piece
                && !text_seen.replace(true)
                && follows_text
                && !text.is_empty()
            {
                text.insert_str(0, Reply::BETWEEN_ROUNDS);
            }
            self.emit_piece(number, piece, call.is_reply);
        };

        let mut failover = Failover::new(self.profile(), call.endpoint, call.options.preset)?;
        let (answer, reused, cached_tokens) = loop {
            self.run().texts.room_to_send().await;
            let (mut request, shown) = match self.build(&call, &failover) {
                Ok(built) => built,
                Err(error) => return Err(failover.give_up(error)),
            };
            let _sending = self.run().texts.sending(request.body.len());
            let announce = || {
                let (call, request) = (number, shown.clone());
                self.emit(RunEventKind::RequestBuilt { call, request });
            };
            announce();
            for warning in &request.warnings {
                self.warn(warning.clone());
            }
            if let Some((answer, reused)) = self.known_answer(&request) {
                let reasoning = Some(answer.reasoning.clone()).filter(|text| !text.is_empty());
                reasoning
                    .into_iter()
                    .map(Piece::Reasoning)
                    .for_each(&mut on_piece);
                on_piece(Piece::Text(answer.text.clone()));
                break (answer, reused, None);
            }
            let (client, announce_retry) = (&self.run().runtime.client, self.retry_announcer());
            let on_retry = |cause: &str, pause| {
                announce_retry(cause, pause);
                announce();
            };
            let retry = !failover.has_backup();
            let send = async |request: &Request| {
                client
                    .call_watched(request, retry, &mut on_piece, &on_retry)
                    .await
            };
            let (priorities, priority) = (&self.run().runtime.priorities, self.run().priority());
            let sent = priorities.run(self.host(), &mut request, priority, send, &announce);
            let failure = match sent.await {
                Ok(answer) => break (answer.reply, false, answer.cached_tokens),
                Err(failure) => failure,
            };
            if let Some(parameter) = failure.refused_parameter {
                let call = number;
                self.emit(RunEventKind::ParameterRefused { call, parameter });
            }
            if call.is_reply && text_seen.get() && !self.run().whole {
                return Err(failover.give_up(failure.error));
            }
            let warning = format!("A backup takes over, since {}", failure.error.cause());
            failover.advance(failure.error)?;
            self.warn(warning);
        };

        if call.is_reply {
            let whole = earlier.map_or_else(|| answer.clone(), |it| it.followed_by(&answer));
            self.run().reply.replace(ReplyState::Streamed(whole));
        } else if self.drafts_reply() {
            self.run()
                .reply
                .replace(ReplyState::Drafted(answer.clone()));
        }
        self.emit(RunEventKind::CallFinished {
            call: number,
            answer: answer.clone(),
            reused,
            cached_tokens,
        });
        Ok(answer)
    }

    /// Emits an event for each retry of one request, given its cause and the pause before it.
    pub(super) fn retry_announcer(&self) -> impl Fn(&str, Duration) {
        let attempt = Cell::new(1);
        move |cause: &str, pause| {
            self.emit(RunEventKind::Retrying(Retry {
                attempt: attempt.replace(attempt.get() + 1),
                pause,
                cause: cause.to_owned(),
            }));
        }
    }

    /// The request, and its form without keys.
    fn build(&self, call: &Call, failover: &Failover) -> Result<(Request, Arc<SentRequest>)> {
        let backend = failover.backend();
        let options = Options {
            preset: failover.preset(),
            ..call.options
        };
        let (texts, before) = (&self.run().texts, self.run().texts.filled());
        let mut draft = (call.draft)(backend, &options)?;
        // History that goes in place of a prompt has passed through no template.
        texts.count(draft.text_bytes().saturating_sub(texts.filled() - before))?;
        let client = &self.run().runtime.client;
        client.restore_signatures(backend, &mut draft.sent);
        let (profile, stable) = (self.profile(), draft.stable_messages);
        let request =
            Request::build_cacheable(profile, backend, draft.sent, &options, stable, draft.schema)?;
        let sent = SentRequest {
            endpoint: backend.name.clone(),
            model: request.model.clone(),
            url: public_url(&request.url),
            headers: client.public_headers(&request),
            body: request.body.clone(),
            system_prompt: draft.system_prompt,
            prompt: draft.prompt,
            sent: request.prompt.clone(),
            context_size: backend.endpoint.context_size,
            max_tokens: options.max_tokens.try_into().unwrap_or_default(),
        };
        Ok((request, Arc::new(sent)))
    }

    /// The answer to a request that is not to be sent, and whether it is a recorded one.
    fn known_answer(&self, request: &Request) -> Option<(Reply, bool)> {
        if let Some(text) = self.run().runtime.answers.get(&self.path) {
            return Some((Reply::of_text(text), false));
        }
        let fingerprint = || Fingerprint::of(&[&public_url(&request.url), &request.body]);
        match self.recorded(&fingerprint) {
            Some(answer) => Some((answer.clone(), true)),
            None => self
                .is_dry()
                .then(|| (Reply::of_text(&self.stand_in()), false)),
        }
    }

    fn emit_piece(&self, call: usize, piece: Piece, reply: bool) {
        self.emit(match piece {
            Piece::Text(text) => RunEventKind::Text { call, text, reply },
            Piece::Reasoning(text) => RunEventKind::Reasoning { call, text, reply },
        });
    }
}
