//! What the nodes share that ask a server which is no model.

use serde_json::Value;

use super::NodeContext;
use crate::engine::config::Choice;
use crate::engine::config::fields::{Field, FieldKind, FieldValue, Reader, key};
use crate::engine::event::{Fingerprint, RunEventKind};
use crate::engine::llm::public_url;
use crate::engine::text::clipped;
use crate::engine::{Error, Result};

#[derive(Clone, Copy, Default)]
pub(super) enum OnError {
    #[default]
    Raise,
    Return,
}

impl OnError {
    pub const FIELD: Field = key("onError").or(r#""raise""#);

    /// Fails with `error`, unless a failure is to become the output.
    pub fn tolerate(self, node: &dyn NodeContext, error: &Error) -> Result<()> {
        match self {
            Self::Raise => return Err(error.clone()),
            Self::Return => node.warn(error.to_string()),
        }
        Ok(())
    }
}

impl FieldValue for OnError {
    const KIND: FieldKind = FieldKind::Choice(&["raise", "return"]);

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        Ok(match Choice::parse(value, field, reader)?.0 {
            "return" => Self::Return,
            _ => Self::Raise,
        })
    }
}

/// Says that a request is about to be sent. In a replay or a dry run it may not be, and then this
/// is the node's output.
pub(super) fn announce(
    node: &dyn NodeContext,
    method: &str,
    url: &str,
    fingerprint: Fingerprint,
) -> Option<String> {
    let recorded = node.recorded(&|| fingerprint.clone());
    node.emit(RunEventKind::Requested {
        method: method.to_owned(),
        url: shown_url(url),
        fingerprint,
        reused: recorded.is_some(),
    });
    let recorded = recorded.map(|answer| answer.text.clone());
    recorded.or_else(|| node.is_dry().then(|| node.stand_in()))
}

/// For events and errors: without keys, and without most of a long message in its query.
pub(super) fn shown_url(url: &str) -> String {
    const LONGEST: usize = 2_000;
    clipped(&public_url(url), LONGEST)
}
