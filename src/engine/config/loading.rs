//! [`Config`]: finds files, applies overrides to them, and parses each once.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::lookalikes::Lookalikes;
use super::{ConfigFile, FileKind, Files, Overlay, builtin, parse_json};
use crate::engine::parts::is_parser_missing;
use crate::engine::{Error, Result};

/// A usable value, or at least one error.
type Parsed<T> = Result<Rc<T>, Rc<[Error]>>;

/// By the type that a file was parsed into, and its path.
type Cache = RefCell<HashMap<(TypeId, String), Parsed<dyn Any>>>;

/// A set of files, and what has been parsed of them so far.
pub struct Config {
    base: Rc<BaseConfig>,
    overlay: Overlay,
    /// Only the files that the overlay changes.
    patched: Cache,
    stand_ins_used: RefCell<Vec<(FileKind, String)>>,
}

/// What configurations that differ only in their overlay share.
#[derive(Default)]
struct BaseConfig {
    files: Files,
    /// Additions to the parsers, newest first. They are node types, which this module cannot name.
    registered: Vec<&'static dyn Any>,
    parsed: Cache,
    lookalikes: OnceCell<Lookalikes>,
}

impl BaseConfig {
    fn new(files: Files, registered: Vec<&'static dyn Any>) -> Rc<Self> {
        Rc::new(Self {
            files,
            registered,
            ..Self::default()
        })
    }
}

impl Config {
    /// Nothing is parsed until it is needed.
    pub fn new(files: Files) -> Rc<Self> {
        Self::over(BaseConfig::new(files, Vec::new()), Overlay::default())
    }

    /// Other files, with the same registrations and overlay.
    pub(crate) fn with_files(&self, files: Files) -> Rc<Self> {
        let base = BaseConfig::new(files, self.base.registered.clone());
        Self::over(base, self.overlay.clone())
    }

    /// The same files, to be parsed anew with one more registration.
    pub(crate) fn with_registered(&self, addition: &'static dyn Any) -> Rc<Self> {
        let registered = [&[addition], &self.base.registered[..]].concat();
        let base = BaseConfig::new(self.files().clone(), registered);
        Self::over(base, self.overlay.clone())
    }

    /// Only the files that `overlay` changes are parsed again.
    pub(crate) fn with_overlay(&self, overlay: Overlay) -> Rc<Self> {
        Self::over(self.base.clone(), overlay)
    }

    fn over(base: Rc<BaseConfig>, overlay: Overlay) -> Rc<Self> {
        Rc::new(Self {
            base,
            overlay,
            patched: Cache::default(),
            stand_ins_used: RefCell::default(),
        })
    }

    pub(crate) fn registered<T: Any>(&self) -> Vec<&'static T> {
        let all = self.base.registered.iter().copied();
        all.filter_map(<dyn Any>::downcast_ref).collect()
    }

    /// The files, without the built-in ones.
    pub fn files(&self) -> &Files {
        &self.base.files
    }

    /// The text of the user's file at `path`, else of the built-in one. Overrides do not show in it.
    pub fn text(&self, path: &str) -> Option<&str> {
        self.files().get(path).or_else(|| builtin::text(path))
    }

    /// Whether a file or an override gives `path` content.
    pub(crate) fn exists(&self, path: &str) -> bool {
        self.text(path).is_some() || self.overlay.creates(path)
    }

    /// The content at `path`, with overrides applied. An empty object if there is none.
    pub(crate) fn json(&self, path: &str) -> Result<Value> {
        let written = self.text(path).map(parse_json).transpose()?;
        let json = written.unwrap_or_else(|| Map::new().into());
        self.overlay.apply(path, json)
    }

    /// The kind and name of each missing file that has got a stand-in, in the order of first use.
    pub(crate) fn stand_ins_used(&self) -> Vec<(FileKind, String)> {
        self.stand_ins_used.borrow().clone()
    }

    /// Loads the first of `paths` that exists. The error for none names `name` and the first path.
    pub fn load<T: ConfigFile>(
        &self,
        kind: FileKind,
        name: &str,
        paths: &[String],
    ) -> Result<Rc<T>> {
        let value = self.load_as(TypeId::of::<T>(), parser::<T>, kind, name, paths)?;
        Ok(value.downcast().expect("the cache is keyed by type"))
    }

    /// Every error in the file at `path`, read as a `T`.
    pub fn errors<T: ConfigFile>(&self, path: &str) -> Vec<Error> {
        match self.parsed(TypeId::of::<T>(), parser::<T>, path) {
            Some(Err(errors)) => errors.to_vec(),
            _ => Vec::new(),
        }
    }

    /// Apart from [`Self::load`] so that it is compiled once, not for each type.
    fn load_as(
        &self,
        id: TypeId,
        parser: Parser,
        kind: FileKind,
        name: &str,
        paths: &[String],
    ) -> Result<Rc<dyn Any>> {
        let found = paths.iter().find_map(|path| self.parsed(id, parser, path));
        match found.or_else(|| self.stand_in(parser, kind, name, paths.first()?)) {
            Some(parsed) => parsed.map_err(|errors| errors[0].clone()),
            None => {
                let lookalikes = &self.base.lookalikes;
                let lookalikes = lookalikes.get_or_init(|| Lookalikes::of(self.files()));
                Err(lookalikes.missing(kind, name, paths))
            }
        }
    }

    fn parsed(&self, id: TypeId, parser: Parser, path: &str) -> Option<Parsed<dyn Any>> {
        if !self.exists(path) {
            return None;
        }
        let mut cache = match self.overlay.changes(path) {
            true => self.patched.borrow_mut(),
            false => self.base.parsed.borrow_mut(),
        };
        let key = (id, path.to_owned());
        if let Some(parsed) = cache.get(&key) {
            return Some(parsed.clone());
        }
        let parsed = self.parse(parser, path, self.json(path));
        if !is_parser_missing() {
            cache.insert(key, parsed.clone());
        }
        Some(parsed)
    }

    fn stand_in(
        &self,
        parser: Parser,
        kind: FileKind,
        name: &str,
        path: &str,
    ) -> Option<Parsed<dyn Any>> {
        let json = self.overlay.stand_in(kind)?;
        let (mut used, missing) = (self.stand_ins_used.borrow_mut(), (kind, name.to_owned()));
        if !used.contains(&missing) {
            used.push(missing);
        }
        Some(self.parse(parser, path, Ok(json)))
    }

    fn parse(&self, parser: Parser, path: &str, json: Result<Value>) -> Parsed<dyn Any> {
        let mut errors = Vec::new();
        match json.and_then(|json| parser(self, path, json, &mut errors)) {
            Ok(value) if errors.is_empty() => return Ok(value),
            Ok(_) => {}
            Err(error) => errors.push(error),
        }
        Err(errors.into_iter().map(|e| e.in_file(path)).collect())
    }
}

type Parser = fn(&Config, &str, Value, &mut Vec<Error>) -> Result<Rc<dyn Any>>;

fn parser<T: ConfigFile>(
    config: &Config,
    path: &str,
    json: Value,
    errors: &mut Vec<Error>,
) -> Result<Rc<dyn Any>> {
    Ok(Rc::new(T::parse_in(config, path, json, errors)?))
}
