//! The page's one setup, and the controls that connect a server and choose a workflow and a model.

mod access;
mod connect;
mod contact;
mod failure_help;
mod finding;
mod host;
mod in_tab;
mod kept_text;
mod key_field;
mod model_picker;
mod model_select;
mod notices;
mod number_field;
mod renew;
mod samplers;
mod site_model;
mod state;
pub(crate) mod tools;
mod undo;
pub(crate) mod welcome;
mod workflow_select;

pub use access::OriginAccess;
pub use connect::ConnectForm;
pub use failure_help::FailureHelp;
pub(crate) use finding::follow_context;
pub(crate) use host::PageHost;
pub(crate) use in_tab::running::prompt_progress;
pub(crate) use in_tab::{InTabModel, ModelOffer};
pub(crate) use kept_text::KeptText;
pub(crate) use key_field::{KeyField, key_line};
pub(crate) use model_picker::ModelOwner;
pub use model_picker::ModelPicker;
pub(crate) use model_select::{ModelEntry, SHORT_LIST};
pub use notices::SetupNotices;
pub(crate) use number_field::{NumberField, Range};
pub use renew::RenewButton;
pub(crate) use samplers::sampler_fields;
pub use state::Setup;
pub use workflow_select::WorkflowSelect;

pub use crate::released::ui::setup::*;
