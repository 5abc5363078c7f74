//! How a site looks to its visitors, and what it lets them do.

use std::rc::Rc;

use serde_json::json;

use super::{SITE_FILE, read_part, write_part};
use crate::app::setup::json_file;
use crate::engine::Result;
use crate::engine::config::Files;
use crate::engine::config::fields::{fields, key};

fields! {
    #[derive(Clone, Debug, Default, PartialEq)]
    pub(crate) struct VisitorPage {
        /// Visitors get the chat and nothing else.
        pub chat_only: bool = key("chatOnly"),
        /// They can open a reply's steps all the same.
        pub show_steps: bool = key("showSteps"),
        /// A CSS colour. The page keeps its hue, and sets its lightness for contrast.
        pub accent: String = key("accent"),
        /// The address of a picture.
        pub logo: String = key("logo"),
        /// Questions to click in an empty chat.
        pub starters: Vec<String> = key("starters"),
        /// The site's server answers the first message, with no set-up.
        pub auto_connect: bool = key("autoConnect"),
        /// The site lacks the program that runs a chat model in the tab.
        pub no_model_in_tab: bool = key("noModelInTab"),
        /// The files, and the folders with their final `/`, that the owner has ticked in Publish.
        pub added: Vec<String> = key("addedFiles"),
    }
}

/// What only some sites need the files of. `Feature` in `www/site/files.ts` has the same names.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) enum Feature {
    #[serde(rename = "screens")]
    Screens,
    #[serde(rename = "steps")]
    Steps,
    #[serde(rename = "chat model")]
    ChatModel,
    #[serde(rename = "embeddings")]
    Embeddings,
    #[serde(rename = "python")]
    Python,
}

impl VisitorPage {
    pub fn read(files: &Files) -> Result<Self> {
        read_part(files).map(Rc::unwrap_or_clone)
    }

    /// What Publish starts from: the last site's choices, or else the smallest site.
    pub fn to_propose(files: &Files, has_own_model: bool) -> Self {
        let is_first =
            json_file::read(files, SITE_FILE).is_none_or(|site| !site.contains_key("chatOnly"));
        let mut page = Self::read(files).unwrap_or_default();
        page.chat_only |= is_first;
        page.no_model_in_tab |= is_first && !has_own_model;
        page
    }

    pub fn has_steps(&self) -> bool {
        !self.chat_only || self.show_steps
    }

    pub fn includes(&self, path: &str) -> bool {
        self.added.iter().any(|ticked| covers(ticked, path))
    }

    /// Without the ticks that no longer apply, whose names would be public.
    pub(super) fn with_added_among(&self, paths: &[String]) -> Self {
        let mut page = self.clone();
        page.added
            .retain(|ticked| paths.iter().any(|path| covers(ticked, path)));
        page
    }

    pub fn features(&self, embeds_in_tab: bool, runs_python: bool) -> Vec<Feature> {
        let wanted = [
            (Feature::Screens, !self.chat_only),
            (Feature::Python, runs_python),
            (Feature::Steps, self.has_steps()),
            (Feature::ChatModel, !self.no_model_in_tab),
            (
                Feature::Embeddings,
                embeds_in_tab || !(self.chat_only || self.no_model_in_tab),
            ),
        ];
        wanted
            .into_iter()
            .filter_map(|(feature, is_wanted)| is_wanted.then_some(feature))
            .collect()
    }

    pub(super) fn write(&self, files: &mut Files) {
        let list = |items: &[String]| (!items.is_empty()).then(|| json!(items));
        let values = json!({
            "chatOnly": self.chat_only,
            "showSteps": self.show_steps.then_some(true),
            "accent": self.accent.trim(),
            "logo": self.logo.trim(),
            "starters": list(&self.starters),
            "autoConnect": self.auto_connect.then_some(true),
            "noModelInTab": self.no_model_in_tab.then_some(true),
            "addedFiles": list(&self.added),
        });
        write_part(files, values);
    }
}

fn covers(ticked: &str, path: &str) -> bool {
    ticked == path || (ticked.ends_with('/') && path.starts_with(ticked))
}

/// The tag that adds the site's assistant to another page. The owner fills in its address.
pub(crate) fn embed_tag(page: &VisitorPage) -> String {
    let accent = page.accent.replace(['"', '<', '>'], "");
    let accent = (!accent.is_empty()).then(|| format!(" data-accent=\"{accent}\""));
    format!(
        "<script src=\"https://example.org/assistant/embed.js\"{} async></script>",
        accent.unwrap_or_default()
    )
}
