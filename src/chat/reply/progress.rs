//! Folds the events of a run into the reply that the chat shows and stores.

use super::history::cue;
use super::split::Splitter;
use crate::chat::{Header, Image, Message, Status};
use crate::engine::conversation::Role;
use crate::engine::llm::{Finish, Prompt, Reply, Usage};
use crate::engine::run::{Event, EventKind, NodePath, SentRequest};

const SYSTEM_PROMPT_IGNORED: &str = "This workflow ignores the chat's system prompt. \
    To use it, put the variable chat_system_prompt in a node's system prompt.";
const IMAGES_IGNORED: &str = "This workflow sent your images to no model. \
    It needs a node with acceptImages, as Plain has, and an API type that takes images.";
const FILTERED: &str = "The server's content filter ended this reply.";

pub struct Progress {
    /// The reply as it was when the run began: empty, unless it is being continued.
    before: Message,
    cue: Option<String>,
    written: Written,
    running: Vec<(NodePath, String)>,
    model: String,
    /// A line of the chat's system prompt, until some request is seen to hold it.
    unsent_line: Option<String>,
    /// An image of the question, likewise.
    unsent_image: Option<Image>,
    status: Status,
    notes: Vec<String>,
}

/// What the responder has written in this run.
#[derive(Default)]
struct Written {
    /// The node and its call.
    by: Option<(NodePath, usize)>,
    text: Splitter,
    reasoning: String,
    /// The times of the first and the last piece.
    span: Option<(i64, i64)>,
    usage: Option<Usage>,
}

impl Written {
    fn new(cue: Option<String>) -> Self {
        Self {
            text: Splitter::new(cue),
            ..Self::default()
        }
    }

    fn note_piece(&mut self, event: &Event, call: usize) {
        self.by.get_or_insert_with(|| (event.path.clone(), call));
        self.span.get_or_insert((event.at, event.at)).1 = event.at;
    }
}

impl Progress {
    /// What the run writes is added to `reply`.
    pub fn new(header: &Header, mut reply: Message) -> Self {
        if reply.text.is_empty() {
            // An attempt that gave no text leaves nothing to go on from.
            reply = Message::reply();
        }
        let cue = cue(&header.speakers, &Role::Assistant).filter(|_| reply.text.is_empty());
        // The engine takes the tag out, so a line with one is never sent as it is.
        let lines = header.system_prompt.lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.contains("[DiscussionId]"));
        Self {
            written: Written::new(cue.clone()),
            cue,
            running: Vec::new(),
            model: reply.model.clone(),
            unsent_line: lines.max_by_key(|line| line.len()).map(str::to_owned),
            unsent_image: None,
            status: Status::Streaming,
            notes: Vec::new(),
            before: reply,
        }
    }

    /// The reply gets a notice unless some model is sent this image.
    pub fn watch_image(&mut self, image: Option<Image>) {
        self.unsent_image = image;
    }

    /// Once the reply has ended, events no longer change it.
    pub fn apply(&mut self, event: &Event) {
        if self.has_ended() {
            return;
        }
        if let EventKind::NodeFinished { given: true, .. } = event.kind {
            // The request that held the system prompt may be one that is not made again.
            self.unsent_line = None;
        }
        match &event.kind {
            EventKind::NodeStarted(node) => {
                self.running.push((event.path.clone(), node.title.clone()));
                // It sends nothing if it has described the image before.
                self.unsent_image
                    .take_if(|_| node.node_type == "ImageProcessor");
            }
            EventKind::NodeFinished { .. } | EventKind::NodeFailed { .. } => {
                self.running.retain(|(at, _)| !at.is_within(&event.path));
            }
            EventKind::RequestBuilt { call, request } => {
                if self.written.by == Some((event.path.clone(), *call)) {
                    self.written = Written::new(self.cue.clone());
                }
                self.model.clone_from(&request.model);
                self.unsent_line.take_if(|line| holds(request, line));
                self.unsent_image
                    .take_if(|image| image.is_in(&request.body));
            }
            EventKind::Text { call, text, reply } if *reply => {
                self.written.note_piece(event, *call);
                self.written.text.push(text);
            }
            EventKind::Reasoning { call, text, reply } if *reply => {
                self.written.note_piece(event, *call);
                self.written.reasoning.push_str(text);
            }
            EventKind::Replied { answer } => self.complete(answer),
            EventKind::Failed { error } => self.end(Status::Failed(error.clone())),
            _ => {}
        }
    }

    /// Ends the reply where it is, unless it has ended.
    pub fn stop(&mut self) {
        if !self.has_ended() {
            self.end(Status::Stopped);
        }
    }

    pub fn has_ended(&self) -> bool {
        self.status != Status::Streaming
    }

    /// The titles of the nodes at work, without those that only wait for a nested workflow.
    pub fn running(&self) -> Vec<String> {
        let waits = |node: &NodePath| {
            let mut others = self.running.iter().filter(|(other, _)| other != node);
            others.any(|(other, _)| other.is_within(node))
        };
        let at_work = self.running.iter().filter(|(node, _)| !waits(node));
        at_work.map(|(_, title)| title.clone()).collect()
    }

    fn text(&self) -> String {
        [&self.before.text, self.written.text.answer()].concat()
    }

    fn reasoning(&self) -> String {
        let Written {
            text, reasoning, ..
        } = &self.written;
        let parts = [&self.before.reasoning, reasoning.trim(), text.reasoning()];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        parts.join("\n\n")
    }

    /// Brings the stored reply up to date.
    pub fn write_to(&self, reply: &mut Message) {
        reply.text = self.text();
        reply.reasoning = self.reasoning();
        reply.status = self.status.clone();
        reply.model.clone_from(&self.model);
        reply.notes.clone_from(&self.notes);
        reply.usage = self.usage();
        let (first, last) = self.written.span.unwrap_or_default();
        let earlier_ms = self.before.duration_ms.unwrap_or_default();
        reply.duration_ms = Some(earlier_ms.saturating_add(last.abs_diff(first)));
    }

    /// Known only if the server counted every part of the reply.
    fn usage(&self) -> Option<Usage> {
        let mut usage = self.written.usage?;
        if !self.before.text.is_empty() {
            let earlier = self.before.usage?.completion_tokens;
            usage.completion_tokens = usage.completion_tokens.saturating_add(earlier);
        }
        Some(usage)
    }

    fn complete(&mut self, answer: &Reply) {
        self.written.text = Splitter::new(self.cue.clone());
        self.written.text.push(&answer.text);
        if !answer.reasoning.is_empty() {
            self.written.reasoning.clone_from(&answer.reasoning);
        }
        self.written.usage = answer.usage;
        if self.unsent_line.is_some() {
            self.notes.push(SYSTEM_PROMPT_IGNORED.to_owned());
        }
        if self.unsent_image.is_some() {
            self.notes.push(IMAGES_IGNORED.to_owned());
        }
        if answer.finish == Finish::ContentFilter {
            self.notes.push(FILTERED.to_owned());
        }
        self.end(match answer.finish {
            Finish::Length => Status::CutByLimit,
            _ => Status::Complete,
        });
    }

    fn end(&mut self, status: Status) {
        self.written.text.finish();
        self.running.clear();
        self.status = status;
    }
}

fn holds(request: &SentRequest, line: &str) -> bool {
    match &request.sent {
        Prompt::Chat { messages } => messages.iter().any(|it| it.content.contains(line)),
        Prompt::Completion { text, .. } => text.contains(line),
    }
}
