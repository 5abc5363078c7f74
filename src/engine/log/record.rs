//! Folds events into a log. An event costs a binary search and an append, whatever came before.

use std::sync::Arc;

use super::shorten::{Allowances, Shortened};
use super::{
    CallEnd, LoggedRequest, ModelCall, Pause, RunLog, Step, StepState, StreamedReply, WebRequest,
    position,
};
use crate::engine::event::{NodeInfo, Route, RunEvent, RunEventKind};
use crate::engine::llm::{Finish, Reply};

const CUT_OFF: &str = "The token limit cut this output off. Raise maxResponseSizeInTokens.";

impl RunLog {
    /// Adds the run's next event.
    pub fn record(&mut self, event: &RunEvent) {
        self.record_masked(event, event);
    }

    /// The reply is taken from `event`, and all else from `masked`: its copy with secrets hidden.
    pub(crate) fn record_masked(&mut self, event: &RunEvent, masked: &RunEvent) {
        self.advance(event.at);
        self.record_reply(event);
        self.record_steps(masked);
    }

    /// Says that no more events will come, which cancels the steps that are still running.
    pub fn end(&mut self) {
        let (_, latest) = self.span.unwrap_or_default();
        self.steps.iter_mut().for_each(|step| step.cancel(latest));
        self.inherited = Vec::new();
    }

    /// Lets time pass for the steps that are running.
    pub(crate) fn advance(&mut self, now: i64) {
        let (_, latest) = self.span.get_or_insert((now, now));
        *latest = now.max(*latest);
    }

    fn record_reply(&mut self, event: &RunEvent) {
        let streamed = &mut self.streamed;
        match &event.kind {
            RunEventKind::RequestBuilt { call, .. }
                if streamed.writer == Some((event.path.clone(), *call)) =>
            {
                *streamed = StreamedReply::default();
            }
            RunEventKind::Text { call, text, reply } if *reply => {
                streamed.note_piece(event, *call);
                streamed.text.push_str(text);
            }
            RunEventKind::Reasoning { call, text, reply } if *reply => {
                streamed.note_piece(event, *call);
                streamed.reasoning.push_str(text);
            }
            RunEventKind::Replied { answer } => {
                self.replier = Some(event.path.clone());
                self.reply = Some(answer.clone());
            }
            _ => {}
        }
    }

    fn record_steps(&mut self, event: &RunEvent) {
        if let RunEventKind::Retrying(retry) = &event.kind
            && !retry.pause.is_zero()
        {
            let length = i64::try_from(retry.pause.as_millis()).unwrap_or_default();
            self.pause = Some(Pause {
                ends_at: event.at.saturating_add(length),
                // The lines after the first are advice, which a failure will give in full.
                cause: retry.cause.lines().next().unwrap_or_default().to_owned(),
            });
        }
        match (&event.kind, position(&self.steps, &event.path)) {
            (RunEventKind::NodeStarted(node), Err(at)) => {
                let step = Step::begin(event, node, self.replier.is_some(), &mut self.allowances);
                self.steps.insert(at, step);
            }
            (RunEventKind::Failed { error }, _) => self.failure = Some(error.clone()),
            (RunEventKind::Warning { message }, Err(_)) => {
                self.run_warnings.push(message.clone());
                self.warning_count += 1;
            }
            (_, Ok(at)) => self.record_in_step(at, event),
            _ => {}
        }
    }

    fn record_in_step(&mut self, at: usize, event: &RunEvent) {
        let Some([step, following @ ..]) = self.steps.get_mut(at..) else {
            return;
        };
        self.warning_count -= step.warnings.len();
        step.record(event, &mut self.allowances);
        if let RunEventKind::NodeFinished { given: true, .. } = event.kind {
            let earlier = position(&self.inherited, &step.path).ok();
            step.inherit(earlier.and_then(|at| self.inherited.get(at)));
        }
        self.warning_count += step.warnings.len();
        if step.error().is_some() {
            self.first_failed.get_or_insert_with(|| step.path.clone());
        }
        if step.ended.is_some() {
            let inner = following.iter_mut();
            let inner = inner.take_while(|other| other.path.is_within(&step.path));
            inner.for_each(|other| other.cancel(event.at));
        }
    }
}

impl StreamedReply {
    fn note_piece(&mut self, event: &RunEvent, call: usize) {
        self.writer
            .get_or_insert_with(|| (event.path.clone(), call));
        self.span.get_or_insert((event.at, event.at)).1 = event.at;
    }
}

impl Step {
    fn begin(
        event: &RunEvent,
        node: &NodeInfo,
        after_reply: bool,
        allowances: &mut Allowances,
    ) -> Self {
        let (mut shortener, _) = allowances.shorteners();
        let inputs = node.inputs.iter().map(|it| shortener.shared(it)).collect();
        Self {
            path: event.path.clone(),
            node: NodeInfo {
                inputs,
                ..node.clone()
            },
            state: StepState::Running,
            after_reply,
            output: Arc::default(),
            warnings: Vec::new(),
            calls: Vec::new(),
            fetch: None,
            route: None,
            tool: None,
            printed: String::new(),
            began: event.at,
            ended: None,
            is_given: false,
            shortened: Shortened {
                inputs: shortener.has_cut,
                ..Shortened::default()
            },
        }
    }

    fn record(&mut self, event: &RunEvent, allowances: &mut Allowances) {
        let keeps_all = !allowances.is_limited;
        let (mut requests, mut results) = allowances.shorteners();
        match &event.kind {
            RunEventKind::RequestBuilt { call, request } => {
                if let Some(failed) = self.open_call(*call) {
                    failed.end = Some(CallEnd::Replaced);
                }
                self.calls.push(ModelCall {
                    request: Arc::new(LoggedRequest::new(request, requests.limited())),
                    answer: Reply::default(),
                    end: None,
                    number: *call,
                    sent: keeps_all.then(|| request.clone()),
                    cached_tokens: None,
                    refused_parameter: None,
                });
            }
            RunEventKind::Text { call, text, .. } => {
                if let Some(call) = self.open_call(*call) {
                    call.answer.text.push_str(text);
                }
            }
            RunEventKind::Reasoning { call, text, .. } => {
                if let Some(call) = self.open_call(*call) {
                    call.answer.reasoning.push_str(text);
                }
            }
            RunEventKind::ParameterRefused { call, parameter } => {
                if let Some(call) = self.open_call(*call) {
                    call.refused_parameter = Some(parameter.clone());
                }
            }
            RunEventKind::CallFinished {
                call,
                answer,
                reused,
                cached_tokens,
            } => {
                if let Some(call) = self.open_call(*call) {
                    (call.answer, call.cached_tokens) = (results.reply(answer), *cached_tokens);
                    call.end = Some(match reused {
                        true => CallEnd::Reused,
                        false => CallEnd::Answered,
                    });
                }
                // A reply shows that it was cut off. Nothing else would tell of a hidden output.
                let replies = self.node.responder && !self.node.silent;
                if answer.finish == Finish::Length && !replies {
                    self.warn(CUT_OFF.to_owned());
                }
            }
            RunEventKind::Requested {
                method,
                url,
                fingerprint,
                reused,
            } => {
                self.fetch = Some(WebRequest {
                    method: method.clone(),
                    url: url.clone(),
                    fingerprint: fingerprint.clone(),
                    reused: *reused,
                });
            }
            RunEventKind::ToolCalled(request) => self.tool = Some(request.clone()),
            RunEventKind::Printed { text } => self.printed = requests.text(text),
            RunEventKind::Routed(route) => {
                let key = requests.text(&route.key);
                self.route = Some(Route {
                    key,
                    ..route.clone()
                });
            }
            RunEventKind::Retrying(retry) => self.warn(retry.to_string()),
            RunEventKind::Warning { message } => self.warn(message.clone()),
            RunEventKind::NodeFinished { output, given } => {
                // A given output stays whole: the user may have typed it, and no run restores it.
                self.output = match given {
                    true => output.clone(),
                    false => results.shared(output),
                };
                self.is_given = *given;
                let state = match self.reused_all_answers() {
                    true => StepState::Reused,
                    false => StepState::Done,
                };
                self.finish(state, event.at);
            }
            RunEventKind::NodeFailed { error } => {
                self.finish(StepState::Failed(error.clone()), event.at);
            }
            RunEventKind::NodeStarted(_)
            | RunEventKind::FileSaved(_)
            | RunEventKind::Found(_)
            | RunEventKind::Replied { .. }
            | RunEventKind::Failed { .. } => {}
        }
        self.shortened.requests |= requests.has_cut;
        self.shortened.results |= results.has_cut;
    }

    fn open_call(&mut self, number: usize) -> Option<&mut ModelCall> {
        let call = self.calls.iter_mut().rfind(|call| call.number == number)?;
        call.end.is_none().then_some(call)
    }

    fn warn(&mut self, message: String) {
        if self.warnings.last() != Some(&message) {
            self.warnings.push(message);
        }
    }

    /// False if it made no request.
    fn reused_all_answers(&self) -> bool {
        let calls = self
            .calls
            .iter()
            .map(|call| call.end == Some(CallEnd::Reused));
        let fetch = self.fetch.as_ref().map(|fetch| fetch.reused);
        let reused = calls
            .chain(fetch)
            .chain(self.tool.as_ref().map(|it| it.reused));
        reused.reduce(|all, one| all && one).unwrap_or_default()
    }

    /// For a step whose output was given: copies the calls that the earlier run made for it.
    fn inherit(&mut self, earlier: Option<&Self>) {
        let is_same = |it: &Self| it.output == self.output && it.state == StepState::Reused;
        self.state = if earlier.is_some_and(is_same) {
            StepState::Reused
        } else {
            StepState::Changed
        };
        let Some(earlier) = earlier else {
            return;
        };
        self.calls.clone_from(&earlier.calls);
        self.fetch.clone_from(&earlier.fetch);
        self.shortened.requests = earlier.shortened.requests;
        if self.state == StepState::Reused {
            self.warnings.clone_from(&earlier.warnings);
            self.printed.clone_from(&earlier.printed);
            self.route = self.route.take().or_else(|| earlier.route.clone());
        }
    }

    fn finish(&mut self, state: StepState, at: i64) {
        (self.state, self.ended) = (state, Some(at));
    }

    fn cancel(&mut self, at: i64) {
        if self.state == StepState::Running {
            self.finish(StepState::Cancelled, at);
        }
    }
}
