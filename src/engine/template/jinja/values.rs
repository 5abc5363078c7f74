//! The engine's variables as minijinja's values.
//!
//! minijinja asks for `Send + Sync`, but no value outlives the call that fills in a template, so a
//! `SendWrapper` is never touched from another thread.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::value::{Enumerator, Object, ObjectExt, ObjectRepr, Tuple, ValueKind};
use minijinja::{State, Value};
use send_wrapper::SendWrapper;
use serde_json::Value as Json;

use super::arguments::positional;
use super::output::{OUTPUT_NAME, Output};
use super::{Outcome, check_depth, check_length};
use crate::engine::template::{LazyList, Scope, Variable};

/// What a copy of a list or an object takes beyond its items, in units of fuel.
const CONTAINER_FUEL: u64 = 8;

/// The variables of one run of a template. Each is computed on its first use.
pub struct Context {
    scope: SendWrapper<Rc<dyn Scope>>,
    known: SendWrapper<RefCell<HashMap<String, Option<Value>>>>,
}

impl Context {
    pub fn new_value(scope: Rc<dyn Scope>, output: Output) -> Value {
        let known = [(OUTPUT_NAME.to_owned(), Some(Value::from_object(output)))];
        Value::from_object(Self {
            scope: SendWrapper::new(scope),
            known: SendWrapper::new(RefCell::new(known.into())),
        })
    }
}

impl Object for Context {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<Value> {
        if let Some(known) = self.known.borrow().get(name) {
            return known.clone();
        }
        let value = self.scope.get(name).map(from_variable);
        let mut known = self.known.borrow_mut();
        known.entry(name.to_owned()).or_insert(value).clone()
    }
}

/// An object from a variable. Unlike one that a template builds, it is known to be bounded.
#[derive(Debug)]
struct JsonObject(IndexMap<Arc<str>, Value>);

impl Object for JsonObject {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        self.0.get(key).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.mapped_enumerator(|this| Box::new(this.0.keys().cloned().map(Value::from)))
    }
}

/// A list whose items are each made once, on their first use.
struct List {
    source: SendWrapper<Rc<dyn LazyList>>,
    known: SendWrapper<RefCell<HashMap<usize, Value>>>,
}

impl List {
    fn item(&self, index: usize) -> Option<Value> {
        if let Some(known) = self.known.borrow().get(&index) {
            return Some(known.clone());
        }
        let item = from_json(&self.source.item(index)?);
        self.known.borrow_mut().insert(index, item.clone());
        Some(item)
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.item(key.as_usize()?)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::RevIter(Box::new(Items(self.clone(), 0..self.source.length())))
    }
}

/// Unlike minijinja's own iterator, this one does not make the items that a slice skips.
struct Items(Arc<List>, Range<usize>);

impl Iterator for Items {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.0.item(self.1.next()?)
    }

    fn nth(&mut self, skipped: usize) -> Option<Value> {
        self.0.item(self.1.nth(skipped)?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.1.size_hint()
    }
}

impl DoubleEndedIterator for Items {
    fn next_back(&mut self) -> Option<Value> {
        self.0.item(self.1.next_back()?)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<variables>")
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<list>")
    }
}

fn from_variable(variable: Variable) -> Value {
    match variable {
        Variable::Text(text) => text.into(),
        Variable::Authored(template) => template.source().into(),
        Variable::Json(json) => from_json(&json),
        Variable::List(source) => Value::from_object(List {
            source: SendWrapper::new(source),
            known: SendWrapper::new(RefCell::default()),
        }),
    }
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => ().into(),
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => match number.as_i128() {
            Some(whole) => integer(whole),
            None => number.as_f64().into(),
        },
        Json::String(text) => text.as_str().into(),
        Json::Array(items) => items.iter().map(from_json).collect(),
        Json::Object(entries) => {
            let entries = entries
                .iter()
                .map(|(k, v)| (k.as_str().into(), from_json(v)));
            Value::from_object(JsonObject(entries.collect()))
        }
    }
}

/// In the narrow form where it fits, which is the one that minijinja computes with.
pub fn integer(whole: i128) -> Value {
    i64::try_from(whole).map_or_else(|_| whole.into(), Value::from)
}

/// Collects at a price, since a lazy sequence can be far longer than memory.
pub fn collect(state: &State, items: &mut dyn Iterator<Item = Value>) -> Outcome<Vec<Value>> {
    let (announced, _) = items.size_hint();
    state.consume_fuel(announced as u64)?;
    let mut collected = Vec::with_capacity(announced);
    for item in items {
        if collected.len() >= announced {
            state.consume_fuel(1)?;
        }
        collected.push(item);
    }
    Ok(collected)
}

/// A slice or a range as a list; any other value as it is.
pub fn in_memory(state: &State, value: Value) -> Outcome {
    match value.kind() {
        ValueKind::Iterable => Ok(collect(state, &mut value.try_iter()?)?.into()),
        _ => Ok(value),
    }
}

/// Charges for the memory of a new value as minijinja does.
pub fn charge(state: &State, value: &Value) -> Outcome<()> {
    let units = match value.as_str() {
        Some(text) => text.len() / 64,
        None => value.len().unwrap_or_default(),
    };
    state.consume_fuel(units as u64)
}

/// The items of a loop. minijinja does not know the length of a string that it loops over.
pub fn each(state: &mut State, args: &[Value]) -> Outcome {
    let [items] = positional(args);
    match items.kind() {
        ValueKind::String => Ok(collect(state, &mut items.try_iter()?)?.into()),
        _ => Ok(items),
    }
}

/// Bounds a value that is about to be stored, as only a stored value can grow from step to step.
pub fn keep(state: &mut State, args: &[Value]) -> Outcome {
    let [value, in_namespace] = positional(args);
    let copy = deep_copy(state, &value, 0)?;
    // A map may be a namespace or `loop`, which must stay itself. Within a namespace it is
    // copied all the same, or that namespace could come to hold itself.
    let stays_itself = value.kind() == ValueKind::Map && !in_namespace.is_true();
    Ok(if stays_itself { value } else { copy })
}

fn deep_copy(state: &State, value: &Value, depth: usize) -> Outcome {
    check_depth(depth)?;
    check_length(value.as_str().map_or(0, str::len))?;
    let is_variable = value.downcast_object_ref::<List>().is_some()
        || value.downcast_object_ref::<JsonObject>().is_some();
    if is_variable || value.as_object().is_none() {
        return Ok(value.clone());
    }
    state.consume_fuel(CONTAINER_FUEL)?;
    let copy = |item: &Value| deep_copy(state, item, depth + 1);
    match value.kind() {
        ValueKind::Map => {
            let keys = collect(state, &mut value.try_iter()?)?;
            let entry = |key| Ok((copy(key)?, copy(&value.get_item(key)?)?));
            let entries: Outcome<Vec<_>> = keys.iter().map(entry).collect();
            Ok(Value::from_pairs(entries?))
        }
        ValueKind::Seq | ValueKind::Iterable => {
            let items = collect(state, &mut value.try_iter()?)?;
            let items = items.iter().map(copy).collect::<Outcome<Vec<_>>>()?;
            Ok(if value.is_tuple() {
                Tuple::from(items).into()
            } else if value.get_attr("grouper")?.is_undefined() {
                items.into()
            } else {
                // A group of `groupby` has names for its two items.
                value.clone()
            })
        }
        _ => Ok(value.clone()),
    }
}
