//! Cuts the bytes of a stream into its JSON texts, wherever the network has cut them.

use std::borrow::Cow;
use std::mem;
use std::time::Duration;

use super::fault::Fault;
use crate::engine::limits::{TEXT_BYTES, check_size};

#[derive(Clone, Copy, PartialEq)]
pub enum Framing {
    ServerSentEvents,
    JsonLines,
}

type OnData<'a> = dyn FnMut(&str) -> Result<(), Fault> + 'a;

pub struct Framer {
    framing: Framing,
    /// The start of a line whose end has not come.
    line: Vec<u8>,
    /// The data lines of the current event, each with a line feed after it.
    data: String,
    on_first_line: bool,
    /// The last line ended in CR, so a LF that comes next is part of that ending.
    after_cr: bool,
    /// The latest of these two fields, in any event.
    pub last_id: Option<String>,
    pub retry: Option<Duration>,
}

impl Framer {
    pub fn new(framing: Framing) -> Self {
        Self {
            framing,
            line: Vec::new(),
            data: String::new(),
            on_first_line: true,
            after_cr: false,
            last_id: None,
            retry: None,
        }
    }

    pub fn push(&mut self, mut bytes: &[u8], on_data: &mut OnData) -> Result<(), Fault> {
        while !bytes.is_empty() {
            if mem::take(&mut self.after_cr) {
                bytes = bytes.strip_prefix(b"\n").unwrap_or(bytes);
            }
            let end = match self.framing {
                Framing::ServerSentEvents => memchr::memchr2(b'\n', b'\r', bytes),
                Framing::JsonLines => memchr::memchr(b'\n', bytes),
            };
            let (part, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
            check_size(
                "one line of the stream",
                self.line.len() + part.len(),
                TEXT_BYTES,
            )?;
            self.line.extend_from_slice(part);
            let Some((ending, rest)) = rest.split_first() else {
                break;
            };
            (bytes, self.after_cr) = (rest, *ending == b'\r');
            self.end_line(on_data)?;
        }
        Ok(())
    }

    /// Passes on a last line or event that lacks its ending.
    pub fn finish(&mut self, on_data: &mut OnData) -> Result<(), Fault> {
        self.end_line(on_data)?;
        self.end_event(on_data)
    }

    fn end_line(&mut self, on_data: &mut OnData) -> Result<(), Fault> {
        let mut bytes = mem::take(&mut self.line);
        // The strict check is many times faster.
        let text =
            str::from_utf8(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Cow::from);
        let line = match mem::take(&mut self.on_first_line) {
            true => without_bom(&text),
            false => &text,
        };
        match self.framing {
            Framing::ServerSentEvents => self.read_field(line, on_data)?,
            Framing::JsonLines => on_data(line)?,
        }
        // Handing the buffer back saves an allocation for each line.
        bytes.clear();
        self.line = bytes;
        Ok(())
    }

    fn read_field(&mut self, line: &str, on_data: &mut OnData) -> Result<(), Fault> {
        if line.is_empty() {
            return self.end_event(on_data);
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match field {
            "data" => {
                check_size(
                    "one event of the stream",
                    self.data.len() + value.len(),
                    TEXT_BYTES,
                )?;
                self.data.extend([value, "\n"]);
            }
            "id" => self.last_id = Some(value.to_owned()),
            "retry" => self.retry = value.parse().ok().map(Duration::from_millis),
            // No standard has this line, but llama-server has sent it.
            "error" if value.starts_with('{') => return Err(Fault::Reported(value.to_owned())),
            _ => {}
        }
        Ok(())
    }

    fn end_event(&mut self, on_data: &mut OnData) -> Result<(), Fault> {
        let result = self.data.strip_suffix('\n').map_or(Ok(()), on_data);
        self.data.clear();
        result
    }
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
