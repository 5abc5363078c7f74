//! One description of each field, from which come parsing, checks, forms and the reference docs.

use serde_json::{Map, Value};

use super::FileKind;
pub use super::roles::FieldRole;
pub(crate) use super::roles::Referent;
#[doc(hidden)] // For `fields!`.
pub use super::wording::Structure;
pub(crate) use super::wording::{FieldGroup, help_text};
use crate::engine::template::{Syntax, Template};
use crate::engine::{Error, Result};

/// Declares a struct whose members are read from the keys of a JSON object.
///
/// A member's doc comment is the help that users see. After it, `#[label = "…"]` may give its name
/// in a form. Its type says how it is read ([`FieldValue`]), and its initialiser is a [`Field`] made
/// with [`key`]. After that, `=> role` may give it a [`FieldRole`].
///
/// ```
/// use tabloom::{Template, fields, key};
///
/// fields! {
///     struct Greeting {
///         /// What to say.
///         #[label = "Greeting"]
///         text: Template = key("text").required(),
///         /// How often to say it.
///         times: usize = key("times").or("1"),
///     }
/// }
/// ```
#[macro_export]
macro_rules! fields {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $(
                $(#[doc = $help:literal])+
                $(#[label = $label:literal])?
                $member_vis:vis $member:ident: $type:ty = $field:expr $(=> $role:expr)?,
            )*
        }
    ) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[doc = $help])+ $member_vis $member: $type,)*
        }

        impl $crate::engine::config::fields::Fields for $name {
            const FIELDS: &[$crate::engine::config::fields::Field] =
                &[$($field.of_type::<$type>().helped_by(concat!($($help),+)),)*];

            fn role(_key: &str) -> Option<$crate::engine::config::fields::FieldRole> {
                $($(if _key == $field.key {
                    return Some($role);
                })?)*
                None
            }

            fn label(key: &str) -> Option<&'static str> {
                let labels: &[(&str, &str)] = const { &[$($(($field.key, $label),)?)*] };
                $crate::engine::config::fields::label_among(labels, key)
            }

            fn structure(_key: &str) -> $crate::engine::config::fields::Structure {
                $(
                    let structure = <$type as $crate::engine::config::fields::FieldValue>::STRUCTURE;
                    if !matches!(structure, $crate::engine::config::fields::Structure::Free) && _key == $field.key {
                        return structure;
                    }
                )*
                $crate::engine::config::fields::Structure::Free
            }

            fn read(_reader: &mut $crate::engine::config::fields::Reader) -> Self {
                Self {
                    $($member: _reader.field(&const { $field.of_type::<$type>() }),)*
                }
            }
        }
    };
}
pub(crate) use fields;

#[doc(hidden)] // For `fields!`.
pub fn label_among(labels: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    labels.iter().find(|it| it.0 == key).map(|it| it.1)
}

/// A struct declared with `fields!`.
pub trait Fields {
    /// Its own fields, in the order of their declaration.
    const FIELDS: &[Field];
    /// Those that it shares with another type.
    const BASE_FIELDS: &[Field] = &[];

    /// The role of the field `key`, if it has one.
    fn role(_key: &str) -> Option<FieldRole> {
        None
    }

    /// The name of the field `key` in people's words, if it has one.
    fn label(_key: &str) -> Option<&'static str> {
        None
    }

    #[doc(hidden)] // For forms.
    fn structure(_key: &str) -> Structure {
        Structure::Free
    }

    /// Reads every field. What is wrong is collected in `reader`.
    fn read(reader: &mut Reader) -> Self;
}

/// The fields of one type and some more, read from the same object.
pub struct Extended<Base, Own> {
    /// The shared fields.
    pub base: Base,
    /// The added fields.
    pub own: Own,
}

impl<Base: Fields, Own: Fields> Fields for Extended<Base, Own> {
    const FIELDS: &[Field] = Own::FIELDS;
    const BASE_FIELDS: &[Field] = Base::FIELDS;

    fn role(key: &str) -> Option<FieldRole> {
        Own::role(key).or_else(|| Base::role(key))
    }

    fn label(key: &str) -> Option<&'static str> {
        Own::label(key).or_else(|| Base::label(key))
    }

    fn structure(key: &str) -> Structure {
        match Own::structure(key) {
            Structure::Free => Base::structure(key),
            own => own,
        }
    }

    fn read(reader: &mut Reader) -> Self {
        let (base, own) = (reader.read(), reader.read());
        Self { base, own }
    }
}

/// The description of one key of a JSON object. Start one with [`key`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    /// The key, as it is written in a file.
    pub key: &'static str,
    /// What the value is, which decides the form control and the checks.
    pub kind: FieldKind,
    /// The JSON that stands in for an absent or null value. Without it the value is empty or off.
    pub default: Option<&'static str>,
    /// Whether an absent or empty value is an error.
    pub required: bool,
    /// Whether the value may hold placeholders for custom variables and inputs.
    pub early: bool,
    /// Whether a form shows it before it is set. The rest are behind "more".
    pub common: bool,
    /// The text that users see: the member's doc comment.
    pub help: &'static str,
}

/// What a field's value is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldKind {
    /// Text that is taken as it is.
    Text,
    /// Text with variables.
    Template,
    /// True or false.
    Switch,
    /// A whole number.
    Integer,
    /// Any number.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// The name of a configuration file.
    Name(FileKind),
    /// A template for the path of a workspace file that is read.
    ReadPath,
    /// A list of texts.
    Texts,
    /// A list of templates.
    Templates,
    /// A value with a structure of its own.
    Json,
}

/// Starts the description of an optional field.
pub const fn key(key: &'static str) -> Field {
    Field {
        key,
        kind: FieldKind::Text,
        default: None,
        required: false,
        early: false,
        common: false,
        help: "",
    }
}

impl Field {
    /// Sets the default, written as JSON.
    pub const fn or(mut self, json: &'static str) -> Self {
        self.default = Some(json);
        self
    }

    /// Makes an absent or empty value an error. A required field is also common.
    pub const fn required(mut self) -> Self {
        self.required = true;
        self.common()
    }

    /// Makes forms show the field before it is set.
    pub const fn common(mut self) -> Self {
        self.common = true;
        self
    }

    /// Says that the value is the name of a configuration file, which the checks then look for.
    pub const fn names(self, file: FileKind) -> Self {
        self.kind(FieldKind::Name(file))
    }

    /// Says more about the value than its type does.
    pub const fn kind(mut self, kind: FieldKind) -> Self {
        self.kind = kind;
        self
    }

    #[doc(hidden)] // For `fields!`.
    pub const fn of_type<T: FieldValue>(mut self) -> Self {
        if matches!(self.kind, FieldKind::Text) {
            self.kind = T::KIND;
        }
        self.early = T::EARLY;
        self
    }

    #[doc(hidden)] // For `fields!`.
    pub const fn helped_by(mut self, help: &'static str) -> Self {
        self.help = help_text(help.trim_ascii());
        self
    }

    /// What it names, given its role.
    pub(crate) fn referent(&self, role: Option<FieldRole>) -> Option<Referent> {
        match (self.kind, role) {
            (FieldKind::Name(kind), _) | (_, Some(FieldRole::Names(kind))) => {
                Some(Referent::File(kind))
            }
            (FieldKind::ReadPath, _) | (_, Some(FieldRole::WritePath)) => {
                Some(Referent::WorkspaceFile)
            }
            (_, Some(FieldRole::WorkflowFolder)) => Some(Referent::WorkflowFolder),
            _ => None,
        }
    }

    /// The default, parsed.
    pub fn default_value(&self) -> Option<Value> {
        serde_json::from_str(self.default?).ok()
    }
}

/// A type that the value of a field parses into.
pub trait FieldValue: Sized {
    /// The kind of a field of this type, unless the field sets another.
    const KIND: FieldKind;
    /// Whether the value may hold placeholders for custom variables and inputs.
    const EARLY: bool = false;
    #[doc(hidden)] // For forms.
    const STRUCTURE: Structure = Structure::Free;

    /// `value` is never null.
    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self>;
}

/// Something outside itself that a field refers to, kept for the checks.
#[derive(Clone)]
pub struct Mention {
    /// The key of the field.
    pub field: &'static str,
    /// What it refers to.
    pub of: Mentioned,
}

/// What a [`Mention`] refers to.
#[derive(Clone)]
pub enum Mentioned {
    /// The name may hold placeholders if the field is early.
    File(FileKind, String),
    /// A template, whose variables are checked.
    Template(Template),
    /// The path of a workspace file that is read.
    ReadPath(Template),
    /// Text that should give a whole number once it is filled in.
    Number(Template),
}

/// Reads fields from one JSON object, and collects what is wrong with them.
pub struct Reader<'a> {
    object: &'a Map<String, Value>,
    /// The syntax of the object's templates.
    pub syntax: Syntax,
    /// What has been wrong so far.
    pub errors: Vec<Error>,
    /// What the fields read so far refer to.
    pub mentions: Vec<Mention>,
}

impl<'a> Reader<'a> {
    /// A reader for the keys of `object`.
    pub fn new(object: &'a Map<String, Value>, syntax: Syntax) -> Self {
        Self {
            object,
            syntax,
            errors: Vec::new(),
            mentions: Vec::new(),
        }
    }

    /// Reads all the fields of `T`.
    pub fn read<T: Fields>(&mut self) -> T {
        T::read(self)
    }

    /// Reads an object inside the value of a field.
    pub fn nested<T: Fields>(&mut self, value: &Value, field: &Field) -> Result<T> {
        let object = value
            .as_object()
            .ok_or_else(|| expected("an object", value))?;
        let mut inner = Reader::new(object, self.syntax);
        let read = inner.read();
        for mention in inner.mentions {
            self.mention(field, mention.of);
        }
        inner.errors.into_iter().next().map_or(Ok(read), Err)
    }

    /// A value that is absent or wrong reads as the type's default.
    pub fn field<T: FieldValue + Default>(&mut self, field: &Field) -> T {
        let Some(value) = self.value_of(field) else {
            return T::default();
        };
        T::parse(&value, field, self).unwrap_or_else(|error| {
            self.errors.push(error.in_field(field.key));
            T::default()
        })
    }

    /// Records that `field` refers to something, for the checks.
    pub fn mention(&mut self, field: &Field, of: Mentioned) {
        let field = field.key;
        self.mentions.push(Mention { field, of });
    }

    fn value_of(&mut self, field: &Field) -> Option<Value> {
        let given = self.object.get(field.key).filter(|value| !value.is_null());
        if field.required && given.is_none_or(|value| value == "") {
            let other_case = self
                .object
                .keys()
                .find(|other| other.eq_ignore_ascii_case(field.key) && other.as_str() != field.key);
            let cause = match other_case {
                Some(other) => {
                    format!("this field is required. Letter case counts: rename \"{other}\".")
                }
                None => "this field is required. Give it a value.".to_owned(),
            };
            self.errors.push(Error::config(cause).in_field(field.key));
            return None;
        }
        given.cloned().or_else(|| field.default_value())
    }
}

/// The error for a value of the wrong type. It never quotes the value, which may be a key.
pub fn expected(wanted: &str, found: &Value) -> Error {
    let found = match found {
        Value::Null => "null",
        Value::Bool(_) => "true or false",
        Value::Number(_) => "a number",
        Value::String(_) => "other text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    };
    Error::config(format!("expected {wanted}, but found {found}."))
}
