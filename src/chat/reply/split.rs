//! Parts a streaming reply into its answer and the `<think>` blocks that open it.

const THINK_TAGS: [(&str, &str); 2] = [("<think>", "</think>"), ("<thinking>", "</thinking>")];

/// However the text is cut into pieces, the result is the same. A tag that comes after the answer
/// has begun is part of the answer.
#[derive(Clone, Debug, Default)]
pub struct Splitter {
    answer: String,
    reasoning: String,
    /// The speaker's label, which is dropped if the reply starts with it.
    cue: Option<String>,
    /// Text that may yet turn out to be a tag or the cue.
    held: String,
    state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Start,
    /// A block or the cue has been passed, so the white space after it goes too.
    Gap,
    Thinking {
        closing: &'static str,
    },
    Answering,
}

impl Splitter {
    pub fn new(cue: Option<String>) -> Self {
        Self {
            state: cue.as_ref().map_or(State::Start, |_| State::Gap),
            cue,
            ..Self::default()
        }
    }

    pub fn answer(&self) -> &str {
        &self.answer
    }

    pub fn reasoning(&self) -> &str {
        self.reasoning.trim()
    }

    pub fn push(&mut self, piece: &str) {
        self.held.push_str(piece);
        while self.advance() {}
    }

    /// Lets go of what was held back.
    pub fn finish(&mut self) {
        match self.state {
            State::Thinking { .. } => self.reasoning.push_str(&self.held),
            State::Gap => self.answer.push_str(self.held.trim_start()),
            State::Start | State::Answering => self.answer.push_str(&self.held),
        }
        self.held.clear();
    }

    /// Whether the state changed.
    fn advance(&mut self) -> bool {
        match self.state {
            State::Start | State::Gap => self.read_opening(),
            State::Thinking { closing } => self.read_thought(closing),
            State::Answering => {
                self.finish();
                false
            }
        }
    }

    fn read_opening(&mut self) -> bool {
        let text = self.held.trim_start();
        let tags = THINK_TAGS.map(|(opening, closing)| (opening, State::Thinking { closing }));
        let cue = self.cue.as_deref().map(|cue| (cue, State::Gap));
        let mut openings = tags.iter().copied().chain(cue);
        if let Some((opening, state)) = openings.clone().find(|(it, _)| starts_with(text, it)) {
            let passed = self.held.len() - text.len() + opening.len();
            self.held.drain(..passed);
            self.state = state;
            return true;
        }
        if !openings.any(|(opening, _)| starts_with(opening, text)) {
            self.finish();
            self.state = State::Answering;
        }
        false
    }

    fn read_thought(&mut self, closing: &str) -> bool {
        let mut tails = self
            .held
            .match_indices('<')
            .map(|(at, _)| (at, &self.held[at..]));
        let tag = tails.find(|(_, tail)| starts_with(tail, closing) || starts_with(closing, tail));
        let end = tag.map_or(self.held.len(), |(at, _)| at);
        self.reasoning.extend(self.held.drain(..end));
        let closed = starts_with(&self.held, closing);
        if closed {
            self.held.drain(..closing.len());
            self.state = State::Gap;
        }
        closed
    }
}

/// Without regard to the case of ASCII letters.
fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}
