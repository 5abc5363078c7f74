//! The text that a template writes, with the span of each printed expression.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use minijinja::value::Object;
use minijinja::{State, Value};

use super::arguments::positional;
use super::{Outcome, print};
use crate::engine::template::{Filled, Span, check_length};

/// The name under which a running template finds its output. No template can spell it.
pub const OUTPUT_NAME: &str = "\0output";

/// Its clones share one text.
#[derive(Clone, Debug, Default)]
pub struct Output(Arc<Mutex<Written>>);

#[derive(Debug, Default)]
struct Written {
    bytes: Vec<u8>,
    /// With the number of the expression.
    spans: Vec<(usize, Range<usize>)>,
}

/// The value of a printed expression, and the number of that expression.
#[derive(Debug)]
struct Marked(Value, usize);

impl Object for Marked {}
impl Object for Output {}

impl Output {
    pub fn finish(&self, expressions: &[String]) -> Filled {
        let Written { bytes, spans } = std::mem::take(&mut *self.written());
        let span = |(number, range): (usize, Range<usize>)| {
            let name = expressions.get(number)?.clone();
            Some(Span { name, range })
        };
        Filled {
            text: String::from_utf8_lossy(&bytes).into_owned(),
            spans: spans.into_iter().filter_map(span).collect(),
        }
    }

    fn written(&self) -> MutexGuard<'_, Written> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl io::Write for Output {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let bytes = &mut self.written().bytes;
        check_length(bytes.len() + more.len()).map_err(io::Error::other)?;
        bytes.extend_from_slice(more);
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn mark(_: &mut State, args: &[Value]) -> Outcome {
    let [value, number] = positional(args);
    Ok(Value::from_object(Marked(value, number.try_into()?)))
}

/// Prints a value, and notes its span.
pub fn write(out: &mut minijinja::Output, state: &mut State, value: &Value) -> Outcome<()> {
    let Some(Marked(value, number)) = value.downcast_object_ref() else {
        return Ok(out.write_str(&print::text(state, value)?)?);
    };
    let output = state.lookup(OUTPUT_NAME).unwrap_or_default();
    let output = output.downcast_object::<Output>().unwrap_or_default();
    let start = output.written().bytes.len();
    out.write_str(&print::text(state, value)?)?;
    // Within a macro or a `set` block the text goes to a value, and the output has not grown.
    let mut written = output.written();
    let range = start..written.bytes.len();
    if !range.is_empty() {
        written.spans.push((*number, range));
    }
    Ok(())
}
