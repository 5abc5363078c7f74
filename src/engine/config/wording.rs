//! What only forms and the reference need to know of fields: their labels, and what lies inside them.

use super::fields::{Field, FieldKind, FieldRole, Fields};

/// What lies inside a value of the kind [`FieldKind::Json`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Structure {
    /// Nothing is known of it.
    Free,
    /// An object with declared fields, and the keys of those that are common only in this place.
    Object(FieldGroup, &'static [&'static str]),
    /// An object whose keys are its author's, and whose values are all of this kind.
    Map(FieldKind, &'static Structure),
    /// An object whose keys are its author's, and whose texts at any depth are templates.
    Arguments,
    /// A list of the sources of a model's tools.
    Tools,
}

/// The fields of one struct, with what its declaration says of each.
#[derive(Clone, Copy, Debug)]
pub struct FieldGroup {
    pub(crate) fields: [&'static [Field]; 2],
    pub(crate) label: fn(&str) -> Option<&'static str>,
    pub(crate) role: fn(&str) -> Option<FieldRole>,
    pub(crate) structure: fn(&str) -> Structure,
}

impl FieldGroup {
    pub(crate) const fn of<T: Fields>() -> Self {
        Self {
            fields: [T::BASE_FIELDS, T::FIELDS],
            label: if HAS_WORDING { T::label } else { |_| None },
            role: T::role,
            structure: if HAS_WORDING {
                T::structure
            } else {
                |_| Structure::Free
            },
        }
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.fields.into_iter().flatten()
    }
}

/// The npm package shows no help and no forms, so its build leaves their words out.
const HAS_WORDING: bool = !cfg!(all(
    feature = "bindings",
    not(feature = "ui"),
    target_family = "wasm"
));

pub(crate) const fn help_text(text: &'static str) -> &'static str {
    if HAS_WORDING { text } else { "" }
}
