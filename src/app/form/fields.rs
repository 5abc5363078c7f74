//! The declared fields of a node or a file, as a form and the reference show them.

use serde_json::{Value, json};

use crate::engine::config::fields::{Field, FieldGroup, FieldKind, FieldRole, Structure};
use crate::engine::nodes::{NODE_TYPES, NodeType, Purpose, keys};
use crate::engine::shape::Shape;
use crate::engine::tools::ToolKind;

#[derive(Clone, Debug, PartialEq)]
pub struct FormField {
    pub field: &'static Field,
    /// Its name in people's words. Empty if it has none.
    pub label: &'static str,
    pub layout: Layout,
    /// Whether the form shows it before it is set.
    pub common: bool,
    pub role: Option<FieldRole>,
}

/// How a value is edited.
#[derive(Clone, Debug, PartialEq)]
pub enum Layout {
    /// By one control.
    Single(FieldKind),
    /// As a value of any type, which its author picks.
    Any,
    /// As rows of items.
    List(Box<Layout>),
    /// As rows of keys and values.
    Map(Box<Layout>),
    /// By a form of its own.
    Object(Vec<FormField>),
    /// As rows of keys and values of any type, whose texts are templates.
    Arguments,
    /// As a form for each tool.
    Tools,
}

impl FormField {
    /// With those that every node has.
    pub fn of_node(node_type: &NodeType) -> Vec<Self> {
        Self::of_groups(&node_type.field_groups())
    }

    /// Those at the top of the file, or for routes those of one category.
    pub fn of_file(shape: Shape) -> Vec<Self> {
        Self::of_groups(&shape.field_groups())
    }

    pub(crate) fn of_tool(kind: ToolKind) -> Vec<Self> {
        Self::of_groups(&[kind.fields()])
    }

    /// For a field of which nothing else is known.
    pub fn unlabelled(field: &'static Field) -> Self {
        let layout = Layout::of(field.kind, Structure::Free, None);
        Self {
            field,
            label: "",
            layout,
            common: field.common,
            role: None,
        }
    }

    /// Its label, or else its key.
    pub fn title(&self) -> &'static str {
        if self.label.is_empty() {
            self.field.key
        } else {
            self.label
        }
    }

    /// Its label and its key, by either of which it can be found.
    pub fn name(&self) -> String {
        format!("{} {}", self.label, self.field.key)
            .trim_start()
            .to_owned()
    }

    /// Sorts a form: the prompts, the title, the other common fields, and the rest.
    pub fn place(&self) -> usize {
        let first = [keys::PROMPT, keys::SYSTEM_PROMPT, keys::TITLE];
        let among_first = first.iter().position(|key| *key == self.field.key);
        among_first.unwrap_or(first.len() + usize::from(!self.common))
    }

    fn of_groups(groups: &[FieldGroup]) -> Vec<Self> {
        let mut fields = Vec::new();
        for group in groups {
            fields.extend(group.fields().map(|field| {
                let (structure, role) = ((group.structure)(field.key), (group.role)(field.key));
                Self {
                    field,
                    label: (group.label)(field.key).unwrap_or_default(),
                    layout: Layout::of(field.kind, structure, role),
                    common: field.common,
                    role,
                }
            }));
        }
        fields
    }
}

impl Layout {
    /// The value of a new row.
    pub fn blank(&self) -> Value {
        match self {
            Self::Single(FieldKind::Integer | FieldKind::Number) | Self::Any => Value::Null,
            Self::Single(_) => json!(""),
            Self::List(_) | Self::Tools => json!([]),
            Self::Map(_) | Self::Arguments | Self::Object(_) => json!({}),
        }
    }

    /// Whether it takes the whole width of a form.
    pub fn is_wide(&self) -> bool {
        match self {
            Self::Single(kind) => matches!(kind, FieldKind::Template | FieldKind::ReadPath),
            _ => true,
        }
    }

    fn of(kind: FieldKind, structure: Structure, role: Option<FieldRole>) -> Self {
        let list_of = |kind| Self::List(Self::Single(kind).into());
        match (kind, structure, role) {
            (_, Structure::Object(group, also_common), _) => {
                let mut fields = FormField::of_groups(&[group]);
                for it in &mut fields {
                    it.common |= also_common.contains(&it.field.key);
                }
                Self::Object(fields)
            }
            (_, Structure::Map(kind, inner), _) => Self::Map(Self::of(kind, *inner, role).into()),
            (_, Structure::Arguments, _) => Self::Arguments,
            (_, Structure::Tools, _) => Self::Tools,
            (_, _, Some(FieldRole::Samplers)) => Self::Map(Self::Any.into()),
            (_, _, Some(FieldRole::Numbers)) => list_of(FieldKind::Number),
            (FieldKind::Text, _, Some(FieldRole::Names(file))) => {
                Self::Single(FieldKind::Name(file))
            }
            (FieldKind::Texts, ..) => list_of(FieldKind::Text),
            (FieldKind::Templates, ..) => list_of(FieldKind::Template),
            (FieldKind::Json, ..) => Self::Any,
            _ => Self::Single(kind),
        }
    }
}

/// A built-in node type, in people's words.
pub struct NodeKind {
    pub node_type: &'static NodeType,
    pub label: &'static str,
    /// The label of its group.
    pub purpose: &'static str,
}

impl NodeKind {
    /// Group by group. A type that is in none is left out.
    pub fn all() -> Vec<Self> {
        let of_purpose = |purpose: Purpose| {
            let types = NODE_TYPES
                .iter()
                .filter(move |it| it.purpose() == Some(purpose));
            types.map(move |node_type| Self {
                node_type,
                label: node_type.label(),
                purpose: purpose.label(),
            })
        };
        Purpose::ALL.into_iter().flat_map(of_purpose).collect()
    }
}
