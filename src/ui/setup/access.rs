//! The [`Grants`] and the [`ConsentQueue`] as signals, and where they are stored.

use futures::future::LocalBoxFuture;
use leptos::prelude::*;

use crate::app::setup::key_drafts::{KeyDrafts, parse_key};
use crate::app::setup::{ConsentQueue, Grant, Grants, KeyPlace, TabKeys};
use crate::app::storage::collect_by_inserting;
use crate::app::storage::record::Record;
use crate::browser::storage::{Table, namespaced};
use crate::engine::config::Files;
use crate::engine::services::{PermissionDenied, PermissionRequest};
use crate::ui::storage::Records;

/// The origins that the page may contact, and their typed keys.
#[derive(Clone, Copy)]
pub struct OriginAccess {
    records: Records,
    grants: RwSignal<Grants>,
    waiting: RwSignal<ConsentQueue>,
    pub(super) key_drafts: RwSignal<KeyDrafts>,
    /// The last choice made in this tab of where to keep a key.
    pub(super) wants_tab_only: RwSignal<Option<bool>>,
}

impl OriginAccess {
    pub(super) fn new(records: Records) -> Self {
        let kept = session().and_then(|session| session.get_item(&namespaced("keys")).ok()?);
        let tab_keys = kept.and_then(|text| TabKeys::decode(&text).ok());
        Self {
            records,
            grants: RwSignal::new(Grants {
                tab_keys: tab_keys.unwrap_or_default(),
                ..Grants::default()
            }),
            waiting: RwSignal::default(),
            key_drafts: RwSignal::default(),
            wants_tab_only: RwSignal::default(),
        }
    }

    pub(super) async fn load(self) {
        let decode = |(origin, text): (String, String)| {
            let grant = self.records.decode(Table::Keys, &origin, &text)?;
            Some((origin, grant))
        };
        let records = self.records.list(Table::Keys).await;
        let stored = collect_by_inserting(records.into_iter().filter_map(decode));
        self.grants.write().stored = stored;
    }

    /// Reactive.
    pub fn origins(self) -> Vec<String> {
        self.grants.read().stored.keys().cloned().collect()
    }

    /// Reactive.
    pub fn key(self, origin: &str) -> Option<(String, KeyPlace)> {
        self.grants.read().key(origin)
    }

    /// Every typed key. Reactive.
    pub fn keys(self) -> Vec<String> {
        let origins = self.origins().into_iter();
        origins.filter_map(|it| Some(self.key(&it)?.0)).collect()
    }

    /// Whether a new key for `origin` would be kept for this tab only. Reactive.
    pub(super) fn is_tab_only(self, origin: Option<&str>) -> bool {
        let place = origin.and_then(|origin| Some(self.key(origin)?.1));
        let is_so_now = place == Some(KeyPlace::ThisTab);
        self.wants_tab_only.get().unwrap_or(is_so_now)
    }

    /// The key that is typed for `origin` but not yet saved.
    pub(super) fn typed_key(self, origin: &str) -> Result<Option<(String, KeyPlace)>, String> {
        let key = parse_key(self.key_drafts.read_untracked().get(origin))?;
        let place = match untrack(|| self.is_tab_only(Some(origin))) {
            true => KeyPlace::ThisTab,
            false => KeyPlace::Stored,
        };
        Ok(key.map(|key| (key, place)))
    }

    /// Lets the page contact `origin`, with the key that it has, if any.
    pub(crate) fn allow(self, origin: &str) {
        if !self.is_granted(origin) {
            self.grant(origin, None);
        }
    }

    /// Returns a function that restores the origin's present grant and key.
    pub(crate) fn undo_point(self, origin: &str) -> impl FnOnce() + use<> {
        let (was_granted, key) = (self.is_granted(origin), untrack(|| self.key(origin)));
        let origin = origin.to_owned();
        move || match was_granted {
            true => self.grant(&origin, key),
            false => self.revoke(&origin),
        }
    }

    /// Lets the page contact `origin`, with this key and no earlier one.
    pub fn grant(self, origin: &str, key: Option<(String, KeyPlace)>) {
        self.grants.write().grant(origin, key);
        self.save(origin);
    }

    /// Forgets the origin and its key.
    pub fn revoke(self, origin: &str) {
        self.grants.write().revoke(origin);
        self.save(origin);
    }

    pub(super) fn is_granted(self, origin: &str) -> bool {
        self.grants.read_untracked().allows(origin)
    }

    pub(super) fn ask(
        self,
        request: PermissionRequest,
        files: &Files,
    ) -> LocalBoxFuture<'static, Result<(), PermissionDenied>> {
        let grants = self.grants.read_untracked();
        self.waiting.write().ask(request, &grants, files)
    }

    /// The origin that the user is being asked about. Reactive.
    pub(super) fn question(self) -> Option<String> {
        self.waiting.read().next_origin().map(str::to_owned)
    }

    pub(super) fn answer(self, origin: &str, allowed: bool) {
        // Not `grant`: another tab may have connected it meanwhile, with a key.
        if allowed {
            self.allow(origin);
        }
        self.waiting.write().answer(origin, allowed);
    }

    fn save(self, origin: &str) {
        let (grant, tab_keys) = self.grants.with_untracked(|it| {
            (
                it.stored.get(origin).map(Grant::encode),
                it.tab_keys.encode(),
            )
        });
        self.records
            .write(Table::Keys, vec![(origin.to_owned(), grant)]);
        // Without sessionStorage, a key for this tab lasts until a reload.
        _ = session().map(|session| session.set_item(&namespaced("keys"), &tab_keys));
    }
}

fn session() -> Option<web_sys::Storage> {
    window().session_storage().ok()?
}
