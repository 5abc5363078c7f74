//! Everything that is stored, as one file. The export of a chat is a backup of that chat alone.

mod reading;
mod writer;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use writer::Writer;

use super::chat::library::Archive;
use super::secrets::{Omission, Secrets};
use super::setup::{Grant, StoredFile};
use super::storage::record::{Record, Unreadable, Upgrade};
use crate::engine::config::Files;

/// A table's records by key, as they are stored. So a backup carries formats that it does not know.
pub type Records = BTreeMap<String, String>;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Backup {
    pub library: Archive,
    /// By the table's name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tables: BTreeMap<String, Records>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub preferences: BTreeMap<String, String>,
}

impl Record for Backup {
    const VERSION: u32 = 2;
    const UPGRADES: &'static [Upgrade] = &[Upgrade::ADDITIONS];
}

/// Blanks the secrets in the setup's records, and copies of `typed_keys`. A record in which that
/// cannot be done is removed, and its path returned.
pub fn remove_keys(setup: &mut Records, typed_keys: &[String]) -> Vec<String> {
    let secrets = Secrets::find(&files_in(setup), typed_keys);
    Omission::whole_files(&remove_secrets(setup, &secrets))
}

pub(crate) fn remove_secrets(setup: &mut Records, secrets: &Secrets) -> Vec<Omission> {
    let unread = setup.iter().filter(|it| StoredFile::decode(it.1).is_err());
    let mut omissions: Vec<_> = unread.map(|(path, _)| Omission::of_file(path)).collect();
    let cleaned = secrets.remove_from(&files_in(setup));
    for (path, text) in cleaned.files.iter() {
        let text = Some(text.clone());
        setup.insert(path.to_owned(), StoredFile { text }.encode());
    }
    omissions.extend(cleaned.omissions);
    for path in Omission::whole_files(&omissions) {
        setup.remove(&path);
    }
    omissions
}

/// Those that the setup's records hold.
pub(crate) fn files_in(setup: &Records) -> Files {
    let file = |(path, record): (&String, &String)| {
        Some((path.clone(), StoredFile::decode(record).ok()?.text?))
    };
    setup.iter().filter_map(file).collect()
}

/// The records of a backup that are not `here`.
pub fn missing(mut backed_up: Records, here: &Records) -> Records {
    backed_up.retain(|key, _| !here.contains_key(key));
    backed_up
}

/// The start of the key of a record that belongs to a chat or a discussion, with its `/`.
pub(crate) fn owner_of(key: &str) -> &str {
    key.split_inclusive('/').next().unwrap_or(key)
}

/// The records of each owner that has no record `here`. A discussion's memory records refer to one another, so records
/// saved at different times must not be mixed.
pub fn missing_owners(mut backed_up: Records, here: &Records) -> Records {
    backed_up.retain(|key, _| {
        let owner = owner_of(key);
        let next = here.range(owner.to_owned()..).next();
        !next.is_some_and(|(key, _)| key.starts_with(owner))
    });
    backed_up
}

/// The grants of a backup that add an origin or have a different key. Restoring them never removes a key.
pub fn new_grants(mut backed_up: Records, here: &Records) -> Records {
    let has_key = |record: &str| Grant::decode(record).is_ok_and(|grant| grant.key.is_some());
    backed_up.retain(|origin, record| {
        here.get(origin).is_none_or(|own| {
            let is_newer = matches!(Grant::decode(own), Err(Unreadable::Newer(_)));
            own != record && has_key(record) && !is_newer
        })
    });
    backed_up
}

/// The files of a backup's setup that differ from the local ones.
#[derive(Debug, Default, PartialEq)]
pub struct SetupChanges {
    /// Files that never existed locally, or were deleted.
    pub missing: Records,
    /// To restore these would replace the user's text.
    pub different: Records,
}

impl SetupChanges {
    pub fn new(backed_up: Records, here: &Records, typed_keys: &[String]) -> Self {
        let mut keyless = here.clone();
        remove_keys(&mut keyless, typed_keys);
        let removed = StoredFile { text: None }.encode();
        let mut changes = Self::default();
        for (path, record) in backed_up {
            let group = match here.get(&path) {
                None => &mut changes.missing,
                Some(own) if *own == record || record == removed => continue,
                Some(own) if *own == removed => &mut changes.missing,
                Some(own) if matches!(StoredFile::decode(own), Err(Unreadable::Newer(_))) => {
                    continue;
                }
                Some(_) if keyless.get(&path) == Some(&record) => continue,
                Some(_) => &mut changes.different,
            };
            group.insert(path, record);
        }
        changes
    }
}
