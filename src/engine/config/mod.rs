//! Configuration files, parsed into types.
//!
//! A file is parsed when it is first needed, and once. Parsing yields a value and every problem in
//! the file; only a run that needs a file with an error fails.

mod builtin;
mod credential;
mod endpoint;
pub mod fields;
mod files;
mod loading;
mod lookalikes;
mod overlay;
mod profile;
mod prompt_template;
mod roles;
mod routes;
mod user;
mod values;
mod variables;
mod wording;

use serde_json::{Map, Value};

pub use builtin::BUILT_IN;
pub(crate) use credential::is_credential_name;
pub use endpoint::{ApiType, Endpoint};
pub(crate) use endpoint::{ApiTypeExtras, EndpointExtras};
pub use files::{Files, parse_json, suggest};
pub use loading::Config;
pub(crate) use overlay::{Overlay, Patch};
pub use profile::Profile;
pub use prompt_template::PromptTemplate;
pub use routes::{Category, Routes};
pub use user::User;
pub(crate) use values::Seconds;
pub use values::{Choice, Early, EstimationLevel, FromText, Printed, Typed};
pub use variables::{Needs, Variables};

pub use super::file_kind::FileKind;
pub use crate::released::engine::config::*;

use super::template::Syntax;
use super::{Error, Result};
use fields::{Fields, Reader};

/// A type that a whole configuration file parses into.
pub trait ConfigFile: Sized + 'static {
    /// Fails if nothing can be made of the file, and otherwise adds what is wrong to `errors`.
    fn parse(path: &str, json: Value, errors: &mut Vec<Error>) -> Result<Self>;

    /// The same, for a type whose parsing depends on what is registered with `config`.
    fn parse_in(
        _config: &Config,
        path: &str,
        json: Value,
        errors: &mut Vec<Error>,
    ) -> Result<Self> {
        Self::parse(path, json, errors)
    }
}

impl<T: Fields + 'static> ConfigFile for T {
    fn parse(_path: &str, json: Value, errors: &mut Vec<Error>) -> Result<Self> {
        let object = into_object(json)?;
        let mut reader = Reader::new(&object, Syntax::Plain);
        let value = reader.read();
        errors.append(&mut reader.errors);
        Ok(value)
    }
}

/// A file that goes to a server as it is written: a preset, or a JSON Schema.
pub struct Verbatim(pub Map<String, Value>);

impl ConfigFile for Verbatim {
    fn parse(_path: &str, json: Value, _errors: &mut Vec<Error>) -> Result<Self> {
        into_object(json).map(Self)
    }
}

fn into_object(json: Value) -> Result<Map<String, Value>> {
    match json {
        Value::Object(object) => Ok(object),
        _ => Err(Error::config("expected a JSON object, in { and }.")),
    }
}
