//! How a draft runs its rows.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{KeptDraft, ModelChoice};
use crate::app::setup::json_file::Object;
use crate::engine::config::Files;
use crate::engine::suite::{DRAFT_SHEETS, sheet_path};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct SuiteSettings {
    /// Whether the playground shows the comparison, and not the preview.
    pub is_shown: bool,
    /// Whether rows run through the workflow that the node came from, and not through the node alone.
    pub whole_workflow: bool,
    /// Runs of each row. 0 counts as 1.
    pub repeats: usize,
    /// Under their common names.
    pub samplers: Object,
    /// Default: the user's model.
    pub judge: Option<ModelChoice>,
    /// Default: the user's only embeddings endpoint.
    pub embeddings: Option<Embeddings>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Embeddings {
    Endpoint(String),
    Model(ModelChoice),
}

impl fmt::Display for Embeddings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Endpoint(name) => f.write_str(name),
            Self::Model(model) => model.fmt(f),
        }
    }
}

impl KeptDraft {
    /// Where the draft that is stored under `key` keeps a sheet of its own.
    pub(crate) fn own_sheet_path(key: &str) -> String {
        format!(
            "{DRAFT_SHEETS}{}.csv",
            key.rsplit('/').next().unwrap_or(key)
        )
    }

    pub(crate) fn workflow_sheet_path(&self) -> Option<String> {
        sheet_path(self.draft.origin.as_ref()?.path())
    }

    /// That of its workflow, unless it has none or has a sheet of its own.
    pub(crate) fn sheet_path(&self, key: &str, files: &Files) -> String {
        let own = Self::own_sheet_path(key);
        self.workflow_sheet_path()
            .filter(|_| files.get(&own).is_none())
            .unwrap_or(own)
    }

    pub(crate) fn tests_whole_workflow(&self) -> bool {
        self.suite.whole_workflow && self.draft.origin.is_some()
    }
}
