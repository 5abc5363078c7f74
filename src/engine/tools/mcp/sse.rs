//! The older HTTP+SSE: messages are posted to an address that the server names, and all answers come in one stream.

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::pin;

use futures::channel::oneshot;
use futures::future::{Either, select};
use futures::lock::Mutex;
use serde_json::Value;
use url::Url;

use super::failure::Failure;
use super::message::{Incoming, Outgoing};
use super::transport::Transport;
use crate::engine::llm::EventStream;

pub(super) struct Channel {
    post_url: String,
    /// The engine has no tasks of its own, so one of the waiting requests reads for all.
    stream: Mutex<EventStream>,
    waiting: RefCell<HashMap<u64, oneshot::Sender<Incoming>>>,
}

impl Channel {
    pub async fn open(transport: &Transport<'_>) -> Result<Self, Failure> {
        let mut stream = transport.open_stream().await?;
        let named = stream.next().await?.ok_or_else(Failure::closed)?;
        let base = Url::parse(&transport.server.url).map_err(|_| Failure::NotMcp)?;
        let post_url = base.join(named.trim()).map_err(|_| Failure::NotMcp)?;
        if post_url.origin() != base.origin() {
            let what = "wants its messages sent to another origin, which would get your token too.";
            return Err(Failure::Other(what.to_owned()));
        }
        Ok(Self {
            post_url: post_url.into(),
            stream: Mutex::new(stream),
            waiting: RefCell::default(),
        })
    }

    /// Null for a notification.
    pub async fn send(
        &self,
        transport: &Transport<'_>,
        message: &Outgoing,
    ) -> Result<Value, Failure> {
        let (sender, answer) = oneshot::channel();
        self.waiting
            .borrow_mut()
            .extend(message.id.map(|id| (id, sender)));
        transport.post(&self.post_url, message.body()).await?;
        if message.id.is_none() {
            return Ok(Value::Null);
        }
        let answer = match select(answer, pin!(self.read(transport))).await {
            Either::Left((answer, _)) => answer.map_err(|_| Failure::closed()),
            Either::Right((failure, mut answer)) => answer.try_recv().ok().flatten().ok_or(failure),
        };
        answer?.into_result()
    }

    /// Hands answers to their requests until the stream fails.
    async fn read(&self, transport: &Transport<'_>) -> Failure {
        let mut stream = self.stream.lock().await;
        loop {
            let data = match stream.next().await {
                Ok(Some(data)) => data,
                Ok(None) => return Failure::closed(),
                Err(failure) => return failure.into(),
            };
            if let Some(message) = transport.receive(&self.post_url, &data).await
                && let Some(id) = message.answers()
                && let Some(request) = self.waiting.borrow_mut().remove(&id)
            {
                // It may have run out of time.
                _ = request.send(message);
            }
        }
    }
}
