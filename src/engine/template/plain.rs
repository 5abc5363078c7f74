use super::{Filled, Scope, Span};
use crate::engine::Result;

#[derive(Default)]
pub struct Parts;

impl Parts {
    pub fn parse(_source: &str) -> Self {
        Self
    }
    pub fn variables(&self, _source: &str) -> Vec<Span> {
        Vec::new()
    }
    pub fn fill(&self, source: &str, _scope: &dyn Scope) -> Result<Filled> {
        Ok(Filled {
            text: source.to_owned(),
            spans: Vec::new(),
        })
    }
}
