//! Turns a run's log into the message that the chat shows and stores.

use super::audit::Audit;
use super::history::cue;
use super::seam::Seam;
use super::visible::Visible;
use crate::app::chat::message::SentHistory;
use crate::app::chat::{Header, Message, Source, Status, ToolUse};
use crate::app::storage::Id;
use crate::engine::conversation::Role;
use crate::engine::event::{Found, NodePath, RunEvent, RunEventKind, SentRequest};
use crate::engine::llm::{Finish, Prompt, Reply, Usage};
use crate::engine::log::{RunLog, Step};
use crate::engine::reasoning::Splitter;

const FILTERED: &str = "The server's content filter ended this reply.";

/// A reply while its run writes it.
pub(crate) struct ReplyProgress {
    id: Id,
    /// The reply as it was when the run began: empty, unless it is being continued.
    before: Message,
    cue: Option<String>,
    /// Whether the latest request asks in words for the reply to go on, and has no prefill.
    is_instructed: bool,
    /// The streamed text, split into reasoning and answer.
    written: Splitter,
    /// How many bytes of the streamed text `written` has got. None before the first piece.
    read: Option<usize>,
    model: String,
    audit: Audit,
    sent_history: Option<SentHistory>,
    status: Status,
    notes: Vec<String>,
    /// What the page has to say of the turn itself.
    turn_note: Option<String>,
    searches: Vec<Found>,
    tool_uses: Vec<(NodePath, ToolUse)>,
    /// For a run that is given the output of an earlier run's search.
    earlier_sources: Vec<Source>,
}

impl ReplyProgress {
    /// What the run writes is added to `reply`.
    pub fn new(header: &Header, mut reply: Message) -> Self {
        let (id, earlier_sources) = (reply.id, std::mem::take(&mut reply.sources));
        if reply.text.is_empty() {
            // An attempt that gave no text leaves nothing to continue.
            reply = Message::reply();
        }
        let mut progress = Self {
            id,
            cue: cue(&header.speakers, &Role::Assistant),
            is_instructed: false,
            written: Splitter::default(),
            read: None,
            model: reply.model.clone(),
            audit: Audit::new(&header.system_prompt),
            sent_history: reply.sent_history,
            status: Status::Streaming,
            notes: reply.notes.clone(),
            turn_note: None,
            searches: Vec::new(),
            tool_uses: Vec::new(),
            earlier_sources,
            before: reply,
        };
        progress.start_over();
        progress
    }

    /// The reply will say what of these messages its run leaves out.
    pub fn watch(&mut self, messages: Visible) {
        self.audit.watch(messages);
    }

    pub fn note_turn(&mut self, note: String) {
        self.turn_note = Some(note);
    }

    /// To be called after `log` has recorded `event`. Once the reply has ended, it does nothing.
    pub fn update(&mut self, log: &RunLog, event: &RunEvent) {
        if self.has_ended() {
            return;
        }
        if let RunEventKind::RequestBuilt { call, request } = &event.kind {
            self.audit.add_request((event.path.clone(), *call), request);
            self.note_request(request);
        }
        if let RunEventKind::Found(found) = &event.kind {
            self.searches.push(found.clone());
        }
        if let RunEventKind::ToolCalled(_) | RunEventKind::NodeFinished { .. } = event.kind {
            self.note_tool_use(log, &event.path);
        }
        match (log.reply(), log.failure()) {
            (Some(answer), _) => self.complete(log, answer),
            (_, Some(error)) => self.end(Status::Failed(error.clone())),
            _ => self.read_streamed(log),
        }
    }

    /// Ends the reply where it is, unless it has ended.
    pub fn end(&mut self, status: Status) {
        if !self.has_ended() {
            self.written.finish();
            self.status = status;
        }
    }

    pub fn has_ended(&self) -> bool {
        self.status != Status::Streaming
    }

    /// The titles of the nodes that the reply is waiting for.
    pub fn running(&self, log: &RunLog) -> Vec<String> {
        let steps = log.active_steps().filter(|_| !self.has_ended());
        steps.map(|step| step.node.title.clone()).collect()
    }

    /// The size of the reply so far.
    pub fn bytes(&self, log: &RunLog) -> usize {
        self.before.text.len() + log.streamed().text.len() + log.streamed().reasoning.len()
    }

    /// Brings the stored reply up to date.
    pub fn write_to(&self, log: &RunLog, reply: &mut Message) {
        (reply.text, reply.reasoning) = self.text_and_reasoning(log);
        reply.status = self.status.clone();
        reply.model.clone_from(&self.model);
        reply.notes.clone_from(&self.notes);
        reply.sent_history = self.sent_history;
        reply.usage = self.usage(log);
        let own_uses = self.tool_uses.iter().map(|(_, used)| used);
        reply.tool_uses = self
            .before
            .tool_uses
            .iter()
            .chain(own_uses)
            .cloned()
            .collect();
        (reply.sources, reply.awaits_model) = (self.sources(log), false);
        let (first, last) = log.streamed().span.unwrap_or_default();
        let earlier_ms = self.before.duration_ms.unwrap_or_default();
        reply.duration_ms = Some(earlier_ms.saturating_add(last.abs_diff(first)));
    }

    fn sources(&self, log: &RunLog) -> Vec<Source> {
        let mut earlier = self.earlier_sources.clone();
        if self.before.text.is_empty() {
            // Only the searches of given steps still count.
            let is_reused_call = |step: &Step| step.tool.as_ref().is_some_and(|it| it.reused);
            let has_given = log
                .steps()
                .iter()
                .any(|it| it.is_given || is_reused_call(it));
            let first = self.searches.iter().map(|it| it.first_number).min();
            earlier.retain(|it| has_given && first.is_none_or(|first| it.number < first));
        }
        Source::list_with(&earlier, &self.searches)
    }

    fn text_and_reasoning(&self, log: &RunLog) -> (String, String) {
        let Message {
            reasoning, model, ..
        } = &self.before;
        let seam = Seam {
            before: &self.before.text,
            may_be_reasoning: reasoning.is_empty() && *model == self.model,
            cue: self.cue.as_deref(),
            is_instructed: self.is_instructed,
            has_ended: self.has_ended(),
        };
        let (text, marked) = seam.answer_and_reasoning(&self.written);
        let whole = log.reply().map(|reply| &reply.reasoning);
        let separate = (whole.filter(|it| !it.is_empty())).unwrap_or(&log.streamed().reasoning);
        let mut parts = vec![reasoning.as_str(), separate.trim(), &marked];
        parts.retain(|part| !part.is_empty());
        (text, parts.join("\n\n"))
    }

    /// Known only if the server counted every part of the reply.
    fn usage(&self, log: &RunLog) -> Option<Usage> {
        let mut usage = log.reply()?.usage?;
        if !self.before.text.is_empty() {
            let earlier = self.before.usage?.completion_tokens;
            usage.completion_tokens = usage.completion_tokens.saturating_add(earlier);
        }
        Some(usage)
    }

    /// The calls within a workflow that is itself a tool are only in the steps.
    fn note_tool_use(&mut self, log: &RunLog, path: &NodePath) {
        let Some(step) = log.step(path).filter(|step| step.tool.is_some()) else {
            return;
        };
        match self
            .tool_uses
            .iter_mut()
            .find(|(known, _)| path.is_within(known))
        {
            Some((known, used)) if known == path => *used = ToolUse::of(step),
            Some(_) => {}
            None => self.tool_uses.push((path.clone(), ToolUse::of(step))),
        }
    }

    fn note_request(&mut self, request: &SentRequest) {
        self.is_instructed = matches!(&request.sent, Prompt::Chat { messages }
            if messages.last().is_some_and(|last| last.role != Role::Assistant));
        self.model.clone_from(&request.model);
    }

    fn read_streamed(&mut self, log: &RunLog) {
        let streamed = log.streamed();
        if streamed.writer.is_none() {
            return self.start_over();
        }
        if self.read.is_none() {
            // Noted at the first piece, so that a stopped or interrupted reply has them too.
            self.note_omissions(log);
        }
        let read = self.read.replace(streamed.text.len()).unwrap_or_default();
        if let Some(piece) = streamed.text.get(read..).filter(|it| !it.is_empty()) {
            self.written.push(piece);
        }
    }

    fn start_over(&mut self) {
        // With a cue the splitter drops leading white space, which a continuation needs.
        let cue = self.cue.clone().filter(|_| self.before.text.is_empty());
        (self.written, self.read) = (Splitter::new(cue), None);
    }

    fn note_omissions(&mut self, log: &RunLog) {
        self.notes = self
            .turn_note
            .iter()
            .cloned()
            .chain(self.audit.notes(log))
            .collect();
        self.sent_history = self.audit.sent_history(log, self.id);
    }

    fn complete(&mut self, log: &RunLog, answer: &Reply) {
        self.start_over();
        self.written.push(&answer.text);
        self.note_omissions(log);
        if answer.finish == Finish::ContentFilter {
            self.notes.push(FILTERED.to_owned());
        }
        self.end(match answer.finish {
            Finish::Length => Status::CutByLimit,
            _ => Status::Complete,
        });
    }
}
