//! What nodes and the page use of an MCP server, with permission, timeouts and sign-in around it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Map, Value};

use super::McpServer;
use super::connection::{Call, Connection, Remembered};
use super::failure::Failure;
use super::keys::Keys;
use super::tool::{Listing, ToolResult};
use super::transport::Transport;
use crate::engine::llm::within;
use crate::engine::tools::http::{Http, NoResponse, header};
use crate::engine::tools::oauth::{Accounts, Resource};
use crate::engine::{Error, Result};

/// How often one exchange gets a new token.
const MOST_RENEWALS: usize = 3;
const CANCEL_TIME: Duration = Duration::from_secs(1);

/// An address with its headers.
type SessionKey = (String, Vec<(String, String)>);

/// What an engine remembers of the servers that it has met.
#[derive(Default)]
pub(crate) struct McpSessions(RefCell<HashMap<SessionKey, Rc<Remembered>>>);

impl McpSessions {
    /// Nothing is sent yet.
    pub fn client(
        &self,
        server: McpServer,
        http: Http,
        accounts: Option<Rc<Accounts>>,
    ) -> McpClient {
        let key = (server.url.clone(), server.headers.clone());
        McpClient {
            connection: Connection::new(self.0.borrow_mut().entry(key).or_default().clone()),
            accounts: accounts.filter(|_| !server.has_own_key()),
            server,
            http,
        }
    }
}

/// Dropping it closes the stream of an HTTP+SSE server.
pub(crate) struct McpClient {
    pub server: McpServer,
    http: Http,
    accounts: Option<Rc<Accounts>>,
    connection: Connection,
}

impl McpClient {
    pub async fn list(&self) -> Result<Rc<Listing>> {
        let list = async |transport: &Transport<'_>| self.connection.list(transport).await;
        self.exchange(self.server.timeout, None, list).await
    }

    /// What [`Self::list`] gave last, in any run of this engine.
    pub fn last_listing(&self) -> Option<Rc<Listing>> {
        self.connection.remembered.listing.borrow().clone()
    }

    pub async fn call(
        &self,
        tool: &str,
        arguments: &Map<String, Value>,
        time: Duration,
    ) -> Result<ToolResult> {
        let pending = RefCell::default();
        let call = &Call {
            tool,
            arguments,
            pending,
        };
        let send = async |transport: &Transport<'_>| self.connection.call(transport, call).await;
        let mut result = self.exchange(time, Some(call), send).await?;
        result.keys = Keys::sent_to(&self.server, self.token().as_deref());
        Ok(result)
    }

    /// Signs in anew, for all that the server has asked for so far.
    pub async fn sign_in(&self) -> Result<()> {
        let Some(accounts) = &self.accounts else {
            let cause = "this server's file has an Authorization header, which is sent in place of a sign-in. Remove it first.";
            return Err(Error::config(cause).in_file(&McpServer::path(&self.server.name)));
        };
        let signed_in = accounts.sign_in(self.resource()).await;
        signed_in.map_err(|why| Failure::no_sign_in(&why).into_error(&self.server, None))
    }

    /// `time` does not run while the user gives permission or signs in.
    async fn exchange<T>(
        &self,
        time: Duration,
        call: Option<&Call<'_>>,
        work: impl AsyncFn(&Transport<'_>) -> Result<T, Failure>,
    ) -> Result<T> {
        let (host, server) = (&*self.http.host, &self.server);
        let permitted = self.http.client.ask_to_contact(&server.url).await;
        permitted.map_err(|why| Failure::from(NoResponse::from(why)).into_error(server, None))?;
        let mut renewals = 0;
        loop {
            let token = self.token();
            let bearer = token
                .iter()
                .map(|it| header("authorization", format!("Bearer {it}")));
            let transport = &Transport {
                http: &self.http,
                server,
                headers: bearer.collect(),
            };
            let failure = match (within(host, time, work(transport)).await, &self.accounts) {
                (Some(Ok(result)), _) => return Ok(result),
                (Some(Err(Failure::Unauthorized(challenge))), Some(accounts))
                    if renewals < MOST_RENEWALS =>
                {
                    renewals += 1;
                    match accounts
                        .renew(self.resource(), &challenge, token.as_deref(), renewals == 1)
                        .await
                    {
                        Ok(true) => continue,
                        Ok(false) => Failure::Unauthorized(challenge),
                        Err(why) => Failure::no_sign_in(&why),
                    }
                }
                (Some(Err(failure)), _) => failure,
                (None, _) => {
                    if let Some(call) = call {
                        within(host, CANCEL_TIME, self.connection.cancel(transport, call)).await;
                    }
                    NoResponse::Late(time).into()
                }
            };
            return Err(failure.into_error(server, token.as_deref()));
        }
    }

    fn token(&self) -> Option<String> {
        self.accounts.as_ref()?.token(&self.server.url)
    }

    fn resource(&self) -> Resource<'_> {
        Resource {
            http: &self.http,
            url: &self.server.url,
            registration: self.server.registration.as_ref(),
        }
    }
}
