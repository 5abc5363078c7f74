//! The paths that the items of `app` had in release ca2f4ff.

pub use crate::app::chat::{
    Attachment, Draft, Header, Image, Message, Speakers, Status, TextFile, Tree, Trouble, Window,
};
pub use crate::app::setup::WorkflowChoice;
pub use crate::app::storage::Id;

pub mod backup {
    pub use crate::app::backup::{
        Backup, Records, SetupChanges, missing, missing_owners, new_grants, remove_keys,
    };
}

pub mod edit {
    pub use crate::app::editor::{
        DryRun, DryStep, Edit, Folder, History, NODES, Named, NodeOutline, Part, choice_for,
        entry_file, locate, names, new_node, nodes, offers, outline, owner, saved_like, starter,
        variables,
    };
    pub use crate::app::rename::{renamed, renamed_choice};

    pub mod value {
        pub use crate::app::editor::value::{
            from_text, is_on, items, json_error, kind_of, set, syntax_of, to_text,
        };
    }
}

pub mod gguf {
    pub use crate::app::in_tab::{
        CONTEXT, MAGIC, SUGGESTIONS, Suggestion, download_address, model_name,
    };

    /// Checks a file that is to be a whole model.
    pub fn check(file_name: &str, start: &[u8], bytes: Option<u64>) -> Result<(), String> {
        use crate::app::in_tab;

        in_tab::check(file_name, start, bytes)?;
        match in_tab::shard_paths(file_name).len() {
            1 => Ok(()),
            _ => Err(format!(
                "{file_name} is one part of a split model. Choose a model that is a single file."
            )),
        }
    }
}

pub mod library {
    pub use crate::app::chat::library::{
        Archive, Chat, Excerpt, Hit, Library, Page, Problem, Shelves, Surroundings, Topic,
    };
}

pub mod markdown {
    pub use crate::app::markdown::{Align, Formula, Kind, Node, Piece, Stream, Update, parse};
}

pub mod memory {
    pub use crate::app::memory::{Found, heading};
}

pub mod playground {
    pub use crate::app::playground::{
        Budget, Change, Check, CheckKind, Comparison, Inspection, KnownVariable, LAST_MESSAGE,
        ModelChoice, Opening, Origin, Outcome, Part, Pick, PlaygroundDraft as Draft, Preview,
        PromptField, RealValues, Row, Status, Trial, Variant, describe, known_variables,
        looks_like_node, marked, prompt_templates, variant_name, word_diff,
    };
    pub use crate::released::playground::{Cell, Grid, to_csv, to_json};

    pub mod link {
        pub use crate::app::playground::link::{can_hold, decode, encode};
    }

    pub mod save {
        pub use crate::app::playground::save::{as_new, back};
    }
}

pub mod record {
    pub use crate::app::storage::record::{Record, Unreadable, is_default, version_of};
}

pub mod reply {
    pub use crate::app::chat::reply::{Progress, Stats, continuation, image_places, turn};
}

pub mod setup {
    pub use crate::app::setup::{
        Address, Change, Choice, Edits, Failure, Grant, HOME_USER, IN_TAB_ADDRESS, MY_MODEL, Model,
        PROVIDERS, Provider, STAND_IN_ADDRESS, Server, StoredFile, TabKeys, choices, current_user,
        is_built_in, origin_of, set_current_user, users,
    };
    pub use crate::app::workflows::{Export, export};

    pub mod import {
        pub use crate::app::workflows::import::{Import, Upload, decode, is_clutter};
    }

    pub mod json_file {
        pub use crate::app::setup::json_file::{Object, print, read, set, stem, text, update};
    }

    pub mod probe {
        pub use crate::app::setup::probe::Probe;
    }

    pub mod report {
        pub use crate::app::workflows::report::{
            EndpointNeed, Needs, Presence, Report, Verdict, map_endpoint, use_my_model_for_all,
        };
    }

    pub mod servers {
        pub use crate::app::setup::servers::{
            Model, Server, all, choose, connect, drop_model, my_server, named, point_at, remove,
            renew,
        };

        use crate::app::setup::parameters::Offer;
        use crate::engine::config::Files;

        impl Server {
            /// Whether its model takes this sampler.
            pub fn accepts(&self, files: &Files, sampler: &str) -> bool {
                Offer::of(files, self).includes(sampler)
            }
        }
    }

    pub mod site {
        pub use crate::app::publish::{DefaultModel, Publication, Published, SETUP_ZIP, Site};
    }

    pub mod stand_in {
        pub use crate::released::stand_in::respond;
    }
}

pub mod shelf {
    pub use crate::app::storage::shelf::{
        MemoryShelf, NoShelf, Pending, Shelf, StorageError, Write,
    };
}

pub mod trace {
    pub use crate::app::steps::{
        Change, Excerpt, Fix, Part, Piece, Plan, Row, TemplateField, Trace, duration,
    };
    pub use crate::engine::log::{
        CallEnd, LoggedRequest as Request, ModelCall as Call, Step, StepState as State, Tokens,
        WebRequest as Fetch,
    };

    pub mod stored {
        pub use crate::app::steps::stored::{BUDGET, prefix, surplus};
    }
}

pub mod transcript {
    pub use crate::app::chat::transcript::{file_stem, markdown};
}

pub mod wording {
    pub use crate::app::wording::counted;
}
