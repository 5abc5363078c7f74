//! Streamable HTTP: each message is a POST, which is answered by JSON or by a stream of events.

use std::time::Duration;

use serde_json::Value;

use super::McpServer;
use super::failure::Failure;
use super::message::Incoming;
use crate::engine::host::{HttpRequest, HttpResponse};
use crate::engine::llm::{EventStream, StreamFailure};
use crate::engine::tools::http::{Http, NoResponse, header, text_of};

pub(super) const EVENTS: &str = "text/event-stream";
/// Before a stream is resumed, unless the server names another.
const PAUSE: Duration = Duration::from_secs(1);

/// What all the requests of one exchange share.
#[derive(Clone)]
pub(super) struct Transport<'a> {
    pub http: &'a Http,
    pub server: &'a McpServer,
    /// Beside those of the server's file.
    pub headers: Vec<(String, String)>,
}

impl Transport<'_> {
    pub fn with(&self, more: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut extended = self.clone();
        extended.headers.extend(more);
        extended
    }

    pub async fn post(&self, url: &str, body: String) -> Result<HttpResponse, Failure> {
        let accepted = format!("application/json, {EVENTS}");
        let headers = [
            header("content-type", "application/json"),
            header("accept", accepted),
        ];
        let request = HttpRequest {
            method: "POST".to_owned(),
            body: Some(body),
            ..self.with(headers).request(url)
        };
        Failure::check(self.http.send(request).await?).await
    }

    pub async fn open_stream(&self) -> Result<EventStream, Failure> {
        let request = self
            .with([header("accept", EVENTS)])
            .request(&self.server.url);
        let response = Failure::check(self.http.send(request).await?).await?;
        has_events(&response)
            .then(|| EventStream::new(response))
            .ok_or(Failure::NotMcp)
    }

    /// The result of the request `id`, to which the server has given `response`.
    pub async fn result(&self, response: HttpResponse, id: u64) -> Result<Value, Failure> {
        if !has_events(&response) {
            let message = Incoming::parse(&text_of(response).await?);
            return message.ok_or(Failure::NotMcp)?.into_result();
        }
        let (mut stream, mut resumption) = (EventStream::new(response), None);
        loop {
            let ending = match stream.next().await {
                Ok(Some(data)) => match self.receive(&self.server.url, &data).await {
                    Some(message) if message.answers() == Some(id) => return message.into_result(),
                    _ => continue,
                },
                Ok(None) => Failure::closed(),
                Err(StreamFailure::TooLarge) => return Err(NoResponse::TooLarge.into()),
                Err(broken) => broken.into(),
            };
            resumption = stream.resumption().or(resumption);
            let (last_id, pause) = resumption.clone().ok_or(ending)?;
            self.http.host.sleep(pause.unwrap_or(PAUSE)).await;
            // Its own failure must not look as if the request had been refused, and may be sent again.
            let resumed = self.with([header("last-event-id", last_id)]);
            stream = resumed.open_stream().await.map_err(|_| Failure::closed())?;
        }
    }

    /// Reads an event. If that is a request of the server's, it is answered at `url`.
    pub async fn receive(&self, url: &str, data: &str) -> Option<Incoming> {
        let message = Incoming::parse(data)?;
        if let Some(reply) = message.reply() {
            // If the reply is lost and the server needs it, the call fails by itself.
            _ = self.post(url, reply).await;
        }
        Some(message)
    }

    fn request(&self, url: &str) -> HttpRequest {
        let mut headers = self.server.headers.clone();
        headers.retain(|(name, _)| self.headers.iter().all(|(own, _)| own != name));
        headers.extend_from_slice(&self.headers);
        HttpRequest {
            headers,
            // A redirect could carry a key in them to another host.
            follow_redirects: self.server.headers.is_empty(),
            ..HttpRequest::get(url)
        }
    }
}

fn has_events(response: &HttpResponse) -> bool {
    let media_type = response.header("content-type").unwrap_or_default();
    media_type.to_ascii_lowercase().starts_with(EVENTS)
}
