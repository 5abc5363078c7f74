//! Compares what the chat shows with the requests that a run made, and says what was left out.
//! It reads only the requests, so it holds for any workflow and any cause.

use std::sync::Arc;

use super::matching::{Matcher, Presence};
use super::visible::Visible;
use crate::app::chat::image::is_in_body;
use crate::app::chat::message::SentHistory;
use crate::app::storage::Id;
use crate::app::wording::counted;
use crate::engine::event::{NodePath, SentRequest};
use crate::engine::llm::Prompt;
use crate::engine::log::RunLog;
use crate::engine::nodes::Abilities;

const MOST_FILES_NAMED: usize = 3;

const SYSTEM_PROMPT_IGNORED: &str = "This workflow ignores the chat's system prompt. \
    To use it, put the variable chat_system_prompt in a node's system prompt.";
const SYSTEM_PROMPT_CUT: &str = "This workflow sent only a part of the chat's system prompt.";
const QUESTION_IGNORED: &str = "This workflow did not send your message to the model. \
    To send it, leave a node's prompt blank or use a variable such as chat_user_prompt_last_one.";
const MESSAGE_CUT: &str = "This workflow cut a message short, and sent only a part of it.";
const IMAGES_IGNORED: &str = "This workflow sent your images to no model. \
    It needs a node with acceptImages, as Plain has, and an API type that takes images.";
const OVERFLOW: &str = "The request seems larger than the model's context, so the server may \
    have cut it. Send less, or raise Context size.";

/// A node, and the number of its call.
type CallId = (NodePath, usize);

pub(super) struct Audit {
    system_prompt: String,
    messages: Visible,
    /// Of each call's last attempt. They are made as requests come, since a log has only excerpts.
    readings: Vec<(CallId, Reading)>,
}

/// What one request holds of the chat.
struct Reading {
    system_prompt: Presence,
    /// How many of the newest messages it holds whole.
    whole: usize,
    /// Whether it holds a part of the message before those.
    cut: bool,
    images: Vec<Arc<str>>,
    overflows: bool,
}

impl Reading {
    fn reach(&self) -> usize {
        self.whole + usize::from(self.cut)
    }
}

impl Audit {
    pub fn new(system_prompt: &str) -> Self {
        Self {
            system_prompt: system_prompt.to_owned(),
            messages: Visible::default(),
            readings: Vec::new(),
        }
    }

    pub fn watch(&mut self, messages: Visible) {
        self.messages = messages;
    }

    pub fn add_request(&mut self, call: CallId, request: &SentRequest) {
        let reading = self.read(request);
        self.readings.retain(|(other, _)| *other != call);
        self.readings.push((call, reading));
    }

    /// `None` if all of it was sent.
    pub fn sent_history(&self, log: &RunLog, reply: Id) -> Option<SentHistory> {
        let reach = self.deciding(log)?.reach();
        let left_out = self.messages.ids.len().saturating_sub(reach);
        let start = self
            .messages
            .ids
            .get(left_out)
            .map_or(reply, |first| *first);
        (left_out > 0).then_some(SentHistory { start, left_out })
    }

    /// A sentence or two for each thing that was left out, other than old messages.
    pub fn notes(&self, log: &RunLog) -> Vec<String> {
        let mut notes = Vec::from_iter(self.system_prompt_note(log).map(str::to_owned));
        if let Some(reading) = self.deciding(log) {
            let ignores_question = reading.reach() == 0 && !self.messages.ids.is_empty();
            notes.extend(ignores_question.then(|| QUESTION_IGNORED.to_owned()));
            notes.extend(reading.cut.then(|| MESSAGE_CUT.to_owned()));
            notes.extend(reading.overflows.then(|| OVERFLOW.to_owned()));
            notes.extend(self.files_note(reading));
        }
        notes.extend(self.withheld_images_note());
        notes.extend(self.unsent_images_note(log));
        notes
    }

    fn read(&self, request: &SentRequest) -> Reading {
        let (text, images) = contents(&request.sent);
        let mut matcher = Matcher::new(self.messages_in(&text, request));
        let (mut whole, mut cut) = (0, false);
        for message in self.messages.texts.iter().rev() {
            let presence = matcher.find_previous(message);
            if presence != Presence::Whole {
                cut = presence == Presence::Part;
                break;
            }
            whole += 1;
        }
        // An API type that takes no images drops them all.
        let takes_images = (images.first()).is_some_and(|url| is_in_body(url, &request.body));
        Reading {
            system_prompt: Matcher::new(&text).find_previous(&self.system_prompt),
            whole,
            cut,
            images: if takes_images { images } else { Vec::new() },
            overflows: (request.context_size)
                .is_some_and(|context| request.sent.estimated_tokens() > context),
        }
    }

    /// The part of a request's `text` that can hold messages. Around a history that is sent as it
    /// is, the words of the two prompts are no messages, even where they quote one.
    fn messages_in<'a>(&self, text: &'a str, request: &SentRequest) -> &'a str {
        if !request.sends_history() {
            return text;
        }
        let parts = text.split_once(request.system_prompt.text.trim());
        let rest = parts.map_or(text, |(_, rest)| rest);
        let has_question = |history: &&str| {
            let question = self.messages.texts.last().map_or("", |text| text);
            Matcher::new(history).find_previous(question) == Presence::Whole
        };
        let appended = request.prompt_as_appended();
        let history = appended.and_then(|appended| Some(rest.rsplit_once(&appended)?.0));
        history.filter(has_question).unwrap_or(rest)
    }

    /// The request that the history is judged by: the writer's, if it holds any of the chat.
    /// Otherwise the reply is made from other nodes' outputs, and the fullest request counts.
    fn deciding(&self, log: &RunLog) -> Option<&Reading> {
        let writer = log.streamed().writer.as_ref();
        let own = self.readings.iter().find(|(call, _)| Some(call) == writer);
        let own = own.map(|(_, reading)| reading).filter(|it| it.reach() > 0);
        let fullest = || self.all().max_by_key(|it| (it.whole, it.cut));
        own.or_else(|| fullest().filter(|_| !has_skipped_nodes(log)))
    }

    fn all(&self) -> impl Iterator<Item = &Reading> {
        self.readings.iter().map(|(_, reading)| reading)
    }

    fn system_prompt_note(&self, log: &RunLog) -> Option<&'static str> {
        let best = self.all().map(|reading| reading.system_prompt).max();
        match best.unwrap_or_else(|| Matcher::new("").find_previous(&self.system_prompt)) {
            _ if has_skipped_nodes(log) => None,
            Presence::Whole => None,
            Presence::Part => Some(SYSTEM_PROMPT_CUT),
            Presence::Absent => Some(SYSTEM_PROMPT_IGNORED),
        }
    }

    fn files_note(&self, reading: &Reading) -> Option<String> {
        let Visible { ids, attached, .. } = &self.messages;
        let mut files = (attached.iter().rev())
            .filter(|message| message.at + reading.whole < ids.len())
            .flat_map(|message| &message.files)
            .map(String::as_str);
        let named: Vec<_> = files.by_ref().take(MOST_FILES_NAMED).collect();
        let subject = match (named.as_slice(), files.count()) {
            ([], _) => return None,
            ([name], _) => format!("The file {name} was"),
            (_, 0) => format!("The files {} were", named.join(", ")),
            (_, more) => format!("The files {} and {more} more were", named.join(", ")),
        };
        let extent = if reading.cut { " in full" } else { "" };
        Some(format!(
            "{subject} not sent{extent} to the model. Attach what matters again, or make room \
             with a larger Context size, a lower Reply limit or a workflow that sends more history."
        ))
    }

    fn withheld_images_note(&self) -> Option<String> {
        let withheld = self
            .messages
            .attached
            .iter()
            .filter(|it| it.images_withheld);
        let count = withheld.map(|message| message.image_count).sum();
        (count > 0).then(|| format!("{} left out, as you chose.", images_were(count)))
    }

    fn unsent_images_note(&self, log: &RunLog) -> Option<String> {
        // A node that describes images sends nothing for one that it has described before.
        let mut abilities = log
            .steps()
            .iter()
            .map(|it| Abilities::of(&it.node.node_type));
        let are_described = abilities.any(|it| it.contains(Abilities::DESCRIBES_IMAGES));
        let is_unknown = are_described || has_skipped_nodes(log);
        let is_sent = |url| is_unknown || self.all().any(|reading| reading.images.contains(url));
        let (mut lost, mut unsent) = (0, 0);
        let Visible { ids, attached, .. } = &self.messages;
        for message in attached.iter().filter(|it| !it.images_withheld) {
            lost += message.image_count.saturating_sub(message.images.len());
            unsent += message.images.iter().filter(|url| !is_sent(*url)).count();
        }
        let question = attached.last().filter(|it| it.at + 1 == ids.len());
        let asked_about = question.and_then(|it| it.images.last());
        match (unsent, lost) {
            (0, 0) => None,
            _ if asked_about.is_some_and(|url| !is_sent(url)) => Some(IMAGES_IGNORED.to_owned()),
            (_, 0) => Some(format!("{} not sent to the model.", images_were(unsent))),
            _ => Some(format!(
                "{} not sent to the model: this browser no longer has {lost}.",
                images_were(unsent + lost)
            )),
        }
    }
}

/// A node kept its output from an earlier run, whose requests are not known.
fn has_skipped_nodes(log: &RunLog) -> bool {
    log.steps().iter().any(|step| step.is_given)
}

fn images_were(count: usize) -> String {
    let verb = if count == 1 { "was" } else { "were" };
    format!("{} of this chat {verb}", counted(count, "image"))
}

/// The text and the images of a prompt.
fn contents(prompt: &Prompt) -> (String, Vec<Arc<str>>) {
    match prompt {
        Prompt::Chat { messages } => {
            let texts: Vec<_> = messages.iter().map(|it| &*it.content).collect();
            let images = messages.iter().flat_map(|it| &it.images);
            (texts.join("\n"), images.cloned().collect())
        }
        Prompt::Completion { text, images } => (text.clone(), images.clone()),
    }
}
