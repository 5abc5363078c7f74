//! This site's part of localStorage.

use futures::FutureExt;
use futures::future::ready;
use js_sys::{JsString, Object, Reflect};
use wasm_bindgen::JsCast;
use web_sys::Storage;

use super::text::text_of;
use super::{StorageError, namespaced, storage_error};
use crate::app::storage::shelf::{Pending, Shelf, Write};

/// Its futures are ready at once, so it can be written while the tab closes.
#[derive(Clone)]
pub struct LocalShelf(Storage);

impl LocalShelf {
    /// `None` if localStorage is switched off.
    pub fn open() -> Option<Self> {
        let storage = web_sys::window()?.local_storage().ok()??;
        let probe = namespaced("probe");
        match storage.set_item(&probe, "").map_err(storage_error) {
            Ok(()) => storage.remove_item(&probe).ok()?,
            // Some browsers switch it off by giving it no room at all.
            Err(StorageError::Full) if storage.length().ok()? > 0 => {}
            Err(_) => return None,
        }
        Some(Self(storage))
    }

    /// The same over sessionStorage, which belongs to this tab.
    pub(crate) fn of_session() -> Option<Self> {
        web_sys::window()?.session_storage().ok()?.map(Self)
    }

    /// The characters in use by all sites of this origin, which share the limit.
    pub fn characters_used(&self) -> u32 {
        let length = |text: js_sys::Array| -> u32 {
            let texts = text.iter().map(JsCast::unchecked_into::<JsString>);
            texts.map(|text| text.length()).sum()
        };
        length(Object::keys(self.as_object())) + length(Object::values(self.as_object()))
    }

    fn as_object(&self) -> &Object {
        &self.0
    }

    fn entries(&self, prefix: &str) -> Result<Vec<(String, String)>, StorageError> {
        let (namespace, prefix) = (namespaced(""), namespaced(prefix));
        let mut entries = Vec::new();
        // As one text, since thousands of keys would each take a call into JavaScript.
        let keys = text_of(&Object::keys(self.as_object()).join("\0"));
        for key in keys.split('\0').filter(|key| key.starts_with(&prefix)) {
            let text = Reflect::get(&self.0, &key.into()).map_err(storage_error)?;
            // Another tab may have removed it by now.
            let text = text.is_string().then(|| text_of(&text));
            entries.extend(key.strip_prefix(&namespace).map(str::to_owned).zip(text));
        }
        Ok(entries)
    }
}

impl Shelf for LocalShelf {
    fn get<'a>(&'a self, key: &'a str) -> Pending<'a, Option<String>> {
        ready(self.0.get_item(&namespaced(key)).map_err(storage_error)).boxed_local()
    }

    fn list<'a>(&'a self, prefix: &'a str) -> Pending<'a, Vec<(String, String)>> {
        ready(self.entries(prefix)).boxed_local()
    }

    fn write(&self, writes: Vec<Write>) -> Pending<'_, ()> {
        let written = writes.iter().try_for_each(|(key, text)| match text {
            Some(text) => self.0.set_item(&namespaced(key), text),
            None => self.0.remove_item(&namespaced(key)),
        });
        ready(written.map_err(storage_error)).boxed_local()
    }
}
