//! A step in the words of the steps pane.

use crate::engine::event::Route;
use crate::engine::log::{CallEnd, ModelCall, Shortened, Step, StepState};
use crate::engine::nodes::{Abilities, ListId};
use crate::engine::template::Filled;
use crate::engine::text::clipped;

/// The texts of a step that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    SystemPrompt,
    Prompt,
    History,
    Reasoning,
    Raw,
    /// The cleaned answer to one call.
    Answer,
    Output,
}

impl StepState {
    /// Its name, such as `Running`.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Running => "Running",
            Self::Done => "Done",
            Self::Reused => "Reused",
            Self::Changed => "Changed",
            Self::Failed(_) => "Failed",
            Self::Cancelled => "Cancelled",
        }
    }
}

impl Step {
    /// The text of `part` for one of its calls, unless there is nothing to show.
    pub fn part(&self, part: Part, call: usize) -> Option<Filled> {
        if part == Part::Output {
            return self.has_output().then(|| Filled::from(&*self.output));
        }
        let ModelCall {
            request, answer, ..
        } = self.calls.get(call)?;
        let text = match part {
            Part::SystemPrompt => request.system_prompt.clone(),
            Part::Prompt => request.prompt.clone(),
            Part::History => request.history.clone(),
            Part::Reasoning => Filled::from(&*answer.reasoning),
            Part::Raw if answer.raw != answer.text => Filled::from(&*answer.raw),
            Part::Answer if answer.text != *self.output => Filled::from(&*answer.text),
            _ => return None,
        };
        (text != Filled::default()).then_some(text)
    }

    /// Routing and a model's call of a tool are steps, but in no workflow's file.
    pub(crate) fn is_node(&self) -> bool {
        self.path.number() != Some(0) && self.tool.is_none()
    }

    /// A line for each call, which says how it ended.
    pub(crate) fn call_labels(&self) -> Vec<String> {
        let label = |(at, call): (usize, &ModelCall)| {
            let endpoint = &call.request.endpoint;
            let mut later = self.calls.iter().skip(at + 1);
            let next = later.find(|it| it.number == call.number);
            let end = match call.end {
                None => "no whole answer",
                Some(CallEnd::Answered) => "answered",
                Some(CallEnd::Reused) => "reused",
                // A call that fails leaves a warning.
                Some(_) if self.after_reply && self.warnings.is_empty() => {
                    "gave way to the next turn, and was sent again"
                }
                Some(_) if next.is_some_and(|it| it.request.endpoint == *endpoint) => {
                    "failed, and was tried again"
                }
                Some(CallEnd::Replaced) => "failed, and a backup took over",
            };
            format!("Call {} to {endpoint}: {end}", at + 1)
        };
        self.calls.iter().enumerate().map(label).collect()
    }

    /// Says so if some of its texts are excerpts.
    pub(crate) fn excerpt_note(&self) -> Option<String> {
        let again = match self.shortened.results {
            true => " If you run on from a later step, this one runs again.",
            false => "",
        };
        let note = "Only an excerpt of this step's longest texts is kept: their start and their \
                    end. The run itself used them whole.";
        (self.shortened != Shortened::default()).then(|| [note, again].concat())
    }

    /// The name of the workflow or the branch that it chose.
    pub(crate) fn destination(&self) -> Option<String> {
        let Route {
            matched, workflow, ..
        } = self.route.clone()?;
        let takes_otherwise = self.has_branches() && self.error().is_none();
        workflow
            .or(matched)
            .or(takes_otherwise.then(|| "Otherwise".to_owned()))
    }

    pub(super) fn has_branches(&self) -> bool {
        Abilities::of(&self.node.node_type).contains(Abilities::BRANCHES)
    }

    /// Its round, if it is a node of a loop.
    pub(crate) fn round(&self) -> Option<usize> {
        let (_, list) = ListId::of_path(&self.node.file);
        self.path.round().filter(|_| list.is_loop())
    }

    /// A sentence that says which workflow or branch it chose, and why.
    pub fn route_taken(&self) -> Option<String> {
        const LONGEST_KEY: usize = 200;
        let route = self.route.as_ref()?;
        let key = clipped(route.key.trim(), LONGEST_KEY);
        let has_branches = self.has_branches();
        Some(match (&route.matched, &route.workflow) {
            (Some(label), _) if has_branches => format!("“{key}” leads to the branch {label}."),
            (None, _) if has_branches && self.error().is_some() => return None,
            (None, _) if has_branches => {
                format!("“{key}” names no single label, so Otherwise runs.")
            }
            (Some(matched), Some(workflow)) => {
                format!("“{key}” matches {matched}, which leads to {workflow}.")
            }
            (None, Some(workflow)) => {
                format!("“{key}” matches no route, so it takes the default: {workflow}.")
            }
            (_, None) => format!("“{key}” matches no route, so no workflow runs."),
        })
    }
}
