//! What a file is read as, for the checks, the forms and the reference.

use serde_json::Value;

use super::Error;
use super::config::fields::{Extended, Field, FieldGroup, FieldRole, Fields};
use super::config::{
    ApiType, ApiTypeExtras, Category, Config, Endpoint, EndpointExtras, FileKind, Profile,
    PromptTemplate, Routes, User, Verbatim,
};
use super::nodes::{CompactorSettings, PassSettings, Workflow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Workflow,
    User,
    Endpoint,
    ApiType,
    PromptTemplate,
    Routes,
    MemorySettings,
    CompactorSettings,
    /// An object whose keys nothing describes, such as a preset.
    Verbatim,
    /// A file that is not configuration.
    Text,
}

impl Shape {
    /// `json` is null if the file holds none.
    pub fn of(path: &str, json: &Value) -> Self {
        match FileKind::of(path) {
            Some(FileKind::Workflow) => Self::in_workflow_folder(json),
            Some(FileKind::User) if path != Profile::user_path(Profile::CURRENT_USER) => Self::User,
            Some(FileKind::Endpoint) => Self::Endpoint,
            Some(FileKind::ApiType) => Self::ApiType,
            Some(FileKind::PromptTemplate) => Self::PromptTemplate,
            Some(FileKind::Routing) => Self::Routes,
            Some(_) => Self::Verbatim,
            None => Self::Text,
        }
    }

    /// Settings lie among the workflows, and only their keys tell them apart.
    fn in_workflow_folder(json: &Value) -> Self {
        if json.get("nodes").is_some() {
            return Self::Workflow;
        }
        let is_set = |field: &&Field| json.get(field.key).is_some();
        let keys = |shape: Self| shape.fields().into_iter().filter(is_set).count();
        match (keys(Self::MemorySettings), keys(Self::CompactorSettings)) {
            (0, 0) => Self::Workflow,
            (memory, compactor) if memory >= compactor => Self::MemorySettings,
            _ => Self::CompactorSettings,
        }
    }

    /// The keys at the top of the file.
    pub fn fields(self) -> Vec<&'static Field> {
        let fields = match self {
            Self::User => User::FIELDS,
            Self::Endpoint => {
                return Endpoint::FIELDS
                    .iter()
                    .chain(EndpointExtras::FIELDS)
                    .collect();
            }
            Self::ApiType => {
                return ApiType::FIELDS
                    .iter()
                    .chain(ApiTypeExtras::FIELDS)
                    .collect();
            }
            Self::PromptTemplate => PromptTemplate::FIELDS,
            Self::CompactorSettings => CompactorSettings::FIELDS,
            Self::MemorySettings => return PassSettings::fields().collect(),
            Self::Workflow | Self::Routes | Self::Verbatim | Self::Text => &[],
        };
        fields.iter().collect()
    }

    /// The same fields with their labels, or for routes those of one category.
    pub(crate) fn field_groups(self) -> Vec<FieldGroup> {
        vec![match self {
            Self::User => FieldGroup::of::<User>(),
            Self::Endpoint => FieldGroup::of::<Extended<Endpoint, EndpointExtras>>(),
            Self::ApiType => FieldGroup::of::<Extended<ApiType, ApiTypeExtras>>(),
            Self::PromptTemplate => FieldGroup::of::<PromptTemplate>(),
            Self::Routes => FieldGroup::of::<Category>(),
            Self::CompactorSettings => FieldGroup::of::<CompactorSettings>(),
            Self::MemorySettings => return PassSettings::field_groups(),
            Self::Workflow | Self::Verbatim | Self::Text => return Vec::new(),
        }]
    }

    /// The role of one of those fields.
    pub(crate) fn role(self, key: &str) -> Option<FieldRole> {
        match self {
            Self::User => User::role(key),
            Self::Endpoint => Extended::<Endpoint, EndpointExtras>::role(key),
            Self::ApiType => Extended::<ApiType, ApiTypeExtras>::role(key),
            Self::PromptTemplate => PromptTemplate::role(key),
            Self::MemorySettings => PassSettings::role(key),
            Self::CompactorSettings => CompactorSettings::role(key),
            Self::Workflow | Self::Routes | Self::Verbatim | Self::Text => None,
        }
    }

    /// What keeps the file at `path` from being read in this shape.
    pub fn errors(self, config: &Config, path: &str) -> Vec<Error> {
        match self {
            Self::Workflow => config.errors::<Workflow>(path),
            Self::User => config.errors::<User>(path),
            Self::Endpoint => config.errors::<Extended<Endpoint, EndpointExtras>>(path),
            Self::ApiType => config.errors::<Extended<ApiType, ApiTypeExtras>>(path),
            Self::PromptTemplate => config.errors::<PromptTemplate>(path),
            Self::Routes => config.errors::<Routes>(path),
            Self::MemorySettings => config.errors::<PassSettings>(path),
            Self::CompactorSettings => config.errors::<CompactorSettings>(path),
            Self::Verbatim => config.errors::<Verbatim>(path),
            Self::Text => Vec::new(),
        }
    }
}
