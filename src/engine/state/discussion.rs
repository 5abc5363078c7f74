use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::record::{AnyRecord, Record, Status};
use crate::engine::conversation::Times;
use crate::engine::host::{HostError, RecordKey, Store};
use crate::engine::{Error, ErrorKind, Result};

/// The state of one discussion id. A clone is a scratch copy.
#[derive(Clone, Default)]
pub struct Discussion {
    pub id: String,
    pub times: Record<Times>,
    /// What models have said about images, by the fingerprint of their message.
    pub descriptions: Record<BTreeMap<String, String>>,
    pub summary: Record<Option<Summary>>,
}

/// The rolling summary.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub text: String,
}

impl Discussion {
    pub(super) fn new(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            ..Self::default()
        }
    }

    fn records(&self) -> [(&'static str, &dyn AnyRecord); 3] {
        [
            ("times", &self.times),
            ("descriptions", &self.descriptions),
            ("summary", &self.summary),
        ]
    }

    /// Takes what `store` holds, except over unsaved changes. Returns what went wrong.
    pub(crate) async fn load(&self, store: &dyn Store) -> Vec<Error> {
        let mut errors = Vec::new();
        for (part, record) in self.records() {
            let stored = store.load(&self.key(part)).await.map_err(storage_error);
            if record.status().get() == Status::Changed {
                continue;
            }
            match stored.and_then(|text| text.map_or(Ok(()), |text| record.set_from_text(&text))) {
                Ok(()) => record.status().set(Status::Saved),
                Err(error) => {
                    record.status().set(Status::Unreadable);
                    errors.push(self.about(part, "cannot be read, and is left as it is", error));
                }
            }
        }
        errors
    }

    /// Writes what has changed to `store`. Returns what went wrong.
    pub(crate) async fn save(&self, store: &dyn Store) -> Vec<Error> {
        let mut errors = Vec::new();
        for (part, record) in self.records() {
            if record.status().get() != Status::Changed {
                continue;
            }
            record.status().set(Status::Saved);
            if let Err(error) = store.save(&self.key(part), record.to_text()).await {
                record.status().set(Status::Changed);
                errors.push(self.about(part, "cannot be saved", storage_error(error)));
            }
        }
        errors
    }

    pub(super) fn export(&self) -> BTreeMap<String, String> {
        let records = self.records();
        records
            .map(|(part, record)| (part.to_owned(), record.to_text()))
            .into()
    }

    pub(super) fn import(&self, texts: &BTreeMap<String, String>) -> Result<()> {
        for (part, record) in self.records() {
            if let Some(text) = texts.get(part) {
                let read = record.set_from_text(text);
                read.map_err(|error| self.about(part, "cannot be read", error))?;
            }
        }
        Ok(())
    }

    fn key(&self, part: &'static str) -> RecordKey {
        let discussion = self.id.clone();
        RecordKey { discussion, part }
    }

    fn about(&self, part: &str, trouble: &str, error: Error) -> Error {
        let id = &self.id;
        error.reworded(|cause| format!("the {part} record of discussion {id} {trouble}: {cause}"))
    }
}

fn storage_error(error: HostError) -> Error {
    Error::new(ErrorKind::Storage, error.0)
}
