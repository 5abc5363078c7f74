//! Renaming the keys of an object while they are typed.

use crate::app::setup::json_file::Object;

/// Renames a key where it stands. False, with nothing changed, if `to` is taken or `from` is absent.
pub fn rename_key(object: &mut Object, from: &str, to: &str) -> bool {
    let at = object.keys().position(|key| key == from);
    let Some(at) = at.filter(|_| from == to || !object.contains_key(to)) else {
        return false;
    };
    let value = object.shift_remove(from).unwrap_or_default();
    object.shift_insert(at, to.to_owned(), value);
    true
}

/// Names that were typed for rows, and that wait because another row has them.
#[derive(Clone, Debug, Default)]
pub struct KeyDrafts(Vec<Draft>);

#[derive(Clone, Debug)]
struct Draft {
    key: String,
    typed: String,
}

impl KeyDrafts {
    /// The name that the row `key` waits for.
    pub fn of(&self, key: &str) -> Option<&str> {
        let draft = self.0.iter().find(|it| it.key == key)?;
        Some(&draft.typed)
    }

    /// Renames the row `key` as soon as no other row is called `typed`.
    pub fn retype(&mut self, object: &mut Object, key: &str, typed: &str) {
        self.0.retain(|it| it.key != key);
        let (key, typed) = (key.to_owned(), typed.to_owned());
        self.0.push(Draft { key, typed });
        self.settle(object);
    }

    pub fn remove(&mut self, object: &mut Object, key: &str) {
        object.shift_remove(key);
        self.settle(object);
    }

    /// One renaming may free the name that another row waits for.
    fn settle(&mut self, object: &mut Object) {
        self.0.retain(|it| object.contains_key(&it.key));
        while let Some(done) = (self.0.iter()).position(|it| rename_key(object, &it.key, &it.typed))
        {
            self.0.remove(done);
        }
    }
}
