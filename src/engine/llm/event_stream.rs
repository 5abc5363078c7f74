//! Server-sent events from a server that is no model, one at a time.

use std::collections::VecDeque;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::{Fuse, LocalBoxStream};

use super::fault::Fault;
use super::framing::{Framer, Framing};
use crate::engine::host::{HostError, HttpResponse};

pub(crate) struct EventStream {
    body: Fuse<LocalBoxStream<'static, Result<Vec<u8>, HostError>>>,
    framer: Framer,
    unread: VecDeque<String>,
}

pub(crate) enum StreamFailure {
    Broken(HostError),
    TooLarge,
}

impl EventStream {
    pub fn new(response: HttpResponse) -> Self {
        Self {
            body: response.body.fuse(),
            framer: Framer::new(Framing::ServerSentEvents),
            unread: VecDeque::new(),
        }
    }

    /// The data of the next event, or none at the end. Dropping the future loses no event.
    pub async fn next(&mut self) -> Result<Option<String>, StreamFailure> {
        while self.unread.is_empty() && !self.body.is_done() {
            let read = self.body.next().await.transpose();
            let keep = &mut |data: &str| {
                self.unread.push_back(data.to_owned());
                Ok(())
            };
            let framed = match read.map_err(StreamFailure::Broken)? {
                Some(bytes) => self.framer.push(&bytes, keep),
                None => self.framer.finish(keep),
            };
            framed.map_err(|fault| match fault {
                Fault::Reported(words) => StreamFailure::Broken(HostError(words)),
                _ => StreamFailure::TooLarge,
            })?;
        }
        Ok(self.unread.pop_front())
    }

    /// The id after which the server can resume the stream, and the pause that it asks for first.
    pub fn resumption(&self) -> Option<(String, Option<Duration>)> {
        Some((self.framer.last_id.clone()?, self.framer.retry))
    }
}
