//! Finds out what a server speaks, lists its tools and calls them. It knows no timeouts and no sign-in.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use futures::lock::Mutex;
use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::headers::encoded;
use super::message::{HEADER_MISMATCH, Outgoing, STATELESS_VERSION, UNSUPPORTED_VERSION};
use super::session::{Ids, Session};
use super::tool::{Listing, ToolResult};
use super::transport::Transport;
use crate::engine::tools::http::header;

const LIST: &str = "tools/list";
const MOST_PAGES: usize = 1000;
/// How often one call is sent again, for a server that asks for more.
const MOST_ROUND_TRIPS: usize = 8;

/// What an engine remembers of a server from run to run.
#[derive(Default)]
pub(super) struct Remembered {
    /// Never one over HTTP+SSE, whose open stream would keep a process alive.
    session: RefCell<Option<Session>>,
    is_sse: Cell<bool>,
    ids: Ids,
    pub listing: RefCell<Option<Rc<Listing>>>,
}

pub(super) struct Connection {
    pub remembered: Rc<Remembered>,
    /// Locked while one is opened, so that calls side by side share it.
    session: Mutex<Option<Session>>,
}

/// One call of a tool.
pub(super) struct Call<'a> {
    pub tool: &'a str,
    pub arguments: &'a Map<String, Value>,
    /// The session and the id of the request that is under way.
    pub pending: RefCell<Option<(Session, u64)>>,
}

impl Connection {
    pub fn new(remembered: Rc<Remembered>) -> Self {
        let session = Mutex::new(remembered.session.borrow().clone());
        Self {
            remembered,
            session,
        }
    }

    pub async fn list(&self, transport: &Transport<'_>) -> Result<Rc<Listing>, Failure> {
        let known = self.session.lock().await.clone();
        if let Some(session) = known {
            match self.pages(transport, &session, None).await {
                // The server may have been restarted, or replaced.
                Err(failure) if failure.suggests_handshake() => self.forget().await,
                listed => return listed,
            }
        }
        let (session, first_page) = self.session(transport).await?;
        self.pages(transport, &session, first_page).await
    }

    pub async fn call(
        &self,
        transport: &Transport<'_>,
        call: &Call<'_>,
    ) -> Result<ToolResult, Failure> {
        let (session, first_page) = self.session(transport).await?;
        if first_page.is_some() {
            self.pages(transport, &session, first_page).await?;
        }
        // After these two failures, the tool has not run.
        match self.call_in(transport, &session, call).await {
            Err(failure) if failure.has_code(HEADER_MISMATCH) => {
                self.pages(transport, &session, None).await?;
                self.call_in(transport, &session, call).await
            }
            Err(failure) if session.has_id() && failure.has_status(&[400, 404]) => {
                self.forget().await;
                let (session, _) = self.session(transport).await?;
                self.call_in(transport, &session, call).await
            }
            ended => ended,
        }
    }

    /// A server with no session learns of it when the request is closed.
    pub async fn cancel(&self, transport: &Transport<'_>, call: &Call<'_>) {
        if let Some((session, id)) = call.pending.take().filter(|(it, _)| it.has_id()) {
            let params = json!({ "requestId": id, "reason": "It took too long." });
            let cancelled = Outgoing::notification("notifications/cancelled", params);
            _ = session.send(transport, cancelled).await;
        }
    }

    async fn forget(&self) {
        *self.session.lock().await = None;
        self.remembered.session.take();
    }

    /// With the first page of tools, if that came while a new one was opened.
    async fn session(
        &self,
        transport: &Transport<'_>,
    ) -> Result<(Session, Option<Value>), Failure> {
        let mut known = self.session.lock().await;
        if let Some(session) = &*known {
            return Ok((session.clone(), None));
        }
        let (session, first_page) = self.open(transport).await?;
        let is_sse = matches!(session, Session::Sse(_));
        self.remembered.is_sse.set(is_sse);
        self.remembered
            .session
            .replace((!is_sse).then(|| session.clone()));
        Ok((known.insert(session).clone(), first_page))
    }

    /// Tries the newest form first, with a request that is safe to send again.
    async fn open(&self, transport: &Transport<'_>) -> Result<(Session, Option<Value>), Failure> {
        let ids = &self.remembered.ids;
        if transport.server.is_sse || self.remembered.is_sse.take() {
            return Ok((Session::over_sse(transport, ids).await?, None));
        }
        let probe = || Session::Stateless.send(transport, ids.request(LIST, json!({})));
        let probed = match probe().await {
            Err(failure) if offers_stateless(&failure) => probe().await,
            probed => probed,
        };
        let page = match probed {
            Ok(page) if page["resultType"].is_string() => {
                return Ok((Session::Stateless, Some(page)));
            }
            Err(failure) if !failure.suggests_handshake() => return Err(failure),
            other => other.ok(),
        };
        match Session::over_http(transport, ids).await {
            Ok(session) => Ok((session, None)),
            Err(_) if page.is_some() => Ok((Session::Stateless, page)),
            Err(failure) if failure.has_status(&[400, 404, 405]) => {
                let session = Session::over_sse(transport, ids).await;
                Ok((session.map_err(|_| failure)?, None))
            }
            Err(failure) => Err(failure),
        }
    }

    async fn pages(
        &self,
        transport: &Transport<'_>,
        session: &Session,
        mut first: Option<Value>,
    ) -> Result<Rc<Listing>, Failure> {
        let (mut listing, mut params, mut cursors) =
            (Listing::default(), json!({}), HashSet::new());
        loop {
            let page = match first.take() {
                Some(page) => page,
                None => {
                    session
                        .send(transport, self.remembered.ids.request(LIST, params))
                        .await?
                }
            };
            let tools = page["tools"].as_array().ok_or(Failure::NotMcp)?;
            tools.iter().for_each(|tool| listing.add(tool.clone()));
            // An empty cursor is a cursor. One that comes again would lead in a circle.
            match page["nextCursor"].as_str() {
                Some(cursor) if cursors.insert(cursor.to_owned()) => {
                    params = json!({ "cursor": cursor })
                }
                _ => break,
            }
            if cursors.len() >= MOST_PAGES {
                return Err(Failure::Other(format!(
                    "lists its tools on more than {MOST_PAGES} pages."
                )));
            }
        }
        let listing = Rc::new(listing);
        self.remembered.listing.replace(Some(listing.clone()));
        Ok(listing)
    }

    async fn call_in(
        &self,
        transport: &Transport<'_>,
        session: &Session,
        call: &Call<'_>,
    ) -> Result<ToolResult, Failure> {
        let transport = transport.with(match session {
            Session::Stateless => self.routing_headers(call),
            _ => Vec::new(),
        });
        let mut added = Map::new();
        for _ in 0..MOST_ROUND_TRIPS {
            added.insert("name".to_owned(), call.tool.into());
            added.insert("arguments".to_owned(), call.arguments.clone().into());
            let request = self.remembered.ids.request("tools/call", added.into());
            call.pending
                .replace(request.id.map(|id| (session.clone(), id)));
            let result = session.send(&transport, request).await?;
            if result["resultType"] != "input_required" {
                return serde_json::from_value(result).map_err(|_| Failure::NotMcp);
            }
            added = declined(&result).ok_or_else(Failure::needs_input)?;
        }
        Err(Failure::needs_input())
    }

    fn routing_headers(&self, call: &Call) -> Vec<(String, String)> {
        let listing = self.remembered.listing.borrow();
        let tool = listing.as_ref().and_then(|it| it.named(call.tool));
        let mirrored = tool.into_iter().flat_map(|tool| &tool.mirrored);
        let of_arguments = mirrored.filter_map(|it| it.header(call.arguments));
        of_arguments
            .chain([header("mcp-name", encoded(call.tool))])
            .collect()
    }
}

/// Whether the server has refused a version, and yet lists the one that was sent.
fn offers_stateless(failure: &Failure) -> bool {
    let error = failure
        .rpc_error()
        .filter(|it| it.code == UNSUPPORTED_VERSION);
    let supported = error
        .as_ref()
        .and_then(|it| it.data["supported"].as_array());
    supported.is_some_and(|all| all.contains(&STATELESS_VERSION.into()))
}

/// The parameters that decline a result's questions to the user. None if it asks for anything else.
fn declined(result: &Value) -> Option<Map<String, Value>> {
    let decline = |(key, request): (&String, &Value)| {
        (request["method"] == "elicitation/create")
            .then(|| (key.clone(), json!({ "action": "decline" })))
    };
    let mut params = Map::new();
    if let Some(requests) = result["inputRequests"].as_object() {
        let responses: Option<Map<_, _>> = requests.iter().map(decline).collect();
        params.insert("inputResponses".to_owned(), responses?.into());
    }
    params.extend(
        result
            .get("requestState")
            .map(|it| ("requestState".to_owned(), it.clone())),
    );
    Some(params)
}
