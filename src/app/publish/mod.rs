//! Published sites: the setup that an owner puts beside the page, and what a visitor gets of it.

mod assistant;
mod default_model;
mod endpoints;
mod landing;
mod model_settings;
mod page;
mod publication;
mod sites;

use std::rc::Rc;

use serde_json::{Value, json};

use super::setup::{Choice, Edits, HOME_USER, json_file, listed};
use crate::engine::config::fields::{Fields, fields, key};
use crate::engine::config::{Config, FileKind, Files, suggest};
use crate::engine::{Error, Result};
pub(crate) use assistant::Assistant;
pub use default_model::DefaultModel;
pub(crate) use endpoints::follow_visitors_model;
pub(crate) use landing::{ChatDefaults, Landing};
pub(crate) use model_settings::ModelSettings;
pub(crate) use page::{Feature, VisitorPage, embed_tag};
pub use publication::Publication;
pub(crate) use publication::{Proposal, Selected};
pub(crate) use sites::{as_published_with, make_way_for};

/// The name of an exported setup, and of the one beside `index.html`.
pub const SETUP_ZIP: &str = "tabloom-setup.zip";
pub(crate) const SITE_FILE: &str = "Configs/site.json";

fields! {
    /// How a site presents itself. Any part may be empty.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Site {
        /// The name of the site.
        pub title: String = key("title"),
        /// Shown on the first screen, and in an empty chat.
        pub greeting: String = key("greeting"),
        /// The workflow of a new chat, as the picker names it.
        pub workflow: String = key("workflow"),
        /// The user whom that workflow belongs to.
        pub user: String = key("user"),
        /// The address that the first screen proposes.
        pub server: String = key("server"),
        /// The model to pick, if the visitor's server lists it.
        pub model: String = key("model"),
        /// The URL of a model that the first screen offers to run in the tab.
        pub gguf: String = key("gguf"),
    }
}

impl Site {
    /// The default if `files` describe none.
    pub fn read(files: &Files) -> Result<Self> {
        read_part(files).map(Rc::unwrap_or_clone)
    }

    pub fn write(&self, files: &mut Files) {
        let site = json!({
            "title": self.title.trim(),
            "greeting": self.greeting.trim(),
            "workflow": self.workflow,
            "user": self.user,
            "server": self.server,
            "model": self.model,
            "gguf": self.gguf.trim(),
        });
        files.insert(SITE_FILE, json_file::print(&site));
    }

    pub fn choose(&mut self, choice: &Choice) {
        self.workflow.clone_from(&choice.label);
        choice.user().clone_into(&mut self.user);
    }

    /// The workflow that it names. With no name, the first of the imported user, else the first that
    /// is no sample, else the plain one.
    pub fn choice(&self, files: &Files) -> Result<Choice> {
        let mut listed = listed(files);
        listed.retain(|it| self.user.is_empty() || it.choice.user() == self.user);
        let choices = || listed.iter().map(|it| &it.choice);
        let found = if self.workflow.is_empty() {
            let rank = |choice: &&Choice| (choice.user() == HOME_USER, choice.is_sample());
            let for_chat = listed.iter().filter(|it| it.is_for_chat());
            for_chat.map(|it| &it.choice).min_by_key(rank)
        } else {
            // An imported user's workflows come last, and win over a sample of the same name.
            choices().rfind(|choice| choice.label == self.workflow)
        };
        found.cloned().ok_or_else(|| {
            let name = &self.workflow;
            let remedy = match suggest(name, choices().map(|choice| &*choice.label)) {
                Some(similar) => format!("Did you mean \"{similar}\"?"),
                None => "Name one that the Workflow picker shows.".to_owned(),
            };
            let error = Error::config(format!("there is no workflow named \"{name}\". {remedy}"));
            error.in_field("workflow").in_file(SITE_FILE)
        })
    }
}

/// Some fields of the site's file. With no such file, each has its default.
fn read_part<T: Fields + 'static>(files: &Files) -> Result<Rc<T>> {
    let file = [(SITE_FILE, files.get(SITE_FILE).unwrap_or("{}"))];
    let paths = [SITE_FILE.to_owned()];
    Config::new(Files::from_iter(file)).load(FileKind::User, SITE_FILE, &paths)
}

/// Adds those of `values` that are not empty to the site's file.
fn write_part(files: &mut Files, values: Value) {
    json_file::update(files, SITE_FILE, &|site| {
        let values = values.as_object().into_iter().flatten();
        let given = values.filter(|(_, it)| ![json!(null), json!(""), json!({})].contains(it));
        site.extend(given.map(|(key, value)| (key.clone(), value.clone())));
    });
}

/// What a visitor gets of the zip beside the page. An error affects only its own part.
#[derive(Clone, Debug, Default)]
pub struct Published {
    /// The setup of a new visitor, which names none of the owner's servers.
    pub edits: Edits,
    pub site: Site,
    /// The workflow to land in. None if nothing is published.
    pub choice: Option<Choice>,
    pub errors: Vec<Error>,
}

impl Published {
    /// `compose` is that of [`Import::read`](super::workflows::import::Import::read).
    pub fn read(zip: Vec<u8>, compose: fn(&str) -> String) -> Self {
        let mut published = Rc::unwrap_or_clone(Assistant::read(zip, compose).published);
        follow_visitors_model(&mut published.edits);
        published
    }
}
