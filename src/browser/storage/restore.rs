//! Puts a backup into the browser's storage.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::preference::{self, preference, set_preference};
use super::{Keeper, StorageError, Table, changes, memories};
use crate::app::backup::{self, Backup, Records, SetupChanges};
use crate::app::chat::ChatExtras;
use crate::app::playground::KeptDraft;
use crate::app::storage::shelf::Write;

type Result<T> = std::result::Result<T, StorageError>;

#[derive(Clone, Default)]
pub struct Restored {
    /// How many chats it added or changed.
    pub chats: usize,
    pub setup_files: usize,
    /// Steps, images, memories, typed text, playground drafts and preferences.
    pub others: usize,
    /// Records for [`Table::Setup`] that would replace the user's files, and need confirmation.
    pub different_files: Records,
    /// Records for [`Table::Keys`], which need it too: each lets workflows contact its origin.
    pub keys: Records,
}

impl Keeper {
    /// Adds what is missing here, and replaces nothing.
    pub async fn restore(
        self: &Rc<Self>,
        mut backup: Backup,
        typed_keys: &[String],
    ) -> Result<Restored> {
        let mut restored = Restored::default();
        let remembered = backup.tables.remove(Table::Memories.name());
        for table in Table::ALL {
            let Some(mut records) = backup.tables.remove(table.name()) else {
                continue;
            };
            if table == Table::Misc {
                let own = table.get(KeptDraft::FIRST_KEY).await?;
                KeptDraft::keep_both_first(&mut records, own.as_deref());
            }
            let here = match table {
                Table::Keys | Table::Setup => table.records("").await?,
                // Only their keys are compared, and their texts can be large.
                _ => table
                    .keys("")
                    .await?
                    .into_iter()
                    .map(|key| (key, String::new()))
                    .collect(),
            };
            match table {
                Table::Chats => {}
                Table::Keys => restored.keys = backup::new_grants(records, &here),
                Table::Setup => {
                    let changes = SetupChanges::new(records, &here, typed_keys);
                    restored.setup_files = table.restore(changes.missing).await?;
                    restored.different_files = changes.different;
                }
                _ => {
                    let missing = backup::missing(records, &here);
                    // A chat's folder and model are counted with their chat.
                    let is_other = |key: &&String| !key.starts_with(ChatExtras::PREFIX);
                    restored.others += missing.keys().filter(is_other).count();
                    table.restore(missing).await?;
                }
            }
        }
        restored.others += restore_preferences(backup.preferences);
        restored.chats = self.restore_chats(backup.library).await?;
        // Last, since it waits for running memory updates and may meet a record that cannot be read.
        restored.others += memories::restore(remembered.unwrap_or_default()).await?;
        Ok(restored)
    }
}

/// Returns how many were missing or empty here.
fn restore_preferences(backed_up: BTreeMap<String, String>) -> usize {
    let mut keys = Vec::new();
    for (name, value) in backed_up {
        let is_missing = preference(&name).is_none_or(|own| own.is_empty() && own != value);
        if is_missing && set_preference(&name, &value) {
            keys.push(preference::key(&name));
        }
    }
    let count = keys.len();
    changes::tell_every_tab(None, keys);
    count
}

impl Table {
    /// Writes records directly, and so notifies this tab's readers too. Returns how many.
    pub async fn restore(self, records: Records) -> Result<usize> {
        let keys: Vec<_> = records.keys().cloned().collect();
        let count = keys.len();
        if count > 0 {
            let writes = records.into_iter().map(|(key, text)| (key, Some(text)));
            self.write(writes.collect()).await?;
            changes::tell_every_tab(Some(self), keys);
        }
        Ok(count)
    }

    /// [`Self::restore`] for records that may exist. Returns the writes that undo it.
    pub(crate) async fn replace(self, writes: Vec<Write>) -> Result<Vec<Write>> {
        let keys: Vec<_> = writes.iter().map(|(key, _)| key.clone()).collect();
        let mut old = Vec::new();
        for key in &keys {
            old.push((key.clone(), self.get(key).await?));
        }
        self.write(writes).await?;
        changes::tell_every_tab(Some(self), keys);
        Ok(old)
    }

    pub(super) async fn records(self, prefix: &str) -> Result<Records> {
        Ok(self.list(prefix).await?.into_iter().collect())
    }
}
