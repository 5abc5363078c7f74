//! Gathers a backup from the browser's storage, and puts one back.

use std::rc::Rc;

use super::preference::preferences;
use super::{Keeper, StorageError, Table, changes, owned_key, preference, set_preference};
use crate::chat::Id;
use crate::chat::backup::{self, Backup, Records, SetupChanges};
use crate::chat::library::Archive;

type Result<T> = std::result::Result<T, StorageError>;

#[derive(Clone, Default)]
pub struct Restored {
    /// How many chats gained by it.
    pub chats: usize,
    pub setup_files: usize,
    /// Steps, images, memories and playground drafts.
    pub others: usize,
    /// Records for [`Table::Setup`] that would replace the user's files, and wait for their word.
    pub different_files: Records,
    /// Records for [`Table::Keys`], which wait too: each lets workflows contact its origin.
    pub keys: Records,
}

impl Keeper {
    /// With the paths of the setup's files that were left out, since they may hold a key.
    pub async fn back_up(
        self: &Rc<Self>,
        include_keys: bool,
        typed_keys: &[String],
    ) -> Result<(Backup, Vec<String>)> {
        self.open_all().await?;
        let mut backup = Backup {
            library: self.library().archive().await?,
            preferences: preferences(),
            ..Backup::default()
        };
        let mut left_out = Vec::new();
        for table in Table::ALL {
            let mut records = match table {
                Table::Chats => continue,
                Table::Keys if !include_keys => continue,
                table => table.records("").await?,
            };
            match table {
                Table::Setup if !include_keys => {
                    left_out = backup::remove_keys(&mut records, typed_keys);
                }
                Table::Traces | Table::Images => {
                    for deleted in self.library().deleted() {
                        let owned = owned_key(&deleted.id.to_string(), "");
                        records.retain(|key, _| !key.starts_with(&owned));
                    }
                }
                _ => {}
            }
            backup.tables.insert(table.name().to_owned(), records);
        }
        Ok((backup, left_out))
    }

    /// An open chat and its images.
    pub async fn back_up_chat(&self, chat: Id) -> Result<Backup> {
        let mut backup = Backup {
            library: Archive {
                chats: self.library().whole(chat).into_iter().collect(),
                ..Archive::default()
            },
            ..Backup::default()
        };
        let table = Table::Images;
        let images = table.records(&owned_key(&chat.to_string(), "")).await?;
        backup.tables.insert(table.name().to_owned(), images);
        Ok(backup)
    }

    /// Adds what is missing here, and replaces nothing.
    pub async fn restore(
        self: &Rc<Self>,
        mut backup: Backup,
        typed_keys: &[String],
    ) -> Result<Restored> {
        let mut restored = Restored::default();
        for table in Table::ALL {
            let Some(records) = backup.tables.remove(table.name()) else {
                continue;
            };
            let here = table.records("").await?;
            match table {
                Table::Chats => {}
                Table::Keys => restored.keys = backup::new_grants(records, &here),
                Table::Setup => {
                    let changes = SetupChanges::new(records, &here, typed_keys);
                    restored.setup_files = table.restore(changes.missing).await?;
                    restored.different_files = changes.different;
                }
                Table::Memories => {
                    let missing = backup::missing_owners(records, &here);
                    restored.others += table.restore(missing).await?;
                }
                _ => restored.others += table.restore(backup::missing(records, &here)).await?,
            }
        }
        for (name, value) in backup.preferences {
            if preference(&name).is_none() {
                set_preference(&name, &value);
            }
        }
        restored.chats = self.restore_chats(backup.library).await?;
        Ok(restored)
    }
}

impl Table {
    /// Writes records behind the back of this tab's readers, so it tells them too. Returns how many.
    pub async fn restore(self, records: Records) -> Result<usize> {
        let keys: Vec<_> = records.keys().cloned().collect();
        let count = keys.len();
        if count > 0 {
            let writes = records.into_iter().map(|(key, text)| (key, Some(text)));
            self.write(writes.collect()).await?;
            changes::tell_every_tab(self, keys);
        }
        Ok(count)
    }

    async fn records(self, prefix: &str) -> Result<Records> {
        Ok(self.list(prefix).await?.into_iter().collect())
    }
}
