use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value;

use super::fields::{Reader, fields, key};
use super::{ConfigFile, FileKind, Profile, into_object};
use crate::engine::template::Syntax;
use crate::engine::{Error, Result};

/// A file in `Configs/Routing`: categories by name, in the order of the file.
pub struct Routes(pub IndexMap<String, Category>);

fields! {
    /// One category of a routing file.
    pub struct Category {
        /// What belongs in this category, in words for the categorizer.
        #[label = "What belongs here"]
        pub description: String = key("description").common(),
        /// The workflow that answers such requests.
        #[label = "Workflow"]
        pub workflow: String = key("workflow").names(FileKind::Workflow).common(),
    }
}

impl ConfigFile for Routes {
    fn parse(_path: &str, json: Value, _errors: &mut Vec<Error>) -> Result<Self> {
        let category = |(name, json): (String, Value)| {
            let object = into_object(json).map_err(|error| error.in_field(&name))?;
            let mut reader = Reader::new(&object, Syntax::Plain);
            let category = reader.read();
            match reader.errors.pop() {
                Some(error) => Err(error.reworded(|cause| format!("in \"{name}\", {cause}"))),
                None => Ok((name, category)),
            }
        };
        let categories: Result<_> = into_object(json)?.into_iter().map(category).collect();
        categories.map(Self)
    }
}

impl Profile {
    /// Loads the user's routing file.
    pub fn routes(&self) -> Result<Rc<Routes>> {
        let name = self.setting("routingConfig", &self.user.routing_config)?;
        let kind = FileKind::Routing;
        self.config.load(kind, name, &[kind.path(&[name])])
    }
}
