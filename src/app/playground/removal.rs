//! Removals from a draft that can be undone, whatever else has been edited meanwhile.

use super::{PlaygroundDraft, variant_name};

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    ShownVariant,
    Variable(String),
    /// Of the node.
    Field(String),
    /// Counted from 0.
    Message(usize),
}

pub(crate) struct Removal {
    /// Such as `message 2`.
    pub what: String,
    pub undo: Box<dyn FnOnce(&mut PlaygroundDraft)>,
}

impl Removal {
    fn new(what: String, undo: impl FnOnce(&mut PlaygroundDraft) + 'static) -> Self {
        let undo = Box::new(undo);
        Self { what, undo }
    }
}

impl PlaygroundDraft {
    /// None if there is no such piece.
    pub(crate) fn remove(&mut self, piece: Piece) -> Option<Removal> {
        match piece {
            Piece::ShownVariant => self.take_variant(),
            Piece::Variable(name) => self.take_variable(name),
            Piece::Field(key) => self.take_field(key),
            Piece::Message(at) => self.take_message(at),
        }
    }

    fn take_message(&mut self, at: usize) -> Option<Removal> {
        let message = (at < self.messages.len()).then(|| self.messages.remove(at))?;
        let undo = move |draft: &mut Self| _ = put_back(&mut draft.messages, at, message);
        Some(Removal::new(format!("message {}", at + 1), undo))
    }

    fn take_variant(&mut self) -> Option<Removal> {
        let (at, has_others) = (self.shown, self.variants.len() > 1);
        let variant = self.variants.get(at).filter(|_| has_others)?.clone();
        self.remove_variant();
        let undo = move |draft: &mut Self| draft.shown = put_back(&mut draft.variants, at, variant);
        Some(Removal::new(format!("variant {}", variant_name(at)), undo))
    }

    fn take_variable(&mut self, name: String) -> Option<Removal> {
        let at = self.variables.keys().position(|other| *other == name)?;
        let value = self.variables.shift_remove(&name)?;
        Some(Removal::new(name.clone(), move |draft| {
            draft.variables.shift_remove(&name);
            let at = at.min(draft.variables.len());
            draft.variables.shift_insert(at, name, value);
        }))
    }

    fn take_field(&mut self, key: String) -> Option<Removal> {
        let value = self.node.get(&key)?.clone();
        self.set_field(&key, None);
        let field = self
            .form_fields()
            .into_iter()
            .find(|it| it.field.key == key);
        let what = field.map_or(&*key, |it| it.title()).to_owned();
        let undo = move |draft: &mut Self| draft.set_field(&key, Some(value));
        Some(Removal::new(what, undo))
    }
}

/// Returns its new position, since the list may have become shorter.
fn put_back<T>(list: &mut Vec<T>, at: usize, item: T) -> usize {
    let at = at.min(list.len());
    list.insert(at, item);
    at
}
