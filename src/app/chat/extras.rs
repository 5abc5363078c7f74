//! A chat's folder and its model. They are a record of their own, since a [`Header`](super::Header) cannot grow.

use serde::{Deserialize, Serialize};

use crate::app::setup::json_file::Object;
use crate::app::setup::{STAND_IN_ADDRESS, Server, servers};
use crate::app::storage::record::{Record, is_default};
use crate::engine::config::Files;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChatExtras {
    /// Empty for none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub folder: String,
    /// Without one, the chat has the model that was used last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<ChatModel>,
}

impl ChatExtras {
    /// The start of its key, before its chat's id.
    pub const PREFIX: &str = "chat-extras/";
}

impl Record for ChatExtras {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChatModel {
    server: String,
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    samplers: Object,
}

impl ChatModel {
    /// None for the stand-in, which any real model should replace.
    pub fn of(server: &Server) -> Option<Self> {
        (server.address != STAND_IN_ADDRESS).then(|| Self {
            server: server.name.clone(),
            name: server.model.clone(),
            samplers: server.samplers.clone(),
        })
    }

    /// Its server with this model and these samplers. None if the server, or its model, is gone.
    pub fn server(&self, files: &Files) -> Option<Server> {
        let mut server = servers::named(files, &self.server)?;
        if server.model != self.name {
            server.models.iter().find(|it| it.name == self.name)?;
            server.pick_model(&self.name);
        }
        server.samplers.clone_from(&self.samplers);
        Some(server)
    }
}

#[cfg(test)]
mod tests {
    use crate::app::storage::record::is_written_back_whole;

    #[test]
    fn the_sample_of_its_format_is_read() {
        is_written_back_whole::<super::ChatExtras>(include_str!(
            "../../../tests/formats/chat-extras.v1.json"
        ));
    }
}
