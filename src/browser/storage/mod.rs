//! The browser's storage: localStorage, IndexedDB, Web Locks, and notifications of other tabs' writes.
//!
//! Sites on one host share an origin, so every name starts with `tabloom:<base path>:`.

mod backup;
mod changes;
mod database;
mod keeper;
mod keyless;
mod local;
mod local_record;
mod lock;
mod memories;
mod overflow;
mod preference;
mod rescue;
mod restore;
mod text;
mod usage;

use wasm_bindgen::{JsCast, JsValue};
use web_sys::DomException;

pub(crate) use backup::Unsaved;
pub use changes::{Change, Subscription, on_change};
pub use database::{Table, database_is_on, owned_key};
pub use keeper::Keeper;
pub(crate) use keyless::Keyless;
pub use local::LocalShelf;
pub(crate) use local_record::LocalRecord;
pub use lock::{Lock, lock};
pub use memories::MemoryStore;
pub(crate) use memories::{NEXT_CHAT, merge_memory};
pub(crate) use preference::changed_preferences;
pub use preference::{preference, set_preference};
pub use restore::Restored;
pub use usage::{Usage, is_protected};

pub use crate::app::storage::shelf::StorageError;

thread_local! {
    static NAMESPACE: String = {
        let path = web_sys::window().and_then(|window| window.location().pathname().ok());
        let path = path.unwrap_or_default();
        // `/site/` and `/site/index.html` are one site.
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        format!("tabloom:{folder}/:")
    };
}

/// This site's name for a key, database, lock, channel or cache.
pub fn namespaced(name: &str) -> String {
    NAMESPACE.with(|namespace| format!("{namespace}{name}"))
}

fn storage_error(thrown: JsValue) -> StorageError {
    match thrown.dyn_into::<DomException>() {
        Ok(error) if error.name() == "QuotaExceededError" => StorageError::Full,
        Ok(error) => StorageError::Failed(error.message()),
        Err(other) => StorageError::Failed(format!("{other:?}")),
    }
}
